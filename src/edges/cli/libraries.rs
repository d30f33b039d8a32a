//! `capy lib`: shows the libraries that can be used by name, and leads to the commands that add one.

use std::path::Path;
use std::process::ExitCode;

use anstyle::Style;
use clap::Subcommand;

use super::terminal::{self, HEADING, paint};
use super::{Shared, sharing};
use crate::edges::catalog::{self, Entry};
use crate::wording::{clip, listed, quoted};
use crate::{Code, Diagnostic, Error, Limits};

pub(super) const EXAMPLES: &str = "\
A library is found among those added to the project, as NAME.capy or NAME/lib.capy in the folders of CAPY_LIBS, and
then among the bundled ones.

Examples:
  capy lib list
  capy lib add https://example.com/team/menu.git@v1       copy a library into .capy and pin its commit
  capy lib show postgres > postgres.capy                  copy a bundled library to change it
  capy lib show postgres --example | capy run postgres -  run its first example";

const BUNDLED: &str = "bundled";

#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// List each library with its place and its description
    List,
    /// Print the path of a library, or `bundled`
    Which {
        /// The library's name
        name: String,
    },
    /// Print the text of a library; a bundled one comes as one file
    Show {
        /// The library's name
        name: String,
        /// Print one of its examples instead [default: the first]
        #[arg(long, value_name = "NAME")]
        example: Option<Option<String>>,
    },
    #[command(flatten)]
    Sharing(sharing::Command),
}

pub(super) fn run(command: &Command, shared: &Shared) -> Result<ExitCode, Error> {
    let find = |name: &str| catalog::find(name).ok_or_else(|| catalog::unknown(name));
    match command {
        Command::List => terminal::show(&table(shared)),
        Command::Sharing(command) => sharing::run(command, shared),
        Command::Which { name } => shared.print(&format!("{}\n", place(&find(name)?))),
        Command::Show { name, example: None } => shared.print(&find(name)?.text(&Limits::COMMAND_LINE)?),
        Command::Show { name, example: Some(wanted) } => shared.print(&example(&find(name)?, wanted.as_deref())?),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn table(shared: &Shared) -> String {
    let rows: Vec<_> =
        catalog::list().into_iter().map(|entry| (place(&entry), summary(&entry, shared), entry.name)).collect();
    let names = rows.iter().map(|(.., name)| name.chars().count()).max().unwrap_or(0);
    let places = rows.iter().map(|(place, ..)| place.chars().count()).max().unwrap_or(0);
    let line = |(place, summary, name): (String, String, String)| {
        let rest = format!("{place:places$}  {summary}");
        format!("{}  {}\n", paint(HEADING, format_args!("{name:names$}")), paint(Style::new(), rest.trim_end()))
    };
    rows.into_iter().map(line).collect()
}

fn place(entry: &Entry) -> String {
    entry.path.as_deref().unwrap_or(Path::new(BUNDLED)).display().to_string()
}

/// The first sentence of a library's description.
fn summary(entry: &Entry, shared: &Shared) -> String {
    let Ok(library) = shared.library(entry) else { return "(does not load; `capy check` says why)".to_owned() };
    let description = library.describe().description.unwrap_or_default();
    let sentence = description.lines().flat_map(|line| line.split(". ")).next().unwrap_or_default();
    clip(sentence.trim_end_matches('.'), 100).into_owned()
}

fn example(entry: &Entry, wanted: Option<&str>) -> Result<String, Diagnostic> {
    let examples = entry.examples();
    if let Some(example) = examples.iter().find(|example| wanted.is_none_or(|name| name == example.name)) {
        return Ok(example.script.clone());
    }
    let message = format!("`{}` has no example {}", entry.name, wanted.map(quoted).unwrap_or_default());
    let names = listed(examples.iter().map(|example| quoted(&example.name)), "and");
    let help = (!names.is_empty()).then(|| format!("it has {names}"));
    Err(Diagnostic { help, ..Diagnostic::error(Code::Io, message.trim_end()) })
}
