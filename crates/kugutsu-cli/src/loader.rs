//! The options that say how to load a model, and loading as they say.

use crate::inputs::Input;
use crate::{values, wrong_call};
use anyhow::Result;
use clap::Args;
use kugutsu::animation::NodeTracks;
use kugutsu::scene::{Node, Role};
use kugutsu::texture::{self, Search};
use kugutsu::{Encoding, Limit, Limits, LoadOptions, Progress, ReadOptions, Scene, Warning, WarningKind, edit};
use std::path::{Path, PathBuf};

/// How a file is read.
#[derive(Args, Clone)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// Add the clips of other files, or of the files in a folder. Joints match by name
    #[arg(long, num_args = 1.., value_name = "PATH")]
    clips: Vec<PathBuf>,
    /// Also look for images in this folder and all below it
    #[arg(long, value_name = "DIR")]
    textures: Vec<PathBuf>,
    /// Use this image as the base colour of one material, or of all
    #[arg(long, value_name = "[MATERIAL=]FILE")]
    texture: Vec<PathBuf>,
    /// Do not look for images
    #[arg(long, conflicts_with = "textures")]
    no_textures: bool,
    /// Smooth every mesh by Catmull-Clark subdivision
    #[arg(long, value_name = "LEVELS", default_value_t = 0, hide_default_value = true)]
    subdivide: u32,
    /// Leave out Metasequoia's mirrors, lathes and subdivision
    #[arg(long)]
    control_mesh: bool,
    /// The file's unit (mm, cm, dm, m, km, in, ft, yd, or metres) [default: what an FBX file says; cm for MQO]
    #[arg(long, value_name = "UNIT", value_parser = values::unit)]
    source_unit: Option<f64>,
    /// The encoding of names [default: what the file says; else utf-8 for FBX, shift_jis for MQO]
    #[arg(long, value_name = "LABEL", value_parser = values::encoding)]
    encoding: Option<&'static Encoding>,
    /// Change a limit: depth, inflated, image-pixels, generated, keys or picture-pixels
    #[arg(long, value_name = "NAME=N", value_parser = values::limit)]
    limit: Vec<(Limit, u64)>,
}

/// Which objects show.
#[derive(Args, Clone)]
#[command(next_help_heading = "Objects")]
pub struct Objects {
    /// Include hidden objects and lower levels of detail, and ignore animated visibility
    #[arg(long)]
    include_hidden: bool,
    /// Show the objects with such a name (* and ? are wildcards) and all below them, rig helpers too
    #[arg(long, value_name = "GLOB")]
    show: Vec<String>,
    /// Hide the objects with such a name, and all below them. It comes before --show
    #[arg(long, value_name = "GLOB")]
    hide: Vec<String>,
}

impl Reading {
    pub fn limits(&self) -> Limits {
        self.limit.iter().fold(Limits::default(), |limits, &(limit, value)| limits.with(limit, value))
    }

    pub fn finds_textures(&self) -> bool {
        !self.no_textures
    }

    /// A new search of the folders that `--textures` opens.
    pub fn search(&self) -> Result<Search> {
        let mut search = Search::default();
        for folder in &self.textures {
            if search.add_tree(folder).is_err() {
                return wrong_call(format!("--textures {}: there is no such folder to read", folder.display()));
            }
        }
        Ok(search)
    }

    pub fn load(&self, input: &Input, progress: Progress) -> Result<Scene> {
        let Self { encoding, source_unit, control_mesh, subdivide, .. } = *self;
        let options = LoadOptions {
            read: ReadOptions { encoding, source_unit, control_mesh, limits: self.limits(), progress },
            find_textures: self.finds_textures(),
            search: input.search.clone(),
            clips: self.clips.clone(),
            subdivide,
            ..LoadOptions::default()
        };
        let mut scene = options.load_scene(&input.path)?;
        for assignment in &self.texture {
            let (material, file) = split_assignment(assignment);
            texture::assign_texture(&mut scene, material, file)?;
        }
        Ok(scene)
    }

    /// The same, but with no `--clips` and no `--texture`.
    pub fn without_additions(&self) -> Self {
        Self { clips: Vec::new(), texture: Vec::new(), ..self.clone() }
    }

    /// The images that `input` uses as it is, and those that `--texture` names. No output may replace them.
    pub fn texture_files(&self, input: &Input) -> Vec<PathBuf> {
        let plain = Self { no_textures: false, subdivide: 0, ..self.without_additions() };
        let scene = plain.load(input, Progress::default()).unwrap_or_default();
        let assigned = self.texture.iter().filter_map(|it| split_assignment(it).1.canonicalize().ok());
        kugutsu::texture_files(&scene).chain(assigned).collect()
    }
}

/// A file's own name may have an equals sign in it.
fn split_assignment(assignment: &Path) -> (Option<&str>, &Path) {
    let split = assignment.to_str().and_then(|text| text.split_once('=')).filter(|_| !assignment.is_file());
    split.map_or((None, assignment), |(material, file)| (Some(material), Path::new(file)))
}

impl Objects {
    /// As [`Objects::apply`], except that a model in which nothing ever shows is better seen than not.
    pub fn apply_for_picture(&self, scene: &mut Scene) {
        let picks_none = !self.include_hidden && self.show.is_empty() && self.hide.is_empty();
        if picks_none && is_all_hidden(scene) {
            edit::show_hidden(scene);
            scene.warnings.push(Warning::new(
                WarningKind::Guessed,
                "",
                "all its objects are hidden, so they are drawn",
            ));
        }
        self.apply(scene);
    }

    pub fn apply(&self, scene: &mut Scene) {
        if self.include_hidden {
            edit::show_hidden(scene);
        }
        let hidden = self.hide.iter().map(|glob| (glob, edit::hide as fn(&mut Scene, &str) -> bool));
        for (glob, pick) in hidden.chain(self.show.iter().map(|glob| (glob, edit::show as _))) {
            if !pick(scene, glob) {
                let message = "no object has such a name; `kugutsu info --tree` lists them";
                scene.warnings.push(Warning::new(WarningKind::Unmatched, glob, message));
            }
        }
    }
}

/// Whether the scene has objects, and none of them shows in the default pose or in any clip.
fn is_all_hidden(scene: &Scene) -> bool {
    let is_object = |node: &Node| node.mesh.is_some() && node.role != Role::RigControl;
    let appears = |it: NodeTracks| is_object(&scene[it.node]) && it.visibility.values.contains(&1.0);
    scene.nodes.iter().any(is_object)
        && !scene.nodes.iter().any(|node| is_object(node) && node.visible)
        && !scene.clips.iter().flat_map(|clip| clip.tracks().nodes).any(appears)
}
