//! The XML of the `.mqx` file, in which Metasequoia's bone and morph plug-ins keep their data.

use crate::words::LARGEST;
use kugutsu_core::glam::Vec3;
use kugutsu_core::{Cause, Limit, Limits, Warning, WarningKind};
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use std::borrow::Cow;

const BONE_PLUGIN: &str = "Plugin.56A31D20.71F282AB";
const MORPH_PLUGIN: &str = "Plugin.56A31D20.C452C6DB";

/// The bones and morphs of a document, still by the ids and names that the file uses.
#[derive(Default)]
pub(crate) struct Sidecar {
    pub(super) bones: Vec<Bone>,
    pub(super) weights: Vec<Weight>,
    /// The name of each base object, with the names of its targets.
    pub(super) morphs: Vec<(String, Vec<String>)>,
    /// It was saved with a bone or a morph away from rest.
    posed: bool,
    /// Some attributes that should be numbers are not.
    damaged: bool,
}

pub(super) struct Bone {
    pub id: Option<i64>,
    pub name: String,
    pub parent: Option<i64>,
    pub position: Vec3,
}

pub(super) struct Weight {
    /// An index into [`Sidecar::bones`].
    pub bone: u32,
    /// The uids of the object and of its vertex.
    pub object: i64,
    pub vertex: i64,
    pub percent: f32,
}

/// What an open element is.
#[derive(Clone, Copy)]
enum Context {
    Document,
    BonePlugin,
    BoneSet,
    Bone,
    /// The weights on the object with this uid.
    Weights(i64),
    MorphPlugin,
    MorphSet,
    Targets,
    Unknown,
}

impl Sidecar {
    /// XML that is not well formed gives a warning about `file`, and no rig: half of one would tear the model.
    pub fn parse(bytes: &[u8], file: &str, limits: &Limits, warnings: &mut Vec<Warning>) -> Result<Self, Cause> {
        let (text, _, garbled) = encoding_rs::UTF_8.decode(bytes);
        let mut warn = |kind, message: &str| warnings.push(Warning::new(kind, file, message));
        let (mut reader, mut open, mut sidecar) = (quick_xml::Reader::from_str(&text), Vec::new(), Self::default());
        let mut is_rooted = false;
        let fault = loop {
            match reader.read_event() {
                Ok(Event::Start(tag)) => {
                    limits.check(Limit::Depth, open.len() as u64 + 1)?;
                    open.push(sidecar.enter(open.last().copied(), &tag));
                    is_rooted = true;
                }
                Ok(Event::Empty(tag)) => {
                    sidecar.enter(open.last().copied(), &tag);
                    is_rooted = true;
                }
                Ok(Event::End(_)) => _ = open.pop(),
                Ok(Event::Eof) => break (!open.is_empty() || !is_rooted).then(|| "the file ends early".to_owned()),
                Ok(_) => {}
                Err(error) => break Some(error.to_string()),
            }
        };
        if let Some(fault) = fault {
            warn(WarningKind::Repaired, &format!("the bones and morphs are left out, as the XML is damaged: {fault}"));
            return Ok(Self::default());
        }
        if garbled {
            warn(WarningKind::Encoding, "a name is not valid UTF-8");
        }
        if sidecar.damaged {
            warn(WarningKind::Repaired, "numbers that are damaged were read as 0");
        }
        if sidecar.posed {
            warn(WarningKind::Unsupported, "the pose that was saved is left out, and the model stands at rest");
        }
        Ok(sidecar)
    }

    fn enter(&mut self, within: Option<Context>, tag: &BytesStart) -> Context {
        let is = |name: &str| tag.name().0.eq_ignore_ascii_case(name);
        let name = |key| attribute(tag, key).unwrap_or_default().into_owned();
        let Some(within) = within else { return Context::Document };
        match within {
            Context::Document if is(BONE_PLUGIN) => return Context::BonePlugin,
            Context::Document if is(MORPH_PLUGIN) => return Context::MorphPlugin,
            Context::BonePlugin if is("BoneSet2") || is("BoneSet") => return Context::BoneSet,
            Context::BoneSet if is("Bone") => {
                self.add_bone(tag, name("name"));
                return Context::Bone;
            }
            Context::Bone if is("P") => {
                if let Some(bone) = self.bones.last_mut() {
                    bone.parent = id(tag, "id");
                }
            }
            Context::Bone if is("W") => match id(tag, "obj") {
                Some(object) => return Context::Weights(object),
                None => self.add_weight(id(tag, "oi"), id(tag, "vi"), tag),
            },
            Context::Weights(object) if is("V") => self.add_weight(Some(object), id(tag, "v"), tag),
            Context::MorphPlugin if is("MorphSet") => return Context::MorphSet,
            Context::MorphSet if is("TargetList") => {
                self.morphs.push((name("base"), Vec::new()));
                return Context::Targets;
            }
            Context::Targets if is("Target") => {
                self.posed |= self.numbers(tag, "param") != Vec3::ZERO;
                if let Some((_, targets)) = self.morphs.last_mut() {
                    targets.push(name("name"));
                }
            }
            _ => {}
        }
        Context::Unknown
    }

    fn add_bone(&mut self, tag: &BytesStart, name: String) {
        // `BoneSet` has an attribute for each component where `BoneSet2` has a list.
        let position = match attribute(tag, "pos") {
            Some(_) => self.numbers(tag, "pos"),
            None => ["rtX", "rtY", "rtZ"].map(|key| self.numbers(tag, key).x).into(),
        };
        for key in ["rotate", "move", "rotB", "rotH", "rotP", "mvX", "mvY", "mvZ"] {
            self.posed |= self.numbers(tag, key).abs().max_element() > 1e-3;
        }
        self.bones.push(Bone { id: id(tag, "id"), name, parent: id(tag, "parent"), position });
    }

    fn add_weight(&mut self, object: Option<i64>, vertex: Option<i64>, tag: &BytesStart) {
        let (bone, percent) = (self.bones.len() as u32 - 1, self.numbers(tag, "w").x);
        match object.zip(vertex) {
            Some((object, vertex)) => self.weights.push(Weight { bone, object, vertex, percent }),
            None => self.damaged = true,
        }
    }

    /// Up to three numbers between commas. What is absent is 0.
    fn numbers(&mut self, tag: &BytesStart, key: &str) -> Vec3 {
        let mut numbers = [0.0; 3];
        for (number, text) in numbers.iter_mut().zip(attribute(tag, key).iter().flat_map(|it| it.split(','))) {
            match fast_float2::parse::<f32, _>(text.trim()) {
                Ok(parsed) if parsed.abs() <= LARGEST => *number = parsed,
                _ => self.damaged = true,
            }
        }
        numbers.into()
    }
}

fn attribute<'a>(tag: &'a BytesStart, key: &str) -> Option<Cow<'a, str>> {
    let found =
        tag.attributes().with_checks(false).map_while(Result::ok).find(|it| it.key.0.eq_ignore_ascii_case(key))?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).unwrap_or(found.value))
}

fn id(tag: &BytesStart, key: &str) -> Option<i64> {
    attribute(tag, key)?.trim().parse().ok()
}
