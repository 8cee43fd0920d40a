//! The winit and wgpu plumbing that the examples share. Your own program probably has its like.

use kugutsu::glam::Vec4;
use kugutsu_wgpu::{Canvas, Renderer, Target, device_descriptor};
use std::sync::Arc;
use std::time::Instant;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

pub const BACKGROUND: Vec4 = Vec4::new(0.03, 0.035, 0.05, 1.0);

/// Opens a window. `start` uploads what is to be shown, and returns what prepares each frame from the seconds since
/// the last one and the window's width over its height.
pub fn run<F: FnMut(&mut Renderer, f32, f32) -> Result>(start: impl FnOnce(&Renderer) -> Result<F>) -> Result {
    let mut app = App { start: Some(start), open: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}

struct App<S, F> {
    start: Option<S>,
    open: Option<(Screen, F)>,
    outcome: Result,
}

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    canvas: Canvas,
    last_frame: Instant,
}

impl Screen {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("Kugutsu example"))?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(Arc::clone(&window))?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&device_descriptor(&adapter)))?;
        let mut config = surface.get_default_config(&adapter, 1, 1).ok_or("the adapter cannot draw in the window")?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        surface.configure(&device, &config);
        let canvas = Canvas::new(Renderer::new(&device, &queue, Target::new(config.format)));
        Ok(Self { window, surface, config, canvas, last_frame: Instant::now() })
    }

    fn redraw(&mut self, prepare: &mut impl FnMut(&mut Renderer, f32, f32) -> Result) -> Result {
        let (width, height) = (self.window.inner_size().width.max(1), self.window.inner_size().height.max(1));
        self.window.request_redraw();
        let output = match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(it) if (width, height) == (self.config.width, self.config.height) => {
                it
            }
            unfit => {
                drop(unfit);
                (self.config.width, self.config.height) = (width, height);
                self.surface.configure(self.canvas.renderer.device(), &self.config);
                return Ok(());
            }
        };
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32();
        prepare(&mut self.canvas.renderer, seconds, width as f32 / height as f32)?;
        let encoder = self.canvas.record(&output.texture.create_view(&Default::default()), BACKGROUND);
        self.canvas.renderer.queue().submit([encoder.finish()]);
        self.canvas.renderer.queue().present(output);
        Ok(())
    }
}

impl<S: FnOnce(&Renderer) -> Result<F>, F: FnMut(&mut Renderer, f32, f32) -> Result> ApplicationHandler for App<S, F> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some(start) = self.start.take() else { return };
        self.outcome = Screen::new(events).and_then(|screen| {
            let prepare = start(&screen.canvas.renderer)?;
            self.open = Some((screen, prepare));
            Ok(())
        });
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.open) {
            (WindowEvent::RedrawRequested, Some((screen, prepare))) => self.outcome = screen.redraw(prepare),
            (WindowEvent::CloseRequested, _) => events.exit(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.outcome.is_err() {
            events.exit();
        }
    }
}
