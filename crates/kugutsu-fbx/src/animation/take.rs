//! Finds which curves drive what. Version 7 links stacks, layers and curve nodes; older files nest channels in takes.

use crate::document::{Class, ObjectId};
use crate::import::Import;
use crate::legacy;
use crate::mesh::Morphs;
use crate::node::{Hierarchy, Term};
use crate::property::properties_of;
use crate::record::{Record, Value};
use kugutsu_core::scene::MorphId;

pub struct Take<'a> {
    pub name: String,
    /// The first and last tick, if the file declares them.
    pub range: Option<(f64, f64)>,
    pub layers: Vec<Layer<'a>>,
    /// By target, and then by layer.
    pub drivers: Vec<Driver<'a>>,
}

/// How a layer combines with those below it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mixing {
    Add,
    Replace,
    Blend,
}

pub struct Layer<'a> {
    pub mixing: Mixing,
    /// In percent.
    pub weight: f64,
    pub weight_curves: Option<Curves<'a>>,
    /// Rotations combine as rotations, not angle by angle.
    pub composes_rotation: bool,
    /// Scales combine by multiplying, not by adding.
    pub composes_scale: bool,
}

const BASE_LAYER: Layer<'_> = Layer {
    mixing: Mixing::Replace,
    weight: 100.0,
    weight_curves: None,
    composes_rotation: true,
    composes_scale: true,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// A term of a member's placement, or with none its visibility.
    Node(usize, Option<Term>),
    Morph(MorphId),
}

pub struct Driver<'a> {
    pub target: Target,
    pub layer: usize,
    pub curves: Curves<'a>,
}

/// The up to three curves of one property.
#[derive(Clone, Copy)]
pub enum Curves<'a> {
    Node(ObjectId),
    Channel(Record<'a>),
}

fn axis_named(name: &[u8]) -> usize {
    match name.strip_prefix(b"d|").unwrap_or(name) {
        b"Y" => 1,
        b"Z" => 2,
        _ => 0,
    }
}

impl<'a> Curves<'a> {
    /// The record of each component's curve.
    pub fn records(self, import: &Import<'a>) -> [Option<Record<'a>>; 3] {
        let mut records = [None; 3];
        match self {
            Self::Node(node) => {
                for link in
                    import.document.links_to(node).filter(|link| import.object(link.source).class == Class::Curve)
                {
                    records[axis_named(link.property)] = Some(import.object(link.source).record);
                }
            }
            Self::Channel(channel) if channel.child("Channel").is_none() => records[0] = Some(channel),
            Self::Channel(channel) => channel.all("Channel").for_each(|it| records[axis_named(it.label())] = Some(it)),
        }
        records
    }

    /// The value of a component that has no keys.
    pub fn default(self, import: &Import<'a>, axis: usize) -> Option<f64> {
        match self {
            Self::Node(node) => {
                let mut components = properties_of(import.object(node).record).filter(|it| it.name != b"d");
                components.find(|property| axis_named(property.name) == axis)?.number()
            }
            Self::Channel(_) => self.records(import)[axis]?.number("Default"),
        }
    }
}

pub struct Finder<'a> {
    pub import: &'a Import<'a>,
    pub hierarchy: &'a Hierarchy<'a>,
    pub morphs: &'a Morphs,
}

impl<'a> Finder<'a> {
    pub fn takes(&self) -> Vec<Take<'a>> {
        let (import, document) = (self.import, &self.import.document);
        let records: Vec<Record<'a>> =
            document.root.child("Takes").into_iter().flat_map(|takes| takes.all("Take")).collect();
        let mut takes = if document.version >= 7000 {
            let listed = records.iter().map(|take| (take.label(), *take)).collect();
            import.map(&document.all(Class::Stack).collect::<Vec<_>>(), |&stack| self.stack(stack, &listed))
        } else {
            let take =
                |take: &Record<'a>| self.old_take(import.text(take.label()), listed_range(*take), take.all("Model"));
            records.iter().map(take).collect()
        };
        // The oldest files can keep keys in the models themselves.
        let inline = self.old_take("Default".into(), None, document.root.all("Model"));
        if inline.drivers.iter().flat_map(|it| it.curves.records(import)).flatten().any(|it| it.child("Key").is_some())
        {
            takes.push(inline);
        }
        takes.iter_mut().for_each(|take| take.drivers.sort_by_key(|driver| driver.target));
        takes
    }

    fn target(&self, object: ObjectId, property: &[u8]) -> Option<Target> {
        let of_member = |member: usize| match property {
            b"Visibility" => Some(Target::Node(member, None)),
            _ => Some(Target::Node(member, Some(Term::named(property)?))),
        };
        self.hierarchy
            .member_of(object)
            .and_then(of_member)
            .or_else(|| self.morphs.driven_by(object, property).map(Target::Morph))
    }

    fn stack(&self, stack: ObjectId, listed: &foldhash::HashMap<&[u8], Record<'a>>) -> Take<'a> {
        let (import, document) = (self.import, &self.import.document);
        let properties = document.properties(stack);
        let range = |[start, stop]: [&str; 2]| {
            properties.stated(start).or(properties.stated(stop))?;
            Some((properties.number(start).unwrap_or(0.0), properties.number(stop).unwrap_or(0.0)))
        };
        let range = [["LocalStart", "LocalStop"], ["ReferenceStart", "ReferenceStop"]].into_iter().find_map(range);
        let range = range.or_else(|| listed_range(*listed.get(import.object(stack).name)?));
        let mut take = Take { name: import.name(stack), range, layers: Vec::new(), drivers: Vec::new() };
        for object in document.members(stack, Class::Layer) {
            let properties = document.properties(object);
            let mut layer = Layer {
                mixing: [Mixing::Add, Mixing::Replace, Mixing::Blend]
                    [properties.integer("BlendMode").unwrap_or(0).clamp(0, 2) as usize],
                weight: properties.number("Weight").unwrap_or(100.0),
                weight_curves: None,
                composes_rotation: properties.integer("RotationAccumulationMode").unwrap_or(0) == 0,
                composes_scale: properties.integer("ScaleAccumulationMode").unwrap_or(0) == 0,
            };
            if take.layers.is_empty() {
                layer = BASE_LAYER;
            } else if properties.integer("Mute") == Some(1) {
                continue;
            }
            for node in document.members(object, Class::CurveNode) {
                for link in document.links_from(node).filter(|link| !link.property.is_empty()) {
                    if link.target == object && link.property == b"Weight" {
                        layer.weight_curves = Some(Curves::Node(node));
                    } else if let Some(target) = self.target(link.target, link.property) {
                        take.drivers.push(Driver { target, layer: take.layers.len(), curves: Curves::Node(node) });
                    }
                }
            }
            take.layers.push(layer);
        }
        take
    }

    fn old_take(&self, name: String, range: Option<(f64, f64)>, models: impl Iterator<Item = Record<'a>>) -> Take<'a> {
        let mut drivers = Vec::new();
        for (object, model) in models.filter_map(|model| Some((self.import.document.labelled(model.label())?, model))) {
            for (property, channel) in legacy::channels(model) {
                // These files give a visible model the default 0.
                if property != b"Visibility" || channel.child("Key").is_some() {
                    drivers.extend(self.target(object, property).map(|target| Driver {
                        target,
                        layer: 0,
                        curves: Curves::Channel(channel),
                    }));
                }
            }
        }
        Take { name, range, layers: vec![BASE_LAYER], drivers }
    }
}

fn listed_range(take: Record<'_>) -> Option<(f64, f64)> {
    let mut ticks = take.child("LocalTime").or(take.child("ReferenceTime"))?.values().filter_map(Value::number);
    Some((ticks.next()?, ticks.next()?)).filter(|(start, stop)| start.abs() + stop.abs() < 1e30)
}
