//! Maps. Bodies see their entries in the byte order of the keys, and documents in the order given.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::rc::Rc;

use either::Either;
use smallvec::SmallVec;

use super::collections::{deepen, make_mut};
use super::wording::Wording;
use super::{Key, Layout, Value};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Budget, Lease};

/// The most entries that a map keeps in a vector, which costs a fraction of a tree node.
const FEW_ENTRIES: usize = 32;

/// The statement of a script that put something in a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Origin(NonZeroU32);

impl Origin {
    pub fn at(offset: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(offset as u32))
    }

    /// Where the statement starts.
    pub fn offset(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// What a map holds under one key.
#[derive(Clone, Default)]
pub(crate) struct Field<'a> {
    pub value: Value<'a>,
    pub origin: Cell<Option<Origin>>,
    /// Whether a map literal computed nil for it. It then only holds a place, and is no part of a document.
    is_left_out: bool,
}

pub(crate) struct Map<'a> {
    entries: Entries<'a>,
    depth: u32,
    pub layout: Layout,
    /// Whether a script chose its keys, in a library that is sealed against that.
    pub is_sealed: bool,
    /// Whether the paths of `set` start here, in the block of its origin.
    pub is_own: Cell<bool>,
    pub origin: Cell<Option<Origin>>,
    /// What the paths of `set` call it.
    pub part: Option<Box<Key<'a>>>,
    pub(super) wording: Option<Rc<Wording<'a>>>,
    lease: Lease<'a>,
}

#[derive(Clone)]
enum Entries<'a> {
    /// In the order given.
    Few(Vec<(Key<'a>, Field<'a>)>),
    Many(Box<SortedFields<'a>>),
}

/// Sorted, so that a loop needs no sorting and a removal shifts nothing.
#[derive(Clone)]
struct SortedFields<'a> {
    /// Each with its rank in the order given.
    fields: BTreeMap<Key<'a>, (usize, Field<'a>)>,
    next_rank: usize,
}

/// A loop, since `Iterator::position` is not inlined here and its call costs more than the search.
#[inline(always)]
fn position(entries: &[(Key<'_>, Field<'_>)], key: &str) -> Option<usize> {
    for (index, (known, _)) in entries.iter().enumerate() {
        if known.as_str() == key {
            return Some(index);
        }
    }
    None
}

impl<'a> Entries<'a> {
    /// A vector is known not to have the key.
    #[inline(always)]
    fn find_or_add(&mut self, key: Key<'a>) -> &mut Field<'a> {
        match self {
            Self::Few(entries) => &mut entries.push_mut((key, Field::default())).1,
            Self::Many(tree) => {
                tree.next_rank += 1;
                &mut tree.fields.entry(key).or_insert((tree.next_rank, Field::default())).1
            }
        }
    }
}

impl<'a> Map<'a> {
    #[inline]
    pub fn with_capacity(capacity: usize, budget: &'a Budget<'a>) -> Fallible<Self> {
        let mut lease = Lease::new(budget);
        lease.grow(Self::footprint(capacity))?;
        let entries = Entries::Few(Vec::with_capacity(capacity.min(FEW_ENTRIES)));
        let (layout, is_own, origin, part) = Default::default();
        Ok(Self { entries, depth: 1, layout, is_sealed: false, is_own, origin, part, wording: None, lease })
    }

    /// A map with these entries, of which a document leaves out those that are nil.
    pub fn of<const N: usize>(entries: [(&'a str, Value<'a>); N], budget: &'a Budget<'a>) -> Fallible<Value<'a>> {
        let mut map = Self::with_capacity(N, budget)?;
        for (key, value) in entries {
            map.put(Key::Borrowed(key), Field::optional(value))?;
        }
        Ok(map.into())
    }

    /// Vectors and tree nodes are both about two thirds full.
    fn footprint(entries: usize) -> usize {
        size_of::<Self>() + entries * size_of::<(Key<'_>, Field<'_>)>() * 3 / 2
    }

    /// The map behind `shared`, copied first if anything else holds it.
    #[inline(always)]
    pub fn make_mut(shared: &mut Rc<Self>) -> Fallible<&mut Self> {
        let map = make_mut(shared, |map| {
            let mut lease = Lease::new(map.lease.budget());
            lease.grow(Self::footprint(map.len()))?;
            let (is_own, origin, part) = (map.is_own.clone(), map.origin.clone(), map.part.clone());
            Ok(Self {
                entries: map.entries.clone(),
                depth: map.depth,
                layout: map.layout,
                is_sealed: map.is_sealed,
                is_own,
                origin,
                part,
                wording: None,
                lease,
            })
        })?;
        map.wording = None;
        Ok(map)
    }

    pub fn len(&self) -> usize {
        match &self.entries {
            Entries::Few(entries) => entries.len(),
            Entries::Many(tree) => tree.fields.len(),
        }
    }

    pub(super) fn depth(&self) -> u32 {
        self.depth
    }

    /// Every entry, in the byte order of the keys.
    pub fn iter(&self) -> impl Iterator<Item = (&Key<'a>, &Value<'a>)> {
        match &self.entries {
            Entries::Few(entries) => {
                let mut sorted: SmallVec<[_; 8]> = entries.iter().collect();
                sorted.sort_unstable_by_key(|(key, _)| key);
                Either::Left(sorted.into_iter().map(|(key, field)| (key, &field.value)))
            }
            Entries::Many(tree) => Either::Right(tree.fields.iter().map(|(key, (_, field))| (key, &field.value))),
        }
    }

    /// The entries that a document has, in the order given.
    #[inline(always)]
    pub fn in_order(&self) -> impl Iterator<Item = (&Key<'a>, &Field<'a>)> {
        self.places().filter(|(_, field)| !field.is_left_out)
    }

    /// Every entry, in the order given.
    #[inline(always)]
    pub fn places(&self) -> impl Iterator<Item = (&Key<'a>, &Field<'a>)> {
        match &self.entries {
            Entries::Few(entries) => Either::Left(entries.iter().map(|(key, field)| (key, field))),
            Entries::Many(tree) => Either::Right(tree.by_rank().into_iter().map(|(key, (_, field))| (key, field))),
        }
    }

    /// Every value, in no fixed order.
    #[inline(always)]
    pub(super) fn values(&self) -> impl Iterator<Item = &Value<'a>> {
        match &self.entries {
            Entries::Few(entries) => Either::Left(entries.iter().map(|(_, field)| &field.value)),
            Entries::Many(tree) => Either::Right(tree.fields.values().map(|(_, field)| &field.value)),
        }
    }

    /// Whether a document shows it as `{}`.
    pub fn is_blank(&self) -> bool {
        match &self.entries {
            Entries::Few(entries) => entries.iter().all(|(_, field)| field.is_left_out),
            Entries::Many(tree) => tree.fields.values().all(|(_, field)| field.is_left_out),
        }
    }

    #[inline(always)]
    pub fn get(&self, key: &str) -> Option<&Value<'a>> {
        self.place(key).map(|field| &field.value)
    }

    /// An entry that a document has.
    #[inline]
    pub fn field(&self, key: &str) -> Option<&Field<'a>> {
        self.place(key).filter(|field| !field.is_left_out)
    }

    /// An entry, also if a document leaves it out.
    #[inline(always)]
    pub fn place(&self, key: &str) -> Option<&Field<'a>> {
        self.lease.budget().spend_on_bytes(key.len());
        match &self.entries {
            Entries::Few(entries) => position(entries, key).map(|index| &entries[index].1),
            Entries::Many(tree) => tree.fields.get(key).map(|(_, field)| field),
        }
    }

    #[inline]
    pub fn insert(&mut self, key: Key<'a>, value: Value<'a>) -> Fallible<()> {
        self.put(key, Field { value, ..Field::default() })
    }

    #[inline]
    pub fn put(&mut self, key: Key<'a>, field: Field<'a>) -> Fallible<()> {
        let place = self.field_mut(key, &field.value, 0)?;
        *place = field;
        Ok(())
    }

    /// An entry, nil if it is new, that is about to hold `incoming`, `steps` steps further down.
    #[inline(always)]
    pub fn entry_mut(&mut self, key: Key<'a>, incoming: &Value<'_>, steps: usize) -> Fallible<&mut Value<'a>> {
        let field = self.field_mut(key, incoming, steps)?;
        field.origin.set(None);
        Ok(&mut field.value)
    }

    /// Like [`entry_mut`](Self::entry_mut), but the entry keeps its origin.
    #[inline(always)]
    pub fn field_mut(&mut self, key: Key<'a>, incoming: &Value<'_>, steps: usize) -> Fallible<&mut Field<'a>> {
        deepen(&mut self.depth, incoming.depth().saturating_add(steps as u32))?;
        self.lease.budget().spend_on_bytes(key.as_str().len());
        let known = if let Entries::Few(entries) = &self.entries { position(entries, key.as_str()) } else { None };
        if known.is_none() {
            self.make_room()?;
        }
        let field = match (&mut self.entries, known) {
            (Entries::Few(entries), Some(index)) => &mut entries[index].1,
            (entries, _) => entries.find_or_add(key),
        };
        field.is_left_out = false;
        Ok(field)
    }

    #[inline]
    fn make_room(&mut self) -> Fallible<()> {
        if let Entries::Few(entries) = &mut self.entries
            && entries.len() == FEW_ENTRIES
        {
            let fields = entries.drain(..).enumerate().map(|(rank, (key, field))| (key, (rank, field)));
            let tree = SortedFields { fields: fields.collect(), next_rank: FEW_ENTRIES };
            self.entries = Entries::Many(Box::new(tree));
        }
        self.lease.cover(Self::footprint(self.len() + 1))
    }

    pub fn remove(&mut self, key: &str) {
        match &mut self.entries {
            Entries::Few(entries) => entries.retain(|(known, _)| known.as_str() != key),
            Entries::Many(tree) => drop(tree.fields.remove(key)),
        }
    }
}

impl<'a> SortedFields<'a> {
    fn by_rank(&self) -> Vec<(&Key<'a>, &(usize, Field<'a>))> {
        let mut ranked: Vec<_> = self.fields.iter().collect();
        ranked.sort_unstable_by_key(|(_, (rank, _))| *rank);
        ranked
    }
}

impl<'a> Field<'a> {
    /// An entry that a document leaves out if it is nil.
    #[inline]
    pub fn optional(value: Value<'a>) -> Self {
        Self { is_left_out: matches!(value, Value::Nil), value, origin: Cell::new(None) }
    }

    pub fn is_left_out(&self) -> bool {
        self.is_left_out
    }
}

impl<'a> From<Map<'a>> for Value<'a> {
    #[inline(always)]
    fn from(map: Map<'a>) -> Self {
        Self::Map(Rc::new(map))
    }
}
