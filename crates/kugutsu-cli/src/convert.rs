//! `kugutsu convert`.

use crate::clips::{Chosen, Clips};
use crate::loader::{Objects, Reading};
use crate::targets::{self, Targets};
use crate::terminal::Terminal;
use crate::{values, wrong_call};
use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use kugutsu::edit::{self, Space, Up};
use kugutsu::{Model, Output, SaveFormat, SaveOptions, Scene, Warning, WarningKind};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(Args)]
pub struct Convert {
    /// Models, or folders of them
    #[arg(required = true, value_name = "MODEL")]
    paths: Vec<PathBuf>,
    /// A .glb, .gltf, .obj or .bvh file, a folder, or - for standard output
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// The format [default: the output's extension; glb for a folder]
    #[arg(long, ignore_case = true, value_parser = formats())]
    format: Option<SaveFormat>,
    /// Keep only the N strongest joints on each vertex of a glTF skin [default: all]
    #[arg(long, value_name = "N", value_parser = values::count)]
    max_influences: Option<NonZeroUsize>,
    #[command(flatten)]
    clips: Clips,
    #[command(flatten)]
    coordinates: Coordinates,
    #[command(flatten)]
    objects: Objects,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "Coordinates of the output")]
struct Coordinates {
    /// Its unit: mm, cm, dm, m, km, in, ft, yd, or a length in metres
    #[arg(long, default_value = "m", value_parser = values::unit)]
    unit: f64,
    /// Make the model this many times as large
    #[arg(long, value_name = "FACTOR", default_value = "1", allow_negative_numbers = true, value_parser = values::positive)]
    scale: f64,
    /// The axis that points up
    #[arg(long, value_name = "AXIS", default_value = "y", ignore_case = true, value_parser = axes())]
    up: Up,
    /// Negate the axis that points at the viewer, as Direct3D does
    #[arg(long)]
    left_handed: bool,
}

fn formats() -> impl TypedValueParser<Value = SaveFormat> {
    let of_name = |name: String| SaveFormat::of(&Path::new("_").with_extension(name)).ok_or("unknown format");
    PossibleValuesParser::new(SaveFormat::ALL.map(SaveFormat::extension)).try_map(of_name)
}

fn axes() -> impl TypedValueParser<Value = Up> {
    PossibleValuesParser::new(["x", "y", "z"]).map(|axis| match &*axis {
        "x" | "X" => Up::X,
        "z" | "Z" => Up::Z,
        _ => Up::Y,
    })
}

impl Convert {
    pub fn run(&self, terminal: &Terminal) -> Result<ExitCode> {
        let named = SaveFormat::of(&self.output);
        let to_folder = targets::is_folder(&self.paths, &self.output, named.is_some(), "")?;
        let format = match (self.format, named.filter(|_| !to_folder)) {
            (Some(format), Some(named)) if format != named => {
                return wrong_call(format!("--format {} does not suit {}", format.extension(), self.output.display()));
            }
            (Some(format), _) | (_, Some(format)) => format,
            _ if to_folder || targets::is_stream(&self.output) => SaveFormat::Glb,
            _ => return wrong_call(kugutsu::SaveError::UnknownFormat(self.output.clone()).to_string()),
        };
        if matches!(format, SaveFormat::Obj | SaveFormat::Bvh) || self.clips.time.is_some() {
            self.clips.require_one("one pose, or a BVH file,")?;
        }
        let extension = to_folder.then(|| format.extension());
        let targets = Targets::new(&self.paths, &self.output, extension, &self.reading, terminal)?;
        targets.run("converted", |index, warnings| {
            let output = self.convert(targets.load(index)?, format, targets.path(index))?;
            targets.write(index, &output)?;
            *warnings = output.warnings;
            Ok(())
        })
    }

    fn convert(&self, mut scene: Scene, format: SaveFormat, path: &Path) -> Result<Output> {
        self.objects.apply(&mut scene);
        let Chosen { clip, time } = self.clips.apply(&mut scene)?;
        let time = self.clips.time.and(Some(time));
        // The scene now has just the clips that a glTF file is to have, which may be several.
        let clip = clip.filter(|_| time.is_some() || matches!(format, SaveFormat::Obj | SaveFormat::Bvh));
        let Coordinates { unit, scale, up, left_handed } = self.coordinates;
        edit::change_space(&mut scene, Space { unit, scale, up, left_handed })?;

        let model = match format {
            SaveFormat::Glb | SaveFormat::Gltf => Model::with_tangents(scene),
            SaveFormat::Obj | SaveFormat::Bvh => Model::new(scene),
        };
        let nothing_to_see = nothing_to_see(&model, format);
        let (max_influences, limits) = (self.max_influences.map(NonZeroUsize::get), self.reading.limits());
        let options = SaveOptions { format: Some(format), clip, time, max_influences, limits, include_hidden: false };
        let mut output = options.encode(&model, path)?;
        output.warnings.splice(..0, model.into_scene().warnings);
        output.warnings.extend(nothing_to_see.map(|why| Warning::new(WarningKind::Unmatched, "", why)));
        Ok(output)
    }
}

/// Why the output will show nothing, where its user would expect it to.
fn nothing_to_see(model: &Model, format: SaveFormat) -> Option<&'static str> {
    let is_keyed = || model.clips.iter().any(|clip| clip.tracks().nodes.iter().any(|it| !it.visibility.is_empty()));
    match format {
        SaveFormat::Obj if model.meshes.is_empty() => Some("the model has no mesh, so the OBJ file is empty"),
        SaveFormat::Bvh => None,
        _ if model.meshes.is_empty() || model.instances().any(|(node, _)| model[node].visible) || is_keyed() => None,
        _ => Some("every mesh is hidden, and is left out; --include-hidden or --show GLOB keeps them"),
    }
}
