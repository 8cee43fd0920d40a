//! Sampling: orientation, filters, wrapping, perspective, mipmaps and sRGB.

use crate::stage::*;
use glam::{Vec2, Vec4};
use kugutsu_core::instance::MaterialState;
use kugutsu_core::scene::*;
use kugutsu_render::*;

fn textured(mesh: Mesh, width: u32, pixels: &[[u8; 4]], adjust: impl FnOnce(&mut Texture)) -> Scene {
    let mut scene = Scene::default();
    let mut texture = Texture::new(add_image(&mut scene, width, pixels));
    adjust(&mut texture);
    add(&mut scene, mesh, Material { maps: vec![Map::new(MapKind::BaseColor, texture)], ..unlit([1.0; 3]) });
    scene
}

fn nearest(texture: &mut Texture) {
    texture.filter = Filter::Nearest;
}

#[test]
fn an_image_at_its_own_size_comes_out_as_it_went_in() {
    let image =
        Bitmap::from_fn(SIDE, SIDE, |x, y| [(y % 8 * 32 + x) as u8, (y * 8) as u8, (255 - x * y / 4) as u8, 255]);
    // One triangle, because a pixel that two share is shaded in two places.
    let mut triangle = polygon(&[[0.0, 32.0, 0.0], [0.0, -32.0, 0.0], [64.0, 32.0, 0.0]]);
    let uvs = Attribute::per_corner(vec![Vec2::ZERO, Vec2::Y * 2.0, Vec2::X * 2.0]);
    triangle.uv_sets.push(UvSet { name: String::new(), uvs });
    assert!(draw(textured(triangle, SIDE, &image.pixels, |_| {})) == image);
}

#[test]
fn magnifying_mixes_light() {
    let picture = draw(textured(rectangle([0.5, 0.0], [32.5, 32.0], 0.0), 2, &[BLACK, WHITE], |_| {}));
    // The texels' middles are at 8.5 and 24.5.
    for (x, expected) in [(8, 0), (12, QUARTER), (16, HALF), (20, THREE_QUARTERS), (24, 255), (28, THREE_QUARTERS)] {
        assert_near(picture.at(x, 9), grey(expected));
    }
}

#[test]
fn a_fine_pattern_fades_to_its_mean_light() {
    let checks = Bitmap::from_fn(256, 256, |x, y| if (x + y) % 2 == 0 { WHITE } else { BLACK });
    let skewed = rectangle([-0.3, -0.1], [33.1, 32.4], 0.0);
    assert_all(&draw(textured(skewed, 256, &checks.pixels, nearest)), grey(HALF));
}

#[test]
fn mipmaps_average_colours_as_light_and_numbers_as_numbers() {
    let column = Bitmap { width: 1, height: 2, pixels: vec![[0; 4], WHITE] };
    assert_eq!(half_size(&column, true).pixels, [[HALF, HALF, HALF, 128]]);
    assert_eq!(half_size(&column, false).pixels, [[128; 4]]);
    let odd = half_size(&Bitmap::from_fn(5, 1, |_, _| RED), true);
    assert_eq!((odd.width, odd.height, odd.pixels), (2, 1, vec![RED; 2]));
}

#[test]
fn each_wrap_mode_continues_the_image_its_own_way() {
    let (r, g) = (RED, GREEN);
    for (wrap, expected) in [(Wrap::Repeat, [r, g, r, g]), (Wrap::Mirror, [g, r, r, g]), (Wrap::Clamp, [r, r, r, g])] {
        let transform = UvTransform { offset: -Vec2::X, scale: Vec2::new(2.0, 1.0), rotation: 0.0 };
        let adjust = |it: &mut Texture| (it.wrap, it.transform, it.filter) = ([wrap; 2], transform, Filter::Nearest);
        let picture = draw(textured(wall(0.0), 2, &[RED, GREEN], adjust));
        assert_eq!([4, 12, 20, 28].map(|x| picture.at(x, 5)), expected, "{wrap:?}");
    }
}

#[test]
fn textures_follow_perspective_also_when_clipped() {
    // Either floor has its middle at a depth of 2, in row 16 + 16 / 2.
    for (near, far) in [(-1.0, -3.0), (4.0, -8.0)] {
        let floor = mapped(polygon(&[[-4.0, -1.0, near], [4.0, -1.0, near], [4.0, -1.0, far], [-4.0, -1.0, far]]));
        let picture = draw_in(textured(floor, 1, &[RED, GREEN], nearest), deep_view(), MaterialState::default());
        assert_eq!([22, 23, 24, 31].map(|y| picture.at(13, y)), [RED, RED, GREEN, GREEN]);
    }
}

#[test]
fn a_map_reads_the_uv_set_that_it_names() {
    let mut mesh = wall(0.0);
    mesh.uv_sets.push(UvSet { name: "second".into(), uvs: Attribute::per_corner(vec![Vec2::new(0.75, 0.5); 4]) });
    assert_all(&draw(textured(mesh, 2, &[RED, GREEN], |it| it.uv_set = "second".into())), GREEN);
}

#[test]
fn an_instance_can_scroll_and_swap_its_texture() {
    let mut scene = textured(wall(0.0), 2, &[RED, GREEN], nearest);
    let texture = Some(add_image(&mut scene, 2, &[BLUE, WHITE]));
    let halves = |state| {
        let picture = draw_in(scene.clone(), flat_view(), state);
        [picture.at(15, 3), picture.at(16, 3)]
    };
    assert_eq!(halves(MaterialState { uv_offset: Vec2::X * 0.5, ..MaterialState::default() }), [GREEN, RED]);
    assert_eq!(halves(MaterialState { texture, ..MaterialState::default() }), [BLUE, WHITE]);
}

#[test]
fn cut_out_pixels_hide_nothing() {
    let mut scene = textured(wall(1.0), 2, &[[255, 0, 0, 100], [255, 0, 0, 200]], nearest);
    add(&mut scene, wall(0.0), unlit([0.0, 0.0, 1.0]));
    let picture = draw_in(scene, flat_view(), MaterialState { alpha_cutoff: Some(0.5), ..MaterialState::default() });
    assert_eq!([picture.at(15, 3), picture.at(16, 3)], [BLUE, RED]);
}

#[test]
fn vertex_colours_multiply_the_base_colour() {
    let mut mesh = rectangle([0.5, 0.0], [32.5, 32.0], 0.0);
    let colors = Attribute::per_corner(vec![Vec4::W, Vec4::ONE, Vec4::ONE, Vec4::W]);
    mesh.color_sets.push(ColorSet { name: String::new(), colors });
    assert_near(draw(scene_of([(mesh.clone(), unlit([1.0, 0.5, 0.0]))])).at(16, 3), [HALF, QUARTER, 0, 255]);
    assert_near(draw(scene_of([(mesh, Material { vertex_colors: false, ..unlit([1.0; 3]) })])).at(16, 3), WHITE);
}

#[test]
fn a_damaged_image_leaves_the_colour() {
    let mut scene = textured(wall(0.0), 2, &[RED, GREEN], nearest);
    let bytes = &mut scene.images[0].data.as_mut().unwrap().bytes;
    *bytes = bytes[..45].to_vec().into();
    assert_all(&draw(scene), WHITE);
}

#[test]
fn wild_uvs_draw_some_part_of_the_image() {
    for (far, wrap) in [1e9, -1e30, f32::MAX].into_iter().zip([Wrap::Repeat, Wrap::Mirror, Wrap::Clamp]) {
        let mut mesh = wall(0.0);
        mesh.uv_sets[0].uvs.values = vec![Vec2::splat(far), Vec2::splat(-far), Vec2::new(far, 0.0), Vec2::ZERO];
        assert_all(&draw(textured(mesh, 3, &[RED; 6], |it| it.wrap = [wrap; 2])), RED);
    }
}
