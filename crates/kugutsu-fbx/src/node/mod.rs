//! Models become nodes.

mod camera;
mod frame;
mod hierarchy;
mod inherit;
mod light;
mod placement;
mod visibility;

pub use hierarchy::{Hierarchy, Member};
pub use inherit::resolve_scale_inheritance;
pub use placement::{Order, Term, finite};
pub use visibility::resolve_visibility;

use crate::import::Import;
use crate::property::Property;
use kugutsu_core::Limit;
use kugutsu_core::animation::{NodeTracks, Tracks};
use kugutsu_core::scene::{Id, Node, Role, Scene, Value};

/// Adds a node for each member of the hierarchy, at the same index.
pub fn add_nodes(import: &Import<'_>, hierarchy: &Hierarchy<'_>, scene: &mut Scene) {
    scene.nodes.reserve(hierarchy.members.len());
    for member in &hierarchy.members {
        let mut node = Node {
            name: import.name(member.object),
            parent: member.parent.map(Id::new),
            transform: member.placement.transform(&member.outer, &member.inner),
            role: if member.is_joint() { Role::Joint } else { Role::Object },
            visible: member.visible,
            properties: member.user_properties.iter().filter_map(|it| user_property(import, it)).collect(),
            ..Node::default()
        };
        match member.kind {
            b"Camera" => node.camera = Some(Id::push(&mut scene.cameras, camera::read(import, member, &node.name))),
            b"Light" => node.light = Some(Id::push(&mut scene.lights, light::read(import, member, &node.name))),
            _ => {}
        }
        scene.nodes.push(node);
    }
}

/// Counts the keys of handing a track down from each node's source in `sources`, before any of them is made.
///
/// Past the limit, the import fails and this gives `false`.
fn spend_inherited_keys<'a>(
    import: &Import<'_>,
    mut clips: impl Iterator<Item = &'a Tracks>,
    sources: &[Option<usize>],
    times: fn(&NodeTracks) -> &[f32],
) -> bool {
    clips.all(|clip| {
        // The tracks along a chain mostly have the same times, so the longest stands for their union.
        let mut keys = vec![1; sources.len()];
        clip.nodes.iter().for_each(|own| keys[own.node.index()] = times(own).len());
        let mut inherited = 0.0;
        for (node, source) in sources.iter().enumerate().filter_map(|(node, source)| Some((node, (*source)?))) {
            keys[node] = keys[node].max(keys[source]);
            inherited += keys[source] as f64;
        }
        import.spend(Limit::Keys, inherited)
    })
}

fn user_property(import: &Import<'_>, property: &Property<'_>) -> Option<(String, Value)> {
    let numbers: Vec<f64> = property.numbers().collect();
    let value = match (property.type_name().to_ascii_lowercase().as_slice(), numbers.as_slice()) {
        (_, []) => Value::Text(import.text(property.string()?)),
        (b"bool" | b"boolean", [number, ..]) => Value::Bool(*number != 0.0),
        (
            b"int" | b"integer" | b"enum" | b"short" | b"ushort" | b"uinteger" | b"longlong" | b"ulonglong" | b"ktime",
            _,
        ) => Value::Integer(property.values().next()?.integer()?),
        (b"vector" | b"vector2d" | b"vector3d" | b"vector4d" | b"color" | b"colorrgb" | b"colorandalpha", _) => {
            Value::Vector(numbers)
        }
        // A number can be followed by its least and greatest value.
        (_, [number, ..]) => Value::Number(*number),
    };
    Some((import.text(property.name), value))
}
