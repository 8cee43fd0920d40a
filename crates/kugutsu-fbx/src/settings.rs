//! What holds for the whole file: its space, its clock, and the program that wrote it.

use crate::document::Document;
use crate::property::Properties;
use glam::{DMat3, DVec3, Vec3};
use kugutsu_core::scene::Basis;

/// Frames per second, by `TimeMode`. Mode 14 takes `CustomFrameRate` instead.
const FRAME_RATES: [f64; 19] =
    [30., 120., 100., 60., 50., 48., 30., 30., 29.97, 29.97, 25., 24., 1000., 23.976, 24., 96., 72., 59.94, 119.88];

/// The programs whose files need their own reading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exporter {
    /// With its version, such as 2.79.
    Blender(f32),
    Max,
    Maya,
    Unity,
    ZBrush,
    Other,
}

pub struct Settings<'a> {
    pub application: [&'a [u8]; 2],
    pub exporter: Exporter,
    /// From the file's space to the scene's.
    pub basis: Basis,
    pub unit_assumed: bool,
    /// The program that made the scene has Z up, whatever the file has.
    pub authored_z_up: bool,
    pub ticks_per_second: f64,
    pub frame_rate: f64,
    pub ambient: Vec3,
}

impl<'a> Settings<'a> {
    pub fn read(document: &Document<'a>, source_unit: Option<f64>) -> Self {
        let root = document.root;
        let (header, objects) =
            (root.child("FBXHeaderExtension").unwrap_or(root), root.child("Objects").unwrap_or(root));
        let section = |name: &str| [header, root, objects].iter().find_map(|it| it.child(name)).map(Properties::of);
        let (global, info) = (section("GlobalSettings").unwrap_or_default(), section("SceneInfo").unwrap_or_default());
        let creator = [header.string("Creator"), root.string("Creator")].into_iter().find(|it| !it.is_empty());
        let name = ["LastSaved|ApplicationName", "Original|ApplicationName"].map(|name| info.string(name));
        let application = match name.into_iter().find(|name| !name.is_empty()) {
            Some(name) => [name, info.string("LastSaved|ApplicationVersion")],
            None => [creator.unwrap_or_default(), &[]],
        };
        let exporter = exporter([root.string("Creator"), creator.unwrap_or_default(), application[0]]);

        let old = root.child("Version5").unwrap_or(root).child("Settings");
        let old_rate = old.and_then(|it| it.number("FrameRate").or(fast_float2::parse(it.string("FrameRate")).ok()));
        let frame_rate = match global.integer("TimeMode") {
            Some(14) => global.number("CustomFrameRate"),
            Some(mode) => FRAME_RATES.get(mode as usize).copied(),
            None => old_rate,
        };
        // Newer files can opt in to a tick that divides every common frame and sample rate.
        let tick_definition = header.child("OtherFlags").and_then(|flags| flags.integer("TCDefinition"));
        let has_new_ticks = match tick_definition.filter(|_| header.integer("FBXHeaderVersion") >= Some(1004)) {
            Some(definition) => definition != 127,
            None => document.version >= 8000,
        };
        // Exporters store the unit as an `f32`, so 2.54 arrives as 2.5399999.
        let declared_unit = global.number("UnitScaleFactor").filter(|unit| (1e-12..1e12).contains(unit));
        let declared_unit = declared_unit.and_then(|unit| format!("{:.5e}", unit / 100.0).parse().ok());
        Self {
            application,
            exporter,
            basis: Basis { axes: axes(&global), scale: source_unit.or(declared_unit).unwrap_or(0.01) },
            unit_assumed: source_unit.or(declared_unit).is_none(),
            authored_z_up: matches!(exporter, Exporter::Blender(_) | Exporter::Max)
                || global.integer("OriginalUpAxis") == Some(2),
            ticks_per_second: if has_new_ticks { 141_120_000.0 } else { 46_186_158_000.0 },
            frame_rate: frame_rate.filter(|rate| (0.001..1e6).contains(rate)).unwrap_or(24.0),
            ambient: global.vector("AmbientColor").unwrap_or_default().as_vec3(),
        }
    }

    pub fn is_blender(&self) -> bool {
        matches!(self.exporter, Exporter::Blender(_))
    }
}

fn axes(global: &Properties<'_>) -> DMat3 {
    let direction = |name: &str| {
        let axis = DVec3::AXES.get(usize::try_from(global.integer(name)?).ok()?)?;
        Some(if global.integer(&format!("{name}Sign")).unwrap_or(1) > 0 { *axis } else { -*axis })
    };
    let stated = || Some(DMat3::from_cols(direction("CoordAxis")?, direction("UpAxis")?, direction("FrontAxis")?));
    stated().filter(|axes| axes.determinant() != 0.0).unwrap_or(DMat3::IDENTITY).transpose()
}

fn exporter(credits: [&[u8]; 3]) -> Exporter {
    let credits = credits.join(&b' ').to_ascii_lowercase();
    let after = |word: &str| {
        let starts_word = |start: &usize| *start == 0 || !credits[start - 1].is_ascii_alphabetic();
        memchr::memmem::find_iter(&credits, word.as_bytes()).find(starts_word).map(|start| &credits[start..])
    };
    if let Some(rest) = after("blender") {
        let digits = rest.iter().position(u8::is_ascii_digit).map_or(&[][..], |start| &rest[start..]);
        return Exporter::Blender(fast_float2::parse_partial(digits).map_or(2.8, |(version, _)| version));
    }
    let known = [
        ("3ds max", Exporter::Max),
        ("maya", Exporter::Maya),
        ("unity", Exporter::Unity),
        ("zbrush", Exporter::ZBrush),
    ];
    known.into_iter().find(|(word, _)| after(word).is_some()).map_or(Exporter::Other, |(_, exporter)| exporter)
}
