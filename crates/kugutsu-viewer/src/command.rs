//! Everything that a key, a menu or a button can ask for. Menus, tooltips and the help all read these tables.

use eframe::egui::{Context, InputState, Key, KeyboardShortcut, Modifiers};
use kugutsu::render::Angle;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Command {
    Open,
    AddClips,
    Reload,
    PreviousFile,
    NextFile,
    Screenshot,
    Quit,
    PlayPause,
    Rewind,
    PreviousFrame,
    NextFrame,
    PreviousClip,
    NextClip,
    Slower,
    Faster,
    FrameAll,
    FramePose,
    /// One of [`Angle::PRESETS`].
    Preset(usize),
    Toggle(Switch),
}

/// What is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Switch {
    Loop,
    Orthographic,
    Skeleton,
    Wireframe,
    Normals,
    Checker,
    Grid,
    Axes,
    Light,
    Panel,
    Help,
}

use Command::*;
use Switch::*;

pub(crate) const FILE: &[Command] = &[Open, AddClips, Reload, PreviousFile, NextFile, Screenshot, Quit];
pub(crate) const PLAYBACK: &[Command] =
    &[PlayPause, Rewind, PreviousFrame, NextFrame, PreviousClip, NextClip, Slower, Faster, Toggle(Loop)];
pub(crate) const CAMERA: &[Command] = &[FrameAll, FramePose, Toggle(Orthographic)];
pub(crate) const PRESETS: &[Command] =
    &[Preset(0), Preset(1), Preset(2), Preset(3), Preset(4), Preset(5), Preset(6), Preset(7)];
pub(crate) const OVERLAYS: &[Command] =
    &[Toggle(Skeleton), Toggle(Wireframe), Toggle(Normals), Toggle(Checker), Toggle(Grid), Toggle(Axes)];
pub(crate) const WINDOW: &[Command] = &[Toggle(Light), Toggle(Panel), Toggle(Help)];

const PRESET_KEYS: [Key; Angle::PRESETS.len()] =
    [Key::Num0, Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7];

impl Command {
    fn entry(self) -> (&'static str, Modifiers, Key) {
        let plain = |label, key| (label, Modifiers::NONE, key);
        match self {
            Open => ("Open…", Modifiers::COMMAND, Key::O),
            AddClips => ("Add clips…", Modifiers::COMMAND, Key::I),
            Reload => plain("Reload", Key::R),
            PreviousFile => plain("Previous file", Key::ArrowLeft),
            NextFile => plain("Next file", Key::ArrowRight),
            Screenshot => ("Save screenshot", Modifiers::COMMAND, Key::S),
            Quit => ("Quit", Modifiers::COMMAND, Key::Q),
            PlayPause => plain("Play or pause", Key::Space),
            Rewind => plain("First frame", Key::Home),
            PreviousFrame => plain("Previous frame", Key::Comma),
            NextFrame => plain("Next frame", Key::Period),
            PreviousClip => plain("Previous clip", Key::ArrowUp),
            NextClip => plain("Next clip", Key::ArrowDown),
            Slower => plain("Slower", Key::OpenBracket),
            Faster => plain("Faster", Key::CloseBracket),
            FrameAll => plain("Frame all", Key::F),
            FramePose => plain("Frame this pose", Key::Z),
            Preset(index) => plain(Angle::PRESETS[index].0, PRESET_KEYS[index]),
            Toggle(Loop) => plain("Loop", Key::L),
            Toggle(Orthographic) => plain("Orthographic", Key::O),
            Toggle(Skeleton) => plain("Skeleton", Key::S),
            Toggle(Wireframe) => plain("Wireframe", Key::W),
            Toggle(Normals) => plain("Normals", Key::N),
            Toggle(Checker) => plain("UV checker", Key::U),
            Toggle(Grid) => plain("Grid", Key::G),
            Toggle(Axes) => plain("Axes", Key::A),
            Toggle(Light) => plain("Light background", Key::B),
            Toggle(Panel) => plain("Side panel", Key::P),
            Toggle(Help) => plain("Keys", Key::H),
        }
    }

    pub fn label(self) -> String {
        let (first, rest) = self.entry().0.split_at(1);
        first.to_uppercase() + rest
    }

    /// Its key, as this system writes it.
    pub fn keys(self, context: &Context) -> String {
        match self.entry() {
            (.., key @ (Key::OpenBracket | Key::CloseBracket)) => key.symbol_or_name().to_owned(),
            (_, modifiers, key) => context.format_shortcut(&KeyboardShortcut::new(modifiers, key)),
        }
    }

    /// Takes the commands whose keys were pressed out of `input`.
    pub fn pressed(input: &mut InputState) -> Vec<Self> {
        let mut pressed = Vec::new();
        for command in [FILE, PLAYBACK, CAMERA, PRESETS, OVERLAYS, WINDOW].concat() {
            let (_, modifiers, key) = command.entry();
            pressed.extend(std::iter::repeat_n(command, input.count_and_consume_key(modifiers, key)));
        }
        pressed
    }
}
