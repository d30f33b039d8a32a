//! Keeps hidden and git-ignored files, which is where a project has its secrets, from those who only name a path.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::{GrantedPath, SystemHost, find_below};
use crate::edges::disk::{repository_of, resolved};
use crate::edges::mcp::lock;
use crate::edges::project;
use crate::wording::clip;
use crate::{Limits, Refusal, Source};

/// Git's rules for what to ignore. A file of rules is read each time, and compiled only if it has changed.
#[derive(Debug, Default)]
pub(crate) struct Privacy {
    /// The file of rules that the user has for all repositories.
    global: OnceLock<Option<PathBuf>>,
    compiled: Mutex<HashMap<(PathBuf, PathBuf), IgnoreRules>>,
}

#[derive(Debug)]
struct IgnoreRules {
    text: String,
    matcher: Arc<Gitignore>,
}

impl SystemHost {
    /// Keeps imports and includes from the hidden and the git-ignored files of the workspace. Those below a folder of
    /// [`allow_read`](Self::allow_read) stay readable, and so do the scripts and libraries in `.capy`.
    pub fn hide_private_files(mut self) -> Self {
        self.privacy.get_or_insert_default();
        self
    }

    /// Whether an import or an include could read `path`.
    pub(crate) fn shows(&self, path: &Path) -> bool {
        find_below(&self.workspace, path).is_some_and(|found| self.check_privacy(&found).is_ok())
    }

    /// The answer does not depend on whether the file exists.
    pub(super) fn check_privacy(&self, found: &GrantedPath) -> Result<(), Refusal> {
        let (Some(privacy), path) = (&self.privacy, found.root.join(&found.inside)) else { return Ok(()) };
        let Some(reason) = privacy.reason(&found.root, &path) else { return Ok(()) };
        let mut others = self.workspace.iter().map(|root| resolved(root)).filter(|root| *root != found.root);
        if others.any(|root| path.starts_with(&root) && privacy.reason(&root, &path).is_none())
            || self.readable.iter().any(|granted| path.starts_with(resolved(granted)))
        {
            return Ok(());
        }
        Err(Refusal {
            message: format!("`{}` is {reason}, so it is not read", clip(&found.name, 300)),
            help: Some("whoever starts Capy can grant it, or a folder that holds it, with --allow-read PATH".into()),
        })
    }
}

impl Privacy {
    /// Only the parts below `root` count: the operator has chosen `root` itself.
    fn reason(&self, root: &Path, path: &Path) -> Option<&'static str> {
        let inside = path.strip_prefix(root).ok()?;
        match project::below_shared_folder(inside) {
            Some(rest) => is_hidden(&rest).then_some("hidden"),
            None if is_hidden(inside) => Some("hidden"),
            None => self.is_ignored(root, path).then_some("ignored by git"),
        }
    }

    /// Whether git's rules leave out a part of `path` below `root`. Both are resolved.
    pub fn is_ignored(&self, root: &Path, path: &Path) -> bool {
        let top = repository_of(root).unwrap_or(root);
        let general = self
            .global
            .get_or_init(gitconfig_excludes_path)
            .clone()
            .into_iter()
            .chain(own_excludes_file(top))
            .chain([top.join(".git/info/exclude")]);
        let mut in_force: Vec<_> = general.filter_map(|file| self.rules(top, file)).collect();
        let mut reached = top.to_owned();
        for part in path.strip_prefix(top).into_iter().flatten() {
            in_force.extend(self.rules(&reached, reached.join(".gitignore")));
            reached.push(part);
            let is_folder = reached != path || path.is_dir();
            let mut verdicts = in_force.iter().rev().map(|rules| rules.matched(&reached, is_folder));
            if verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore()) {
                if !root.starts_with(&reached) {
                    return true;
                }
                // A root inside an ignored folder is a world of its own.
                in_force.clear();
            }
        }
        false
    }

    fn rules(&self, folder: &Path, file: PathBuf) -> Option<Arc<Gitignore>> {
        file.metadata().ok().filter(|found| found.is_file() && found.len() <= Limits::default().script_bytes as u64)?;
        // A comment in another encoding must not void the rules beside it.
        let source = Source::from(String::from_utf8_lossy(&std::fs::read(&file).ok()?).into_owned());
        let (key, mut compiled) = ((folder.to_owned(), file), lock(&self.compiled));
        if let Some(rules) = compiled.get(&key).filter(|rules| rules.text == source.text()) {
            return Some(rules.matcher.clone());
        }
        let mut builder = GitignoreBuilder::new(folder);
        for line in source.text().lines() {
            // Git too passes over a line that is no pattern.
            let _ = builder.add_line(None, line);
        }
        let matcher = Arc::new(builder.build().ok()?);
        compiled.insert(key, IgnoreRules { text: source.text().to_owned(), matcher: matcher.clone() });
        Some(matcher)
    }
}

/// The `core.excludesFile` of one repository. `ignore` reads only the user's.
fn own_excludes_file(top: &Path) -> Option<PathBuf> {
    let config = std::fs::read_to_string(top.join(".git/config")).ok()?;
    let mut settings = config.lines().filter_map(|line| line.split_once('='));
    let path = settings.rfind(|(key, _)| key.trim().eq_ignore_ascii_case("excludesFile"))?.1.trim().trim_matches('"');
    Some(match path.strip_prefix("~/") {
        Some(rest) => std::env::home_dir()?.join(rest),
        None => top.join(path),
    })
}

/// Whether a part of `path` starts with a dot.
pub(crate) fn is_hidden(path: &Path) -> bool {
    path.iter().any(|part| part != "." && part.as_encoded_bytes().starts_with(b"."))
}
