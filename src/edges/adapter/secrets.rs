//! Keeps the values of a server's variables out of the text that the server sends back.

use std::cmp::Reverse;
use std::ffi::OsString;

use serde_json::Value;

/// Shorter values, such as `1` or `on`, are switches, and hiding them would garble ordinary text.
const MIN_SECRET_BYTES: usize = 4;

/// The values to hide, each with the `$NAME` that stands for it.
#[derive(Clone, Default)]
pub(super) struct Secrets {
    /// Longest first, so that a value that contains another is hidden whole.
    values: Vec<(String, String)>,
}

impl Secrets {
    pub fn new(env: &[(String, OsString)]) -> Self {
        let mut values = Vec::new();
        for (name, value) in env {
            let value = value.to_string_lossy();
            // Logs often show a value as JSON, or one line of it at a time.
            let json = Value::from(value.as_ref()).to_string();
            let forms = [value.as_ref(), &json[1..json.len() - 1]].into_iter().chain(value.lines().map(str::trim));
            let forms = forms.filter(|form| form.len() >= MIN_SECRET_BYTES);
            values.extend(forms.map(|form| (form.to_owned(), format!("${name}"))));
        }
        values.sort_by_key(|(value, _)| Reverse(value.len()));
        values.dedup();
        Self { values }
    }

    /// The size in bytes of the longest value.
    pub fn longest(&self) -> usize {
        self.values.first().map_or(0, |(value, _)| value.len())
    }

    pub fn appear_in(&self, text: &str) -> bool {
        self.values.iter().any(|(value, _)| text.contains(value))
    }

    /// `text` with each value replaced by the name of its variable.
    pub fn hide(&self, text: &str) -> String {
        let mut hidden = String::with_capacity(text.len());
        let mut rest = text;
        while let Some(character) = rest.chars().next() {
            let length = match self.values.iter().find(|(value, _)| rest.starts_with(value)) {
                Some((value, name)) => {
                    hidden.push_str(name);
                    value.len()
                }
                None => {
                    hidden.push(character);
                    character.len_utf8()
                }
            };
            rest = &rest[length..];
        }
        hidden
    }

    /// A server's prose made fit to show: no secrets, and no control characters other than line feeds.
    pub fn prose(&self, text: &str) -> String {
        let visible = |character: char| if character.is_control() && character != '\n' { ' ' } else { character };
        let text: String = self.hide(text).chars().map(visible).collect();
        text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim().to_owned()
    }
}
