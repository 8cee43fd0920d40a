//! What exporters do to names.

use foldhash::HashMap;
use kugutsu_core::Scene;

/// What tools call a take when the artist does not name it, in lower case and with only its letters.
const STOCK: [&str; 14] = [
    "",
    "action",
    "anim",
    "animation",
    "animstack",
    "armature",
    "armatureaction",
    "baselayer",
    "defaulttake",
    "layer",
    "mixamocom",
    "scene",
    "take",
    "unrealtake",
];

/// Whether a take's name says nothing of its motion. Blender puts the object's name and a bar before it.
pub fn is_stock(name: &str) -> bool {
    let letters = |part: &str| part.chars().filter(|it| it.is_alphabetic()).collect::<String>().to_lowercase();
    let own = name.split_once('|').map_or(name, |(_, own)| own);
    // A bare number is a name that someone chose.
    own.parse::<u32>().is_err() && own.split('|').all(|part| STOCK.contains(&&*letters(part)))
}

/// A name without its namespaces or path.
pub fn last_part(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

/// What is left of a node's name whichever tools it went through. Some replace or drop Mixamo's colon.
pub fn bare(name: &str) -> String {
    let name = last_part(name).to_lowercase();
    let unprefixed = name.strip_prefix("mixamorig").map(|rest| rest.trim_start_matches(|it: char| !it.is_alphabetic()));
    unprefixed.unwrap_or(&name).replace(' ', "_")
}

/// The first few of `names`, for a message.
pub fn some_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 6;
    let names: Vec<&str> = names.into_iter().collect();
    match names.len() {
        0 => "nothing".into(),
        1..=SHOWN => names.join(", "),
        count => format!("{} and {} more", names[..SHOWN - 1].join(", "), count - SHOWN + 1),
    }
}

/// The clip names in use, each with the last number that was put after it.
pub struct Names(HashMap<String, u32>);

impl Names {
    pub fn of(scene: &Scene) -> Self {
        Self(scene.clips.iter().map(|clip| (clip.name().to_owned(), 1)).collect())
    }

    /// Takes `wanted` if it is free, or else `wanted_2`, `wanted_3` and so on.
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.0.contains_key(&name) {
            let number = self.0.entry(wanted.to_owned()).and_modify(|number| *number += 1).or_default();
            name = format!("{wanted}_{number}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}
