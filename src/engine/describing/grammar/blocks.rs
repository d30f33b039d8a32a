//! Lines and blocks. Each line is one token, so that a lexer never has to guess where a value ends.

use super::expr::{Level, Phrase};
use super::headers::Outer;
use super::orders::Orders;
use super::tokens::line_chars;
use super::{BYTES_PER_PART, GrammarWriter};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::reading::program::{Block, FunctionId, Segment};

/// A script indents by one of these throughout.
const INDENTS: [usize; 2] = [2, 4];
/// A grammar cannot compare indents, so each depth has its own rules.
const MAX_DEPTH: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Indentation {
    depth: usize,
    step: usize,
}

impl Indentation {
    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    fn text(self) -> Phrase {
        Phrase::text(" ".repeat(self.depth * self.step))
    }
}

impl GrammarWriter<'_> {
    pub(super) fn script(&mut self) -> Fallible<Phrase> {
        let has_blocks = self.program.functions.iter().any(|it| it.block.is_some() || it.lookahead == Some(true));
        let steps = INDENTS.into_iter().take(if has_blocks { INDENTS.len() } else { 1 });
        let scripts = steps.map(|step| Ok(self.statement_in(None, Indentation { depth: 0, step })?.one_or_more()));
        scripts.collect::<Fallible<Vec<_>>>().map(Phrase::choice)
    }

    /// One statement of a block, with the empty line and the comment above it.
    fn statement_in(&mut self, parent: Option<FunctionId>, margin: Indentation) -> Fallible<Phrase> {
        if margin.depth > MAX_DEPTH {
            return Ok(Phrase::never());
        }
        // Blocks that take the same statements share their rules.
        let groups: Vec<_> =
            self.anywhere.iter().chain(self.groups_in.get(&parent).into_iter().flatten()).copied().collect();
        self.budget.spend(groups.len());
        let key = (groups, margin);
        if let Some(known) = self.bodies.get(&key) {
            return Ok(known.clone());
        }
        let statements = key.0.iter().map(|&group| self.group_at(group, margin)).collect::<Fallible<Vec<_>>>()?;
        let empty_line = Phrase::text("\n").optional();
        // A model that may write comments without end does so, and never gets to a statement.
        let comment = Phrase::sequence([margin.text(), self.comment_line.clone(), empty_line.clone()]).optional();
        let statement = Phrase::sequence([empty_line, comment, margin.text(), Phrase::choice(statements)]);
        let name = parent.map_or("top level".to_owned(), |id| format!("in {}", self.program.functions[id].name));
        let statement = statement.named(name, Level::Rule);
        self.bodies.insert(key, statement.clone());
        Ok(statement)
    }

    /// The statements that share a `within` line, from their first token on.
    fn group_at(&mut self, group: usize, margin: Indentation) -> Fallible<Phrase> {
        if let Some(known) = self.statements.get(&(group, margin)) {
            return Ok(known.clone());
        }
        let members = self.groups[group].1.clone();
        let each = members.into_iter().map(|id| self.statement(id, group, margin)).collect::<Fallible<Vec<_>>>()?;
        let statements = Phrase::choice(each).named("statement", Level::Rule);
        self.statements.insert((group, margin), statements.clone());
        Ok(statements)
    }

    fn statement(&mut self, id: FunctionId, group: usize, margin: Indentation) -> Fallible<Phrase> {
        self.budget.step()?;
        self.lease.grow(BYTES_PER_PART)?;
        let function = &self.program.functions[id];
        let line = self.line(id, false)?;
        let Some(block) = function.block.as_deref() else {
            if function.lookahead != Some(true) {
                return Ok(line);
            }
            // The deeper line is only the next statement of the same block.
            let parent = self.groups[group].0.first().copied().flatten();
            return Ok(line.then(&self.statement_in(parent, margin.deeper())?.one_or_more()));
        };
        let inside = match block {
            Block::Verbatim { .. } => {
                let text = Phrase::sequence([
                    margin.deeper().text(),
                    Phrase::one_of(&line_chars()).any_number(),
                    Phrase::text("\n"),
                ]);
                text.named("text line", Level::Token).or(&Phrase::text("\n"))
            }
            _ => self.statement_in(Some(id), margin.deeper())?,
        };
        let needs_body = matches!(block, Block::Indented { closer: None, .. });
        let body = match function.lookahead {
            Some(false) => Phrase::empty(),
            lookahead => inside.repeat(u32::from(needs_body || lookahead.is_some()), None),
        };
        let last_line = |text: Phrase| Phrase::sequence([Phrase::text("\n").optional(), margin.text(), text]);
        let closer =
            function.closer().map(|closer| self.line(closer, false)).transpose()?.map_or_else(Phrase::empty, last_line);
        let whole = match block {
            Block::Indented { sections, .. } => {
                let section =
                    |name: &str| (last_line(self.ended(name, Phrase::text(name))).then(&inside.any_number()), false);
                let items = sections
                    .iter()
                    .map(|name| section(&name.text))
                    .map(|(it, must)| (it.named("section", Level::Rule), must));
                let mut orders = Orders::new(Level::Rule, items.collect());
                let whole = Phrase::sequence([line.clone(), body, orders.of((0..sections.len()).collect()), closer]);
                self.lease.grow(orders.parts * BYTES_PER_PART)?;
                self.unheld
                    .extend(orders.is_loose.then(|| format!("that `{}` has each section at most once", function.name)));
                whole
            }
            Block::Verbatim { .. } => Phrase::sequence([line.clone(), body, closer]),
            Block::Delimited { close, .. } => Phrase::sequence([
                self.line(id, true)?,
                body,
                last_line(self.ended("close", Phrase::text(close.text()))),
            ]),
            Block::Sequence(segments) => {
                let closing = segments.iter().map(|segment| self.segment(id, segment)).collect::<Fallible<Vec<_>>>()?;
                Phrase::sequence([line.clone(), body, last_line(self.ended("close", Phrase::sequence(closing)))])
            }
        };
        Ok(if function.is_block_optional && function.lookahead != Some(true) { whole.or(&line) } else { whole })
    }

    fn segment(&mut self, id: FunctionId, segment: &Segment) -> Fallible<Phrase> {
        let function = &self.program.functions[id];
        match *segment {
            Segment::Literal(ref literal) => Ok(Phrase::text(literal.text())),
            Segment::Capture(index) => {
                let capture = &function.captures[index];
                self.unheld
                    .insert(format!("that `{}` closes with the `{}` that opened it", function.name, capture.name));
                Ok(self.capture(function, capture, None, &Outer::default())?.text)
            }
        }
    }

    /// A header on its line, with the delimiter of its block if it `opens` one.
    fn line(&mut self, id: FunctionId, opens: bool) -> Fallible<Phrase> {
        if let Some(known) = self.lines.get(&(id, opens)) {
            return Ok(known.clone());
        }
        let function = &self.program.functions[id];
        let header = self.header(id, Outer::default())?.text;
        let text = match function.block.as_deref() {
            Some(Block::Delimited { open, .. }) if opens => header.then(&Phrase::text(format!(
                "{}{}",
                if header.first().is_empty() { "" } else { " " },
                open.text()
            ))),
            _ => header,
        };
        let line = if text.first().is_empty() { Phrase::never() } else { self.ended(&function.name, text) };
        self.lines.insert((id, opens), line.clone());
        Ok(line)
    }

    fn ended(&self, name: &str, text: Phrase) -> Phrase {
        text.then(&self.line_end).named(format!("{name} line"), Level::Token)
    }
}
