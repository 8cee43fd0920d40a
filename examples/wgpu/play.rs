//! Opens a window and plays a model: `cargo run --release -p kugutsu-wgpu --example play -- [MODEL]`

mod window;

use kugutsu::animation::Player;
use kugutsu::render::{Camera, Framing, Instance, Lines, Shown};
use kugutsu_wgpu::Renderer;

fn main() -> window::Result {
    let model = kugutsu::load(std::env::args_os().nth(1).unwrap_or("assets/puppet.fbx".into()))?;
    window::run(|renderer| {
        let gpu = renderer.upload(model)?;
        let mut player = Player::new(gpu.model().clone());
        let mut framing = Framing::new(&Camera::default(), 1.0);
        framing.add_pose(gpu.model(), player.pose(), Shown::DEFAULT);
        Ok(move |renderer: &mut Renderer, seconds, aspect| {
            player.advance(seconds);
            let view = framing.camera().view(aspect);
            Ok(renderer.prepare(&view, &[(&gpu, &[Instance::new(player.pose())])], &Lines::default())?)
        })
    })
}
