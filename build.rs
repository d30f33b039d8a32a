//! Compiles `libraries/NAME/lib.capy` and `libraries/NAME/examples/*.NAME` into the table of `src/edges/catalog.rs`.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=libraries");
    let libraries = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("libraries");
    let mut table = String::from("&[\n");
    for folder in sorted_entries(&libraries)?.into_iter().filter(|folder| folder.join("lib.capy").is_file()) {
        let name = folder.file_name().unwrap_or_default();
        let text = include(folder.join("lib.capy").strip_prefix(&libraries)?);
        writeln!(table, "Bundled {{ name: {name:?}, text: {text}, examples: &[")?;
        for example in sorted_entries(&folder.join("examples"))? {
            if example.extension() == Some(name) && !example.with_extension("error").exists() {
                let stem = example.file_stem().unwrap_or_default();
                writeln!(table, "({stem:?}, {}),", include(example.strip_prefix(&libraries)?))?;
            }
        }
        table.push_str("] },\n");
    }
    table.push_str("]\n");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("bundled.rs"), table)?)
}

/// The code that embeds a file of `libraries/`. It holds no absolute path, so a moved checkout still builds.
fn include(path: &Path) -> String {
    format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/libraries/\", {path:?}))")
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
