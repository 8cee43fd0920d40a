//! Looping GIFs. One palette serves every frame, so that nothing flickers and a frame stores only what changed.

use crate::motion::Film;
use crate::{Backend, Motion, RenderError, Shot};
use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, EncodingError, Repeat};
use kugutsu_texture::Bitmap;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::io::Write;

/// The palette's last two entries. The others are learnt from the model.
const BACKGROUND: u8 = 254;
const TRANSPARENT: u8 = 255;

/// The palette is learnt from this many pixels of this many frames.
const TRAINING_PIXELS: usize = 40_000;
const TRAINING_FRAMES: usize = 6;

/// About this many pixels are held at a time, and encoded in parallel.
const BATCH_PIXELS: usize = 1 << 22;

/// Players slow down a GIF that is faster than this.
const MAX_RATE: f32 = 50.0;

struct Palette {
    learnt: NeuQuant,
    background: [u8; 4],
}

fn is_clear(pixel: [u8; 4]) -> bool {
    pixel[3] < 128
}

impl Palette {
    fn new<'a>(frames: impl Iterator<Item = &'a Bitmap>, background: [u8; 4]) -> Self {
        let pixels = frames.flat_map(|frame| &frame.pixels).filter(|&&it| it != background && !is_clear(it));
        let mut model: Vec<[u8; 4]> = pixels.map(|&[red, green, blue, _]| [red, green, blue, 255]).collect();
        if model.is_empty() {
            model.push(background);
        }
        let even = |index: usize| model[(index as u64 * model.len() as u64 / TRAINING_PIXELS as u64) as usize];
        let training: Vec<[u8; 4]> = (0..TRAINING_PIXELS).map(even).collect();
        Self { learnt: NeuQuant::new(1, BACKGROUND.into(), training.as_flattened()), background }
    }

    fn colors(&self) -> Vec<u8> {
        [&self.learnt.color_map_rgb(), &self.background[..3], &self.background[..3]].concat()
    }

    fn indices(&self, picture: &Bitmap) -> Vec<u8> {
        // Searching is slow and colours recur. A key of zero is a clear pixel, which is never looked up.
        let mut known = vec![([0; 4], 0); 1 << 14];
        let index = |&pixel: &[u8; 4]| {
            if is_clear(pixel) {
                return TRANSPARENT;
            }
            if pixel == self.background {
                return BACKGROUND;
            }
            let entry = &mut known[(u32::from_le_bytes(pixel).wrapping_mul(0x9e37_79b1) >> 18) as usize];
            if entry.0 != pixel {
                *entry = (pixel, self.learnt.index_of(&[pixel[0], pixel[1], pixel[2], 255]) as u8);
            }
            entry.1
        };
        picture.pixels.iter().map(index).collect()
    }
}

/// The smallest rectangle that turns `before` into `now`, compressed. With no `before`, the frame stands alone.
fn encode(now: &[u8], before: Option<&[u8]>, width: usize) -> gif::Frame<'static> {
    let changes: Vec<u8> = match before {
        Some(before) => now.iter().zip(before).map(|(&now, &was)| if now == was { TRANSPARENT } else { now }).collect(),
        None => now.to_vec(),
    };
    let shows = |index: &u8| *index != TRANSPARENT;
    let spans = changes
        .chunks(width)
        .enumerate()
        .filter_map(|(y, row)| Some([row.iter().position(shows)?, y, row.iter().rposition(shows)?, y]));
    let [left, top, right, bottom] =
        spans.reduce(|all, row| [all[0].min(row[0]), all[1], all[2].max(row[2]), row[3]]).unwrap_or_default();
    let rows: Vec<&[u8]> = changes.chunks(width).take(bottom + 1).skip(top).map(|row| &row[left..=right]).collect();
    let mut frame = gif::Frame {
        left: left as u16,
        top: top as u16,
        width: (right - left + 1) as u16,
        height: rows.len() as u16,
        transparent: Some(TRANSPARENT),
        buffer: rows.concat().into(),
        ..gif::Frame::default()
    };
    frame.make_lzw_pre_encoded();
    frame
}

fn failure(error: EncodingError) -> RenderError {
    match error {
        EncodingError::Io(error) => error.into(),
        other => RenderError::Impossible(other.to_string()),
    }
}

impl Shot {
    /// Writes `motion` as a GIF that loops, at no more than 50 frames a second.
    ///
    /// GIF has no partial transparency: a pixel is clear if its alpha is below one half.
    pub fn gif(
        &self,
        backend: &mut (impl Backend + ?Sized),
        motion: &Motion,
        out: impl Write,
    ) -> Result<(), RenderError> {
        let motion = Motion { fps: motion.fps.map(|fps| if fps > MAX_RATE { MAX_RATE } else { fps }), ..*motion };
        let film = Film::new(self, backend.model(), &motion, true)?;
        let (Ok(width), Ok(height)) = (u16::try_from(self.size[0]), u16::try_from(self.size[1])) else {
            return Err(RenderError::Impossible(format!("the sides of a GIF have at most {} pixels", u16::MAX)));
        };
        let training = (0..film.frames).step_by(film.frames.div_ceil(TRAINING_FRAMES));
        let mut drawn: BTreeMap<usize, Bitmap> =
            training.map(|frame| Ok((frame, film.draw(backend, frame)?))).collect::<Result<_, RenderError>>()?;
        let palette = Palette::new(drawn.values(), self.background);
        let mut encoder = Encoder::new(out, width, height, &palette.colors()).map_err(failure)?;
        encoder.set_repeat(Repeat::Infinite).map_err(failure)?;

        // On a clear background each frame is wiped, since drawing over it could not make a pixel clear again.
        let is_wiped = is_clear(self.background);
        let hundredths = |frame: usize| (frame as f64 * f64::from(film.interval) * 100.0).round();
        let batch = BATCH_PIXELS.div_ceil(usize::from(width) * usize::from(height));
        let mut last: Option<Vec<u8>> = None;
        for first in (0..film.frames).step_by(batch) {
            let frames = first..film.frames.min(first + batch);
            let pictures = frames.map(|frame| drawn.remove(&frame).map_or_else(|| film.draw(backend, frame), Ok));
            let pictures: Vec<Bitmap> = pictures.collect::<Result<_, _>>()?;
            let mut indexed: Vec<Vec<u8>> = pictures.into_par_iter().map(|it| palette.indices(&it)).collect();
            let encoded = indexed.par_iter().enumerate().map(|(at, now)| {
                let before = at.checked_sub(1).map(|at| &indexed[at][..]).or(last.as_deref());
                gif::Frame {
                    delay: (hundredths(first + at + 1) - hundredths(first + at)).max(2.0) as u16,
                    dispose: if is_wiped { DisposalMethod::Background } else { DisposalMethod::Keep },
                    ..encode(now, before.filter(|_| !is_wiped), width.into())
                }
            });
            for frame in encoded.collect::<Vec<_>>() {
                encoder.write_lzw_pre_encoded_frame(&frame).map_err(failure)?;
            }
            last = indexed.pop();
        }
        Ok(encoder.into_inner().map_err(failure)?.flush()?)
    }
}
