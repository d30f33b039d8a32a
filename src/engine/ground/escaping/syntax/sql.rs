//! Standard SQL, and that of MySQL.

use super::super::landing::{BareValues, Landing};
use super::super::quoting::{Numeric, Quoting};
use super::super::scanner::{Fence, FenceKind, Region, Scanner, Then, first_word, last_word, on, open, region, tail};
use super::directives::{MYSQL_COMMENT, SQL_COMMENT, SQL_LINE_COMMENT};
use super::{BACKSLASH, HASH, has_prefix, string};

const CODE: Landing =
    Landing::Code(BareValues { quotes: "'", has_octal: false, has_lists: false, helper: "sqlString", ..BareValues::C });
const SQL_TEXT: Quoting = Quoting { doubled: "'\"`", numeric: Numeric::Needless, ..Quoting::RAW };
const ESCAPED_TEXT: Quoting = Quoting { banned: "\\", escapes: "\\", ..SQL_TEXT };

static SQL_STRING: Region = string(SQL_TEXT, &[on("''", Then::Skip)]);
static SQL_ESCAPE_STRING: Region = string(ESCAPED_TEXT, &[BACKSLASH, on("''", Then::Skip)]);
static MYSQL_DOUBLE_QUOTED: Region = string(ESCAPED_TEXT, &[BACKSLASH]);
static SQL_NAME: Region = string(SQL_TEXT, &[]);
static DOLLAR_STRING: Region = string(Quoting { doubled: "", ..SQL_TEXT }, &[]);

/// `$tag$` holds a function's code after `AS` and `DO`, and text elsewhere.
fn dollar_quote(scanner: &mut Scanner, text: &str) {
    let (before, tag) = (&text[..scanner.at - 1], first_word(&text[scanner.at..]));
    if text[scanner.at + tag.len()..].starts_with('$') && !tag.starts_with(|it: char| it.is_ascii_digit()) {
        let is_code = has_prefix(tail(before, 200).trim_end(), &["as", "do", "plpgsql", "execute"]);
        scanner.at += tag.len() + 1;
        scanner.fence(if is_code { &SQL } else { &DOLLAR_STRING }, Fence::new(format!("${tag}$"), FenceKind::Exact));
    }
}

pub static SQL: Region = region(
    "SQL code",
    CODE,
    &[
        open("--", &SQL_LINE_COMMENT, "\n"),
        open("/*", &SQL_COMMENT, "*/"),
        open("'", &SQL_ESCAPE_STRING, "'").when(|before, _| has_prefix(before, &["e"])),
        open("'", &SQL_STRING, "'"),
        open("\"", &SQL_NAME, "\""),
        open("`", &SQL_NAME, "`"),
        on("$", Then::Call(dollar_quote)).when(|before, _| last_word(before).is_empty()),
    ],
);

pub static MYSQL: Region = region(
    "SQL code",
    CODE,
    &[
        open("--", &SQL_LINE_COMMENT, "\n"),
        HASH,
        open("/*", &MYSQL_COMMENT, "*/"),
        open("'", &SQL_ESCAPE_STRING, "'"),
        open("\"", &MYSQL_DOUBLE_QUOTED, "\""),
        open("`", &SQL_NAME, "`"),
    ],
);
