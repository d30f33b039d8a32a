//! Follows HTML and XML: tags, attributes, comments, and the code in scripts and event handlers.

use super::code::Code;
use super::language::Language;
use super::scheme::Scheme;
use super::{COMMENT_ADVICE, Objection, object};
use crate::engine::describing::analysis::chars::Chars;
use crate::engine::describing::analysis::piece::{Piece, Quoting};
use crate::engine::reading::program::Program;

const ELEMENTS: &[(&str, Element)] = &[("script", Element::Script), ("style", Element::Style)];

/// A handler's name only has to start as shown.
const ATTRIBUTES: &[(&str, Attribute)] = &[
    ("on", Attribute::Handler),
    ("@", Attribute::Handler),
    (":", Attribute::Handler),
    ("v-", Attribute::Handler),
    ("x-", Attribute::Handler),
    ("hx-on", Attribute::Handler),
    ("style", Attribute::Embedded),
    ("srcdoc", Attribute::Embedded),
    ("action", Attribute::Url),
    ("background", Attribute::Url),
    ("cite", Attribute::Url),
    ("data", Attribute::Url),
    ("formaction", Attribute::Url),
    ("href", Attribute::Url),
    ("manifest", Attribute::Url),
    ("ping", Attribute::Url),
    ("poster", Attribute::Url),
    ("src", Attribute::Url),
    ("srcset", Attribute::Url),
    ("xlink:href", Attribute::Url),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::engine::describing::analysis) enum Markup<'p> {
    Text,
    /// After `<`, with as much of a name as could still become one of [`ELEMENTS`].
    ElementName(&'static str),
    /// In a tag. A `=` here would start the value of this kind of attribute.
    Tag(Element, Attribute),
    AttributeName(Element, &'static str),
    /// In the rest of a name whose kind is settled.
    SettledName(Element, Attribute),
    BeforeValue(Element, Attribute),
    /// The byte is the closing quote, or a blank if there is none.
    Value(Element, u8, Content<'p>),
    /// Until this text.
    Comment(&'static str),
    Script(Code<'p>),
    /// The content of a style element, or of one that the script names.
    Opaque(Element),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::engine::describing::analysis) enum Element {
    Plain,
    Script,
    Style,
    Chosen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::engine::describing::analysis) enum Attribute {
    Plain,
    Url,
    Handler,
    Embedded,
    Chosen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::engine::describing::analysis) enum Content<'p> {
    Text,
    UrlStart(Scheme),
    Handler(Code<'p>),
    Opaque(Attribute),
}

fn extended<K>(names: &[(&'static str, K)], start: &str, byte: u8) -> Option<&'static str> {
    let next = Some(byte.to_ascii_lowercase());
    let found = names.iter().find(|(name, _)| name.strip_prefix(start).and_then(|rest| rest.bytes().next()) == next);
    found.map(|(name, _)| &name[..=start.len()])
}

fn kind<K: Copy>(names: &[(&'static str, K)], whole: &str) -> Option<K> {
    names.iter().find(|(name, _)| *name == whole).map(|(_, kind)| *kind)
}

fn may_become<K>(names: &[(&'static str, K)], start: &str, chars: Chars) -> bool {
    let mut rests = names.iter().filter_map(|(name, _)| name.strip_prefix(start));
    rests.any(|rest| rest.bytes().next().is_none_or(|next| chars.has_any_case(next)))
}

fn starts_with_any_case(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start))
}

impl<'p> Markup<'p> {
    pub(super) fn after(mut self, mut text: &'p str) -> Self {
        while !text.is_empty() {
            let length;
            (self, length) = self.step(text);
            text = &text[text.ceil_char_boundary(length)..];
        }
        self
    }

    /// Reads some of the text, or moves to the state that will.
    fn step(self, text: &'p str) -> (Self, usize) {
        let byte = text.as_bytes()[0];
        let ends_name = byte.is_ascii_whitespace() || matches!(byte, b'/' | b'>' | b'=');
        match self {
            Self::Text => match text.find('<') {
                Some(at) if text[at..].starts_with("<!--") => (Self::Comment("-->"), at + 2),
                Some(at) if text[at..].starts_with("<![CDATA[") => (Self::Comment("]]>"), at + 2),
                Some(at) => (Self::ElementName(""), at + 1),
                None => (self, text.len()),
            },
            Self::ElementName("") if !byte.is_ascii_alphabetic() && !matches!(byte, b'/' | b'!' | b'?') => {
                (Self::Text, 0)
            }
            Self::ElementName(name) if ends_name => {
                (Self::Tag(kind(ELEMENTS, name).unwrap_or(Element::Plain), Attribute::Plain), 0)
            }
            Self::ElementName(name) => (
                extended(ELEMENTS, name, byte)
                    .map_or(Self::SettledName(Element::Plain, Attribute::Plain), Self::ElementName),
                1,
            ),
            Self::Tag(Element::Plain, _) if byte == b'>' => (Self::Text, 1),
            Self::Tag(Element::Script, _) if byte == b'>' => (Self::Script(Code::new(Language::JavaScript)), 1),
            Self::Tag(element, _) if byte == b'>' => (Self::Opaque(element), 1),
            Self::Tag(element, attribute) if byte == b'=' => (Self::BeforeValue(element, attribute), 1),
            Self::Tag(..) if ends_name => (self, 1),
            Self::Tag(element, _) => (Self::AttributeName(element, ""), 0),
            Self::AttributeName(element, name) if ends_name => {
                (Self::Tag(element, kind(ATTRIBUTES, name).unwrap_or(Attribute::Plain)), 0)
            }
            Self::AttributeName(element, name) => match extended(ATTRIBUTES, name, byte) {
                Some(name) if kind(ATTRIBUTES, name) == Some(Attribute::Handler) => {
                    (Self::SettledName(element, Attribute::Handler), 1)
                }
                Some(name) => (Self::AttributeName(element, name), 1),
                None => (Self::SettledName(element, Attribute::Plain), 1),
            },
            Self::SettledName(element, attribute) if ends_name => (Self::Tag(element, attribute), 0),
            Self::BeforeValue(element, attribute) if !byte.is_ascii_whitespace() => match byte {
                b'"' | b'\'' => (Self::Value(element, byte, Content::of(attribute)), 1),
                _ => (Self::Value(element, b' ', Content::of(attribute)), 0),
            },
            Self::SettledName(..) | Self::BeforeValue(..) => (self, 1),
            Self::Value(element, close, content) => {
                let is_end =
                    |byte: u8| if close == b' ' { byte.is_ascii_whitespace() || byte == b'>' } else { byte == close };
                match text.bytes().position(is_end) {
                    Some(at) => (Self::Tag(element, Attribute::Plain), at + usize::from(close != b' ')),
                    None => (Self::Value(element, close, content.after(text)), text.len()),
                }
            }
            Self::Comment(close) => text.find(close).map_or((self, text.len()), |at| (Self::Text, at + close.len())),
            Self::Script(_) | Self::Opaque(_) => {
                let close = match self {
                    Self::Script(_) => "</script",
                    Self::Opaque(Element::Style) => "</style",
                    _ => "</",
                };
                match (text.match_indices("</").find(|(at, _)| starts_with_any_case(&text[*at..], close)), self) {
                    (Some((at, _)), _) => (Self::Text, at),
                    (None, Self::Script(code)) => (Self::Script(code.after(text)), text.len()),
                    (None, _) => (self, text.len()),
                }
            }
        }
    }

    pub(super) fn after_piece(self, piece: Piece, program: &Program) -> Self {
        let in_name = |element, start| {
            Self::SettledName(
                element,
                if may_become(ATTRIBUTES, start, piece.chars) { Attribute::Chosen } else { Attribute::Plain },
            )
        };
        match self {
            Self::ElementName(start) => {
                let element = if may_become(ELEMENTS, start, piece.chars) { Element::Chosen } else { Element::Plain };
                Self::SettledName(element, Attribute::Plain)
            }
            Self::Tag(element, _) => in_name(element, ""),
            Self::AttributeName(element, start) => in_name(element, start),
            Self::Value(element, close, Content::UrlStart(scheme)) => {
                Self::Value(element, close, Content::url(scheme.after_piece(piece, program)))
            }
            _ => self.after("x"),
        }
    }

    pub(super) fn objection(self, piece: Piece, program: &Program) -> Option<Objection> {
        if let Self::Value(_, _, Content::UrlStart(scheme)) = self
            && piece.origin.is_some()
            && scheme.after_piece(piece, program).runs_code()
            && (piece.is_free() || !scheme.runs_code())
        {
            let advice = "it could be a `javascript:` URL: write it with `urlEncode`, put a fixed start such as `/` before it, \
                          or give it a type whose pattern starts with one, such as `^(https://|/)`";
            return object("the start of a URL attribute", advice);
        }
        let is_json = piece.quoting == Some(Quoting::Json);
        let escape =
            "write it with `escapeHtml`: the escape mode must be `html`, and it skips `expr` captures and `safe`";
        match self {
            _ if !piece.is_free() => None,
            Self::Text if piece.is_escaped || is_json => None,
            Self::Text => object("markup", escape),
            Self::Comment(_) => object("a comment", COMMENT_ADVICE),
            Self::Script(code) => {
                code.objection(piece).and(object("a script element", "write it with `toJSON`, outside any quotes"))
            }
            Self::Opaque(Element::Style) => object("a style element", Language::Css.wording().1),
            Self::Opaque(_) => {
                object("an element that the script names", "give the element's name a type with `options`")
            }
            Self::BeforeValue(..) | Self::Value(_, b' ', _) => {
                object("an unquoted attribute", "put the value in quotes, as in `title=\"${decoded text}\"`")
            }
            Self::Value(_, _, Content::Handler(code)) => {
                let is_safe = piece.is_escaped && code.objection(Piece { is_escaped: false, ..piece }).is_none();
                object("an event handler", "write it as `escapeHtml (toJSON text)`, outside any quotes")
                    .filter(|_| !is_safe)
            }
            Self::Value(_, _, Content::Opaque(Attribute::Chosen)) => object(
                "an attribute that the script names",
                "give the name a type with `options`, or start it with `data-`",
            ),
            Self::Value(_, _, Content::Opaque(_)) => {
                object("a `style` or `srcdoc` attribute", Language::Css.wording().1)
            }
            Self::Value(..) if piece.has_delimiters => {
                object("an attribute with its own quotes", "write it with `decoded`")
            }
            Self::Value(..) => object("an attribute", escape).filter(|_| !piece.is_escaped),
            _ => object("the inside of a tag", "make a name of it with `kebabCase`"),
        }
    }
}

impl<'p> Content<'p> {
    fn of(attribute: Attribute) -> Self {
        match attribute {
            Attribute::Plain => Self::Text,
            Attribute::Url => Self::UrlStart(Scheme::START),
            Attribute::Handler => Self::Handler(Code::new(Language::JavaScript)),
            Attribute::Embedded | Attribute::Chosen => Self::Opaque(attribute),
        }
    }

    fn url(scheme: Scheme) -> Self {
        if scheme.is_harmless() { Self::Text } else { Self::UrlStart(scheme) }
    }

    fn after(self, text: &'p str) -> Self {
        match self {
            Self::UrlStart(scheme) => {
                Self::url(text.bytes().fold(scheme, |scheme, byte| scheme.after_one(Chars::byte(byte))))
            }
            // An entity may be a quote.
            Self::Handler(code) if text.replace("&&", "").contains('&') => Self::Handler(code.unsure()),
            Self::Handler(code) => Self::Handler(code.after(text)),
            Self::Text | Self::Opaque(_) => self,
        }
    }
}
