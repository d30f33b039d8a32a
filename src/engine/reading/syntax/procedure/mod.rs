//! Reads a script of tool calls into a tree. Reading stops at the first line that is not understood.

mod text;

use foldhash::HashSet;
use pest::Parser;
use pest::iterators::Pairs;

pub(crate) use text::{Strings, mask};

use super::ast::{Expr, ExprKind, Loop, Word};
use super::explain::{failure, token_at};
use super::expr::Depth;
use super::{Grammar, MAX_NESTING, Pair, Reader, Rule, Unit, syntax_error, too_deep};
use crate::engine::ground::diagnostic::pasting_mistake;
use crate::engine::ground::diagnostic::{Fallible, Problem, Problems, quoted};
use crate::engine::ground::helpers::Helper;
use crate::engine::ground::source::Span;

/// The name that holds the message of the latest `try`, or nil if its call succeeded.
pub(crate) const FAILED: &str = "failed";

pub(crate) struct Order {
    pub span: Span,
    pub kind: OrderKind,
}

pub(crate) enum OrderKind {
    Call(CallLine),
    Assign(Word, Expr),
    Print(Expr),
    Stop(Option<Expr>),
    Error(Expr),
    Help(String),
    /// An `else` has no condition.
    If(Vec<(Option<Expr>, Vec<Order>)>),
    For(Loop, Vec<Order>),
}

pub(crate) struct CallLine {
    pub keep: Option<Word>,
    pub is_tried: bool,
    pub tool: Word,
    pub arguments: Vec<(Option<Word>, Expr)>,
}

/// `masked` comes from [`mask`], and `names` are those that the script starts with.
pub(crate) fn parse(
    masked: &str,
    is_tool: &dyn Fn(&str) -> bool,
    names: HashSet<String>,
    problems: &mut Problems,
) -> Fallible<Vec<Order>> {
    let mut lines = ProcedureLines { text: masked, at: 0, is_tool, names, problems };
    let orders = lines.block(0)?;
    match lines.keyword(0) {
        "" => Ok(orders),
        closer => Err(syntax_error(lines.ahead(closer.len()), format!("this `{closer}` belongs to no `if` or `for`"))),
    }
}

struct ProcedureLines<'t> {
    text: &'t str,
    at: usize,
    is_tool: &'t dyn Fn(&str) -> bool,
    /// The names that have a value so far, which tell `x = y + 1` from a call of a misspelt tool.
    names: HashSet<String>,
    problems: &'t mut Problems,
}

impl<'t> ProcedureLines<'t> {
    /// Reads up to an `end`, an `else` or the end of the text.
    fn block(&mut self, depth: usize) -> Fallible<Vec<Order>> {
        let mut orders = Vec::new();
        while self.skip_empty_lines() && !matches!(self.keyword(depth), "end" | "else") {
            orders.push(self.order(depth)?);
        }
        Ok(orders)
    }

    fn order(&mut self, depth: usize) -> Fallible<Order> {
        let start = self.at;
        let first_line = self.ahead(self.rest().lines().next().unwrap_or_default().trim_end().len());
        let kind = match self.keyword(depth) {
            "if" | "for" if depth == MAX_NESTING => return Err(too_deep(first_line, "blocks")),
            "if" => return Ok(Order { span: first_line, kind: self.choice(first_line, depth + 1)? }),
            "for" => {
                let head = self.past_keyword().parse(Rule::procedure_loop)?;
                let each = self.read(head, |reader, parts| parts.next().map(|visits| reader.visits(visits)));
                let each = each.ok_or_else(|| syntax_error(first_line, "this `for` is incomplete"))?;
                self.names.extend(each.key.iter().chain([&each.item]).map(|name| name.text.to_string()));
                let (body, is_short) = self.body(depth + 1)?;
                self.close(first_line, is_short, depth + 1)?;
                return Ok(Order { span: first_line, kind: OrderKind::For(each, body) });
            }
            "print" => OrderKind::Print(self.past_keyword().expr(Rule::procedure_value)?),
            "error" => OrderKind::Error(self.past_keyword().expr(Rule::procedure_value)?),
            "stop" if self.past_keyword().is_at_line_end() => OrderKind::Stop(None),
            "stop" => OrderKind::Stop(Some(self.expr(Rule::procedure_value)?)),
            "help" => {
                let topic = self.past_keyword().rest().split(['\n', '#']).next().unwrap_or_default().trim_end();
                self.at += topic.len();
                OrderKind::Help(topic.to_owned())
            }
            "let" => self.past_keyword().call_or_assignment(true, false)?,
            "try" => self.past_keyword().call_or_assignment(false, true)?,
            _ => self.call_or_assignment(false, false)?,
        };
        Ok(Order { span: Span::new(0, start..self.text[..self.at].trim_end().len().max(start)), kind })
    }

    fn choice(&mut self, opener: Span, depth: usize) -> Fallible<OrderKind> {
        let mut condition = Some(self.past_keyword().expr(Rule::procedure_condition)?);
        let mut arms = Vec::new();
        // A block goes on until its `end`. An `if` on one line takes only an `else` that is on one line too.
        loop {
            let (body, is_short) = self.body(depth)?;
            let is_last = condition.is_none();
            arms.push((condition, body));
            let before = self.at;
            if is_last || !self.skip_empty_lines() || self.keyword(depth) != "else" {
                self.close(opener, is_short, depth)?;
                return Ok(OrderKind::If(arms));
            }
            condition = match self.past_keyword().keyword(depth) {
                "if" => Some(self.past_keyword().expr(Rule::procedure_condition)?),
                _ => {
                    self.at += usize::from(self.rest().starts_with(':'));
                    None
                }
            };
            if is_short && self.is_at_line_end() {
                self.at = before;
                return Ok(OrderKind::If(arms));
            }
        }
    }

    /// What follows the head of an `if` or a `for`, and whether it stood on that same line.
    fn body(&mut self, depth: usize) -> Fallible<(Vec<Order>, bool)> {
        if self.is_at_line_end() { Ok((self.block(depth)?, false)) } else { Ok((vec![self.order(depth)?], true)) }
    }

    fn close(&mut self, opener: Span, is_short: bool, depth: usize) -> Fallible<()> {
        if is_short || (self.keyword(depth) == "end" && self.past_keyword().is_at_line_end()) {
            return Ok(());
        }
        Err(syntax_error(opener, "this block has no `end`").help("each `if` and `for` ends with `end` on its own line"))
    }

    fn call_or_assignment(&mut self, is_let: bool, mut is_tried: bool) -> Fallible<OrderKind> {
        let keep = self.assigned_name().map(|name| {
            let name = self.take(name);
            self.at += self.rest().find('=').map_or(0, |at| at + 1);
            self.skip_blanks();
            name
        });
        if keep.is_some() && self.keyword(0) == "try" {
            is_tried = true;
            self.past_keyword();
        }
        let (word, head) = (self.loose_word(), self.name());
        let is_value = match (self.is_tool)(word) {
            true if !self.names.contains(word) => false,
            true => is_let || Grammar::parse(Rule::procedure_arguments, &self.rest()[word.len()..]).is_err(),
            false => {
                let is_word = ["", "true", "false", "null", "not"].contains(&head);
                is_word || self.names.contains(head) || Helper::find(head, false).is_some()
            }
        };
        let kind = match keep.clone() {
            Some(name) if is_value && !is_tried => OrderKind::Assign(name, self.expr(Rule::procedure_value)?),
            None if is_let => return Err(self.unexpected(self.at).help("the form is `let NAME = VALUE`")),
            _ if word.is_empty() => return Err(self.unexpected(self.at)),
            keep => OrderKind::Call(CallLine { keep, is_tried, tool: self.take(word), arguments: self.arguments()? }),
        };
        self.names.extend(keep.map(|name| name.text.to_string()));
        self.names.extend(is_tried.then(|| FAILED.to_owned()));
        Ok(kind)
    }

    fn arguments(&mut self) -> Fallible<Vec<(Option<Word>, Expr)>> {
        let parts = self.parse(Rule::procedure_arguments)?;
        let argument = |reader: &mut Reader<'_>, argument: Pair<'_>| {
            let (span, mut parts) = (reader.span(&argument), argument.into_inner());
            let value = match parts.next_back() {
                Some(word) if word.as_rule() == Rule::loose_word => {
                    Expr { span: reader.span(&word), kind: ExprKind::Name(word.as_str().into()) }
                }
                value => reader.expr_or_invalid(value, span, Depth::default()),
            };
            (parts.next().map(|key| reader.word(&key)), value)
        };
        Ok(self.read(parts, |reader, parts| {
            parts.filter(|part| part.as_rule() == Rule::argument).map(|part| argument(reader, part)).collect()
        }))
    }

    fn expr(&mut self, rule: Rule) -> Fallible<Expr> {
        let (parts, span) = (self.parse(rule)?, self.ahead(0));
        Ok(self.read(parts, |reader, parts| reader.next_expr(parts, span)))
    }

    fn parse(&self, rule: Rule) -> Fallible<Pairs<'t, Rule>> {
        Grammar::parse(rule, self.rest()).map_err(|_| self.unexpected(self.at + failure(rule, self.rest())))
    }

    /// Builds from `parts`, which were parsed here, and moves past them.
    fn read<T>(
        &mut self,
        mut parts: Pairs<'t, Rule>,
        build: impl FnOnce(&mut Reader<'_>, &mut Pairs<'t, Rule>) -> T,
    ) -> T {
        let (text, offset) = (self.rest(), self.at);
        self.at += parts.clone().next_back().map_or(0, |last| last.as_span().end());
        build(&mut reader(text, offset, self.problems), &mut parts)
    }

    fn unexpected(&self, at: usize) -> Problem {
        let line = &self.text[self.text[..at].rfind('\n').map_or(0, |end| end + 1)..];
        let mut pieces = Grammar::parse(Rule::broken, self.rest()).into_iter().flat_map(Pairs::flatten);
        let found = token_at(&self.text[at..]);
        let problem = match pieces.find(|piece| piece.as_rule() == Rule::unclosed) {
            Some(string) => {
                let start = self.at + string.as_span().start();
                syntax_error(Span::new(0, start..start + 1), "this string is not closed")
                    .help("only a `backtick string` may span lines")
            }
            None if found.is_empty() => syntax_error(Span::new(0, at..at), "the line ends too early"),
            None => syntax_error(Span::new(0, at..at + found.len()), format!("unexpected {}", quoted(found))).help(
                match found {
                    "&&" | "||" | "!" => "the logical operators are `and`, `or` and `not`",
                    "(" | "," | "=" => "a call is `TOOL VALUE key=VALUE`, a helper `(len x)`, and a comparison `==`",
                    _ => "text needs quotes, an expression in a call needs parentheses, and \"${x} ${y}\" joins values",
                },
            ),
        };
        problem.maybe_help(pasting_mistake(line))
    }

    /// The word of the language that comes next, if any. A tool of that name wins, and `print_` is always the word.
    fn keyword(&mut self, depth: usize) -> &'t str {
        self.skip_blanks();
        let (word, name) = (self.loose_word(), self.name());
        let is_closer = depth > 0 && matches!(self.rest().lines().next().map(str::trim_end), Some("end" | "else"));
        let is_other = self.assigned_name().is_some() || (!is_closer && (self.is_tool)(word));
        if is_other || (word != name && !word.starts_with("else:")) { "" } else { name.trim_end_matches('_') }
    }

    fn past_keyword(&mut self) -> &mut Self {
        self.at += self.name().len();
        self.skip_blanks();
        self
    }

    fn assigned_name(&self) -> Option<&'t str> {
        let name = Some(self.name()).filter(|name| !name.is_empty())?;
        let after = self.rest()[name.len()..].trim_start_matches([' ', '\t']).strip_prefix('=')?;
        (!after.starts_with('=')).then_some(name)
    }

    fn name(&self) -> &'t str {
        let name = self.word_with(|character| character == '_');
        if name.starts_with(|first: char| first.is_ascii_digit()) { "" } else { name }
    }

    fn loose_word(&self) -> &'t str {
        self.word_with(|character| "_-./:$@".contains(character))
    }

    fn word_with(&self, is_part: fn(char) -> bool) -> &'t str {
        self.rest().split(|character: char| !character.is_alphanumeric() && !is_part(character)).next().unwrap_or("")
    }

    fn take(&mut self, word: &str) -> Word {
        let span = self.ahead(word.len());
        self.at += word.len();
        Word { text: word.into(), span, quoted: false }
    }

    /// Whether there is another statement.
    fn skip_empty_lines(&mut self) -> bool {
        while self.is_at_line_end() && !self.rest().is_empty() {
            self.at += self.rest().find('\n').map_or(self.rest().len(), |end| end + 1);
        }
        !self.rest().is_empty()
    }

    fn is_at_line_end(&mut self) -> bool {
        self.skip_blanks();
        self.rest().is_empty() || self.rest().starts_with(['\n', '#'])
    }

    fn skip_blanks(&mut self) {
        self.at = self.text.len() - self.rest().trim_start_matches([' ', '\t']).len();
    }

    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn ahead(&self, bytes: usize) -> Span {
        Span::new(0, self.at..self.at + bytes)
    }
}

fn reader<'t>(text: &'t str, offset: usize, problems: &'t mut Problems) -> Reader<'t> {
    Reader { file: 0, offset, text, unit: Unit::Library, classic: false, owner: None, problems }
}
