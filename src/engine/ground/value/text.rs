//! Strings whose characters remember whether a script or the library wrote them.

use std::ops::Range;
use std::rc::Rc;

use super::marks::{Escaped, Mark, Marking, Run, is_plain_name};
use crate::engine::ground::bytes::{all, among, offsets};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Budget, Lease};

/// Most strings that are built are a line or two, which then take one allocation.
const FIRST_CAPACITY: usize = 56;
const FIRST_RUNS: usize = 4;
const LARGE: usize = 1 << 20;

#[derive(Clone)]
pub(crate) enum Text<'a> {
    Borrowed(&'a str, Marking),
    Owned(Rc<Buffer<'a>>),
}

impl<'a> Text<'a> {
    pub const fn output(text: &'a str) -> Self {
        Self::Borrowed(text, Marking::Output)
    }

    pub fn script(text: &'a str) -> Self {
        Self::Borrowed(text, Marking::Script)
    }

    pub fn build(budget: &'a Budget<'a>, fill: impl FnOnce(&mut Buffer<'a>) -> Fallible<()>) -> Fallible<Self> {
        let mut buffer = Buffer::new(budget, false);
        fill(&mut buffer)?;
        buffer.into_text()
    }

    pub fn copy_of(text: &str, mark: Mark, budget: &'a Budget<'a>) -> Fallible<Self> {
        Self::build(budget, |buffer| buffer.push(text, mark))
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        match self {
            Self::Borrowed(text, _) => text,
            Self::Owned(buffer) => &buffer.text,
        }
    }

    pub fn slice(&self, bytes: Range<usize>, budget: &'a Budget<'a>) -> Fallible<Self> {
        match self {
            _ if bytes.len() == self.as_str().len() => Ok(self.clone()),
            Self::Borrowed(text, Marking::Quoted) if bytes.start > 0 && bytes.end < text.len() => {
                Ok(Self::Borrowed(&text[bytes], Marking::Spelled))
            }
            Self::Borrowed(text, Marking::Bare) if bytes.is_empty() => Ok(Self::script(&text[bytes])),
            Self::Borrowed(text, marking) if *marking != Marking::Quoted => Ok(Self::Borrowed(&text[bytes], *marking)),
            _ => Self::build(budget, |buffer| buffer.push_slice(self, bytes)),
        }
    }

    /// Visits the stretches of `bytes` that share a mark, in order.
    #[inline(always)]
    pub fn each_run(&self, bytes: Range<usize>, mut visit: impl FnMut(&str, Mark) -> Fallible<()>) -> Fallible<()> {
        match self.mark() {
            // Only a string that is empty as a whole is an empty value.
            Some(_) if bytes.is_empty() && !self.as_str().is_empty() => Ok(()),
            Some(mark) => visit(&self.as_str()[bytes], mark),
            None => self.each_mixed_run(bytes, &mut visit),
        }
    }

    /// The mark that all its characters have, if there is one.
    #[inline(always)]
    fn mark(&self) -> Option<Mark> {
        match self {
            Self::Borrowed(_, Marking::Quoted) => None,
            Self::Borrowed(_, marking) => Some(marking.mark()),
            Self::Owned(buffer) => buffer.runs.is_empty().then_some(Mark::Output),
        }
    }

    fn each_mixed_run(&self, bytes: Range<usize>, visit: &mut dyn FnMut(&str, Mark) -> Fallible<()>) -> Fallible<()> {
        match self {
            Self::Borrowed(text, _) => {
                let last = text.len() - 1;
                let runs = [(0, 1, Mark::Delimiter), (1, last, Mark::Spelled), (last, last + 1, Mark::Delimiter)];
                visit_runs(
                    text,
                    &runs.map(|(start, end, mark)| Run { start, end, origin: 0, mark }),
                    bytes,
                    None,
                    visit,
                )
            }
            Self::Owned(buffer) => visit_runs(&buffer.text, &buffer.runs, bytes, Some(buffer.budget()), visit),
        }
    }

    /// The bytes that mean just what they show: a script's text that has been decoded, or had no quotes.
    #[inline(always)]
    pub fn settled(&self) -> Range<usize> {
        match self {
            Self::Borrowed(..) => 0..0,
            Self::Owned(buffer) => buffer.settled.clone(),
        }
    }

    /// Whether markup escaping would touch any of it.
    pub fn has_script_text(&self) -> bool {
        match self {
            Self::Borrowed(text, Marking::Quoted) => text.len() > 2,
            Self::Borrowed(text, marking) => marking.mark().escaped().is_some() && !text.is_empty(),
            Self::Owned(buffer) => buffer.runs.iter().any(|run| run.mark.escaped().is_some() && run.start < run.end),
        }
    }

    /// A buffer that starts with this text. It is the text's own if nothing else holds it, so that appending is linear.
    pub fn into_buffer(self, budget: &'a Budget<'a>, escapes_html: bool) -> Fallible<Buffer<'a>> {
        let shared = match self {
            Self::Owned(buffer) if !escapes_html || buffer.policy.escapes_html || buffer.runs.is_empty() => {
                match Rc::try_unwrap(buffer) {
                    Ok(buffer) => return Ok(Buffer { policy: Policy::new(budget, escapes_html), ..buffer }),
                    Err(buffer) => Self::Owned(buffer),
                }
            }
            other => other,
        };
        let mut buffer = Buffer::new(budget, escapes_html);
        buffer.push_text(&shared).map(|()| buffer)
    }
}

fn visit_runs(
    text: &str,
    runs: &[Run],
    bytes: Range<usize>,
    budget: Option<&Budget<'_>>,
    visit: &mut dyn FnMut(&str, Mark) -> Fallible<()>,
) -> Fallible<()> {
    let mut at = bytes.start;
    // An empty run between two lines goes with the second.
    let has_end = bytes.end == text.len() || !text[bytes.clone()].ends_with('\n');
    let overlapping = &runs[runs.partition_point(|run| run.end <= at && run.start < at)..];
    for run in overlapping.iter().take_while(|run| run.start < bytes.end || (has_end && run.end == bytes.end)) {
        let (start, end) = (run.start.max(at), run.end.min(bytes.end));
        visit(&text[at..start], Mark::Output)?;
        if let Some(budget) = budget {
            budget.spend(1);
            budget.origin.set(run.origin);
        }
        if start < end || run.start == run.end {
            visit(&text[start..end], run.mark)?;
        }
        at = end;
    }
    visit(&text[at..bytes.end], Mark::Output)
}

/// What a buffer does with script text.
#[derive(Clone, Copy)]
struct Policy {
    keeps_marks: bool,
    minds_names: bool,
    escapes_html: bool,
}

impl Policy {
    #[inline]
    fn new(budget: &Budget<'_>, escapes_html: bool) -> Self {
        let tracking = budget.tracking.get();
        Self { keeps_marks: tracking.keeps_marks || escapes_html, minds_names: tracking.minds_names, escapes_html }
    }
}

/// A growing string. Markup escaping happens in [`push`](Self::push), and all other escaping once an output is finished.
pub(crate) struct Buffer<'a> {
    text: String,
    runs: Vec<Run>,
    /// From the first settled byte to the last.
    settled: Range<usize>,
    policy: Policy,
    lease: Lease<'a>,
}

impl<'a> Buffer<'a> {
    #[inline]
    pub fn new(budget: &'a Budget<'a>, escapes_html: bool) -> Self {
        Self {
            text: String::new(),
            runs: Vec::new(),
            settled: 0..0,
            policy: Policy::new(budget, escapes_html),
            lease: Lease::new(budget),
        }
    }

    pub fn budget(&self) -> &'a Budget<'a> {
        self.lease.budget()
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// The library's own text, from the start to the first run and on between the runs.
    pub fn library_stretches(&self) -> impl Iterator<Item = &str> {
        let starts = std::iter::once(0).chain(self.runs.iter().map(|run| run.end));
        starts
            .zip(self.runs.iter().map(|run| run.start).chain([self.text.len()]))
            .map(|(start, end)| &self.text[start..end])
    }

    /// Only for a buffer that holds plain output.
    pub fn truncate(&mut self, length: usize) {
        self.text.truncate(length);
    }

    /// Keeps all that it holds from being decoded.
    pub fn settle(&mut self) {
        self.settled = 0..self.text.len();
    }

    pub fn into_string(self) -> String {
        self.text
    }

    pub fn into_text(mut self) -> Fallible<Text<'a>> {
        if self.text.is_empty() {
            return Ok(if self.runs.is_empty() { Text::output("") } else { Text::script("") });
        }
        if self.text.capacity() > 2 * self.text.len() + LARGE {
            // A value may be kept for long, and must not hold the budget for room that it does not use.
            self.text.shrink_to(2 * self.text.len());
            self.lease = Lease::new(self.budget());
        }
        self.lease.cover(size_of::<Self>() + self.text.capacity() + size_of_val(self.runs.as_slice()))?;
        Ok(Text::Owned(Rc::new(self)))
    }

    #[inline(always)]
    pub fn reserve(&mut self, bytes: usize) -> Fallible<()> {
        if self.text.capacity() - self.text.len() < bytes { self.grow(bytes) } else { Ok(()) }
    }

    #[cold]
    fn grow(&mut self, bytes: usize) -> Fallible<()> {
        let needed = self.text.len().saturating_add(bytes).max(FIRST_CAPACITY);
        // Pages that are never touched cost nothing, so a large buffer grows further and is copied less often.
        let ahead = if self.text.len() < LARGE { 0 } else { (7 * self.text.len()).min(self.budget().bytes_left() / 4) };
        let capacity = self.lease.grow_capacity(self.text.capacity(), needed.max(self.text.capacity() + ahead), 1)?;
        self.text.reserve_exact(capacity - self.text.len());
        Ok(())
    }

    #[inline(always)]
    pub fn push_output(&mut self, text: &str) -> Fallible<()> {
        self.reserve(text.len())?;
        self.text.push_str(text);
        Ok(())
    }

    #[inline]
    pub fn push_spaces(&mut self, count: usize) -> Fallible<()> {
        const SPACES: &str = "                ";
        let end = self.text.len().saturating_add(count);
        self.reserve(count.saturating_add(SPACES.len()))?;
        // A copy of a fixed length needs no call.
        while self.text.len() < end {
            self.text.push_str(SPACES);
        }
        self.text.truncate(end);
        Ok(())
    }

    #[inline]
    pub fn push_char(&mut self, character: char, mark: Mark) -> Fallible<()> {
        self.push(character.encode_utf8(&mut [0; 4]), mark)
    }

    /// Adds `text`, and lets `change` alter the copy in place.
    #[inline]
    pub fn push_changed(&mut self, text: &str, mark: Mark, change: impl FnOnce(&mut str)) -> Fallible<()> {
        if self.policy.escapes_html && mark != Mark::Output {
            let mut changed = compact_str::CompactString::new(text);
            change(&mut changed);
            return self.push(&changed, mark);
        }
        let start = self.text.len();
        self.push(text, mark).map(|()| change(&mut self.text[start..]))
    }

    #[inline]
    pub fn push_chars(&mut self, mut characters: impl Iterator<Item = char>, mark: Mark) -> Fallible<()> {
        if self.policy.escapes_html && mark != Mark::Output {
            return self.push(&characters.collect::<compact_str::CompactString>(), mark);
        }
        let start = self.text.len();
        characters.try_for_each(|character| self.reserve(size_of::<char>()).map(|()| self.text.push(character)))?;
        if self.forgets(&self.text[start..], mark) { Ok(()) } else { self.mark_from(start, mark) }
    }

    #[inline(always)]
    pub fn push(&mut self, text: &str, mark: Mark) -> Fallible<()> {
        if self.forgets(text, mark) { self.push_output(text) } else { self.push_marked(text, mark) }
    }

    #[inline(always)]
    fn forgets(&self, text: &str, mark: Mark) -> bool {
        mark == Mark::Output
            || !self.policy.keeps_marks
            || (!self.policy.minds_names && mark.is_divisible() && is_plain_name(text))
    }

    #[inline(never)]
    fn push_marked(&mut self, text: &str, mark: Mark) -> Fallible<()> {
        let start = self.text.len();
        self.budget().note_origin(text);
        match mark.escaped().filter(|_| self.policy.escapes_html) {
            Some(escaped) => self.push_entities(text).and_then(|()| self.mark_from(start, escaped)),
            // Backticks quote nothing in markup.
            None if mark == Mark::Delimiter && self.policy.escapes_html && text == "`" => self.push_marked("\"", mark),
            None => self.push_output(text).and_then(|()| self.mark_from(start, mark)),
        }
    }

    /// What `escapeHtml` does.
    pub fn push_escaped(&mut self, text: &Text<'_>) -> Fallible<()> {
        let start = self.text.len();
        self.push_entities(text.as_str())?;
        let mark = match text {
            Text::Borrowed(_, Marking::Output) => Mark::Output,
            Text::Owned(buffer) if buffer.runs.is_empty() => Mark::Output,
            Text::Owned(buffer) if matches!(buffer.runs[..], [Run { mark: Mark::Json, .. }]) => {
                Mark::Escaped(Escaped::Data)
            }
            _ => Mark::Entities,
        };
        if self.forgets(text.as_str(), mark) { Ok(()) } else { self.mark_from(start, mark) }
    }

    fn push_entities(&mut self, text: &str) -> Fallible<()> {
        let (has_entity, mut written) = (|bytes| among(bytes, b"&<>\"'"), 0);
        if !all(text, |bytes| !has_entity(bytes)) {
            for at in offsets(text.as_bytes(), 0, has_entity) {
                self.push_output(&text[written..at])?;
                self.push_output(entity(text.as_bytes()[at]))?;
                written = at + 1;
            }
        }
        self.push_output(&text[written..])
    }

    #[inline]
    fn mark_from(&mut self, start: usize, mark: Mark) -> Fallible<()> {
        let end = self.text.len();
        match self.runs.last_mut() {
            Some(last) if last.end == start && last.mark == mark && mark != Mark::Delimiter && !mark.is_gap() => {
                last.end = end
            }
            _ if start == end && !matches!(mark, Mark::Script | Mark::Entities | Mark::Escaped(Escaped::Text)) => {}
            _ => {
                if self.runs.len() == self.runs.capacity() {
                    let needed = (self.runs.len() + 1).max(FIRST_RUNS);
                    let capacity = self.lease.grow_capacity(self.runs.capacity(), needed, size_of::<Run>())?;
                    self.runs.reserve_exact(capacity - self.runs.len());
                }
                self.runs.push(Run { start, end, origin: self.budget().origin.get(), mark });
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn push_text(&mut self, text: &Text<'_>) -> Fallible<()> {
        match text.mark() {
            Some(mark) if text.settled().is_empty() => self.push(text.as_str(), mark),
            _ => self.push_slice(text, 0..text.as_str().len()),
        }
    }

    #[inline]
    pub fn push_slice(&mut self, text: &Text<'_>, bytes: Range<usize>) -> Fallible<()> {
        let settled = text.settled().start.max(bytes.start)..text.settled().end.min(bytes.end);
        let (start, end) = (self.text.len() + settled.start - bytes.start, bytes.end);
        text.each_run(bytes, |run, mark| self.push(run, mark))?;
        if !settled.is_empty() {
            let first = if self.settled.is_empty() { start } else { self.settled.start };
            self.settled = first..self.text.len().saturating_sub(end - settled.end);
        }
        Ok(())
    }

    /// Copies `text[bytes]`, and calls `start_line` with the offset of each line that is not empty before copying it.
    #[inline]
    pub fn push_lines(
        &mut self,
        text: &Text<'_>,
        mut bytes: Range<usize>,
        mut start_line: impl FnMut(usize, &mut Self) -> Fallible<()>,
    ) -> Fallible<()> {
        let first = bytes.start;
        while !bytes.is_empty() {
            self.budget().step()?;
            let before_end = &text.as_str().as_bytes()[..bytes.end];
            let line_break = offsets(before_end, bytes.start, |bytes| among(bytes, b"\n")).next();
            if line_break != Some(bytes.start) {
                let start = self.text.len();
                start_line(bytes.start, self)?;
                // The line break was the script's, so this is inside its text.
                if bytes.start > first && self.runs.last().is_some_and(|last| last.end == start && last.start < start) {
                    self.mark_from(start, Mark::Indent)?;
                }
            }
            let end = line_break.map_or(bytes.end, |at| at + 1);
            self.push_slice(text, bytes.start..end)?;
            bytes.start = end;
        }
        Ok(())
    }
}

/// What markup writes for a byte that would otherwise be syntax.
fn entity(byte: u8) -> &'static str {
    match byte {
        b'&' => "&amp;",
        b'<' => "&lt;",
        b'>' => "&gt;",
        b'"' => "&quot;",
        _ => "&#39;",
    }
}
