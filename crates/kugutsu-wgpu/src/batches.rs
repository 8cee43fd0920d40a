//! Gathers the parts of all instances into as few draw calls as their order allows.
//!
//! The rules are those of `DrawList`. They are applied here without building one, which for a crowd would cost more
//! than posing it.

use crate::model::Uploaded;
use crate::pipelines::Kind;
use crate::poses::Block;
use bytemuck::{Pod, Zeroable};
use kugutsu_core::glam::{Vec2, Vec3};
use kugutsu_core::instance::Appearance;
use kugutsu_core::scene::ImageId;
use kugutsu_render::{Blending, Draw, Instance, Look, Pass, View};
use std::ops::Range;

/// One pass over one part of one instance: what wgpu calls an instance.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Item {
    placement: u32,
    joints: u32,
    shapes: u32,
    look: u32,
    cutoff: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GpuLook {
    color: [f32; 4],
    emissive: Vec3,
    opacity: f32,
    factors: [f32; 4],
    uv_offset: Vec2,
    flags: u32,
    padding: u32,
}

impl From<&Look> for GpuLook {
    fn from(look: &Look) -> Self {
        Self {
            color: look.color.into(),
            emissive: look.emissive,
            opacity: look.opacity,
            factors: [look.metallic, look.roughness, look.normal_scale, look.occlusion_strength],
            uv_offset: look.uv_offset,
            flags: u32::from(look.blends()) | u32::from(look.unlit) << 1 | u32::from(look.vertex_colors) << 2,
            padding: 0,
        }
    }
}

/// What the items of one draw call have in common.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Key {
    /// Which of the frame's models.
    pub model: usize,
    pub part: usize,
    pub kind: Kind,
    pub texture: Option<ImageId>,
}

/// A material as the current instance shows it.
struct Styled {
    look: u32,
    texture: Option<ImageId>,
    /// A range of `Batches::passes`.
    passes: Range<usize>,
}

/// A frame's draw calls. Its memory is reused from frame to frame.
#[derive(Default)]
pub(crate) struct Batches {
    pub looks: Vec<GpuLook>,
    pub items: Vec<Item>,
    /// Each with its range of `items`: the solid ones, then the blended ones from far to near.
    pub calls: Vec<(Key, Range<u32>)>,
    pub solid_calls: usize,
    styled: Vec<Styled>,
    passes: Vec<Pass>,
    /// For each part of the current model, its solid items so far.
    solid: Vec<Vec<(Key, Vec<Item>)>>,
    /// Emptied lists of items.
    spare: Vec<Vec<Item>>,
    blended: Vec<(f32, Key, Item)>,
    block: Block,
}

impl Batches {
    pub fn clear(&mut self) {
        self.looks.clear();
        self.items.clear();
        self.calls.clear();
    }

    /// Adds the instances of the frame's model number `index`.
    ///
    /// `upload` appends each one's block to the frame's poses, and returns where it starts.
    pub fn add(
        &mut self,
        (index, uploaded): (usize, &Uploaded),
        instances: &[Instance<'_>],
        view: &View,
        mut upload: impl FnMut(&Block) -> u32,
    ) {
        let model = &*uploaded.model;
        self.solid.resize_with(self.solid.len().max(uploaded.parts.len()), Vec::new);
        let mut styled_for = None;
        for instance in instances {
            if !styled_for.replace(instance.appearance).is_some_and(|last| std::ptr::eq(last, instance.appearance)) {
                self.style(uploaded, instance.appearance);
            }
            uploaded.poses.fill(model, instance, &mut self.block);
            let placement = upload(&self.block);
            for (anchor, parts) in uploaded.poses.anchors.iter().zip(&uploaded.anchor_parts) {
                if !instance.shown.includes(model, instance.pose, anchor.node) {
                    continue;
                }
                let mirrored = self.block.is_mirrored(model, instance, anchor);
                let (joints, shapes) = (placement + anchor.joints, placement + anchor.shapes);
                for &part in parts {
                    let Styled { look, texture, ref passes } = self.styled[uploaded.parts[part].look];
                    let mut depth = None;
                    for &Pass { blending, faces, cutoff } in &self.passes[passes.clone()] {
                        let kind = Kind::Surface { blending, faces, mirrored, cuts: cutoff > 0.0 };
                        let key = Key { model: index, part, kind, texture };
                        let item = Item { placement, joints, shapes, look, cutoff };
                        if blending == Blending::Solid {
                            list_of(&mut self.solid[part], key, &mut self.spare).push(item);
                        } else {
                            let depth = *depth.get_or_insert_with(|| {
                                let middle =
                                    Draw::middle(model, instance.pose, anchor.node, &uploaded.parts[part].part);
                                view.depth(instance.placement.transform_point3(middle))
                            });
                            self.blended.push((depth, key, item));
                        }
                    }
                }
            }
        }
        for (key, mut items) in self.solid[..uploaded.parts.len()].iter_mut().flat_map(|lists| lists.drain(..)) {
            let start = self.items.len() as u32;
            self.items.append(&mut items);
            self.calls.push((key, start..self.items.len() as u32));
            self.spare.push(items);
        }
    }

    /// Puts the blended parts of all models in order. Neighbours that are alike share a call.
    pub fn finish(&mut self) {
        self.solid_calls = self.calls.len();
        self.blended.sort_by(|a, b| b.0.total_cmp(&a.0));
        for alike in self.blended.chunk_by(|a, b| a.1 == b.1) {
            let start = self.items.len() as u32;
            self.items.extend(alike.iter().map(|&(.., item)| item));
            self.calls.push((alike[0].1, start..self.items.len() as u32));
        }
        self.blended.clear();
    }

    fn style(&mut self, uploaded: &Uploaded, appearance: &Appearance) {
        self.styled.clear();
        self.passes.clear();
        for (material, look) in &uploaded.looks {
            let (state, start) = (appearance.state(*material), self.passes.len());
            let look = look.with_state(state);
            self.passes.extend(look.passes());
            let texture = state.texture;
            self.styled.push(Styled { look: self.looks.len() as u32, texture, passes: start..self.passes.len() });
            self.looks.push(GpuLook::from(&look));
        }
    }
}

#[inline]
fn list_of<'a>(lists: &'a mut Vec<(Key, Vec<Item>)>, key: Key, spare: &mut Vec<Vec<Item>>) -> &'a mut Vec<Item> {
    let index = lists.iter().position(|list| list.0 == key).unwrap_or_else(|| {
        lists.push((key, spare.pop().unwrap_or_default()));
        lists.len() - 1
    });
    &mut lists[index].1
}
