//! Kugutsu's C API. `include/kugutsu.h` is generated from this crate, and the comments here are written for it.
//!
//! Handles and outputs are taken as optional references, which have a pointer's ABI and make null a case to handle.

#![expect(unsafe_code, reason = "a foreign interface")]

mod instance;
mod layout;
mod load;
mod material;
mod mesh;
mod model;
mod posed;
mod status;

use kugutsu::glam::Mat4;
use kugutsu::scene::{Bounds, Id};
use status::{Failure, KgStatus, call};
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

/// The index of nothing: no parent, no mesh, no material.
pub const KG_NONE: u32 = 0xFFFF_FFFF;

/// A transform: column after column for column vectors, as OpenGL has it. The same numbers are row after row for row
/// vectors, which is a `D3DMATRIX`. Either way the translation is in `m[12]`, `m[13]` and `m[14]`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct KgMatrix {
    m: [f32; 16],
}

impl From<Mat4> for KgMatrix {
    fn from(matrix: Mat4) -> Self {
        Self { m: matrix.to_cols_array() }
    }
}

/// An axis-aligned box. An empty one has `min` above `max`.
#[repr(C)]
pub struct KgBounds {
    min: [f32; 3],
    max: [f32; 3],
}

impl From<Bounds> for KgBounds {
    fn from(bounds: Bounds) -> Self {
        Self { min: bounds.min.into(), max: bounds.max.into() }
    }
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn kg_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Sets how many threads share the work of loading. The default is one for each core. Call it before the first load.
#[unsafe(no_mangle)]
pub extern "C" fn kg_set_thread_count(count: u32) -> KgStatus {
    call(|| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count as usize);
        pool.build_global().map_err(|_| Failure::argument("the threads have already started"))
    })
}

fn given<T>(pointer: Option<T>, name: &str) -> Result<T, Failure> {
    pointer.ok_or_else(|| Failure::argument(format!("{name} is null")))
}

/// Runs a call that has one result, and stores it in `out` on success.
fn give<T>(out: Option<&mut MaybeUninit<T>>, make: impl FnOnce() -> Result<T, Failure>) -> KgStatus {
    call(|| given(out, "out").and_then(|out| make().map(|value| _ = out.write(value))))
}

/// `index` as an id, if `items` has it.
fn id<T>(items: &[T], index: u32, kind: &str) -> Result<Id<T>, Failure> {
    match (index as usize) < items.len() {
        true => Ok(Id::new(index as usize)),
        false => Err(Failure::argument(format!("there is no {kind} {index}: the count is {}", items.len()))),
    }
}

/// The same, where `KG_NONE` is allowed.
fn optional_id<T>(items: &[T], index: u32, kind: &str) -> Result<Option<Id<T>>, Failure> {
    (index != KG_NONE).then(|| id(items, index, kind)).transpose()
}

fn index<T>(id: Option<Id<T>>) -> u32 {
    id.map_or(KG_NONE, |id| id.index() as u32)
}

/// # Safety
/// `pointer` is null, or points to a terminated string that outlives `'a`.
unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<Option<&'a str>, Failure> {
    // SAFETY: the caller's promise.
    let string = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) });
    string.map(CStr::to_str).transpose().map_err(|_| Failure::argument(format!("{name} is not UTF-8")))
}

/// # Safety
/// `pointer` is null, or points to `count` items that outlive `'a`.
unsafe fn array<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T], Failure> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: the caller's promise, and the pointer is not null.
    given((!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts(pointer, count) }), name)
}

/// The first `needed` items of a caller's buffer.
///
/// # Safety
/// `pointer` is null, or points to `capacity` items that nothing else uses during `'a`.
unsafe fn buffer<'a, T>(pointer: *mut T, capacity: usize, needed: usize) -> Result<&'a mut [T], Failure> {
    if capacity < needed {
        return Err(Failure::argument(format!("out holds {capacity}, and {needed} are needed")));
    }
    if needed == 0 {
        return Ok(&mut []);
    }
    // SAFETY: the caller's promise, and the pointer is not null.
    given((!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts_mut(pointer, needed) }), "out")
}
