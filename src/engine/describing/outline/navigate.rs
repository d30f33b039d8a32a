//! Finds the way around a script from its outline: what stands at a place, where else it does, and the headings.

use super::symbol::{Card, Heading, Symbol, Uses};
use super::{Call, CapturedText, HighlightKind, Outline, Reference};
use crate::engine::ground::diagnostic::clip;
use crate::{Position, Role, Source};

/// Deeper statements would not help anyone to find their way.
const HEADING_DEPTH: usize = 16;
const HEADING_CHARACTERS: usize = 60;

impl Outline {
    /// What stands at a byte of `script`, which is the text that this outline was made of.
    ///
    /// ```
    /// let library = capy::Library::new("# Greets.\nfunction hello\n  arg capture name ident\nend")?;
    /// let script = capy::Source::new("script", "hello Ada");
    /// let symbol = library.job().outline(script.clone()).symbol(&script, 2).unwrap();
    /// assert_eq!(symbol.card.notes, ["Greets."]);
    /// # Ok::<(), capy::Error>(())
    /// ```
    pub fn symbol(&self, script: &Source<'_>, offset: usize) -> Option<Symbol> {
        let started = &self.tokens[..self.tokens.partition_point(|token| token.bytes.start <= offset)];
        let token = started.last().filter(|token| offset <= token.bytes.end && token.kind != HighlightKind::Comment)?;
        let place = script.position(&token.bytes);
        let name = (token.kind == HighlightKind::Variable).then(|| self.name(script, &place)).flatten();
        let (card, definition) = name.or_else(|| self.part_of_call(&place))?;
        Some(Symbol { bytes: token.bytes.clone(), card, definition: Some(definition) })
    }

    /// Every use of the declared name at a byte of `script` or, elsewhere in a statement, of its function.
    pub fn uses(&self, script: &Source<'_>, offset: usize) -> Option<Uses> {
        let offset = script.text().floor_char_boundary(offset);
        let caret = script.position(&(offset..offset));
        let declared = self.declarations.iter().position(|declared| holds(&declared.position, &caret));
        let referred = || {
            let reference = self.references.iter().find(|reference| holds(&reference.position, &caret))?;
            self.parts(reference).into_iter().find(|(_, part)| holds(part, &caret)).map(|(index, _)| index)
        };
        match referred().or(declared) {
            Some(index) => Some(self.uses_of_name(index)),
            None => self.uses_of_function(&innermost(&self.statements, &caret)?.0.function),
        }
    }

    /// The statements of `script`, without those of its includes.
    pub fn headings(&self, script: &Source<'_>) -> Vec<Heading> {
        headings(&mut self.statements.iter(), script, HEADING_DEPTH)
    }

    /// A name and its declaration.
    fn name(&self, script: &Source<'_>, place: &Position) -> Option<(Card, Position)> {
        let declared = match self.references.iter().find(|reference| holds(&reference.position, place)) {
            Some(reference) => self.declarations.get(reference.declaration?)?,
            None => self.declarations.iter().find(|declared| holds(&declared.position, place))?,
        };
        let statement = innermost(&self.statements, &declared.position).map(|(call, _)| &call.position);
        let own = statement.filter(|statement| statement.file == place.file);
        let typed = own.and_then(|statement| script.text().get(script.bytes(statement)));
        let remark = format!("The {} declared on line {}.", declared.kind, declared.position.line);
        Some((Card::new(typed.unwrap_or(&declared.name), &remark), declared.position.clone()))
    }

    /// A statement and its function, or a capture and its type.
    fn part_of_call(&self, place: &Position) -> Option<(Card, Position)> {
        let (vocabulary, (call, capture)) = (self.vocabulary.as_ref()?, innermost(&self.statements, place)?);
        let function = vocabulary.functions.iter().find(|function| function.name == call.function)?;
        let Some(input) = capture.and_then(|capture| function.inputs.iter().find(|input| input.name == capture.name))
        else {
            return Some((Card::of_function(function), function.position.clone()));
        };
        let declared = vocabulary.types.iter().find(|declared| declared.name == input.type_name);
        let accepts = declared.map_or(&input.type_name, |declared| &declared.summary);
        let line = if input.role == Role::Flag { input.key.clone() } else { format!("{}: {accepts}", input.name) };
        Some((Card::new(&line, &input.description), declared.map_or(&function.position, |it| &it.position).clone()))
    }

    /// The declaration that each part of a reference such as `users.id` names, and where that part stands.
    fn parts(&self, reference: &Reference) -> Vec<(usize, Position)> {
        let whole = unquoted(&reference.position, &reference.name);
        let (mut parts, mut left) = (Vec::new(), reference.name.as_str());
        for index in std::iter::successors(reference.declaration, |&index| self.declarations[index].owner) {
            let Some(before) = left.strip_suffix(&self.declarations[index].name) else { break };
            let after = |text: &str| whole.column + text.chars().count();
            parts.push((index, Position { column: after(before), end_column: after(left), ..whole.clone() }));
            let Some(rest) = before.strip_suffix('.') else { break };
            left = rest;
        }
        parts
    }

    fn uses_of_name(&self, index: usize) -> Uses {
        let declared = &self.declarations[index];
        let declaration = unquoted(&declared.position, &declared.name);
        let mut is_plain = is_spelled(&declaration, &declared.name);
        let mut references = Vec::new();
        for reference in &self.references {
            for (_, part) in self.parts(reference).into_iter().filter(|(named, _)| *named == index) {
                is_plain &= is_spelled(&unquoted(&reference.position, &reference.name), &reference.name);
                references.push(part);
            }
        }
        references.retain(|reference| *reference != declaration);
        let obstacle = (!is_plain).then(|| "the name is spelled with an escape in one place".to_owned());
        Uses { declarations: vec![declaration], references, obstacle }
    }

    fn uses_of_function(&self, name: &str) -> Option<Uses> {
        let function = self.vocabulary.as_ref()?.functions.iter().find(|function| function.name == name)?;
        let (mut references, mut waiting) = (Vec::new(), Vec::from_iter(self.statements.iter().rev()));
        while let Some(call) = waiting.pop() {
            references.extend((call.function == name).then(|| call.position.clone()));
            let fragments = call.captures.iter().flat_map(|capture| &capture.calls);
            waiting.extend(fragments.chain(inside(call)).chain(call.closer.as_deref()).rev());
        }
        let obstacle = Some("only a name that the script declares can be renamed here".to_owned());
        Some(Uses { declarations: vec![function.position.clone()], references, obstacle })
    }
}

fn headings(calls: &mut dyn Iterator<Item = &Call>, script: &Source<'_>, depth: usize) -> Vec<Heading> {
    let is_own = |position: &&Position| position.file == script.name();
    let heading = |call: &Call| {
        let name_bytes = script.bytes(Some(&call.position).filter(is_own)?);
        let children = if depth > 1 { headings(&mut inside(call), script, depth - 1) } else { Vec::new() };
        let last_parts = call.verbatim.iter().chain(call.closer.iter().map(|closer| &closer.position)).filter(is_own);
        let ends = last_parts.map(|part| script.bytes(part).end).chain(children.last().map(|child| child.bytes.end));
        let name = clip(script.text().get(name_bytes.clone())?.lines().next()?.trim(), HEADING_CHARACTERS).into_owned();
        let bytes = name_bytes.start..ends.fold(name_bytes.end, usize::max);
        (!name.is_empty()).then_some(Heading { name, kind: HighlightKind::Function, name_bytes, bytes, children })
    };
    calls.filter_map(heading).collect()
}

/// The statements of a call's block and of its sections.
fn inside(call: &Call) -> impl DoubleEndedIterator<Item = &Call> {
    call.body.iter().chain(call.sections.iter().flat_map(|section| &section.body))
}

/// The smallest call whose pattern holds `place`, and the capture that does.
fn innermost<'c>(calls: &'c [Call], place: &Position) -> Option<(&'c Call, Option<&'c CapturedText>)> {
    calls.iter().find_map(|call| {
        if holds(&call.position, place) {
            let capture = call.captures.iter().find(|capture| holds(&capture.position, place));
            return capture.and_then(|capture| innermost(&capture.calls, place)).or(Some((call, capture)));
        }
        let sections = call.sections.iter().map(|section| &section.body[..]);
        let closer = call.closer.as_deref().map(std::slice::from_ref);
        std::iter::once(&call.body[..]).chain(sections).chain(closer).find_map(|calls| innermost(calls, place))
    })
}

fn holds(outer: &Position, inner: &Position) -> bool {
    (outer.line, outer.column) <= (inner.line, inner.column)
        && (inner.end_line, inner.end_column) <= (outer.end_line, outer.end_column)
        && outer.file == inner.file
}

/// Whether `name` fills `position` character for character.
fn is_spelled(position: &Position, name: &str) -> bool {
    position.line == position.end_line && position.column + name.chars().count() == position.end_column
}

/// The position of `name`, without the quotes that it may stand in.
fn unquoted(position: &Position, name: &str) -> Position {
    let inner = Position { column: position.column + 1, end_column: position.end_column - 1, ..position.clone() };
    if is_spelled(&inner, name) { inner } else { position.clone() }
}
