//! What is done to a script's raw text before it is matched: includes are expanded and `define` blocks taken out.

use std::ops::Range;
use std::path::PathBuf;

use foldhash::HashMap;

use crate::engine::ground::diagnostic::{Code, Fallible, Problem, Problems, quoted};
use crate::engine::ground::host::{Host, read_in_workspace};
use crate::engine::ground::lexical::lexer::{Comments, is_word, leading_blanks};
use crate::engine::ground::limits::Budget;
use crate::engine::ground::source::{FileId, Source, Sources, Span};
use crate::engine::reading::syntax::{MAX_NESTING, define_length};

/// What one stretch of expanded text costs to remember, beyond its bytes.
const ORIGIN_BYTES: usize = 24;

/// The length of a first line that reads as empty.
pub(crate) fn shebang_length(text: &str) -> usize {
    if text.starts_with("#!") { text.find('\n').unwrap_or(text.len()) } else { 0 }
}

pub(crate) struct Includer<'i, 'a> {
    pub directives: &'i [String],
    pub comments: &'i Comments,
    pub host: &'i dyn Host,
    pub budget: &'i Budget<'i>,
    pub sources: &'i mut Sources<'a>,
    pub problems: &'i mut Problems,
}

/// An include line: its bytes without the line break, and those of its path.
struct IncludeLine {
    line: Range<usize>,
    path: Range<usize>,
}

struct Included {
    text: Source<'static>,
    /// The bytes of every file as often as it is included, and of what the expansion adds.
    size: usize,
    open: Vec<FileId>,
    by_request: HashMap<(FileId, String), FileId>,
    by_path: HashMap<PathBuf, FileId>,
}

impl Includer<'_, '_> {
    /// The text to read in place of `script`, which is `script` itself if it includes nothing.
    pub fn expand(&mut self, script: FileId) -> Fallible<FileId> {
        if self.directives.is_empty() || self.next_include(script, 0).is_none() {
            return Ok(script);
        }
        let by_path = self.sources.get(script).path().map(|path| (path.to_owned(), script)).into_iter().collect();
        let (text, by_request) = (Source::exact("", ""), HashMap::default());
        let mut expansion = Included { text, size: 0, open: Vec::new(), by_request, by_path };
        self.expand_file(script, "", &mut expansion)?;
        Ok(self.sources.add(expansion.text))
    }

    fn expand_file(&mut self, file: FileId, indent: &str, expansion: &mut Included) -> Fallible<()> {
        let text = self.sources.get(file).text();
        let (mut at, length) = (shebang_length(text), text.len());
        expansion.open.push(file);
        while let Some(IncludeLine { line, path }) = self.next_include(file, at) {
            let span = Span::new(file, line.clone());
            self.copy(Span::new(file, at..line.start), indent, expansion)?;
            let typed = self.sources.text(span);
            let indent = format!("{indent}{}", &typed[..leading_blanks(typed)]);
            self.charge(line.len() + indent.len(), expansion).map_err(|problem| problem.at(span))?;
            match self.open(Span::new(file, path), expansion) {
                Ok(included) => {
                    self.expand_file(included, &indent, expansion).map_err(|problem| problem.or_at(span))?
                }
                Err(problem) => self.problems.push(problem.at(span)),
            }
            if !expansion.text.text().is_empty() && !expansion.text.text().ends_with('\n') {
                expansion.text.append("\n");
            }
            at = length.min(line.end + 1);
        }
        expansion.open.pop();
        self.copy(Span::new(file, at..length), indent, expansion)
    }

    fn open(&mut self, path: Span, expansion: &mut Included) -> Fallible<FileId> {
        let request = (path.file, self.sources.text(path).to_owned());
        let file = match expansion.by_request.get(&request) {
            Some(&file) => file,
            None => {
                let source = read_in_workspace(
                    self.host,
                    self.sources.get(path.file),
                    &request.1,
                    self.budget.limits().script_bytes,
                )?;
                let resolved = source.path().map(PathBuf::from).unwrap_or_default();
                let file = *expansion.by_path.entry(resolved).or_insert_with(|| self.sources.add(source));
                expansion.by_request.insert(request.clone(), file);
                file
            }
        };
        self.sources.check_line_ends(file)?;
        if expansion.open.contains(&file) {
            return Err(Problem::new(Code::Import, format!("`{}` includes itself", request.1)));
        }
        if expansion.open.len() > MAX_NESTING {
            return Err(Problem::new(Code::Nesting, format!("includes are nested more than {MAX_NESTING} deep")));
        }
        Ok(file)
    }

    fn copy(&self, span: Span, indent: &str, expansion: &mut Included) -> Fallible<()> {
        let mut offset = span.bytes().start;
        for stretch in self.sources.text(span).split_inclusive(|c| c == '\n' && !indent.is_empty()) {
            let is_all_blanks = matches!(&stretch[leading_blanks(stretch)..], "" | "\n");
            self.charge(indent.len() + stretch.len(), expansion)?;
            expansion.text.append(if is_all_blanks { "" } else { indent });
            expansion.text.append_from(stretch, span.file, offset);
            offset += stretch.len();
        }
        Ok(())
    }

    fn charge(&self, bytes: usize, expansion: &mut Included) -> Fallible<()> {
        expansion.size += bytes.max(ORIGIN_BYTES);
        self.budget.spend_on_bytes(bytes);
        self.budget.step().and_then(|()| self.budget.limits().check_script(expansion.size))
    }

    fn next_include(&self, file: FileId, from: usize) -> Option<IncludeLine> {
        lines(self.sources.get(file).text(), from).find_map(|(start, line)| {
            let typed = &line[leading_blanks(line)..];
            self.directives.iter().find_map(|directive| {
                let argument =
                    typed.strip_prefix(directive.as_str())?.trim_start_matches([' ', '\t']).strip_prefix('"')?;
                let (path, after) = argument.split_once('"')?;
                let after = &after[leading_blanks(after)..];
                let (end, path_start) = (start + line.len(), start + line.len() - argument.len());
                let is_whole = after.is_empty() || after.starts_with('#') || self.comments.start(after.as_bytes());
                is_whole.then(|| IncludeLine { line: start..end, path: path_start..path_start + path.len() })
            })
        })
    }
}

/// The lines of `text` from `from` on, each with its offset.
fn lines(text: &str, from: usize) -> impl Iterator<Item = (usize, &str)> {
    text[from..].split('\n').scan(from, |next, line| Some((std::mem::replace(next, *next + line.len() + 1), line)))
}

/// Finds the `define` blocks of `script`, and gives the text in which their lines are empty.
pub(crate) fn take_defines(script: FileId, sources: &mut Sources<'_>, problems: &mut Problems) -> (FileId, Vec<Span>) {
    let text = sources.get(script).text();
    let is_define = |line: &str| line.split([' ', '\t', '#']).next() == Some("define");
    let (mut rest, mut blocks, mut at) = (Source::exact("", ""), Vec::new(), 0);
    while let Some((start, line)) = lines(text, at).find(|(_, line)| is_define(line)) {
        let header = Span::new(script, start..start + line.len());
        let name = line["define".len()..].split('#').next().unwrap_or_default().trim_matches([' ', '\t']);
        let length = define_length(&text[start..]);
        let end = length.map_or(text.len(), |length| {
            lines(text, start + length).next().map_or(text.len(), |(at, rest)| at + rest.len())
        });
        if !is_word(name) {
            problems
                .push(Problem::new(Code::Syntax, "`define` needs exactly one word, the function's name").at(header));
        } else if length.is_none() {
            problems.push(
                Problem::new(Code::Syntax, format!("`define` {} has no unindented `end`", quoted(name))).at(header),
            );
        } else {
            blocks.push(Span::new(script, start..end));
        }
        rest.append_from(&text[at..start], script, at);
        rest.append(&"\n".repeat(text[start..end].matches('\n').count()));
        at = end;
    }
    if at == 0 {
        return (script, blocks);
    }
    rest.append_from(&text[at..], script, at);
    (sources.add(rest), blocks)
}
