//! The script tool: it checks and runs a script, and keeps its names for the client's next one.

use std::sync::{Arc, Mutex, PoisonError};

use lru::LruCache;
use rmcp::model::{CallToolResult, ContentBlock, ProgressNotificationParam};
use tokio_util::sync::CancellationToken;

use super::hub::Hub;
use crate::edges::adapter::connection::Connection;
use crate::edges::adapter::link::Caller;
use crate::edges::adapter::reply::{Reply, json_bytes};
use crate::edges::adapter::tools::Toolset;
use crate::mcp::tool;
use crate::procedure::{Held, Kept, Outcome};
use crate::{Code, Diagnostic, Error};

const MAX_NAMES: usize = 4096;

/// The names that scripts have left, by session. Those that were set longest ago go first.
pub(super) struct SessionNames(Mutex<(LruCache<SessionAndName, Shelved>, usize)>);

type SessionAndName = (String, String);

/// With its size.
type Shelved = (Arc<Held<Reply>>, usize);

impl SessionNames {
    pub fn new() -> Self {
        Self(Mutex::new((LruCache::unbounded(), 0)))
    }

    fn of(&self, session: &str) -> Kept<Reply> {
        let (names, _) = &*self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let own = names.iter().filter(|((owner, _), _)| owner == session);
        own.map(|((_, name), (held, _))| (name.clone(), held.clone())).collect()
    }

    fn add(&self, session: &str, kept: Kept<Reply>, limit: usize) {
        let (names, total) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for (name, held) in kept {
            let bytes = name.len()
                + match &*held {
                    Held::Result(_, reply) => reply.bytes(),
                    Held::Value(value) => json_bytes(value),
                };
            *total += bytes;
            *total -= names.put((session.to_owned(), name), (held, bytes)).map_or(0, |(_, bytes)| bytes);
        }
        while (*total > limit || names.len() > MAX_NAMES)
            && let Some((_, (_, bytes))) = names.pop_lru()
        {
            *total -= bytes;
        }
    }
}

pub(super) struct ScriptCall {
    pub hub: Arc<Hub>,
    pub connection: Arc<Connection>,
    pub toolset: Arc<Toolset>,
    pub shelf: Arc<SessionNames>,
    /// Without one, nothing tells this client from others, so it keeps nothing.
    pub session: Option<String>,
    pub script: String,
}

impl ScriptCall {
    pub async fn run(self, caller: Caller, cancel: CancellationToken) -> CallToolResult {
        let (mut printed, mut bytes, limit) = (Vec::new(), 0, self.hub.options.max_result);
        let print = |reply: Reply| {
            let text = reply.whole_text();
            bytes += text.len() + json_bytes(&reply.attachments());
            if bytes > limit {
                let message = format!("the printed results are larger than the limit of {limit} bytes");
                let help = "keep a large result with `NAME = ...` and print a part; --max-result sets this limit";
                return Err(Diagnostic::error(Code::Limit, message).with_help(help).into());
            }
            // One block costs fewer tokens than many, and some clients join blocks with nothing between them.
            match printed.last_mut() {
                _ if text.is_empty() => {}
                Some(ContentBlock::Text(last)) if last.text.ends_with('\n') => last.text += &text,
                Some(ContentBlock::Text(last)) => last.text.extend(["\n", &text]),
                _ => printed.push(ContentBlock::text(text)),
            }
            printed.extend_from_slice(reply.attachments());
            Ok(())
        };
        match self.check_and_run(caller, &cancel, print).await {
            Ok(()) if printed.is_empty() => tool::text("done, with nothing to print"),
            Ok(()) => CallToolResult::success(printed),
            Err(error) => {
                let mut failure = tool::failure(error.to_string());
                failure.content.extend(printed);
                failure
            }
        }
    }

    async fn check_and_run(
        self,
        caller: Caller,
        cancel: &CancellationToken,
        print: impl FnMut(Reply) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Self { hub, connection, toolset, shelf, session, script } = self;
        let earlier = session.as_ref().map(|session| shelf.of(session)).unwrap_or_default();
        let grants = hub.options.grants.clone().unwrap_or_default();
        let checking = tokio::task::spawn_blocking(move || toolset.plan_within(script.into(), Some(&grants), earlier));
        let checked = cancel.run_until_cancelled(checking).await;
        let checked = checked.ok_or_else(|| Error::new(Code::Cancelled, "cancelled before the first call"))?;
        let plan =
            checked.map_err(|error| Error::new(Code::Run, format!("the script could not be checked: {error}")))??;
        let plan = plan.max_calls(hub.options.max_calls);
        let (outcome, kept) = connection.execute_for(&plan, cancel, one_after_another(caller), print).await;
        if let Some(session) = session {
            shelf.add(&session, kept, hub.limits.memory_bytes);
        }
        outcome
    }
}

/// The callers for a script's calls. Progress has to rise, so that of each call starts where the last one's ended.
fn one_after_another(caller: Caller) -> impl FnMut() -> Caller {
    let reached = Arc::new(Mutex::new(0.0));
    move || {
        let Some(report) = caller.progress.clone() else { return caller.clone() };
        let (start, reached) = (*reached.lock().unwrap_or_else(PoisonError::into_inner), reached.clone());
        let shifted = move |mut notice: ProgressNotificationParam| {
            (notice.progress, notice.total) = (notice.progress + start, notice.total.map(|total| total + start));
            *reached.lock().unwrap_or_else(PoisonError::into_inner) = notice.progress;
            report(notice);
        };
        Caller { progress: Some(Arc::new(shifted)), ..caller.clone() }
    }
}
