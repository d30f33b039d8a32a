//! Makes one statement out of a tool call's inputs.
//!
//! Each input is spelled on a stretch of its own, and only its own type reads that stretch. So no input can reach
//! into another or start a statement, whatever it holds.

use std::ops::Range;

use serde_json::{Map, Value as Json};

use super::pattern::Target;
use super::tree::{Arg, BlockPart, Form, NodeId};
use super::{Matcher, Place};
use crate::engine::ground::diagnostic::{Code, Fallible, Problem, Problems, listed, quoted};
use crate::engine::ground::lexical::escapes::quote;
use crate::engine::ground::lexical::lexer::TokenKind;
use crate::engine::ground::source::{FileId, Source, Sources};
use crate::engine::reading::program::{Block, Builtin, Capture, Function, FunctionId, Program, Role, Shape, Take};
use crate::engine::running::script::expression::Parser;

/// The inputs of one call, laid out in one text.
pub(crate) struct TypedValues {
    function: FunctionId,
    /// The stretches of each capture's items, for the captures that are given.
    captures: Vec<(usize, Vec<Range<usize>>)>,
    parts: Vec<(BlockPart, Range<usize>)>,
}

impl TypedValues {
    /// Adds the text to `sources`. `prepare` expands the includes of an input that is a script.
    pub fn lay_out<'a>(
        program: &Program,
        name: &str,
        inputs: &Map<String, Json>,
        (sources, problems): (&mut Sources<'a>, &mut Problems),
        mut prepare: impl FnMut(FileId, &mut Sources<'a>, &mut Problems) -> Fallible<FileId>,
    ) -> Fallible<(Self, FileId)> {
        let is_callable =
            |function: &Function| function.name == name && !function.is_fragment && function.is_allowed_in(None);
        let id = program
            .functions
            .iter()
            .position(is_callable)
            .ok_or_else(|| input_error(format!("no statement is named {}", quoted(name))))?;
        let function = &program.functions[id];
        let parts = block_inputs(function);
        let known =
            || function.captures.iter().map(|capture| capture.name.as_str()).chain(parts.iter().map(|(name, _)| *name));
        for key in inputs.keys().filter(|key| !known().any(|name| name == *key)) {
            let problem = input_error(format!("unknown input {}", quoted(key))).suggest(key, known());
            problems.push(
                problem.maybe_help(
                    known().next().map(|_| format!("the inputs are {}", listed(known().map(quoted), "and"))),
                ),
            );
        }

        let mut text = Source::exact("call", format!("{name}\n"));
        let mut add = |source: FileId, sources: &Sources<'a>| {
            let start = text.text().len();
            text.append_from(sources.get(source).text(), source, 0);
            text.append("\n");
            start..text.text().len() - 1
        };
        let mut laid_out = Self { function: id, captures: Vec::new(), parts: Vec::new() };
        for (index, capture) in function.captures.iter().enumerate() {
            let spelled =
                problems.accept(spell_input(capture, inputs.get(capture.name.as_str()), program.is_classic)).flatten();
            let items = spelled.map(|items| {
                items.into_iter().map(|item| add(sources.add(Source::exact(capture.name.clone(), item)), sources))
            });
            laid_out.captures.extend(items.map(|items| (index, items.collect())));
        }
        for (name, part) in parts {
            match inputs.get(name) {
                None | Some(Json::Null) => {}
                Some(Json::String(script)) => {
                    let source = sources.add(Source::new(name, script.clone()));
                    laid_out.parts.push((part, add(prepare(source, sources, problems)?, sources)));
                }
                Some(other) => problems.push(wrong_kind(name, "a string", other)),
            }
        }
        Ok((laid_out, sources.add(text)))
    }
}

fn block_inputs(function: &Function) -> Vec<(&str, BlockPart)> {
    let has_body = function.block.is_some() && function.captures.iter().all(|capture| capture.name != "body");
    let sections =
        function.sections().iter().enumerate().map(|(index, name)| (name.text.as_str(), BlockPart::Section(index)));
    has_body.then_some(("body", BlockPart::Body)).into_iter().chain(sections).collect()
}

fn input_error(message: String) -> Problem {
    Problem::new(Code::Input, message)
}

fn wrong_kind(name: &str, wanted: &str, found: &Json) -> Problem {
    input_error(format!("the input `{name}` must be {wanted}, but is {}", quoted(&found.to_string())))
}

/// The items of an input as a script would spell them, or `None` if it is left out.
fn spell_input(capture: &Capture, input: Option<&Json>, is_classic: bool) -> Fallible<Option<Vec<String>>> {
    let items = match input {
        Some(null @ Json::Null) if !capture.is_optional() && capture.builtin() == Some(Builtin::Any) => {
            std::slice::from_ref(null)
        }
        None | Some(Json::Null) if capture.is_optional() => return Ok(None),
        None => return Err(input_error(format!("the input `{}` is missing", capture.name))),
        Some(Json::Bool(false)) if capture.role == Role::Flag => return Ok(None),
        Some(Json::Array(items)) if capture.is_list() && (!items.is_empty() || capture.is_optional()) => items,
        Some(other) if capture.is_list() => {
            return Err(wrong_kind(&capture.name, "a list with at least one item", other));
        }
        Some(one) => std::slice::from_ref(one),
    };
    items
        .iter()
        .map(|item| spell_item(capture, item, is_classic).map_err(|wanted| wrong_kind(&capture.name, wanted, item)))
        .collect::<Fallible<_>>()
        .map(Some)
}

fn spell_item(capture: &Capture, item: &Json, is_classic: bool) -> Result<String, &'static str> {
    // A script can put any character in a quoted word, with an escape.
    let is_stray = |character: char| match &capture.shape {
        Shape::Tokens { take: Take::Builtin(Builtin::Raw | Builtin::Word) | Take::Atom, .. } if !is_classic => false,
        Shape::Calls(_) | Shape::Tokens { take: Take::Group(_), .. } if character == '\n' => false,
        _ => character.is_control() && character != '\t',
    };
    match (capture.builtin(), item) {
        _ if is_rounded(item) => Err("given as a string, since a number with so many digits arrives rounded"),
        (Some(Builtin::Any | Builtin::Expr), _) | (Some(Builtin::String), Json::String(_)) => Ok(spell_value(item)),
        (Some(Builtin::Bool), Json::Bool(_)) | (Some(Builtin::Float), Json::Number(_)) => Ok(spell_value(item)),
        // Only a string keeps a spelling such as `1.10`.
        (Some(Builtin::Float), Json::String(text)) if crate::engine::ground::value::Number::is_spelled_by(text) => {
            Ok(text.clone())
        }
        // JSON Schema counts `2.0` as an integer.
        (Some(Builtin::Int), Json::Number(number)) if number.as_f64().is_some_and(|float| float.fract() == 0.0) => {
            Ok(spell_value(item).trim_end_matches(".0").to_owned())
        }
        (Some(Builtin::Bool), _) => Err("true or false"),
        (Some(Builtin::Int), _) => Err("an integer"),
        (Some(Builtin::Float), _) => Err("a number"),
        (_, Json::String(text)) if text.contains(is_stray) => Err("a string with no line break or control character"),
        (_, Json::String(text)) => Ok(text.clone()),
        (_, Json::Number(_)) if matches!(capture.shape, Shape::Tokens { take: Take::Atom, .. }) => {
            Ok(spell_value(item))
        }
        _ => Err("a string"),
    }
}

/// Whether a number in `value` is too large for a float to hold its units, and has used up all the digits of one.
fn is_rounded(value: &Json) -> bool {
    match value {
        Json::Number(number) if number.is_f64() => number.as_f64().is_some_and(|float| {
            let digits = float.abs().to_string();
            let is_whole = float.fract() == 0.0;
            is_whole && digits.trim_end_matches('0').len() > f64::DIGITS as usize
        }),
        Json::Array(items) => items.iter().any(is_rounded),
        Json::Object(entries) => entries.values().any(is_rounded),
        _ => false,
    }
}

fn spell_value(value: &Json) -> String {
    match value {
        Json::String(text) => quote(text),
        // Not every type takes an exponent, and Rust's own form of a float has none.
        Json::Number(number) if number.is_f64() => {
            let float = number.as_f64().unwrap_or_default();
            format!("{float}{}", if float.fract() == 0.0 { ".0" } else { "" })
        }
        Json::Array(items) => format!("[{}]", items.iter().map(spell_value).collect::<Vec<_>>().join(", ")),
        Json::Object(entries) => {
            let entries: Vec<_> =
                entries.iter().map(|(key, item)| format!("{}: {}", quote(key), spell_value(item))).collect();
            format!("{{{}}}", entries.join(", "))
        }
        other => other.to_string(),
    }
}

impl<'a> Matcher<'a> {
    pub fn bind_inputs(&mut self, inputs: &TypedValues) -> Fallible<NodeId> {
        let (id, function) = (inputs.function, &self.script.program.functions[inputs.function]);
        let node = self.tree.add(id, function, 0);
        self.tree.end_pattern(node, function.name.len());
        for (index, items) in &inputs.captures {
            let target = &Target { id, function, index: *index, stops: Default::default(), depth: 0 };
            let args = items.iter().map(|item| self.bind_item(target, item.clone())).collect::<Fallible<Vec<_>>>()?;
            let arg = match args.as_slice() {
                [one] if !target.capture().is_list() => *one,
                _ => {
                    let mark = self.tree.mark();
                    args.iter().for_each(|item| self.tree.add_item(*item));
                    Arg::new(self.tree.items_since(mark), items.first().cloned().unwrap_or_default())
                }
            };
            self.tree.set(node, *index, arg);
        }
        let inside = Place { parent: Some(id), depth: 1, recovers: true, ..Place::default() };
        let inside = Place { is_in_sequence: matches!(function.block.as_deref(), Some(Block::Sequence(_))), ..inside };
        for (part, bytes) in &inputs.parts {
            self.read_only(bytes);
            let body = match function.block.as_deref() {
                Some(Block::Verbatim { .. }) => Some(Arg::new(Form::Verbatim, bytes.clone())),
                _ => self.statements(bytes.start, inside, |_, _| false)?,
            };
            self.tree.set(node, part.index(function), body.unwrap_or_default());
        }
        self.bind_closer(node, function);
        Ok(node)
    }

    /// Makes the script end where one input does.
    fn read_only(&mut self, bytes: &Range<usize>) {
        self.lexer = self.script.lexer().up_to(bytes.end);
        self.expressions = Parser::new(self.lexer, self.script.file, self.script.budget);
        self.latest = (bytes.start, self.lexer.token(bytes.start));
    }

    fn bind_item(&mut self, target: &Target<'a>, bytes: Range<usize>) -> Fallible<Arg> {
        let capture = target.capture();
        self.read_only(&bytes);
        let arg = match &capture.shape {
            _ if capture.role == Role::Flag => Some(Arg::new(Form::Flag, bytes.clone())),
            // These take text as it is, which quotes and blanks need not be able to spell.
            Shape::Tokens { take: Take::Builtin(Builtin::Raw | Builtin::Word) | Take::Atom, .. } => {
                Some(Arg::new(self.unquoted_form(bytes.clone()), bytes.clone()))
            }
            Shape::Tokens { take: Take::Builtin(Builtin::Tail) | Take::Group(_), .. } => {
                Some(Arg::new(Form::Plain, bytes.clone()))
            }
            Shape::Tokens { take, .. } => self.take(target, take, bytes.start)?.filter(|arg| arg.bytes() == bytes),
            Shape::Calls(_) => self
                .capture(target, bytes.start)?
                .filter(|arg| self.lexer.upcoming(arg.end()).token.kind == TokenKind::LineEnd),
        };
        Ok(arg.unwrap_or_else(|| {
            let message = format!("the input `{}` is not a valid `{}`", capture.name, capture.type_name);
            let forms = capture.alternatives().iter().take(8).map(|&id| {
                format!(
                    "the form is `{}`",
                    crate::engine::reading::program::notation::signature(self.script.program, id)
                )
            });
            self.problems.push(forms.fold(input_error(message), Problem::help).at(self.script.span(bytes)));
            Arg::default()
        }))
    }

    /// A closer has no inputs of its own. A capture of it repeats the header's capture of the same name.
    fn bind_closer(&mut self, node: NodeId, function: &Function) {
        let is_dedent = matches!(function.block.as_deref(), Some(Block::Indented { closer: None, .. }));
        let parts = &self.tree.args(self.tree.node(node))[function.captures.len()..];
        let is_empty = parts.iter().all(|part| part.bytes().is_empty());
        if is_empty && function.is_block_optional {
            return;
        }
        if is_empty && is_dedent {
            self.problems.push(input_error("the input `body` needs at least one statement".into()));
        }
        let Some(id) = function.closer() else { return };
        let (mark, closer) = (self.tree.mark(), &self.script.program.functions[id]);
        let call = self.tree.add(id, closer, 0);
        for (index, capture) in closer.captures.iter().enumerate() {
            let same = function
                .captures
                .iter()
                .position(|own| own.name == capture.name && own.alternatives() == capture.alternatives());
            self.tree.set(call, index, same.map(|own| self.tree.arg(self.tree.node(node), own)).unwrap_or_default());
        }
        self.tree.add_call(call);
        let calls = Arg::new(self.tree.calls_since(mark), 0..0);
        self.tree.set(node, BlockPart::Closer.index(function), calls);
    }
}
