//! Reads FBX files, binary and ASCII, from version 3000 to 7700, into a [`Scene`].
//!
//! Bytes become records, records become objects and links, and those become the scene. Most programs call
//! `kugutsu::load` instead, which also finds the textures.

#![forbid(unsafe_code)]

mod animation;
mod document;
mod import;
mod legacy;
mod material;
mod mesh;
mod node;
mod property;
mod record;
mod settings;

use document::{Class, Document};
use import::Import;
use kugutsu_core::animation::Clip;
use kugutsu_core::scene::{Format, Source};
use kugutsu_core::{Error, ReadOptions, Scene, WarningKind};
use node::Hierarchy;
use record::File;

/// Whether `bytes` start as an FBX file does.
pub fn recognizes(bytes: &[u8]) -> bool {
    record::recognizes(bytes)
}

/// Reads a whole FBX file, and bakes its clips. It opens no other file: images are named, or embedded.
pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Scene, Error> {
    options.progress.report(0.0)?;
    let file = File::open(bytes, options.limits)?;
    let scene = Document::read(&file).map(|document| build(Import::new(document, options, bytes.len())));
    // Damage that was found on the way explains any other failure, so it comes first.
    file.check()?;
    scene
}

fn build(import: Import<'_>) -> Scene {
    let mut scene = Scene { source: source(&import), ambient: import.settings.ambient, ..Scene::default() };
    let hierarchy = Hierarchy::read(&import);
    node::add_nodes(&import, &hierarchy, &mut scene);
    let morphs = mesh::add_meshes(&import, &hierarchy, &mut scene);
    let mut clips = animation::bake(&import, &hierarchy, &morphs, &scene);
    node::resolve_visibility(&import, &hierarchy, &mut scene, &mut clips);
    node::resolve_scale_inheritance(&import, &hierarchy, &mut scene, &mut clips);
    scene.clips = import.map(&clips, Clip::new);
    warn_of_omissions(&import);
    import.report(1.0);
    scene.warnings = import.into_warnings();
    scene
}

fn source(import: &Import<'_>) -> Source {
    let (document, settings) = (&import.document, &import.settings);
    Source {
        format: if document.is_binary { Format::FbxBinary } else { Format::FbxAscii },
        version: document.version.to_string(),
        application: import.text(settings.application.join(&b' ').trim_ascii()),
        unit: settings.basis.scale,
        unit_assumed: settings.unit_assumed,
        up: settings.basis.axes.row(1).as_vec3(),
    }
}

fn warn_of_omissions(import: &Import<'_>) {
    let document = &import.document;
    let constraints: Vec<String> = document.all(Class::Constraint).map(|id| import.name(id)).collect();
    if let [first, others @ ..] = constraints.as_slice() {
        let count = if others.is_empty() {
            "this constraint is".into()
        } else {
            format!("this and {} more constraints are", others.len())
        };
        import.warn(
            WarningKind::Unsupported,
            first,
            format!("{count} not evaluated; motion that was baked on export plays"),
        );
    }
    for cache in document.all(Class::Cache) {
        import.warn(WarningKind::Unsupported, &import.name(cache), "this geometry cache is not played");
    }
    if document.dangling > 0 {
        let message =
            format!("{} connections name objects that are not in the file, and were dropped", document.dangling);
        import.warn(WarningKind::Repaired, "", message);
    }
    if !document.is_binary && document.version < 7000 && document.root.child("Takes").is_none() {
        import.warn(
            WarningKind::Repaired,
            "",
            "there is no Takes section, so the file may be cut short and lack its animation",
        );
    }
}
