//! Pictures with no render pass of the caller's.

use crate::buffer::{blank, room};
use crate::device::checked;
use crate::{Error, GpuModel, Renderer, Target};
use kugutsu_core::Model;
use kugutsu_core::glam::Vec4;
use kugutsu_core::scene::{linear_to_srgb, srgb_to_linear};
use kugutsu_render::{Backend, Bitmap, Frame, RenderError};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

/// A two-dimensional texture with no mipmaps.
pub fn attachment(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: TextureFormat,
    samples: u32,
    usage: TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("canvas"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    })
}

/// A [`Renderer`] with the depth and multisampled attachments that it needs, which follow the size of the output.
pub struct Canvas {
    /// Prepare a frame with it, and then [`record`](Self::record) that.
    pub renderer: Renderer,
    /// Depth, and colour if there is more than one sample.
    attachments: Option<(wgpu::TextureView, Option<wgpu::TextureView>)>,
    picture: Option<wgpu::Texture>,
}

impl Canvas {
    /// The target whose pictures can be [`read`](Self::read).
    pub const TARGET: Target = Target::new(TextureFormat::Rgba8UnormSrgb);

    /// A canvas for the target of `renderer`.
    pub fn new(renderer: Renderer) -> Self {
        Self { renderer, attachments: None, picture: None }
    }

    /// Records a pass that clears `output` to a linear `background` and draws the prepared frame on it.
    pub fn record(&mut self, output: &wgpu::TextureView, background: Vec4) -> wgpu::CommandEncoder {
        let (device, target, size) = (self.renderer.device(), self.renderer.target(), output.texture().size());
        self.attachments.take_if(|(depth, _)| depth.texture().size() != size);
        let (depth, samples) = self.attachments.get_or_insert_with(|| {
            let create = |format| {
                attachment(device, [size.width, size.height], format, target.samples, TextureUsages::RENDER_ATTACHMENT)
                    .create_view(&Default::default())
            };
            (create(target.depth), (target.samples > 1).then(|| create(target.color)))
        });
        let [r, g, b, a] = (background.with_w(1.0) * background.w).to_array().map(f64::from);
        let store = if samples.is_some() { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store };
        let far =
            f32::from(matches!(target.depth_compare, wgpu::CompareFunction::Less | wgpu::CompareFunction::LessEqual));
        let mut encoder = device.create_command_encoder(&Default::default());
        self.renderer.draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: samples.as_ref().unwrap_or(output),
                depth_slice: None,
                resolve_target: samples.as_ref().and(Some(output)),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(far), store: wgpu::StoreOp::Discard }),
                stencil_ops: None,
            }),
            ..Default::default()
        }));
        encoder
    }

    /// Draws `frame` into a texture of the canvas's own, with premultiplied alpha. It can be sampled and copied.
    pub fn draw(&mut self, model: &GpuModel, frame: &Frame<'_>) -> Result<wgpu::Texture, RenderError> {
        let (device, [width, height]) = (self.renderer.device().clone(), frame.size);
        let largest = device.limits().max_texture_dimension_2d;
        if frame.size.iter().any(|side| !(1..=largest).contains(side)) {
            let fault = format!("the graphics device draws sides of 1 to {largest} pixels, not {width}x{height}");
            return Err(RenderError::Impossible(fault));
        }
        let picture = checked(&device, || {
            self.renderer.prepare(&frame.view, &[(model, frame.instances)], frame.lines)?;
            let picture =
                self.picture.take().filter(|it| [it.width(), it.height()] == frame.size).unwrap_or_else(|| {
                    let usage =
                        TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
                    attachment(&device, frame.size, self.renderer.target().color, 1, usage)
                });
            let encoder = self.record(&picture.create_view(&Default::default()), frame.background);
            self.renderer.queue().submit([encoder.finish()]);
            Ok::<_, Error>(picture)
        });
        Ok(self.picture.insert(picture??).clone())
    }

    /// Waits for the picture of the last [`draw`](Self::draw), and returns it with straight alpha.
    pub fn read(&self) -> Result<Bitmap, RenderError> {
        let Some(picture) = self.picture.as_ref().filter(|it| it.format() == Self::TARGET.color) else {
            return Err(RenderError::Impossible("nothing has been drawn in 8-bit sRGB".to_owned()));
        };
        let (device, width, height) = (self.renderer.device(), picture.width(), picture.height());
        let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let (size, usage) = (u64::from(stride) * u64::from(height), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        room(device, "the picture", usage, size)?;
        let buffer = checked(device, || {
            let (buffer, mut encoder) =
                (blank(device, "picture", usage, size), device.create_command_encoder(&Default::default()));
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
            let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
            encoder.copy_texture_to_buffer(picture.as_image_copy(), destination, picture.size());
            self.renderer.queue().submit([encoder.finish()]);
            buffer
        })?;
        let bytes = map(device, &buffer).map_err(|error| Error::Device(error.to_string()))?;
        let rows = bytes.chunks(stride as usize).flat_map(|row| &row.as_chunks().0[..width as usize]);
        Ok(Bitmap { width, height, pixels: rows.copied().map(straight_alpha).collect() })
    }
}

fn map(device: &wgpu::Device, buffer: &wgpu::Buffer) -> Result<wgpu::BufferView, Box<dyn std::error::Error>> {
    let (sender, mapped) = std::sync::mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
    device.poll(wgpu::PollType::wait_indefinitely())?;
    // Another thread's poll may be the one that is finishing the job.
    mapped.recv()??;
    Ok(buffer.get_mapped_range(..)?)
}

fn straight_alpha(pixel @ [red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let divide = |value: u8| {
        let light = srgb_to_linear(f32::from(value) / 255.0) * 255.0 / f32::from(alpha);
        (linear_to_srgb(light.min(1.0)) * 255.0).round() as u8
    };
    if matches!(alpha, 0 | u8::MAX) { pixel } else { [divide(red), divide(green), divide(blue), alpha] }
}

/// The GPU's counterpart of [`CpuRenderer`](kugutsu_render::CpuRenderer).
pub struct Offscreen {
    canvas: Canvas,
    model: GpuModel,
}

impl Offscreen {
    /// Draws `model` with a fork of `renderer`, whose target must be [`Canvas::TARGET`].
    pub fn new(renderer: &Renderer, model: GpuModel) -> Self {
        Self { canvas: Canvas::new(renderer.fork()), model }
    }
}

impl Backend for Offscreen {
    fn model(&self) -> &Model {
        self.model.model()
    }

    fn draw(&mut self, frame: &Frame<'_>) -> Result<Bitmap, RenderError> {
        self.canvas.draw(&self.model, frame)?;
        self.canvas.read()
    }
}
