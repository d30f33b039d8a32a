//! Script text between the library's quotes, and strings that bring their own.

use std::borrow::Cow;

use super::super::piece::{Piece, QuotedString};
use super::super::quoting::Around;
use super::super::quoting::Quoting;
use super::super::scanner::{Region, first_word, last_line};
use super::{Decision, Landing, NAME_THE_DATABASE, Objection, Spot, markup};
use crate::engine::ground::value::{Mark, is_plain_name};

/// The text of a piece that stands in quotes, and its spelling if that has escapes. A helper's quotes right inside the
/// same quotes of the library's are one pair too many.
pub(in super::super) fn content_of<'p>(piece: &'p Piece<'_>, around: Around<'_>) -> (Cow<'p, str>, Option<&'p str>) {
    let is_whole = around.before.is_empty() && !around.close.is_empty() && around.after.starts_with(around.close);
    match piece.literal() {
        Some(literal) if literal.is_typed || (is_whole && around.close.starts_with(literal.quote)) => {
            (literal.value, literal.spelled)
        }
        _ => (piece.value(), piece.is_spelled().then_some(&piece.text)),
    }
}

impl Spot<'_, '_, '_> {
    pub(super) fn in_string(&self, piece: &Piece<'_>) -> Decision<String> {
        let (region, around) = (self.scanner.frame.region, self.around());
        let is_quoted = !around.close.is_empty();
        let (value, spelled) = match &region.landing {
            Landing::Jsx(_) if piece.has_entities => (piece.without_entities().value().into_owned().into(), None),
            // These show a string as it was typed.
            Landing::Jsx(_) if !is_quoted => (Cow::Borrowed(&*piece.text), None),
            Landing::Quoted(quoting)
                if quoting.keeps_indent && piece.mark != Mark::Delimiter && !piece.is_spelled() =>
            {
                (Cow::Borrowed(&*piece.laid_out), None)
            }
            _ => content_of(piece, around),
        };
        let is_vetted = piece.mark == Mark::Checked || piece.is_code();
        let opening = &self.before[..self.before.len() - around.before.len()];
        self.fill(region, (&value, spelled), around, opening, is_vetted)
    }

    /// `value` as the content of a string that starts after `opening`.
    fn fill(
        &self,
        region: &Region,
        (value, spelled): (&str, Option<&str>),
        around: Around<'_>,
        opening: &str,
        is_vetted: bool,
    ) -> Decision<String> {
        let quoting = match &region.landing {
            Landing::Quoted(quoting) if self.is_meant_as_format(quoting, value, around, opening) => {
                return Err(Objection::new(
                    "it is the whole format of a call with further arguments. If a script is to write the format, capture it as `expr` and write it without quotes",
                ));
            }
            Landing::Quoted(quoting)
                if self.scanner.kind.is_any_sql() && ends_early_in_mysql(quoting, value, around) =>
            {
                return Err(Objection::new(format!(
                    "MySQL reads a backslash before a quote as an escape, and other databases do not. {NAME_THE_DATABASE}"
                )));
            }
            Landing::Pattern => return pattern(value, around),
            Landing::Expanded(_) if follows_dollar(around.before) && !is_plain_name(value) => {
                return Err(Objection::new("the library writes a `$` right before it: escape that, or pass a name"));
            }
            Landing::QuotedField(quoting) if around.before.is_empty() && is_formula(value) => {
                return Ok(format!("'{}", quoting.write(value, around)?));
            }
            Landing::NginxString(quoting) => refuse_variables(value, opening, is_vetted).map(|()| quoting)?,
            Landing::Address(quoting) => markup::check_address(around, value).map(|()| quoting)?,
            Landing::Jsx(quoting) => {
                if !around.close.is_empty() && markup::holds_address(opening) {
                    markup::check_address(around, value)?;
                }
                let value = value.split_inclusive('&').scan(0, |end, part| {
                    *end += part.len();
                    let is_entity = part.ends_with('&') && markup::would_be_entity(&value[*end..]);
                    Some([part, if is_entity { "amp;" } else { "" }])
                });
                return Ok(quoting.write(&value.flatten().collect::<String>(), around)?.into_owned());
            }
            Landing::Quoted(quoting) | Landing::Expanded(quoting) | Landing::QuotedField(quoting) => quoting,
            _ => return Err(Objection::new("the library must put it in quotes")),
        };
        match spelled {
            Some(spelled) if quoting.reads(spelled, around) => Ok(spelled.to_owned()),
            _ => Ok(quoting.write(value, around)?.into_owned()),
        }
    }

    /// Escaping such a string's `%` or `{` would leave the call's other arguments without a place.
    fn is_meant_as_format(&self, quoting: &Quoting, value: &str, around: Around<'_>, opening: &str) -> bool {
        quoting.swaps.iter().any(|&(special, _)| "%{".contains(special) && value.contains(special))
            && around.before.is_empty()
            && opening.trim_end_matches('"').trim_end().ends_with(['(', ','])
            && self.after.trim_start_matches('"').trim_start().starts_with(',')
    }

    /// A string of this region's language. It keeps its quote if that is one of `quotes`, and else gets the first.
    pub(super) fn quote(
        &self,
        literal: &QuotedString<'_>,
        quotes: &'static str,
        before: &str,
        is_vetted: bool,
    ) -> Decision<String> {
        let own = match literal.quote {
            '"' if quotes.contains('"') || !literal.is_typed => "\"",
            '\'' if quotes.contains('\'') => "'",
            '`' if quotes.contains('`') => "`",
            _ => &quotes[..1],
        };
        let write = |quote: &'static str| {
            let region = self.scanner.string_opened_by(quote, before).unwrap_or(self.scanner.frame.region);
            let around = Around { before: "", after: quote, close: quote, ..self.around() };
            let content = self.fill(region, (&literal.value, literal.spelled), around, before, is_vetted)?;
            Ok(format!("{quote}{content}{quote}"))
        };
        write(own).or_else(|_: Objection| write(&quotes[..1]))
    }
}

/// Whether a backslash would stand before one of the string's quotes.
fn ends_early_in_mysql(quoting: &Quoting, value: &str, around: Around<'_>) -> bool {
    let follows_backslash = |(at, _)| (if at == 0 { around.before } else { &value[..at] }).ends_with('\\');
    let may_meet_quote = !around.after.starts_with(|it: char| it.is_ascii_alphanumeric());
    quoting.escapes.is_empty()
        && matches!(around.close, "'" | "\"")
        && ((value.ends_with('\\') && may_meet_quote) || value.match_indices(around.close).any(follows_backslash))
}

pub(super) fn follows_dollar(before: &str) -> bool {
    before.strip_suffix('$').is_some_and(|before| !before.ends_with('\\'))
}

/// Whether a spreadsheet would compute it.
pub(super) fn is_formula(value: &str) -> bool {
    let is_size = |size: &str| size.starts_with(|it: char| it.is_ascii_digit()) && size.parse::<f64>().is_ok();
    value.starts_with(['=', '+', '-', '@']) && !value.strip_prefix(['+', '-']).is_some_and(is_size)
}

/// nginx has no escape for `$`. In a regular expression it is no variable.
pub(super) fn refuse_variables(value: &str, before: &str, is_vetted: bool) -> Decision<()> {
    let line = last_line(before).trim_end_matches(['"', '\'']).trim();
    let is_pattern = line.rsplit(' ').take(2).any(|word| word.starts_with(['~', '!'])) || line == "rewrite";
    let is_anchor = |(at, _): (usize, &str)| is_pattern && first_word(&value[at + 1..]).is_empty();
    if is_vetted || value.match_indices('$').all(is_anchor) {
        return Ok(());
    }
    Err(Objection::of(
        '$',
        "nginx would read a variable, and has no escape for it. A library admits variables with a type that has a pattern, or with `safe`",
    ))
}

/// A regular expression stays one, but cannot reach past its slashes.
fn pattern(value: &str, around: Around<'_>) -> Decision<String> {
    let (mut out, mut is_escaped, mut is_in_class) = (String::new(), false, false);
    for character in value.chars() {
        match character {
            '\n' | '\r' | '\u{2028}' | '\u{2029}' => return Err(character.into()),
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            '[' | ']' => is_in_class = character == '[',
            '/' if !is_in_class => out.push('\\'),
            _ => {}
        }
        out.push(character);
    }
    let opens_comment = around.before.is_empty()
        && [value, around.after]
            .iter()
            .find_map(|it| it.chars().next())
            .is_some_and(|it| it == '*' || value.is_empty() && it == '/');
    if is_escaped || is_in_class || opens_comment {
        return Err(Objection::new("it is no whole regular expression"));
    }
    Ok(out)
}
