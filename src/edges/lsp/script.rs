//! A script in the editor: finds its library, and answers from its outline.

use std::path::PathBuf;
use std::sync::Arc;

use super::diagnostics;
use super::files::{Buffer, Files, Loaded, Overlay};
use super::language::{Reading, Symbol, card, function_card, token_at};
use crate::engine::describing::outline::{Call, Capture, Outline, Suggestions, Token, TokenKind};
use crate::{Code, Diagnostic, Position, Severity, catalog};

pub(super) struct Script {
    buffer: Arc<Buffer>,
    overlay: Arc<Overlay>,
    loaded: Loaded,
    outline: Outline,
}

impl Script {
    pub fn read(buffer: Arc<Buffer>, files: &mut Files) -> Self {
        let path = buffer.path();
        let entry = path.as_deref().and_then(catalog::for_script).or_else(|| catalog::find(&buffer.language));
        let overlay = files.overlay(path.iter().chain(entry.iter().flat_map(|entry| &entry.path)));
        let loaded = entry.map(|entry| files.load_entry(&entry, &overlay)).unwrap_or_default();
        let job = loaded.library.as_ref().map(|library| library.job().host(overlay.clone()));
        let outline = job.map(|job| job.outline(buffer.text.source.clone())).unwrap_or_default();
        Self { buffer, overlay, loaded, outline }
    }

    /// A name and its declaration.
    fn name(&self, place: &Position) -> Option<(String, Position)> {
        let Outline { references, declarations, .. } = &self.outline;
        let declared = match references.iter().find(|reference| holds(&reference.position, place)) {
            Some(reference) => declarations.get(reference.declaration?)?,
            None => declarations.iter().find(|declared| holds(&declared.position, place))?,
        };
        let statement = innermost(&self.outline.statements, &declared.position).map(|(call, _)| &call.position);
        let typed = statement
            .filter(|statement| statement.file == place.file)
            .and_then(|statement| self.buffer.text.as_str().get(self.buffer.text.bytes(statement)));
        let remark = format!("The {} declared on line {}.", declared.kind, declared.position.line);
        Some((card(typed.unwrap_or(&declared.name), &[&remark]), declared.position.clone()))
    }

    /// A statement and its function, or a capture and its type.
    fn part_of_call(&self, place: &Position) -> Option<(String, Position)> {
        let (vocabulary, (call, capture)) =
            (self.outline.vocabulary.as_ref()?, innermost(&self.outline.statements, place)?);
        let function = vocabulary.functions.iter().find(|function| function.name == call.function)?;
        let Some(input) = capture.and_then(|capture| function.inputs.iter().find(|input| input.name == capture.name))
        else {
            return Some((function_card(function), function.position.clone()));
        };
        let declared = vocabulary.types.iter().find(|declared| declared.name == input.type_name);
        let accepts = declared.map_or(&input.type_name, |declared| &declared.summary);
        let line =
            if input.role == crate::Role::Flag { input.key.clone() } else { format!("{}: {accepts}", input.name) };
        Some((card(&line, &[&input.description]), declared.map_or(&function.position, |it| &it.position).clone()))
    }
}

impl Reading for Script {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        let Outline { error, diagnostics: warnings, .. } = &self.outline;
        let own = error.as_ref().map_or_else(|| warnings.clone(), diagnostics::of_error);
        let of_library = match &self.loaded {
            Loaded { error: Some(error), .. } => error.diagnostics().first().map(|first| Diagnostic {
                message: format!("the library does not load: {}", first.message),
                ..first.clone()
            }),
            Loaded { library: None, .. } => Some(Diagnostic {
                severity: Severity::Warning,
                ..Diagnostic::error(Code::Io, "no library was found for this script")
                    .with_help("name the file after a library (`app.postgres`), or put a `lib.capy` beside it")
            }),
            Loaded { .. } => None,
        };
        of_library.into_iter().chain(own).collect()
    }

    fn tokens(&self) -> &[Token] {
        &self.outline.tokens
    }

    fn suggest(&self, offset: usize) -> Suggestions {
        let job = self.loaded.library.as_ref().map(|library| library.job().host(self.overlay.clone()));
        job.map(|job| job.suggest(&self.buffer.text.source, offset)).unwrap_or_default()
    }

    fn symbol(&self, offset: usize) -> Option<Symbol> {
        let token = token_at(self.tokens(), offset).filter(|token| token.kind != TokenKind::Comment)?;
        let place = self.buffer.text.source.position(&token.bytes);
        let name = (token.kind == TokenKind::Variable).then(|| self.name(&place)).flatten();
        let (hover, definition) = name.or_else(|| self.part_of_call(&place))?;
        Some(Symbol { bytes: token.bytes.clone(), hover, definition: Some(definition) })
    }

    fn files_read(&self) -> Vec<PathBuf> {
        self.overlay.files_read()
    }
}

/// The smallest call whose pattern holds `place`, and the capture that does.
fn innermost<'c>(calls: &'c [Call], place: &Position) -> Option<(&'c Call, Option<&'c Capture>)> {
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
