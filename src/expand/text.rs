//! Prints templates and expressions straight into a buffer.

use super::{Expander, Frame};
use crate::diagnostic::Fallible;
use crate::helpers::Action;
use crate::limits::descend;
use crate::matcher::Captured;
use crate::program::body::{Continuation, Expr, Part};
use crate::value::{Buffer, Text};

impl<'a> Expander<'a> {
    #[inline]
    pub(super) fn write_parts(
        &mut self,
        parts: &'a [Part],
        frame: &Frame<'_, 'a>,
        out: &mut Buffer<'a>,
    ) -> Fallible<()> {
        self.budget.spend(parts.len());
        for part in parts {
            match part {
                Part::Text(text) => out.push_output(text)?,
                Part::Hole(span, expr) => self.write(expr, frame, out).map_err(|problem| problem.or_at(*span))?,
                Part::Continued(span, expr, continuation) => {
                    let text = self.value(expr, frame).and_then(|value| value.into_text(self.budget));
                    text.and_then(|text| write_continued(&text, continuation, out))
                        .map_err(|problem| problem.or_at(*span))?;
                }
            }
        }
        Ok(())
    }

    /// Adds the printed form of `expr`. What makes a string makes it in place.
    #[inline(always)]
    fn write(&mut self, expr: &'a Expr, frame: &Frame<'_, 'a>, out: &mut Buffer<'a>) -> Fallible<()> {
        match expr {
            &Expr::CaptureText(index)
                if let Some(call) = frame.call.as_ref().filter(|call| !call.function.has_calls) =>
            {
                out.push_text(
                    &Captured::new(&self.script, call.tree).text(&call.function.captures[index], call.args[index])?,
                )
            }
            Expr::Call(helper, arguments) if let Action::Render(render) = helper.action => {
                self.with_arguments(helper, arguments, frame, |arguments| render(arguments, out))
            }
            Expr::Macro(id, arguments) => self.write_macro(*id, arguments, frame, out),
            _ => self.value(expr, frame)?.print(out),
        }
    }

    pub(super) fn write_macro(
        &mut self,
        id: usize,
        arguments: &'a [Expr],
        frame: &Frame<'_, 'a>,
        out: &mut Buffer<'a>,
    ) -> Fallible<()> {
        let called = &self.script.program.macros[id];
        let own = Frame { base: self.allot(called.body.slots)?, ..Frame::default() };
        for (slot, argument) in arguments.iter().enumerate() {
            self.variables[own.base + slot] = self.value(argument, frame)?;
        }
        let result = descend(usize::MAX, || self.run(&called.body.statements, &own, out));
        self.variables.truncate(own.base);
        result
    }
}

fn write_continued(
    text: &Text<'_>,
    Continuation { indent, is_alone }: &Continuation,
    out: &mut Buffer<'_>,
) -> Fallible<()> {
    let length = text.as_str().strip_suffix('\n').unwrap_or(text.as_str()).len();
    out.push_lines(text, 0..length, |start, out| out.push_output(if start > 0 || *is_alone { indent } else { "" }))?;
    out.push_output(if *is_alone && !text.as_str().is_empty() { "\n" } else { "" })
}
