//! FBX as a tree of records, which can be changed freely and still be written with sound framing.
//!
//! The text form is ASCII FBX with one record on each line.

use fastrand::Rng;
use flate2::{Compression, write::ZlibEncoder};
use std::io::Write;

/// Deeper records are read as siblings, so that the fuzzer's own recursion is bounded.
const DEEPEST: usize = 16;
/// Longer arrays are compressed, as exporters do.
const LONGEST_PLAIN_ARRAY: usize = 8;
const AWKWARD: [&str; 16] = [
    "0",
    "1",
    "-1",
    "2",
    "3",
    "7",
    "0.5",
    "90.0",
    "-360.0",
    "1e-30",
    "1e30",
    "1e308",
    "NaN",
    "2147483647",
    "-2147483648",
    "9223372036854775807",
];

/// One record, whose values are kept as they are spelt.
#[derive(Clone, Default)]
pub struct Record {
    name: String,
    values: Vec<String>,
    children: Vec<Record>,
}

impl Record {
    /// The records of `text`, as the children of a nameless root.
    pub fn parse(text: &[u8]) -> Self {
        Self { children: Self::block(&mut String::from_utf8_lossy(text).lines(), 0), ..Self::default() }
    }

    fn block(lines: &mut std::str::Lines, depth: usize) -> Vec<Self> {
        let mut records = Vec::new();
        while let Some(line) = lines.next().map(str::trim).filter(|line| *line != "}") {
            let Some((name, rest)) = line.split_once(':') else { continue };
            let values = rest.trim_end_matches('{').split(',').map(str::trim).filter(|it| !it.is_empty());
            let children =
                if rest.ends_with('{') && depth < DEEPEST { Self::block(lines, depth + 1) } else { Vec::new() };
            records.push(Self { name: name.into(), values: values.map(String::from).collect(), children });
        }
        records
    }

    /// The children in the text form.
    pub fn to_text(&self) -> String {
        let line = |it: &Self| {
            let block = if it.children.is_empty() { String::new() } else { format!(" {{\n{}}}", it.to_text()) };
            format!("{}: {}{block}\n", it.name, it.values.join(","))
        };
        self.children.iter().map(line).collect()
    }

    /// Removes, repeats, moves or renames one record, or changes one of its values.
    pub fn mutate(&mut self, rng: &mut Rng) {
        let count = self.descendants();
        if count == 0 {
            return;
        }
        let (siblings, at) = self.find(rng.usize(..count));
        let donor = siblings[at].clone();
        let (siblings, at) = self.find(rng.usize(..count));
        let values = &mut siblings[at].values;
        let (place, awkward) = (rng.usize(..values.len().max(1)), AWKWARD[rng.usize(..AWKWARD.len())].to_owned());
        match rng.u8(..12) {
            0 => _ = siblings.remove(at),
            1 => siblings.insert(at, siblings[at].clone()),
            2 => siblings.insert(at, donor),
            3 => siblings[at].name = donor.name,
            4 => values.truncate(place),
            5 => values.insert(place, awkward),
            _ if values.is_empty() => *values = donor.values,
            6 | 7 => values[place] = rng.choice(donor.values).unwrap_or(awkward),
            8 => values[place] = values[rng.usize(..values.len())].clone(),
            _ => values[place] = awkward,
        }
    }

    fn descendants(&self) -> usize {
        self.children.iter().map(|child| 1 + child.descendants()).sum()
    }

    /// The list that holds the descendant at `index`, and its place in it.
    fn find(&mut self, mut index: usize) -> (&mut Vec<Self>, usize) {
        let mut at = 0;
        while index > self.children[at].descendants() {
            index -= 1 + self.children[at].descendants();
            at += 1;
        }
        if index == 0 { (&mut self.children, at) } else { self.children[at].find(index - 1) }
    }

    /// The children as a binary file, of the version that they state.
    pub fn to_binary(&self) -> Vec<u8> {
        let version = self.children.iter().flat_map(|it| &it.children).find(|it| it.name == "FBXVersion");
        let version: u32 = version.and_then(|it| it.values.first()?.parse().ok()).unwrap_or(7400);
        let mut out = [b"Kaydara FBX Binary  \0\x1a\0".as_slice(), &version.to_le_bytes()].concat();
        self.write_children(if version >= 7500 { 8 } else { 4 }, &mut out);
        out
    }

    /// `width` is the size of an offset.
    fn write_children(&self, width: usize, out: &mut Vec<u8>) {
        for record in &self.children {
            let (start, name) = (out.len(), &record.name.as_bytes()[..record.name.len().min(255)]);
            out.resize(start + 3 * width, 0);
            out.push(name.len() as u8);
            out.extend(name);
            let before = out.len();
            let array = record.children.first().filter(|first| first.name == "a");
            match array {
                Some(array) => write_array(&array.values, out),
                None => record.values.iter().for_each(|value| write_value(value, out)),
            }
            let (count, length) = (if array.is_some() { 1 } else { record.values.len() }, out.len() - before);
            if array.is_none() && !record.children.is_empty() {
                record.write_children(width, out);
            }
            for (field, number) in [out.len(), count, length].into_iter().enumerate() {
                out[start + field * width..][..width].copy_from_slice(&(number as u64).to_le_bytes()[..width]);
            }
        }
        out.resize(out.len() + 3 * width + 1, 0);
    }
}

/// The narrowest type that holds all of `values`, and their bytes.
fn numbers(values: &[String]) -> (u8, Vec<u8>) {
    let all = |bytes: fn(&str) -> Option<Vec<u8>>| values.iter().map(|it| bytes(it)).collect::<Option<Vec<_>>>();
    let (kind, values) = all(|it| Some(it.parse::<i32>().ok()?.to_le_bytes().into()))
        .map(|values| (b'i', values))
        .or_else(|| Some((b'l', all(|it| Some(it.parse::<i64>().ok()?.to_le_bytes().into()))?)))
        .unwrap_or_else(|| (b'd', values.iter().map(|it| it.parse().unwrap_or(0_f64).to_le_bytes().into()).collect()));
    (kind, values.concat())
}

fn write_value(value: &String, out: &mut Vec<u8>) {
    if let Some(text) = value.strip_prefix('"').map(|rest| rest.trim_end_matches('"')) {
        let text = text.split_once("::").map_or(text.into(), |(class, name)| format!("{name}\0\x01{class}"));
        out.extend([b"S".as_slice(), &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat());
    } else if let &[letter @ (b'A'..=b'Z' | b'a'..=b'z')] = value.as_bytes() {
        out.extend([b'C', letter]);
    } else {
        let (kind, bytes) = numbers(std::slice::from_ref(value));
        out.push(kind.to_ascii_uppercase());
        out.extend(bytes);
    }
}

fn write_array(values: &[String], out: &mut Vec<u8>) {
    let ((kind, mut bytes), compressed) = (numbers(values), values.len() > LONGEST_PLAIN_ARRAY);
    if compressed {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::none());
        encoder.write_all(&bytes).unwrap();
        bytes = encoder.finish().unwrap();
    }
    out.push(kind);
    out.extend([values.len(), compressed.into(), bytes.len()].into_iter().flat_map(|it| (it as u32).to_le_bytes()));
    out.extend(bytes);
}
