//! Finds what a script gives and the output silently lacks.

use foldhash::HashSet;

use super::Owner;
use crate::engine::ground::diagnostic::{Code, Problem, nearest, quoted};
use crate::engine::ground::value::Operator;
use crate::engine::reading::program::body::{Body, Expr, Given, Part, Statement, StatementKind};
use crate::engine::reading::program::{Block, Function, Program, Role};

pub(super) fn all(program: &Program) -> Vec<Problem> {
    let mut lints = unused_bodies(program);
    for function in &program.functions {
        let mut options = UntestedOptions { function, tested: vec![false; function.captures.len()], lints: &mut lints };
        function.body.statements.iter().for_each(|statement| statement.walk(&mut |inner| options.statement(inner)));
    }
    lints.extend(misspelt_functions(program));
    lints
}

fn file_blocks(program: &Program) -> impl Iterator<Item = &Body> {
    program.file_template.iter().chain(program.files.iter().map(|file| &file.body))
}

fn bodies(program: &Program) -> impl Iterator<Item = &Body> {
    Owner::all(program).map(|owner| owner.body)
}

fn has(body: &Body, is_wanted: impl Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    body.walk_exprs(&mut |expr| found |= is_wanted(expr));
    found
}

/// Whether it writes anything but what `is_silent` holes give.
fn writes(body: &Body, is_silent: impl Fn(&Expr) -> bool) -> bool {
    let shows = |part: &Part| !matches!(part, Part::Hole(hole) if is_silent(&hole.expr));
    let mut found = false;
    for statement in &body.statements {
        statement
            .walk(&mut |inner| found |= matches!(&inner.kind, StatementKind::Write(parts) if parts.iter().any(shows)));
    }
    found
}

fn unused_bodies(program: &Program) -> Vec<Problem> {
    // A step and the argument of `pluck` are both strings, so this finds each way to read the field of a call.
    let is_read = |field: &str| bodies(program).any(|body| has(body, |expr| expr.as_text() == field));
    let (reads_output, reads_children) = (is_read("output"), is_read("children"));
    let is_read_from_above = is_read("body") || (reads_children && reads_output);
    let passes_on = |body: &Body| {
        has(body, |expr| matches!(expr, Expr::Given(Given::Body))) || (body.uses_children && reads_output)
    };

    // A macro that only refuses is called with `write` too.
    let only_checks: Vec<_> = program.macros.iter().map(|declared| !writes(&declared.body, |_| false)).collect();
    let is_silent = |expr: &Expr| matches!(expr, Expr::Macro(id, _) if only_checks[*id]);
    let (mut writer_in, mut writer_at_top, mut writer_anywhere) = (vec![None; program.functions.len()], None, None);
    let statements = program.functions.iter().filter(|function| !function.is_fragment && !function.is_closer);
    for function in statements.filter(|function| writes(&function.body, is_silent)) {
        for place in &function.within {
            place.map_or(&mut writer_at_top, |id| &mut writer_in[id]).get_or_insert(function);
        }
        writer_anywhere = writer_anywhere.or(function.within.is_empty().then_some(function));
    }

    let dropped = |writer: &Function| format!("what {} writes there is dropped", quoted(&writer.name));
    let mut lints = Vec::new();
    for (function, writer) in program.functions.iter().zip(writer_in) {
        let uses_calls = function.body.uses_children || reads_children;
        let writer = writer.or(writer_anywhere.filter(|_| !uses_calls));
        let loss = match function.block.as_deref() {
            None => continue,
            Some(Block::Verbatim { .. }) => Some("its text is dropped".to_owned()),
            Some(_) => writer.map(dropped),
        };
        let lint = |message: String| {
            Problem::new(Code::Lint, message).within(format_args!("function {}", quoted(&function.name)))
        };
        if let Some(loss) = loss.filter(|_| !is_read_from_above && !passes_on(&function.body)) {
            let help = "write `body`, or the `output` of each of the `children`";
            lints.push(lint(format!("the body of the block is never used, so {loss}")).at(function.span).help(help));
        }
        for (slot, section) in function.sections().iter().enumerate().filter(|_| writer.is_some()) {
            if !has(&function.body, |expr| matches!(expr, Expr::Variable(read) | Expr::LastUse(read) if *read == slot))
            {
                lints.push(lint(format!("the section {} is never used", quoted(&section.text))).at(section.span));
            }
        }
    }
    let is_shown = file_blocks(program).next().is_none() || file_blocks(program).any(passes_on);
    let has_blocks = program.functions.iter().any(|function| function.block.is_some());
    if let Some(writer) = writer_at_top.or(writer_anywhere.filter(|_| !has_blocks)).filter(|_| !is_shown) {
        let message =
            format!("no file block uses `body`, so at the top level {}", dropped(writer).replace(" there", ""));
        let help = "write `body`, or the `output` of each of the `children`, in `file_template` or a `file` block";
        lints.push(Problem::new(Code::Lint, message).at(writer.span).help(help));
    }
    lints
}

/// Looks for options that are printed before anything has asked whether they were given.
struct UntestedOptions<'o> {
    function: &'o Function,
    tested: Vec<bool>,
    lints: &'o mut Vec<Problem>,
}

impl UntestedOptions<'_> {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::If(arms) => arms.iter().for_each(|arm| self.test(&arm.condition)),
            StatementKind::Let(_, value) => self.test(value),
            StatementKind::For(visits, _) => visits.filter.iter().for_each(|filter| self.test(filter)),
            StatementKind::Write(parts) => parts.iter().for_each(|part| self.part(part)),
            _ => {}
        }
    }

    fn test(&mut self, condition: &Expr) {
        condition.walk(&mut |expr| {
            if let Expr::CaptureValue(index) = expr {
                self.tested[*index] = true;
            }
        });
    }

    fn part(&mut self, part: &Part) {
        let (span, index) = match part {
            Part::Hole(hole) if !hole.continuation.as_ref().is_some_and(|continued| continued.is_alone) => {
                let mut printed = &hole.expr;
                while let Expr::Call(_, arguments) = printed
                    && let [only] = arguments.as_slice()
                {
                    printed = only;
                }
                match printed {
                    &Expr::CaptureText(index) => (hole.span, index),
                    Expr::Choice(arms) => return arms.iter().for_each(|(condition, _)| self.test(condition)),
                    _ => return,
                }
            }
            _ => return,
        };
        let option = &self.function.captures[index];
        let may_be_nil = option.role == Role::Option && option.is_optional() && option.default.is_none();
        if may_be_nil && option.alternatives().is_empty() && !std::mem::replace(&mut self.tested[index], true) {
            let name = &option.name;
            let lint =
                Problem::new(Code::Lint, format!("the option `{name}` prints nothing if a script leaves it out"))
                    .within(format_args!("function {}", quoted(&self.function.name)));
            let help = format!(
                "give it a `default`, make it `required` or test it; `${{{name} ?? \"\"}}` says that this is meant"
            );
            self.lints.push(lint.at(span).help(help));
        }
    }
}

/// Finds `where "function" "colum" …` and `child.function == "colum"`, which are never true.
fn misspelt_functions(program: &Program) -> Vec<Problem> {
    /// A did-you-mean is costly.
    const MOST_NAMES: usize = 50;
    let names: HashSet<&str> = program.functions.iter().map(|function| function.name.as_str()).collect();
    let (mut lints, mut seen) = (Vec::new(), HashSet::default());
    let mut statements = Vec::new();
    bodies(program).flat_map(|body| &body.statements).for_each(|it| it.walk(&mut |inner| statements.push(inner)));
    // Backwards, so that the innermost statement that holds a name is met first.
    for statement in statements.into_iter().rev() {
        statement.walk_exprs(&mut |expr| {
            let (name, subject) = match expr {
                Expr::Call(_, arguments) => match arguments.as_slice() {
                    [field, Expr::Text(name), calls] if field.as_text() == "function" => (name, calls),
                    _ => return,
                },
                Expr::Chain(first, rest) => match (&**first, rest.as_slice()) {
                    (Expr::Path(_, _, steps), [(Operator::Equal | Operator::NotEqual, Expr::Text(name))])
                        if steps.last().is_some_and(|field| field.as_text() == "function") =>
                    {
                        (name, &**first)
                    }
                    _ => return,
                },
                _ => return,
            };
            if names.contains(&**name) || seen.len() >= MOST_NAMES || !seen.insert(name.clone()) {
                return;
            }
            // Other maps may have a `function` key too, so with those only a near miss counts.
            if matches!(subject, Expr::Given(Given::Children)) || nearest(name, names.iter().copied()).is_some() {
                let lint =
                    Problem::new(Code::Lint, format!("no function is called {}", quoted(name))).at(statement.span);
                lints.push(
                    lint.suggest(name, names.iter().copied())
                        .help("`children::NAME` is checked when the library loads"),
                );
            }
        });
    }
    lints
}
