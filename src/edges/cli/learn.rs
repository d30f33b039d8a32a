//! `capy learn`: writes a library, with an example for each file, from files that are alike.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::Shared;
use super::init::{create, extension, shell_word};
use crate::edges::catalog::{EXAMPLES_FOLDER, Entry, MAIN_FILE};
use crate::engine::plumbing::visible;
use crate::{Error, Learned, Limits};

const EXAMPLES: &str = "\
Examples:
  capy learn k8s/*.yaml --out-dir house  write house/lib.capy, and an example for each file
  capy import house k8s/new.yaml         then print the script for another such file";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// YAML or JSON files that differ in a few values
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The library's folder, which also names it. No file in it is replaced
    #[arg(long, value_name = "DIR")]
    out_dir: PathBuf,
}

pub(super) fn run(options: &Options, shared: &Shared) -> Result<ExitCode, Error> {
    let paths: BTreeSet<_> = options.files.iter().collect();
    let sources = paths.into_iter().map(|path| shared.script_source(path)).collect::<Result<Vec<_>, _>>()?;
    let learned = crate::learn(sources, shared.limits(Limits::COMMAND_LINE))?;

    let library = options.out_dir.join(MAIN_FILE);
    let (entry, folder, mut taken) = (Entry::at(&library), options.out_dir.join(EXAMPLES_FOLDER), HashSet::new());
    let mut files = vec![(library, learned.library.as_str())];
    for file in &learned.files {
        match &file.example {
            Ok(example) => {
                let name = example_name(&file.name, &mut taken);
                files.push((folder.join(format!("{name}.{}", extension(&entry))), &example.script));
                files.push((folder.join(format!("{name}.expected")), &example.output));
            }
            Err(error) => shared.report(error),
        }
    }
    create(&files, "name a new folder after --out-dir")?;
    shared.print(&report(&learned, &options.out_dir)).map(|()| ExitCode::SUCCESS)
}

/// The name of the file, after that of its folder if another has it, and then with a number.
fn example_name(path: &str, taken: &mut HashSet<String>) -> String {
    let plain = |name: Option<&std::ffi::OsStr>| {
        let name =
            name.unwrap_or_default().to_string_lossy().replace(|it: char| !it.is_alphanumeric() && it != '_', "-");
        name.trim_matches('-').to_owned()
    };
    let (stem, folder) =
        (plain(Path::new(path).file_stem()), plain(Path::new(path).parent().and_then(Path::file_name)));
    let numbered = (2..).map(|number: usize| format!("{stem}-{number}"));
    let mut names = [stem.clone(), format!("{folder}-{stem}").trim_matches('-').to_owned()].into_iter().chain(numbered);
    names.find(|name| !name.is_empty() && taken.insert(name.to_lowercase())).unwrap_or_default()
}

fn report(learned: &Learned, folder: &Path) -> String {
    let mut lines = Vec::new();
    for statement in &learned.statements {
        lines.push(format!("statement `{}`, from {} samples", statement.name, statement.samples));
        for (title, names) in [("arguments", &statement.arguments), ("in its block", &statement.block)] {
            lines.extend((!names.is_empty()).then(|| format!("  {title}: {}", names.join(" "))));
        }
    }
    lines.extend(learned.kind.map(|kind| format!("schema and risks: those of `{kind}`")));
    lines.push(format!("\n{:>6} {:>6}  (bytes)", "file", "script"));
    for file in &learned.files {
        let script = file.example.as_ref().map_or("none".to_owned(), |example| example.script.len().to_string());
        let secrets = if file.secrets > 0 { ", without its secrets" } else { "" };
        lines.push(format!("{:>6} {script:>6}  {}{secrets}", file.bytes, visible(&file.name)));
    }
    lines.push(String::new());
    if !learned.pays {
        lines.push(
            "these files share too little for a library to pay: most scripts are over half their size".to_owned(),
        );
    }
    let examples = || learned.files.iter().filter_map(|file| file.example.as_ref().ok());
    let risks: BTreeSet<_> = examples().flat_map(|example| &example.risks).collect();
    let risks: String = risks.iter().map(|risk| format!(" --allow-risk {risk}")).collect();
    lines.push(format!("created {} and {} examples", folder.join(MAIN_FILE).display(), examples().count()));
    lines.push(format!("next: capy test {}{risks}\n", shell_word(folder)));
    lines.join("\n")
}
