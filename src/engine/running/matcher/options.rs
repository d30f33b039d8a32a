//! Matches the options and flags that end a pattern.

use super::Matcher;
use super::expected::Expected;
use super::pattern::Target;
use super::tree::{Arg, Form, NodeId};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::lexer::TokenKind;
use crate::engine::reading::program::{Function, Role};

impl<'a> Matcher<'a> {
    #[inline(never)]
    pub(super) fn options(&mut self, node: NodeId, target: &Target<'a>, mut at: usize) -> Fallible<Option<usize>> {
        let &Target { id, function, .. } = target;
        let indices = function.positional..function.captures.len();
        let is_given = |matcher: &Self, index| matcher.tree.arg(matcher.tree.node(node), index).form != Form::Absent;
        let mut unkeyed = indices.clone().filter(|&index| function.captures[index].is_positional);
        let (mut is_keyed, mut follows_capture) =
            (false, function.captures[..function.positional].last().is_some_and(|last| last.is_last));
        loop {
            self.script.budget.step()?;
            let from = if follows_capture { self.past_comma(at) } else { at };
            let (index, arg) = match self.key_at(function, from) {
                Some((index, _)) if is_given(self, index) => {
                    break self.fail(from, Expected::NoRepeat(id, index)).unwrap_or(());
                }
                Some((index, end)) if function.captures[index].role == Role::Flag => {
                    (index, Arg::new(Form::Flag, self.token(from).start..end))
                }
                Some((index, end)) => {
                    let Some(arg) = self.capture(&Target { index, ..*target }, end)? else { return Ok(None) };
                    (is_keyed, at) = (true, end);
                    (index, arg)
                }
                None => {
                    let next = unkeyed.next().filter(|_| !is_keyed && !self.looks_like_key(from));
                    let arg = next.map(|index| self.capture(&Target { index, ..*target }, from)).transpose()?.flatten();
                    let Some(found) = next.zip(arg) else { break self.fail(from, Expected::Options(id)).unwrap_or(()) };
                    found
                }
            };
            (at, follows_capture) = (self.bind(node, index, arg, at), true);
        }
        let missing = indices.into_iter().find(|&index| function.captures[index].is_required && !is_given(self, index));
        Ok(missing.map_or(Some(at), |index| self.fail(at, Expected::Option(id, index))))
    }

    /// Whether a flag or an option's key stands at `at`, which an optional capture or a list must leave alone.
    pub(super) fn starts_option(&mut self, function: &Function, at: usize) -> bool {
        self.key_at(function, at).is_some() || (function.has_options() && self.looks_like_key(at))
    }

    /// Whether one of the function's own flags or keys stands at `at`. Any other `key=` may start a function's match.
    pub(super) fn is_own_key(&mut self, function: &Function, at: usize) -> bool {
        function.has_options() && self.key_at(function, at).is_some()
    }

    fn looks_like_key(&mut self, at: usize) -> bool {
        let token = self.token(at);
        token.kind == TokenKind::Word
            && self.lexer.text[token.end..].strip_prefix('=').is_some_and(|rest| !rest.starts_with('='))
    }

    /// The option or flag with the longest key at `at`, and the offset after its `=` or its word.
    fn key_at(&mut self, function: &Function, at: usize) -> Option<(usize, usize)> {
        let (first, options) = (self.token(at), &function.captures[function.positional..]);
        self.script.budget.spend(options.len());
        let keyed = (function.positional..).zip(options).filter_map(|(index, option)| {
            self.lexer.front_of(first, option.key.first_token())?;
            let end = option.key.take(&self.lexer, at).ok()?;
            let after = self.lexer.token(end);
            match option.role {
                // `null-ok` and `null.example` are not the flag `null`.
                Role::Flag => (after.start > end || !self.lexer.slice(after).starts_with(['-', '.', '=', '/', ':']))
                    .then_some((index, end)),
                _ => Some((index, self.lexer.front_of(after, "=")?)),
            }
        });
        keyed.max_by_key(|&(_, end)| end)
    }
}
