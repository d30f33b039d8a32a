//! Works out what each derived node may be. Values can flow in circles through the context, so this goes round until
//! nothing changes.

use super::{Bounded, Collection, ContextRead, EMPTY, Graph, Node, NodeId, PLAIN, Rule, Test};
use crate::engine::describing::analysis::chars::Chars;
use crate::engine::describing::analysis::piece::{Effect, Piece};

/// A literal or a piece that is part of a text.
pub(in crate::engine::describing::analysis) struct Leaf {
    node: NodeId,
    pub piece: Piece,
    /// Whether it is all of that text.
    is_whole: bool,
}

impl<'p> Graph<'p> {
    pub(super) fn solve(&mut self) -> Bounded<()> {
        // Helpers that give text never give a collection, so steps can be settled first.
        for is_text in [false, true] {
            let derived = self.nodes.iter().enumerate().filter_map(|(node, content)| match *content {
                Node::Derived { rule, of, .. } if matches!(rule, Rule::Apply(_)) == is_text => Some((node, rule, of)),
                _ => None,
            });
            let mut derived: Vec<_> = derived.collect();
            self.unsettled = vec![false; self.nodes.len()];
            derived.iter().for_each(|&(node, ..)| self.unsettled[node] = true);
            let mut has_changed = true;
            while std::mem::take(&mut has_changed) {
                for &(node, rule, of) in &derived {
                    let mut found = self.members(rule, of)?;
                    self.unsettled[node] = self.met_unsettled;
                    self.fuel.spend(found.len())?;
                    found.sort_unstable();
                    found.dedup();
                    if let Node::Derived { members, .. } = &mut self.nodes[node] {
                        has_changed |= *members != found;
                        *members = found;
                    }
                }
                derived.retain(|&(node, ..)| self.unsettled[node]);
            }
        }
        Ok(())
    }

    fn members(&mut self, rule: Rule<'p>, of: NodeId) -> Bounded<Vec<NodeId>> {
        match rule {
            Rule::Step(key) => self.stepped(of, key),
            Rule::Keys => self.keys(of),
            Rule::Filter(field, test) => self.filtered(of, field, test),
            Rule::Apply(effect) => self.applied(of, effect),
        }
    }

    fn stepped(&mut self, of: NodeId, key: Option<&'p str>) -> Bounded<Vec<NodeId>> {
        let mut found = Vec::from_iter(key.map(|_| EMPTY));
        for node in self.alternatives(of)? {
            let Node::Collection(collection) = &self.nodes[node] else { continue };
            self.call_reads.extend(collection.call.map(|function| (function, key)));
            match key {
                Some(name) => found.extend(collection.field(name).into_iter().chain(collection.others)),
                None => found.extend(collection.values()),
            }
        }
        Ok(found)
    }

    fn keys(&mut self, of: NodeId) -> Bounded<Vec<NodeId>> {
        let (mut found, mut chars) = (vec![PLAIN], Chars::NONE);
        for node in self.alternatives(of)? {
            let Node::Collection(collection) = &self.nodes[node] else { continue };
            self.fuel.spend(collection.fields.len())?;
            found.extend(collection.computed_keys);
            chars = chars.with(collection.fields.iter().map(|(name, _)| Chars::of(name)).collect());
        }
        found.push(self.piece(Piece { is_marked: true, ..Piece::of_library(chars) }));
        Ok(found)
    }

    fn filtered(&mut self, of: NodeId, field: &str, test: Test<'_>) -> Bounded<Vec<NodeId>> {
        let mut found = self.alternatives(of)?;
        let may_pass = |collection: &Collection<'_>| match (collection.field(field), test) {
            _ if collection.others.is_some() => true,
            (None, test) => matches!(test, Test::Differs(_)),
            (Some(_), Test::IsPresent) => true,
            (Some(value), Test::Equals(text)) => self.literal_text(value).is_none_or(|value| value == text),
            (Some(value), Test::Differs(text)) => self.literal_text(value) != Some(text),
        };
        // A map in the context is the stored map and the changes to it together, so neither can be tested alone.
        if !found.iter().any(|&node| self.as_collection(node).is_some_and(|collection| collection.is_cell)) {
            found.retain(|&node| self.as_collection(node).is_none_or(may_pass));
        }
        Ok(found)
    }

    fn applied(&mut self, of: NodeId, effect: Effect) -> Bounded<Vec<NodeId>> {
        let may_drop_all = matches!(effect, Effect::Rewrite { keep, .. } if keep != Chars::ALL);
        let mut found = Vec::from_iter(may_drop_all.then_some(EMPTY));
        let mut literals = matches!(effect, Effect::Quote(_)).then_some(Chars::NONE);
        let mut pieces = Vec::new();
        for leaf in self.leaves(of)? {
            match self.nodes[leaf.node] {
                // No language's quotes or tags are told apart by their case.
                Node::Literal(_) if leaf.is_whole && effect == Effect::Recase => found.push(leaf.node),
                Node::Literal(_) => literals = Some(literals.unwrap_or_default().with(leaf.piece.chars)),
                _ => pieces.extend(leaf.piece.after(effect, leaf.is_whole)),
            }
        }
        pieces.extend(literals.into_iter().flat_map(|chars| Piece::of_library(chars).after(effect, false)));
        found.extend(pieces.into_iter().flatten().map(|piece| self.piece(piece)));
        Ok(found)
    }

    fn as_collection(&self, node: NodeId) -> Option<&Collection<'p>> {
        match &self.nodes[node] {
            Node::Collection(collection) => Some(collection),
            _ => None,
        }
    }

    /// The keys that are written beside one that is read, if nothing ever writes that one.
    pub fn keys_written_instead(&mut self, read: &ContextRead<'p>) -> Bounded<Option<Vec<&'p str>>> {
        let alternatives = self.alternatives(read.subject)?;
        let maps: Vec<_> = alternatives.into_iter().filter_map(|node| self.as_collection(node)).collect();
        if maps.is_empty() || maps.iter().any(|map| map.others.is_some() || map.field(read.key).is_some()) {
            return Ok(None);
        }
        let keys: Vec<_> = maps.iter().flat_map(|map| &map.fields).map(|(name, _)| *name).collect();
        self.fuel.spend(keys.len())?;
        Ok(Some(keys))
    }

    fn start_walk(&mut self) {
        self.walks += 1;
        self.met_unsettled = false;
        self.visits.resize(self.nodes.len(), (0, 0));
    }

    fn is_first_visit(&mut self, node: NodeId, way: u8) -> bool {
        self.met_unsettled |= self.unsettled.get(node) == Some(&true);
        let (walk, ways) = self.visits[node];
        let ways = if walk == self.walks { ways } else { 0 };
        self.visits[node] = (self.walks, ways | 1 << way);
        ways & 1 << way == 0
    }

    /// The texts and collections that a value may be.
    fn alternatives(&mut self, of: NodeId) -> Bounded<Vec<NodeId>> {
        self.start_walk();
        let (mut pending, mut found) = (vec![of], Vec::new());
        while let Some(node) = pending.pop() {
            self.fuel.spend(1)?;
            if !self.is_first_visit(node, 0) {
                continue;
            }
            match &self.nodes[node] {
                Node::Derived { rule: Rule::Apply(_), .. } => found.push(node),
                Node::Choice(members) | Node::Derived { members, .. } => pending.extend(members),
                _ => found.push(node),
            }
        }
        Ok(found)
    }

    /// Everything that a value's printed form is made of, in no order.
    pub fn leaves(&mut self, of: NodeId) -> Bounded<Vec<Leaf>> {
        #[derive(Clone, Copy, PartialEq)]
        enum Marks {
            Kept,
            Escaped,
            Cleared,
        }
        self.start_walk();
        let (mut pending, mut found) = (vec![(of, true, Marks::Kept)], Vec::new());
        while let Some((node, is_whole, marks)) = pending.pop() {
            self.fuel.spend(1)?;
            if !self.is_first_visit(node, marks as u8 * 2 + u8::from(is_whole)) {
                continue;
            }
            let part = |&node: &NodeId| (node, false, marks);
            match &self.nodes[node] {
                Node::Literal(text) => {
                    self.fuel.spend(text.len() / 16)?;
                    found.push(Leaf { node, piece: Piece::of_library(Chars::of(text)), is_whole });
                }
                Node::Piece(piece) => {
                    let piece = match marks {
                        Marks::Kept => *piece,
                        Marks::Escaped => piece.auto_escaped(),
                        Marks::Cleared => Piece { is_marked: false, ..*piece },
                    };
                    found.push(Leaf { node, piece, is_whole });
                }
                Node::Sequence(parts) => pending.extend(parts.iter().map(part)),
                Node::Repeat(inner) | Node::Indent(_, inner) => pending.push(part(inner)),
                Node::Choice(members) | Node::Derived { members, .. } => {
                    pending.extend(members.iter().map(|&member| (member, is_whole, marks)));
                }
                Node::Hole { escapes, of, .. } => {
                    pending.push((*of, is_whole, if *escapes { Marks::Escaped } else { marks }))
                }
                Node::Safe(inner) => pending.push((*inner, is_whole, Marks::Cleared)),
                Node::Collection(collection) => {
                    self.call_reads.extend(collection.call.map(|function| (function, None)));
                    pending.extend(collection.values().chain(collection.computed_keys).map(|node| part(&node)));
                }
            }
        }
        Ok(found)
    }
}
