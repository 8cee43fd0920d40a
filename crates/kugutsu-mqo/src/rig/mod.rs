//! Skeletons, skin weights and morphs, from the `.mqx` file and from the objects of a Keynote or Mikoto rig.

mod anchor;
mod bones;
mod keynote;
mod mqx;
mod sidecar;
mod skeleton;

pub(crate) use keynote::Keynote;
pub(crate) use mqx::Sidecar;
pub(crate) use skeleton::{Skeleton, Twins};

use crate::object::Object;
use foldhash::{HashMap, HashSet};
use kugutsu_core::WarningKind;
use kugutsu_core::scene::{BlendShape, Id, Morph, MorphId, Role};

/// Turns objects into blend shapes of others. Shapes of one name on several objects share their slider.
struct Morphs<'a> {
    morphs: &'a mut Vec<Morph>,
    by_name: HashMap<String, MorphId>,
    taken: HashSet<(usize, MorphId)>,
}

impl<'a> Morphs<'a> {
    fn new(morphs: &'a mut Vec<Morph>) -> Self {
        Self { morphs, by_name: HashMap::default(), taken: HashSet::default() }
    }

    fn add(&mut self, objects: &mut [Object], base: usize, target: usize, name: &str) {
        objects[target].role = Role::RigControl;
        let (from, to) = (&objects[base].mesh.positions, &objects[target].mesh.positions);
        if from.len() != to.len() {
            let message = format!("not a morph: it has {} vertices, and its base has {}", to.len(), from.len());
            return objects[target].warn(WarningKind::Repaired, message);
        }
        let moved = (0..).zip(from.iter().zip(to)).filter(|(_, (from, to))| from != to);
        let (vertices, offsets) = moved.map(|(vertex, (from, to)): (u32, _)| (vertex, to - from)).unzip();

        let mut slider = || Id::push(self.morphs, Morph { name: name.to_owned(), weight: 0.0 });
        let shared = *self.by_name.entry(name.to_owned()).or_insert_with(&mut slider);
        let morph = if self.taken.insert((base, shared)) { shared } else { slider() };
        let shape = BlendShape { name: name.to_owned(), morph, full_weight: 1.0, vertices, offsets };
        objects[base].mesh.shapes.push(shape);
    }
}

/// The position of the first of each key.
fn first_of_each<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> HashMap<K, usize> {
    let mut firsts = HashMap::default();
    keys.enumerate().for_each(|(index, key)| _ = firsts.entry(key).or_insert(index));
    firsts
}
