//! The three tools that are served when no library is named, to which callers bring their own.

use std::path::Path;
use std::sync::Arc;

use rmcp::model::{JsonObject, Tool};

use super::cache::Cache;
use super::call::{Task, ToolCall, out_input, text_input};
use super::loaded::{Chooser, Loaded};
use super::progress::Pulse;
use super::tool::{self, Effect, Inputs};
use super::{Config, delivery, script_tool};
use crate::edges::project::as_it_was_sent;
use crate::wording::{listed, quoted};
use crate::{Code, Diagnostic, Error, Source, SystemHost, catalog};

const CHECK: &str = "capy_check";
const RUN: &str = "capy_run";
const RUN_FILE: &str = "capy_run_file";

/// With the tools' descriptions, all that a model knows before its first call. Together they stay under 700 tokens.
pub(super) const INSTRUCTIONS: &str = include_str!("instructions.txt");

pub(super) struct General {
    pub tools: Vec<Tool>,
    cache: Cache,
    config: Config,
    host: SystemHost,
}

impl General {
    pub fn new(config: &Config) -> Self {
        let names = listed(catalog::list_from(config.caller_folder()).into_iter().map(|entry| entry.name), "or");
        let names = if names.is_empty() { names } else { format!(" ({names})") };
        let library = format!("Library text, a .capy path or a name{names}");
        let check = tool::define(
            CHECK,
            "Validate a library. Returns its id and a reference to its statements: read that before writing a script.",
            Inputs::default().text("library", &library),
            Effect::None,
        );
        let run = delivery::define_run_tool(
            RUN,
            "Run a script and return its output.",
            script_tool::with_help(
                Inputs::default().text("library", "An id from capy_check, or a name, path or text").text("script", ""),
            ),
            config,
        );
        let run_file = delivery::define_run_tool(
            RUN_FILE,
            "capy_run on files in the workspace.",
            Inputs::default().text("library_path", "").text("script_path", ""),
            config,
        );
        Self {
            tools: vec![check, run, run_file],
            cache: Cache::new(config.clone()),
            config: config.clone(),
            host: config.host(),
        }
    }

    pub fn prepare<'a>(&self, tool: &Tool, arguments: &'a JsonObject, pulse: &Pulse) -> Result<ToolCall<'a>, Error> {
        tool::check_text_inputs(tool, arguments).map_err(|message| Error::new(Code::Input, message))?;
        let input = |name| text_input(arguments, name).unwrap_or_default();
        let (library, task) = match &*tool.name {
            CHECK => (self.library(input("library"), pulse)?, Task::Check),
            RUN => (self.library(input("library"), pulse)?, script_tool::task(arguments)),
            _ => (
                self.by_name_or_path(input("library_path"), pulse)?,
                Task::Script(self.read(input("script_path"), self.config.limits.script_bytes)?),
            ),
        };
        Ok(ToolCall { library, task, out: out_input(arguments) })
    }

    /// What a `library` input stands for. No library's text is a single word, or one line that ends like a path.
    pub fn library(&self, input: &str, pulse: &Pulse) -> Result<Arc<Loaded>, Error> {
        let line = input.trim();
        if !line.is_empty() && !line.contains('\n') && !line.starts_with('#') {
            if line.ends_with(".capy") && !line.starts_with("import ") {
                return self.by_name_or_path(line, pulse);
            }
            if !line.contains(char::is_whitespace) {
                let found = self.by_id(line, pulse).or_else(|| self.by_name_or_folder(line, pulse));
                return found.unwrap_or_else(|| Err(unknown(line).into()));
            }
        }
        Ok(self.cache.load(input.into(), Chooser::Caller, None, pulse))
    }

    fn by_name(&self, name: &str, pulse: &Pulse) -> Option<Result<Arc<Loaded>, Error>> {
        let entry = catalog::find_from(self.config.caller_folder(), name).filter(|_| !name.ends_with(".capy"))?;
        let origin = if entry.path.is_some() { Chooser::Installed } else { Chooser::Trusted };
        Some(entry.source(&self.config.limits).map(|source| self.cache.load(source, origin, Some(name), pulse)))
    }

    /// A name wins, so that no folder of the workspace can pose as a bundled library.
    fn by_name_or_folder(&self, word: &str, pulse: &Pulse) -> Option<Result<Arc<Loaded>, Error>> {
        let in_folder = || self.by_file(&Path::new(word).join(catalog::MAIN_FILE).to_string_lossy(), pulse).ok();
        self.by_name(word, pulse).or_else(|| in_folder().map(Ok))
    }

    fn by_name_or_path(&self, path: &str, pulse: &Pulse) -> Result<Arc<Loaded>, Error> {
        self.by_name_or_folder(path, pulse).unwrap_or_else(|| self.by_file(path, pulse))
    }

    fn by_file(&self, path: &str, pulse: &Pulse) -> Result<Arc<Loaded>, Error> {
        let source = self.read(path, self.config.limits.library_bytes)?;
        Ok(self.cache.load(source, Chooser::Caller, Some(path), pulse))
    }

    /// Goes back to where the library came from, so that an id never stands for files that have changed since.
    fn by_id(&self, id: &str, pulse: &Pulse) -> Option<Result<Arc<Loaded>, Error>> {
        let known = self.cache.with_id(id);
        if known.is_empty() {
            return None;
        }
        let mut reloaded = known.iter().filter_map(|(loaded, found_by)| match found_by {
            Some(name) => self.by_name_or_path(name, pulse).ok(),
            None => Some(self.cache.load(loaded.source.text().into(), Chooser::Caller, None, pulse)),
        });
        Some(reloaded.find(|loaded| loaded.id() == Some(id)).ok_or_else(|| {
            let message = format!("the files of the library with the id `{id}` have changed");
            Diagnostic::error(Code::Input, message).with_help("call capy_check again for the new id").into()
        }))
    }

    fn read(&self, path: &str, max_bytes: usize) -> Result<Source<'static>, Error> {
        let source = Source::through(&self.host, None, path, max_bytes).map_err(|mut refusal| {
            refusal.help.get_or_insert_with(|| self.config.workspace_help());
            refusal.into_diagnostic(Code::Io)
        })?;
        Ok(as_it_was_sent(source, self.config.caller_folder()))
    }
}

fn unknown(word: &str) -> Diagnostic {
    if word.len() < 16 || !word.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return catalog::unknown(word);
    }
    Diagnostic::error(Code::Input, format!("no library has the id {}", quoted(word)))
        .with_help("a server keeps only its latest libraries, and only until it stops; send the library again")
}
