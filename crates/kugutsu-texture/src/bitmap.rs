//! Decoded pixels.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

/// An image as 8-bit RGBA with straight alpha. It has at least one pixel.
#[derive(Clone, PartialEq, Eq)]
pub struct Bitmap {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Row after row, from the top left.
    pub pixels: Vec<[u8; 4]>,
}

impl Bitmap {
    /// The image that has `pixel(x, y)` at each place.
    pub fn from_fn(width: u32, height: u32, mut pixel: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        for y in 0..height {
            pixels.extend((0..width).map(|x| pixel(x, y)));
        }
        Self { width, height, pixels }
    }

    /// The pixel in column `x` of row `y`.
    #[inline]
    pub fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[y as usize * self.width as usize + x as usize]
    }

    /// The pixels as bytes, ready to upload.
    pub fn as_bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    /// The image as a PNG file, with an alpha channel only if it needs one.
    ///
    /// # Panics
    /// If `pixels` is empty, or is not `width` times `height` long.
    pub fn to_png(&self) -> Vec<u8> {
        let mut file = Vec::new();
        let encoder = PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::Paeth);
        let written = if self.pixels.iter().all(|pixel| pixel[3] == u8::MAX) {
            let colors: Vec<[u8; 3]> = self.pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
            encoder.write_image(colors.as_flattened(), self.width, self.height, ExtendedColorType::Rgb8)
        } else {
            encoder.write_image(self.as_bytes(), self.width, self.height, ExtendedColorType::Rgba8)
        };
        written.expect("a bitmap has pixels, and memory takes any bytes");
        file
    }
}

impl std::fmt::Debug for Bitmap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Bitmap({}x{})", self.width, self.height)
    }
}
