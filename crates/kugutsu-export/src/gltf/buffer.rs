//! The binary buffer, with its views and accessors.

use super::json::{List, Object};
use bytemuck::Pod;
use foldhash::HashMap;
use glam::{Mat4, Vec2, Vec3, Vec4};
use std::borrow::Cow;
use std::io::{self, Write};

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// What an accessor can hold.
pub(super) trait Element: Pod {
    const COMPONENT: u32;
    const TYPE: &str;
}

macro_rules! elements {
    ($($element:ty: $component:ident $type:literal),* $(,)?) => {$(
        impl Element for $element {
            const COMPONENT: u32 = $component;
            const TYPE: &str = $type;
        }
    )*};
}

elements! {
    u8: UNSIGNED_BYTE "SCALAR",
    u16: UNSIGNED_SHORT "SCALAR",
    u32: UNSIGNED_INT "SCALAR",
    f32: FLOAT "SCALAR",
    Vec2: FLOAT "VEC2",
    Vec3: FLOAT "VEC3",
    Vec4: FLOAT "VEC4",
    Mat4: FLOAT "MAT4",
    [u8; 4]: UNSIGNED_BYTE "VEC4",
    [u16; 4]: UNSIGNED_SHORT "VEC4",
}

/// The contents of an accessor, before they have a place in the buffer.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Array {
    bytes: Vec<u8>,
    component: u32,
    /// The number of elements, of which `bytes` holds only those at `sparse`, if that is set.
    count: usize,
    sparse: Option<Box<Array>>,
    element: &'static str,
    /// Further members of the accessor.
    members: Object,
}

impl Array {
    pub fn new<T: Element>(elements: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> Self {
        let elements = elements.into_iter();
        let (count, mut bytes) = (elements.len(), vec![0; elements.len() * size_of::<T>()]);
        for (out, element) in bytes.chunks_exact_mut(size_of::<T>()).zip(elements) {
            out.copy_from_slice(bytemuck::bytes_of(&element));
        }
        Self { bytes, component: T::COMPONENT, count, sparse: None, element: T::TYPE, members: Object::default() }
    }

    /// Indices below `end`, in 16 bits if they fit. The largest value of a type means "restart" and is not allowed.
    pub fn indices(indices: impl ExactSizeIterator<Item = u32>, end: usize) -> Self {
        if end <= usize::from(u16::MAX) { Self::new(indices.map(|index| index as u16)) } else { Self::new(indices) }
    }

    /// `count` vectors that are zero but for `entries`, in whichever form is smaller.
    pub fn sparse(count: usize, entries: &[(u32, Vec3)]) -> Self {
        // A sparse accessor needs an entry.
        let entries = if entries.is_empty() { &[(0, Vec3::ZERO)] } else { entries };
        let indices = Self::indices(entries.iter().map(|entry| entry.0), count);
        if indices.bytes.len() < (count - entries.len()) * size_of::<Vec3>() {
            return Self { count, sparse: Some(indices.into()), ..Self::new(entries.iter().map(|entry| entry.1)) };
        }
        let mut all = vec![Vec3::ZERO; count];
        entries.iter().for_each(|&(index, value)| all[index as usize] = value);
        Self::new(all)
    }

    pub fn bounded<const N: usize>(self, min: [f32; N], max: [f32; N]) -> Self {
        Self { members: self.members.with("min", min).with("max", max), ..self }
    }

    pub fn normalized(self) -> Self {
        Self { members: self.members.with("normalized", true), ..self }
    }
}

/// What a view's bytes are for. Arrays of one use share a view, which saves much JSON.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Vertices { stride: usize },
    Indices,
    Matrices,
    Other,
    Image,
}

struct View<'a> {
    usage: Use,
    length: usize,
    /// Each starts at a multiple of four.
    pieces: Vec<Cow<'a, [u8]>>,
}

#[derive(Default)]
pub(super) struct Buffer<'a> {
    views: Vec<View<'a>>,
    pub accessors: List,
    known: HashMap<Array, usize>,
}

impl<'a> Buffer<'a> {
    /// Adds a vertex attribute, and gives its accessor.
    pub fn add_vertices(&mut self, array: Array) -> usize {
        let stride = array.bytes.len() / array.count;
        if array.sparse.is_some() { self.add_shared(array) } else { self.add(array, Use::Vertices { stride }) }
    }

    /// Adds a primitive's indices, and gives their accessor.
    pub fn add_indices(&mut self, array: Array) -> usize {
        self.add(array, Use::Indices)
    }

    /// Gives an accessor for keys, matrices or sparse offsets, which is an earlier one if that has the same contents.
    pub fn add_shared(&mut self, array: Array) -> usize {
        self.known.get(&array).copied().unwrap_or_else(|| {
            let usage = if array.element == Mat4::TYPE { Use::Matrices } else { Use::Other };
            let accessor = self.add(array.clone(), usage);
            self.known.insert(array, accessor);
            accessor
        })
    }

    /// Adds an image file, and gives its view.
    pub fn add_image(&mut self, bytes: &'a [u8]) -> usize {
        self.views.push(View { usage: Use::Image, length: bytes.len(), pieces: vec![bytes.into()] });
        self.views.len() - 1
    }

    fn add(&mut self, array: Array, usage: Use) -> usize {
        let accessor = match array.sparse {
            Some(indices) => {
                let places = self.place(Object::new(), indices.bytes, usage).with("componentType", indices.component);
                let values = self.place(Object::new(), array.bytes, usage);
                let sparse = Object::of("count", indices.count).with("indices", places).with("values", values);
                array.members.with("sparse", sparse)
            }
            None => self.place(array.members, array.bytes, usage),
        };
        let accessor = accessor.with("componentType", array.component).with("count", array.count);
        self.accessors.push(accessor.with("type", array.element))
    }

    /// Stores `bytes`, and tells `owner` where.
    fn place(&mut self, owner: Object, bytes: Vec<u8>, usage: Use) -> Object {
        let index = self.views.iter().position(|view| view.usage == usage).unwrap_or_else(|| {
            self.views.push(View { usage, length: 0, pieces: Vec::new() });
            self.views.len() - 1
        });
        let view = &mut self.views[index];
        let offset = view.length.next_multiple_of(4);
        view.length = offset + bytes.len();
        view.pieces.push(bytes.into());
        owner.with("bufferView", index).with_unless("byteOffset", offset, 0)
    }

    /// In bytes, a multiple of four.
    pub fn length(&self) -> usize {
        self.views.iter().map(|view| view.length.next_multiple_of(4)).sum()
    }

    pub fn views(&self) -> List {
        let mut offset = 0;
        let describe = |view: &View<'_>| {
            let json = Object::of("buffer", 0_u32).with_unless("byteOffset", offset, 0).with("byteLength", view.length);
            offset += view.length.next_multiple_of(4);
            match view.usage {
                Use::Vertices { stride } => json.with("byteStride", stride).with("target", ARRAY_BUFFER),
                Use::Indices => json.with("target", ELEMENT_ARRAY_BUFFER),
                Use::Matrices | Use::Other | Use::Image => json,
            }
        };
        self.views.iter().map(describe).collect()
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        self.views.iter().flat_map(|view| &view.pieces).try_for_each(|piece| {
            out.write_all(piece)?;
            out.write_all(&[0; 3][..piece.len().next_multiple_of(4) - piece.len()])
        })
    }
}
