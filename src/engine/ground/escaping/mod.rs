//! Keeps script text as text in the language of the output.
//!
//! A finished output knows which of its characters a script wrote. `scanner` reads the rest by the tables in `syntax`,
//! and for each such piece `landing` decides how it is written where it stands, or refuses it. What is read is the
//! output as it will be written, so nothing is assumed of how the library put it together.

mod draft;
mod kinds;
mod landing;
mod literal;
mod piece;
mod quoting;
mod scanner;
mod syntax;
mod yaml;

pub(crate) use kinds::{OutputKind, PATH, UNKNOWN};
pub(crate) use syntax::data::UNKNOWN_QUOTES;

use crate::engine::ground::diagnostic::{Code, Fallible, Problem, quoted};
use crate::engine::ground::source::Span;
use crate::engine::ground::value::{Buffer, Offset};
use draft::Rewrite;
use landing::{Landing, Objection, Replacement, Spot};
use piece::Piece;
use scanner::Scanner;

/// How one output is judged.
#[derive(Clone, Copy)]
pub(crate) struct Judge<'j> {
    pub kind: &'static OutputKind,
    /// Whether text that needs escaping is refused instead, as in a `sealed` library with `escape none`.
    pub only_checks: bool,
    /// Where in the script a piece came from.
    pub locate: &'j dyn Fn(Offset) -> Span,
}

/// A piece that went in as code.
pub(crate) struct Opening {
    pub origin: Offset,
    pub place: &'static str,
    /// Whether the place is a program's code, as opposed to data, markup or a command.
    pub is_program: bool,
}

impl Judge<'_> {
    /// The final text of an output.
    pub fn settle(self, output: Buffer<'_>) -> Fallible<String> {
        let changed = if output.runs().is_empty() { None } else { self.read(&output, None)? };
        Ok(changed.unwrap_or_else(|| output.into_string()))
    }

    /// Where code gets in, whatever else would be refused.
    pub fn openings(self, output: &Buffer<'_>) -> Fallible<Vec<Opening>> {
        let mut openings = Vec::new();
        self.read(output, Some(&mut openings)).map(|_| openings)
    }

    fn read(self, output: &Buffer<'_>, openings: Option<&mut Vec<Opening>>) -> Fallible<Option<String>> {
        // An entity is shown as one character.
        let keeps_columns = output.budget().tracking.get().has_columns && !self.kind.is_markup;
        let mut reader = Rewriter { judge: self, draft: Rewrite::new(output, keeps_columns), openings };
        match self.kind.root {
            None => yaml::read(&mut reader, false)?,
            Some(root) => {
                if std::ptr::eq(root, &syntax::markdown::MARKDOWN) && reader.draft.library_text().starts_with("---\n") {
                    yaml::read(&mut reader, true)?;
                }
                reader.read(if std::ptr::eq(root, &syntax::data::CSV) { csv_dialect(output) } else { root })?;
            }
        }
        reader.draft.finish()
    }
}

/// By the first separator that the library wrote.
fn csv_dialect(output: &Buffer<'_>) -> &'static scanner::Region {
    match output.library_stretches().flat_map(str::chars).find(|it| ",;\t".contains(*it)) {
        Some(';') => &syntax::data::CSV_WITH_SEMICOLONS,
        Some('\t') => &syntax::data::CSV_WITH_TABS,
        _ => &syntax::data::CSV,
    }
}

struct Rewriter<'r, 't, 'a> {
    judge: Judge<'r>,
    draft: Rewrite<'t, 'a>,
    openings: Option<&'r mut Vec<Opening>>,
}

impl<'t> Rewriter<'_, 't, '_> {
    fn read(&mut self, root: &'static scanner::Region) -> Fallible<()> {
        let kind = self.judge.kind;
        let mut scanner = Scanner::new(kind, root, self.draft.written().len());
        while let Some(piece) = self.draft.next_piece()? {
            let is_harmless_name = !kind.minds_names && piece.is_plain_name();
            if is_harmless_name && kind.directive_markers.is_empty() {
                continue;
            }
            self.draft.keep_up_to(piece.bytes.start)?;
            scanner.read(self.draft.written());
            if is_harmless_name && !matches!(scanner.frame.region.landing, Landing::TrickyComment(..)) {
                continue;
            }
            if scanner.frame.region.landing.takes_words(&scanner, &piece) {
                self.draft.keep_up_to(piece.bytes.end)?;
                scanner.at = self.draft.written().len();
                continue;
            }
            let verdict = Spot::new(&scanner, &self.draft).land(&piece);
            if !self.apply(&piece, verdict, (scanner.frame.region.name, scanner.frame.region.landing.is_program()))? {
                scanner.at = self.draft.written().len();
            }
        }
        Ok(())
    }

    /// Writes what was decided. Gives whether the piece went in as it is, and is to be read like the library's text.
    fn apply(
        &mut self,
        piece: &Piece<'t>,
        verdict: Result<Replacement<'_>, Objection>,
        (place, is_program): (&'static str, bool),
    ) -> Fallible<bool> {
        let verdict = verdict.and_then(|edit| match &edit {
            Replacement::Text { text, replaced }
                if self.judge.only_checks && *text != self.draft.source()[replaced.clone()] =>
            {
                Err(Objection::new(
                    "the library is `sealed` and has `escape none`: remove that line, or use a helper that escapes",
                ))
            }
            _ => Ok(edit),
        });
        match (verdict, &mut self.openings) {
            (Ok(Replacement::Text { text, replaced }), _) => self.draft.replace(replaced, &text).map(|()| false),
            (Ok(Replacement::Code(text)), openings) => {
                if let Some(openings) = openings.as_mut().filter(|_| piece.is_code()) {
                    openings.push(Opening { origin: piece.origin, place, is_program });
                }
                self.draft.replace(piece.bytes.clone(), &text).map(|()| true)
            }
            (Err(_), Some(_)) => self.draft.replace(piece.bytes.clone(), "x").map(|()| false),
            (Err(refusal), None) => {
                let (shown, origin) = refusal.culprit.unwrap_or_else(|| (piece.shown(), piece.origin));
                let fault = refusal.character.map(|it| format!(", which cannot hold {it:?}")).unwrap_or_default();
                let subject = if shown.is_empty() { "empty text".to_owned() } else { quoted(&shown) };
                let message = format!("{subject} cannot be kept as text in {place}{fault}");
                Err(Problem::new(Code::Run, message).at((self.judge.locate)(origin)).help(refusal.help))
            }
        }
    }
}
