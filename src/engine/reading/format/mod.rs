//! Lays out the text of a library in one fixed way, and changes nothing that it writes.
//!
//! This file places lines; `statement` places the parts of one line.

mod statement;

use pest::Parser;

use crate::engine::ground::diagnostic::Problems;
use crate::engine::ground::limits::Budget;
use crate::engine::ground::source::Sources;
use crate::engine::reading::syntax::{self, Grammar, Margin, Pair, Rule, Unit};
use crate::{Code, Error, Limits, Source};

const INDENT: &str = "    ";
const BLANKS: [char; 2] = [' ', '\t'];

/// The directives whose block ends at a later `end` line.
const OPENERS: &[&str] = &["function", "export", "type", "macro", "risk", "file_template", "comments", "preprocess"];

/// Formats a library. Comments stay, and so does the text of every literal and template.
///
/// It fails on a syntax error. It checks nothing else and reads no import, so it also serves for part of a library.
///
/// ```
/// let tidy = capy::format("function hi\nwrite  1+2\nend")?;
/// assert_eq!(tidy, "function hi\n    write 1 + 2\nend\n");
/// # Ok::<(), capy::Error>(())
/// ```
pub fn format<'a>(library: impl Into<Source<'a>>) -> Result<String, Error> {
    let mut sources = Sources::default();
    let file = sources.add(library.into().or_named("library"));
    let text = sources.get(file).text();
    let mut problems = Problems::new(Limits::default().errors);
    let budget = Budget::new(Limits::COMMAND_LINE, None, None).for_loading();
    let parsed = syntax::parse(file, text, 0..text.len(), Unit::Library, false, &budget, &mut problems);
    problems.accept(parsed);
    problems.finish(&sources)?;

    let lines =
        Grammar::parse(Rule::library, text).map_err(|_| Error::new(Code::Nesting, "brackets are nested too deeply"))?;
    let mut layout =
        Formatter { source: text, text: String::with_capacity(text.len()), read: 0, depth: 0, last: Last::Nothing };
    lines.for_each(|line| layout.place(line));
    // A carriage return that is data must not be read as part of the line break after it.
    Ok(layout.text.replace("\r\n", "\r\r\n"))
}

struct Formatter<'t> {
    source: &'t str,
    /// The result so far, without the break that ends its last line.
    text: String,
    /// Where in the source the last thing placed ends.
    read: usize,
    depth: usize,
    last: Last,
}

/// What the last line was, which decides whether an empty line follows it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    Nothing,
    Opener,
    EndOfDeclaration,
    Other,
}

impl Formatter<'_> {
    fn place(&mut self, line: Pair<'_>) {
        let (start, end) = (line.as_span().start(), line.as_span().end());
        let breaks = self.source[self.read..start].matches('\n').count();
        let is_apart = breaks > 1;
        let keyword = line.as_str().split([' ', '\t', '"']).next().unwrap_or_default();
        match line.as_rule() {
            Rule::EOI if self.last == Last::Nothing => {}
            Rule::EOI => self.text.push('\n'),
            Rule::comment => {
                if breaks == 0 && self.last != Last::Nothing {
                    self.text.push(' ');
                } else {
                    self.start_line(is_apart);
                }
                self.text.push_str(line.as_str().trim_end_matches(BLANKS));
            }
            Rule::end | Rule::words if keyword == "end" => self.close("end"),
            Rule::else_line if !is_short(&line) => {
                self.close("");
                self.statement(line);
                self.open();
            }
            Rule::context => {
                self.start_line(is_apart);
                self.text.push_str("context");
                self.open();
                self.read = start;
                line.into_inner().for_each(|entry| self.place(entry));
            }
            Rule::template => {
                self.start_line(is_apart);
                self.template(line);
            }
            Rule::skipped | Rule::example => {
                self.start_line(is_apart);
                self.text.push_str(line.as_str());
                self.last = Last::EndOfDeclaration;
            }
            rule => {
                let is_declaration = rule == Rule::words && self.depth == 0 && OPENERS.contains(&keyword);
                let opens =
                    (is_declaration || matches!(rule, Rule::if_line | Rule::for_line | Rule::file)) && !is_short(&line);
                self.start_line(is_apart);
                self.statement(line);
                if opens {
                    self.open();
                }
            }
        }
        self.read = end;
    }

    /// Keeps one empty line where the source has any, except at the top of a block, and adds one after a declaration.
    fn start_line(&mut self, is_apart: bool) {
        match self.last {
            Last::Nothing => {}
            Last::EndOfDeclaration => self.text.push_str("\n\n"),
            Last::Other if is_apart => self.text.push_str("\n\n"),
            Last::Other | Last::Opener => self.text.push('\n'),
        }
        indent(&mut self.text, self.depth);
        self.last = Last::Other;
    }

    fn open(&mut self) {
        self.depth += 1;
        self.last = Last::Opener;
    }

    fn close(&mut self, keyword: &str) {
        self.depth = self.depth.saturating_sub(1);
        self.start_line(false);
        self.text.push_str(keyword);
        if self.depth == 0 {
            self.last = Last::EndOfDeclaration;
        }
    }

    fn statement(&mut self, line: Pair<'_>) {
        statement::write(&mut self.text, self.source, self.depth, line);
    }

    /// Swaps the margin of a template for one level of indent. What lies beyond the margin is output, and stays.
    fn template(&mut self, template: Pair<'_>) {
        let margin = Margin::of(&template);
        // Lines of only blanks have no margin to lose, so any indent given to them would be output.
        let depth = if syntax::template_lines(&template).all(|line| syntax::is_blank(line.as_str())) {
            0
        } else {
            self.depth + 1
        };
        self.text.push_str("template");
        for part in template.into_inner() {
            let text = part.as_str();
            match part.as_rule() {
                Rule::comment | Rule::keeps_tabs | Rule::at_sign => {
                    self.text.extend([" ", text.trim_end_matches(BLANKS)])
                }
                Rule::end => {
                    self.start_line(false);
                    self.text.push_str("end");
                }
                _ => {
                    let content = margin.strip(text);
                    self.text.push('\n');
                    indent(&mut self.text, if content.is_empty() { 0 } else { depth });
                    self.text.push_str(content);
                }
            }
        }
    }
}

/// Whether a line that could open a block holds all of it.
fn is_short(line: &Pair<'_>) -> bool {
    let mut parts = line.clone().into_inner();
    match line.as_rule() {
        Rule::words => {
            parts.next().is_some_and(|word| word.as_str() == "type")
                && parts.nth(1).is_some_and(|word| word.as_str() == "=")
        }
        _ => parts
            .next_back()
            .is_some_and(|last| last.as_rule() == Rule::short || (last.as_rule() == Rule::if_line && is_short(&last))),
    }
}

fn indent(text: &mut String, depth: usize) {
    text.extend(std::iter::repeat_n(INDENT, depth));
}
