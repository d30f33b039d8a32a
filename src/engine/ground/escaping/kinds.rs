//! The kinds of output, and how a file's name or first line tells them.

use super::scanner::Region;
use super::syntax::{data, javascript, markdown, markup, programs, shell, sql};

/// A language that an output is written in.
pub(crate) struct OutputKind {
    /// Its extensions in lower case, and its other names.
    words: &'static str,
    /// `None` for YAML, which has a reader of its own.
    pub(super) root: Option<&'static Region>,
    /// Whether even a name may need quotes, or end a here-document.
    pub minds_names: bool,
    pub is_markup: bool,
    /// Whether script text is escaped for it. If not, it is only checked, and only in a `sealed` library.
    pub is_escaped: bool,
    pub(super) is_xml: bool,
    pub(super) runs_in_browser: bool,
    pub(super) has_jsx: bool,
    /// What starts a comment that may be a directive, which even a name could help to spell.
    pub directive_markers: &'static [&'static str],
    pub(super) database: Option<Database>,
}

/// What SQL is meant for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Database {
    /// The library names none, so text must stay text in all of the others.
    Any,
    Postgres,
    Sqlite,
    Mysql,
}

const fn kind(words: &'static str, root: &'static Region) -> OutputKind {
    OutputKind {
        words,
        root: Some(root),
        minds_names: false,
        is_markup: false,
        is_escaped: true,
        is_xml: false,
        runs_in_browser: false,
        has_jsx: false,
        directive_markers: &[],
        database: None,
    }
}

const fn of_words(words: &'static str, root: &'static Region) -> OutputKind {
    OutputKind { minds_names: true, ..kind(words, root) }
}

const fn sql_for(database: Database, words: &'static str, root: &'static Region) -> OutputKind {
    let directive_markers: &[&str] =
        if matches!(database, Database::Any | Database::Mysql) { &["--", "/*"] } else { &[] };
    OutputKind { database: Some(database), directive_markers, ..kind(words, root) }
}

const HTML: OutputKind = OutputKind { is_markup: true, runs_in_browser: true, ..kind("html htm", &markup::MARKUP) };

static KINDS: &[OutputKind] = &[
    HTML,
    OutputKind { words: "xml", is_xml: true, runs_in_browser: false, ..HTML },
    OutputKind { words: "svg", is_xml: true, ..HTML },
    OutputKind { words: "xhtml", is_xml: true, ..HTML },
    of_words("json jsonc jsonl json5 ndjson", &data::JSON),
    OutputKind { root: None, ..of_words("yaml yml", &data::UNKNOWN) },
    of_words("toml", &data::TOML),
    of_words("csv", &data::CSV),
    of_words("tsv", &data::CSV_WITH_TABS),
    OutputKind { runs_in_browser: true, ..of_words("md markdown", &markdown::MARKDOWN) },
    sql_for(Database::Any, "sql", &sql::SQL),
    sql_for(Database::Postgres, "postgres postgresql pgsql psql", &sql::SQL),
    sql_for(Database::Sqlite, "sqlite", &sql::SQL),
    sql_for(Database::Mysql, "mysql mariadb", &sql::MYSQL),
    of_words("sh bash zsh ksh dash shell", &shell::SHELL),
    OutputKind { directive_markers: &["#"], ..kind("py pyi python", &programs::PYTHON) },
    OutputKind { has_jsx: true, ..kind("js mjs cjs jsx javascript node", &javascript::JAVASCRIPT) },
    kind("ts mts cts typescript deno", &javascript::JAVASCRIPT),
    OutputKind { has_jsx: true, ..kind("tsx", &javascript::JAVASCRIPT) },
    kind("c h", &programs::C),
    kind("cpp cc cxx hpp hh hxx", &programs::C),
    kind("cs csharp", &programs::CSHARP),
    kind("java", &programs::JAVA),
    OutputKind { directive_markers: &["//", "/*"], ..kind("go", &programs::GO) },
    kind("rs rust", &programs::RUST),
    kind("swift", &programs::SWIFT),
    of_words("hcl tf tfvars tofu", &programs::HCL),
    of_words("dockerfile containerfile", &shell::DOCKERFILE),
    kind("nginx nginx.conf", &data::NGINX),
    // Even a JSON string may run code in these, or mean something else.
    OutputKind {
        is_escaped: false,
        ..kind(
            "rb ruby php pl perl kt kts groovy gradle dart ex exs nix ps1 makefile mk css scss",
            &data::INTERPOLATING,
        )
    },
];

pub(crate) static UNKNOWN: OutputKind = OutputKind { is_escaped: false, ..kind("", &data::UNKNOWN) };
pub(crate) static PATH: OutputKind = OutputKind { is_escaped: false, ..kind("", &data::PATH) };

impl OutputKind {
    /// By an extension or a language's name, in any letter case.
    pub fn named(word: &str) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.words.split(' ').any(|own| own.eq_ignore_ascii_case(word)))
    }

    /// Whether it says which database is meant by `other`.
    pub fn is_dialect_of(&self, other: &Self) -> bool {
        self.database.is_some() && other.is_any_sql()
    }

    pub(super) fn is_any_sql(&self) -> bool {
        self.database == Some(Database::Any)
    }

    /// The words that `escape` takes.
    pub fn words() -> impl Iterator<Item = &'static str> {
        KINDS.iter().filter(|kind| kind.is_escaped).flat_map(|kind| kind.words.split(' '))
    }

    pub fn of_path(path: &str) -> Option<&'static Self> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let is_in_nginx = folder.split('/').any(|part| ["nginx", "sites-available", "sites-enabled"].contains(&part));
        let by_name = |name: &str| Self::named(name).filter(|_| name.to_ascii_lowercase().ends_with("file"));
        match extension {
            "conf" if is_in_nginx || stem.contains("nginx") => Self::named("nginx"),
            "" => by_name(name),
            _ => Self::named(extension).or_else(|| by_name(stem)),
        }
    }

    /// By the first line of an output.
    pub fn of_shebang(text: &str) -> Option<&'static Self> {
        let mut words = text.strip_prefix("#!")?.lines().next()?.split(['/', ' ']);
        words.find_map(|word| Self::named(word.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.')))
    }

    /// Of a `.conf` file, by a text of the library that writes it.
    pub fn of_conf(text: &str) -> Option<&'static Self> {
        const NGINX: [&str; 8] =
            ["server {", "http {", "events {", "location ", "upstream ", "server_name ", "proxy_pass ", "add_header "];
        text.lines()
            .any(|line| NGINX.iter().any(|start| line.trim_start().starts_with(start)))
            .then(|| Self::named("nginx"))?
    }
}
