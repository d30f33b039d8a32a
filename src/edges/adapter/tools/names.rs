//! Turns a server's names into ones that a language allows, with no two alike.

use std::collections::HashMap;

/// The names that are taken in one scope, each with the last number that was tried after it.
#[derive(Default)]
pub struct TakenNames(HashMap<String, usize>);

impl TakenNames {
    pub fn reserving(words: &str) -> Self {
        let mut names = Self::default();
        names.reserve(words);
        names
    }

    /// Takes each of the blank-separated `words`.
    pub fn reserve(&mut self, words: &str) {
        self.0.extend(words.split_whitespace().map(|word| (word.to_owned(), 0)));
    }

    /// Takes `wanted` if it is free, or else the first free one of `wanted_`, `wanted_2`, `wanted_3` and so on.
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        let mut number = self.0.get(wanted).copied().unwrap_or(0);
        while self.0.contains_key(&name) {
            number += 1;
            name = if number == 1 { format!("{wanted}_") } else { format!("{wanted}_{number}") };
        }
        self.0.insert(name.clone(), 0);
        self.0.insert(wanted.to_owned(), number);
        name
    }

    /// A name for each of `originals`. One that `adapt` leaves alone keeps its name, whatever its place in the list.
    pub fn claim_all<'a>(
        &mut self,
        originals: impl Iterator<Item = &'a str>,
        adapt: fn(&str) -> String,
    ) -> Vec<String> {
        let mut claim_if_plain = |original: &str| {
            let name = adapt(original);
            let plain = name == original && !self.0.contains_key(&name);
            (if plain { self.claim(&name) } else { name }, plain)
        };
        let names: Vec<_> = originals.map(&mut claim_if_plain).collect();
        names.into_iter().map(|(name, claimed)| if claimed { name } else { self.claim(&name) }).collect()
    }
}

/// `name` as ASCII letters, digits and `_`, with no digit in front.
pub fn identifier(name: &str) -> String {
    let name = name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    if name.starts_with(|first: char| !first.is_ascii_digit()) { name } else { format!("_{name}") }
}

/// How a script spells the name of a tool or a parameter: as it is, but for what a literal cannot or should not hold.
pub fn keyword(name: &str) -> String {
    let keyword = name.replace(|character: char| !character.is_alphanumeric() && !"-./:$@".contains(character), "_");
    if keyword.contains(|character: char| character.is_alphanumeric()) { keyword } else { format!("_{keyword}") }
}

/// `name` as an identifier in which each word starts with a capital.
pub fn type_name(name: &str) -> String {
    let words = name.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    identifier(&words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect::<String>())
}
