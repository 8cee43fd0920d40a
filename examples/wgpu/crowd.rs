//! A thousand characters, each on its own clip and time:
//! `cargo run --release -p kugutsu-wgpu --example crowd -- [--headless] [MODEL]`
//!
//! With `--headless` it opens no window, and prints the time that a frame takes.

mod window;

use kugutsu::animation::Player;
use kugutsu::animation::Repeat::Loop;
use kugutsu::glam::{Mat4, Quat, Vec3};
use kugutsu::render::{Angle, Camera, Instance, Lines};
use kugutsu::scene::ClipId;
use kugutsu_wgpu::{Canvas, GpuModel, Renderer};
use std::time::Instant;

const COLUMNS: usize = 40;
const ROWS: usize = 25;
const SIZE: [u32; 2] = [1280, 720];
const CPU_FRAMES: usize = 301;
const GPU_FRAMES: usize = 3;
const STEP: f32 = 1.0 / 60.0;

struct Crowd {
    model: GpuModel,
    members: Vec<(Player, Mat4)>,
}

impl Crowd {
    fn new(model: GpuModel) -> Self {
        let first = Player::new(model.model().clone());
        let scene = model.model();
        let clips: Vec<_> = (0..scene.clips.len()).map(ClipId::new).filter(|&clip| scene[clip].moves()).collect();
        let height = scene.bounds(first.pose()).size().y;
        let member = |index: usize| {
            let (mut player, scatter) = (first.clone(), (index as f32 * 0.618_034).fract());
            if let Some(&clip) = clips.get(index % clips.len().max(1)) {
                player.play(clip, Loop);
                player.seek(scatter * scene[clip].duration());
            }
            let (column, row) = ((index % COLUMNS) as f32, (index / COLUMNS) as f32);
            let place = Vec3::new(column - COLUMNS as f32 / 2.0, 0.0, row - ROWS as f32 / 2.0);
            let (scale, turn) = (Vec3::splat((0.85 + 0.3 * scatter) / height), Quat::from_rotation_y(scatter - 0.5));
            (player, Mat4::from_scale_rotation_translation(scale, turn, place))
        };
        Self { members: (0..COLUMNS * ROWS).map(member).collect(), model }
    }

    fn advance(&mut self, seconds: f32) {
        self.members.iter_mut().for_each(|(player, _)| player.advance(seconds));
    }

    fn prepare(&mut self, renderer: &mut Renderer, seconds: f32, aspect: f32) -> window::Result {
        self.advance(seconds);
        let instances: Vec<_> = (self.members.iter())
            .map(|(player, placement)| Instance { placement: *placement, ..Instance::new(player.pose()) })
            .collect();
        let camera = Camera { angle: Angle::new(12.0, 24.0), distance: 40.0, reach: 30.0, ..Camera::default() };
        Ok(renderer.prepare(&camera.view(aspect), &[(&self.model, &instances)], &Lines::default())?)
    }

    /// What any renderer must have done for it: the poses, and a palette for each skin.
    fn pose_alone(&mut self, palettes: &mut Vec<Mat4>) {
        self.advance(STEP);
        palettes.clear();
        for (player, _) in &self.members {
            self.model.model().skins.iter().for_each(|skin| palettes.extend(player.pose().palette(skin)));
        }
    }
}

fn main() -> window::Result {
    let (flags, paths): (Vec<_>, Vec<_>) = std::env::args_os().skip(1).partition(|it| it == "--headless");
    let model = kugutsu::load(paths.into_iter().next().unwrap_or("assets/puppet.fbx".into()))?;
    if !flags.is_empty() {
        return measure(model);
    }
    window::run(|renderer| {
        let mut crowd = Crowd::new(renderer.upload(model)?);
        Ok(move |renderer: &mut Renderer, seconds, aspect| crowd.prepare(renderer, seconds, aspect))
    })
}

fn measure(model: kugutsu::Model) -> window::Result {
    let (device, queue) = kugutsu_wgpu::headless()?;
    let mut canvas = Canvas::new(Renderer::new(&device, &queue, Canvas::TARGET));
    let mut crowd = Crowd::new(canvas.renderer.upload(model)?);
    let output =
        kugutsu_wgpu::attachment(&device, SIZE, Canvas::TARGET.color, 1, wgpu::TextureUsages::RENDER_ATTACHMENT);
    let (output, mut palettes) = (output.create_view(&Default::default()), Vec::new());

    let finish = |commands: Option<wgpu::CommandBuffer>| {
        queue.submit(commands);
        device.poll(wgpu::PollType::wait_indefinitely())
    };

    let mut times = [const { Vec::new() }; 3];
    for frame in 0..CPU_FRAMES {
        let started = Instant::now();
        crowd.pose_alone(std::hint::black_box(&mut palettes));
        times[0].push(started.elapsed());
        finish(None)?;

        let started = Instant::now();
        crowd.prepare(&mut canvas.renderer, STEP, SIZE[0] as f32 / SIZE[1] as f32)?;
        let commands = canvas.record(&output, window::BACKGROUND).finish();
        times[1].push(started.elapsed());

        // A software adapter takes seconds for a frame, so most are uploaded but not drawn.
        let (started, is_drawn) = (Instant::now(), frame >= CPU_FRAMES - GPU_FRAMES);
        finish(is_drawn.then_some(commands))?;
        times[2].extend(is_drawn.then(|| started.elapsed()));
    }
    let [alone, cpu, gpu] = times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e3
    });

    let (model, adapter) = (crowd.model.model(), device.adapter_info());
    let triangles: usize = model.instances().map(|(_, it)| model.draw_mesh(it.mesh).triangles().len()).sum();
    let (count, joints) = (crowd.members.len(), palettes.len() / crowd.members.len());
    println!("{count} characters of {triangles} triangles and {joints} palette entries");
    println!("{}x{}, 4x MSAA, draw calls: {}", SIZE[0], SIZE[1], canvas.renderer.draw_calls());
    println!(
        "{} ({:?}), medians of {CPU_FRAMES} frames, and of {GPU_FRAMES} on the GPU",
        adapter.name, adapter.backend
    );
    println!("posing and palettes alone  {alone:9.3} ms");
    println!("all CPU before submit      {cpu:9.3} ms  ({:.2} times that)", cpu / alone);
    println!("GPU, from submit to idle   {gpu:9.3} ms");
    Ok(())
}
