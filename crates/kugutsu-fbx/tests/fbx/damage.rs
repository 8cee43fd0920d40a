use crate::binary::{Flavour, to_binary};
use crate::file::*;
use crate::old_versions::VERSION_6;
use kugutsu_core::animation::{Deformer, Pose};
use kugutsu_core::{Cause, Limit, Limits, Model, Progress, ReadOptions, WarningKind};
use proptest::prelude::*;
use std::ops::ControlFlow;

/// A file with a little of everything.
fn sample() -> String {
    let mut file = File::new();
    let uvs = layer("UV", "map", "ByPolygon", "UV: *4 { a: 0,0, 1,1 }\nUVIndex: *2 { a: 1,0 }");
    let (model, geometry) = file.mesh(0, "m", "RotationPivot=1,0,0", &(TWO_QUADS.to_owned() + &uvs));
    file.member(model, "Material", "paint", "", &properties("DiffuseColor=1,0,0"));
    let joint = file.joint(model, "j", "InheritType=2; Lcl Rotation=0,0,30");
    let skin = file.member(geometry, "Deformer", "", "Skin", "");
    let cluster = file.member(skin, "Deformer", "", "Cluster", "Indexes: *2 { a: 1,4 }\nWeights: *2 { a: 0.5,1 }");
    file.link(joint, cluster);
    let (_, layer) = file.take("take", 0.0, 2.0);
    for property in ["Lcl Rotation", "Lcl Scaling"] {
        file.animate(layer, model, property, "X", &curve(&[(0.0, 1.0), (1.0, 2.0)], CUBIC_USER, [1.0, 0.0, 0.0]));
    }
    file.text()
}

fn refusal(bytes: &[u8], options: &ReadOptions) -> kugutsu_core::Error {
    kugutsu_fbx::read(bytes, options).map(drop).unwrap_err()
}

#[test]
fn no_truncation_loads_as_a_smaller_model() {
    for whole in
        [sample().trim_end().into(), to_binary(&sample(), Flavour::Deflated), to_binary(VERSION_6, Flavour::Plain)]
    {
        for length in 20..whole.len() {
            let error = refusal(&whole[..length], &ReadOptions::default());
            assert!(matches!(error.cause, Cause::Truncated(_)), "{length} bytes: {error}");
        }
    }
}

#[test]
fn repairable_damage_is_mended_with_a_warning() {
    let mut file = File::new();
    let (model, _) =
        file.mesh(0, "m", "", "Vertices: *9 { a: 0,0,0, NaN,0,0, 0,1,0 }\nPolygonVertexIndex: *3 { a: 0,1,-9 }");
    let (a, b) = (file.object("Model", "a", "Null", ""), file.object("Model", "b", "Null", ""));
    [(a, b), (b, a), (999, model)].into_iter().for_each(|(source, target)| _ = file.link(source, target));
    let model = file.load();
    assert_eq!((model.nodes.len(), &model.meshes[0].corners[..]), (3, &[0, 1, 2][..]));
    assert_eq!(
        model.warnings.iter().map(|it| (it.kind, it.object.as_str())).collect::<Vec<_>>(),
        ["", "a", "m", "m"].map(|it| (WarningKind::Repaired, it))
    );
}

#[test]
fn a_record_length_that_falls_short_is_forgiven() {
    let mut bytes = to_binary(&sample(), Flavour::Plain);
    let header = bytes.windows(8).position(|window| window == b"Vertices").unwrap() - 13;
    let end = u32::from_le_bytes(bytes[header..][..4].try_into().unwrap());
    for wrong_end in [end - 2, 0] {
        bytes[header..][..4].copy_from_slice(&wrong_end.to_le_bytes());
        assert_same(&read(&bytes), &read(sample().as_bytes()));
    }
}

#[test]
fn decimal_commas_are_named() {
    let error = refusal(VERSION_6.replace(",0,0,100\n", ",0,5,0,100,25\n").as_bytes(), &ReadOptions::default());
    assert!(error.to_string().starts_with("line 8:") && error.to_string().contains("decimal commas"), "{error}");
}

#[test]
fn a_count_with_no_bytes_behind_it_is_refused() {
    let mut bytes = to_binary(&sample(), Flavour::Deflated);
    let count = bytes.windows(8).position(|window| window == b"Vertices").unwrap() + 9;
    bytes[count..][..4].copy_from_slice(&u32::MAX.to_le_bytes());
    assert!(refusal(&bytes, &ReadOptions::default()).to_string().contains("declares 4294967295 numbers"));
}

#[test]
fn each_limit_is_enforced() {
    let (text, binary) = (sample().into_bytes(), to_binary(&sample(), Flavour::Deflated));
    for (limit, bytes) in [(Limit::Depth, &text), (Limit::Inflated, &binary), (Limit::Keys, &text)] {
        let error = refusal(bytes, &ReadOptions { limits: Limits::default().with(limit, 2), ..Default::default() });
        assert!(matches!(error.cause, Cause::PastLimit { limit: found, .. } if found == limit), "{error}");
    }
    let endless_spin = sample().replace("a: 1.0,2.0", "a: 1.0,2e20");
    assert!(matches!(refusal(endless_spin.as_bytes(), &ReadOptions::default()).cause, Cause::PastLimit { .. }));
}

#[test]
fn an_import_can_be_cancelled() {
    let progress = Progress::new(|done| if done > 0.5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) });
    assert!(matches!(
        refusal(sample().as_bytes(), &ReadOptions { progress, ..Default::default() }).cause,
        Cause::Cancelled
    ));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whatever_loads_after_corruption_is_valid(form in 0..4, edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4)) {
        let text = if form < 2 { sample() } else { VERSION_6.into() };
        let mut bytes = if form % 2 == 0 { to_binary(&text, Flavour::Plain) } else { text.into_bytes() };
        for (place, byte) in edits {
            let place = place.index(bytes.len());
            bytes[place] = if form % 2 == 0 { byte } else { b"0123456789-e.,{}:\" "[usize::from(byte) % 19] };
        }
        let options = ReadOptions { limits: Limits::default().with(Limit::Keys, 100_000), ..Default::default() };
        if let Ok(scene) = kugutsu_fbx::read(&bytes, &options) {
            scene.check().unwrap();
            let model = Model::new(scene);
            let pose = model.clips.first().map_or_else(|| Pose::new(&model), |clip| Pose::at(&model, clip, 0.3));
            model.instances().for_each(|(node, _)| Deformer::default().deform(&model, &pose, node, &mut Vec::new()));
        }
    }
}

#[test]
fn zeros_in_place_of_records_are_an_error() {
    let whole = to_binary(&sample(), Flavour::Plain);
    for share in [2, 4, 6, 8] {
        let mut bytes = whole.clone();
        bytes[whole.len() * share / 10..].fill(0);
        refusal(&bytes, &ReadOptions::default());
    }
}

#[test]
fn decimal_commas_in_an_array_are_named() {
    let text = sample().replace("a: 0,0,0, 1,0,0,", "a: 0,5,0,0, 1,25,0,0,");
    assert!(refusal(text.as_bytes(), &ReadOptions::default()).to_string().contains("decimal commas"));
}

#[test]
fn damaged_keys_and_uvs_are_mended_with_a_warning() {
    let mut file = File::new();
    let (model, _) = file.mesh(0, "m", "", &(TRIANGLE.to_owned() + &layer("UV", "", "AllSame", "UV: *2 { a: NaN,0 }")));
    let (_, layer) = file.take("take", 0.0, 2.0);
    let keys = curve(&[(0.0, 5.0), (1.0, f32::NAN), (2.0, 7.0), (3.0, 9.0)], LINEAR, [0.0; 3]);
    file.animate(layer, model, "Lcl Translation", "Y", &keys.replace(",9.0", ""));
    let model = file.load();
    assert_eq!(model.warnings.iter().map(|it| it.object.as_str()).collect::<Vec<_>>(), ["", "m"]);
    assert_near(posed(&model, &Pose::at(&model, &model.clips[0], 1.5), "m")[0], [0.0, 6.0, 0.0]);
}
