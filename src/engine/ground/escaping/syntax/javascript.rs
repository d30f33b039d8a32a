//! JavaScript and TypeScript, with JSX.

use super::super::landing::{BareValues, Landing};
use super::super::quoting::{Numeric, Quoting};
use super::super::scanner::{Region, Scanner, Then, first_word, is_in_word, last_word, on, open, region};
use super::{BACKSLASH, ENDS_WITH_LINE, SLASH_STAR, SLASHES, short_string, string};

const TEXT: Quoting = Quoting { escapes: "ntrbfu\\\"'`$", ..Quoting::BACKSLASH };

static STRING: Region = short_string(TEXT);
static TEMPLATE: Region =
    string(Quoting { controls: "\t\n", sequences: &["${"], ..TEXT }, &[BACKSLASH, open("${", &JAVASCRIPT, "}")]);
static PATTERN: Region =
    region("a regular expression", Landing::Pattern, &[BACKSLASH, open("[", &CLASS, "]"), ENDS_WITH_LINE]);
static CLASS: Region = region("a regular expression", Landing::Name("-"), &[BACKSLASH, ENDS_WITH_LINE]);

pub static JAVASCRIPT: Region = region(
    "JavaScript code",
    Landing::Code(BareValues { quotes: "\"'`", in_names: "_.$", ..BareValues::C }),
    &[
        open("\"", &STRING, "\""),
        open("'", &STRING, "'"),
        open("`", &TEMPLATE, "`"),
        SLASHES,
        SLASH_STAR,
        open("/", &PATTERN, "/").when(|before, _| awaits_operand(before) && !before.ends_with('<')),
        on("{", Then::Nest("}")),
        on("<", Then::Call(element)).when(|before, after| awaits_operand(before) && starts_tag(after)),
    ],
);

/// Whether an operand comes next, so that `/` does not divide and `<` does not compare.
fn awaits_operand(before: &str) -> bool {
    let before = before.trim_end();
    match before.chars().next_back() {
        Some(last) if is_in_word(last) => {
            ["return", "typeof", "case", "yield", "await", "default", "else", "in", "of"].contains(&last_word(before))
        }
        Some('+' | '-' | '<') => !["++", "--", "<"].iter().any(|operator| before.ends_with(operator)),
        Some('>') => before.ends_with("=>"),
        Some('/') => before.ends_with("*/"),
        last => last.is_none_or(|last| "(,=:[!&|?{;*%".contains(last)),
    }
}

/// As opposed to the parameters of a generic function, such as `<T,>`.
fn starts_tag(after: &str) -> bool {
    let rest = &after[first_word(after).len()..];
    (rest.len() < after.len() || after.is_empty() || after.starts_with('>'))
        && ![",", " extends ", ">("].iter().any(|generic| rest.starts_with(generic))
}

fn element(scanner: &mut Scanner, _: &str) {
    if scanner.kind.has_jsx {
        scanner.open(&TAG, "/>");
    }
}

/// JSX drops the blanks around a line break, and resolves entities after that.
const JSX: Quoting = Quoting {
    controls: "",
    numeric: Numeric::XmlEntity,
    sequences: &[" \n", "\n "],
    trims_lines: true,
    ..Quoting::RAW
};
const JSX_SWAPS: &[(char, &str)] = &[('<', "&lt;"), ('>', "&gt;")];

static TAG: Region = region(
    "a JSX tag",
    Landing::Code(BareValues { quotes: "\"'", in_names: "_.-:$", has_lists: false, ..BareValues::C }),
    &[
        open("\"", &ATTRIBUTE, "\""),
        open("'", &ATTRIBUTE, "'"),
        open("{", &JAVASCRIPT, "}"),
        on(">", Then::Become(&CHILDREN, "")),
    ],
);
static ATTRIBUTE: Region = region("a JSX attribute", Landing::Jsx(JSX), &[]);
static END_TAG: Region = region("a JSX tag", Landing::Name("_.-:$"), &[]);
static CHILDREN: Region = region(
    "JSX text",
    Landing::Jsx(Quoting { swaps: JSX_SWAPS, banned: "{}", ..JSX }),
    &[open("{", &JAVASCRIPT, "}"), on("</", Then::Become(&END_TAG, ">")), open("<", &TAG, "/>")],
);
