//! The life of the server's process: its environment, the end of its stderr, and the end of all that it started.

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

use super::Server;
#[cfg(unix)]
use super::groups::Groups;
use super::secrets::Secrets;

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
    /// The latest bytes of stderr. The channel closes with the pipe.
    stderr: watch::Receiver<Vec<u8>>,
    secrets: Secrets,
    _stop_on_drop: DropGuard,
}

impl Process {
    pub fn spawn(server: &Server, secrets: &Secrets) -> io::Result<(Self, ChildStdout, ChildStdin)> {
        let mut family = Family::new(command(server).spawn()?);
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
        let (stderr_sender, stderr) = watch::channel(Vec::new());
        tokio::spawn(family.supervise(stop.clone(), status_sender));
        tokio::spawn(keep_end(errors, secrets.clone(), stderr_sender));
        let process = Self { _stop_on_drop: stop.clone().drop_guard(), stop, status, stderr, secrets: secrets.clone() };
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

    /// The last lines that the server wrote to stderr.
    pub fn stderr(&self) -> String {
        let text = self.secrets.prose(&String::from_utf8_lossy(&self.stderr.borrow()));
        let start = text.ceil_char_boundary(text.len().saturating_sub(STDERR_BYTES));
        let end = &text[start..];
        end.split_once('\n').filter(|_| start > 0).map_or(end, |(_, whole_lines)| whole_lines).to_owned()
    }
}

fn command(server: &Server) -> CommandWrap {
    let mut wrapped = CommandWrap::with_new(&server.command, |command| {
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

/// Drains stderr, so that the server never blocks on it, and keeps only the end.
async fn keep_end(mut pipe: ChildStderr, secrets: Secrets, end: watch::Sender<Vec<u8>>) {
    let keep = STDERR_BYTES + secrets.longest();
    let mut chunk = vec![0; 8192];
    while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
        end.send_modify(|bytes| {
            bytes.extend_from_slice(&chunk[..length]);
            if bytes.len() > 4 * keep {
                // Hide before cutting, or the cut could leave half a secret. The last character may be incomplete.
                let unfinished = bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
                let unfinished = bytes.split_off(bytes.len() - unfinished);
                *bytes = secrets.hide(&String::from_utf8_lossy(bytes)).into_bytes();
                bytes.drain(..bytes.len().saturating_sub(keep));
                bytes.extend(unfinished);
            }
        });
    }
}

/// The server with all that it started. Dropping it kills them, so they end even if the runtime stops first.
struct Family {
    child: Box<dyn ChildWrapper>,
    #[cfg(unix)]
    groups: Groups,
    /// Holds the server's input open until its descendants are listed, since its exit cuts the link to them.
    #[cfg(unix)]
    input: Option<OwnedFd>,
}

impl Family {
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

impl Drop for Family {
    fn drop(&mut self) {
        self.kill();
    }
}
