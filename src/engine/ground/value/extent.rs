//! The size of a value once it is written out. A list that holds another twice shares it, so a value of a few
//! kilobytes can have more items than any run could visit.

use std::rc::Rc;

use foldhash::HashMap;

use super::Value;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::Budget;

const FEW_ITEMS: u64 = 32;

/// The extent of each list and map that may be met again, by its address.
type Extents = HashMap<*const (), Extent>;

#[derive(Clone, Copy)]
struct Extent {
    items: u64,
    /// The least that any notation needs.
    bytes: usize,
}

impl Value<'_> {
    /// Refuses at once a value that is sure to pass a limit while it is written.
    #[inline]
    pub fn check_writable(&self, budget: &Budget<'_>) -> Fallible<()> {
        if self.depth() < 3 {
            return Ok(());
        }
        let Extent { items, bytes } = self.extent(&mut HashMap::default(), budget)?;
        budget.foresee(items, bytes)
    }

    #[inline(always)]
    fn extent(&self, shared: &mut Extents, budget: &Budget<'_>) -> Fallible<Extent> {
        match self {
            Self::List(list) => Extent::of(list, list.iter(), shared, budget),
            Self::Map(map) => Extent::of(map, map.values(), shared, budget),
            Self::Text(text) => Ok(Extent { items: 1, bytes: text.as_str().len() }),
            _ => Ok(Extent { items: 1, bytes: 0 }),
        }
    }
}

impl Extent {
    fn of<'v, 'a: 'v, T>(
        holder: &Rc<T>,
        items: impl Iterator<Item = &'v Value<'a>>,
        shared: &mut Extents,
        budget: &Budget<'_>,
    ) -> Fallible<Self> {
        let address = (Rc::strong_count(holder) > 1).then(|| Rc::as_ptr(holder).cast());
        if let Some(&known) = address.and_then(|address| shared.get(&address)) {
            return Ok(known);
        }
        budget.step()?;
        let mut whole = Self { items: 1, bytes: 0 };
        for item in items {
            let Self { items, bytes } = item.extent(shared, budget)?;
            whole = Self { items: whole.items.saturating_add(items), bytes: whole.bytes.saturating_add(bytes) };
        }
        // A small one is cheaper to count again.
        shared.extend(address.filter(|_| whole.items > FEW_ITEMS).map(|address| (address, whole)));
        Ok(whole)
    }
}
