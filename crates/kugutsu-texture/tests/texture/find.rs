use crate::{BLUE, GREEN, RED, plain, scene_with};
use glam::Vec3;
use kugutsu_core::scene::{Format, Image, MapKind};
use kugutsu_core::{Scene, WarningKind};
use kugutsu_texture::{AssignError, Search, assign_texture};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const MODEL: &str = "pack/models/hero.fbx";

/// A folder with [`MODEL`] in it, and images that all differ.
struct Disk(TempDir);

impl Disk {
    fn with(images: &[&str]) -> Self {
        let disk = Self(TempDir::new().unwrap());
        disk.put(MODEL, b"");
        images.iter().zip(0..).for_each(|(image, shade)| disk.put(image, &plain([shade, 0, 0, 255]).to_png()));
        disk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn put(&self, name: &str, bytes: &[u8]) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn load(&self, search: &Search, stored: &[&str]) -> Scene {
        let mut scene = naming(stored);
        search.find_images(&mut scene, Some(&self.path(MODEL)));
        scene.check().unwrap();
        scene
    }

    #[track_caller]
    fn expect(&self, search: &Search, stored: &str, expected: Option<&str>) {
        assert_eq!(file_of(&self.load(search, &[stored])), expected.map(|it| self.path(it)).as_deref(), "{stored}");
    }
}

fn naming(stored: &[&str]) -> Scene {
    let kinds = [MapKind::BaseColor, MapKind::Emissive].into_iter();
    scene_with(kinds.zip(stored.iter().map(|path| Image::from_paths(vec![path.to_string()]))).collect())
}

fn file_of(scene: &Scene) -> Option<&Path> {
    scene[scene.materials[0].map(MapKind::BaseColor)?.layers[0].image].data.as_ref()?.file.as_deref()
}

#[test]
fn paths_are_found_however_they_were_saved() {
    for (stored, actual) in [
        ("maps/wood.png", "pack/models/maps/wood.png"),
        (r".\maps\wood.png", "pack/models/maps/wood.png"),
        (r"C:\Users\ann\Desktop\WOOD.PNG", "pack/models/deep/down/Wood.png"),
        (r"\\server\art\wood.psd", "pack/models/wood.png"),
        ("wood.psd", "pack/models/wood.psd.png"),
        ("wood.tga", "pack/Textures/old/wood.jpg"),
        (r"..\sourceimages\wood.png", "pack/SourceImages/wood.png"),
        ("ガラス.png", "pack/models/カ\u{3099}ラス.png"),
        ("E\u{301}TE\u{301}.png", "pack/models/été.png"),
    ] {
        let disk = Disk::with(&[actual]);
        let found = file_of(&disk.load(&Search::default(), &[stored])).map(Path::to_owned);
        assert_eq!(found, disk.path(actual).canonicalize().ok(), "{stored}");
    }
}

#[test]
fn among_namesakes_the_likeliest_wins() {
    let disk = Disk::with(&[
        "pack/models/arm/diffuse.png",
        "pack/models/leg/diffuse.png",
        "pack/models/a.fbm/skin.png",
        "pack/models/hero.fbm/skin.png",
        "pack/models/eye.png",
        "pack/tex/eye.jpg",
        "pack/models/hair.png",
        "pack/models/old/hair.png",
    ]);
    let search = Search::default();
    disk.expect(&search, r"D:\art\Leg\diffuse.psd", Some("pack/models/leg/diffuse.png"));
    disk.expect(&search, r"D:\art\Arm\diffuse.psd", Some("pack/models/arm/diffuse.png"));
    disk.expect(&search, "/home/ann/skin.png", Some("pack/models/hero.fbm/skin.png"));
    disk.expect(&search, "/home/ann/eye.jpg", Some("pack/tex/eye.jpg"));
    disk.expect(&search, "/home/ann/hair.png", Some("pack/models/hair.png"));
}

#[test]
fn other_folders_stay_shut_until_a_tree_is_opened() {
    let disk = Disk::with(&["pack/private/wood.png", "pack/above.png"]);
    let absolute = disk.path("pack/private/wood.png");
    let mut search = Search::default();
    for stored in ["../private/wood.png", absolute.to_str().unwrap(), "wood.png", "../above.png"] {
        disk.expect(&search, stored, None);
    }
    search.add_tree(disk.path("pack")).unwrap();
    for stored in ["../private/wood.png", absolute.to_str().unwrap(), "WOOD.tga"] {
        disk.expect(&search, stored, Some("pack/private/wood.png"));
    }
    assert!(search.add_tree(disk.path("nowhere")).is_err());
    assert!(search.add_tree(disk.path(MODEL)).is_err());
}

#[cfg(unix)]
#[test]
fn links_do_not_lead_out() {
    let disk = Disk::with(&["outside/wood.png", "pack/models/real.png"]);
    for (link, target) in [
        ("pack/models/wood.png", "outside/wood.png"),
        ("pack/models/maps", "outside"),
        ("pack/textures", "outside"),
        ("pack/models/loop", "pack/models"),
        ("pack/models/alias.png", "pack/models/real.png"),
    ] {
        std::os::unix::fs::symlink(disk.path(target), disk.path(link)).unwrap();
    }
    for stored in ["wood.png", "maps/wood.png", "../textures/wood.png"] {
        disk.expect(&Search::default(), stored, None);
    }
    disk.expect(&Search::default(), "alias.png", Some("pack/models/real.png"));
}

#[test]
fn only_images_are_taken() {
    let disk = Disk::with(&[]);
    disk.put("pack/models/notes.txt", b"not for anybody's model to embed");
    disk.put("pack/models/wood.tga", b"version https://git-lfs.github.com/spec/v1");
    disk.expect(&Search::default(), "notes.txt", None);
    let scene = disk.load(&Search::default(), &["wood.tga"]);
    assert!(scene.images[0].data.is_none());
    assert!(scene.warnings[0].message.contains("not a readable image"), "{}", scene.warnings[0]);
}

#[test]
fn the_warning_says_where_we_looked() {
    let disk = Disk::with(&["pack/Textures/other.png"]);
    let [warning] = &disk.load(&Search::default(), &[r"C:\art\wood.png"]).warnings[..] else { panic!() };
    assert_eq!((warning.kind, &*warning.object), (WarningKind::MissingFile, "wood.png"));
    for part in [r"C:\art\wood.png", "models", "Textures", "--textures"] {
        assert!(warning.message.contains(part), "{warning}");
    }
}

#[test]
fn one_file_is_one_image_and_namesakes_stay_two() {
    let disk = Disk::with(&["pack/models/a/wood.png", "pack/models/b/wood.png"]);
    let scene = disk.load(&Search::default(), &["a/wood.png", r"X:\A\Wood.psd"]);
    assert_eq!((scene.images.len(), scene.materials[0].maps[1].layers[0].image.index()), (1, 0));
    assert_eq!(disk.load(&Search::default(), &["a/wood.png", "b/wood.png"]).images.len(), 2);
}

#[test]
fn a_model_from_memory_uses_only_the_resolver() {
    let disk = Disk::with(&["wood.png"]);
    let mut scene = naming(&[disk.path("wood.png").to_str().unwrap()]);
    let mut search = Search::default();
    search.find_images(&mut scene, None);
    assert!(scene.images[0].data.is_none());
    search.set_resolver(|name| (name == "wood.png").then(|| plain(GREEN).to_png()));
    search.find_images(&mut scene, None);
    assert_eq!(*scene.images[0].data.as_ref().unwrap().bytes, plain(GREEN).to_png());
}

#[test]
fn an_untextured_material_takes_the_one_image_with_its_name() {
    let disk = Disk::with(&["pack/textures/skin.png"]);
    let scene = disk.load(&Search::default(), &[]);
    assert_eq!(file_of(&scene), Some(&*disk.path("pack/textures/skin.png")));
    assert_eq!((scene.warnings[0].kind, scene.materials[0].pbr.base_color), (WarningKind::Guessed, Vec3::ONE));

    let prefixed = Disk::with(&["pack/models/Hero_Skin.png"]);
    assert_eq!(prefixed.load(&Search::default(), &[]).images[0].name, "Hero_Skin.png");

    let mut without_uvs = naming(&[]);
    without_uvs.meshes[0].uv_sets.clear();
    Search::default().find_images(&mut without_uvs, Some(&disk.path(MODEL)));
    assert!(without_uvs.images.is_empty());

    disk.put("pack/models/Skin.jpg", &plain(RED).to_png());
    assert!(disk.load(&Search::default(), &[]).images.is_empty());
}

#[test]
fn a_name_is_no_reason_to_take_the_image_of_another_pack() {
    let disk = Disk::with(&["all/other/skin.png"]);
    let guesses = |tree: &str, model: &str, format| {
        let (mut search, mut scene) = (Search::default(), naming(&[]));
        disk.put(model, b"");
        scene.source.format = format;
        search.add_tree(disk.path(tree)).unwrap();
        search.find_images(&mut scene, Some(&disk.path(model)));
        !scene.images.is_empty()
    };
    assert!(guesses("all", "all/other/models/fbx/hero.fbx", Format::FbxBinary));
    assert!(!guesses("all", "all/mine/models/fbx/hero.fbx", Format::FbxBinary));
    assert!(guesses("all/other", "all/mine/models/fbx/hero.fbx", Format::FbxBinary));
    assert!(!guesses("all", "all/other/hero.mqo", Format::Mqo));
}

#[test]
fn a_texture_can_be_assigned() {
    let disk = Disk::with(&[]);
    disk.put("blue.png", &plain(BLUE).to_png());
    let (mut scene, file) = (naming(&["lost.png"]), disk.path("blue.png"));
    assign_texture(&mut scene, Some("Skin"), &file).unwrap();
    assert_eq!(file_of(&scene), Some(&*file));

    let unknown = assign_texture(&mut scene, Some("Fur"), &file).unwrap_err();
    assert_eq!(unknown.to_string(), "there is no material called 'Fur'; the model has 'Skin'");
    assert!(matches!(assign_texture(&mut scene, None, &disk.path(MODEL)), Err(AssignError::NotAnImage(_))));

    let mut bare = naming(&[]);
    bare.materials.clear();
    bare.nodes[0].mesh.as_mut().unwrap().materials.clear();
    assign_texture(&mut bare, None, &file).unwrap();
    bare.check().unwrap();
    assert_eq!(file_of(&bare), Some(&*file));
}
