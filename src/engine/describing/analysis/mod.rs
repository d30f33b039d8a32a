//! What can be known of a library without a script: likely mistakes, and where free text reaches the output.
//!
//! `flow` builds a graph of all that the library can write, `scan` reads it with the lexers in `place`, and `holes` and
//! `lint` put what was found into words. Nothing here runs a script.

mod chars;
mod flow;
mod holes;
mod lint;
mod piece;
mod place;
mod scan;

pub use holes::OpenHole;

use crate::Library;
use crate::engine::ground::diagnostic::{Diagnostic, Problems};
use crate::engine::ground::source::Sources;
use crate::engine::reading::program::Program;
use flow::{Bounded, Fuel, Graph};

type Flows<'p> = Bounded<(Graph<'p>, scan::Findings)>;

fn follow<'p>(program: &'p Program, sources: &Sources<'_>) -> Flows<'p> {
    let bytes = sources.own().iter().map(|source| source.text().len()).sum();
    let mut graph = Graph::new(program, Fuel::for_library(bytes))?;
    let findings = scan::scan(&mut graph)?;
    Ok((graph, findings))
}

impl Library {
    /// What loading warned of, and what is allowed but is probably a mistake.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let (program, sources) = (self.program(), self.source_map());
        let lints = lint::all(program, follow(program, sources));
        self.load_warnings().iter().cloned().chain(lints.into_iter().map(|lint| lint.resolve(sources))).collect()
    }

    /// Every place where a script's free text reaches the output with no escaping that fits.
    ///
    /// ```
    /// let library = capy::Library::new("extension sql\nfunction find\n arg capture name any\n write `'${name}'`\nend")?;
    /// assert_eq!(library.open_holes()[0].capture, "name");
    /// # Ok::<(), capy::Error>(())
    /// ```
    pub fn open_holes(&self) -> Vec<OpenHole> {
        let (program, sources) = (self.program(), self.source_map());
        if program.settings.sealed.is_some() {
            return Vec::new();
        }
        holes::list(program, &follow(program, sources)).into_iter().map(|hole| hole.resolve(sources)).collect()
    }
}

/// Reports each open hole as an error.
pub(crate) fn check_sealed(program: &Program, sources: &Sources<'_>, problems: &mut Problems) {
    for hole in holes::list(program, &follow(program, sources)) {
        problems.push(hole.problem.help("the library is `sealed`, so it may have no open hole"));
    }
}
