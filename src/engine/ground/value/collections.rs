//! Lists and the keys of maps. Lists and maps are shared until one holder changes them.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::collections::VecDeque;
use std::rc::Rc;

use super::wording::Wording;
use super::{Buffer, Mark, Marking, Text, Value};
use crate::engine::ground::diagnostic::{Code, Fallible, Problem};
use crate::engine::ground::limits::{Budget, Lease};

/// How deep values may nest. Printing, comparing and dropping all recurse.
const MAX_DEPTH: u32 = 512;

/// Raises `depth` to cover an item that has `below` levels in it.
#[inline]
pub(super) fn deepen(depth: &mut u32, below: u32) -> Fallible<()> {
    *depth = (*depth).max(below.saturating_add(1));
    if *depth > MAX_DEPTH { Err(too_deep()) } else { Ok(()) }
}

#[cold]
fn too_deep() -> Problem {
    Problem::new(Code::Nesting, format!("lists and maps are nested more than {MAX_DEPTH} deep"))
}

/// How a list or a map is set out in a document.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Layout {
    #[default]
    Block,
    /// On one line.
    Flow,
    /// With an empty line between its entries.
    Spaced,
}

pub(crate) struct List<'a> {
    items: VecDeque<Value<'a>>,
    depth: u32,
    pub layout: Layout,
    pub(super) wording: Option<Rc<Wording<'a>>>,
    lease: Lease<'a>,
}

impl<'a> List<'a> {
    pub fn with_capacity(capacity: usize, budget: &'a Budget<'a>) -> Fallible<Self> {
        let mut lease = Lease::new(budget);
        lease.grow(size_of::<Self>() + capacity * size_of::<Value<'_>>())?;
        Ok(Self { items: VecDeque::with_capacity(capacity), depth: 1, layout: Layout::Block, wording: None, lease })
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
        let list = make_mut(shared, |list| {
            let mut copy = Self::with_capacity(list.len(), list.lease.budget())?;
            copy.items.extend(list.iter().cloned());
            Ok(Self { depth: list.depth, layout: list.layout, ..copy })
        })?;
        list.wording = None;
        Ok(list)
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

    pub fn insert(&mut self, index: usize, item: Value<'a>) -> Fallible<()> {
        self.pay_for_shift(index);
        self.make_room(&item).map(|()| self.items.insert(index, item))
    }

    pub fn remove(&mut self, index: usize) {
        self.pay_for_shift(index);
        self.items.remove(index);
    }

    fn pay_for_shift(&self, index: usize) {
        self.lease.budget().spend_on_bytes(index.min(self.len() - index) * size_of::<Value<'_>>());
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
pub(super) fn make_mut<T>(shared: &mut Rc<T>, copy: impl FnOnce(&T) -> Fallible<T>) -> Fallible<&mut T> {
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

    /// A key that the library wrote is read back as code, which only markup escapes.
    pub fn to_value(&self, budget: &'a Budget<'a>) -> Fallible<Value<'a>> {
        Ok(Value::Text(match self {
            Self::Borrowed(text) if budget.note_origin(text) || text.is_empty() => Text::script(text),
            Self::Borrowed(text) => Text::Borrowed(text, Marking::Code),
            Self::Owned(buffer) => Text::build(budget, |out| {
                Text::Owned(buffer.clone()).each_run(0..buffer.as_str().len(), |run, mark| match mark {
                    Mark::Output => out.push(run, Mark::Code),
                    Mark::Bare | Mark::Checked | Mark::Code => out.push(run, mark),
                    _ => out.push(run, Mark::Script),
                })
            })?,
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
