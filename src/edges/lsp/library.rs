//! A file of a library in the editor: finds the library that it is part of, and answers from its outline.

use std::path::PathBuf;
use std::sync::Arc;

use super::diagnostics;
use super::files::{Files, OpenText, Overlay, ReadLibrary};
use super::language::Understood;
use crate::catalog::{Entry, MAIN_FILE};
use crate::outline::{Heading, Highlight, LibraryOutline, Suggestions, Symbol, Uses};
use crate::{Code, Diagnostic, Error, Library};

pub(super) struct LibraryText {
    buffer: Arc<OpenText>,
    overlay: Arc<Overlay>,
    loaded: ReadLibrary,
    outline: LibraryOutline,
}

impl LibraryText {
    pub fn read(buffer: Arc<OpenText>, files: &mut Files) -> Self {
        let (overlay, loaded) = Self::load_importer(&buffer, files).unwrap_or_else(|| {
            let overlay = files.overlay(&buffer.path());
            let loaded = files.load(buffer.text.source.clone(), &overlay);
            (overlay, loaded)
        });
        let outline = LibraryOutline::new(buffer.text.source.clone(), loaded.library.clone());
        Self { buffer, overlay, loaded, outline }
    }

    /// The `lib.capy` beside or just above the file, if it imports the file, which may then use all its names.
    fn load_importer(buffer: &OpenText, files: &mut Files) -> Option<(Arc<Overlay>, ReadLibrary)> {
        let path = buffer.path().filter(|path| !path.ends_with(MAIN_FILE))?;
        let main = path.ancestors().skip(1).take(2).map(|folder| folder.join(MAIN_FILE)).find(|main| main.is_file())?;
        let overlay = files.overlay([&main]);
        let loaded = files.load_entry(&Entry::at(main), &overlay);
        let is_imported = overlay.files_read().iter().any(|read| buffer.text.source.path() == Some(read));
        is_imported.then_some((overlay, loaded))
    }
}

impl Understood for LibraryText {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        match &self.loaded {
            ReadLibrary { error: Some(error), .. } => diagnostics::of_error(error),
            ReadLibrary { library, .. } => {
                let holes = library.iter().flat_map(Library::open_holes).filter(|hole| !hole.waived);
                let holes = holes.map(|hole| hole.to_diagnostic());
                let is_own =
                    |it: &Diagnostic| it.labels.first().is_none_or(|label| self.buffer.is(&label.position.file));
                library.iter().flat_map(Library::warnings).chain(holes).filter(is_own).collect()
            }
        }
    }

    fn tokens(&self) -> &[Highlight] {
        self.outline.tokens()
    }

    fn suggest(&self, offset: usize) -> Suggestions {
        self.outline.suggest(offset)
    }

    fn symbol(&self, offset: usize) -> Option<Symbol> {
        self.outline.symbol(offset)
    }

    fn uses(&self, offset: usize) -> Option<Uses> {
        self.outline.uses(offset)
    }

    fn headings(&self) -> Vec<Heading> {
        self.outline.headings()
    }

    fn output(&self) -> Result<Vec<(String, String)>, Error> {
        Err(Error::new(Code::Usage, "this file is a library, and only a script has output"))
    }

    fn files_read(&self) -> Vec<PathBuf> {
        self.overlay.files_read()
    }
}
