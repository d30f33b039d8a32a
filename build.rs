//! Compiles `libraries/` into the program: the files that libraries are made of, and the examples that they show.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=libraries");
    let libraries = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("libraries");
    let (mut files, mut examples) = (String::new(), String::new());
    for folder in sorted_entries(&libraries)?.into_iter().filter(|folder| folder.is_dir()) {
        for file in parts(&folder)? {
            let path = file.strip_prefix(&libraries)?;
            let spelled: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
            writeln!(files, "({:?}, {}),", spelled.join("/"), include(path))?;
        }
        let name = folder.file_name().unwrap_or_default();
        for example in sorted_entries(&folder.join("examples"))? {
            if example.extension() == Some(name) && !example.with_extension("error").exists() {
                let stem = example.file_stem().unwrap_or_default();
                writeln!(examples, "({name:?}, {stem:?}, {}),", include(example.strip_prefix(&libraries)?))?;
            }
        }
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("bundled_files.rs"), format!("&[\n{files}]\n"))?;
    Ok(fs::write(out.join("bundled_examples.rs"), format!("&[\n{examples}]\n"))?)
}

/// What a library can import or name as a schema, at any depth below `folder`.
fn parts(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in sorted_entries(folder)? {
        if path.is_dir() && !path.ends_with("examples") {
            found.extend(parts(&path)?);
        } else if path
            .extension()
            .is_some_and(|extension| ["capy", "json", "yaml"].iter().any(|known| extension == *known))
        {
            found.push(path);
        }
    }
    Ok(found)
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
