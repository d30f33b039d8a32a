//! Copies the matcher's tree of one statement into [`Call`]s, and hands its parts to the painter in script order.

use std::ops::Range;

use smallvec::SmallVec;

use super::locator::Locator;
use super::tokens::{Paint, Painter};
use super::{Call, CapturedText, HighlightKind, Section};
use crate::Position;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Lease, descend};
use crate::engine::reading::program::{Function, Role};
use crate::engine::running::matcher::Script;
use crate::engine::running::matcher::tree::{Arg, BlockPart, Form, Node, NodeId, Tree};

pub(super) struct CallWalk<'a> {
    script: Script<'a>,
    pub locator: Locator<'a>,
    pub painter: Painter<'a>,
    lease: Lease<'a>,
}

impl<'a> CallWalk<'a> {
    pub fn new(script: Script<'a>) -> Self {
        let (locator, lease) = (Locator::new(script.sources), Lease::new(script.budget));
        Self { script, locator, painter: Painter::new(script), lease }
    }

    pub fn call(&mut self, tree: &Tree, id: NodeId, depth: usize) -> Fallible<Call> {
        let node = tree.node(id);
        let function = &self.script.program.functions[node.function()];
        self.script.budget.step()?;
        self.lease.grow(2 * size_of::<Call>() + function.name.len())?;
        self.painter.paint(node.bytes().start, Paint::Unread)?;
        let mut call = Call {
            function: function.name.to_string(),
            position: self.position(node.bytes())?,
            is_broken: node.is_broken,
            captures: self.captures(tree, node, function, depth)?,
            body: Vec::new(),
            verbatim: None,
            sections: Vec::new(),
            closer: None,
        };
        if function.block.is_some() {
            self.block(tree, node, &mut call, depth)?;
        }
        Ok(call)
    }

    fn calls(&mut self, tree: &Tree, arg: Arg, depth: usize) -> Fallible<Vec<Call>> {
        descend(depth, || tree.calls(arg).iter().map(|&id| self.call(tree, id, depth + 1)).collect())
    }

    fn captures(&mut self, tree: &Tree, node: &Node, function: &Function, depth: usize) -> Fallible<Vec<CapturedText>> {
        if node.is_broken {
            let keyword_end = function.keyword().and_then(|it| it.take(&self.painter.lexer, node.bytes().start).ok());
            return self.painter.paint(keyword_end.unwrap_or_default(), Paint::Literals).map(|()| Vec::new());
        }
        let given = function.captures.iter().zip(tree.args(node)).filter(|(_, arg)| !arg.bytes().is_empty());
        let mut items: SmallVec<[_; 8]> =
            given.flat_map(|(capture, arg)| tree.items(arg).iter().map(move |item| (capture, *item))).collect();
        items.sort_by_key(|(_, item)| item.bytes().start);

        let mut captures = Vec::with_capacity(items.len());
        for (capture, item) in items {
            let bytes = item.bytes();
            self.lease.grow(size_of::<CapturedText>() + capture.name.len() + bytes.len())?;
            if let Some(key) = self.key_before(bytes.start, capture.key.text()).filter(|_| capture.role == Role::Option)
            {
                self.painter.paint(key.start, Paint::Literals)?;
                self.painter.paint(key.end, Paint::Whole(HighlightKind::Property, false))?;
            }
            self.painter.paint(bytes.start, Paint::Literals)?;
            captures.push(CapturedText {
                name: capture.name.to_string(),
                text: self.script.text[bytes.clone()].to_owned(),
                position: self.position(bytes.clone())?,
                calls: self.calls(tree, item, depth)?,
            });
            self.painter.paint(bytes.end, Paint::of(self.script.program, capture))?;
        }
        self.painter.paint(node.bytes().end, Paint::Literals)?;
        Ok(captures)
    }

    /// The bytes of `key`, if `key=` stands before `value`.
    fn key_before(&self, value: usize, key: &str) -> Option<Range<usize>> {
        let start = self.script.text[..value].trim_end().strip_suffix('=')?.trim_end().strip_suffix(key)?.len();
        Some(start..start + key.len())
    }

    fn block(&mut self, tree: &Tree, node: &Node, call: &mut Call, depth: usize) -> Fallible<()> {
        let function = &self.script.program.functions[node.function()];
        let body = tree.arg(node, BlockPart::Body.index(function));
        if body.form == Form::Verbatim {
            call.verbatim = Some(self.position(body.bytes())?);
            self.painter.paint(body.bytes().start, Paint::Unread)?;
            self.painter.paint(body.end(), Paint::Whole(HighlightKind::String, false))?;
        }
        call.body = self.calls(tree, body, depth)?;
        for (index, body) in tree.sections(node, function) {
            let name = function.sections()[index].text.to_string();
            if let Some(before) = self.script.text[..body.bytes().start].strip_suffix(&name) {
                self.painter.paint(before.len(), Paint::Unread)?;
                self.painter.paint(body.bytes().start, Paint::Literals)?;
            }
            call.sections.push(Section { name, body: self.calls(tree, body, depth)? });
        }
        call.closer = self.calls(tree, tree.arg(node, BlockPart::Closer.index(function)), depth)?.pop().map(Box::new);
        Ok(())
    }

    fn position(&mut self, bytes: Range<usize>) -> Fallible<Position> {
        let position = self.locator.position(self.script.span(bytes));
        self.lease.grow(position.file.len()).map(|()| position)
    }
}
