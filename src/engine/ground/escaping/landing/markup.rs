//! Script text in the content and the attributes of HTML and XML.

use super::super::piece::Piece;
use super::super::quoting::{Around, Numeric, Quoting};
use super::super::scanner::{Scanner, first_word, head};
use super::super::syntax::markup::{attribute_name, language_of};
use super::{Decision, Objection, Spot};
use crate::engine::ground::value::{Mark, is_plain_name};

const ENTITIES: &[(char, &str)] = &[('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];

/// The attributes whose value a browser opens.
const ADDRESSES: &str = "action background cite data formaction href manifest ping poster src srcset xlink:href";

impl Spot<'_, '_, '_> {
    fn entities(&self, piece: &Piece<'_>, swaps: &'static [(char, &'static str)]) -> Quoting {
        let kind = self.scanner.kind;
        Quoting {
            swaps: if piece.has_entities { &[] } else { swaps },
            numeric: if kind.is_xml { Numeric::XmlEntity } else { Numeric::Entity },
            // In Markdown an empty line ends the markup.
            controls: if kind.is_markup { "\t\n" } else { "\t" },
            ..Quoting::RAW
        }
    }

    pub(super) fn in_markup(&self, piece: &Piece<'_>, keeps_indent: bool) -> Decision<String> {
        let kind = self.scanner.kind;
        let is_layout = keeps_indent && kind.is_markup && (kind.runs_in_browser || piece.is_code() || piece.is_data());
        let text = match piece.mark {
            Mark::Markdown if !kind.is_markup => &super::markdown::unescaped(&piece.text),
            _ if is_layout => &*piece.laid_out,
            _ => &*piece.text,
        };
        let mut quoting = self.entities(piece, &ENTITIES[..3]);
        if self.content().ends_with('&') && !text.is_empty() {
            quoting.banned = "#";
        }
        quoting.write(text, Around::default()).map(Into::into).map_err(no_character)
    }

    pub(super) fn in_attribute(&self, piece: &Piece<'_>) -> Decision<String> {
        let around = self.around();
        self.attribute_value(piece, &value_of(piece), around, "")
    }

    fn attribute_value(
        &self,
        piece: &Piece<'_>,
        value: &str,
        around: Around<'_>,
        banned: &'static str,
    ) -> Decision<String> {
        let kind = self.scanner.kind;
        if kind.runs_in_browser && holds_address(&self.before[..self.before.len() - around.before.len()]) {
            check_address(around, value)?;
        }
        let quoting = Quoting { swaps: ENTITIES, banned, ..self.entities(piece, &[]) };
        // XML reads a line break or a tab in an attribute as a blank.
        let controls = if kind.is_xml || !banned.is_empty() { "" } else { quoting.controls };
        Quoting { controls, ..quoting }.write(value, Around::default()).map(Into::into).map_err(no_character)
    }

    pub(super) fn in_unquoted_attribute(&self, piece: &Piece<'_>) -> Decision<String> {
        const BANNED: &str = " =`";
        let plain = if piece.has_entities { piece.without_entities() } else { piece.clone() };
        let literal = plain.literal().filter(|literal| literal.is_typed || plain.mark == Mark::Json);
        let quote = literal.as_ref().map(|literal| if literal.quote == '\'' { '\'' } else { '"' });
        let value = literal.map_or_else(|| plain.value(), |literal| literal.value);
        let around = self.around();
        let language = language_of(attribute_name(&self.before[..self.before.len() - around.before.len()]));
        if language.is_some() && self.scanner.kind.runs_in_browser && !is_plain_name(&value) {
            return Err(Objection::new("this attribute holds code: the library must put its value in quotes"));
        }
        let ends =
            self.after.is_empty() || self.after.starts_with([' ', '\t', '\n', '>']) || self.after.starts_with("/>");
        let needs_quotes = value.is_empty()
            || self.after.starts_with('/')
            || self.scanner.kind.is_xml
            || value.contains(|it: char| it.is_whitespace() || "=`".contains(it));
        match quote.or(needs_quotes.then_some('"')).filter(|_| around.before.is_empty() && ends) {
            Some(quote) => Ok(format!("{quote}{}{quote}", self.attribute_value(piece, &value, around, "")?)),
            None => self.attribute_value(piece, &value, around, BANNED),
        }
    }

    /// A section is ended inside its closer, and opened again.
    pub(super) fn in_cdata(&self, piece: &Piece<'_>) -> Decision<String> {
        let text = piece.value();
        self.entities(piece, &[]).write(&text, Around::default()).map_err(no_character)?;
        if !self.scanner.kind.is_xml && text.contains('>') {
            return Err(Objection::of('>', "HTML has no CDATA sections: have the library leave it out"));
        }
        let reopen = |is_needed| if is_needed { "]]><![CDATA[" } else { "" };
        let start = reopen(self.content().ends_with(']') && (text.starts_with([']', '>']) || text.is_empty()));
        let end = reopen(text.ends_with(']') && (self.after.starts_with('>') || self.after.starts_with("]>")));
        Ok([start, &text.replace("]]>", "]]]]><![CDATA[>").replace('\r', "]]>&#13;<![CDATA["), end].concat())
    }
}

fn value_of(piece: &Piece<'_>) -> String {
    if piece.has_entities { piece.without_entities().value().into_owned() } else { piece.value().into_owned() }
}

fn no_character(character: char) -> Objection {
    Objection::of(character, "markup has no way to write that character: leave it out")
}

/// Code for a place in which a reader resolves entities first.
pub(super) fn with_entities(code: &str, scanner: &Scanner) -> String {
    let is_in_attribute = scanner.fences().any(|fence| fence.has_entities && fence.closer.len() == 1);
    let swaps = if is_in_attribute { ENTITIES } else { &ENTITIES[..3] };
    swaps.iter().fold(code.to_owned(), |code, (character, entity)| code.replace(*character, entity))
}

/// Whether a `&` before `rest` could start an entity.
pub(super) fn would_be_entity(rest: &str) -> bool {
    let after_name = &rest[first_word(rest).len()..];
    rest.is_empty() || rest.starts_with('#') || (after_name.len() < rest.len() && after_name.starts_with(';'))
}

/// Whether the attribute whose value starts after `opening` is an address.
pub(super) fn holds_address(opening: &str) -> bool {
    let name = attribute_name(opening);
    ADDRESSES.split(' ').any(|address| address.as_bytes().eq_ignore_ascii_case(name))
}

/// Refuses an address that runs code or is a page of its own, unless the library wrote that scheme for it.
pub(super) fn check_address(around: Around<'_>, value: &str) -> Decision<()> {
    let start = |parts: &[&str]| -> String {
        let characters = parts.iter().flat_map(|part| part.chars()).filter(|it| *it > ' ');
        characters.take(24).map(|it| it.to_ascii_lowercase()).collect()
    };
    let (fixed, whole) = (start(&[around.before]), start(&[around.before, value, head(around.after, 24)]));
    let is_picture = whole.starts_with("data:image/") && !whole.starts_with("data:image/svg");
    let is_page =
        whole.starts_with("data:") && !is_picture && !(fixed.starts_with("data:") && fixed.contains([';', ',']));
    let runs_code = (whole.starts_with("javascript:") || whole.starts_with("vbscript:"))
        && !(fixed.contains(':') && is_plain_name(value));
    if is_page || runs_code {
        return Err(Objection::new(
            "a `javascript:`, `vbscript:` or `data:` address can run code. A library that means it writes it with `safe`",
        ));
    }
    Ok(())
}
