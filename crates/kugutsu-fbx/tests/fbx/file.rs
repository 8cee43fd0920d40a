//! Builds ASCII FBX files, in metres and at 10 frames a second unless told otherwise.

use crate::binary::{Flavour, to_binary};
use kugutsu_core::animation::{Deformer, Pose};
use kugutsu_core::glam::Vec3;
use kugutsu_core::scene::NodeId;
use kugutsu_core::{Model, ReadOptions, Scene};

pub const SECOND: i64 = 46_186_158_000;
pub const CONSTANT: u32 = 0x2;
pub const LINEAR: u32 = 0x4;
pub const CUBIC_USER: u32 = 0x408;

pub const TRIANGLE: &str = "Vertices: *9 { a: 0,0,0, 1,0,0, 0,1,0 }\nPolygonVertexIndex: *3 { a: 0,1,-3 }\n";
/// Two unit squares side by side, which share the vertices 1 and 4.
pub const TWO_QUADS: &str = "Vertices: *18 { a: 0,0,0, 1,0,0, 2,0,0, 0,1,0, 1,1,0, 2,1,0 }
    PolygonVertexIndex: *8 { a: 0,1,4,-4, 1,2,5,-5 }\n";

/// Turns `Name=1,2,3; Other="text"` into a property list. A name that ends in `+` is the user's own.
pub fn properties(list: &str) -> String {
    let line = |(name, value): (&str, &str)| {
        let flags = if name.ends_with('+') { "AU" } else { "A" };
        let (kind, name) =
            name.trim().trim_end_matches('+').split_once('/').unwrap_or(("", name.trim().trim_end_matches('+')));
        format!("P: \"{name}\", \"{kind}\", \"\", \"{flags}\",{value}\n")
    };
    format!(
        "Properties70: {{\n{}}}\n",
        list.split(';').filter_map(|it| it.split_once('=')).map(line).collect::<String>()
    )
}

pub fn array<T: ToString>(name: &str, values: impl IntoIterator<Item = T>) -> String {
    let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
    format!("{name}: *{} {{\n a: {}\n}}\n", values.len(), values.join(","))
}

pub fn layer(element: &str, name: &str, mapping: &str, body: &str) -> String {
    let reference = if body.contains("Index:") { "IndexToDirect" } else { "Direct" };
    format!(
        "LayerElement{element}: 0 {{\nName: \"{name}\"\nMappingInformationType: \"{mapping}\"\nReferenceInformationType: \"{reference}\"\n{body}\n}}\n"
    )
}

/// A curve through (seconds, value) with one set of flags and slopes.
pub fn curve(keys: &[(f64, f32)], flags: u32, data: [f32; 3]) -> String {
    array("KeyTime", keys.iter().map(|key| (key.0 * SECOND as f64).round() as i64))
        + &array("KeyValueFloat", keys.iter().map(|key| format!("{:?}", key.1)))
        + &array("KeyAttrFlags", [flags])
        + &array("KeyAttrDataFloat", [data[0], data[1], data[2], 0.0].map(|it| it.to_bits() as i32))
        + &array("KeyAttrRefCount", [keys.len()])
}

pub struct File {
    pub creator: &'static str,
    pub settings: &'static str,
    objects: String,
    links: String,
    last: u32,
}

impl File {
    pub fn new() -> Self {
        Self { creator: "test", settings: "", objects: String::new(), links: String::new(), last: 100 }
    }

    pub fn object(&mut self, class: &str, name: &str, kind: &str, body: &str) -> u32 {
        self.last += 1;
        self.objects += &format!("{class}: {}, \"{class}::{name}\", \"{kind}\" {{\n{body}\n}}\n", self.last);
        self.last
    }

    pub fn link(&mut self, source: u32, target: u32) -> u32 {
        self.links += &format!("C: \"OO\",{source},{target}\n");
        source
    }

    pub fn link_to(&mut self, source: u32, target: u32, property: &str) {
        self.links += &format!("C: \"OP\",{source},{target}, \"{property}\"\n");
    }

    pub fn member(&mut self, owner: u32, class: &str, name: &str, kind: &str, body: &str) -> u32 {
        let object = self.object(class, name, kind, body);
        self.link(object, owner)
    }

    pub fn node(&mut self, parent: u32, name: &str, list: &str) -> u32 {
        self.member(parent, "Model", name, "Null", &properties(list))
    }

    pub fn joint(&mut self, parent: u32, name: &str, list: &str) -> u32 {
        self.member(parent, "Model", name, "LimbNode", &properties(list))
    }

    /// The model and its geometry.
    pub fn mesh(&mut self, parent: u32, name: &str, list: &str, geometry: &str) -> (u32, u32) {
        let model = self.member(parent, "Model", name, "Mesh", &properties(list));
        (model, self.member(model, "Geometry", name, "Mesh", geometry))
    }

    /// The stack and its base layer.
    pub fn take(&mut self, name: &str, start: f64, stop: f64) -> (u32, u32) {
        let [start, stop] = [start, stop].map(|seconds| (seconds * SECOND as f64) as i64);
        let stack =
            self.object("AnimationStack", name, "", &properties(&format!("LocalStart={start}; LocalStop={stop}")));
        (stack, self.member(stack, "AnimationLayer", "base", "", ""))
    }

    pub fn animate(&mut self, layer: u32, target: u32, property: &str, axis: &str, curve: &str) {
        let node = self.member(layer, "AnimationCurveNode", "", "", "");
        self.link_to(node, target, property);
        let curve = self.object("AnimationCurve", "", "", curve);
        self.link_to(curve, node, &format!("d|{axis}"));
    }

    pub fn text(&self) -> String {
        let settings = properties(&format!("UnitScaleFactor=100; TimeMode=14; CustomFrameRate=10; {}", self.settings));
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\nCreator: \"{}\"\n}}\nGlobalSettings: {{\n{settings}}}\n\
             Objects: {{\n{}}}\nConnections: {{\n{}}}\n",
            self.creator, self.objects, self.links
        )
    }

    pub fn load(&self) -> Model {
        load(&self.text())
    }
}

pub fn read(bytes: &[u8]) -> Scene {
    let scene = kugutsu_fbx::read(bytes, &ReadOptions::default()).unwrap();
    scene.check().unwrap();
    scene
}

pub fn assert_same(a: &Scene, b: &Scene) {
    assert_eq!((&a.nodes, &a.meshes, &a.skins, &a.morphs), (&b.nodes, &b.meshes, &b.skins, &b.morphs));
    assert_eq!((&a.materials, &a.images, &a.clips, &a.warnings), (&b.materials, &b.images, &b.clips, &b.warnings));
}

/// Reads `text`, and checks that its binary forms give the same scene.
pub fn load(text: &str) -> Model {
    let scene = read(text.as_bytes());
    for flavour in [Flavour::Plain, Flavour::Deflated, Flavour::BigEndian] {
        assert_same(&scene, &read(&to_binary(text, flavour)));
    }
    Model::new(scene)
}

pub fn node(model: &Model, name: &str) -> NodeId {
    model.find_node(name).unwrap()
}

/// The world position of each of the mesh's own vertices.
pub fn posed(model: &Model, pose: &Pose, name: &str) -> Vec<Vec3> {
    let (node, mut vertices) = (node(model, name), Vec::new());
    Deformer::default().deform(model, pose, node, &mut vertices);
    let mesh = model[node].mesh.as_ref().unwrap().mesh;
    let of_source =
        |source| vertices[model.draw_mesh(mesh).source.iter().position(|&it| it == source).unwrap()].position;
    (0..model[mesh].positions.len() as u32).map(of_source).collect()
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: [f32; 3]) {
    assert!(actual.abs_diff_eq(expected.into(), 2e-4), "{actual} is not {expected:?}");
}
