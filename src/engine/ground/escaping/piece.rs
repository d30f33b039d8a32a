//! A stretch of output that a script wrote, and the text that it stands for.

use std::borrow::Cow;
use std::ops::Range;

use crate::engine::ground::lexical::escapes::escape;
use crate::engine::ground::value::{Mark, Offset, Run, is_plain_name};

#[derive(Clone)]
pub(super) struct Piece<'t> {
    pub bytes: Range<usize>,
    pub origin: Offset,
    /// As it was before markup escaping. [`Mark::Delimiter`] stands for a whole string with the script's own quotes.
    pub mark: Mark,
    /// Whether markup escaping has been applied to it.
    pub has_entities: bool,
    /// As it stands in the output.
    pub laid_out: Cow<'t, str>,
    /// Without the indent that its later lines were given.
    pub text: Cow<'t, str>,
}

/// One string in quotes, which the script typed or a helper made.
pub(super) struct QuotedString<'p> {
    pub quote: char,
    pub value: Cow<'p, str>,
    /// Its content, if that has backslash escapes.
    pub spelled: Option<&'p str>,
    pub is_typed: bool,
}

impl<'t> Piece<'t> {
    /// Takes the runs of the first piece.
    #[inline]
    pub fn first(source: &'t str, runs: &mut &'t [Run]) -> Option<Self> {
        *runs = &runs[runs.iter().position(|run| run.mark != Mark::Indent && !run.mark.is_gap())?..];
        let first = runs[0];
        let mut own = &runs[..1];
        let mut mark = first.mark.unescaped();
        if mark == Mark::Delimiter || runs.get(1).is_some_and(|next| next.mark == Mark::Indent) {
            (own, mark) = joined(source, runs);
        }
        *runs = &runs[own.len()..];
        let bytes = first.start..own.last().map_or(first.end, |last| last.end);
        let laid_out = &source[bytes.clone()];
        let text = match own {
            [_] => laid_out.into(),
            _ => own.iter().filter(|run| run.mark != Mark::Indent).map(|run| &source[run.start..run.end]).collect(),
        };
        let has_entities = own.iter().any(|run| matches!(run.mark, Mark::Escaped(_) | Mark::Entities));
        let origin = own.get(usize::from(mark == Mark::Delimiter)).map_or(first.origin, |run| run.origin);
        Some(Self { bytes, origin, mark, has_entities, laid_out: laid_out.into(), text })
    }

    #[inline]
    pub fn is_plain_name(&self) -> bool {
        !matches!(self.mark, Mark::Code | Mark::Expr) && is_plain_name(&self.laid_out)
    }

    /// Whether the library asked for it as code.
    pub fn is_code(&self) -> bool {
        matches!(self.mark, Mark::Code | Mark::Expr)
    }

    pub fn is_data(&self) -> bool {
        matches!(self.mark, Mark::Json | Mark::Data | Mark::Object)
    }

    pub fn without_entities(&self) -> Self {
        let [laid_out, text] = [&self.laid_out, &self.text].map(|text| resolve_entities(text).into());
        Self { laid_out, text, has_entities: false, ..self.clone() }
    }

    /// As a message shows it.
    pub fn shown(&self) -> String {
        if self.has_entities { resolve_entities(&self.text) } else { self.text.to_string() }
    }

    /// A helper may have cut the piece since it was quoted, so its mark only says what to try.
    pub fn literal(&self) -> Option<QuotedString<'_>> {
        let quote = self.text.chars().next().filter(|quote| "\"'`".contains(*quote))?;
        let content = self.text[1..].strip_suffix(quote)?;
        let undone = |escaped: &str| {
            let value = content.replace(escaped, &self.text[..1]).into();
            (!content.split(escaped).any(|part| part.contains(quote))).then_some(QuotedString {
                quote,
                value,
                spelled: None,
                is_typed: false,
            })
        };
        match self.mark {
            Mark::Enclosed => undone(&self.text[..1].repeat(2)),
            Mark::Shell => undone("'\\''"),
            Mark::Delimiter => Some(QuotedString::spelled(quote, content, true)),
            _ if string_length(&self.text) != Some(self.text.len()) => None,
            Mark::Expr => Some(QuotedString::spelled(quote, content, true)),
            _ => self.is_data().then(|| QuotedString::spelled(quote, content, false)),
        }
    }

    /// The text that it stands for where its own quotes mean nothing.
    pub fn value(&self) -> Cow<'_, str> {
        match self.literal() {
            Some(literal) if literal.is_typed => literal.value,
            _ if self.is_spelled() => decoded(&self.text),
            _ => Cow::Borrowed(&self.text),
        }
    }

    /// Whether it is the content of a string, with its escapes but not its quotes.
    pub fn is_spelled(&self) -> bool {
        let is_content = || string_length(&format!("\"{}\"", self.text)) == Some(self.text.len() + 2);
        self.mark == Mark::Spelled || (self.mark == Mark::Json && self.text.contains('\\') && is_content())
    }
}

impl<'p> QuotedString<'p> {
    pub fn spelled(quote: char, content: &'p str, is_typed: bool) -> Self {
        Self { quote, value: decoded(content), spelled: Some(content), is_typed }
    }
}

/// The runs of a piece that has several: a string between its quotes, or lines with their indents.
#[cold]
fn joined<'t>(source: &str, runs: &'t [Run]) -> (&'t [Run], Mark) {
    let touching = |is_own: &dyn Fn(&Run) -> bool| {
        1 + runs.windows(2).take_while(|pair| pair[0].end == pair[1].start && is_own(&pair[1])).count()
    };
    if runs[0].mark != Mark::Delimiter {
        let count = touching(&|run| run.mark == Mark::Indent || run.mark == runs[0].mark);
        return (&runs[..count], runs[0].mark.unescaped());
    }
    let count = touching(&|run| matches!(run.mark.unescaped(), Mark::Indent | Mark::Spelled));
    let text = |run: &Run| &source[run.start..run.end];
    match runs.get(count) {
        Some(last)
            if last.mark == Mark::Delimiter && last.start == runs[count - 1].end && text(last) == text(&runs[0]) =>
        {
            (&runs[..=count], Mark::Delimiter)
        }
        _ => (&runs[..1], Mark::Script),
    }
}

/// The length of the string that `text` starts with, in a script's notation, which includes JSON's.
pub(super) fn string_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    let quote = bytes.first().filter(|quote| b"\"'`".contains(quote))?;
    loop {
        match bytes.get(at)? {
            b'\\' => at += 2,
            byte if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

fn decoded(mut content: &str) -> Cow<'_, str> {
    let mut value = String::new();
    while let Some((before, rest)) = content.split_once('\\') {
        let (character, length) = escape(rest).unwrap_or(('\\', 0));
        value.push_str(before);
        value.push(character);
        content = &rest[length..];
    }
    if value.is_empty() { content.into() } else { (value + content).into() }
}

fn resolve_entities(text: &str) -> String {
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&amp;", "&")];
    entities.iter().fold(text.to_owned(), |text, (entity, character)| text.replace(entity, character))
}
