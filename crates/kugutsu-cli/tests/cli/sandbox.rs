//! An empty folder to run the program in.

use kugutsu::Limits;
use kugutsu::glam::Vec3;
use kugutsu::texture::{Bitmap, decode};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_kugutsu");

pub struct Sandbox(tempfile::TempDir);

/// How a run ended.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    /// Checks for `status`, no result, and one line of error that has `words` in it.
    #[track_caller]
    pub fn assert_refused(&self, status: i32, words: &str) {
        let is_clear = self.err.lines().count() == 1 && self.err.starts_with("error: ") && self.err.contains(words);
        assert!(self.status == Some(status) && self.out.is_empty() && is_clear, "expected {words:?}: {self:#?}");
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With the sample character as `puppet.fbx`.
    pub fn with_puppet() -> Self {
        Self::new()
            .with("puppet.fbx", fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/puppet.fbx")).unwrap())
    }

    pub fn with(self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        command
    }

    /// Runs the program with `line`, split at its spaces.
    pub fn run(&self, line: &str) -> Ran {
        self.command(PROGRAM).args(line.split(' ')).output().unwrap().into()
    }

    /// The same, and it must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> Ran {
        let ran = self.run(line);
        assert_eq!(ran.status, Some(0), "{line}: {ran:#?}");
        ran
    }

    /// Runs a shell script in which `$0` is the program.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Ran {
        self.command("sh").args(["-c", script, PROGRAM]).output().unwrap().into()
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).expect(name)
    }

    pub fn picture(&self, name: &str) -> Bitmap {
        decode(&self.read(name), &Limits::default()).unwrap()
    }

    /// The `v` lines of an OBJ file.
    pub fn vertices(&self, name: &str) -> Vec<Vec3> {
        let text = String::from_utf8(self.read(name)).unwrap();
        let numbers = |line: &str| line.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<f32>>();
        text.lines().filter_map(|line| line.strip_prefix("v ")).map(|line| Vec3::from_slice(&numbers(line))).collect()
    }

    /// Every file in and below `folder`, hidden ones too, sorted.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let mut files = Vec::new();
        for entry in fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap) {
            let name = entry.file_name().to_string_lossy().into_owned();
            match entry.file_type().unwrap().is_dir() {
                true => files.extend(self.files(&format!("{folder}/{name}")).iter().map(|it| format!("{name}/{it}"))),
                false => files.push(name),
            }
        }
        files.sort();
        files
    }
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: Vec3) {
    assert!(actual.distance(expected) < 1e-3 * expected.length().max(1.0), "{actual} is not {expected}");
}
