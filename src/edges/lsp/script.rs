//! A script in the editor: finds its library, and answers from its outline.

use std::path::PathBuf;
use std::sync::Arc;

use lsp_types::Uri;

use super::diagnostics;
use super::files::{Files, OpenText, Overlay, ReadLibrary};
use super::language::Understood;
use super::uri::path_of;
use crate::outline::{Heading, Highlight, Outline, Suggestions, Symbol, Uses};
use crate::{Code, Diagnostic, Error, Severity, catalog};

const NO_LIBRARY: &str = "no library was found for this script";

pub(super) struct OpenScript {
    buffer: Arc<OpenText>,
    /// What the script may include, and what its library may import.
    overlay: Arc<Overlay>,
    library_overlay: Arc<Overlay>,
    loaded: ReadLibrary,
    outline: Outline,
}

impl OpenScript {
    pub fn read(buffer: Arc<OpenText>, files: &mut Files) -> Self {
        let path = buffer.path();
        let entry = path.as_deref().and_then(catalog::for_script).or_else(|| catalog::find(&buffer.language));
        let library_overlay = files.overlay(path.iter().chain(entry.iter().flat_map(|entry| &entry.path)));
        let is_shared = path.as_deref().is_none_or(catalog::shares_folder_with);
        let overlay = if is_shared { library_overlay.clone() } else { files.overlay(&path) };
        let loaded = entry.map(|entry| files.load_entry(&entry, &library_overlay)).unwrap_or_default();
        let job = loaded.library.as_ref().map(|library| library.job().host(overlay.clone()));
        let outline = job.map(|job| job.outline(buffer.text.source.clone())).unwrap_or_default();
        Self { buffer, overlay, library_overlay, loaded, outline }
    }

    /// What only a run finds, such as a document that breaks its schema. Risks are for whoever runs it to allow.
    fn rehearse(&self) -> Vec<Diagnostic> {
        let Some(library) = &self.loaded.library else { return Vec::new() };
        let job = library.job().host(self.overlay.clone()).allow_risk("all");
        job.rehearse(self.buffer.text.source.clone())
            .map_or_else(|error| diagnostics::of_error(&error), |it| it.warnings)
    }
}

/// Whether a file's extension names a library and, if so, whether its first statement is one of that library's.
pub(super) fn recognise(uri: &Uri, files: &mut Files) -> (bool, bool) {
    let is_named =
        |path: &PathBuf| catalog::for_script(path).is_some_and(|it| path.extension() == Some(it.name.as_ref()));
    let Some(path) = path_of(uri.as_str()).filter(is_named) else { return (false, false) };
    let outline =
        files.open(&path.to_string_lossy()).map(|buffer| OpenScript::read(buffer, files).outline).unwrap_or_default();
    let errors = outline.error.iter().flat_map(Error::diagnostics).filter_map(|error| error.labels.first());
    let first_error = errors.map(|label| label.position.line).min().unwrap_or(usize::MAX);
    (true, outline.statements.first().is_some_and(|first| !first.is_broken && first.position.line <= first_error))
}

impl Understood for OpenScript {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        let own = self.outline.error.as_ref().map_or_else(|| self.rehearse(), diagnostics::of_error);
        let of_library = match &self.loaded {
            ReadLibrary { error: Some(error), .. } => error.diagnostics().first().map(|first| Diagnostic {
                message: format!("the library does not load: {}", first.message),
                ..first.clone()
            }),
            ReadLibrary { library: None, .. } => Some(Diagnostic {
                severity: Severity::Warning,
                ..Diagnostic::error(Code::Io, NO_LIBRARY)
                    .with_help("name the file after a library (`app.postgres`), or put a `lib.capy` beside it")
            }),
            ReadLibrary { .. } => None,
        };
        of_library.into_iter().chain(own).collect()
    }

    fn tokens(&self) -> &[Highlight] {
        &self.outline.tokens
    }

    fn suggest(&self, offset: usize) -> Suggestions {
        let job = self.loaded.library.as_ref().map(|library| library.job().host(self.overlay.clone()));
        job.map(|job| job.suggest(&self.buffer.text.source, offset)).unwrap_or_default()
    }

    fn symbol(&self, offset: usize) -> Option<Symbol> {
        self.outline.symbol(&self.buffer.text.source, offset)
    }

    fn uses(&self, offset: usize) -> Option<Uses> {
        self.outline.uses(&self.buffer.text.source, offset)
    }

    fn headings(&self) -> Vec<Heading> {
        self.outline.headings(&self.buffer.text.source)
    }

    fn output(&self) -> Result<Vec<(String, String)>, Error> {
        let library = match &self.loaded {
            ReadLibrary { error: Some(error), .. } => return Err(error.clone()),
            ReadLibrary { library, .. } => library.as_ref().ok_or_else(|| Error::new(Code::Io, NO_LIBRARY))?,
        };
        let output = library.job().host(self.overlay.clone()).run(self.buffer.text.source.clone())?;
        Ok(output.into_named_files(library.describe().extension.as_deref()))
    }

    fn files_read(&self) -> Vec<PathBuf> {
        [self.library_overlay.files_read(), self.overlay.files_read()].concat()
    }
}
