//! The libraries that the page can open: their examples, the files that it may edit, and the library that edits make.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::PageReply;
use crate::catalog::{self, Entry, Example, MAIN_FILE};
use crate::edges::mcp::Server;
use crate::edges::mcp::progress::Pulse;
use crate::{Code, Diagnostic, Error, Host, HostFile, Library, Refusal, Reply, Request, Source, SystemHost};

/// The name of the library that a visitor starts their own from. No other has an empty one.
const OWN: &str = "";
/// What diagnostics call the script.
pub(super) const SCRIPT: &str = "script";
const STARTER: &str = include_str!("starter.capy");
const STARTER_SCRIPT: &str = "title \"Hello\"\nsay \"Add statements in the Library tab.\"\n";

#[derive(Deserialize)]
pub(super) struct PageQuery {
    library: Option<String>,
    /// The stamp of the library as the page has it.
    known: Option<String>,
}

/// Tells which libraries there are, and all about one of them unless the page knows that already.
pub(super) fn open(server: &Server, PageQuery { library, known }: PageQuery) -> PageReply {
    let names = server.library_names();
    let mut answer = json!({"locked": is_locked(server), "names": names});
    let Some(name) = library else { return Ok(answer) };
    let examples: Vec<_> =
        examples(server, &name, &names).into_iter().map(|it| json!({"name": it.name, "script": it.script})).collect();
    let mut library = json!({"name": name, "examples": examples, "fault": fault(server, &name)});

    let config = server.config();
    let version = by_name(server, &name).map(|it| it.id().to_owned()).map_err(|error| error.to_string());
    let settings = json!([is_locked(server), config.limits, config.max_result]);
    let stamp = blake3::hash(json!([library, version, settings]).to_string().as_bytes());
    if known.as_deref() != Some(stamp.to_hex().as_str()) {
        library["stamp"] = stamp.to_hex().as_str().into();
        library["sources"] = sources(server, &name).iter().map(shown).collect();
        answer["library"] = library;
    }
    Ok(answer)
}

/// What the page has in its editors.
#[derive(Deserialize)]
pub(super) struct Work {
    library: String,
    /// The texts of the library's edited files, by their names.
    #[serde(default)]
    edits: BTreeMap<String, String>,
    #[serde(default)]
    pub script: String,
}

impl Work {
    pub fn script(&self) -> Source<'_> {
        Source::new(SCRIPT, &self.script)
    }

    pub fn source_text(&self, server: &Server, name: &str) -> Option<String> {
        let original = || Some(sources(server, &self.library).iter().find(|it| it.name() == name)?.text().to_owned());
        self.edits.get(name).cloned().or_else(original)
    }

    pub fn unedited(&self, server: &Server) -> Result<Library, Error> {
        by_name(server, &self.library)
    }

    pub fn library(&self, server: &Server, pulse: &Pulse) -> Result<Library, Error> {
        if self.edits.is_empty() && self.library != OWN {
            return self.unedited(server);
        }
        let refused = || Error::new(Code::Input, "this library cannot be edited here");
        let main = sources(server, &self.library).into_iter().next().ok_or_else(refused)?;
        let folder = main.folder().map(Path::to_owned);
        let main = self.edits.get(main.name()).map_or(main.clone(), |text| Source::new(main.name(), text.clone()));
        let main = folder.into_iter().fold(main, Source::in_folder);
        let host = Arc::new(Edited { disk: server.config().host(), edits: self.edits.clone() });
        pulse.with_flag(|cancel| server.config().library_builder().host(host).cancel(cancel).load(main))
    }
}

/// Gives the page's text in place of a bundled file's.
struct Edited {
    disk: SystemHost,
    edits: BTreeMap<String, String>,
}

impl Host for Edited {
    fn answer(&self, request: &Request) -> Result<Reply, Refusal> {
        Ok(match self.disk.answer(request)? {
            Reply::File(file) if matches!(request, Request::Library { .. }) => {
                Reply::File(HostFile { text: self.edits.get(&file.name).cloned().unwrap_or(file.text), ..file })
            }
            reply => reply,
        })
    }
}

/// A tool also takes a path or a text for a library, but the page only names one.
fn by_name(server: &Server, name: &str) -> Result<Library, Error> {
    if is_locked(server) || catalog::find(name).is_some() {
        server.library(name)
    } else {
        Err(catalog::unknown(name).into())
    }
}

fn is_locked(server: &Server) -> bool {
    !server.config().libraries.is_empty()
}

fn examples(server: &Server, name: &str, names: &[String]) -> Vec<Example> {
    let entry = if is_locked(server) {
        let argument = names.iter().zip(&server.config().libraries).find(|(served, _)| *served == name);
        // A folder whose library has been deleted still has its examples.
        argument.map(|(_, path)| catalog::locate(path).unwrap_or_else(|_| Entry::at(path.join(MAIN_FILE))))
    } else if name == OWN {
        return vec![Example { name: "hello".into(), script: STARTER_SCRIPT.into() }];
    } else {
        catalog::find(name)
    };
    entry.map(|entry| entry.named_examples()).unwrap_or_default()
}

/// The files that may be edited, the main one first. An operator's own text is never given out.
fn sources(server: &Server, name: &str) -> Vec<Source<'static>> {
    if is_locked(server) {
        return Vec::new();
    }
    if name == OWN {
        return vec![Source::new(MAIN_FILE, STARTER)];
    }
    let bundled = catalog::find(name).filter(|entry| entry.path.is_none()).and_then(|_| server.library(name).ok());
    bundled.iter().flat_map(Library::sources).filter(|source| source.bundled_path().is_some()).cloned().collect()
}

fn shown(source: &Source<'_>) -> Value {
    let path = source.bundled_path().unwrap_or_else(|| format!("mine/{MAIN_FILE}"));
    json!({"name": source.name(), "path": path, "text": source.text()})
}

/// Why the latest save is not served, without the lines of it that a terminal would show.
fn fault(server: &Server, name: &str) -> Vec<Diagnostic> {
    let mut diagnostics = server.refused_save(name).map(|error| error.diagnostics().to_vec()).unwrap_or_default();
    diagnostics.iter_mut().flat_map(|diagnostic| &mut diagnostic.labels).for_each(|label| label.source_line.clear());
    diagnostics
}
