//! Damaged documents load with a warning or fail with an error, and never panic.

use crate::*;
use kugutsu_core::{Limit, Limits, Model};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

#[test]
fn bad_numbers_indices_and_counts_are_repaired() {
    let faces = "3 V(0 1 2);3 V(0 1 3) UV(1 1 1 1 1 1);3 V(0 -1 2);3 V(2 1 0) UV(0.5 0.5)";
    let text =
        object("it", "", "nan 1e99 -1.#IND00;-nan(ind) 1 0;1 0 0", faces).replace("vertex 3", "vertex 4000000000");
    let scene = read(document(&text));
    assert_eq!(scene.meshes[0].positions, [Vec3::ZERO, Vec3::Y, Vec3::X]);
    assert_eq!(crate::faces(&scene.meshes[0]), [[0, 2, 1], [2, 0, 1]]);
    assert_eq!(scene.meshes[0].uv_sets[0].uvs.values.iter().map(|uv| uv.x).sum::<f32>(), 0.5);
    assert_eq!(warnings(&scene), [(WarningKind::Repaired, "it"); 4]);
}

#[test]
fn no_truncation_is_silent() {
    let zipped = archive(&[("arm.mqx", ARM_RIG.as_bytes()), ("arm.mqo", ARM.as_bytes())]);
    for whole in [FEATURES.trim_end().as_bytes(), KEYNOTE.trim_end().as_bytes(), &zipped] {
        for length in 0..whole.len() {
            let loaded = try_read(&whole[..length], &unscaled(), None);
            assert!(
                loaded.is_err() || loaded.unwrap().warnings.iter().any(|it| it.message.contains("Eof")),
                "{length}"
            );
        }
    }
    for length in 0..ARM_RIG.trim_end().len() {
        assert_ne!(try_read(ARM, &unscaled(), Some(&ARM_RIG.as_bytes()[..length])).unwrap().warnings, []);
    }
}

const NUMBERS: [&str; 12] = ["0", "1", "2", "3", "-1", "9", "1e15", "-1e15", "1e-40", "nan", "4294967295", "0.00001"];

/// Overwrites a byte, or the number at or after it.
fn corrupt(text: &str, edits: &[(Index, u8)]) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for (index, choice) in edits {
        let at = index.index(bytes.len());
        match bytes[at..].iter().position(u8::is_ascii_digit).map(|offset| at + offset) {
            Some(start) if choice % 8 != 0 => {
                let length = bytes[start..].iter().take_while(|it| it.is_ascii_digit() || **it == b'.').count();
                bytes.splice(start..start + length, NUMBERS[usize::from(choice / 8) % NUMBERS.len()].bytes());
            }
            _ => bytes[at] = *choice,
        }
    }
    bytes
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_loads_after_corruption_is_valid(edits in prop::collection::vec(any::<(Index, u8)>(), 1..6)) {
        let options = ReadOptions { limits: Limits::default().with(Limit::Generated, 10_000), ..Default::default() };
        let rig = corrupt(ARM_RIG, &edits);
        for bytes in [corrupt(FEATURES, &edits), corrupt(KEYNOTE, &edits), corrupt(ARM, &edits), ARM.into()] {
            if let Ok(scene) = try_read(bytes, &options, Some(&rig)) {
                let model = Model::new(scene);
                let mut vertices = model.draw_meshes().iter().flat_map(|mesh| &mesh.vertices);
                prop_assert!(vertices.all(|vertex| vertex.normal.is_normalized()));
            }
        }
    }
}
