//! Render pipelines, each compiled when it is first needed.

use crate::batches::Item;
use kugutsu_core::geometry::Vertex;
use kugutsu_render::{Blending, Faces, LOD_BIAS, LineVertex, MAP_IS_SRGB};
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use wgpu::{BindingType, BufferBindingType, ShaderStages, TextureFormat, VertexStepMode, vertex_attr_array};

/// The attachments of the render pass that a [`Renderer`](crate::Renderer) draws into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// An sRGB or floating-point format gets linear light. A plain 8- or 10-bit one gets sRGB, and blends in it.
    pub color: TextureFormat,
    /// The format of the depth attachment.
    pub depth: TextureFormat,
    /// `Less`, or `Greater` if your projection reverses depth.
    pub depth_compare: wgpu::CompareFunction,
    /// 1, or more for MSAA.
    pub samples: u32,
}

impl Target {
    /// `color`, with 32-bit depth and four samples.
    pub const fn new(color: TextureFormat) -> Self {
        Self { color, depth: TextureFormat::Depth32Float, depth_compare: wgpu::CompareFunction::Less, samples: 4 }
    }
}

/// What tells one pipeline from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Surface { blending: Blending, faces: Faces, mirrored: bool, cuts: bool },
    Lines { on_top: bool },
}

pub(crate) struct Pipelines {
    pub target: Target,
    pub frame_layout: wgpu::BindGroupLayout,
    pub part_layout: wgpu::BindGroupLayout,
    pub maps_layout: wgpu::BindGroupLayout,
    shader: wgpu::ShaderModule,
    compiled: Mutex<HashMap<Kind, wgpu::RenderPipeline>>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, target: Target) -> Self {
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let uniform = (ShaderStages::VERTEX_FRAGMENT, buffer(BufferBindingType::Uniform));
        let storage = (ShaderStages::VERTEX, buffer(BufferBindingType::Storage { read_only: true }));
        let texture = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let map = [texture, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)];
        let layout = |label, bindings: &[(ShaderStages, BindingType)]| {
            let entry =
                |(&(visibility, ty), binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = bindings.iter().zip(0..).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
        };
        let source = concat!(include_str!("deform.wgsl"), include_str!("surface.wgsl"));
        Self {
            target,
            frame_layout: layout("frame", &[uniform, storage, storage]),
            part_layout: layout("part", &[uniform, storage]),
            maps_layout: layout("maps", &map.map(|ty| (ShaderStages::FRAGMENT, ty)).repeat(MAP_IS_SRGB.len())),
            shader: device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some("kugutsu"),
                source: wgpu::ShaderSource::Wgsl(source.into()),
            }),
            compiled: Mutex::default(),
        }
    }

    pub fn get(&self, device: &wgpu::Device, kind: Kind) -> wgpu::RenderPipeline {
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        compiled.entry(kind).or_insert_with(|| self.compile(device, kind)).clone()
    }

    fn compile(&self, device: &wgpu::Device, kind: Kind) -> wgpu::RenderPipeline {
        use TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm};
        let Target { color, depth, depth_compare, samples } = self.target;
        let groups = [&self.frame_layout, &self.part_layout, &self.maps_layout].map(Some);
        let (entries, groups, buffers, blending, cuts) = match kind {
            Kind::Surface { blending, cuts, .. } => {
                (["surface_vertex", "surface_fragment"], &groups[..], SURFACE_BUFFERS, blending, cuts)
            }
            Kind::Lines { .. } => (["line_vertex", "line_fragment"], &groups[..1], LINE_BUFFERS, Blending::Over, false),
        };
        let constants = [
            ("CUTS", cuts.into()),
            ("ADDS", (blending == Blending::Add).into()),
            ("SOLID", (blending == Blending::Solid).into()),
            ("ENCODES", matches!(color, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm).into()),
            ("LOD_BIAS", LOD_BIAS.into()),
        ];
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: groups, ..Default::default() };
        let is_on_top = kind == Kind::Lines { on_top: true };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&format!("{kind:?}")),
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module: &self.shader,
                entry_point: Some(entries[0]),
                compilation_options: options.clone(),
                buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.shader,
                entry_point: Some(entries[1]),
                compilation_options: options,
                targets: &[Some(wgpu::ColorTargetState { blend: blend_state(blending), ..color.into() })],
            }),
            primitive: primitive_state(kind),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: depth,
                depth_write_enabled: Some(blending == Blending::Solid),
                depth_compare: Some(if is_on_top { wgpu::CompareFunction::Always } else { depth_compare }),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

type Buffer = Option<wgpu::VertexBufferLayout<'static>>;

const fn buffer_of<T>(step_mode: VertexStepMode, attributes: &'static [wgpu::VertexAttribute]) -> Buffer {
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

const SURFACE_BUFFERS: &[Buffer] = &[
    buffer_of::<Vertex>(VertexStepMode::Vertex, &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2]),
    buffer_of::<Item>(VertexStepMode::Instance, &vertex_attr_array![3 => Uint32x4, 4 => Float32]),
];

const LINE_BUFFERS: &[Buffer] =
    &[buffer_of::<LineVertex>(VertexStepMode::Vertex, &vertex_attr_array![0 => Float32x3, 1 => Float32x4])];

fn blend_state(blending: Blending) -> Option<wgpu::BlendState> {
    let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
    match blending {
        Blending::Solid => None,
        Blending::Over => Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        Blending::Add => Some(wgpu::BlendState { color: add, alpha: add }),
    }
}

fn primitive_state(kind: Kind) -> wgpu::PrimitiveState {
    let Kind::Surface { faces, mirrored, .. } = kind else {
        return wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::LineList, ..Default::default() };
    };
    wgpu::PrimitiveState {
        front_face: if mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
        cull_mode: match faces {
            Faces::Front => Some(wgpu::Face::Back),
            Faces::Back => Some(wgpu::Face::Front),
            Faces::Both => None,
        },
        ..Default::default()
    }
}

/// Binds `resources` at 0, 1 and so on.
pub(crate) fn bind<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = resources.into_iter().zip(0..).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
