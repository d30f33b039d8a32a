//! The shape of a statement on one line: `column <name: ident> <kind: text|integer> [null]`.

use super::rules::{self, Rules};
use crate::engine::reading::program::{
    Block, Builtin, Capture, Element, Function, FunctionId, Program, Role, Segment, Shape, Take, TypeId,
};

/// The longest choice of values that a signature spells out in place of the type's name.
const INLINE_CHOICE_BYTES: usize = 60;

/// The fewest functions in a choice that is shortened to `STATEMENT`.
const LONG_CHOICE: usize = 5;

/// The first line of a use of the function, as errors show it.
pub(crate) fn signature(program: &Program, id: FunctionId) -> String {
    Signatures { program, is_terse: false, inlined: &|id| short_choice(program, id) }.header(&program.functions[id])
}

pub(crate) fn short_choice(program: &Program, id: TypeId) -> Option<String> {
    let rules = Rules::of(program, Some(id));
    // Asked at each use of the type, so a long choice is not spelled out only to be measured.
    if rules.options.iter().take(INLINE_CHOICE_BYTES).map(|option| option.len() + 1).sum::<usize>()
        > INLINE_CHOICE_BYTES + 1
    {
        return None;
    }
    let choice = rules.choice(&program.types[id].take);
    (1..=INLINE_CHOICE_BYTES).contains(&choice.len()).then_some(choice)
}

pub(crate) struct Signatures<'n> {
    pub program: &'n Program,
    /// Leaves out the blanks and brackets that only help a person's eye.
    pub is_terse: bool,
    /// What to print in place of a declared type's name.
    pub inlined: &'n dyn Fn(TypeId) -> Option<String>,
}

impl Signatures<'_> {
    pub fn header(&self, function: &Function) -> String {
        let pattern = function.pattern.iter().map(|element| match element {
            Element::Literal(literal) => self::literal(literal.text()),
            Element::Capture(index) => self.capture(&function.captures[*index]),
        });
        let options = function.captures.iter().skip(function.positional).map(|option| self.capture(option));
        pattern.chain(options).collect::<Vec<_>>().join(" ")
    }

    /// The header, and what follows it if it opens a block.
    pub fn statement(&self, function: &Function) -> String {
        let mut words = vec![self.header(function)];
        match function.block.as_deref() {
            None => {}
            Some(Block::Indented { sections, .. }) => {
                words.push(if function.is_block_optional { "[BODY]" } else { "BODY" }.into());
                words.extend(sections.iter().map(|section| format!("[{} BODY]", section.text)));
            }
            Some(Block::Verbatim { .. }) => words.push("TEXT".into()),
            Some(Block::Delimited { open, close, continuations }) => {
                words.extend([literal(open.text()), "STATEMENTS".into(), literal(close.text())]);
                if !continuations.is_empty() {
                    let starts: Vec<String> = continuations.iter().map(|start| literal(start.text())).collect();
                    words.push(format!("(then {} may follow on the line)", starts.join("|")));
                }
            }
            Some(Block::Sequence(segments)) => {
                words.push("STATEMENTS".into());
                words.extend(segments.iter().map(|segment| match segment {
                    Segment::Literal(text) => literal(text.text()),
                    Segment::Capture(index) => format!("<same {}>", function.captures[*index].name),
                }));
            }
        }
        words.extend(function.closer().map(|closer| self.header(&self.program.functions[closer])));
        words.join(" ")
    }

    fn capture(&self, capture: &Capture) -> String {
        let (name, key, kind) = (&capture.name, capture.key.text(), self.kind(capture));
        let more = match capture.repeat.as_ref().map(|repeat| repeat.sep.text().trim()) {
            Some(sep) => format!("{sep}..."),
            None => String::new(),
        };
        let default = match (&capture.default, &capture.shape) {
            (Some(preset), Shape::Tokens { take, .. }) if !preset.value.is_empty() => {
                let value =
                    if capture.is_list() { preset.value.as_str().into() } else { rules::spelled(take, &preset.value) };
                if self.is_terse { format!("({value})") } else { format!(" = {value}") }
            }
            _ => String::new(),
        };
        let shape = match capture.role {
            Role::Flag => key.to_string(),
            Role::Positional if name.as_str() == kind => format!("<{name}{default}>{more}"),
            Role::Positional if self.is_terse && kind == Builtin::Word.name() => format!("<{name}{default}>{more}"),
            Role::Positional if self.is_terse => format!("<{name}:{kind}{default}>{more}"),
            Role::Positional => format!("<{name}: {kind}{default}>{more}"),
            Role::Option if self.is_terse && capture.is_positional => {
                let shape = format!("{key}:{kind}{more}{default}");
                if capture.is_required { format!("<{shape}>") } else { shape }
            }
            Role::Option => {
                let key = if capture.is_positional { format!("[{key}=]") } else { format!("{key}=") };
                if self.is_terse {
                    format!("{key}{kind}{more}{default}")
                } else {
                    format!("{key}<{kind}{default}>{more}")
                }
            }
        };
        if rules::must_be_given(capture) { shape } else { format!("[{shape}]") }
    }

    fn kind(&self, capture: &Capture) -> String {
        match &capture.shape {
            Shape::Tokens { declared: Some(id), .. } => {
                (self.inlined)(*id).unwrap_or_else(|| self.program.types[*id].name.to_string())
            }
            Shape::Tokens { take: Take::Builtin(builtin), .. } => builtin.name().to_owned(),
            Shape::Tokens { .. } => capture.type_name.to_string(),
            Shape::Calls(alternatives) => {
                let named = named_alternatives(self.program, alternatives);
                let rest = (named.len() < alternatives.len()).then_some("STATEMENT");
                let names = named.iter().map(|&id| self.program.functions[id].name.as_str());
                rest.into_iter().chain(names).collect::<Vec<_>>().join("|")
            }
        }
    }
}

/// The alternatives that are printed by name. A choice of most of the library's statements is not spelled out.
pub(crate) fn named_alternatives(program: &Program, alternatives: &[FunctionId]) -> Vec<FunctionId> {
    let is_statement = |id: FunctionId| rules::is_statement(&program.functions[id]);
    let statements = alternatives.iter().filter(|&&id| is_statement(id)).count();
    let is_long = statements >= LONG_CHOICE && statements * 2 >= program.dispatch.order.len();
    alternatives.iter().copied().filter(|&id| !(is_long && is_statement(id))).collect()
}

/// In quotes if it could be taken for part of the notation.
fn literal(text: &str) -> String {
    if is_quoted_literal(text) { format!("'{text}'") } else { text.to_owned() }
}

pub(crate) fn is_quoted_literal(text: &str) -> bool {
    text.contains(['<', '>', '[', ']']) || text.contains("...")
}
