//! The format of a recorded call, and the folder that holds records.

use std::fs::{self, DirBuilder};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use rmcp::model::JsonObject;
use serde::{Deserialize, Serialize};

use super::Config;
use super::call::{Product, Task, ToolCall};
use super::config::shown;
use super::delivery::Success;
use super::tape::Read;
use crate::{Code, Error, HostFile, Limits, Source};

pub(super) const FORMAT: u32 = 1;
const LIBRARIES: &str = "libraries";

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub format: u32,
    pub capy: String,
    pub unix_micros: u64,
    pub tool: String,
    pub library: Option<LibraryRecipe>,
    pub inputs: Asked,
    pub out: Option<String>,
    pub limits: Limits,
    pub reads: Vec<Read>,
    pub outcome: RecordedOutcome,
    /// What the caller was told, if that was not the outcome: the files written, or why there is no result.
    pub delivery: Option<String>,
}

/// How to compile a library again. On disk, each of its texts is the hash under which that text is stored.
#[derive(Serialize, Deserialize)]
pub(super) struct LibraryRecipe {
    pub id: Option<String>,
    pub classic: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allowed_risks: Vec<String>,
    pub source: RecordedSource,
    pub imports: Vec<Read>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Asked {
    Check,
    Help(RecordedSource),
    Script(RecordedSource),
    Function {
        name: String,
        arguments: JsonObject,
    },
    /// The arguments of a call that never reached the engine.
    Refused(JsonObject),
}

/// A [`Source`].
#[derive(Serialize, Deserialize)]
pub(super) struct RecordedSource {
    name: String,
    folder: Option<PathBuf>,
    path: Option<PathBuf>,
    text: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum RecordedOutcome {
    Report(String),
    Output { main: Option<String>, files: Vec<RecordedFile> },
    Error(String),
    Cancelled,
}

#[derive(Serialize, Deserialize)]
pub(super) struct RecordedFile {
    pub path: String,
    pub text: String,
}

impl Record {
    /// `call` is the bare arguments if they were refused.
    pub fn new(
        tool: &str,
        call: Result<&ToolCall<'_>, &JsonObject>,
        reads: Vec<Read>,
        product: &Result<Product, Error>,
        config: &Config,
    ) -> Self {
        let inputs = match call.map(|call| &call.task) {
            Ok(Task::Check) => Asked::Check,
            Ok(Task::Help(script)) => Asked::Help(script.into()),
            Ok(Task::Script(script)) => Asked::Script(script.into()),
            Ok(Task::Function { name, arguments }) => {
                Asked::Function { name: name.clone(), arguments: arguments.clone() }
            }
            Err(arguments) => Asked::Refused(arguments.clone()),
        };
        let call = call.ok();
        let library = call.map(|call| LibraryRecipe {
            id: call.library.id().map(Into::into),
            classic: config.classic,
            allowed_risks: config.allowed_risks.clone(),
            source: (&call.library.source).into(),
            imports: call.library.imports.clone(),
        });
        Self {
            format: FORMAT,
            capy: env!("CARGO_PKG_VERSION").into(),
            unix_micros: SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as u64,
            tool: tool.into(),
            library,
            inputs,
            out: call.and_then(|call| call.out).map(|out| out.path.into()),
            limits: config.limits,
            reads,
            outcome: product.into(),
            delivery: None,
        }
    }

    pub fn delivered(self, answer: &Result<Success, Error>) -> Self {
        let delivery = match (answer, &self.outcome) {
            (Ok(answer), _) => self.out.as_ref().map(|_| answer.blocks.concat()),
            (Err(_), RecordedOutcome::Error(_) | RecordedOutcome::Cancelled) => None,
            (Err(error), _) => Some(error.to_string()),
        };
        Self { delivery, ..self }
    }

    /// Writes the library's texts first, so that a record that exists is complete.
    pub fn save(mut self, folder: &Path) -> Result<(), Error> {
        let mut save = || {
            create_folder(folder)?;
            for text in self.library.iter_mut().flat_map(LibraryRecipe::texts) {
                let hash = blake3::hash(text.as_bytes()).to_string();
                if !text_path(folder, &hash).is_file() {
                    write_whole(
                        &folder.join(LIBRARIES),
                        |_| text_path(folder, &hash),
                        |file| file.write_all(text.as_bytes()),
                    )?;
                }
                *text = hash;
            }
            let path = |unique: &str| folder.join(format!("{}-{unique}.json", self.unix_micros));
            write_whole(folder, path, |file| {
                serde_json::to_writer_pretty(&mut *file, &self)?;
                file.write_all(b"\n")
            })
        };
        save().map_err(|error| unwritable(folder, &error))
    }

    pub fn open(path: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }

        let fault = |reason: String| Error::new(Code::Io, format!("cannot replay `{}`: {reason}", path.display()));
        let malformed = |error| fault(format!("it is not a record: {error}"));
        let json = Source::read(path, usize::MAX)?;
        let Header { format } = serde_json::from_str(json.text()).map_err(malformed)?;
        if format != FORMAT {
            return Err(fault(format!("it has format {format}, and this version of Capy reads format {FORMAT}")));
        }
        let mut record: Self = serde_json::from_str(json.text()).map_err(malformed)?;
        for text in record.library.iter_mut().flat_map(LibraryRecipe::texts) {
            let hash = blake3::Hash::from_hex(&*text).map_err(|_| fault("it names its library by no hash".into()))?;
            let stored = text_path(path.parent().unwrap_or(path), text);
            let unusable =
                |reason: &dyn std::fmt::Display| fault(format!("its library `{}`: {reason}", stored.display()));
            *text = fs::read_to_string(&stored).map_err(|error| unusable(&error))?;
            if blake3::hash(text.as_bytes()) != hash {
                return Err(unusable(&"it has been changed"));
            }
        }
        Ok(record)
    }
}

impl LibraryRecipe {
    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let imports = self.imports.iter_mut().filter_map(Read::file_mut).map(|file| &mut file.text);
        [&mut self.source.text].into_iter().chain(imports)
    }
}

impl From<&Source<'_>> for RecordedSource {
    fn from(source: &Source<'_>) -> Self {
        let (folder, path) = (source.folder().map(Into::into), source.path().map(Into::into));
        Self { name: source.name().into(), folder, path, text: source.text().into() }
    }
}

impl From<RecordedSource> for Source<'static> {
    fn from(RecordedSource { name, folder, path, text }: RecordedSource) -> Self {
        // The text has had its byte-order mark and its CRLFs taken once, and must not lose a second set.
        let text = format!("\u{feff}{}", text.replace("\r\n", "\r\r\n"));
        let source = match path {
            Some(path) => Self::from_file(HostFile { name, path, text }),
            None => Self::new(name, text),
        };
        folder.into_iter().fold(source, Self::in_folder)
    }
}

impl From<&Result<Product, Error>> for RecordedOutcome {
    fn from(product: &Result<Product, Error>) -> Self {
        match product {
            Ok(Product::Report(report)) => Self::Report(report.clone()),
            Ok(Product::Output(output)) => {
                let files = output
                    .files
                    .iter()
                    .map(|file| RecordedFile { path: file.path.to_string(), text: file.text.clone() });
                Self::Output { main: output.main.clone(), files: files.collect() }
            }
            Err(error) if error.is_cancelled() => Self::Cancelled,
            Err(error) => Self::Error(error.to_string()),
        }
    }
}

/// Makes the folder at start, so that an operator learns at once if it cannot be made.
pub(super) fn prepare_folder(folder: &Path) -> Result<(), Error> {
    create_folder(folder).map_err(|error| unwritable(folder, &error))
}

fn create_folder(folder: &Path) -> io::Result<()> {
    let is_new = !folder.exists();
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder.join(LIBRARIES))?;
    if is_new {
        // Records hold whatever was granted, secrets included, and the default folder lies in a project.
        write_whole(folder, |_| folder.join(".gitignore"), |file| file.write_all(b"*\n"))?;
    }
    Ok(())
}

fn text_path(folder: &Path, hash: &str) -> PathBuf {
    folder.join(LIBRARIES).join(format!("{hash}.capy"))
}

/// Fills a temporary file, which only its owner can read, and renames it. `path` is given a random word.
fn write_whole(
    folder: &Path,
    path: impl FnOnce(&str) -> PathBuf,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut writer = BufWriter::new(tempfile::Builder::new().prefix(".").tempfile_in(folder)?);
    fill(&mut writer)?;
    let file = writer.into_inner()?;
    file.as_file().sync_data()?;
    let path = path(file.path().file_name().unwrap_or_default().to_string_lossy().trim_start_matches('.'));
    file.persist(path)?;
    Ok(())
}

fn unwritable(folder: &Path, error: &io::Error) -> Error {
    Error::new(Code::Io, format!("cannot write a record in `{}` (--record): {error}", shown(folder)))
}
