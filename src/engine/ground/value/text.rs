//! Strings whose characters remember whether a script or the library wrote them.

use std::ops::Range;
use std::rc::Rc;

use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Budget, Lease};

/// Most strings that are built are a line or two, which then take one allocation.
const FIRST_CAPACITY: usize = 56;
const LARGE: usize = 1 << 20;

/// Who wrote a character, which decides whether markup escaping touches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Output,
    Script,
    /// A quote around a script's string: output, except that markup gets `"` for a backtick.
    Delimiter,
}

/// The marks of a whole borrowed string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// As wide as a word, so that a value is moved as three whole words.
#[repr(usize)]
pub(crate) enum Marking {
    Output,
    Script,
    /// Script text between two delimiters.
    Quoted,
}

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
            Self::Borrowed(text, Marking::Output) => Ok(Self::output(&text[bytes])),
            Self::Borrowed(text, marking)
                if *marking == Marking::Script || (bytes.start > 0 && bytes.end < text.len()) =>
            {
                Ok(Self::script(&text[bytes]))
            }
            _ => Self::build(budget, |buffer| buffer.push_slice(self, bytes)),
        }
    }

    /// Visits the stretches of `bytes` that share a mark, in order.
    #[inline(always)]
    pub fn each_run(&self, bytes: Range<usize>, mut visit: impl FnMut(&str, Mark) -> Fallible<()>) -> Fallible<()> {
        match self.mark() {
            Some(mark) => visit(&self.as_str()[bytes], mark),
            None => self.each_mixed_run(bytes, &mut visit),
        }
    }

    /// The mark that all its characters have, if there is one.
    #[inline(always)]
    fn mark(&self) -> Option<Mark> {
        match self {
            Self::Borrowed(_, Marking::Output) => Some(Mark::Output),
            Self::Borrowed(_, Marking::Script) => Some(Mark::Script),
            Self::Borrowed(_, Marking::Quoted) => None,
            Self::Owned(buffer) => buffer.runs.is_empty().then_some(Mark::Output),
        }
    }

    fn each_mixed_run(&self, bytes: Range<usize>, visit: &mut dyn FnMut(&str, Mark) -> Fallible<()>) -> Fallible<()> {
        match self {
            Self::Borrowed(text, _) => {
                let last = text.len() - 1;
                let runs = [
                    Run::new(0..1, Mark::Delimiter),
                    Run::new(1..last, Mark::Script),
                    Run::new(last..last + 1, Mark::Delimiter),
                ];
                visit_runs(text, &runs, bytes, visit)
            }
            Self::Owned(buffer) => visit_runs(&buffer.text, &buffer.runs, bytes, visit),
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

    pub fn has_script_text(&self) -> bool {
        match self {
            Self::Borrowed(text, Marking::Quoted) => text.len() > 2,
            Self::Borrowed(text, marking) => *marking == Marking::Script && !text.is_empty(),
            Self::Owned(buffer) => buffer.runs.iter().any(|run| run.mark == Mark::Script),
        }
    }

    /// A buffer that starts with this text. It is the text's own if nothing else holds it, so that appending is linear.
    pub fn into_buffer(self, budget: &'a Budget<'a>, escapes_html: bool) -> Fallible<Buffer<'a>> {
        let shared = match self {
            Self::Owned(buffer) if !escapes_html || buffer.runs.is_empty() => match Rc::try_unwrap(buffer) {
                Ok(buffer) => return Ok(Buffer { policy: Policy::new(budget, escapes_html), ..buffer }),
                Err(buffer) => Self::Owned(buffer),
            },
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
    visit: &mut dyn FnMut(&str, Mark) -> Fallible<()>,
) -> Fallible<()> {
    let mut at = bytes.start;
    let overlapping = &runs[runs.partition_point(|run| run.end <= at)..];
    for run in overlapping.iter().take_while(|run| run.start < bytes.end) {
        let (start, end) = (run.start.max(at), run.end.min(bytes.end));
        visit(&text[at..start], Mark::Output)?;
        visit(&text[start..end], run.mark)?;
        at = end;
    }
    visit(&text[at..bytes.end], Mark::Output)
}

/// A stretch of a buffer that is not plain output.
#[derive(Clone, Copy)]
struct Run {
    start: usize,
    end: usize,
    mark: Mark,
}

impl Run {
    fn new(bytes: Range<usize>, mark: Mark) -> Self {
        Self { start: bytes.start, end: bytes.end, mark }
    }
}

/// What a buffer does with script text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Policy {
    Forget,
    Remember,
    Escape,
}

impl Policy {
    fn new(budget: &Budget<'_>, escapes_html: bool) -> Self {
        match (escapes_html, budget.tracks_marks.get()) {
            (true, _) => Self::Escape,
            (false, true) => Self::Remember,
            (false, false) => Self::Forget,
        }
    }
}

/// A growing string. All automatic escaping happens in [`push`](Self::push).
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

    /// Keeps all that it holds from being decoded.
    pub fn settle(&mut self) {
        self.settled = 0..self.text.len();
    }

    pub fn into_string(self) -> String {
        self.text
    }

    pub fn into_text(mut self) -> Fallible<Text<'a>> {
        if self.text.is_empty() {
            return Ok(Text::output(""));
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

    pub fn push_spaces(&mut self, count: usize) -> Fallible<()> {
        self.reserve(count)?;
        self.text.extend(std::iter::repeat_n(' ', count));
        Ok(())
    }

    #[inline]
    pub fn push_char(&mut self, character: char, mark: Mark) -> Fallible<()> {
        self.push(character.encode_utf8(&mut [0; 4]), mark)
    }

    #[inline]
    pub fn push_chars(&mut self, mut characters: impl Iterator<Item = char>, mark: Mark) -> Fallible<()> {
        if self.policy != Policy::Forget && mark != Mark::Output {
            return characters.try_for_each(|character| self.push_char(character, mark));
        }
        characters.try_for_each(|character| self.reserve(size_of::<char>()).map(|()| self.text.push(character)))
    }

    #[inline(always)]
    pub fn push(&mut self, text: &str, mark: Mark) -> Fallible<()> {
        match (self.policy, mark) {
            (Policy::Forget, _) | (_, Mark::Output) => self.push_output(text),
            (Policy::Escape, Mark::Script) => self.push_escaped(text),
            (Policy::Escape, Mark::Delimiter) => self.push_delimiters(text),
            (Policy::Remember, _) => self.push_marked(text, mark),
        }
    }

    fn push_delimiters(&mut self, quotes: &str) -> Fallible<()> {
        quotes.chars().try_for_each(|quote| self.push_char(if quote == '`' { '"' } else { quote }, Mark::Output))
    }

    pub fn push_escaped(&mut self, text: &str) -> Fallible<()> {
        let mut rest = text;
        while let Some(at) = next_entity(rest.as_bytes()) {
            self.push_output(&rest[..at])?;
            self.push_output(entity(rest.as_bytes()[at]))?;
            rest = &rest[at + 1..];
        }
        self.push_output(rest)
    }

    fn push_marked(&mut self, text: &str, mark: Mark) -> Fallible<()> {
        let start = self.text.len();
        self.push_output(text)?;
        match self.runs.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.end == start && last.mark == mark => last.end = self.text.len(),
            _ => {
                if self.runs.len() == self.runs.capacity() {
                    let capacity =
                        self.lease.grow_capacity(self.runs.capacity(), self.runs.len() + 1, size_of::<Run>())?;
                    self.runs.reserve_exact(capacity - self.runs.len());
                }
                self.runs.push(Run::new(start..self.text.len(), mark));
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
        while !bytes.is_empty() {
            self.budget().step()?;
            let line_break = memchr::memchr(b'\n', &text.as_str().as_bytes()[bytes.clone()]);
            if line_break != Some(0) {
                start_line(bytes.start, self)?;
            }
            let end = line_break.map_or(bytes.end, |offset| bytes.start + offset + 1);
            self.push_slice(text, bytes.start..end)?;
            bytes.start = end;
        }
        Ok(())
    }
}

/// What markup writes for a byte that would otherwise be syntax.
const fn entity(byte: u8) -> &'static str {
    match byte {
        b'&' => "&amp;",
        b'<' => "&lt;",
        b'>' => "&gt;",
        b'"' => "&quot;",
        b'\'' => "&#39;",
        _ => "",
    }
}

/// Most text has none, so it is passed over eight bytes to a branch.
#[inline(always)]
fn next_entity(bytes: &[u8]) -> Option<usize> {
    let has_entity = |byte: &u8| HAS_ENTITY[usize::from(*byte)];
    let is_clean = |chunk: &&[u8; 8]| !chunk.iter().fold(false, |found, byte| found | has_entity(byte));
    let clean = 8 * bytes.as_chunks().0.iter().take_while(is_clean).count();
    Some(clean + bytes[clean..].iter().position(has_entity)?)
}

static HAS_ENTITY: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = !entity(byte as u8).is_empty();
        byte += 1;
    }
    table
};
