//! Expressions of a library, laid out on as many lines as they need.

use serde_json::Value as Json;

/// An expression that would pass this column takes a line for each item.
const WIDTH: usize = 110;

#[derive(Default)]
pub(super) struct Snippet {
    head: String,
    items: Vec<Snippet>,
    tail: String,
    /// The lines above it.
    pub comments: Vec<String>,
}

impl Snippet {
    pub fn atom(text: impl Into<String>) -> Self {
        Self { head: text.into(), ..Self::default() }
    }

    pub fn group(head: &str, items: impl IntoIterator<Item = Self>, tail: &str) -> Self {
        Self { head: head.to_owned(), items: items.into_iter().collect(), tail: tail.to_owned(), ..Self::default() }
    }

    pub fn between(self, before: &str, after: &str) -> Self {
        Self { head: format!("{before}{}", self.head), tail: self.tail + after, ..self }
    }

    pub fn of_value(value: &Json) -> Self {
        match value {
            Json::String(text) => Self::of_text(text, string),
            Json::Array(items) => Self::group("[", items.iter().map(Self::of_value), "]"),
            Json::Object(map) => {
                let entry = |(name, inner): (&String, _)| Self::of_value(inner).between(&(key(name) + ": "), "");
                Self::group("{", map.iter().map(entry), "}")
            }
            // A library's numbers have no exponent.
            Json::Number(number) if let (true, Some(float)) = (number.is_f64(), number.as_f64()) => {
                Self::atom(if float.fract() == 0.0 { format!("{float:.1}") } else { float.to_string() })
            }
            other => Self::atom(other.to_string()),
        }
    }

    /// A text of several lines has a string for each.
    pub fn of_text(text: &str, spell: impl Fn(&str) -> String) -> Self {
        if !text.trim_end().contains('\n') {
            return Self::atom(spell(text));
        }
        Self::group("(join \"\\n\" [", text.split('\n').map(|line| Self::atom(spell(line))), "])")
    }

    pub fn on_one_line(&self) -> String {
        let items: Vec<_> = self.items.iter().map(Self::on_one_line).collect();
        format!("{}{}{}", self.head, items.join(", "), self.tail)
    }

    fn holds_comments(&self) -> bool {
        self.items.iter().any(|item| !item.comments.is_empty() || item.holds_comments())
    }

    /// Its lines, of which the last is not ended.
    pub fn laid_out(&self, indent: usize) -> String {
        let (margin, line) = (" ".repeat(indent), self.on_one_line());
        let comments: String = self.comments.iter().map(|comment| format!("{margin}{comment}\n")).collect();
        if self.items.is_empty() || (indent + line.len() <= WIDTH && !self.holds_comments()) {
            return format!("{comments}{margin}{line}");
        }
        let items: Vec<_> = self.items.iter().map(|item| item.laid_out(indent + 4)).collect();
        format!("{comments}{margin}{}\n{}\n{margin}{}", self.head.trim_end(), items.join(",\n"), self.tail)
    }
}

pub(super) fn string(text: &str) -> String {
    let escapes = [("\\", "\\\\"), ("\"", "\\\""), ("${", "\\${"), ("\n", "\\n"), ("\r", "\\r"), ("\t", "\\t")];
    format!("\"{}\"", escapes.iter().fold(text.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped)))
}

/// A key of a map literal.
pub(super) fn key(name: &str) -> String {
    let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_name { name.to_owned() } else { string(name) }
}

/// `path`, and then a key.
pub(super) fn step(path: &str, name: &str) -> String {
    let key = key(name);
    if key == name { format!("{path}.{key}") } else { format!("{path}[{key}]") }
}
