//! The life of the server's process: its environment, the end of its stderr, and the end of all that it started.

use std::ffi::OsStr;
use std::io;
#[cfg(unix)]
use std::os::fd::{AsFd, OwnedFd};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

#[cfg(unix)]
use super::groups::Groups;
use crate::edges::adapter::secrets::Secrets;
use crate::edges::adapter::server::{Log, Server};

/// The variables that every server inherits: what a program needs to find its tools and files.
const SAFE_VARIABLES: &[&str] = if cfg!(windows) {
    &["APPDATA", "COMSPEC", "LOCALAPPDATA", "PATH", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERPROFILE"]
} else {
    &["HOME", "LANG", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "USER"]
};

/// The time that a server gets after the end of its input, and again after SIGTERM. Clients give us two seconds.
const GRACE: Duration = Duration::from_millis(750);
const STDERR_BYTES: usize = 2000;

/// A running server. Dropping it ends the server and its descendants.
pub(super) struct Process {
    stop: CancellationToken,
    /// How the server exited by itself. The channel closes when nothing is left running.
    status: watch::Receiver<Option<ExitStatus>>,
    /// The end of stderr, without secrets. The channel closes with the pipe.
    stderr: watch::Receiver<String>,
    _stop_on_drop: DropGuard,
}

impl Process {
    pub fn spawn(program: &OsStr, server: &Server, secrets: &Secrets) -> io::Result<(Self, ChildStdout, ChildStdin)> {
        let mut family = ProcessTree::new(command(program, server).spawn()?);
        let child = &mut family.child;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin().take(), child.stdout().take(), child.stderr().take())
        else {
            return Err(io::Error::other("its pipes are missing"));
        };
        #[cfg(unix)]
        family.input.replace(input.as_fd().try_clone_to_owned()?);
        let stop = CancellationToken::new();
        let (status_sender, status) = watch::channel(None);
        let (stderr_sender, stderr) = watch::channel(String::new());
        tokio::spawn(family.supervise(stop.clone(), status_sender));
        tokio::spawn(drain(errors, secrets.clone(), server.log.clone(), stderr_sender));
        let process = Self { _stop_on_drop: stop.clone().drop_guard(), stop, status, stderr };
        Ok((process, output, input))
    }

    /// Ends the server and its descendants, and tells how the server exited if it needed no signal.
    pub async fn stop(&self) -> Option<ExitStatus> {
        self.stop.cancel();
        closed(self.status.clone()).await;
        // A process out of our reach may hold the pipe open.
        let _ = timeout(GRACE, closed(self.stderr.clone())).await;
        *self.status.borrow()
    }

    pub fn has_ended(&self) -> bool {
        self.status.borrow().is_some() || self.stop.is_cancelled()
    }

    /// The last lines that the server wrote to stderr.
    pub fn stderr(&self) -> String {
        let text = Secrets::default().prose(&self.stderr.borrow());
        let start = text.ceil_char_boundary(text.len().saturating_sub(STDERR_BYTES));
        let end = &text[start..];
        end.split_once('\n').filter(|_| start > 0).map_or(end, |(_, whole_lines)| whole_lines).to_owned()
    }
}

fn command(program: &OsStr, server: &Server) -> CommandWrap {
    let mut wrapped = CommandWrap::with_new(program, |command| {
        let safe = SAFE_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.args(&server.args).env_clear().envs(safe).envs(server.env.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(folder) = &server.folder {
            command.current_dir(folder);
        }
    });
    #[cfg(unix)]
    wrapped.wrap(process_wrap::tokio::ProcessGroup::leader());
    #[cfg(windows)]
    wrapped.wrap(process_wrap::tokio::JobObject);
    wrapped
}

async fn closed<T>(mut receiver: watch::Receiver<T>) {
    while receiver.changed().await.is_ok() {}
}

/// Hides the secrets in stderr as it comes, hands it to `log`, and keeps its end. A prompt need not end its line.
async fn drain(mut pipe: ChildStderr, secrets: Secrets, log: Option<Log>, end: watch::Sender<String>) {
    let (mut bytes, mut held) = (Vec::with_capacity(8192), String::new());
    loop {
        let is_over = !matches!(pipe.read_buf(&mut bytes).await, Ok(1..));
        // The last character may be incomplete.
        let unfinished = bytes.utf8_chunks().last().filter(|_| !is_over).map_or(0, |chunk| chunk.invalid().len());
        held += &String::from_utf8_lossy(bytes.drain(..bytes.len() - unfinished).as_slice());
        let mut text = secrets.hide(&held);
        held = text.split_off(if is_over { text.len() } else { secrets.settled(&text) });
        end.send_modify(|end| {
            end.push_str(&text);
            end.drain(..end.ceil_char_boundary(end.len().saturating_sub(2 * STDERR_BYTES)));
        });
        if let Some(log) = log.clone().filter(|_| !text.is_empty()) {
            // If nobody reads the log, the server waits, as it would without us. We must not.
            let _ = tokio::task::spawn_blocking(move || log(&text)).await;
        }
        if is_over {
            return;
        }
    }
}

/// The server with all that it started. Dropping it kills them, so they end even if the runtime stops first.
struct ProcessTree {
    child: Box<dyn ChildWrapper>,
    #[cfg(unix)]
    groups: Groups,
    /// Holds the server's input open until its descendants are listed, since its exit cuts the link to them.
    #[cfg(unix)]
    input: Option<OwnedFd>,
}

impl ProcessTree {
    fn new(child: Box<dyn ChildWrapper>) -> Self {
        Self {
            #[cfg(unix)]
            groups: Groups::led_by(child.id()),
            #[cfg(unix)]
            input: None,
            child,
        }
    }

    async fn supervise(mut self, stop: CancellationToken, status: watch::Sender<Option<ExitStatus>>) {
        // The wrapper's own `wait` may also wait for the rest of the group.
        stop.run_until_cancelled(self.child.inner_mut().wait()).await;
        #[cfg(unix)]
        {
            self.groups.add_descendants();
            self.input = None;
        }
        status.send_replace(self.wait().await);
        #[cfg(unix)]
        self.groups.terminate(GRACE, || drop(self.child.inner_mut().try_wait())).await;
        self.kill();
        self.wait().await;
    }

    async fn wait(&mut self) -> Option<ExitStatus> {
        timeout(GRACE, self.child.inner_mut().wait()).await.ok()?.ok()
    }

    fn kill(&mut self) {
        #[cfg(unix)]
        self.groups.kill();
        #[cfg(not(unix))]
        let _ = self.child.start_kill();
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.kill();
    }
}
