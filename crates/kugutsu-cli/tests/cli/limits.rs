//! Small files that ask for far too much are refused, in little memory and little processor time.

#![cfg(target_os = "linux")]

use crate::fixtures::{mqo, png, square, tile, walker};
use crate::sandbox::{Ran, Sandbox};

/// Runs the program with 1 GB of address space and a second of processor time. Past either, it would be killed.
fn capped(sandbox: &Sandbox, line: &str) -> Ran {
    sandbox.shell(&format!(r#"ulimit -v 1048576; ulimit -t 1; exec "$0" {line} --threads 2"#))
}

/// A binary FBX record. `at` is its place in the file, and its children start after its name and properties.
fn record(at: usize, name: &str, properties: &[&[u8]], children: impl FnOnce(usize) -> Vec<u8>) -> Vec<u8> {
    let own = properties.concat();
    let inner = at + 13 + name.len() + own.len();
    let children = [children(inner), vec![0; 13]].concat();
    let header = [inner + children.len(), properties.len(), own.len()].map(|number| (number as u32).to_le_bytes());
    [header.as_flattened(), &[name.len() as u8], name.as_bytes(), &own, &children].concat()
}

/// A mesh whose compressed vertices claim to be 4.3 GB, in about the fewest bytes that zlib could hold that in.
fn inflating_fbx() -> Vec<u8> {
    let text = |text: &str| [b"S", &(text.len() as u32).to_le_bytes()[..], text.as_bytes()].concat();
    let stream = vec![0x78; 4_300_000];
    let array =
        [&b"d"[..], [540_000_000_u32, 1, stream.len() as u32].map(u32::to_le_bytes).as_flattened(), &stream].concat();
    let id = |id: u64| [&b"L"[..], &id.to_le_bytes()].concat();
    let mut file = [&b"Kaydara FBX Binary  \0\x1a\0"[..], &7400_u32.to_le_bytes()].concat();
    file.extend(record(file.len(), "Objects", &[], |at| {
        let vertices = |at| record(at, "Vertices", &[&array], |_| Vec::new());
        let mesh = record(at, "Geometry", &[&id(1), &text("a\0\x01Geometry"), &text("Mesh")], vertices);
        let node = record(at + mesh.len(), "Model", &[&id(2), &text("a\0\x01Model"), &text("Mesh")], |_| Vec::new());
        [mesh, node].concat()
    }));
    file.extend(record(file.len(), "Connections", &[], |at| {
        let link = |at, from, to| record(at, "C", &[&text("OO"), &id(from), &id(to)], |_| Vec::new());
        let first = link(at, 1, 2);
        let second = link(at + first.len(), 2, 0);
        [first, second].concat()
    }));
    [file, vec![0; 13]].concat()
}

/// An ASCII file with what `each` gives for 1 to `count`: objects and links.
fn repeated(count: usize, each: impl Fn(usize) -> (String, Vec<String>)) -> String {
    let (objects, links): (String, Vec<Vec<String>>) = (1..=count).map(each).unzip();
    let links: String = links.concat().iter().map(|link| format!("C: \"OP\",{link}\n")).collect();
    format!("; FBX 7.4.0 project file\nObjects: {{\n{objects}}}\nConnections: {{\n{links}}}\n")
}

/// One take, in which `property` of the first `keyed` nodes repeats two keys a million times. The nodes form a chain.
fn repeating(nodes: usize, keyed: usize, property: &str, own_properties: &str) -> String {
    let take = "AnimationStack: 1, \"\", \"\" {\nProperties70: {\nP: \"LocalStop\",\"\",\"\",\"\",46186158000000\n}\n}\n\
        AnimationLayer: 2, \"\", \"\" {\n}\nAnimationCurve: 3, \"\", \"\" {\nKeyTime: 0,46186158\nKeyValueFloat: 0,1\n\
        KeyAttrFlags: 4\nPost-Extrapolation: {\nType: M\n}\n}\n";
    repeated(nodes, |index| {
        let (node, curves) = (10 * index, 10 * index + 1);
        let model = format!("Model: {node}, \"\", \"Null\" {{\nProperties70: {{\n{own_properties}\n}}\n}}\n");
        let mut links = vec![format!("{node},{}", node - 10)];
        links.extend((index == 1).then(|| "2,1".into()));
        if index <= keyed {
            links.extend([
                format!("{curves},2"),
                format!("{curves},{node},\"{property}\""),
                format!("3,{curves},\"d|X\""),
            ]);
        }
        (
            format!("{}{model}AnimationCurveNode: {curves}, \"\", \"\" {{\n}}\n", if index == 1 { take } else { "" }),
            links,
        )
    })
}

/// Patches of ten million corners each.
fn patches(count: usize) -> String {
    let points = vec!["1"; 4 * 28 * 28].join(",");
    repeated(count, |index| {
        let (node, patch) = (2 * index, 2 * index + 1);
        let body = format!("PatchType: \"BSpline\",\"BSpline\"\nDimensions: 28,28\nStep: 64,64\nPoints: {points}");
        let objects =
            format!("Model: {node}, \"\", \"Patch\" {{\n}}\nGeometry: {patch}, \"\", \"Patch\" {{\n{body}\n}}\n");
        (objects, vec![format!("{patch},{node}")])
    })
}

#[test]
fn a_file_that_passes_a_limit_only_in_sum_is_refused_as_quickly() {
    let inherits_scale = "P: \"InheritType\",\"\",\"\",\"\",0";
    for (file, limit) in [
        (repeating(200, 200, "Lcl Translation", ""), "keys"),
        (repeating(400, 1, "Visibility", ""), "keys"),
        (repeating(400, 1, "Lcl Scaling", inherits_scale), "keys"),
        (patches(30), "generated"),
    ] {
        capped(&Sandbox::new().with("a.fbx", file), "check a.fbx").assert_refused(1, &format!("--limit {limit}=N"));
    }
}

#[test]
fn a_file_past_a_limit_is_refused_with_the_option_that_raises_it() {
    let nested = |open: &str| open.repeat(100_000) + &"}\n".repeat(100_000);
    let sandbox = Sandbox::new()
        .with("deep.fbx", walker() + &nested("A: {\n"))
        .with("deep.mqo", mqo(&nested("A {\n")))
        .with("inflates.fbx", inflating_fbx())
        .with("smooth.mqo", mqo(&square("a", "patch 3\nsegment 1000000")))
        .with(
            "long.fbx",
            walker().replace("KTime\", \"Time\", \"\",46186158000", "KTime\", \"Time\", \"\",4618615800000000000"),
        )
        .with("a.mqo", tile(""))
        .with("walk.fbx", walker());
    for (line, limit) in [
        ("check deep.fbx", "depth"),
        ("check deep.mqo", "depth"),
        ("check inflates.fbx", "inflated"),
        ("check smooth.mqo", "generated"),
        ("convert long.fbx -o a.bvh", "keys"),
        ("check a.mqo --subdivide 14", "generated"),
        ("check a.mqo --subdivide 4000000000", "generated"),
        ("check a.mqo --subdivide 2 --limit generated=63", "generated"),
        ("check walk.fbx --limit keys=1", "keys"),
        ("render a.mqo -o a.png --size 100000x100000", "picture-pixels"),
        ("render a.mqo -o a.png --size 4000000000", "picture-pixels"),
    ] {
        capped(&sandbox, line).assert_refused(1, &format!("--limit {limit}=N"));
    }
    sandbox.ok("check a.mqo --subdivide 2 --limit generated=64");
}

#[test]
fn an_image_past_the_limit_is_left_out_with_a_warning() {
    // A BMP header for 30,000 by 30,000 pixels.
    let header = [0_u32, 0, 54, 40, 30_000, 30_000, 24 << 16 | 1, 0, 0, 0, 0, 0, 0].map(u32::to_le_bytes);
    let sandbox = Sandbox::new().with("a.mqo", tile("a.bmp")).with("a.bmp", [b"BM", header.as_flattened()].concat());
    let sandbox = sandbox.with("b.mqo", tile("b.png")).with("b.png", png([0; 3]));
    for line in ["check a.mqo", "render a.mqo -o a.png", "convert a.mqo -o a.glb", "check b.mqo --limit image-pixels=3"]
    {
        let ran = capped(&sandbox, line);
        assert!(ran.status == Some(0) && ran.err.contains("--limit image-pixels=N"), "{line}: {ran:#?}");
    }
}

#[test]
fn a_declared_count_is_not_believed_and_an_endless_file_is_not_read() {
    let sandbox = Sandbox::new()
        .with("a.mqo", tile("").replace("vertex 4", "vertex 2000000000"))
        .with("a.fbx", walker().replace("KeyTime: *2", "KeyTime: *2000000000"));
    for line in ["check a.mqo", "check a.fbx"] {
        let ran = capped(&sandbox, line);
        assert!(matches!(ran.status, Some(0 | 1)), "{line}: {ran:#?}");
    }
    capped(&sandbox, "check /dev/zero").assert_refused(1, "all zeros");
}

#[test]
fn an_error_names_the_file_and_the_object_that_are_at_fault() {
    let cut = mqo(&square("台", "")).split("vertex").next().unwrap().to_owned();
    let sandbox = Sandbox::new()
        .with("cut.mqo", cut)
        .with("a.mqo", mqo("IncludeXml \"deep.mqx\""))
        .with("deep.mqx", "<a>".repeat(200));
    sandbox.run("check cut.mqo").assert_refused(1, "Object \"台\"");
    sandbox.run("check a.mqo").assert_refused(1, "deep.mqx: 129 levels");
}
