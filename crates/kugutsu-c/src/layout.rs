//! The caller's vertex layout and coordinates.

use crate::status::Failure;
use bytemuck::Zeroable;
use kugutsu::geometry::pack::{Element, Format, Handedness, IndexFormat, Layout, Semantic, Space, UvOrigin};

/// The most elements that a vertex can have.
pub const KG_MAX_ELEMENTS: usize = 16;

/// What an element of a vertex holds.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum KgSemantic {
    /// Three or four floats.
    Position,
    /// Three or four floats or fractions.
    Normal,
    /// The same. The bitangent is `cross(normal, xyz) * w`. Arbitrary on a mesh with no normal or bump map.
    Tangent,
    /// A UV set, as floats.
    Uv,
    /// A colour set, as floats or unsigned fractions. White if the mesh has none.
    Color,
    /// Four indices into the range's palette, strongest first, as whole numbers or 32-bit floats.
    Joints,
    /// Their weights, as floats or unsigned fractions. With three numbers, the fourth is what they lack of 1.
    Weights,
}

/// How an element is stored. UNORM is a fraction from 0 to 1, SNORM one from -1 to 1, and UINT a whole number.
/// Normals and tangents in an unsigned fraction are stored as `value / 2 + 1 / 2`.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum KgFormat {
    Float32x2,
    Float32x3,
    Float32x4,
    Float16x2,
    Float16x4,
    Unorm8x4,
    Snorm8x4,
    Uint8x4,
    Unorm16x4,
    Snorm16x4,
    Uint16x4,
    /// Four unsigned fractions in one 32-bit number, as 0xAARRGGBB.
    D3dcolor,
}

fn semantics(set: u8) -> [(KgSemantic, Semantic); 7] {
    [
        (KgSemantic::Position, Semantic::Position),
        (KgSemantic::Normal, Semantic::Normal),
        (KgSemantic::Tangent, Semantic::Tangent),
        (KgSemantic::Uv, Semantic::Uv(set)),
        (KgSemantic::Color, Semantic::Color(set)),
        (KgSemantic::Joints, Semantic::Joints),
        (KgSemantic::Weights, Semantic::Weights),
    ]
}

const FORMATS: [(KgFormat, Format); 12] = [
    (KgFormat::Float32x2, Format::Float32x2),
    (KgFormat::Float32x3, Format::Float32x3),
    (KgFormat::Float32x4, Format::Float32x4),
    (KgFormat::Float16x2, Format::Float16x2),
    (KgFormat::Float16x4, Format::Float16x4),
    (KgFormat::Unorm8x4, Format::Unorm8x4),
    (KgFormat::Snorm8x4, Format::Snorm8x4),
    (KgFormat::Uint8x4, Format::Uint8x4),
    (KgFormat::Unorm16x4, Format::Unorm16x4),
    (KgFormat::Snorm16x4, Format::Snorm16x4),
    (KgFormat::Uint16x4, Format::Uint16x4),
    (KgFormat::D3dcolor, Format::D3dColor),
];

// The enumerations are plain numbers here, since C can store any number in one.
/// One field of a vertex.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct KgElement {
    /// A `KgSemantic`.
    semantic: u32,
    /// A `KgFormat`.
    format: u32,
    /// Bytes from the start of the vertex: a multiple of 4.
    offset: u32,
    /// Which UV or colour set.
    set: u8,
}

/// A renderer's vertex layout and coordinates. All that a model gives is in these coordinates, with Y up.
///
/// Zeroed, it is eight floats (position, normal, UV) and 32-bit indices, right-handed, in metres.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct KgLayout {
    /// What a vertex holds, and where.
    elements: [KgElement; KG_MAX_ELEMENTS],
    /// How many of `elements` count. 0 means position, normal and UV.
    element_count: u32,
    /// Bytes from one vertex to the next: a multiple of 4. 0 means up to the end of the last element.
    stride: u32,
    /// 2 or 4 bytes. 0 means 4. With 2, meshes are split into ranges of at most 65,535 vertices.
    index_size: u32,
    /// The size of a shader's palette, which ranges are split to fit. 0 means what the format of the joints allows.
    max_joints: u32,
    /// 100 for centimetres. 0 means 1.
    units_per_metre: f32,
    /// Z points away from the viewer, and front faces are clockwise.
    left_handed: bool,
    /// V is 0 at the bottom of an image. Upload its rows bottom first.
    uv_origin_bottom_left: bool,
    /// Vertex colours are display values, for a renderer with no gamma correction. Otherwise they are linear.
    srgb_colors: bool,
}

/// The layout of fixed-function Direct3D 9: `D3DFVF_XYZ | D3DFVF_NORMAL | D3DFVF_DIFFUSE | D3DFVF_TEX1`, left-handed,
/// with 16-bit indices.
#[unsafe(no_mangle)]
pub extern "C" fn kg_layout_direct3d9() -> KgLayout {
    KgLayout::from(&Layout::direct3d9())
}

impl From<&Layout> for KgLayout {
    fn from(layout: &Layout) -> Self {
        Self {
            elements: std::array::from_fn(|at| layout.elements.get(at).map_or(KgElement::zeroed(), KgElement::from)),
            element_count: layout.elements.len() as u32,
            stride: layout.stride,
            index_size: layout.indices.size(),
            max_joints: layout.max_joints.unwrap_or(0),
            units_per_metre: layout.space.units_per_metre,
            left_handed: layout.space.handedness == Handedness::Left,
            uv_origin_bottom_left: layout.space.uv_origin == UvOrigin::BottomLeft,
            srgb_colors: layout.srgb_colors,
        }
    }
}

impl From<&Element> for KgElement {
    fn from(&Element { semantic, format, offset }: &Element) -> Self {
        let set = if let Semantic::Uv(set) | Semantic::Color(set) = semantic { set } else { 0 };
        let semantic = semantics(set).iter().find(|pair| pair.1 == semantic).map_or(u32::MAX, |pair| pair.0 as u32);
        let format = FORMATS.iter().find(|pair| pair.1 == format).map_or(u32::MAX, |pair| pair.0 as u32);
        Self { semantic, format, offset, set }
    }
}

impl KgElement {
    fn read(&self) -> Result<Element, Failure> {
        let unknown = |number, kind| Failure::argument(format!("{number} is not a {kind}"));
        let semantic = semantics(self.set).into_iter().find(|pair| pair.0 as u32 == self.semantic);
        let format = FORMATS.into_iter().find(|pair| pair.0 as u32 == self.format);
        Ok(Element {
            semantic: semantic.ok_or_else(|| unknown(self.semantic, "KgSemantic"))?.1,
            format: format.ok_or_else(|| unknown(self.format, "KgFormat"))?.1,
            offset: self.offset,
        })
    }
}

impl KgLayout {
    pub(crate) fn read(&self) -> Result<Layout, Failure> {
        let elements: Vec<Element> = match self.elements.get(..self.element_count as usize) {
            Some([]) => Layout::default().elements,
            Some(elements) => elements.iter().map(KgElement::read).collect::<Result<_, _>>()?,
            None => return Err(Failure::argument(format!("a vertex has at most {KG_MAX_ELEMENTS} elements"))),
        };
        let end = elements.iter().map(|element| element.offset.saturating_add(element.format.size())).max();
        let layout = Layout {
            stride: if self.stride == 0 { end.unwrap_or(0) } else { self.stride },
            elements,
            indices: match self.index_size {
                2 => IndexFormat::U16,
                0 | 4 => IndexFormat::U32,
                size => return Err(Failure::argument(format!("an index has 2 or 4 bytes, not {size}"))),
            },
            max_joints: Some(self.max_joints).filter(|&joints| joints > 0),
            space: Space {
                handedness: if self.left_handed { Handedness::Left } else { Handedness::Right },
                uv_origin: if self.uv_origin_bottom_left { UvOrigin::BottomLeft } else { UvOrigin::TopLeft },
                units_per_metre: if self.units_per_metre == 0.0 { 1.0 } else { self.units_per_metre },
            },
            srgb_colors: self.srgb_colors,
        };
        layout.check()?;
        Ok(layout)
    }
}
