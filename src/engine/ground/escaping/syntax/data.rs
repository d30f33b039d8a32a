//! JSON, TOML, CSV and nginx, in which a value is a whole token, and the kinds of which nothing is known.

use super::super::landing::Landing;
use super::super::quoting::{Numeric, Quoting};
use super::super::scanner::{Region, Then, Transition, on, open, region};
use super::{BACKSLASH, ENDS_WITH_LINE, HASH, LINE_COMMENT, SLASH_STAR, SLASHES, short_string, string};

pub const JSON_TEXT: Quoting = Quoting { controls: "", ..Quoting::BACKSLASH };

static JSON_STRING: Region = short_string(JSON_TEXT);

/// With the comments and single quotes of its dialects.
pub static JSON: Region =
    region("JSON", Landing::Json, &[open("\"", &JSON_STRING, "\""), open("'", &JSON_STRING, "'"), SLASHES, SLASH_STAR]);

static TOML_STRING: Region = short_string(Quoting::BACKSLASH);
static TOML_LINES: Region =
    string(Quoting { controls: "\t\n", drops_first_break: true, ..Quoting::BACKSLASH }, &[BACKSLASH]);
static TOML_LITERAL: Region =
    region("single quotes", Landing::Quoted(Quoting { controls: "\t", ..Quoting::RAW }), &[ENDS_WITH_LINE]);
static TOML_LITERAL_LINES: Region =
    region("single quotes", Landing::Quoted(Quoting { drops_first_break: true, ..Quoting::RAW }), &[]);

macro_rules! toml_rules {
    ($($rule:expr),*) => {
        &[
            HASH,
            open("\"\"\"", &TOML_LINES, "\"\"\""),
            open("'''", &TOML_LITERAL_LINES, "'''"),
            open("\"", &TOML_STRING, "\""),
            open("'", &TOML_LITERAL, "'"),
            $($rule),*
        ]
    };
}

static ARRAY: Transition = open("[", &TOML_VALUE, "]");
static INLINE_TABLE: Transition = open("{", &TOML_INLINE, "}");

pub static TOML: Region = region("a TOML key", Landing::TomlKey, toml_rules![open("=", &TOML_VALUE, "\n")]);
static TOML_VALUE: Region = region("a TOML value", Landing::TomlValue, toml_rules![ARRAY, INLINE_TABLE]);
static TOML_INLINE: Region = region("a TOML key", Landing::TomlKey, toml_rules![open("=", &TOML_FIELD, ",")]);
static TOML_FIELD: Region =
    region("a TOML value", Landing::TomlValue, toml_rules![ARRAY, INLINE_TABLE, on("}", Then::Leave)]);

const CSV_TEXT: Quoting = Quoting { doubled: "\"", numeric: Numeric::Needless, ..Quoting::RAW };

static CSV_STRING: Region = region("a CSV field", Landing::QuotedField(CSV_TEXT), &[on("\"\"", Then::Skip)]);

const CSV_QUOTE: &[Transition] = &[open("\"", &CSV_STRING, "\"")
    .when(|before, _| before.is_empty() || before.ends_with([',', ';', '\t', '\n', '\u{feff}']))];

pub static CSV: Region = region("a CSV field", Landing::Field(','), CSV_QUOTE);
pub static CSV_WITH_SEMICOLONS: Region = region("a CSV field", Landing::Field(';'), CSV_QUOTE);
pub static CSV_WITH_TABS: Region = region("a CSV field", Landing::Field('\t'), CSV_QUOTE);

const NGINX_TEXT: Quoting =
    Quoting { escapes: "ntr\\\"'", controls: "\t\n", numeric: Numeric::Needless, ..Quoting::BACKSLASH };

static NGINX_STRING: Region = region("an nginx string", Landing::NginxString(NGINX_TEXT), &[BACKSLASH]);

fn starts_token(before: &str, _: &str) -> bool {
    before.is_empty() || before.ends_with([' ', '\t', '\n', ';', '{', '}', '('])
}

pub static NGINX: Region = region(
    "an nginx directive",
    Landing::Nginx,
    &[
        BACKSLASH,
        open("#", &LINE_COMMENT, "\n").when(starts_token),
        open("\"", &NGINX_STRING, "\"").when(starts_token),
        open("'", &NGINX_STRING, "'").when(starts_token),
    ],
);

pub const UNKNOWN_QUOTES: &str = "quotes of an unknown kind";

static UNKNOWN_STRING: Region =
    region(UNKNOWN_QUOTES, Landing::Unknown { takes_quoted: false }, &[BACKSLASH, ENDS_WITH_LINE]);

/// Only a `sealed` library is read with these.
pub static UNKNOWN: Region = region(
    "output of an unknown kind",
    Landing::Unknown { takes_quoted: true },
    &[open("\"", &UNKNOWN_STRING, "\""), open("'", &UNKNOWN_STRING, "'")],
);
pub static INTERPOLATING: Region =
    region("a language that Capy cannot escape for", Landing::Unknown { takes_quoted: false }, &[]);
pub static PATH: Region = region("a file's path", Landing::Path, &[]);
