//! What a program with its own device and pass relies on. The expected colours are worked out by hand.

use crate::{RENDERER, puppet};
use kugutsu::animation::Pose;
use kugutsu::glam::{Mat4, Vec3, Vec4};
use kugutsu::instance::{Appearance, MaterialState};
use kugutsu::render::{Angle, Camera, Frame, Instance, Lines, View};
use kugutsu::scene::{AlphaMode, Attribute, Id, Material, Mesh, MeshInstance, Node, Pbr};
use kugutsu::{Model, Scene};
use kugutsu_wgpu::{Canvas, Error, Renderer, Target, attachment};
use wgpu::{TextureFormat, TextureUsages};

/// An unlit square that fills the view.
fn pane(color: Vec3, opacity: f32) -> Model {
    let mesh = Mesh {
        positions: [(-9.0, -9.0), (9.0, -9.0), (9.0, 9.0), (-9.0, 9.0)].map(|(x, y)| Vec3::new(x, y, 0.0)).to_vec(),
        corners: vec![0, 1, 2, 3],
        face_ends: vec![4],
        normals: Attribute::per_corner(vec![Vec3::Z; 4]),
        ..Mesh::default()
    };
    let alpha_mode = Some(if opacity < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque });
    let pbr = Pbr { base_color: color, ..Pbr::default() };
    let shown = MeshInstance { mesh: Id::new(0), materials: vec![Some(Id::new(0))], skin: None };
    Model::new(Scene {
        nodes: vec![Node { mesh: Some(shown), ..Node::default() }],
        meshes: vec![mesh],
        materials: vec![Material { pbr, opacity, alpha_mode, unlit: true, ..Material::default() }],
        ..Scene::default()
    })
}

fn front() -> View {
    Camera { angle: Angle::FRONT, ..Camera::default() }.view(1.0)
}

fn at(pose: &Pose, z: f32) -> Instance<'_> {
    Instance { placement: Mat4::from_translation(Vec3::Z * z), ..Instance::new(pose) }
}

/// The stored bytes of the one pixel that the prepared frame draws on black.
fn pixel(renderer: Renderer) -> [u8; 4] {
    let (device, queue) = (RENDERER.device(), RENDERER.queue());
    let output = attachment(
        device,
        [1, 1],
        renderer.target().color,
        1,
        TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
    );
    let mut encoder = Canvas::new(renderer).record(&output.create_view(&Default::default()), Vec4::W);
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: true });
    buffer.unmap();
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: Default::default() };
    encoder.copy_texture_to_buffer(output.as_image_copy(), destination, output.size());
    queue.submit([encoder.finish()]);
    let (sender, mapped) = std::sync::mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    mapped.recv().unwrap().unwrap();
    buffer.get_mapped_range(..).unwrap()[..].try_into().unwrap()
}

#[track_caller]
fn assert_near(pixel: [u8; 4], expected: [u8; 4]) {
    assert!(pixel.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2), "{pixel:?} is not {expected:?}");
}

#[test]
#[ignore = "needs a graphics driver"]
fn blended_parts_are_sorted_across_models() {
    let mut renderer = RENDERER.fork();
    let [red, blue] = [Vec3::X, Vec3::Z].map(|color| renderer.upload(pane(color, 0.5)).unwrap());
    let pose = Pose::new(red.model());
    let models = [(&red, &[at(&pose, 1.0), at(&pose, -1.0)][..]), (&blue, &[at(&pose, 0.0)])];
    renderer.prepare(&front(), &models, &Lines::default()).unwrap();
    // Red, blue, red: 1/8 + 1/2 of red and 1/4 of blue, as light.
    assert_near(pixel(renderer), [207, 0, 137, 255]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_plain_target_with_reversed_depth_and_no_msaa() {
    let depth_compare = wgpu::CompareFunction::Greater;
    let target = Target { samples: 1, depth_compare, ..Target::new(TextureFormat::Bgra8Unorm) };
    let mut renderer = Renderer::new(RENDERER.device(), RENDERER.queue(), target);
    // These come from another renderer on the same device.
    let [near, far] = [Vec3::new(0.5, 0.0, 0.0), Vec3::Y].map(|color| RENDERER.upload(pane(color, 1.0)).unwrap());
    let (pose, mut view) = (Pose::new(near.model()), front());
    view.projection = Mat4::from_translation(Vec3::Z) * Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0)) * view.projection;
    renderer.prepare(&view, &[(&near, &[at(&pose, 1.0)]), (&far, &[at(&pose, 0.0)])], &Lines::default()).unwrap();
    assert_near(pixel(renderer), [0, 0, 188, 255]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_crowd_takes_the_draw_calls_of_one_character() {
    let mut renderer = RENDERER.fork();
    let model = renderer.upload(Model::new(puppet())).unwrap();
    let pose = Pose::new(model.model());
    let tinted =
        |index: u16| MaterialState { tint: Vec3::splat(f32::from(index) / 1000.0), ..MaterialState::UNCHANGED };
    let appearances: Vec<Appearance> = (0..1000).map(|index| tinted(index).into()).collect();
    let crowd: Vec<_> = appearances.iter().map(|appearance| Instance { appearance, ..Instance::new(&pose) }).collect();
    let parts = model.model().instances().map(|(_, it)| model.model().draw_mesh(it.mesh).parts.len()).sum();
    for (count, calls) in [(1, parts), (1000, parts), (0, 0)] {
        renderer.prepare(&front(), &[(&model, &crowd[..count])], &Lines::default()).unwrap();
        assert_eq!(renderer.draw_calls(), calls);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn what_is_past_the_limits_of_the_device_is_an_error() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let small = |bytes| {
        let required_limits = wgpu::Limits {
            max_storage_buffer_binding_size: bytes,
            max_texture_dimension_2d: 128,
            ..Default::default()
        };
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Renderer::new(&device, &queue, Canvas::TARGET)
    };
    assert!(matches!(small(2048).upload(Model::new(puppet())), Err(Error::TooLarge { allowed: 2048, .. })));

    // The texture is too large as well, and is scaled down.
    let mut canvas = Canvas::new(small(1 << 20));
    let model = canvas.renderer.upload(Model::new(puppet())).unwrap();
    let (pose, lines) = (Pose::new(model.model()), Lines::default());
    let crowd = vec![Instance::new(&pose); 10_000];
    let mut draw = |side, count| {
        let frame =
            Frame { size: [side; 2], view: front(), background: Vec4::W, instances: &crowd[..count], lines: &lines };
        canvas.draw(&model, &frame).map(drop).map_err(|error| error.to_string())
    };
    assert!(draw(64, 10_000).unwrap_err().contains("the frame's poses would take"));
    assert!(draw(129, 1).unwrap_err().contains("1 to 128 pixels"));
    draw(64, 1).unwrap();
}
