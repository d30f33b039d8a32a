//! Regular expressions in RE2 syntax.

use regex_automata::meta;
use regex_syntax::hir::Hir;

use crate::diagnostic::{Code, Fallible, Problem, quoted};
use crate::limits::Budget;

const MAX_PATTERN_BYTES: usize = 64 << 10;
const MAX_COMPILED_BYTES: usize = 2 << 20;
/// How much compiled pattern makes a search cost as much again as copying its subject.
const BYTES_PER_STATES: usize = 1 << 10;

pub(crate) struct Regex {
    pub source: String,
    pub hir: Hir,
    compiled: meta::Regex,
    pub size: usize,
}

impl Regex {
    pub fn new(source: &str, budget: &Budget<'_>) -> Fallible<Self> {
        let invalid = |reason: &dyn std::fmt::Display| {
            Problem::new(Code::Declaration, format!("the pattern {} is invalid: {reason}", quoted(source)))
        };
        if source.len() > MAX_PATTERN_BYTES {
            return Err(invalid(&format_args!("it is longer than the limit of {MAX_PATTERN_BYTES} bytes")));
        }
        let parsed = regex_syntax::ParserBuilder::new().octal(true).build().parse(&from_re2(source));
        let hir = parsed.map_err(|error| match &error {
            regex_syntax::Error::Parse(error) => invalid(error.kind()),
            regex_syntax::Error::Translate(error) => invalid(error.kind()),
            other => invalid(other),
        })?;
        let config = meta::Config::new().nfa_size_limit(Some(MAX_COMPILED_BYTES)).auto_prefilter(false);
        let compiled = meta::Builder::new().configure(config).build_from_hir(&hir);
        let compiled = compiled
            .map_err(|_| invalid(&format_args!("compiled, it passes the limit of {MAX_COMPILED_BYTES} bytes")))?;
        let size = compiled.memory_usage();
        budget.spend(size);
        budget.step()?;
        Ok(Self { source: source.to_owned(), hir, compiled, size })
    }

    #[inline]
    pub fn is_match(&self, text: &str, budget: &Budget<'_>) -> Fallible<bool> {
        // At worst a search visits every state for every byte, and it cannot be stopped midway.
        budget.spend_on_bytes(text.len().saturating_mul(1 + self.size / BYTES_PER_STATES));
        budget.step().map(|()| self.compiled.is_match(text))
    }
}

/// Respells what RE2 reads differently: `\d`, `\s`, `\w` and `\b` are ASCII, `\Q` quotes, a brace that starts no
/// count is a character, and classes neither nest nor combine.
fn from_re2(source: &str) -> String {
    let mut respelled = String::with_capacity(source.len());
    let (mut rest, mut in_class) = (source, false);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let second = after.chars().next();
        let mut length = first.len_utf8();
        match (first, second) {
            ('\\', Some('Q')) => {
                let quoted = after[1..].split("\\E").next().unwrap_or_default();
                regex_syntax::escape_into(quoted, &mut respelled);
                length = rest.len().min(quoted.len() + 4);
            }
            ('\\', Some(escaped)) => {
                let is_braced = matches!(escaped, 'p' | 'P' | 'x') && after[1..].starts_with('{');
                length = rest.find('}').filter(|_| is_braced).map_or(1 + escaped.len_utf8(), |close| close + 1);
                respelled.push_str(&match escaped {
                    'd' => "[0-9]".into(),
                    'D' => "[^0-9]".into(),
                    'w' => "[0-9A-Za-z_]".into(),
                    'W' => "[^0-9A-Za-z_]".into(),
                    's' => "[\\t\\n\\f\\r ]".into(),
                    'S' => "[^\\t\\n\\f\\r ]".into(),
                    'b' | 'B' => format!("(?-u:\\{escaped})"),
                    '<' | '>' => escaped.to_string(),
                    _ => rest[..length].replace("\\p{^", "\\P{"),
                });
            }
            ('[', _) if !in_class => {
                length += usize::from(second == Some('^'));
                length += usize::from(rest[length..].starts_with(']'));
                respelled.push_str(&rest[..length]);
                in_class = true;
            }
            ('[', Some(':')) if let Some(close) = rest.find(":]").filter(|&close| close <= "[:^xdigit".len()) => {
                length = close + 2;
                respelled.push_str(&rest[..length]);
            }
            ('[' | '&' | '~', _) if in_class => respelled.extend(['\\', first]),
            ('-', _) if in_class && respelled.ends_with('-') && !respelled.ends_with("\\-") => {
                respelled.push_str("\\-")
            }
            ('{', _) if !in_class && !starts_count(after) => respelled.push_str("\\{"),
            _ => {
                in_class &= first != ']';
                respelled.push(first);
            }
        }
        rest = &rest[length..];
    }
    respelled
}

fn starts_count(after_brace: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let after_min = after_brace.trim_start_matches(is_digit);
    let after_max = after_min.strip_prefix(',').map_or(after_min, |max| max.trim_start_matches(is_digit));
    after_brace.starts_with(is_digit) && after_max.starts_with('}')
}
