//! Loading and saving through the library.

mod real_clips;

use kugutsu::glam::Vec3;
use kugutsu::scene::Format;
use kugutsu::texture::Bitmap;
use kugutsu::{Cause, LoadOptions, Progress, ReadOptions, Resolver, SaveError, WarningKind};
use std::fs;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

const PUPPET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/puppet.fbx");

/// A textured triangle, whose morph is in the companion file `companion`.
fn document(companion: &str) -> String {
    let triangle = |name: &str, top: u32| {
        format!(
            "Object \"{name}\" {{\nvertex 3 {{\n0 0 0\n0 {top} 0\n100 0 0\n}}\nface 1 {{\n3 V(0 1 2) M(0) UV(0 0 0 1 1 0)\n}}\n}}\n"
        )
    };
    format!(
        "Metasequoia Document\nFormat Text Ver 1.1\nIncludeXml \"{companion}\"\n\
         Material 1 {{\n\"paint\" tex(\"C:\\art\\skin.png\")\n}}\n{}{}Eof\n",
        triangle("face", 100),
        triangle("smile", 150)
    )
}

const COMPANION: &str = r#"<MetasequoiaDocument><Plugin.56A31D20.C452C6DB name="Morph"><MorphSet>
<TargetList base="face"><Target name="smile" param="0"/></TargetList></MorphSet></Plugin.56A31D20.C452C6DB></MetasequoiaDocument>"#;

fn png() -> Vec<u8> {
    Bitmap { width: 1, height: 1, pixels: vec![[1, 2, 3, 255]] }.to_png()
}

#[test]
fn contents_tell_the_format_and_errors_name_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("really-mqo.fbx");
    fs::write(&path, document("a.mqx")).unwrap();
    assert_eq!(kugutsu::load(&path).unwrap().source.format, Format::Mqo);
    assert_eq!(kugutsu::load_bytes(&fs::read(PUPPET).unwrap()).unwrap().source.format, Format::FbxBinary);

    let error = kugutsu::load(folder.path().join("lost.fbx")).unwrap_err();
    assert_eq!(error.file, Some(folder.path().join("lost.fbx")));
    assert!(matches!(error.cause, Cause::Io(cause) if cause.kind() == std::io::ErrorKind::NotFound));
}

#[test]
fn bytes_get_their_other_files_only_from_a_resolver() {
    let bytes = document("a.mqx").into_bytes();
    let bare = kugutsu::load_bytes(&bytes).unwrap();
    assert!(bare.images[0].data.is_none() && bare.morphs.is_empty());
    assert_eq!(bare.warnings.iter().filter(|it| it.kind == WarningKind::MissingFile).count(), 2);

    let resolver = Resolver::new(|name| match name {
        "skin.png" => Some(png()),
        "a.mqx" => Some(COMPANION.into()),
        _ => None,
    });
    let model = LoadOptions { resolver: Some(resolver), ..LoadOptions::default() }.load_bytes(&bytes).unwrap();
    assert_eq!(*model.images[0].data.as_ref().unwrap().bytes, png());
    assert!(model.meshes[0].shapes[0].offsets[0].abs_diff_eq(Vec3::Y * 0.5, 1e-6));
    assert_eq!(model.warnings, []);
}

#[test]
fn a_companion_is_found_in_any_case_but_only_beside_the_model() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("model");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("Near.MQX"), COMPANION).unwrap();
    fs::write(root.path().join("far.mqx"), COMPANION).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("../far.mqx", folder.join("link.mqx")).unwrap();

    let absolute = root.path().join("far.mqx").display().to_string();
    for (name, morphs) in
        [("near.mqx", 1), ("D:\\old\\Near.MQX", 1), ("../far.mqx", 0), (&absolute, 0), ("link.mqx", 0), ("..", 0)]
    {
        fs::write(folder.join("a.mqo"), document(name)).unwrap();
        assert_eq!(kugutsu::load(folder.join("a.mqo")).unwrap().morphs.len(), morphs, "{name}");
    }
}

#[test]
fn an_import_reports_progress_and_can_be_cancelled() {
    let load = |stop_at: f32| {
        let reports = Arc::new(Mutex::new(Vec::new()));
        let log = reports.clone();
        let progress = Progress::new(move |done| {
            log.lock().unwrap().push(done);
            if done >= stop_at { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let result =
            LoadOptions { read: ReadOptions { progress, ..Default::default() }, ..Default::default() }.load(PUPPET);
        (result, reports.lock().unwrap().clone())
    };
    let (result, reports) = load(2.0);
    assert!(
        result.is_ok() && reports.len() > 2 && reports.iter().all(|done| (0.0..=1.0).contains(done)),
        "{reports:?}"
    );
    assert!(matches!(load(0.1).0.unwrap_err().cause, Cause::Cancelled));
}

#[test]
fn saving_goes_by_the_extension_and_spares_textures() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("a.mqo"), document("a.mqx").replace(r"C:\art\skin.png", "skin.glb")).unwrap();
    fs::write(path("skin.glb"), png()).unwrap();
    let model = kugutsu::load(path("a.mqo")).unwrap();

    assert_eq!(kugutsu::save(&model, path("a.GLB")).unwrap(), []);
    assert!(fs::read(path("a.GLB")).unwrap().starts_with(b"glTF"));
    assert!(matches!(kugutsu::save(&model, path("a.fbx")), Err(SaveError::UnknownFormat(_))));
    assert!(matches!(kugutsu::save(&model, path("skin.glb")), Err(SaveError::Protected { .. })));
    assert_eq!((fs::read(path("skin.glb")).unwrap(), fs::read_dir(&folder).unwrap().count()), (png(), 3));
}

#[test]
fn a_time_with_no_clip_saves_that_moment_of_the_default_clip() {
    let model = kugutsu::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/puppet.fbx")).unwrap();
    for path in ["a.glb", "a.obj", "a.bvh"] {
        let files =
            |clip, time| kugutsu::SaveOptions { clip, time, ..Default::default() }.encode(&model, path).unwrap().files;
        assert!(files(None, Some(0.5)) == files(model.default_clip(), Some(0.5)), "{path}");
        assert!(files(None, Some(0.5)) != files(None, None), "{path}");
    }
}
