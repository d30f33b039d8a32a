//! HTML and XML, with the scripts and styles inside them.

use super::super::landing::Landing;
use super::super::quoting::{Numeric, Quoting};
use super::super::scanner::{Fence, FenceKind, Region, Scanner, Then, Transition, head, on, open, region};
use super::javascript::JAVASCRIPT;
use super::{BACKSLASH, SLASH_STAR, comment, short_string};
use crate::engine::ground::bytes::{among, offsets};

pub const COMMENT: Transition = open("<!--", &MARKUP_COMMENT, "-->");
const START_TAG: Transition = open("<", &TAG, "").when(|_, after| {
    after.bytes().next().is_none_or(|next| next.is_ascii_alphabetic() || b"/!?_".contains(&next) || next > 127)
});

const IN_TEXT: &[Transition] = &[
    on("<", Then::Call(pass_tags)).when(|_, after| starts_name(after.as_bytes())),
    COMMENT,
    open("<![CDATA[", &CDATA, "]]>"),
    START_TAG,
];

pub static MARKUP: Region = region("markup", Landing::Markup { keeps_indent: true }, IN_TEXT);
static PREFORMATTED: Region = region("markup", Landing::Markup { keeps_indent: false }, IN_TEXT);
static MARKUP_COMMENT: Region = comment(&["--!>", "<!--"], &[]);
static CDATA: Region = region("a CDATA section", Landing::Cdata, &[]);
static ATTRIBUTE: Region = region("an attribute", Landing::Attribute, &[]);
static EMBEDDED_PAGE: Region = region("a `srcdoc` attribute", Landing::Name("_-. "), &[]);

pub static TAG: Region = region(
    "a tag",
    Landing::Name("_-.:"),
    &[
        on("=", Then::Call(attribute)),
        on(">", Then::Call(content)),
        open("\"", &ATTRIBUTE, "\""),
        open("'", &ATTRIBUTE, "'"),
    ],
);
static UNQUOTED: Region = region(
    "an unquoted attribute",
    Landing::UnquotedAttribute,
    &[
        on(" ", Then::Leave),
        on("\n", Then::Leave),
        on("\t", Then::Leave),
        on(">", Then::Leave),
        on("\"", Then::Leave),
        on("'", Then::Leave),
    ],
);

/// The name of the attribute whose value starts after `before`.
#[inline]
pub fn attribute_name(before: &str) -> &[u8] {
    let bytes = before.as_bytes();
    let end = bytes.iter().rposition(|byte| !matches!(byte, b'=' | b'"' | b'\'' | 0..=b' ')).map_or(0, |at| at + 1);
    let length = bytes[..end].iter().rev().take(64).take_while(|byte| !matches!(byte, b'"' | b'\'' | 0..=b' ')).count();
    &bytes[end - length..end]
}

/// The language in the value of an attribute, if it is not text. Frameworks have handlers of their own.
#[inline]
pub fn language_of(attribute: &[u8]) -> Option<&'static Region> {
    match attribute {
        [b'o' | b'O', b'n' | b'N', _, ..]
        | [b'@' | b':', ..]
        | [b'v' | b'x', b'-', ..]
        | [b'h', b'x', b'-', b'o', b'n', ..] => Some(&JAVASCRIPT),
        [b's' | b'S', ..] if attribute.eq_ignore_ascii_case(b"style") => Some(&CSS),
        [b's' | b'S', ..] if attribute.eq_ignore_ascii_case(b"srcdoc") => Some(&EMBEDDED_PAGE),
        _ => None,
    }
}

fn attribute(scanner: &mut Scanner, text: &str) {
    let language = language_of(attribute_name(&text[..scanner.at])).filter(|_| scanner.kind.runs_in_browser);
    scanner.at = text.len() - text.as_bytes()[scanner.at..].trim_ascii_start().len();
    let quote = match text.as_bytes().get(scanner.at) {
        Some(b'"') => "\"",
        Some(b'\'') => "'",
        _ => return scanner.open(&UNQUOTED, ""),
    };
    scanner.at += 1;
    match language {
        Some(region) => scanner.fence(region, Fence { has_entities: true, ..Fence::new(quote, FenceKind::Exact) }),
        None => scanner.open(&ATTRIBUTE, quote),
    }
}

fn starts_name(tag: &[u8]) -> bool {
    tag.first().is_some_and(|first| first.is_ascii_alphabetic() || *first == b'/')
}

/// Whether a tag starts like `script`, `style`, `pre` or `textarea`.
#[inline]
fn may_have_own_content(tag: &[u8]) -> bool {
    tag.first_chunk().is_some_and(|start: &[u8; 2]| matches!(&start.map(|it| it | 0x20), b"sc" | b"st" | b"pr" | b"te"))
}

/// Passes over the tags that hold no script text and change nothing, which are most, and enters the first other one.
fn pass_tags(scanner: &mut Scanner, text: &str) {
    let bytes = text.as_bytes();
    // What is looked for next: the `>` of a tag, the quote that ends an attribute in it, or the `<` of the next tag.
    let mut awaited = b'>';
    if !may_have_own_content(&bytes[scanner.at..]) {
        for at in offsets(bytes, scanner.at, |bytes| among(bytes, b"<>\"'")) {
            match (bytes[at], awaited) {
                (b'<', b'<') if !starts_name(&bytes[at + 1..]) => return scanner.at = at,
                (b'<', b'<') => {
                    (scanner.at, awaited) = (at + 1, b'>');
                    if may_have_own_content(&bytes[at + 1..]) {
                        break;
                    }
                }
                (b'>', b'>') => awaited = b'<',
                (quote @ (b'"' | b'\''), b'>') => awaited = quote,
                (found, _) if found == awaited => awaited = b'>',
                _ => {}
            }
        }
    }
    if awaited == b'<' { scanner.at = bytes.len() } else { scanner.open(&TAG, "") }
}

/// At the end of a tag.
fn content(scanner: &mut Scanner, text: &str) {
    let tag = &text[scanner.frame.start..scanner.at];
    scanner.close();
    if !may_have_own_content(tag.as_bytes())
        || !scanner.kind.runs_in_browser
        || (scanner.kind.is_xml && tag.ends_with("/>"))
    {
        return;
    }
    let tag = head(tag, 512).to_ascii_lowercase();
    let name = tag.split(|it: char| it.is_ascii_whitespace() || "/>".contains(it)).next().unwrap_or_default();
    let region = match name {
        "script" if ["template", "text/html", "handlebars"].iter().any(|kind| type_of(&tag).contains(kind)) => &MARKUP,
        "script" => &JAVASCRIPT,
        "style" => &CSS,
        "pre" | "textarea" => &PREFORMATTED,
        _ => return,
    };
    let is_data = text[scanner.at..].trim_start().trim_start_matches(['/', '*', ' ']).starts_with("<![CDATA[");
    let has_entities = scanner.kind.is_xml && !is_data && matches!(name, "script" | "style");
    scanner.fence(region, Fence { has_entities, ..Fence::new(format!("</{name}"), FenceKind::Tag) });
}

fn type_of(tag: &str) -> &str {
    tag.split_once(" type=").and_then(|(_, rest)| rest.split(' ').next()).unwrap_or_default()
}

static CSS_STRING: Region = short_string(Quoting { escapes: "\\\"'", numeric: Numeric::Css, ..Quoting::BACKSLASH });
static CSS: Region =
    region("CSS", Landing::Css, &[open("\"", &CSS_STRING, "\""), open("'", &CSS_STRING, "'"), SLASH_STAR, BACKSLASH]);
