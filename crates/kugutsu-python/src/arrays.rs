//! NumPy arrays over the scene's own memory, and new ones to fill.

use crate::pool;
use bytemuck::Pod;
use numpy::ndarray::{ArrayView, ArrayView2, Dimension};
use numpy::{Element, PyArray, PyArrayDyn, PyArrayMethods};
use pyo3::PyClass;
use pyo3::prelude::*;
use pyo3::pyclass::boolean_struct::True;

pub type Array<'py> = Bound<'py, PyAny>;

/// A read-only array of what `pick` borrows from `owner`, which it keeps alive.
#[expect(unsafe_code, reason = "sharing memory with NumPy")]
pub fn view<'py, 'a, Owner, T, D>(
    owner: &'a Bound<'py, Owner>,
    pick: impl FnOnce(&'a Owner) -> ArrayView<'a, T, D>,
) -> Array<'py>
where
    Owner: PyClass<Frozen = True> + Sync,
    T: Element + 'a,
    D: Dimension,
{
    // SAFETY: every caller picks from the owner's scene, which never changes and lives as long as the owner, the
    // array's base. NumPy does not let an array with such a base be made writeable again.
    let array = unsafe { PyArray::borrow_from_array(&pick(owner.get()), owner.as_any().clone()) };
    array.readwrite().make_nonwriteable();
    array.into_any()
}

/// Each item as a row of numbers.
pub fn rows<Item: Pod, T: Pod>(items: &[Item]) -> ArrayView2<'_, T> {
    let shape = (items.len(), size_of::<Item>() / size_of::<T>());
    ArrayView2::from_shape(shape, bytemuck::cast_slice(items)).expect("the shape is that of the items")
}

/// A new `float32` array that `fill` writes with the interpreter released. NumPy raises `MemoryError` if it is too large.
pub fn filled<'py>(py: Python<'py>, shape: &[usize], fill: impl FnOnce(&mut [f32]) + Send) -> PyResult<Array<'py>> {
    let array = py.import("numpy")?.call_method1("zeros", (shape, "float32"))?;
    let mut guard = array.cast::<PyArrayDyn<f32>>()?.readwrite();
    let numbers = guard.as_slice_mut()?;
    pool::run(py, || fill(numbers));
    Ok(array)
}
