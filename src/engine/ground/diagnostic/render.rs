//! Turns diagnostics into text, through miette for people and models.

use std::fmt::{self, Display};

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan,
    SpanContents, ThemeCharacters, ThemeStyles,
};

use super::wording::visible;
use super::{Diagnostic, Error, Label, Severity, count};

/// How diagnostics are written out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// With source lines and help.
    Plain,
    /// The same text, with ANSI colours.
    Colour,
    /// One line each: `file:line:column: error: message`.
    Short,
    /// One JSON object a line.
    Json,
}

impl Error {
    /// The whole report, ending in a line break.
    pub fn render(&self, style: Style) -> String {
        let mut parts: Vec<String> = self.diagnostics.iter().map(|diagnostic| diagnostic.render(style)).collect();
        if self.omitted > 0 {
            let message = format!("and {}", count(self.omitted, "more error"));
            parts.push(Diagnostic::error(super::Code::Limit, message).render(style));
        }
        parts.join(if matches!(style, Style::Plain | Style::Colour) { "\n" } else { "" })
    }
}

impl Diagnostic {
    /// The diagnostic as text, ending in a line break.
    pub fn render(&self, style: Style) -> String {
        match style {
            Style::Plain => self.draw(ThemeStyles::none()),
            Style::Colour => self.draw(ThemeStyles::ansi()),
            Style::Short => {
                let place = self.labels.first().map(|label| format!("{}: ", label.position)).unwrap_or_default();
                let severity = if self.severity == Severity::Error { "error" } else { "warning" };
                // With no place to look at, the help may be all that says what to do or what was written.
                let help = self
                    .help
                    .as_ref()
                    .filter(|_| self.labels.is_empty())
                    .map(|help| format!("; {help}"))
                    .unwrap_or_default();
                visible(&format!("{place}{severity}: {}{help}", self.message)).replace('\n', " ") + "\n"
            }
            Style::Json => serde_json::to_string(self).unwrap_or_default() + "\n",
        }
    }

    /// miette draws one source a report, so each label gets its own, and the help follows the last.
    fn draw(&self, styles: ThemeStyles) -> String {
        // ASCII costs a model fewer tokens than box drawing does.
        let characters = ThemeCharacters {
            error: "error:".into(),
            warning: "warning:".into(),
            advice: "note:".into(),
            ..ThemeCharacters::ascii()
        };
        let handler = GraphicalReportHandler::new_themed(GraphicalTheme { characters, styles })
            .with_wrap_lines(false)
            .with_context_lines(0);
        let mut text = String::new();
        let parts = self.labels.len().max(1);
        for index in 0..parts {
            let part = Rendered {
                diagnostic: self,
                label: self.labels.get(index),
                is_first: index == 0,
                is_last: index + 1 == parts,
            };
            // Writing to a string cannot fail, and every span lies within its line.
            handler.render_report(&mut text, &part).ok();
        }
        text.lines().filter(|line| !line.is_empty()).flat_map(|line| [line.trim_end(), "\n"]).collect()
    }
}

#[derive(Debug)]
struct Rendered<'a> {
    diagnostic: &'a Diagnostic,
    label: Option<&'a Label>,
    is_first: bool,
    is_last: bool,
}

impl Display for Rendered<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let remark = self.label.filter(|_| !self.is_first).map(|label| &label.text);
        formatter.write_str(&visible(remark.unwrap_or(&self.diagnostic.message)))
    }
}

impl std::error::Error for Rendered<'_> {}

impl miette::Diagnostic for Rendered<'_> {
    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.diagnostic.severity {
            _ if !self.is_first => miette::Severity::Advice,
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
        })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(visible(self.diagnostic.help.as_ref().filter(|_| self.is_last)?)))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.label?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let label = self.label?;
        let remark = (self.is_first && !label.text.is_empty()).then(|| visible(&label.text));
        Some(Box::new(std::iter::once(LabeledSpan::new_primary_with_span(remark, label.underlined.clone()))))
    }
}

impl SourceCode for Label {
    fn read_span(&self, _: &SourceSpan, _: usize, _: usize) -> Result<Box<dyn SpanContents<'_> + '_>, MietteError> {
        let (name, line) = (visible(&self.position.file), self.source_line.as_bytes());
        let (row, column) = (self.position.line.saturating_sub(1), self.position.column.saturating_sub(1));
        Ok(Box::new(MietteSpanContents::new_named(name, line, (0..line.len()).into(), row, column, 1)))
    }
}
