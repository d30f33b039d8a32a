//! Writes tools as source code.

mod library;
mod syntax;
mod types;
mod typescript;

use super::tools::Toolset;
use crate::{Error, Library, Source};

/// A server's tools as source code.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Manifest {
    /// The name of the library and the namespace.
    pub name: String,
    /// Their description; may be empty.
    pub description: String,
    /// The text of a `.capy` library with one function for each tool.
    pub library: String,
    /// TypeScript declarations.
    pub declarations: String,
}

impl Toolset {
    /// The library and the declarations. The same tools always give the same bytes.
    pub fn manifest(&self) -> Manifest {
        Manifest {
            name: self.name.clone(),
            description: self.description.clone(),
            library: library::text(self),
            declarations: typescript::declarations(self),
        }
    }

    /// The library of the manifest, loaded. It turns a script of plain calls into JSON Lines, with no server.
    pub fn library(&self) -> Result<&Library, Error> {
        let load = || {
            Library::builder().limits(self.limits).load(Source::new(format!("{}.capy", self.name), library::text(self)))
        };
        self.library.get_or_init(load).as_ref().map_err(Error::clone)
    }

    /// A TypeScript module for Node.js that calls the tools. It runs `capy` with `arguments`, which must serve them all.
    pub fn module(&self, arguments: &[String]) -> String {
        typescript::module(self, arguments)
    }
}
