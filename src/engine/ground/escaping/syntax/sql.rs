//! Standard SQL, and that of MySQL.

use super::super::kinds::Database;
use super::super::landing::{BareValues, Landing};
use super::super::quoting::{Numeric, Quoting};
use super::super::scanner::{
    Fence, FenceKind, Region, Scanner, Then, Transition, first_word, last_line, last_word, on, open, region, tail,
};
use super::directives;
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

/// To MySQL, `--` with no blank after it is two minus signs.
static LINE_COMMENT: Region = directives::comment(&[], |_, text| text.starts_with(|it: char| it > ' '), &[]);
static BLOCK_COMMENT: Region =
    directives::comment(&["/*"], |_, text| is_run_by_mysql(text), &[on("/*", Then::Call(comment_in_comment))]);

/// MySQL runs `/*! … */`, and takes hints from `/*+ … */`.
fn is_run_by_mysql(comment: &str) -> bool {
    comment.starts_with(['!', '+']) || comment.starts_with("M!")
}

fn code_in_comment(scanner: &mut Scanner, _: &str) {
    match scanner.kind.database {
        Some(Database::Postgres | Database::Sqlite) => scanner.open(&BLOCK_COMMENT, "*/"),
        _ => scanner.fence(scanner.frame.region, Fence::new("*/", FenceKind::Comment)),
    }
}

/// Only PostgreSQL nests comments.
fn comment_in_comment(scanner: &mut Scanner, _: &str) {
    match scanner.kind.database {
        Some(Database::Postgres) => scanner.open(&BLOCK_COMMENT, "*/"),
        // The star may start the closer.
        Some(Database::Sqlite | Database::Mysql) => scanner.at -= 1,
        _ => scanner.is_lost = true,
    }
}

/// After a token that starts a comment in MySQL and not elsewhere, or the other way round.
fn dispute(scanner: &mut Scanner, text: &str) {
    scanner.is_lost |= scanner.kind.is_any_sql();
    if text[..scanner.at].ends_with("--") {
        scanner.open(&LINE_COMMENT, "\n");
    }
}

/// As in `5--1`.
fn may_subtract(before: &str, after: &str) -> bool {
    after.starts_with(|it: char| it.is_ascii_digit() || it == '(') && !last_line(before).trim().is_empty()
}

/// `$tag$` holds a function's code after `AS` and `DO`, and text elsewhere.
fn dollar_quote(scanner: &mut Scanner, text: &str) {
    let (before, tag) = (&text[..scanner.at - 1], first_word(&text[scanner.at..]));
    if text[scanner.at + tag.len()..].starts_with('$') && !tag.starts_with(|it: char| it.is_ascii_digit()) {
        let is_code = has_prefix(tail(before, 200).trim_end(), &["as", "do", "plpgsql", "execute"]);
        scanner.at += tag.len() + 1;
        scanner.fence(if is_code { &SQL } else { &DOLLAR_STRING }, Fence::new(format!("${tag}$"), FenceKind::Exact));
    }
}

const CODE_IN_COMMENT: Transition = on("/*", Then::Call(code_in_comment)).when(|_, after| is_run_by_mysql(after));

pub static SQL: Region = region(
    "SQL code",
    CODE,
    &[
        on("--", Then::Call(dispute)).when(may_subtract),
        on("# ", Then::Call(dispute)).when(|before, _| last_line(before).trim().is_empty()),
        open("--", &LINE_COMMENT, "\n"),
        CODE_IN_COMMENT,
        open("/*", &BLOCK_COMMENT, "*/"),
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
        open("--", &LINE_COMMENT, "\n").when(|_, after| !after.starts_with(|it: char| it > ' ')),
        HASH,
        CODE_IN_COMMENT,
        open("/*", &BLOCK_COMMENT, "*/"),
        open("'", &SQL_ESCAPE_STRING, "'"),
        open("\"", &MYSQL_DOUBLE_QUOTED, "\""),
        open("`", &SQL_NAME, "`"),
    ],
);
