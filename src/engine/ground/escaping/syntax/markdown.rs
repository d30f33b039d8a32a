//! CommonMark, with tables and the HTML inside it.

use super::super::landing::Landing;
use super::super::quoting::{Numeric, Quoting};
use super::super::scanner::{
    Fence, FenceKind, Region, Scanner, Then, first_line, first_word, last_line, on, open, region, tail,
};
use super::markup::{COMMENT, MARKUP, TAG};
use super::{BACKSLASH, ENDS_WITH_LINE};

/// What may stand before a block's first character: the marks of the quotes and lists around it.
pub const CONTAINERS: &str = " \t>-+*.)0123456789";

/// The elements that start a block of HTML even with more on their line.
const BLOCK_ELEMENTS: &str = "address article aside blockquote body caption center col colgroup dd details dialog div dl \
    dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html iframe legend li link main menu nav \
    ol option p pre script section style summary table tbody td textarea tfoot th thead title tr ul";

const ADDRESS: Quoting = Quoting { banned: "\\ ()<>\"|", controls: "", numeric: Numeric::Percent, ..Quoting::RAW };

pub static MARKDOWN: Region = region(
    "Markdown",
    Landing::Markdown,
    &[
        BACKSLASH,
        on("`", Then::Call(code)),
        on("~~~", Then::Call(code)).when(|before, _| starts_block(before)),
        open("    ", &INDENTED_CODE, "\n").when(|before, _| starts_indented_code(before)),
        open("](", &TARGET, ")"),
        open("]: ", &TARGET, "\n").when(|before, _| last_line(before).trim_start().starts_with('[')),
        COMMENT,
        on("<", Then::Call(html)),
    ],
);
static CODE_SPAN: Region = region("a code span", Landing::CodeSpan, &[]);
static CODE_BLOCK: Region = region("a code block", Landing::CodeBlock, &[]);
static INDENTED_CODE: Region = region("a code block", Landing::CodeBlock, &[]);
static TARGET: Region = region(
    "a link's target",
    Landing::Address(ADDRESS),
    &[BACKSLASH, open(" \"", &TITLE, "\""), open(" '", &TITLE, "'"), on("(", Then::Nest(")")), ENDS_WITH_LINE],
);
static AUTOLINK: Region = region("a link's target", Landing::Address(ADDRESS), &[ENDS_WITH_LINE]);
static TITLE: Region = region(
    "a link's title",
    Landing::Quoted(Quoting {
        banned: "\\&|",
        controls: "",
        escapes: "\\\"'&|",
        numeric: Numeric::Entity,
        ..Quoting::RAW
    }),
    &[BACKSLASH],
);

pub fn starts_block(before: &str) -> bool {
    last_line(before).chars().all(|character| CONTAINERS.contains(character))
}

/// After an empty line that is not inside a list, or after more such code.
fn starts_indented_code(before: &str) -> bool {
    let Some(above) = before.strip_suffix('\n') else { return before.is_empty() };
    let mut lines = tail(above, 2048).rsplit('\n').skip_while(|line| line.starts_with("    ")).peekable();
    let is_item = |line: &str| {
        let rest = line.trim_start_matches(|it: char| it.is_ascii_digit());
        ["- ", "* ", "+ ", ". ", ") "].iter().any(|marker| rest.starts_with(marker))
    };
    lines.peek().is_none_or(|line| line.is_empty())
        && !lines.find(|line| !line.is_empty() && !line.starts_with(' ')).is_some_and(is_item)
}

fn code(scanner: &mut Scanner, text: &str) {
    let mark = if text[..scanner.at].ends_with('`') { '`' } else { '~' };
    let (before, after) = (text[..scanner.at].trim_end_matches(mark), text[scanner.at..].trim_start_matches(mark));
    let run = &text[before.len()..text.len() - after.len()];
    scanner.at = text.len() - after.len();
    if run.len() >= 3 && starts_block(before) && !first_line(after).contains('`') {
        scanner.fence(&CODE_BLOCK, Fence::new(run, FenceKind::Line(" \t>", if mark == '`' { "` \t" } else { "~ \t" })));
        return;
    }
    // A backtick with no partner in its paragraph is text.
    let paragraph = super::super::scanner::head(after, 2048).split_once("\n\n");
    if paragraph.is_none_or(|(paragraph, _)| paragraph.contains(run)) {
        scanner.fence(&CODE_SPAN, Fence::new(run, FenceKind::Exact));
    }
}

fn html(scanner: &mut Scanner, text: &str) {
    let (before, after) = (&text[..scanner.at - 1], &text[scanner.at..]);
    let name = first_word(after.strip_prefix('/').unwrap_or(after)).to_ascii_lowercase();
    let line = first_line(after).trim_end();
    if after.is_empty() || after[first_word(after).len()..].starts_with([':', '@']) {
        return scanner.open(&AUTOLINK, ">");
    }
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return;
    }
    let is_alone = line.find('>').is_some_and(|at| at + 1 == line.len() && after.len() > line.len());
    if starts_block(before) && (is_alone || BLOCK_ELEMENTS.split_whitespace().any(|block| block == name)) {
        let is_raw = ["pre", "script", "style", "textarea"].contains(&name.as_str()) && !after.starts_with('/');
        let fence =
            if is_raw { Fence::new(format!("</{name}"), FenceKind::Tag) } else { Fence::new("\n\n", FenceKind::Exact) };
        scanner.fence(&MARKUP, fence);
    }
    scanner.open(&TAG, "");
}
