//! Follows an output through its strings, comments and tags, by the tables in `syntax`.

use std::collections::VecDeque;
use std::ops::Range;

use super::kinds::OutputKind;
use super::landing::Landing;

/// Past this many regions inside one another, the place is given up on.
const DEEPEST: usize = 512;

/// How far a rule looks along a line, so that a long line stays linear.
const NEAR: usize = 512;

/// A stretch of output with rules of its own, such as a string or a comment.
pub(super) struct Region {
    /// Completes "... cannot stand in".
    pub name: &'static str,
    pub landing: Landing,
    rules: &'static [Transition],
    starts_rule: [bool; 256],
}

pub(super) const fn region(name: &'static str, landing: Landing, rules: &'static [Transition]) -> Region {
    let (mut starts_rule, mut index) = ([false; 256], 0);
    while index < rules.len() {
        starts_rule[rules[index].token.as_bytes()[0] as usize] = true;
        index += 1;
    }
    Region { name, landing, rules, starts_rule }
}

/// What a token does. Of a region's rules, the first that fits applies.
#[derive(Clone, Copy)]
pub(super) struct Transition {
    token: &'static str,
    /// Sees the text before the token and after it.
    guard: Option<fn(&str, &str) -> bool>,
    then: Then,
}

#[derive(Clone, Copy)]
pub(super) enum Then {
    Skip,
    /// Skips the next character too.
    Escape,
    /// Enters a region, up to this closer. A line break that closes is left for the region outside.
    Open(&'static Region, &'static str),
    /// Enters a region in place of this one.
    Become(&'static Region, &'static str),
    /// Enters this region once more, if this closer would end it.
    Nest(&'static str),
    /// Closes, and leaves the token for the region outside.
    Leave,
    /// Runs with the scanner just after the token.
    Call(fn(&mut Scanner, &str)),
}

pub(super) const fn on(token: &'static str, then: Then) -> Transition {
    Transition { token, guard: None, then }
}

pub(super) const fn open(token: &'static str, region: &'static Region, close: &'static str) -> Transition {
    on(token, Then::Open(region, close))
}

impl Transition {
    pub const fn when(self, guard: fn(&str, &str) -> bool) -> Self {
        Self { guard: Some(guard), ..self }
    }

    #[inline(always)]
    fn fits(&self, text: &str, at: usize) -> bool {
        starts(&text.as_bytes()[at..], self.token)
            && self.guard.is_none_or(|guard| guard(&text[..at], &text[at + self.token.len()..]))
    }
}

#[inline(always)]
fn starts(rest: &[u8], token: &str) -> bool {
    rest.len() >= token.len() && token.bytes().zip(rest).all(|(wanted, found)| wanted == *found)
}

#[derive(Clone, Copy)]
pub(super) struct OpenRegion {
    pub region: &'static Region,
    /// Where its content starts.
    pub start: usize,
    pub close: &'static str,
}

/// A closer that ends its region whatever is open inside, as `</script` ends a string.
pub(super) struct Fence {
    pub closer: String,
    pub form: FenceKind,
    /// Whether the reader resolves entities before it sees the text inside.
    pub has_entities: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FenceKind {
    Exact,
    /// The end of code that some readers skip as a comment.
    Comment,
    /// An end tag, in any letter case.
    Tag,
    /// A whole line, but for some of the first characters before it and of the second after it.
    Line(&'static str, &'static str),
    /// The line break that ends an instruction of a Dockerfile.
    Instruction,
}

impl Fence {
    pub fn new(closer: impl Into<String>, form: FenceKind) -> Self {
        Self { closer: closer.into(), form, has_entities: false }
    }

    /// The first closer in `text[from..]`.
    pub fn find(&self, text: &str, from: usize) -> Option<Range<usize>> {
        let (bytes, closer) = (text.as_bytes(), self.closer.as_bytes());
        let firsts = memchr::memchr_iter(*closer.first().unwrap_or(&b'\n'), &bytes[from..]);
        firsts.map(|offset| from + offset..from + offset + closer.len()).find_map(|found| {
            let spelled = bytes.get(found.clone())?;
            match self.form {
                FenceKind::Exact | FenceKind::Comment => (spelled == closer).then_some(found),
                FenceKind::Tag => spelled.eq_ignore_ascii_case(closer).then_some(found.start..found.start),
                FenceKind::Instruction => {
                    let line = last_line(&text[..found.start]).trim();
                    let goes_on = line.is_empty() || line.ends_with('\\') || line.starts_with('#');
                    (!goes_on).then_some(found.start..found.start)
                }
                FenceKind::Line(..) if spelled != closer => None,
                FenceKind::Line(before, after) => {
                    let start = text[..found.start].trim_end_matches(|it| before.contains(it));
                    let rest =
                        start.ends_with('\n').then(|| text[found.end..].trim_start_matches(|it| after.contains(it)))?;
                    rest.starts_with(['\n', '\r']).then_some(start.len()..text.len() - rest.len())
                }
            }
        })
    }
}

/// `None` if the text has no more.
type NextCloser = Option<Range<usize>>;

pub(super) struct Scanner {
    pub kind: &'static OutputKind,
    /// How much has been read.
    pub at: usize,
    pub frame: OpenRegion,
    outer: Vec<OpenRegion>,
    /// Outermost first, each with the number of frames around it and its next closer, if that has been looked for.
    fences: Vec<(Fence, usize, Option<NextCloser>)>,
    /// The here-documents that start after this line.
    pub awaited: VecDeque<(&'static Region, Fence)>,
    /// Whether the text ends in an escape that lacks its character.
    pub is_escaping: bool,
    pub is_lost: bool,
}

impl Scanner {
    pub fn new(kind: &'static OutputKind, root: &'static Region, at: usize) -> Self {
        let frame = OpenRegion { region: root, start: at, close: "" };
        let (outer, fences, awaited) = Default::default();
        Self { kind, at, frame, outer, fences, awaited, is_escaping: false, is_lost: false }
    }

    pub fn fences(&self) -> impl DoubleEndedIterator<Item = &Fence> + ExactSizeIterator {
        self.fences.iter().map(|(fence, ..)| fence)
    }

    /// Reads on to the end of `text`, which is all that has been written.
    pub fn read(&mut self, text: &str) {
        self.is_escaping = false;
        self.fences.iter_mut().for_each(|(.., next)| *next = None);
        while self.at < text.len() && !self.is_lost {
            let mut nearest: Option<(usize, Range<usize>)> = None;
            for (index, (fence, _, next)) in self.fences.iter_mut().enumerate() {
                let found = next.get_or_insert_with(|| fence.find(text, self.at)).clone();
                if let Some(found) = found.filter(|found| nearest.as_ref().is_none_or(|it| found.start < it.1.start)) {
                    nearest = Some((index, found));
                }
            }
            let fences = self.fences.len();
            self.read_regions(&text[..nearest.as_ref().map_or(text.len(), |(_, found)| found.start)], fences);
            if let Some((index, found)) = nearest.filter(|_| self.fences.len() == fences) {
                self.outer.truncate(self.fences[index].1);
                self.fences.truncate(index);
                self.close();
                (self.at, self.is_escaping) = (found.end.max(self.at), false);
            }
        }
    }

    /// Stops early at a new fence.
    #[inline]
    fn read_regions(&mut self, text: &str, fences: usize) {
        while self.at < text.len() && self.fences.len() == fences && !self.is_lost {
            let OpenRegion { region, close, .. } = self.frame;
            let closer = close.bytes().next().unwrap_or(u8::MAX);
            let is_remarkable = |byte: &u8| region.starts_rule[usize::from(*byte)] | (*byte == closer);
            let Some(offset) = text.as_bytes()[self.at..].iter().position(is_remarkable) else {
                self.at = text.len();
                return;
            };
            let at = self.at + offset;
            let first = text.as_bytes()[at];
            match region.rules.iter().find(|rule| rule.token.as_bytes()[0] == first && rule.fits(text, at)) {
                Some(rule) => self.apply(rule, text, at),
                None if first == closer && starts(&text.as_bytes()[at..], close) => {
                    self.at = at + if close == "\n" { 0 } else { close.len() };
                    self.close();
                }
                None => self.at = at + 1,
            }
        }
    }

    #[inline(always)]
    fn apply(&mut self, rule: &Transition, text: &str, at: usize) {
        self.at = at + rule.token.len();
        match rule.then {
            Then::Escape if self.at == text.len() => self.is_escaping = true,
            Then::Escape => self.at = text.ceil_char_boundary(self.at + 1),
            Then::Open(region, close) => self.open(region, close),
            Then::Become(region, close) => self.frame = OpenRegion { region, start: self.at, close },
            Then::Nest(close) if close == self.frame.close => self.open(self.frame.region, close),
            Then::Skip | Then::Nest(_) => {}
            Then::Leave => {
                self.at = at;
                self.close();
            }
            Then::Call(call) => call(self, text),
        }
    }

    #[inline]
    pub fn open(&mut self, region: &'static Region, close: &'static str) {
        self.is_lost |= self.outer.len() == DEEPEST;
        self.outer.push(std::mem::replace(&mut self.frame, OpenRegion { region, start: self.at, close }));
    }

    pub fn fence(&mut self, region: &'static Region, fence: Fence) {
        self.open(region, "");
        self.fences.push((fence, self.outer.len(), None));
    }

    #[inline]
    pub fn close(&mut self) {
        match self.outer.pop() {
            Some(frame) => self.frame = frame,
            None => self.is_lost = true,
        }
    }

    /// The string that `quote` would open after `before`, which may end in a prefix such as Python's `f`.
    pub fn string_opened_by(&self, quote: &str, before: &str) -> Option<&'static Region> {
        self.frame.region.rules.iter().find_map(|rule| match rule.then {
            Then::Open(region, _) if rule.token == quote && rule.guard.is_none_or(|guard| guard(before, "")) => {
                Some(region)
            }
            _ => None,
        })
    }

    /// A comment's opener that `written[from..]` has a part in.
    pub fn comment_in(&self, written: &str, from: usize) -> Option<usize> {
        let opens_comment =
            |rule: &&Transition| matches!(rule.then, Then::Open(region, _) if region.landing.is_comment());
        self.frame.region.rules.iter().filter(opens_comment).find_map(|rule| {
            let start = written.floor_char_boundary(from.saturating_sub(rule.token.len() - 1));
            written[start..].find(rule.token).map(|offset| start + offset)
        })
    }
}

/// The last `most` bytes of `text`, or a little more.
pub(super) fn tail(text: &str, most: usize) -> &str {
    &text[text.floor_char_boundary(text.len().saturating_sub(most))..]
}

pub(super) fn head(text: &str, most: usize) -> &str {
    &text[..text.ceil_char_boundary(most.min(text.len()))]
}

/// The unfinished line that `text` ends in, or the end of a long one.
pub(super) fn last_line(text: &str) -> &str {
    let near = tail(text, NEAR);
    near.rfind('\n').map_or(near, |at| &near[at + 1..])
}

pub(super) fn first_line(text: &str) -> &str {
    head(text, NEAR).split('\n').next().unwrap_or_default()
}

/// The name that `text` ends in.
pub(super) fn last_word(text: &str) -> &str {
    let near = tail(text, NEAR);
    &near[near.trim_end_matches(is_in_word).len()..]
}

pub(super) fn first_word(text: &str) -> &str {
    let near = head(text, NEAR);
    &near[..near.len() - near.trim_start_matches(is_in_word).len()]
}

pub(super) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(super) fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
