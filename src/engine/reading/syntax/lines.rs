//! Hands the grammar one line at a time, a template or a bracket counting as one. pest cannot be stopped midway, so
//! this is where parsing pays, and where it notices that it is cancelled.

use pest::Parser;
use pest::iterators::Pairs;

use super::{Grammar, Reader, Rule, explain};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Budget, Limit, passed};

const STEPS_PER_BYTE: usize = 2;
/// The most that pest holds for each byte of a line, while it reads it.
const BYTES_PER_BYTE: usize = 128;
/// About what a rule that matched becomes in the syntax tree and in the program.
const BYTES_PER_PAIR: usize = 80;

/// Where the next line starts.
pub(super) struct Lines<'t, 'b> {
    rest: &'t str,
    offset: usize,
    budget: &'b Budget<'b>,
}

impl<'t, 'b> Lines<'t, 'b> {
    /// The lines of the text that `reader` holds now.
    pub fn new(reader: &Reader<'t>, budget: &'b Budget<'b>) -> Self {
        Self { rest: reader.text, offset: reader.offset, budget }
    }

    /// The parts of the next line. They count their bytes from its start, so `reader` is moved there.
    pub fn next(&mut self, reader: &mut Reader<'t>) -> Fallible<Option<Pairs<'t, Rule>>> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let longest = self.budget.limits().memory_bytes / BYTES_PER_BYTE;
        let text = &self.rest[..self.rest.floor_char_boundary(longest)];
        (reader.text, reader.offset) = (text, self.offset);
        let here = reader.span_of(0..0);
        // Every line has a rule, so only pest's own guard on the stack can end a parse.
        let parts = Grammar::parse(Rule::one_line, text).map_err(|_| super::too_deep(here, "brackets"))?;

        let end = parts.clone().next_back().map_or(0, |last| last.as_span().end());
        let length = memchr::memchr(b'\n', &text.as_bytes()[end..]).map_or(text.len(), |at| end + at + 1);
        let is_broken = parts.peek().is_some_and(|first| first.as_rule() == Rule::broken);
        if text.len() < self.rest.len() && (length == text.len() || (is_broken && explain::reads_to_the_end(text))) {
            let message = format!("this statement goes on for more than the limit of {longest} bytes");
            return Err(passed(message, Limit::Memory).at(here));
        }
        (self.rest, self.offset) = (&self.rest[length..], self.offset + length);
        // A broken line may have been read far beyond its end.
        self.budget.spend(length * STEPS_PER_BYTE + if is_broken { text.len() } else { 0 });
        let paid =
            self.budget.keep(parts.clone().tokens().len() / 2 * BYTES_PER_PAIR).and_then(|()| self.budget.step());
        paid.map(|()| Some(parts)).map_err(|problem| problem.at(here))
    }
}
