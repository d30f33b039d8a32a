//! `capy run`: turns a script into output, and prints it, writes it or compares it with the files on disk.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;

use super::drift::Drift;
use super::shared::is_dash;
use super::watch::{self, WatchedFiles};
use super::{Shared, progress, terminal};
use crate::edges::catalog::{self, Entry};
use crate::edges::disk::{Destination, Plan, resolved};
use crate::edges::project::{
    ChangeReport, Delivery, Fate, OutputPart, Routed, ScriptSource, WriteMode, as_it_was_sent,
};
use crate::{Code, Diagnostic, Error, Host, Library, Output, Severity, Source, SystemHost};

const EXAMPLES: &str = "\
Examples:
  capy run lib.capy page.script                print the output
  capy run app.postgres --out app.sql          find the library by the script's extension
  capy run lib.capy site.script --out-dir www  write a library's `file` blocks
  capy run app.postgres --out app.sql --check  fail with a diff if app.sql is stale
  capy run app.postgres --out app.sql --watch  run again after each save
  echo 'button \"Save\"' | capy run lib.capy -   read the script from standard input";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// A path or a library's name; or, alone, a script whose extension names its library
    library: PathBuf,
    /// A path, or - for standard input
    script: Option<PathBuf>,
    /// Values for the library's `arg` helper; put -- before any that start with a dash
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    args: Vec<String>,
    /// Write the main output to this file; - is standard output
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the library's `file` blocks below this folder
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Record the file of --out, so that edits to it are safe and `capy build` writes it again
    #[arg(long)]
    track: bool,
    /// Replace files that Capy did not write, or that have been edited since
    #[arg(long, conflicts_with_all = ["check", "watch"])]
    force: bool,
    /// Write nothing, and exit 1 with a diff if the files on disk are stale
    #[arg(long, conflicts_with = "watch")]
    check: bool,
    /// Run again whenever the library, the script or a file that they read is saved
    #[arg(short, long)]
    watch: bool,
}

/// What a run has made, and what it was made from.
struct Finished {
    library: Library,
    script: PathBuf,
    output: Output,
}

pub(super) fn run(options: &Options, shared: &Shared) -> Result<ExitCode, Error> {
    let (library, script) = library_and_script(&options.library, options.script.as_deref())?;
    if !options.watch {
        // The process is about to end, which frees a large output faster than dropping it would.
        let finished = ManuallyDrop::new(options.generate(shared, &library, script, None)?);
        options.deliver(shared, &finished)?;
    } else if is_dash(script) {
        return Err(Error::new(Code::Usage, "--watch needs a script in a file, not on standard input"));
    } else {
        watch::repeat(shared, |inputs| {
            library.path.as_deref().into_iter().chain([script]).for_each(|path| inputs.note(path.to_owned()));
            options.deliver(shared, &options.generate(shared, &library, script, Some(inputs))?)
        })?;
    }
    Ok(ExitCode::SUCCESS)
}

/// What the arguments `LIBRARY SCRIPT`, or a script alone, stand for.
pub(super) fn library_and_script<'p>(first: &'p Path, second: Option<&'p Path>) -> Result<(Entry, &'p Path), Error> {
    Ok(match second {
        Some(script) => (catalog::locate(first)?, script),
        None => (library_of(first).ok_or_else(|| no_script(first))?, first),
    })
}

/// The library of a first argument that is a script and not a library itself.
pub(super) fn library_of(first: &Path) -> Option<Entry> {
    first.extension().filter(|&extension| extension != "capy" && !first.is_dir())?;
    catalog::for_script(first)
}

fn no_script(first: &Path) -> Diagnostic {
    let message = match first.extension().filter(|&extension| extension != "capy") {
        Some(extension) => format!("no library is called `{}`, after the script's extension", extension.display()),
        None => format!("`{}` needs a script to run", first.display()),
    };
    Diagnostic::error(Code::Usage, message)
        .with_help("the form is `capy run LIBRARY SCRIPT`, with - for standard input; `capy lib list` lists libraries")
}

impl Options {
    fn generate(
        &self,
        shared: &Shared,
        library: &Entry,
        script: &Path,
        inputs: Option<&WatchedFiles>,
    ) -> Result<Finished, Error> {
        // Standard input may be a file, which is then the script.
        let path = if is_dash(script) { Path::new("/dev/stdin") } else { script }.to_owned();
        let (source, script) = (shared.library_source(library)?, shared.script_source(script)?);
        let [source, script] = [source, script].map(|source| as_it_was_sent(source, Path::new("")));
        let watched = |host: SystemHost| -> Arc<dyn Host> {
            match inputs {
                Some(inputs) => inputs.recording(host),
                None => Arc::new(host),
            }
        };
        let hosts = [shared.host(&[&source, &script]), shared.script_host(&source, &script, self.script.is_some())];
        let [host, script_host] = hosts.map(watched);
        let library = shared.load(source, host)?;
        shared.warn(library.load_warnings());
        let mut output = library
            .job()
            .host(script_host)
            .args(self.args.clone())
            .ends_process(!self.watch)
            .progress(progress::spinner())
            .run(script)?;
        shared.warn(&output.warnings);
        if self.prints() {
            output.main_path = None;
        } else if let Some(out) = self.out.as_deref().map(Path::to_string_lossy) {
            output.main = library.recast(&output, &out)?.or(output.main);
            shared.warn(library.warning_for_file(&out).as_slice());
        }
        Ok(Finished { library, script: path, output })
    }

    /// Whether `--out` asks for standard output, which may be a file that others write to and must not be replaced.
    fn prints(&self) -> bool {
        self.out.as_deref().is_some_and(|out| is_dash(out) || out == Path::new("/dev/stdout"))
    }

    /// Tells whether anyone still reads standard output.
    fn deliver(&self, shared: &Shared, finished: &Finished) -> Result<bool, Error> {
        let Finished { library, script, output } = finished;
        if output.main.is_none() && self.out.is_some() && self.out_dir.is_some() {
            let message = "--out gets nothing: this library has `file` blocks and no `file_template`";
            shared.warn(&[warning(Code::Lint, message)]);
        }
        if self.out_dir.is_some() && !library.writes_files() {
            let unused = warning(Code::Lint, "--out-dir gets nothing: this library has no `file` blocks");
            shared.warn(&[unused.with_help("name a file for its output with `--out FILE`")]);
        }
        let inputs = || library.sources().iter().filter_map(Source::path).chain([script.as_path()]);
        let out = self.out.as_deref().filter(|_| !self.prints());
        let mut whole = Plan::default();
        inputs().for_each(|path| whole.protect(path));
        let printed =
            whole.add_output(output, Destination { out, out_dir: self.out_dir.as_deref(), folder: Path::new("") })?;
        let targets = whole.check()?;

        // What goes unrecorded is written as `>` would write it.
        let (mut recorded, mut plain) = (Vec::new(), Plan::default());
        let route = |part, place, root| {
            let (script, arguments) = (ScriptSource::File(script), &self.args[..]);
            Delivery { library, script, arguments, output, part, place, root, caller_folder: None }.route()
        };
        let (here, home) = (Path::new("."), out.map(home_of));
        if let Some(folder) = self.out_dir.as_deref().filter(|_| library.writes_files()) {
            recorded.extend(route(OutputPart::Files, folder, Some(folder))?);
        }
        match (output.main.as_deref().filter(|_| printed.is_none()), out) {
            (Some(text), Some(out)) => {
                let is_stream = targets.last().is_some_and(|target| target.is_stream);
                let root = home.as_deref().filter(|_| self.track);
                match if is_stream { None } else { route(OutputPart::Main, out, root)? } {
                    Some(routed) => recorded.push(routed),
                    None => plain.add(out, text),
                }
            }
            (Some(_), None) => recorded.extend(route(OutputPart::OutputFile, here, Some(here))?),
            (None, _) => {}
        }
        if recorded.is_empty() && (self.track || self.check && plain.is_empty() && printed.is_some()) {
            let message = if self.track {
                "--track has no file to record"
            } else {
                "--check has no file to compare the output with"
            };
            return Err(Diagnostic::error(Code::Usage, message).with_help("name it with `--out FILE`").into());
        }
        if self.check {
            return compare(&recorded, &plain).map(|()| true);
        }
        self.write(shared, &recorded, &plain)?;
        printed.map_or(Ok(true), terminal::print)
    }

    fn write(&self, shared: &Shared, recorded: &[Routed<'_>], plain: &Plan<'_>) -> Result<(), Error> {
        // A file in the way of the second part must stop the first too.
        for routed in recorded.iter().skip(1).filter(|_| !self.force) {
            routed.deliver(WriteMode::Preview, |report, _| accept(&report))?;
        }
        for routed in recorded {
            routed.deliver(if self.force { WriteMode::Force } else { WriteMode::Write }, |report, recipe| {
                accept(&report)?;
                if recipe.lacks_secret() {
                    let message =
                        "an argument looks like a secret, so it is not recorded, and `capy build` skips this run";
                    let help = "have the library read it with `env`, and grant that with --allow-env";
                    shared.warn(&[warning(Code::Lint, message).with_help(help)]);
                }
                for change in &report.changes {
                    let line = || change.describe(&report.root);
                    match change.fate {
                        Fate::Removed | Fate::Kept => shared.warn(&[warning(Code::Conflict, line())]),
                        // Nobody has typed the path of an `output_file`, so it is named.
                        Fate::Created | Fate::Changed if self.watch || recipe.part == OutputPart::OutputFile => {
                            say_written(shared, &report.root.join(&change.path));
                        }
                        _ => {}
                    }
                }
                Ok(())
            })?;
        }
        let written = plain.write()?;
        written.iter().filter(|file| self.watch && file.changed).for_each(|file| say_written(shared, &file.path));
        Ok(())
    }
}

/// Fails if a file stands in the way, and says what to do about it.
pub(super) fn accept(report: &ChangeReport<'_>) -> Result<(), Error> {
    let mut refused = report.changes.iter().filter(|change| matches!(change.fate, Fate::Refused(_)));
    report.accept(if refused.all(|change| change.keeps_data()) {
        "--force hands it over to the script: the data stays, and only its layout, order and comments change"
    } else {
        "put what should stay into the script, or move the file away; --force replaces it, and what it holds is lost"
    })
}

/// The folder whose `.capy` is to record the file of `--out`: the current one if the file lies below it.
fn home_of(out: &Path) -> PathBuf {
    let (here, out) = (resolved(Path::new(".")), resolved(out));
    if out.starts_with(&here) { here } else { out.parent().unwrap_or(&out).to_owned() }
}

fn say_written(shared: &Shared, path: &Path) {
    shared.status(&terminal::paint(terminal::GOOD, format_args!("wrote {}", path.display())));
}

pub(super) fn warning(code: Code, message: impl Into<String>) -> Diagnostic {
    Diagnostic { severity: Severity::Warning, ..Diagnostic::error(code, message) }
}

fn compare(recorded: &[Routed<'_>], plain: &Plan<'_>) -> Result<(), Error> {
    let mut drift = Drift::default();
    for routed in recorded {
        routed.deliver(WriteMode::Preview, |report, _| drift.show(&report))?;
    }
    for file in plain.stale()?.iter().filter(|file| !file.is_only_checked_out()) {
        drift.show_file(file)?;
    }
    drift.conclude("run the same command without --check to update")
}
