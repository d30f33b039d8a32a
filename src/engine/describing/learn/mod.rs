//! Writes a library from files that are alike. `Job::import` then finds the script for each of them.

mod arguments;
mod code;
mod draft;
mod families;
mod function;
mod library;
mod names;
mod pattern;
mod samples;
pub(crate) mod secrets;
mod shape;
mod statement;
mod switches;

use crate::engine::ground::diagnostic::{Code, Diagnostic, Error};
use crate::engine::ground::limits::Limits;
use crate::engine::ground::source::Source;
use crate::engine::library::Library;
use crate::engine::reading::check::ALL_RISKS;
use crate::engine::reading::format::format;
use samples::Sample;
use statement::FamilyStatement;

/// A library pays if the median file is at least this many times the size of its script.
const WORTHWHILE_RATIO: usize = 2;

/// What [`learn`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Learned {
    /// The text of the library.
    pub library: String,
    /// The bundled library whose schema and risks it has.
    pub kind: Option<&'static str>,
    /// Its top-level statements.
    pub statements: Vec<LearnedStatement>,
    /// One for each file, in the order of their names.
    pub files: Vec<LearnedFile>,
    /// Whether the files share enough to make scripts much shorter than they are.
    pub pays: bool,
}

/// The statement for the files of one shape.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LearnedStatement {
    /// The word that starts it.
    pub name: String,
    /// How many files, or documents, it was learned from.
    pub samples: usize,
    /// The names of its arguments and flags.
    pub arguments: Vec<String>,
    /// The statements of its block.
    pub block: Vec<String>,
}

/// What became of one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LearnedFile {
    /// The name of its source.
    pub name: String,
    /// Its size.
    pub bytes: usize,
    /// How many of its values were taken for secrets. Its example has a stand-in for each.
    pub secrets: usize,
    /// Its script, or why it has none.
    pub example: Result<LearnedExample, Error>,
}

/// A script that gives the data of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LearnedExample {
    /// The script.
    pub script: String,
    /// What it gives.
    pub output: String,
    /// The risks that must be allowed for it to run.
    pub risks: Vec<String>,
}

/// Writes a library for YAML or JSON files that differ in a few values. The same files always give the same library.
///
/// ```
/// let files = ["web", "mail"].map(|name| format!("kind: Job\nname: {name}\nlog: /var/{name}.log\nretries: 3\n"));
/// let learned = capy::learn(files, capy::Limits::default())?;
/// let library = capy::Library::new(learned.library)?;
/// assert_eq!(library.run("job api")?, "kind: Job\nname: api\nlog: /var/api.log\nretries: 3\n");
/// # Ok::<(), capy::Error>(())
/// ```
pub fn learn<'s>(files: impl IntoIterator<Item = impl Into<Source<'s>>>, limits: Limits) -> Result<Learned, Error> {
    let mut sources: Vec<_> = files.into_iter().map(|file| file.into().or_named("file")).collect();
    sources.sort_by(|left, right| left.name().cmp(right.name()));
    let (mut samples, mut unread) = (Vec::new(), Vec::new());
    for source in &sources {
        match Sample::read(source, limits) {
            Ok(sample) => samples.push(sample),
            Err(error) => unread.push((source, error)),
        }
    }
    let families = families::find(&samples);
    if families.list.is_empty() {
        return Err(unread.into_iter().next().map_or_else(nothing_shared, |(_, error)| error));
    }
    let mut taken = names::Taken::by_the_language();
    let statements: Vec<_> =
        families.list.iter().map(|family| FamilyStatement::of_family(family, &mut taken)).collect();
    let kind = library::bundled_kind(&samples);
    let text = library::write(&samples, &families, &statements, kind);
    let loaded = Library::builder().limits(limits).load(Source::new("learned library", text.as_str()))?;

    let file = |source: &Source<'_>, secrets, example| LearnedFile {
        name: source.name().to_owned(),
        bytes: source.text().len(),
        secrets,
        example,
    };
    let mut files: Vec<_> = samples.iter().map(|it| file(it.source, it.secrets, example(&loaded, it))).collect();
    let scripts =
        || samples.iter().zip(&files).filter_map(|(it, file)| Some((it, &file.example.as_ref().ok()?.script)));
    let shortened = scripts().filter(|(it, script)| ink(it.source.text()) >= WORTHWHILE_RATIO * ink(script)).count();
    let library = format(library::with_example(&text, scripts().map(|(_, script)| script.as_str())))?;
    files.extend(unread.into_iter().map(|(source, error)| file(source, 0, Err(error))));
    files.sort_by(|left, right| left.name.cmp(&right.name));
    let statements = statements.iter().map(FamilyStatement::summary).collect();
    Ok(Learned { library, kind, statements, files, pays: 2 * shortened >= samples.len() })
}

fn nothing_shared() -> Error {
    let error = Diagnostic::error(Code::Check, "the files share too little to learn from: no two have the same shape");
    error.with_help("name two or more files that differ in a few values; `capy import` takes a single one").into()
}

fn example(library: &Library, sample: &Sample<'_>) -> Result<LearnedExample, Error> {
    let import = library.job().import([sample.without_secrets()])?;
    let output = library.job().allow_risk(ALL_RISKS).run(import.script.as_str())?.main.unwrap_or_default();
    let risks = import.warnings.iter().filter(|warning| warning.code == Code::Risk);
    let risks = risks.filter_map(|risk| Some(risk.message.split_once("the risk `")?.1.split_once('`')?.0.to_owned()));
    Ok(LearnedExample { risks: risks.collect(), script: import.script, output })
}

/// A size to which indents add nothing.
fn ink(text: &str) -> usize {
    text.split_whitespace().map(str::len).sum()
}

/// Whether `count` of `total` are too few to shape a library.
fn is_rare(count: usize, total: usize) -> bool {
    count < 2 || count * 20 <= total
}

/// Whether `count` of `total` can be taken for exceptions, which are left to `set`.
fn are_exceptions(count: usize, total: usize) -> bool {
    count * 20 <= total || (count == 1 && total >= 8)
}

/// Each distinct item with its count, in the order of first sight.
fn tally<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let (mut places, mut counts) = (foldhash::HashMap::default(), Vec::new());
    for item in items {
        let place = *places.entry(item.clone()).or_insert(counts.len());
        match counts.get_mut(place) {
            Some((_, count)) => *count += 1,
            None => counts.push((item, 1)),
        }
    }
    counts
}

/// The first of the items that come most often, with its count.
fn commonest<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Option<(T, usize)> {
    tally(items).into_iter().rev().max_by_key(|(_, count)| *count)
}
