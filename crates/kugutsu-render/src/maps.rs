//! The maps that shading reads, and their smaller copies.

use crate::color::Srgb;
use kugutsu_core::instance::MaterialState;
use kugutsu_core::scene::{Filter, MaterialId, UvTransform, Wrap};
use kugutsu_texture::{Bitmap, SurfaceMap, Surfaces};

/// Added to the mipmap level, which keeps textures crisp without anisotropic filtering.
pub const LOD_BIAS: f32 = -0.5;

/// Which of the [`maps`] hold sRGB colours, and not plain numbers.
pub const MAP_IS_SRGB: [bool; 5] = [true, false, true, false, false];

/// The base-colour, normal, emissive, metallic-roughness and occlusion maps of `material`, as one instance shows it.
pub fn maps(surfaces: &Surfaces, material: Option<MaterialId>, state: &MaterialState) -> [Option<SurfaceMap>; 5] {
    let it = surfaces.get(material);
    let mut maps =
        [&it.base_color_map, &it.normal_map, &it.emissive_map, &it.metallic_roughness_map, &it.occlusion_map]
            .map(Clone::clone);
    if let Some(picture) = state.texture.map(|image| surfaces.image(image).clone()) {
        maps[0] = Some(match maps[0].take() {
            Some(own) => SurfaceMap { picture, ..own },
            None => SurfaceMap {
                picture,
                uv_set: String::new(),
                transform: UvTransform::IDENTITY,
                wrap: [Wrap::Repeat; 2],
                filter: Filter::Linear,
            },
        });
    }
    maps
}

/// The next mipmap level: each side halved and rounded down, but at least 1. sRGB colours are averaged as light.
pub fn half_size(bitmap: &Bitmap, is_srgb: bool) -> Bitmap {
    let srgb = Srgb::tables();
    if is_srgb { halve(bitmap, |four| srgb.average(four)) } else { halve(bitmap, plain_average) }
}

fn plain_average(four: [[u8; 4]; 4]) -> [u8; 4] {
    std::array::from_fn(|channel| ((four.iter().map(|it| u16::from(it[channel])).sum::<u16>() + 2) / 4) as u8)
}

fn halve(bitmap: &Bitmap, average: impl Fn([[u8; 4]; 4]) -> [u8; 4]) -> Bitmap {
    let (width, height) = ((bitmap.width / 2).max(1), (bitmap.height / 2).max(1));
    let row =
        |y: u32| &bitmap.pixels[y.min(bitmap.height - 1) as usize * bitmap.width as usize..][..bitmap.width as usize];
    let mut pixels = Vec::with_capacity(width as usize * height as usize);
    for (upper, lower) in (0..height).map(|y| (row(2 * y), row(2 * y + 1))) {
        if bitmap.width == 1 {
            pixels.push(average([upper[0], upper[0], lower[0], lower[0]]));
        }
        let squares = upper.as_chunks::<2>().0.iter().zip(lower.as_chunks::<2>().0);
        pixels.extend(squares.map(|(&[a, b], &[c, d])| average([a, b, c, d])));
    }
    Bitmap { width, height, pixels }
}

/// A chequered image whose colour says where on it a point is: redder along U, and bluer along V.
pub fn uv_checker() -> Bitmap {
    Bitmap::from_fn(512, 512, |x, y| {
        let (column, row) = (x / 32, y / 32);
        let shade = |value: u32| if (column + row) % 2 == 0 { value as u8 } else { (value / 2) as u8 };
        [shade(90 + column * 11), shade(190), shade(90 + row * 11), 255]
    })
}
