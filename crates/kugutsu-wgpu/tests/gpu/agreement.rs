//! When two pictures count as the same.

use crate::RENDERER;
use kugutsu::render::{Backend, Bitmap, CpuRenderer, RenderError};
use kugutsu::texture::Surfaces;
use kugutsu::{Limits, Model};
use kugutsu_wgpu::Offscreen;
use std::sync::Arc;

/// The most that pixels may differ on average, in levels of 255.
const MEAN: f64 = 3.0;
/// The share of pixels that may be more than `FAR` levels apart.
const OUTLIERS: f64 = 0.02;
const FAR: u8 = 32;
/// A picture with less on it than this proves nothing.
const LEAST_DRAWN: usize = 1000;

/// Over the pixels that either picture has drawn on, each by the channel that differs most.
#[derive(Debug)]
pub struct Difference {
    drawn: usize,
    mean: f64,
    outliers: f64,
}

impl Difference {
    pub fn new(a: &Bitmap, b: &Bitmap) -> Self {
        assert_eq!((a.width, a.height), (b.width, b.height));
        let background = a.pixels[0];
        // The colour of a pixel that is nearly transparent hardly shows.
        let seen =
            |it: [u8; 4]| [it[0], it[1], it[2], 255].map(|value| (u16::from(value) * u16::from(it[3]) / 255) as u8);
        let apart = |a, b| (0..4).map(|channel| seen(a)[channel].abs_diff(seen(b)[channel])).max().unwrap();
        let pairs =
            a.pixels.iter().zip(&b.pixels).filter(|&(&a, &b)| apart(a, background).max(apart(b, background)) > 1);
        let gaps: Vec<u8> = pairs.map(|(&a, &b)| apart(a, b)).collect();
        let average = |of: fn(u8) -> f64| gaps.iter().copied().map(of).sum::<f64>() / gaps.len() as f64;
        Self { drawn: gaps.len(), mean: average(f64::from), outliers: average(|gap| f64::from(gap > FAR)) }
    }

    pub fn is_tolerated(&self) -> bool {
        assert!(self.drawn >= LEAST_DRAWN, "too little was drawn: {self}");
        self.mean <= MEAN && self.outliers <= OUTLIERS
    }
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "mean {:5.2}, outliers {:5.2}% of {:6} pixels", self.mean, self.outliers * 100.0, self.drawn)
    }
}

pub type Job<'a> = &'a dyn Fn(&mut dyn Backend) -> Result<Bitmap, RenderError>;

pub fn on_cpu(model: &Model, job: Job<'_>) -> Bitmap {
    job(&mut CpuRenderer::new(model, &Surfaces::new(model, &Limits::default()))).unwrap()
}

pub fn on_gpu(model: &Arc<Model>, job: Job<'_>) -> Bitmap {
    job(&mut Offscreen::new(&RENDERER, RENDERER.upload(model.clone()).unwrap())).unwrap()
}

/// Has both back ends do `job`, and leaves their pictures in `target/tmp` to be looked at.
pub fn compare(name: &str, model: &Arc<Model>, job: Job<'_>) -> (Difference, Bitmap) {
    let (cpu, gpu) = (on_cpu(model, job), on_gpu(model, job));
    for (side, picture) in [("cpu", &cpu), ("gpu", &gpu)] {
        std::fs::write(format!("{}/{name}.{side}.png", env!("CARGO_TARGET_TMPDIR")), picture.to_png()).unwrap();
    }
    let difference = Difference::new(&cpu, &gpu);
    println!("{difference}  {name}");
    (difference, gpu)
}

/// Returns the GPU's picture.
#[track_caller]
pub fn assert_agree(name: &str, model: &Arc<Model>, job: Job<'_>) -> Bitmap {
    let (difference, picture) = compare(name, model, job);
    assert!(difference.is_tolerated(), "{name}: {difference}");
    picture
}

#[track_caller]
pub fn assert_differ(name: &str, a: &Bitmap, b: &Bitmap) {
    let difference = Difference::new(a, b);
    println!("{difference}  {name} (must be refused)");
    assert!(!difference.is_tolerated(), "{name} goes unnoticed: {difference}");
}
