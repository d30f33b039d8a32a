//! Reads the text of one library file into an [`ast::File`].
//!
//! This stage knows the shape of each line and which `end` closes what. It resolves no name and reads no other file.

pub(crate) mod ast;
mod blocks;
mod directives;
mod documents;
mod explain;
mod expr;
mod headers;
mod indent;
mod lines;
pub(crate) mod procedure;
mod text;
pub(crate) mod version;
mod words;

use std::ops::Range;

use pest::Parser;

pub(crate) use grammar::{Grammar, Rule};
pub(crate) use indent::{Margin, is_blank, margin, template_lines};
pub(crate) use {
    directives::DIRECTIVES, directives::TYPE_LINES, explain::STATEMENTS, headers::HEADER_LINES, words::LineForm,
};

use crate::engine::ground::diagnostic::{Code, Fallible, Problem, Problems};
use crate::engine::ground::limits::{Budget, Limits};
use crate::engine::ground::source::{FileId, Span};

/// How deep brackets and statement blocks may nest.
pub(crate) const MAX_NESTING: usize = 64;

pub(crate) type Pair<'t> = pest::iterators::Pair<'t, Rule>;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "../grammar/library.pest"]
    #[grammar = "../grammar/procedure.pest"]
    pub(crate) struct Grammar;
}

/// What the text being read is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unit {
    Library,
    /// A block of a script, in which `define` stands for `function`.
    Define,
}

/// Parses `text[bytes]`. The result holds whatever could be read, also when there are errors. Only
/// the budget fails it.
pub(crate) fn parse(
    file: FileId,
    text: &str,
    bytes: Range<usize>,
    unit: Unit,
    classic: bool,
    budget: &Budget<'_>,
    problems: &mut Problems,
) -> Fallible<ast::File> {
    let mut reader = Reader { file, offset: bytes.start, text: &text[bytes], unit, classic, owner: None, problems };
    Ok(ast::File { is_define: unit == Unit::Define, ..blocks::assemble(&mut reader, budget)? })
}

/// The lines that may come after `text`, which is the start of a library.
pub(crate) fn forms_after(text: &str) -> Vec<LineForm> {
    let problems = &mut Problems::new(1);
    let mut reader = Reader { file: 0, offset: 0, text, unit: Unit::Library, classic: false, owner: None, problems };
    blocks::forms_after(&mut reader, &Budget::new(Limits::COMMAND_LINE, None, None)).unwrap_or_default()
}

/// The length of the `define` block at the start of `text`, through its `end`.
pub(crate) fn define_length(text: &str) -> Option<usize> {
    let last = Grammar::parse(Rule::raw_block, text).ok()?.next_back()?;
    (last.as_rule() == Rule::end).then(|| last.as_span().end())
}

struct Reader<'t> {
    file: FileId,
    /// Where `text` starts in the file. Both move on with each line.
    offset: usize,
    text: &'t str,
    unit: Unit,
    classic: bool,
    /// The declaration being read, which every error inside it names.
    owner: Option<(&'static str, compact_str::CompactString)>,
    problems: &'t mut Problems,
}

impl Reader<'_> {
    fn span(&self, pair: &Pair<'_>) -> Span {
        let span = pair.as_span();
        self.span_of(span.start()..span.end())
    }

    fn span_of(&self, bytes: Range<usize>) -> Span {
        Span::new(self.file, self.offset + bytes.start..self.offset + bytes.end)
    }

    fn report(&mut self, problem: Problem) {
        self.problems.push(match &self.owner {
            Some((keyword, name)) if name.is_empty() => problem.within(format_args!("in `{keyword}`")),
            Some((keyword, name)) => problem.within(format_args!("in {keyword} `{name}`")),
            None => problem,
        });
    }
}

fn syntax_error(span: Span, message: impl Into<String>) -> Problem {
    Problem::new(Code::Syntax, message).at(span)
}

fn too_deep(span: Span, what: &str) -> Problem {
    Problem::new(Code::Nesting, format!("{what} are nested more than {MAX_NESTING} deep")).at(span)
}
