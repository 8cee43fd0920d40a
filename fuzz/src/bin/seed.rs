//! Writes each target's first inputs into `corpus/`, from the project's own fixtures.

// libFuzzer defines the coverage hooks that the instrumented crates call.
use libfuzzer_sys as _;

use kugutsu_fuzz::RIG;
use kugutsu_fuzz::records::Record;
use std::error::Error;
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for entry in
        fs::read_dir(root.join("seeds"))?.chain(fs::read_dir(root.join("../crates/kugutsu-mqo/tests/fixtures"))?)
    {
        let path = entry?.path();
        let (bytes, name) = (fs::read(&path)?, path.file_name().unwrap_or_default());
        let inputs = match path.extension().and_then(|it| it.to_str()) {
            Some("fbx") => {
                let binary = Record::parse(&bytes).to_binary();
                vec![("fbx_binary", binary), ("fbx_ascii", bytes.clone()), ("fbx_records", bytes)]
            }
            Some("mqo") => vec![("mqoz", archive(&bytes)?), ("mqo", bytes)],
            _ => vec![("mqx", bytes)],
        };
        for (target, bytes) in inputs {
            // A seed that does not load would leave the fuzzer at the first check.
            if !matches!(target, "mqx" | "fbx_records") {
                kugutsu::load_bytes(&bytes).map_err(|error| format!("{} for {target}: {error}", path.display()))?;
            }
            let folder = root.join("corpus").join(target);
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(name), bytes)?;
        }
    }
    Ok(())
}

fn archive(document: &[u8]) -> zip::result::ZipResult<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("arm.mqx", RIG.as_bytes()), ("model.mqo", document)] {
        zip.start_file(name, zip::write::SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
