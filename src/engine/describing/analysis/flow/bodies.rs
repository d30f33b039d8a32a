//! Turns statements and expressions into nodes. A macro is built again for each different set of arguments.

use foldhash::HashMap;

use super::calls::{Calls, Inside};
use super::{
    Bounded, Collection, ContextRead, EMPTY, Graph, NEVER, Node, NodeId, Owner, PLAIN, Rule, Sink, Site, deeper,
};
use crate::engine::ground::source::Span;
use crate::engine::ground::value::Operator;
use crate::engine::reading::program::body::{
    Arm, Body, Continuation, Expr, Given, Loop, Part, Statement, StatementKind, Verb,
};
use crate::engine::reading::program::{Builtin, FileBlock};

pub(super) fn build(graph: &mut Graph<'_>) -> Bounded<()> {
    let program = graph.program;
    let calls = graph.calls()?;
    let context = graph.open_choice();
    let mut builder = Builder {
        graph,
        calls,
        context,
        cells: HashMap::default(),
        macros: HashMap::default(),
        collected: HashMap::default(),
    };
    builder.cell(context);

    let mut frame = Frame::new(Owner::FileTemplate, &Body::default(), false);
    for (key, value) in &program.context {
        let (key, value) = (builder.graph.literal(&key.text), builder.expr(value, &mut frame)?);
        let place = builder.place_under(context, key);
        builder.graph.include(place, value);
    }
    for (id, function) in program.functions.iter().enumerate() {
        let mut frame = Frame::new(Owner::Function(id), &function.body, program.escapes_html);
        let call = &builder.calls.functions[id];
        frame.slots.iter_mut().take(function.sections().len()).for_each(|section| *section = call.block.body);
        let (output, written) = (call.output, builder.block(&function.body.statements, &mut frame)?);
        builder.graph.include(output, written);
    }
    if let Some(body) = &program.file_template {
        let text = builder.block(&body.statements, &mut Frame::new(Owner::FileTemplate, body, program.escapes_html))?;
        builder.graph.sinks.push(Sink::Main(text));
    } else if program.files.is_empty() {
        builder.graph.sinks.push(Sink::Main(builder.calls.top.body));
    }
    program.files.iter().enumerate().try_for_each(|(index, file)| builder.file(index, file))
}

struct Builder<'g, 'p> {
    graph: &'g mut Graph<'p>,
    calls: Calls,
    context: NodeId,
    /// For each place in the context, the collection that records what is stored below it.
    cells: HashMap<NodeId, NodeId>,
    macros: HashMap<(usize, bool, Vec<NodeId>), NodeId>,
    collected: HashMap<&'p str, NodeId>,
}

struct Frame {
    owner: Owner,
    escapes: bool,
    slots: Vec<NodeId>,
    returned: Vec<NodeId>,
}

impl Frame {
    fn new(owner: Owner, body: &Body, escapes: bool) -> Self {
        Self { owner, escapes, slots: vec![EMPTY; body.slots], returned: Vec::new() }
    }

    fn hole(&self, site: Site, of: NodeId) -> Node<'static> {
        Node::Hole { site: Site { owner: self.owner, ..site }, escapes: self.escapes, of }
    }
}

impl<'p> Builder<'_, 'p> {
    fn file(&mut self, index: usize, file: &'p FileBlock) -> Bounded<()> {
        let (path_end, is_whole_path) = match &file.path {
            Expr::Text(path) => (&**path, true),
            Expr::Template(parts) if let Some(Part::Text(end)) = parts.last() => (&**end, parts.len() == 1),
            _ => ("", false),
        };
        let mut frame = Frame::new(Owner::File(index), &file.body, false);
        if let Some(each) = &file.each {
            self.bind(each, &mut frame)?;
        }
        let path = self.expr(&file.path, &mut frame)?;
        let path = self.graph.add(frame.hole(Site { span: file.name.span, ..Site::default() }, path));
        frame.escapes = self.graph.program.escapes_html_in(path_end);
        let text = self.block(&file.body.statements, &mut frame)?;
        self.graph.sinks.extend([Sink::Path(path), Sink::File { text, path_end: path_end.to_owned(), is_whole_path }]);
        Ok(())
    }

    /// What the statements write.
    fn block(&mut self, statements: &'p [Statement], frame: &mut Frame) -> Bounded<NodeId> {
        let mut written = Vec::new();
        for statement in statements {
            written.push(deeper(self, |this| &mut this.graph.fuel, |this| this.statement(statement, frame))?);
        }
        Ok(self.graph.sequence(written))
    }

    fn statement(&mut self, statement: &'p Statement, frame: &mut Frame) -> Bounded<NodeId> {
        match &statement.kind {
            StatementKind::Write(parts) => return self.template(parts, frame),
            StatementKind::If(arms) => return self.branches(arms, frame),
            StatementKind::Error(message, _) => return self.expr(message, frame).map(|_| NEVER),
            StatementKind::Emit(value) => drop(self.expr(value, frame)?),
            StatementKind::Risk(_) => {}
            StatementKind::Return(value) => {
                let value = self.expr(value, frame)?;
                frame.returned.push(value);
            }
            StatementKind::Collect(name, value) => {
                let (set, value) = (self.collected(name), self.expr(value, frame)?);
                self.graph.include(set, value);
            }
            StatementKind::For(visits, body) => {
                self.bind(visits, frame)?;
                return self.block(body, frame).map(|round| self.graph.repeat(round));
            }
            StatementKind::Let(slot, value) => frame.slots[*slot] = self.expr(value, frame)?,
            StatementKind::Change { verb, steps, value } => {
                let (keys, value) = (self.each(steps, frame)?, self.expr(value, frame)?);
                self.store(*verb, &keys, value);
            }
        }
        Ok(EMPTY)
    }

    fn bind(&mut self, visits: &'p Loop, frame: &mut Frame) -> Bounded<()> {
        let collection = self.expr(&visits.collection, frame)?;
        frame.slots[visits.item] = self.graph.item(collection);
        if let Some(key) = visits.key {
            frame.slots[key] = self.graph.derive(Rule::Keys, collection);
        }
        let Some(filter) = &visits.filter else { return Ok(()) };
        self.expr(filter, frame)?;
        let mut narrowed = frame.slots.clone();
        self.graph.fuel.spend(narrowed.len() / 4)?;
        self.graph.assume(filter, true, &mut narrowed)?;
        frame.slots[visits.item] = narrowed[visits.item];
        Ok(())
    }

    fn collected(&mut self, name: &'p str) -> NodeId {
        *self.collected.entry(name).or_insert_with(|| self.graph.open_choice())
    }

    fn branches(&mut self, arms: &'p [Arm], frame: &mut Frame) -> Bounded<NodeId> {
        let mut before = frame.slots.clone();
        let mut otherwise = before.clone();
        let mut written = Vec::new();
        for arm in arms {
            self.graph.fuel.spend(before.len() / 4)?;
            frame.slots.clone_from(&otherwise);
            self.expr(&arm.condition, frame)?;
            self.graph.assume(&arm.condition, true, &mut frame.slots)?;
            written.push(self.block(&arm.body, frame)?);
            for statement in &arm.body {
                if let StatementKind::Let(slot, Expr::Variable(_) | Expr::LastUse(_)) = statement.kind {
                    before[slot] = self.graph.choice(vec![before[slot], frame.slots[slot]]);
                }
            }
            self.graph.assume(&arm.condition, false, &mut otherwise)?;
        }
        frame.slots = before;
        if !arms.iter().any(|arm| matches!(arm.condition, Expr::Bool(true))) {
            written.push(EMPTY);
        }
        Ok(self.graph.choice(written))
    }

    fn store(&mut self, verb: Verb, keys: &[NodeId], value: NodeId) {
        if verb == Verb::Delete {
            return;
        }
        let mut place = keys.iter().fold(self.context, |place, &key| self.place_under(place, key));
        match verb {
            Verb::Append | Verb::Prepend => place = self.place_under(place, PLAIN),
            Verb::Merge => drop(self.cell(place)),
            Verb::Set | Verb::Delete => {}
        }
        self.graph.include(place, value);
    }

    fn cell(&mut self, place: NodeId) -> NodeId {
        *self.cells.entry(place).or_insert_with(|| {
            let cell = self.graph.collection(Collection { is_cell: true, ..Collection::default() });
            self.graph.include(place, cell);
            cell
        })
    }

    fn place_under(&mut self, place: NodeId, key: NodeId) -> NodeId {
        let cell = self.cell(place);
        self.graph.entry(cell, key)
    }

    fn template(&mut self, parts: &'p [Part], frame: &mut Frame) -> Bounded<NodeId> {
        let mut written = Vec::with_capacity(parts.len());
        for (index, part) in parts.iter().enumerate() {
            self.graph.fuel.spend(4)?;
            let after = &parts[index + 1..];
            written.push(match part {
                Part::Text(text) => self.graph.literal(text),
                &Part::Capture(span, capture) => {
                    let Owner::Function(id) = frame.owner else { continue };
                    let value = self.calls.functions[id].captures[capture as usize].text;
                    self.hole(span, &Expr::CaptureText(capture as usize), value, after, frame)
                }
                Part::Hole(hole) => {
                    let value = self.expr(&hole.expr, frame)?;
                    let after = if hole.continuation.is_some() { &[] } else { after };
                    let value = self.hole(hole.span, &hole.expr, value, after, frame);
                    hole.continuation.as_ref().map_or(value, |continuation| self.continued(value, continuation))
                }
            });
        }
        Ok(self.graph.sequence(written))
    }

    fn hole(&mut self, span: Span, expr: &Expr, value: NodeId, after: &[Part], frame: &Frame) -> NodeId {
        let is_bare_any = match (expr, frame.owner) {
            (Expr::CaptureText(index), Owner::Function(id)) => {
                self.graph.program.functions[id].captures[*index].builtin() == Some(Builtin::Any)
            }
            _ => false,
        };
        self.graph.add(frame.hole(Site { span, is_bare_any, runs_on: runs_on(after), ..Site::default() }, value))
    }

    fn continued(&mut self, value: NodeId, continuation: &'p Continuation) -> NodeId {
        let value = self.graph.add(Node::Indent(continuation.indent.len().try_into().unwrap_or(u8::MAX), value));
        if !continuation.is_alone {
            return value;
        }
        let line = vec![self.graph.literal(&continuation.indent), value, self.graph.literal("\n")];
        let line = self.graph.sequence(line);
        self.graph.choice(vec![line, EMPTY])
    }

    fn each(&mut self, exprs: impl IntoIterator<Item = &'p Expr>, frame: &mut Frame) -> Bounded<Vec<NodeId>> {
        exprs.into_iter().map(|expr| self.expr(expr, frame)).collect()
    }

    fn expr(&mut self, expr: &'p Expr, frame: &mut Frame) -> Bounded<NodeId> {
        deeper(self, |this| &mut this.graph.fuel, |this| this.evaluate(expr, frame))
    }

    fn evaluate(&mut self, expr: &'p Expr, frame: &mut Frame) -> Bounded<NodeId> {
        let call = if let Owner::Function(id) = frame.owner { Some(&self.calls.functions[id]) } else { None };
        let Inside { body, children } = call.map_or(self.calls.top, |call| call.block);
        Ok(match expr {
            Expr::Nil => EMPTY,
            Expr::Text(text) => self.graph.literal(text),
            Expr::Template(parts) => self.template(parts, frame)?,
            Expr::CaptureText(index) => call.map_or(EMPTY, |call| call.captures[*index].text),
            Expr::CaptureValue(index) => call.map_or(EMPTY, |call| call.captures[*index].value),
            Expr::Variable(slot) | Expr::LastUse(slot) => frame.slots[*slot],
            Expr::Given(Given::Context) => self.context,
            Expr::Given(Given::Body) => body,
            Expr::Given(Given::Children) => children,
            Expr::Given(Given::Parent) => call.map_or(EMPTY, |call| call.parent),
            Expr::Bool(_) | Expr::Int(_) | Expr::Float(_) | Expr::Given(_) => PLAIN,
            Expr::Not(inner) | Expr::Negate(inner) | Expr::Matches(inner, _) => {
                self.expr(inner, frame).map(|_| PLAIN)?
            }
            Expr::List(items) => {
                let items = self.each(items, frame)?;
                let item = self.graph.choice(items);
                self.graph.list(item)
            }
            Expr::Map(entries, _) => {
                let entries = self.each(entries.iter().flat_map(|(key, value)| [key, value]), frame)?;
                self.graph.map(&entries)
            }
            Expr::Path(span, head, steps) => {
                let mut subject = self.expr(head, frame)?;
                for key in self.each(steps, frame)? {
                    if let (Expr::Given(Given::Context), Some(key)) = (&**head, self.graph.literal_text(key)) {
                        self.graph.context_reads.push(ContextRead { span: *span, owner: frame.owner, key, subject });
                    }
                    subject = self.graph.step(subject, key);
                }
                subject
            }
            Expr::Chain(first, rest) => {
                let operands =
                    self.each(std::iter::once(&**first).chain(rest.iter().map(|(_, operand)| operand)), frame)?;
                let is_number = |expr: &Expr| matches!(expr, Expr::Int(_) | Expr::Float(_));
                let joins_text =
                    rest.iter().all(|(operator, operand)| *operator == Operator::Add && !is_number(operand));
                if joins_text && !is_number(first) { self.graph.sequence(operands) } else { PLAIN }
            }
            Expr::Call(helper, arguments) => {
                let values = self.each(arguments, frame)?;
                self.graph.helper(helper.name, arguments, &values)
            }
            Expr::Choice(arms) => {
                let mut values = Vec::new();
                for (condition, value) in arms {
                    self.expr(condition, frame)?;
                    values.push(self.expr(value, frame)?);
                }
                values.extend((!matches!(arms.last(), Some((Expr::Bool(true), _)))).then_some(EMPTY));
                self.graph.choice(values)
            }
            Expr::Fallback(values) => self.each(values, frame).map(|values| self.graph.choice(values))?,
            Expr::Listing(visits, item) => {
                self.bind(visits, frame)?;
                self.expr(item, frame).map(|item| self.graph.list(item))?
            }
            Expr::Collected(name) => {
                let item = self.collected(name);
                self.graph.list(item)
            }
            Expr::This(captures) => self.expr(captures, frame)?,
            Expr::Macro(id, arguments) | Expr::Returned(id, arguments) => {
                let values = self.each(arguments, frame)?;
                self.expand(*id, values, frame.escapes)?
            }
        })
    }

    fn expand(&mut self, id: usize, arguments: Vec<NodeId>, escapes: bool) -> Bounded<NodeId> {
        let key = (id, escapes, arguments);
        if let Some(&text) = self.macros.get(&key) {
            return Ok(text);
        }
        let body = &self.graph.program.macros[id].body;
        self.graph.fuel.spend(body.slots)?;
        let mut frame = Frame::new(Owner::Macro(id), body, escapes);
        frame.slots.iter_mut().zip(&key.2).for_each(|(slot, argument)| *slot = *argument);
        let text = self.block(&body.statements, &mut frame)?;
        let text = if frame.returned.is_empty() { text } else { self.graph.choice(frame.returned) };
        self.macros.insert(key, text);
        Ok(text)
    }
}

fn runs_on(after: &[Part]) -> bool {
    let [Part::Text(text), later @ ..] = after else { return false };
    let rest = text.trim_start_matches(' ');
    match rest.as_bytes() {
        [] => !text.is_empty() && !later.is_empty(),
        [b'\n' | b',' | b']' | b'}', ..] | [b':'] | [b':', b' ' | b'\n', ..] => false,
        [b'#', ..] => rest.len() == text.len(),
        _ => true,
    }
}
