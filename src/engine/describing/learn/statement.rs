//! A statement: its shape, its arguments and flags with their names, and the statements of its block.

use serde_json::Value as Json;

use super::LearnedStatement;
use super::arguments::{self, Argument, Filling};
use super::code::Snippet;
use super::families::Family;
use super::names::{self, Taken, joined, last_of};
use super::pattern;
use super::shape::{Optional, Repetition, Skeleton, Table};
use super::switches::{self, Need};

/// A default that is longer than this stays out of the header, and so out of the brief.
pub(super) const LONGEST_DEFAULT: usize = 60;

pub(super) struct FamilyStatement<'s> {
    /// The name of its function, which no other has.
    pub name: String,
    pub keyword: String,
    pub rows: usize,
    /// One for each thing that it emits.
    pub shapes: Vec<Skeleton>,
    pub table: Table<'s>,
    /// One for each column.
    pub fillings: Vec<Filling>,
    /// Each comes after those that its default uses.
    pub arguments: Vec<Argument>,
    /// The arguments that a script gives without their names.
    pub positional: Vec<usize>,
    pub flags: Vec<Flag>,
    /// For each optional part, the one that brings it along.
    pub leaders: Vec<Option<usize>>,
    pub needs: Vec<Need>,
    /// One for each repetition.
    pub children: Vec<FamilyStatement<'s>>,
}

/// Adds optional parts, or takes away those that are usual.
pub(super) struct Flag {
    pub name: String,
    pub optionals: Vec<usize>,
    pub takes_away: bool,
}

impl<'s> FamilyStatement<'s> {
    pub fn of_family(family: &Family<'s>, functions: &mut Taken) -> Self {
        let mut table = Table::default();
        let shapes = table.documents(&family.members);
        let name = functions.claim(&family.name);
        Self::new((name.clone(), name), family.members.len(), (table, shapes), None, functions)
    }

    fn new(
        (name, keyword): (String, String),
        rows: usize,
        (table, shapes): (Table<'s>, Vec<Skeleton>),
        inherited: Option<Argument>,
        functions: &mut Taken,
    ) -> Self {
        let mut arguments = Vec::from_iter(inherited);
        let fillings = arguments::fill(&table.columns, &mut arguments);
        arguments::mark_omissible(&mut arguments);
        let (positional, flags, leaders, needs, children) = Default::default();
        let mut statement = Self {
            name,
            keyword,
            rows,
            shapes,
            table,
            fillings,
            arguments,
            positional,
            flags,
            leaders,
            needs,
            children,
        };
        statement.positional = statement.choose_positional();
        (statement.flags, statement.leaders) = statement.choose_switches();
        statement.give_names();
        let mut keywords = Taken::by_the_language();
        let child = |repetition| statement.child(repetition, &mut keywords, functions);
        statement.children = statement.table.repetitions.iter().map(child).collect();
        statement.needs = switches::needs(&statement);
        statement
    }

    fn child(&self, repetition: &Repetition<'s>, keywords: &mut Taken, functions: &mut Taken) -> Self {
        let all: Vec<_> = self.table.repetitions.iter().map(|it| &it.place).collect();
        let own = self.table.repetitions.iter().position(|it| std::ptr::eq(it, repetition)).unwrap_or(0);
        let keyword = keywords.claim(&names::distinct(&all)[own]);
        let mut table = Table::default();
        let shape = table.items(repetition);
        let inherited = self.positional.first().map(|&first| &self.arguments[first]).map(|first| Argument {
            name: format!("parent.{}", first.name),
            kind: first.kind,
            texts: repetition.items.iter().map(|item| first.texts.get(item.row)?.clone()).collect(),
            is_inherited: true,
            ..Argument::default()
        });
        Self::new(
            (functions.claim(&keyword), keyword),
            repetition.items.len(),
            (table, vec![shape]),
            inherited,
            functions,
        )
    }

    /// The name comes first. One more required value may follow it, if that is the only other.
    fn choose_positional(&self) -> Vec<usize> {
        let mut required: Vec<_> = (0..self.arguments.len()).filter(|&it| self.arguments[it].is_required()).collect();
        let rank = |argument: &Argument| {
            let is_name = matches!(last_of(&argument.place.labels), "name" | "id") && argument.place.labels.len() < 3;
            (argument.is_secret, argument.kind != "word", !is_name)
        };
        required.sort_by_key(|&index| rank(&self.arguments[index]));
        required.truncate(if required.len() == 2 { 2 } else { 1 });
        required
    }

    /// The arguments that say by being given that an optional part is wanted.
    pub fn witness(&self, optional: usize) -> Option<usize> {
        let inside =
            || self.table.columns.iter().zip(&self.fillings).filter(|it| it.0.place.within.contains(&optional));
        (0..self.arguments.len()).find(|&index| {
            let argument = &self.arguments[index];
            argument.default.is_none()
                && argument.rows == self.table.optionals[optional].rows
                && inside().any(|(_, filling)| filling.uses(index))
        })
    }

    /// Whether an argument or a statement is given just where an optional part is there.
    fn needs_no_flag(&self, optional: usize) -> bool {
        let mut rows = vec![false; self.rows];
        let inside = self.table.repetitions.iter().filter(|it| it.place.within.contains(&optional));
        inside.flat_map(|it| &it.items).for_each(|item| rows[item.row] = true);
        rows == self.table.optionals[optional].rows || self.witness(optional).is_some()
    }

    /// Whether two optional parts come and go together, and more than one odd row shows it.
    pub fn go_together(&self, left: usize, right: usize) -> bool {
        let rows = &self.table.optionals[left].rows;
        *rows == self.table.optionals[right].rows && rows.iter().filter(|has| !**has).count() > 1
    }

    /// Parts that come and go together share one switch.
    fn choose_switches(&self) -> (Vec<Flag>, Vec<Option<usize>>) {
        let unflagged: Vec<_> = (0..self.table.optionals.len()).filter(|&it| self.needs_no_flag(it)).collect();
        let (mut flags, mut leaders) = (Vec::<Flag>::new(), vec![None; self.table.optionals.len()]);
        for (index, optional) in self.table.optionals.iter().enumerate().filter(|it| !unflagged.contains(&it.0)) {
            leaders[index] = unflagged.iter().copied().find(|&other| self.go_together(index, other));
            if leaders[index].is_some() {
                continue;
            }
            let goes_with =
                |flag: &&mut Flag| self.go_together(index, flag.optionals[0]) && flag.takes_away == optional.is_usual;
            match flags.iter_mut().find(goes_with) {
                Some(flag) => flag.optionals.push(index),
                None => flags.push(Flag { name: String::new(), optionals: vec![index], takes_away: optional.is_usual }),
            }
        }
        (flags, leaders)
    }

    fn give_names(&mut self) {
        let (mut taken, optionals) = (Taken::by_the_language(), &self.table.optionals);
        self.table.bindings.iter().for_each(|(name, _)| _ = taken.claim(name));
        let mut own: Vec<_> = self.arguments.iter_mut().enumerate().filter(|(_, it)| !it.is_inherited).collect();
        own.sort_by_key(|(index, it)| (self.positional.first() != Some(index), it.column));
        let mut wishes = names::distinct(&own.iter().map(|(_, it)| &it.place).collect::<Vec<_>>());
        if let Some((_, first)) = own.first().filter(|(_, it)| last_of(&it.place.labels) == "name" && it.is_required())
        {
            wishes[0] = last_of(&first.place.labels).to_owned();
        }
        for ((_, argument), wish) in own.into_iter().zip(wishes) {
            argument.name = taken.claim_or(&wish, &joined(&wish, "value"));
        }
        let places: Vec<_> = self.flags.iter().map(|flag| &optionals[flag.optionals[0]].place).collect();
        for (flag, wish) in self.flags.iter_mut().zip(names::distinct(&places)) {
            let part = &optionals[flag.optionals[0]];
            let (usual, other) = match (flag.takes_away, part.switch) {
                (false, Some(false)) => (joined("no", &wish), joined(&wish, "off")),
                (false, _) => (wish.clone(), joined("with", &wish)),
                (true, _) if part.is_bool => (joined("omit", &wish), joined("without", &wish)),
                (true, _) => (joined("no", &wish), joined("without", &wish)),
            };
            flag.name = taken.claim_or(&usual, &other);
        }
    }

    /// The arguments that a script gives by name, in the order of the data.
    pub fn options(&self) -> Vec<usize> {
        let is_option = |index: &usize| !self.arguments[*index].is_inherited && !self.positional.contains(index);
        let mut options: Vec<_> = (0..self.arguments.len()).filter(is_option).collect();
        options.sort_by_key(|&index| self.arguments[index].column);
        options
    }

    /// The flag that takes an optional part away, if the part is there unasked.
    pub fn remover(&self, optional: usize) -> Option<&Flag> {
        self.flags.iter().find(|flag| flag.takes_away && flag.optionals.contains(&optional))
    }

    /// A default that the header can give. In a part that must be asked for, it would hide whether the option is given.
    pub fn plain_default<'a>(&self, argument: &'a Argument) -> Option<&'a Json> {
        let Some(Filling::Constant(value)) = &argument.default else { return None };
        let is_short =
            value.as_str().is_none_or(|text| (1..=LONGEST_DEFAULT).contains(&text.len()) && !text.contains('\n'));
        (is_short && argument.kind != "any" && argument.place.within.iter().all(|&it| self.remover(it).is_some()))
            .then_some(value)
    }

    pub fn code_of(&self, filling: &Filling) -> Snippet {
        match filling {
            Filling::Constant(value) => Snippet::of_value(value),
            Filling::Pattern(text) => Snippet::of_text(text, |line| self.spell(line)),
            Filling::Argument(index) => Snippet::atom(&self.arguments[*index].name),
        }
    }

    /// As [`Self::code_of`], but a text is null, and not one with a gap, if a value for it is missing.
    pub fn whole_code_of(&self, filling: &Filling) -> Snippet {
        let (code, mut tests) = (self.code_of(filling), Vec::new());
        if matches!(filling, Filling::Pattern(_)) {
            tests.extend(self.omissible_in(filling).map(|index| format!("{} != null", self.arguments[index].name)));
        }
        if tests.is_empty() { code } else { code.between(&format!("({} ? ", tests.join(" and ")), ")") }
    }

    /// The arguments that `filling` uses and that may have no value.
    pub fn omissible_in(&self, filling: &Filling) -> impl Iterator<Item = usize> {
        filling.arguments().into_iter().filter(|&index| self.arguments[index].is_omissible)
    }

    pub fn parts_needing(&self, argument: &Argument) -> impl Iterator<Item = &Optional> {
        let has_it = |need: &&Need| need.arguments.iter().any(|&it| std::ptr::eq(&self.arguments[it], argument));
        self.needs.iter().filter(has_it).map(|need| &self.table.optionals[need.optional])
    }

    pub fn spell(&self, text: &str) -> String {
        pattern::spell(text, |index| &self.arguments[index].name)
    }

    pub fn summary(&self) -> LearnedStatement {
        let arguments = self.positional.iter().copied().chain(self.options()).map(|index| &self.arguments[index].name);
        LearnedStatement {
            name: self.keyword.clone(),
            samples: self.rows,
            arguments: arguments.chain(self.flags.iter().map(|flag| &flag.name)).cloned().collect(),
            block: self.children.iter().map(|child| child.keyword.clone()).collect(),
        }
    }
}
