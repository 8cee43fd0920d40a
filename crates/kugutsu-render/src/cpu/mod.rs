//! The back end that needs no GPU.
//!
//! A frame has three parallel steps: meshes are posed and projected, their triangles are sorted into bands of rows,
//! and each band is drawn. No step's result depends on how its work was shared out.

mod band;
mod bin;
mod fragment;
mod posed;
mod project;
mod raster;
mod sample;

use crate::{Backend, Draw, DrawList, Frame, Lights, MAP_IS_SRGB, RenderError, maps};
use band::{Band, Binned};
use bin::{BAND_ROWS, Bins};
use fragment::Batch;
use kugutsu_core::Model;
use kugutsu_texture::{Bitmap, SurfaceMap, Surfaces};
use posed::Posed;
use project::Viewport;
use rayon::prelude::*;
use sample::{Mipmaps, Sampler};
use std::collections::{BTreeMap, BTreeSet};

/// The longest side that whole-number screen coordinates have room for.
const MAX_SIDE: u32 = 32_768;

/// Draws a model on all cores. Images are decoded when they are first drawn, and kept.
#[derive(Debug)]
pub struct CpuRenderer<'a> {
    model: &'a Model,
    surfaces: &'a Surfaces,
    list: DrawList,
    /// By picture, and whether it is read as sRGB.
    mipmaps: BTreeMap<(usize, bool), Mipmaps>,
}

impl<'a> CpuRenderer<'a> {
    /// `surfaces` are those of `model`. After drawing, their warnings name the images that were damaged.
    pub fn new(model: &'a Model, surfaces: &'a Surfaces) -> Self {
        Self { model, surfaces, list: DrawList::default(), mipmaps: BTreeMap::new() }
    }

    /// Fills the draw list, and gives the maps of each draw.
    fn plan(&mut self, frame: &Frame<'_>) -> Vec<[Option<SurfaceMap>; 5]> {
        // Resolving a material can mean decoding an image, so it is worth doing for all of them at once.
        let shown = frame.instances.iter().flat_map(|instance| instance.shown.meshes(self.model, instance.pose));
        let materials: BTreeSet<_> = shown.flat_map(|(_, mesh)| mesh.materials.iter().copied()).collect();
        Vec::from_iter(materials).into_par_iter().for_each(|material| _ = self.surfaces.get(material));
        self.list.fill(self.model, frame.instances, &frame.view, self.surfaces);

        let of_draw =
            |it: &Draw| maps(self.surfaces, it.material, frame.instances[it.instance].appearance.state(it.material));
        let all: Vec<_> = self.list.solid.iter().chain(&self.list.blended).map(of_draw).collect();
        for (map, is_srgb) in all.iter().flat_map(|maps| maps.iter().zip(MAP_IS_SRGB)) {
            let Some(SurfaceMap { picture, .. }) = map else { continue };
            self.mipmaps.entry((picture.id(), is_srgb)).or_insert_with(|| Mipmaps::new(picture.clone(), is_srgb));
        }
        all
    }

    fn batch<'f>(&'f self, draw: &'f Draw, maps: &[Option<SurfaceMap>; 5], posed: &'f Posed<'f>) -> Batch<'f> {
        let sampler = |slot: usize| {
            let map = maps[slot].as_ref()?;
            Sampler::new(map, &self.mipmaps[&(map.picture.id(), MAP_IS_SRGB[slot])], posed, draw.look.uv_offset)
        };
        let colors = posed.draw.colors.first().filter(|_| draw.look.vertex_colors).map_or(&[][..], Vec::as_slice);
        Batch {
            draw,
            posed,
            triangles: posed.draw.part_triangles(&draw.part),
            colors,
            maps: std::array::from_fn(sampler),
        }
    }
}

impl Backend for CpuRenderer<'_> {
    fn model(&self) -> &Model {
        self.model
    }

    fn draw(&mut self, frame: &Frame<'_>) -> Result<Bitmap, RenderError> {
        let size @ [width, height] = frame.size;
        if !size.iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            let why = format!("a picture of {width}x{height} cannot be drawn: each side must be from 1 to {MAX_SIDE}");
            return Err(RenderError::Impossible(why));
        }
        let maps = self.plan(frame);
        let draws = || self.list.solid.iter().chain(&self.list.blended);
        let mut meshes: Vec<_> = draws().map(|draw| (draw.instance, draw.node)).collect();
        meshes.sort_unstable();
        meshes.dedup();
        let viewport = Viewport::new(size);
        let pose = |&(instance, node): &(usize, _)| {
            Posed::new(self.model, &frame.instances[instance], node, &frame.view, &viewport)
        };
        let (_, posed): (_, Vec<_>) = rayon::join(
            || Vec::from_iter(self.mipmaps.values()).par_iter().with_max_len(1).for_each(|it| _ = it.full_size()),
            || meshes.par_iter().map(pose).collect(),
        );
        let posed_for = |draw: &Draw| &posed[meshes.partition_point(|&mesh| mesh < (draw.instance, draw.node))];
        let batches: Vec<_> = draws().zip(&maps).map(|(draw, maps)| self.batch(draw, maps, posed_for(draw))).collect();

        let (solid, line_to_clip) = (self.list.solid.len(), frame.view.line_clip_from_world());
        let binned = Binned {
            batches: &batches,
            solid: Bins::of_batches(&batches, 0..solid, size),
            lines: Bins::of_lines(&frame.lines.in_scene, line_to_clip, size),
            blended: Bins::of_batches(&batches, solid..batches.len(), size),
            top_lines: Bins::of_lines(&frame.lines.on_top, line_to_clip, size),
            lights: Lights::studio(&frame.view),
            background: frame.background.with_w(1.0) * frame.background.w,
            width: width as usize,
        };
        let mut pixels = vec![[0; 4]; width as usize * height as usize];
        let bands = pixels.par_chunks_mut(width as usize * BAND_ROWS).enumerate();
        bands.for_each_init(Band::default, |band, (index, rows)| band.draw(&binned, index, rows));
        Ok(Bitmap { width, height, pixels })
    }
}
