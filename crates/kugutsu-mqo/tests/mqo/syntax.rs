//! Line endings, encodings, blocks, archives and options.

use crate::*;
use encoding_rs::SHIFT_JIS;
use kugutsu_core::scene::Format;
use kugutsu_core::{Cause, Limit, Limits, Progress};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

fn outside_strings(text: &str, change: impl Fn(&str) -> String) -> String {
    let parts =
        text.split('"').enumerate().map(|(index, part)| if index % 2 == 0 { change(part) } else { part.into() });
    parts.collect::<Vec<_>>().join("\"")
}

#[test]
fn other_ways_of_saving_give_the_same_scene() {
    for text in [FEATURES, KEYNOTE] {
        let unlabelled = text.replace("CodePage utf8\n", "");
        let variants: [Vec<u8>; _] = [
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace('\n', "\r\r\n").into(),
            text.replace('\n', " \t\n\n  ").into(),
            text.replace('\t', "").into(),
            text.replace(" {", "{").into(),
            format!("\n{}\x1a", text.trim_end()).into(),
            outside_strings(text, str::to_uppercase).into(),
            outside_strings(text, str::to_lowercase).into(),
            outside_strings(text, |part| part.replace(' ', " \t").replace('(', " ( ").replace(')', " )")).into(),
            outside_strings(text, |part| part.replace(") ", ")")).into(),
            format!("\u{feff}{unlabelled}").into(),
            format!("\u{feff}{}", text.replace("utf8", "932")).into(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            unlabelled.replace("Eof", "CodePage utf8\nEof").into(),
            SHIFT_JIS.encode(&unlabelled).0.into(),
            SHIFT_JIS.encode(&text.replace("utf8", "932")).0.into(),
            archive(&[("__MACOSX/._a.mqo", b"junk"), ("thumbnail.jpg", b""), ("folder/A.MQO", text.as_bytes())]),
        ];
        for variant in variants {
            assert!(kugutsu_mqo::recognizes(&variant));
            assert_same(&read(variant), &read(text));
        }
    }
}

#[test]
fn second_bytes_are_not_braces_or_backslashes() {
    let chunks: &[u8] =
        b"Material 1 {\n\"\x83\x7d\" tex(\"a\\\x83\x5c\x95\x5c.png\")\n}\nObject \"\x83\x7b\" {\n}\nEof";
    let scene = read([HEADER.as_bytes(), chunks].concat());
    assert_eq!([&scene.materials[0].name, &scene.images[0].name, &scene.nodes[0].name], ["マ", "ソ表.png", "ボ"]);
}

#[test]
fn the_callers_encoding_comes_before_the_code_page() {
    let bytes = [HEADER.as_bytes(), b"CodePage 1252\nObject \"\xb0\xa1\" {\n}\nEof"].concat();
    assert_eq!(read(&bytes).nodes[0].name, "°¡");
    let with = |encoding| try_read(&bytes, &ReadOptions { encoding: Some(encoding), ..unscaled() }, None).unwrap();
    assert_eq!(with(encoding_rs::EUC_KR).nodes[0].name, "가");
    assert!(with(encoding_rs::UTF_8).warnings[0].message.contains("--encoding"));
}

#[test]
fn unknown_chunks_and_parameters_are_skipped() {
    let unknown = "Future \"}\" {\n\tInner {\n\t\tData 2 [9]\n\n}\n}\nEof\n\n\t}\n}\nLoose [7]\nObject \n";
    let face = "3 X(1 (2) \")\") bare V(0 1 2) UID(4)";
    let scene = read(document(&(unknown.to_owned() + &object("it", "novel 1;more {;a;}", "0 0 0;0 1 0;1 0 0", face))));
    assert_eq!(faces(&scene.meshes[0]), [[0, 2, 1]]);
    assert_eq!(scene.warnings, []);
}

fn binary(ending: &str, payload: &[u8]) -> Vec<u8> {
    let before = format!("{HEADER}Object \"it\" {{\nBVertex 2 {{\nVector 2 [24]\n").replace('\n', ending);
    let after = "\ncolor {\n1 4278190335\n}\n}\nface 1 {\n2 V(0 1)\n}\n}\nEof".replace('\n', ending);
    [before.as_bytes(), payload, after.as_bytes()].concat()
}

#[test]
fn binary_vertices_may_look_like_text() {
    let numbers = [f32::from_le_bytes(*b"\n}\r\n"), 2.0, 3.0, -4.0, 0.5, 6.0];
    let payload = numbers.map(f32::to_le_bytes).concat();
    for ending in ["\r\n", "\n", "\r"] {
        let mesh = read(binary(ending, &payload)).meshes.remove(0);
        assert_eq!(mesh.positions, [Vec3::from_slice(&numbers), Vec3::from_slice(&numbers[3..])]);
        assert_eq!(mesh.color_sets[0].colors.values, [[1.0; 4].into(), [1.0, 0.0, 0.0, 1.0].into()]);
    }
    assert!(refusal(binary("\n", &payload[1..])).contains("line endings"));
}

#[test]
fn refusals_name_the_line_and_the_cause() {
    let cut = &FEATURES[..FEATURES.find("150 50").unwrap()];
    let line = cut.lines().position(|line| line.contains("vertex 5")).unwrap() + 1;
    let expected = format!("line {line}: the file ends inside the block `vertex 5`, which starts on this line");
    assert_eq!(refusal(cut), expected);
    assert_eq!(refusal(cut.replace('\n', "\r")), expected);
    assert_eq!(refusal(document(&object("it", "", "0,5 0 0", ""))), "line 6: expected a number, but found `0,5`");
    assert!(refusal(document("TrialNoise {\n}\n")).contains("licence"));
    assert!(refusal(FEATURES.replace("Text", "Compress")).contains("Compress"));
    assert!(refusal(FEATURES.replace("Ver 1.2", "Ver 2.0")).contains("2.0"));
    assert!(refusal(document("Object \"a\"\n{\n}\n")).contains("should end in {"));
    assert!(refusal("").contains("empty"));
    let other = archive(&[("model.fbx", b"")]);
    assert!(!kugutsu_mqo::recognizes(&other) && refusal(other).contains("no .mqo"));
}

#[test]
fn losses_are_warnings() {
    assert_eq!(warnings(&read(HEADER)), [(WarningKind::Repaired, "")]);
    assert_eq!(warnings(&read(document("Blob {\n}\n"))), [(WarningKind::Unsupported, "")]);
    assert_eq!(warnings(&read(ARM)), [(WarningKind::MissingFile, "arm.mqx")]);
}

#[test]
fn the_companion_is_asked_for_by_its_bare_name() {
    for path in ["..\\..\\rig.mqx", "/etc/rig.mqx", "C:rig.mqx"] {
        let asked = Mutex::new(Vec::new());
        let companion = |name: &str| {
            asked.lock().unwrap().push(name.to_owned());
            None
        };
        kugutsu_mqo::read(ARM.replace("arm.mqx", path).as_bytes(), &unscaled(), &companion).unwrap();
        assert_eq!(asked.into_inner().unwrap(), ["rig.mqx"]);
    }
}

#[test]
fn an_archive_brings_its_own_rig() {
    let scene = read(archive(&[("renamed.mqx", ARM_RIG.as_bytes()), ("arm.mqo", ARM.as_bytes())]));
    assert_eq!((scene.source.format, scene.source.version.as_str()), (Format::Mqoz, "1.2"));
    assert_same(&scene, &try_read(ARM, &unscaled(), Some(ARM_RIG.as_bytes())).unwrap());
}

#[test]
fn the_unit_is_assumed_to_be_centimetres() {
    let scene = try_read(KEYNOTE, &ReadOptions::default(), None).unwrap();
    assert!(scene.source.unit_assumed && !read(KEYNOTE).source.unit_assumed);
    assert_near(mesh_of(&scene, "sdef:袖").positions[0], [0.2, 0.95, 0.0]);
    assert_near(mesh_of(&scene, "sdef:袖").shapes[0].offsets[0], [0.0, 0.2, 0.0]);
    assert_near(node(&scene, "手[L]").transform.translation, [0.9, 0.0, 0.0]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let passed = |bytes: &[u8], rig: &str, limits: Limits| match try_read(
        bytes,
        &ReadOptions { limits, ..unscaled() },
        Some(rig.as_bytes()),
    )
    .unwrap_err()
    .cause
    {
        Cause::PastLimit { limit, .. } => limit,
        other => panic!("{other}"),
    };
    let usual = Limits::default();
    assert_eq!(passed(document(&"a {\n".repeat(100_000)).as_bytes(), "", usual), Limit::Depth);
    assert_eq!(passed(ARM.as_bytes(), &"<a>".repeat(100_000), usual), Limit::Depth);
    let deep = archive(&[("a.mqo", ARM.as_bytes()), ("arm.mqx", "<a>".repeat(200).as_bytes())]);
    assert_eq!(kugutsu_mqo::read(&deep, &Default::default(), &|_| None).unwrap_err().file, None);
    let zipped = archive(&[("a.mqo", FEATURES.as_bytes())]);
    assert_eq!(passed(&zipped, "", usual.with(Limit::Inflated, 1000)), Limit::Inflated);
    for (from, to) in [("segment 1", "segment 4000000000"), ("lathe_seg 6", "lathe_seg 2000000000")] {
        assert_eq!(passed(FEATURES.replace(from, to).as_bytes(), "", usual), Limit::Generated);
    }
    let smiles = object("elem:smile-it", "", "0 0 1;0 1 1;1 0 1", "").repeat(10);
    let morphed = document(&(object("it", "patch 3;segment 2", "0 0 0;0 1 0;1 0 0", "3 V(0 1 2)") + &smiles));
    assert_eq!(passed(morphed.as_bytes(), "", usual.with(Limit::Generated, 400)), Limit::Generated);
    // Each object makes 48 corners.
    let two = document(&object("it", "patch 3;segment 2", "0 0 0;0 1 0;1 0 0", "3 V(0 1 2)").repeat(2));
    assert_eq!(passed(two.as_bytes(), "", usual.with(Limit::Generated, 95)), Limit::Generated);
}

/// Large enough to be parsed in pieces. Only its later faces have UVs, and only its earlier ones have colours.
fn large() -> String {
    let vertices: String = (0..40_000).map(|index| format!("{} {} {};", index / 2, index % 2, index % 7)).collect();
    let face = |at: u32| {
        let extra = if at > 30_000 {
            "UV(0 0 1 0 1 1)"
        } else if at < 9 {
            "COL(1 2 3)"
        } else {
            ""
        };
        format!("3 V({at} {} {}) {extra};", at + 1, at + 2)
    };
    document(&object("it", "", &vertices, &(0..39_998).map(face).collect::<String>()))
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let text = large();
    let with = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| read(&text));
    let scene = with(5);
    assert!(scene.meshes == with(1).meshes);
    assert_eq!(faces(&scene.meshes[0])[39_997], [39_997, 39_999, 39_998]);
    assert_eq!(scene.meshes[0].uv_sets[0].uvs.values.last().unwrap().to_array(), [1.0, 0.0]);
}

#[test]
fn progress_is_reported_and_can_cancel() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let progress = Progress::new(move |done| {
        log.lock().unwrap().push(done);
        ControlFlow::Continue(())
    });
    try_read(large(), &ReadOptions { progress, ..unscaled() }, None).unwrap();
    let seen = seen.lock().unwrap();
    assert!(seen.len() > 5 && seen[0] == 0.0 && seen.last() == Some(&1.0));

    let progress = Progress::new(|done| if done > 0.3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) });
    let error = try_read(large(), &ReadOptions { progress, ..unscaled() }, None).unwrap_err();
    assert!(matches!(error.cause, Cause::Cancelled));
}
