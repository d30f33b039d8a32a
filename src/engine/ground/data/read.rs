//! Reads YAML, and so JSON, into values. Scalars are read by YAML 1.2, except that `0644` is octal, as most tools have it.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use granit_parser::{Event, Marker, Options, Parser, Placement, ScalarStyle, Tag};

use super::path::Step;
use super::scalar;
use crate::engine::ground::diagnostic::{Code, Fallible, Problem, quoted};
use crate::engine::ground::limits::Budget;
use crate::engine::ground::source::{FileId, Span};
use crate::engine::ground::value::{Key, List, Map, Mark, Text, Value};

#[derive(Default)]
pub(crate) struct Stream<'a> {
    /// An empty one is nil.
    pub documents: Vec<Value<'a>>,
    pub comments: Vec<Comment<'a>>,
    /// Bare words such as `yes`, which are text here and bools in YAML 1.1.
    pub old_bools: Vec<Span>,
    /// Where a file gives a key again. The later value counts, as in most tools.
    pub repeated_keys: Vec<Problem>,
}

pub(crate) struct Comment<'a> {
    /// From its `#` to the end of its line.
    pub span: Span,
    /// Whether it ends the line of its subject. Otherwise it stands above it.
    pub is_trailing: bool,
    /// The index of a document, and the way to the key or item that the comment is about.
    pub subject: Option<(usize, Vec<Step<'a>>)>,
    /// Whether it stands above all the data of its document.
    pub is_heading: bool,
}

/// The data of a text that is no file of its own.
pub(crate) fn read<'a>(text: &Text<'a>, budget: &'a Budget<'a>) -> Fallible<Stream<'a>> {
    DataReader::new(text, None, budget).read()
}

/// The data of a file, with its comments. Errors point into it.
pub(crate) fn read_file<'a>(text: &'a str, file: FileId, budget: &'a Budget<'a>) -> Fallible<Stream<'a>> {
    DataReader::new(&Text::output(text), Some(file), budget).read()
}

struct DataReader<'t, 'a> {
    text: &'t Text<'a>,
    file: Option<FileId>,
    budget: &'a Budget<'a>,
    stream: Stream<'a>,
    open: Vec<Unclosed<'a>>,
    anchors: HashMap<usize, Value<'a>>,
    /// Every key and item of a file, in the order of the text.
    spots: Vec<Whereabouts<'a>>,
}

/// A list or a map whose end has not been read.
struct Unclosed<'a> {
    filling: Collection<'a>,
    anchor: usize,
    start: Marker,
    spot: Option<usize>,
}

enum Collection<'a> {
    List(List<'a>),
    /// With the keys that `<<` has brought, which the map's own replace.
    Map(Map<'a>, Due<'a>, HashSet<String>),
}

/// What a map reads next.
enum Due<'a> {
    Key,
    Value(Key<'a>),
    Merged,
}

struct Whereabouts<'a> {
    line: usize,
    document: usize,
    parent: Option<usize>,
    step: Step<'a>,
}

impl<'t, 'a> DataReader<'t, 'a> {
    fn new(text: &'t Text<'a>, file: Option<FileId>, budget: &'a Budget<'a>) -> Self {
        let (stream, open, anchors, spots) = Default::default();
        Self { text, file, budget, stream, open, anchors, spots }
    }

    fn read(mut self) -> Fallible<Stream<'a>> {
        let mut options = Options::default();
        options.emit_comments = self.file.is_some();
        options.max_buffered_comment_events = usize::MAX;
        let mut comments = Vec::new();
        self.budget.spend(self.text.as_str().len());
        for next in Parser::new_from_str_with_options(self.text.as_str(), options) {
            self.budget.step()?;
            let (event, span) = next.map_err(|error| self.fault(*error.marker(), error.info()))?;
            match event {
                Event::Comment { placement, .. } => comments.push((span, placement == Placement::Right)),
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    self.scalar(&value, style, anchor_id, tag, span)?
                }
                Event::Alias { anchor_id, .. } => {
                    let value = self.anchors.get(&anchor_id).cloned();
                    let value = value.ok_or_else(|| self.fault(span.start, "this alias stands inside its anchor"))?;
                    self.begin(span.start);
                    self.add(value, 0, span.start)?;
                }
                Event::SequenceStart { anchor_id, tag, .. } => {
                    self.start(Collection::List(List::with_capacity(0, self.budget)?), anchor_id, tag, span.start)?
                }
                Event::MappingStart { anchor_id, tag, .. } => {
                    let filling = Collection::Map(Map::with_capacity(0, self.budget)?, Due::Key, HashSet::default());
                    self.start(filling, anchor_id, tag, span.start)?
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => match self.open.pop() {
                    Some(Unclosed { filling: Collection::List(list), anchor, start, .. }) => {
                        self.add(list.into(), anchor, start)?
                    }
                    Some(Unclosed { filling: Collection::Map(map, ..), anchor, start, .. }) => {
                        self.add(map.into(), anchor, start)?
                    }
                    None => {}
                },
                _ => {}
            }
        }
        self.stream.comments =
            comments.into_iter().map(|(span, is_trailing)| self.comment(span, is_trailing)).collect();
        Ok(self.stream)
    }

    fn start(
        &mut self,
        filling: Collection<'a>,
        anchor: usize,
        tag: Option<Cow<'_, Tag>>,
        start: Marker,
    ) -> Fallible<()> {
        self.core_tag(tag.as_deref(), start)?;
        self.begin(start);
        let spot = self.spots.len().checked_sub(1).filter(|_| !self.open.is_empty());
        self.open.push(Unclosed { filling, anchor, start, spot });
        Ok(())
    }

    /// Notes where an item starts, if a list is open.
    fn begin(&mut self, start: Marker) {
        if let Some(Unclosed { filling: Collection::List(list), .. }) = self.open.last() {
            self.note(Step::Index(list.len()), start);
        }
    }

    fn note(&mut self, step: Step<'a>, start: Marker) {
        if self.file.is_some() {
            let parent = self.open.last().and_then(|open| open.spot);
            self.spots.push(Whereabouts { line: start.line(), document: self.stream.documents.len(), parent, step });
        }
    }

    fn scalar(
        &mut self,
        typed: &str,
        style: ScalarStyle,
        anchor: usize,
        tag: Option<Cow<'_, Tag>>,
        span: granit_parser::Span,
    ) -> Fallible<()> {
        let tag = self.core_tag(tag.as_deref(), span.start)?;
        let is_bare = tag.map_or(matches!(style, ScalarStyle::Plain { .. }), |tag| tag != "str");
        let text = match span.byte_range() {
            Some(bytes) if self.text.as_str().get(bytes.clone()) == Some(typed) => {
                self.text.slice(bytes, self.budget)?
            }
            _ => Text::copy_of(typed, Mark::Script, self.budget)?,
        };
        if let Some(Unclosed { filling: Collection::Map(_, due @ Due::Key, _), .. }) = self.open.last_mut() {
            if is_bare && typed == "<<" {
                *due = Due::Merged;
                return Ok(());
            }
            return self.add(text.into(), anchor, span.start);
        }
        if self.file.is_some() && is_bare && typed.len() > 1 && scalar::is_old_bool(typed) {
            self.stream.old_bools.push(self.span(span));
        }
        let value = if !is_bare {
            text.into()
        } else if let Some(number) = scalar::read_numeral(&text, self.budget)? {
            number
        } else {
            scalar::read_bare(text).map_err(|fault| self.fault(span.start, fault))?
        };
        self.begin(span.start);
        self.add(value, anchor, span.start)
    }

    fn core_tag<'g>(&self, tag: Option<&'g Tag>, at: Marker) -> Fallible<Option<&'g str>> {
        let Some(tag) = tag else { return Ok(None) };
        let known =
            tag.core_suffix().filter(|name| ["str", "int", "float", "bool", "null", "seq", "map"].contains(name));
        known
            .map(Some)
            .ok_or_else(|| self.fault(at, format!("the tag {} has no place in plain data", quoted(&tag.original()))))
    }

    /// Puts a finished value in what is open.
    fn add(&mut self, value: Value<'a>, anchor: usize, start: Marker) -> Fallible<()> {
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        let (map, due, brought) = match self.open.last_mut().map(|open| &mut open.filling) {
            None => {
                self.stream.documents.push(value);
                return Ok(());
            }
            Some(Collection::List(list)) => return list.push_back(value),
            Some(Collection::Map(map, due, brought)) => (map, due, brought),
        };
        match (std::mem::replace(due, Due::Key), &value) {
            (Due::Key, Value::List(_) | Value::Map(_)) => Err(self.fault(start, "a key is a list or a map")),
            (Due::Key, _) => {
                let key = Key::of(&value, self.budget)?;
                *due = Due::Value(key.clone());
                if map.get(key.as_str()).is_some() && !brought.remove(key.as_str()) {
                    let problem = self.fault(start, format!("the key {} is given twice", quoted(key.as_str())));
                    if self.file.is_none() {
                        return Err(problem);
                    }
                    self.stream.repeated_keys.push(problem);
                }
                self.note(Step::Key(key), start);
                Ok(())
            }
            (Due::Value(key), _) => map.insert(key, value),
            (Due::Merged, _) => {
                let sources: Vec<_> = if let Value::List(list) = &value { list.iter().collect() } else { vec![&value] };
                for source in sources {
                    let Value::Map(source) = source else {
                        return Err(self.fault(start, "`<<` takes a map or a list of maps"));
                    };
                    for (key, field) in source.in_order() {
                        self.budget.step()?;
                        if map.get(key.as_str()).is_none() {
                            brought.insert(key.as_str().to_owned());
                            map.insert(key.clone(), field.value.clone())?;
                        }
                    }
                }
                Ok(())
            }
        }
    }

    fn comment(&self, span: granit_parser::Span, is_trailing: bool) -> Comment<'a> {
        let line = span.start.line();
        let later = self.spots.partition_point(|spot| spot.line <= line);
        let mut index =
            if is_trailing { later.checked_sub(1) } else { Some(later).filter(|&at| at < self.spots.len()) };
        let is_heading =
            index.is_some_and(|at| !is_trailing && (at == 0 || self.spots[at - 1].document != self.spots[at].document));
        // Above `- name: x`, the key says more than the item does.
        while let Some(at) = index.filter(|&at| {
            !is_trailing
                && matches!(self.spots[at].step, Step::Index(_))
                && self.spots.get(at + 1).is_some_and(|next| next.parent == Some(at))
        }) {
            index = Some(at + 1);
        }
        let subject = index.map(|at| {
            let upward = std::iter::successors(Some(&self.spots[at]), |spot| spot.parent.map(|at| &self.spots[at]));
            let mut steps: Vec<_> = upward.map(|spot| spot.step.clone()).collect();
            steps.reverse();
            self.budget.spend(steps.len());
            (self.spots[at].document, steps)
        });
        Comment { span: self.span(span), is_trailing, subject, is_heading }
    }

    fn span(&self, span: granit_parser::Span) -> Span {
        Span::new(self.file.unwrap_or_default(), span.byte_range().unwrap_or_default())
    }

    fn fault(&self, at: Marker, message: impl std::fmt::Display) -> Problem {
        let Some(file) = self.file else {
            return Problem::new(Code::Run, format!("line {}, column {}: {message}", at.line(), at.col() + 1));
        };
        let text = self.text.as_str();
        let start = text.floor_char_boundary(at.byte_offset().unwrap_or_default());
        Problem::new(Code::Syntax, message.to_string()).at(Span::new(file, start..text.ceil_char_boundary(start + 1)))
    }
}
