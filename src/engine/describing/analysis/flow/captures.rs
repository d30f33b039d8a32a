//! What a script can put into a capture, given its type.

use super::{Collection, EMPTY, Graph, NodeId, PLAIN};
use crate::engine::describing::analysis::chars::Chars;
use crate::engine::describing::analysis::piece::{Piece, Quoting};
use crate::engine::reading::program::{Builtin, Capture, FunctionId, Program, Role, Take, TypeId};

/// What a capture's name means inside a `write`, and everywhere else.
#[derive(Clone, Copy)]
pub(super) struct Meanings {
    pub text: NodeId,
    pub value: NodeId,
}

/// For each declared type, the characters that pass its checks.
pub(super) fn admitted_by_types(program: &Program) -> Vec<Chars> {
    let of_rules = program.types.iter().map(|declared| {
        let listed =
            (!declared.options.is_empty()).then(|| declared.options.iter().map(|option| Chars::of(option)).collect());
        let bounded = declared.min.as_ref().or(declared.max.as_ref()).map(|_| Chars::DIGITS.with(Chars::of("-.")));
        let matched = declared.pattern.as_ref().map(|pattern| Chars::admitted_by(&pattern.hir));
        [listed, bounded, matched].into_iter().flatten().fold(admitted_by_take(&declared.take), Chars::only)
    });
    let own = inherited(program, of_rules.collect());

    // A reference holds only what some declaration does.
    let mut declared_names = vec![Chars::NONE; program.name_kinds.len()];
    for (id, chars) in own.iter().enumerate() {
        for declares in program.lineage(Some(id)).filter_map(|declared| declared.declares.as_ref()) {
            declared_names[declares.kind] = declared_names[declares.kind].with(*chars);
        }
    }
    let of_references = program.types.iter().zip(own).map(|(declared, own)| match &declared.refers {
        // An escape could spell the same name with other characters.
        Some(refers) if !(own.has(b'\\') && is_decoded(&declared.take)) => {
            let names = refers.path.iter().map(|&kind| declared_names[kind]);
            let dot = (refers.path.len() > 1).then_some(Chars::of("."));
            own.only(names.chain(refers.built_in.iter().map(|word| Chars::of(word))).chain(dot).collect())
        }
        _ => own,
    });
    inherited(program, of_references.collect())
}

fn inherited(program: &Program, own: Vec<Chars>) -> Vec<Chars> {
    let lineage = |id| std::iter::successors(Some(id), |&id: &TypeId| program.types[id].base);
    (0..own.len()).map(|id| lineage(id).map(|id| own[id]).fold(Chars::ALL, Chars::only)).collect()
}

fn admitted_by_take(take: &Take) -> Chars {
    match take {
        Take::Builtin(Builtin::Ident | Builtin::Bool) => Chars::NAME,
        Take::Builtin(Builtin::DottedIdent) => Chars::NAME.with(Chars::of(".")),
        Take::Builtin(Builtin::Int | Builtin::Float) => Chars::DIGITS.with(Chars::of("-.")),
        _ => Chars::ALL,
    }
}

/// Whether patterns check the capture and all let `""` pass. With nothing in `a=${x} b="..."`, `b` is the value of `a`.
fn admits_empty_text(program: &Program, capture: &Capture) -> bool {
    let mut patterns = program.lineage(capture.declared()).filter_map(|declared| declared.pattern.as_ref()).peekable();
    capture.builtin().is_none_or(|builtin| admitted_by_take(&Take::Builtin(builtin)) == Chars::ALL)
        && patterns.peek().is_some()
        && patterns.all(|pattern| pattern.hir.properties().minimum_len() == Some(0))
}

fn is_decoded(take: &Take) -> bool {
    matches!(take, Take::Builtin(Builtin::String | Builtin::Any | Builtin::Expr))
}

impl<'p> Graph<'p> {
    /// A capture that takes tokens, in which `admitted` characters pass the checks of its declared type.
    pub(super) fn token_capture(
        &mut self,
        function: FunctionId,
        capture: &'p Capture,
        admitted: Option<Chars>,
    ) -> Meanings {
        if capture.role == Role::Flag {
            return Meanings { text: PLAIN, value: PLAIN };
        }
        let Meanings { mut text, mut value } = self.one_item(function, capture, admitted);
        if let Some(repeat) = &capture.repeat {
            let between = self.literal(&repeat.join);
            (text, value) = (self.joined(text, between), self.list(value));
        }
        let may_be_absent =
            capture.is_optional() && capture.default.as_ref().is_none_or(|preset| preset.value.is_empty());
        if may_be_absent || admits_empty_text(self.program, capture) {
            (text, value) = (self.choice(vec![text, EMPTY]), self.choice(vec![value, EMPTY]));
        }
        Meanings { text, value }
    }

    fn one_item(&mut self, function: FunctionId, capture: &'p Capture, admitted: Option<Chars>) -> Meanings {
        let (program, builtin, declared) = (self.program, capture.builtin(), capture.declared());
        if capture.is_json {
            let origin = Some(self.origin(&capture.name, Some((function, capture.span))));
            let piece = Piece { origin, chars: Chars::ALL, is_marked: true, ..Piece::default() };
            let json = self.piece(Piece { quoting: Some(Quoting::Json), ..piece });
            return Meanings { text: json, value: json };
        }
        // The classic dialect lets a path stand for a scalar, and a path may have any string as an index.
        let takes_paths = program.is_classic && declared.is_none() && builtin.is_some_and(Builtin::is_scalar);
        if matches!(builtin, Some(Builtin::Int | Builtin::Float | Builtin::Bool)) && !takes_paths {
            return Meanings { text: PLAIN, value: PLAIN };
        }
        let keeps_quotes = matches!(builtin, Some(Builtin::String | Builtin::Expr | Builtin::Tail));
        if let Some(listing) = program.lineage(declared).find(|declared| !declared.options.is_empty()) {
            let value = listing.options.iter().map(|option| self.listed(option)).collect();
            let value = self.choice(value);
            let text = if keeps_quotes { self.piece(Piece::of_library(Chars::NAME)) } else { value };
            return Meanings { text, value };
        }

        let chars = match builtin {
            Some(builtin) if !takes_paths => admitted.unwrap_or(admitted_by_take(&Take::Builtin(builtin))),
            _ => admitted.unwrap_or(Chars::ALL),
        };
        let origin = Some(self.origin(&capture.name, Some((function, capture.span))));
        let piece = Piece { origin, chars, declared, is_marked: !capture.is_trusted, ..Piece::default() };
        let text = self.piece(Piece { has_delimiters: keeps_quotes, ..piece });
        let may_nest = matches!(builtin, Some(Builtin::Any | Builtin::Expr)) && chars.meets(Chars::of("[{"));
        let is_changed = may_nest || (chars.has(b'\\') && matches!(builtin, Some(Builtin::String | Builtin::Expr)));
        let scalar = self.piece(if is_changed { Piece { chars: Chars::ALL, ..piece } } else { piece });
        if !may_nest {
            return Meanings { text, value: scalar };
        }
        let value = self.open_choice();
        let nested =
            self.collection(Collection { others: Some(value), computed_keys: Some(scalar), ..Collection::default() });
        self.include(value, scalar);
        self.include(value, nested);
        Meanings { text, value }
    }

    /// One of an enum's values. Escaping may change one with quotes or markup in it, so that is taken as a plain word.
    fn listed(&mut self, option: &'p str) -> NodeId {
        if Chars::of(option).meets(Chars::FREE.without(Chars::of(" "))) { PLAIN } else { self.literal(option) }
    }

    /// Text that can be anything, such as a verbatim body or the result of a host call.
    pub(super) fn free_text(&mut self, name: &'p str, function: Option<FunctionId>) -> NodeId {
        let origin = Some(self.origin(name, function.map(|id| (id, self.program.functions[id].span))));
        self.piece(Piece { origin, chars: Chars::ALL, is_marked: true, ..Piece::default() })
    }
}
