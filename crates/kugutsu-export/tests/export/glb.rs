//! Reads a GLB file back, by the specification.

use kugutsu_core::{Limits, Model, Scene};
use kugutsu_export::gltf::{self, Options};
use kugutsu_texture::Surfaces;
use serde_json::Value;

pub struct Glb {
    pub json: Value,
    pub binary: Vec<u8>,
}

pub fn bytes(scene: &Scene, options: Options) -> Vec<u8> {
    scene.check().unwrap();
    let (mut file, surfaces) = (Vec::new(), Surfaces::new(scene, &Limits::default()));
    gltf::write_glb(&Model::with_tangents(scene.clone()), &surfaces, &options, &mut file).unwrap();
    file
}

pub fn index(value: &Value) -> usize {
    value.as_u64().unwrap_or_else(|| panic!("{value} is not an index")) as usize
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl Glb {
    pub fn of(scene: &Scene) -> Self {
        Self::with(scene, Options::default())
    }

    pub fn with(scene: &Scene, options: Options) -> Self {
        let file = bytes(scene, options);
        let word = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as usize;
        assert_eq!((&file[..4], word(4), word(8), word(12) % 4), (&b"glTF"[..], 2, file.len(), 0));
        let (json, rest) = file[20..].split_at(word(12));
        Self { json: serde_json::from_slice(json).unwrap(), binary: rest.get(8..).unwrap_or_default().to_vec() }
    }

    /// The item of the top-level `list` that `reference` points to.
    pub fn get(&self, list: &str, reference: &Value) -> &Value {
        &self.json[list][index(reference)]
    }

    pub fn node_names(&self) -> Vec<&str> {
        items(&self.json["nodes"]).iter().map(|node| node["name"].as_str().unwrap()).collect()
    }

    pub fn primitive(&self) -> &Value {
        &self.json["meshes"][0]["primitives"][0]
    }

    pub fn attribute(&self, name: &str) -> Vec<f32> {
        self.numbers(&self.primitive()["attributes"][name])
    }

    pub fn view(&self, owner: &Value) -> &[u8] {
        let offset = |it: &Value| it.get("byteOffset").map_or(0, index);
        let view = self.get("bufferViews", &owner["bufferView"]);
        &self.binary[offset(view)..][..index(&view["byteLength"])][offset(owner)..]
    }

    fn read(&self, owner: &Value, component: &Value, count: usize) -> Vec<f32> {
        let bytes = self.view(owner);
        let number = |at: usize| match index(component) {
            5121 => bytes[at].into(),
            5123 => u16::from_le_bytes(bytes.as_chunks().0[at]).into(),
            5125 => u32::from_le_bytes(bytes.as_chunks().0[at]) as f32,
            _ => f32::from_le_bytes(bytes.as_chunks().0[at]),
        };
        (0..count).map(number).collect()
    }

    pub fn numbers(&self, accessor: &Value) -> Vec<f32> {
        let accessor = self.get("accessors", accessor);
        let widths = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let width = widths.into_iter().find(|it| accessor["type"] == it.0).unwrap().1;
        let (component, count) = (&accessor["componentType"], index(&accessor["count"]) * width);
        let Some(sparse) = accessor.get("sparse") else { return self.read(accessor, component, count) };
        let places = self.read(&sparse["indices"], &sparse["indices"]["componentType"], index(&sparse["count"]));
        let mut numbers = vec![0.0; count];
        for (&place, value) in
            places.iter().zip(self.read(&sparse["values"], component, places.len() * width).chunks(width))
        {
            numbers[place as usize * width..][..width].copy_from_slice(value);
        }
        numbers
    }

    /// The times and values of the only channel of an animation that has `path`, and whether it steps.
    pub fn keys(&self, animation: usize, path: &str) -> (Vec<f32>, Vec<f32>, bool) {
        let animation = &self.json["animations"][animation];
        let found: Vec<_> = items(&animation["channels"]).iter().filter(|it| it["target"]["path"] == path).collect();
        assert_eq!(found.len(), 1, "{path} in {animation}");
        let sampler = &animation["samplers"][index(&found[0]["sampler"])];
        (self.numbers(&sampler["input"]), self.numbers(&sampler["output"]), sampler["interpolation"] == "STEP")
    }
}
