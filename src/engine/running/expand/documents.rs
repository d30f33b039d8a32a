//! The way of emitted data: up through the blocks, past their `set` lines, and out as documents.

use std::ops::Range;

use super::{Activation, Expander, Expansion, Frame};
use crate::engine::ground::data::Format;
use crate::engine::ground::data::edit::Edit;
use crate::engine::ground::data::path::{self, SelectorStyle, Step};
use crate::engine::ground::data::walk::{find, stamp};
use crate::engine::ground::diagnostic::{Fallible, Problem};
use crate::engine::ground::limits::Lease;
use crate::engine::ground::value::{Buffer, List, Map, Origin, Value, run_error};
use crate::engine::reading::program::body::Body;
use crate::engine::reading::program::documents::Editor;
use crate::engine::reading::program::{Function, Macro, extension_of};
use crate::engine::running::matcher::Captured;
use crate::engine::running::matcher::tree::{Arg, Node, Tree};

pub(super) struct Pending<'a> {
    /// What has been emitted and not yet taken, latest last.
    values: Vec<Value<'a>>,
    edits: Vec<Edit<'a>>,
    lease: Lease<'a>,
    /// Where the first top-level `set` stands, once a file has had it.
    spent_edit: Option<Range<usize>>,
    has_written: bool,
    /// In a trial, the finished documents with the paths of their files. They are then not checked.
    pub kept: Option<Vec<(Value<'a>, String)>>,
}

/// How much was pending when a statement began.
#[derive(Clone, Copy, Default)]
pub(super) struct PendingStart {
    values: usize,
    edits: usize,
}

impl<'a> Pending<'a> {
    pub fn new(lease: Lease<'a>) -> Self {
        Self { values: Vec::new(), edits: Vec::new(), lease, spent_edit: None, has_written: false, kept: None }
    }

    #[inline(always)]
    pub fn start(&self) -> PendingStart {
        PendingStart { values: self.values.len(), edits: self.edits.len() }
    }

    /// An edit's path has a few steps, and the size of the script bounds the rest.
    fn pay(&mut self) -> Fallible<()> {
        self.lease.cover(2 * size_of_val(&self.values[..]) + 4 * size_of_val(&self.edits[..]))
    }

    pub fn forget_since(&mut self, start: PendingStart) {
        self.values.truncate(start.values);
    }
}

impl<'a> Expander<'a> {
    pub(super) fn emit(&mut self, value: Value<'a>, frame: &Frame<'_, 'a>) -> Fallible<()> {
        if let Some(call) = frame.call {
            stamp(&value, Origin::at(call.node.bytes().start), 0, self.budget)?;
        }
        if !matches!(value, Value::Nil) {
            self.pending.values.push(value);
        }
        self.pending.pay()
    }

    pub(super) fn emitted_since(&self, start: PendingStart) -> Fallible<Value<'a>> {
        List::collect(self.pending.values[start.values..].iter().cloned().map(Ok), self.budget)
    }

    /// A body that reads what its block emitted decides what becomes of it. Any other passes it on.
    pub(super) fn take_emitted(&mut self, body: &Body, base: usize, start: PendingStart) -> Fallible<()> {
        if let Some(slot) = body.emitted {
            self.variables[base + slot as usize] = self.emitted_since(start)?;
        }
        if body.emitted.is_some() || body.uses_children {
            self.pending.forget_since(start);
        }
        Ok(())
    }

    /// Keeps the edits of a `set` or `unset` line until its block has made something.
    pub(super) fn note_edits(
        &mut self,
        editor: Editor,
        function: &'a Function,
        tree: &Tree,
        node: &Node,
    ) -> Fallible<()> {
        let (script, args) = (self.script, tree.args(node));
        let parse = |arg: &Arg| path::parse(&script.text[arg.bytes()], arg.bytes().start, script.budget);
        let mut add = |below: Option<&Arg>, path: &Arg, value: Option<(&'a Function, &Arg)>| {
            let path = below.map(parse).transpose()?.into_iter().flatten().chain(parse(path)?).collect::<Vec<_>>();
            let value = value.map(|(function, arg)| {
                let value = Captured::new(&script, tree).value(&function.captures[1], arg);
                value.map_err(|problem| problem.or_at(script.span(arg.bytes())))
            });
            let origin = Origin::at(node.bytes().start);
            self.pending.edits.push(Edit { path, value: value.transpose()?, origin, file: script.file });
            self.pending.pay()
        };
        let (below, pairs) = match editor {
            Editor::Set => return add(None, &args[0], Some((function, &args[1]))),
            Editor::Unset => return tree.items(&args[0]).iter().try_for_each(|path| add(None, path, None)),
            Editor::SetBelow => (Some(&args[0]), args[1]),
            Editor::SetFields => (None, args[0]),
        };
        tree.calls(pairs).iter().map(|&pair| tree.node(pair)).try_for_each(|pair| {
            let args = tree.args(pair);
            add(below, &args[0], Some((&script.program.functions[pair.function()], &args[1])))
        })
    }

    /// Applies the `set` lines of a block, whose function has run.
    pub(super) fn close_block(&mut self, call: &Activation<'_, 'a>) -> Fallible<()> {
        let origin = Some(Origin::at(call.node.bytes().start));
        if self.pending.edits.len() > call.start.edits {
            let edits = self.pending.edits.split_off(call.start.edits);
            self.apply(&edits, call.start, origin)?;
        }
        // A trial is asked where the paths of each block start.
        if self.pending.kept.is_some()
            && let [Value::Map(first), ..] = &self.pending.values[call.start.values..]
            && first.origin.get() == origin
            && find(&self.emitted_since(call.start)?, self.budget, |it| is_map(it, |map| is_own(map, origin)))?
                .is_none()
        {
            first.is_own.set(true);
        }
        Ok(())
    }

    /// `origin` is the statement of the block, or `None` at the top level.
    fn apply(&mut self, edits: &[Edit<'a>], start: PendingStart, origin: Option<Origin>) -> Fallible<()> {
        let budget = self.budget;
        let mut made = List::collect(self.pending.values.drain(start.values..).map(Ok), budget)?;
        // Most paths name no part, and a search for each would make a block of many lines slow.
        let (mut parts, mut has_own) = (foldhash::HashSet::default(), false);
        find(&made, budget, |value| {
            is_map(value, |map| {
                parts.extend(map.part.as_ref().map(|name| name.as_str().to_owned()));
                has_own |= is_own(map, origin);
                false
            })
        })?;
        for edit in edits {
            let Some(first) = edit.path.first() else { continue };
            let search = |test: &dyn Fn(&Map<'a>) -> bool| find(&made, budget, |value| is_map(value, test));
            let is_named = |map: &Map<'a>| map.part.as_deref() == Some(&first.text);
            let is_part = first.form == SelectorStyle::Bare && parts.contains(first.text.as_str());
            let steps = match () {
                () if is_part => match search(&|map| is_named(map) && map.origin.get() == origin)? {
                    None => search(&is_named)?,
                    own => own,
                },
                () if has_own => search(&|map| is_own(map, origin))?,
                () => made.is_truthy().then(|| vec![Step::Index(0)]),
            };
            let steps =
                steps.ok_or_else(|| edit.fault(&first.bytes, "this block makes nothing that the path could reach"))?;
            edit.apply(&mut made, &steps, usize::from(is_part), budget)?;
        }
        if let Value::List(made) = &made {
            self.pending.values.extend(made.iter().cloned());
        }
        Ok(())
    }

    /// Writes what a top-level statement has emitted, unless a file block will.
    pub(super) fn release(&mut self, out: &mut Buffer<'a>) -> Fallible<()> {
        if self.script.program.documents.is_held {
            return Ok(());
        }
        self.refuse_unspent_edits()?;
        self.write_documents(PendingStart::default(), "", out)
    }

    pub(super) fn refuse_unspent_edits(&self) -> Fallible<()> {
        self.pending.edits.first().and_then(|edit| Some((edit, edit.path.first()?))).map_or(Ok(()), |(edit, first)| {
            Err(edit
                .fault(&first.bytes, "at the top level there is no one document for this path to reach")
                .help("indent the line under the statement that makes the document"))
        })
    }

    /// Writes what a file block has emitted since `start`, with the `set` lines of the top level.
    pub(super) fn release_file(&mut self, start: PendingStart, path: &str, out: &mut Buffer<'a>) -> Fallible<()> {
        if self.pending.values.len() == start.values {
            return Ok(());
        }
        if let Some(bytes) = self.pending.spent_edit.clone() {
            let problem = run_error("this path could reach into several files").at(self.script.span(bytes));
            return Err(problem.help("indent the line under the statement that makes one of them"));
        }
        let edits = std::mem::take(&mut self.pending.edits);
        if let Some(first) = edits.first().and_then(|edit| edit.path.first()) {
            self.pending.spent_edit = Some(first.bytes.clone());
            self.apply(&edits, start, None)?;
        }
        self.pending.has_written = false;
        self.write_documents(start, path, out)
    }

    fn write_documents(&mut self, start: PendingStart, path: &str, out: &mut Buffer<'a>) -> Fallible<()> {
        let program = self.script.program;
        for document in self.pending.values.split_off(start.values) {
            let format = Format::of_extension(extension_of(path)).or(program.documents.format);
            let format =
                format.ok_or_else(|| run_error("a document needs a file that ends in .yaml, .yml, .json or .toml"))?;
            match &mut self.pending.kept {
                Some(kept) => kept.push((document.clone(), path.to_owned())),
                None => self.check_document(&document, path)?,
            }
            let is_later = std::mem::replace(&mut self.pending.has_written, true);
            let is_stream = program.settings.stream.is_some();
            let place = |problem: Problem| self.at_place(problem, &document, &[], None);
            if is_later && format != Format::Yaml && !(is_stream && format == Format::Json) {
                return Err(place(run_error("this is a second document, and a JSON or TOML file holds one")));
            }
            // What `write` has left, such as a header, must not run into the document.
            out.push_output(if out.as_str().is_empty() || out.as_str().ends_with('\n') { "" } else { "\n" })?;
            out.push_output(if format == Format::Yaml && (is_later || is_stream) { "---\n" } else { "" })?;
            format.write(&document, out).map_err(place)?;
        }
        Ok(())
    }
}

impl<'a> Expansion<'a> {
    /// What a macro writes, as it is. It takes as many of the `arguments` as it has parameters.
    pub fn write_draft(mut self, called: &'a Macro, arguments: &[Value<'a>]) -> Fallible<String> {
        let (mut out, expander) = (Buffer::new(self.expander.budget, false), &mut self.expander);
        let frame = Frame { base: expander.allot(called.body.slots)?, ..Frame::default() };
        expander.variables[frame.base..].iter_mut().zip(arguments).for_each(|(slot, value)| *slot = value.clone());
        expander.in_mode(false, |expander| expander.run(&called.body.statements, &frame, &mut out))?;
        Ok(out.into_string())
    }
}

fn is_map<'a>(value: &Value<'a>, test: impl FnOnce(&Map<'a>) -> bool) -> bool {
    matches!(value, Value::Map(map) if test(map))
}

fn is_own(map: &Map<'_>, origin: Option<Origin>) -> bool {
    map.is_own.get() && map.origin.get() == origin
}
