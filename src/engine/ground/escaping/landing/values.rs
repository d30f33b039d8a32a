//! Script text that is a whole key or value of a data format, or a part of one.

use std::borrow::Cow;

use super::super::draft::Stretch;
use super::super::literal::{self, Leaf, is_number};
use super::super::piece::{Piece, QuotedString, string_length};
use super::super::quoting::{Around, Quoting};
use super::super::scanner::{first_line, last_line};
use super::super::syntax::data::JSON_TEXT;
use super::strings::{is_formula, refuse_variables};
use super::{Decision, Objection, Replacement, Spot};
use crate::engine::ground::data::scalar::{is_plain_yaml, needs_escape};
use crate::engine::ground::value::Mark;

pub(in super::super) const YAML_SINGLE: Quoting = Quoting { doubled: "'", controls: "\t", ..Quoting::RAW };

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in super::super) enum ValueFormat {
    Json,
    Yaml { is_in_flow: bool },
    TomlKey,
    TomlValue,
    Csv(char),
    Nginx,
}

impl ValueFormat {
    /// Whether the library's character ends a bare token.
    fn is_separator(self, character: char) -> bool {
        match self {
            Self::Csv(separator) => character == separator || "\r\n".contains(character),
            Self::Nginx => character.is_whitespace() || ";{\"'".contains(character),
            Self::TomlKey => !(character.is_alphanumeric() || "_-".contains(character)),
            Self::TomlValue => character.is_whitespace() || ",=[]{}#\"'".contains(character),
            Self::Json | Self::Yaml { .. } => character.is_whitespace() || ",:[]{}/\"'".contains(character),
        }
    }
}

/// Whether code in a data format is lines of the document, as opposed to one value.
pub(in super::super) fn is_fragment(piece: &Piece<'_>, before: &str, after: &str) -> bool {
    let is_alone = || last_line(before).trim().is_empty() && first_line(after).trim().is_empty();
    piece.is_code() && (piece.text.contains('\n') || is_alone())
}

impl<'t> Spot<'_, 't, '_> {
    pub(super) fn in_token(&self, format: ValueFormat, piece: &Piece<'t>) -> Decision<Replacement<'static>> {
        if is_fragment(piece, self.before, self.after) {
            return Ok(Replacement::Code(piece.laid_out.to_string().into()));
        }
        let own = self.draft.since_last_piece();
        // In nginx the brace of `${name}` opens no block.
        let is_separator = |text: &str, (at, it): (usize, char)| {
            format.is_separator(it) && !(format == ValueFormat::Nginx && it == '{' && text[..at].ends_with('$'))
        };
        let separator = own.char_indices().rfind(|&it| is_separator(own, it));
        let start = own.len() - separator.map_or(0, |(at, it)| at + it.len_utf8());
        let token =
            self.draft.token(piece, start, |text, _| Some(text.char_indices().find(|&it| is_separator(text, it))?.0));
        let (before, after) = (&self.before[..self.before.len() - start], &self.draft.source()[token.bytes.end..]);
        let mut values = ValueWriter::new(format, Some(self)).between(before, after);
        values.is_key =
            format == ValueFormat::TomlKey || (format == ValueFormat::Json && after.trim_start().starts_with(':'));
        values.is_alone = last_line(before).is_empty() && first_line(after).trim_end_matches('\r').is_empty();
        Ok(Replacement::Text { text: values.token(&token)?.into(), replaced: token.bytes })
    }
}

/// Writes the values of one place.
#[derive(Clone, Copy)]
pub(in super::super) struct ValueWriter<'v, 's, 't, 'a> {
    format: ValueFormat,
    /// Without it, strings are written as in JSON or YAML.
    spot: Option<&'v Spot<'s, 't, 'a>>,
    is_key: bool,
    is_alone: bool,
    is_in_list: bool,
    is_vetted: bool,
}

impl<'v, 's, 't, 'a> ValueWriter<'v, 's, 't, 'a> {
    pub fn new(format: ValueFormat, spot: Option<&'v Spot<'s, 't, 'a>>) -> Self {
        Self { format, spot, is_key: false, is_alone: false, is_in_list: false, is_vetted: false }
    }

    /// Tells what the library wrote around the token.
    pub fn between(self, before: &str, after: &str) -> Self {
        let is_in_list = before.trim_end().ends_with('[') || after.trim_start().starts_with(']');
        Self { is_in_list: is_in_list && self.format != ValueFormat::Yaml { is_in_flow: false }, ..self }
    }

    pub fn token(mut self, token: &Stretch<'_>) -> Decision<String> {
        let is_vetted = |piece: &Piece<'_>| piece.mark == Mark::Checked || piece.is_code();
        if let ([("", piece)], "") = (&token.parts[..], token.end) {
            self.is_vetted = is_vetted(piece);
            return self.piece(piece);
        }
        let (mut text, mut is_string) = (String::new(), false);
        for (before, piece) in &token.parts {
            text.push_str(before);
            // Further on in a plain scalar, quotes are characters: `run: echo ${name}`.
            let shows_quotes = matches!(self.format, ValueFormat::Yaml { .. }) && !text.is_empty();
            let value = match piece.literal() {
                Some(_) if shows_quotes => Cow::Borrowed(&*piece.text),
                Some(literal) if piece.is_data() => literal.value,
                _ => piece.value(),
            };
            if let (ValueFormat::Nginx, Some(spot)) = (self.format, self.spot) {
                let blame = |refusal| Objection { culprit: Some((piece.shown(), piece.origin)), ..refusal };
                refuse_variables(&value, spot.before, is_vetted(piece)).map_err(blame)?;
            }
            is_string |= is_text(piece);
            text.push_str(&value);
        }
        text.push_str(token.end);
        // Its `$` may be the library's own.
        self.is_vetted = self.format == ValueFormat::Nginx;
        self.scalar(&text, is_string)
    }

    fn piece(self, piece: &Piece<'_>) -> Decision<String> {
        let has_lists = !self.is_key && !matches!(self.format, ValueFormat::Csv(_) | ValueFormat::Nginx);
        if piece.mark == Mark::Object && has_lists {
            return Err(Objection::new(
                "the library is `sealed`, so a script cannot add keys of its own. It can waive that with `sealed except FUNCTION.CAPTURE`",
            ));
        }
        if let Some(literal) = piece.literal() {
            return self.string(&literal);
        }
        let text = &*piece.text;
        if piece.is_code() && has_lists && self.is_in_list && text.contains(',') {
            // Code in the library's brackets is the items of that list.
            let list: Cow<'_, str> = format!("[{text}]").into();
            let written = Self { is_in_list: false, ..self }.piece(&Piece {
                laid_out: list.clone(),
                text: list,
                ..piece.clone()
            })?;
            if let Some(items) = written.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                return Ok(items.to_owned());
            }
        }
        if piece.is_code() && has_lists && string_length(text) == Some(text.len()) {
            return self.string(&QuotedString::spelled(char::from(text.as_bytes()[0]), &text[1..text.len() - 1], true));
        }
        if has_lists && (piece.is_data() || piece.is_code()) {
            let format = if let ValueFormat::Yaml { .. } = self.format {
                ValueFormat::Yaml { is_in_flow: true }
            } else {
                self.format
            };
            let write_leaf = |leaf: Leaf<'_>, is_key: bool| {
                let format = if is_key && format == ValueFormat::TomlValue { ValueFormat::TomlKey } else { format };
                let inner = Self {
                    format,
                    is_key: is_key && !matches!(format, ValueFormat::Yaml { .. }),
                    is_vetted: false,
                    ..self
                };
                match leaf {
                    Leaf::String(literal) => inner.string(&literal),
                    Leaf::Atom(atom) if piece.mark == Mark::Json => inner.encoded(atom),
                    Leaf::Atom(atom) => inner.scalar(atom, false),
                }
            };
            let (text, colon) = match format {
                ValueFormat::TomlValue => (text.replace('\n', "").into(), " ="),
                _ => (piece.laid_out.clone(), ":"),
            };
            if let Some(list) = literal::rewrite(&text, colon, true, write_leaf)? {
                return Ok(list);
            }
        }
        if piece.mark == Mark::Json && !self.is_key {
            self.encoded(text)
        } else {
            self.scalar(&piece.value(), is_text(piece))
        }
    }

    /// A number or a keyword that a helper wrote.
    fn encoded(self, text: &str) -> Decision<String> {
        match text {
            "null" if self.format == ValueFormat::TomlValue => Err(Objection::new("TOML has no null")),
            _ if is_number(text) => Ok(text.to_owned()),
            _ => self.scalar(text, false),
        }
    }

    fn scalar(self, text: &str, is_string: bool) -> Decision<String> {
        let is_typed = !is_string && !self.is_key;
        let is_keyword = |keywords: &[&str]| is_typed && keywords.contains(&text);
        let is_bare = match self.format {
            ValueFormat::Json => is_keyword(&["true", "false", "null"]) || (is_typed && is_number(text)),
            ValueFormat::Yaml { is_in_flow } => {
                // Versions 1.1 and 1.2 disagree on most exponents.
                let is_decimal = is_number(text) && !text.contains(['e', 'E']);
                is_keyword(&["true", "false", "null"]) || (is_typed && is_decimal) || is_plain_yaml(text, is_in_flow)
            }
            ValueFormat::TomlKey => {
                let is_key = |key: &str| {
                    !key.is_empty() && key.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it))
                };
                if self.is_vetted { text.split('.').all(is_key) } else { is_key(text) }
            }
            ValueFormat::TomlValue => {
                let fits = || {
                    if text.contains(['.', 'e', 'E']) {
                        text.parse::<f64>().is_ok_and(f64::is_finite)
                    } else {
                        text.parse::<i64>().is_ok()
                    }
                };
                is_keyword(&["true", "false"])
                    || (is_typed && ((is_number(text) && fits()) || (self.is_vetted && is_date(text))))
            }
            ValueFormat::Csv(separator)
                if !(text.contains([separator, '"', '\r', '\n', '\0']) || text.is_empty() && self.is_alone) =>
            {
                return Ok(if is_formula(text) { format!("'{text}") } else { text.to_owned() });
            }
            ValueFormat::Csv(_) => false,
            ValueFormat::Nginx => {
                refuse_variables(text, self.spot.map_or("", |spot| spot.before), self.is_vetted)?;
                !(text.is_empty()
                    || text.starts_with(['#', '"', '\'', '}'])
                    || text.ends_with('\\')
                    || text.replace("${", "$").contains(|it| " ;{".contains(it) || needs_escape(it))
                    || ["\\\\", "\\\"", "\\'", "\\n", "\\r", "\\t"].iter().any(|escape| text.contains(escape)))
            }
        };
        if is_bare {
            return Ok(text.to_owned());
        }
        self.string(&QuotedString { quote: '"', value: text.into(), spelled: None, is_typed: true })
    }

    pub fn string(self, literal: &QuotedString<'_>) -> Decision<String> {
        let around = |close| Around { after: close, close, ..Around::default() };
        match (self.spot, self.format) {
            (Some(spot), ValueFormat::Json | ValueFormat::Csv(_)) => spot.quote(literal, "\"", "\n", false),
            (Some(spot), ValueFormat::Nginx) => {
                spot.quote(literal, "\"'", &format!("{} ", last_line(spot.before)), self.is_vetted)
            }
            (Some(spot), _) => spot.quote(literal, "\"'", "\n", false),
            (None, ValueFormat::Yaml { .. })
                if literal.quote == '\''
                    && let Ok(content) = YAML_SINGLE.write(&literal.value, around("'")) =>
            {
                Ok(format!("'{content}'"))
            }
            (None, _) => match literal.spelled.filter(|spelled| JSON_TEXT.reads(spelled, around("\""))) {
                Some(spelled) => Ok(format!("\"{spelled}\"")),
                None => Ok(format!("\"{}\"", JSON_TEXT.write(&literal.value, around("\""))?)),
            },
        }
    }
}

/// Whether it is a string even if it spells a number.
fn is_text(piece: &Piece<'_>) -> bool {
    !matches!(piece.mark, Mark::Bare | Mark::Checked | Mark::Code | Mark::Expr | Mark::Json | Mark::Data)
}

/// Whether it has the form of a date or a time in TOML.
fn is_date(text: &str) -> bool {
    matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _, ..] | [_, _, b':', _, _, b':', _, _, ..])
        && text.bytes().all(|byte| byte.is_ascii_digit() || b"-:.+TZ".contains(&byte))
}
