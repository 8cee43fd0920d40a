//! Materials. Each is read when a mesh first uses it.

mod classic;
mod texture;
mod unpainted;
mod vendor;

pub use unpainted::ignore_unpainted_colors;

use crate::document::{Class, ObjectId};
use crate::import::Import;
use foldhash::HashMap;
use kugutsu_core::scene::{Id, MapKind, Material, MaterialId, Scene};
use texture::{Binding, Textures};

/// A material slot of a version 6 mesh: one of the model's materials, under some of the model's textures.
pub struct Slot {
    pub material: u32,
    pub textures: Vec<SlotTexture>,
}

#[derive(Clone)]
pub struct SlotTexture {
    pub property: &'static str,
    /// Which of the model's textures.
    pub index: u32,
    pub blend: Vec<u8>,
}

pub struct Materials<'a> {
    import: &'a Import<'a>,
    textures: Textures<'a>,
    known: HashMap<(Option<ObjectId>, Vec<Binding<'a>>), MaterialId>,
    shared: HashMap<(ObjectId, Class), Vec<ObjectId>>,
}

impl<'a> Materials<'a> {
    pub fn new(import: &'a Import<'a>) -> Self {
        Self { import, textures: Textures::new(import), known: HashMap::default(), shared: HashMap::default() }
    }

    /// The material of each slot of `geometry`, as `model` shows it.
    pub fn of_instance(
        &mut self,
        model: ObjectId,
        geometry: ObjectId,
        slots: &[Slot],
        scene: &mut Scene,
    ) -> Vec<Option<MaterialId>> {
        let objects = self.members(model, geometry, Class::Material);
        if slots.is_empty() {
            objects.iter().map(|&object| Some(self.get(Some(object), Vec::new(), scene))).collect()
        } else {
            let textures = self.members(model, geometry, Class::Texture);
            let of_slot = |slot: &Slot| {
                let object = objects.get(slot.material as usize).or(objects.first()).copied();
                let bind = |it: &SlotTexture| {
                    let texture = *textures.get(it.index as usize)?;
                    Some(Binding {
                        property: it.property.as_bytes(),
                        texture,
                        blend: Some(texture::blend_named(&it.blend)),
                    })
                };
                let bindings: Vec<Binding<'a>> = slot.textures.iter().filter_map(bind).collect();
                (object.is_some() || !bindings.is_empty()).then(|| self.get(object, bindings, scene))
            };
            slots.iter().map(of_slot).collect()
        }
    }

    /// The model's own objects of `class`. An instance that has none takes those of its geometry or its original.
    fn members(&mut self, model: ObjectId, geometry: ObjectId, class: Class) -> Vec<ObjectId> {
        let document = &self.import.document;
        let of = |owner| Some(document.members(owner, class).collect::<Vec<_>>()).filter(|found| !found.is_empty());
        let shared = || of(geometry).or_else(|| of(document.links_from(geometry).next()?.target)).unwrap_or_default();
        of(model).unwrap_or_else(|| self.shared.entry((geometry, class)).or_insert_with(shared).clone())
    }

    /// Adds the materials that no mesh uses.
    pub fn finish(mut self, scene: &mut Scene) {
        let used: foldhash::HashSet<ObjectId> = self.known.keys().filter_map(|key| key.0).collect();
        for object in self.import.document.all(Class::Material).filter(|object| !used.contains(object)) {
            self.get(Some(object), Vec::new(), scene);
        }
    }

    fn get(&mut self, object: Option<ObjectId>, laid_on: Vec<Binding<'a>>, scene: &mut Scene) -> MaterialId {
        let key = (object, laid_on);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let material = self.read(object, &key.1, scene);
        *self.known.entry(key).or_insert(Id::push(&mut scene.materials, material))
    }

    fn read(&mut self, object: Option<ObjectId>, laid_on: &[Binding<'a>], scene: &mut Scene) -> Material {
        let (import, document) = (self.import, &self.import.document);
        let links = object.into_iter().flat_map(|object| document.links_to(object));
        let is_texture =
            |object: ObjectId| matches!(import.object(object).class, Class::Texture | Class::LayeredTexture);
        let own = links.filter(|link| is_texture(link.source));
        let own = own.map(|link| Binding { property: link.property, texture: link.source, blend: None });
        let bindings: Vec<Binding<'a>> = own.chain(laid_on.iter().copied()).collect();
        let mut find_map =
            |kind: MapKind, accepts: &dyn Fn(&[u8]) -> bool| self.textures.map(kind, &bindings, accepts, scene);

        let properties =
            object.map(|it| document.properties(it).with_old_names(import.object(it).record, &classic::OLD_NAMES));
        let properties = properties.unwrap_or_default();
        let name = import.name(object.or(laid_on.first().map(|binding| binding.texture)).unwrap_or_default());
        let shading = object.map_or(&[][..], |object| import.object(object).record.string("ShadingModel"));
        let mut material = classic::read(import, name, shading, &properties, &mut find_map);
        vendor::refine(&mut material, &properties, &mut find_map);
        // Under a texture, vertex colours mostly hold masks for a game's shader, which no authoring tool shows.
        material.vertex_colors = material.map(MapKind::BaseColor).is_none();
        material
    }
}
