//! What would have let a statement go further, gathered while its failure is explained.

use super::Matcher;
use crate::engine::reading::program::FunctionId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expected<'a> {
    Literal(&'a str),
    Capture(FunctionId, usize),
    /// Any option or flag of the function.
    Options(FunctionId),
    /// An option that is `required`.
    Option(FunctionId, usize),
    /// Anything but an option that has been given already.
    NoRepeat(FunctionId, usize),
    /// More of the bracketed value that a capture had begun.
    RestOfValue(FunctionId, usize),
    /// An indented line, or none.
    Indent(bool),
    End,
}

#[derive(Default)]
pub(super) struct Expectations<'a> {
    /// Where the furthest token that made anything fail starts.
    pub furthest: usize,
    /// What was expected there, each with the candidate that was being tried.
    pub expected: Vec<(FunctionId, Expected<'a>)>,
    pub candidate: FunctionId,
}

impl<'a> Matcher<'a> {
    /// Notes that the token at `at` is not what was `expected`.
    #[inline]
    pub(super) fn fail<T>(&mut self, at: usize, expected: Expected<'a>) -> Option<T> {
        if self.expectations.is_some() {
            self.expect(at, expected);
        }
        None
    }

    #[cold]
    fn expect(&mut self, at: usize, expected: Expected<'a>) {
        let start = self.token(at).start;
        let Some(gathered) = self.expectations.as_mut().filter(|gathered| start >= gathered.furthest) else { return };
        if start > std::mem::replace(&mut gathered.furthest, start) {
            gathered.expected.clear();
        }
        gathered.expected.push((gathered.candidate, expected));
    }
}
