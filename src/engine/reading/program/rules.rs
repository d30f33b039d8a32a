//! What a declared type accepts once the rules of its bases are added to its own.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use compact_str::CompactString;

use crate::engine::ground::lexical::lexer::{is_number, is_word};
use crate::engine::reading::program::{
    Builtin, Capture, Declares, Function, FunctionId, Program, Reach, Refers, Take, TypeId,
};

#[derive(Default)]
pub(crate) struct Rules<'p> {
    pub description: &'p str,
    pub options: &'p [CompactString],
    pub patterns: Vec<&'p str>,
    pub min: Option<&'p str>,
    pub max: Option<&'p str>,
    pub declares: Option<&'p Declares>,
    pub refers: Option<&'p Refers>,
    pub variables: Option<&'p Refers>,
}

impl<'p> Rules<'p> {
    pub fn of(program: &'p Program, declared: Option<TypeId>) -> Self {
        let number = |bound: &str| bound.parse::<f64>().unwrap_or_default();
        let mut rules = Self::default();
        for declared in program.lineage(declared) {
            if rules.description.is_empty() {
                rules.description = &declared.description;
            }
            if rules.options.is_empty() {
                rules.options = &declared.options;
            }
            rules.patterns.extend(declared.pattern.iter().map(|pattern| pattern.source.as_str()));
            let mins = rules.min.into_iter().chain(declared.min.iter().map(|(_, text)| text.as_str()));
            rules.min = mins.max_by(|a, b| number(a).total_cmp(&number(b)));
            let maxes = rules.max.into_iter().chain(declared.max.iter().map(|(_, text)| text.as_str()));
            rules.max = maxes.min_by(|a, b| number(a).total_cmp(&number(b)));
            rules.declares = rules.declares.or(declared.declares.as_ref());
            rules.refers = rules.refers.or(declared.refers.as_ref());
            rules.variables = rules.variables.or(declared.variables.as_ref());
        }
        rules
    }

    /// `a|b|"c d"`.
    pub fn choice(&self, take: &Take) -> String {
        self.options.iter().map(|option| spelled(take, option)).collect::<Vec<_>>().join("|")
    }

    /// `1..9`, `>=1` or `<=9`.
    pub fn bounds(&self) -> Option<String> {
        match (self.min, self.max) {
            (Some(min), Some(max)) => Some(format!("{min}..{max}")),
            (Some(min), None) => Some(format!(">={min}")),
            (None, Some(max)) => Some(format!("<={max}")),
            (None, None) => None,
        }
    }

    /// The kind of text that it takes, with its bounds.
    pub fn tokens(&self, take: &Take) -> String {
        let kind = match take {
            Take::Builtin(builtin) => builtin.name().to_owned(),
            Take::Atom => "atom".to_owned(),
            Take::Group(pair) => format!("{}text{}", pair[0].text(), pair[1].text()),
        };
        std::iter::once(kind).chain(self.bounds()).collect::<Vec<_>>().join(" ")
    }

    /// Each rule in a few words.
    pub fn clauses(&self, program: &Program, take: &Take, shows_patterns: bool) -> Vec<String> {
        let mut clauses = Vec::new();
        if self.options.is_empty() {
            let patterns = self.patterns.iter().filter(|_| shows_patterns).map(|pattern| format!("/{pattern}/"));
            let words: Vec<String> = std::iter::once(self.tokens(take)).chain(patterns).collect();
            clauses.push(words.join(" "));
        } else {
            clauses.push(self.choice(take));
        }
        if let Some(declares) = self.declares {
            let reach = match &declares.reach {
                Reach::Script => String::new(),
                Reach::Local => " in this block".to_owned(),
                Reach::Within(blocks) => {
                    let names: Vec<&str> = blocks.iter().map(|&id| program.functions[id].spoken_name()).collect();
                    format!(" in this {}", names.join("|"))
                }
            };
            clauses.push(format!("new {}{reach}", program.name_kinds[declares.kind]));
        }
        clauses.extend(self.refers.map(|refers| referred(program, take, refers)));
        clauses
    }
}

/// `nothing|declared table.column`.
pub(crate) fn referred(program: &Program, take: &Take, refers: &Refers) -> String {
    let path: Vec<&str> = refers.path.iter().map(|&kind| program.name_kinds[kind].as_str()).collect();
    let others = refers.built_in.iter().map(|word| spelled(take, word));
    others.chain([format!("declared {}", path.join(".")).into()]).collect::<Vec<_>>().join("|")
}

/// A value as a script must type it.
pub(crate) fn spelled<'v>(take: &Take, value: &'v str) -> Cow<'v, str> {
    let is_number = || is_number(value);
    let needs_quotes = match take {
        _ if value.is_empty() => true,
        Take::Builtin(Builtin::String) => true,
        Take::Builtin(Builtin::Raw) => !is_word(value),
        Take::Builtin(Builtin::Any | Builtin::Expr) | Take::Atom => !is_word(value) && !is_number(),
        Take::Builtin(Builtin::Word) => value.contains([' ', '\t', '\n', '|']),
        Take::Builtin(_) | Take::Group(_) => false,
    };
    if needs_quotes { serde_json::Value::from(value).to_string().into() } else { value.into() }
}

/// The blocks of a `within` line, `None` being the top level, and the statements that share it.
pub(crate) type Group = (Vec<Option<FunctionId>>, Vec<FunctionId>);

/// The top level comes first, the rest in order of declaration.
pub(crate) fn statements_by_place(program: &Program) -> Vec<Group> {
    let mut places: BTreeMap<Vec<Option<FunctionId>>, Vec<FunctionId>> = BTreeMap::new();
    for (id, function) in program.functions.iter().enumerate() {
        if is_statement(function) {
            let place: BTreeSet<_> = function.within.iter().copied().collect();
            places.entry(place.into_iter().collect()).or_default().push(id);
        }
    }
    let mut places: Vec<_> = places.into_iter().collect();
    places.sort_by_key(|(place, functions)| (place.as_slice() != [None], functions.first().copied()));
    places
}

pub(crate) fn is_statement(function: &Function) -> bool {
    !function.is_fragment && !function.is_closer
}

pub(crate) fn must_be_given(capture: &Capture) -> bool {
    capture.is_required || !capture.is_optional()
}

/// What a built-in type takes, unless its name says it all.
pub(crate) fn meaning(take: &Take) -> Option<(&'static str, &'static str)> {
    let builtin = match take {
        Take::Builtin(builtin) => *builtin,
        Take::Atom => return Some(("atom", "identifier, number or \"quoted\"")),
        Take::Group(_) => return None,
    };
    let meaning = match builtin {
        Builtin::Ident | Builtin::DottedIdent | Builtin::KeyPath | Builtin::Int | Builtin::Float | Builtin::Bool => {
            return None;
        }
        Builtin::Raw => "identifier or \"quoted\"",
        Builtin::Word => "text without spaces, or \"quoted\"",
        Builtin::Tail => "rest of the line",
        Builtin::String => "\"quoted\"",
        Builtin::Any => "\"quoted\", number, name, [list] or {key: value}",
        Builtin::Expr => "expression",
    };
    Some((builtin.name(), meaning))
}
