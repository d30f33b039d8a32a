//! The text and the value of what a capture took.

use super::Script;
use super::tree::{Arg, Form, Tree};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::lexer::{Token, TokenKind, leading_blanks};
use crate::engine::ground::value::{Buffer, List, Mark, Marking, Text, Value};
use crate::engine::reading::program::{Builtin, Capture, Function, Preset, Role};
use crate::engine::reading::syntax::margin;
use crate::engine::running::script::expression::{Expression, Meaning};

#[derive(Clone, Copy)]
pub(crate) struct Captured<'t, 'a> {
    script: &'t Script<'a>,
    tree: &'t Tree,
}

impl<'t, 'a> Captured<'t, 'a> {
    #[inline]
    pub fn new(script: &'t Script<'a>, tree: &'t Tree) -> Self {
        Self { script, tree }
    }

    #[inline]
    pub fn meaning(&self, capture: &Capture) -> Meaning<'a> {
        let Script { text, program, budget, .. } = *self.script;
        Meaning { text, marking: capture.marking, is_sealed: capture.is_sealed, is_classic: program.is_classic, budget }
    }

    /// For a function-typed capture this is its source, since only evaluation gives its output.
    #[inline(always)]
    pub fn text(&self, capture: &'a Capture, arg: &Arg) -> Fallible<Text<'a>> {
        if capture.is_json { self.json(capture, arg) } else { self.plain_text(capture, arg) }
    }

    /// Adds the [`text`](Self::text) to `out`.
    #[inline(always)]
    pub fn write(&self, capture: &'a Capture, arg: &Arg, out: &mut Buffer<'_>) -> Fallible<()> {
        match arg.form {
            Form::Plain | Form::Number if !capture.is_json => {
                out.push(&self.script.text[arg.bytes()], capture.marking.mark())
            }
            _ => out.push_text(&self.text(capture, arg)?),
        }
    }

    #[inline(never)]
    fn json(&self, capture: &'a Capture, arg: &Arg) -> Fallible<Text<'a>> {
        self.data(capture, arg).map_or_else(|| self.plain_text(capture, arg), |data| self.meaning(capture).json(&data))
    }

    /// What a capture took, if its type has `variables`.
    #[inline]
    pub fn data(&self, capture: &Capture, arg: &Arg) -> Option<Expression> {
        match arg.form {
            _ if !capture.is_json => None,
            Form::Absent | Form::Items(_) => None,
            Form::Compound(index) => Some(self.tree.expression(index).clone()),
            _ => Some(Expression::Atom(Token { end: arg.end(), ..self.script.lexer().token(arg.bytes().start) })),
        }
    }

    /// The text that a capture would have without `variables`.
    #[inline(always)]
    pub fn plain_text(&self, capture: &'a Capture, arg: &Arg) -> Fallible<Text<'a>> {
        let (meaning, typed) = (self.meaning(capture), &self.script.text[arg.bytes()]);
        match arg.form {
            Form::Plain | Form::Number | Form::Keyword | Form::Calls(_) | Form::Verbatim => Ok(meaning.as_typed(typed)),
            Form::String if capture.builtin() == Some(Builtin::Any) => meaning.decoded(typed),
            Form::String if matches!(capture.marking, Marking::Output | Marking::Expr) => Ok(meaning.as_typed(typed)),
            Form::String => Ok(Text::Borrowed(typed, Marking::Quoted)),
            _ => self.assembled_text(capture, arg),
        }
    }

    #[inline(never)]
    fn assembled_text(&self, capture: &'a Capture, arg: &Arg) -> Fallible<Text<'a>> {
        let (meaning, text, bytes) = (self.meaning(capture), self.script.text, arg.bytes());
        match (arg.form, &capture.default) {
            (Form::Compound(index), _) => meaning.spelling(self.tree.expression(index)),
            (Form::Group(inside), _) => self.group(inside.range(), capture.marking.mark()),
            (Form::Settled, _) => meaning.settled(meaning.as_typed(&text[bytes])),
            (Form::Unquoted(quote), _) => {
                let (before, string) = text[bytes.clone()].split_at(quote as usize - bytes.start);
                let content = match meaning.is_classic {
                    true => Text::script(&string[1..string.len() - 1]),
                    false => meaning.decoded(string)?,
                };
                meaning.settled(match before {
                    "" => content,
                    _ => Text::build(self.script.budget, |out| {
                        out.push(before, Mark::Script).and_then(|()| out.push_text(&content))
                    })?,
                })
            }
            (Form::Items(_), _) => Text::build(self.script.budget, |out| {
                for (index, item) in self.tree.items(arg).iter().enumerate() {
                    self.script.budget.step()?;
                    out.push_output(capture.repeat.as_ref().filter(|_| index > 0).map_or("", |repeat| &repeat.join))?;
                    out.push_text(&self.text(capture, item)?)?;
                }
                Ok(())
            }),
            (form, _) if capture.role == Role::Flag => {
                Ok(Text::output(if form == Form::Flag { "true" } else { "false" }))
            }
            (_, Some(default)) if capture.builtin() == Some(Builtin::String) => {
                Ok(Text::Borrowed(&default.text, Marking::Quoted))
            }
            (_, default) => meaning.settled(self.preset(capture, default.as_ref().map_or("", |default| &default.text))),
        }
    }

    #[inline(always)]
    pub fn value(&self, capture: &'a Capture, arg: &Arg) -> Fallible<Value<'a>> {
        let (meaning, typed) = (self.meaning(capture), &self.script.text[arg.bytes()]);
        match arg.form {
            Form::Absent | Form::Items(_) => self.assembled_value(capture, arg),
            _ if capture.is_json => self.json(capture, arg).map(Value::Text),
            Form::Plain => Ok(meaning.as_typed(typed).into()),
            Form::String => meaning.decoded(typed).map(Value::Text),
            Form::Number => meaning.number(typed),
            _ => self.assembled_value(capture, arg),
        }
    }

    #[inline(never)]
    fn assembled_value(&self, capture: &'a Capture, arg: &Arg) -> Fallible<Value<'a>> {
        match arg.form {
            form if capture.role == Role::Flag => Ok(Value::Bool(form == Form::Flag)),
            Form::Keyword => Ok(self.script.text[arg.bytes()].parse().map_or(Value::Nil, Value::Bool)),
            Form::Compound(index) => self.meaning(capture).value(self.tree.expression(index)),
            Form::Items(_) => {
                List::collect(self.tree.items(arg).iter().map(|item| self.value(capture, item)), self.script.budget)
            }
            Form::Absent => {
                let default = capture.default.as_ref().map(|default| self.default(capture, default));
                match default {
                    _ if capture.is_list() && (default.is_some() || capture.role == Role::Positional) => {
                        List::collect(default, self.script.budget)
                    }
                    default => default.unwrap_or(Ok(Value::Nil)),
                }
            }
            _ => self.text(capture, arg).map(Value::Text),
        }
    }

    /// The value of one item of a list, or of a capture that is no list.
    pub fn item_value(&self, capture: &'a Capture, item: &Arg) -> Fallible<Value<'a>> {
        capture
            .default
            .as_ref()
            .filter(|_| item.form == Form::Absent)
            .map_or_else(|| self.value(capture, item), |default| self.default(capture, default))
    }

    fn default(&self, capture: &'a Capture, default: &'a Preset) -> Fallible<Value<'a>> {
        match capture.builtin() {
            Some(Builtin::Int | Builtin::Float) => self.meaning(capture).number(&default.value),
            Some(Builtin::Bool) => Ok(Value::Bool(default.value == "true")),
            _ => Ok(self.preset(capture, &default.value).into()),
        }
    }

    /// A default is the library's own choice, like a value that its type lists.
    fn preset(&self, capture: &Capture, text: &'a str) -> Text<'a> {
        let marking = match capture.marking {
            _ if capture.builtin() == Some(Builtin::String) && !text.is_empty() => Marking::Script,
            Marking::Bare | Marking::Checked => Marking::Code,
            other => other,
        };
        Text::Borrowed(text, marking)
    }

    /// What stands between a group's delimiters, without comments and without blanks at its start or at a line's end.
    fn group(&self, inside: std::ops::Range<usize>, mark: Mark) -> Fallible<Text<'a>> {
        let (lexer, text) = (self.script.lexer(), self.script.text);
        let mut start = inside.start + leading_blanks(&text[inside.clone()]);
        Text::build(self.script.budget, |out| {
            let mut end = start;
            loop {
                self.script.budget.step()?;
                let token = lexer.as_text(lexer.token(end));
                if token.start < inside.end && token.kind != TokenKind::LineEnd {
                    end = token.end;
                    continue;
                }
                out.push(&text[start..end], mark)?;
                if token.start >= inside.end {
                    return Ok(());
                }
                out.push("\n", mark)?;
                (start, end) = (token.end + 1, token.end + 1);
            }
        })
    }

    /// A verbatim body without its margin.
    pub fn verbatim(&self, body: Arg, function: &Function) -> Fallible<Text<'a>> {
        let mark = if function.takes_code { Mark::Code } else { Mark::Script };
        let lines = self.script.text[body.bytes()].split_terminator('\n');
        let margin = margin(lines.clone());
        Text::build(self.script.budget, |out| {
            lines.into_iter().try_for_each(|line| {
                self.script.budget.step()?;
                out.push(line.get(margin..).unwrap_or(line), mark)?;
                out.push("\n", mark)
            })
        })
    }
}
