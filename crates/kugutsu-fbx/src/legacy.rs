//! Gives the things that old files nest inside a model the objects and links that they have in version 7.

use crate::document::{Class, Document, Graph, Object, ObjectId, bare_name};
use crate::record::{Record, Value};

/// Before version 6, models stand at the top level, list their children, and hold their materials and skin.
pub fn read_nested_objects<'a>(root: Record<'a>, is_binary: bool, graph: &mut Graph<'a>) {
    let object = |class, record: Record<'a>| Object {
        class,
        name: bare_name(record.label(), is_binary),
        kind: record.string("Type"),
        record,
    };
    for record in root.all("Model") {
        let model = graph.add(object(Class::Model, record));
        graph.named.entry(record.label()).or_insert(model);
    }
    for model in 0..graph.objects.len() {
        let mut skin = None;
        for record in graph.objects[model].record.children() {
            match record.name {
                b"Children" => {
                    for label in record.values().filter_map(Value::bytes) {
                        if let Some(&child) = graph.named.get(label) {
                            graph.link(child, model);
                        }
                    }
                }
                b"Material" => {
                    let material = graph.add(object(Class::Material, record));
                    graph.link(material, model);
                }
                b"Link" if let Some(&joint) = graph.named.get(record.label()) => {
                    let skin = *skin.get_or_insert_with(|| graph.add(object(Class::Skin, record)));
                    let cluster = graph.add(object(Class::Cluster, record));
                    graph.link(cluster, skin);
                    graph.link(joint, cluster);
                }
                _ => {}
            }
        }
        if let Some(skin) = skin {
            graph.link(skin, model);
        }
    }
}

/// Before version 7.2, blend shapes are records inside the geometry, each driven by the property of its name.
pub fn lift_shapes(graph: &mut Graph<'_>) {
    for owner in 0..graph.objects.len() {
        let Object { class: Class::Model | Class::Geometry, record, .. } = graph.objects[owner] else { continue };
        for record in record.all("Shape") {
            let mut target = owner;
            for class in [Class::BlendShape, Class::BlendChannel, Class::Shape] {
                let source = graph.add(Object { class, name: record.label(), kind: NESTED, record });
                graph.link(source, std::mem::replace(&mut target, source));
            }
        }
    }
}

/// The kind of the objects that [`lift_shapes`] makes.
pub const NESTED: &[u8] = b"nested";

/// The channels of a model in an old take, each with the name that its property has in later versions.
pub fn channels(model: Record<'_>) -> impl Iterator<Item = (&[u8], Record<'_>)> {
    model.all("Channel").flat_map(|channel| {
        let is_transform = channel.label() == b"Transform";
        let parts = channel.all("Channel").filter(move |_| is_transform).filter_map(|part| match part.label() {
            b"T" => Some((b"Lcl Translation".as_slice(), part)),
            b"R" => Some((b"Lcl Rotation", part)),
            b"S" => Some((b"Lcl Scaling", part)),
            _ => None,
        });
        parts.chain([(channel.label(), channel)])
    })
}

/// A model, one of its properties, and the components that the file gives it.
type Setting<'a> = (ObjectId, &'a [u8], [Option<f64>; 3]);

/// Before version 6, a model's default pose is in its channels: its own, or else those of the first take that has it.
///
/// Later settings replace earlier ones.
pub fn default_pose<'a>(document: &Document<'a>) -> Vec<Setting<'a>> {
    if document.version >= 6000 {
        return Vec::new();
    }
    let takes: Vec<Record<'a>> = document.root.child("Takes").into_iter().flat_map(|takes| takes.all("Take")).collect();
    let models = takes.into_iter().rev().chain([document.root]).flat_map(|holder| holder.all("Model"));
    let of_model = |(object, model): (ObjectId, Record<'a>)| {
        channels(model).map(move |(property, channel)| {
            let component = |name: &[u8]| channel.all("Channel").find(|it| it.label() == name).unwrap_or(channel);
            (
                object,
                property,
                [b"X", b"Y", b"Z"].map(|name| component(name).number("Default").filter(|it| it.abs() < 1e30)),
            )
        })
    };
    models.filter_map(|model| Some((document.labelled(model.label())?, model))).flat_map(of_model).collect()
}
