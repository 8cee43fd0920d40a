//! Buffers that are checked against the device's limits, so that too large a model is an error and not a panic.

use crate::Error;
use bytemuck::Pod;
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

/// The most bytes that a buffer with `usage` may have, or an error if `needed` is more.
pub(crate) fn room(device: &wgpu::Device, label: &str, usage: BufferUsages, needed: u64) -> Result<u64, Error> {
    let limits = device.limits();
    let mut allowed = limits.max_buffer_size;
    if usage.contains(BufferUsages::STORAGE) {
        allowed = allowed.min(limits.max_storage_buffer_binding_size & !15);
    }
    if needed > allowed { Err(Error::TooLarge { what: label.to_owned(), needed, allowed }) } else { Ok(allowed) }
}

/// A buffer that holds `contents` for good.
pub(crate) fn filled<T: Pod>(
    device: &wgpu::Device,
    label: &str,
    usage: BufferUsages,
    contents: &[T],
) -> Result<wgpu::Buffer, Error> {
    let contents = bytemuck::cast_slice(contents);
    room(device, label, usage, contents.len() as u64)?;
    Ok(device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(label), contents, usage }))
}

/// A buffer that is written again every frame, and grows to fit.
pub(crate) struct FrameBuffer {
    pub buffer: wgpu::Buffer,
    label: &'static str,
}

impl FrameBuffer {
    pub fn new(device: &wgpu::Device, label: &'static str, usage: BufferUsages) -> Self {
        Self { buffer: blank(device, label, usage | BufferUsages::COPY_DST, 1024), label }
    }

    /// Makes room for `size` bytes. The contents may be lost.
    pub fn reserve(&mut self, device: &wgpu::Device, size: usize) -> Result<(), Error> {
        let size = size as u64;
        if size > self.buffer.size() {
            let allowed = room(device, self.label, self.buffer.usage(), size)?;
            self.buffer = blank(device, self.label, self.buffer.usage(), size.next_power_of_two().min(allowed));
        }
        Ok(())
    }

    pub fn write<T: Pod>(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, values: &[T]) -> Result<(), Error> {
        self.reserve(device, size_of_val(values))?;
        if !values.is_empty() {
            queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(values));
        }
        Ok(())
    }
}

pub(crate) fn blank(device: &wgpu::Device, label: &str, usage: BufferUsages, size: u64) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}
