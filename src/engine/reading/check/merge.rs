//! Lays the files of a library over one another.

use std::collections::hash_map::Entry;

use compact_str::CompactString;
use foldhash::HashMap;

use crate::engine::ground::diagnostic::{Code, Problem, Problems};
use crate::engine::ground::source::Span;
use crate::engine::reading::syntax::ast::{File, Settings, Word};

pub(super) fn merge(files: Vec<File>, classic: bool, problems: &mut Problems) -> File {
    let mut merged = File::default();
    let (mut functions, mut types, mut macros, mut blocks, mut context) = Default::default();
    let last = files.iter().rposition(|file| !file.is_define).unwrap_or(0);
    for (turn, file) in files.into_iter().enumerate() {
        let mut duplicate =
            |what: &str, name: &str, earlier, later| report_duplicate(what, name, earlier, later, classic, problems);
        for pair in file.file_templates.windows(2) {
            duplicate("block", "file_template", pair[0].span, pair[1].span);
        }
        merged.doubts.extend(file.doubts);
        merged.file_templates.extend(file.file_templates);
        merged.schemas.extend(file.schemas);
        merged.risks.extend(file.risks);
        lay(
            file.functions,
            |it| &it.name,
            turn,
            &mut functions,
            &mut merged.functions,
            |name, a, b| duplicate("function", name, a, b),
        );
        lay(file.types, |it| &it.name, turn, &mut types, &mut merged.types, |name, a, b| duplicate("type", name, a, b));
        lay(
            file.macros,
            |it| &it.name,
            turn,
            &mut macros,
            &mut merged.macros,
            |name, a, b| duplicate("macro", name, a, b),
        );
        lay(
            file.files,
            |it| &it.name,
            turn,
            &mut blocks,
            &mut merged.files,
            |name, a, b| duplicate("file", name, a, b),
        );
        lay(file.context, |(key, _)| key, turn, &mut context, &mut merged.context, |_, _, _| {});
        lay_settings(file.settings, turn == last, &mut merged.settings);
    }
    merged
}

/// Where each name stands in the merged list, and the turn of the file that put it there.
type Places = HashMap<CompactString, (usize, usize)>;

fn lay<T>(
    items: Vec<T>,
    name: fn(&T) -> &Word,
    turn: usize,
    places: &mut Places,
    merged: &mut Vec<T>,
    mut duplicate: impl FnMut(&str, Span, Span),
) {
    places.reserve(items.len());
    merged.reserve(items.len());
    for item in items {
        match places.entry(name(&item).text.clone()) {
            Entry::Vacant(place) => {
                place.insert((merged.len(), turn));
                merged.push(item);
            }
            Entry::Occupied(mut place) => {
                let (index, earlier_turn) = *place.get();
                if earlier_turn == turn {
                    duplicate(place.key(), name(&merged[index]).span, name(&item).span);
                }
                place.insert((index, turn));
                merged[index] = item;
            }
        }
    }
}

fn lay_settings(own: Settings, is_main: bool, merged: &mut Settings) {
    // What an import says of itself does not describe the library that imports it.
    if is_main {
        (merged.name, merged.version, merged.description) = (own.name, own.version, own.description);
    }
    merged.example = own.example.or(merged.example.take());
    merged.extension = own.extension.or(merged.extension.take());
    merged.output_file = own.output_file.filter(|path| !path.text.is_empty()).or(merged.output_file.take());
    merged.escape = own.escape.or(merged.escape.take());
    merged.waivers.extend(own.waivers);
    merged.sealed = own.sealed.or(merged.sealed);
    merged.allow_define = own.allow_define.or(merged.allow_define);
    merged.allow_set = own.allow_set.or(merged.allow_set).filter(|_| !own.denies_set);
    merged.allow_document = own.allow_document.or(merged.allow_document).filter(|_| !own.denies_set);
    merged.stream = own.stream.or(merged.stream);
    merged.comment_markers.extend(own.comment_markers);
    merged.include_directives.extend(own.include_directives);
}

pub(crate) fn report_duplicate(
    what: &str,
    name: &str,
    earlier: Span,
    later: Span,
    classic: bool,
    problems: &mut Problems,
) {
    let problem = Problem::new(Code::Duplicate, format!("the {what} `{name}` is declared twice in one file"));
    let problem = problem.at(later).label(earlier, "the earlier one is here");
    problems.push(match classic {
        true => problem.warning().help("the last one is used"),
        false => problem.help("rename or remove one; `--classic` accepts this and uses the last"),
    });
}
