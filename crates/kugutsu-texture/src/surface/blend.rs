//! The blend modes of painting programs, on display values from 0 to 1.

use glam::{Vec3, Vec4};
use kugutsu_core::scene::BlendMode;

/// `top`, at `opacity`, painted over `below`. Both have straight alpha.
pub(super) fn paint(below: Vec4, top: Vec4, mode: BlendMode, opacity: f32) -> Vec4 {
    if mode == BlendMode::Replace {
        return below.lerp(top, opacity);
    }
    let (under, over, cover) = (below.truncate(), top.truncate(), top.w * opacity);
    // Where nothing lies below, there is nothing to blend with.
    let mixed = over.lerp(mix(mode, under, over).clamp(Vec3::ZERO, Vec3::ONE), below.w);
    let alpha = cover + below.w * (1.0 - cover);
    if alpha > 0.0 { under.lerp(mixed, cover / alpha).extend(alpha) } else { below }
}

fn mix(mode: BlendMode, below: Vec3, top: Vec3) -> Vec3 {
    let each = |mix: fn(f32, f32) -> f32| Vec3::from_array(std::array::from_fn(|it| mix(below[it], top[it])));
    match mode {
        BlendMode::Over | BlendMode::Replace => top,
        BlendMode::Add => below + top,
        BlendMode::Subtract => below - top,
        BlendMode::Multiply => below * top,
        BlendMode::Multiply2x => 2.0 * below * top,
        BlendMode::Divide => below / top.max(Vec3::splat(f32::EPSILON)),
        BlendMode::Darken => below.min(top),
        BlendMode::Lighten => below.max(top),
        BlendMode::DarkerColor => std::cmp::min_by(below, top, by_luminosity),
        BlendMode::LighterColor => std::cmp::max_by(below, top, by_luminosity),
        BlendMode::ColorBurn => each(burn),
        BlendMode::ColorDodge => each(dodge),
        BlendMode::LinearBurn => below + top - 1.0,
        BlendMode::Screen => below + top - below * top,
        BlendMode::Overlay => each(|b, t| hard_light(t, b)),
        BlendMode::SoftLight => each(|b, t| b + (2.0 * t - 1.0) * if t <= 0.5 { b * (1.0 - b) } else { b.sqrt() - b }),
        BlendMode::HardLight => each(hard_light),
        BlendMode::VividLight => each(|b, t| if t <= 0.5 { burn(b, 2.0 * t) } else { dodge(b, 2.0 * t - 1.0) }),
        BlendMode::LinearLight => below + 2.0 * top - 1.0,
        BlendMode::PinLight => below.min(2.0 * top).max(2.0 * top - 1.0),
        BlendMode::HardMix => each(|b, t| f32::from(b + t >= 1.0)),
        BlendMode::Difference => (below - top).abs(),
        BlendMode::Exclusion => below + top - 2.0 * below * top,
        BlendMode::Hue => with_luminosity(with_saturation(top, below), below),
        BlendMode::Saturation => with_luminosity(with_saturation(below, top), below),
        BlendMode::Color => with_luminosity(top, below),
        BlendMode::Luminosity => with_luminosity(below, top),
    }
}

fn burn(below: f32, top: f32) -> f32 {
    1.0 - (1.0 - below) / top.max(f32::EPSILON)
}

fn dodge(below: f32, top: f32) -> f32 {
    below / (1.0 - top).max(f32::EPSILON)
}

fn hard_light(below: f32, top: f32) -> f32 {
    if top <= 0.5 { 2.0 * below * top } else { 1.0 - 2.0 * (1.0 - below) * (1.0 - top) }
}

fn luminosity(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.3, 0.59, 0.11))
}

fn by_luminosity(a: &Vec3, b: &Vec3) -> std::cmp::Ordering {
    luminosity(*a).total_cmp(&luminosity(*b))
}

/// `color` as bright as `model`, and paler if it would otherwise leave the range.
fn with_luminosity(color: Vec3, model: Vec3) -> Vec3 {
    let (grey, tint) = (luminosity(model), color - luminosity(color));
    let room = |available: f32, needed: f32| if needed > available { available / needed } else { 1.0 };
    grey + tint * room(grey, -tint.min_element()).min(room(1.0 - grey, tint.max_element()))
}

fn with_saturation(color: Vec3, model: Vec3) -> Vec3 {
    let spread = |color: Vec3| color.max_element() - color.min_element();
    (color - color.min_element()) * spread(model) / spread(color).max(f32::EPSILON)
}
