//! Contact sheets: pictures in a grid, each with a caption.

use crate::{Backend, RenderError, Shot};
use kugutsu_core::animation::Pose;
use kugutsu_core::{Limit, Limits};
use kugutsu_texture::Bitmap;
use unifont_bitmap::Unifont;

/// In pixels.
const GAP: usize = 2;
const GLYPH_HEIGHT: usize = 16;
const CAPTION_MARGIN: usize = 3;

const PAPER: [u8; 4] = [30, 32, 37, 255];
const INK: [u8; 4] = [222, 225, 230, 255];

/// How far into a clip its picture is taken. Cycles are often in a neutral pose at the start and in the middle.
const TELLING_MOMENT: f32 = 0.3;

/// Pictures with captions, to be laid out in rows. Captions can be in any script, and need no installed font.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// Pictures in a row. `None` makes the sheet about square.
    pub columns: Option<usize>,
    /// Each picture, after its caption.
    pub pictures: Vec<(String, Bitmap)>,
}

impl Sheet {
    /// Adds a picture after the others.
    pub fn add(&mut self, caption: impl Into<String>, picture: Bitmap) {
        self.pictures.push((caption.into(), picture));
    }

    /// The size of a sheet of `count` pictures of size `each`, unless it is past `limits`. Ask before drawing them.
    pub fn size(&self, count: usize, each: [u32; 2], limits: &Limits) -> Result<[u32; 2], RenderError> {
        if count == 0 {
            return Err(RenderError::Impossible("there is nothing to put on the contact sheet".into()));
        }
        let ([across, down], columns) = (pitch(each), self.columns_for(count));
        let side = |cells: usize, pitch: usize| (cells as u64).saturating_mul(pitch as u64).saturating_add(GAP as u64);
        let (width, height) = (side(columns, across), side(count.div_ceil(columns), down));
        limits.check(Limit::PicturePixels, width.saturating_mul(height))?;
        let too_long = |_| RenderError::Impossible(format!("a contact sheet of {width}x{height} is too large"));
        Ok([u32::try_from(width).map_err(too_long)?, u32::try_from(height).map_err(too_long)?])
    }

    fn columns_for(&self, count: usize) -> usize {
        self.columns.unwrap_or((count as f64).sqrt().ceil() as usize).clamp(1, count)
    }

    /// The whole sheet as one picture.
    pub fn picture(&self, limits: &Limits) -> Result<Bitmap, RenderError> {
        let each = self.pictures.iter().fold([1, 1], |[w, h], (_, it)| [it.width.max(w), it.height.max(h)]);
        let [width, height] = self.size(self.pictures.len(), each, limits)?;
        let ([across, down], columns, stride) = (pitch(each), self.columns_for(self.pictures.len()), width as usize);
        let (mut pixels, mut font) = (vec![PAPER; stride * height as usize], Unifont::open());
        for (index, (caption, picture)) in self.pictures.iter().enumerate() {
            let cell = &mut pixels[(GAP + index / columns * down) * stride + GAP + index % columns * across..];
            for (row, source) in cell.chunks_mut(stride).zip(picture.pixels.chunks(picture.width as usize)) {
                row[..source.len()].copy_from_slice(source);
            }
            let columns = caption_columns(&mut font, caption, each[0] as usize);
            let start = (each[1] as usize + CAPTION_MARGIN) * stride + (each[0] as usize - columns.len()) / 2;
            for (x, column) in columns.iter().enumerate() {
                (0..GLYPH_HEIGHT).filter(|y| column >> y & 1 == 1).for_each(|y| cell[start + y * stride + x] = INK);
            }
        }
        Ok(Bitmap { width, height, pixels })
    }
}

/// From one cell to the next, across and down.
fn pitch([width, height]: [u32; 2]) -> [usize; 2] {
    [width as usize + GAP, height as usize + GLYPH_HEIGHT + 2 * CAPTION_MARGIN + GAP]
}

/// The columns of pixels of a caption, top bit lowest. One that is too wide loses its start: paths differ at the end.
fn caption_columns(font: &mut Unifont, caption: &str, room: usize) -> Vec<u16> {
    let mut glyph = |letter: char| -> Vec<u16> {
        let bitmap = font.load_bitmap(if letter.is_control() { ' ' } else { letter }.into());
        let bytes_per_row = if bitmap.is_wide() { 2 } else { 1 };
        let rows = || bitmap.get_bytes().chunks(bytes_per_row).rev();
        let column = |x: usize| rows().fold(0, |bits, row| bits << 1 | u16::from(row[x / 8] >> (7 - x % 8) & 1));
        (0..bytes_per_row * 8).map(column).collect()
    };
    let mut glyphs: Vec<Vec<u16>> = caption.chars().rev().take(room).map(&mut glyph).collect();
    let mut width: usize = glyphs.iter().map(Vec::len).sum();
    if width > room {
        let ellipsis = glyph('…');
        while width + ellipsis.len() > room {
            let Some(dropped) = glyphs.pop() else { return Vec::new() };
            width -= dropped.len();
        }
        glyphs.push(ellipsis);
    }
    glyphs.into_iter().rev().flatten().collect()
}

impl Shot {
    /// One picture of each clip of the back end's model that has keys, captioned with its name and length.
    pub fn clip_sheet(&self, backend: &mut (impl Backend + ?Sized)) -> Result<Sheet, RenderError> {
        let clips: Vec<_> = backend.model().clips.iter().filter(|clip| !clip.is_empty()).cloned().collect();
        if clips.is_empty() {
            return Err(RenderError::Impossible("the model has no clips".into()));
        }
        let mut sheet = Sheet::default();
        sheet.size(clips.len(), self.size, &self.limits)?;
        let shot = Self { angle: Some(self.angle_for(backend.model(), &Pose::new(backend.model()))), ..self.clone() };
        for clip in clips {
            let pose = Pose::at(backend.model(), &clip, clip.duration() * TELLING_MOMENT);
            sheet.add(format!("{} {:.2} s", clip.name(), clip.duration()), shot.still(backend, &pose)?);
        }
        Ok(sheet)
    }
}
