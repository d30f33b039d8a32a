//! Scripts of tool calls, with the expressions, helpers, `let`, `if` and `for` of library bodies.
//!
//! The engine knows no tool and makes no call. [`Tools`] answers its questions while it checks a script, and a
//! function answers each [`Demand`] while it runs one.

pub use crate::engine::arguments::ArgumentSchema;
use crate::engine::ground::diagnostic::{Code, Error, Problems};
use crate::engine::ground::helpers::{Arguments, Outside};
use crate::engine::ground::host::NoGrants;
use crate::engine::ground::limits::{Budget, Cancel, Limits};
use crate::engine::ground::source::{Source, Sources};
pub use crate::engine::ground::value::Declared;
use crate::engine::reading::check::compile;
pub use crate::engine::reading::procedure::{Accepted, Hop, Misfit, Planned, Tools, Unknown};
use crate::engine::reading::procedure::{Checked, check};
use crate::engine::reading::program::Program;
use crate::engine::running::expand::Expansion;
pub use crate::engine::running::expand::procedure::{Demand, Held, Kept, Outcome, Performer};
use crate::engine::running::matcher::Script;

/// A script of calls that has passed every check that can be made before it runs. It always ends.
pub struct Procedure {
    checked: Checked,
    sources: Sources<'static>,
    /// A library with nothing in it, which is what the script's expressions run in.
    program: Program,
    limits: Limits,
}

impl Procedure {
    /// Checks a whole script, which may use the names that `earlier` ones have left.
    pub fn check<R>(script: Source<'_>, tools: &dyn Tools, earlier: &Kept<R>, limits: Limits) -> Result<Self, Error> {
        let (mut sources, mut problems) = (Sources::default(), Problems::new(limits.errors));
        let file = sources.add(script.or_named("script").into_owned());
        let budget = Budget::new(limits, None, None);
        let lineages = earlier.iter().map(|(name, held)| {
            (name.as_str(), if let Held::Result(tool, _) = &**held { Some(tool.as_str()) } else { None })
        });
        let mut read = || {
            limits.check_script(sources.get(file).text().len())?;
            sources.check_line_ends(file)?;
            let checked = check(&sources, tools, &lineages.clone().collect(), &budget, &mut problems)?;
            Ok((checked, compile(vec![Default::default()], false, &budget, &mut problems)?))
        };
        let read = read();
        let read = problems.accept(read);
        problems.finish(&sources)?;
        let (checked, program) = read.ok_or_else(|| Error::new(Code::Syntax, "the script could not be read"))?;
        Ok(Self { checked, sources, program, limits })
    }

    /// Its calls and `help` lines in the order of the text, each once, whether or not it will run.
    pub fn planned(&self) -> &[Planned] {
        &self.checked.planned
    }

    /// Runs it with the names that it was checked with. Also gives the names that it has set, even if it failed later.
    pub fn run<R: Outcome>(
        &self,
        earlier: &Kept<R>,
        cancel: &Cancel,
        perform: &mut Performer<'_, R>,
    ) -> (Result<(), Error>, Kept<R>) {
        let Self { checked, sources, program, limits } = self;
        let budget = &Budget::new(*limits, Some(cancel), None);
        let arguments = Arguments::default();
        let script = Script { program, sources, file: 0, text: sources.get(0).text(), budget };
        let (outcome, kept) =
            match Expansion::new(script, Outside { host: &NoGrants, arguments: &arguments, folder: None }, &[]) {
                Ok(mut expansion) => expansion.procedure(checked, earlier, perform),
                Err(problem) => (Err(problem), Kept::new()),
            };
        (outcome.map_err(|problem| problem.resolve(sources).into()), kept)
    }
}
