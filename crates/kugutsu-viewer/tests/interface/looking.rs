//! The camera, the overlays and the side panel.

use crate::{Session, changed_pixels};
use eframe::egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, TouchPhase, vec2};
use egui_kittest::kittest::Queryable;
use kugutsu::render::Angle;

fn drag(session: &mut Session, button: PointerButton) {
    let from = session.window.get_by_label("Model").rect().center();
    let to = from + vec2(100.0, 20.0);
    let press = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
    for event in [Event::PointerMoved(from), press(from, true), Event::PointerMoved(to), press(to, false)] {
        session.window.event(event);
    }
    session.settle();
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_mouse_and_keys_move_the_camera() {
    let mut session = Session::paused();
    session.press(Key::Num1);
    let front = *session.viewer().camera();
    assert_eq!(front.angle, Angle::FRONT);

    drag(&mut session, PointerButton::Secondary);
    let moved = session.viewer().camera().target - front.target;
    assert!(moved.x < 0.0 && moved.y > 0.0 && moved.z == 0.0, "the model follows the pointer: {moved}");
    let (unit, phase) = (MouseWheelUnit::Point, TouchPhase::Move);
    session.window.event(Event::MouseWheel {
        unit,
        phase,
        source: eframe::egui::MouseWheelSource::Trackpad,
        delta: vec2(0.0, 100.0),
        modifiers: Modifiers::NONE,
    });
    session.window.run_steps(20);
    assert!(session.viewer().camera().distance < front.distance * 0.9);
    session.press(Key::F);
    assert_eq!(*session.viewer().camera(), front);

    drag(&mut session, PointerButton::Primary);
    let angle = session.viewer().camera().angle;
    assert!(angle.yaw < 0.0 && angle.pitch > 0.0, "{angle:?}");
    session.click("Camera");
    session.window.get_by_label_contains("Top").click();
    session.settle();
    assert_eq!(session.viewer().camera().angle, Angle::new(0.0, 90.0));
}

#[test]
#[ignore = "needs a graphics driver"]
fn each_switch_changes_the_picture_and_changes_it_back() {
    let mut session = Session::paused();
    let plain = session.picture();
    for key in [Key::S, Key::W, Key::N, Key::U, Key::G, Key::A, Key::B, Key::O] {
        session.press(key);
        assert!(changed_pixels(&plain, &session.picture()) > 100, "{key:?}");
        session.press(key);
        assert_eq!(changed_pixels(&plain, &session.picture()), 0, "{key:?}");
    }
    session.press(Key::H);
    session.assert_shows("Previous clip");
    session.press(Key::Escape);
    assert!(!session.shows("Previous clip"));
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_side_panel_shapes_hides_and_describes() {
    let mut session = Session::paused();
    session.press(Key::G);
    let plain = session.picture();
    session.click("Shapes");
    session.window.get_by_role_and_label(eframe::egui::accesskit::Role::Slider, "Fib").click();
    session.settle();
    assert!(changed_pixels(&plain, &session.picture()) > 20);
    session.click("Reset all");
    assert_eq!(changed_pixels(&plain, &session.picture()), 0);

    session.click("Scene");
    let toggle_all = |session: &mut Session| {
        session.window.get_all_by_label_contains("Show ").last().unwrap().click();
        session.settle();
    };
    toggle_all(&mut session);
    assert!(changed_pixels(&plain, &session.picture()) > 5000);
    toggle_all(&mut session);
    assert_eq!(changed_pixels(&plain, &session.picture()), 0);

    session.click("Materials");
    session.assert_shows("base-color, 512 × 512");
    session.click("Info");
    session.assert_shows("binary FBX");
    session.assert_shows("1 of 1 found");
}
