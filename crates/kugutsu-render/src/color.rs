//! Between 8-bit sRGB and linear light, by table.

use glam::Vec4;
use kugutsu_core::scene::{linear_to_srgb, srgb_to_linear};
use std::sync::LazyLock;

/// Fine enough that every 8-bit value comes back as it was.
const LEVELS: usize = 8192;

/// The nearest whole numbers, for values from 0 to 2²³. Casts cost several times as much.
#[inline]
pub(crate) fn rounded(values: Vec4) -> [u32; 4] {
    // A float this large has no bits left for a fraction.
    const WHOLE: u32 = 1 << 23;
    (values + WHOLE as f32).to_array().map(|value| value.to_bits() % WHOLE)
}

pub(crate) struct Srgb {
    light: [f32; 256],
    /// The same in steps of `display`, times eight.
    level: [u16; 256],
    display: [u8; LEVELS],
}

impl Srgb {
    pub fn tables() -> &'static Self {
        static TABLES: LazyLock<Srgb> = LazyLock::new(|| Srgb {
            light: std::array::from_fn(|value| srgb_to_linear(value as f32 / 255.0)),
            level: std::array::from_fn(|it| {
                (srgb_to_linear(it as f32 / 255.0) * (8 * (LEVELS - 1)) as f32 + 0.5) as u16
            }),
            display: std::array::from_fn(|it| (linear_to_srgb(it as f32 / (LEVELS - 1) as f32) * 255.0 + 0.5) as u8),
        });
        &TABLES
    }

    #[inline]
    pub fn decode(&self, [red, green, blue, alpha]: [u8; 4]) -> Vec4 {
        let light = |value: u8| self.light[usize::from(value)];
        Vec4::new(light(red), light(green), light(blue), f32::from(alpha) * (1.0 / 255.0))
    }

    #[inline]
    pub fn encode(&self, color: Vec4) -> [u8; 4] {
        const TOP: f32 = (LEVELS - 1) as f32;
        let [red, green, blue, alpha] = rounded(color.clamp(Vec4::ZERO, Vec4::ONE) * Vec4::new(TOP, TOP, TOP, 255.0));
        let display = |level: u32| self.display[level as usize % LEVELS];
        [display(red), display(green), display(blue), alpha as u8]
    }

    #[inline]
    pub fn encode_premultiplied(&self, color: Vec4) -> [u8; 4] {
        self.encode(if color.w > 0.0 && color.w < 1.0 { (color / color.w).with_w(color.w) } else { color })
    }

    /// The mean light and alpha of four pixels.
    #[inline]
    pub fn average(&self, four: [[u8; 4]; 4]) -> [u8; 4] {
        let channel = |channel: usize| {
            let sum: usize = four.iter().map(|pixel| usize::from(self.level[usize::from(pixel[channel])])).sum();
            self.display[(sum + 16) / 32 % LEVELS]
        };
        let alpha: u16 = four.iter().map(|pixel| u16::from(pixel[3])).sum();
        [channel(0), channel(1), channel(2), ((alpha + 2) / 4) as u8]
    }
}
