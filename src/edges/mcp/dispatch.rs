//! The way of one tool call from its inputs to its result. All of it blocks, so it runs on a worker.

use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool};

use super::call::{Product, ToolCall};
use super::delivery::{self, Success};
use super::general::General;
use super::progress::Pulse;
use super::record::Record;
use super::reload::LiveMenu;
use super::tape::Recorder;
use super::workers::cancelled;
use super::writing::AskedPlace;
use super::{Config, tool};
use crate::{Error, Host, Style};

pub(super) struct Dispatcher {
    pub config: Config,
    pub mode: ServerKind,
    /// What scripts can reach. The folder of a served library is not part of it.
    pub host: Arc<dyn Host>,
}

pub(super) enum ServerKind {
    General(Box<General>),
    Locked(LiveMenu),
}

impl Dispatcher {
    pub fn call(&self, name: &str, arguments: &JsonObject, pulse: &Pulse) -> Result<CallToolResult, ErrorData> {
        let call = self.prepare(name, arguments, pulse)?;
        let recording = self.config.record.as_ref();
        let recording =
            recording.map(|folder| (folder, Recorder::new(self.host.clone(), self.config.limits.memory_bytes)));
        let host = recording.as_ref().map_or_else(|| self.host.clone(), |(_, recorder)| recorder.clone());

        let product = call.as_ref().map_err(Error::clone).and_then(|call| {
            let library = call.library.library()?;
            call.task.perform(&pulse.attach(library.job().host(host)))
        });
        let record = recording.map(|(folder, recorder)| {
            (folder, Record::new(name, call.as_ref().map_err(|_| arguments), recorder.finish(), &product, &self.config))
        });
        let warnings = product.as_ref().ok().and_then(warnings_of);
        let answer = call.and_then(|call| self.deliver(&call, product?, pulse));
        let unsaved = record.and_then(|(folder, record)| record.delivered(&answer).save(folder).err());

        let mut result = match answer {
            Ok(mut answer) => {
                answer.blocks.extend(warnings);
                answer.into_result()
            }
            Err(error) => tool::failure(error.to_string()),
        };
        if let Some(error) = unsaved {
            result.content.insert(0, ContentBlock::text(format!("{error}\nThe call has run. Its result follows.\n")));
            result.is_error = Some(true);
        }
        Ok(result)
    }

    /// An unknown tool is a fault in the protocol; a wrong input is the model's to put right.
    fn prepare<'a>(
        &self,
        name: &str,
        arguments: &'a JsonObject,
        pulse: &Pulse,
    ) -> Result<Result<ToolCall<'a>, Error>, ErrorData> {
        let unknown = |tools: &[Tool]| tool::unknown(name, tools.iter().map(|tool| &*tool.name));
        match &self.mode {
            ServerKind::General(general) => {
                let tool = general.tools.iter().find(|tool| tool.name == name);
                Ok(general.prepare(tool.ok_or_else(|| unknown(&general.tools))?, arguments, pulse))
            }
            ServerKind::Locked(menu) => {
                let menu = menu.get();
                Ok(menu.prepare(menu.tool(name).ok_or_else(|| unknown(&menu.tools))?, arguments))
            }
        }
    }

    fn deliver(&self, call: &ToolCall<'_>, product: Product, pulse: &Pulse) -> Result<Success, Error> {
        if pulse.stop.is_cancelled() {
            return Err(cancelled());
        }
        let (Product::Output(output), Some(out), Some(root)) = (&product, call.out, &self.config.allow_write) else {
            return delivery::inline(product, &self.config);
        };
        let served = match &self.mode {
            ServerKind::General(_) => &[][..],
            ServerKind::Locked(menu) => &menu.get().files,
        };
        AskedPlace { root, out, library: &call.library, task: &call.task, served, config: &self.config }.write(output)
    }
}

/// A block of its own, after those of the output, so that they hold nothing else.
fn warnings_of(product: &Product) -> Option<String> {
    let Product::Output(output) = product else { return None };
    (!output.warnings.is_empty()).then(|| output.warnings.iter().map(|warning| warning.render(Style::Plain)).collect())
}
