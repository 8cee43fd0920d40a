//! `kugutsu render`.

use crate::batch::{self, Report, Tally};
use crate::clips::{Chosen, Clips};
use crate::loader::{Objects, Reading};
use crate::targets::{self, Targets};
use crate::terminal::Terminal;
use crate::{inputs, values, window, wrong_call};
use anyhow::Result;
use clap::{Args, ValueEnum};
use clap_lex::OsStrExt;
use kugutsu::render::{Angle, Backend, Bitmap, CpuRenderer, Motion, Overlays, Sheet, Shot};
use kugutsu::scene::Role;
use kugutsu::texture::Surfaces;
use kugutsu::{Limit, Model, Output, Warning, WarningKind};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

const SHEET_CELL: [u32; 2] = [256; 2];
const SHEET_HINT: &str = "; --sheet draws them all in one picture";

#[derive(Args)]
pub struct Render {
    /// Models, or folders of them
    #[arg(required = true, value_name = "MODEL")]
    paths: Vec<PathBuf>,
    /// A .png or .gif file, a name such as run_###.png for numbered frames, a folder, or - for standard output
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// The format [default: the output's extension; png for a folder]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Draw one PNG contact sheet: of several models, or of one model's clips
    #[arg(long, conflicts_with = "turntable")]
    sheet: bool,
    /// Draw with the GPU, as the viewer does
    #[arg(long)]
    gpu: bool,
    #[command(flatten)]
    picture: Picture,
    #[command(flatten)]
    clips: Clips,
    /// Go once round the model, in a GIF or numbered frames
    #[arg(long, help_heading = "Animation")]
    turntable: bool,
    /// Frames per second [default: 25 for a GIF, which has at most 50; the clip's own for numbered frames]
    #[arg(long, value_name = "N", help_heading = "Animation", value_parser = values::positive)]
    fps: Option<f64>,
    #[command(flatten)]
    objects: Objects,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "Picture")]
struct Picture {
    /// In pixels [default: 512x512; 256x256 for each picture on a sheet]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// Where to look from: front, back, left, right, top, bottom, three-quarter, isometric, or degrees around and above
    #[arg(long, value_name = "NAME|YAW,PITCH", allow_hyphen_values = true, value_parser = values::angle)]
    angle: Option<Angle>,
    /// At 1 the model just fits
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = values::positive)]
    zoom: f64,
    /// Use a parallel projection
    #[arg(long)]
    orthographic: bool,
    /// RRGGBB, RRGGBBAA, white, grey, black or transparent [default: dark grey]
    #[arg(long, value_name = "COLOR", value_parser = values::color)]
    background: Option<[u8; 4]>,
    /// Draw the bones over the model
    #[arg(long)]
    skeleton: bool,
    /// Draw the edges of the polygons
    #[arg(long)]
    wireframe: bool,
    /// Draw the vertex normals
    #[arg(long)]
    normals: bool,
    /// Draw a floor grid and the axes
    #[arg(long)]
    grid: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Png,
    Gif,
}

/// What is made of each model.
#[derive(Clone, Copy, PartialEq)]
enum Product {
    Still,
    Gif,
    Frames,
    ClipSheet,
    /// One picture on a sheet of all the models.
    SheetCell,
}

impl Render {
    pub fn run(&self, terminal: &Terminal) -> Result<ExitCode> {
        let named = self.output.extension().and_then(OsStr::to_str).and_then(|it| Format::from_str(it, true).ok());
        let to_folder = !self.sheet && targets::is_folder(&self.paths, &self.output, named.is_some(), SHEET_HINT)?;
        let product = self.product(named.filter(|_| !to_folder), to_folder)?;
        let shot = self.shot();
        shot.limits.check(Limit::PicturePixels, shot.size.map(u64::from).iter().product())?;

        let extension = to_folder.then_some(if product == Product::Gif { "gif" } else { "png" });
        let targets = Targets::new(&self.paths, &self.output, extension, &self.reading, terminal)?;
        if product == Product::SheetCell {
            return self.draw_sheet(&targets, &shot, terminal);
        }
        targets.run("drawn", |index, warnings| {
            let path = targets.path(index);
            let write = |path: &Path, bytes| targets.write(index, &Output::file(path, bytes));
            self.with_backend(&targets, index, warnings, |backend, chosen| match product {
                Product::Still | Product::SheetCell => write(path, still(&shot, backend, chosen)?.to_png()),
                Product::ClipSheet => write(path, shot.clip_sheet(backend)?.picture(&shot.limits)?.to_png()),
                Product::Gif => {
                    let (motion, mut bytes) = (self.motion(backend.model(), chosen), Vec::new());
                    shot.gif(backend, &motion, &mut bytes)?;
                    write(path, bytes)
                }
                Product::Frames => {
                    let motion = self.motion(backend.model(), chosen);
                    let frames = shot.frames(backend, &motion)?;
                    let count_one = terminal.count_up(frames.len(), "frames");
                    frames.enumerate().try_for_each(|(number, picture)| {
                        count_one();
                        write(&numbered(path, number).unwrap_or_default(), picture?.to_png())
                    })
                }
            })
        })
    }

    fn product(&self, named: Option<Format>, to_folder: bool) -> Result<Product> {
        let (output, is_nameless) = (self.output.display(), to_folder || targets::is_stream(&self.output));
        let format = match (self.format, named) {
            (Some(format), Some(named)) if format != named => {
                return wrong_call(format!("--format does not suit {output}"));
            }
            (Some(format), _) | (_, Some(format)) => format,
            _ if is_nameless && self.turntable => Format::Gif,
            _ if is_nameless => Format::Png,
            _ => return wrong_call(format!("{output}: the name does not end in .png or .gif")),
        };
        let product = match format {
            Format::Gif if self.sheet => return wrong_call("a contact sheet is a PNG file"),
            Format::Gif => Product::Gif,
            Format::Png if self.sheet && inputs::is_batch(&self.paths) => Product::SheetCell,
            Format::Png if self.sheet && self.clips.time.is_some() => {
                return wrong_call("a sheet of clips takes no --time");
            }
            Format::Png if self.sheet => return Ok(Product::ClipSheet),
            Format::Png if !to_folder && numbered(&self.output, 0).is_some() => Product::Frames,
            Format::Png if self.turntable => {
                return wrong_call("--turntable needs a .gif, or a name such as turn_###.png");
            }
            Format::Png => Product::Still,
        };
        self.clips.require_one("a picture").map(|()| product)
    }

    fn shot(&self) -> Shot {
        let Picture { size, angle, zoom, orthographic, background, skeleton, wireframe, normals, grid } = self.picture;
        Shot {
            size: size.unwrap_or(if self.sheet { SHEET_CELL } else { Shot::default().size }),
            angle,
            orthographic,
            zoom: zoom as f32,
            background: background.unwrap_or(Shot::BACKGROUND),
            overlays: Overlays { skeleton, wireframe, normals, grid, axes: grid },
            limits: self.reading.limits(),
            ..Shot::default()
        }
    }

    /// A model that has no clip to play goes round instead.
    fn motion(&self, model: &Model, chosen: Chosen) -> Motion {
        let clip = chosen.clip.or(model.default_clip());
        Motion {
            clip,
            time: self.clips.time.map(|_| chosen.time),
            turntable: self.turntable || (chosen.clip.is_none() && !clip.is_some_and(|clip| model[clip].moves())),
            fps: self.fps.map(|fps| fps as f32),
        }
    }

    /// Loads the model at `index`, and has `draw` use a back end that holds it.
    fn with_backend<T>(
        &self,
        targets: &Targets<'_>,
        index: usize,
        warnings: &mut Vec<Warning>,
        draw: impl FnOnce(&mut dyn Backend, Chosen) -> Result<T>,
    ) -> Result<T> {
        let mut scene = targets.load(index)?;
        self.objects.apply_for_picture(&mut scene);
        let chosen = self.clips.apply(&mut scene)?;
        let model = Arc::new(Model::new(scene));
        let surfaces = Arc::new(Surfaces::new(&model, &self.reading.limits()));
        let drawn = match self.gpu {
            true => draw(&mut *window::gpu_backend(&model, &surfaces)?, chosen)?,
            false => draw(&mut CpuRenderer::new(&model, &surfaces), chosen)?,
        };
        *warnings = [model.warnings.clone(), surfaces.warnings()].concat();
        warnings.extend(why_blank(&model, chosen));
        Ok(drawn)
    }

    fn draw_sheet(&self, targets: &Targets<'_>, shot: &Shot, terminal: &Terminal) -> Result<ExitCode> {
        let mut sheet = Sheet::default();
        sheet.size(targets.inputs.len(), shot.size, &shot.limits)?;
        let outcomes = batch::run(&targets.inputs, terminal, Report::Briefly, |index, warnings| {
            self.with_backend(targets, index, warnings, |backend, chosen| still(shot, backend, chosen))
        });
        let tally = Tally::of(&outcomes);
        for (input, outcome) in targets.inputs.iter().zip(outcomes) {
            sheet.pictures.extend(outcome.result.map(|picture| (input.relative.display().to_string(), picture)));
        }
        if !sheet.pictures.is_empty() {
            targets.write(0, &Output::file(&self.output, sheet.picture(&shot.limits)?.to_png()))?;
        }
        if !targets::is_stream(&self.output) {
            terminal.print(&tally.summary("drawn"))?;
        }
        Ok(tally.status())
    }
}

fn still(shot: &Shot, backend: &mut dyn Backend, chosen: Chosen) -> Result<Bitmap> {
    let pose = chosen.pose(backend.model());
    Ok(shot.still(backend, &pose)?)
}

/// A picture of nothing looks like a fault, so it is explained.
fn why_blank(model: &Model, chosen: Chosen) -> Option<Warning> {
    let pose = chosen.pose(model);
    let drawable = model.instances().filter(|(_, it)| !model.draw_mesh(it.mesh).indices.is_empty()).map(|it| it.0);
    let (helpers, objects): (Vec<_>, Vec<_>) = drawable.partition(|&node| model[node].role == Role::RigControl);
    let message = match (objects.is_empty(), helpers.is_empty()) {
        (false, _) if objects.iter().any(|&node| pose.is_visible(node)) => return None,
        (false, _) => "all its objects are hidden in this pose; --include-hidden or --show '*' draws them",
        (true, _) if model.nodes.iter().any(|node| node.role == Role::Joint) => return None,
        (true, false) => "it has only rig helpers, such as control curves; --show '*' draws them",
        (true, true) => "it has no faces, lines or joints to draw",
    };
    Some(Warning::new(WarningKind::Unmatched, "", message))
}

/// `pattern` with `number` in place of the last run of two or more `#` in its file name, if there is one.
fn numbered(pattern: &Path, number: usize) -> Option<PathBuf> {
    // Between neighbouring marks lie empty pieces.
    let pieces: Vec<&OsStr> = pattern.file_name()?.split("#").collect();
    let last = (1..pieces.len().saturating_sub(1)).rfind(|&at| pieces[at].is_empty())?;
    let first = (1..=last).rev().take_while(|&at| pieces[at].is_empty()).last()?;
    let (mut name, digits) = (pieces[..first].join(OsStr::new("#")), last - first + 2);
    name.push(format!("{number:0digits$}"));
    name.push(pieces[last + 1..].join(OsStr::new("#")));
    Some(pattern.with_file_name(name))
}
