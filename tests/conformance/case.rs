//! The conformance cases as data. README.md describes their keys.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::support::{Sandbox, read_tree};

#[derive(Deserialize)]
struct Topic {
    case: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    /// `topic/name`.
    pub name: String,
    pub library: String,
    pub script: String,
    pub files: BTreeMap<String, String>,
    pub flags: Vec<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub output: Option<String>,
    pub outputs: Option<BTreeMap<String, String>>,
    pub error: Option<ExpectedError>,
    #[serde(rename = "differs")]
    _differs: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExpectedError {
    at: Option<String>,
    #[serde(default)]
    mentions: Vec<String>,
}

/// Every case, or those whose name contains the variable `CAPY_CASE`.
pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (file, text) in read_tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance/cases")) {
        let topic: Topic = toml::from_str(&text).unwrap_or_else(|error| panic!("{file}: {error}"));
        let prefix = file.trim_end_matches(".toml");
        cases.extend(topic.case.into_iter().map(|case| Case { name: format!("{prefix}/{}", case.name), ..case }));
    }
    let filter = std::env::var("CAPY_CASE").unwrap_or_default();
    cases.retain(|case| case.name.contains(&filter));
    assert!(!cases.is_empty(), "no case has `{filter}` in its name");
    cases
}

impl Case {
    /// A folder that holds the case's inputs.
    pub fn sandbox(&self) -> Sandbox {
        let sandbox = Sandbox::new().with("lib.capy", &self.library).with("script.capy", &self.script);
        self.files.iter().fold(sandbox, |sandbox, (path, text)| sandbox.with(path, text))
    }

    /// The options of `capy run`.
    pub fn options(&self) -> Vec<&str> {
        let out_dir = self.outputs.iter().flat_map(|_| ["--out-dir", "out"]);
        self.flags.iter().map(String::as_str).chain(out_dir).collect()
    }

    /// Says why a result, which is the main output or the text of an error, is not the expected one.
    pub fn fault(&self, result: Result<String, String>, sandbox: &Sandbox) -> Option<String> {
        match (result, &self.error, &self.outputs) {
            (Err(error), Some(expected), _) => expected.fault(&error).map(|fault| format!("{fault}:\n{error}")),
            (Err(error), None, _) => Some(format!("it failed:\n{error}")),
            (Ok(output), Some(_), _) => Some(format!("it should fail, but gave {output:?}")),
            (Ok(_), None, Some(expected)) => {
                let mut files = sandbox.tree("out");
                files.retain(|path, _| !path.starts_with(".capy/"));
                difference(expected, &files)
            }
            (Ok(output), None, None) => difference(&self.output, &Some(output)),
        }
    }
}

impl ExpectedError {
    fn fault(&self, error: &str) -> Option<String> {
        let points_at =
            |place: &String| error.split(place.as_str()).skip(1).any(|rest| !rest.starts_with(char::is_numeric));
        if let Some(place) = self.at.as_ref().filter(|place| !points_at(place)) {
            return Some(format!("the error does not point at {place}"));
        }
        let missing = self.mentions.iter().find(|word| !error.contains(word.as_str()));
        missing.map(|word| format!("the error does not mention {word:?}"))
    }
}

fn difference<T: PartialEq + std::fmt::Debug>(expected: &T, actual: &T) -> Option<String> {
    (expected != actual).then(|| format!("expected {expected:?}\n     got {actual:?}"))
}
