//! Keeps the secrets among a server's settings out of the text that the server sends back.

use std::cmp::Reverse;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Shorter values, such as `1` or `on`, are switches, and hiding them would garble ordinary text.
const MIN_SECRET_BYTES: usize = 4;

/// Parts of a name that say that its value is a secret.
const SECRET_NAMES: [&str; 11] =
    ["KEY", "TOKEN", "SECRET", "PASS", "PWD", "AUTH", "CRED", "COOKIE", "PRIVATE", "SIGNATURE", "DSN"];
const SWITCHES: [&str; 8] = ["true", "false", "none", "null", "auto", "enabled", "disabled", "default"];

/// Whether a value is a secret, by its name or by its look: `hunter2` is one, and `true` or `us-east-1` a setting.
pub fn is_secret(name: &str, value: &str) -> bool {
    let name = name.to_uppercase().replace("AUTHOR_", "");
    let is_random = |word: &str| {
        let is_mixed = word.contains(|c: char| c.is_ascii_digit()) && word.contains(|c: char| c.is_ascii_alphabetic());
        word.len() >= 20 || (word.len() >= 7 && is_mixed)
    };
    let path = value.split_once('=').filter(|(key, _)| !is_random(key)).map_or(value, |(_, path)| path);
    let is_path = std::path::Path::new(path).is_absolute() || path.starts_with("./") || path.starts_with("~/");
    let has_secret_name = |name: &str| SECRET_NAMES.iter().any(|part| name.contains(part));
    // As in a connection string or a query: `password=...`.
    let sets_secret = |part: &str| part.split_once('=').is_some_and(|(name, _)| has_secret_name(&name.to_uppercase()));
    !SWITCHES.contains(&value.to_lowercase().as_str())
        && (has_secret_name(&name)
            || name.ends_with("_PAT")
            || password(value).is_some()
            || value.split(['?', '&', ';', ' ']).any(sets_secret)
            || (!is_path && value.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)))
}

/// The password in `scheme://user:password@host`.
fn password(url: &str) -> Option<&str> {
    let authority = url.split_once("://")?.1.split('/').next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
}

/// The values to hide, each with the `$NAME` that stands for it.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Longest first, so that a value that contains another is hidden whole.
    values: Vec<(String, String)>,
}

impl Secrets {
    /// Those of the named values that are secrets and not settings.
    pub fn among(settings: impl Iterator<Item = (String, String)>) -> Self {
        let mut values = Vec::new();
        for (name, value) in settings.filter(|(name, value)| is_secret(name, value)) {
            // Logs often show a value as JSON, or only one line of it, its token or its password.
            let json = Value::from(value.as_str()).to_string();
            let token = ["Bearer ", "Basic "].iter().find_map(|scheme| value.strip_prefix(scheme));
            let forms = [value.as_str(), &json[1..json.len() - 1]].into_iter().chain(value.lines().map(str::trim));
            let forms = forms.chain(token).chain(password(&value)).filter(|form| form.len() >= MIN_SECRET_BYTES);
            values.extend(forms.map(|form| (form.to_owned(), format!("${name}"))));
        }
        values.sort_by_key(|(value, _)| Reverse(value.len()));
        values.dedup();
        Self { values }
    }

    /// The size in bytes of the longest value.
    fn longest(&self) -> usize {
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

    /// `item` with the secrets hidden in each of its strings, or `None` if it has none to hide.
    pub fn hide_in<T: Serialize + DeserializeOwned>(&self, item: &T) -> Option<T> {
        fn visit(secrets: &Secrets, value: &mut Value) {
            match value {
                Value::String(text) => *text = secrets.hide(text),
                Value::Array(items) => items.iter_mut().for_each(|item| visit(secrets, item)),
                Value::Object(fields) => fields.values_mut().for_each(|item| visit(secrets, item)),
                _ => {}
            }
        }
        let mut value = serde_json::to_value(item).ok().filter(|value| self.appear_in(&value.to_string()))?;
        visit(self, &mut value);
        serde_json::from_value(value).ok()
    }

    /// How much of `text` can be hidden now. The rest may be the start of a secret that is still to come.
    pub fn settled(&self, text: &str) -> usize {
        let is_unfinished = |&at: &usize| {
            self.values.iter().any(|(value, _)| value.len() > text.len() - at && value.starts_with(&text[at..]))
        };
        let first = text.ceil_char_boundary(text.len().saturating_sub(self.longest()));
        text[first..].char_indices().map(|(at, _)| first + at).find(is_unfinished).unwrap_or(text.len())
    }

    /// A server's prose made fit to show: no secrets, and no control characters other than line feeds.
    pub fn prose(&self, text: &str) -> String {
        let visible = |character: char| if character.is_control() && character != '\n' { ' ' } else { character };
        let text: String = self.hide(text).chars().map(visible).collect();
        text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim().to_owned()
    }
}
