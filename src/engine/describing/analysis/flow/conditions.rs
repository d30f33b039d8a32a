//! What a condition says about a variable, so that `if child.function == "column"` sees only columns.

use super::{Bounded, Graph, NodeId, Rule, Test, deeper};
use crate::engine::ground::value::Operator;
use crate::engine::reading::program::body::Expr;

impl<'p> Graph<'p> {
    /// Narrows the variables to the values with which `condition` can be as truthy as `holds`.
    pub(super) fn assume(&mut self, condition: &'p Expr, holds: bool, slots: &mut [NodeId]) -> Bounded<()> {
        let (subject, test) = match condition {
            Expr::Not(inner) => return self.assume_inner(inner, !holds, slots),
            Expr::Chain(first, rest) => match &rest[..] {
                [(operator @ (Operator::Equal | Operator::NotEqual), Expr::Text(text))] if !text.is_empty() => {
                    let is_equal = holds == (*operator == Operator::Equal);
                    (&**first, if is_equal { Test::Equals(text) } else { Test::Differs(text) })
                }
                [(operator @ (Operator::And | Operator::Or), _), ..]
                    if rest.iter().all(|(other, _)| other == operator) =>
                {
                    let mut operands = std::iter::once(&**first).chain(rest.iter().map(|(_, operand)| operand));
                    return if holds == (*operator == Operator::And) {
                        operands.try_for_each(|operand| self.assume_inner(operand, holds, slots))
                    } else {
                        self.assume_one(operands, holds, slots)
                    };
                }
                _ => return Ok(()),
            },
            _ if holds => (condition, Test::IsPresent),
            _ => return Ok(()),
        };
        if let Expr::Path(_, head, steps) = subject
            && let (Expr::Variable(slot) | Expr::LastUse(slot), [Expr::Text(field)]) = (&**head, &steps[..])
        {
            slots[*slot] = self.derive(Rule::Filter(field, test), slots[*slot]);
        }
        Ok(())
    }

    fn assume_inner(&mut self, condition: &'p Expr, holds: bool, slots: &mut [NodeId]) -> Bounded<()> {
        deeper(self, |this| &mut this.fuel, |this| this.assume(condition, holds, slots))
    }

    fn assume_one(
        &mut self,
        conditions: impl Iterator<Item = &'p Expr>,
        holds: bool,
        slots: &mut [NodeId],
    ) -> Bounded<()> {
        let mut cases = Vec::new();
        for condition in conditions {
            self.fuel.spend(slots.len())?;
            let mut case = slots.to_vec();
            self.assume_inner(condition, holds, &mut case)?;
            cases.push(case);
        }
        for (index, slot) in slots.iter_mut().enumerate() {
            if cases.iter().all(|case| case[index] != *slot) {
                *slot = self.choice(cases.iter().map(|case| case[index]).collect());
            }
        }
        Ok(())
    }
}
