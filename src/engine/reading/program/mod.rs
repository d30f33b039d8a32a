//! A checked library, lowered so that a run resolves no name and compiles nothing. Only the checker makes one.

pub(crate) mod body;
mod dispatch;
pub(crate) mod documents;
mod escaping;
pub(crate) mod notation;
mod pattern;
pub(crate) mod rules;
pub(crate) mod schema;
mod weight;

use compact_str::CompactString;

pub(crate) use crate::engine::ground::regex::Regex;
pub(crate) use crate::engine::reading::syntax::ast::Role;
use body::{Body, Expr, Loop};
pub(crate) use dispatch::{Candidates, Dispatch};
pub(crate) use escaping::{Escaping, KnownOutput};
pub(crate) use pattern::{Builtin, Capture, Element, Preset, Repeat, Shape, Take};

use crate::engine::ground::diagnostic::Problem;
use crate::engine::ground::lexical::lexer::Comments;
use crate::engine::ground::lexical::literal::Literal;
use crate::engine::ground::output::FileMarks;
use crate::engine::ground::source::Span;
use crate::engine::ground::value::Number;
use crate::engine::reading::syntax::ast::{Settings, Word};

pub(crate) type FunctionId = usize;
pub(crate) type TypeId = usize;
/// An index into [`Program::name_kinds`].
pub(crate) type KindId = usize;

pub(crate) struct Program {
    pub settings: Settings,
    pub is_classic: bool,
    /// In order of declaration, like the types.
    pub functions: Vec<Function>,
    pub types: Vec<Type>,
    pub macros: Vec<Macro>,
    pub context: Vec<(Word, Expr)>,
    pub file_template: Option<Body>,
    pub files: Vec<FileBlock>,
    pub documents: documents::Documents,
    pub dispatch: Dispatch,
    pub comments: Comments,
    pub include_directives: Vec<String>,
    /// What `declares` and `refers` lines call the names of a script.
    pub name_kinds: Vec<CompactString>,
    /// The functions that must stand at the top level of every script.
    pub required: Vec<FunctionId>,
    pub escaping: Escaping,
    pub reads_host: bool,
    /// What reading found to be allowed but probably a mistake. Only a review of the library shows these.
    pub doubts: Vec<Problem>,
    /// About the memory that its regular expressions hold once they have been used.
    #[cfg_attr(not(feature = "mcp"), expect(dead_code, reason = "only a server's cache weighs a library"))]
    pub pattern_bytes: usize,
}

impl Program {
    pub fn allows_define(&self) -> bool {
        self.is_classic || self.settings.allow_define.is_some()
    }

    pub fn file_blocks_use_children(&self) -> bool {
        self.file_template.iter().chain(self.files.iter().map(|file| &file.body)).any(|body| body.uses_children)
    }
}

pub(crate) fn extension_of(path: &str) -> &str {
    path.rsplit('/').next().and_then(|name| name.rsplit_once('.')).map_or("", |(_, extension)| extension)
}

#[derive(Default)]
pub(crate) struct Function {
    /// The literals and positional captures, with the implicit name in front.
    pub pattern: Box<[Element]>,
    /// The positional captures in order, then the options and flags.
    pub captures: Box<[Capture]>,
    /// How many of the captures are positional.
    pub positional: usize,
    /// Where the last capture of a statement stops.
    pub stops: crate::engine::ground::lexical::stops::Stops,
    /// Whether an indented line must follow, or must not.
    pub lookahead: Option<bool>,
    /// Whether some block names it as its closer.
    pub is_closer: bool,
    pub is_once: bool,
    pub is_required: bool,
    /// The blocks in which it may stand, `None` being the top level. Empty for anywhere.
    pub within: Box<[Option<FunctionId>]>,
    /// Whether any capture is function-typed.
    pub has_calls: bool,
    /// Whether a statement may leave its block out.
    pub is_block_optional: bool,
    /// Which form of `set` or `unset` it is.
    pub editor: Option<documents::Editor>,
    pub block: Option<Box<Block>>,
    pub body: Body,
    pub name: CompactString,
    /// Of the name on its `function` line.
    pub span: Span,
    pub description: String,
    pub is_exported: bool,
    /// Whether a directive such as `allow set` has added it.
    pub is_given: bool,
    pub priority: i64,
    pub is_fragment: bool,
    /// Whether a verbatim body counts as code.
    pub takes_code: bool,
    /// The functions that must stand in each of its blocks.
    pub required: Vec<FunctionId>,
}

impl Function {
    #[inline]
    pub fn has_options(&self) -> bool {
        self.captures.len() > self.positional
    }

    pub fn is_allowed_in(&self, parent: Option<FunctionId>) -> bool {
        self.within.is_empty() || self.within.contains(&parent)
    }

    /// The literal that every match starts with.
    pub fn keyword(&self) -> Option<&Literal> {
        match self.pattern.first()? {
            Element::Literal(literal) => Some(literal),
            Element::Capture(_) => None,
        }
    }

    /// What a message calls it: its keyword if that is a word, since that is what a script's author types.
    pub fn spoken_name(&self) -> &str {
        self.keyword()
            .filter(|keyword| crate::engine::ground::lexical::lexer::is_word(keyword.first_token()))
            .map_or(&self.name, |keyword| keyword.text())
    }

    pub fn sections(&self) -> &[Word] {
        match self.block.as_deref() {
            Some(Block::Indented { sections, .. }) => sections,
            _ => &[],
        }
    }

    pub fn closer(&self) -> Option<FunctionId> {
        match self.block.as_deref() {
            Some(Block::Indented { closer, .. }) => *closer,
            Some(Block::Verbatim { closer }) => Some(*closer),
            _ => None,
        }
    }
}

pub(crate) enum Block {
    /// `block_closer`, `block_sections` and, with no closer, `block_dedent`.
    Indented {
        sections: Vec<Word>,
        closer: Option<FunctionId>,
    },
    Verbatim {
        closer: FunctionId,
    },
    Delimited {
        open: Literal,
        close: Literal,
        continuations: Vec<Literal>,
    },
    Sequence(Vec<Segment>),
}

pub(crate) enum Segment {
    Literal(Literal),
    Capture(usize),
}

/// A declared type with its own rules. Those of its base apply first.
#[derive(Default)]
pub(crate) struct Type {
    pub name: CompactString,
    pub span: Span,
    pub description: String,
    pub take: Take,
    pub base: Option<TypeId>,
    /// Whether it is `literal`, or based on it, and so refuses what would be computed.
    pub is_literal: bool,
    pub pattern: Option<Regex>,
    /// Whether its pattern lets a script put no quote or blank where it likes.
    pub is_narrow: bool,
    pub options: Vec<CompactString>,
    pub option_set: foldhash::HashSet<CompactString>,
    pub min: Option<(Number, CompactString)>,
    pub max: Option<(Number, CompactString)>,
    pub declares: Option<Declares>,
    pub refers: Option<Refers>,
    /// What the paths in its values name. Unlike the other rules, this one is copied from its base.
    pub variables: Option<Refers>,
}

pub(crate) struct Declares {
    pub kind: KindId,
    pub reach: Reach,
}

/// Where a declared name is known, and must be unique.
pub(crate) enum Reach {
    Script,
    /// The block in which the statement stands.
    Local,
    /// The nearest enclosing block of one of these functions.
    Within(Vec<FunctionId>),
}

#[derive(Clone)]
pub(crate) struct Refers {
    /// One kind, or several for a dotted reference such as `table.column`.
    pub path: Vec<KindId>,
    pub built_in: Vec<CompactString>,
}

impl Program {
    /// A type and the declared types that it is based on, itself first.
    pub fn lineage(&self, declared: Option<TypeId>) -> impl Iterator<Item = &Type> {
        std::iter::successors(declared.map(|id| &self.types[id]), |declared| declared.base.map(|id| &self.types[id]))
    }
}

pub(crate) struct Macro {
    pub name: CompactString,
    pub span: Span,
    /// Its parameters are its first variables.
    pub body: Body,
}

pub(crate) struct FileBlock {
    /// The path as typed.
    pub name: Word,
    pub path: Expr,
    pub marks: FileMarks,
    pub each: Option<Loop>,
    pub body: Body,
}
