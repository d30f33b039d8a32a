//! Strings and backtick literals: their escapes and holes.

use compact_str::CompactString;

use super::ast::{Expr, ExprKind, Part};
use super::expr::Depth;
use super::{Pair, Reader, Rule, syntax_error};
use crate::engine::ground::source::Span;

impl Reader<'_> {
    pub(super) fn text_with_holes(&mut self, literal: Pair<'_>) -> Expr {
        self.text_at(literal, Depth::default())
    }

    pub(super) fn text_at(&mut self, literal: Pair<'_>, mut depth: Depth) -> Expr {
        let (span, bytes, whole) = (self.span(&literal), literal.as_span(), self.text);
        let quote = literal.as_str().chars().next().filter(|_| literal.as_rule() != Rule::bare_path);
        let quote_bytes = usize::from(quote.is_some());
        depth.halves_backslashes = self.classic && quote == Some('`');
        let joined_line = if self.classic { "\\n" } else { "" };
        let resolve = |text: &str| if quote.is_some() { unescape(text, joined_line) } else { text.into() };

        let mut parts = Vec::new();
        let mut at = bytes.start() + quote_bytes;
        for hole in literal.into_inner().filter(|part| part.as_rule() != Rule::backtick_text) {
            push_text(&mut parts, &resolve(&whole[at..hole.as_span().start()]));
            at = hole.as_span().end();
            parts.push(self.hole(hole, quote, depth));
        }
        push_text(&mut parts, &resolve(&whole[at..bytes.end() - quote_bytes]));
        assemble(span, parts)
    }

    pub(super) fn hole(&mut self, hole: Pair<'_>, quote: Option<char>, depth: Depth) -> Part {
        let (span, text) = (self.span(&hole), hole.as_str());
        let is_continued = text[1..].starts_with("{>");
        let expr = if hole.as_rule() == Rule::broken_hole {
            self.invalid(self.explain_hole(hole.as_span().start(), text))
        } else if let Some(forbidden) = text.chars().find(|&c| c == '`' || Some(c) == quote) {
            let problem = syntax_error(span, format!("this hole cannot hold the character {forbidden}"));
            self.invalid(problem.help("bind the text with `let` on the line before, or use the other kind of quote"))
        } else {
            self.expr_or_invalid(hole.into_inner().next_back(), span, depth)
        };
        Part::Hole { span, expr, is_continued }
    }
}

pub(super) fn push_text(parts: &mut Vec<Part>, text: &str) {
    match parts.last_mut() {
        _ if text.is_empty() => {}
        Some(Part::Text(last)) => last.push_str(text),
        _ => parts.push(Part::Text(text.into())),
    }
}

pub(super) fn assemble(span: Span, mut parts: Vec<Part>) -> Expr {
    let kind = match parts.as_mut_slice() {
        [] => ExprKind::Text(CompactString::default()),
        [Part::Text(text)] => ExprKind::Text(std::mem::take(text)),
        _ => ExprKind::Template(parts),
    };
    Expr { span, kind }
}

/// What a quoted string without holes stands for.
pub(super) fn string_content(string: &str, halves_backslashes: bool) -> CompactString {
    let content = &string[1..string.len() - 1];
    if halves_backslashes { unescape(&content.replace("\\\\", "\\"), "") } else { unescape(content, "") }
}

fn unescape(text: &str, joined_line: &str) -> CompactString {
    let mut resolved = CompactString::default();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        resolved.push_str(before);
        let (meaning, length) = match after.as_bytes().first() {
            Some(b'n') => ("\n", 1),
            Some(b't') => ("\t", 1),
            Some(b'r') => ("\r", 1),
            Some(b'\n') => (joined_line, 1),
            Some(b'\\' | b'"' | b'\'' | b'`' | b'$') => (&after[..1], 1),
            _ => ("\\", 0),
        };
        resolved.push_str(meaning);
        rest = &after[length..];
    }
    resolved.push_str(rest);
    resolved
}
