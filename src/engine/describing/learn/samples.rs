//! Reads a file into plain data, without its secrets.

use serde_json::Value as Json;

use super::secrets;
use crate::engine::ground::data::path::Step;
use crate::engine::ground::data::{self, Format};
use crate::engine::ground::diagnostic::{Code, Diagnostic, Error, Fallible, Problem, Problems, quoted};
use crate::engine::ground::limits::{Budget, Limits, descend};
use crate::engine::ground::source::{Source, Sources};
use crate::engine::ground::value::{Number, Value};
use crate::engine::reading::program::extension_of;

pub(super) struct Sample<'s> {
    pub source: &'s Source<'s>,
    pub documents: Vec<Json>,
    /// The comment lines above all its data.
    pub heading: Vec<String>,
    /// Its other comments, each after the keys that lead to its subject, with a `/` before each key.
    pub comments: Vec<(String, String)>,
    pub secrets: usize,
}

impl<'s> Sample<'s> {
    pub fn read(source: &'s Source<'s>, limits: Limits) -> Result<Self, Error> {
        let (mut sources, mut problems) = (Sources::default(), Problems::new(1));
        sources.add(source.clone());
        let sample = problems.accept(Self::parse(source, &sources, limits));
        let is_data = matches!(Format::of_extension(extension_of(source.name())), Some(Format::Yaml | Format::Json));
        match (sample, problems.finish(&sources)) {
            (Some(sample), _) => Ok(sample),
            (None, Err(error)) if is_data => Err(error),
            _ => {
                let error = Diagnostic::error(Code::Syntax, format!("{} is not YAML or JSON", quoted(source.name())));
                let help = "for other text, an agent can write the library with the author skill: see `capy skills`";
                Err(error.with_help(help).into())
            }
        }
    }

    fn parse(source: &'s Source<'s>, sources: &Sources<'_>, limits: Limits) -> Fallible<Self> {
        limits.check_script(source.text().len())?;
        sources.check_line_ends(0)?;
        let budget = Budget::new(limits, None, None);
        let stream = data::read_file(source.text(), 0, &budget)?;
        let documents = stream.documents.iter().filter(|document| !matches!(document, Value::Nil));
        let mut documents = documents.map(|document| plain(document, 0, &budget)).collect::<Fallible<Vec<_>>>()?;
        if documents.is_empty() || !documents.iter().all(|document| document.is_object() || document.is_array()) {
            return Err(Problem::new(Code::Syntax, format!("{} holds no map or list", quoted(source.name()))));
        }
        let found = secrets::remove(&mut documents);
        let mut sample = Self { source, documents, heading: Vec::new(), comments: Vec::new(), secrets: found.len() };
        for comment in &stream.comments {
            let text = sources.text(comment.span).trim_end().to_owned();
            match &comment.subject {
                _ if secrets::is_in_text(&text) || secrets::is_repeated(&text, &found) => sample.secrets += 1,
                Some((0, _)) if comment.is_heading => sample.heading.push(text),
                subject => {
                    let steps = subject.iter().flat_map(|(_, steps)| steps);
                    let keys =
                        steps.filter_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None });
                    sample.comments.push((keys.flat_map(|key| ["/", key]).collect(), text));
                }
            }
        }
        Ok(sample)
    }

    /// The file itself, unless it has secrets: then only its data, with stand-ins.
    pub fn without_secrets(&self) -> Source<'s> {
        if self.secrets == 0 {
            return Source::new(self.source.name(), self.source.text());
        }
        let documents: Vec<_> = self.documents.iter().map(|document| format!("{document:#}\n")).collect();
        Source::new(self.source.name(), documents.join("---\n"))
    }
}

fn plain(value: &Value<'_>, depth: usize, budget: &Budget<'_>) -> Fallible<Json> {
    // Aliases can make data far larger than its text.
    budget.step()?;
    budget.keep(size_of::<Json>())?;
    let inner = |value| descend(depth, || plain(value, depth + 1, budget));
    Ok(match value {
        Value::Bool(truth) => Json::from(*truth),
        Value::Text(text) => budget.keep(text.as_str().len()).map(|()| Json::from(text.as_str()))?,
        Value::List(list) => Json::Array(list.iter().map(inner).collect::<Fallible<_>>()?),
        Value::Map(map) => {
            let entries = map.in_order().map(|(key, field)| Ok((key.as_str().to_owned(), inner(&field.value)?)));
            Json::Object(entries.collect::<Fallible<_>>()?)
        }
        other => match other.number() {
            Some(Number::Int(number)) => Json::from(number),
            Some(Number::Float(number)) => Json::from(number),
            None => Json::Null,
        },
    })
}
