//! Script text in Markdown.

use std::fmt::Write;

use super::super::piece::Piece;
use super::super::scanner::{first_line, head, last_line};
use super::super::syntax::markdown::starts_block;
use super::markup::would_be_entity;
use super::{Decision, Objection, Spot};
use crate::engine::ground::helpers::markdown_text;
use crate::engine::ground::value::Mark;

/// The text that `escapeMarkdown` was given, but for its blanks.
pub(super) fn unescaped(text: &str) -> String {
    let mut is_escaped = false;
    text.chars()
        .filter(|it| {
            std::mem::replace(&mut is_escaped, false) || {
                is_escaped = *it == '\\';
                !is_escaped
            }
        })
        .collect()
}

fn value_of(piece: &Piece<'_>) -> String {
    if piece.mark == Mark::Markdown { unescaped(&piece.text) } else { piece.text.to_string() }
}

impl Spot<'_, '_, '_> {
    /// Escapes only what could be read as Markdown where it stands, so that the source stays readable.
    pub(super) fn in_markdown(&self, piece: &Piece<'_>) -> Decision<String> {
        if piece.mark == Mark::Markdown && markdown_text(&unescaped(&piece.text)).eq(piece.text.chars()) {
            return Ok(piece.text.to_string());
        }
        let (text, line) = (&*piece.text, last_line(self.before));
        let is_heading = line.trim_start().starts_with('#');
        let is_alone = line.trim().is_empty() && first_line(self.after).trim().is_empty();
        let is_prose =
            line.starts_with(char::is_alphabetic) && !line.contains('|') && !first_line(self.after).contains('|');
        let (mut out, mut is_at_start, mut digits) = (String::new(), starts_block(self.before), 0);
        for (at, character) in text.char_indices() {
            let rest = &text[at + character.len_utf8()..];
            let previous = text[..at].chars().next_back().or(self.before.chars().next_back()).unwrap_or('\n');
            let next = rest.chars().next().or(self.after.chars().next()).unwrap_or('\n');
            let is_spaced = previous == ' ' && next == ' ' && !is_at_start && at > 0 && !rest.is_empty();
            let is_marker = is_at_start && digits == 0;
            let needs_backslash = match character {
                '\\' => next.is_ascii_punctuation() || next.is_whitespace() || next.is_control(),
                '`' | '[' | ']' => true,
                '*' | '~' => !is_spaced,
                '_' => !(is_spaced || (previous.is_alphanumeric() && next.is_alphanumeric())),
                '<' => !piece.has_entities && !next.is_whitespace(),
                '&' => !piece.has_entities && would_be_entity(rest),
                '|' => !is_prose || text.contains('\n'),
                '!' => next == '[' && rest.is_empty(),
                '(' | ':' if at == 0 && previous == ']' => true,
                '#' => {
                    is_marker || (is_heading && (previous == ' ' || at == 0) && (next == '#' || next.is_whitespace()))
                }
                '-' | '+' => is_marker && !next.is_alphanumeric(),
                '>' | '=' | ':' => is_marker,
                '.' | ')' => is_at_start && (digits > 0 || previous.is_ascii_digit()) && next.is_whitespace(),
                _ => false,
            };
            let is_edge = |it: char| it == '\n' || "*_~|#".contains(it);
            let needs_entity = match character {
                '\0' => {
                    return Err(Objection::of(character, "Markdown has no way to write that character: leave it out"));
                }
                '\n' => !(is_alone || (is_prose && at > 0 && next != '\n' && previous != '\n' && !rest.is_empty())),
                ' ' | '\t' => {
                    is_marker
                        || next == '\n'
                        || (at == 0 && line.trim_end().ends_with(is_edge))
                        || (rest.is_empty() && head(self.after, 16).trim_start_matches(' ').starts_with(is_edge))
                }
                // A string must not number a list.
                '0'..='9' => is_at_start && rest.is_empty() && piece.mark == Mark::Script && ".)".contains(next),
                _ => character.is_ascii_control(),
            };
            match (needs_entity, needs_backslash) {
                (true, _) => drop(write!(out, "&#{};", u32::from(character))),
                (_, true) => out.extend(['\\', character]),
                _ => out.push(character),
            }
            digits = if is_at_start && character.is_ascii_digit() { digits + 1 } else { 0 };
            is_at_start = digits > 0 || (character == '\n' && !needs_entity);
            if character == '\n' && is_at_start && is_alone && next != '\n' {
                out.push_str(line);
            }
        }
        Ok(out)
    }

    pub(super) fn in_code_span(&self, piece: &Piece<'_>) -> Decision<String> {
        let text = if piece.mark == Mark::Delimiter { piece.text.to_string() } else { value_of(piece) };
        if let Some(line_break) = text.chars().find(|it| "\n\r".contains(*it)) {
            return Err(Objection::of(line_break, "a code span is one line: have the library use a code block"));
        }
        let is_in_table = last_line(self.before).trim_start().starts_with('|');
        Ok(match text {
            _ if text.is_empty() && self.content().is_empty() && self.after.starts_with('`') => " ".to_owned(),
            _ if is_in_table => text.replace('|', "\\|"),
            _ => text,
        })
    }

    /// Later lines start as the block's own do, so that they stay in the list or the quote around it.
    pub(super) fn in_code_block(&self, piece: &Piece<'_>) -> String {
        let opening = last_line(&self.before[..self.before.len() - self.content().len()]);
        let margin: String =
            opening.trim_end_matches(['`', '~']).chars().map(|it| if it == '>' { it } else { ' ' }).collect();
        if piece.is_code() && piece.laid_out.len() > piece.text.len() {
            return piece.laid_out.to_string();
        }
        let text = value_of(piece).replace("\r\n", "\n").replace('\r', "\n");
        let (lines, end) =
            text.strip_suffix('\n').filter(|_| piece.is_code()).map_or((&*text, ""), |lines| (lines, "\n"));
        lines.replace('\n', &format!("\n{margin}")) + end
    }
}
