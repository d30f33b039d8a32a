//! What could stand at one place of a script, which is what an editor offers there.
//!
//! The caller puts [`CARET`] at the place. No pattern takes it, so its statement fails there and says what it expected.

use super::expected::{Expectations, Expected};
use super::names::{Names, ScopeId};
use super::tree::{BlockPart, Form, NodeId};
use super::{Checks, Matcher, Place, Script};
use crate::engine::ground::diagnostic::{Fallible, Problems};
use crate::engine::ground::lexical::lexer::Token;
use crate::engine::ground::limits::descend;
use crate::engine::reading::program::FunctionId;

/// A character that no token may hold.
pub(crate) const CARET: char = '\u{1}';

#[derive(Default)]
pub(crate) struct Caret<'a> {
    pub at: usize,
    /// Where its statement starts. `None` if the matcher never stopped at the caret, as in a verbatim body.
    pub statement: Option<usize>,
    pub parent: Option<FunctionId>,
    pub scope: ScopeId,
    pub expected: Vec<Expected<'a>>,
    /// The closers and section names that may stand here.
    pub block_words: Vec<&'a str>,
    /// The `once` functions that its block already holds.
    pub spent: Vec<FunctionId>,
    /// The scope of the latest block. The checks number them in the same order.
    latest_scope: ScopeId,
}

impl<'a> Caret<'a> {
    /// Reads all of a script that has the caret at `at`, since a name may be declared after its use.
    pub fn find(script: Script<'a>, at: usize) -> Fallible<(Self, Names<'a>)> {
        let (mut matcher, mut checks) = (Matcher::new(script, Problems::new(1)), Checks::new(script));
        let (mut around, mut spent_at_top) = (Self { at, ..Self::default() }, Vec::new());
        matcher.failures.caret = Some(Self { at, ..Self::default() });
        while let Some(node) = matcher.next_statement()? {
            checks.top_level(&mut matcher, node)?;
            spent_at_top.extend(once(&matcher, node));
            around.visit(&matcher, node, 0);
        }
        let Self { statement, parent, expected, block_words, .. } = matcher.failures.caret.take().unwrap_or_default();
        around.block_words.extend(block_words);
        let spent = if parent.is_none() { spent_at_top } else { around.spent };
        Ok((Self { statement, parent, expected, spent, ..around }, checks.names))
    }

    /// Keeps what a statement that failed at the caret expected.
    pub(super) fn note(&mut self, first: Token, place: Place<'a>, expectations: &Expectations<'a>) {
        if first.start == self.at || (first.start < self.at && expectations.furthest == self.at) {
            (self.statement, self.parent) = (Some(first.start), place.parent);
            self.expected = expectations.expected.iter().map(|(_, expected)| *expected).collect();
            self.block_words = place.closing.iter().map(|closing| closing.text()).collect();
        }
    }

    /// Looks for the innermost block that holds the caret, and for one that the caret could close.
    fn visit(&mut self, matcher: &Matcher<'a>, id: NodeId, depth: usize) {
        let (tree, functions) = (&matcher.tree, &matcher.script.program.functions);
        let node = tree.node(id);
        let function = &functions[node.function()];
        if function.block.is_none() {
            return;
        }
        self.latest_scope += 1;
        let part = |part: BlockPart| tree.arg(node, part.index(function));
        let sections = tree.sections(node, function);
        let bodies = || std::iter::once(part(BlockPart::Body)).chain(sections.iter().map(|(_, body)| *body));
        let statements = || bodies().flat_map(|body| tree.calls(body)).copied();
        let end = bodies().map(|body| body.end()).fold(node.bytes().end, usize::max);

        if (node.bytes().start..end).contains(&self.at) {
            self.scope = self.latest_scope;
            self.spent = statements().filter_map(|statement| once(matcher, statement)).collect();
        } else if let Some(closer) = function.closer()
            && part(BlockPart::Closer).form == Form::Absent
            && matcher.lexer.upcoming(end).token.start == self.at
            && matcher.header_line(self.at).indent.order(matcher.header_line(node.bytes().start).indent).is_eq()
        {
            let is_missing = |index: &usize| sections.iter().all(|(given, _)| given != index);
            let missing = (0..function.sections().len()).filter(is_missing);
            self.block_words.extend(missing.map(|index| function.sections()[index].text.as_str()));
            self.block_words.extend(functions[closer].keyword().map(|keyword| keyword.text()));
        }
        descend(depth, || statements().for_each(|statement| self.visit(matcher, statement, depth + 1)));
    }
}

fn once(matcher: &Matcher<'_>, node: NodeId) -> Option<FunctionId> {
    Some(matcher.tree.node(node).function()).filter(|&id| matcher.script.program.functions[id].is_once)
}
