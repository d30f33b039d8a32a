//! Warns of words that look like something else: a string in curly quotes, or two words around a no-break space.
//!
//! Every non-ASCII character is a word character, so such a word can match. It is kept as typed.

use super::Matcher;
use super::tree::{Form, NodeId};
use crate::diagnostic::{Code, Problem, quoted};
use crate::program::Builtin;
use crate::syntax::pasting_mistake;

impl Matcher<'_> {
    #[cold]
    pub(super) fn warn_of_pasted_words(&mut self, root: NodeId) {
        for node in self.tree.descendants(root) {
            let captures = self.script.program.functions[node.function()].captures.iter().zip(self.tree.args(node));
            let words = captures
                .filter(|(capture, _)| capture.builtin() != Some(Builtin::Tail))
                .flat_map(|(_, arg)| self.tree.items(arg));
            for word in words.filter(|word| word.form == Form::Plain) {
                let typed = &self.script.text[word.bytes()];
                if typed.starts_with(['“', '„', '‘'])
                    || typed.contains(|character: char| !character.is_ascii() && character.is_whitespace())
                {
                    let problem =
                        Problem::new(Code::Lint, format!("{} is read as one bare word", quoted(typed))).warning();
                    self.problems.push(problem.at(self.script.span(word.bytes())).maybe_help(pasting_mistake(typed)));
                }
            }
        }
    }
}
