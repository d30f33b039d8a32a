//! Carries the comments of files over to the statements that make what they are about.

use super::draft::{DraftLine, line_at, lines};
use super::lines::insert;
use super::{Wanted, named, pairing};
use crate::engine::describing::trial::Trial;
use crate::engine::ground::data::Comment;
use crate::engine::ground::data::path::Step;
use crate::engine::ground::data::walk::find;
use crate::engine::ground::diagnostic::{Code, Error, Fallible, Problem, Problems};
use crate::engine::ground::lexical::lexer::{Lexer, leading_blanks};
use crate::engine::ground::source::Sources;
use crate::engine::ground::value::{Origin, Value};
use crate::engine::job::Job;
use crate::engine::running::script::mention::mention;

/// A comment is about a statement that makes its subject, or a map up to this many steps above it.
const NEAR_STEPS: usize = 2;

/// In a statement longer than this, a comment is not near enough to what it names.
const LONG_STATEMENT: usize = 240;

/// Drops the comments that the library has among its own lines, as a learned one has a licence that all files share.
pub(super) fn drop_known(job: &Job<'_>, comments: &mut Vec<Comment<'_>>, sources: &Sources<'_>) {
    let main = job.library.source_map().own().first().filter(|_| !comments.is_empty());
    let known: foldhash::HashSet<_> = main.iter().flat_map(|it| it.text().lines()).map(str::trim).collect();
    let mut is_known = false;
    comments.retain(|comment| {
        // A line with no words goes with the one before it.
        let text = sources.text(comment.span).trim_end();
        is_known = known.contains(text) && (is_known || text.contains(char::is_alphanumeric));
        !is_known
    });
}

/// Adds the comments to an exact script, and warns of each that it cannot place.
pub(super) fn carry(
    job: &Job<'_>,
    script: String,
    wanted: &Wanted<'_>,
    sources: &Sources<'_>,
    problems: &mut Problems,
) -> Result<String, Error> {
    let program = job.library.program();
    let (mut commented, mut places) = (None, Vec::new());
    if let Some(marker) = program.settings.comment_markers.first().filter(|_| !wanted.comments.is_empty()) {
        let lines = lines(Lexer::new(&script, &program.comments));
        places = job.try_out(named(&script), |trial| place_all(trial, wanted, &lines))?;
        // A statement may take the end of its line for text.
        commented = [true, false].into_iter().find_map(|may_trail| {
            let text = add(&script, &lines, wanted.comments.iter().zip(&places), (&marker.text, may_trail), sources);
            let is_exact =
                |trial: &Trial<'_>| pairing::are_same(&documents(trial), &wanted.documents, trial.script.budget);
            job.try_out(named(&text), is_exact).is_ok_and(|is_exact| is_exact).then_some(text)
        });
    }
    for (index, comment) in wanted.comments.iter().enumerate() {
        if commented.is_none() || places[index].is_none() {
            let problem = Problem::new(Code::Lint, "this comment has no clear place in the script, and is left out");
            problems.push(problem.at(comment.span).warning());
        }
    }
    Ok(commented.unwrap_or(script))
}

fn documents<'a>(trial: &Trial<'a>) -> Vec<Value<'a>> {
    trial.documents.iter().map(|(document, _)| document.clone()).collect()
}

/// For each comment, the index of its line. The one past the last is the end of the script.
fn place_all(trial: &Trial<'_>, wanted: &Wanted<'_>, lines: &[DraftLine]) -> Fallible<Vec<Option<usize>>> {
    let twins = pairing::equals(&documents(trial), &wanted.documents, trial.script.budget)?;
    let place = |comment: &Comment<'_>| match &comment.subject {
        _ if lines.is_empty() => Ok(Some(0)),
        None => Ok(Some(lines.len())),
        Some((0, _)) if comment.is_heading => Ok(Some(0)),
        Some((index, steps)) => {
            let Some((document, _)) = twins.get(*index).copied().flatten().map(|twin| &trial.documents[twin]) else {
                return Ok(None);
            };
            line_of(trial, document, if comment.is_heading { &[] } else { steps }, lines)
        }
    };
    wanted.comments.iter().map(place).collect()
}

fn origin_of(value: &Value<'_>) -> Option<Origin> {
    let Value::Map(map) = value else { return None };
    map.origin.get().or_else(|| map.in_order().find_map(|(_, field)| field.origin.get()))
}

fn line_of(
    trial: &Trial<'_>,
    document: &Value<'_>,
    steps: &[Step<'_>],
    lines: &[DraftLine],
) -> Fallible<Option<usize>> {
    let (text, budget) = (trial.script.text, trial.script.budget);
    let (mut value, mut origin, mut distance) = (document, origin_of(document).filter(|_| steps.is_empty()), 0);
    for step in steps {
        let Some((inner, field)) = step.follow(value) else { return Ok(None) };
        let own = field.map_or_else(|| origin_of(inner), |field| field.origin.get()).or(origin);
        (value, distance, origin) = (inner, if own == origin { distance + 1 } else { 0 }, own);
    }
    // A string that the script has typed still points into it.
    if let (Some(Step::Index(_)), Value::Text(typed)) = (steps.last(), value)
        && let Some(offset) =
            typed.as_str().as_ptr().addr().checked_sub(text.as_ptr().addr()).filter(|&at| at < text.len())
        && lines[line_at(lines, offset)].bytes.len() <= LONG_STATEMENT
    {
        return Ok(Some(line_at(lines, offset)));
    }
    let mut inner = None;
    find(value, budget, |value| {
        inner = origin_of(value);
        inner.is_some()
    })?;
    let Some(line) = inner.or(origin).map(|origin| line_at(lines, origin.offset())) else { return Ok(None) };
    if inner.is_some_and(|inner| Some(inner) != origin) || distance == 0 {
        return Ok(Some(line));
    }
    let mentioned = mention(text, lines[line].bytes.start, (steps.last(), value), budget)?;
    let mentioned = mentioned.map(|bytes| line_at(lines, bytes.start));
    Ok(mentioned.filter(|&line| lines[line].bytes.len() <= LONG_STATEMENT).or((distance < NEAR_STEPS).then_some(line)))
}

fn add<'c>(
    script: &str,
    lines: &[DraftLine],
    comments: impl Iterator<Item = (&'c Comment<'c>, &'c Option<usize>)>,
    (marker, may_trail): (&str, bool),
    sources: &Sources<'_>,
) -> String {
    let (mut insertions, mut trailed) = (Vec::new(), foldhash::HashSet::default());
    for (comment, &place) in comments {
        let Some(index) = place else { continue };
        let bytes = lines.get(index).map_or(script.len()..script.len(), |line| line.bytes.clone());
        let (line, said) = (&script[bytes.clone()], sources.text(comment.span)[1..].trim_end());
        insertions.push(if comment.is_trailing && may_trail && line.lines().count() == 1 && trailed.insert(index) {
            (bytes.end - 1, format!(" {marker} {}", said.trim_start()).trim_end().to_owned())
        } else {
            (bytes.start, format!("{}{marker}{said}\n", &line[..leading_blanks(line)]))
        });
    }
    insertions.sort_by_key(|(at, _)| *at);
    insert(script, insertions.iter().map(|(at, comment)| (*at, comment.as_str())))
}
