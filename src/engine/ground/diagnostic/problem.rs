//! Diagnostics as the stages make them: with spans, before any line is counted.

use super::{Code, Diagnostic, Error, Label, Severity, nearest};
use crate::engine::ground::source::{Sources, Span};

/// How many bytes of a long line are shown on each side of a label's start.
const CONTEXT_BYTES: usize = 100;

pub(crate) type Fallible<T> = Result<T, Problem>;

/// Boxed, so that a `Result` on a hot path stays small.
#[derive(Clone, Debug)]
pub(crate) struct Problem(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    diagnostic: Diagnostic,
    places: Vec<(Span, String)>,
}

impl Problem {
    #[cold]
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Diagnostic::error(code, message).into()
    }

    pub fn at(self, span: Span) -> Self {
        self.label(span, "")
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.0.places.push((span, text.into()));
        self
    }

    /// Sets the place unless a more exact one is known.
    pub fn or_at(self, span: Span) -> Self {
        if self.0.places.is_empty() { self.at(span) } else { self }
    }

    /// Makes `span` the main place, and explains the one that was.
    pub fn caused_by(mut self, span: Span, remark: &str) -> Self {
        if let Some((_, text)) = self.0.places.first_mut() {
            remark.clone_into(text);
        }
        self.0.places.insert(0, (span, String::new()));
        self
    }

    /// Adds a line of help.
    pub fn help(mut self, line: impl AsRef<str>) -> Self {
        let help = self.0.diagnostic.help.get_or_insert_default();
        if !help.is_empty() {
            help.push('\n');
        }
        help.push_str(line.as_ref());
        self
    }

    pub fn maybe_help(self, line: Option<impl AsRef<str>>) -> Self {
        line.into_iter().fold(self, Self::help)
    }

    /// Adds a did-you-mean, if one of `names` is close to `typed`.
    pub fn suggest<'n>(self, typed: &str, names: impl IntoIterator<Item = &'n str>) -> Self {
        self.maybe_help(nearest(typed, names).map(|name| format!("did you mean `{name}`?")))
    }

    /// Puts the name of what holds the fault in front of the message.
    pub fn within(mut self, owner: impl std::fmt::Display) -> Self {
        self.0.diagnostic.message.insert_str(0, &format!("{owner}: "));
        self
    }

    pub fn warning(mut self) -> Self {
        self.0.diagnostic.severity = Severity::Warning;
        self
    }

    pub fn message(&self) -> &str {
        &self.0.diagnostic.message
    }

    pub fn code(&self) -> Code {
        self.0.diagnostic.code
    }

    /// Whether nothing more can be tried after it.
    pub fn is_fatal(&self) -> bool {
        matches!(self.code(), Code::Limit | Code::Cancelled)
    }

    pub fn span(&self) -> Span {
        self.0.places.first().map(|(span, _)| *span).unwrap_or_default()
    }

    pub fn resolve(self, sources: &Sources<'_>) -> Diagnostic {
        // What looks right and is not needs naming, whichever rule it happens to break.
        let at_fault =
            self.0.places.first().filter(|_| !matches!(self.code(), Code::Encoding | Code::Run | Code::OpenHole));
        let cause = at_fault
            .and_then(|(span, _)| super::pasting_mistake(sources.text(sources.trace(*span)).split(['"', '`']).next()?));
        let cause = cause.filter(|cause| self.0.diagnostic.help.as_ref().is_none_or(|help| !help.contains(cause)));
        let Details { diagnostic, places } = *self.maybe_help(cause).0;
        places.into_iter().map(|(span, text)| Label::new(sources, span, text)).fold(diagnostic, Diagnostic::with_label)
    }
}

impl From<Diagnostic> for Problem {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Box::new(Details { diagnostic, places: Vec::new() }))
    }
}

impl Label {
    pub(crate) fn new(sources: &Sources<'_>, span: Span, text: String) -> Self {
        let span = sources.trace(span);
        let (source, bytes) = (sources.get(span.file), span.bytes());
        let (whole, (_, line)) = (source.text(), source.line_at(bytes.start));
        let start = whole.floor_char_boundary(line.start.max(bytes.start.saturating_sub(CONTEXT_BYTES)));
        let end = whole.floor_char_boundary(line.end.min(bytes.start + CONTEXT_BYTES));
        let underlined_end = bytes.end.min(end);

        let mut source_line = String::from(if start > line.start { "…" } else { "" });
        source_line.push_str(&super::wording::visible(&whole[start..bytes.start]));
        let before = source_line.len();
        source_line.push_str(&super::wording::visible(&whole[bytes.start..underlined_end]));
        if bytes.start == line.end {
            // The end of a line needs a character to point at.
            source_line.push(' ');
        }
        let underlined = before..source_line.len();
        source_line.push_str(&super::wording::visible(&whole[underlined_end..end]));
        source_line.push_str(if end < line.end { "…" } else { "" });
        Self { position: source.position(&bytes), text, source_line, underlined }
    }
}

/// Gathers errors and warnings. It keeps the first few of each in source order and counts the other errors.
#[derive(Debug)]
pub(crate) struct Problems {
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
    omitted: usize,
    keep: usize,
}

impl Problems {
    pub fn new(keep: usize) -> Self {
        Self { errors: Vec::new(), warnings: Vec::new(), omitted: 0, keep: keep.max(1) }
    }

    pub fn push(&mut self, problem: Problem) {
        let is_error = problem.0.diagnostic.severity == Severity::Error;
        let list = if is_error { &mut self.errors } else { &mut self.warnings };
        // A script whose library reads the host is read twice.
        if !is_error
            && list
                .iter()
                .any(|earlier| earlier.0.places == problem.0.places && earlier.0.diagnostic == problem.0.diagnostic)
        {
            return;
        }
        // The reason why a run stopped is shown however many errors came before it.
        let keep = self.keep + usize::from(problem.is_fatal());
        list.insert(list.partition_point(|earlier| earlier.span() <= problem.span()), problem);
        if list.len() > keep {
            list.pop();
            self.omitted += usize::from(is_error);
        }
    }

    /// Reports an error at `span`, and words it only if it will be shown: a did-you-mean is costly.
    pub fn report(&mut self, span: Span, describe: impl FnOnce() -> Problem) {
        if self.errors.len() >= self.keep && self.errors.last().is_some_and(|last| last.span() <= span) {
            self.omitted += 1;
        } else {
            self.push(describe().or_at(span));
        }
    }

    /// Keeps the problem of a failed step, so that the caller can go on without its result.
    pub fn accept<T>(&mut self, result: Fallible<T>) -> Option<T> {
        result.map_err(|problem| self.push(problem)).ok()
    }

    pub fn take_errors(&mut self, other: Self) {
        other.errors.into_iter().for_each(|problem| self.push(problem));
        self.omitted += other.omitted;
    }

    pub fn error_count(&self) -> usize {
        self.errors.len() + self.omitted
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// The warnings, or the errors if there are any.
    pub fn finish(self, sources: &Sources<'_>) -> Result<Vec<Diagnostic>, Error> {
        let resolve = |problems: Vec<Problem>| problems.into_iter().map(|problem| problem.resolve(sources)).collect();
        if self.errors.is_empty() {
            Ok(resolve(self.warnings))
        } else {
            Err(Error { diagnostics: resolve(self.errors), omitted: self.omitted })
        }
    }
}
