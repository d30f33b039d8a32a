//! Finds every use of a name in a library, and tells when a rename could miss one.

use super::LibraryOutline;
use super::file::{FileToken, ScannedFile, TokenRole};
use crate::engine::describing::outline::Uses;

impl LibraryOutline {
    /// Every use, in all the library's files, of the function, type, macro, capture or variable at an offset.
    ///
    /// Variables of one name in one block count as one, so that renaming them cannot change what any of them means.
    pub fn uses(&self, offset: usize) -> Option<Uses> {
        let declared = self.declaration(self.own.word_at(offset)?)?;
        let namesakes = || self.files().flat_map(ScannedFile::words).filter(|word| word.name() == declared.name());
        let (found, doubtful) = match declared.part() {
            TokenRole::Variable | TokenRole::Capture => self.uses_of_variable(declared, namesakes()),
            TokenRole::Function => self.uses_of_function(namesakes()),
            part => {
                let is_use = |word: &FileToken<'_>| self.declaration(*word).is_some_and(|it| it.part() == part);
                (namesakes().filter(is_use).collect(), None)
            }
        };
        let obstacle =
            doubtful.map(|word| format!("it cannot be told whether `{}` at {} means it", word.name(), word.position()));
        let positions =
            |declares| found.iter().filter(|it| it.declares() == declares).map(|it| it.position()).collect();
        Some(Uses { declarations: positions(true), references: positions(false), obstacle })
    }

    /// A capture is also a field of its function's calls, which other blocks may read.
    fn uses_of_variable<'o>(
        &'o self,
        declared: FileToken<'o>,
        namesakes: impl Iterator<Item = FileToken<'o>>,
    ) -> FoundUses<'o> {
        let is_variable = |word: &FileToken<'_>| matches!(word.part(), TokenRole::Variable | TokenRole::Capture);
        let mut found: Vec<_> =
            declared.neighbours().filter(|it| is_variable(it) && it.name() == declared.name()).collect();
        let Some(capture) = found.iter().copied().find(|it| it.part() == TokenRole::Capture) else {
            return (found, None);
        };
        let mut doubtful = None;
        for word in namesakes.filter(|word| matches!(word.part(), TokenRole::Field | TokenRole::Text)) {
            match self.captures_behind(word).as_deref() {
                Some([only]) if only.is(capture) => found.push(word),
                Some(others) if !others.iter().any(|other| other.is(capture)) => {}
                _ => doubtful = doubtful.or(Some(word)),
            }
        }
        (found, doubtful)
    }

    /// A call's `function` field holds its function's name as text.
    fn uses_of_function<'o>(&'o self, namesakes: impl Iterator<Item = FileToken<'o>>) -> FoundUses<'o> {
        let is_field = |word: FileToken<'_>| {
            matches!(word.part(), TokenRole::Field | TokenRole::Text) && word.name() == "function"
        };
        let reads_field = self.files().flat_map(ScannedFile::words).any(is_field);
        let (mut found, mut doubtful) = (Vec::new(), None);
        for word in namesakes {
            let mut before = word.file.words_in(0..word.index).rev().skip_while(|it| matches!(it.name(), "==" | "!="));
            match word.part() {
                TokenRole::Function | TokenRole::Parent | TokenRole::TypeOrFunction => found.push(word),
                TokenRole::Text if before.next().is_some_and(is_field) => found.push(word),
                TokenRole::Text if reads_field => doubtful = doubtful.or(Some(word)),
                _ => {}
            }
        }
        (found, doubtful)
    }
}

/// The uses, and the first token that may be one more.
type FoundUses<'o> = (Vec<FileToken<'o>>, Option<FileToken<'o>>);
