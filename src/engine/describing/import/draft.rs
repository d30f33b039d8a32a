//! Takes out of a draft what its library refuses.

use std::ops::Range;

use crate::engine::describing::trial::Trial;
use crate::engine::ground::diagnostic::{Code, Diagnostic, Error, Fallible};
use crate::engine::ground::lexical::lexer::{Lexer, TokenKind, leading_blanks};
use crate::engine::ground::source::Source;
use crate::engine::job::Job;

const NAME: &str = "draft";

/// Each repair runs the draft again. Past this many bytes in all, a refusal takes the rest of the draft with it.
const MOST_BYTES_RUN: usize = 32 << 20;

pub(super) struct Draft<'j> {
    job: &'j Job<'j>,
    pub text: String,
    pub refusals: Vec<Diagnostic>,
    bytes_run: usize,
}

/// A line of a script, with the further lines of its strings and brackets.
pub(super) struct DraftLine {
    /// With its indent and its line break.
    pub bytes: Range<usize>,
    /// `None` for an empty line.
    indent: Option<usize>,
}

pub(super) fn lines(lexer: Lexer<'_>) -> Vec<DraftLine> {
    let (mut lines, mut start) = (Vec::new(), 0);
    while start < lexer.text.len() {
        let (mut token, mut depth) = (lexer.token(start), 0_usize);
        let indent = (token.kind != TokenKind::LineEnd).then(|| leading_blanks(&lexer.text[start..]));
        let end = loop {
            match (token.kind, lexer.slice(token)) {
                (TokenKind::Invalid, _) => break lexer.line_end(token.start),
                // A bracket that is never closed is a fault of its own line.
                (TokenKind::LineEnd, _) if depth > 0 && token.end >= lexer.text.len() => break lexer.line_end(start),
                (TokenKind::LineEnd, _) if depth > 0 => token.end += 1,
                (TokenKind::LineEnd, _) => break token.end,
                (TokenKind::Bracket, "(" | "[" | "{") => depth += 1,
                (TokenKind::Bracket, _) => depth = depth.saturating_sub(1),
                _ => {}
            }
            token = lexer.token(token.end);
        };
        let end = lexer.text.len().min(end + 1);
        lines.push(DraftLine { bytes: start..end, indent });
        start = end;
    }
    lines
}

/// The index of the line that holds `offset`.
pub(super) fn line_at(lines: &[DraftLine], offset: usize) -> usize {
    lines.partition_point(|line| line.bytes.end <= offset).min(lines.len().saturating_sub(1))
}

/// The lines below one that are indented further.
fn block(lines: &[DraftLine], head: usize) -> Range<usize> {
    let is_inside =
        |line: &&DraftLine| line.indent.is_none() || (lines[head].indent.is_some() && line.indent > lines[head].indent);
    head + 1..head + 1 + lines[head + 1..].iter().take_while(is_inside).count()
}

fn with_block(lines: &[DraftLine], head: usize) -> Range<usize> {
    lines[head].bytes.start..lines[block(lines, head).end - 1].bytes.end
}

fn without(text: &str, cuts: impl IntoIterator<Item = Range<usize>>) -> String {
    let (mut cuts, mut kept, mut at) = (Vec::from_iter(cuts), String::new(), 0);
    cuts.sort_by_key(|cut| cut.start);
    for cut in cuts {
        kept.push_str(&text[at..cut.start.max(at)]);
        at = at.max(cut.end);
    }
    kept + &text[at..]
}

pub(super) fn is_fatal(error: &Error) -> bool {
    error.is_cancelled() || error.has(Code::Limit)
}

impl<'j> Draft<'j> {
    pub fn new(job: &'j Job<'j>, text: String) -> Self {
        let mut text = Source::new(NAME, text).text().to_owned();
        text.push_str(if text.is_empty() || text.ends_with('\n') { "" } else { "\n" });
        Self { job, text, refusals: Vec::new(), bytes_run: 0 }
    }

    pub fn source(&self) -> Source<'_> {
        Source::new(NAME, self.text.as_str())
    }

    fn lines(&self) -> Vec<DraftLine> {
        lines(Lexer::new(&self.text, &self.job.library.program().comments))
    }

    /// Removes the statements at these offsets, with their blocks, and tells whether there were any.
    pub fn remove(&mut self, statements: impl Iterator<Item = usize>) -> bool {
        let (lines, length) = (self.lines(), self.text.len());
        let cuts = statements.filter(|_| !lines.is_empty()).map(|offset| with_block(&lines, line_at(&lines, offset)));
        self.text = without(&self.text, cuts);
        self.text.len() < length
    }

    /// Repairs it until it runs, and gives what `look` makes of that run.
    pub fn mend<T>(&mut self, look: impl Fn(&Trial<'_>) -> Fallible<T>) -> Result<T, Error> {
        loop {
            self.bytes_run += self.text.len();
            let error = match self.job.try_out(self.source(), &look) {
                Err(error) if !is_fatal(&error) && !self.text.is_empty() => error,
                result => return result,
            };
            let (lines, mut cuts) = (self.lines(), Vec::new());
            let starts: Vec<_> =
                std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
            for refusal in error.diagnostics() {
                let Some(place) = refusal.labels.iter().map(|label| &label.position).find(|place| place.file == NAME)
                else {
                    continue;
                };
                let start = starts.get(place.line - 1).copied().unwrap_or(self.text.len());
                let offset =
                    start + self.text[start..].chars().take(place.column - 1).map(char::len_utf8).sum::<usize>();
                cuts.push(self.cut_for(refusal, offset, &lines));
            }
            self.text = if cuts.is_empty() { String::new() } else { without(&self.text, cuts) };
            self.refusals.extend_from_slice(error.diagnostics());
        }
    }

    /// As little as will do: an option, one line of a block, or else the whole statement.
    fn cut_for(&mut self, refusal: &Diagnostic, offset: usize, lines: &[DraftLine]) -> Range<usize> {
        let head = line_at(lines, offset);
        let (line, whole) = (lines[head].bytes.clone(), with_block(lines, head));
        if self.bytes_run > MOST_BYTES_RUN {
            return whole.start..self.text.len();
        }
        if let Some(option) = option_at(&self.text[line.clone()], offset.min(line.end) - line.start) {
            return line.start + option.start..line.start + option.end;
        }
        // A block's function often refuses what one of its lines has asked for.
        for child in
            block(lines, head).rev().filter(|&child| refusal.code == Code::Run && lines[child].indent.is_some())
        {
            self.bytes_run += self.text.len();
            let (cut, place) = (with_block(lines, child), refusal.labels.first().map(|label| label.position.line));
            let is_at_head = |it: &Diagnostic| it.labels.first().map(|label| label.position.line) == place;
            match self.job.try_out(Source::new(NAME, without(&self.text, [cut.clone()])), |_| Ok(())) {
                _ if self.bytes_run > MOST_BYTES_RUN => break,
                Err(error)
                    if error
                        .diagnostics()
                        .iter()
                        .any(|it| it.code != Code::Run || (is_at_head(it) && it.message == refusal.message)) => {}
                _ => return cut,
            }
        }
        whole
    }
}

/// The `key=value` around `offset`, with the blank before it, if it has no quote or bracket.
fn option_at(line: &str, offset: usize) -> Option<Range<usize>> {
    let start = line[..offset].rfind(' ').filter(|&blank| !line[..blank].trim().is_empty())?;
    let end = offset + line[offset..].find([' ', '\n'])?;
    let is_plain = |text: &str| !text.contains(['"', '\'', '`', '[', ']', '{', '}']);
    (line[start..end].contains('=') && is_plain(&line[start..end])).then_some(start..end)
}
