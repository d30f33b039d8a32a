//! Open holes as people and programs see them.

use serde::Serialize;

use super::Flows;
use super::flow::{Graph, Owner};
use super::scan::Findings;
use crate::engine::ground::diagnostic::{Code, Diagnostic, Position, Problem, quoted};
use crate::engine::ground::source::Sources;
use crate::engine::reading::program::Program;

/// A place where a script's free text reaches the output with no escaping that fits.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OpenHole {
    /// The hole. Of several that the text passes through, the first.
    pub position: Position,
    /// Where the text comes from: a capture, a verbatim `body`, a host call or `define`. Empty if the library is too
    /// complex to analyse.
    pub capture: String,
    /// The function that has that capture.
    pub function: Option<String>,
    /// Where the text lands, such as `an unquoted attribute`.
    pub place: &'static str,
    /// How to close the hole.
    pub help: &'static str,
    #[serde(skip)]
    diagnostic: Diagnostic,
}

impl OpenHole {
    /// The hole as a warning, with its source line.
    pub fn to_diagnostic(&self) -> Diagnostic {
        self.diagnostic.clone()
    }
}

/// An open hole before any line is counted.
pub(super) struct Hole<'p> {
    capture: &'p str,
    function: Option<&'p str>,
    place: &'static str,
    help: &'static str,
    pub problem: Problem,
}

impl Hole<'_> {
    pub fn resolve(self, sources: &Sources<'_>) -> OpenHole {
        OpenHole {
            position: sources.position(self.problem.span()),
            capture: self.capture.to_owned(),
            function: self.function.map(str::to_owned),
            place: self.place,
            help: self.help,
            diagnostic: self.problem.warning().resolve(sources),
        }
    }
}

pub(super) fn list<'p>(program: &'p Program, flows: &Flows<'p>) -> Vec<Hole<'p>> {
    let whole_library = |capture, message: &str, help, span| {
        let problem = Problem::new(Code::OpenHole, message).at(span).help(help);
        Hole { capture, function: None, place: "the output", help, problem }
    };
    let directive = program.settings.sealed.unwrap_or_default();
    let mut holes = match flows {
        Ok((graph, findings)) => of_findings(graph, findings),
        Err(_) => {
            let help = "use fewer macros that call each other, or split the library";
            vec![whole_library("", "the library is too complex to follow script text through it", help, directive)]
        }
    };
    if program.allows_define() {
        let help =
            if program.is_classic { "`--classic` always allows it: do without" } else { "remove `allow define`" };
        let span = program.settings.allow_define.unwrap_or(directive);
        holes.push(whole_library("define", "a script can write anything with a `define` block", help, span));
    }
    holes
}

fn of_findings<'p>(graph: &Graph<'p>, findings: &Findings) -> Vec<Hole<'p>> {
    let program = graph.program;
    let mut holes: Vec<Hole<'p>> = Vec::new();
    for (&(site, origin), &(objection, lost_at)) in findings {
        let origin = &graph.origins[origin];
        let function = origin.function.map(|(id, _)| program.functions[id].name.as_str());
        // A host call in a macro is an origin of its own at each use of the macro.
        if holes.last().is_some_and(|last| {
            (last.problem.span(), last.capture, last.function) == (site.span, origin.name, function)
        }) {
            continue;
        }
        let name = quoted(origin.name);
        let mut problem = Problem::new(Code::OpenHole, format!("free text from {name} reaches {}", objection.place))
            .within(owner_name(program, site.owner))
            .at(site.span)
            .help(objection.advice);
        if let Some((id, span)) = origin.function {
            if site.owner != Owner::Function(id) {
                problem = problem.label(span, format!("{name} of {}", owner_name(program, Owner::Function(id))));
            }
            if span != program.functions[id].span {
                problem = problem
                    .help(format!("or give {name} a type whose anchored pattern admits no quote, blank or markup"));
            }
        }
        if let Some(span) = lost_at {
            problem = problem.label(span, "the place is lost here");
        }
        holes.push(Hole { capture: origin.name, function, place: objection.place, help: objection.advice, problem });
    }
    holes
}

pub(super) fn owner_name(program: &Program, owner: Owner) -> String {
    match owner {
        Owner::FileTemplate => "`file_template`".to_owned(),
        Owner::File(index) => format!("file {}", quoted(&program.files[index].name.text)),
        Owner::Function(id) => format!("function {}", quoted(&program.functions[id].name)),
        Owner::Macro(id) => format!("macro {}", quoted(&program.macros[id].name)),
    }
}
