//! Python, HCL, and the languages that descend from C.

use super::super::landing::{BareValues, Landing};
use super::super::quoting::{Numeric, Quoting};
use super::super::scanner::{
    Fence, FenceKind, Region, Scanner, Then, Transition, first_word, head, is_in_word, last_line, last_word, on, open,
    region, tail,
};
use super::directives::{GO_COMMENT, PYTHON_COMMENT};
use super::{
    BACKSLASH, ENDS_WITH_LINE, HASH, LINE_COMMENT, NESTED_SLASH_STAR, NEXT_LINE, RAW_STRING, SLASH_STAR, SLASHES,
    await_document, comment, has_prefix, short_string, string,
};

const BRACES: &[(char, &str)] = &[('{', "{{"), ('}', "}}")];
const PERCENT: &[(char, &str)] = &[('%', "%%")];
const NESTED_BRACE: Transition = on("{", Then::Nest("}"));

const fn code(name: &'static str, code: BareValues, rules: &'static [Transition]) -> Region {
    region(name, Landing::Code(code), rules)
}

/// Whether a string after `before` is the format of a call whose name `is_formatter` accepts, given how many arguments
/// stand before the string.
fn is_format(before: &str, is_formatter: fn(&str, usize) -> bool) -> bool {
    let Some((call, arguments)) = tail(before, 200).rsplit_once('(') else { return false };
    let name = &call[call.trim_end_matches(|it| is_in_word(it) || it == '!').len()..];
    !arguments.contains(['"', ')', ';'])
        && (arguments.trim().is_empty() || arguments.trim_end().ends_with(','))
        && is_formatter(name, arguments.matches(',').count())
}

fn is_printf(before: &str, _: &str) -> bool {
    is_format(before, |name, place| match name {
        "printf" | "Printf" | "Sprintf" | "Errorf" | "Fatalf" | "Panicf" | "Logf" => place == 0,
        "fprintf" | "sprintf" | "Fprintf" => place == 1,
        _ => name == "snprintf" && place == 2,
    }) || tail(before, 200).trim_end().ends_with("String.format(")
}

// Python

const PYTHON_TEXT: Quoting = Quoting { escapes: "ntrbfu\\\"'", ..Quoting::BACKSLASH };
const PYTHON_LINES: Quoting = Quoting { controls: "\t\n", ..PYTHON_TEXT };
/// A backslash keeps the quote after it from closing, but stays.
const PYTHON_RAW: Quoting = Quoting { sequences: &["\\\"", "\\'"], controls: "\t", ..Quoting::RAW };
static FIELDS: &[Transition] =
    &[on("\\{", Then::Open(&PYTHON, "}")), BACKSLASH, on("{{", Then::Skip), open("{", &PYTHON, "}")];

static PYTHON_STRING: Region = short_string(PYTHON_TEXT);
static PYTHON_LONG: Region = string(PYTHON_LINES, &[BACKSLASH]);
static DOCSTRING: Region = string(Quoting { keeps_indent: true, ..PYTHON_LINES }, &[BACKSLASH]);
static PYTHON_BYTES: Region =
    string(Quoting { escapes: "ntr\\\"'", numeric: Numeric::Bytes, ..PYTHON_TEXT }, &[BACKSLASH]);
static PYTHON_RAW_STRING: Region = region("a raw string", Landing::Quoted(PYTHON_RAW), &[BACKSLASH]);
static PYTHON_RAW_LONG: Region =
    region("a raw string", Landing::Quoted(Quoting { controls: "\t\n", ..PYTHON_RAW }), &[BACKSLASH]);
static F_STRING: Region = string(Quoting { swaps: BRACES, ..PYTHON_TEXT }, FIELDS);
static LONG_F_STRING: Region = string(Quoting { swaps: BRACES, ..PYTHON_LINES }, FIELDS);
static RAW_F_STRING: Region = region("a raw string", Landing::Quoted(Quoting { swaps: BRACES, ..PYTHON_RAW }), FIELDS);

macro_rules! python_rules {
    ($($quote:literal: $plain:ident $doc:ident $raw:ident $format:ident),*) => {
        &[open("#", &PYTHON_COMMENT, "\n"), NESTED_BRACE, $(
            open($quote, &RAW_F_STRING, $quote).when(|before, _| has_prefix(before, &["rf", "fr", "rt", "tr"])),
            open($quote, &$format, $quote).when(|before, _| has_prefix(before, &["f", "t"])),
            open($quote, &$raw, $quote).when(|before, _| has_prefix(before, &["r", "rb", "br"])),
            open($quote, &PYTHON_BYTES, $quote).when(|before, _| has_prefix(before, &["b"])),
            open($quote, &$doc, $quote).when(|before, _| last_line(before).trim().is_empty()),
            open($quote, &$plain, $quote),
        )*]
    };
}

pub static PYTHON: Region = code(
    "Python code",
    BareValues { quotes: "\"'", ..BareValues::C },
    python_rules!(
        "\"\"\"": PYTHON_LONG DOCSTRING PYTHON_RAW_LONG LONG_F_STRING,
        "'''": PYTHON_LONG DOCSTRING PYTHON_RAW_LONG LONG_F_STRING,
        "\"": PYTHON_STRING PYTHON_STRING PYTHON_RAW_STRING F_STRING,
        "'": PYTHON_STRING PYTHON_STRING PYTHON_RAW_STRING F_STRING
    ),
);

// C and C++

const C_TEXT: Quoting = Quoting {
    escapes: "ntrbf\\\"'?",
    numeric: Numeric::Octal,
    sequences: &["??=", "??/", "??'", "??(", "??)", "??!", "??<", "??>", "??-"],
    ..Quoting::BACKSLASH
};

static C_STRING: Region = short_string(C_TEXT);
static C_FORMAT: Region = short_string(Quoting { swaps: PERCENT, ..C_TEXT });
/// A backslash at the end of a line joins the next one to it.
static C_LINE_COMMENT: Region = region("a comment", Landing::SplicedComment, &[BACKSLASH]);
static C_COMMENT: Region = comment(&["*\\", "*??/"], &[]);
static HEADER: Region =
    region("the name of a header", Landing::Quoted(Quoting { controls: "", ..Quoting::RAW }), &[ENDS_WITH_LINE]);

fn is_include(before: &str, _: &str) -> bool {
    before.trim_end_matches(' ').ends_with("include") && last_line(before).trim_start().starts_with('#')
}

fn cpp_raw_string(scanner: &mut Scanner, text: &str) {
    match head(&text[scanner.at..], 17).split_once('(') {
        Some((name, _)) => scanner.fence(&RAW_STRING, Fence::new(format!("){name}\""), FenceKind::Exact)),
        None => scanner.is_lost = true,
    }
}

pub static C: Region = code(
    "C or C++ code",
    BareValues::C,
    &[
        open("//", &C_LINE_COMMENT, "\n"),
        open("/*", &C_COMMENT, "*/"),
        open("<", &HEADER, ">").when(is_include),
        open("\"", &HEADER, "\"").when(is_include),
        on("R\"", Then::Call(cpp_raw_string)).when(|before, _| ["", "u8", "u", "U", "L"].contains(&last_word(before))),
        open("\"", &C_FORMAT, "\"").when(is_printf),
        open("\"", &C_STRING, "\""),
        // In `1'000` it only groups digits.
        open("'", &C_STRING, "'").when(|before, _| !last_word(before).starts_with(|it: char| it.is_ascii_digit())),
    ],
);

// C#

const CSHARP_VERBATIM: Quoting = Quoting { doubled: "\"", numeric: Numeric::Needless, ..Quoting::RAW };

static CSHARP_STRING: Region = short_string(PYTHON_TEXT);
static INTERPOLATED: Region =
    string(Quoting { swaps: BRACES, ..PYTHON_TEXT }, &[BACKSLASH, on("{{", Then::Skip), open("{", &CSHARP, "}")]);
static VERBATIM: Region = string(CSHARP_VERBATIM, &[on("\"\"", Then::Skip)]);
static INTERPOLATED_VERBATIM: Region = string(
    Quoting { swaps: BRACES, ..CSHARP_VERBATIM },
    &[on("\"\"", Then::Skip), on("{{", Then::Skip), open("{", &CSHARP, "}")],
);
/// Its lines must all start with the indent of the closer, which is not known yet.
static CSHARP_RAW: Region = region("a raw string", Landing::Quoted(Quoting { controls: "\t", ..Quoting::RAW }), &[]);
static INTERPOLATED_RAW: Region =
    region("a raw string", Landing::Quoted(Quoting { banned: "{}", controls: "\t", ..Quoting::RAW }), &[]);

fn csharp_raw_string(scanner: &mut Scanner, text: &str) {
    let more = text[scanner.at..].bytes().take_while(|byte| *byte == b'"').count();
    let region = if text[..scanner.at].ends_with("$\"\"\"") { &INTERPOLATED_RAW } else { &CSHARP_RAW };
    scanner.at += more;
    scanner.fence(region, Fence::new("\"".repeat(3 + more), FenceKind::Exact));
}

pub static CSHARP: Region = code(
    "C# code",
    BareValues { has_octal: false, ..BareValues::C },
    &[
        SLASHES,
        SLASH_STAR,
        NESTED_BRACE,
        open("#region", &LINE_COMMENT, "\n"),
        open("\"", &INTERPOLATED_VERBATIM, "\"").when(|before, _| before.ends_with("$@") || before.ends_with("@$")),
        open("\"", &VERBATIM, "\"").when(|before, _| before.ends_with('@')),
        on("\"\"\"", Then::Call(csharp_raw_string)),
        open("\"", &INTERPOLATED, "\"").when(|before, _| before.ends_with('$')),
        open("\"", &CSHARP_STRING, "\""),
        open("'", &CSHARP_STRING, "'"),
    ],
);

// Java

static JAVA_FORMAT: Region = short_string(Quoting { swaps: PERCENT, ..PYTHON_TEXT });
/// It drops the blanks at both ends of a line, even those that are spelled `\u0020`.
static TEXT_BLOCK: Region = string(
    Quoting {
        controls: "",
        banned: "\\\u{2028}\u{2029}",
        sequences: &[" \n", " \"\"\""],
        trims_lines: true,
        numeric: Numeric::Octal,
        ..PYTHON_TEXT
    },
    &[BACKSLASH],
);
/// `\u000a` is a line break even here.
static JAVA_COMMENT: Region = comment(&["\\u"], &[]);

pub static JAVA: Region = code(
    "Java code",
    BareValues::C,
    &[
        open("//", &JAVA_COMMENT, "\n"),
        open("/*", &JAVA_COMMENT, "*/"),
        open("\"\"\"", &TEXT_BLOCK, "\"\"\""),
        open("\"", &JAVA_FORMAT, "\"").when(is_printf),
        open("\"", &CSHARP_STRING, "\""),
        open("'", &CSHARP_STRING, "'"),
    ],
);

// Go

static GO_STRING: Region = short_string(Quoting::BACKSLASH);
static GO_FORMAT: Region = short_string(Quoting { swaps: PERCENT, ..Quoting::BACKSLASH });
static RUNE: Region = short_string(Quoting { escapes: "ntrbfu\\'", ..Quoting::BACKSLASH });

pub static GO: Region = code(
    "Go code",
    BareValues { quotes: "\"`", ..BareValues::C },
    &[
        open("//", &GO_COMMENT, "\n"),
        open("/*", &GO_COMMENT, "*/"),
        open("\"", &GO_FORMAT, "\"").when(is_printf),
        open("\"", &GO_STRING, "\""),
        open("'", &RUNE, "'"),
        open("`", &RAW_STRING, "`"),
    ],
);

// Rust

const RUST_TEXT: Quoting =
    Quoting { escapes: "ntr\\\"'", controls: "\t\n", numeric: Numeric::Braced, ..Quoting::BACKSLASH };

static RUST_STRING: Region = string(RUST_TEXT, &[BACKSLASH]);
static RUST_FORMAT: Region = string(Quoting { swaps: BRACES, ..RUST_TEXT }, &[BACKSLASH]);
static RUST_CHARACTER: Region = short_string(Quoting { controls: "", ..RUST_TEXT });
/// The compiler refuses what reorders code in an editor.
const RUST_RAW: Quoting =
    Quoting { banned: "\u{202a}\u{202b}\u{202c}\u{202d}\u{202e}\u{2066}\u{2067}\u{2068}\u{2069}", ..Quoting::RAW };
static RUST_RAW_STRING: Region = region("a raw string", Landing::Quoted(RUST_RAW), &[]);
static RUST_RAW_FORMAT: Region = region("a raw string", Landing::Quoted(Quoting { swaps: BRACES, ..RUST_RAW }), &[]);

fn is_rust_format(before: &str, _: &str) -> bool {
    is_format(before, |name, place| match name.strip_suffix('!').unwrap_or_default() {
        "print" | "println" | "eprint" | "eprintln" | "format" | "format_args" | "panic" | "todo" | "unreachable"
        | "unimplemented" | "trace" | "debug" | "info" | "warn" | "error" | "anyhow" | "bail" => place == 0,
        "write" | "writeln" | "assert" => place == 1,
        _ => false,
    })
}

fn rust_raw_string(scanner: &mut Scanner, text: &str) {
    let (before, rest) = (&text[..scanner.at - 1], &text[scanner.at..]);
    let hashes = &rest[..rest.len() - rest.trim_start_matches('#').len()];
    if rest[hashes.len()..].starts_with('"') && ["", "b", "c"].contains(&last_word(before)) {
        scanner.at += hashes.len() + 1;
        let region = if is_rust_format(before, "") { &RUST_RAW_FORMAT } else { &RUST_RAW_STRING };
        scanner.fence(region, Fence::new(format!("\"{hashes}"), FenceKind::Exact));
    }
}

pub static RUST: Region = code(
    "Rust code",
    BareValues { has_octal: false, ..BareValues::C },
    &[
        SLASHES,
        NESTED_SLASH_STAR,
        on("r", Then::Call(rust_raw_string)).when(|_, after| after.starts_with(['"', '#'])),
        open("\"", &RUST_FORMAT, "\"").when(is_rust_format),
        open("\"", &RUST_STRING, "\""),
        // A lifetime has no closing quote.
        open("'", &RUST_CHARACTER, "'")
            .when(|_, after| first_word(after).is_empty() || after[first_word(after).len()..].starts_with('\'')),
    ],
);

// Swift

const SWIFT_TEXT: Quoting = Quoting { controls: "", ..RUST_TEXT };

static SWIFT_STRING: Region = string(SWIFT_TEXT, &[open("\\(", &SWIFT, ")"), BACKSLASH]);
static SWIFT_RAW: Region =
    region("a raw string", Landing::Quoted(Quoting { controls: "", sequences: &["\\#"], ..Quoting::RAW }), &[]);

fn swift_raw_string(scanner: &mut Scanner, text: &str) {
    let hashes = &text[text[..scanner.at - 1].trim_end_matches('#').len()..scanner.at - 1];
    let quotes = if text[scanner.at..].starts_with("\"\"\n") { "\"\"\"" } else { "\"" };
    scanner.at += quotes.len() - 1;
    scanner.fence(&SWIFT_RAW, Fence::new(format!("{quotes}{hashes}"), FenceKind::Exact));
}

pub static SWIFT: Region = code(
    "Swift code",
    BareValues { has_octal: false, ..BareValues::C },
    &[
        SLASHES,
        NESTED_SLASH_STAR,
        on("(", Then::Nest(")")),
        on("#\"", Then::Call(swift_raw_string)),
        open("\"\"\"", &SWIFT_STRING, "\"\"\""),
        open("\"", &SWIFT_STRING, "\""),
    ],
);

// HCL

const HCL_TEXT: Quoting = Quoting { sequences: &["${", "%{", "$${", "%%{"], doubled: "$%", ..Quoting::RAW };
static HCL_RULES: [Transition; 4] =
    [on("$${", Then::Skip), on("%%{", Then::Skip), open("${", &HCL, "}"), open("%{", &HCL, "}")];

static HCL_STRING: Region = string(
    Quoting { banned: "\\", controls: "\t", escapes: "ntru\\\"", numeric: Numeric::Unicode, ..HCL_TEXT },
    &[BACKSLASH, HCL_RULES[0], HCL_RULES[1], HCL_RULES[2], HCL_RULES[3]],
);
static HCL_DOCUMENT: Region =
    region("a here-document", Landing::Quoted(Quoting { keeps_indent: true, ..HCL_TEXT }), &HCL_RULES);

pub static HCL: Region = code(
    "HCL code",
    BareValues { in_names: "_.-", has_octal: false, ..BareValues::C },
    &[
        HASH,
        SLASHES,
        SLASH_STAR,
        NESTED_BRACE,
        NEXT_LINE,
        open("\"", &HCL_STRING, "\""),
        on("<<", Then::Call(|scanner, text| await_document(scanner, text, [&HCL_DOCUMENT; 2], [" \t"; 2]))),
    ],
);
