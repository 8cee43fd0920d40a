use crate::file::*;
use kugutsu_core::Model;
use kugutsu_core::animation::Pose;
use kugutsu_core::glam::Vec3;
use kugutsu_core::scene::Id;

/// A unit triangle with one curve, in a take from 0 to `stop`.
fn animated(list: &str, property: &str, axis: &str, curve: &str, stop: f64) -> Model {
    let mut file = File::new();
    let (model, _) = file.mesh(0, "m", list, TRIANGLE);
    let (_, layer) = file.take("take", 0.0, stop);
    file.animate(layer, model, property, axis, curve);
    file.load()
}

fn tip(model: &Model, time: f32) -> Vec3 {
    posed(model, &Pose::at(model, &model.clips[0], time), "m")[1]
}

/// Checks the height that `curve` gives at each time, to 0.05% of the triangle's size.
#[track_caller]
fn assert_heights(curve: &str, expected: impl IntoIterator<Item = (f32, f32)>) {
    let model = animated("", "Lcl Translation", "Y", curve, 4.0);
    for (time, height) in expected {
        assert!((tip(&model, time).y - height).abs() < 7e-4, "{} at {time} s is not {height}", tip(&model, time).y);
    }
}

#[test]
fn a_cubic_is_followed_between_frames() {
    // Slopes of 0 and 3 make the span t³.
    let times = (0..=97).map(|step| step as f32 / 97.0);
    assert_heights(&curve(&[(0.0, 0.0), (1.0, 1.0)], CUBIC_USER, [0.0, 3.0, 0.0]), times.map(|t| (t, t * t * t)));
}

#[test]
fn weighted_handles_stretch_time() {
    // With flat handles of length 0.8 and 0.2, the middle of the Bézier lies at (3 * 0.8 + 3 * 0.8 + 1) / 8.
    let weights = f32::from_bits(2000 << 16 | 8000);
    assert_heights(&curve(&[(0.0, 0.0), (1.0, 1.0)], CUBIC_USER | 0x300_0000, [0.0, 0.0, weights]), [(0.725, 0.5)]);
}

#[test]
fn automatic_tcb_and_clamped_slopes_are_worked_out() {
    // The middle of a span is the mean of its ends plus an eighth of the difference of its slopes.
    let keys = [(0.0, 0.0), (1.0, 1.0), (2.0, 4.0), (3.0, 4.0)];
    assert_heights(&curve(&keys, 0x108, [0.0; 3]), [(1.5, 2.5 + (2.0 - 1.5) / 8.0)]);
    assert_heights(&curve(&keys, 0x208, [0.5, 0.0, 0.0]), [(1.5, 2.5 + (1.0 - 0.75) / 8.0)]);
    assert_heights(&curve(&keys, 0x6108, [0.0; 3]), [(1.5, 2.5 + 2.0 / 8.0), (2.5, 4.0)]);
}

#[test]
fn steps_stay_sharp() {
    let keys = [(0.0, 0.0), (1.0, 5.0), (2.0, 9.0)];
    assert_heights(&curve(&keys, CONSTANT, [0.0; 3]), [(0.99999, 0.0), (1.0, 5.0), (1.99999, 5.0)]);
    assert_heights(&curve(&keys, CONSTANT | 0x100, [0.0; 3]), [(0.0, 0.0), (0.00001, 5.0), (1.0, 5.0), (1.00001, 9.0)]);
}

#[test]
fn curves_extrapolate_on_both_sides() {
    let cases = [
        ("C", -1, 1.0, 3.0),
        ("K", -1, 0.5, 5.5),
        ("R", -1, 2.5, 1.5),
        ("M", -1, 1.5, 1.5),
        ("A", -1, 0.5, 5.5),
        ("A", 1, 0.5, 5.0),
    ];
    for (mode, count, before, after) in cases {
        let beyond =
            ["Pre", "Post"].map(|side| format!("{side}-Extrapolation: {{\nType: {mode}\nRepetition: {count}\n}}\n"));
        assert_heights(
            &(curve(&[(1.0, 1.0), (2.0, 3.0)], LINEAR, [0.0; 3]) + &beyond.concat()),
            [(0.75, before), (3.25, after)],
        );
    }
}

#[test]
fn full_turns_between_distant_keys_are_kept_about_a_pivot() {
    let model = animated(
        "RotationPivot=0.5,0,0",
        "Lcl Rotation",
        "Z",
        &curve(&[(0.0, 0.0), (1.0, 1440.0)], LINEAR, [0.0; 3]),
        1.0,
    );
    for time in (0..50).map(|step| step as f32 / 49.0) {
        let (sin, cos) = (time * 1440.0).to_radians().sin_cos();
        assert!(tip(&model, time).distance(Vec3::new(0.5 + 0.5 * cos, 0.5 * sin, 0.0)) < 7e-4);
    }
}

#[test]
fn keys_on_consecutive_frames_take_the_shortest_arc() {
    let model =
        animated("", "Lcl Rotation", "Z", &curve(&[(0.0, 0.0), (0.1, 360.0), (0.2, 20.0)], LINEAR, [0.0; 3]), 0.2);
    assert_near(tip(&model, 0.05), [1.0, 0.0, 0.0]);
    assert_near(tip(&model, 0.15), Vec3::X.rotate_z(10_f32.to_radians()).into());
}

#[test]
fn memory_follows_the_keys_and_not_the_duration() {
    let model = animated("", "Lcl Translation", "Y", &curve(&[(0.0, 0.0), (1e6, 1.0)], LINEAR, [0.0; 3]), 1e6);
    assert!(model.clips[0].memory() < 1000);
    assert_near(tip(&model, 25e4), [1.0, 0.25, 0.0]);
}

#[test]
fn layers_add_or_blend_by_their_weight() {
    for (mode, height, degrees) in [(0, 4.0, 60_f32), (2, 3.5, 50.0)] {
        let mut file = File::new();
        let (model, _) = file.mesh(0, "m", "", TRIANGLE);
        let (stack, base) = file.take("take", 0.0, 1.0);
        let upper =
            file.member(stack, "AnimationLayer", "upper", "", &properties(&format!("BlendMode={mode}; Weight=25")));
        let muted = file.member(stack, "AnimationLayer", "muted", "", &properties("Mute=1"));
        for (layer, height, degrees) in [(base, 2.0, 40.0), (upper, 8.0, 80.0), (muted, 50.0, 50.0)] {
            file.animate(layer, model, "Lcl Translation", "Z", &curve(&[(0.0, height)], LINEAR, [0.0; 3]));
            file.animate(layer, model, "Lcl Rotation", "Z", &curve(&[(0.0, degrees)], LINEAR, [0.0; 3]));
        }
        assert_near(tip(&file.load(), 0.5), Vec3::X.rotate_z(degrees.to_radians()).with_z(height).into());
    }
}

#[test]
fn clips_keep_their_order_and_range_and_start_at_zero() {
    let mut file = File::new();
    let (model, _) = file.mesh(0, "m", "", TRIANGLE);
    file.take("empty", 0.0, 1.0);
    let (_, layer) = file.take("Root|Run", 2.0, 3.0);
    file.animate(layer, model, "Lcl Translation", "Y", &curve(&[(0.0, 0.0), (8.0, 8.0)], LINEAR, [0.0; 3]));
    let model = file.load();
    assert!(model.clips[0].is_empty());
    assert_eq!((model.default_clip(), model.find_clip("run")), (Some(Id::new(1)), Some(Id::new(1))));
    assert_eq!((model.clips[1].start(), model.clips[1].duration()), (2.0, 1.0));
    assert_near(posed(&model, &Pose::at(&model, &model.clips[1], 0.5), "m")[0], [0.0, 2.5, 0.0]);
}

#[test]
fn a_parents_visibility_track_reaches_its_children() {
    let mut file = File::new();
    let parent = file.node(0, "parent", "Visibility=0");
    file.node(parent, "child", "");
    let (_, layer) = file.take("blink", 0.0, 2.0);
    file.animate(layer, parent, "Visibility", "Visibility", &curve(&[(0.0, 1.0), (1.0, 0.0)], CONSTANT, [0.0; 3]));
    let model = file.load();
    let shows = |time| Pose::at(&model, &model.clips[0], time).is_visible(node(&model, "child"));
    assert_eq!([model.nodes[1].visible, shows(0.999), shows(1.0)], [false, true, false]);
}
