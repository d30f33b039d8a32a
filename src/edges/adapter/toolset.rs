//! A server's tools at one moment, and all that is made from them.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use rmcp::model::Tool;

use super::names::{Names, keyword};
use super::secrets::Secrets;
use super::signature::Signature;
use super::{Plan, library, typescript};
use crate::engine::ground::diagnostic::{Fallible, Problem, quoted};
use crate::{Cancel, Code, Error, Library, Limits, Source};

/// The tools of a server.
pub struct Toolset {
    pub(super) listing: Listing,
    pub(super) limits: Limits,
    positions: HashMap<String, usize>,
    library: OnceLock<Result<Library, Error>>,
}

/// What the generators are given. Its prose is free of secrets.
pub(super) struct Listing {
    pub name: String,
    pub description: String,
    pub signatures: Vec<Arc<Signature>>,
    /// How a script spells each tool.
    pub keywords: Vec<String>,
}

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
    /// The tools of a saved `tools/list`, with no server behind them. Of two with one name, the first counts.
    pub fn from_tools(name: &str, description: &str, tools: Vec<Tool>) -> Result<Self, Error> {
        Self::new(name, description, tools, &Secrets::default(), Limits::default())
    }

    pub(super) fn new(
        name: &str,
        description: &str,
        tools: Vec<Tool>,
        secrets: &Secrets,
        limits: Limits,
    ) -> Result<Self, Error> {
        if tools.is_empty() {
            return Err(Error::new(Code::Input, "the server has no tools"));
        }
        let shared = Arc::new(secrets.clone());
        let (mut signatures, mut positions) = (Vec::new(), HashMap::new());
        for tool in tools {
            positions.entry(tool.name.to_string()).or_insert_with(|| {
                signatures.push(Arc::new(Signature::new(tool, shared.clone())));
                signatures.len() - 1
            });
        }
        let name = Some(secrets.prose(name)).filter(|name| !name.is_empty()).unwrap_or_else(|| "server".to_owned());
        let keywords = Names::default().claim_all(signatures.iter().map(|tool| tool.name.as_str()), keyword);
        let listing = Listing { name, description: secrets.prose(description), signatures, keywords };
        Ok(Self { listing, limits, positions, library: OnceLock::new() })
    }

    /// The tools as the server gave them, in its order.
    pub fn tools(&self) -> impl ExactSizeIterator<Item = &Tool> {
        self.listing.signatures.iter().map(|signature| &signature.tool)
    }

    /// The library and the declarations. The same tools always give the same bytes.
    pub fn manifest(&self) -> Manifest {
        Manifest {
            name: self.listing.name.clone(),
            description: self.listing.description.clone(),
            library: library::text(&self.listing),
            declarations: typescript::declarations(&self.listing),
        }
    }

    /// The library of the manifest, loaded. Its [`brief`](Library::brief) is all that a model needs to write scripts.
    pub fn library(&self) -> Result<&Library, Error> {
        let load = || {
            let source = Source::new(format!("{}.capy", self.listing.name), library::text(&self.listing));
            Library::builder().limits(self.limits).load(source)
        };
        self.library.get_or_init(load).as_ref().map_err(Error::clone)
    }

    /// Checks a whole script, and every literal argument against its tool's JSON Schema. It calls nothing.
    pub fn plan<'a>(&self, script: impl Into<Source<'a>>) -> Result<Plan, Error> {
        Plan::new(self, script.into(), Cancel::default())
    }

    pub(super) fn signature(&self, tool: &str) -> Fallible<&Arc<Signature>> {
        self.found(tool, self.positions.get(tool).copied())
    }

    /// The tool that a script spells as `keyword`.
    pub(super) fn spelled(&self, keyword: &str) -> Fallible<&Arc<Signature>> {
        self.found(keyword, self.listing.keywords.iter().position(|known| known == keyword))
    }

    fn found(&self, name: &str, position: Option<usize>) -> Fallible<&Arc<Signature>> {
        position.map(|position| &self.listing.signatures[position]).ok_or_else(|| {
            let problem = Problem::new(Code::Input, format!("there is no tool {}", quoted(name)));
            problem.suggest(name, self.listing.keywords.iter().map(String::as_str))
        })
    }
}
