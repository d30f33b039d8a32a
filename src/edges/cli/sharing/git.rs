//! Reads one commit of a repository through the operator's `git`, which knows their credentials and proxies.
//!
//! Nothing is checked out, so no hook, filter, link or submodule of the repository takes effect.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::wording::quoted;
use crate::{Code, Diagnostic};

/// A pin may come with a clone, and the transports that are left out can start a program that a URL names.
const PROTOCOLS: &str = "https:http:ssh:git:file";

pub(super) struct Snapshot {
    pub commit: String,
    /// The id and the size of each regular file, by its path.
    files: BTreeMap<String, (String, usize)>,
    clone: TempDir,
}

/// `URL[@REV]` as its two parts. The `@` of a user's name, as in `git@host:path`, divides nothing.
pub(super) fn split_revision(word: &str) -> (&str, Option<&str>) {
    let path_start = match word.split_once("://") {
        Some((scheme, rest)) => scheme.len() + "://".len() + rest.find('/').unwrap_or(rest.len()),
        None => word.find([':', '/']).filter(|&at| word[at..].starts_with(':')).unwrap_or(0),
    };
    let divides = |&(at, _): &(usize, &str)| at > path_start && !word[..at].ends_with('/') && !Path::new(word).is_dir();
    match word.match_indices('@').rfind(divides) {
        Some((at, _)) => (&word[..at], Some(&word[at + 1..]).filter(|revision| !revision.is_empty())),
        None => (word, None),
    }
}

/// `url` without a password or a token, which must reach neither a pin nor a log.
pub(super) fn without_secrets(url: &str) -> String {
    let Some(mut parsed) = url::Url::parse(url).ok().filter(url::Url::has_host) else { return url.to_owned() };
    let _ = parsed.set_password(None);
    if parsed.scheme().starts_with("http") {
        let _ = parsed.set_username("");
    }
    parsed.into()
}

impl Snapshot {
    /// A relative `url` starts at `folder`.
    pub fn fetch(url: &str, revision: Option<&str>, folder: &Path) -> Result<Self, Diagnostic> {
        let shown = without_secrets(url);
        let failed = |reason: String| {
            Diagnostic::error(Code::Io, format!("cannot fetch `{shown}`")).with_help(reason.replace(url, &shown))
        };
        let clone = TempDir::new().map_err(|error| failed(error.to_string()))?;
        let arguments = ["clone", "--bare", "--quiet", "--no-local", "--template=", "--", url];
        run(git().current_dir(folder).args(arguments).arg(clone.path())).map_err(failed)?;

        let mut snapshot = Self { commit: String::new(), files: BTreeMap::new(), clone };
        let wanted = format!("{}^{{commit}}", revision.unwrap_or("HEAD"));
        let commit = snapshot.ask(&["rev-parse", "--verify", "--end-of-options", &wanted]).map_err(|_| {
            let subject = revision
                .map_or_else(|| "default branch".into(), |name| format!("branch, tag or commit {}", quoted(name)));
            Diagnostic::error(Code::Io, format!("`{shown}` has no {subject}")).with_help("name one after an `@`")
        })?;
        snapshot.commit = String::from_utf8_lossy(&commit).trim().to_owned();
        let listing =
            snapshot.ask(&["ls-tree", "-r", "-z", "--long", "--full-tree", &snapshot.commit]).map_err(failed)?;
        snapshot.files = listing.split(|&byte| byte == 0).filter_map(regular_file).collect();
        Ok(snapshot)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> + Clone {
        self.files.keys().map(String::as_str)
    }

    pub fn read(&self, path: &str, max_bytes: usize) -> Result<String, Diagnostic> {
        let failed = |reason: String| {
            Diagnostic::error(Code::Io, format!("cannot read {} in the repository: {reason}", quoted(path)))
        };
        let (id, size) = self.files.get(path).ok_or_else(|| failed("there is no such regular file".into()))?;
        if *size > max_bytes {
            return Err(failed(format!("it is larger than the limit of {max_bytes} bytes")));
        }
        String::from_utf8(self.ask(&["cat-file", "blob", id]).map_err(failed)?)
            .map_err(|_| failed("it is not UTF-8 text".into()))
    }

    fn ask(&self, arguments: &[&str]) -> Result<Vec<u8>, String> {
        run(git().arg("--git-dir").arg(self.clone.path()).args(arguments))
    }
}

fn git() -> Command {
    let mut command = Command::new("git");
    command.env("GIT_ALLOW_PROTOCOL", PROTOCOLS).stdin(Stdio::null());
    // Inside a hook these name the project's own repository.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"] {
        command.env_remove(name);
    }
    command
}

fn run(command: &mut Command) -> Result<Vec<u8>, String> {
    let output = command.output().map_err(|error| format!("this needs the program `git`: {error}"))?;
    if output.status.success() { Ok(output.stdout) } else { Err(String::from_utf8_lossy(&output.stderr).trim().into()) }
}

/// Reads `MODE TYPE ID SIZE<tab>PATH`.
fn regular_file(line: &[u8]) -> Option<(String, (String, usize))> {
    let (fields, path) = str::from_utf8(line).ok()?.split_once('\t')?;
    let [mode, _, id, size] = fields.split_whitespace().collect::<Vec<_>>().try_into().ok()?;
    mode.starts_with("100").then_some((path.to_owned(), (id.to_owned(), size.parse().ok()?)))
}

#[cfg(test)]
mod tests {
    use super::{split_revision, without_secrets};

    #[test]
    fn a_revision_is_told_from_a_user_and_a_scope() {
        for url in
            ["git@example.com:a/b.git", "https://me@example.com/a", "ssh://git@example.com/a", "../@scope/a", "a"]
        {
            assert_eq!(split_revision(url), (url, None));
            assert_eq!(split_revision(&format!("{url}@topic/x")), (url, Some("topic/x")));
        }
    }

    #[test]
    fn a_token_is_dropped_and_an_ssh_user_stays() {
        assert_eq!(without_secrets("https://me:token@example.com/a.git"), "https://example.com/a.git");
        assert_eq!(without_secrets("https://token@example.com/a"), "https://example.com/a");
        for url in ["ssh://git@example.com/a", "git@example.com:a", "../a"] {
            assert_eq!(without_secrets(url), url);
        }
    }
}
