//! Lays the samples of a statement over one another. Each sample is a row, and each place with a value is a column.

use serde_json::Value as Json;

use super::code::{step, string};
use super::families::kind_of;
use super::names::{Taken, joined, label, labels, last_of, ranked, singular};
use super::{are_exceptions, commonest, is_rare, tally};

/// Data deeper than this is one value, so that the library keeps within the limits on nesting.
const DEEPEST: usize = 14;

/// Keys that tell the items of a list apart.
const ITEM_KEYS: [&str; 5] = ["name", "id", "uses", "run", "key"];

/// Keys that say nothing in a name.
const FILLERS: [&str; 3] = ["spec", "template", "metadata"];

/// What each row has at one place.
pub(super) type Cells<'s> = Vec<Option<&'s Json>>;

pub(super) enum Skeleton {
    Column(usize),
    Map {
        part: Option<String>,
        entries: Vec<ShapeEntry>,
        repeated: Option<usize>,
    },
    List(Vec<Skeleton>),
    Optional(usize, Box<Skeleton>),
    /// The items that the statements of a repetition give.
    Repeated(usize),
}

pub(super) struct ShapeEntry {
    pub key: EntryKey,
    pub value: Skeleton,
    /// As in [`ColumnPlace::keys`].
    pub keys: String,
}

pub(super) enum EntryKey {
    Fixed(String),
    Column(usize),
}

#[derive(Clone, Default)]
pub(super) struct ColumnPlace {
    /// The expression with which a draft reads it.
    pub path: String,
    /// Names for the steps that lead to it.
    pub labels: Vec<String>,
    /// The keys from the top of the document, each after a `/`.
    pub keys: String,
    /// The optional parts that it is in.
    pub within: Vec<usize>,
    pub depth: usize,
    /// How many steps a `set` takes to reach it.
    pub distance: usize,
}

pub(super) struct Column {
    pub place: ColumnPlace,
    pub values: Vec<Option<Json>>,
    /// Whether it is all of an optional part that most rows lack.
    pub is_sparse: bool,
}

/// A part that only some rows have.
pub(super) struct Optional {
    pub place: ColumnPlace,
    pub rows: Vec<bool>,
    pub is_usual: bool,
    /// Its value, if that is the same bool wherever it is there.
    pub switch: Option<bool>,
    /// Whether it is a bool anywhere, so that to leave it out is not to say no.
    pub is_bool: bool,
    /// A draft's conditions for a file that has it, and for one that lacks it.
    pub tests: [String; 2],
}

/// Items of a list, or entries of a map, of which a row has any number.
pub(super) struct Repetition<'s> {
    /// Its path gives all the items.
    pub place: ColumnPlace,
    pub items: Vec<SampleValue<'s>>,
}

pub(super) struct SampleValue<'s> {
    pub row: usize,
    pub key: Option<&'s str>,
    pub value: &'s Json,
}

#[derive(Default)]
pub(super) struct Table<'s> {
    pub columns: Vec<Column>,
    pub optionals: Vec<Optional>,
    pub repetitions: Vec<Repetition<'s>>,
    /// Names that a draft gives to expressions.
    pub bindings: Vec<(String, String)>,
    parts: Taken,
    bound: Taken,
}

/// A key, its value, and how many items before this one have both.
type Identity<'s> = (&'static str, &'s str, usize);

fn count<T>(cells: &[Option<T>]) -> usize {
    cells.iter().flatten().count()
}

impl ColumnPlace {
    /// How descriptions and errors call it.
    pub fn whereabouts(&self) -> String {
        if self.labels.is_empty() {
            "value".to_owned()
        } else {
            self.labels[self.labels.len().saturating_sub(2)..].join(".")
        }
    }

    fn below(&self, path: String, name: Option<String>) -> Self {
        let mut inner = Self { path, depth: self.depth + 1, distance: self.distance + 1, ..self.clone() };
        inner.labels.extend(name);
        inner
    }

    fn at_key(&self, key: &str, name: Option<String>) -> Self {
        // The value of an item that was found by its name goes by that name.
        let is_filler = FILLERS.contains(&key) || (key == "value" && !self.path.ends_with(']'));
        let inner = self.below(step(&self.path, key), name.filter(|_| !is_filler));
        Self { keys: format!("{}/{key}", self.keys), ..inner }
    }

    /// An item goes by the singular of its list's name.
    fn at_item(&self, path: String, number: Option<usize>) -> Self {
        let mut inner = self.below(path, None);
        let name = singular(&inner.labels.pop().unwrap_or_else(|| "entry".to_owned()));
        inner.labels.push(number.map_or(name.clone(), |index| format!("{name}{}", index + 1)));
        inner
    }
}

impl<'s> Table<'s> {
    /// The shape of each document that is not rare.
    pub fn documents(&mut self, members: &[&'s [Json]]) -> Vec<Skeleton> {
        let identity = |document: &'s Json| Some(("kind", kind_of(document).unwrap_or("")));
        let rows: Vec<_> = members.iter().map(|member| identify(member, identity)).collect();
        let slots = slots(&rows, |found| !is_rare(found, members.len()));
        let shape = |&slot: &Identity<'s>| {
            let (_, kind, rank) = slot;
            let name = ranked(label(kind).unwrap_or_else(|| "document".to_owned()), rank);
            let path = match kind {
                "" => format!("documents[{rank}]"),
                _ => self.bind(&name, format!("itemWith \"kind\" {} {rank} documents", string(kind))),
            };
            let part = (slots.len() > 1).then(|| self.parts.claim(&joined("", &name)));
            let labels = if slots.len() > 1 { vec![name] } else { Vec::new() };
            let mut shape = self.optional(
                &pick(&rows, slot),
                members.len(),
                ColumnPlace { path, labels, ..ColumnPlace::default() },
                None,
            );
            let inner = if let Skeleton::Optional(_, inner) = &mut shape { &mut **inner } else { &mut shape };
            if let Skeleton::Map { part: name, .. } = inner {
                *name = part;
            }
            shape
        };
        slots.iter().map(shape).collect()
    }

    /// The shape of the items of a repetition. An entry of a map is a map by itself.
    pub fn items(&mut self, repetition: &Repetition<'s>) -> Skeleton {
        let cells: Cells<'s> = repetition.items.iter().map(|item| Some(item.value)).collect();
        let keys: Vec<_> = repetition.items.iter().map(|item| item.key).collect();
        let (path, outer) = ("item".to_owned(), &repetition.place);
        let place = ColumnPlace { path, keys: outer.keys.clone(), depth: outer.depth + 1, ..ColumnPlace::default() };
        if count(&keys) == 0 {
            return self.shape(&cells, place);
        }
        Skeleton::Map { part: None, entries: vec![self.named_entry(&keys, &cells, &place)], repeated: None }
    }

    fn bind(&mut self, name: &str, expression: String) -> String {
        let name = self.bound.claim(&joined("the", name));
        self.bindings.push((name.clone(), expression));
        name
    }

    fn column(&mut self, values: Vec<Option<Json>>, place: ColumnPlace) -> usize {
        self.columns.push(Column { place, values, is_sparse: false });
        self.columns.len() - 1
    }

    /// The shape of what `total` rows could have.
    fn optional(&mut self, cells: &Cells<'s>, total: usize, mut place: ColumnPlace, test: Option<String>) -> Skeleton {
        if are_exceptions(total - count(cells), total) {
            return self.shape(cells, place);
        }
        let (index, is_usual) = (self.optionals.len(), 2 * count(cells) > total);
        let tests = match test {
            Some(test) => [test.clone(), format!("not ({test})")],
            None => ["!=", "=="].map(|sign| format!("{} {sign} null", place.path)),
        };
        let rows = cells.iter().map(Option::is_some).collect();
        let switch = commonest(cells.iter().flatten().map(|cell| cell.as_bool()))
            .and_then(|(switch, same)| switch.filter(|_| are_exceptions(count(cells) - same, count(cells))));
        let is_bool = cells.iter().flatten().any(|cell| cell.is_boolean());
        self.optionals.push(Optional { place: place.clone(), rows, is_usual, switch, is_bool, tests });
        place.within.push(index);
        let shape = self.shape(cells, place);
        if let Skeleton::Column(column) = shape {
            self.columns[column].is_sparse = !is_usual;
        }
        Skeleton::Optional(index, Box::new(shape))
    }

    fn shape(&mut self, cells: &Cells<'s>, place: ColumnPlace) -> Skeleton {
        let most_are =
            |test: fn(&Json) -> bool| 3 * cells.iter().flatten().filter(|it| test(it)).count() >= 2 * count(cells);
        let shape = match () {
            () if place.depth >= DEEPEST => None,
            () if most_are(Json::is_object) => Some(self.map(cells, place.clone())),
            () if most_are(Json::is_array) => self.list(cells, &place),
            () => None,
        };
        shape.unwrap_or_else(|| Skeleton::Column(self.column(cells.iter().map(|cell| cell.cloned()).collect(), place)))
    }

    fn map(&mut self, cells: &Cells<'s>, mut place: ColumnPlace) -> Skeleton {
        let maps: Vec<_> = cells.iter().map(|cell| (*cell)?.as_object()).collect();
        let (total, counts) = (count(&maps), tally(maps.iter().flatten().flat_map(|map| map.keys())));
        let common: foldhash::HashSet<_> = counts.iter().filter(|it| !is_rare(it.1, total)).map(|it| it.0).collect();
        let keys = in_order(maps.iter().flatten().map(|map| map.keys().filter(|key| common.contains(key))));
        let part = (place.distance >= 3 && keys.len() >= 2 && !place.keys.ends_with("/metadata")
            || place.distance >= 2 && keys.len() >= 4)
            .then(|| self.name_part(&mut place));
        let names = labels(&keys.iter().map(|key| key.as_str()).collect::<Vec<_>>(), last_of(&place.labels));
        let entry = |(key, name): (&&'s String, _)| {
            let cells: Cells<'s> = maps.iter().map(|map| (*map)?.get(*key)).collect();
            let has_null = cells.iter().flatten().any(|cell| cell.is_null());
            let test = has_null.then(|| format!("contains {} {}", string(key), place.path));
            let inner = place.at_key(key, name);
            let keys = inner.keys.clone();
            ShapeEntry { key: EntryKey::Fixed((*key).clone()), value: self.optional(&cells, total, inner, test), keys }
        };
        let mut entries: Vec<_> = keys.iter().zip(names).map(entry).collect();

        let rows = maps.iter().enumerate().filter_map(|(row, map)| Some((row, (*map)?)));
        let others = rows.flat_map(|(row, map)| map.iter().map(move |(key, value)| (row, key, value)));
        let others = others.filter(|(_, key, _)| !common.contains(key));
        let items: Vec<_> = others.map(|(row, key, value)| SampleValue { row, key: Some(key), value }).collect();
        if !are_named_by_key(&items, total, keys.len()) {
            return Skeleton::Map { part, entries, repeated: None };
        }
        let known: Vec<_> = keys.iter().map(|key| string(key)).collect();
        let path = format!("entriesBut [{}] {}", known.join(", "), place.path);
        if items.len() > total || tally(items.iter().map(|item| item.row)).len() < total {
            return Skeleton::Map { part, entries, repeated: Some(self.repeat(items, place.at_item(path, None))) };
        }
        let (mut names, mut values) = (vec![None; cells.len()], vec![None; cells.len()]);
        items.iter().for_each(|item| (names[item.row], values[item.row]) = (item.key, Some(item.value)));
        let path = self.bind(&singular(last_of(&place.labels)), format!("first ({path})"));
        entries.insert(0, self.named_entry(&names, &values, &place.at_item(path, None)));
        Skeleton::Map { part, entries, repeated: None }
    }

    /// Gives a deep map a name, for `set` and for the draft.
    fn name_part(&mut self, place: &mut ColumnPlace) -> String {
        let mut keys = place.keys.rsplit('/');
        let wish = match (keys.next(), keys.next().and_then(label)) {
            (Some("spec"), Some(outer)) => joined(&outer, "spec"),
            _ => last_of(&place.labels).to_owned(),
        };
        let outer = place.labels.iter().find(|outer| **outer != wish);
        let name = self.parts.claim_or(&wish, &outer.map_or(wish.clone(), |outer| joined(outer, &wish)));
        if place.path.contains(['.', '[']) {
            place.path = self.bind(&name, place.path.clone());
        }
        place.distance = 0;
        name
    }

    /// An entry whose key varies. The path of `place` gives its `key` and `value`.
    fn named_entry(&mut self, keys: &[Option<&str>], cells: &Cells<'s>, place: &ColumnPlace) -> ShapeEntry {
        let names = keys.iter().map(|key| key.map(Json::from)).collect();
        let key = self.column(names, place.below(step(&place.path, "key"), Some("name".to_owned())));
        let value = self.shape(cells, ColumnPlace { path: step(&place.path, "value"), ..place.clone() });
        ShapeEntry { key: EntryKey::Column(key), value, keys: format!("{}/*", place.keys) }
    }

    fn repeat(&mut self, items: Vec<SampleValue<'s>>, place: ColumnPlace) -> usize {
        self.repetitions.push(Repetition { place, items });
        self.repetitions.len() - 1
    }

    /// `None` for lists of single values that do not line up: such a list is one argument.
    fn list(&mut self, cells: &Cells<'s>, place: &ColumnPlace) -> Option<Skeleton> {
        let lists: Vec<_> = cells.iter().map(|cell| (*cell)?.as_array()).collect();
        let (length, agreeing) = commonest(lists.iter().flatten().map(|list| list.len()))?;
        let at = |index: usize| -> Cells<'s> { lists.iter().map(|list| (*list)?.get(index)).collect() };
        let is_steady = |index: &usize| {
            let items = at(*index).into_iter().flatten();
            let marks =
                items.map(|item| identity(item).map(|it| it.1).or_else(|| item.as_str().and_then(|it| it.get(..2))));
            commonest(marks).is_some_and(|(_, same)| 2 * same > agreeing)
        };
        let total = count(&lists);
        if are_exceptions(total - agreeing, total)
            && (length < 3 || 2 * (0..length).filter(is_steady).count() >= length)
        {
            let item = |index: usize| {
                let mut inner = place.at_item(format!("{}[{index}]", place.path), (length > 1).then_some(index));
                inner.labels.extend(lists.iter().flatten().next().and_then(|list| option_at(list, index)));
                self.shape(&at(index), inner)
            };
            return Some(Skeleton::List((0..length).map(item).collect()));
        }
        let are_maps = lists.iter().flatten().all(|list| list.iter().all(Json::is_object));
        are_maps.then(|| self.list_of_maps(&lists, place))
    }

    /// An item that half of the lists have gets a place of its own. The others are a repetition.
    fn list_of_maps(&mut self, lists: &[Option<&'s Vec<Json>>], place: &ColumnPlace) -> Skeleton {
        let rows: Vec<_> = lists.iter().map(|list| identify(list.map_or(&[], Vec::as_slice), identity)).collect();
        let total = count(lists);
        let slots = slots(&rows, |found| found > 1 && 2 * found >= total);
        let mut shapes = Vec::new();
        let names: Vec<_> = tally(slots.iter().map(|slot| slot.1)).into_iter().map(|(name, _)| name).collect();
        let labels: foldhash::HashMap<_, _> = names.iter().zip(labels(&names, last_of(&place.labels))).collect();
        for slot @ (key, name, rank) in slots.iter().copied() {
            let own = ranked(labels[&name].clone().unwrap_or_else(|| singular(last_of(&place.labels))), rank);
            let path = self.bind(&own, format!("itemWith \"{key}\" {} {rank} {}", string(name), place.path));
            shapes.push(self.optional(&pick(&rows, slot), total, place.below(path, Some(own)), None));
        }
        let (mut items, mut gaps) = (Vec::new(), Vec::new());
        for (row, found) in rows.iter().enumerate() {
            let mut gap = 0;
            for &(identity, value) in found {
                match slots.iter().position(|slot| Some(*slot) == identity) {
                    Some(slot) => gap = slot + 1,
                    None => {
                        items.push(SampleValue { row, key: None, value });
                        gaps.push(gap);
                    }
                }
            }
        }
        if let Some((gap, _)) = commonest(gaps).filter(|_| !is_rare(items.len(), total)) {
            let tests = slots.iter().map(|(key, name, _)| format!("it.{key} != {}", string(name)));
            let path = match tests.reduce(|all, test| format!("{all} and {test}")) {
                Some(test) => format!("[for it in itemsOf {} if {test}: it]", place.path),
                None => format!("itemsOf {}", place.path),
            };
            shapes.insert(gap, Skeleton::Repeated(self.repeat(items, place.at_item(path, None))));
        }
        Skeleton::List(shapes)
    }
}

/// Whether the rare entries of maps are things of one sort under names, as jobs or settings are, and not rare fields.
fn are_named_by_key(items: &[SampleValue<'_>], maps: usize, common_keys: usize) -> bool {
    let fields = items.iter().filter_map(|item| item.value.as_object()).flat_map(|map| map.keys());
    let are_alike = commonest(fields).is_some_and(|(_, sharers)| 3 * sharers >= 2 * items.len());
    let are_settings = items.iter().all(|item| !item.value.is_object()) && 2 * items.len() >= maps * common_keys;
    let rows = tally(items.iter().map(|item| item.row)).len();
    rows > 1 && 2 * rows >= maps && (are_alike || are_settings)
}

/// The name of the option whose value is at `index` of a command line: `--port=80`, or `80` after `--port`.
fn option_at(words: &[Json], index: usize) -> Option<String> {
    let option = |index: usize| words.get(index)?.as_str()?.strip_prefix("--");
    let own = option(index).and_then(|option| Some(option.split_once('=')?.0));
    label(own.or_else(|| option(index.checked_sub(1)?).filter(|option| !option.contains('=')))?)
}

fn identity(item: &Json) -> Option<(&'static str, &str)> {
    ITEM_KEYS.into_iter().find_map(|key| Some((key, item[key].as_str().filter(|it| *it != super::secrets::STAND_IN)?)))
}

type Identified<'s> = Vec<(Option<Identity<'s>>, &'s Json)>;

fn identify<'s>(items: &'s [Json], identity: impl Fn(&'s Json) -> Option<(&'static str, &'s str)>) -> Identified<'s> {
    let mut seen = foldhash::HashMap::<_, usize>::default();
    let mut ranked = |(key, name)| (key, name, *seen.entry((key, name)).and_modify(|rank| *rank += 1).or_default());
    items.iter().map(|item| (identity(item).map(&mut ranked), item)).collect()
}

/// The identities that enough rows have, in the order of the rows.
fn slots<'s>(rows: &[Identified<'s>], is_enough: impl Fn(usize) -> bool) -> Vec<Identity<'s>> {
    let counts = tally(rows.iter().flatten().filter_map(|(identity, _)| *identity));
    let kept: foldhash::HashSet<_> = counts.into_iter().filter(|it| is_enough(it.1)).map(|it| it.0).collect();
    in_order(rows.iter().map(|row| row.iter().filter_map(|(identity, _)| identity.filter(|it| kept.contains(it)))))
}

fn pick<'s>(rows: &[Identified<'s>], slot: Identity<'s>) -> Cells<'s> {
    rows.iter().map(|row| row.iter().find(|(identity, _)| *identity == Some(slot)).map(|(_, item)| *item)).collect()
}

/// Each distinct item once, after the one that it follows where it is first seen.
fn in_order<T: PartialEq>(rows: impl Iterator<Item = impl Iterator<Item = T>>) -> Vec<T> {
    let mut all = Vec::new();
    for row in rows {
        let mut next = 0;
        for item in row {
            let known = if all.get(next) == Some(&item) { Some(next) } else { all.iter().position(|it| *it == item) };
            if known.is_none() {
                all.insert(next, item);
            }
            next = known.unwrap_or(next) + 1;
        }
    }
    all
}
