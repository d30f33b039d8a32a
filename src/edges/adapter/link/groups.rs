//! The Unix process groups of a server and its descendants.

use std::collections::HashMap;
use std::fs;
use std::time::Duration;

use rustix::process::{Pid, Signal, getpgrp, kill_process_group, test_kill_process_group};
use tokio::time::{Instant, sleep};

const POLL: Duration = Duration::from_millis(10);

/// The groups that may still have members. An empty one is forgotten, since its number can be used again.
pub(super) struct Groups(Vec<Pid>);

impl Groups {
    pub fn led_by(leader: Option<u32>) -> Self {
        Self(leader.and_then(|id| Pid::from_raw(id.try_into().ok()?)).into_iter().collect())
    }

    /// Adds the groups that descendants made for themselves, as browsers and shells do. Only Linux lists them.
    pub fn add_descendants(&mut self) {
        if self.0.is_empty() {
            return;
        }
        let mut pending = Vec::new();
        let mut children: HashMap<Pid, Vec<ProcessRow>> = HashMap::new();
        for entry in process_table() {
            if self.0.contains(&entry.group) {
                pending.push(entry.id);
            }
            children.entry(entry.parent).or_default().push(entry);
        }
        while let Some(parent) = pending.pop() {
            for child in children.remove(&parent).unwrap_or_default() {
                if !self.0.contains(&child.group) && child.group != getpgrp() {
                    self.0.push(child.group);
                }
                pending.push(child.id);
            }
        }
    }

    /// Sends SIGTERM and waits up to `grace` for the groups to empty. A dead leader counts until `reap` collects it.
    pub async fn terminate(&mut self, grace: Duration, mut reap: impl FnMut()) {
        self.0.retain(|&group| kill_process_group(group, Signal::TERM).is_ok());
        let deadline = Instant::now() + grace;
        while !self.0.is_empty() && Instant::now() < deadline {
            sleep(POLL).await;
            reap();
            self.0.retain(|&group| test_kill_process_group(group).is_ok());
        }
    }

    pub fn kill(&mut self) {
        self.add_descendants();
        for group in self.0.drain(..) {
            // The only failures are a group that has just ended, or one that is not ours to signal.
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

struct ProcessRow {
    id: Pid,
    parent: Pid,
    group: Pid,
}

fn process_table() -> impl Iterator<Item = ProcessRow> {
    let pid = |text: &str| Pid::from_raw(text.parse().ok()?);
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(move |folder| {
        let id = pid(folder.file_name().to_str()?)?;
        // "ID (NAME) STATE PARENT GROUP ...", where the name may hold anything.
        let stat = fs::read(folder.path().join("stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let mut fields = stat.rsplit_once(')')?.1.split_whitespace().skip(1);
        Some(ProcessRow { id, parent: pid(fields.next()?)?, group: pid(fields.next()?)? })
    })
}
