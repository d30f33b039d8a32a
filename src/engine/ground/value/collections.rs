//! Lists and maps, which are shared until one holder changes them.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::{Buffer, Mark, Text, Value};
use crate::engine::ground::bytes::is_same;
use crate::engine::ground::diagnostic::{Code, Fallible, Problem};
use crate::engine::ground::limits::{Budget, Lease};

/// How deep values may nest. Printing, comparing and dropping all recurse.
const MAX_DEPTH: u32 = 512;

/// The most entries that a map keeps in a sorted vector, which costs a fraction of a tree node.
const FEW_ENTRIES: usize = 32;

const ENTRY_BYTES: usize = size_of::<(Key<'_>, Value<'_>)>();

/// Raises `depth` to cover an item that has `below` levels in it.
#[inline]
fn deepen(depth: &mut u32, below: u32) -> Fallible<()> {
    *depth = (*depth).max(below.saturating_add(1));
    if *depth > MAX_DEPTH { Err(too_deep()) } else { Ok(()) }
}

#[cold]
fn too_deep() -> Problem {
    Problem::new(Code::Nesting, format!("lists and maps are nested more than {MAX_DEPTH} deep"))
}

pub(crate) struct List<'a> {
    items: VecDeque<Value<'a>>,
    depth: u32,
    lease: Lease<'a>,
}

impl<'a> List<'a> {
    pub fn with_capacity(capacity: usize, budget: &'a Budget<'a>) -> Fallible<Self> {
        let mut lease = Lease::new(budget);
        lease.grow(size_of::<Self>() + capacity * size_of::<Value<'_>>())?;
        Ok(Self { items: VecDeque::with_capacity(capacity), depth: 1, lease })
    }

    pub fn collect(
        items: impl IntoIterator<Item = Fallible<Value<'a>>>,
        budget: &'a Budget<'a>,
    ) -> Fallible<Value<'a>> {
        let items = items.into_iter();
        let mut list = Self::with_capacity(items.size_hint().0, budget)?;
        for item in items {
            budget.step()?;
            list.push_back(item?)?;
        }
        Ok(list.into())
    }

    /// The list behind `shared`, copied first if anything else holds it.
    #[inline(always)]
    pub fn make_mut(shared: &mut Rc<Self>) -> Fallible<&mut Self> {
        make_mut(shared, |list| {
            let mut copy = Self::with_capacity(list.len(), list.lease.budget())?;
            copy.items.extend(list.iter().cloned());
            Ok(Self { depth: list.depth, ..copy })
        })
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub(super) fn depth(&self) -> u32 {
        self.depth
    }

    pub fn iter(&self) -> std::collections::vec_deque::Iter<'_, Value<'a>> {
        self.items.iter()
    }

    pub fn get(&self, index: usize) -> Option<&Value<'a>> {
        self.items.get(index)
    }

    /// A step as an index, if it is an int or a string that spells one.
    pub fn spelled_index(step: &Value<'_>) -> Option<i64> {
        match step {
            Value::Int(int) => Some(*int),
            Value::Text(text) if !text.as_str().starts_with('+') => text.as_str().parse().ok(),
            _ => None,
        }
    }

    /// The item that a step names. A negative index counts from the end.
    pub fn index_of(&self, step: &Value<'_>) -> Option<usize> {
        let index = Self::spelled_index(step)?;
        let distance = usize::try_from(index.unsigned_abs()).ok()?;
        if index < 0 { self.len().checked_sub(distance) } else { (distance < self.len()).then_some(distance) }
    }

    /// An item that is about to hold `incoming`, `steps` steps further down.
    pub fn item_mut(&mut self, index: usize, incoming: &Value<'_>, steps: usize) -> Fallible<&mut Value<'a>> {
        deepen(&mut self.depth, incoming.depth().saturating_add(steps as u32))?;
        Ok(&mut self.items[index])
    }

    #[inline(always)]
    pub fn push_back(&mut self, item: Value<'a>) -> Fallible<()> {
        self.make_room(&item).map(|()| self.items.push_back(item))
    }

    pub fn push_front(&mut self, item: Value<'a>) -> Fallible<()> {
        self.make_room(&item).map(|()| self.items.push_front(item))
    }

    pub fn remove(&mut self, index: usize) {
        self.lease.budget().spend_on_bytes(index.min(self.len() - index) * size_of::<Value<'_>>());
        self.items.remove(index);
    }

    #[inline(always)]
    fn make_room(&mut self, item: &Value<'_>) -> Fallible<()> {
        if self.len() == self.items.capacity() {
            let capacity = self.lease.grow_capacity(self.len(), self.len() + 1, size_of::<Value<'_>>())?;
            self.items.reserve_exact(capacity - self.len());
        }
        deepen(&mut self.depth, item.depth())
    }
}

impl<'a> From<List<'a>> for Value<'a> {
    fn from(list: List<'a>) -> Self {
        Self::List(Rc::new(list))
    }
}

#[inline(always)]
fn make_mut<T>(shared: &mut Rc<T>, copy: impl FnOnce(&T) -> Fallible<T>) -> Fallible<&mut T> {
    if Rc::strong_count(shared) > 1 {
        std::hint::cold_path();
        *shared = Rc::new(copy(shared)?);
    }
    Rc::get_mut(shared).ok_or_else(|| super::run_error("a value is still shared after it was copied"))
}

/// A string without its marks.
#[derive(Clone)]
pub(crate) enum Key<'a> {
    Borrowed(&'a str),
    Owned(Rc<Buffer<'a>>),
}

impl<'a> Key<'a> {
    /// The printed form of `value`.
    #[inline(always)]
    pub fn of(value: &Value<'a>, budget: &'a Budget<'a>) -> Fallible<Self> {
        match value {
            Value::Text(Text::Borrowed(text, _)) => Ok(Self::Borrowed(text)),
            other => other.clone().into_text(budget).map(Self::from),
        }
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        match self {
            Self::Borrowed(text) => text,
            Self::Owned(buffer) => buffer.as_str(),
        }
    }

    /// A key that is read back counts as script text, whoever wrote it.
    pub fn to_value(&self, budget: &'a Budget<'a>) -> Fallible<Value<'a>> {
        Ok(Value::Text(match self {
            Self::Borrowed(text) => Text::script(text),
            Self::Owned(buffer) => Text::copy_of(buffer.as_str(), Mark::Script, budget)?,
        }))
    }
}

impl<'a> From<Text<'a>> for Key<'a> {
    fn from(text: Text<'a>) -> Self {
        match text {
            Text::Borrowed(text, _) => Self::Borrowed(text),
            Text::Owned(buffer) => Self::Owned(buffer),
        }
    }
}

impl Borrow<str> for Key<'_> {
    fn borrow(&self) -> &str {
        self.as_str()
    }
}

impl Ord for Key<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Key<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Key<'_> {}

/// Entries in the byte order of their keys.
pub(crate) struct Map<'a> {
    entries: Entries<'a>,
    depth: u32,
    lease: Lease<'a>,
}

#[derive(Clone)]
enum Entries<'a> {
    Few(Vec<(Key<'a>, Value<'a>)>),
    #[expect(clippy::box_collection, reason = "keeps the many small maps a word smaller")]
    Many(Box<BTreeMap<Key<'a>, Value<'a>>>),
}

/// A loop, since `Iterator::position` is not inlined here and its call costs more than the search.
#[inline(always)]
fn position(entries: &[(Key<'_>, Value<'_>)], key: &str) -> Option<usize> {
    for (index, (known, _)) in entries.iter().enumerate() {
        if is_same(known.as_str().as_bytes(), key.as_bytes()) {
            return Some(index);
        }
    }
    None
}

impl<'a> Entries<'a> {
    /// A vector is known not to have the key.
    fn find_or_add(&mut self, key: Key<'a>) -> &mut Value<'a> {
        match self {
            Self::Few(entries) => {
                let index = entries.partition_point(|(known, _)| *known < key);
                &mut entries.insert_mut(index, (key, Value::Nil)).1
            }
            Self::Many(entries) => entries.entry(key).or_default(),
        }
    }
}

impl<'a> Map<'a> {
    pub fn with_capacity(capacity: usize, budget: &'a Budget<'a>) -> Fallible<Self> {
        let mut lease = Lease::new(budget);
        lease.grow(Self::footprint(capacity))?;
        Ok(Self { entries: Entries::Few(Vec::with_capacity(capacity.min(FEW_ENTRIES))), depth: 1, lease })
    }

    /// A map whose keys are known to rise, with the value that each one's index gives.
    #[inline(always)]
    pub fn of_sorted(
        keys: impl ExactSizeIterator<Item = &'a str>,
        mut value: impl FnMut(usize) -> Fallible<Value<'a>>,
        budget: &'a Budget<'a>,
    ) -> Fallible<Self> {
        let (mut lease, mut depth) = (Lease::new(budget), 1);
        lease.grow(Self::footprint(keys.len()))?;
        let mut sorted: Vec<_> = keys.map(|key| (Key::Borrowed(key), Value::Nil)).collect();
        for (index, (_, place)) in sorted.iter_mut().enumerate() {
            *place = value(index)?;
            deepen(&mut depth, place.depth())?;
        }
        let entries = if sorted.len() > FEW_ENTRIES {
            Entries::Many(Box::new(sorted.into_iter().collect()))
        } else {
            Entries::Few(sorted)
        };
        Ok(Self { entries, depth, lease })
    }

    /// Vectors and tree nodes are both about half full at worst.
    fn footprint(entries: usize) -> usize {
        size_of::<Self>() + entries * ENTRY_BYTES * 2
    }

    /// The map behind `shared`, copied first if anything else holds it.
    #[inline(always)]
    pub fn make_mut(shared: &mut Rc<Self>) -> Fallible<&mut Self> {
        make_mut(shared, |map| {
            let mut lease = Lease::new(map.lease.budget());
            lease.grow(Self::footprint(map.len()))?;
            Ok(Self { entries: map.entries.clone(), depth: map.depth, lease })
        })
    }

    pub fn len(&self) -> usize {
        match &self.entries {
            Entries::Few(entries) => entries.len(),
            Entries::Many(entries) => entries.len(),
        }
    }

    pub(super) fn depth(&self) -> u32 {
        self.depth
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Key<'a>, &Value<'a>)> {
        let (few, many) = match &self.entries {
            Entries::Few(entries) => (entries.as_slice(), None),
            Entries::Many(entries) => (&[][..], Some(entries.iter())),
        };
        few.iter().map(|(key, value)| (key, value)).chain(many.into_iter().flatten())
    }

    #[inline(always)]
    pub fn get(&self, key: &str) -> Option<&Value<'a>> {
        self.lease.budget().spend_on_bytes(key.len());
        match &self.entries {
            Entries::Few(entries) => position(entries, key).map(|index| &entries[index].1),
            Entries::Many(entries) => entries.get(key),
        }
    }

    pub fn insert(&mut self, key: Key<'a>, value: Value<'a>) -> Fallible<()> {
        let entry = self.entry_mut(key, &value, 0)?;
        *entry = value;
        Ok(())
    }

    /// An entry, nil if it is new, that is about to hold `incoming`, `steps` steps further down.
    #[inline(always)]
    pub fn entry_mut(&mut self, key: Key<'a>, incoming: &Value<'_>, steps: usize) -> Fallible<&mut Value<'a>> {
        deepen(&mut self.depth, incoming.depth().saturating_add(steps as u32))?;
        self.lease.budget().spend_on_bytes(key.as_str().len());
        let known = if let Entries::Few(entries) = &self.entries { position(entries, key.as_str()) } else { None };
        if known.is_none() {
            self.make_room()?;
        }
        Ok(match (&mut self.entries, known) {
            (Entries::Few(entries), Some(index)) => &mut entries[index].1,
            (entries, _) => entries.find_or_add(key),
        })
    }

    fn make_room(&mut self) -> Fallible<()> {
        if let Entries::Few(entries) = &mut self.entries
            && entries.len() == FEW_ENTRIES
        {
            self.entries = Entries::Many(Box::new(entries.drain(..).collect()));
        }
        self.lease.cover(Self::footprint(self.len() + 1))
    }

    pub fn remove(&mut self, key: &str) {
        match &mut self.entries {
            Entries::Few(entries) => entries.retain(|(known, _)| known.as_str() != key),
            Entries::Many(entries) => drop(entries.remove(key)),
        }
    }
}

impl<'a> From<Map<'a>> for Value<'a> {
    #[inline(always)]
    fn from(map: Map<'a>) -> Self {
        Self::Map(Rc::new(map))
    }
}
