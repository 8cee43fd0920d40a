use crate::{BLUE, GREEN, RED, WHITE, plain, scene_with};
use glam::{Vec2, Vec3};
use kugutsu_core::scene::MapKind::{BaseColor, Bump, Emissive, Metallic, Normal, Occlusion, Opacity, Roughness};
use kugutsu_core::scene::{AlphaMode, BlendMode, Channel, Filter, Id, Image, ImageData, MapKind, Texture};
use kugutsu_core::{Limits, Scene, WarningKind};
use kugutsu_texture::{Bitmap, Format, Surface, SurfaceMap, Surfaces};

fn embedded(bytes: Vec<u8>) -> Image {
    Image {
        name: "map.png".into(),
        stored_paths: Vec::new(),
        data: Some(ImageData { bytes: bytes.into(), file: None }),
    }
}

fn scene<const N: usize>(maps: [(MapKind, Bitmap); N]) -> Scene {
    scene_with(maps.map(|(kind, bitmap)| (kind, embedded(bitmap.to_png()))).into())
}

fn resolve(scene: &Scene) -> Surface {
    Surfaces::new(scene, &Limits::default()).get(Some(Id::new(0))).clone()
}

fn pixels(map: &Option<SurfaceMap>) -> &Bitmap {
    map.as_ref().unwrap().picture.pixels().unwrap()
}

fn is_untouched(map: &Option<SurfaceMap>) -> bool {
    map.as_ref().unwrap().picture.source().is_some()
}

fn grey(value: u8) -> [u8; 4] {
    [value, value, value, 255]
}

/// White, with an alpha for each distance from the middle.
fn disc(alpha: impl Fn(f32) -> f32) -> Bitmap {
    let distance = |x, y| Vec2::new(x as f32, y as f32).distance(Vec2::splat(32.0));
    Bitmap::from_fn(64, 64, |x, y| [255, 255, 255, (alpha(distance(x, y)) * 255.0) as u8])
}

/// Makes the second map's image a layer over the first's.
fn layered(mut scene: Scene, change: impl Fn(&mut Texture)) -> Scene {
    let mut top = scene.materials[0].maps.remove(1).layers.remove(0);
    change(&mut top);
    scene.materials[0].maps[0].layers.push(top);
    scene
}

#[test]
fn the_pixels_choose_the_alpha_mode() {
    let mode = |bitmap| resolve(&scene([(BaseColor, bitmap)])).alpha_mode;
    assert_eq!(mode(disc(|_| 1.0)), AlphaMode::Opaque);
    assert_eq!(mode(disc(|_| 0.995)), AlphaMode::Opaque);
    assert_eq!(mode(disc(|distance| 24.0 - distance)), AlphaMode::Mask(0.5));
    assert_eq!(mode(disc(|distance| 1.0 - distance / 32.0)), AlphaMode::Blend);
    assert_eq!(mode(disc(|distance| if distance < 6.0 { 0.3 } else { 1.0 })), AlphaMode::Blend, "a small window");
}

#[test]
fn the_file_and_the_opacity_overrule_the_pixels() {
    let mut scene = scene([(BaseColor, disc(|distance| 24.0 - distance))]);
    scene.materials[0].opacity = 0.5;
    assert_eq!((resolve(&scene).alpha_mode, resolve(&scene).base_color.w), (AlphaMode::Blend, 0.5));
    scene.materials[0].alpha_mode = Some(AlphaMode::Mask(0.2));
    assert_eq!(resolve(&scene).alpha_mode, AlphaMode::Mask(0.2));
}

#[test]
fn an_alpha_channel_that_is_zero_everywhere_is_unused() {
    let surface = resolve(&scene([(BaseColor, plain([255, 0, 0, 0]))]));
    assert_eq!((surface.alpha_mode, pixels(&surface.base_color_map)), (AlphaMode::Opaque, &plain(RED)));
}

#[test]
fn partial_alpha_all_over_a_tga_is_opacity_only_if_the_file_says_so() {
    let tga = || embedded([&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 32, 8][..], &[9, 9, 9, 100]].concat());
    let mut scene = scene_with(vec![(BaseColor, tga())]);
    assert_eq!(resolve(&scene).alpha_mode, AlphaMode::Opaque);
    scene.source.format = kugutsu_core::scene::Format::Mqo;
    assert_eq!(resolve(&scene).alpha_mode, AlphaMode::Blend);
    assert_eq!(resolve(&scene_with(vec![(BaseColor, tga()), (Opacity, tga())])).alpha_mode, AlphaMode::Blend);
}

#[test]
fn a_lost_texture_uncovers_the_stored_colour() {
    let mut scene = scene_with(vec![(BaseColor, Image::default())]);
    let material = &mut scene.materials[0];
    (material.pbr.base_color, material.classic.diffuse) = (Vec3::ONE, Vec3::ONE);
    material.classic.base_color = Vec3::new(0.5, 0.25, 0.0);
    assert_eq!(resolve(&scene).base_color.to_array(), [0.5, 0.25, 0.0, 1.0]);
    scene.materials[0].classic.base_color = Vec3::ZERO;
    assert_eq!(resolve(&scene).base_color.to_array(), [1.0; 4]);
}

#[test]
fn an_opacity_map_is_merged_into_alpha() {
    let mut scene = scene([(BaseColor, Bitmap::from_fn(4, 4, |_, _| RED)), (Opacity, plain(grey(100)))]);
    let surface = resolve(&scene);
    assert_eq!((surface.alpha_mode, pixels(&surface.base_color_map).at(3, 3)), (AlphaMode::Blend, [255, 0, 0, 100]));
    scene.materials[0].maps[1].inverted = true;
    assert_eq!(pixels(&resolve(&scene).base_color_map).at(0, 0), [255, 0, 0, 155]);

    let alone = resolve(&self::scene([(Opacity, plain([9, 9, 9, 60]))]));
    assert_eq!(pixels(&alone.base_color_map).at(0, 0), [255, 255, 255, 60]);
}

#[test]
fn the_colour_image_as_opacity_map_gives_only_its_alpha() {
    for (color, mode) in [([40, 40, 40, 255], AlphaMode::Opaque), ([40, 40, 40, 99], AlphaMode::Blend)] {
        let mut scene = scene([(BaseColor, plain(color)), (Opacity, plain(color))]);
        scene.materials[0].maps[1].layers[0].image = Id::new(0);
        let surface = resolve(&scene);
        assert_eq!((surface.alpha_mode, is_untouched(&surface.base_color_map)), (mode, true));
    }
}

#[test]
fn layers_follow_their_blend_modes() {
    // 0.4 and 0.8 below; 0.2 and 0.6 on top.
    for (mode, alpha, expected) in [
        (BlendMode::Over, 1.0, [51, 153]),
        (BlendMode::Over, 0.25, [89, 191]),
        (BlendMode::Multiply, 1.0, [20, 122]),
        (BlendMode::Add, 1.0, [153, 255]),
        (BlendMode::Screen, 1.0, [133, 235]),
        (BlendMode::Overlay, 1.0, [41, 214]),
        (BlendMode::Difference, 1.0, [51, 51]),
        (BlendMode::ColorBurn, 1.0, [0, 170]),
        (BlendMode::Lighten, 1.0, [102, 204]),
    ] {
        let maps = [(BaseColor, plain([102, 204, 0, 255])), (Emissive, plain([51, 153, 0, 255]))];
        let surface = resolve(&layered(scene(maps), |top| (top.blend, top.alpha) = (mode, alpha)));
        assert_eq!(pixels(&surface.base_color_map).at(0, 0)[..2], expected, "{mode:?}");
    }
}

#[test]
fn a_layer_that_repeats_keeps_its_detail() {
    let stripes = Bitmap::from_fn(2, 1, |x, _| [GREEN, [0; 4]][x as usize]);
    let repeat = |top: &mut Texture| (top.transform.scale.x, top.filter) = (3.0, Filter::Nearest);
    let surface = resolve(&layered(scene([(BaseColor, plain(BLUE)), (Emissive, stripes)]), repeat));
    assert_eq!(pixels(&surface.base_color_map).pixels[..6], [GREEN, BLUE, GREEN, BLUE, GREEN, BLUE]);
}

#[test]
fn a_layer_on_other_uvs_is_left_out_with_a_warning() {
    let on =
        |name: &str| layered(scene([(BaseColor, plain(BLUE)), (Emissive, plain(RED))]), |it| it.uv_set = name.into());
    assert_eq!(pixels(&resolve(&on("default")).base_color_map), &plain(RED));
    let surfaces = Surfaces::new(&on("Lightmap"), &Limits::default());
    assert_eq!(pixels(&surfaces.get(Some(Id::new(0))).base_color_map), &plain(BLUE));
    assert_eq!(surfaces.warnings()[0].kind, WarningKind::Approximated);
}

#[test]
fn normals_lean_away_from_rising_ground() {
    let normal = |height: fn(u32, u32) -> u32| {
        let surface = resolve(&scene([(Bump, Bitmap::from_fn(8, 8, |x, y| grey(30 * height(x, y) as u8)))]));
        pixels(&surface.normal_map).at(4, 4)
    };
    assert_eq!(normal(|_, _| 3), [128, 128, 255, 255]);
    assert!(matches!(normal(|x, _| x), [..120, 128, 200..=255, 255]));
    assert!(matches!(normal(|_, y| 7 - y), [128, ..120, 200..=255, 255]), "rising towards the top of the image");
}

#[test]
fn a_normal_map_passes_through_from_either_slot() {
    for kind in [Normal, Bump] {
        assert!(is_untouched(&resolve(&scene([(kind, plain([140, 120, 250, 255]))])).normal_map));
    }
}

#[test]
fn occlusion_gloss_and_metalness_are_packed() {
    let mut scene = scene([(Occlusion, plain(grey(10))), (Roughness, plain(grey(55))), (Metallic, plain(grey(30)))]);
    scene.materials[0].maps[1].inverted = true;
    let surface = resolve(&scene);
    assert_eq!(pixels(&surface.metallic_roughness_map).at(0, 0), [10, 200, 30, 255]);
    assert!(std::ptr::eq(pixels(&surface.metallic_roughness_map), pixels(&surface.occlusion_map)));
}

#[test]
fn an_image_that_is_packed_already_passes_through() {
    let mut scene = scene([Occlusion, Roughness, Metallic].map(|kind| (kind, plain([10, 20, 30, 255]))));
    for (map, channel) in scene.materials[0].maps.iter_mut().zip([Channel::Red, Channel::Green, Channel::Blue]) {
        (map.channel, map.layers[0].image) = (channel, Id::new(0));
    }
    let surface = resolve(&scene);
    assert!(is_untouched(&surface.metallic_roughness_map) && is_untouched(&surface.occlusion_map));
}

#[test]
fn materials_share_a_computed_picture() {
    let mut scene = scene([(BaseColor, plain(RED)), (Opacity, plain(grey(100)))]);
    scene.materials.extend([scene.materials[0].clone(), scene.materials[0].clone()]);
    scene.materials[2].maps[1].inverted = true;
    let surfaces = Surfaces::new(&scene, &Limits::default());
    let [a, b, c] = [0, 1, 2].map(|it| surfaces.get(Some(Id::new(it))).base_color_map.as_ref().unwrap().picture.id());
    assert!(a == b && a != c);
}

#[test]
fn a_png_without_alpha_is_passed_on_undecoded() {
    let mut file = plain(WHITE).to_png();
    let in_pixel_data = file.len() - 24;
    file[in_pixel_data] ^= 0xff;
    let surfaces = Surfaces::new(&scene_with(vec![(BaseColor, embedded(file.clone()))]), &Limits::default());
    let picture = &surfaces.get(Some(Id::new(0))).base_color_map.as_ref().unwrap().picture;
    assert_eq!(picture.to_png_or_jpeg(), Some((Format::Png, file.into())));
    assert!(surfaces.warnings().is_empty());
    surfaces.check_images();
    assert_eq!(surfaces.warnings()[0].kind, WarningKind::BadImage);
}

#[test]
fn a_lost_map_takes_its_factor_with_it() {
    let cut = embedded(plain(WHITE).to_png()[..40].to_vec());
    let mut scene = scene_with(vec![(Emissive, cut), (Metallic, Image::default())]);
    (scene.materials[0].pbr.emissive, scene.materials[0].pbr.metallic) = (Vec3::ONE, 1.0);
    let surfaces = Surfaces::new(&scene, &Limits::default());
    let surface = surfaces.get(Some(Id::new(0)));
    assert_eq!((surface.maps().count(), surface.emissive, surface.metallic), (0, Vec3::ZERO, 0.0));
    assert_eq!(surfaces.warnings().iter().map(|it| &*it.object).collect::<Vec<_>>(), ["map.png"]);
}
