//! Runs a checked script of tool calls. Its expressions and loops are evaluated as those of a library's body are.

mod json;

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value as Json;

use super::{Expander, Expansion, Frame};
use crate::engine::ground::diagnostic::{Code, Diagnostic, Fallible, Problem};
use crate::engine::ground::limits::Lease;
use crate::engine::ground::value::{Declared, Kind, List, Mark, Text, Value, run_error};
use crate::engine::reading::procedure::{ActionKind, Checked, Facet, Instruction};

/// What a tool gave back.
pub trait Outcome {
    /// What its name means where text is wanted. `None` if it has only parts that are not text.
    fn text(&self) -> Option<&str>;

    /// The ways to read it as data. A path takes the first that fits, and the name alone means the last.
    fn readings(&self) -> Vec<Json>;

    /// Whether its tool has called it text or data, which decides what `len` and `contains` look at.
    fn declared(&self) -> Declared {
        Declared::Nothing
    }

    /// About how much memory it holds.
    fn bytes(&self) -> usize;
}

/// What a name holds when its script has ended.
#[derive(Debug)]
pub enum Held<R> {
    /// The outcome of a call of this tool.
    Result(String, R),
    /// A value that the script has computed.
    Value(Json),
}

/// The names that scripts have left for later ones.
pub type Kept<R> = HashMap<String, Arc<Held<R>>>;

/// What a running script waits for.
#[derive(Debug)]
pub enum Demand<R> {
    /// A call. The answer is its outcome if that `is_kept`; otherwise the outcome is to be shown.
    Call {
        /// The tool, as the script spells it.
        tool: String,
        /// Its arguments, which have not been checked since they were computed.
        arguments: Json,
        /// Its line.
        line: usize,
        /// Whether a name waits for the outcome.
        is_kept: bool,
    },
    /// To show this text.
    Print(String),
    /// To show this result whole.
    Show(Arc<Held<R>>),
}

/// Answers a [`Demand`]. `try` goes on after any error of a call but a limit or a cancellation.
pub type Performer<'p, R> = dyn FnMut(Demand<R>) -> Result<Option<R>, Diagnostic> + 'p;

struct Performance<'r, 'p, 'a, R> {
    checked: &'a Checked,
    perform: &'r mut Performer<'p, R>,
    names: Vec<Named<'a, R>>,
    is_stopped: bool,
}

struct Named<'a, R> {
    result: Option<(Arc<Held<R>>, Lease<'a>)>,
    is_set: bool,
}

impl<'a> Expansion<'a> {
    /// Runs `checked`, and gives the names that it has set, also if it failed later.
    pub(crate) fn procedure<R: Outcome>(
        &mut self,
        checked: &'a Checked,
        earlier: &Kept<R>,
        perform: &mut Performer<'_, R>,
    ) -> (Fallible<()>, Kept<R>) {
        let expander = &mut self.expander;
        let names = checked.names.iter().map(|_| Named { result: None, is_set: false }).collect();
        let mut run = Performance { checked, perform, names, is_stopped: false };
        let outcome = expander.allot(checked.lowered.slots).and_then(|_| {
            for (id, held) in checked.names.iter().enumerate().filter_map(|(id, name)| Some((id, earlier.get(name)?))) {
                run.hold(expander, id, held)?;
                run.names[id].is_set = false;
            }
            run.all(expander, &checked.actions)
        });
        let mut lease = Lease::new(expander.budget);
        let set = run.names.into_iter().enumerate().filter(|(_, named)| named.is_set);
        let kept = set.filter_map(|(id, named)| {
            let held = match named.result {
                Some((held, _)) => held,
                None => Arc::new(Held::Value(expander.variables[Facet::Value.slot(id)].to_json(&mut lease).ok()?)),
            };
            Some((checked.names[id].clone(), held))
        });
        (outcome, kept.collect())
    }
}

impl<'a, R: Outcome> Performance<'_, '_, 'a, R> {
    fn all(&mut self, expander: &mut Expander<'a>, actions: &'a [Instruction]) -> Fallible<()> {
        for action in actions {
            if !self.is_stopped {
                self.one(expander, action).map_err(|problem| problem.or_at(action.span))?;
            }
        }
        Ok(())
    }

    fn one(&mut self, expander: &mut Expander<'a>, action: &'a Instruction) -> Fallible<()> {
        let (budget, frame, lowered) = (expander.budget, &Frame::default(), &self.checked.lowered);
        budget.step()?;
        let mut value = |id: usize| expander.value(&lowered.values[id], frame);
        match &action.kind {
            ActionKind::Call { tool, line, arguments, keep, failed } => {
                let mut lease = Lease::new(budget);
                let arguments = value(*arguments)?.to_json(&mut lease)?;
                let call = Demand::Call { tool: tool.clone(), arguments, line: *line, is_kept: keep.is_some() };
                let (outcome, failure) = match (self.perform)(call) {
                    Ok(outcome) => (outcome, Value::Nil),
                    Err(error) if failed.is_none() || matches!(error.code, Code::Limit | Code::Cancelled) => {
                        return Err(error.into());
                    }
                    Err(error) => {
                        if keep.is_none() {
                            (self.perform)(Demand::Print(error.message.clone()))?;
                        }
                        (None, Text::copy_of(&error.message, Mark::Script, budget)?.into())
                    }
                };
                failed.map_or(Ok(()), |failed| self.assign(expander, failed, failure))?;
                match (*keep, outcome) {
                    (Some(id), Some(outcome)) => {
                        self.hold(expander, id, &Arc::new(Held::Result(tool.clone(), outcome)))
                    }
                    (Some(id), None) => self.assign(expander, id, Value::Nil),
                    (None, _) => Ok(()),
                }
            }
            ActionKind::Assign(name, id) => value(*id).and_then(|value| self.assign(expander, *name, value)),
            ActionKind::Copy { to, from } => match self.result(*from) {
                Some(held) => self.hold(expander, *to, &held),
                None => self.assign(expander, *to, expander.variables[Facet::Value.slot(*from)].clone()),
            },
            ActionKind::Print(id, name) => {
                let demand = match name.and_then(|name| self.result(name)) {
                    Some(held) => Demand::Show(held),
                    None => Demand::Print(printed(&value(*id)?, &mut Lease::new(budget))?),
                };
                Ok((self.perform)(demand).map(drop)?)
            }
            ActionKind::Stop => {
                self.is_stopped = true;
                Ok(())
            }
            ActionKind::Error(id) => Err(run_error(printed(&value(*id)?, &mut Lease::new(budget))?)),
            ActionKind::If(arms) => {
                for (condition, body) in arms {
                    if condition.map_or(Ok(true), |id| value(id).map(|value| value.is_truthy()))? {
                        return self.all(expander, body);
                    }
                }
                Ok(())
            }
            ActionKind::For(id, body) => expander.visit_while(&lowered.loops[*id], frame, |expander| {
                self.all(expander, body).map(|()| !self.is_stopped)
            }),
        }
    }

    fn result(&self, name: usize) -> Option<Arc<Held<R>>> {
        self.names[name].result.as_ref().map(|(held, _)| held.clone())
    }

    fn assign(&mut self, expander: &mut Expander<'a>, name: usize, value: Value<'a>) -> Fallible<()> {
        let readings = List::collect([Ok(value.clone())], expander.budget)?;
        self.names[name] = Named { result: None, is_set: true };
        set_views(expander, name, [value.clone(), value.clone(), value, readings]);
        Ok(())
    }

    fn hold(&mut self, expander: &mut Expander<'a>, name: usize, held: &Arc<Held<R>>) -> Fallible<()> {
        let budget = expander.budget;
        let outcome = match &**held {
            Held::Value(json) => return self.assign(expander, name, Value::from_json(json, budget)?),
            Held::Result(_, outcome) => outcome,
        };
        let mut lease = Lease::new(budget);
        lease.grow(outcome.bytes())?;
        let text = outcome.text().map(|text| Text::copy_of(text, Mark::Script, budget)).transpose()?;
        let text = text.map_or(Value::Nil, Value::from);
        let readings = outcome.readings().into_iter().map(|json| Value::from_json(&json, budget));
        let mut readings = readings.collect::<Result<Vec<_>, Problem>>()?;
        if readings.is_empty() {
            readings.push(text.clone());
        }
        let mut value = readings.last().cloned().unwrap_or_default();
        if let Value::Text(text) = &text {
            value.set_wording(text.clone(), outcome.declared())?;
        }
        let subject = if matches!(value.kind(), Kind::Text | Kind::List | Kind::Map) { &value } else { &text }.clone();
        set_views(expander, name, [value, text, subject, List::collect(readings.into_iter().map(Ok), budget)?]);
        self.names[name] = Named { result: Some((held.clone(), lease)), is_set: true };
        Ok(())
    }
}

fn set_views<'a>(expander: &mut Expander<'a>, name: usize, views: [Value<'a>; 4]) {
    for (view, value) in Facet::ALL.into_iter().zip(views) {
        expander.variables[view.slot(name)] = value;
    }
}

/// A string or a result's text as it is, and anything else as JSON.
fn printed(value: &Value<'_>, lease: &mut Lease<'_>) -> Fallible<String> {
    let text = value.wording().map(|wording| Value::Text(wording.text().clone()));
    Ok(match text.as_ref().unwrap_or(value).to_json(lease)? {
        Json::String(text) => text,
        other => other.to_string(),
    })
}
