//! A model's textures and samplers, and the bind group of each material.

use crate::device::checked;
use crate::pipelines::bind;
use crate::{Error, Renderer};
use kugutsu_core::instance::MaterialState;
use kugutsu_core::scene::{Filter, ImageId, MaterialId, Wrap};
use kugutsu_render::{MAP_IS_SRGB, half_size, maps};
use kugutsu_texture::{Bitmap, Picture, SurfaceMap, Surfaces};
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use wgpu::BindingResource;
use wgpu::util::DeviceExt;

/// A material, and the image that an instance puts in place of its base-colour map.
pub(crate) type Skin = (Option<MaterialId>, Option<ImageId>);

pub(crate) struct Maps {
    pub surfaces: Arc<Surfaces>,
    /// Bound where there is no map.
    white: wgpu::TextureView,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    /// By picture, and by whether it is read as sRGB. `None` if it is damaged.
    textures: HashMap<(usize, bool), Option<wgpu::TextureView>>,
    samplers: HashMap<([Wrap; 2], Filter), wgpu::Sampler>,
    groups: HashMap<Skin, wgpu::BindGroup>,
}

impl Maps {
    /// Decodes and uploads the maps of `materials`, in parallel.
    pub fn new(renderer: &Renderer, surfaces: Arc<Surfaces>, materials: &[Option<MaterialId>]) -> Result<Self, Error> {
        let pictures = |&material| {
            let maps = maps(&surfaces, material, &MaterialState::UNCHANGED).into_iter().zip(MAP_IS_SRGB);
            maps.filter_map(|(map, is_srgb)| map.map(|map| ((map.picture.id(), is_srgb), map.picture)))
        };
        let pictures: HashMap<_, _> = materials.par_iter().flat_map_iter(pictures).collect();
        let textures = pictures
            .into_par_iter()
            .map(|(key, picture)| Ok((key, checked(renderer.device(), || upload_picture(renderer, &picture, key.1))?)))
            .collect::<Result<_, Error>>()?;
        let white = upload(renderer, "white", &Bitmap::from_fn(1, 1, |_, _| [u8::MAX; 4]), false);
        Ok(Self { surfaces, white, cache: Mutex::new(Cache { textures, ..Cache::default() }) })
    }

    pub fn of(&self, (material, texture): Skin) -> [Option<SurfaceMap>; 5] {
        maps(&self.surfaces, material, &MaterialState { texture, ..MaterialState::UNCHANGED })
    }

    /// An image that no material uses is uploaded when an instance first asks for it.
    pub fn group(&self, renderer: &Renderer, skin: Skin) -> wgpu::BindGroup {
        let Cache { textures, samplers, groups } = &mut *self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let create = || {
            let mut bound = Vec::new();
            for (map, is_srgb) in self.of(skin).into_iter().zip(MAP_IS_SRGB) {
                let texture = map.as_ref().and_then(|SurfaceMap { picture, .. }| {
                    let upload = || upload_picture(renderer, picture, is_srgb);
                    textures.entry((picture.id(), is_srgb)).or_insert_with(upload).clone()
                });
                let style = map.map_or(([Wrap::Repeat; 2], Filter::Linear), |map| (map.wrap, map.filter));
                let sampler = samplers.entry(style).or_insert_with(|| sampler(renderer.device(), style));
                bound.push((texture.unwrap_or_else(|| self.white.clone()), sampler.clone()));
            }
            let resources = (bound.iter()).flat_map(|(texture, sampler)| {
                [BindingResource::TextureView(texture), BindingResource::Sampler(sampler)]
            });
            bind(renderer.device(), &renderer.pipelines.maps_layout, resources)
        };
        groups.entry(skin).or_insert_with(create).clone()
    }
}

fn upload_picture(renderer: &Renderer, picture: &Picture, is_srgb: bool) -> Option<wgpu::TextureView> {
    Some(upload(renderer, picture.name(), picture.pixels()?, is_srgb))
}

/// With all mipmaps. Of an image too large for the device, the first level that fits is the largest.
fn upload(renderer: &Renderer, label: &str, bitmap: &Bitmap, is_srgb: bool) -> wgpu::TextureView {
    let side = bitmap.width.max(bitmap.height);
    if side > renderer.device().limits().max_texture_dimension_2d {
        return upload(renderer, label, &half_size(bitmap, is_srgb), is_srgb);
    }
    let mut levels = Vec::with_capacity(bitmap.as_bytes().len() * 3 / 2);
    levels.extend_from_slice(bitmap.as_bytes());
    let smaller = std::iter::successors(Some(half_size(bitmap, is_srgb)), |above| Some(half_size(above, is_srgb)));
    smaller.take(side.ilog2() as usize).for_each(|level| levels.extend_from_slice(level.as_bytes()));
    let descriptor = wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: bitmap.width, height: bitmap.height, depth_or_array_layers: 1 },
        mip_level_count: side.ilog2() + 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: if is_srgb { wgpu::TextureFormat::Rgba8UnormSrgb } else { wgpu::TextureFormat::Rgba8Unorm },
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let texture =
        renderer.device().create_texture_with_data(renderer.queue(), &descriptor, Default::default(), &levels);
    texture.create_view(&Default::default())
}

fn sampler(device: &wgpu::Device, (wrap, filter): ([Wrap; 2], Filter)) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if filter == Filter::Nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear },
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
}
