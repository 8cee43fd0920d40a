//! The models of a file, parents first, with what each says about itself.

use super::inherit::Inheritance;
use super::placement::{Order, Placement, Term};
use crate::document::{Class, ObjectId};
use crate::import::Import;
use crate::property::{Properties, Property, properties_of};
use foldhash::HashMap;
use glam::DAffine3;
use kugutsu_core::WarningKind;
use kugutsu_core::scene::Basis;
use std::sync::OnceLock;

#[derive(Clone)]
pub struct Member<'a> {
    pub object: ObjectId,
    pub parent: Option<usize>,
    /// `Mesh`, `Camera`, `LimbNode` and so on.
    pub kind: &'a [u8],
    /// The object that holds the camera's, light's or LOD group's data. In old files that is the model itself.
    pub attribute: ObjectId,
    pub geometry: Option<ObjectId>,
    pub placement: Placement,
    pub inheritance: Inheritance,
    pub visible: bool,
    /// The switch that hides a model in the viewport, whatever its visibility.
    pub shown: bool,
    pub inherits_visibility: bool,
    pub user_properties: Vec<Property<'a>>,
    /// How the parent's space is re-expressed.
    pub outer: Basis,
    /// How its own space is re-expressed.
    pub inner: Basis,
}

impl<'a> Member<'a> {
    pub fn is_joint(&self) -> bool {
        matches!(self.kind, b"LimbNode" | b"Limb" | b"Root" | b"Skeleton")
    }

    /// The properties of its camera, light or LOD group, with `old_names` as [`Properties::with_old_names`] takes them.
    pub fn attribute_properties(&self, import: &'a Import<'a>, old_names: &[(&str, &'static str)]) -> Properties<'a> {
        import.document.properties(self.attribute).with_old_names(import.object(self.attribute).record, old_names)
    }

    /// Takes `properties` over what it has.
    fn apply(
        &mut self,
        import: &Import<'_>,
        properties: impl Iterator<Item = Property<'a>>,
        for_limits_only: &mut bool,
    ) {
        for property in properties {
            let is_on = || property.number() != Some(0.0);
            match property.name {
                name if let Some(term) = Term::named(name) => match property.vector() {
                    Some(_) if !import.document.is_binary && property.values().nth(3).is_some() => {
                        property.malformed(crate::record::DECIMAL_COMMAS);
                    }
                    Some(vector) => self.placement[term] = vector,
                    None => {
                        let message = "a part of the transform is not a number, and was left at its default";
                        import.warn(WarningKind::Repaired, &import.name(self.object), message);
                    }
                },
                b"RotationOrder" => self.placement.order = Order::numbered(property.number().unwrap_or(0.0) as i64),
                b"RotationActive" => self.placement.has_rotation_space = is_on(),
                b"RotationSpaceForLimitOnly" => *for_limits_only = is_on(),
                b"InheritType" => self.inheritance = Inheritance::numbered(property.number().unwrap_or(1.0) as i64),
                b"Visibility" => self.visible = is_on(),
                b"Show" => self.shown = is_on(),
                b"Visibility Inheritance" => self.inherits_visibility = is_on(),
                // Exporters flag their own bookkeeping as the user's.
                b"currentUVSet" | b"lockInfluenceWeights" | b"liw" | b"filmboxTypeID" | b"MaxHandle" => {}
                _ if property.is_user_defined() => self.user_properties.push(property),
                _ => {}
            }
        }
    }
}

pub struct Hierarchy<'a> {
    /// Depth first.
    pub members: Vec<Member<'a>>,
    /// For each object that is a model, its index in `members`.
    index_of: Vec<Option<u32>>,
    pub has_skins: bool,
    worlds: OnceLock<Vec<DAffine3>>,
}

impl<'a> Hierarchy<'a> {
    pub fn read(import: &'a Import<'a>) -> Self {
        let (order, index_of) = depth_first(import);
        let basis = import.settings.basis;
        let mut template = Member {
            object: 0,
            parent: None,
            kind: &[],
            attribute: 0,
            geometry: None,
            placement: Placement::default(),
            inheritance: Inheritance::Matrix,
            visible: true,
            shown: true,
            // Before the switch existed, only 3ds Max left a hidden model's children showing.
            inherits_visibility: import.settings.exporter != crate::settings::Exporter::Max,
            user_properties: Vec::new(),
            outer: basis,
            inner: basis,
        };
        let mut for_limits_only = false;
        if !order.is_empty() {
            template.apply(import, import.document.template(b"Model", &[]).iter().copied(), &mut for_limits_only);
        }
        let read =
            |&(object, parent): &_| read_member(import, Member { object, parent, ..template.clone() }, for_limits_only);
        let mut members = if order.len() < 200 { order.iter().map(read).collect() } else { import.map(&order, read) };
        for (object, property, components) in crate::legacy::default_pose(&import.document) {
            if let Some((member, term)) = index_of[object].zip(Term::named(property)) {
                let vector = &mut members[member as usize].placement[term];
                (0..3).for_each(|axis| vector[axis] = components[axis].unwrap_or(vector[axis]));
            }
        }
        share_copied_geometry(import, &mut members);
        super::frame::choose_bases(import, &mut members);
        Self {
            members,
            index_of,
            has_skins: import.document.all(Class::Skin).next().is_some(),
            worlds: OnceLock::new(),
        }
    }

    /// A member's world matrix in the file's space and default pose.
    pub fn world(&self, member: usize) -> DAffine3 {
        let all = || {
            let mut worlds = Vec::with_capacity(self.members.len());
            for Member { parent, placement, .. } in &self.members {
                worlds.push(parent.map_or(DAffine3::IDENTITY, |parent| worlds[parent]) * placement.matrix());
            }
            worlds
        };
        self.worlds.get_or_init(all)[member]
    }

    pub fn member_of(&self, object: ObjectId) -> Option<usize> {
        self.index_of[object].map(|index| index as usize)
    }
}

fn read_member<'a>(import: &Import<'a>, mut member: Member<'a>, mut for_limits_only: bool) -> Member<'a> {
    let (document, object) = (&import.document, import.object(member.object));
    member.apply(import, properties_of(object.record), &mut for_limits_only);
    member.placement.has_rotation_space &= !for_limits_only;
    member.attribute = document.members(member.object, Class::NodeAttribute).next().unwrap_or(member.object);
    member.kind =
        [import.object(member.attribute).kind, object.kind].into_iter().find(|it| !it.is_empty()).unwrap_or(&[]);
    let mut geometries = document.members(member.object, Class::Geometry);
    member.geometry = geometries.next();
    if geometries.any(|other| Some(other) != member.geometry) {
        import.warn(
            WarningKind::Unsupported,
            &import.name(member.object),
            "it has several geometries, of which only the first is used",
        );
    }
    if document.links_to(member.object).any(|link| link.property == b"LookAtProperty") {
        import.warn(
            WarningKind::Unsupported,
            &import.name(member.object),
            "it is not turned to face its look-at target",
        );
    }
    if document.version < 7000 {
        let is_geometry = object.kind == b"TrimNurbsSurface";
        if is_geometry || object.record.children().any(|child| child.is("Vertices") || child.is("Points")) {
            member.geometry.get_or_insert(member.object);
        }
        member.shown &= object.record.string("Hidden") != b"True";
    }
    member
}

/// Version 6 writes an instanced mesh out in full for each model, and gives the copies one name.
fn share_copied_geometry(import: &Import<'_>, members: &mut [Member<'_>]) {
    let mut originals = HashMap::default();
    for member in members.iter_mut().filter(|member| member.geometry == Some(member.object)) {
        let record = import.object(member.object).record;
        let vertices = record.child("Vertices").map(|vertices| vertices.stored_values());
        let is_skinned = import.document.members(member.object, Class::Skin).next().is_some();
        if let name @ [_, ..] = record.string("NodeAttributeName")
            && !is_skinned
        {
            member.geometry = Some(*originals.entry((name, vertices)).or_insert(member.object));
        }
    }
}

/// The viewport cameras that old exporters save beside the scene's own.
fn is_viewport(import: &Import<'_>, model: ObjectId) -> bool {
    let object = import.object(model);
    let is_built_in =
        object.kind == b"CameraSwitcher" || (object.kind == b"Camera" && object.name.starts_with(b"Producer "));
    is_built_in && import.document.members(model, Class::Model).next().is_none()
}

/// A model, and the position of its parent.
type Placed = (ObjectId, Option<usize>);

/// The models in order, and the position of each object that is a model.
fn depth_first(import: &Import<'_>) -> (Vec<Placed>, Vec<Option<u32>>) {
    let document = &import.document;
    let models: Vec<ObjectId> = document.all(Class::Model).filter(|&model| !is_viewport(import, model)).collect();
    let mut parents = vec![None; document.objects.len()];
    for &model in &models {
        let owners = document.links_from(model).filter(|link| link.property.is_empty()).map(|link| link.target);
        parents[model] = owners.filter(|&owner| import.object(owner).class == Class::Model).last().map(|it| it as u32);
    }
    let parent_of = |model: ObjectId| parents[model].map(|parent| parent as ObjectId);
    let mut order = Vec::with_capacity(models.len());
    let mut index_of = vec![None; document.objects.len()];
    let mut pending = Vec::new();
    let roots = models.iter().filter(|&&model| parent_of(model).is_none()).map(|&model| (model, false));
    // What the roots do not reach hangs in a cycle.
    for (start, is_in_cycle) in roots.chain(models.iter().map(|&model| (model, true))) {
        if is_in_cycle && index_of[start].is_none() {
            import.warn(
                WarningKind::Repaired,
                &import.name(start),
                "its ancestors form a cycle, so it was made a root",
            );
        }
        pending.push((start, None));
        while let Some((model, parent)) = pending.pop() {
            if index_of[model].is_some() {
                continue;
            }
            index_of[model] = Some(order.len() as u32);
            let is_child = |&child: &ObjectId| parent_of(child) == Some(model);
            let first = pending.len();
            pending
                .extend(document.members(model, Class::Model).filter(is_child).map(|child| (child, Some(order.len()))));
            pending[first..].reverse();
            order.push((model, parent));
        }
    }
    (order, index_of)
}
