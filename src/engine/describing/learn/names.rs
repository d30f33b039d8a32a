//! Makes plain names from the keys that lead to a value.

use foldhash::HashSet;

/// Words that a library, or the code that is written for it, already uses.
const OF_THE_LANGUAGE: &str = "true false null not and or in if for end context body children parent this emitted \
    collected given item documents set unset document top any word int float bool string raw tail expr ident literal";

/// The most words that one key gives to a name.
const MOST_WORDS: usize = 4;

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

/// A name for a key: `app.kubernetes.io/part-of` gives `partOf`.
pub(super) fn label(key: &str) -> Option<String> {
    let key = key.split('@').next()?.rsplit('/').next()?;
    let words = words(key).into_iter().skip_while(|word| word.starts_with(|it: char| it.is_ascii_digit()));
    words.take(MOST_WORDS).reduce(|name, word| joined(&name, &word))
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

/// For each of `all`, its last label. If others end the same, the nearest label that none of them has comes before it.
pub(super) fn distinct(all: &[&[String]]) -> Vec<String> {
    let name = |(index, labels): (usize, &&[String])| {
        let last = last_of(labels);
        let rivals: Vec<_> = all.iter().enumerate().filter(|(at, it)| *at != index && last_of(it) == last).collect();
        if rivals.is_empty() && !OF_THE_LANGUAGE.split(' ').any(|word| word == last) {
            return last.to_owned();
        }
        let sharers = |label: &&String| rivals.iter().filter(|(_, rival)| rival.contains(label)).count();
        labels
            .iter()
            .rev()
            .filter(|outer| *outer != last)
            .min_by_key(sharers)
            .map_or(last.to_owned(), |outer| joined(outer, last))
    };
    all.iter().enumerate().map(name).collect()
}

/// The names of one scope.
#[derive(Default)]
pub(super) struct Taken(HashSet<String>);

impl Taken {
    pub fn by_the_language() -> Self {
        Self(OF_THE_LANGUAGE.split(' ').map(str::to_owned).collect())
    }

    /// `wish`, with a number after it if it is taken.
    pub fn claim(&mut self, wish: &str) -> String {
        let mut names = std::iter::once(wish.to_owned()).chain((2..).map(|number: usize| format!("{wish}{number}")));
        names.find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}
