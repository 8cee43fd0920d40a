//! What an alpha channel is used for.

use crate::Bitmap;
use std::ops::RangeInclusive;

/// Alpha outside this range looks the same as none or all.
const PARTIAL: RangeInclusive<u8> = 8..=247;

/// How far an anti-aliased edge reaches, in pixels.
const EDGE_REACH: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Coverage {
    /// Nothing shows through.
    Full,
    /// Alpha is zero everywhere, as programs leave a channel that they do not use.
    Blank,
    /// There are holes, and partial alpha only along their edges.
    Cutout,
    /// Some areas are translucent.
    Soft,
    /// Much of the image is partly covered: smoke or glass, or else a mask for something other than opacity.
    Hazy,
}

impl Coverage {
    pub fn of(bitmap: &Bitmap) -> Self {
        let alphas = || bitmap.pixels.iter().map(|pixel| pixel[3]);
        let (least, most) = alphas().fold((u8::MAX, 0), |(least, most), alpha| (least.min(alpha), most.max(alpha)));
        if least > *PARTIAL.end() {
            return Self::Full;
        } else if most == 0 {
            return Self::Blank;
        }
        let (mut partial, mut flat) = (0, 0);
        for (row, y) in bitmap.pixels.chunks(bitmap.width as usize).zip(0..) {
            for (_, x) in row.iter().zip(0..).filter(|(pixel, _)| PARTIAL.contains(&pixel[3])) {
                partial += 1;
                flat += usize::from(!is_on_edge(bitmap, x, y));
            }
        }
        // An alpha test would erase or fill a translucent area, and fray a picture that is mostly edges.
        let visible = alphas().filter(|alpha| alpha >= PARTIAL.start()).count();
        if partial * 5 > bitmap.pixels.len() * 2 {
            Self::Hazy
        } else if flat * 200 > visible || partial * 5 >= visible {
            Self::Soft
        } else if least < 128 {
            Self::Cutout
        } else {
            Self::Full
        }
    }

    /// Whether the channel says where the surface shows.
    pub fn is_shaped(self) -> bool {
        matches!(self, Self::Cutout | Self::Soft | Self::Hazy)
    }
}

fn is_on_edge(bitmap: &Bitmap, x: u32, y: u32) -> bool {
    let around = |at: u32, size: u32| [at.saturating_sub(EDGE_REACH), (at + EDGE_REACH).min(size - 1)];
    let ([left, right], [top, bottom]) = (around(x, bitmap.width), around(y, bitmap.height));
    let own = bitmap.at(x, y)[3];
    [(left, y), (right, y), (x, top), (x, bottom)].into_iter().any(|(x, y)| bitmap.at(x, y)[3].abs_diff(own) >= 64)
}
