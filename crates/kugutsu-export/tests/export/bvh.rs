use crate::*;
use glam::Quat;
use kugutsu_core::{Limit, Limits};
use kugutsu_export::{ExportError, bvh};
use std::f32::consts::FRAC_PI_2;

fn write(scene: &Scene, limits: Limits) -> Result<String, ExportError> {
    let mut text = Vec::new();
    bvh::write(scene, scene.clips.first(), &limits, &mut text)?;
    Ok(String::from_utf8(text).unwrap())
}

/// Plays a file, and gives each joint's position on one frame.
fn positions(text: &str, frame: usize) -> Vec<f32> {
    let (hierarchy, motion) = text.split_once("MOTION\n").unwrap();
    let number = |word: &str| word.parse::<f32>().unwrap();
    let mut values = motion.lines().nth(2 + frame).unwrap().split(' ').map(number);
    let (mut stack, mut offset, mut positions) = (vec![Mat4::IDENTITY], Vec3::ZERO, Vec::new());
    for line in hierarchy.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["{"] => stack.push(stack[stack.len() - 1]),
            ["}"] => _ = stack.pop(),
            ["OFFSET", x, y, z] => offset = Vec3::from([x, y, z].map(number)),
            ["CHANNELS", _, ref channels @ ..] => {
                let mut turn = Quat::IDENTITY;
                for (channel, value) in channels.iter().zip(&mut values) {
                    let axis = usize::from(channel.as_bytes()[0] - b'X');
                    match channel.ends_with("position") {
                        true => offset[axis] = value,
                        false => turn *= Quat::from_axis_angle(Vec3::AXES[axis], value.to_radians()),
                    }
                }
                let world = stack.last_mut().unwrap();
                *world *= Mat4::from_rotation_translation(turn, offset);
                positions.extend(world.w_axis.truncate().to_array());
            }
            _ => {}
        }
    }
    assert_eq!((stack.len(), values.next()), (1, None));
    positions
}

/// An arm that points along +Y from (0, 0, 3), because its shoulder rests a quarter turn about Z.
fn arm() -> Scene {
    let rig = Node { transform: Transform::from_translation(Vec3::Z * 3.0), ..node("Rig", None) };
    let mut nodes = vec![rig, joint("Upper arm", Some(0), Vec3::ZERO), joint("Elbow", Some(1), Vec3::X)];
    nodes.push(joint("Hand", Some(2), Vec3::X));
    nodes[1].transform.rotation = Quat::from_rotation_z(FRAC_PI_2);
    Scene { nodes, ..Scene::default() }
}

#[test]
fn joints_land_where_the_clip_puts_them() {
    let mut scene = arm();
    add_clip(&mut scene, "Bend", 2, |it| {
        it.rotation = [(0.0, Quat::IDENTITY), (2.0, Quat::from_rotation_y(FRAC_PI_2))].into_iter().collect()
    });
    let text = write(&scene, Limits::default()).unwrap();
    assert!(text.starts_with("HIERARCHY\nROOT Upper_arm\n") && text.contains("Frames: 61\nFrame Time: 0.033333333\n"));
    assert_eq!(text.matches("Xposition").count(), 1);
    assert_near(&positions(&text, 0), &[0.0, 0.0, 3.0, 0.0, 1.0, 3.0, 0.0, 2.0, 3.0]);
    assert_near(&positions(&text, 60), &[0.0, 0.0, 3.0, 0.0, 1.0, 3.0, 0.0, 1.0, 2.0]);
}

#[test]
fn scale_becomes_position_channels() {
    let mut scene = arm();
    add_clip(&mut scene, "Grow", 1, |it| it.scale = [(0.0, Vec3::ONE), (2.0, Vec3::splat(3.0))].into_iter().collect());
    assert_near(&positions(&write(&scene, Limits::default()).unwrap(), 30)[3..], &[0.0, 2.0, 3.0, 0.0, 4.0, 3.0]);
}

#[test]
fn angles_do_not_wrap_around() {
    let mut scene = arm();
    let turn = |step: u8| (f32::from(step) / 2.0, Quat::from_rotation_z(f32::from(step) * FRAC_PI_2));
    add_clip(&mut scene, "Spin", 3, |it| it.rotation = (0..=4).map(turn).collect());
    let text = write(&scene, Limits::default()).unwrap();
    let last: Vec<f32> = text.lines().last().unwrap().split(' ').map(|word| word.parse().unwrap()).collect();
    assert_near(&last[9..], &[360.0, 0.0, 0.0]);
}

#[test]
fn several_skeletons_share_one_root() {
    let scene = Scene { nodes: vec![joint("A", None, Vec3::X), joint("A", None, Vec3::Y)], ..Scene::default() };
    let text = write(&scene, Limits::default()).unwrap();
    assert!(text.matches("ROOT").count() == 1 && text.contains("JOINT A_2\n") && text.contains("Frames: 1\n"));
    assert_near(&positions(&text, 0)[3..], &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn no_skeleton_and_too_many_frames_are_refused() {
    assert!(matches!(write(&tile(), Limits::default()), Err(ExportError::NoSkeleton)));
    let mut scene = arm();
    add_clip(&mut scene, "Long", 1, |it| it.scale.push(0.0, Vec3::ONE));
    assert!(matches!(write(&scene, Limits::default().with(Limit::Keys, 100)), Err(ExportError::PastLimit(_))));
}
