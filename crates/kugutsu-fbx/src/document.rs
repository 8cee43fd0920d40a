//! Objects and the links between them. Every version of the format is brought into this one form.

use crate::property::{Properties, Property, properties_of};
use crate::record::{File, Record, Value};
use foldhash::HashMap;
use kugutsu_core::geometry::Adjacency;
use kugutsu_core::{Cause, Error};

/// With more objects than this, they and their links are read side by side.
const PARALLEL_OBJECTS: usize = 1000;

/// An index into [`Document::objects`].
pub type ObjectId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Model,
    Geometry,
    NodeAttribute,
    Material,
    Texture,
    LayeredTexture,
    Video,
    Skin,
    Cluster,
    BlendShape,
    BlendChannel,
    Shape,
    Cache,
    Stack,
    Layer,
    CurveNode,
    Curve,
    Constraint,
    Other,
}

impl Class {
    fn of(record: &[u8], kind: &[u8]) -> Self {
        match (record, kind) {
            (b"AnimationCurve", _) => Self::Curve,
            (b"AnimationCurveNode", _) => Self::CurveNode,
            (b"AnimationLayer", _) => Self::Layer,
            (b"AnimationStack", _) => Self::Stack,
            (b"Model", _) => Self::Model,
            (b"Geometry", b"Shape") => Self::Shape,
            (b"Geometry", _) => Self::Geometry,
            (b"NodeAttribute", _) => Self::NodeAttribute,
            (b"Material", _) => Self::Material,
            (b"Texture", _) => Self::Texture,
            (b"LayeredTexture", _) => Self::LayeredTexture,
            (b"Video", _) => Self::Video,
            (b"Deformer", b"Skin") => Self::Skin,
            (b"Deformer", b"Cluster") => Self::Cluster,
            (b"Deformer", b"BlendShape") => Self::BlendShape,
            (b"Deformer", b"BlendShapeChannel") => Self::BlendChannel,
            (b"Deformer", b"VertexCacheDeformer") => Self::Cache,
            (b"Constraint", _) => Self::Constraint,
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub class: Class,
    pub name: &'a [u8],
    /// The subclass, such as `Mesh` or `LimbNode`.
    pub kind: &'a [u8],
    pub record: Record<'a>,
}

/// `source` belongs to `target`, or to one property of it.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub source: ObjectId,
    pub target: ObjectId,
    pub property: &'a [u8],
}

/// The objects and links, while they are being collected.
#[derive(Default)]
pub struct Graph<'a> {
    pub objects: Vec<Object<'a>>,
    pub links: Vec<Link<'a>>,
    numbered: HashMap<i64, u32>,
    /// Before version 7, an object is known by its class and name together.
    pub named: HashMap<&'a [u8], ObjectId>,
    dangling: usize,
}

impl<'a> Graph<'a> {
    pub fn add(&mut self, object: Object<'a>) -> ObjectId {
        self.objects.push(object);
        self.objects.len() - 1
    }

    pub fn link(&mut self, source: ObjectId, target: ObjectId) {
        self.links.push(Link { source, target, property: &[] });
    }

    fn read_objects(&mut self, section: Record<'a>, is_binary: bool, count: usize) {
        let mut numbers = Vec::with_capacity(count);
        self.objects.reserve(count);
        for record in section.children() {
            let mut values = record.values();
            let label = match values.next() {
                Some(Value::Bytes(label)) => {
                    self.named.entry(label).or_insert(self.objects.len());
                    label
                }
                Some(Value::Integer(number)) => {
                    numbers.push((number, self.objects.len() as u32));
                    values.next().and_then(Value::bytes).unwrap_or_default()
                }
                _ => continue,
            };
            let kind = values.next().and_then(Value::bytes).unwrap_or_default();
            self.add(Object { class: Class::of(record.name, kind), name: bare_name(label, is_binary), kind, record });
        }
        // Filled in a loop of its own, the table's cache misses overlap. Of two with one number, the first counts.
        self.numbered = numbers.into_iter().rev().collect();
    }

    #[inline(always)]
    fn find(&self, key: Key<'a>) -> Option<ObjectId> {
        match key {
            Key::Number(number) => self.numbered.get(&number).map(|&id| id as usize),
            Key::Label(label) => self.named.get(label).copied(),
        }
    }

    fn resolve(&mut self, connections: Vec<Connection<'a>>) {
        let mut dangling = 0;
        let links = connections.into_iter().filter_map(|Connection { source, target, property }| {
            let ends = self.find(source).zip(self.find(target));
            // The root has no record, and old files also link to built-in objects that they never define.
            dangling += usize::from(ends.is_none() && matches!(target, Key::Number(number) if number != 0));
            ends.map(|(source, target)| Link { source, target, property })
        });
        (self.links, self.dangling) = (links.collect(), dangling);
    }
}

#[derive(Clone, Copy)]
enum Key<'a> {
    Number(i64),
    Label(&'a [u8]),
}

/// A link as the file states it.
struct Connection<'a> {
    source: Key<'a>,
    target: Key<'a>,
    property: &'a [u8],
}

fn read_connections(section: Record<'_>) -> Vec<Connection<'_>> {
    let mut connections = Vec::with_capacity(section.children_hint(39));
    for record in section.children() {
        let mut values = record.values();
        // Links from a property only repeat a value in a second place.
        if values.next().and_then(Value::bytes).is_none_or(|kind| kind.starts_with(b"P")) {
            continue;
        }
        let key = |value| match value {
            Some(Value::Integer(number)) => Key::Number(number),
            Some(Value::Bytes(label)) => Key::Label(label),
            _ => Key::Number(-1),
        };
        let (source, target) = (key(values.next()), key(values.next()));
        connections.push(Connection {
            source,
            target,
            property: values.next().and_then(Value::bytes).unwrap_or_default(),
        });
    }
    connections
}

/// The name in a label, which binary files spell `Name\0\x01Class` and ASCII files `Class::Name`.
pub fn bare_name(label: &[u8], is_binary: bool) -> &[u8] {
    let at = |pair: &[u8; 2]| label.array_windows().position(|window| window == pair);
    match is_binary {
        true => at(b"\0\x01").map_or(label, |end| &label[..end]),
        false => at(b"::").map_or(label, |start| &label[start + 2..]),
    }
}

pub struct Document<'a> {
    pub root: Record<'a>,
    pub version: u32,
    pub is_binary: bool,
    pub objects: Vec<Object<'a>>,
    /// How many links name an object that is not there.
    pub dangling: usize,
    links: Vec<Link<'a>>,
    by_source: Adjacency,
    by_target: Adjacency,
    named: HashMap<&'a [u8], ObjectId>,
    /// Default properties, with the record name and the template's name.
    templates: Vec<(&'a [u8], &'a [u8], Vec<Property<'a>>)>,
}

impl<'a> Document<'a> {
    pub fn read(file: &'a File<'a>) -> Result<Self, Error> {
        let (root, version, is_binary) = (file.root(), file.version(), file.is_binary());
        let mut graph = Graph::default();
        if let Some(objects) = root.child("Objects") {
            let links = root.child("Connections");
            let declared = root.child("Definitions").and_then(|it| it.integer("Count")).unwrap_or(0) as usize;
            let count = declared.min(objects.children_hint(60));
            let mut read_objects = || graph.read_objects(objects, is_binary, count);
            let read_links = || links.map_or_else(Vec::new, read_connections);
            let ((), connections) = if count > PARALLEL_OBJECTS {
                rayon::join(read_objects, read_links)
            } else {
                (read_objects(), read_links())
            };
            graph.resolve(connections);
            if links.is_none() && graph.objects.iter().any(|object| object.class == Class::Model) {
                return Err(Cause::Truncated("before its Connections section".into()).into());
            }
        } else if version < 6000 && (is_binary || root.child("Model").is_some()) {
            crate::legacy::read_nested_objects(root, is_binary, &mut graph);
        } else {
            return Err(Cause::Truncated("before its Objects section".into()).into());
        }
        if version < 7200 {
            crate::legacy::lift_shapes(&mut graph);
        }

        let types = root.child("Definitions").into_iter().flat_map(|definitions| definitions.all("ObjectType"));
        let templates = types.flat_map(|class| {
            class.all("PropertyTemplate").map(move |it| (class.label(), it.label(), properties_of(it).collect()))
        });
        let Graph { objects, links, named, dangling, .. } = graph;
        let group = |end: fn(&Link<'a>) -> ObjectId| {
            Adjacency::new(objects.len(), &links.iter().map(|link| end(link) as u32).collect::<Vec<_>>())
        };
        let (by_source, by_target) = (group(|link| link.source), group(|link| link.target));
        let templates = templates.collect();
        Ok(Self { root, version, is_binary, objects, dangling, links, by_source, by_target, named, templates })
    }

    pub fn all(&self, class: Class) -> impl Iterator<Item = ObjectId> {
        (0..self.objects.len()).filter(move |&id| self.objects[id].class == class)
    }

    /// The object that a file before version 7 calls `label`.
    pub fn labelled(&self, label: &[u8]) -> Option<ObjectId> {
        self.named.get(label).copied()
    }

    /// The links to `target`, in the file's order.
    pub fn links_to(&self, target: ObjectId) -> impl Iterator<Item = &Link<'a>> {
        self.by_target.of(target as u32).iter().map(|&link| &self.links[link as usize])
    }

    /// The links from `source`, in the file's order.
    pub fn links_from(&self, source: ObjectId) -> impl Iterator<Item = &Link<'a>> {
        self.by_source.of(source as u32).iter().map(|&link| &self.links[link as usize])
    }

    /// The objects of `class` that belong to `target` as a whole.
    pub fn members(&self, target: ObjectId, class: Class) -> impl Iterator<Item = ObjectId> {
        let links = self.links_to(target).filter(|link| link.property.is_empty());
        links.map(|link| link.source).filter(move |&source| self.objects[source].class == class)
    }

    /// The defaults for records called `record`. Of node attributes, only those of `kind` apply.
    pub fn template(&self, record: &[u8], kind: &[u8]) -> &[Property<'a>] {
        let fits = |name: &[u8]| record != b"NodeAttribute" || name.ends_with(kind);
        self.templates.iter().find(|it| it.0 == record && fits(it.1)).map_or(&[], |it| &it.2)
    }

    pub fn properties(&self, id: ObjectId) -> Properties<'_> {
        let Object { record, kind, .. } = self.objects[id];
        Properties { defaults: self.template(record.name, kind), ..Properties::of(record) }
    }
}
