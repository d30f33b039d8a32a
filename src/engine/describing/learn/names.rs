//! Makes plain names from the keys that lead to a value.

use foldhash::HashSet;

use super::shape::ColumnPlace;
use super::tally;

/// Words that a library, or the code that is written for it, already uses.
const OF_THE_LANGUAGE: &str = "true false null not and or in if for end context body children parent this emitted \
    collected given item documents set unset document top any word int float bool string raw tail expr ident literal";

/// The most words that one key gives to a name.
const MOST_WORDS: usize = 4;

/// The most steps that are put before a name to set it apart.
const MOST_QUALIFIERS: usize = 3;

const ORDINALS: [&str; 4] = ["second", "third", "fourth", "fifth"];

const SIGNS: [(char, &str); 9] = [
    ('.', "dot"),
    ('/', "slash"),
    ('*', "star"),
    (':', "colon"),
    ('@', "at"),
    ('$', "dollar"),
    ('#', "hash"),
    ('+', "plus"),
    ('_', "underscore"),
];

/// The words of a key, in lower case.
pub(super) fn words(key: &str) -> Vec<String> {
    let (mut words, mut before) = (Vec::<String>::new(), ' ');
    for character in key.chars() {
        let starts = !before.is_ascii_alphanumeric() || (character.is_ascii_uppercase() && before.is_ascii_lowercase());
        match words.last_mut() {
            _ if !character.is_ascii_alphanumeric() => {}
            Some(word) if !starts => word.push(character.to_ascii_lowercase()),
            _ => words.push(character.to_ascii_lowercase().into()),
        }
        before = character;
    }
    words
}

/// A name for a key: `app.kubernetes.io/part-of` gives `partOf`, and the package `@types/node` gives `typesNode`.
pub(super) fn label(key: &str) -> Option<String> {
    let key = match key.strip_prefix('@') {
        Some(scoped) => scoped.split('@').next()?,
        None => key.split('@').next()?.rsplit('/').next()?,
    };
    let words = words(key).into_iter().skip_while(|word| word.starts_with(|it: char| it.is_ascii_digit()));
    words.take(MOST_WORDS).reduce(|name, word| joined(&name, &word))
}

/// A name for each key of a map called `outer`. Keys that [`label`] does not tell apart are spelled more fully.
pub(super) fn labels(keys: &[&str], outer: &str) -> Vec<Option<String>> {
    let name = |words: Vec<String>| {
        let name = words.into_iter().reduce(|name, word| joined(&name, &word))?;
        Some(if name.starts_with(|it: char| it.is_ascii_digit()) { joined(&singular(outer), &name) } else { name })
    };
    let spelled_out = |key: &str| {
        let sign = |it: char| SIGNS.iter().find(|sign| sign.0 == it).map_or(it.into(), |sign| format!(" {} ", sign.1));
        let name = name(words(&key.chars().map(sign).collect::<String>()))?;
        Some(if words(key).is_empty() { joined(outer, &name) } else { name })
    };
    let mut names: Vec<_> = keys.iter().map(|key| label(key)).collect();
    for with_signs in [false, true] {
        let clashes = clashes(&names);
        for (own, key) in names.iter_mut().zip(keys).filter(|(own, _)| own.is_none() || clashes.contains(own)) {
            *own = if with_signs { spelled_out(key) } else { name(words(key)) };
        }
    }
    names
}

fn clashes<T: Clone + Eq + std::hash::Hash>(names: &[T]) -> HashSet<T> {
    tally(names).into_iter().filter(|(_, count)| *count > 1).map(|(name, _)| name.clone()).collect()
}

/// The name for a thing that comes after `rank` others of that name.
pub(super) fn ranked(name: String, rank: usize) -> String {
    match rank.checked_sub(1).map(|index| ORDINALS.get(index)) {
        None => name,
        Some(Some(ordinal)) => joined(ordinal, &name),
        Some(None) => format!("{name}{}", rank + 1),
    }
}

pub(super) fn joined(first: &str, second: &str) -> String {
    let mut rest = second.chars();
    first.chars().chain(rest.next().map(|it| it.to_ascii_uppercase())).chain(rest).collect()
}

/// The name for an item of a list. A plural that it does not know stays.
pub(super) fn singular(name: &str) -> String {
    match name.strip_suffix('s') {
        Some(stem) if stem.len() < 3 || stem.ends_with(['s', 'u', 'i']) => name.to_owned(),
        Some(stem) if let Some(stem) = stem.strip_suffix("ie") => format!("{stem}y"),
        Some(stem) if ["che", "sse", "xe"].iter().any(|end| stem.ends_with(end)) => stem[..stem.len() - 1].to_owned(),
        stem => stem.unwrap_or(name).to_owned(),
    }
}

pub(super) fn last_of(labels: &[String]) -> &str {
    labels.last().map_or("value", String::as_str)
}

/// For each of `all`, its last label. While others have the same name, the nearest step that fewest of them have is put
/// before it.
pub(super) fn distinct(all: &[&ColumnPlace]) -> Vec<String> {
    let steps = |place: &&ColumnPlace| -> Vec<String> {
        let steps = place.labels.iter().rev().cloned().chain(place.keys.rsplit('/').filter_map(label));
        steps.filter(|step| step != last_of(&place.labels)).collect()
    };
    let mut unused: Vec<_> = all.iter().map(steps).collect();
    let mut names: Vec<_> = all.iter().map(|place| last_of(&place.labels).to_owned()).collect();
    for round in 0..MOST_QUALIFIERS {
        let qualifier = |(index, name): (usize, &String)| {
            let rivals: Vec<_> = (0..all.len()).filter(|&at| at != index && names[at] == *name).collect();
            if rivals.is_empty() && !is_of_the_language(name) {
                return None;
            }
            let sharers = |step: &&String| rivals.iter().filter(|&&at| unused[at].contains(step)).count();
            // Labels say more than keys such as `spec`, which are the last resort.
            let steps = unused[index].iter().filter(|step| round > 0 || all[index].labels.contains(step));
            let step = steps.min_by_key(sharers)?;
            (round == 0 || rivals.is_empty() || sharers(&step) < rivals.len()).then(|| step.clone())
        };
        let qualifiers: Vec<_> = names.iter().enumerate().map(qualifier).collect();
        for (index, step) in qualifiers.into_iter().enumerate().filter_map(|(index, step)| Some((index, step?))) {
            names[index] = joined(&step, &names[index]);
            unused[index].retain(|other| *other != step);
        }
    }
    names
}

fn is_of_the_language(name: &str) -> bool {
    OF_THE_LANGUAGE.split(' ').any(|word| word == name)
}

/// The names of one scope.
#[derive(Default)]
pub(super) struct Taken(HashSet<String>);

impl Taken {
    pub fn by_the_language() -> Self {
        Self(OF_THE_LANGUAGE.split(' ').map(str::to_owned).collect())
    }

    /// `wish` if it is free, and else `other`.
    pub fn claim_or(&mut self, wish: &str, other: &str) -> String {
        self.claim(if self.0.contains(wish) { other } else { wish })
    }

    /// `wish`, with a number after it if it is taken.
    pub fn claim(&mut self, wish: &str) -> String {
        let mut names = std::iter::once(wish.to_owned()).chain((2..).map(|number: usize| format!("{wish}{number}")));
        names.find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}
