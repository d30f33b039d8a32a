//! Finds the values of arguments inside longer texts. A pattern is a text with one private character for each.

use std::cmp::Reverse;

use super::code::string;
use super::names::joined;
use super::{are_exceptions, tally};

/// The character for the first argument. Texts that have such characters of their own get no pattern.
const FIRST_HOLE: u32 = 0xF_0000;

/// Only this many arguments are looked for.
pub(super) const MOST_SOURCES: usize = 64;

/// A guess is tried on this many rows.
const TRIAL_ROWS: usize = 16;

/// A letter case: the helpers that give it, and what they do.
type Case = (&'static str, fn(&str) -> String);

const CASES: [Case; 7] = [
    ("", str::to_owned),
    ("pascalCase ", |text| text.split([' ', '-', '_', '.']).fold(String::new(), |all, word| joined(&all, word))),
    ("replace '-' '_' | upper", |text| text.replace('-', "_").to_ascii_uppercase()),
    ("upper ", str::to_ascii_uppercase),
    ("lower ", str::to_ascii_lowercase),
    ("replace '-' '_' ", |text| text.replace('-', "_")),
    ("camelCase ", |text| text.split('-').map(str::to_owned).reduce(|all, it| joined(&all, &it)).unwrap_or_default()),
];

/// A text for each row that has one.
pub(super) type Texts = Vec<Option<String>>;

pub(super) fn hole(argument: usize) -> char {
    hole_in_case(argument, 0)
}

fn hole_in_case(argument: usize, case: usize) -> char {
    let code = u32::try_from(argument * CASES.len() + case).ok().and_then(|it| FIRST_HOLE.checked_add(it));
    code.and_then(char::from_u32).unwrap_or(char::MAX)
}

/// The argument and the case that a character stands for.
fn meaning(character: char) -> Option<(usize, usize)> {
    let code = u32::from(character).checked_sub(FIRST_HOLE)? as usize;
    Some((code / CASES.len(), code % CASES.len()))
}

pub(super) fn arguments_in(pattern: &str) -> impl Iterator<Item = usize> {
    pattern.chars().filter_map(|character| Some(meaning(character)?.0))
}

pub(super) fn has_holes(pattern: &str) -> bool {
    arguments_in(pattern).next().is_some()
}

/// The string of a library for a pattern.
pub(super) fn spell<'n>(pattern: &str, name_of: impl Fn(usize) -> &'n str) -> String {
    let piece = |character| match meaning(character).map(|(argument, case)| (name_of(argument), CASES[case].0)) {
        Some((name, helpers)) if helpers.contains('|') => format!("${{{name} | {helpers}}}"),
        Some((name, helper)) => format!("${{{helper}{name}}}"),
        None => character.to_string(),
    };
    string(pattern).chars().map(piece).collect()
}

/// Where `part` stands in `text`: as a whole word if it ever does, and a number or a short text only so.
pub(super) fn places(text: &str, part: &str) -> Vec<usize> {
    if part.len() < 2 || !text.contains(part) {
        return if text == part && !part.is_empty() { vec![0] } else { Vec::new() };
    }
    let all = || text.match_indices(part).map(|(at, _)| at);
    let is_word = |&at: &usize| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + part.len()..].starts_with(char::is_alphanumeric)
    };
    let words: Vec<_> = all().filter(is_word).collect();
    if words.is_empty() && part.len() > 2 && part.contains(char::is_alphabetic) { all().collect() } else { words }
}

/// Some of the rows that have a text, spread evenly.
pub(super) fn trial_rows(texts: &Texts) -> Vec<usize> {
    let rows: Vec<_> = (0..texts.len()).filter(|&row| texts[row].is_some()).collect();
    rows.iter().copied().step_by(rows.len().div_ceil(TRIAL_ROWS).max(1)).collect()
}

/// Puts holes where the texts move together with an argument. `sources` has the values of each argument.
pub(super) fn find(mut texts: Texts, sources: &[&Texts]) -> Texts {
    let rows = trial_rows(&texts);
    let part = |(argument, case): (usize, usize), row: usize| sources[argument].get(row)?.as_deref().map(CASES[case].1);
    let covered = |texts: &Texts, guess| {
        let found =
            |&row: &usize| part(guess, row).filter(|it| !places(texts[row].as_deref().unwrap_or(""), it).is_empty());
        let hits: Vec<_> = rows.iter().filter_map(found).collect();
        // Columns with few distinct values often agree by chance.
        let distinct = tally(&hits).len();
        let needed = if 2 * distinct > hits.len() { rows.len().div_ceil(2) } else { rows.len() - rows.len() / 8 };
        (distinct > 1 && hits.len() >= needed).then(|| hits.iter().map(String::len).sum::<usize>())
    };
    let guesses = (0..sources.len()).flat_map(|argument| (0..CASES.len()).map(move |case| (argument, case)));
    let mut guesses: Vec<_> = guesses.filter_map(|guess| Some((Reverse(covered(&texts, guess)?), guess))).collect();
    guesses.sort_unstable();
    for (_, guess) in guesses {
        if covered(&texts, guess).is_none() {
            continue;
        }
        let hole = hole_in_case(guess.0, guess.1).to_string();
        for (row, text) in texts.iter_mut().enumerate() {
            let (Some(text), Some(part)) = (text, part(guess, row)) else { continue };
            places(text, &part).into_iter().rev().for_each(|at| text.replace_range(at..at + part.len(), &hole));
        }
    }
    texts
}

/// What nearly all texts start and end with, around the one place where they differ.
#[derive(Clone)]
pub(super) struct Affixes {
    pub before: String,
    pub after: String,
}

impl Affixes {
    pub fn of(texts: &Texts) -> Option<Self> {
        let all = || texts.iter().flatten();
        let before = shared_start(all().map(|text| text.chars().collect()).collect());
        let before: String = before.into_iter().collect();
        let rests = all().filter_map(|text| text.strip_prefix(&before));
        let after = shared_start(rests.map(|rest| rest.chars().rev().collect()).collect()).into_iter().rev().collect();
        let frame = Self { before, after };
        let is_plain = |inside: &&str| !inside.is_empty() && !inside.contains('\n') && !has_holes(inside);
        let fits = all().filter_map(|text| frame.inside(text)).filter(is_plain).count();
        (frame.weight() >= 3 && are_exceptions(all().count() - fits, all().count())).then_some(frame)
    }

    pub fn inside<'t>(&self, text: &'t str) -> Option<&'t str> {
        text.strip_prefix(&self.before)?.strip_suffix(&self.after)
    }

    pub fn insides(&self, texts: &Texts) -> Texts {
        let inside = |text: &Option<String>| self.inside(text.as_ref()?).filter(|it| !has_holes(it)).map(str::to_owned);
        texts.iter().map(inside).collect()
    }

    /// About how many letters it saves.
    pub fn weight(&self) -> usize {
        let weight = |it: char| if meaning(it).is_some() { 12 } else { usize::from(it.is_alphanumeric()) };
        self.before.chars().chain(self.after.chars()).map(weight).sum()
    }
}

/// It ends between words, and not inside a version. One text in eight, at either end of their order, may lack it.
fn shared_start(mut texts: Vec<Vec<char>>) -> Vec<char> {
    texts.sort_unstable();
    let odd = texts.len() / 8;
    let (Some(first), Some(last)) = (texts.get(odd), texts.iter().rev().nth(odd)) else { return Vec::new() };
    let shared = first.iter().zip(last).take_while(|(left, right)| left == right).count();
    let is_break = |&at: &usize| {
        let is_in_version = first[at] == '.' && first.get(at + 1).is_some_and(char::is_ascii_digit);
        !first[at].is_alphanumeric() && !is_in_version && at + 1 < first.len()
    };
    first[..(0..shared).rfind(is_break).map_or(0, |at| at + 1)].to_vec()
}
