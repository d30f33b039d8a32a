//! What the name of the file that is chosen for an output means for that output.

use crate::engine::ground::data::compare::{fingerprint, is_same};
use crate::engine::ground::data::{self, Format};
use crate::engine::ground::diagnostic::{Code, Diagnostic, Error, Fallible, Problem, Severity, count, quoted};
use crate::engine::ground::escaping::OutputKind;
use crate::engine::ground::limits::{Budget, Limits};
use crate::engine::ground::output::Output;
use crate::engine::ground::value::{Buffer, Text, Value};
use crate::engine::library::Library;
use crate::engine::reading::program::extension_of;

impl Library {
    /// The main output in the notation that `path` names, if it is a document in another. JSON will do for YAML.
    pub(crate) fn recast(&self, output: &Output, path: &str) -> Result<Option<String>, Error> {
        let documents = &self.program().documents;
        let formats = documents.format.filter(|_| documents.is_used).zip(Format::of_extension(extension_of(path)));
        let (Some(text), Some((own, wanted))) = (&output.main, formats) else { return Ok(None) };
        if own == wanted || (own, wanted) == (Format::Json, Format::Yaml) {
            return Ok(None);
        }
        let budget = Budget::new(*self.limits(), None, None);
        let rewrite = || {
            if own == Format::Toml {
                return Err(Problem::new(Code::Path, "the library writes TOML"));
            }
            let documents = data::read(&Text::output(text), &budget)?.documents;
            let [document] = &documents[..] else {
                let message =
                    format!("the script makes {}, and it can hold only one", count(documents.len(), "document"));
                return Err(Problem::new(Code::Path, message));
            };
            let mut out = Buffer::new(&budget, false);
            wanted.write(document, &mut out).map(|()| Some(out.into_string()))
        };
        rewrite().map_err(|problem| {
            let help = format!("give the file the extension `{}`", format!("{own:?}").to_lowercase());
            let message = format!("cannot write {}: {}", quoted(path), problem.message());
            Diagnostic::error(Code::Path, message).with_help(help).into()
        })
    }

    /// A name such as `page.html` promises an escaping that a library of no known kind does not give.
    pub(crate) fn warning_for_file(&self, path: &str) -> Option<Diagnostic> {
        let program = self.program();
        let escaping = &program.escaping;
        let is_chosen = program.settings.extension.is_some() || escaping.is_off || escaping.is_sealed;
        OutputKind::of_path(path).filter(|kind| kind.is_escaped && !is_chosen && !program.is_classic)?;
        program.outputs(escaping).first().filter(|it| it.block.is_none())?.kind.filter(|kind| !kind.is_escaped)?;
        let message = format!("nothing is escaped in {}: the library names no `extension`", quoted(path));
        let help = "name the kind of output in the library, as in `extension html`, or add `escape none`";
        Some(Diagnostic { severity: Severity::Warning, ..Diagnostic::error(Code::Lint, message).with_help(help) })
    }
}

/// Whether `path` names YAML or JSON, and both texts have the same documents in any order.
pub(crate) fn hold_same_data(path: &str, texts: [&str; 2]) -> bool {
    fn sorted<'a>(text: &'a str, budget: &'a Budget<'a>) -> Fallible<Vec<Value<'a>>> {
        let mut documents = data::read(&Text::output(text), budget)?.documents;
        documents.retain(|document| !matches!(document, Value::Nil));
        documents.sort_by_cached_key(|document| fingerprint(document, budget).ok());
        Ok(documents)
    }
    if !matches!(Format::of_extension(extension_of(path)), Some(Format::Yaml | Format::Json)) {
        return false;
    }
    let budget = Budget::new(Limits::default(), None, None);
    let [Ok(left), Ok(right)] = texts.map(|text| sorted(text, &budget)) else { return false };
    left.len() == right.len() && left.iter().zip(&right).all(|(a, b)| matches!(is_same(a, b, &budget), Ok(true)))
}
