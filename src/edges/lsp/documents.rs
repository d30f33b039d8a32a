//! The open texts, what has been worked out about each, and whose diagnostics the editor still lacks.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use lsp_types::{self as lsp, PublishDiagnosticsParams, Uri};

use super::files::{Files, OpenText};
use super::language::Understood;
use super::library::LibraryText;
use super::script::OpenScript;
use super::{EditorSettings, diagnostics};

pub(super) struct OpenDocuments {
    pub files: Files,
    /// By URI. One is made when it is needed, and dropped when a text that it depends on changes.
    readings: BTreeMap<String, Box<dyn Understood>>,
    unpublished: VecDeque<Uri>,
    /// The texts of which an edit may have been lost.
    doubted: BTreeSet<String>,
}

/// One open text.
pub(super) struct Document<'d> {
    pub buffer: &'d OpenText,
    pub reading: &'d dyn Understood,
    pub files: &'d Files,
    pub is_doubted: bool,
}

impl OpenDocuments {
    pub fn new(settings: EditorSettings) -> Self {
        let (readings, unpublished, doubted) = Default::default();
        Self { files: Files::new(settings), readings, unpublished, doubted }
    }

    pub fn open(&mut self, params: lsp::DidOpenTextDocumentParams) {
        let lsp::TextDocumentItem { uri, language_id, version, text } = params.text_document;
        self.store(OpenText::new(uri, version, language_id, text));
    }

    pub fn change(&mut self, mut params: lsp::DidChangeTextDocumentParams) {
        let lsp::VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        let (Some(old), Some(change)) = (self.files.buffers.get(uri.as_str()), params.content_changes.pop()) else {
            return;
        };
        // The server asks for whole texts.
        match change.range {
            None => self.store(OpenText::new(uri, version, old.language.clone(), change.text)),
            Some(_) => drop(self.doubted.insert(uri.as_str().to_owned())),
        }
    }

    pub fn close(&mut self, params: lsp::DidCloseTextDocumentParams) {
        if let Some(buffer) = self.files.buffers.remove(params.text_document.uri.as_str()) {
            self.forget_readers_of(&buffer);
        }
    }

    /// Anything on disk may have changed.
    pub fn forget_all(&mut self) {
        let open: Vec<Uri> = self.files.buffers.values().map(|buffer| buffer.uri.clone()).collect();
        open.into_iter().for_each(|uri| self.forget(uri));
    }

    /// A message was lost, and it may have been an edit.
    pub fn doubt_all(&mut self) {
        self.doubted = self.files.buffers.keys().cloned().collect();
    }

    pub fn get(&mut self, uri: &Uri) -> Option<Document<'_>> {
        let key = uri.as_str();
        if !self.readings.contains_key(key) {
            let buffer = self.files.buffers.get(key)?.clone();
            let reading: Box<dyn Understood> = if buffer.is_library() {
                Box::new(LibraryText::read(buffer, &mut self.files))
            } else {
                Box::new(OpenScript::read(buffer, &mut self.files))
            };
            self.readings.insert(key.to_owned(), reading);
        }
        let (buffer, reading) = (self.files.buffers.get(key)?, self.readings.get(key)?);
        Some(Document { buffer, reading: &**reading, files: &self.files, is_doubted: self.doubted.contains(key) })
    }

    /// Looks at a document as it would be if the editor held `buffers`.
    pub fn supposing<T>(&self, buffers: Vec<OpenText>, uri: &Uri, look: impl FnOnce(Document<'_>) -> T) -> Option<T> {
        let mut copy = Self::new(self.files.settings.clone());
        copy.files.buffers = self.files.buffers.clone();
        buffers.into_iter().for_each(|buffer| copy.store(buffer));
        copy.get(uri).map(look)
    }

    /// Those of a closed text are empty, which clears them.
    pub fn next_diagnostics(&mut self) -> Option<PublishDiagnosticsParams> {
        let uri = self.unpublished.pop_front()?;
        let Some(Document { buffer, reading, files, .. }) = self.get(&uri) else {
            return Some(PublishDiagnosticsParams::new(uri, Vec::new(), None));
        };
        let found = reading.diagnostics().iter().map(|it| diagnostics::convert(it, buffer, files)).collect();
        Some(PublishDiagnosticsParams::new(uri, found, Some(buffer.version)))
    }

    fn store(&mut self, buffer: OpenText) {
        self.forget_readers_of(&buffer);
        self.doubted.remove(buffer.uri.as_str());
        self.files.buffers.insert(buffer.uri.as_str().to_owned(), Arc::new(buffer));
    }

    fn forget_readers_of(&mut self, changed: &OpenText) {
        let reads_it = |buffer: &&Arc<OpenText>| {
            let read = self.readings.get(buffer.uri.as_str()).map(|reading| reading.files_read());
            read.iter().flatten().any(|path| changed.text.source.path() == Some(path))
        };
        let readers: Vec<Uri> = self.files.buffers.values().filter(reads_it).map(|it| it.uri.clone()).collect();
        readers.into_iter().chain([changed.uri.clone()]).for_each(|uri| self.forget(uri));
    }

    /// The text that changed last is the first to get its diagnostics.
    fn forget(&mut self, uri: Uri) {
        self.readings.remove(uri.as_str());
        self.unpublished.retain(|waiting| *waiting != uri);
        self.unpublished.push_front(uri);
    }
}
