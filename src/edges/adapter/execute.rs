//! Carries out a plan. The engine runs the script on a thread of its own, and waits there for each call.

use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::connection::Connection;
use super::link::Caller;
use super::plan::Plan;
use super::reply::Reply;
use crate::procedure::{Demand, Held, Kept};
use crate::wording::{count, listed, quoted};
use crate::{Cancel, Code, Diagnostic, Error};

/// How many of the calls that had run an error names.
const NAMED_CALLS: usize = 12;

impl Connection {
    /// Runs `plan`, and hands `show` what it prints and each result that it does not keep.
    ///
    /// A failure outside `try` stops it, and the error says which calls had run. No call is retried. `cancel` stops it
    /// too, and is passed on to the server.
    pub async fn execute(
        &self,
        plan: &Plan,
        cancel: &CancellationToken,
        show: impl FnMut(Reply) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.execute_for(plan, cancel, Caller::default, show).await.0
    }

    /// Also gives the names that the script has set, even if it failed later.
    pub(super) async fn execute_for(
        &self,
        plan: &Plan,
        cancel: &CancellationToken,
        mut next_caller: impl FnMut() -> Caller,
        mut show: impl FnMut(Reply) -> Result<(), Error>,
    ) -> (Result<(), Error>, Kept<Reply>) {
        let mut show = |reply| show(reply).map(|()| None).map_err(|error| first_diagnostic(&error));
        let (asking, mut asked) = mpsc::channel::<(Demand<Reply>, oneshot::Sender<_>)>(1);
        let (procedure, stop) = (plan.procedure.clone(), StopOnDrop(Cancel::default()));
        let (flag, earlier) = (stop.0.clone(), plan.earlier.clone());
        let running = tokio::task::spawn_blocking(move || {
            procedure.run(&earlier, &flag, &mut |demand| {
                let (answer, answered) = oneshot::channel();
                let _ = asking.blocking_send((demand, answer));
                answered.blocking_recv().unwrap_or_else(|_| Err(cancelled("between two calls")))
            })
        });
        let mut history = History::default();
        while let Some(Some((demand, answer))) = cancel.run_until_cancelled(asked.recv()).await {
            let outcome = match demand {
                Demand::Print(text) => show(Reply::of_text(text)),
                Demand::Show(held) => show(match &*held {
                    Held::Result(_, reply) => reply.clone(),
                    Held::Value(value) => Reply::of_text(value.to_string()),
                }),
                Demand::Call { .. } if history.attempts >= plan.max_calls => Err(too_many(plan.max_calls)),
                Demand::Call { tool, arguments, line, is_kept } => {
                    history.attempts += 1;
                    let caller = next_caller();
                    let reply = match plan.tools.get(&tool) {
                        Some(signature) => {
                            cancel.run_until_cancelled(self.call_for(signature, arguments, &caller)).await
                        }
                        None => None,
                    };
                    let during = || Err(cancelled(&format!("during {}, which may have taken effect", quoted(&tool))));
                    reply.unwrap_or_else(during).and_then(|reply| {
                        history.add(&tool, line);
                        if is_kept { Ok(Some(reply)) } else { show(reply) }
                    })
                }
            };
            let _ = answer.send(outcome);
        }
        drop((asked, stop));
        let broken = |error| (Err(Error::new(Code::Run, format!("the script could not be run: {error}"))), Kept::new());
        let (outcome, kept) = running.await.unwrap_or_else(broken);
        (outcome.map_err(|error| history.added_to(first_diagnostic(&error)).into()), kept)
    }
}

struct StopOnDrop(Cancel);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

fn cancelled(when: &str) -> Diagnostic {
    Diagnostic::error(Code::Cancelled, format!("cancelled {when}"))
}

fn too_many(limit: usize) -> Diagnostic {
    Diagnostic::error(Code::Limit, format!("the script needs more than the limit of {}", count(limit, "call")))
        .with_help("--max-tool-calls sets this limit")
}

fn first_diagnostic(error: &Error) -> Diagnostic {
    error.diagnostics().first().cloned().unwrap_or_else(|| Diagnostic::error(Code::Io, error.to_string()))
}

/// The calls that have succeeded: the first few, and the last.
#[derive(Default)]
struct History {
    attempts: usize,
    successes: usize,
    named: Vec<String>,
}

impl History {
    fn add(&mut self, tool: &str, line: usize) {
        self.successes += 1;
        self.named.truncate(NAMED_CALLS - 1);
        self.named.push(format!("{} (line {line})", quoted(tool)));
    }

    fn added_to(&self, error: Diagnostic) -> Diagnostic {
        let calls = count(self.successes, "call");
        let history = match self.named.as_slice() {
            [] => "no call had run before it".to_owned(),
            [first, .., last] if self.successes > NAMED_CALLS => {
                format!("{calls} had already run, from {first} to {last}")
            }
            all => format!("{calls} had already run: {}", listed(all.iter().cloned(), "and")),
        };
        let help = error.help.as_ref().map(|help| format!("{help}\n")).unwrap_or_default() + &history;
        error.with_help(help)
    }
}
