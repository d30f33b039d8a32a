//! What a library says about itself: as data, as the brief that a model reads, and as Markdown.

mod brief;
mod info;
pub(crate) mod markdown;

use std::convert::Infallible;

use serde::Serialize;

pub use info::{Description, FunctionInfo, InputInfo, InputKind, Role, TypeInfo};

use crate::engine::describing::analysis::OpenHole;
use crate::engine::ground::diagnostic::Diagnostic;
use crate::engine::ground::host::bundled;
use crate::{Error, Job, Library};

/// What `capy check --json` and the `capy_check` tool say of a library that loads.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Always true: a library that does not load has no report.
    pub valid: bool,
    /// The names of the functions, in order of declaration.
    pub functions: Vec<String>,
    /// The names of the declared types, in order of declaration.
    pub types: Vec<String>,
    /// The kind of output, if the library names one.
    pub extension: Option<String>,
    /// See [`Library::id`].
    pub id: String,
    /// See [`Library::brief`].
    pub reference: String,
    /// See [`Library::open_holes`].
    pub open_holes: Vec<OpenHole>,
    /// See [`Library::risks`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub risks: Vec<RiskInfo>,
    /// See [`Library::unescaped`].
    pub unescaped: Vec<String>,
    /// See [`Library::warnings`].
    pub warnings: Vec<Diagnostic>,
}

/// Something dangerous that a library refuses unless the operator allows it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RiskInfo {
    /// What `--allow-risk` and [`Builder::allow_risk`](crate::Builder::allow_risk) take.
    pub name: String,
    /// What the library says of it; may be empty.
    pub description: String,
}

impl Library {
    /// The library's functions and types as data.
    pub fn describe(&self) -> Description {
        Description::new(self.program(), self.source_map())
    }

    /// All that a script's author must know, in as few tokens as will hold it.
    pub fn brief(&self) -> String {
        brief::write(self.program())
    }

    /// The full reference, in Markdown.
    pub fn markdown(&self) -> String {
        let main_file = self.sources().first().map(|source| source.path().unwrap_or(source.name().as_ref()));
        let name = main_file.and_then(bundled::name_of).map(|name| name.to_string_lossy());
        markdown::write(self.program(), name.as_deref().unwrap_or("Library"))
    }

    /// The risks that it names, in order of declaration.
    pub fn risks(&self) -> Vec<RiskInfo> {
        let risks = self.program().documents.risks.iter();
        risks.map(|risk| RiskInfo { name: risk.name.to_string(), description: risk.description.clone() }).collect()
    }

    /// The vocabulary, the open holes and the warnings together.
    pub fn report(&self) -> Report {
        let Ok(report) = self.report_while(|| Ok::<_, Infallible>(()));
        report
    }

    /// Asks `may_go_on` before each part that reads the whole library.
    fn report_while<E>(&self, may_go_on: impl Fn() -> Result<(), E>) -> Result<Report, E> {
        let program = self.program();
        Ok(Report {
            valid: true,
            functions: program.functions.iter().map(|function| function.name.to_string()).collect(),
            types: program.types.iter().map(|declared| declared.name.to_string()).collect(),
            extension: program.settings.extension.as_ref().map(|word| word.text.to_string()),
            id: self.id().to_owned(),
            reference: may_go_on().map(|()| self.brief())?,
            open_holes: may_go_on().map(|()| self.open_holes())?,
            risks: self.risks(),
            unescaped: may_go_on().map(|()| self.unescaped())?,
            warnings: may_go_on().map(|()| self.warnings())?,
        })
    }
}

impl Job<'_> {
    /// As [`Library::report`], but it tells its progress and can be cancelled.
    pub fn report(&self) -> Result<Report, Error> {
        let (library, budget) = (self.library, self.budget());
        let (budget, bytes) = (budget.for_loading(), library.sources().iter().map(|it| it.text().len()).sum());
        let pay = || {
            budget.spend(bytes);
            budget.step()
        };
        library.report_while(pay).map_err(|problem| problem.resolve(library.source_map()).into())
    }
}
