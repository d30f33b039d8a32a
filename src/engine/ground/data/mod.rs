//! Values as documents: reading them from YAML and JSON, and writing them as YAML, JSON and TOML.

pub(crate) mod compare;
pub(crate) mod edit;
mod json;
pub(crate) mod merge;
pub(crate) mod path;
mod read;
pub(crate) mod scalar;
pub(crate) mod script;
mod toml;
pub(crate) mod walk;
mod yaml;

pub(crate) use read::{Comment, read, read_file};

use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::value::{Buffer, Value};

/// A notation for whole documents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Yaml,
    Json,
    Toml,
}

impl Format {
    pub fn of_extension(extension: &str) -> Option<Self> {
        let known = [("yaml", Self::Yaml), ("yml", Self::Yaml), ("json", Self::Json), ("toml", Self::Toml)];
        known.into_iter().find(|(name, _)| extension.eq_ignore_ascii_case(name)).map(|(_, format)| format)
    }

    /// Writes one document, and ends its last line.
    pub fn write(self, document: &Value<'_>, out: &mut Buffer<'_>) -> Fallible<()> {
        document.check_writable(out.budget())?;
        match self {
            Self::Yaml => yaml::write(document, out),
            Self::Json => json::write(document, out),
            Self::Toml => toml::write(document, out),
        }
    }
}
