//! Plays the nodes of a GLB file as the glTF specification says, without the library.

use kugutsu::glam::{Mat4, Quat, Vec3, Vec4};
use serde_json::Value;

pub struct Glb {
    pub json: Value,
    buffer: Vec<u8>,
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl Glb {
    pub fn new(bytes: &[u8]) -> Self {
        let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        Self {
            json: serde_json::from_slice(&bytes[20..end]).unwrap(),
            buffer: bytes.get(end + 8..).unwrap_or_default().into(),
        }
    }

    /// The names in the top-level array `list`.
    pub fn names(&self, list: &str) -> Vec<&str> {
        items(&self.json[list]).iter().map(|item| item["name"].as_str().unwrap_or_default()).collect()
    }

    pub fn duration(&self, clip: &str) -> f32 {
        let ends = items(&self.animation(clip)["samplers"]).iter().map(|it| self.read(&it["input"]).last().unwrap().x);
        ends.fold(0.0, f32::max)
    }

    /// The world matrix of the node whose name ends in `name`. With no `clip`, it is at rest.
    pub fn world(&self, name: &str, clip: Option<&str>, time: f32) -> Mat4 {
        let names = self.names("nodes");
        let node = names.iter().position(|it| *it == name).or(names.iter().position(|it| it.ends_with(name)));
        let parent = |&child: &usize| {
            items(&self.json["nodes"]).iter().position(|it| items(&it["children"]).contains(&child.into()))
        };
        std::iter::successors(Some(node.expect(name)), parent).fold(Mat4::IDENTITY, |below, node| {
            let value = |path, default| self.value(node, path, clip, time).unwrap_or(default);
            let rotation = Quat::from_vec4(value("rotation", Vec4::W)).normalize();
            let (scale, translation) =
                (value("scale", Vec4::ONE).truncate(), value("translation", Vec4::ZERO).truncate());
            Mat4::from_scale_rotation_translation(scale, rotation, translation) * below
        })
    }

    pub fn place(&self, name: &str, clip: &str, time: f32) -> Vec3 {
        self.world(name, Some(clip), time).w_axis.truncate()
    }

    fn animation(&self, clip: &str) -> &Value {
        items(&self.json["animations"]).iter().find(|it| it["name"] == clip).expect(clip)
    }

    fn value(&self, node: usize, path: &str, clip: Option<&str>, time: f32) -> Option<Vec4> {
        let animation = clip.map_or(&Value::Null, |clip| self.animation(clip));
        let channel = items(&animation["channels"])
            .iter()
            .find(|it| it["target"]["node"] == node && it["target"]["path"] == path);
        let Some(sampler) = channel.map(|channel| &animation["samplers"][index(&channel["sampler"])]) else {
            let numbers = self.json["nodes"][node][path].as_array()?;
            return Some(Vec4::from_array(std::array::from_fn(|at| {
                numbers.get(at).and_then(Value::as_f64).unwrap_or(0.0) as f32
            })));
        };
        let (times, values) = (self.read(&sampler["input"]), self.read(&sampler["output"]));
        let next = times.partition_point(|key| key.x <= time);
        if next == 0 || next == times.len() || sampler["interpolation"] == "STEP" {
            return Some(values[next.saturating_sub(1)]);
        }
        let (from, to) = (values[next - 1], values[next]);
        let t = (time - times[next - 1].x) / (times[next].x - times[next - 1].x);
        let turn = |numbers| Quat::from_vec4(numbers).normalize();
        Some(if path == "rotation" { turn(from).slerp(turn(to), t).into() } else { from.lerp(to, t) })
    }

    fn read(&self, accessor: &Value) -> Vec<Vec4> {
        let accessor = &self.json["accessors"][index(accessor)];
        let start = index(&self.json["bufferViews"][index(&accessor["bufferView"])]["byteOffset"])
            + index(&accessor["byteOffset"]);
        let width = accessor["type"].as_str().unwrap().strip_prefix("VEC").map_or(1, |width| width.parse().unwrap());
        let number = |at: usize| f32::from_le_bytes(self.buffer[start..].as_chunks().0[at]);
        let item =
            |item: usize| std::array::from_fn(|part| if part < width { number(item * width + part) } else { 0.0 });
        (0..index(&accessor["count"])).map(item).map(Vec4::from_array).collect()
    }
}
