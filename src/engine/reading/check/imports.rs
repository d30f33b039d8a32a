//! Reads a library's file and those that it imports.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::engine::ground::diagnostic::{Code, Fallible, Problem, Problems};
use crate::engine::ground::host::bundled::is_bundled;
use crate::engine::ground::host::{Host, read_source};
use crate::engine::ground::limits::Budget;
use crate::engine::ground::source::{FileId, Source, Sources};
use crate::engine::reading::syntax::{self, MAX_NESTING, Unit, ast};

/// Adds `main` and its imports to `sources`, which is empty, and gives the files in the order in which they apply.
///
/// `None` if a file could not be read whole, since checking the rest would report all that the missing part declares.
pub(crate) fn read_with_imports(
    main: Source<'static>,
    (host, budget, classic): (&dyn Host, &Budget<'_>, bool),
    sources: &mut Sources<'static>,
    problems: &mut Problems,
) -> Option<Vec<(FileId, ast::File)>> {
    let mut importer = Importer {
        host,
        budget,
        classic,
        sources,
        problems,
        files: Vec::new(),
        by_path: HashMap::default(),
        open: Vec::new(),
        bytes: 0,
        is_whole: true,
    };
    let main = importer.read(main);
    let main = importer.problems.accept(main).filter(|_| importer.is_whole)?;
    // A file that is reached twice applies at its last turn, which is its first when the order is walked backwards.
    let (mut order, mut pending) = (Vec::new(), vec![main]);
    while let Some(id) = pending.pop() {
        if let Some((file, imports)) = importer.files[id as usize].take() {
            order.push((id, file));
            pending.extend(imports);
        }
    }
    order.reverse();
    Some(order)
}

struct Importer<'i, 'b> {
    host: &'i dyn Host,
    budget: &'i Budget<'b>,
    classic: bool,
    sources: &'i mut Sources<'static>,
    problems: &'i mut Problems,
    /// Each file with those that it imports, once it has been read.
    files: Vec<Option<(ast::File, Vec<FileId>)>>,
    by_path: HashMap<PathBuf, FileId>,
    open: Vec<FileId>,
    bytes: usize,
    is_whole: bool,
}

impl Importer<'_, '_> {
    fn read(&mut self, source: Source<'static>) -> Fallible<FileId> {
        self.charge(&source)?;
        let path = identity(&source);
        let id = self.sources.add(source);
        self.by_path.extend(path.map(|path| (path, id)));
        self.files.push(None);
        self.sources.check_line_ends(id)?;
        let text = self.sources.get(id).text();
        syntax::version::check_first_line(id, text)?;
        let mut file = syntax::parse(id, text, 0..text.len(), Unit::Library, self.classic, self.budget, self.problems)?;

        self.is_whole &= !file.is_cut_short;

        for schema in &mut file.schemas {
            let source =
                read_source(self.host, self.sources.get(id), &schema.path.text, self.budget.limits().library_bytes);
            let source = source.and_then(|source| self.charge(&source).map(|()| source));
            schema.source = self.problems.accept(source.map_err(|problem| problem.or_at(schema.path.span)));
        }

        self.open.push(id);
        let mut imports = Vec::new();
        for path in &file.imports {
            match self.import(id, &path.text).map_err(|problem| problem.or_at(path.span)) {
                Ok(imported) => imports.push(imported),
                Err(problem) if problem.is_fatal() => return Err(problem),
                Err(problem) => {
                    self.problems.push(problem);
                    self.is_whole = false;
                }
            }
        }
        self.open.pop();
        self.files[id as usize] = Some((file, imports));
        Ok(id)
    }

    fn import(&mut self, from: FileId, path: &str) -> Fallible<FileId> {
        let source = read_source(self.host, self.sources.get(from), path, self.budget.limits().library_bytes)?;
        match identity(&source).and_then(|resolved| self.by_path.get(&resolved)).copied() {
            Some(id) if self.open.contains(&id) => {
                let cycle = self.open.iter().skip_while(|&&open| open != id).chain([&id]);
                let names: Vec<_> = cycle.map(|&id| self.sources.get(id).name()).collect();
                Err(Problem::new(Code::Import, format!("importing `{path}` closes a cycle: {}", names.join(" -> "))))
            }
            Some(id) => Ok(id),
            None if self.open.len() > MAX_NESTING => {
                Err(Problem::new(Code::Nesting, format!("imports are nested more than {MAX_NESTING} deep")))
            }
            None => self.read(source),
        }
    }

    fn charge(&mut self, source: &Source<'_>) -> Fallible<()> {
        self.bytes += source.text().len();
        self.budget.limits().check_library(self.bytes)
    }
}

/// What tells that two imports gave one file.
fn identity(source: &Source<'_>) -> Option<PathBuf> {
    source.path().or(Some(Path::new(source.name())).filter(|name| is_bundled(name))).map(PathBuf::from)
}
