//! What one capture takes: its type, narrowed by the type's rules and by what stands around it.

use std::cell::Cell;

use regex_syntax::hir::Hir;

use super::GrammarWriter;
use super::expr::{Chars, Level, Phrase};
use super::pattern::{self, CharacterSpelling};
use super::tokens::{self, bare_chars, content_chars, digit_chars, piece_chars, word_chars, word_starts};
use crate::engine::ground::lexical::literal::Literal;
use crate::engine::reading::program::rules::{self, Rules};
use crate::engine::reading::program::{Builtin, Take, TypeId};

/// Taking a word out of a pattern multiplies its size, so longer ones are left to the run.
const MAX_PATTERN_BYTES: usize = 1000;
const LARGEST_INT: i64 = 999_999_999_999_999_999;

/// What the place of a value forbids.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Restrictions {
    /// Bare characters that would end it.
    pub stops: String,
    /// Whether `name=` would be taken for an option.
    pub is_before_options: bool,
    /// Whether it may start as a comment does.
    pub takes_marker: bool,
}

impl GrammarWriter<'_> {
    pub(super) fn value(&mut self, name: &str, take: &Take, declared: Option<TypeId>, setting: Restrictions) -> Phrase {
        let is_text = matches!(take, Take::Builtin(Builtin::Word | Builtin::Tail | Builtin::Any));
        let rules = Rules::of(self.program, declared);
        let key = (name.to_owned(), (is_text && rules.options.is_empty()).then(|| setting.clone()));
        if let Some(known) = self.values.get(&key) {
            return known.clone();
        }
        let narrowed = if rules.options.is_empty() {
            self.narrowed(name, take, declared, &setting)
        } else {
            Some(choice(&rules, take))
        };
        let value = narrowed.unwrap_or_else(|| self.whole(take, &setting));
        let value = match (rules.variables, take) {
            (Some(_), Take::Builtin(Builtin::Any)) => {
                let tokens = &self.tokens;
                Phrase::choice([&tokens.string, &tokens.float, &tokens.plain_collection].map(Phrase::clone))
                    .or(&self.path())
            }
            (Some(_), _) => value.or(&self.path()),
            (None, _) => value,
        };
        let value = value.named(name, Level::Token);
        self.values.insert(key, value.clone());
        value
    }

    fn path(&self) -> Phrase {
        let tokens = &self.tokens;
        let index = tokens.int.or(&tokens.double_quoted).enclosed("[", "]");
        tokens.name.then(&Phrase::text(".").then(&tokens.name).or(&index).any_number())
    }

    fn whole(&self, take: &Take, setting: &Restrictions) -> Phrase {
        let (tokens, stops) = (&self.tokens, Chars::of(&setting.stops));
        let quoted = tokens.double_quoted.or(&tokens.single_quoted);
        let builtin = match take {
            Take::Atom => return Phrase::choice([tokens.name.clone(), tokens.float.clone(), quoted]),
            Take::Group(delimiters) => return self.group(delimiters),
            Take::Builtin(builtin) => builtin,
        };
        let word = |chars: &Chars| tokens.touching(&chars.without(&stops));
        match builtin {
            Builtin::Ident => tokens.name.clone(),
            Builtin::DottedIdent => tokens.dotted_name.clone(),
            Builtin::Raw => tokens.name.or(&quoted),
            Builtin::String => tokens.string.clone(),
            Builtin::Int => tokens.int.clone(),
            Builtin::Float => tokens.float.clone(),
            Builtin::Bool => Phrase::choice(["true", "false"].map(Phrase::text)),
            Builtin::Expr => tokens.expression.clone(),
            Builtin::KeyPath => tokens::key_path(),
            Builtin::Word => self.bare(setting, &bare_chars(), word).or(&tokens.string),
            Builtin::Tail => {
                let later = self
                    .without_markers(&word(&bare_chars()), true)
                    .or(&tokens.string)
                    .named("more text", Level::Token);
                let first = self.bare(setting, &bare_chars(), word).or(&tokens.string);
                first.then(&Phrase::text(" ").one_or_more().then(&later).any_number())
            }
            Builtin::Any => {
                let text = self.bare(setting, &piece_chars(), |chars| {
                    tokens::piece(&stops.with(&piece_chars().without(chars)), &Chars::of(""))
                });
                Phrase::choice([tokens.string.clone(), tokens.collection.clone(), text])
            }
        }
    }

    /// Text without quotes, which `of` makes from the characters that it may have.
    fn bare(&self, setting: &Restrictions, chars: &Chars, of: impl Fn(&Chars) -> Phrase) -> Phrase {
        let chars = chars.without(&Chars::of(&setting.stops));
        let mut text = of(&chars);
        // A comma in front would be passed over, as one between two values is.
        let starts = text.first().without(&Chars::of(","));
        if setting.is_before_options {
            let without_key = of(&chars.without(&Chars::of("="))).starting_with(&word_starts());
            text = text.starting_with(&starts.without(&word_starts())).or(&without_key);
        }
        self.without_markers(&text.starting_with(&starts), setting.takes_marker)
    }

    /// Between blanks a marker always starts a comment.
    fn without_markers(&self, text: &Phrase, takes_marker: bool) -> Phrase {
        self.program.comments.markers.iter().enumerate().fold(text.clone(), |text, (count, marker)| {
            let first = Chars::of(&marker[..marker.ceil_char_boundary(1)]);
            if takes_marker && count < 2 && marker.len() <= 3 {
                text.except(marker)
            } else {
                text.starting_with(&text.first().without(&first))
            }
        })
    }

    /// Text between delimiters, which must not join their runs of punctuation.
    fn group(&self, [open, close]: &[Literal; 2]) -> Phrase {
        let markers = self.program.comments.markers.concat();
        let marks = Chars::of(&[open.text(), close.text(), &markers].concat()).without(&word_chars());
        let inside = Phrase::one_of(&bare_chars().with(&Chars::of(" ")).without(&marks))
            .or(&self.tokens.double_quoted)
            .any_number();
        let edge = |delimiter: &str| match delimiter.chars().all(|it| "()[]{}".contains(it)) {
            true => Phrase::empty(),
            false if word_chars().within(&Chars::of(delimiter)).is_empty() => {
                Phrase::one_of(&word_starts().with(&Chars::of(" ")))
            }
            false => Phrase::text(" "),
        };
        Phrase::sequence([edge(open.text()), inside, edge(close.text())]).enclosed(open.text(), close.text())
    }

    /// `None` if the type has no rule that a grammar can hold. Each that it cannot is noted.
    fn narrowed(
        &mut self,
        name: &str,
        take: &Take,
        declared: Option<TypeId>,
        setting: &Restrictions,
    ) -> Option<Phrase> {
        let rules = Rules::of(self.program, declared);
        let has_bounds = rules.min.or(rules.max).is_some();
        let numbers = has_bounds.then(|| numbers(&rules, take)).flatten();
        let mut patterns = self.program.lineage(declared).flat_map(|declared| &declared.pattern);
        let matching = (patterns.next().filter(|it| numbers.is_none() && it.source.len() <= MAX_PATTERN_BYTES))
            .and_then(|pattern| self.matching(&pattern.hir, take, setting))
            .filter(|matching| !matching.is_never());
        if has_bounds && numbers.is_none() {
            self.unheld.insert(format!("the bounds of the type `{name}`"));
        }
        if rules.patterns.len() > usize::from(matching.is_some()) {
            self.unheld.insert(format!("a pattern of the type `{name}`"));
        }
        numbers.or(matching)
    }

    fn matching(&self, pattern: &Hir, take: &Take, setting: &Restrictions) -> Option<Phrase> {
        // Whether a pattern translates does not depend on how its characters are typed.
        let made_of = |chars: &Chars, after: &Phrase| {
            let padding = Phrase::one_of(chars).any_number();
            let one_of = |class: &Chars| Phrase::one_of(&class.within(chars));
            pattern::translate(
                pattern,
                &CharacterSpelling { one_of: &one_of, after: padding.then(after), before: padding },
            )
        };
        let plain = |chars: &Chars| made_of(chars, &Phrase::empty()).unwrap_or_else(Phrase::never);
        let number = made_of(&digit_chars(), &Phrase::empty())?.except("");
        let name = || plain(&word_chars()).starting_with(&word_starts());
        // A word may touch the name before it, where `'` opens no string.
        let decoded = |other| quoted(pattern, &[other], true);
        let string = || quoted(pattern, &["'", "`"], !self.program.is_classic);
        Some(match take {
            Take::Atom => Phrase::choice([name(), number, decoded("'")]),
            Take::Builtin(Builtin::Ident) => name(),
            Take::Builtin(Builtin::Raw) => name().or(&decoded("'")),
            Take::Builtin(Builtin::Int | Builtin::Float) => number,
            Take::Builtin(Builtin::String) => string(),
            Take::Builtin(Builtin::Expr) => {
                let numbers = plain(&digit_chars().with(&Chars::of("-."))).except("");
                let paths = plain(&word_chars().with(&Chars::of("."))).starting_with(&word_starts());
                Phrase::choice([numbers, paths, string()])
            }
            Take::Builtin(Builtin::Word) => {
                let last_string = self.tokens.double_quoted.optional();
                self.bare(setting, &bare_chars(), |chars| made_of(chars, &last_string).unwrap_or_else(Phrase::never))
                    .or(&decoded("`"))
            }
            Take::Builtin(Builtin::Tail) => {
                let spaced = |chars: &Chars| plain(&chars.with(&Chars::of(" "))).starting_with(chars);
                self.bare(setting, &bare_chars(), spaced).or(&string())
            }
            Take::Builtin(Builtin::Any) => {
                let starts = word_chars().with(&Chars::of("-/.#"));
                self.bare(setting, &piece_chars(), |chars| plain(chars).starting_with(&starts)).or(&decoded("`"))
            }
            _ => return None,
        })
    }
}

fn choice(rules: &Rules<'_>, take: &Take) -> Phrase {
    let spelled = |take| rules.options.iter().map(move |option| Phrase::text(rules::spelled(take, option)));
    let may_be_quoted = matches!(take, Take::Atom | Take::Builtin(Builtin::Raw | Builtin::Word | Builtin::Any));
    let bare = rules.options.iter().filter(|option| may_be_quoted && !rules::spelled(take, option).starts_with('"'));
    let quoted = bare.map(|option| Phrase::text(rules::spelled(&Take::Builtin(Builtin::String), option)));
    Phrase::choice(spelled(take).chain(quoted))
}

/// `None` for a bound with a fraction, and for fractions below zero.
fn numbers(rules: &Rules<'_>, take: &Take) -> Option<Phrase> {
    let bound =
        |bound: Option<&str>, otherwise| bound.map_or(Some(otherwise), |it| it.trim_end_matches(".0").parse().ok());
    let (min, max) = (bound(rules.min, -LARGEST_INT)?, bound(rules.max, LARGEST_INT)?);
    match take {
        Take::Builtin(Builtin::Int) => Some(pattern::integers(min, max)),
        _ if min < 0 => None,
        _ => {
            let below_max = pattern::integers(min, max - 1).then(&tokens::fraction().optional());
            Some(below_max.or(&Phrase::text(max.to_string()).then(&Phrase::text(".0").optional())))
        }
    }
}

/// Strings in `"`, and in `other_quotes` if a value can hold that.
fn quoted(pattern: &Hir, other_quotes: &[&str], is_decoded: bool) -> Phrase {
    let needs_other_quotes = Cell::new(false);
    let in_quotes = |quote: &str| {
        let one_of = |class: &Chars| {
            needs_other_quotes.set(needs_other_quotes.get() || class.has('"'));
            let escaped = [('"', "\""), ('\'', "'"), ('\\', "\\"), ('\n', "n"), ('\t', "t")].into_iter();
            // A pattern that sees the escape as typed must take both its characters, as a wide class does.
            let is_wide = class.has('\\') && class.has('n');
            let letters: String =
                escaped.filter(|&(it, _)| if is_decoded { class.has(it) } else { is_wide }).map(|(_, it)| it).collect();
            Phrase::one_of(&class.within(&content_chars(quote)))
                .or(&Phrase::text("\\").then(&Phrase::one_of(&Chars::of(&letters))))
        };
        let is_open = |edge: regex_syntax::hir::LookSet| edge.is_empty();
        let properties = pattern.properties();
        let has_padding = is_open(properties.look_set_prefix()) || is_open(properties.look_set_suffix());
        let padding =
            if has_padding { one_of(&Chars::ranges([('\0', char::MAX)])).any_number() } else { Phrase::empty() };
        let content = pattern::translate(
            pattern,
            &CharacterSpelling { one_of: &one_of, before: padding.clone(), after: padding },
        );
        content.unwrap_or_else(Phrase::never).enclosed(quote, quote)
    };
    let usual = in_quotes("\"");
    let others = other_quotes.iter().filter(|_| needs_other_quotes.get()).map(|quote| in_quotes(quote));
    Phrase::choice([usual].into_iter().chain(others))
}
