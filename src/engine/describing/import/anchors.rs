//! The maps of a draft's documents at which a path can start.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::engine::describing::trial::Trial;
use crate::engine::ground::data::walk::{Flow, visit};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::value::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Anchor<'v> {
    /// The statement whose block takes the line; `None` for the top level.
    pub block: Option<usize>,
    /// The first step of the path, unless it starts at the block's own map.
    pub part: Option<&'v str>,
}

#[derive(Default)]
pub(super) struct Anchors<'v> {
    /// By the address of a map: how a path starts there, and how one names it.
    by_map: HashMap<usize, (Anchor<'v>, Option<Anchor<'v>>)>,
    /// A key that is spelled like one of these needs quotes at the start of a path.
    pub parts: HashSet<&'v str>,
}

fn address(value: &Value<'_>) -> Option<usize> {
    if let Value::Map(map) = value { Some(Rc::as_ptr(map).addr()) } else { None }
}

impl<'v> Anchors<'v> {
    /// If `are_outermost`, only whole documents are anchors.
    pub fn of(trial: &'v Trial<'v>, are_outermost: bool) -> Fallible<Self> {
        let (mut anchors, mut used, mut repeated) = (Self::default(), HashSet::default(), Vec::new());
        for (document, _) in &trial.documents {
            visit(document, &mut Vec::new(), trial.script.budget, &mut |value, steps| {
                let (Value::Map(map), Some(address)) = (value, address(value)) else { return Ok(Flow::Enter) };
                let part = map.part.as_deref().map(|name| name.as_str());
                anchors.parts.extend(part);
                let Some(origin) = map.origin.get().filter(|_| steps.is_empty() || !are_outermost) else {
                    return Ok(Flow::Enter);
                };
                let Some(block) = trial.outward(origin).find(|placed| placed.room.is_some()).map(|it| it.start) else {
                    return Ok(Flow::Enter);
                };
                // A map that stands in two places cannot be changed in just one of them.
                repeated.extend(anchors.by_map.contains_key(&address).then_some(address));
                let mut first = |part| Some(Anchor { block: Some(block), part }).filter(|anchor| used.insert(*anchor));
                let own = (map.is_own.get() && block == origin.offset()).then(|| first(None)).flatten();
                let named = part.and_then(|_| first(part));
                anchors.by_map.extend(own.or(named).map(|anchor| (address, (anchor, named))));
                Ok(Flow::Enter)
            })?;
        }
        repeated.iter().for_each(|address| _ = anchors.by_map.remove(address));
        Ok(anchors)
    }

    pub fn starting_at(&self, value: &Value<'_>) -> Option<Anchor<'v>> {
        Some(self.by_map.get(&address(value)?)?.0)
    }

    pub fn naming(&self, value: &Value<'_>) -> Option<Anchor<'v>> {
        self.by_map.get(&address(value)?)?.1
    }
}
