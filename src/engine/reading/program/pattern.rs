//! What a function's `arg` lines take from a script.

use compact_str::CompactString;

use super::{FunctionId, Role, TypeId};
use crate::engine::ground::lexical::literal::Literal;
use crate::engine::ground::lexical::stops::Stops;
use crate::engine::ground::source::Span;
use crate::engine::ground::value::Marking;

pub(crate) enum Element {
    Literal(Literal),
    /// An index into the function's captures.
    Capture(usize),
}

#[derive(Default)]
pub(crate) struct Capture {
    pub shape: Shape,
    pub repeat: Option<Box<Repeat>>,
    /// The variable that keeps its value, if that is costly to work out.
    pub slot: Option<u32>,
    /// Whether the element before it is a capture too, so that a comma may stand between them.
    pub follows_capture: bool,
    /// What its characters count as when they are escaped.
    pub marking: Marking,
    /// Whether its type has `variables`, so that its text and its value are JSON.
    pub is_json: bool,
    /// Whether nothing follows it in its pattern, so that it also stops where the whole pattern must.
    pub is_last: bool,
    /// Whether the checks have something to look at in it.
    pub is_checked: bool,
    pub stops: Stops,
    pub name: CompactString,
    pub span: Span,
    pub description: String,
    pub role: Role,
    /// The word of a flag, or what stands before an option's `=`.
    pub key: Literal,
    /// Whether an option may also be given without its key.
    pub is_positional: bool,
    /// Whether an option must be given.
    pub is_required: bool,
    /// The type as the library spells it, without `*` or `+`.
    pub type_name: CompactString,
    pub default: Option<Preset>,
    /// Whether its type lists its values, or has a narrow pattern.
    pub is_narrow: bool,
    /// Whether a map that a script gives it must not become a part of a document.
    pub is_sealed: bool,
}

impl Capture {
    pub fn builtin(&self) -> Option<Builtin> {
        match self.shape {
            Shape::Tokens { take: Take::Builtin(builtin), .. } => Some(builtin),
            _ => None,
        }
    }

    pub fn asks_for_code(&self) -> bool {
        matches!(self.shape, Shape::Tokens { take: Take::Group(_) | Take::Builtin(Builtin::Expr | Builtin::Tail), .. })
    }

    pub fn declared(&self) -> Option<TypeId> {
        match self.shape {
            Shape::Tokens { declared, .. } => declared,
            Shape::Calls(_) => None,
        }
    }

    pub fn alternatives(&self) -> &[FunctionId] {
        match &self.shape {
            Shape::Calls(alternatives) => alternatives,
            Shape::Tokens { .. } => &[],
        }
    }

    /// Whether its value is a list of its items' values.
    pub fn is_list(&self) -> bool {
        self.repeat.is_some() && matches!(self.shape, Shape::Tokens { .. })
    }

    /// Whether a statement may leave it out.
    pub fn is_optional(&self) -> bool {
        match self.role {
            Role::Positional => self.default.is_some() || self.repeat.as_ref().is_some_and(|repeat| repeat.min == 0),
            Role::Option | Role::Flag => !self.is_required,
        }
    }
}

pub(crate) enum Shape {
    Tokens {
        take: Take,
        declared: Option<TypeId>,
    },
    /// The alternatives of a function-typed capture.
    Calls(Vec<FunctionId>),
}

impl Default for Shape {
    fn default() -> Self {
        Self::Tokens { take: Take::Builtin(Builtin::Any), declared: None }
    }
}

/// Which tokens a type takes.
#[derive(Clone, Default)]
pub(crate) enum Take {
    Builtin(Builtin),
    /// One word, one number or one quoted string: what a declared type with no base takes.
    #[default]
    Atom,
    /// The opening and the closing delimiter.
    Group(std::sync::Arc<[Literal; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    Ident,
    DottedIdent,
    Raw,
    Word,
    Tail,
    String,
    Int,
    Float,
    Bool,
    Expr,
    Any,
    KeyPath,
}

impl Builtin {
    pub const NAMED: [(&'static str, Self); 12] = [
        ("ident", Self::Ident),
        ("dotted_ident", Self::DottedIdent),
        ("raw", Self::Raw),
        ("word", Self::Word),
        ("tail", Self::Tail),
        ("string", Self::String),
        ("int", Self::Int),
        ("float", Self::Float),
        ("bool", Self::Bool),
        ("expr", Self::Expr),
        ("any", Self::Any),
        ("key_path", Self::KeyPath),
    ];

    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|(known, _)| *known == name).map(|(_, builtin)| *builtin)
    }

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    pub fn is_scalar(self) -> bool {
        matches!(self, Self::String | Self::Int | Self::Float | Self::Bool)
    }
}

pub(crate) struct Repeat {
    pub min: usize,
    /// Has no tokens where only blanks stand between rounds.
    pub sep: Literal,
    pub join: CompactString,
}

/// A capture's default.
pub(crate) struct Preset {
    /// As the library gives it.
    pub value: CompactString,
    /// As a script would spell it.
    pub text: String,
}
