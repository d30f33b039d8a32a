//! A library's vocabulary as plain data, for tool schemas, editors and embedders.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::engine::ground::diagnostic::Position;
use crate::engine::ground::source::Sources;
use crate::engine::reading::program::notation::signature;
use crate::engine::reading::program::rules::{self, Rules};
use crate::engine::reading::program::{self, Block, Builtin, Capture, FunctionId, Program, Shape, Take, TypeId};

/// What a library declares.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// Its `name` directive.
    pub name: Option<String>,
    /// Its `version` directive.
    pub version: Option<String>,
    /// Its `description` directive.
    pub description: Option<String>,
    /// Its `extension` directive.
    pub extension: Option<String>,
    /// Its functions, in order of declaration.
    pub functions: Vec<FunctionInfo>,
    /// Its types, in order of declaration.
    pub types: Vec<TypeInfo>,
}

/// One function of a library.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FunctionInfo {
    /// Its name.
    pub name: String,
    /// Its `description` line or the comment above it; may be empty.
    pub description: String,
    /// The shape of its first line, such as `column <name: ident> [null]`.
    pub signature: String,
    /// The literal that every use starts with, if there is one.
    pub keyword: Option<String>,
    /// Whether it is marked `export`.
    pub is_exported: bool,
    /// Whether a directive such as `allow set` has added it.
    #[serde(skip)]
    pub is_given: bool,
    /// False for a fragment and for a closer.
    pub is_statement: bool,
    /// The positional captures in order, then the options and flags.
    pub inputs: Vec<InputInfo>,
    /// Whether it opens a block.
    pub has_body: bool,
    /// Whether that block holds text, not statements.
    pub is_verbatim: bool,
    /// The names of the block's sections.
    pub sections: Vec<String>,
    /// The functions in whose blocks it may stand, `top` being the top level. Empty for anywhere.
    pub within: Vec<String>,
    /// Whether a block may hold it at most once.
    pub is_once: bool,
    /// Whether a block that allows it must hold it.
    pub is_required: bool,
    /// Where its name is declared.
    pub position: Position,
}

/// One capture, option or flag.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct InputInfo {
    /// Its name in the library.
    pub name: String,
    /// Its own description, else that of its type; may be empty.
    pub description: String,
    /// How a script gives it.
    pub role: Role,
    /// How a script spells an option or a flag; empty for a positional capture.
    pub key: String,
    /// Its type as the library spells it.
    pub type_name: String,
    /// The kind of its value, or of each item of a list.
    pub kind: InputKind,
    /// Whether its value is a list.
    pub is_list: bool,
    /// Whether every use must give it.
    pub is_required: bool,
    /// Its default, without quotes.
    pub default: Option<String>,
    /// The only values that it accepts, if its type lists them. All inputs of one type share the list.
    #[serde(serialize_with = "as_list")]
    pub options: Arc<[String]>,
    /// Regular expressions that it must all match.
    pub patterns: Vec<String>,
    /// The least number that it accepts.
    pub min: Option<String>,
    /// The greatest number that it accepts.
    pub max: Option<String>,
}

/// How a script gives an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// By its place in the statement.
    Positional,
    /// As `key=value`.
    Option,
    /// As a bare word.
    Flag,
}

/// The kind of value that an input takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum InputKind {
    /// Text.
    String,
    /// A whole number.
    Int,
    /// Any number.
    Float,
    /// True or false.
    Bool,
    /// A value of any kind.
    Any,
    /// Script text that other functions of the library match.
    Script,
}

/// One declared type, with the rules of its bases.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TypeInfo {
    /// Its name.
    pub name: String,
    /// Its `description` line; may be empty.
    pub description: String,
    /// What it accepts, on one line.
    pub summary: String,
    /// The only values that it accepts, if it lists them.
    pub options: Vec<String>,
    /// Regular expressions that a value must all match.
    pub patterns: Vec<String>,
    /// The least number that it accepts.
    pub min: Option<String>,
    /// The greatest number that it accepts.
    pub max: Option<String>,
    /// Where its name is declared.
    pub position: Position,
}

impl Description {
    pub(crate) fn new(program: &Program, sources: &Sources<'_>) -> Self {
        let settings = &program.settings;
        let types: Vec<_> = (0..program.types.len()).map(|id| TypeInfo::new(program, sources, id)).collect();
        let options: Vec<_> = types.iter().map(|declared| declared.options.as_slice().into()).collect();
        Self {
            name: settings.name.clone(),
            version: settings.version.clone(),
            description: settings.description.clone(),
            extension: settings.extension.as_ref().map(|word| word.text.to_string()),
            functions: (0..program.functions.len())
                .map(|id| FunctionInfo::new(program, sources, &options, id))
                .collect(),
            types,
        }
    }
}

impl FunctionInfo {
    /// `options` holds those of each type.
    fn new(program: &Program, sources: &Sources<'_>, options: &[Arc<[String]>], id: FunctionId) -> Self {
        let function = &program.functions[id];
        let place = |parent: &Option<FunctionId>| parent.map_or("top", |id| program.functions[id].name.as_str()).into();
        Self {
            name: function.name.to_string(),
            description: function.description.clone(),
            signature: signature(program, id),
            keyword: function.keyword().map(|keyword| keyword.text().to_string()),
            is_exported: function.is_exported,
            is_given: function.is_given,
            is_statement: rules::is_statement(function),
            inputs: function.captures.iter().map(|capture| InputInfo::new(program, options, capture)).collect(),
            has_body: function.block.is_some(),
            is_verbatim: matches!(function.block.as_deref(), Some(Block::Verbatim { .. })),
            sections: function.sections().iter().map(|section| section.text.to_string()).collect(),
            within: function.within.iter().map(place).collect(),
            is_once: function.is_once,
            is_required: function.is_required,
            position: sources.position(function.span),
        }
    }
}

impl InputInfo {
    fn new(program: &Program, options: &[Arc<[String]>], capture: &Capture) -> Self {
        let rules = Rules::of(program, capture.declared());
        let role = match capture.role {
            program::Role::Positional => Role::Positional,
            program::Role::Option => Role::Option,
            program::Role::Flag => Role::Flag,
        };
        let kind = match &capture.shape {
            _ if role == Role::Flag => InputKind::Bool,
            Shape::Calls(_) => InputKind::Script,
            Shape::Tokens { take: Take::Builtin(Builtin::Int), .. } => InputKind::Int,
            Shape::Tokens { take: Take::Builtin(Builtin::Float), .. } => InputKind::Float,
            Shape::Tokens { take: Take::Builtin(Builtin::Bool), .. } => InputKind::Bool,
            Shape::Tokens { take: Take::Builtin(Builtin::Any | Builtin::Expr), .. } => InputKind::Any,
            Shape::Tokens { .. } => InputKind::String,
        };
        Self {
            name: capture.name.to_string(),
            description: if capture.description.is_empty() { rules.description } else { &capture.description }.into(),
            role,
            key: capture.key.text().to_string(),
            type_name: capture.type_name.to_string(),
            kind,
            is_list: capture.is_list(),
            is_required: rules::must_be_given(capture),
            default: capture.default.as_ref().map(|preset| preset.value.to_string()),
            options: capture.declared().map(|id| options[id].clone()).unwrap_or_default(),
            patterns: owned(&rules.patterns),
            min: rules.min.map(str::to_owned),
            max: rules.max.map(str::to_owned),
        }
    }
}

impl TypeInfo {
    fn new(program: &Program, sources: &Sources<'_>, id: TypeId) -> Self {
        let (declared, rules) = (&program.types[id], Rules::of(program, Some(id)));
        Self {
            name: declared.name.to_string(),
            description: declared.description.clone(),
            summary: rules.clauses(program, &declared.take, true).join("; "),
            options: rules.options.iter().map(ToString::to_string).collect(),
            patterns: owned(&rules.patterns),
            min: rules.min.map(str::to_owned),
            max: rules.max.map(str::to_owned),
            position: sources.position(declared.span),
        }
    }
}

fn as_list<S: Serializer>(texts: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    texts.serialize(serializer)
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}
