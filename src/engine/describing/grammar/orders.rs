//! Items that may come in any order, each at most once: options and flags, and the sections of a block.

use foldhash::HashMap;

use super::GrammarFormat;
use super::expr::{Expr, Level};

/// The most items that an intersection arranges. Its size grows with their square.
const MOST_IN_INTERSECTION: usize = 32;

pub(super) struct Orders {
    name: String,
    level: Level,
    /// Each item, and whether it must be there.
    items: Vec<(Expr, bool)>,
    /// The most items for which each set of those that are left gets a rule. Their number doubles with each item.
    most_in_rules: usize,
    may_intersect: bool,
    known: HashMap<Vec<usize>, Expr>,
    /// Whether there were too many items to keep one from coming twice.
    pub is_loose: bool,
    /// How many places the items have been given so far.
    pub parts: usize,
}

impl Orders {
    pub fn new(name: String, level: Level, items: Vec<(Expr, bool)>, format: GrammarFormat) -> Self {
        let may_intersect = format == GrammarFormat::Lark && level == Level::Token;
        let most_in_rules = if may_intersect { 5 } else { 8 };
        Self { name, level, items, most_in_rules, may_intersect, known: HashMap::default(), is_loose: false, parts: 0 }
    }

    /// The orders of the items whose indices are `left`.
    pub fn of(&mut self, left: Vec<usize>) -> Expr {
        if let Some(known) = self.known.get(&left) {
            return known.clone();
        }
        let others = |index: usize| left.iter().copied().filter(move |&other| other != index);
        let orders = if left.len() <= self.most_in_rules {
            let may_end = left.iter().all(|&index| !self.items[index].1);
            let each: Vec<_> =
                left.iter().map(|&index| self.items[index].0.clone().then(&self.of(others(index).collect()))).collect();
            Expr::choice(each.into_iter().chain(may_end.then(Expr::empty)))
        } else if self.may_intersect && left.len() <= MOST_IN_INTERSECTION {
            let once = |&index: &usize| {
                let (item, is_required) = &self.items[index];
                let rest = self.any_of(others(index)).named(&self.name, self.level);
                let here = item.then(&rest);
                rest.then(&if *is_required { here } else { here.optional() })
            };
            Expr::intersection(left.iter().map(once).collect())
        } else {
            self.is_loose = true;
            self.any_of(left.iter().copied())
        };
        let orders = orders.named(&self.name, self.level);
        self.parts += left.len();
        self.known.insert(left, orders.clone());
        orders
    }

    fn any_of(&self, indices: impl Iterator<Item = usize>) -> Expr {
        Expr::choice(indices.map(|index| self.items[index].0.clone())).any_number()
    }
}
