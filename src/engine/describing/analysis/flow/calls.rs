//! How calls nest: what `body`, `children` and `parent` may be in each function, given the `within` lines.

use super::captures::{Meanings, admitted_by_types};
use super::{Bounded, Collection, EMPTY, Graph, NodeId};
use crate::engine::reading::program::{Block, Capture, Function, FunctionId, Program, Shape};

/// The nodes that belong to one function.
pub(super) struct Call {
    pub captures: Vec<Meanings>,
    /// What its own statements write. Building its body fills this in.
    pub output: NodeId,
    pub parent: NodeId,
    pub block: Inside,
}

/// What stands in a block.
#[derive(Clone, Copy)]
pub(super) struct Inside {
    pub body: NodeId,
    pub children: NodeId,
}

pub(super) struct Calls {
    pub functions: Vec<Call>,
    pub top: Inside,
}

/// The statements that may stand in a place: their outputs, and their records in `children`.
#[derive(Clone, Copy)]
struct Place {
    outputs: NodeId,
    records: NodeId,
}

impl<'p> Graph<'p> {
    pub(super) fn calls(&mut self) -> Bounded<Calls> {
        let program = self.program;
        let functions = &program.functions;
        let outputs: Vec<NodeId> = functions.iter().map(|_| self.open_choice()).collect();

        // Blocks that no `within` line names share their nodes, which keeps the work linear.
        let anywhere = self.place(None);
        let top = self.place(Some(anywhere));
        let mut places: Vec<Option<Place>> = vec![None; functions.len()];
        for &parent in functions.iter().flat_map(|function| &function.within).flatten() {
            if places[parent].is_none() {
                places[parent] = Some(self.place(Some(anywhere)));
            }
        }
        let inside_any = self.inside(anywhere);

        let admitted = admitted_by_types(self.program);
        let mut calls = Vec::with_capacity(functions.len());
        for (id, function) in functions.iter().enumerate() {
            let mut captures = Vec::with_capacity(function.captures.len());
            for capture in &function.captures {
                let before = self.nodes.len();
                captures.push(match &capture.shape {
                    Shape::Calls(alternatives) => {
                        self.call_capture(capture, alternatives.iter().map(|&id| outputs[id]))
                    }
                    Shape::Tokens { declared, .. } => self.token_capture(id, capture, declared.map(|id| admitted[id])),
                });
                self.fuel.spend(self.nodes.len() - before)?;
            }
            let block = match function.block.as_deref() {
                None => Inside { body: EMPTY, children: EMPTY },
                Some(Block::Verbatim { .. }) => Inside { body: self.free_text("body", Some(id)), children: EMPTY },
                Some(_) => places[id].map_or(inside_any, |place| self.inside(place)),
            };
            calls.push(Call { captures, output: outputs[id], parent: EMPTY, block });
        }
        self.link_parents(&mut calls)?;

        for (id, function) in functions.iter().enumerate().filter(|(_, function)| is_statement(program, function)) {
            let output = self.sequence([id].into_iter().chain(function.closer()).map(|id| outputs[id]).collect());
            let name = self.literal(&function.name);
            let Inside { body, children } = calls[id].block;
            let extra = [("function", name), ("output", output), ("body", body), ("children", children)];
            let record = self.record(id, &calls[id], &extra);
            let named = function.within.iter().filter_map(|parent| parent.map_or(Some(top), |id| places[id]));
            for place in named.chain(function.within.is_empty().then_some(anywhere)) {
                self.include(place.outputs, output);
                self.include(place.records, record);
            }
        }
        Ok(Calls { functions: calls, top: self.inside(top) })
    }

    fn place(&mut self, wider: Option<Place>) -> Place {
        let place = Place { outputs: self.open_choice(), records: self.open_choice() };
        if let Some(wider) = wider {
            self.include(place.outputs, wider.outputs);
            self.include(place.records, wider.records);
        }
        place
    }

    fn inside(&mut self, place: Place) -> Inside {
        Inside { body: self.repeat(place.outputs), children: self.list(place.records) }
    }

    fn call_capture(&mut self, capture: &'p Capture, outputs: impl Iterator<Item = NodeId>) -> Meanings {
        let mut text = self.choice(outputs.collect());
        if let Some(repeat) = &capture.repeat {
            let between = self.literal(&repeat.join);
            text = self.joined(text, between);
        }
        if capture.is_optional() {
            text = self.choice(vec![text, EMPTY]);
        }
        Meanings { text, value: text }
    }

    /// A map of a call's captures, and of those `extra` fields whose names no capture has.
    fn record(&mut self, id: FunctionId, call: &Call, extra: &[(&'p str, NodeId)]) -> NodeId {
        let mut record = Collection { call: Some(id), ..Collection::default() };
        let captures = self.program.functions[id].captures.iter().zip(&call.captures);
        for (name, node) in
            captures.map(|(capture, meanings)| (capture.name.as_str(), meanings.value)).chain(extra.iter().copied())
        {
            record.add(name, node);
        }
        self.collection(record)
    }

    fn link_parents(&mut self, calls: &mut [Call]) -> Bounded<()> {
        let functions = &self.program.functions;
        let any_block = self.open_choice();
        for (id, call) in calls.iter_mut().enumerate() {
            let is_anywhere = is_statement(self.program, &functions[id]) && functions[id].within.is_empty();
            call.parent = if is_anywhere { any_block } else { self.open_choice() };
        }
        let records: Vec<NodeId> = (functions.iter().zip(&*calls).enumerate())
            .map(|(id, (function, call))| match function.block.as_deref() {
                None | Some(Block::Verbatim { .. }) => EMPTY,
                Some(_) => self.record(id, call, &[("parent", call.parent)]),
            })
            .collect();
        self.include(any_block, EMPTY);
        for (id, function) in functions.iter().enumerate() {
            if records[id] != EMPTY {
                self.include(any_block, records[id]);
            }
            for parent in &function.within {
                self.include(calls[id].parent, parent.map_or(EMPTY, |id| records[id]));
            }
            // A closer and a function-typed capture are called where their statement is.
            for callee in function.captures.iter().flat_map(Capture::alternatives).copied().chain(function.closer()) {
                self.fuel.spend(1)?;
                if calls[callee].parent != any_block {
                    self.include(calls[callee].parent, calls[id].parent);
                }
            }
        }
        Ok(())
    }
}

fn is_statement(program: &Program, function: &Function) -> bool {
    !function.is_fragment && (!function.is_closer || program.is_classic)
}
