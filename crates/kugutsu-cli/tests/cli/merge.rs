//! `--clips`, and the options that edit clips.

use crate::fixtures::{Download, tile, walker};
use crate::glb::Glb;
use crate::sandbox::{PROGRAM, Ran, Sandbox, assert_near};
use kugutsu::animation::Pose;
use kugutsu::glam::{Vec3, vec3};
use kugutsu::scene::{Node, NodeId, Role};
use std::path::PathBuf;

fn mixamo() -> Sandbox {
    let run = Download { prefix: "mixamorig1:", centimetres_per_unit: 100.0, z_up: true, legs: 1.0, travel: Some(5.0) };
    let hero = Download { prefix: "", centimetres_per_unit: 2.54, legs: 0.6, ..Download::STANDING };
    Sandbox::new()
        .with("hero.fbx", hero.fbx())
        .with("moves/Walking.fbx", walker())
        .with("moves/Fast Run.fbx", run.fbx())
}

#[test]
fn mixamo_downloads_merge_across_units_axes_prefixes_and_proportions() {
    let sandbox = mixamo();
    let ran = sandbox.ok("convert hero.fbx --clips moves -o hero.glb");
    assert_eq!(ran.err.matches("travel is scaled by 0.600").count(), 2, "{ran:?}");
    let glb = Glb::new(&sandbox.read("hero.glb"));
    assert_eq!(glb.names("animations"), ["Fast Run", "Walking"]);
    for (clip, travel) in [("Walking", 1.2), ("Fast Run", 3.0)] {
        assert_near(glb.place("LeftFoot", clip, 0.0), vec3(0.06, 0.0, 0.0));
        assert_near(glb.place("LeftFoot", clip, 2.0 / 3.0), vec3(0.06, 0.3, travel * 2.0 / 3.0 + 0.6 * 0.866));
        assert_near(glb.place("LeftFoot", clip, 1.0), vec3(0.06, 0.6, travel + 0.6));
        assert_near(glb.place("RightFoot", clip, 1.0), vec3(-0.06, 0.0, travel));
    }
}

#[test]
fn the_model_among_its_clips_is_passed_over_and_its_own_take_gets_its_name() {
    let sandbox = Sandbox::new().with("walk.fbx", walker());
    assert_eq!(sandbox.ok("convert walk.fbx --clips ./walk.fbx -o out.glb").err, "");
    assert_eq!(Glb::new(&sandbox.read("out.glb")).names("animations"), ["walk"]);
}

#[test]
fn clips_that_cannot_be_merged_are_an_error_that_names_their_file() {
    let sandbox = mixamo().with("tile.mqo", tile(""));
    let refused = |line: &str, words| sandbox.run(&format!("convert {line} -o out.glb")).assert_refused(1, words);
    refused("tile.mqo --clips moves/Walking.fbx", "Walking.fbx: nothing that it animates is in the model");
    refused("hero.fbx --clips tile.mqo", "tile.mqo: it has no animation");
    refused("hero.fbx --clips lost.fbx", "lost.fbx: ");
    assert!(!sandbox.path("out.glb").exists());
}

#[test]
fn clips_are_selected_renamed_split_trimmed_and_held_in_place() {
    let sandbox = Sandbox::with_puppet().with("walk.fbx", walker());
    let convert = |line: &str| {
        sandbox.ok(&format!("convert {line} -o out.glb"));
        Glb::new(&sandbox.read("out.glb"))
    };
    assert_eq!(
        convert("puppet.fbx --clip dance --clip wave --rename dance=Walk").names("animations"),
        ["Walk", "Wave"]
    );

    let glb = convert("walk.fbx --split start=0-10,rest=10-30");
    assert_eq!(glb.names("animations"), ["start", "rest"]);
    assert_near(glb.place("Hips", "rest", 0.0), vec3(0.0, 1.0, 2.0 / 3.0));
    assert_eq!(convert("walk.fbx --split start=0-10,rest=10-30 --clip rest").names("animations"), ["rest"]);

    let glb = convert("walk.fbx --trim 15-30 --rename 1=half --in-place");
    assert_eq!(glb.duration("half"), 0.5);
    assert_near(glb.place("LeftFoot", "half", 0.5), vec3(0.1, 1.0, 2.0));

    let glb = convert("walk.fbx --time 1");
    assert!(glb.names("animations").is_empty());
    assert_near(glb.world("LeftFoot", None, 0.0).w_axis.truncate(), vec3(0.1, 1.0, 3.0));
}

#[test]
#[ignore = "needs KUGUTSU_MODELS"]
fn a_real_character_plays_each_clip_as_its_own_file_does() {
    let models = PathBuf::from(std::env::var_os("KUGUTSU_MODELS").expect("KUGUTSU_MODELS is not set"));
    let file =
        |name: &str| models.join("fbx/guillaumeblanc+ozz-animation/media/fbx/pab").join(name).with_extension("fbx");
    let (sandbox, clips) = (Sandbox::new(), ["walk", "jog", "run"]);
    let mut command = sandbox.command(PROGRAM);
    command.args(["convert", "-o", "out.glb"]).arg(file("arnaud")).arg("--clips").args(clips.map(file));
    let ran = Ran::from(command.output().unwrap());
    assert_eq!(ran.status, Some(0), "{ran:#?}");

    let glb = Glb::new(&sandbox.read("out.glb"));
    // The clips' files also have the tips of the fingers, toes and head.
    let is_shared = |node: &Node| node.role == Role::Joint && !node.name.ends_with("Nub");
    let (mut compared, mut worst) = (0, 0.0_f32);
    for name in clips {
        let own = kugutsu::load(file(name)).unwrap();
        let clip = &own[own.default_clip().unwrap()];
        assert!((glb.duration(name) - clip.duration()).abs() < 1e-4);
        for time in (0..=13).map(|step| clip.duration() * step as f32 / 13.0) {
            let pose = Pose::at(&own, clip, time);
            for (index, joint) in own.nodes.iter().enumerate().filter(|(_, node)| is_shared(node)) {
                let (expected, actual) = (pose.world(NodeId::new(index)), glb.world(&joint.name, Some(name), time));
                // Points 10 cm along its axes show the joint's rotation too.
                for point in [Vec3::ZERO, Vec3::X * 0.1, Vec3::Y * 0.1] {
                    worst = worst.max(expected.transform_point3(point).distance(actual.transform_point3(point)));
                }
                compared += 1;
            }
        }
    }
    println!("{compared} joint poses, at worst {worst} m apart");
    assert!(compared > 2000 && worst < 1e-3, "{compared} joint poses, at worst {worst} m apart");
}
