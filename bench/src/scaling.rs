//! What ten times the input costs, in each direction in which a model can grow.

use crate::{Outcome, pool, seconds};
use kugutsu::{LoadOptions, SaveOptions};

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
    ("blend shapes", 300, shapes),
    ("corners of one polygon", 5000, |n| mesh(n, [(0..n).collect()].into_iter(), "")),
    ("faces at one vertex", 10_000, |n| mesh(n, (1..n - 1).map(|face| vec![0, face, face + 1]), "")),
];

pub fn rows() -> Outcome {
    println!("| Ten times the | Import | Export to GLB |\n|---|---|---|");
    for (direction, count, generate) in DIRECTIONS {
        let [small, large] = [count, count * 10].map(|count| pool(1).install(|| times(generate(count))));
        let cell = |step: usize| {
            format!("{:.1} to {:.0} ms, {:.1}x", small[step] * 1e3, large[step] * 1e3, large[step] / small[step])
        };
        println!("| {direction}, from {count} | {} | {} |", cell(0), cell(1));
    }
    Ok(())
}

fn times((objects, links): (String, String)) -> [f64; 2] {
    let text = format!("; FBX 7.4.0 project file\nObjects: {{\n{objects}}}\nConnections: {{\n{links}}}\n");
    let round = |_| {
        let (import, model) =
            seconds(|| LoadOptions::default().load_bytes(text.as_bytes()).expect("a generated file loads"));
        [import, seconds(|| SaveOptions::default().encode(&model, "out.glb").expect("a model exports")).0]
    };
    (0..5).map(round).fold([f64::INFINITY; 2], |best, times| [best[0].min(times[0]), best[1].min(times[1])])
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
