//! The options that every command takes, and the loading and printing that they govern.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueEnum};

use super::terminal;
use crate::edges::catalog::{self, Entry};
use crate::{Builder, Diagnostic, Error, Host, Library, Limits, Source, Style, SystemHost};

/// The options that every command takes.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Shared options", next_display_order = 100)]
pub struct Shared {
    /// Read libraries and scripts as the Go engine does
    #[arg(long, global = true)]
    pub classic: bool,
    /// Let `env` read this variable (repeatable)
    #[arg(long, global = true, value_name = "NAME")]
    allow_env: Vec<String>,
    /// Let `read_file` read below this folder (repeatable)
    #[arg(long, global = true, value_name = "DIR")]
    allow_read: Vec<PathBuf>,
    /// Grant `os`, `arch`, `cwd` and `home_dir`
    #[arg(long, global = true)]
    allow_sys: bool,
    /// Let scripts take a risk that their library names, or `all` (repeatable)
    #[arg(long, global = true, value_name = "NAME", value_delimiter = ',')]
    pub allow_risk: Vec<String>,
    /// How errors and warnings are written to standard error
    #[arg(long, global = true, value_name = "FORMAT")]
    message_format: Option<MessageFormat>,
    /// Limit the size of a library with its imports, such as 16MiB
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_size)]
    max_library: Option<usize>,
    /// Limit the size of a script with its includes
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_size)]
    max_script: Option<usize>,
    /// Limit the bytes held by output and values
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_size)]
    max_memory: Option<usize>,
    /// Limit the steps of matching and evaluation
    #[arg(long, global = true, value_name = "N")]
    max_steps: Option<u64>,
    /// Describe this many errors and count the rest
    #[arg(long, global = true, value_name = "N")]
    max_errors: Option<usize>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum MessageFormat {
    Human,
    Short,
    Json,
}

impl Shared {
    /// `base`, with the limits that the operator has set.
    pub fn limits(&self, base: Limits) -> Limits {
        Limits {
            library_bytes: self.max_library.unwrap_or(base.library_bytes),
            script_bytes: self.max_script.unwrap_or(base.script_bytes),
            memory_bytes: self.max_memory.unwrap_or(base.memory_bytes),
            steps: self.max_steps.unwrap_or(base.steps),
            errors: self.max_errors.unwrap_or(base.errors),
        }
    }

    /// A host with the operator's grants and libraries, and no workspace.
    pub fn grants(&self) -> SystemHost {
        let host =
            catalog::search_path().into_iter().fold(SystemHost::default().added_libraries(), SystemHost::libraries);
        let host = self.allow_env.iter().fold(host, SystemHost::allow_env);
        let host = self.allow_read.iter().fold(host, SystemHost::allow_read);
        if self.allow_sys { host.allow_sys() } else { host }
    }

    /// The grants, with the workspace of a command: the current folder and the folders of `sources`.
    pub fn host(&self, sources: &[&Source<'_>]) -> SystemHost {
        let help = "imports and includes must stay within the current folder, the library's folder or the script's";
        let host = self.grants().workspace(".").workspace_help(help);
        sources.iter().filter_map(|source| source.folder()).fold(host, SystemHost::workspace)
    }

    /// The host for the includes of `script`. `is_named` tells whether the operator chose its library.
    pub fn script_host(&self, library: &Source<'_>, script: &Source<'_>, is_named: bool) -> SystemHost {
        let is_shared = is_named || catalog::shares_folder_with(script.name().as_ref());
        if is_shared {
            return self.host(&[library, script]);
        }
        self.host(&[script]).workspace_help(
            "includes must stay within the current folder or the script's; to add the library's, name the library",
        )
    }

    /// Reads a library under the limits of a command.
    pub fn library_source(&self, entry: &Entry) -> Result<Source<'static>, Error> {
        entry.source(&self.limits(Limits::COMMAND_LINE))
    }

    /// Reads a `SCRIPT` argument: a path or `-`.
    pub fn script_source(&self, script: impl AsRef<Path>) -> Result<Source<'static>, Error> {
        read_input(script.as_ref(), self.limits(Limits::COMMAND_LINE).script_bytes)
    }

    /// Reads and loads a library, for a command that has no script. It prints no warning.
    pub fn library(&self, entry: &Entry) -> Result<Library, Error> {
        let source = self.library_source(entry)?;
        let host = Arc::new(self.host(&[&source]));
        self.load(source, host)
    }

    /// Loads a library in the operator's dialect and under the limits of a command.
    pub fn load(&self, source: Source<'static>, host: Arc<dyn Host>) -> Result<Library, Error> {
        let builder = self.allow_risk.iter().fold(Library::builder(), Builder::allow_risk);
        builder.classic(self.classic).limits(self.limits(Limits::COMMAND_LINE)).host(host).load(source)
    }

    /// Writes to standard output. A reader that has gone away is no error.
    pub fn print(&self, text: &str) -> Result<(), Error> {
        terminal::print(text).map(drop)
    }

    /// Writes warnings to standard error.
    pub fn warn(&self, warnings: &[Diagnostic]) {
        warnings.iter().for_each(|warning| terminal::note(&warning.render(self.style())));
    }

    /// Writes an error to standard error.
    pub fn report(&self, error: &Error) {
        terminal::note(&error.render(self.style()));
    }

    /// Tells a person what is going on, on standard error. The formats for programs leave it out.
    pub fn status(&self, line: &str) {
        if self.style() == Style::Colour {
            terminal::note(&format!("{line}\n"));
        }
    }

    fn style(&self) -> Style {
        match self.message_format {
            Some(MessageFormat::Short) => Style::Short,
            Some(MessageFormat::Json) => Style::Json,
            Some(MessageFormat::Human) | None => Style::Colour,
        }
    }
}

/// Whether a path is `-`, which stands for standard input or output.
pub(super) fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(super) fn read_input(path: &Path, max_bytes: usize) -> Result<Source<'static>, Error> {
    if is_dash(path) {
        Source::from_reader("<stdin>", std::io::stdin(), max_bytes)
    } else {
        Source::read(path, max_bytes)
    }
}

/// Reads a number of bytes, such as `4096`, `64K` or `16MiB`. Every unit is a power of 1024.
pub(super) fn parse_size(text: &str) -> Result<usize, String> {
    let digits = text.trim_end_matches(|character: char| character.is_ascii_alphabetic());
    let unit = match text[digits.len()..].to_ascii_lowercase().as_str() {
        "" | "b" => Some(1),
        "k" | "kb" | "kib" => Some(1 << 10),
        "m" | "mb" | "mib" => Some(1 << 20),
        "g" | "gb" | "gib" => Some(1 << 30),
        _ => None,
    };
    let bytes = unit.and_then(|unit| digits.trim_end().parse::<usize>().ok()?.checked_mul(unit));
    bytes.ok_or_else(|| "a size is a whole number of bytes, KiB, MiB or GiB, such as 16MiB".to_owned())
}
