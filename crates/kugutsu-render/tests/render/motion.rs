//! Frame sequences, GIFs and contact sheets.

use crate::stage::*;
use glam::Vec3;
use kugutsu_core::animation::{Clip, NodeTracks, Track, Tracks};
use kugutsu_core::scene::*;
use kugutsu_core::{Limit, Limits};
use kugutsu_render::*;

/// A red unit square that slides 3 to the right in `duration`, at 10 frames a second.
fn slider(duration: f32) -> Scene {
    let mut scene = scene_of([(rectangle([0.0; 2], [1.0; 2], 0.0), unlit([1.0, 0.0, 0.0]))]);
    let translation = Track { times: vec![0.0, duration], values: vec![Vec3::ZERO, Vec3::X * 3.0] };
    let nodes = vec![NodeTracks { translation, ..NodeTracks::new(Id::new(0)) }];
    scene.clips.push(Clip::new(&Tracks { nodes, frame_rate: 10.0, ..Tracks::new("slide", duration) }));
    scene
}

fn shot() -> Shot {
    Shot { size: [100, 40], angle: Some(Angle::FRONT), ..Shot::default() }
}

const PLAY: Motion = Motion { clip: Some(Id::new(0)), time: None, turntable: false, fps: None };

fn frames(scene: Scene, shot: &Shot, motion: Motion) -> Vec<Bitmap> {
    with_renderer(scene, |cpu| shot.frames(cpu, &motion).unwrap().map(Result::unwrap).collect())
}

/// Each frame as a player shows it, with its delay.
fn play_gif(scene: Scene, shot: &Shot, motion: Motion) -> Vec<(Bitmap, u16)> {
    let mut file = Vec::new();
    with_renderer(scene, |cpu| shot.gif(cpu, &motion, &mut file).unwrap());
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(&file[..]).unwrap();
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    let (mut screen, mut shown) = (Bitmap::from_fn(shot.size[0], shot.size[1], |_, _| [0; 4]), Vec::new());
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let [left, top, width] = [frame.left, frame.top, frame.width].map(usize::from);
        for (at, pixel) in frame.buffer.as_chunks::<4>().0.iter().enumerate().filter(|(_, pixel)| pixel[3] > 0) {
            screen.pixels[(top + at / width) * shot.size[0] as usize + left + at % width] = *pixel;
        }
        shown.push((screen.clone(), frame.delay));
        if frame.dispose == gif::DisposalMethod::Background {
            screen.pixels.fill([0; 4]);
        }
    }
    shown
}

#[test]
fn one_camera_holds_the_whole_clip() {
    // The square's path is 4 wide, and gets 92 pixels.
    let all = frames(slider(1.0), &shot(), PLAY);
    assert_eq!(all.len(), 11);
    assert_eq!([0, 10].map(|frame| extent(&all[frame])), [[4, 8, 27, 32], [73, 8, 96, 32]]);
}

#[test]
fn a_turntable_goes_round_once_and_stays_in_the_picture() {
    let mut scene = slider(1.0);
    scene.materials[0].double_sided = true;
    add(&mut scene, rectangle([1.0, 0.0], [2.0, 1.0], 0.0), Material { double_sided: true, ..unlit([0.0, 1.0, 0.0]) });
    let all = frames(scene, &shot(), Motion { turntable: true, fps: Some(2.0), ..Motion::default() });
    assert_eq!(all.len(), 8);
    assert_eq!([0, 4].map(|frame| [all[frame].at(45, 20), all[frame].at(55, 20)]), [[RED, GREEN], [GREEN, RED]]);
    assert!(all.iter().map(extent).all(|[left, top, right, bottom]| left > 0 && top > 0 && right < 100 && bottom < 40));
}

#[test]
fn a_gif_plays_the_clip_in_its_own_time() {
    let motion = Motion { fps: Some(30.0), ..PLAY };
    let shown = play_gif(slider(1.0), &shot(), motion);
    assert_eq!((shown.len(), shown.iter().map(|(_, delay)| delay).sum::<u16>()), (30, 100));
    for (frame, (picture, _)) in shown.iter().enumerate() {
        // The last frame is at 29/30 s, so the path is 3.9 wide.
        let middle = (4.0 + (0.5 + 0.1 * frame as f32) * 92.0 / 3.9) as u32;
        let [left, _, right, _] = extent(picture);
        assert_near(picture.at(middle, 20), RED);
        assert!((middle - 13..=middle - 10).contains(&left) && (middle + 11..=middle + 14).contains(&right), "{frame}");
    }
}

#[test]
fn a_clear_gif_leaves_no_trail() {
    let shown = play_gif(slider(1.0), &Shot { background: [0; 4], ..shot() }, PLAY);
    let alphas = |(picture, _): &(Bitmap, u16)| [picture.at(10, 20)[3], picture.at(90, 20)[3]];
    assert_eq!([alphas(&shown[0]), alphas(&shown[24])], [[255, 0], [0, 255]]);
}

#[test]
fn a_long_clip_makes_a_gif_of_fewer_frames_a_second() {
    let shown = play_gif(slider(3000.0), &Shot { size: [8, 4], ..shot() }, PLAY);
    assert_eq!((shown.len(), shown[0].1), (750, 400));
}

#[test]
fn nothing_moving_is_one_frame() {
    assert_eq!(frames(slider(1.0), &shot(), Motion { time: Some(0.5), ..PLAY }).len(), 1);
    assert_eq!(play_gif(Scene::default(), &shot(), Motion::default()).len(), 1);
}

#[test]
fn a_rate_that_cannot_be_met_is_refused() {
    for fps in [0.0, -1.0, f32::NAN, 1e9] {
        let motion = Motion { fps: Some(fps), ..PLAY };
        let message = with_renderer(slider(1.0), |cpu| shot().frames(cpu, &motion).err().unwrap().to_string());
        assert!(message.contains("frames a second"), "{message}");
    }
}

#[test]
fn a_sheet_lays_out_pictures_over_their_captions() {
    let mut sheet = Sheet::default();
    for (caption, color) in [("", RED), ("一", GREEN), ("a name that is far too long\n", BLUE)] {
        sheet.add(caption, Bitmap::from_fn(40, 10, |_, _| color));
    }
    let picture = sheet.picture(&Limits::default()).unwrap();
    assert_eq!((picture.width, picture.height), (2 + 2 * 42, 2 + 2 * 34));
    assert_eq!([(2, 2), (83, 11), (2, 36)].map(|(x, y)| picture.at(x, y)), [RED, GREEN, BLUE]);
    // The character for "one" is a single level stroke.
    let ink = |left: u32, y: u32| (left..left + 40).filter(|&x| picture.at(x, y)[0] > 200).count();
    assert_eq!((12..34).filter(|&y| ink(44, y) > 10).count(), 1);
    assert!((12..34).all(|y| ink(2, y) == 0) && (46..68).all(|y| ink(44, y) == 0) && (46..68).any(|y| ink(2, y) > 0));
    assert!(sheet.picture(&Limits::default().with(Limit::PicturePixels, 6000)).is_err());
}

#[test]
fn a_sheet_of_clips_names_each() {
    let sheet = with_renderer(slider(1.5), |cpu| shot().clip_sheet(cpu).unwrap());
    assert_eq!(sheet.pictures.iter().map(|(caption, _)| caption).collect::<Vec<_>>(), ["slide 1.50 s"]);
    assert!(with_renderer(Scene::default(), |cpu| shot().clip_sheet(cpu).is_err()));
}
