//! What the tests of every area share: a temporary folder, and the real binaries run inside it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt, fs, thread};

use tempfile::TempDir;

pub const CAPY: &str = env!("CARGO_BIN_EXE_capy");
pub const CAPY_MCP: &str = env!("CARGO_BIN_EXE_capy-mcp");

/// `page PATH TEXT` writes one file for each statement.
pub const PAGES: &str = r#"function page
    arg capture path any
    arg capture text any
end

file "${page.path}" for page in children
    write "${page.text}\n"
end
"#;

/// A script for [`PAGES`] from words such as `a.txt=text`.
pub fn page_lines(pages: &str) -> String {
    let pages = pages.split_whitespace().map(|page| page.split_once('=').unwrap());
    pages.map(|(path, text)| format!("page \"{path}\" \"{text}\"\n")).collect()
}

/// A temporary folder that is removed on drop.
pub struct Sandbox {
    root: PathBuf,
    _guard: TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let guard = TempDir::new().unwrap();
        // A fixed name, since a `lib.capy` is called after its folder.
        let root = guard.path().canonicalize().unwrap().join("work");
        fs::create_dir(&root).unwrap();
        Self { root, _guard: guard }
    }

    /// Adds a file.
    pub fn with(self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    /// Writes a file, and makes its folders. `../NAME` is outside the root but is still cleaned up.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.path(path);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// The files below a folder, as [`read_tree`] gives them.
    pub fn tree(&self, folder: impl AsRef<Path>) -> BTreeMap<String, String> {
        read_tree(&self.path(folder))
    }

    /// A command that runs here, with both binaries on its `PATH` and none of the tester's own settings.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let binaries = [CAPY, CAPY_MCP].map(|binary| Path::new(binary).parent().unwrap().to_owned());
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(binaries.into_iter().chain(env::split_paths(&inherited))).unwrap();
        let mut command = Command::new(program);
        command.current_dir(&self.root).env("PATH", path);
        for name in ["CAPY_LIBS", "CLICOLOR", "CLICOLOR_FORCE", "NO_COLOR"] {
            command.env_remove(name);
        }
        command
    }

    /// `capy` with these arguments, not yet started.
    pub fn capy(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = self.command(CAPY);
        command.args(arguments);
        command
    }

    /// Runs `capy` with the blank-separated words of `line`.
    pub fn run(&self, line: &str) -> Ran {
        self.run_with_input(line, "")
    }

    pub fn run_with_input(&self, line: &str, input: impl AsRef<[u8]>) -> Ran {
        Ran::of(&mut self.capy(line.split_whitespace()), input)
    }
}

/// What a finished process gave. `Display` shows all three parts, for snapshots and failure messages.
#[derive(Debug, PartialEq, Eq)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Runs `command` to its end, with `input` on standard input.
    pub fn of(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        let output = thread::scope(|scope| {
            // The process may end without reading.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Asserts exit status 0, and gives standard output.
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!(self.code, Some(0), "{self}");
        self.stdout
    }

    /// Asserts exit status 1 with nothing on standard output, and gives standard error.
    #[track_caller]
    pub fn fails(self) -> String {
        assert!(self.code == Some(1) && self.stdout.is_empty(), "{self}");
        self.stderr
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                let ending = if text.ends_with('\n') { "" } else { "[no final newline]\n" };
                write!(formatter, "[{name}]\n{text}{ending}")?;
            }
        }
        match self.code {
            Some(code) => writeln!(formatter, "[exit {code}]"),
            None => writeln!(formatter, "[killed]"),
        }
    }
}

/// The text of each regular file below `folder`, by its relative path with `/`. Links are not followed.
pub fn read_tree(folder: &Path) -> BTreeMap<String, String> {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let read = |file: walkdir::DirEntry| {
        let relative = file.path().strip_prefix(folder).unwrap().to_str().unwrap();
        (relative.replace(std::path::MAIN_SEPARATOR, "/"), fs::read_to_string(file.path()).unwrap())
    };
    files.map(read).collect()
}
