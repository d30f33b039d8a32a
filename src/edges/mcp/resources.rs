//! What a server offers to read about each library.

use rmcp::model::Resource;

use super::tool::portable_name;
use crate::{Error, GrammarFormat, Library};

#[derive(Clone, Copy)]
pub(super) enum View {
    Reference,
    Grammar(GrammarFormat),
}

pub(super) fn list(libraries: &[String]) -> Vec<Resource> {
    View::all().flat_map(|view| libraries.iter().map(move |name| view.resource(name))).collect()
}

/// The library that `uri` is about, and what it shows of it.
pub(super) fn find(libraries: Vec<String>, uri: &str) -> Option<(String, View)> {
    libraries.into_iter().find_map(|name| View::all().find(|view| view.uri(&name) == uri).map(|view| (name, view)))
}

impl View {
    fn all() -> impl Iterator<Item = Self> {
        [Self::Reference].into_iter().chain(GrammarFormat::ALL.iter().copied().map(Self::Grammar))
    }

    pub fn of(self, library: &Library) -> Result<String, Error> {
        match self {
            Self::Reference => Ok(library.markdown()),
            Self::Grammar(format) => library.grammar(format),
        }
    }

    pub fn mime_type(self) -> &'static str {
        match self {
            Self::Reference => "text/markdown",
            Self::Grammar(_) => "text/plain",
        }
    }

    fn uri(self, library: &str) -> String {
        match self {
            Self::Reference => format!("capy://reference/{}", portable_name(library)),
            Self::Grammar(format) => format!("capy://grammar/{}.{}", portable_name(library), format.name()),
        }
    }

    fn resource(self, library: &str) -> Resource {
        let (name, description) = match self {
            Self::Reference => (library.to_owned(), format!("The full reference of the library {library}")),
            Self::Grammar(format) => (
                format!("{library}.{}", format.name()),
                format!("A grammar of {library} scripts, for constrained decoding"),
            ),
        };
        Resource::new(self.uri(library), name).with_description(description).with_mime_type(self.mime_type())
    }
}
