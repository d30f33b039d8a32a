//! The engine's diagnostics in the protocol's form.

use lsp_types::{self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString};

use super::files::{Files, OpenText};
use crate::{Diagnostic, Error, Label, Severity};

/// The diagnostics of an error, and one more for those that it leaves out.
pub(super) fn of_error(error: &Error) -> Vec<Diagnostic> {
    let mut diagnostics = error.diagnostics().to_vec();
    if let Some(last) = diagnostics.last().filter(|_| error.omitted() > 0) {
        let message =
            format!("{} more error{} not shown", error.omitted(), if error.omitted() == 1 { "" } else { "s" });
        let rest = Diagnostic::error(last.code, message).with_help("`capy lsp --max-errors N` shows more");
        diagnostics.push(Diagnostic { labels: last.labels.first().cloned().into_iter().collect(), ..rest });
    }
    diagnostics
}

/// One that points into another file is shown at the start of this one, and leads there.
pub(super) fn convert(diagnostic: &Diagnostic, buffer: &OpenText, files: &Files) -> lsp::Diagnostic {
    let first = diagnostic.labels.first();
    let own = first.filter(|label| buffer.is(&label.position.file));
    let elsewhere = first.filter(|_| own.is_none()).map(|label| format!("{}: ", label.position)).unwrap_or_default();
    let help = diagnostic.help.as_ref().map(|help| format!("\n{help}")).unwrap_or_default();
    let related = |label: &Label| {
        let message = if label.text.is_empty() { &diagnostic.message } else { &label.text };
        Some(DiagnosticRelatedInformation { location: files.locate(&label.position)?, message: message.clone() })
    };
    let related: Vec<_> = diagnostic.labels.iter().skip(own.iter().len()).filter_map(related).collect();
    let code = serde_json::to_value(diagnostic.code).unwrap_or_default();
    lsp::Diagnostic {
        range: buffer.text.range(own.map_or(0..0, |label| buffer.text.bytes(&label.position))),
        severity: Some(match diagnostic.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
        }),
        code: code.as_str().map(|code| NumberOrString::String(code.to_owned())),
        source: Some("capy".to_owned()),
        message: format!("{elsewhere}{}{help}", diagnostic.message),
        related_information: (!related.is_empty()).then_some(related),
        ..lsp::Diagnostic::default()
    }
}
