//! A library's scripts as a grammar, to which a model's decoding can be held.
//!
//! It takes the statements as the brief does, grouped by place, and each type's rules from the same `Rules`. `blocks`,
//! `headers` and `values` go down from there and build an `Expr`, which `render` spells.

mod blocks;
mod expr;
mod headers;
mod orders;
mod pattern;
mod render;
mod tokens;
mod values;

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::Library;
use crate::engine::ground::diagnostic::{Code, Error, Fallible, Problem};
use crate::engine::ground::limits::{Budget, Lease};
use crate::engine::reading::program::rules::{self, Group};
use crate::engine::reading::program::{Block, FunctionId, Program, Segment};
use blocks::Indentation;
use expr::{Level, Phrase};
use headers::{HeaderPart, Outer};
use tokens::Tokens;
use values::Restrictions;

/// About what one element or statement adds to the graph.
const BYTES_PER_PART: usize = 256;

/// The most characters in a comment.
const MAX_COMMENT: u32 = 160;

/// A notation for grammars.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GrammarFormat {
    /// The dialect of Lark that llguidance reads.
    Lark,
    /// What llama.cpp reads.
    Gbnf,
}

impl std::str::FromStr for GrammarFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let unknown = || Error::new(crate::Code::Usage, "the format of a grammar is `lark` or `gbnf`");
        Self::ALL.iter().copied().find(|format| format.name() == name).ok_or_else(unknown)
    }
}

impl GrammarFormat {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Lark, Self::Gbnf];

    /// Its name in small letters, which is also the extension of its files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lark => "lark",
            Self::Gbnf => "gbnf",
        }
    }
}

impl Library {
    /// A grammar of its scripts. Comments at the top say what it cannot hold, and only a run checks.
    ///
    /// ```
    /// let library = capy::Library::new("type side\n options left right\nend\nfunction turn\n arg capture to side\nend")?;
    /// assert!(library.grammar(capy::GrammarFormat::Gbnf)?.contains(r#"side ::= "left" | "right""#));
    /// # Ok::<(), capy::Error>(())
    /// ```
    pub fn grammar(&self, format: GrammarFormat) -> Result<String, Error> {
        let budget = Budget::new(*self.limits(), None, None);
        write(self.program(), format, &budget).map_err(|problem| problem.resolve(self.source_map()).into())
    }
}

fn write<'p>(program: &'p Program, format: GrammarFormat, budget: &'p Budget<'p>) -> Fallible<String> {
    let mut writer = GrammarWriter::new(program, budget);
    let script = writer.script()?;
    if script.is_never() {
        return Err(Problem::new(Code::Declaration, "the library has no statement that a script could start with"));
    }
    let has_names = program.types.iter().any(|declared| declared.declares.is_some());
    let has_counts = program.functions.iter().any(|function| function.is_once || function.is_required);
    let general = [
        (!program.documents.schemas.is_empty(), "that a document fits its schema"),
        (has_names, "that a name is declared once, and that a reference names one"),
        (has_counts, "which statements a block must have, and which it may have only once"),
        (true, "whatever the library refuses as it runs"),
    ];
    let general = general.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text);
    let unheld = general.chain(writer.unheld.iter().map(String::as_str));
    let heading = ["Scripts of a Capy library. Only a run checks:".to_owned()].into_iter();
    let marker = if format == GrammarFormat::Lark { "//" } else { "#" };
    let lines = heading.chain(unheld.map(|text| format!("- {}", text.replace(char::is_control, " "))));
    Ok(lines.map(|line| format!("{marker} {line}\n")).collect::<String>() + &render::write(&script, format, budget)?)
}

fn closing_marks(program: &Program) -> String {
    let closers = program.functions.iter().filter_map(|function| match function.block.as_deref()? {
        Block::Delimited { close, .. } => Some(close),
        Block::Sequence(segments) if let Segment::Literal(first) = segments.first()? => Some(first),
        _ => None,
    });
    let firsts = closers.filter_map(|closer| closer.first_token().chars().next());
    firsts.filter(char::is_ascii_punctuation).collect::<BTreeSet<_>>().into_iter().collect()
}

struct GrammarWriter<'p> {
    program: &'p Program,
    budget: &'p Budget<'p>,
    lease: Lease<'p>,
    groups: Vec<Group>,
    /// Indices into `groups`: of the statements with no `within`, and of those that each block names.
    anywhere: Option<usize>,
    groups_in: HashMap<Option<FunctionId>, Vec<usize>>,
    tokens: Tokens,
    /// The punctuation that closes some block on its last statement's line, and so ends bare text.
    closing_marks: String,
    comment_line: Phrase,
    line_end: Phrase,
    /// The rules of the library that the grammar lets a script break.
    unheld: BTreeSet<String>,

    // What has been built, so that it is spelled once.
    values: HashMap<(String, Option<Restrictions>), Phrase>,
    headers: HashMap<(FunctionId, Outer), HeaderPart>,
    lines: HashMap<(FunctionId, bool), Phrase>,
    statements: HashMap<(usize, Indentation), Phrase>,
    bodies: HashMap<(Vec<usize>, Indentation), Phrase>,
}

impl<'p> GrammarWriter<'p> {
    fn new(program: &'p Program, budget: &'p Budget<'p>) -> Self {
        let groups = rules::statements_by_place(program);
        let mut groups_in = HashMap::<_, Vec<_>>::default();
        for (index, (places, _)) in groups.iter().enumerate() {
            places.iter().for_each(|&place| groups_in.entry(place).or_default().push(index));
        }
        let (marker, blank) = (Phrase::choice(program.comments.markers.iter().map(Phrase::text)), Phrase::text(" "));
        let rest = Phrase::one_of(&tokens::line_chars()).repeat(0, Some(MAX_COMMENT));
        let comment = Phrase::sequence([marker, blank.clone(), rest]).named("comment", Level::Token);
        let remark = blank.repeat(1, Some(40)).then(&comment);
        let (unheld, values, headers, lines, statements, bodies) = Default::default();
        Self {
            anywhere: groups.iter().position(|(places, _)| places.is_empty()),
            lease: Lease::new(budget),
            tokens: Tokens::new(),
            closing_marks: closing_marks(program),
            comment_line: comment.then(&Phrase::text("\n")).named("comment line", Level::Token),
            line_end: remark.optional().then(&Phrase::text("\n")).named("line end", Level::Token),
            program,
            budget,
            groups,
            groups_in,
            unheld,
            values,
            headers,
            lines,
            statements,
            bodies,
        }
    }
}
