//! What the matcher found in one top-level statement. It holds offsets into the script, and no text.

use std::ops::Range;

use smallvec::SmallVec;

use crate::engine::reading::program::{Function, FunctionId};
use crate::engine::running::script::expression::Expression;

pub(crate) type NodeId = usize;

#[derive(Default)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    args: Vec<Arg>,
    /// Lists of nodes. A remembered match can be in several, so a node does not link to its neighbours itself.
    links: Vec<NodeId>,
    /// The members of the lists that are still being read, innermost last.
    pending: Vec<NodeId>,
    expressions: Vec<Expression>,
    /// Nothing before this is taken back, because remembered matches point at it.
    kept: Checkpoint,
}

/// One call: a statement, a closer or a match of a function-typed capture.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    function: u32,
    args: Indices,
    start: u32,
    end: u32,
    /// Whether it stands for a line that could not be matched, and has only its block.
    pub is_broken: bool,
}

impl Node {
    pub fn function(&self) -> FunctionId {
        self.function as usize
    }

    /// The bytes of its pattern.
    pub fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A capture, or a part of a block.
#[derive(Clone, Copy, Default)]
pub(crate) struct Arg {
    pub form: Form,
    start: u32,
    end: u32,
}

impl Arg {
    #[inline]
    pub fn new(form: Form, bytes: Range<usize>) -> Self {
        Self { form, start: bytes.start as u32, end: bytes.end as u32 }
    }

    #[inline]
    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn end(self) -> usize {
        self.end as usize
    }
}

/// How the bytes of an [`Arg`] become a text and a value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Form {
    /// Left out: the default if there is one.
    #[default]
    Absent,
    Flag,
    /// The text and the value are as typed.
    Plain,
    /// The same, though it looks as if it could be decoded.
    Settled,
    /// Tokens that end in a string, which starts at this offset and is decoded.
    Unquoted(u32),
    String,
    Number,
    /// `true`, `false` or `null`.
    Keyword,
    Compound(u32),
    /// With the offsets of what stands between the delimiters.
    Group(Indices),
    Items(Indices),
    Calls(Indices),
    Verbatim,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Indices(u32, u32);

impl Indices {
    pub fn new(range: Range<usize>) -> Self {
        Self(range.start as u32, range.end as u32)
    }

    pub fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

/// The args of a block function go on after its captures, with these and then its sections.
#[derive(Clone, Copy)]
pub(crate) enum BlockPart {
    Body,
    Closer,
    Section(usize),
}

impl BlockPart {
    #[inline]
    pub fn index(self, function: &Function) -> usize {
        function.captures.len()
            + match self {
                Self::Body => 0,
                Self::Closer => 1,
                Self::Section(index) => 2 + index,
            }
    }
}

#[inline]
fn arg_count(function: &Function) -> usize {
    if function.block.is_some() { BlockPart::Section(function.sections().len()) } else { BlockPart::Body }
        .index(function)
}

#[derive(Clone, Copy, Default)]
pub(super) struct Checkpoint {
    nodes: usize,
    args: usize,
    links: usize,
    pending: usize,
    expressions: usize,
}

impl Tree {
    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }

    #[inline]
    pub fn arg(&self, node: &Node, index: usize) -> Arg {
        self.args[node.args.0 as usize + index]
    }

    /// A call's captures, then the parts of its block.
    #[inline]
    pub fn args(&self, node: &Node) -> &[Arg] {
        &self.args[node.args.range()]
    }

    /// The calls that a function-typed capture or a part of a block holds.
    #[inline]
    pub fn calls(&self, arg: Arg) -> &[NodeId] {
        if let Form::Calls(run) = arg.form { &self.links[run.range()] } else { &[] }
    }

    /// A call and all the calls inside it.
    pub fn descendants(&self, root: NodeId) -> impl Iterator<Item = &Node> {
        let mut pending = SmallVec::<[NodeId; 8]>::from_slice(&[root]);
        std::iter::from_fn(move || {
            let node = self.node(pending.pop()?);
            pending.extend(self.args(node).iter().flat_map(|&arg| self.calls(arg)).copied());
            Some(node)
        })
    }

    /// The items of a list, or else the capture itself.
    pub fn items<'t>(&'t self, arg: &'t Arg) -> &'t [Arg] {
        if let Form::Items(run) = arg.form { &self.args[run.range()] } else { std::slice::from_ref(arg) }
    }

    pub fn expression(&self, index: u32) -> &Expression {
        &self.expressions[index as usize]
    }

    /// The sections that a statement has, in script order, each with its index.
    pub fn sections(&self, node: &Node, function: &Function) -> Vec<(usize, Arg)> {
        let sections = (0..function.sections().len())
            .map(|index| (index, self.arg(node, BlockPart::Section(index).index(function))));
        let mut sections: Vec<_> = sections.filter(|(_, arg)| arg.form != Form::Absent).collect();
        sections.sort_by_key(|(_, arg)| arg.start);
        sections
    }

    #[inline]
    pub(super) fn add(&mut self, id: FunctionId, function: &Function, start: usize) -> NodeId {
        let (args, start) = (self.args.len(), start as u32);
        self.args.extend((0..arg_count(function)).map(|_| Arg::default()));
        self.nodes.push(Node {
            function: id as u32,
            args: Indices::new(args..self.args.len()),
            start,
            end: start,
            is_broken: false,
        });
        self.nodes.len() - 1
    }

    #[inline]
    pub(super) fn set(&mut self, node: NodeId, index: usize, arg: Arg) {
        self.args[self.nodes[node].args.0 as usize + index] = arg;
    }

    #[inline]
    pub(super) fn end_pattern(&mut self, node: NodeId, end: usize) {
        let node = &mut self.nodes[node];
        node.end = node.start.max(end as u32);
    }

    pub(super) fn set_broken(&mut self, node: NodeId) {
        self.nodes[node].is_broken = true;
    }

    pub(super) fn add_expression(&mut self, expression: Expression) -> Form {
        self.expressions.push(expression);
        Form::Compound((self.expressions.len() - 1) as u32)
    }

    pub(super) fn add_item(&mut self, item: Arg) {
        self.args.push(item);
    }

    pub(super) fn items_since(&self, mark: Checkpoint) -> Form {
        Form::Items(Indices::new(mark.args..self.args.len()))
    }

    #[inline]
    pub(super) fn add_call(&mut self, node: NodeId) {
        self.pending.push(node);
    }

    pub(super) fn calls_since(&mut self, mark: Checkpoint) -> Form {
        let first = self.links.len();
        self.links.extend(self.pending.drain(mark.pending..));
        Form::Calls(Indices::new(first..self.links.len()))
    }

    #[inline]
    pub(super) fn mark(&self) -> Checkpoint {
        let Self { nodes, args, links, pending, expressions, .. } = self;
        Checkpoint {
            nodes: nodes.len(),
            args: args.len(),
            links: links.len(),
            pending: pending.len(),
            expressions: expressions.len(),
        }
    }

    #[inline(always)]
    pub(super) fn rewind(&mut self, mark: Checkpoint) {
        self.nodes.truncate(mark.nodes.max(self.kept.nodes));
        self.args.truncate(mark.args.max(self.kept.args));
        self.links.truncate(mark.links.max(self.kept.links));
        self.expressions.truncate(mark.expressions.max(self.kept.expressions));
        self.pending.truncate(mark.pending);
    }

    pub(super) fn keep_all(&mut self) {
        self.kept = self.mark();
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.kept = Checkpoint::default();
        self.rewind(Checkpoint::default());
    }

    /// The bytes that it may hold, with room to grow.
    #[inline]
    pub(super) fn footprint(&self) -> usize {
        2 * (self.nodes.len() * (size_of::<Node>() + 2 * size_of::<NodeId>()) + self.args.len() * size_of::<Arg>())
    }
}
