//! Says in the language's own words why a line or a hole could not be read.

use pest::Parser;
use pest::error::InputLocation;

use super::words::LineForm;
use super::{Grammar, MAX_NESTING, Pair, Reader, Rule, syntax_error, too_deep};
use crate::engine::ground::diagnostic::pasting_mistake;
use crate::engine::ground::diagnostic::{Problem, quoted};

pub(crate) const STATEMENTS: &[LineForm] = &[
    ("write", "write VALUE"),
    ("template", "template"),
    ("if", "if CONDITION"),
    ("else", "else [if CONDITION]"),
    ("for", "for [KEY,] ITEM in LIST"),
    ("loop", "loop [KEY,] ITEM in LIST"),
    ("let", "let NAME = VALUE"),
    ("set", "set context.KEY VALUE"),
    ("append", "append context.KEY VALUE"),
    ("prepend", "prepend context.KEY VALUE"),
    ("merge", "merge context.KEY MAP"),
    ("delete", "delete context.KEY"),
    ("error", "error MESSAGE [at PLACE]"),
    ("return", "return VALUE"),
    ("collect", "collect NAME VALUE"),
    ("emit", "emit VALUE"),
    ("risk", "risk NAME"),
];

/// How far to look for the end of a bracket. Without a bound, a file of broken lines would take quadratic time.
const BRACKET_LINES: usize = 64;

impl Reader<'_> {
    /// Explains a `broken` line. `form` is what it should look like, if its first word does not tell.
    pub(super) fn explain_line(&self, line: Pair<'_>, form: Option<&str>) -> Problem {
        let (start, text) = (line.as_span().start(), line.as_str());
        let keyword = first_word(text);
        let mut open: Vec<Pair<'_>> = Vec::new();
        let mut hole_in_string = None;
        for part in line.into_inner() {
            let (span, typed) = (self.span(&part), part.as_str());
            match (part.as_rule(), typed) {
                (Rule::unclosed, _) => {
                    let what = if typed.starts_with('`') {
                        "backtick literal is never closed"
                    } else {
                        "string is not closed on its line"
                    };
                    return syntax_error(span, format!("this {what}")).maybe_help(pasting_mistake(text));
                }
                (Rule::plain_string, _) if form.is_none() => {
                    let is_broken = |at: &usize| Grammar::parse(Rule::hole, &typed[*at..typed.len() - 1]).is_err();
                    let mut holes =
                        typed.match_indices("${").map(|(at, _)| at).filter(|&at| !typed[..at].ends_with('\\'));
                    let found = holes.by_ref().take(MAX_NESTING).find(is_broken);
                    hole_in_string =
                        hole_in_string.or(found.map(|at| (part.as_span().start() + at, &typed[at..typed.len() - 1])));
                }
                (Rule::bracket, "(" | "[" | "{") if open.len() == MAX_NESTING => return too_deep(span, "brackets"),
                (Rule::bracket, "(" | "[" | "{") => open.push(part),
                (Rule::bracket, _) => drop(open.pop()),
                _ => {}
            }
        }
        if let Some((at, hole)) = hole_in_string {
            return self.explain_hole(at, hole).help("a hole in a string cannot hold that string's own quote");
        }
        let help = form.map(|form| format!("the form is `{form}`")).or_else(|| form_help(keyword));
        let rest = &self.text[start..];
        let at = if form.is_some() { text.len() } else { failure(Rule::lone_statement, rest) };
        let found = token_at(&rest[at..]);
        let is_on_a_later_line = form.is_none() && at > text.len() && closes_a_bracket(&rest[text.len()..]);
        let problem = match open.first() {
            // Inside brackets, only a string can be cut short by a line break.
            Some(_) if is_on_a_later_line && rest[at..].starts_with('\n') => {
                syntax_error(self.span_of(start + at..start + at), "a string is not closed on this line")
            }
            Some(bracket) if form.is_some() || found.is_empty() || (at >= text.len() && !is_on_a_later_line) => {
                let message = format!("this `{}` is not closed, or what it holds is not a value", bracket.as_str());
                syntax_error(self.span(bracket), message)
            }
            _ if found.is_empty() => {
                syntax_error(self.span_of(start..start + text.len()), format!("{} is incomplete", quoted(text)))
            }
            _ => self.unexpected(start + at, found, &format!("the `{keyword}` line")),
        };
        problem.maybe_help(pasting_mistake(text)).maybe_help(help)
    }

    /// Explains a hole that starts at `start` and can reach no further than `text`.
    pub(super) fn explain_hole(&self, start: usize, text: &str) -> Problem {
        let whole = self.span_of(start..start + text.find('}').map_or(text.len(), |at| at + 1));
        if text.matches(['(', '[']).count() > MAX_NESTING {
            return too_deep(whole, "brackets");
        }
        let at = failure(Rule::lone_hole, text);
        match token_at(&text[at..]) {
            _ if !text.contains('}') => syntax_error(whole, "this hole is not closed on its line"),
            "}" if text[2..at].trim().is_empty() => syntax_error(whole, "this hole is empty"),
            "" => syntax_error(whole, "the expression in this hole is incomplete"),
            found => self.unexpected(start + at, found, "a hole"),
        }
        .help("a hole is `${expression}`; for a literal `${` write `\\${`, or open the template with `template @`")
    }

    fn unexpected(&self, start: usize, found: &str, place: &str) -> Problem {
        let help = match found {
            "&&" | "||" | "!" => Some("the logical operators are `and`, `or` and `not`"),
            "=" => Some("`==` compares, and `set` takes its value with no `=`"),
            "if" => Some("the condition comes first: `if CONDITION: STATEMENT`, or `CONDITION ? A : B` for a value"),
            ":" | "let" | "for" => {
                Some("a `:` takes one statement on the same line, other than `let`, `if` and `for`; a block has no `:`")
            }
            "}" if !place.contains("hole") => {
                Some("in a map, each value has a key and a call needs parentheses: `{name: (upper x)}`")
            }
            "(" => Some("a helper is called as `(upper name)`, not `upper(name)`"),
            _ => None,
        };
        syntax_error(self.span_of(start..start + found.len()), format!("unexpected {} in {place}", quoted(found)))
            .maybe_help(help)
    }
}

/// Whether the next lines, short of an `end`, seem to close a bracket that was open before them.
fn closes_a_bracket(text: &str) -> bool {
    let lines = text.lines().take(BRACKET_LINES).take_while(|line| line.trim() != "end");
    let deepen = |depth: usize, character| match character {
        '(' | '[' | '{' => Some(depth + 1),
        ')' | ']' | '}' => depth.checked_sub(1),
        _ => Some(depth),
    };
    lines.flat_map(str::chars).try_fold(0, deepen).is_none()
}

/// Whether the statement at the start of `text` is sound for so long that only the end of `text` may have broken it.
pub(super) fn reads_to_the_end(text: &str) -> bool {
    failure(Rule::lone_statement, text.trim_start_matches([' ', '\t'])) > text.len() / 2
}

/// The offset of the first token that `rule` cannot get past.
pub(super) fn failure(rule: Rule, text: &str) -> usize {
    let at = match Grammar::parse(rule, text).map_err(|error| error.location) {
        Err(InputLocation::Pos(at) | InputLocation::Span((at, _))) => at,
        Ok(_) => 0,
    };
    text.len() - text[at..].trim_start_matches([' ', '\t']).len()
}

pub(super) fn token_at(text: &str) -> &str {
    let is_operator = |c: char| "=<>!&|".contains(c);
    match text.chars().next() {
        None | Some('\n' | '#') => "",
        Some(first) if is_operator(first) => text.split(|c| !is_operator(c)).next().unwrap_or_default(),
        Some(first) => &text[..first_word(text).len().max(first.len_utf8())],
    }
}

pub(super) fn first_word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

pub(super) fn form_help(keyword: &str) -> Option<String> {
    let (_, form) = STATEMENTS.iter().chain(super::directives::DIRECTIVES).find(|(known, _)| *known == keyword)?;
    Some(format!("the form is `{form}`"))
}
