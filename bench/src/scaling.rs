//! What ten times the input costs, in each direction in which a model can grow.

use crate::{Outcome, peak_megabytes, pool, seconds};
use kugutsu::SaveOptions;
use std::fs;
use std::process::Command;

const ROUNDS: usize = 7;
const FRAME: usize = 1_539_538_600;

/// Makes the objects and connections of a file with `n` of something.
type Generator = fn(usize) -> (String, String);

const DIRECTIONS: [(&str, usize, Generator); 9] = [
    ("vertices", 60_000, |n| mesh(n, (0..n / 3).map(|face| vec![3 * face, 3 * face + 1, 3 * face + 2]), "")),
    ("nodes", 5000, |n| nodes(n, |index| format!("part{index}"))),
    ("nodes of one name", 5000, |n| nodes(n, |_| "part".into())),
    ("materials", 1000, materials),
    ("keys", 30_000, |n| clips(1, n)),
    ("clips", 500, |n| clips(n, 10)),
    ("blend shapes", 2000, shapes),
    ("corners of one polygon", 20_000, |n| mesh(n, [(0..n).collect()].into_iter(), "")),
    ("faces at one vertex", 20_000, |n| mesh(n, (1..n - 1).map(|face| vec![0, face, face + 1]), "")),
];

/// Each run has a process of its own. In a shared one, only the small input would get its memory warm from the allocator.
pub fn rows() -> Outcome {
    println!("| Ten times the | Import | Export to GLB | Peak memory |\n|---|---|---|---|");
    let folder = tempfile::tempdir()?;
    for (direction, count, generate) in DIRECTIONS {
        let files = [count, count * 10].map(|count| (count, folder.path().join(format!("{count}.fbx"))));
        for (count, file) in &files {
            let (objects, links) = generate(*count);
            fs::write(
                file,
                format!("; FBX 7.4.0 project file\nObjects: {{\n{objects}}}\nConnections: {{\n{links}}}\n"),
            )?;
        }
        let mut best = [[f64::INFINITY; 3]; 2];
        for round in 0..2 * ROUNDS {
            let output = Command::new(std::env::current_exe()?).arg("once").arg(&files[round % 2].1).output()?;
            for (best, figure) in best[round % 2].iter_mut().zip(String::from_utf8(output.stdout)?.split_whitespace()) {
                *best = best.min(figure.parse()?);
            }
        }
        let cells = ["ms", "ms", "MB"].into_iter().zip(best[0]).zip(best[1]);
        let cells =
            cells.map(|((unit, small), large)| format!(" {small:.1} to {large:.0} {unit}, {:.1}x |", large / small));
        println!("| {direction}, from {count} |{}", cells.collect::<String>());
    }
    Ok(())
}

/// Prints the milliseconds of an import and of an export, and the megabytes by which they raised the peak memory.
pub fn once(file: &str) -> Outcome {
    let before = peak_megabytes()?;
    let (import, export) = pool(1).install(|| {
        let (import, model) = seconds(|| kugutsu::load(file).expect("a generated file loads"));
        (import, seconds(|| SaveOptions::default().encode(&model, "out.glb").expect("a model exports")).0)
    });
    println!("{} {} {}", import * 1e3, export * 1e3, peak_megabytes()? - before);
    Ok(())
}

fn array(name: &str, values: impl Iterator<Item = impl ToString>) -> String {
    let values: Vec<String> = values.map(|value| value.to_string()).collect();
    format!("{name}: *{} {{\na: {}\n}}\n", values.len(), values.join(","))
}

/// Model 1 with geometry 2, whose vertices lie on a toothed ring.
fn mesh(vertices: usize, faces: impl Iterator<Item = Vec<usize>>, layers: &str) -> (String, String) {
    let point = |index: usize| {
        let (sin, cos) = (index as f32 / vertices as f32 * std::f32::consts::TAU).sin_cos();
        let radius = 100.0 + (index % 2) as f32 * 1000.0 / vertices as f32;
        [cos * radius, sin * radius, (index % 3) as f32 * 0.01]
    };
    let corners = faces.flat_map(|face| {
        (0..face.len()).map(move |at| if at + 1 == face.len() { !face[at] } else { face[at] }.cast_signed())
    });
    let geometry = array("Vertices", (0..vertices).flat_map(point)) + &array("PolygonVertexIndex", corners) + layers;
    (format!("Model: 1, \"m\", \"Mesh\" {{\n}}\nGeometry: 2, \"g\", \"Mesh\" {{\n{geometry}}}\n"), link(2, 1, ""))
}

fn link(source: usize, target: usize, property: &str) -> String {
    format!("C: \"OP\",{source},{target},\"{property}\"\n")
}

fn object(class: &str, id: usize, name: &str, kind: &str, body: &str) -> String {
    format!("{class}: {id}, \"{class}::{name}\", \"{kind}\" {{\n{body}}}\n")
}

/// Adds what `each` makes for `count` items, which may use the ten ids from the one that it is given.
fn with_each(
    start: (String, String),
    count: usize,
    each: impl Fn(usize, usize) -> (String, String),
) -> (String, String) {
    let (objects, links): (String, String) = (0..count).map(|index| each(index, 10 + 10 * index)).unzip();
    (start.0 + &objects, start.1 + &links)
}

fn triangle() -> (String, String) {
    mesh(3, [vec![0, 1, 2]].into_iter(), "")
}

fn nodes(count: usize, name: fn(usize) -> String) -> (String, String) {
    with_each(triangle(), count, |index, id| {
        (object("Model", id, &name(index), "Mesh", ""), link(2, id, "") + &link(id, 1, ""))
    })
}

fn materials(count: usize) -> (String, String) {
    let layer = format!(
        "LayerElementMaterial: 0 {{\nMappingInformationType: \"ByPolygon\"\n{}}}\n",
        array("Materials", 0..count)
    );
    let start = mesh(count + 2, (0..count).map(|face| vec![face, face + 1, face + 2]), &layer);
    with_each(start, count, |_, id| (object("Material", id, "paint", "", ""), link(id, 1, "")))
}

fn clips(count: usize, keys: usize) -> (String, String) {
    let curve = array("KeyTime", (0..keys).map(|key| key * FRAME))
        + &array("KeyValueFloat", (0..keys).map(|key| key * key % 97));
    with_each(triangle(), count, |_, id| {
        let classes =
            ["AnimationStack", "AnimationLayer", "AnimationCurveNode", "AnimationCurve"].into_iter().enumerate();
        let objects =
            classes.map(|(rank, class)| object(class, id + rank, "take", "", if rank == 3 { &curve } else { "" }));
        (
            objects.collect(),
            link(id + 1, id, "")
                + &link(id + 2, id + 1, "")
                + &link(id + 2, 1, "Lcl Rotation")
                + &link(id + 3, id + 2, "d|Y"),
        )
    })
}

fn shapes(count: usize) -> (String, String) {
    let (objects, links) = mesh(count + 2, (0..count).map(|face| vec![face, face + 1, face + 2]), "");
    with_each((objects + &object("Deformer", 3, "", "BlendShape", ""), links + &link(3, 2, "")), count, |index, id| {
        let shape = array("Indexes", [index].into_iter()) + &array("Vertices", [0, 0, 1].into_iter());
        let objects = object("Deformer", id, "shape", "BlendShapeChannel", "")
            + &object("Geometry", id + 1, "shape", "Shape", &shape);
        (objects, link(id, 3, "") + &link(id + 1, id, ""))
    })
}
