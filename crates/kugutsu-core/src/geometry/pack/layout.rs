//! What the caller's vertices and indices look like.

use super::{Format, Handedness, Space};
use std::ops::Range;

/// The longest vertex, in bytes, that Direct3D, Vulkan and WebGPU all take.
pub(super) const MAX_STRIDE: u32 = 2048;

/// A renderer's vertex layout, index size and coordinates. The default is [`Vertex`](crate::geometry::Vertex).
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// What a vertex holds, and where.
    pub elements: Vec<Element>,
    /// Bytes from one vertex to the next: a multiple of 4, and at most 2048.
    pub stride: u32,
    /// With 16 bits, meshes are split at 65,535 vertices.
    pub indices: IndexFormat,
    /// The size of a shader's palette. Meshes are split to fit it, and to fit the format of [`Semantic::Joints`].
    pub max_joints: Option<u32>,
    /// Handedness, UV origin and unit.
    pub space: Space,
    /// Colours are stored as display values, for a renderer that does no gamma correction. Otherwise they are linear.
    pub srgb_colors: bool,
}

/// One field of a vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// What it holds.
    pub semantic: Semantic,
    /// How it is stored.
    pub format: Format,
    /// Bytes from the start of the vertex: a multiple of 4.
    pub offset: u32,
}

/// What an [`Element`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Semantic {
    /// Three or four floats.
    Position,
    /// Three or four floats or fractions.
    Normal,
    /// The same. The fourth number is the sign of the bitangent. Arbitrary if the draw mesh has no tangents.
    Tangent,
    /// A UV set, as floats. The image's top left corner if the mesh has no such set.
    Uv(u8),
    /// A colour set, as floats or unsigned fractions. White if the mesh has no such set.
    Color(u8),
    /// Four indices into the range's palette, strongest first, as whole numbers or 32-bit floats.
    Joints,
    /// Their weights, as floats or unsigned fractions. With three numbers, the fourth is what they lack of 1.
    Weights,
}

/// The size of an index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IndexFormat {
    /// 16 bits.
    U16,
    /// 32 bits.
    #[default]
    U32,
}

/// Why vertices could not be packed or written.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PackError {
    /// The stride is not one that a GPU takes.
    #[error("the stride must be a multiple of 4 from 4 to {MAX_STRIDE}, not {0}")]
    Stride(u32),
    /// The unit is zero, negative or not finite.
    #[error("the units per metre must be a positive number, not {0}")]
    Unit(f32),
    /// The format would lose what the element means, as a position would in fractions.
    #[error("{:?} cannot be stored as {:?}", .0.semantic, .0.format)]
    Format(Element),
    /// The element is not aligned, or ends past the stride.
    #[error("{:?} at offset {} must start at a multiple of 4 and end within the stride", .0.semantic, .0.offset)]
    Offset(Element),
    /// Two elements share bytes.
    #[error("{:?} at offset {} overlaps {:?} at offset {}", .0.semantic, .0.offset, .1.semantic, .1.offset)]
    Overlap(Element, Element),
    /// No split can help. A palette of 12 always suffices.
    #[error("one triangle needs {needed} joints, and the palette holds {size}")]
    Palette {
        /// The joints of the triangle.
        needed: usize,
        /// The size of the palette.
        size: usize,
    },
    /// The caller's buffer is too small.
    #[error("the buffer holds {actual} bytes, and the vertices need {needed}")]
    Buffer {
        /// The size of the vertices.
        needed: usize,
        /// The size of the buffer.
        actual: usize,
    },
    /// The packed mesh is not the one that the node shows.
    #[error("the node does not show the mesh that was packed")]
    WrongMesh,
}

const NATIVE: [Element; 3] = [
    Element { semantic: Semantic::Position, format: Format::Float32x3, offset: 0 },
    Element { semantic: Semantic::Normal, format: Format::Float32x3, offset: 12 },
    Element { semantic: Semantic::Uv(0), format: Format::Float32x2, offset: 24 },
];

impl Default for Layout {
    fn default() -> Self {
        Self::new(NATIVE.map(|element| (element.semantic, element.format)))
    }
}

impl Layout {
    /// `elements` one after the other with no gaps, 32-bit indices, and the scene's own coordinates.
    pub fn new(elements: impl IntoIterator<Item = (Semantic, Format)>) -> Self {
        let mut stride = 0;
        let place = |(semantic, format): (Semantic, Format)| {
            stride += format.size();
            Element { semantic, format, offset: stride - format.size() }
        };
        let elements = elements.into_iter().map(place).collect();
        let (indices, max_joints, space, srgb_colors) = Default::default();
        Self { elements, stride, indices, max_joints, space, srgb_colors }
    }

    /// Fixed-function Direct3D 9: `D3DFVF_XYZ | D3DFVF_NORMAL | D3DFVF_DIFFUSE | D3DFVF_TEX1`, left-handed, with
    /// 16-bit indices.
    pub fn direct3d9() -> Self {
        let elements = [
            (Semantic::Position, Format::Float32x3),
            (Semantic::Normal, Format::Float32x3),
            (Semantic::Color(0), Format::D3dColor),
            (Semantic::Uv(0), Format::Float32x2),
        ];
        let space = Space { handedness: Handedness::Left, ..Space::default() };
        Self { indices: IndexFormat::U16, space, srgb_colors: true, ..Self::new(elements) }
    }

    /// Whether meshes can be packed in this layout.
    pub fn check(&self) -> Result<(), PackError> {
        if !(4..=MAX_STRIDE).contains(&self.stride) || !self.stride.is_multiple_of(4) {
            return Err(PackError::Stride(self.stride));
        }
        if !(self.space.units_per_metre > 0.0 && self.space.units_per_metre.is_finite()) {
            return Err(PackError::Unit(self.space.units_per_metre));
        }
        for (index, element) in self.elements.iter().enumerate() {
            let own = element.bytes();
            if !element.semantic.takes(element.format) {
                return Err(PackError::Format(*element));
            }
            if !element.offset.is_multiple_of(4) || own.end > self.stride as usize {
                return Err(PackError::Offset(*element));
            }
            let overlaps = |other: &&Element| other.bytes().start < own.end && own.start < other.bytes().end;
            if let Some(other) = self.elements[..index].iter().find(overlaps) {
                return Err(PackError::Overlap(*element, *other));
            }
        }
        Ok(())
    }

    /// Whether packed vertices are draw vertices, byte for byte.
    pub(super) fn is_native(&self) -> bool {
        self.stride == 32 && self.elements == NATIVE && self.space == Space::default()
    }

    /// Whether some element holds `semantic`.
    pub fn has(&self, semantic: Semantic) -> bool {
        self.elements.iter().any(|element| element.semantic == semantic)
    }

    /// The most joints that one draw call may use.
    pub(super) fn palette_size(&self) -> usize {
        let joints = self.elements.iter().filter(|element| element.semantic == Semantic::Joints);
        let numbered = joints.map(|element| if element.format == Format::Uint8x4 { 256 } else { u32::MAX }).min();
        numbered.map_or(usize::MAX, |numbered| numbered.min(self.max_joints.unwrap_or(u32::MAX)) as usize)
    }
}

impl Element {
    pub(super) fn bytes(&self) -> Range<usize> {
        self.offset as usize..self.offset.saturating_add(self.format.size()) as usize
    }
}

impl Semantic {
    fn takes(self, format: Format) -> bool {
        use Format::*;
        let is_vector = matches!(format, Float32x3 | Float32x4 | Float16x4);
        match self {
            Self::Position => is_vector,
            Self::Uv(_) => is_vector || matches!(format, Float32x2 | Float16x2),
            Self::Color(_) | Self::Weights => is_vector || format.is_unsigned_fraction(),
            Self::Normal | Self::Tangent => {
                is_vector || format.is_unsigned_fraction() || matches!(format, Snorm8x4 | Snorm16x4)
            }
            Self::Joints => matches!(format, Uint8x4 | Uint16x4 | Float32x4),
        }
    }
}

impl IndexFormat {
    /// The size of an index in bytes.
    pub const fn size(self) -> u32 {
        match self {
            Self::U16 => 2,
            Self::U32 => 4,
        }
    }

    pub(super) fn max_vertices(self) -> usize {
        match self {
            Self::U16 => u16::MAX as usize,
            Self::U32 => u32::MAX as usize,
        }
    }
}
