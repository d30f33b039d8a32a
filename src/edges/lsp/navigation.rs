//! References, rename, the table of contents and quick fixes, in the protocol's form.

use std::collections::BTreeMap;
use std::path::{Component, Path};
use std::sync::Arc;

use lsp_types::{self as lsp, SymbolKind, Uri};

use super::diagnostics;
use super::documents::{Document, OpenDocuments};
use super::files::{Files, OpenText};
use super::text::LineText;
use crate::outline::{Fix, Heading, HighlightKind, Uses};
use crate::{Position, Severity};

const NOT_A_NAME: &str = "there is no declared name here";

pub(super) fn references(
    document: &Document<'_>,
    offset: usize,
    with_declarations: bool,
) -> Option<Vec<lsp::Location>> {
    let Uses { declarations, references, .. } = document.reading.uses(offset)?;
    let places = declarations.iter().filter(|_| with_declarations).chain(&references);
    let opened = by_file(places, document.files).into_iter().filter_map(|(buffer, places)| Some((buffer?, places)));
    let locations = opened.flat_map(|(buffer, places)| {
        places
            .into_iter()
            .map(move |it| lsp::Location::new(buffer.uri.clone(), buffer.text.range(buffer.text.bytes(it))))
    });
    Some(locations.collect())
}

/// The name that a rename at `offset` would replace, or why there can be none.
pub(super) fn prepare_rename(document: &Document<'_>, offset: usize) -> Result<lsp::Range, String> {
    let (places, text) = (renamed_places(document, offset)?, &document.buffer.text);
    let own = places.iter().filter(|place| document.buffer.is(&place.file)).map(|place| text.bytes(place));
    let touched = own.filter(|bytes| bytes.start <= offset + 1 && offset <= bytes.end + 1);
    touched.min_by_key(|bytes| !bytes.contains(&offset)).map(|bytes| text.range(bytes)).ok_or_else(|| NOT_A_NAME.into())
}

/// Tries the edit out first. It is refused if it adds an error, or if the new name then has other uses than the old.
pub(super) fn rename(
    documents: &mut OpenDocuments,
    uri: &Uri,
    offset: usize,
    name: &str,
) -> Result<lsp::WorkspaceEdit, String> {
    let document = documents.get(uri).ok_or(NOT_A_NAME)?;
    let (places, errors_before) = (renamed_places(&document, offset)?, errors(&document).len());
    let (mut changes, mut edited, mut first_own) = (Vec::new(), Vec::new(), None);
    for (buffer, places) in by_file(&places, document.files) {
        let buffer = buffer.ok_or("one of the files that use it cannot be read")?;
        let mut ranges: Vec<_> = places.iter().map(|place| buffer.text.bytes(place)).collect();
        ranges.sort_by_key(|bytes| bytes.start);
        ranges.dedup();
        let (old, mut text, mut end) = (buffer.text.as_str(), String::new(), 0);
        for bytes in &ranges {
            text.extend([old.get(end..bytes.start).unwrap_or_default(), name]);
            end = bytes.end;
        }
        first_own = first_own.or(ranges.first().filter(|_| buffer.uri == *uri).map(|bytes| bytes.start));
        let edits = ranges.into_iter().map(|bytes| lsp::TextEdit::new(buffer.text.range(bytes), name.to_owned()));
        changes.push((buffer.uri.clone(), edits.collect()));
        edited.push(OpenText::new(buffer.uri.clone(), buffer.version, buffer.language.clone(), text + &old[end..]));
    }
    let judge = |document: Document<'_>| {
        let uses = first_own.and_then(|offset| document.reading.uses(offset));
        match errors(&document) {
            errors if errors.len() > errors_before => Err(format!("that name would cause an error: {}", errors[0])),
            _ if uses.map(|it| it.declarations.len() + it.references.len()) == Some(places.len()) => Ok(()),
            _ => Err(format!("`{name}` is taken, or is no name")),
        }
    };
    documents.supposing(edited, uri, judge).unwrap_or_else(|| Err(NOT_A_NAME.into()))?;
    Ok(lsp::WorkspaceEdit::new(changes.into_iter().collect()))
}

fn renamed_places(document: &Document<'_>, offset: usize) -> Result<Vec<Position>, String> {
    let Uses { declarations, references, obstacle, .. } = document.reading.uses(offset).ok_or(NOT_A_NAME)?;
    let places = [declarations, references].concat();
    let is_installed =
        |path: &Path| !path.is_absolute() || path.components().any(|it| it == Component::Normal(".capy".as_ref()));
    let foreign = places.iter().find(|place| is_installed(place.file.as_ref()) && !document.buffer.is(&place.file));
    // The uses on a line that cannot be read are not known.
    let broken = errors(document).first().map(|first| format!("mend this error first: {first}"));
    let foreign = foreign.map(|place| format!("it also stands in `{}`, which is not the project's own", place.file));
    let doubted = document.is_doubted.then(|| "an edit of this file was lost on its way to the server".to_owned());
    doubted.or(broken).or(foreign).or(obstacle).map_or(Ok(places), Err)
}

fn errors(document: &Document<'_>) -> Vec<String> {
    let errors = document.reading.diagnostics().into_iter().filter(|it| it.severity == Severity::Error);
    errors.map(|error| error.message).collect()
}

/// Each file is opened once, however many of the places are in it.
fn by_file<'p>(
    places: impl IntoIterator<Item = &'p Position>,
    files: &Files,
) -> Vec<(Option<Arc<OpenText>>, Vec<&'p Position>)> {
    let mut groups = BTreeMap::<&str, Vec<_>>::new();
    places.into_iter().for_each(|place| groups.entry(&place.file).or_default().push(place));
    groups.into_iter().map(|(file, places)| (files.open(file), places)).collect()
}

pub(super) fn symbols(headings: Vec<Heading>, text: &LineText) -> Vec<lsp::DocumentSymbol> {
    #[expect(deprecated, reason = "the protocol's type has no constructor without that field")]
    let symbol = |heading: Heading| lsp::DocumentSymbol {
        name: heading.name,
        kind: match heading.kind {
            HighlightKind::Function => SymbolKind::FUNCTION,
            HighlightKind::Type => SymbolKind::CLASS,
            HighlightKind::Variable => SymbolKind::FIELD,
            _ => SymbolKind::MODULE,
        },
        range: text.range(heading.bytes),
        selection_range: text.range(heading.name_bytes),
        children: Some(symbols(heading.children, text)),
        detail: None,
        tags: None,
        deprecated: None,
    };
    headings.into_iter().map(symbol).collect()
}

/// One for each diagnostic on the lines of `range` that says what was meant.
pub(super) fn quick_fixes(document: &Document<'_>, range: lsp::Range) -> lsp::CodeActionResponse {
    let Document { buffer, files, .. } = document;
    let fix = |diagnostic| {
        let Fix { bytes, text, .. } = Fix::of(diagnostic, &buffer.text.source)?;
        let place = buffer.text.range(bytes);
        let is_own = diagnostic.labels.first().is_some_and(|label| buffer.is(&label.position.file));
        let is_near = range.start.line <= place.end.line && place.start.line <= range.end.line;
        (is_own && is_near && !document.is_doubted).then(|| lsp::CodeAction {
            title: format!("Change to `{text}`"),
            kind: Some(lsp::CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostics::convert(diagnostic, buffer, files)]),
            edit: Some(lsp::WorkspaceEdit::new([(buffer.uri.clone(), vec![lsp::TextEdit::new(place, text)])].into())),
            is_preferred: Some(true),
            ..Default::default()
        })
    };
    let found = document.reading.diagnostics();
    found.iter().filter_map(fix).map(Into::into).collect()
}
