//! Spells a grammar in Lark or in GBNF.

use std::collections::VecDeque;
use std::fmt::Write;

use foldhash::{HashMap, HashSet};

use super::GrammarFormat::{self, Gbnf, Lark};
use super::expr::{Chars, Construct, Level, Phrase};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Budget, Lease};

const MAX_NAME_BYTES: usize = 40;

/// How tightly the text around a part binds it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tightness {
    Choice,
    Sequence,
    Repeat,
}

pub(super) fn write<'r>(script: &'r Phrase, format: GrammarFormat, budget: &'r Budget<'r>) -> Fallible<String> {
    let root = if format == Lark { "start" } else { "root" };
    let mut renderer = Renderer {
        format,
        lease: Lease::new(budget),
        text: String::new(),
        names: HashMap::default(),
        taken: HashSet::from_iter([root.to_owned()]),
        counts: HashMap::default(),
        pending: VecDeque::from([(root.to_owned(), Level::Rule, script)]),
        level: Level::Rule,
    };
    while let Some((name, level, body)) = renderer.pending.pop_front() {
        renderer.text.extend([name.as_str(), if format == Lark { ": " } else { " ::= " }]);
        renderer.level = level;
        renderer.part(body, Tightness::Choice, false)?;
        renderer.text.push('\n');
    }
    Ok(renderer.text)
}

struct Renderer<'r> {
    format: GrammarFormat,
    lease: Lease<'r>,
    text: String,
    names: HashMap<usize, String>,
    taken: HashSet<String>,
    /// How often each name has been asked for.
    counts: HashMap<String, usize>,
    pending: VecDeque<(String, Level, &'r Phrase)>,
    /// Of the definition being written.
    level: Level,
}

impl<'r> Renderer<'r> {
    fn part(&mut self, expr: &'r Phrase, around: Tightness, in_regex: bool) -> Fallible<()> {
        self.lease.budget().step()?;
        self.lease.cover(2 * self.text.capacity())?;
        let is_text = matches!(expr.shape(), Construct::Text(_));
        if self.format == Lark && self.level == Level::Token && expr.is_plain() && !is_text && !in_regex {
            self.text.push('/');
            self.part(expr, Tightness::Choice, true)?;
            self.text.push('/');
            return Ok(());
        }
        let own = match expr.shape() {
            Construct::Choice(_) => Tightness::Choice,
            Construct::Sequence(_) | Construct::Repeat(..) => Tightness::Sequence,
            Construct::Text(text) if in_regex && text.chars().count() != 1 => Tightness::Sequence,
            _ => Tightness::Repeat,
        };
        let (open, close) = match (own < around, in_regex) {
            (false, _) => ("", ""),
            (true, false) => ("(", ")"),
            (true, true) => ("(?:", ")"),
        };
        self.text.push_str(open);
        match expr.shape() {
            Construct::Text(text) => self.literal(text, in_regex),
            Construct::OneOf(chars) => self.class(chars),
            Construct::Sequence(parts) => {
                self.parts(parts, if in_regex { "" } else { " " }, Tightness::Sequence, in_regex)?
            }
            Construct::Choice(parts) => {
                self.parts(parts, if in_regex { "|" } else { " | " }, Tightness::Choice, in_regex)?
            }
            Construct::Repeat(item, min, max) => {
                self.part(item, Tightness::Repeat, in_regex)?;
                self.text.push_str(&match (min, max) {
                    (0, Some(1)) => "?".to_owned(),
                    (0, None) => "*".to_owned(),
                    (1, None) => "+".to_owned(),
                    (min, None) => format!("{{{min},}}"),
                    (min, Some(max)) => format!("{{{min},{max}}}"),
                });
            }
            Construct::Named(wanted, level, body) => {
                if !self.names.contains_key(&expr.identity()) {
                    let name = self.fresh_name(wanted, *level);
                    self.pending.push_back((name.clone(), *level, body));
                    self.names.insert(expr.identity(), name);
                }
                self.text.push_str(&self.names[&expr.identity()]);
            }
        }
        self.text.push_str(close);
        Ok(())
    }

    fn parts(&mut self, parts: &'r [Phrase], between: &str, around: Tightness, in_regex: bool) -> Fallible<()> {
        parts.iter().enumerate().try_for_each(|(index, part)| {
            self.text.push_str(if index > 0 { between } else { "" });
            self.part(part, around, in_regex)
        })
    }

    fn fresh_name(&mut self, wanted: &str, level: Level) -> String {
        let joint = if self.format == Lark { "_" } else { "-" };
        let words = wanted[..wanted.floor_char_boundary(MAX_NAME_BYTES)].split(|it: char| !it.is_ascii_alphanumeric());
        let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(joint).to_ascii_lowercase();
        if !stem.starts_with(|first: char| first.is_ascii_alphabetic()) {
            stem.insert(0, 'x');
        }
        if self.format == Lark && level == Level::Token {
            stem.make_ascii_uppercase();
        }
        let count = self.counts.entry(stem.clone()).or_default();
        loop {
            *count += 1;
            let name = if *count == 1 { stem.clone() } else { format!("{stem}{joint}{count}") };
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }

    fn literal(&mut self, text: &str, in_regex: bool) {
        match self.format {
            Lark if in_regex => text.chars().for_each(|character| self.character(character, r"\.+*?()|[]{}^$/")),
            Lark => self.text.push_str(&serde_json::Value::from(text).to_string()),
            Gbnf => {
                self.text.push('"');
                text.chars().for_each(|character| self.character(character, "\\\""));
                self.text.push('"');
            }
        }
    }

    fn class(&mut self, chars: &Chars) {
        let others = Chars::ranges([('\0', char::MAX)]).without(chars);
        let is_negated = chars.has(char::MAX) && !others.is_empty();
        self.text.push_str(if is_negated { "[^" } else { "[" });
        for range in (if is_negated { &others } else { chars }).0.iter() {
            for (before, character) in [("", range.start()), ("-", range.end())].into_iter().take(range.len().min(2)) {
                self.text.push_str(before);
                // GBNF has no backslash before these, and two of some mean more than themselves in a regex.
                if "-^&~[]\\/".contains(character) { self.code(character) } else { self.character(character, "") }
            }
        }
        self.text.push(']');
    }

    fn character(&mut self, character: char, special: &str) {
        match character {
            '\n' => self.text.push_str("\\n"),
            _ if special.contains(character) => self.text.extend(['\\', character]),
            ' '..='~' => self.text.push(character),
            _ => self.code(character),
        }
    }

    fn code(&mut self, character: char) {
        let _ = match u32::from(character) {
            code @ ..=0xff => write!(self.text, "\\x{code:02x}"),
            code @ ..=0xffff => write!(self.text, "\\u{code:04x}"),
            code => write!(self.text, "\\U{code:08x}"),
        };
    }
}
