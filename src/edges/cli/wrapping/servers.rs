//! The options that say which servers are wrapped.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use crate::adapter::{Placeholders, Server, Toolset, is_secret};
use crate::edges::cli::{Shared, terminal};
use crate::{Code, Diagnostic, Error, Limits, Severity, Source};

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "The wrapped server")]
pub struct ServerOptions {
    /// Take the servers from a client's configuration, in JSON or TOML
    #[arg(long, value_name = "FILE", conflicts_with_all = ["command", "url"])]
    config: Option<PathBuf>,
    /// Take only this server of the file (repeatable)
    #[arg(long, value_name = "NAME", requires = "config", conflicts_with_all = ["command", "url"])]
    server: Vec<String>,
    /// Reach a remote server over Streamable HTTP
    #[arg(long, conflicts_with = "command")]
    url: Option<String>,
    /// Send a remote server this header; Capy fills in ${VAR} (repeatable)
    #[arg(long, value_name = "NAME: VALUE", conflicts_with = "command")]
    header: Vec<String>,
    /// Give the server a variable; without a value, Capy's own is passed on (repeatable)
    #[arg(long, value_name = "NAME[=VALUE]", conflicts_with = "url")]
    env: Vec<String>,
    /// Remove the tools that match, such as 'write_*' or 'files.*' (repeatable)
    #[arg(long, value_name = "GLOB", value_delimiter = ',')]
    pub deny_tool: Vec<String>,
    /// The name of the library, namespace or tool [default: the server's own]
    #[arg(long)]
    pub name: Option<String>,
    /// Their description [default: the server's own]
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// How long the server may stay silent [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Go straight to the initialize handshake, for a server that ignores server/discover
    #[arg(long)]
    legacy: bool,
    /// The server's program and its arguments
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

impl ServerOptions {
    pub fn servers(&self, limits: Limits) -> Result<Vec<Server>, Error> {
        let servers = match (&self.config, &self.url, self.command.split_first()) {
            (Some(path), ..) => {
                let names: Vec<_> = self.server.iter().map(String::as_str).collect();
                // Claude Code keeps its history in the same file, which grows far past a library's size.
                Server::all_from_config(&Source::read(path, limits.memory_bytes.max(limits.library_bytes))?, &names)?
            }
            (_, Some(url), _) => vec![Server::remote(filled(url)?)],
            (_, _, Some((program, args))) => vec![Server::new(program).args(args)],
            _ => return Err(usage("name a server: `-- COMMAND ARG...`, `--url URL` or `--config FILE`")),
        };
        let is_alone = servers.len() == 1;
        if !(is_alone || (self.header.is_empty() && self.env.is_empty())) {
            return Err(usage("--env and --header would go to every server; set them for one in the configuration"));
        }
        let adjust = |mut server: Server| {
            for variable in &self.env {
                let (name, value) = variable_setting(variable)?;
                server = server.env(name, value);
            }
            for header in &self.header {
                let (name, value) = header.split_once(':').ok_or_else(|| usage("--header takes `NAME: VALUE`"))?;
                server = server.header(name.trim(), filled(value.trim())?);
            }
            server = self.deny_tool.iter().fold(server, Server::deny_tool);
            server = self.name.iter().filter(|_| is_alone).fold(server, Server::name);
            server = self.description.iter().filter(|_| is_alone).fold(server, Server::description);
            server = self.timeout.into_iter().fold(server, Server::timeout);
            Ok(server.legacy(self.legacy).limits(limits).log(terminal::note))
        };
        servers.into_iter().map(adjust).collect()
    }

    /// The arguments with which `capy` passes all tools of these servers through. They go into a file, so no secret may.
    pub fn for_a_module(&self) -> Result<Vec<String>, Error> {
        let mut arguments = ["mcp", "--wrap", "--direct"].map(String::from).to_vec();
        let config = self.config.iter().map(|path| std::path::absolute(path).unwrap_or_else(|_| path.clone()));
        arguments.extend(config.map(|path| format!("--config={}", path.display())));
        arguments.extend(self.server.iter().map(|name| format!("--server={name}")));
        arguments.extend(self.deny_tool.iter().map(|glob| format!("--deny-tool={glob}")));
        arguments.extend(self.timeout.map(|timeout| format!("--timeout={}", timeout.as_secs_f64())));
        arguments.extend(self.legacy.then(|| "--legacy".to_owned()));
        arguments.extend(self.env.iter().map(|variable| match variable.split_once('=') {
            Some((name, value)) if is_secret(name, value) => format!("--env={name}"),
            _ => format!("--env={variable}"),
        }));
        let command: Vec<_> = self.command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let after_option = command.windows(2).map(|pair| (pair[0].as_str(), pair[1].as_str()));
        let after_option =
            after_option.map(|(option, value)| (if option.starts_with('-') { option } else { "" }, value));
        let headers = self.header.iter().filter_map(|header| header.split_once(':'));
        let mut values = headers.chain(self.url.iter().map(|url| ("", url.as_str()))).chain(after_option);
        if values.any(|(name, value)| !value.contains("${") && is_secret(name, value)) {
            let error = Diagnostic::error(Code::Usage, "an argument looks like a secret, and the module would hold it");
            return Err(error.with_help("name the server with --config, or write ${VAR} in --url and --header").into());
        }
        arguments.extend(self.url.iter().map(|url| format!("--url={url}")));
        arguments.extend(self.header.iter().map(|header| format!("--header={header}")));
        arguments.extend((!command.is_empty()).then(|| "--".to_owned()).into_iter().chain(command));
        Ok(arguments)
    }
}

/// A misspelt `--deny-tool` would leave its tool in place without a word.
pub fn warn_of_unmatched<'g>(globs: impl IntoIterator<Item = &'g String>, toolset: &Toolset, shared: &Shared) {
    for glob in globs.into_iter().filter(|glob| !toolset.lists(glob)) {
        let warning = Diagnostic::error(Code::Lint, format!("`{glob}` matches no tool"));
        shared.warn(&[Diagnostic { severity: Severity::Warning, ..warning }]);
    }
}

fn filled(text: &str) -> Result<String, Error> {
    Placeholders::default().fill(text).map_err(|message| usage(&message))
}

/// Read here and not by clap, whose errors would show the value.
fn variable_setting(variable: &str) -> Result<(&str, OsString), Error> {
    match variable.split_once('=') {
        Some(("", _)) => Err(usage("--env needs a name before its `=`")),
        Some((name, value)) => Ok((name, value.into())),
        None => match std::env::var_os(variable) {
            Some(value) => Ok((variable, value)),
            None => Err(usage(&format!("--env names `{variable}`, which is not set"))),
        },
    }
}

pub fn usage(message: &str) -> Error {
    Error::new(Code::Usage, message)
}
