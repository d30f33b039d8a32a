//! Follows strings and comments in code.

use super::language::{Language, Region, raw};
use super::{COMMENT_ADVICE, Objection, object};
use crate::engine::describing::analysis::piece::Piece;

const INDENT_ADVICE: &str = "`indent` and `${> }` would add blanks to a value that holds a line break: \
    write the indent in the template that quotes the value";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::engine::describing::analysis) struct Code<'p> {
    language: Language,
    at: At<'p>,
    /// Whether `indent` or `${> }` will put blanks after each line feed.
    pub(super) is_indented: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum At<'p> {
    /// Where a new token can start.
    Gap,
    /// Directly after something that would change what a quote means, such as the `f` of `f"{x}"`.
    Touching,
    Inside(Region<'p>),
    /// After syntax that this lexer cannot follow.
    Unsure,
}

impl<'p> Code<'p> {
    pub(super) fn new(language: Language) -> Self {
        Self { language, at: At::Gap, is_indented: false }
    }

    pub(super) fn unsure(self) -> Self {
        Self { at: At::Unsure, ..self }
    }

    pub(super) fn indented(self, is_indented: bool) -> Self {
        Self { is_indented, ..self }
    }

    pub(super) fn after(mut self, mut text: &'p str) -> Self {
        while let Some(first) = text.chars().next() {
            let (at, length) = match self.at {
                At::Unsure => break,
                At::Inside(region) => self.step_inside(region, text, first),
                At::Gap | At::Touching => self.step_outside(text, first),
            };
            self.at = at;
            text = &text[text.ceil_char_boundary(length)..];
        }
        self
    }

    fn step_outside(self, text: &'p str, first: char) -> (At<'p>, usize) {
        let is_name = |character: char| character.is_alphanumeric() || character == '_';
        if first.is_ascii_punctuation() || matches!(first, 'r' | 'R') {
            // An apostrophe in prose opens nothing, and neither does the `#` of `$#`.
            let is_prose = matches!((self.language, first), (Language::Unknown, '\'') | (Language::Shell, '#'));
            let opening = self.language.openings().iter().find(|(open, _)| text.starts_with(open));
            if let Some((open, region)) = opening.filter(|_| !(is_prose && self.at == At::Touching)) {
                return (At::Inside(*region), open.len());
            }
        }
        let touches = match (self.language, first) {
            (Language::Sql, '$') if self.at == At::Gap => {
                let tag = text[1..].find(|character| !is_name(character)).map(|length| length + 2);
                match tag {
                    Some(length) if text.as_bytes()[length - 1] == b'$' => {
                        return (At::Inside(raw(&text[..length])), length);
                    }
                    None if !text[1..].starts_with(|character: char| character.is_ascii_digit()) => {
                        return (At::Unsure, 1);
                    }
                    _ => true,
                }
            }
            (Language::Shell, '<') if text.starts_with("<<<") => return (At::Gap, 3),
            (Language::Shell, '<') if let Some(rest) = text.strip_prefix("<<") => {
                let rest = rest.trim_start_matches(['-', ' ', '\'', '"', '\\']);
                let length = rest.find(|character| !is_name(character)).unwrap_or_default();
                let at = if length == 0 { At::Unsure } else { At::Inside(raw(&rest[..length])) };
                return (at, text.len() - rest.len() + length);
            }
            (Language::Shell | Language::Markdown, '\\') if text.len() > 1 => return (At::Gap, 2),
            (Language::Csv, _) => !matches!(first, ',' | '\n'),
            (Language::Markdown, _) => first == '\\',
            (Language::JavaScript, '/') | (Language::Sql, '&') | (Language::Shell, '{') => true,
            _ => is_name(first) || matches!(first, '$' | '@' | '\\'),
        };
        (if touches { At::Touching } else { At::Gap }, 1)
    }

    fn step_inside(self, region: Region<'p>, text: &'p str, first: char) -> (At<'p>, usize) {
        let is_here_document =
            region.close.starts_with(|character: char| character.is_alphanumeric() || character == '_');
        let substitution = match self.language {
            Language::Shell if region.close == "\"" && text.starts_with("$(") => Some(')'),
            Language::JavaScript if region.close == "`" && text.starts_with("${") => Some('}'),
            _ => None,
        };
        match first {
            '\n' if region.ends_with_line => (At::Gap, 1),
            '\n' if is_here_document => {
                let after = text[1..].trim_start_matches('\t').strip_prefix(region.close);
                let after = after.filter(|after| after.starts_with('\n'));
                after.map_or((self.at, 1), |after| (At::Gap, text.len() - after.len()))
            }
            '\\' if region.has_escapes => (self.at, 2),
            // Quotes nest in a substitution, so it must end where it can be seen to.
            _ if let Some(close) = substitution => match text.find(close) {
                Some(end) if !text[2..end].contains(['(', '{']) => (self.at, end + 1),
                _ => (At::Unsure, 1),
            },
            _ if !is_here_document && text.starts_with(region.close) => {
                let is_gap = region.is_comment || self.language == Language::Markdown;
                (if is_gap { At::Gap } else { At::Touching }, region.close.len())
            }
            _ => (self.at, 1),
        }
    }

    /// For free text.
    pub(super) fn objection(self, piece: Piece) -> Option<Objection> {
        let (name, advice) = self.language.wording();
        let fits = !piece.is_escaped && piece.quoting.is_some_and(|quoting| self.language.fits(quoting));
        let is_for_markup = self.language == Language::Unknown && piece.is_escaped && !piece.has_delimiters;
        let adds_lines = self.language == Language::Unknown && (piece.keeps_line_breaks() || piece.is_spread);
        match self.at {
            _ if is_for_markup && !adds_lines => None,
            At::Gap if adds_lines && (fits || is_for_markup) => object("the output with its line breaks", advice),
            At::Gap if fits && self.is_indented && piece.keeps_line_breaks() => {
                object("quotes whose lines are then indented", INDENT_ADVICE)
            }
            At::Gap if fits => None,
            At::Gap => Some(Objection { place: name, advice, is_bare_code: self.language.is_program() }),
            At::Touching => object("the middle of a token", advice),
            At::Inside(region) if region.is_comment => object("a comment", COMMENT_ADVICE),
            At::Inside(_) => object("the inside of the library's own quotes", advice),
            At::Unsure => object("code after quoting that cannot be followed", "simplify the nested quotes before it"),
        }
    }
}
