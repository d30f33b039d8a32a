//! Items that may come in any order, each at most once: options and flags, and the sections of a block.

use foldhash::HashMap;

use super::expr::{Level, Phrase};

/// Each set of items that may still come needs a rule, so their number doubles with each item.
const MOST_ITEMS: usize = 10;

pub(super) struct Orders {
    level: Level,
    /// Each item, and whether it must be there.
    items: Vec<(Phrase, bool)>,
    known: HashMap<Vec<usize>, Phrase>,
    /// Whether there were too many items to keep one from coming twice.
    pub is_loose: bool,
    /// How many places the items have been given so far.
    pub parts: usize,
}

impl Orders {
    pub fn new(level: Level, items: Vec<(Phrase, bool)>) -> Self {
        Self { level, items, known: HashMap::default(), is_loose: false, parts: 0 }
    }

    /// The orders of the items whose indices are `left`.
    pub fn of(&mut self, left: Vec<usize>) -> Phrase {
        if let Some(known) = self.known.get(&left) {
            return known.clone();
        }
        let orders = if left.len() <= MOST_ITEMS {
            let may_end = left.iter().all(|&index| !self.items[index].1);
            let starting_with = |&first: &usize| {
                let rest = self.of(left.iter().copied().filter(|&other| other != first).collect());
                self.items[first].0.then(&rest)
            };
            Phrase::choice(left.iter().map(starting_with).chain(may_end.then(Phrase::empty)))
        } else {
            self.is_loose = true;
            Phrase::choice(left.iter().map(|&index| self.items[index].0.clone())).any_number()
        };
        // There may be a thousand of them, so the name is short.
        let orders = orders.named("o", self.level);
        self.parts += left.len();
        self.known.insert(left, orders.clone());
        orders
    }
}
