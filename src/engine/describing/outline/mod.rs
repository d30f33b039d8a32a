//! How a script is read, as data for tools: its calls, names and tokens, and what could be typed at a place.
//!
//! All of it comes from the matcher, so it agrees with a run. Nothing is evaluated. [`LibraryOutline`] tells the same of a
//! library.

mod calls;
mod fields;
mod fix;
mod help;
mod library;
mod locator;
mod navigate;
mod suggest;
mod symbol;
mod tokens;

use std::ops::Range;

use serde::Serialize;

pub use fix::Fix;
pub use library::LibraryOutline;
pub use suggest::{Suggestion, Suggestions};
pub use symbol::{Card, Heading, Symbol, Uses};

use crate::engine::ground::diagnostic::{Fallible, Problems};
use crate::engine::ground::source::Span;
use crate::engine::job::{Prepared, Subject};
use crate::engine::running::matcher::Checks;
use crate::{Description, Diagnostic, Error, Job, Position, Source};
use calls::CallWalk;
use locator::Locator;

/// What the matcher makes of a script. A broken script has one too, without the lines that could not be read.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Outline {
    /// The top-level statements.
    pub statements: Vec<Call>,
    /// The names that it declares, in script order.
    pub declarations: Vec<Declaration>,
    /// Its uses of declared names.
    pub references: Vec<Reference>,
    /// Its errors or, if it has none, its warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// The script's own tokens in order, without those of its includes.
    #[serde(skip)]
    pub tokens: Vec<Highlight>,
    /// The functions and types that it can use, its own `define` blocks included.
    #[serde(skip)]
    pub vocabulary: Option<Description>,
    /// What [`Job::check`] would fail with.
    #[serde(skip)]
    pub error: Option<Error>,
}

/// A statement, a closer or a match of a function-typed capture.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Call {
    /// The function that matched.
    pub function: String,
    /// Where its pattern stands, without its block.
    pub position: Position,
    /// Whether the line did not match, so that `function` is only what it seems to mean.
    pub is_broken: bool,
    /// The captures that the script gives, in script order. A list has one for each item.
    pub captures: Vec<CapturedText>,
    /// The statements of its block.
    pub body: Vec<Call>,
    /// Where the text of a verbatim block stands.
    pub verbatim: Option<Position>,
    /// The sections of its block, in script order.
    pub sections: Vec<Section>,
    /// The call that closes its block.
    pub closer: Option<Box<Call>>,
}

/// What one capture, option or flag took.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CapturedText {
    /// Its name in the library.
    pub name: String,
    /// As typed, without an option's key.
    pub text: String,
    /// Where that text stands.
    pub position: Position,
    /// The matches of a function-typed capture.
    pub calls: Vec<Call>,
}

/// A named part of a block.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Section {
    /// Its name.
    pub name: String,
    /// Its statements.
    pub body: Vec<Call>,
}

/// A name that a capture declares.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Declaration {
    /// The kind that its type `declares`.
    pub kind: String,
    /// The name.
    pub name: String,
    /// Where it is declared.
    pub position: Position,
    /// The declaration in whose block it stands, as `users` is for `users.id`.
    #[serde(skip)]
    owner: Option<usize>,
}

/// A use of a declared name.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reference {
    /// The name, with its dots if it has several parts.
    pub name: String,
    /// Where it is used.
    pub position: Position,
    /// What it names, as an index into [`Outline::declarations`].
    pub declaration: Option<usize>,
}

/// A stretch of text that plays one part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Highlight {
    /// Its place in [`Source::text`]. It may span lines.
    pub bytes: Range<usize>,
    /// Its part.
    pub kind: HighlightKind,
    /// Whether it introduces a name.
    pub is_declaration: bool,
}

/// The part that a token or a suggestion plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HighlightKind {
    /// A fixed word.
    Keyword,
    /// The name of a function, a macro or a helper.
    Function,
    /// The name of a type.
    Type,
    /// Any other name.
    Variable,
    /// The key of an option or of a map, or a flag.
    Property,
    /// One of the `options` of a type.
    Choice,
    /// A string or free text.
    String,
    /// A number.
    Number,
    /// Punctuation.
    Operator,
    /// A comment.
    Comment,
}

impl Job<'_> {
    /// Matches and checks a script without evaluating it, and tells how it was read.
    ///
    /// ```
    /// let library = capy::Library::new("function hello\n  arg capture name ident\nend")?;
    /// let outline = library.job().outline("hello Ada\ngoodbye");
    /// assert_eq!(outline.statements[0].captures[0].text, "Ada");
    /// assert_eq!(outline.diagnostics[0].labels[0].position.line, 2);
    /// # Ok::<(), capy::Error>(())
    /// ```
    pub fn outline<'s>(&self, script: impl Into<Source<'s>>) -> Outline {
        let mut outline = Outline::default();
        match self.prepared(Subject::Script(script.into()), |prepared, problems| outline.read(prepared, problems)) {
            Ok(((), warnings)) => Outline { diagnostics: warnings, ..outline },
            Err(error) => Outline { diagnostics: error.diagnostics().to_vec(), error: Some(error), ..outline },
        }
    }
}

impl Outline {
    fn read(&mut self, prepared: Prepared<'_>, problems: &mut Problems) -> Fallible<()> {
        let script = prepared.script;
        self.vocabulary = Some(Description::new(script.program, script.sources));
        let mut walk = CallWalk::new(script);
        let checks = prepared.read(problems, |matcher, node| {
            self.statements.push(walk.call(&matcher.tree, node, 0)?);
            Ok(())
        })?;
        self.read_names(&checks, &script.program.name_kinds, &mut walk.locator);
        self.tokens = walk.painter.finish()?;
        Ok(())
    }

    fn read_names(&mut self, checks: &Checks<'_>, kinds: &[impl AsRef<str>], locator: &mut Locator<'_>) {
        let names = &checks.names;
        let mut declared: Vec<_> = names
            .declarations
            .iter()
            .map(|((scope, kind, name), it)| (it.span, *kind, name, *scope, it.inside))
            .collect();
        declared.sort_unstable();
        let index_of = |span: Span| declared.partition_point(|(earlier, ..)| *earlier < span);
        let blocks = declared.iter().enumerate().rev().filter_map(|(index, (.., inside))| Some(((*inside)?, index)));
        let owners: foldhash::HashMap<_, _> = blocks.collect();
        self.declarations.extend(declared.iter().map(|&(span, kind, name, scope, _)| Declaration {
            kind: kinds[kind].as_ref().to_owned(),
            name: name.to_string(),
            position: locator.position(span),
            owner: owners.get(&scope).copied(),
        }));
        self.references.extend(names.references.iter().map(|reference| Reference {
            name: reference.name.to_string(),
            position: locator.position(reference.span),
            declaration: names.follow(reference).ok().flatten().map(|found| index_of(found.span)),
        }));
    }
}
