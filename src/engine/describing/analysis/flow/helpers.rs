//! What each helper does to the text that passes through it.

use super::{EMPTY, Graph, Node, NodeId, PLAIN, Rule, Test};
use crate::engine::describing::analysis::chars::Chars;
use crate::engine::describing::analysis::piece::{Effect, Quoting};
use crate::engine::reading::program::body::Expr;

const BLANKS: &str = "                                                                ";
const WORDS: Chars = Chars::LETTERS.with(Chars::DIGITS);
const SEPARATORS: Chars = Chars::of(" -_.");

impl<'p> Graph<'p> {
    pub(super) fn helper(&mut self, name: &'static str, arguments: &[Expr], values: &[NodeId]) -> NodeId {
        if let (Some(effects), &[subject]) = (self.effects(name), values) {
            return effects.into_iter().flatten().fold(subject, |text, effect| self.apply(effect, text));
        }
        match (name, values) {
            ("len" | "byteLen" | "kind" | "stars" | "arg_count" | "os" | "arch", _)
            | ("startsWith" | "endsWith" | "contains" | "regex_match", _)
            | ("add" | "sub" | "mul" | "div" | "mod" | "align" | "percent", _) => PLAIN,
            ("arg" | "env" | "read_file" | "cwd" | "home_dir", _) => self.free_text(name, None),
            ("args", _) => {
                let item = self.free_text(name, None);
                self.list(item)
            }
            ("safe", &[text]) => self.add(Node::Safe(text)),
            ("printed" | "trim", &[text]) => self.reshaped(text),
            ("trimPrefix" | "trimSuffix", &[end, text]) if self.holds_only(end, " \t\n,;") => self.reshaped(text),
            ("trimPrefix" | "trimSuffix", &[_, text]) => self.apply(Effect::CUT, text),
            ("indent", &[_, text]) => {
                let width = if let [Expr::Int(width), _] = arguments { u8::try_from(*width).ok() } else { None };
                let blanks = self.literal(BLANKS.get(..width.map_or(usize::MAX, usize::from)).unwrap_or(BLANKS));
                let text = self.add(Node::Indent(width.unwrap_or_default(), text));
                self.sequence(vec![blanks, text])
            }
            ("replace", &[old, new, text]) if self.is_line_spacing(old) && self.is_line_spacing(new) => {
                self.reshaped(text)
            }
            ("replace", &[old, new, text]) => {
                let between = self.pieces_between(old, text);
                self.joined(between, new)
            }
            ("split", &[text, separator]) => {
                let between = self.pieces_between(separator, text);
                self.list(between)
            }
            ("join", &[separator, list]) => {
                let item = self.item(list);
                let items = self.joined(item, separator);
                self.choice(vec![items, EMPTY])
            }
            ("default", &[first, second]) | ("choose", &[_, first, second]) | ("concat", &[first, second]) => {
                self.choice(vec![first, second])
            }
            ("nonEmpty" | "sort" | "unique" | "reverse", &[list]) => list,
            ("first" | "last", &[list]) => self.step(list, PLAIN),
            ("keys", &[map]) => {
                let key = self.derive(Rule::Keys, map);
                self.list(key)
            }
            ("pluck" | "sortBy" | "lacking" | "having", &[field, list]) | ("where", &[field, _, list]) => {
                let item = self.item(list);
                let value = self.step(item, field);
                let test = match name {
                    "where" => self.literal_text(values[1]).map(Test::Equals),
                    _ => (name == "having").then_some(Test::IsPresent),
                };
                let kept = match self.literal_text(field).zip(test) {
                    Some((field, test)) => self.derive(Rule::Filter(field, test), item),
                    None if name == "pluck" => value,
                    None => item,
                };
                self.list(kept)
            }
            _ => {
                let all = self.choice(values.to_vec());
                self.apply(Effect::Unknown, all)
            }
        }
    }

    /// For a helper that makes one text of one value, what it does first and next.
    fn effects(&self, name: &str) -> Option<[Option<Effect>; 2]> {
        let rewrite = |keep: Chars, add: &str| Effect::Rewrite { keep, add: Chars::of(add).with(Chars::LETTERS) };
        let (first, last) = match name {
            "toJSON" | "toQuoted" | "toPyLit" => (None, Effect::Quote(Quoting::Json)),
            "toJSONIndent" => (Some(Effect::Quote(Quoting::Json)), Effect::Spread),
            "asString" => (Some(Effect::Decode), Effect::Quote(Quoting::Json)),
            "toYAML" => (None, Effect::Quote(Quoting::Yaml)),
            "sqlString" => (None, Effect::Quote(Quoting::SqlString)),
            "sqlIdent" => (None, Effect::Quote(Quoting::SqlIdent)),
            "shellQuote" => (None, Effect::Quote(Quoting::Shell)),
            "csvField" => (None, Effect::Quote(Quoting::Csv)),
            "escapeMarkdown" => (None, Effect::Quote(Quoting::Markdown)),
            "escapeHtml" => (None, Effect::Escape),
            "upper" | "lower" => (None, Effect::Recase),
            "unquote" => (None, Effect::Unquote),
            "decoded" => (None, Effect::Decode),
            "unescape" => (None, Effect::Unescape),
            "urlEncode" => (None, rewrite(WORDS.with(Chars::of("-_.~")), "%0123456789")),
            "kebabCase" => (None, rewrite(WORDS, "-")),
            "snakeCase" if !self.program.is_classic => (None, rewrite(WORDS, "_")),
            "snakeCase" | "pascalCase" | "camelCase" => {
                (Some(Effect::Unquote), rewrite(Chars::ALL.without(SEPARATORS), "_"))
            }
            "dasherize" => (None, rewrite(Chars::ALL, "-")),
            "plural" | "singular" => (None, rewrite(Chars::ALL, "")),
            _ => return None,
        };
        Some([first, Some(last)])
    }

    /// The same text but for blanks and separators, which leave every token whole. It equals no literal any more.
    fn reshaped(&mut self, text: NodeId) -> NodeId {
        self.add(Node::Choice(vec![text]))
    }

    fn holds_only(&self, node: NodeId, allowed: &str) -> bool {
        self.literal_text(node).is_some_and(|text| text.chars().all(|character| allowed.contains(character)))
    }

    fn is_line_spacing(&self, node: NodeId) -> bool {
        self.holds_only(node, " \t\n") && self.literal_text(node).is_some_and(|text| text.contains('\n'))
    }

    fn pieces_between(&mut self, separator: NodeId, text: NodeId) -> NodeId {
        let gone = self.literal_text(separator).filter(|text| text.len() == 1 && *text != "\x7f");
        // One bit stands for every kind of line break, so taking out line feeds does not clear it.
        let gone = gone.map_or(Chars::NONE, Chars::of).without(Chars::of("\n"));
        self.apply(Effect::Rewrite { keep: Chars::ALL.without(gone), add: Chars::NONE }, text)
    }
}
