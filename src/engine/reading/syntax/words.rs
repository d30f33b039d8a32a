//! A cursor over the words of a directive or a header line.

use super::ast::Word;
use super::{Pair, Reader, Rule, syntax_error};
use crate::engine::ground::diagnostic::{Fallible, Problem, quoted};
use crate::engine::ground::source::Span;

/// A keyword, and the form of the line that it starts.
pub(crate) type LineForm = (&'static str, &'static str);

pub(super) struct Words {
    pub keyword: Word,
    pub span: Span,
    /// Reversed, so that taking the next is a `pop`.
    rest: smallvec::SmallVec<[Word; 4]>,
    form: &'static str,
}

impl Reader<'_> {
    pub(super) fn words(&self, line: Pair<'_>) -> Words {
        let span = self.span(&line);
        let mut rest: smallvec::SmallVec<_> = line.into_inner().map(|word| self.word(&word)).collect();
        rest.reverse();
        Words { keyword: rest.pop().unwrap_or_default(), span, rest, form: "" }
    }

    pub(super) fn word(&self, word: &Pair<'_>) -> Word {
        let quoted = word.as_rule() == Rule::plain_string;
        let text = if quoted { super::text::string_content(word.as_str(), false) } else { word.as_str().into() };
        Word { text, span: self.span(word), quoted }
    }
}

impl Words {
    /// The line's keyword, if it is one of `forms`. Later errors show its form.
    pub fn choose(&mut self, forms: &[LineForm]) -> Option<&'static str> {
        let &(keyword, form) = forms.iter().find(|(keyword, _)| self.keyword.is(keyword))?;
        self.form = form;
        Some(keyword)
    }

    /// Takes what could stand as a line of its own: one of `forms`, with its words up to the next of their keywords.
    pub fn clause(&mut self, forms: &[LineForm]) -> Fallible<Option<(&'static str, Self)>> {
        let Some(first) = self.next() else { return Ok(None) };
        let mut clause = Self { span: first.span, keyword: first, rest: Default::default(), form: "" };
        let Some(keyword) = clause.choose(forms) else {
            let keywords = forms.iter().map(|(keyword, _)| *keyword);
            return Err(self.unexpected(&clause.keyword).suggest(&clause.keyword.text, keywords));
        };
        // Any word may be an option or a built-in name, so those lists run to the end of the line.
        let (mut takes_all, mut takes_one) = (keyword == "options", clause.form != keyword);
        let is_keyword = |word: &Word| forms.iter().any(|(keyword, _)| word.is(keyword));
        while let Some(word) = self.next_if(|word| takes_all || takes_one || !is_keyword(word)) {
            (takes_all, takes_one) = (takes_all || word.is("or"), false);
            clause.span = clause.span.to(word.span);
            clause.rest.push(word);
        }
        clause.rest.reverse();
        Ok(Some((keyword, clause)))
    }

    /// Makes `word` the next again.
    pub fn put_back(&mut self, word: Word) {
        self.rest.push(word);
    }

    pub fn set_form(&mut self, form: &'static str) {
        self.form = form;
    }

    /// The word `ahead` places after the next.
    pub fn peek(&self, ahead: usize) -> Option<&Word> {
        self.rest.iter().rev().nth(ahead)
    }

    pub fn next(&mut self) -> Option<Word> {
        self.rest.pop()
    }

    pub fn next_if(&mut self, is_wanted: impl FnOnce(&Word) -> bool) -> Option<Word> {
        if self.peek(0).is_some_and(is_wanted) { self.next() } else { None }
    }

    pub fn take(&mut self, keyword: &str) -> bool {
        self.next_if(|word| word.is(keyword)).is_some()
    }

    pub fn one(&mut self) -> Fallible<Word> {
        self.next().ok_or_else(|| self.malformed(self.span, format!("`{}` lacks a word", self.keyword.text)))
    }

    /// The one word that ends the line.
    pub fn last(&mut self) -> Fallible<Word> {
        let word = self.one()?;
        self.finish().map(|()| word)
    }

    pub fn one_or_more(&mut self) -> Fallible<Vec<Word>> {
        Ok(std::iter::once(self.one()?).chain(self.rest()).collect())
    }

    pub fn rest(&mut self) -> impl Iterator<Item = Word> {
        self.rest.drain(..).rev()
    }

    pub fn sentence(&mut self) -> Fallible<String> {
        Ok(self.one_or_more()?.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "))
    }

    pub fn expect(&mut self, keyword: &str) -> Fallible<()> {
        self.one_of(&[keyword]).map(drop)
    }

    /// Takes one of `keywords` and gives its index.
    pub fn one_of(&mut self, keywords: &[&str]) -> Fallible<usize> {
        let word = self.one()?;
        let index = keywords.iter().position(|keyword| word.text == *keyword);
        index.ok_or_else(|| self.unexpected(&word).suggest(&word.text, keywords.iter().copied()))
    }

    pub fn finish(&self) -> Fallible<()> {
        self.peek(0).map_or(Ok(()), |extra| Err(self.unexpected(extra)))
    }

    pub fn unexpected(&self, word: &Word) -> Problem {
        self.malformed(
            word.span,
            format!("unexpected {} on a line that starts with `{}`", quoted(&word.text), self.keyword.text),
        )
    }

    pub fn malformed(&self, span: Span, message: impl Into<String>) -> Problem {
        syntax_error(span, message).help(format!("the form is `{}`", self.form))
    }
}
