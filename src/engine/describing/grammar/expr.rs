//! A grammar as a graph with no cycle, which either format can spell.

use std::rc::Rc;

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

/// A set of characters.
#[derive(Clone)]
pub(super) struct Chars(pub ClassUnicode);

impl Chars {
    pub fn of(characters: &str) -> Self {
        Self::ranges(characters.chars().map(|character| (character, character)))
    }

    pub fn ranges(ranges: impl IntoIterator<Item = (char, char)>) -> Self {
        Self(ClassUnicode::new(ranges.into_iter().map(|(first, last)| ClassUnicodeRange::new(first, last))))
    }

    pub fn with(&self, other: &Self) -> Self {
        self.changed(|class| class.union(&other.0))
    }

    pub fn within(&self, other: &Self) -> Self {
        self.changed(|class| class.intersect(&other.0))
    }

    pub fn without(&self, other: &Self) -> Self {
        self.changed(|class| class.difference(&other.0))
    }

    pub fn is_empty(&self) -> bool {
        self.0.ranges().is_empty()
    }

    pub fn has(&self, character: char) -> bool {
        self.0.iter().any(|range| (range.start()..=range.end()).contains(&character))
    }

    fn changed(&self, change: impl FnOnce(&mut ClassUnicode)) -> Self {
        let mut class = self.0.clone();
        change(&mut class);
        Self(class)
    }
}

/// A set of texts. Cheap to clone.
#[derive(Clone)]
pub(super) struct Phrase(Rc<PhraseNode>);

struct PhraseNode {
    shape: Construct,
    may_be_empty: bool,
    first: Chars,
    /// Whether a regular expression can spell it without a name.
    is_plain: bool,
}

pub(super) enum Construct {
    Text(String),
    OneOf(Chars),
    Sequence(Vec<Phrase>),
    /// With no alternative, nothing matches.
    Choice(Vec<Phrase>),
    /// Its item is never empty, which llama.cpp would take for left recursion.
    Repeat(Phrase, u32, Option<u32>),
    Named(String, Level, Phrase),
}

/// Lark tells the two apart: a lexer reads tokens, and a parser arranges them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Token,
    Rule,
}

impl Phrase {
    fn new(shape: Construct) -> Self {
        let firsts =
            |parts: &[Self]| Chars(ClassUnicode::new(parts.iter().flat_map(|part| part.first().0.iter().copied())));
        let are_plain = |parts: &[Self]| parts.iter().all(Self::is_plain);
        let (may_be_empty, first, is_plain) = match &shape {
            Construct::Text(text) => (text.is_empty(), Chars::of(&text[..text.ceil_char_boundary(1)]), true),
            Construct::OneOf(chars) => (false, chars.clone(), true),
            Construct::Sequence(parts) => {
                let solid = parts.iter().position(|part| !part.may_be_empty());
                (solid.is_none(), firsts(solid.map_or(parts, |at| &parts[..=at])), are_plain(parts))
            }
            Construct::Choice(parts) => (parts.iter().any(Self::may_be_empty), firsts(parts), are_plain(parts)),
            Construct::Repeat(item, min, _) => (*min == 0, item.first().clone(), item.is_plain()),
            Construct::Named(_, _, body) => (body.may_be_empty(), body.first().clone(), false),
        };
        Self(Rc::new(PhraseNode { shape, may_be_empty, first, is_plain }))
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Construct::Text(text.into()))
    }

    pub fn empty() -> Self {
        Self::text("")
    }

    pub fn never() -> Self {
        Self::new(Construct::Choice(Vec::new()))
    }

    pub fn one_of(chars: &Chars) -> Self {
        match chars.0.ranges() {
            [] => Self::never(),
            [only] if only.len() == 1 => Self::text(only.start()),
            _ => Self::new(Construct::OneOf(chars.clone())),
        }
    }

    pub fn sequence(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept: Vec<Self> = Vec::new();
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            match (kept.last().map(Self::shape), part.shape()) {
                _ if part.is_never() => return part,
                (Some(Construct::Text(before)), Construct::Text(text)) => {
                    let joined = Self::text(format!("{before}{text}"));
                    kept.pop();
                    kept.push(joined);
                }
                _ => kept.push(part),
            }
        }
        if kept.len() > 1 { Self::new(Construct::Sequence(kept)) } else { kept.pop().unwrap_or_else(Self::empty) }
    }

    pub fn choice(parts: impl IntoIterator<Item = Self>) -> Self {
        let (empty, mut kept): (Vec<_>, Vec<_>) =
            parts.into_iter().filter(|it| !it.is_never()).partition(Self::is_empty);
        let choice = if kept.len() == 1 { kept.remove(0) } else { Self::new(Construct::Choice(kept)) };
        if empty.is_empty() { choice } else { choice.optional() }
    }

    pub fn repeat(&self, min: u32, max: Option<u32>) -> Self {
        match (min, max) {
            (_, Some(0)) => Self::empty(),
            _ if self.is_never() && min == 0 => Self::empty(),
            _ if self.is_never() || self.is_empty() => self.clone(),
            (1, Some(1)) => self.clone(),
            (_, Some(1)) if self.may_be_empty() => self.clone(),
            _ if self.may_be_empty() => self.except("").repeat(0, max),
            _ => Self::new(Construct::Repeat(self.clone(), min, max)),
        }
    }

    pub fn optional(&self) -> Self {
        self.repeat(0, Some(1))
    }

    pub fn any_number(&self) -> Self {
        self.repeat(0, None)
    }

    pub fn one_or_more(&self) -> Self {
        self.repeat(1, None)
    }

    /// One or more, with `between` between them.
    pub fn separated_by(&self, between: &Self) -> Self {
        self.then(&between.then(self).any_number())
    }

    pub fn then(&self, next: &Self) -> Self {
        Self::sequence([self.clone(), next.clone()])
    }

    pub fn or(&self, other: &Self) -> Self {
        Self::choice([self.clone(), other.clone()])
    }

    pub fn enclosed(&self, open: &str, close: &str) -> Self {
        Self::sequence([Self::text(open), self.clone(), Self::text(close)])
    }

    /// The same, spelled once however often it is used.
    pub fn named(&self, name: impl Into<String>, level: Level) -> Self {
        if self.is_never() || self.is_empty() || matches!(self.shape(), Construct::Named(_, own, _) if *own == level) {
            self.clone()
        } else {
            Self::new(Construct::Named(name.into(), level, self.clone()))
        }
    }

    /// Those of its texts that start with one of `allowed`.
    pub fn starting_with(&self, allowed: &Chars) -> Self {
        if !self.may_be_empty() && self.first().without(allowed).is_empty() {
            return self.clone();
        }
        Self::choice(self.starts().into_iter().map(|(first, rest)| Self::one_of(&first.within(allowed)).then(&rest)))
    }

    /// All its texts but one.
    pub fn except(&self, text: &str) -> Self {
        let Some(first) = text.chars().next() else { return self.starting_with(self.first()) };
        if !self.first().has(first) {
            return self.clone();
        }
        let (head, tail) = text.split_at(first.len_utf8());
        let alternatives = self.starts().into_iter().flat_map(|(chars, rest)| {
            let same = chars.has(first).then(|| Self::text(head).then(&rest.except(tail)));
            [Some(Self::one_of(&chars.without(&Chars::of(head))).then(&rest)), same]
        });
        Self::choice(alternatives.flatten().chain(self.may_be_empty().then(Self::empty)))
    }

    /// Each way to begin: a first character, and what may follow it.
    fn starts(&self) -> Vec<(Chars, Self)> {
        let followed_by = |part: &Self, after: Self| {
            part.starts().into_iter().map(|(first, rest)| (first, rest.then(&after))).collect::<Vec<_>>()
        };
        match self.shape() {
            Construct::Text(text) if text.is_empty() => Vec::new(),
            Construct::Text(text) => vec![(self.first().clone(), Self::text(&text[text.ceil_char_boundary(1)..]))],
            Construct::OneOf(chars) => vec![(chars.clone(), Self::empty())],
            Construct::Sequence(parts) => {
                let solid = parts.iter().position(|part| !part.may_be_empty()).unwrap_or(parts.len() - 1);
                (0..=solid).flat_map(|at| followed_by(&parts[at], Self::sequence(parts[at + 1..].to_vec()))).collect()
            }
            Construct::Choice(parts) => parts.iter().flat_map(Self::starts).collect(),
            Construct::Repeat(item, min, max) => {
                followed_by(item, item.repeat(min.saturating_sub(1), max.map(|max| max - 1)))
            }
            Construct::Named(_, _, body) => body.starts(),
        }
    }

    pub fn shape(&self) -> &Construct {
        &self.0.shape
    }

    pub fn first(&self) -> &Chars {
        &self.0.first
    }

    pub fn may_be_empty(&self) -> bool {
        self.0.may_be_empty
    }

    pub fn is_plain(&self) -> bool {
        self.0.is_plain
    }

    pub fn is_never(&self) -> bool {
        matches!(self.shape(), Construct::Choice(parts) if parts.is_empty())
    }

    fn is_empty(&self) -> bool {
        matches!(self.shape(), Construct::Text(text) if text.is_empty())
    }

    /// The same for its clones, and for nothing else that is alive.
    pub fn identity(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }
}
