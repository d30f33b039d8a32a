//! How much a description of a program repeats.
//!
//! A description spells out what a declaration only names: the rules of a type's bases, a block's closer, the blocks of
//! a `within`. Loading pays for these repeats, so that no way of describing a library can outgrow the limits.

use super::{Declares, Element, Function, FunctionId, Program, Reach, Take, Type, TypeId};

/// What the notation adds to each word, with the room for keeping it in a list.
const BYTES_PER_WORD: usize = 24;
/// A description is built, joined, escaped and sent.
const COPIES: usize = 4;

impl Program {
    /// About the memory that those repeats take while it is described.
    pub fn repeated_bytes(&self) -> usize {
        let headers: Vec<_> = self.functions.iter().map(header_bytes).collect();
        let rules: Vec<_> = self.types.iter().map(|declared| self.rule_bytes(declared)).collect();
        let lineage = |id: Option<TypeId>| std::iter::successors(id, |&id| self.types[id].base);

        // All the captures of one type share its options.
        let options: Vec<_> =
            self.types.iter().map(|declared| bytes(declared.options.iter().map(|it| it.len()))).collect();
        let inherited = self.types.iter().flat_map(|declared| lineage(declared.base)).map(|id| rules[id] + options[id]);
        let closers = self.functions.iter().filter_map(Function::closer).map(|id| headers[id]);
        let places = self.functions.iter().flat_map(|function| function.within.iter().flatten());
        let captures = self.functions.iter().flat_map(|function| &function.captures);
        let at_each_use = captures.flat_map(|capture| lineage(capture.declared())).map(|id| rules[id]);
        let all = inherited.chain(closers).chain(places.map(|&id| self.name_bytes(id))).chain(at_each_use);
        all.chain(rules.iter().copied()).fold(0, usize::saturating_add).saturating_mul(COPIES)
    }

    fn name_bytes(&self, id: FunctionId) -> usize {
        self.functions[id].keyword().map_or(0, |keyword| keyword.text().len())
    }

    fn rule_bytes(&self, declared: &Type) -> usize {
        let references = declared.refers.iter().chain(&declared.variables);
        let kinds =
            references.clone().flat_map(|refers| &refers.path).chain(declared.declares.iter().map(|it| &it.kind));
        let words = kinds.map(|&kind| &self.name_kinds[kind]).chain(references.flat_map(|refers| &refers.built_in));
        let blocks = match &declared.declares {
            Some(Declares { reach: Reach::Within(blocks), .. }) => blocks.as_slice(),
            _ => &[],
        };
        let delimiters = if let Take::Group(pair) = &declared.take { pair.as_slice() } else { &[] };
        let lengths = (words.map(|word| word.len()))
            .chain(blocks.iter().map(|&id| self.name_bytes(id)))
            .chain(delimiters.iter().map(|delimiter| delimiter.text().len()));
        let bounds = declared.min.iter().chain(&declared.max).map(|(_, text)| text.len());
        declared.description.len()
            + bytes(lengths.chain(bounds).chain(declared.pattern.iter().map(|it| it.source.len())))
    }
}

fn bytes(lengths: impl Iterator<Item = usize>) -> usize {
    lengths.map(|length| length + BYTES_PER_WORD).fold(0, usize::saturating_add)
}

fn header_bytes(function: &Function) -> usize {
    let literals = function.pattern.iter().map(|element| match element {
        Element::Literal(literal) => literal.text().len(),
        Element::Capture(_) => 0,
    });
    let captures = function.captures.iter().map(|capture| {
        let (default, separator) = (capture.default.as_ref(), capture.repeat.as_ref().map(|repeat| &repeat.sep));
        capture.name.len()
            + capture.key.text().len()
            + capture.type_name.len()
            + default.map_or(0, |preset| preset.text.len())
            + separator.map_or(0, |separator| separator.text().len())
    });
    bytes(literals.chain(captures))
}
