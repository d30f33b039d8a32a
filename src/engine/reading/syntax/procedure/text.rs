//! The strings of a script of calls. They often carry code, so only a hole that starts with a known name is one.
//!
//! The grammar never sees their holes. Each string is read again once the names around it are known.

use pest::Parser;

use super::reader;
use crate::engine::ground::diagnostic::{Code, Problem, Problems, quoted};
use crate::engine::ground::helpers::Helper;
use crate::engine::ground::lexical::escapes::escape;
use crate::engine::ground::source::Span;
use crate::engine::reading::syntax::ast::{Expr, ExprKind, Part};
use crate::engine::reading::syntax::text::{assemble, push_text};
use crate::engine::reading::syntax::{Grammar, Pair, Rule, syntax_error};

const LONGEST_HOLE: usize = 1000;

/// `text` with no `${`, and with every offset kept. The quotes inside a hole go too, so that they end no string.
pub(crate) fn mask(text: &str) -> String {
    let mut masked = text.replace("${", "$_");
    for (start, _) in text.match_indices("${") {
        let rest = near(&text[start..]);
        let has_quote = rest.split('}').next().is_some_and(|inside| inside.contains(['"', '\'']));
        if has_quote && rest[2..].starts_with(|first: char| first.is_alphabetic() || "([".contains(first)) {
            let length = hole(rest).map_or(0, |hole| hole.as_str().len());
            masked.replace_range(start..start + length, &"_".repeat(length));
        }
    }
    masked
}

fn near(text: &str) -> &str {
    text[..text.floor_char_boundary(LONGEST_HOLE)].split('\n').next().unwrap_or_default()
}

fn hole(text: &str) -> Option<Pair<'_>> {
    Grammar::parse(Rule::hole, text).ok()?.next()
}

#[derive(Clone, Copy)]
pub(crate) struct Strings<'t> {
    pub text: &'t str,
    pub masked: &'t str,
}

impl Strings<'_> {
    /// What the string at `span` stands for. `None` if there is a bare key there, and no string.
    /// `meant` gives the name of which a word is a misspelling.
    pub fn read(
        self,
        span: Span,
        is_name: &dyn Fn(&str) -> bool,
        meant: &dyn Fn(&str) -> Option<String>,
        problems: &mut Problems,
    ) -> Option<ExprKind> {
        let mut bytes = span.bytes();
        if self.text[bytes.clone()].starts_with('(') {
            let is_string = |pair: &Pair<'_>| matches!(pair.as_rule(), Rule::string | Rule::backtick);
            let string = Grammar::parse(Rule::group, &self.masked[bytes.clone()]).ok()?.flatten().find(is_string)?;
            bytes = bytes.start + string.as_span().start()..bytes.start + string.as_span().end();
        }
        self.text[bytes.clone()].starts_with(['"', '\'', '`']).then_some(())?;
        let (mut parts, mut at, end) = (Vec::new(), bytes.start + 1, bytes.end - 1);
        while let Some(plain) = self.text[at..end].find(['\\', '$']) {
            push_text(&mut parts, &self.text[at..at + plain]);
            at += plain;
            let rest = &self.text[at..end];
            at += if let Some(after) = rest.strip_prefix('\\') {
                let meaning = escape(after).or(after.starts_with("${").then_some(('$', 1)));
                let (character, length) = meaning.unwrap_or_else(|| {
                    let typed = &rest[..rest.ceil_char_boundary(2)];
                    let help =
                        r#"write a backslash as \\; the other escapes are \n \t \r \" \${ \xHH \uHHHH and \UHHHHHHHH"#;
                    let message = format!("{} is not an escape, or lacks its hex digits", quoted(typed));
                    problems.push(syntax_error(Span::new(0, at..at + typed.len()), message).help(help));
                    ('\\', 0)
                });
                push_text(&mut parts, character.encode_utf8(&mut [0; 4]));
                1 + length
            } else if rest.starts_with("${") && subjects(near(rest)).into_iter().any(is_name) {
                read_hole(near(rest), at, &mut parts, problems)
            } else {
                if rest.starts_with("${") {
                    report_slip(near(rest), at, meant, problems);
                }
                push_text(&mut parts, "$");
                1
            };
        }
        push_text(&mut parts, &self.text[at..end]);
        Some(assemble(span, parts).kind)
    }
}

/// The words that make a hole of it if one is a name: its first, as in `${x.id}`, or one that a helper is given, as in
/// `${len x}`.
fn subjects(text: &str) -> Vec<&str> {
    let inside = text[2..].trim_start_matches([' ', '(', '[']);
    let first = inside.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    let parts = is_given(first).then(|| hole(text)).flatten().into_iter().flat_map(|hole| hole.into_inner().flatten());
    let heads = parts.filter(|part| part.as_rule() == Rule::path).filter_map(|path| path.into_inner().next());
    std::iter::once(first).chain(heads.map(|head| head.as_str())).collect()
}

fn is_given(word: &str) -> bool {
    matches!(word, "not" | "for") || Helper::find(word, false).is_some()
}

/// Refuses text that would be a hole but for a misspelt name, which would otherwise go to a tool as it is.
fn report_slip(text: &str, offset: usize, meant: &dyn Fn(&str) -> Option<String>, problems: &mut Problems) {
    let slip = subjects(text).into_iter().filter(|word| !is_given(word)).find_map(|word| Some((word, meant(word)?)));
    let Some(((typed, name), hole)) = slip.and_then(|slip| Some((slip, hole(text)?))) else { return };
    let span = Span::new(0, offset..offset + hole.as_str().len());
    let problem = Problem::new(Code::Reference, format!("{} has no value here", quoted(typed))).at(span);
    problems.push(problem.help(format!(r"did you mean `{name}`? To send it as text, write `\${{`")));
}

/// Adds the hole at the start of `text`, and gives its length.
fn read_hole(text: &str, offset: usize, parts: &mut Vec<Part>, problems: &mut Problems) -> usize {
    let Some(hole) = hole(text) else {
        let span = Span::new(0, offset..offset + text.find('}').map_or(text.len(), |at| at + 1));
        let problem = syntax_error(span, "this hole starts with one of the script's names, but is no expression");
        problems.push(problem.help(r"write `\${` to send it as text; quotes inside a hole take no backslash"));
        return 2;
    };
    let (length, mut reader) = (hole.as_str().len(), reader(text, offset, problems));
    let span = reader.span(&hole);
    let expr: Expr = reader.next_expr(&mut hole.into_inner(), span);
    parts.push(Part::Hole { span, expr, is_continued: false });
    length
}
