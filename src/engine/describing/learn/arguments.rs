//! Decides for each column whether it is fixed, follows from other arguments, or is an argument itself.

use std::cmp::Reverse;

use serde_json::Value as Json;

use super::names::last_of;
use super::pattern::{self, Affixes, MOST_SOURCES, Texts};
use super::secrets::has_stand_in;
use super::shape::{Column, ColumnPlace};
use super::{are_exceptions, commonest, tally};

/// A text this long is not worth typing again: it is the default even where the few samples disagree.
const LONG_TEXT: usize = 80;

/// A frame that weighs this much is believed from few samples.
const HEAVY_FRAME: usize = 12;

/// The columns beyond this many are not compared with one another to find the best order.
const MOST_COMPARED: usize = 200;

/// What stands in a column.
#[derive(Clone)]
pub(super) enum Filling {
    Constant(Json),
    Pattern(String),
    Argument(usize),
}

#[derive(Default)]
pub(super) struct Argument {
    pub name: String,
    pub place: ColumnPlace,
    /// The index of its column.
    pub column: usize,
    /// The type of its capture.
    pub kind: &'static str,
    pub rows: Vec<bool>,
    /// Its values, if other columns may be made from them.
    pub texts: Texts,
    pub default: Option<Filling>,
    /// What stands around it in its column.
    pub frame: Option<Affixes>,
    pub is_secret: bool,
    /// Whether a script can leave it without a value.
    pub is_omissible: bool,
    /// Whether it belongs to the statement around this one.
    pub is_inherited: bool,
}

impl Filling {
    /// Each argument that it uses, once.
    pub fn arguments(&self) -> Vec<usize> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Pattern(text) => tally(pattern::arguments_in(text)).into_iter().map(|(used, _)| used).collect(),
            Self::Argument(used) => vec![*used],
        }
    }

    pub fn uses(&self, argument: usize) -> bool {
        match self {
            Self::Constant(_) => false,
            Self::Pattern(text) => pattern::arguments_in(text).any(|used| used == argument),
            Self::Argument(used) => *used == argument,
        }
    }
}

impl Argument {
    pub fn is_required(&self) -> bool {
        !self.is_inherited && self.default.is_none() && self.place.within.is_empty() && !self.rows.contains(&false)
    }
}

/// Gives the filling of each column, and adds the arguments that they need.
pub(super) fn fill(columns: &[Column], arguments: &mut Vec<Argument>) -> Vec<Filling> {
    let mut fillings: Vec<_> =
        columns.iter().map(|it| constant(it).map(|value| Filling::Constant(value.clone()))).collect();
    let varying: Vec<_> =
        (0..columns.len()).filter(|&it| fillings[it].is_none()).map(|it| (it, texts(&columns[it]))).collect();
    let mut done = foldhash::HashMap::<_, Filling>::default();
    for (index, texts, is_frame_shared) in sources_first(columns, &varying) {
        let column = &columns[index];
        // Bools, and values that are alike wherever they are given, agree by chance unless their keys do too.
        let is_telling = tally(column.values.iter().flatten()).len() > 1 && kind_of(column) != "bool";
        let is_secret = column.values.iter().flatten().any(has_stand_in);
        let twins = (&column.values, (!is_telling).then(|| last_of(&column.place.labels)), is_secret.then_some(index));
        let filling = done.entry(twins).or_insert_with(|| {
            let (place, rows) = (column.place.clone(), column.values.iter().map(Option::is_some).collect());
            let argument =
                Argument { place, column: index, kind: kind_of(column), rows, is_secret, ..Argument::default() };
            match texts {
                _ if is_secret => add(argument, arguments),
                Some(texts) => from_texts(column, texts, is_frame_shared, argument, arguments),
                None => {
                    let usual = usual(column.values.iter().flatten()).filter(|it| !it.is_null() && !column.is_sparse);
                    add(Argument { default: usual.cloned().map(Filling::Constant), ..argument }, arguments)
                }
            }
        });
        fillings[index] = Some(filling.clone());
    }
    fillings.into_iter().flatten().collect()
}

pub(super) fn mark_omissible(arguments: &mut [Argument]) {
    for index in 0..arguments.len() {
        arguments[index].is_omissible = match &arguments[index].default {
            Some(default) => default.arguments().into_iter().any(|used| arguments[used].is_omissible),
            None => !arguments[index].is_inherited && !arguments[index].is_required(),
        };
    }
}

fn add(argument: Argument, arguments: &mut Vec<Argument>) -> Filling {
    arguments.push(argument);
    Filling::Argument(arguments.len() - 1)
}

fn constant(column: &Column) -> Option<&Json> {
    let values = || column.values.iter().flatten();
    let (value, same) = commonest(values())?;
    // A value that few files give is an option even if they agree. Only a switch is a flag.
    let is_option = column.is_sparse && !value.is_boolean() && !value.is_null();
    (!is_option && !has_stand_in(value) && are_exceptions(values().count() - same, values().count())).then_some(value)
}

/// The commonest value, if it is clearly that.
fn usual<T: Clone + Eq + std::hash::Hash>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = tally(values);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    let (total, second) = (counts.iter().map(|it| it.1).sum::<usize>(), counts.get(1).map_or(0, |it| it.1));
    let (value, most) = counts.into_iter().next()?;
    (most > 1 && most > second && (2 * most >= total || (most >= 2 * second && 3 * most >= total))).then_some(value)
}

fn kind_of(column: &Column) -> &'static str {
    let all = |test: fn(&Json) -> bool| column.values.iter().flatten().all(test);
    match () {
        () if all(Json::is_string) => "word",
        () if all(Json::is_i64) => "int",
        () if all(Json::is_number) => "float",
        () if all(Json::is_boolean) => "bool",
        () => "any",
    }
}

/// The values of a column of strings or of ints.
fn texts(column: &Column) -> Option<Texts> {
    let text = |value: &Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let texts: Option<Texts> = matches!(kind_of(column), "word" | "int")
        .then(|| column.values.iter().map(|value| value.as_ref().map(text)).collect());
    texts.filter(|texts| !texts.iter().flatten().any(|text| pattern::has_holes(text)))
}

/// Orders the columns so that one comes before those that contain its value. It also tells whether they contain only
/// what is inside its frame.
fn sources_first<'t>(
    columns: &[Column],
    varying: &'t [(usize, Option<Texts>)],
) -> Vec<(usize, Option<&'t Texts>, bool)> {
    let lowered =
        |texts: &Texts| -> Texts { texts.iter().map(|it| it.as_deref().map(str::to_ascii_lowercase)).collect() };
    let compared: Vec<_> = varying.iter().filter_map(|(_, it)| it.as_ref()).take(MOST_COMPARED).map(lowered).collect();
    let reach = |texts: &Texts| {
        let (texts, rows) = (lowered(texts), pattern::trial_rows(texts));
        let hits = compared.iter().map(|other| rows.iter().filter(|&&row| holds(other, &texts, row)).count());
        hits.filter(|hits| 2 * hits >= rows.len()).sum::<usize>()
    };
    let is_basic = |texts: &Texts| {
        let (texts, rows) = (lowered(texts), pattern::trial_rows(texts));
        let is_part = |other: &Texts| rows.iter().all(|&row| holds(&texts, other, row));
        tally(&texts).len() == texts.len() && !compared.iter().any(|other| *other != texts && is_part(other))
    };
    let rank = |(at, (index, texts)): (usize, &'t (usize, Option<Texts>))| {
        let (place, texts) = (&columns[*index].place, texts.as_ref());
        let tried = texts.filter(|_| at < MOST_COMPARED);
        let whole = tried.map_or(0, reach);
        let inside = tried.and_then(|texts| Some(reach(&Affixes::of(texts)?.insides(texts)))).unwrap_or(0);
        // An int can stand in a text, but a text gives no int.
        let traits = (inside > whole, kind_of(&columns[*index]) != "int", !place.within.is_empty());
        let depth = if last_of(&place.labels) == "name" { place.depth } else { usize::MAX };
        // The name of the whole file leads, unless it is itself made from something shorter.
        let leads = depth <= 2 && inside <= whole && tried.is_some_and(is_basic);
        ((!leads, Reverse(whole.max(inside)), traits, depth), (*index, texts, inside > whole))
    };
    let mut ranked: Vec<_> = varying.iter().enumerate().map(rank).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, column)| column).collect()
}

/// Whether, in this row, the one text has the other in it.
fn holds(texts: &Texts, parts: &Texts, row: usize) -> bool {
    texts[row].as_ref().zip(parts[row].as_ref()).is_some_and(|(text, part)| !pattern::places(text, part).is_empty())
}

fn from_texts(
    column: &Column,
    texts: &Texts,
    is_frame_shared: bool,
    mut new: Argument,
    known: &mut Vec<Argument>,
) -> Filling {
    let (is_int, none) = (new.kind == "int", Texts::new());
    let sources = known.iter().take(MOST_SOURCES).map(|it| if is_int && it.kind != "int" { &none } else { &it.texts });
    let found = pattern::find(texts.clone(), &sources.collect::<Vec<_>>());
    let most = |texts: &Texts| commonest(texts.iter().flatten()).map_or(0, |(_, count)| count);
    let patterns = if most(&found) >= most(texts) { &found } else { texts };
    let kind = new.kind;
    let filling = |text: &String| match pattern::arguments_in(text).next() {
        Some(used) if *text == pattern::hole(used).to_string() && known[used].kind == kind => {
            Some(Filling::Argument(used))
        }
        Some(_) => (!is_int).then(|| Filling::Pattern(text.clone())),
        None if is_int => text.parse::<i64>().ok().map(|number| Filling::Constant(number.into())),
        None => Some(Filling::Constant(text.as_str().into())),
    };
    let (total, distinct) = (texts.iter().flatten().count(), tally(patterns.iter().flatten()));
    if let Some((text, same)) = commonest(patterns.iter().flatten())
        && pattern::has_holes(text)
        && are_exceptions(total - same, total)
        && let Some(filling) = filling(text)
    {
        return filling;
    }
    // A frame shuts out other values. Few samples do not show that, and the next name may be of any form.
    let is_name = last_of(&new.place.labels) == "name";
    let is_believed = |frame: &Affixes| match pattern::has_holes(&frame.before) || pattern::has_holes(&frame.after) {
        false if is_name => is_frame_shared,
        _ => is_frame_shared || distinct.len() >= 4 || frame.weight() >= HEAVY_FRAME,
    };
    let frame = Affixes::of(patterns).filter(|_| !is_int && distinct.len() > 1 && known.len() < MOST_SOURCES);
    let Some(frame) = frame.filter(is_believed) else {
        let long =
            || commonest(patterns.iter().flatten()).map(|it| it.0).filter(|it| it.len() >= LONG_TEXT && total < 4);
        new.default = usual(patterns.iter().flatten()).or_else(long).filter(|_| !column.is_sparse).and_then(filling);
        return add(Argument { texts: texts.clone(), ..new }, known);
    };
    new.texts = frame.insides(patterns);
    new.default = usual(new.texts.iter().flatten()).filter(|_| !column.is_sparse).and_then(filling);
    if last_of(&new.place.labels) == "image" && frame.before.ends_with(':') {
        new.place.labels.push("tag".to_owned());
    }
    let whole = format!("{}{}{}", frame.before, pattern::hole(known.len()), frame.after);
    known.push(Argument { frame: Some(frame), ..new });
    Filling::Pattern(whole)
}
