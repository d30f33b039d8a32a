//! Pairs each line that opens a block with its `end`, and hands every other line to the block that it stands in.

mod doubts;
mod recovery;
mod statements;
mod templates;

use super::ast::{self, Statement, Word};
use super::directives::{self, DIRECTIVES, TYPE_LINES};
use super::explain;
use super::headers::{self, HEADER_LINES};
use super::lines::Lines;
use super::words::{LineForm, Words};
use super::{Margin, Pair, Reader, Rule, Unit, syntax_error, template_lines};
use crate::engine::ground::diagnostic::{Fallible, Problem};
use crate::engine::ground::limits::Budget;
use crate::engine::ground::output::FileMarks;
use crate::engine::ground::source::Span;

/// Past this many the text is no library, and looking for what each line meant would only take time.
const MAX_UNKNOWN_LINES: usize = 500;
/// An open bracket can make a broken line read far ahead, so only so many are passed over.
const MAX_BROKEN_LINES: usize = 24;

pub(super) fn assemble(reader: &mut Reader<'_>, budget: &Budget<'_>) -> Fallible<ast::File> {
    let mut assembler = read_lines(reader, budget)?;
    assembler.abandon_declaration();
    Ok(assembler.file)
}

/// The lines that may come after the reader's text.
pub(super) fn forms_after(reader: &mut Reader<'_>, budget: &Budget<'_>) -> Fallible<Vec<LineForm>> {
    let assembler = read_lines(reader, budget)?;
    let is_in_body = assembler.takes_statements() && assembler.has_statements;
    let words = if is_in_body { &[] } else { assembler.forms() };
    let statements = if assembler.takes_statements() { explain::STATEMENTS } else { &[] };
    Ok(words
        .iter()
        .chain(statements)
        .copied()
        .chain(assembler.declaration.is_some().then_some(("end", "end")))
        .collect())
}

fn read_lines<'r, 't>(reader: &'r mut Reader<'t>, budget: &Budget<'_>) -> Fallible<Assembler<'r, 't>> {
    let mut lines = Lines::new(reader, budget);
    let mut assembler = Assembler {
        first_offset: reader.offset,
        reader,
        file: ast::File::default(),
        declaration: None,
        nested: Vec::new(),
        body: Vec::new(),
        has_statements: false,
        short_block: None,
        comment: (String::new(), 0),
        is_lost: false,
        unknown_lines: 0,
        broken_lines: 0,
        template_lines_tried: 0,
    };
    while let Some(parts) = lines.next(assembler.reader)? {
        for line in parts {
            let may_read_far = matches!(line.as_rule(), Rule::broken | Rule::context);
            if (may_read_far && assembler.broken_lines >= MAX_BROKEN_LINES)
                || assembler.unknown_lines > MAX_UNKNOWN_LINES
            {
                assembler.give_up(&line);
                return Ok(assembler);
            }
            assembler.broken_lines += usize::from(line.as_rule() == Rule::broken);
            if let Err(problem) = assembler.read_line(line) {
                assembler.reader.report(problem);
            }
        }
    }
    Ok(assembler)
}

struct Assembler<'r, 't> {
    reader: &'r mut Reader<'t>,
    /// Where the first line starts in the file.
    first_offset: usize,
    file: ast::File,
    /// The top-level block that is open, and its first line.
    declaration: Option<(Span, TopBlock)>,
    /// The open `if` and `for` blocks, each with the statements that came before it.
    nested: Vec<(Statement, Vec<Statement>)>,
    /// The statements of the innermost open block.
    body: Vec<Statement>,
    has_statements: bool,
    /// The first line of the latest block that a `:` and one statement made.
    short_block: Option<Span>,
    /// The latest run of comment lines, and where the line after it starts in the file.
    comment: (String, usize),
    /// Whether the last line was not understood. What cannot be read after it is likely the same mistake.
    is_lost: bool,
    unknown_lines: usize,
    broken_lines: usize,
    template_lines_tried: usize,
}

enum TopBlock {
    Function(ast::Function),
    Type(ast::Type),
    Macro(ast::Macro),
    Risk(ast::Risk),
    FileTemplate,
    File(ast::FileBlock),
    Comments,
    Preprocess,
}

impl Assembler<'_, '_> {
    fn read_line(&mut self, line: Pair<'_>) -> Fallible<()> {
        let span = self.reader.span(&line);
        match line.as_rule() {
            Rule::comment => {
                self.note_comment(&line);
                Ok(())
            }
            // Otherwise an indented `end` would let a script go on with directives, such as `file` or `escape none`.
            _ if self.reader.unit == Unit::Define
                && self.declaration.is_none()
                && !self.is_first(line.as_span().start()) =>
            {
                let problem = syntax_error(span, "this line stands after the `end` that closes its `define` block");
                self.lose(problem.help("a `define` block holds one function, and only its last `end` is unindented"))
            }
            Rule::words => self.read_words(line.as_span().start(), self.reader.words(line)),
            Rule::broken => self.read_broken(line),
            Rule::short_macro if self.reader.unit == Unit::Library => {
                self.abandon_declaration();
                self.is_lost = false;
                self.read_short_macro(span, line);
                Ok(())
            }
            Rule::short_macro => self.lose(syntax_error(span, "a `define` block holds one function, and no macro")),
            Rule::context | Rule::skipped | Rule::example | Rule::file => {
                self.abandon_declaration();
                self.is_lost = false;
                self.read_top_block(span, line)
            }
            _ if !self.takes_statements() => {
                let keyword = explain::first_word(line.as_str());
                let problem = syntax_error(span, format!("`{keyword}` is a statement and cannot stand here"));
                self.lose(problem.help("statements belong in a `function`, `macro`, `file` or `file_template` block"))
            }
            _ => {
                (self.has_statements, self.is_lost) = (true, false);
                self.read_statement(span, line)
            }
        }
    }

    /// Whether `start`, in the line being read, is the very first byte.
    fn is_first(&self, start: usize) -> bool {
        self.reader.offset + start == self.first_offset
    }

    fn takes_statements(&self) -> bool {
        use TopBlock::{File, FileTemplate, Function, Macro, Risk};
        matches!(self.declaration, Some((_, Function(_) | Macro(_) | Risk(_) | FileTemplate | File(_))))
    }

    /// The lines of words that the open block takes.
    fn forms(&self) -> &'static [LineForm] {
        match &self.declaration {
            None => DIRECTIVES,
            Some((_, TopBlock::Function(_))) => HEADER_LINES,
            Some((_, TopBlock::Type(_))) => TYPE_LINES,
            Some((_, TopBlock::Comments)) => &[("line", "line MARKER")],
            Some((_, TopBlock::Preprocess)) => &[("include", "include DIRECTIVE")],
            Some(_) => &[],
        }
    }

    fn note_comment(&mut self, comment: &Pair<'_>) {
        let (start, text) = (comment.as_span().start(), comment.as_str());
        let before = self.reader.text[..start].trim_end_matches([' ', '\t']);
        let is_alone = before.is_empty() || before.ends_with('\n');
        if self.declaration.is_none() && is_alone && !(self.is_first(start) && text.starts_with("#!")) {
            let mut run = self.comment_above();
            if !run.is_empty() {
                run.push(' ');
            }
            run.push_str(text[1..].trim_matches([' ', '\t']));
            self.comment = (run, self.reader.offset + comment.as_span().end() + 1);
        }
    }

    fn comment_above(&mut self) -> String {
        let (run, next_line) = std::mem::take(&mut self.comment);
        if next_line == self.reader.offset { run } else { String::new() }
    }

    fn read_words(&mut self, start: usize, mut words: Words) -> Fallible<()> {
        let was_lost = std::mem::take(&mut self.is_lost);
        if words.keyword.is("end") {
            words.set_form("end");
            self.is_lost = was_lost;
            self.close(words.span)?;
            return words.finish();
        }
        if words.keyword.is("risk") && self.takes_statements() {
            self.has_statements = true;
            return self.read_risk(words);
        }
        let forms = self.forms();
        if self.reader.unit == Unit::Define && self.is_first(start) {
            words.keyword.text = "function".into();
        }
        let Some(keyword) = words.choose(forms) else {
            return self.read_unknown(start, words, forms, was_lost);
        };
        match &mut self.declaration {
            None => self.read_directive(keyword, &mut words),
            Some((_, TopBlock::Function(function))) => {
                headers::read(keyword, &mut words, function)?;
                let late = || syntax_error(words.span, format!("the header line `{keyword}` stands after a statement"));
                if self.has_statements { Err(late().help("move it above the first statement")) } else { Ok(()) }
            }
            Some((_, TopBlock::Type(declared))) => directives::read_type_line(keyword, &mut words, declared),
            Some((_, block)) => {
                let settings = &mut self.file.settings;
                let is_comments = matches!(block, TopBlock::Comments);
                let list = if is_comments { &mut settings.comment_markers } else { &mut settings.include_directives };
                let word = words.last()?;
                if word.text.is_empty() {
                    return Err(words.malformed(word.span, format!("the word of `{keyword}` is empty")));
                }
                list.push(word);
                Ok(())
            }
        }
    }

    fn read_directive(&mut self, keyword: &'static str, words: &mut Words) -> Fallible<()> {
        let is_exported = keyword == "export";
        let keyword = if is_exported {
            ["function", "type"][usize::from(words.peek(0).is_some_and(|word| word.is("type")))]
        } else {
            keyword
        };
        let mut result = if is_exported { words.expect("function") } else { Ok(()) };
        let mut name = Word::default();
        if matches!(keyword, "function" | "type" | "macro" | "risk") {
            let word = if keyword == "macro" { headers::read_name(words) } else { words.one() };
            result = result.and(word.map(|word| name = word));
        }
        let owner = (keyword, name.text.clone());
        let description = self.comment_above().trim_end().to_owned();
        let declaration = match keyword {
            "function" => {
                let mut function = ast::Function { name, description, is_exported, ..Default::default() };
                result = result.and_then(|()| headers::read_opening(words, &mut function));
                TopBlock::Function(function)
            }
            "type" if words.take("=") => {
                let mut declared = ast::Type { name, description, ..Default::default() };
                let result = result.and(directives::read_short_type(words, &mut declared));
                self.file.types.push(declared);
                return result.map_err(|problem| problem.within(format_args!("in type `{}`", owner.1)));
            }
            "type" => TopBlock::Type(ast::Type { name, description, ..Default::default() }),
            "macro" => {
                let mut parameters = Vec::new();
                while words.peek(0).is_some() {
                    result = result.and(headers::read_name(words).map(|parameter| parameters.push(parameter)));
                }
                TopBlock::Macro(ast::Macro { name, parameters, body: Vec::new() })
            }
            "risk" => {
                TopBlock::Risk(ast::Risk { name, description, patterns: words.rest().collect(), body: Vec::new() })
            }
            "file_template" => TopBlock::FileTemplate,
            "comments" => TopBlock::Comments,
            "preprocess" => TopBlock::Preprocess,
            _ => return directives::read_setting(keyword, words, &mut self.file),
        };
        self.open(words.span, owner, declaration);
        result.and_then(|()| words.finish())
    }

    fn open(&mut self, span: Span, owner: (&'static str, compact_str::CompactString), declaration: TopBlock) {
        self.reader.owner = Some(owner);
        self.declaration = Some((span, declaration));
        self.has_statements = false;
    }

    fn read_top_block(&mut self, span: Span, block: Pair<'_>) -> Fallible<()> {
        let (rule, keyword) = (block.as_rule(), explain::first_word(block.as_str()));
        if rule == Rule::example {
            let margin = Margin::of(&block);
            let text: String = template_lines(&block).flat_map(|line| [margin.strip(line.as_str()), "\n"]).collect();
            self.file.settings.example = Some(Word { text: text.into(), span, quoted: true });
        }
        let mut parts = block.into_inner();
        if rule == Rule::file {
            let Some(path) = parts.next() else { return Ok(()) };
            let typed = path.as_str();
            let name = Word { text: typed.trim_matches('"').into(), span: self.reader.span(&path), quoted: true };
            self.reader.owner = Some(("file", name.text.clone()));
            let (path, mut marks, mut each) = (self.reader.text_with_holes(path), FileMarks::default(), None);
            for part in parts {
                match part.as_str() {
                    "once" => marks.is_starter = true,
                    "executable" => marks.is_executable = true,
                    _ => each = Some(self.reader.visits(part)),
                }
            }
            self.open(
                span,
                ("file", name.text.clone()),
                TopBlock::File(ast::FileBlock { name, path, marks, each, body: Vec::new() }),
            );
            return Ok(());
        }
        for part in parts {
            match part.as_rule() {
                Rule::end => return Ok(()),
                Rule::entry => {
                    let mut pieces = part.into_inner();
                    if let (Some(key), Some(value)) = (pieces.next(), pieces.next()) {
                        self.file.context.push((self.reader.word(&key), self.reader.constant(value, 0)));
                    }
                }
                Rule::broken => {
                    self.broken_lines += 1;
                    let problem = self.reader.explain_line(part, Some("KEY VALUE"));
                    self.reader.report(problem.within("in `context`"));
                }
                _ => {}
            }
        }
        Err(unclosed(span, keyword))
    }

    fn close(&mut self, span: Span) -> Fallible<()> {
        if self.close_nested() {
            return Ok(());
        }
        if self.declaration.is_none() {
            let result = self.lose(syntax_error(span, "this `end` closes nothing"));
            self.is_lost = false;
            return result;
        }
        self.finish_declaration();
        self.is_lost = false;
        Ok(())
    }

    fn finish_declaration(&mut self) {
        while self.close_nested() {}
        self.reader.owner = None;
        let body = std::mem::take(&mut self.body);
        match self.declaration.take() {
            // A declaration with no name has been reported, and there is nothing to file it under.
            Some((_, TopBlock::Function(function))) if function.name.span != Span::default() => {
                self.file.functions.push(ast::Function { body, ..function });
            }
            Some((_, TopBlock::Type(declared))) => self.file.types.push(declared),
            Some((_, TopBlock::Macro(declared))) => self.file.macros.push(ast::Macro { body, ..declared }),
            Some((_, TopBlock::Risk(risk))) => self.file.risks.push(ast::Risk { body, ..risk }),
            Some((_, TopBlock::File(block))) => self.file.files.push(ast::FileBlock { body, ..block }),
            Some((span, TopBlock::FileTemplate)) => self.file.file_templates.push(ast::FileTemplate { span, body }),
            _ => {}
        }
    }
}

fn unclosed(span: Span, keyword: &str) -> Problem {
    syntax_error(span, format!("this `{keyword}` block has no `end`"))
}
