//! The model handle, and what it says of nodes, clips, morphs and warnings.

use crate::status::{Failure, KgStatus, c_string};
use crate::{KgBounds, KgMatrix, give, given, id, index, text};
use kugutsu::geometry::pack::{Layout, PackError, PackedMesh};
use kugutsu::scene::{Id, MeshId, Role};
use kugutsu::texture::Surfaces;
use kugutsu::{Limits, Model, Scene};
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A loaded model. It never changes, and any number of threads may use it at once.
pub struct KgModel(pub(crate) Arc<Loaded>);

/// What a model and its instances share.
pub(crate) struct Loaded {
    pub model: Arc<Model>,
    pub layout: Layout,
    pub surfaces: Surfaces,
    packed: Vec<OnceLock<Result<PackedMesh, PackError>>>,
    strings: Mutex<foldhash::HashMap<String, CString>>,
}

impl KgModel {
    pub(crate) fn new(model: Model, layout: Layout, limits: &Limits) -> Self {
        let (surfaces, packed) = (Surfaces::new(&model, limits), vec![OnceLock::new(); model.meshes.len()]);
        Self(Arc::new(Loaded { model: model.into(), layout, surfaces, packed, strings: Mutex::default() }))
    }
}

impl Loaded {
    pub fn packed(&self, mesh: MeshId) -> Result<&PackedMesh, PackError> {
        let pack = || PackedMesh::new(self.model.draw_mesh(mesh), &self.layout);
        self.packed[mesh.index()].get_or_init(pack).as_ref().map_err(PackError::clone)
    }

    /// A terminated copy of `text` that lives as long as the model.
    pub fn string(&self, text: &str) -> *const c_char {
        if text.is_empty() {
            return c"".as_ptr();
        }
        let mut strings = self.strings.lock().unwrap_or_else(PoisonError::into_inner);
        match strings.get(text) {
            Some(string) => string.as_ptr(),
            None => strings.entry(text.to_owned()).or_insert(c_string(text)).as_ptr(),
        }
    }
}

/// Runs a call that reads one result from a model.
pub(crate) fn read<T>(
    model: Option<&KgModel>,
    out: Option<&mut MaybeUninit<T>>,
    make: impl FnOnce(&Loaded, &Model) -> Result<T, Failure>,
) -> KgStatus {
    give(out, || given(model, "model").and_then(|KgModel(loaded)| make(loaded, &loaded.model)))
}

/// Frees a model. Its instances stay usable, and keep all that it gave alive. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn kg_model_free(model: Option<Box<KgModel>>) {
    drop(model);
}

/// How much of everything a model has. Indices count from 0.
#[repr(C)]
pub struct KgModelInfo {
    node_count: u32,
    mesh_count: u32,
    material_count: u32,
    image_count: u32,
    morph_count: u32,
    clip_count: u32,
    /// It grows when an image turns out to be damaged, so ask after reading the textures.
    warning_count: u32,
    /// The clip that a new instance plays, or `KG_NONE`.
    default_clip: u32,
    /// Such as "binary FBX" or "MQO".
    format: *const c_char,
    /// The program that saved the file, or "".
    application: *const c_char,
}

/// Counts what is in a model.
#[unsafe(no_mangle)]
pub extern "C" fn kg_model_info(model: Option<&KgModel>, out: Option<&mut MaybeUninit<KgModelInfo>>) -> KgStatus {
    read(model, out, |loaded, model| {
        Ok(KgModelInfo {
            node_count: model.nodes.len() as u32,
            mesh_count: model.meshes.len() as u32,
            material_count: model.materials.len() as u32,
            image_count: model.images.len() as u32,
            morph_count: model.morphs.len() as u32,
            clip_count: model.clips.len() as u32,
            warning_count: (model.warnings.len() + loaded.surfaces.warnings().len()) as u32,
            default_clip: index(model.default_clip()),
            format: loaded.string(model.source.format.name()),
            application: loaded.string(&model.source.application),
        })
    })
}

/// A place in the hierarchy. Parents come before their children.
#[repr(C)]
pub struct KgNode {
    /// As the artist wrote it. Not unique.
    name: *const c_char,
    /// `KG_NONE` for a root.
    parent: u32,
    /// The mesh that it shows, or `KG_NONE`. Several nodes may show one mesh.
    mesh: u32,
    /// The joints of that mesh's skin, or 0.
    joint_count: u32,
    /// The mesh has a skin or blend shapes, so the node's matrix alone does not pose it.
    deforms: bool,
    /// The node is a joint of a skeleton.
    is_joint: bool,
    /// The default pose, relative to the parent.
    local: KgMatrix,
}

/// Describes a node.
#[unsafe(no_mangle)]
pub extern "C" fn kg_model_node(model: Option<&KgModel>, node: u32, out: Option<&mut MaybeUninit<KgNode>>) -> KgStatus {
    read(model, out, |loaded, model| {
        let node = &model[id(&model.nodes, node, "node")?];
        let (mesh, skin) = (node.mesh.as_ref().map(|it| it.mesh), node.mesh.as_ref().and_then(|it| it.skin));
        Ok(KgNode {
            name: loaded.string(&node.name),
            parent: index(node.parent),
            mesh: index(mesh),
            joint_count: skin.map_or(0, |skin| model[skin].joints.len() as u32),
            deforms: skin.is_some() || mesh.is_some_and(|mesh| !model[mesh].shapes.is_empty()),
            is_joint: node.role == Role::Joint,
            local: loaded.layout.space.matrix(node.transform.matrix()).into(),
        })
    })
}

/// An animation, which starts at 0 seconds.
#[repr(C)]
pub struct KgClip {
    /// Exactly as in the file.
    name: *const c_char,
    /// In seconds.
    duration: f32,
    /// Frames per second in the authoring tool.
    frame_rate: f32,
}

/// Describes a clip.
#[unsafe(no_mangle)]
pub extern "C" fn kg_model_clip(model: Option<&KgModel>, clip: u32, out: Option<&mut MaybeUninit<KgClip>>) -> KgStatus {
    read(model, out, |loaded, model| {
        let clip = &model[id(&model.clips, clip, "clip")?];
        Ok(KgClip { name: loaded.string(clip.name()), duration: clip.duration(), frame_rate: clip.frame_rate() })
    })
}

/// Gives a box that contains the model all through a clip, for culling.
#[unsafe(no_mangle)]
pub extern "C" fn kg_model_clip_bounds(
    model: Option<&KgModel>,
    clip: u32,
    out: Option<&mut MaybeUninit<KgBounds>>,
) -> KgStatus {
    read(model, out, |loaded, model| {
        Ok(loaded.layout.space.bounds(model.clip_bounds(id(&model.clips, clip, "clip")?)).into())
    })
}

/// A slider that drives blend shapes.
#[repr(C)]
pub struct KgMorph {
    name: *const c_char,
    /// In the default pose: 0 is off and 1 is full.
    weight: f32,
}

/// Describes a morph.
#[unsafe(no_mangle)]
pub extern "C" fn kg_model_morph(
    model: Option<&KgModel>,
    morph: u32,
    out: Option<&mut MaybeUninit<KgMorph>>,
) -> KgStatus {
    read(model, out, |loaded, model| {
        let morph = &model[id(&model.morphs, morph, "morph")?];
        Ok(KgMorph { name: loaded.string(&morph.name), weight: morph.weight })
    })
}

/// Something that was repaired, guessed or left out.
#[repr(C)]
pub struct KgWarning {
    /// A stable name for programs, such as "missing-file".
    kind: *const c_char,
    /// The name of the node, mesh, material, image or clip, or "" for the whole file.
    object: *const c_char,
    /// What happened, for people.
    message: *const c_char,
}

/// Describes a warning.
#[unsafe(no_mangle)]
pub extern "C" fn kg_model_warning(
    model: Option<&KgModel>,
    warning: u32,
    out: Option<&mut MaybeUninit<KgWarning>>,
) -> KgStatus {
    read(model, out, |loaded, model| {
        let of_images = |at: usize| loaded.surfaces.warnings().into_iter().nth(at - model.warnings.len());
        let found = model.warnings.get(warning as usize).cloned().or_else(|| of_images(warning as usize));
        let found = found.ok_or_else(|| Failure::argument(format!("there is no warning {warning}")))?;
        let [kind, object, message] = [found.kind.name(), &found.object, &found.message].map(|it| loaded.string(it));
        Ok(KgWarning { kind, object, message })
    })
}

/// # Safety
/// `name` is null or a terminated string.
unsafe fn find<T>(
    model: Option<&KgModel>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<u32>>,
    kind: &str,
    search: fn(&Scene, &str) -> Option<Id<T>>,
) -> KgStatus {
    read(model, out, |_, model| {
        // SAFETY: the caller's promise.
        let name = given(unsafe { text(name, "name") }?, "name")?;
        let missing = || Failure { status: KgStatus::NotFound, message: format!("there is no {kind} \"{name}\"") };
        Ok(search(model, name).ok_or_else(missing)?.index() as u32)
    })
}

/// Gives the index of the first node called `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kg_model_find_node(
    model: Option<&KgModel>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<u32>>,
) -> KgStatus {
    // SAFETY: the header's rules for pointers.
    unsafe { find(model, name, out, "node", Scene::find_node) }
}

/// Gives the index of the first material called `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kg_model_find_material(
    model: Option<&KgModel>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<u32>>,
) -> KgStatus {
    // SAFETY: the header's rules for pointers.
    unsafe { find(model, name, out, "material", Scene::find_material) }
}

/// Gives the index of the first morph called `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kg_model_find_morph(
    model: Option<&KgModel>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<u32>>,
) -> KgStatus {
    // SAFETY: the header's rules for pointers.
    unsafe { find(model, name, out, "morph", Scene::find_morph) }
}

/// Gives the index of the clip called `name`. Failing that, case and a prefix are forgiven: "run" finds "Root|Run".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kg_model_find_clip(
    model: Option<&KgModel>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<u32>>,
) -> KgStatus {
    // SAFETY: the header's rules for pointers.
    unsafe { find(model, name, out, "clip", Scene::find_clip) }
}
