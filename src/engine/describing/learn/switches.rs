//! Writes the conditions under which optional parts are there, so that nothing which a script gives is passed over,
//! and no part is written by half.

use serde_json::Value as Json;

use super::code::{Snippet, string};
use super::names::{Taken, joined, last_of};
use super::shape::{Column, ColumnPlace};
use super::statement::FamilyStatement;
use super::tally;

/// One for each optional part. Those with several terms get a name in `lines`.
pub(super) fn conditions(statement: &FamilyStatement<'_>, lines: &mut Vec<String>) -> Vec<String> {
    let (optionals, mut taken) = (&statement.table.optionals, Taken::default());
    let names = statement.arguments.iter().map(|it| &it.name).chain(statement.flags.iter().map(|it| &it.name));
    names.for_each(|name| _ = taken.claim(name));
    let condition = |index: usize| {
        if let Some(flag) = statement.remover(index) {
            return format!("not {}", flag.name);
        }
        let mut terms = Vec::new();
        for term in requests(statement, index).into_iter().map(|request| request.test) {
            if !terms.contains(&term) {
                terms.push(term);
            }
        }
        if let [only] = &terms[..] {
            return only.clone();
        }
        let name = taken.claim(&joined("has", last_of(&optionals[index].place.labels)));
        lines.push(format!("    let {name} = {}", terms.join(" or ")));
        name
    };
    (0..optionals.len()).map(condition).collect()
}

/// Arguments without which an optional part would be incomplete.
pub(super) struct Need {
    pub optional: usize,
    pub arguments: Vec<usize>,
}

/// A part needs the values that it has in every sample.
pub(super) fn needs(statement: &FamilyStatement<'_>) -> Vec<Need> {
    let need = |optional: usize| {
        let columns = statement.table.columns.iter().zip(&statement.fillings);
        let own = columns.filter(|(column, _)| column.place.within.last() == Some(&optional));
        let used =
            own.filter(|(column, _)| !has_gaps(statement, column)).flat_map(|(_, it)| statement.omissible_in(it));
        let arguments: Vec<_> = tally(used).into_iter().map(|(index, _)| index).collect();
        // A part that only its one value asks for cannot lack it.
        let is_sure = |&only: &usize| {
            statement.remover(optional).is_none()
                && requests(statement, optional).iter().all(|it| it.argument == Some(only))
        };
        (!arguments.iter().all(is_sure)).then_some(Need { optional, arguments })
    };
    (0..statement.table.optionals.len()).filter_map(need).collect()
}

/// Whether a sample has the part that a column is in, but no value there.
pub(super) fn has_gaps(statement: &FamilyStatement<'_>, column: &Column) -> bool {
    let part = column.place.within.last().map(|&optional| &statement.table.optionals[optional]);
    let is_gap = |row: usize| column.values[row].as_ref().is_none_or(Json::is_null);
    (0..column.values.len()).any(|row| part.is_none_or(|part| part.rows[row]) && is_gap(row))
}

/// The lines that refuse a part which lacks a value. They come after the defaults.
pub(super) fn demands(statement: &FamilyStatement<'_>, conditions: &[String]) -> Vec<String> {
    let demand = |Need { optional, arguments }: &Need| {
        let place = &statement.table.optionals[*optional].place;
        let tests = tally(place.within.iter().chain([optional]).map(|&part| conditions[part].as_str()));
        let tests: Vec<_> = tests.into_iter().map(|(test, _)| test).collect();
        let names = arguments.iter().map(|&index| &statement.arguments[index].name);
        let values = Snippet::group("[", names.map(|name| Snippet::atom(format!("[\"{name}\", {name}]"))), "]");
        let lead = format!("if {}: write (needs {} ", tests.join(" and "), string(&place.whereabouts()));
        values.between(&lead, ")").laid_out(4)
    };
    statement.needs.iter().map(demand).collect()
}

/// Something that a script can give for an optional part.
struct Trigger<'s> {
    name: &'s str,
    /// Whether it is given.
    test: String,
    /// Its index, if it is an argument.
    argument: Option<usize>,
}

/// What asks for a part: all that goes into it, or into a part that brings it or some of it along.
fn requests<'s>(statement: &'s FamilyStatement<'_>, optional: usize) -> Vec<Trigger<'s>> {
    let leaders = statement.leaders.iter().enumerate().filter(|(inner, _)| holds(statement, optional, *inner));
    let parts = std::iter::once(optional).chain(leaders.filter_map(|(_, leader)| *leader));
    parts.flat_map(|part| contents(statement, part)).collect()
}

fn holds(statement: &FamilyStatement<'_>, outer: usize, inner: usize) -> bool {
    inner == outer || statement.table.optionals[inner].place.within.contains(&outer)
}

/// The flags, arguments and statements that go into a part.
fn contents<'s>(statement: &'s FamilyStatement<'_>, optional: usize) -> impl Iterator<Item = Trigger<'s>> {
    let (is_inside, witness) =
        (move |place: &ColumnPlace| place.within.contains(&optional), statement.witness(optional));
    let flags = (statement.flags.iter())
        .filter(move |flag| !flag.takes_away && flag.optionals.iter().any(|&inner| holds(statement, optional, inner)))
        .map(|flag| Trigger { name: &flag.name, test: flag.name.clone(), argument: None });
    let arguments = (statement.arguments.iter().enumerate())
        .filter(move |(index, argument)| is_inside(&argument.place) || witness == Some(*index))
        .map(|(index, argument)| {
            let unset =
                statement.plain_default(argument).map_or(Snippet::atom("null"), Snippet::of_value).on_one_line();
            Trigger { name: &argument.name, test: format!("{} != {unset}", argument.name), argument: Some(index) }
        });
    let children = (statement.children.iter().zip(&statement.table.repetitions))
        .filter(move |(_, repetition)| is_inside(&repetition.place))
        .map(|(child, _)| Trigger {
            name: &child.keyword,
            test: format!("given.{} != null", child.name),
            argument: None,
        });
    flags.chain(arguments).chain(children)
}

/// The lines that refuse what would be dropped, and half of a pair.
pub(super) fn refusals(statement: &FamilyStatement<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for flag in statement.flags.iter().filter(|flag| flag.takes_away) {
        let is_gone = |place: &ColumnPlace| place.within.iter().any(|it| flag.optionals.contains(it));
        let is_used_elsewhere = |index: usize| {
            let mut columns = statement.table.columns.iter().zip(&statement.fillings);
            columns.any(|(column, filling)| filling.uses(index) && !is_gone(&column.place))
                || statement
                    .arguments
                    .iter()
                    .any(|it| !is_gone(&it.place) && it.default.iter().any(|it| it.uses(index)))
        };
        let requests = flag.optionals.iter().flat_map(|&optional| contents(statement, optional));
        for Trigger { name, test, .. } in requests.filter(|it| !it.argument.is_some_and(is_used_elsewhere)) {
            let flag = &flag.name;
            let line = format!("    if {flag} and {test}: error \"`{flag}` leaves no place for `{name}`: remove one\"");
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
    }
    let witnessed: Vec<_> =
        (0..statement.table.optionals.len()).filter_map(|part| Some((part, statement.witness(part)?))).collect();
    for (place, &(part, witness)) in witnessed.iter().enumerate() {
        let is_partner = |&&(other, own): &&(usize, usize)| {
            own != witness && statement.go_together(part, other) && share_a_text(statement, [part, other])
        };
        if let Some(&(_, partner)) = witnessed[..place].iter().find(is_partner) {
            let [left, right] = [partner, witness].map(|index| &statement.arguments[index].name);
            lines.push(format!(
                "    if ({left} == null) != ({right} == null): error \"`{left}` and `{right}` go together: give both\""
            ));
        }
    }
    lines
}

/// Whether one part names the other, as a mount names its volume.
fn share_a_text(statement: &FamilyStatement<'_>, parts: [usize; 2]) -> bool {
    let texts = |part: usize| {
        let is_text = |column: &&Column| column.values.iter().flatten().all(|value| value.is_string());
        statement.table.columns.iter().filter(move |column| column.place.within.contains(&part)).filter(is_text)
    };
    texts(parts[0]).any(|left| texts(parts[1]).any(|right| left.values == right.values))
}
