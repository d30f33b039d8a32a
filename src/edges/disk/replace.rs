//! Replaces one file in one step, so that a reader, a full disk or a kill leaves the old text or the new.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, File, Permissions};
use cap_tempfile::TempFile;

use super::target::ResolvedPath;

/// Keeps the last folder open, since the next file is likely to go there too.
#[derive(Default)]
pub(super) struct FileWriter {
    open: Option<(PathBuf, Dir)>,
}

impl FileWriter {
    pub fn replace(&mut self, target: &ResolvedPath, text: &str, is_executable: bool) -> io::Result<()> {
        if target.is_stream {
            return fs::File::options().append(true).open(&target.path)?.write_all(text.as_bytes());
        }
        let (Some(folder), Some(name)) = (target.path.parent(), target.path.file_name()) else {
            return Err(io::ErrorKind::InvalidFilename.into());
        };
        let open = match self.open.take() {
            Some(open) if open.0 == folder => open,
            _ => (folder.to_owned(), open_below(&target.root, folder)?),
        };
        let (_, folder) = self.open.insert(open);
        let mut file = TempFile::new(folder)?;
        if let Some(existing) = &target.existing {
            inherit(file.as_file(), existing)?;
        }
        if is_executable {
            let_readers_run(file.as_file())?;
        }
        file.write_all(text.as_bytes())?;
        file.replace(name)
    }
}

/// Removes the file at `path` below `root`, and the folders below `root` that this leaves empty.
#[cfg(feature = "mcp")]
pub(crate) fn remove(root: &Path, path: &Path) -> io::Result<()> {
    let root = Dir::open_ambient_dir(Path::new(".").join(root), ambient_authority())?;
    root.remove_file(path)?;
    let _ = path.ancestors().skip(1).try_for_each(|folder| root.remove_dir(folder));
    Ok(())
}

/// Goes through a handle on `root`, so that a link swapped in since the check still cannot lead out of it.
fn open_below(root: &Path, folder: &Path) -> io::Result<Dir> {
    let inside = folder.strip_prefix(root).map_err(io::Error::other)?;
    fs::create_dir_all(root)?;
    let root = Dir::open_ambient_dir(root, ambient_authority())?;
    if inside.as_os_str().is_empty() {
        return Ok(root);
    }
    root.create_dir_all(inside)?;
    root.open_dir(inside)
}

fn inherit(file: &File, existing: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only the superuser may give a file away; anyone else may still keep its group.
        let _ = fchown(file, Some(existing.uid()), Some(existing.gid()))
            .or_else(|_| fchown(file, None, Some(existing.gid())));
    }
    file.set_permissions(Permissions::from_std(existing.permissions()))
}

#[cfg(unix)]
fn let_readers_run(file: &File) -> io::Result<()> {
    use cap_std::fs::PermissionsExt;
    let mode = file.metadata()?.permissions().mode();
    file.set_permissions(Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

#[cfg(not(unix))]
fn let_readers_run(_: &File) -> io::Result<()> {
    Ok(())
}
