//! The strings and comments of the languages that are known by their extension, and the helpers that fit each.

use crate::engine::describing::analysis::piece::Quoting;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Language {
    Unknown,
    Json,
    Toml,
    Python,
    JavaScript,
    CSharp,
    /// C and those that quote as it does.
    C,
    Rust,
    Sql,
    Shell,
    Css,
    Csv,
    Markdown,
    /// Those in which even a JSON string may run code.
    Interpolating,
}

/// A string or a comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Region<'p> {
    pub close: &'p str,
    pub has_escapes: bool,
    pub ends_with_line: bool,
    pub is_comment: bool,
}

type Opening = (&'static str, Region<'static>);

const fn string(quote: &'static str) -> Opening {
    (quote, Region { close: quote, has_escapes: true, ends_with_line: true, is_comment: false })
}

const fn long_string(quote: &'static str) -> Opening {
    (quote, Region { ends_with_line: false, ..string(quote).1 })
}

pub(super) const fn raw(close: &str) -> Region<'_> {
    Region { close, has_escapes: false, ends_with_line: false, is_comment: false }
}

const fn raw_string(quote: &'static str) -> Opening {
    (quote, raw(quote))
}

const fn comment(open: &'static str, close: &'static str) -> Opening {
    (open, Region { is_comment: true, ..raw(close) })
}

const DOUBLE: Opening = string("\"");
const SINGLE: Opening = string("'");
const TRIPLE: Opening = long_string("\"\"\"");
const HASH: Opening = comment("#", "\n");
const SLASHES: Opening = comment("//", "\n");
const BLOCK: Opening = comment("/*", "*/");

impl Language {
    /// From a lower-case extension, or the name of a file that has none.
    pub fn of(extension: &str) -> Self {
        match extension {
            "json" | "jsonc" | "jsonl" | "json5" => Self::Json,
            "toml" => Self::Toml,
            "py" | "pyi" | "python" => Self::Python,
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "tsx" => Self::JavaScript,
            "cs" => Self::CSharp,
            "c" | "h" | "cc" | "cpp" | "hpp" | "go" | "java" | "swift" | "proto" => Self::C,
            "rs" => Self::Rust,
            "sql" => Self::Sql,
            "sh" | "bash" | "zsh" => Self::Shell,
            "css" | "scss" => Self::Css,
            "csv" => Self::Csv,
            "md" | "markdown" => Self::Markdown,
            "rb" | "php" | "pl" | "kt" | "kts" | "groovy" | "gradle" | "dart" | "ex" | "exs" | "tf" | "hcl" | "nix"
            | "ps1" | "dockerfile" | "makefile" | "mk" => Self::Interpolating,
            _ => Self::Unknown,
        }
    }

    /// What opens each kind of region. The first that matches wins.
    pub fn openings(self) -> &'static [Opening] {
        match self {
            Self::Unknown => const { &[DOUBLE, SINGLE] },
            Self::Json | Self::Css => const { &[DOUBLE, SINGLE, BLOCK] },
            Self::Toml => const { &[TRIPLE, raw_string("'''"), DOUBLE, raw_string("'"), HASH] },
            Self::Python => const { &[TRIPLE, long_string("'''"), DOUBLE, SINGLE, HASH] },
            Self::JavaScript => const { &[DOUBLE, SINGLE, long_string("`"), SLASHES, BLOCK] },
            Self::CSharp => {
                const { &[raw_string("\"\"\""), ("@\"", raw("\"")), ("@$\"", raw("\"")), DOUBLE, SINGLE, SLASHES, BLOCK] }
            }
            Self::C => const { &[TRIPLE, ("R\"(", raw(")\"")), DOUBLE, SINGLE, raw_string("`"), SLASHES, BLOCK] },
            Self::Rust => const { &[("r#\"", raw("\"#")), ("'\"", raw("'")), long_string("\""), SLASHES, BLOCK] },
            Self::Sql => const { &[raw_string("'"), raw_string("\""), raw_string("`"), comment("--", "\n"), BLOCK] },
            Self::Shell => {
                const { &[("$'", long_string("'").1), raw_string("'"), long_string("\""), long_string("`"), HASH] }
            }
            Self::Csv => const { &[raw_string("\"")] },
            Self::Markdown => {
                const {
                    &[
                        raw_string("```"),
                        raw_string("~~~"),
                        raw_string("`"),
                        ("](", raw(")")),
                        comment("<!--", "-->"),
                        ("<", raw(">")),
                    ]
                }
            }
            Self::Interpolating => &[],
        }
    }

    pub fn fits(self, quoting: Quoting) -> bool {
        match self {
            Self::Unknown => true,
            Self::Json | Self::Toml | Self::Python | Self::JavaScript | Self::CSharp | Self::C | Self::Rust => {
                quoting == Quoting::Json
            }
            Self::Sql => matches!(quoting, Quoting::SqlString | Quoting::SqlIdent),
            Self::Shell => quoting == Quoting::Shell,
            Self::Csv => quoting == Quoting::Csv,
            Self::Markdown => quoting == Quoting::Markdown,
            Self::Css | Self::Interpolating => false,
        }
    }

    /// What to call the output, and how to get text into it.
    pub fn wording(self) -> (&'static str, &'static str) {
        let json = "write it with `toJSON`, which adds the quotes; give it the whole string";
        match self {
            Self::Unknown => (
                "the output",
                "Capy does not know this kind of output: name it with `extension`, or keep the text on one line with `toJSON`, `toYAML` or `escapeMarkdown`, outside any quotes",
            ),
            Self::Json => ("JSON", json),
            Self::Toml => ("TOML", json),
            Self::Python => ("Python code", "write it with `toPyLit`, which adds the quotes; give it the whole string"),
            Self::JavaScript | Self::CSharp | Self::C | Self::Rust => ("code", json),
            Self::Sql => {
                ("SQL", "write it with `sqlString` or `sqlIdent`, which add the quotes; give them the whole string")
            }
            Self::Shell => ("a shell command", "write it with `shellQuote`, which adds the quotes"),
            Self::Css => ("CSS", "no helper fits CSS but `kebabCase` for a name and `urlEncode` for part of a URL"),
            Self::Csv => ("CSV", "write it with `csvField`, as a whole field"),
            Self::Markdown => ("Markdown", "write it with `escapeMarkdown`, outside code, tags and link targets"),
            Self::Interpolating => {
                ("code", "this language runs code inside strings, so no helper fits but `kebabCase` or `urlEncode`")
            }
        }
    }

    pub fn is_program(self) -> bool {
        !matches!(self, Self::Unknown | Self::Css | Self::Csv | Self::Markdown | Self::Shell)
    }
}
