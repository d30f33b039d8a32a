//! Words that match but are probably not what was meant: a string in curly quotes, two words around a no-break
//! space, or a word that a comment marker cuts short.

use super::tree::{Form, Node, NodeId};
use super::{Matcher, Script};
use crate::engine::ground::diagnostic::{Code, Problem, Problems, quoted};
use crate::engine::reading::program::{Builtin, Function};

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
                    self.problems.push(problem.at(self.script.span(word.bytes())));
                }
            }
        }
    }
}

/// Reports `pass=abc#def`, in which the comment would silently drop the rest of the word and of the line.
///
/// A plain pattern has always read `a#b` so, and gets a warning. With options, or in a sealed library, it is an error.
pub(super) fn check_cut_word(script: &Script<'_>, node: &Node, function: &Function, problems: &mut Problems) {
    let (before, after) = script.text.split_at(node.bytes().end);
    let mut markers = script.program.comments.markers.iter();
    let Some((marker, rest)) = markers.find_map(|marker| Some((marker, after.strip_prefix(marker.as_str())?))) else {
        return;
    };
    if before.ends_with(char::is_alphanumeric)
        && rest.starts_with(|next: char| !next.is_whitespace())
        && !node.is_broken
    {
        let problem = Problem::new(Code::Token, format!("`{marker}` starts a comment in the middle of this word"));
        let problem = problem.at(script.span(before.len()..before.len() + marker.len()));
        let problem = problem.help("put the value in quotes, or a space before the comment");
        problems.push(if function.has_options() || script.program.settings.sealed.is_some() {
            problem
        } else {
            problem.warning()
        });
    }
}
