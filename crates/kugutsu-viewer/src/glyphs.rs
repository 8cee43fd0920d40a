//! Keeps names legible on a system that has no font for them.

use eframe::egui::epaint::text::{GlyphBitmap, GlyphRasterizer, RasterizedGlyph};
use eframe::egui::{Color32, ColorImage, vec2};
use std::sync::Mutex;
use unifont_bitmap::Unifont;

/// Of Unifont's glyphs, in pixels.
const HEIGHT: usize = 16;
const ASCENT: usize = 13;

/// The bitmap font that captions contact sheets. It is asked only after the system's fonts.
pub(crate) fn last_resort() -> GlyphRasterizer {
    let font = Mutex::new(Unifont::open());
    GlyphRasterizer::new("kugutsu_viewer::last_resort", move |request| {
        let mut font = font.lock().ok()?;
        let glyph = font.load_bitmap(request.cluster.chars().next()?.into());
        // Only a whole scale keeps the strokes sharp.
        let scale = (request.font_size_px / HEIGHT as f32).round().max(1.0) as usize;
        let (columns, bits) = (glyph.get_bytes().len() * 8 / HEIGHT, glyph.get_bytes());
        let [width, height] = [columns * scale, HEIGHT * scale];
        let pixel = |index: usize| {
            let bit = index / width / scale * columns + index % width / scale;
            if bits[bit / 8] & (0x80 >> (bit % 8)) == 0 { Color32::TRANSPARENT } else { Color32::WHITE }
        };
        let image = ColorImage::new([width, height], (0..width * height).map(pixel).collect());
        let bitmap = GlyphBitmap { image, offset_px: vec2(0.0, -((ASCENT * scale) as f32)), is_color: false };
        Some(RasterizedGlyph { bitmap, advance_px: width as f32 })
    })
}
