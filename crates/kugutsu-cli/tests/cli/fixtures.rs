//! Small models, written out as text.

use kugutsu::glam::{Vec3, vec3};
use kugutsu::texture::Bitmap;

/// A Metasequoia document around `chunks`.
pub fn mqo(chunks: &str) -> String {
    format!("Metasequoia Document\nFormat Text Ver 1.1\nCodePage utf8\n{chunks}\nEof\n")
}

/// An object with a square of one metre that faces the front, and has its lower left corner at X = 1 m.
pub fn square(name: &str, settings: &str) -> String {
    let vertices = "vertex 4 {\n100 0 0\n100 100 0\n200 100 0\n200 0 0\n}";
    format!("Object \"{name}\" {{\n{settings}\n{vertices}\nface 1 {{\n4 V(0 1 2 3) M(0) UV(0 1 0 0 1 0 1 1)\n}}\n}}\n")
}

/// An unlit [`square`] whose material `paint` has the image `texture`, unless that is empty.
pub fn tile(texture: &str) -> String {
    let texture = if texture.is_empty() { String::new() } else { format!(" tex(\"{texture}\")") };
    mqo(&format!("Material 1 {{\n\"paint\" shader(1) col(1 1 1 1) dif(1){texture}\n}}\n{}", square("tile", "")))
}

pub fn png(color: [u8; 3]) -> Vec<u8> {
    Bitmap { width: 2, height: 2, pixels: vec![[color[0], color[1], color[2], 255]; 4] }.to_png()
}

/// Each joint with its parent and its offset from it, in metres with Y up.
const BODY: [(&str, usize, Vec3); 8] = [
    ("Hips", usize::MAX, vec3(0.0, 1.0, 0.0)),
    ("Spine", 0, vec3(0.0, 0.3, 0.05)),
    ("LeftUpLeg", 0, vec3(0.1, 0.0, 0.0)),
    ("LeftLeg", 2, vec3(0.0, -0.5, 0.0)),
    ("LeftFoot", 3, vec3(0.0, -0.5, 0.0)),
    ("RightUpLeg", 0, vec3(-0.1, 0.0, 0.0)),
    ("RightLeg", 5, vec3(0.0, -0.5, 0.0)),
    ("RightFoot", 6, vec3(0.0, -0.5, 0.0)),
];

/// A skeleton in an ASCII FBX file, laid out as Mixamo's downloads are.
pub struct Download {
    pub prefix: &'static str,
    pub centimetres_per_unit: f32,
    pub z_up: bool,
    /// The height of the hips in metres, to which all is scaled.
    pub legs: f32,
    /// In one second the hips go this many metres forward, and the left leg swings forward to the horizontal.
    pub travel: Option<f32>,
}

impl Download {
    pub const STANDING: Self =
        Self { prefix: "mixamorig:", centimetres_per_unit: 1.0, z_up: false, legs: 1.0, travel: None };

    pub fn fbx(&self) -> String {
        const SECOND: i64 = 46_186_158_000;
        let stored =
            |it: Vec3| if self.z_up { vec3(it.x, -it.z, it.y) } else { it } * 100.0 / self.centimetres_per_unit;
        let (mut objects, mut links) = (String::new(), String::new());
        for (joint, (name, parent, offset)) in BODY.into_iter().enumerate() {
            let (id, Vec3 { x, y, z }) = (joint + 1, stored(offset * self.legs));
            objects += &format!(
                "Model: {id}, \"Model::{}{name}\", \"LimbNode\" {{\nProperties70: {{\n\
                 P: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\",{x},{y},{z}\n}}\n}}\n",
                self.prefix
            );
            links += &format!("C: \"OO\",{id},{}\n", parent.wrapping_add(1));
        }
        for (id, take) in [(100, "Take 001"), (110, "mixamo.com")] {
            objects += &format!(
                "AnimationStack: {id}, \"AnimStack::{take}\", \"\" {{\nProperties70: {{\n\
                 P: \"LocalStop\", \"KTime\", \"Time\", \"\",{SECOND}\n}}\n}}\n\
                 AnimationLayer: {}, \"AnimLayer::Layer0\", \"\" {{\n}}\n",
                id + 1
            );
            links += &format!("C: \"OO\",{},{id}\n", id + 1);
        }
        let hips = Vec3::Y * self.legs;
        let acts = |travel| {
            [
                (1, "Translation", stored(hips), stored(hips + Vec3::Z * travel)),
                (3, "Rotation", Vec3::ZERO, Vec3::X * -90.0),
            ]
        };
        for (joint, property, from, to) in self.travel.into_iter().flat_map(acts) {
            let node = 1000 * joint;
            objects += &format!("AnimationCurveNode: {node}, \"AnimCurveNode::\", \"\" {{\n}}\n");
            links += &format!("C: \"OO\",{node},111\nC: \"OP\",{node},{joint}, \"Lcl {property}\"\n");
            for (axis, letter) in ["X", "Y", "Z"].into_iter().enumerate() {
                let (curve, from, to) = (node + axis + 1, from[axis], to[axis]);
                objects += &format!(
                    "AnimationCurve: {curve}, \"AnimCurve::\", \"\" {{\nKeyTime: *2 {{\na: 0,{SECOND}\n}}\n\
                     KeyValueFloat: *2 {{\na: {from},{to}\n}}\nKeyAttrFlags: *1 {{\na: 4\n}}\n\
                     KeyAttrDataFloat: *4 {{\na: 0,0,0,0\n}}\nKeyAttrRefCount: *1 {{\na: 2\n}}\n}}\n"
                );
                links += &format!("C: \"OP\",{curve},{node}, \"d|{letter}\"\n");
            }
        }
        let (up, front, front_sign) = if self.z_up { (2, 1, -1) } else { (1, 2, 1) };
        let settings = [
            ("UpAxis", up),
            ("UpAxisSign", 1),
            ("FrontAxis", front),
            ("FrontAxisSign", front_sign),
            ("CoordAxis", 0),
            ("CoordAxisSign", 1),
            ("TimeMode", 6),
        ];
        let settings =
            settings.map(|(name, value)| format!("P: \"{name}\", \"int\", \"Integer\", \"\",{value}\n")).concat();
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\n\
             GlobalSettings: {{\nProperties70: {{\n{settings}P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",{}\n}}\n}}\n\
             Objects: {{\n{objects}}}\nConnections: {{\n{links}}}\n",
            self.centimetres_per_unit
        )
    }
}

/// [`Download::STANDING`], walking two metres.
pub fn walker() -> String {
    Download { travel: Some(2.0), ..Download::STANDING }.fbx()
}
