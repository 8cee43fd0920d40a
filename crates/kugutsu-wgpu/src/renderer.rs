//! Uploads a frame, and records its draw calls.

use crate::batches::Batches;
use crate::buffer::FrameBuffer;
use crate::device::checked;
use crate::model::Uploaded;
use crate::pipelines::{Kind, Pipelines, bind};
use crate::{Error, GpuModel, Target};
use bytemuck::{Pod, Zeroable};
use kugutsu_core::glam::{Mat4, Vec3A, Vec4};
use kugutsu_core::{Limits, Model};
use kugutsu_render::{Instance, Lights, Lines, View};
use kugutsu_texture::Surfaces;
use std::ops::Range;
use std::sync::Arc;
use wgpu::BufferUsages;

/// Draws models into a render pass: [`prepare`](Self::prepare), then [`draw`](Self::draw), then submit.
///
/// It holds one frame at a time. For several views in one submission, give each its own [`fork`](Self::fork).
pub struct Renderer {
    /// The lights. `None` is [`Lights::studio`], which turns with the camera.
    pub lights: Option<Lights>,
    pub(crate) pipelines: Arc<Pipelines>,
    device: wgpu::Device,
    queue: wgpu::Queue,
    globals: FrameBuffer,
    poses: FrameBuffer,
    looks: FrameBuffer,
    items: FrameBuffer,
    /// Those in the scene, and those on top.
    lines: [FrameBuffer; 2],
    /// The frame's bind group, and the sizes of the buffers that it was made from.
    group: Option<([u64; 2], wgpu::BindGroup)>,
    batches: Batches,
    models: Vec<GpuModel>,
    calls: Vec<Call>,
}

enum Call {
    Surface { pipeline: wgpu::RenderPipeline, maps: wgpu::BindGroup, model: usize, part: usize, items: Range<u32> },
    Lines { pipeline: wgpu::RenderPipeline, on_top: bool, vertices: u32 },
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Globals {
    clip_from_world: Mat4,
    line_clip_from_world: Mat4,
    lights: [[Vec4; 3]; 4],
}

impl Renderer {
    /// A renderer for passes whose attachments are as `target` says.
    ///
    /// The device needs no features, and no more than WebGPU's default limits.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, target: Target) -> Self {
        Self::with_pipelines(device, queue, Arc::new(Pipelines::new(device, target)))
    }

    /// Another renderer, which shares this one's compiled pipelines. It can upload on another thread.
    pub fn fork(&self) -> Self {
        Self { lights: self.lights, ..Self::with_pipelines(&self.device, &self.queue, Arc::clone(&self.pipelines)) }
    }

    fn with_pipelines(device: &wgpu::Device, queue: &wgpu::Queue, pipelines: Arc<Pipelines>) -> Self {
        let buffer = |label, usage| FrameBuffer::new(device, label, usage);
        Self {
            lights: None,
            pipelines,
            device: device.clone(),
            queue: queue.clone(),
            globals: buffer("the camera", BufferUsages::UNIFORM),
            poses: buffer("the frame's poses", BufferUsages::STORAGE),
            looks: buffer("the frame's materials", BufferUsages::STORAGE),
            items: buffer("the frame's instances", BufferUsages::VERTEX),
            lines: ["the frame's lines"; 2].map(|label| buffer(label, BufferUsages::VERTEX)),
            group: None,
            batches: Batches::default(),
            models: Vec::new(),
            calls: Vec::new(),
        }
    }

    /// The device that it draws with.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The queue that it uploads through.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The attachments that it draws into.
    pub fn target(&self) -> Target {
        self.pipelines.target
    }

    /// Puts a model's meshes, skin weights, blend shapes and textures on the GPU.
    ///
    /// Any renderer on the same device can draw the result.
    pub fn upload(&self, model: impl Into<Arc<Model>>) -> Result<GpuModel, Error> {
        let model = model.into();
        let surfaces = Surfaces::new(&model, &Limits::default());
        self.upload_with(model, surfaces)
    }

    /// The same with `surfaces` of your own, which must have as many materials as the model.
    pub fn upload_with(
        &self,
        model: impl Into<Arc<Model>>,
        surfaces: impl Into<Arc<Surfaces>>,
    ) -> Result<GpuModel, Error> {
        let uploaded = checked(&self.device, || Uploaded::new(self, model.into(), surfaces.into()))??;
        Ok(GpuModel(Arc::new(uploaded)))
    }

    /// Uploads the next frame: each model's instances, and `lines`. Blended parts are sorted across all models.
    ///
    /// # Errors
    /// If the frame is past the device's limits. It then draws nothing.
    ///
    /// # Panics
    /// If an instance's pose, or the image in its appearance, is not of its model.
    pub fn prepare(
        &mut self,
        view: &View,
        models: &[(&GpuModel, &[Instance<'_>])],
        lines: &Lines,
    ) -> Result<(), Error> {
        self.calls.clear();
        self.models.clear();
        self.models.extend(models.iter().map(|&(model, _)| model.clone()));
        self.write_poses(view, models)?;

        let Lights { directions, halfways, colors, up, sky, ground } =
            self.lights.unwrap_or_else(|| Lights::studio(view));
        let globals = Globals {
            clip_from_world: view.clip_from_world(),
            line_clip_from_world: view.line_clip_from_world(),
            lights: [directions, halfways, colors, [up, sky, ground]]
                .map(|three| three.map(|it: Vec3A| it.extend(0.0))),
        };
        let (device, queue) = (&self.device, &self.queue);
        self.globals.write(device, queue, &[globals])?;
        self.looks.write(device, queue, &self.batches.looks)?;
        self.items.write(device, queue, &self.batches.items)?;
        self.lines[0].write(device, queue, &lines.in_scene)?;
        self.lines[1].write(device, queue, &lines.on_top)?;

        let sizes = [self.poses.buffer.size(), self.looks.buffer.size()];
        if self.group.as_ref().is_none_or(|group| group.0 != sizes) {
            let buffers = [&self.globals, &self.poses, &self.looks].map(|it| it.buffer.as_entire_binding());
            self.group = Some((sizes, bind(device, &self.pipelines.frame_layout, buffers)));
        }
        self.list_calls(lines);
        Ok(())
    }

    /// Writes straight into the queue's staging memory, and gathers the draw calls on the way.
    fn write_poses(&mut self, view: &View, models: &[(&GpuModel, &[Instance<'_>])]) -> Result<(), Error> {
        let vectors: usize = models.iter().map(|(model, instances)| model.0.poses.len * instances.len()).sum();
        let bytes = vectors * size_of::<Vec4>();
        self.poses.reserve(&self.device, bytes)?;
        self.batches.clear();
        if let Some(size) = wgpu::BufferSize::new(bytes as u64) {
            let staging = self.queue.write_buffer_with(&self.poses.buffer, 0, size);
            let mut staging = staging.ok_or_else(|| Error::Device("there is no memory for the poses".to_owned()))?;
            let (mut staging, mut end) = (staging.slice(..), 0);
            for (index, (model, instances)) in models.iter().enumerate() {
                self.batches.add((index, &model.0), instances, view, |block| {
                    let (start, bytes) = (end, bytemuck::cast_slice(&block.vectors));
                    end += bytes.len();
                    staging.slice(start..end).copy_from_slice(bytes);
                    (start / size_of::<Vec4>()) as u32
                });
            }
        }
        self.batches.finish();
        Ok(())
    }

    fn list_calls(&mut self, lines: &Lines) {
        let mut calls = std::mem::take(&mut self.calls);
        let mut surfaces = self.batches.calls.iter().map(|(key, items)| {
            let model = &self.models[key.model].0;
            let (material, _) = model.looks[model.parts[key.part].look];
            let (pipeline, maps) =
                (self.pipelines.get(&self.device, key.kind), model.maps.group(self, (material, key.texture)));
            Call::Surface { pipeline, maps, model: key.model, part: key.part, items: items.clone() }
        });
        let line_call = |count: usize, on_top| {
            let pipeline = || self.pipelines.get(&self.device, Kind::Lines { on_top });
            (count > 0).then(|| Call::Lines { pipeline: pipeline(), on_top, vertices: 2 * count as u32 })
        };
        calls.extend(surfaces.by_ref().take(self.batches.solid_calls));
        calls.extend(line_call(lines.in_scene.len(), false));
        calls.extend(surfaces.chain(line_call(lines.on_top.len(), true)));
        self.calls = calls;
    }

    /// The number of draw calls in the prepared frame.
    pub fn draw_calls(&self) -> usize {
        self.calls.len()
    }

    /// Records the prepared frame. It changes the pass's pipeline, bind groups 0 to 2, and vertex and index buffers.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        let Some((_, group)) = &self.group else { return };
        pass.set_bind_group(0, group, &[]);
        pass.set_vertex_buffer(1, self.items.buffer.slice(..));
        let mut bound = None;
        for call in &self.calls {
            match call {
                Call::Surface { pipeline, maps, model, part, items } => {
                    let part = &self.models[*model].0.parts[*part];
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(1, &part.group, &[]);
                    pass.set_bind_group(2, maps, &[]);
                    if bound.replace(&part.vertices) != Some(&part.vertices) {
                        pass.set_vertex_buffer(0, part.vertices.slice(..));
                        pass.set_index_buffer(part.indices.slice(..), wgpu::IndexFormat::Uint32);
                    }
                    pass.draw_indexed(part.part.indices.clone(), 0, items.clone());
                }
                Call::Lines { pipeline, on_top, vertices } => {
                    bound = None;
                    pass.set_pipeline(pipeline);
                    pass.set_vertex_buffer(0, self.lines[usize::from(*on_top)].buffer.slice(..));
                    pass.draw(0..*vertices, 0..1);
                }
            }
        }
    }
}
