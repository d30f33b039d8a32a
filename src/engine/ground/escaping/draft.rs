//! An output that is being rewritten. It is copied only once something changes.

use std::ops::Range;

use super::piece::Piece;
use crate::engine::ground::columns::{self, CellEnd};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::value::{Buffer, Mark, Run};

pub(super) struct Rewrite<'t, 'a> {
    original: &'t Buffer<'a>,
    /// Those that are still to be read.
    runs: &'t [Run],
    /// How much of the original has been dealt with.
    done: usize,
    /// Where the last stretch that was replaced ends, even if it stayed the same.
    replaced: usize,
    copy: Option<Buffer<'a>>,
    /// Where the copy has each gap that `columns` made, as far as it has come.
    gaps: Vec<CellEnd>,
    /// The runs in which the later gaps are.
    later_gaps: &'t [Run],
}

/// A bare value of a data format, in which the library's text and the script's may both have a part.
pub(super) struct Stretch<'t> {
    pub bytes: Range<usize>,
    /// Each piece, after the library's text before it.
    pub parts: Vec<(&'t str, Piece<'t>)>,
    pub end: &'t str,
}

impl<'t, 'a> Rewrite<'t, 'a> {
    pub fn new(original: &'t Buffer<'a>, keeps_columns: bool) -> Self {
        let later_gaps = if keeps_columns { original.runs() } else { &[] };
        Self { original, runs: original.runs(), done: 0, replaced: 0, copy: None, gaps: Vec::new(), later_gaps }
    }

    pub fn source(&self) -> &'t str {
        self.original.as_str()
    }

    pub fn done(&self) -> usize {
        self.done
    }

    #[inline]
    pub fn written(&self) -> &str {
        self.copy.as_ref().map_or(&self.source()[..self.done], Buffer::as_str)
    }

    /// The library's text that was kept last.
    pub fn since_last_piece(&self) -> &'t str {
        &self.source()[self.replaced..self.done]
    }

    /// What stands before the next piece.
    pub fn library_text(&self) -> &'t str {
        &self.source()[self.done
            ..Piece::first(self.source(), &mut { self.runs }).map_or(self.source().len(), |it| it.bytes.start)]
    }

    #[inline]
    pub fn next_piece(&mut self) -> Fallible<Option<Piece<'t>>> {
        self.original.budget().step()?;
        Ok(Piece::first(self.source(), &mut self.runs))
    }

    #[inline]
    pub fn keep_up_to(&mut self, end: usize) -> Fallible<()> {
        let kept = &self.source()[self.done..end];
        self.original.budget().spend_on_bytes(kept.len());
        self.done = end;
        self.copy.as_mut().map_or(Ok(()), |copy| copy.push_output(kept))
    }

    /// Writes `text` for a stretch of the original. That may start in library text which has been kept already.
    pub fn replace(&mut self, bytes: Range<usize>, text: &str) -> Fallible<()> {
        while self.runs.first().is_some_and(|run| run.end <= bytes.end) {
            self.runs = &self.runs[1..];
        }
        self.replaced = bytes.end;
        if self.source()[bytes.clone()] == *text {
            return self.keep_up_to(bytes.end);
        }
        let mut copy = match self.copy.take() {
            Some(copy) => copy,
            None => {
                let mut copy = Buffer::new(self.original.budget(), false);
                copy.reserve(self.source().len() + self.source().len() / 16)?;
                copy.push_output(&self.source()[..self.done]).map(|()| copy)?
            }
        };
        copy.truncate(copy.as_str().len() - (self.done - bytes.start));
        self.note_gaps(bytes.clone(), copy.as_str().len());
        copy.push_output(text)?;
        (self.copy, self.done) = (Some(copy), bytes.end);
        Ok(())
    }

    /// Notes the gaps up to a stretch that is replaced, and starts at `start` in the copy.
    #[inline]
    fn note_gaps(&mut self, replaced: Range<usize>, start: usize) {
        while let Some(run) = self.later_gaps.first().filter(|run| run.end <= replaced.end) {
            if run.mark.is_gap() && run.end <= replaced.start {
                let bytes = start + run.start - replaced.start..start + run.end - replaced.start;
                self.gaps.push(CellEnd { bytes, starts_table: run.mark == Mark::FirstGap });
            }
            self.later_gaps = &self.later_gaps[1..];
        }
    }

    /// The token that `piece` is in. It has `start` bytes before the piece, and `find_end` looks for its end in each
    /// stretch of the library's text.
    pub fn token(
        &self,
        piece: &Piece<'t>,
        start: usize,
        find_end: impl Fn(&str, bool) -> Option<usize>,
    ) -> Stretch<'t> {
        let (source, mut runs, start) = (self.source(), self.runs, piece.bytes.start - start);
        let (mut parts, mut at) = (vec![(&source[start..piece.bytes.start], piece.clone())], piece.bytes.end);
        loop {
            self.original.budget().spend(1);
            let next = Piece::first(source, &mut runs);
            let between = &source[at..next.as_ref().map_or(source.len(), |next| next.bytes.start)];
            match (find_end(between, next.is_none()), next) {
                (None, Some(next)) => {
                    at = next.bytes.end;
                    parts.push((between, next));
                }
                (length, _) => {
                    let end = between[..length.unwrap_or(between.len())].trim_end_matches([' ', '\t']);
                    return Stretch { bytes: start..at + end.len(), parts, end };
                }
            }
        }
    }

    /// `None` if nothing has changed. Cells are lined up again, since escapes have made some wider.
    pub fn finish(mut self) -> Fallible<Option<String>> {
        self.keep_up_to(self.source().len())?;
        let Some(copy) = self.copy.take() else { return Ok(None) };
        self.note_gaps(self.done..self.done, copy.as_str().len());
        if self.gaps.is_empty() {
            return Ok(Some(copy.into_string()));
        }
        let (text, mut aligned, mut written) = (copy.as_str(), Buffer::new(copy.budget(), false), 0);
        for (gap, width) in self.gaps.iter().zip(columns::widths(text, &self.gaps, copy.budget())?) {
            aligned.push_output(&text[written..gap.bytes.start])?;
            aligned.push_spaces(width)?;
            written = gap.bytes.end;
        }
        aligned.push_output(&text[written..]).map(|()| Some(aligned.into_string()))
    }
}
