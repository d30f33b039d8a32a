//! What a library says about its documents.

use std::sync::Arc;

use compact_str::CompactString;
use foldhash::HashMap;

use super::Regex;
use super::body::Body;
use super::schema::Schema;
use crate::engine::ground::data::Format;
use crate::engine::ground::data::path::Step;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::Budget;
use crate::engine::ground::source::Span;
use crate::engine::ground::value::{Key, Value};

#[derive(Default)]
pub(crate) struct Documents {
    /// Whether anything emits.
    pub is_used: bool,
    /// Whether a file block emits the documents. Otherwise each top-level statement does.
    pub is_held: bool,
    /// Of the main output, and of a file whose extension names none.
    pub format: Option<Format>,
    pub schemas: Arc<[SchemaUse]>,
    pub risks: Vec<Risk>,
    pub watches: Vec<Watch>,
    /// The patterns of all watches, with the index of each one's own. Each is filed under the last key that it names.
    pub patterns: HashMap<CompactString, Vec<(PathPattern, usize)>>,
    /// Those that name no key.
    pub open_patterns: Vec<(PathPattern, usize)>,
}

/// The statements that `allow set` gives to scripts.
pub(crate) use crate::engine::reading::syntax::ast::Editor;

/// A schema, and the documents that it is for.
pub(crate) struct SchemaUse {
    pub schema: Schema,
    /// Of its path.
    pub span: Span,
    pub when: Vec<(CompactString, Regex)>,
    pub files: Option<Regex>,
}

impl SchemaUse {
    /// `path` is empty for the main output.
    pub fn covers<'a>(&self, document: &Value<'a>, path: &str, budget: &'a Budget<'a>) -> Fallible<bool> {
        for (key, pattern) in &self.when {
            let value = if let Value::Map(map) = document { map.get(key) } else { None };
            if !pattern.is_match(Key::of(value.unwrap_or(&Value::Nil), budget)?.as_str(), budget)? {
                return Ok(false);
            }
        }
        self.files.as_ref().map_or(Ok(true), |pattern| pattern.is_match(path, budget))
    }
}

pub(crate) struct Risk {
    pub name: CompactString,
    pub description: String,
}

/// One `risk` block. Its first variables are `value`, `key`, `path` and `document`.
pub(crate) struct Watch {
    pub risk: usize,
    pub body: Body,
}

/// Places in a document, such as `jobs.*.steps.*.run` or `**.hostPath`.
pub(crate) struct PathPattern(Vec<CompactString>);

impl PathPattern {
    /// `\.` is a dot in a key, and `.` alone is the whole document.
    pub fn new(typed: &str) -> Self {
        let steps = typed.replace("\\.", "\0");
        Self(steps.split('.').filter(|step| !step.is_empty()).map(|step| step.replace('\0', ".").into()).collect())
    }

    pub fn last_key(&self) -> Option<&CompactString> {
        self.0.iter().rfind(|step| is_key(step))
    }

    /// How many levels below its last key a place can be.
    pub fn reach(&self) -> usize {
        let below = self.0.iter().rev().take_while(|step| !is_key(step));
        below.map(|step| if step == "**" { usize::MAX } else { 1 }).fold(0, usize::saturating_add)
    }

    /// Goes from the end, where most places differ.
    #[inline]
    pub fn matches(&self, steps: &[Step<'_>]) -> bool {
        let (mut wanted, mut left, mut retry) = (&self.0[..], steps, None);
        while let [before @ .., step] = left {
            match wanted {
                [earlier @ .., last] if last == "**" => (wanted, retry) = (earlier, Some((earlier, left.len()))),
                [earlier @ .., last] if last == "*" || is_step(last, step) => (wanted, left) = (earlier, before),
                _ => {
                    let Some((earlier, length)) = retry else { return false };
                    (wanted, left, retry) = (earlier, &steps[..length - 1], Some((earlier, length - 1)));
                }
            }
        }
        wanted.iter().all(|step| step == "**")
    }
}

fn is_key(step: &str) -> bool {
    !step.starts_with('*') && !step.bytes().all(|byte| byte.is_ascii_digit())
}

#[inline]
fn is_step(wanted: &str, step: &Step<'_>) -> bool {
    match step {
        Step::Key(key) => key.as_str() == wanted,
        Step::Index(index) => wanted.parse() == Ok(*index) && !is_key(wanted),
    }
}
