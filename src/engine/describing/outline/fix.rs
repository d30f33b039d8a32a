//! Turns a diagnostic's "did you mean" into an edit.

use std::ops::Range;

use crate::{Diagnostic, Source};

/// How far into a diagnostic's place the misspelt word is looked for.
const SEARCHED_BYTES: usize = 400;

/// An edit that takes up the advice of a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// What it replaces, in [`Source::text`].
    pub bytes: Range<usize>,
    /// What it puts there.
    pub text: String,
}

impl Fix {
    /// The fix for a diagnostic that points into `source`, if it says what was meant.
    ///
    /// ```
    /// let script = capy::Source::new("script", "helo");
    /// let error = capy::Library::new("function hello\nend")?.run(script.clone()).unwrap_err();
    /// let fix = capy::outline::Fix::of(&error.diagnostics()[0], &script).unwrap();
    /// assert_eq!((fix.bytes, fix.text.as_str()), (0..4, "hello"));
    /// # Ok::<(), capy::Error>(())
    /// ```
    pub fn of(diagnostic: &Diagnostic, source: &Source<'_>) -> Option<Self> {
        let advice = diagnostic.help.iter().chain([&diagnostic.message]);
        let (meant, _) = advice.filter_map(|text| text.split_once("did you mean `")?.1.split_once("`?")).next()?;
        let place = source.bytes(&diagnostic.labels.first()?.position);
        let typed = source.text().get(place.clone())?;
        let typed = &typed[..typed.floor_char_boundary(SEARCHED_BYTES)];
        // The place may hold more than the mistake, as `users.emial` and `sise=3` do.
        let (words, most) = (words(typed), words(meant).len() + 1);
        let runs = words
            .iter()
            .enumerate()
            .flat_map(|(index, first)| words[index..].iter().take(most).map(|last| first.start..last.end));
        let distance =
            |run: &Range<usize>| strsim::osa_distance(&typed[run.clone()].to_lowercase(), &meant.to_lowercase());
        let run = runs.chain(Some(0..typed.len())).filter(|run| typed[run.clone()] != *meant).min_by_key(distance)?;
        Some(Self { bytes: place.start + run.start..place.start + run.end, text: meant.to_owned() })
    }
}

fn words(text: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    for (at, character) in text.char_indices().filter(|(_, it)| it.is_alphanumeric() || *it == '_') {
        match words.last_mut().filter(|word| word.end == at) {
            Some(word) => word.end += character.len_utf8(),
            None => words.push(at..at + character.len_utf8()),
        }
    }
    words
}
