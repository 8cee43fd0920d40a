//! `kugutsu check`.

use crate::batch::{self, Outcome, Report, Tally};
use crate::inputs::{self, Input};
use crate::loader::Reading;
use crate::terminal::{Terminal, counted, printable};
use anyhow::Result;
use clap::Args;
use kugutsu::texture::Surfaces;
use kugutsu::{Model, Warning};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Args)]
pub struct Check {
    /// Models, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON document with every file's error and warnings
    #[arg(long)]
    json: bool,
    /// Exit with status 1 for a warning too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    reading: Reading,
}

/// How much was imported.
struct Counts {
    vertices: usize,
    triangles: usize,
    clips: usize,
}

impl Check {
    pub fn run(&self, terminal: &Terminal) -> Result<ExitCode> {
        let inputs = inputs::list(&self.paths, &self.reading.search()?);
        let report = if self.json { Report::Nothing } else { Report::Fully };
        let outcomes =
            batch::run(&inputs, terminal, report, |index, warnings| self.import(&inputs[index], terminal, warnings));
        let tally = Tally::of(&outcomes);
        match &*outcomes {
            _ if self.json => {
                let files: Value = inputs.iter().zip(&outcomes).map(file_json).collect();
                let (checked, failed, warned) = (tally.files, tally.failed, tally.warned);
                terminal
                    .print_json(&json!({ "files": files, "checked": checked, "failed": failed, "warned": warned }))?;
            }
            [Outcome { result: Ok(Counts { vertices, triangles, clips }), warnings }] => {
                let counts =
                    [(*vertices, "vertex"), (*triangles, "triangle"), (*clips, "clip"), (warnings.len(), "warning")];
                let counts = counts.map(|(count, thing)| counted(count, thing)).join(", ");
                terminal.print(&format!("{}: ok: {counts}\n", printable(inputs[0].path.display())))?;
            }
            [_] => {}
            _ => terminal.print(&tally.summary("ok"))?,
        }
        Ok(if self.strict && tally.warned > 0 { ExitCode::FAILURE } else { tally.status() })
    }

    fn import(&self, input: &Input, terminal: &Terminal, warnings: &mut Vec<Warning>) -> Result<Counts> {
        let model = Model::new(self.reading.load(input, terminal.import_progress(&input.path))?);
        warnings.clone_from(&model.warnings);
        if self.reading.finds_textures() {
            let surfaces = Surfaces::new(&model, &self.reading.limits());
            surfaces.check_images();
            warnings.extend(surfaces.warnings());
        }
        Ok(Counts {
            vertices: model.draw_meshes().iter().map(|mesh| mesh.vertices.len()).sum(),
            triangles: model.draw_meshes().iter().map(|mesh| mesh.triangles().len()).sum(),
            clips: model.clips.len(),
        })
    }
}

fn file_json((input, outcome): (&Input, &Outcome<Counts>)) -> Value {
    let counts = outcome.result.as_ref().ok();
    json!({
        "path": input.path.to_string_lossy(),
        "ok": counts.is_some(),
        "error": outcome.result.as_ref().err().map(ToString::to_string),
        "warnings": warnings_json(&outcome.warnings),
        "vertices": counts.map(|it| it.vertices),
        "triangles": counts.map(|it| it.triangles),
        "clips": counts.map(|it| it.clips),
    })
}

pub fn warnings_json(warnings: &[Warning]) -> Value {
    warnings.iter().map(|it| json!({ "kind": it.kind.name(), "object": it.object, "message": it.message })).collect()
}
