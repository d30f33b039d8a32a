//! Finds `parent.nam`, which prints nothing.

use std::collections::BTreeSet;

use super::{MAX_SUGGESTIONS, Owner};
use crate::engine::ground::diagnostic::{Code, Problem, quoted};
use crate::engine::reading::program::body::{Expr, Given};
use crate::engine::reading::program::{Function, Program};

pub(super) fn unknown_fields(program: &Program) -> Vec<Problem> {
    let of_any: BTreeSet<_> = program.functions.iter().flat_map(fields).collect();
    let mut lints = Vec::new();
    for owner in Owner::all(program) {
        // A script's own `define` may be the parent of a function that can stand anywhere.
        let Some(function) = owner.function.filter(|it| !it.within.is_empty() || !program.allows_define()) else {
            continue;
        };
        let (mut of_parents, mut seen) = (None, BTreeSet::new());
        owner.body.walk_exprs(&mut |expr| {
            let Expr::Path(span, head, steps) = expr else { return };
            let above = steps.iter().take_while(|step| step.as_text() == "parent").count();
            let (Expr::Given(Given::Parent), Some(Expr::Text(field))) = (&**head, steps.get(above)) else { return };
            let parents = function.within.iter().flatten().map(|&id| &program.functions[id]);
            let known = match above == 0 && !function.within.is_empty() {
                true => &*of_parents.get_or_insert_with(|| parents.flat_map(fields).collect::<BTreeSet<_>>()),
                false => &of_any,
            };
            if lints.len() < MAX_SUGGESTIONS && !known.contains(&**field) && seen.insert(field.clone()) {
                let message = format!("no block around it has a capture {}", quoted(field));
                lints.push(
                    Problem::new(Code::Lint, message).within(owner).at(*span).suggest(field, known.iter().copied()),
                );
            }
        });
    }
    lints
}

fn fields(function: &Function) -> impl Iterator<Item = &str> {
    function.captures.iter().map(|capture| capture.name.as_str()).chain(["function"])
}
