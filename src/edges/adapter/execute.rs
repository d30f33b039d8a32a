//! Carries out a plan: one call after another, until the first failure.

use std::collections::HashMap;

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::plan::{Call, Step};
use super::reference::Reference;
use super::reply::json_bytes;
use super::secrets::Secrets;
use super::{Connection, Plan, Reply, typescript};
use crate::engine::ground::diagnostic::{Fallible, Problem, count, listed, quoted};
use crate::engine::ground::limits::passed;
use crate::{Code, Error};

/// How many of the calls that had run an error names.
const NAMED_CALLS: usize = 12;

impl Connection {
    /// Makes the calls of `plan` in order, and hands each result that is not kept to `show`.
    ///
    /// The first failure stops it, and the error says which calls had run. No call is retried. `cancel` stops it too,
    /// and is passed on to the server.
    pub async fn execute(
        &self,
        plan: &Plan,
        cancel: &CancellationToken,
        mut show: impl FnMut(Reply) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut kept = Kept::new(self.link.server().limits.memory_bytes, self.link.secrets());
        for (index, step) in plan.steps.iter().enumerate() {
            let stopped = |problem: Problem, ran: usize| plan.locate(step, problem.help(history(&plan.steps[..ran])));
            let reply = self.make_call(step, &kept, cancel).await.map_err(|problem| stopped(problem, index))?;
            let handled = match step.call.as_ref().and_then(|call| call.keep.as_ref()) {
                Some(name) => kept.insert(name, reply),
                None => show(reply).map_err(|error| first_problem(&error)),
            };
            handled.map_err(|problem| stopped(problem, index + 1))?;
        }
        Ok(())
    }

    async fn make_call(&self, step: &Step, kept: &Kept<'_>, cancel: &CancellationToken) -> Fallible<Reply> {
        let Some(call) = &step.call else { return Ok(Reply::of_text(typescript::help(&step.signature))) };
        let tool = &step.signature.name;
        let cancelled = |when: &str| Problem::new(Code::Cancelled, format!("cancelled {when}"));
        if cancel.is_cancelled() {
            return Err(cancelled(&format!("before {}", quoted(tool))));
        }
        let arguments = kept.fill(call)?;
        if !call.references.is_empty() {
            step.signature.check(&arguments, &[])?;
        }
        match cancel.run_until_cancelled(self.link.call(tool, arguments)).await {
            Some(reply) => Ok(reply?),
            None => Err(cancelled(&format!("during {}, which may have taken effect", quoted(tool)))),
        }
    }
}

fn first_problem(error: &Error) -> Problem {
    error.diagnostics().first().cloned().map_or_else(|| Problem::new(Code::Io, error.to_string()), Problem::from)
}

fn history(ran: &[Step]) -> String {
    let name = |step: &&Step| format!("{} (line {})", quoted(&step.signature.name), step.line);
    let ran: Vec<_> = ran.iter().filter(|step| step.call.is_some()).collect();
    match ran.as_slice() {
        [] => "no call had run before it".to_owned(),
        [first, .., last] if ran.len() > NAMED_CALLS => {
            format!("{} had already run: all from {} to {}", count(ran.len(), "call"), name(first), name(last))
        }
        _ => format!("{} had already run: {}", count(ran.len(), "call"), listed(ran.iter().map(name), "and")),
    }
}

/// The results that a script has kept, within the memory limit.
struct Kept<'a> {
    replies: HashMap<String, Reply>,
    bytes: usize,
    limit: usize,
    secrets: &'a Secrets,
}

impl<'a> Kept<'a> {
    fn new(limit: usize, secrets: &'a Secrets) -> Self {
        Self { replies: HashMap::new(), bytes: 0, limit, secrets }
    }

    fn insert(&mut self, name: &str, reply: Reply) -> Fallible<()> {
        self.bytes = self.charge(self.bytes, reply.bytes())?;
        self.replies.insert(name.to_owned(), reply);
        Ok(())
    }

    /// The arguments of `call` with each reference replaced by its value, which is never searched for more.
    fn fill(&self, call: &Call) -> Fallible<Value> {
        let mut arguments = call.arguments.clone();
        let mut held = self.bytes;
        for reference in &call.references {
            let value = self.read(reference, &mut held)?;
            if let Some(place) = arguments.pointer_mut(&reference.pointer) {
                *place = value;
            }
        }
        Ok(arguments)
    }

    fn read(&self, reference: &Reference, held: &mut usize) -> Fallible<Value> {
        let missing = |reason: String| Problem::new(Code::Reference, format!("cannot read `{reference}`: {reason}"));
        let reply = self.replies.get(&reference.name).ok_or_else(|| missing("nothing is kept".to_owned()))?;
        if !reference.steps.is_empty() {
            let value = reference.follow(reply, self.secrets).map_err(missing)?;
            *held = self.charge(*held, json_bytes(value))?;
            Ok(value.clone())
        } else if reply.text().is_empty() && !reply.attachments().is_empty() {
            Err(missing("the result holds no text, only images, sound or links".to_owned()))
        } else {
            *held = self.charge(*held, reply.text().len())?;
            Ok(reply.text().into())
        }
    }

    fn charge(&self, held: usize, more: usize) -> Fallible<usize> {
        held.checked_add(more).filter(|&total| total <= self.limit).ok_or_else(|| {
            passed(format!("kept results need more than the limit of {} bytes", self.limit), "--max-memory")
        })
    }
}
