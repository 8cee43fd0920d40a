//! Clips and time. The sample's Wave has 48 frames, its Walk 24 and its Dance 60, at 24 to the second.

use crate::{Session, changed_pixels};
use eframe::egui::Key;
use egui_kittest::kittest::Queryable;

#[test]
#[ignore = "needs a graphics driver"]
fn it_plays_at_once_and_is_idle_when_paused() {
    let mut session = Session::new();
    let before = session.picture();
    assert!(session.window.try_run().is_err(), "playing asks for frame after frame");
    assert!(changed_pixels(&before, &session.picture()) > 200);

    session.click("Play or pause");
    session.window.remove_cursor();
    session.window.run_steps(20);
    let paused = session.picture();
    session.window.step();
    assert_eq!(changed_pixels(&paused, &session.picture()), 0);
    let wakes_after = session.window.output().viewport_output.values().map(|it| it.repaint_delay).min();
    assert_eq!(wakes_after, Some(std::time::Duration::MAX));
}

#[test]
#[ignore = "needs a graphics driver"]
fn steps_scrubs_and_changes_clip() {
    let mut session = Session::paused();
    session.click("Next frame");
    session.press(Key::Period);
    session.assert_shows("0.08 s  ·  frame 2 of 48");
    (0..3).for_each(|_| session.press(Key::Comma));
    session.assert_shows("frame 48 of 48");
    session.click("Time");
    session.assert_shows("frame 24 of 48");
    session.press(Key::ArrowDown);
    session.assert_shows("frame 0 of 24");
    session.window.get_by_label_contains("Dance").click();
    session.settle();
    session.assert_shows(" of 60");
    session.click("Default pose");
    assert!(!session.shows(" of 60"));
}

#[test]
#[ignore = "needs a graphics driver"]
fn without_looping_it_stops_at_the_end_sooner_when_faster() {
    let mut session = Session::paused();
    session.click("Loop");
    (0..3).for_each(|_| session.press(Key::CloseBracket));
    session.press(Key::Space);
    // Two seconds at four times the speed are ten steps.
    session.window.run_steps(10);
    session.assert_shows("2.00 s  ·  frame 48 of 48");
    session.press(Key::Space);
    assert!(!session.shows("frame 48 of 48"), "playing again starts over");
}
