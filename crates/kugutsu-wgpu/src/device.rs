//! Devices, for programs that have none of their own.

use crate::Error;

/// Asks for the largest buffers and textures that `adapter` has, so that only its own limits refuse a model.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor { label: Some("kugutsu"), required_limits: adapter.limits(), ..Default::default() }
}

/// A device that needs no display. The variables `WGPU_BACKEND` and `WGPU_POWER_PREF` steer the choice of adapter.
pub fn headless() -> Result<(wgpu::Device, wgpu::Queue), Error> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&options))
        .map_err(|_| Error::NoAdapter("no Vulkan, Metal, Direct3D 12 or OpenGL driver answered".to_owned()))?;
    if !adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::VERTEX_STORAGE) {
        let name = adapter.get_info().name;
        return Err(Error::NoAdapter(format!("{name} has no storage buffers in vertex shaders")));
    }
    let requested = pollster::block_on(adapter.request_device(&device_descriptor(&adapter)));
    requested.map_err(|error| Error::NoAdapter(error.to_string()))
}

/// Runs `work`, and turns a lack of device memory on this thread into an error. By default wgpu panics.
pub(crate) fn checked<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T, Error> {
    // What failed to allocate is invalid, and so is whatever is then made from it.
    let invalid = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let memory = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
    let result = work();
    let failure = pollster::block_on(memory.pop()).or(pollster::block_on(invalid.pop()));
    failure.map_or(Ok(result), |error| Err(Error::Device(error.to_string())))
}
