//! Evaluates matched statements into output.
//!
//! This stage runs lowered bodies against the matcher's tree. It resolves no name, and reads nothing but through the
//! host.

mod blame;
mod collected;
mod documents;
mod exprs;
mod files;
mod judge;
pub(crate) mod procedure;
mod records;
mod state;
mod statements;
mod text;

use std::cell::OnceCell;

use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::helpers::Outside;
use crate::engine::ground::limits::{Budget, Lease, descend};
use crate::engine::ground::regex::RecentPatterns;
use crate::engine::ground::source::Span;
use crate::engine::ground::value::{Buffer, List, Map, Offset, Text, Value};
use crate::engine::reading::program::{Function, Shape};
use crate::engine::running::matcher::Script;
use crate::engine::running::matcher::tree::{Arg, BlockPart, Form, Node, NodeId, Tree};

/// The state of one run, and the output of its top-level statements so far.
pub(crate) struct Expansion<'a> {
    expander: Expander<'a>,
    out: Buffer<'a>,
    /// The top-level calls, if a file block reads them.
    children: Option<List<'a>>,
}

struct Expander<'a> {
    script: Script<'a>,
    budget: &'a Budget<'a>,
    outside: Outside<'a>,
    patterns: RecentPatterns,
    context: Value<'a>,
    no_children: Value<'a>,
    /// The variables of the calls in progress, innermost last.
    variables: Vec<Value<'a>>,
    lease: Lease<'a>,
    /// The escape mode of what is being evaluated.
    escapes_html: bool,
    /// The capture whose value could not be computed, which is a better place for the error than its statement.
    blamed: Option<Span>,
    /// Whether the error that ends the run has named its own place in the script.
    is_error_placed: bool,
    collected: collected::Collected<'a>,
    pending: documents::Pending<'a>,
    risks: judge::Risks,
}

/// What the names of one body mean.
#[derive(Default)]
struct Frame<'f, 'a> {
    /// `None` in a file block or a macro.
    call: Option<&'f Activation<'f, 'a>>,
    /// Where its variables start.
    base: usize,
    inside: Option<&'f Inside<'a>>,
}

/// What the statements of a block, or of the whole script, have given.
struct Inside<'a> {
    body: Text<'a>,
    /// Their records, if they are wanted.
    children: Option<Value<'a>>,
}

struct Activation<'f, 'a> {
    tree: &'f Tree,
    node: &'f Node,
    args: &'f [Arg],
    function: &'a Function,
    start: documents::PendingStart,
    parent: Option<&'f Parent<'f, 'a>>,
}

/// A call whose block is being evaluated.
struct Parent<'f, 'a> {
    call: &'f Activation<'f, 'a>,
    base: usize,
    /// How many blocks are around its statements.
    depth: usize,
    /// What `parent` gives, once something has asked.
    record: OnceCell<Value<'a>>,
}

impl<'a> Frame<'_, 'a> {
    fn body(&self) -> Text<'a> {
        self.inside.map_or(Text::output(""), |inside| inside.body.clone())
    }
}

impl Activation<'_, '_> {
    fn depth(&self) -> usize {
        self.parent.map_or(0, |parent| parent.depth)
    }

    fn part(&self, part: BlockPart) -> Arg {
        self.args[part.index(self.function)]
    }
}

impl<'a> Expansion<'a> {
    pub fn new(script: Script<'a>, outside: Outside<'a>, allowed_risks: &[String]) -> Fallible<Self> {
        let Script { program, budget, .. } = script;
        budget.track(program.escaping.tracking, script.text);
        let (variables, lease, escapes_html) = (Vec::new(), Lease::new(budget), program.escaping.escapes_html(None));
        let mut expander = Expander {
            script,
            budget,
            outside,
            patterns: RecentPatterns::default(),
            context: Value::Nil,
            no_children: Value::Nil,
            variables,
            lease,
            escapes_html,
            blamed: None,
            is_error_placed: false,
            collected: Default::default(),
            pending: documents::Pending::new(Lease::new(budget)),
            risks: judge::Risks::new(&program.documents.risks, allowed_risks),
        };
        let mut context = Map::with_capacity(program.context.len(), budget)?;
        for (key, value) in &program.context {
            context.insert(Text::output(&key.text).into(), expander.value(value, &Frame::default())?)?;
        }
        expander.context = context.into();
        let children = program.file_blocks_use_children().then(|| List::with_capacity(0, budget)).transpose()?;
        Ok(Self { expander, out: Buffer::new(budget, escapes_html), children })
    }

    #[inline]
    pub fn statement(&mut self, tree: &Tree, node: NodeId) -> Fallible<()> {
        self.expander.statement(tree, node, None, &mut self.out, self.children.as_mut())?;
        if self.expander.script.program.documents.is_used { self.expander.release(&mut self.out) } else { Ok(()) }
    }

    /// Makes this a trial, which keeps its documents and holds them to no schema or risk.
    pub fn keep_documents(&mut self) {
        self.expander.pending.kept = Some(Vec::new());
    }
}

impl<'a> Expander<'a> {
    /// Evaluates a statement into `out`, and adds its record to `siblings` if they are wanted.
    #[inline]
    fn statement(
        &mut self,
        tree: &Tree,
        id: NodeId,
        parent: Option<&Parent<'_, 'a>>,
        out: &mut Buffer<'a>,
        siblings: Option<&mut List<'a>>,
    ) -> Fallible<()> {
        let node = tree.node(id);
        let function = &self.script.program.functions[node.function()];
        if let Some(editor) = function.editor {
            return self.note_edits(editor, function, tree, node);
        }
        let call = &Activation { tree, node, args: tree.args(node), function, start: self.pending.start(), parent };
        let base = self.allot(function.body.slots)?;
        let inside;
        let mut frame = Frame { call: Some(call), base, inside: None };
        if function.block.is_some() {
            let wants_children = siblings.is_some() || function.body.uses_children;
            inside = descend(call.depth(), || self.block(call, base, wants_children))?;
            frame.inside = Some(&inside);
        }
        match siblings {
            None => self.call(call, &frame, out)?,
            Some(siblings) => {
                let mut own = Buffer::new(self.budget, self.escapes_html);
                self.call(call, &frame, &mut own)?;
                let output = own.into_text()?;
                let recorded =
                    out.push_text(&output).and_then(|()| siblings.push_back(self.child_record(call, &frame, output)?));
                recorded.map_err(|problem| problem.or_at(self.script.span(node.bytes())))?;
            }
        }
        // Truncating calls the drop glue even when nothing is dropped.
        if function.body.slots > 0 {
            self.variables.truncate(base);
        }
        Ok(())
    }

    #[inline(always)]
    fn call(&mut self, call: &Activation<'_, 'a>, frame: &Frame<'_, 'a>, out: &mut Buffer<'a>) -> Fallible<()> {
        let function = call.function;
        if function.has_calls {
            self.nested_calls(call, frame.base)?;
        }
        if self.script.program.documents.is_used {
            self.take_emitted(&function.body, frame.base, call.start)?;
        }
        self.budget.origin.set(call.node.bytes().start as Offset);
        self.run(&function.body.statements, frame, out).map_err(|problem| self.blame(problem, call))?;
        if function.block.is_some() {
            self.close_block(call)?;
            self.statements(call.tree, call.part(BlockPart::Closer), call.parent, out, None)?;
        }
        Ok(())
    }

    #[inline]
    fn statements(
        &mut self,
        tree: &Tree,
        calls: Arg,
        parent: Option<&Parent<'_, 'a>>,
        out: &mut Buffer<'a>,
        mut records: Option<&mut List<'a>>,
    ) -> Fallible<()> {
        tree.calls(calls).iter().try_for_each(|&node| self.statement(tree, node, parent, out, records.as_deref_mut()))
    }

    /// Evaluates a call's body and sections.
    fn block(&mut self, call: &Activation<'_, 'a>, base: usize, wants_children: bool) -> Fallible<Inside<'a>> {
        let parent = Parent { call, base, depth: call.depth() + 1, record: OnceCell::new() };
        let mut children = wants_children.then(|| List::with_capacity(0, self.budget)).transpose()?;
        let body = self.part(call.part(BlockPart::Body), &parent, children.as_mut())?;
        if !call.function.sections().is_empty() {
            self.variables[base..][..call.function.sections().len()].fill(Value::output(""));
            for (index, section) in call.tree.sections(call.node, call.function) {
                self.variables[base + index] = self.part(section, &parent, None)?.into();
            }
        }
        Ok(Inside { body, children: children.map(Value::from) })
    }

    fn part(&mut self, part: Arg, parent: &Parent<'_, 'a>, records: Option<&mut List<'a>>) -> Fallible<Text<'a>> {
        if part.form == Form::Verbatim {
            return crate::engine::running::matcher::Captured::new(&self.script, parent.call.tree)
                .verbatim(part, parent.call.function);
        }
        let mut out = Buffer::new(self.budget, self.escapes_html);
        self.statements(parent.call.tree, part, Some(parent), &mut out, records)?;
        out.into_text()
    }

    /// Evaluates a call's function-typed captures into their variables.
    fn nested_calls(&mut self, call: &Activation<'_, 'a>, base: usize) -> Fallible<()> {
        for (index, capture) in call.function.captures.iter().enumerate() {
            let arg = call.args[index];
            let (Shape::Calls(_), Some(slot)) = (&capture.shape, capture.slot) else { continue };
            if arg.form == Form::Absent && capture.role != crate::engine::reading::program::Role::Positional {
                continue;
            }
            let mut out = Buffer::new(self.budget, self.escapes_html);
            for (round, &node) in call.tree.calls(arg).iter().enumerate() {
                out.push_output(capture.repeat.as_ref().filter(|_| round > 0).map_or("", |repeat| &repeat.join))?;
                self.statement(call.tree, node, call.parent, &mut out, None)?;
            }
            self.variables[base + slot as usize] = out.into_text()?.into();
        }
        Ok(())
    }

    /// Makes room for a body's variables, and gives where they start.
    #[inline(always)]
    fn allot(&mut self, slots: usize) -> Fallible<usize> {
        let base = self.variables.len();
        self.budget.step()?;
        if slots > 0 {
            self.budget.spend(slots);
            self.lease.cover(2 * (base + slots) * size_of::<Value<'_>>())?;
            self.variables.resize_with(base + slots, Value::default);
        }
        Ok(base)
    }
}
