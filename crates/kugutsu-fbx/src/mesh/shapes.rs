//! Blend shapes. A channel is a morph, and its shapes are the in-betweens and the full target.

use super::layer::group;
use crate::document::{Class, ObjectId};
use crate::import::Import;
use crate::legacy::NESTED;
use foldhash::HashMap;
use glam::Vec3;
use kugutsu_core::scene::{BlendShape, Id, Morph, MorphId, Scene};
use kugutsu_core::{Limit, WarningKind};

/// Which morph each channel became.
#[derive(Default)]
pub struct Morphs {
    of_channel: HashMap<ObjectId, MorphId>,
    /// Old files animate a shape through the property of its name, on the geometry or the model.
    of_property: HashMap<(ObjectId, Vec<u8>), MorphId>,
}

impl Morphs {
    pub(super) fn read(import: &Import<'_>, scene: &mut Scene) -> Self {
        let (document, mut morphs) = (&import.document, Self::default());
        let owner = |object: ObjectId| document.links_from(object).next().map(|link| link.target);
        let mut percentages = HashMap::<ObjectId, HashMap<&[u8], Option<f64>>>::default();
        for channel in document.all(Class::BlendChannel) {
            let (object, morph) = (import.object(channel), Id::new(scene.morphs.len()));
            let percent = match owner(channel).and_then(owner).filter(|_| object.kind == NESTED) {
                Some(geometry) => {
                    let models =
                        document.links_from(geometry).map(|link| link.target).filter(|_| document.version >= 7000);
                    for holder in models.chain([geometry]) {
                        morphs.of_property.insert((holder, object.name.to_vec()), morph);
                    }
                    let all = || document.properties(geometry).own.iter().map(|it| (it.name, it.number())).collect();
                    percentages.entry(geometry).or_insert_with(all).get(object.name).copied().flatten()
                }
                None => document.properties(channel).stated("DeformPercent").and_then(|it| it.number()),
            };
            let percent = percent.or_else(|| object.record.number("DeformPercent").filter(|it| it.abs() < 1e30));
            scene.morphs.push(Morph { name: import.name(channel), weight: (percent.unwrap_or(0.0) / 100.0) as f32 });
            morphs.of_channel.insert(channel, morph);
        }
        morphs
    }

    /// The morph that a curve on `property` of `object` drives.
    pub fn driven_by(&self, object: ObjectId, property: &[u8]) -> Option<MorphId> {
        if property == b"DeformPercent" {
            return self.of_channel.get(&object).copied();
        }
        let name = property.strip_suffix(b" (Shape)").unwrap_or(property);
        self.of_property.get(&(object, name.to_vec())).copied()
    }

    pub(super) fn shapes(
        &self,
        import: &Import<'_>,
        geometry: ObjectId,
        name: &str,
        vertices: usize,
    ) -> Vec<BlendShape> {
        let document = &import.document;
        let deformers = document.members(geometry, Class::BlendShape);
        let mut channels: Vec<ObjectId> = deformers.flat_map(|it| document.members(it, Class::BlendChannel)).collect();
        let mut seen = foldhash::HashSet::default();
        channels.retain(|&channel| seen.insert(channel));
        import
            .map(&channels, |&channel| self.channel_shapes(import, channel, name, vertices))
            .into_iter()
            .flatten()
            .collect()
    }

    fn channel_shapes(&self, import: &Import<'_>, channel: ObjectId, mesh: &str, count: usize) -> Vec<BlendShape> {
        let percentages: Vec<f32> = import.object(channel).record.array("FullWeights");
        let mut shapes = Vec::new();
        for (rank, shape) in import.document.members(channel, Class::Shape).enumerate() {
            let record = import.object(shape).record;
            let (mut vertices, mut offsets): (Vec<u32>, Vec<Vec3>) =
                (record.array("Indexes"), group(record.array("Vertices")));
            // A shape that several channels share is copied for each.
            if import.document.links_from(shape).nth(1).is_some()
                && !import.spend(Limit::Generated, 4.0 * offsets.len() as f64)
            {
                break;
            }
            let mut full_weight = 1.0;
            if !import.settings.is_blender() {
                full_weight =
                    percentages.get(rank).map(|percent| percent / 100.0).filter(|it| it.is_normal()).unwrap_or(1.0);
            } else if percentages.len() == offsets.len() {
                // Blender uses this array for the vertex group that limits the shape.
                offsets.iter_mut().zip(&percentages).for_each(|(offset, percent)| *offset *= percent / 100.0);
            }
            let is_in_range =
                vertices.len() == offsets.len() && vertices.iter().all(|&vertex| (vertex as usize) < count);
            if !is_in_range && !vertices.is_empty() {
                import.warn(
                    WarningKind::Repaired,
                    mesh,
                    "blend shape offsets for vertices that do not exist were dropped",
                );
            }
            if !is_in_range || !vertices.is_sorted_by(|a, b| a < b) {
                let mut pairs: Vec<(u32, Vec3)> =
                    vertices.into_iter().zip(offsets).filter(|it| (it.0 as usize) < count).collect();
                pairs.sort_by_key(|pair| pair.0);
                let merged =
                    pairs.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|it| it.1).sum::<Vec3>()));
                (vertices, offsets) = merged.unzip();
            }
            let name = import.name(if import.object(shape).name.is_empty() { channel } else { shape });
            shapes.push(BlendShape { name, morph: self.of_channel[&channel], full_weight, vertices, offsets });
        }
        // Of shapes with one weight, the last is the target.
        shapes.reverse();
        shapes.sort_by(|a, b| a.full_weight.total_cmp(&b.full_weight));
        shapes.dedup_by_key(|shape| shape.full_weight);
        shapes
    }
}
