//! Finds the place in the script that a run error points at.

use std::ops::Range;

use super::{Activation, Expander, Frame};
use crate::engine::ground::diagnostic::{Fallible, Problem, clip};
use crate::engine::ground::value::{Origin, Value, run_error};
use crate::engine::reading::program::body::Expr;
use crate::engine::running::matcher::tree::Form;

/// How much of the message of an `error` statement is shown.
const MESSAGE_CHARACTERS: usize = 2000;

const IN_LIBRARY: &str = "it happened on this line of the library";

impl<'a> Expander<'a> {
    #[cold]
    pub(super) fn blame(&mut self, problem: Problem, call: &Activation<'_, 'a>) -> Problem {
        let problem = problem.within(format_args!("in function `{}`", call.function.name));
        if self.is_error_placed {
            return problem;
        }
        problem.caused_by(self.blamed.take().unwrap_or_else(|| self.script.span(call.node.bytes())), IN_LIBRARY)
    }

    /// Runs an `error` statement. One that names its place needs no line of the library, which would repeat the message.
    #[cold]
    pub(super) fn raise(&mut self, message: &'a Expr, place: Option<&'a Expr>, frame: &Frame<'_, 'a>) -> Fallible<()> {
        let message = self.in_mode(false, |expander| expander.value(message, frame))?.into_text(self.budget)?;
        let problem = run_error(clip(message.as_str(), MESSAGE_CHARACTERS));
        let Some(bytes) = place.map(|place| self.place_of(place, frame)).transpose()?.flatten() else {
            return Err(problem);
        };
        self.is_error_placed = true;
        Err(problem.at(self.script.span(bytes)))
    }

    /// Where the script has what `expr` names. Of a path, that is the last value on the way whose place is known.
    fn place_of(&mut self, expr: &'a Expr, frame: &Frame<'_, 'a>) -> Fallible<Option<Range<usize>>> {
        let (head, steps) = match expr {
            Expr::Path(_, head, steps) => (&**head, steps.as_slice()),
            _ => (expr, &[][..]),
        };
        let mut value = self.value(head, frame)?;
        let mut place = match (head, frame.call) {
            (&Expr::CaptureValue(index), Some(call)) if call.args[index].form != Form::Absent => {
                Some(call.args[index].bytes())
            }
            _ => self.origin(&value),
        };
        for step in steps {
            value = value.get(&self.value(step, frame)?, self.budget)?.clone();
            place = self.origin(&value).or(place);
        }
        Ok(place)
    }

    pub(super) fn line_from(&self, origin: Origin) -> Option<Range<usize>> {
        let start = origin.offset();
        Some(start..start + self.script.text.get(start..)?.lines().next()?.trim_end().len())
    }

    /// The map of a call remembers its place, and a string that a script typed still points into the script.
    pub(super) fn origin(&self, value: &Value<'_>) -> Option<Range<usize>> {
        match value {
            Value::Map(map) => self.line_from(map.origin.get()?),
            Value::Text(text) => {
                let start = text.as_str().as_ptr().addr().checked_sub(self.script.text.as_ptr().addr())?;
                Some(start..start + text.as_str().len())
                    .filter(|bytes| !bytes.is_empty() && bytes.end <= self.script.text.len())
            }
            _ => None,
        }
    }
}
