//! Checks and lowers expressions that stand in no library: those of a script of calls.

use super::Checker;
use super::scope::Binding;
use crate::engine::ground::diagnostic::Problems;
use crate::engine::ground::limits::Budget;
use crate::engine::reading::program::body::{Expr, Loop};
use crate::engine::reading::syntax::ast;

/// In the order of the text. A loop's variables are known until its end.
pub(crate) enum Fragment {
    Value(ast::Expr),
    Loop(ast::Loop),
    LoopEnd,
}

#[derive(Default)]
pub(crate) struct Lowered {
    pub values: Vec<Expr>,
    pub loops: Vec<Loop>,
    pub slots: usize,
}

/// Each of `variables` has the slot of its index.
pub(crate) fn lower(
    variables: &[ast::Word],
    fragments: &[Fragment],
    budget: &Budget<'_>,
    problems: &mut Problems,
) -> Lowered {
    let (no_library, mut lowered, mut blocks) = (ast::File::default(), Lowered::default(), Vec::new());
    let mut checker = Checker::new(&no_library, false, budget, problems);
    for name in variables {
        let slot = checker.scope.new_slot();
        checker.declare(name, Binding::Variable(slot));
    }
    for fragment in fragments {
        match fragment {
            Fragment::Value(expr) => lowered.values.push(checker.value(expr, &[])),
            Fragment::Loop(each) => {
                blocks.push(checker.scope.enter());
                lowered.loops.push(checker.visits(each, &[]));
            }
            Fragment::LoopEnd => blocks.pop().into_iter().for_each(|block| checker.scope.leave(block)),
        }
    }
    Lowered { slots: checker.scope.slots, ..lowered }
}
