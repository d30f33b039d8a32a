//! What a run gives, and the rules for the paths in it that need no look at a disk.

use std::fmt;
use std::path::PathBuf;

use foldhash::HashMap;

use crate::engine::ground::diagnostic::{Code, Diagnostic, Fallible, Label, Problem, clip};
use crate::engine::ground::source::{Sources, Span};

/// What common file systems allow for one part of a path, and for a whole path.
const LONGEST_PART: usize = 255;
const LONGEST_PATH: usize = 1024;

/// All that a run has computed. Nothing has been written yet.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The main output. A library with `file` blocks has one only by a `file_template`, and no empty one beside files.
    pub main: Option<String>,
    /// Where the library's `output_file` sends the main output.
    pub main_path: Option<OutputPath>,
    /// The files of its `file` blocks.
    pub files: Vec<OutputFile>,
    /// Warnings about the script.
    pub warnings: Vec<Diagnostic>,
    /// The files that the script includes.
    pub included: Vec<PathBuf>,
    /// The functions that the script uses, if [`Job::coverage`](crate::Job::coverage) asked for them.
    pub functions_used: Vec<String>,
}

impl Output {
    /// Whether the main output is all that the run made. A library's `file … for` blocks may make no file.
    pub fn is_one_text(&self) -> bool {
        self.main.is_some() && self.files.is_empty()
    }

    /// The path and the text of each file, for showing. A main output with no path is called `output.EXTENSION`.
    pub fn into_named_files(self, extension: Option<&str>) -> Vec<(String, String)> {
        let unnamed = || extension.map_or("output".to_owned(), |extension| format!("output.{extension}"));
        let main = self.main.map(|text| (self.main_path.map_or_else(unnamed, |path| path.to_string()), text));
        main.into_iter().chain(self.files.into_iter().map(|file| (file.path.to_string(), file.text))).collect()
    }
}

/// One file of a library's `file` blocks.
#[derive(Clone, Debug)]
pub struct OutputFile {
    /// Where it goes, below the output folder.
    pub path: OutputPath,
    /// Its content.
    pub text: String,
    /// How it is to be written.
    pub marks: FileMarks,
}

/// The words that may follow the path of a `file` block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileMarks {
    /// `once`: it is written only if it is missing, and then belongs to the user.
    pub is_starter: bool,
    /// `executable`: whoever may read it may run it.
    pub is_executable: bool,
}

/// A relative path with `/` between its parts, none of which is empty, `.` or `..`.
#[derive(Clone, Debug)]
pub struct OutputPath {
    path: String,
    spells_hidden_parts: bool,
    origin: Label,
}

impl OutputPath {
    /// Why no output may go to `path`, in words that follow it in a sentence. The rules are the same on every platform.
    pub fn fault(path: &str) -> Option<&'static str> {
        Some(match path.as_bytes() {
            [] => "is empty",
            [b'/', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', ..] => "is absolute",
            [.., b'/'] | [.., b'/', b'.'] | [b'.'] => "names a folder, not a file",
            _ if parts(path).any(|part| part == "..") => "has a `..` part",
            _ if path.contains('\\') => "has a backslash, which divides folders on Windows; write `/`",
            _ if path.contains(char::is_control) => "has a control character",
            _ if path.len() > LONGEST_PATH || parts(path).any(|part| part.len() > LONGEST_PART) => {
                "is too long for a disk"
            }
            _ => return parts(path).find_map(part_fault),
        })
    }

    /// The path.
    pub fn as_str(&self) -> &str {
        &self.path
    }

    /// Whether every part that starts with a dot is spelled out by the library itself, with no hole in it.
    pub fn spells_hidden_parts(&self) -> bool {
        self.spells_hidden_parts
    }

    /// Points a diagnostic at the `file` or `output_file` line that gave this path.
    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.with_label(self.origin.clone())
    }
}

impl fmt::Display for OutputPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.path)
    }
}

/// The paths of one run.
pub(crate) struct Paths<'s> {
    sources: &'s Sources<'s>,
    /// Each file and folder in lower case, with its own spelling and whether it is a file.
    taken: HashMap<String, (String, bool)>,
}

impl<'s> Paths<'s> {
    pub fn new(sources: &'s Sources<'s>) -> Self {
        Self { sources, taken: HashMap::default() }
    }

    pub fn main(&self, path: &str, span: Span) -> Fallible<OutputPath> {
        self.check(path, path, span)
    }

    /// `spelled` is the path as the library has it.
    pub fn file(&mut self, path: &str, spelled: &str, span: Span) -> Fallible<OutputPath> {
        let checked = self.check(path, spelled, span)?;
        let path = checked.as_str();
        for end in path.match_indices('/').map(|(at, _)| at).chain([path.len()]) {
            let (own, is_file) = (&path[..end], end == path.len());
            let fault = match self.taken.insert(own.to_lowercase(), (own.to_owned(), is_file)) {
                Some((other, _)) if other != own => {
                    format!("differs only in letter case from `{other}`, which many disks take for the same")
                }
                Some((_, true)) if is_file => "is given twice".to_owned(),
                Some((other, was_file)) if was_file || is_file => {
                    format!("needs `{other}` to be both a file and a folder")
                }
                _ => continue,
            };
            return Err(refusal(path, &fault, span));
        }
        Ok(checked)
    }

    fn check(&self, path: &str, spelled: &str, span: Span) -> Fallible<OutputPath> {
        if let Some(fault) = OutputPath::fault(path) {
            return Err(refusal(path, fault, span));
        }
        let is_spelled = |part: &str| spelled.split('/').any(|own| own == part);
        Ok(OutputPath {
            path: parts(path).collect::<Vec<_>>().join("/"),
            spells_hidden_parts: parts(path).filter(|part| part.starts_with('.')).all(is_spelled),
            origin: Label::new(self.sources, span, String::new()),
        })
    }
}

fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !matches!(*part, "" | "."))
}

fn part_fault(part: &str) -> Option<&'static str> {
    // macOS can pass over these characters in a name, and Windows has a short form of each name.
    let is_invisible =
        |c| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let name = part.replace(is_invisible, "").to_ascii_lowercase();
    Some(match name.as_str() {
        ".git" | "git~1" => "leads into `.git`, which belongs to git",
        ".capy" | "capy~1" => "leads into `.capy`, which belongs to Capy",
        _ if name.contains(['<', '>', ':', '"', '|', '?', '*']) => "has one of `<>:\"|?*`, which Windows cannot hold",
        _ if name.ends_with(['.', ' ']) => "has a part that ends in a dot or a space, which Windows cannot hold",
        _ if is_windows_device(&name) => "has a name that Windows keeps for a device, such as `aux`, `con` or `nul`",
        _ => return None,
    })
}

/// An extension makes no difference: `aux.py` is the device too.
fn is_windows_device(lower_case: &str) -> bool {
    let stem = lower_case.split('.').next().unwrap_or_default().trim_end_matches(' ');
    let port = stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt"));
    matches!(stem, "con" | "prn" | "aux" | "nul" | "conin$" | "conout$")
        || port.is_some_and(|number| matches!(number.parse(), Ok('1'..='9' | '¹' | '²' | '³')))
}

fn refusal(path: &str, fault: &str, span: Span) -> Problem {
    Problem::new(Code::Path, format!("the output path `{}` {fault}", clip(path, 300))).at(span)
}
