//! The size of a value once it is written out. A list that holds another twice shares it, so a value of a few
//! kilobytes can have more items than any run could visit.

use std::rc::Rc;

use foldhash::HashMap;

use super::Value;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::Budget;

#[derive(Clone, Copy, Default)]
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

    /// `shared` holds the extent of each list and map that may be met again, by its address.
    fn extent(&self, shared: &mut HashMap<*const (), Extent>, budget: &Budget<'_>) -> Fallible<Extent> {
        let (address, holders) = match self {
            Self::List(list) => (Rc::as_ptr(list).cast(), Rc::strong_count(list)),
            Self::Map(map) => (Rc::as_ptr(map).cast(), Rc::strong_count(map)),
            Self::Text(text) => return Ok(Extent { items: 1, bytes: text.as_str().len() }),
            _ => return Ok(Extent { items: 1, bytes: 0 }),
        };
        if let Some(&known) = shared.get(&address) {
            return Ok(known);
        }
        budget.step()?;
        let mut whole = Extent::default();
        let mut add = |item: &Self| {
            let Extent { items, bytes } = item.extent(shared, budget)?;
            whole = Extent { items: whole.items.saturating_add(items), bytes: whole.bytes.saturating_add(bytes) };
            Ok(())
        };
        match self {
            Self::List(list) => list.iter().try_for_each(&mut add),
            Self::Map(map) => map.iter().try_for_each(|(_, item)| add(item)),
            _ => Fallible::Ok(()),
        }?;
        whole.items = whole.items.saturating_add(1);
        if holders > 1 {
            shared.insert(address, whole);
        }
        Ok(whole)
    }
}
