//! Hands output to the caller: as text, or as files under the folder of `--allow-write`.

use std::path::{Component, Path, PathBuf};

use rmcp::model::Tool;

use super::Config;
use super::call::{OUT, Product};
use super::config::shown;
use super::loaded::{Loaded, Origin};
use super::tool::{self, Effect, Inputs};
use super::watch::resolved;
use crate::edges::disk::Plan;
use crate::engine::ground::diagnostic::{clip, count};
use crate::{Code, Diagnostic, Error, Output, OutputPath};

/// Defines a tool that gives output. It gains `out` if the server may write.
pub(super) fn define_run_tool(name: &str, description: &str, inputs: Inputs, config: &Config) -> Tool {
    if config.allow_write.is_none() {
        return tool::define(name, description, inputs, Effect::None);
    }
    let out = "Write the output to this relative file (a folder for several files) instead";
    tool::define(name, description, inputs.optional_text(OUT, out), Effect::WritesFiles)
}

/// The text blocks of a result.
pub(super) fn inline(product: Product, config: &Config) -> Result<Vec<String>, Error> {
    let blocks = match product {
        Product::Report(report) => vec![report],
        Product::Output(output) if output.files.is_empty() => vec![output.main.unwrap_or_default()],
        Product::Output(output) => {
            let Output { main, main_path, files, .. } = *output;
            let headed = |path: &OutputPath, text| format!("{path}\n{text}");
            let main = main.map(|text| match &main_path {
                Some(path) => headed(path, text),
                None => text,
            });
            main.into_iter().chain(files.into_iter().map(|file| headed(&file.path, file.text))).collect()
        }
    };
    within_limit(blocks, config)
}

pub(super) fn within_limit(blocks: Vec<String>, config: &Config) -> Result<Vec<String>, Error> {
    let (bytes, limit) = (blocks.iter().map(String::len).sum::<usize>(), config.max_result);
    if bytes <= limit {
        return Ok(blocks);
    }
    let message = format!("the result is {bytes} bytes, more than the limit of {limit} bytes (--max-result)");
    let help = match config.allow_write {
        Some(_) => "set `out` to have the output written to disk",
        None => "the `out` input writes output to disk, once the server is started with --allow-write DIR",
    };
    Err(Diagnostic::error(Code::Limit, message).with_help(help).into())
}

/// The place that a caller asks for, and what must be spared there.
pub(super) struct Destination<'a> {
    pub root: &'a Path,
    pub out: &'a str,
    pub library: &'a Loaded,
    pub script: Option<&'a Path>,
    /// The files of every served library, whether or not they exist just now.
    pub served: &'a [PathBuf],
}

impl Destination<'_> {
    /// Checks every path, then writes, and lists the files with their sizes.
    pub fn write(&self, output: &Output, config: &Config) -> Result<Vec<String>, Error> {
        let library = self.library.library()?;
        let out = self.relative_out()?;
        let is_folder = library.writes_files() || self.out.ends_with('/') || self.root.join(&out).is_dir();
        let is_folder = is_folder || out.as_os_str().is_empty();
        let mut targets: Vec<_> = output.files.iter().map(|file| (Some(&file.path), &file.text)).collect();
        let mut unplaced = Vec::new();
        match (&output.main, &output.main_path) {
            (None, _) => {}
            (Some(text), _) if !is_folder => targets.push((None, text)),
            (Some(text), Some(path)) => targets.insert(0, (Some(path), text)),
            // A main output beside files has no path of its own, and must not be lost.
            (Some(text), None) if library.writes_files() => unplaced = within_limit(vec![text.clone()], config)?,
            (Some(_), None) => return Err(self.refuse("is a folder, and the library makes one file with no name")),
        }

        let reserved: Vec<_> = self.served.iter().chain(&config.record).map(|path| resolved(path)).collect();
        let (root, mut placed) = (resolved(self.root), Vec::new());
        for (own_path, text) in targets {
            let path = own_path.map_or_else(|| out.clone(), |own_path| out.join(own_path.as_str()));
            self.check_hidden(&out, own_path, output.main_path.as_ref())?;
            self.check_links(&path)?;
            let target = root.join(&path);
            if reserved.iter().any(|reserved| target.starts_with(reserved)) {
                return Err(self.refuse("would replace a served library or a record"));
            }
            placed.push((path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), text));
        }
        let mut plan = Plan::default();
        let sources = library.sources().iter().filter_map(|source| source.path());
        for path in sources.chain(output.included.iter().map(PathBuf::as_path)).chain(self.script) {
            plan.protect(path);
        }
        placed.iter().for_each(|(path, text)| plan.add_under(self.root, path, text));
        plan.write()?;

        let line = |(path, text): &(String, &String)| format!("wrote {path} ({})\n", count(text.len(), "byte"));
        let mut listing: String = placed.iter().map(line).collect();
        if listing.is_empty() || listing.len() > config.max_result {
            listing = format!("wrote {}\n", count(placed.len(), "file"));
        }
        Ok([listing].into_iter().chain(unplaced).collect())
    }

    fn relative_out(&self) -> Result<PathBuf, Error> {
        if self.out.contains(|character: char| character == '\\' || character.is_control()) {
            return Err(self.refuse("holds a backslash or a control character"));
        }
        let parts = Path::new(self.out).components().filter(|part| *part != Component::CurDir);
        let normal = |part| match part {
            Component::Normal(_) => Ok(part),
            Component::ParentDir => Err(self.refuse("has a `..` part")),
            _ => Err(self.refuse("is absolute")),
        };
        parts.map(normal).collect()
    }

    /// Hidden files are where other programs look for commands to run, so only a trusted library may choose one.
    fn check_hidden(&self, out: &Path, own_path: Option<&OutputPath>, main: Option<&OutputPath>) -> Result<(), Error> {
        let is_hidden = |path: &Path| path.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
        let is_spelled = |path: &&OutputPath| self.library.origin == Origin::Trusted && path.spells_hidden_parts();
        let repeats_main = own_path.is_none() && main.filter(is_spelled).is_some_and(|main| out == main.as_str());
        if is_hidden(out) && !repeats_main {
            return Err(self.refuse("has a part that starts with a dot"));
        }
        let Some(path) = own_path.filter(|path| is_hidden(Path::new(path.as_str())) && !is_spelled(path)) else {
            return Ok(());
        };
        let message = format!("`{}` has a part that starts with a dot", clip(path.as_str(), 300));
        let help = "under --allow-write only a library that is bundled or named on the command line may write such a \
            path, and it must spell that part out itself";
        Err(path.locate(Diagnostic::error(Code::Path, message).with_help(help)).into())
    }

    /// Even a link that stays inside could lead to a hidden file.
    fn check_links(&self, path: &Path) -> Result<(), Error> {
        match path.ancestors().find(|part| !part.as_os_str().is_empty() && self.root.join(part).is_symlink()) {
            Some(link) => Err(self.refuse(&format!("leads through the symbolic link `{}`", link.display()))),
            None => Ok(()),
        }
    }

    fn refuse(&self, fault: &str) -> Error {
        let message = format!("input `{OUT}`: `{}` {fault}", clip(self.out, 300));
        let help =
            format!("give a plain relative path; it starts at `{}`, the folder of --allow-write", shown(self.root));
        Diagnostic::error(Code::Path, message).with_help(help).into()
    }
}
