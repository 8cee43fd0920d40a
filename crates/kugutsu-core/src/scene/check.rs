//! The invariants of a scene, stated once.

use super::{Attribute, Mapping, Material, Mesh, Node, Projection, Scene, Skinning, Weights};
use crate::animation::{Clip, Key, Track};
use glam::{Vec2, Vec3, Vec4};

/// A broken invariant, such as `mesh 3 (Body): a corner's vertex is out of range`.
#[derive(Debug, thiserror::Error)]
#[error("{object}: {rule}")]
pub struct Violation {
    /// The kind, index and name of the object.
    pub object: String,
    /// What is wrong with it.
    pub rule: &'static str,
}

type Checked = Result<(), &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn each<T>(
    kind: &str,
    items: &[T],
    name: impl Fn(&T) -> &str,
    check: impl Fn(usize, &T) -> Checked,
) -> Result<(), Violation> {
    items.iter().enumerate().try_for_each(|(index, item)| {
        check(index, item).map_err(|rule| Violation { object: format!("{kind} {index} ({})", name(item)), rule })
    })
}

impl Scene {
    /// Checks that every index is in range, every number finite, and every order as the fields' docs state it.
    ///
    /// A scene that a reader returns always passes. Call this after building or editing one by hand: the rest of the
    /// library may panic on a scene that does not.
    pub fn check(&self) -> Result<(), Violation> {
        each("mesh", &self.meshes, |it| &it.name, |_, mesh| self.check_mesh(mesh))?;
        each(
            "skin",
            &self.skins,
            |_| "",
            |_, skin| {
                require(skin.joints.len() == skin.inverse_binds.len(), "joints and bind matrices differ in number")?;
                require(skin.joints.len() <= 1 << 16, "there are more than 65,536 joints")?;
                require(skin.joints.iter().all(|it| it.index() < self.nodes.len()), "a joint is out of range")?;
                require(skin.inverse_binds.iter().all(|it| it.is_finite()), "a bind matrix is not finite")
            },
        )?;
        let joints_used = |mesh: &Mesh| Some(mesh.weights.as_ref()?.influences.iter().map(|it| it.joint).max()? + 1);
        let joints_used: Vec<u32> = self.meshes.iter().map(|mesh| joints_used(mesh).unwrap_or(0)).collect();
        each("node", &self.nodes, |it| &it.name, |index, node| self.check_node(index, node, &joints_used))?;
        each("morph", &self.morphs, |it| &it.name, |_, it| require(it.weight.is_finite(), "the weight is not finite"))?;
        each("material", &self.materials, |it| &it.name, |_, material| self.check_material(material))?;
        each(
            "camera",
            &self.cameras,
            |it| &it.name,
            |_, camera| {
                let (Projection::Perspective { fov_y: extent } | Projection::Orthographic { height: extent }) =
                    camera.projection;
                let sizes = [extent, camera.aspect, camera.near, camera.far - camera.near];
                require(sizes.iter().all(|size| size.is_finite() && *size > 0.0), "the view has no volume")
            },
        )?;
        each(
            "light",
            &self.lights,
            |it| &it.name,
            |_, light| require(light.color.is_finite() && light.intensity.is_finite(), "a number is not finite"),
        )?;
        each("clip", &self.clips, |it| it.name(), |_, clip| self.check_clip(clip))
    }

    fn check_node(&self, index: usize, node: &Node, joints_used: &[u32]) -> Checked {
        require(node.parent.is_none_or(|parent| parent.index() < index), "the parent does not come first")?;
        require(node.transform.is_finite(), "the transform is not finite")?;
        require(node.transform.rotation.is_normalized(), "the rotation is not a unit quaternion")?;
        require(node.camera.is_none_or(|it| it.index() < self.cameras.len()), "the camera is out of range")?;
        require(node.light.is_none_or(|it| it.index() < self.lights.len()), "the light is out of range")?;
        require(node.lod.is_none_or(|it| it.group.index() < index), "the LOD group does not come first")?;
        let Some(instance) = &node.mesh else { return Ok(()) };
        let mesh = self.meshes.get(instance.mesh.index()).ok_or("the mesh is out of range")?;
        let mut materials = instance.materials.iter().flatten();
        require(materials.all(|it| it.index() < self.materials.len()), "a material is out of range")?;
        require(instance.skin.is_some() == mesh.weights.is_some(), "a skin needs weights, and weights need a skin")?;
        let Some(skin) = instance.skin else { return Ok(()) };
        let skin = self.skins.get(skin.index()).ok_or("the skin is out of range")?;
        require(joints_used[instance.mesh.index()] as usize <= skin.joints.len(), "a weight's joint is not in the skin")
    }

    fn check_mesh(&self, mesh: &Mesh) -> Checked {
        let (vertices, faces) = (mesh.positions.len(), mesh.face_ends.len());
        let is_vertex = |vertex: &u32| (*vertex as usize) < vertices;
        require(mesh.positions.iter().all(|it| it.is_finite()), "a position is not finite")?;
        require(mesh.corners.iter().all(is_vertex), "a corner's vertex is out of range")?;
        require(partitions(&mesh.face_ends, mesh.corners.len()), "the faces do not cover the corners")?;
        require([0, faces].contains(&mesh.face_slots.len()), "faces and material slots differ in number")?;
        require(ascending_below(&mesh.holes, faces), "the holes are not ascending faces")?;

        let is_normal = |normal: &Vec3| *normal == Vec3::ZERO || normal.is_normalized();
        require(covers(mesh, &mesh.normals, is_normal), "the normals are incomplete or not of unit length")?;
        let finite = |value: &Vec4| value.is_finite();
        require(mesh.tangents.iter().all(|it| covers(mesh, it, finite)), "the tangents are damaged")?;
        require(mesh.color_sets.iter().all(|set| covers(mesh, &set.colors, finite)), "a colour set is damaged")?;
        let finite = |uv: &Vec2| uv.is_finite();
        require(mesh.uv_sets.iter().all(|set| covers(mesh, &set.uvs, finite)), "a UV set is damaged")?;

        let edges = mesh.subdivision.creases.iter().flat_map(|it| it.vertices.map(|vertex| (vertex, it.sharpness)));
        let mut sharp = edges.chain(mesh.subdivision.sharp_vertices.iter().copied());
        require(sharp.all(|(vertex, sharpness)| is_vertex(&vertex) && sharpness.is_finite()), "a crease is damaged")?;
        mesh.weights.iter().try_for_each(|weights| check_weights(weights, vertices))?;

        for shape in &mesh.shapes {
            require(shape.morph.index() < self.morphs.len(), "a shape's morph is out of range")?;
            require(shape.full_weight.is_normal(), "a shape's full weight is zero or not finite")?;
            require(ascending_below(&shape.vertices, vertices), "a shape's vertices are not ascending and in range")?;
            require(shape.offsets.len() == shape.vertices.len(), "a shape's offsets and vertices differ in number")?;
            require(shape.offsets.iter().all(|it| it.is_finite()), "a shape's offset is not finite")?;
        }
        let ordered = mesh.shapes.is_sorted_by(|a, b| a.morph != b.morph || a.full_weight < b.full_weight);
        require(ordered, "a morph's shapes are not in order of weight")
    }

    fn check_material(&self, material: &Material) -> Checked {
        let (classic, pbr) = (&material.classic, &material.pbr);
        let colors = [classic.diffuse, classic.ambient, classic.emissive, classic.specular, pbr.emissive];
        require(colors.iter().all(|it| it.is_finite()) && classic.power.is_finite(), "a number is not finite")?;
        let mut shares = [material.opacity, pbr.metallic, pbr.roughness].into_iter().chain(pbr.base_color.to_array());
        require(shares.all(|it| (0.0..=1.0).contains(&it)), "a share is outside 0 to 1")?;
        for map in &material.maps {
            require(material.maps.iter().filter(|it| it.kind == map.kind).count() == 1, "two maps are of one kind")?;
            require(!map.layers.is_empty() && map.strength.is_finite(), "a map has no texture or no strength")?;
            for texture in &map.layers {
                require(texture.image.index() < self.images.len(), "a texture's image is out of range")?;
                require(
                    texture.transform.matrix().is_finite() && texture.alpha.is_finite(),
                    "a texture is not finite",
                )?;
            }
        }
        Ok(())
    }

    fn check_clip(&self, clip: &Clip) -> Checked {
        require(clip.duration().is_finite() && clip.duration() >= 0.0, "the duration is negative or not finite")?;
        require(clip.frame_rate().is_finite() && clip.frame_rate() > 0.0, "the frame rate is not positive")?;
        let tracks = clip.tracks();
        for node in &tracks.nodes {
            require(node.node.index() < self.nodes.len(), "a track's node is out of range")?;
            check_track(&node.translation, |it| it.is_finite())?;
            check_track(&node.rotation, |it| it.is_normalized())?;
            check_track(&node.scale, |it| it.is_finite())?;
            check_track(&node.visibility, |it| it.is_finite())?;
        }
        tracks.morphs.iter().try_for_each(|(morph, track)| {
            require(morph.index() < self.morphs.len(), "a track's morph is out of range")?;
            check_track(track, |it| it.is_finite())
        })
    }
}

fn partitions(ends: &[u32], total: usize) -> bool {
    ends.is_sorted() && ends.last().map_or(0, |&end| end as usize) == total
}

fn ascending_below(indices: &[u32], count: usize) -> bool {
    indices.is_sorted_by(|a, b| a < b) && indices.last().is_none_or(|&last| (last as usize) < count)
}

fn covers<T>(mesh: &Mesh, attribute: &Attribute<T>, valid: impl Fn(&T) -> bool) -> bool {
    let count = attribute.values.len();
    let complete = match &attribute.mapping {
        Mapping::PerCorner => count == mesh.corners.len(),
        Mapping::PerVertex => count == mesh.positions.len(),
        Mapping::Indexed(indices) => {
            indices.len() == mesh.corners.len() && indices.iter().all(|&index| (index as usize) < count)
        }
    };
    complete && attribute.values.iter().all(valid)
}

fn check_weights(weights: &Weights, vertices: usize) -> Checked {
    let complete = weights.ends.len() == vertices && partitions(&weights.ends, weights.influences.len());
    require(complete, "the weights do not cover the vertices")?;
    for own in (0..vertices).map(|vertex| weights.of(vertex)) {
        require((own.iter().map(|it| it.weight).sum::<f32>() - 1.0).abs() < 1e-3, "weights do not sum to 1")?;
        require(own.is_sorted_by(|a, b| a.weight >= b.weight), "weights are not strongest first")?;
    }
    let Skinning::Blended(shares) = &weights.skinning else { return Ok(()) };
    let valid = shares.len() == vertices && shares.iter().all(|share| (0.0..=1.0).contains(share));
    require(valid, "the dual-quaternion shares are incomplete or outside 0 to 1")
}

fn check_track<T: Key>(track: &Track<T>, valid: impl Fn(&T) -> bool) -> Checked {
    require(track.times.is_sorted() && track.times.iter().all(|it| it.is_finite()), "key times are out of order")?;
    require(track.values.iter().all(valid), "a key is not finite, or not a unit quaternion")
}
