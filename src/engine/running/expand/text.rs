//! Prints templates and expressions straight into a buffer.

use super::{Expander, Frame};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::helpers::Action;
use crate::engine::ground::limits::descend;
use crate::engine::ground::value::{Buffer, Text};
use crate::engine::reading::program::body::{Continuation, Expr, Hole, Part, Statement};
use crate::engine::running::matcher::Captured;
use crate::engine::running::matcher::tree::Form;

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
                Part::Hole(hole) => self.write(hole, frame, out).map_err(|problem| problem.or_at(hole.span))?,
            }
        }
        Ok(())
    }

    /// Adds the printed form of a hole's value. What makes a string makes it in place.
    #[inline(always)]
    fn write(&mut self, hole: &'a Hole, frame: &Frame<'_, 'a>, out: &mut Buffer<'a>) -> Fallible<()> {
        if let Some(continuation) = &hole.continuation {
            return write_continued(&self.value(&hole.expr, frame)?.into_text(self.budget)?, continuation, out);
        }
        match &hole.expr {
            &Expr::CaptureText(index)
                if let Some(call) = frame.call
                    && !matches!(call.args[index].form, Form::Calls(_)) =>
            {
                Captured::new(&self.script, call.tree).write(&call.function.captures[index], &call.args[index], out)
            }
            Expr::Call(helper, arguments) if let Action::Render(render) = helper.action => {
                self.with_arguments(helper, arguments, frame, |arguments| render(arguments, out))
            }
            Expr::Macro(id, arguments) => self.write_macro(*id, arguments, frame, out),
            expr => self.with_value(expr, frame, |value| value.print(out)),
        }
    }

    pub(super) fn write_macro(
        &mut self,
        id: usize,
        arguments: &'a [Expr],
        frame: &Frame<'_, 'a>,
        out: &mut Buffer<'a>,
    ) -> Fallible<()> {
        self.in_macro(id, arguments, frame, |expander, statements, own| expander.run(statements, own, out))
    }

    /// Gives `run` the statements of a macro, and a frame that holds its arguments.
    pub(super) fn in_macro<T>(
        &mut self,
        id: usize,
        arguments: &'a [Expr],
        frame: &Frame<'_, 'a>,
        run: impl FnOnce(&mut Self, &'a [Statement], &Frame<'_, 'a>) -> Fallible<T>,
    ) -> Fallible<T> {
        let called = &self.script.program.macros[id];
        let own = Frame { base: self.allot(called.body.slots)?, ..Frame::default() };
        for (slot, argument) in arguments.iter().enumerate() {
            self.variables[own.base + slot] = self.value(argument, frame)?;
        }
        let result = descend(usize::MAX, || run(self, &called.body.statements, &own));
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
