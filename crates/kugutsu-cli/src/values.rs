//! Parsers for the values of options. Each error says what a good value looks like.

use kugutsu::edit::Cut;
use kugutsu::render::Angle;
use kugutsu::{Encoding, Limit};
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

type Parsed<T> = Result<T, String>;

/// Each unit's symbol and name, and its length in metres.
pub const UNITS: [(&str, &str, f64); 8] = [
    ("mm", "millimetres", 0.001),
    ("cm", "centimetres", 0.01),
    ("dm", "decimetres", 0.1),
    ("m", "metres", 1.0),
    ("km", "kilometres", 1000.0),
    ("in", "inches", 0.0254),
    ("ft", "feet", 0.3048),
    ("yd", "yards", 0.9144),
];

fn one_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().collect::<Vec<_>>().join(", ")
}

pub fn threads(text: &str) -> Parsed<NonZeroUsize> {
    text.parse().ok().filter(|count: &NonZeroUsize| count.get() <= 1024).ok_or("expected 1 to 1024".into())
}

pub fn count(text: &str) -> Parsed<NonZeroUsize> {
    text.parse().map_err(|_| "expected 1 or more".into())
}

pub fn positive(text: &str) -> Parsed<f64> {
    text.parse().ok().filter(|it: &f64| *it > 0.0 && (*it as f32).is_normal()).ok_or("expected a number above 0".into())
}

pub fn finite(text: &str) -> Parsed<f32> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite()).ok_or("expected a number".into())
}

/// Metres per unit.
pub fn unit(text: &str) -> Parsed<f64> {
    let word = text.to_lowercase().replace("meter", "metre").replace("foot", "feet");
    let is_meant = |symbol: &str, name: &str| word == symbol || (word.len() > 3 && name.starts_with(&word));
    let named = UNITS.iter().find(|(symbol, name, _)| is_meant(symbol, name)).map(|unit| unit.2);
    let symbols = || one_of(UNITS.map(|unit| unit.0));
    named.or(positive(text).ok()).ok_or_else(|| format!("expected one of {}, or a length in metres", symbols()))
}

pub fn encoding(label: &str) -> Parsed<&'static Encoding> {
    let known = Encoding::for_label_no_replacement(label.as_bytes());
    known.ok_or("expected a label such as utf-8, shift_jis, gbk, big5, euc-kr or windows-1252".into())
}

pub fn limit(text: &str) -> Parsed<(Limit, u64)> {
    let names = one_of(Limit::ALL.map(Limit::name));
    let expected = || format!("expected NAME=N, with a whole number N and one of {names}");
    let (name, value) = text.split_once('=').ok_or_else(expected)?;
    Limit::ALL.into_iter().find(|limit| limit.name() == name).zip(value.parse().ok()).ok_or_else(expected)
}

/// `10-45`. Either may be negative.
pub fn frames(text: &str) -> Parsed<RangeInclusive<i64>> {
    let split = |(at, _): (usize, &str)| Some(text[..at].parse().ok()?..=text[at + 1..].parse().ok()?);
    let range = text.match_indices('-').find_map(split).filter(|range| !range.is_empty());
    range.ok_or("expected the first and the last frame, such as 10-45".into())
}

pub fn cut(text: &str) -> Parsed<Cut> {
    let (name, range) = pair(text).map_err(|_| "expected NAME=FIRST-LAST, such as walk=10-45")?;
    Ok(Cut { name, frames: frames(&range)? })
}

pub fn pair(text: &str) -> Parsed<(String, String)> {
    let pair = text.rsplit_once('=').filter(|(before, after)| !before.is_empty() && !after.is_empty());
    pair.map(|(before, after)| (before.into(), after.into())).ok_or("expected OLD=NEW".into())
}

/// `640x480`, or `512` for a square.
pub fn size(text: &str) -> Parsed<[u32; 2]> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |text: &str| text.parse().ok().filter(|&pixels| pixels > 0);
    side(width).zip(side(height)).map(Into::into).ok_or("expected WIDTHxHEIGHT, such as 640x480".into())
}

pub fn angle(text: &str) -> Parsed<Angle> {
    let (yaw, pitch) = text.split_once(',').unwrap_or((text, "0"));
    let degrees = finite(yaw).ok().zip(finite(pitch).ok()).filter(|(_, pitch)| pitch.abs() <= 90.0);
    Angle::preset(text).or(degrees.map(|(yaw, pitch)| Angle::new(yaw, pitch))).ok_or_else(|| {
        format!("expected YAW,PITCH in degrees, or one of {}", one_of(Angle::PRESETS.map(|(name, _)| name)))
    })
}

/// sRGB and alpha, from a name or from hexadecimal.
pub fn color(text: &str) -> Parsed<[u8; 4]> {
    let digits = match &*text.to_lowercase() {
        "transparent" | "none" => "00000000".into(),
        "white" => "ffffff".into(),
        "black" => "000000".into(),
        "grey" | "gray" => "808080".into(),
        other => other.trim_start_matches('#').to_owned(),
    };
    let digits = match digits.len() {
        3 => digits.chars().flat_map(|digit| [digit; 2]).collect::<String>() + "ff",
        6 => digits + "ff",
        _ => digits,
    };
    let packed = u32::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 8);
    packed.map(u32::to_be_bytes).ok_or("expected RRGGBB, RRGGBBAA, white, grey, black or transparent".into())
}
