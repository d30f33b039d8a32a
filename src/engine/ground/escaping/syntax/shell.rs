//! Shell scripts, and the Dockerfiles that hold them.

use super::super::landing::Landing;
use super::super::quoting::{Numeric, Quoting};
use super::super::scanner::{
    Fence, FenceKind, Region, Scanner, Then, Transition, first_line, first_word, last_line, on, open, region,
};
use super::data::JSON_TEXT;
use super::directives::DOCKERFILE_COMMENT;
use super::{BACKSLASH, LINE_COMMENT, NEXT_LINE, await_document, string};

const LITERAL: Quoting = Quoting { numeric: Numeric::Needless, ..Quoting::RAW };
const SINGLE: Quoting = Quoting { swaps: &[('\'', "'\\''")], ..LITERAL };
const EXPANDED: Quoting = Quoting { banned: "\\$`", escapes: "\\$`\"", ..LITERAL };

/// The rules of every region in which `$` and backticks expand, and then `$rule`s.
macro_rules! expanding {
    ($($rule:expr),* $(,)?) => {
        &[
            BACKSLASH,
            open("$((", &ARITHMETIC, "))"),
            open("$(", &SHELL, ")"),
            open("$[", &ARITHMETIC, "]"),
            open("${", &PARAMETER, "}"),
            open("`", &BACKTICKS, "`"),
            $($rule),*
        ]
    };
}

const HERE_DOCUMENT: Transition = on(
    "<<",
    Then::Call(|scanner, text| {
        let regions = if scanner.fences().any(|fence| fence.form == FenceKind::Instruction) {
            [&DOCKER_DOCUMENT; 2]
        } else {
            [&DOCUMENT, &LITERAL_DOCUMENT]
        };
        await_document(scanner, text, regions, ["", "\t"]);
    }),
);
const SINGLE_QUOTE: Transition = open("'", &SINGLE_QUOTED, "'");
static DOUBLE_QUOTE: Transition = open("\"", &DOUBLE_QUOTED, "\"");

static SINGLE_QUOTED: Region = string(SINGLE, &[]);
static DOUBLE_QUOTED: Region = region("this kind of string", Landing::Expanded(EXPANDED), expanding![]);
static ANSI_QUOTED: Region =
    string(Quoting { banned: "\\", escapes: "ntr\\'", numeric: Numeric::Octal, ..Quoting::RAW }, &[BACKSLASH]);
static DOCUMENT: Region = region("a here-document", Landing::Expanded(EXPANDED), expanding![]);
static LITERAL_DOCUMENT: Region = region("a here-document", Landing::Quoted(LITERAL), &[]);
/// Quotes do not keep text from being evaluated here.
static ARITHMETIC: Region =
    region("shell arithmetic", Landing::Name("_-"), &[open("(", &ARITHMETIC, ")"), open("${", &PARAMETER, "}")]);
static PARAMETER: Region =
    region("a shell parameter", Landing::Name("_-./:@"), &[BACKSLASH, open("${", &PARAMETER, "}")]);
static BACKTICKS: Region = region("backticks", Landing::Name("_-./:@"), &[BACKSLASH]);
/// A `)` ends one of its patterns, and no command substitution around it.
static CASE: Region = region("a shell command", Landing::Argument, COMMAND);

fn starts_word(before: &str, _: &str) -> bool {
    let mut last = before.chars().rev();
    last.next().is_none_or(|last| " \t\n;&|(".contains(last)) && last.next() != Some('\\')
}

static COMMAND: &[Transition] = expanding![
    SINGLE_QUOTE,
    DOUBLE_QUOTE,
    open("$'", &ANSI_QUOTED, "'"),
    open("#", &LINE_COMMENT, "\n").when(starts_word),
    open("((", &ARITHMETIC, "))"),
    on("(", Then::Nest(")")),
    open("case ", &CASE, "esac").when(|before, after| {
        starts_word(before, after)
            && last_line(before).trim_end().chars().next_back().is_none_or(|last| "(;".contains(last))
    }),
    on("<<<", Then::Skip),
    HERE_DOCUMENT,
    NEXT_LINE,
];

pub static SHELL: Region = region("a shell command", Landing::Argument, COMMAND);

// An instruction of a Dockerfile is one line, whatever quotes it has.

/// What it feeds may be a shell, or anything else.
static DOCKER_DOCUMENT: Region = region("a here-document of a Dockerfile", Landing::Name("_-./:@=+,"), &[]);
/// The builder, unlike a shell, keeps a backslash before a backtick.
static DOCKER_DOUBLE: Region = region(
    "this kind of string",
    Landing::Expanded(Quoting { banned: "\\$", escapes: "\\$\"", ..LITERAL }),
    &[BACKSLASH, open("${", &PARAMETER, "}")],
);

static DOCKER_WORDS: &[Transition] = &[
    BACKSLASH,
    SINGLE_QUOTE,
    open("\"", &DOCKER_DOUBLE, "\""),
    open("${", &PARAMETER, "}"),
    open("#", &LINE_COMMENT, "\n").when(|before, _| last_line(before).trim().is_empty()),
];

static SETTINGS: Region = region("a Dockerfile instruction", Landing::Argument, DOCKER_WORDS);
/// These instructions split at blanks before they look at quotes.
static PATHS: Region =
    region("this Dockerfile instruction", Landing::Name("_-./:@=+,*?~"), &[BACKSLASH, HERE_DOCUMENT]);
static EXEC_STRING: Region = string(JSON_TEXT, &[BACKSLASH]);
static EXEC: Region = region("a Dockerfile's list", Landing::Json, &[BACKSLASH, open("\"", &EXEC_STRING, "\"")]);
/// Each of these paths is expanded again, like a word of a shell.
static PATH_STRING: Region = region(
    "a path in a Dockerfile",
    Landing::Quoted(Quoting { banned: "\\$'\"", controls: "", ..Quoting::RAW }),
    &[BACKSLASH],
);
static PATH_LIST: Region =
    region("a Dockerfile's list", Landing::Name(""), &[BACKSLASH, open("\"", &PATH_STRING, "\"")]);

fn instruction(scanner: &mut Scanner, text: &str) {
    let line = last_line(&text[..scanner.at]).trim_start();
    let (name, rest) = (line.trim_end().to_ascii_uppercase(), first_line(&text[scanner.at..]).trim_start());
    let name = name.strip_prefix("ONBUILD ").unwrap_or(&name);
    let is_list =
        rest.strip_prefix('[').is_some_and(|items| items.is_empty() || items.trim_start().starts_with(['"', ']']));
    let region = match first_word(name) {
        "" | "ONBUILD" => return,
        "RUN" | "CMD" | "ENTRYPOINT" | "SHELL" if is_list => &EXEC,
        "HEALTHCHECK" if first_line(&text[scanner.at..]).contains("CMD [") => &EXEC,
        "RUN" | "CMD" | "ENTRYPOINT" | "SHELL" | "HEALTHCHECK" => &SHELL,
        "ENV" | "LABEL" | "ARG" | "WORKDIR" | "USER" => &SETTINGS,
        "COPY" | "ADD" | "VOLUME" if is_list || rest.contains(" [\"") => &PATH_LIST,
        _ => &PATHS,
    };
    scanner.fence(region, Fence::new("\n", FenceKind::Instruction));
}

pub static DOCKERFILE: Region = region(
    "a Dockerfile",
    Landing::Name("_"),
    &[
        open("#", &DOCKERFILE_COMMENT, "\n"),
        on(" ", Then::Call(instruction)),
        on("\t", Then::Call(instruction)),
        NEXT_LINE,
    ],
);
