//! A graph of every value that a library can compute, whatever the script.
//!
//! Text is kept as a grammar of literals and [`Piece`]s, so that the place where each piece lands can be worked out.
//! Conditions are ignored but for tests of a field, and the context holds at all times whatever is ever stored in it.

mod bodies;
mod calls;
mod captures;
mod conditions;
mod helpers;
mod solve;

use foldhash::{HashMap, HashSet};

use super::piece::{Effect, OriginId, Piece};
use crate::engine::ground::source::Span;
use crate::engine::reading::program::{FunctionId, Program};

pub(super) type NodeId = usize;

/// The empty text, and nil.
const EMPTY: NodeId = 0;
/// What follows an `error` statement.
const NEVER: NodeId = 1;
/// A number, a bool or another word that a script cannot shape.
const PLAIN: NodeId = 2;

/// How deep the walks over macros and over the graph may go.
const MAX_DEPTH: usize = 4096;

pub(super) enum Node<'p> {
    Literal(&'p str),
    Piece(Piece),
    Sequence(Vec<NodeId>),
    Choice(Vec<NodeId>),
    /// Any number of times, none included.
    Repeat(NodeId),
    Hole {
        site: Site,
        escapes: bool,
        of: NodeId,
    },
    /// What `safe` hides from the escape mode.
    Safe(NodeId),
    /// Lines after the first are indented by this many blanks.
    Indent(u8, NodeId),
    Collection(Box<Collection<'p>>),
    /// One of `members`, which solving fills in.
    Derived {
        rule: Rule<'p>,
        of: NodeId,
        members: Vec<NodeId>,
    },
}

/// A list or a map.
#[derive(Default)]
pub(super) struct Collection<'p> {
    fields: Vec<(&'p str, NodeId)>,
    /// Where each field is, for a collection that has many.
    index: HashMap<&'p str, usize>,
    /// The items of a list, or the values under keys that are computed.
    others: Option<NodeId>,
    computed_keys: Option<NodeId>,
    /// The function of which it describes a call, in `parent` or `children`.
    call: Option<FunctionId>,
    /// Whether it stands for the changes made to a place in the context.
    is_cell: bool,
}

impl<'p> Collection<'p> {
    const FEW_FIELDS: usize = 16;

    fn field(&self, name: &str) -> Option<NodeId> {
        if self.fields.len() > Self::FEW_FIELDS {
            return self.index.get(name).map(|&at| self.fields[at].1);
        }
        self.fields.iter().find(|(known, _)| *known == name).map(|(_, node)| *node)
    }

    /// The first field of a name wins.
    fn add(&mut self, name: &'p str, node: NodeId) {
        if self.field(name).is_none() {
            self.fields.push((name, node));
        }
        if self.fields.len() > Self::FEW_FIELDS {
            let unindexed = self.fields.iter().enumerate().skip(self.index.len());
            self.index.extend(unindexed.map(|(at, (name, _))| (*name, at)));
        }
    }

    fn values(&self) -> impl Iterator<Item = NodeId> {
        self.fields.iter().map(|(_, node)| *node).chain(self.others)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Rule<'p> {
    /// One field, or any item.
    Step(Option<&'p str>),
    Keys,
    /// The values whose field may pass a test.
    Filter(&'p str, Test<'p>),
    Apply(Effect),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Test<'p> {
    IsPresent,
    Equals(&'p str),
    Differs(&'p str),
}

/// A hole in the library's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Site {
    pub span: Span,
    pub owner: Owner,
    /// Whether the hole is nothing but the name of an `any` capture.
    pub is_bare_any: bool,
    /// Whether the text after it adds to its value, as in `${image}:latest`.
    pub runs_on: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Owner {
    #[default]
    FileTemplate,
    File(usize),
    Function(FunctionId),
    Macro(usize),
}

/// Where text comes from that the library does not choose.
pub(super) struct Origin<'p> {
    /// A capture's name, `body`, or a host call.
    pub name: &'p str,
    /// The function that takes it, and where.
    pub function: Option<(FunctionId, Span)>,
}

/// Something that a run writes.
pub(super) enum Sink {
    Main(NodeId),
    Path(NodeId),
    /// A file's text, and as much of the end of its path as is fixed.
    File {
        text: NodeId,
        path_end: String,
        is_whole_path: bool,
    },
}

/// A step with a literal key on a path that starts at `context`.
pub(super) struct ContextRead<'p> {
    pub span: Span,
    pub owner: Owner,
    pub key: &'p str,
    subject: NodeId,
}

/// The analysis took more steps than the library's size allows.
pub(super) struct TooComplex;

pub(super) type Bounded<T> = Result<T, TooComplex>;

/// The steps that are left.
pub(super) struct Fuel {
    steps: usize,
    depth: usize,
}

impl Fuel {
    pub fn for_library(bytes: usize) -> Self {
        Self { steps: bytes.saturating_mul(8).saturating_add(2_000_000), depth: 0 }
    }

    pub fn spend(&mut self, steps: usize) -> Bounded<()> {
        self.steps = self.steps.checked_sub(steps).ok_or(TooComplex)?;
        Ok(())
    }
}

/// Takes one step further into a recursive walk.
pub(super) fn deeper<W, T>(
    walker: &mut W,
    fuel: fn(&mut W) -> &mut Fuel,
    walk: impl FnOnce(&mut W) -> Bounded<T>,
) -> Bounded<T> {
    let left = fuel(walker);
    left.spend(4)?;
    left.depth += 1;
    if left.depth > MAX_DEPTH {
        return Err(TooComplex);
    }
    let result = stacker::maybe_grow(64 << 10, 1 << 20, || walk(walker));
    fuel(walker).depth -= 1;
    result
}

pub(super) struct Graph<'p> {
    pub program: &'p Program,
    pub nodes: Vec<Node<'p>>,
    pub origins: Vec<Origin<'p>>,
    pub sinks: Vec<Sink>,
    pub context_reads: Vec<ContextRead<'p>>,
    /// The fields of calls that are read through `parent` or `children`; `None` for all of them.
    pub call_reads: HashSet<(FunctionId, Option<&'p str>)>,
    pub fuel: Fuel,
    pieces: HashMap<Piece, NodeId>,
    derived: HashMap<(Rule<'p>, NodeId), NodeId>,
    /// For each node, the walk that last met it and the ways in which it did.
    visits: Vec<(usize, u8)>,
    walks: usize,
    /// The derived nodes that may still grow, and whether the last walk met one.
    unsettled: Vec<bool>,
    met_unsettled: bool,
}

impl<'p> Graph<'p> {
    pub fn new(program: &'p Program, fuel: Fuel) -> Bounded<Self> {
        let plain = Piece::of_library(super::chars::Chars::DIGITS);
        let mut graph = Self {
            program,
            nodes: vec![Node::Literal(""), Node::Choice(Vec::new()), Node::Piece(plain)],
            origins: Vec::new(),
            sinks: Vec::new(),
            context_reads: Vec::new(),
            call_reads: HashSet::default(),
            fuel,
            pieces: HashMap::default(),
            derived: HashMap::default(),
            visits: Vec::new(),
            walks: 0,
            unsettled: Vec::new(),
            met_unsettled: false,
        };
        bodies::build(&mut graph)?;
        graph.solve()?;
        Ok(graph)
    }

    fn add(&mut self, node: Node<'p>) -> NodeId {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn literal(&mut self, text: &'p str) -> NodeId {
        if text.is_empty() { EMPTY } else { self.add(Node::Literal(text)) }
    }

    fn literal_text(&self, node: NodeId) -> Option<&'p str> {
        match self.nodes[node] {
            Node::Literal(text) if node != EMPTY => Some(text),
            _ => None,
        }
    }

    fn piece(&mut self, piece: Piece) -> NodeId {
        *self.pieces.entry(piece).or_insert_with(|| {
            self.nodes.push(Node::Piece(piece));
            self.nodes.len() - 1
        })
    }

    fn origin(&mut self, name: &'p str, function: Option<(FunctionId, Span)>) -> OriginId {
        self.origins.push(Origin { name, function });
        self.origins.len() - 1
    }

    fn sequence(&mut self, mut parts: Vec<NodeId>) -> NodeId {
        parts.retain(|&part| part != EMPTY);
        match parts[..] {
            [] => EMPTY,
            [only] => only,
            _ => self.add(Node::Sequence(parts)),
        }
    }

    fn choice(&mut self, mut members: Vec<NodeId>) -> NodeId {
        members.dedup();
        if let [only] = members[..] { only } else { self.add(Node::Choice(members)) }
    }

    /// A choice to which [`Self::include`] adds members later.
    fn open_choice(&mut self) -> NodeId {
        self.add(Node::Choice(Vec::new()))
    }

    fn include(&mut self, choice: NodeId, member: NodeId) {
        if let Node::Choice(members) = &mut self.nodes[choice] {
            members.push(member);
        }
    }

    fn repeat(&mut self, node: NodeId) -> NodeId {
        if node == EMPTY { EMPTY } else { self.add(Node::Repeat(node)) }
    }

    /// One item or more, with a separator between them.
    fn joined(&mut self, item: NodeId, separator: NodeId) -> NodeId {
        let next = self.sequence(vec![separator, item]);
        let rest = self.repeat(next);
        self.sequence(vec![item, rest])
    }

    fn collection(&mut self, collection: Collection<'p>) -> NodeId {
        self.add(Node::Collection(Box::new(collection)))
    }

    fn list(&mut self, item: NodeId) -> NodeId {
        self.collection(Collection { others: Some(item), ..Collection::default() })
    }

    /// A map literal, from its keys and values in turn.
    fn map(&mut self, entries: &[NodeId]) -> NodeId {
        let (mut map, mut others) = (Collection::default(), Vec::new());
        for &[key, value] in entries.as_chunks().0.iter().rev() {
            match self.literal_text(key) {
                Some(name) => map.add(name, value),
                None => others.push(value),
            }
        }
        map.others = (!others.is_empty()).then(|| self.choice(others));
        self.collection(map)
    }

    /// The open choice that holds what is stored in a cell under a key.
    fn entry(&mut self, cell: NodeId, key: NodeId) -> NodeId {
        let (name, fresh, fresh_keys) = (self.literal_text(key), self.open_choice(), self.open_choice());
        let Node::Collection(cell) = &mut self.nodes[cell] else { return fresh };
        if let Some(name) = name {
            cell.add(name, fresh);
            return cell.field(name).unwrap_or(fresh);
        }
        let (keys, values) = (*cell.computed_keys.get_or_insert(fresh_keys), *cell.others.get_or_insert(fresh));
        self.include(keys, key);
        values
    }

    fn derive(&mut self, rule: Rule<'p>, of: NodeId) -> NodeId {
        *self.derived.entry((rule, of)).or_insert_with(|| {
            self.nodes.push(Node::Derived { rule, of, members: Vec::new() });
            self.nodes.len() - 1
        })
    }

    fn item(&mut self, collection: NodeId) -> NodeId {
        self.derive(Rule::Step(None), collection)
    }

    /// What a step with this key reads: an item, or nil.
    fn step(&mut self, collection: NodeId, key: NodeId) -> NodeId {
        match self.literal_text(key) {
            Some(name) => self.derive(Rule::Step(Some(name)), collection),
            None => {
                let item = self.item(collection);
                self.choice(vec![item, EMPTY])
            }
        }
    }

    fn apply(&mut self, effect: Effect, of: NodeId) -> NodeId {
        self.derive(Rule::Apply(effect), of)
    }
}
