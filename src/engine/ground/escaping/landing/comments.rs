//! Script text in a comment, which has no escapes: what would end it is broken up by a blank.

use super::super::piece::Piece;
use super::super::quoting::{Around, occurrences, reorders};
use super::super::scanner::{first_line, head, indentation, last_line};
use super::{Decision, IsDirective, Objection, Spot};
use crate::engine::ground::data::scalar::needs_escape;

/// How much of a comment is looked at again for each piece in it.
const LONGEST_DIRECTIVE: usize = 1024;

impl Spot<'_, '_, '_> {
    pub(super) fn in_comment(&self, piece: &Piece<'_>, sequences: &[&'static str], is_spliced: bool) -> String {
        let around = self.around();
        if around.close != "\n" {
            let hyphens = (self.scanner.kind.is_xml && around.close == "-->").then_some(&"--");
            let sequences = sequences.iter().chain(around.outer).chain([&around.close]).chain(hyphens);
            return broken_up(&cleaned(&piece.laid_out), sequences, around);
        }
        let opening = last_line(&self.before[..self.before.len() - around.before.len()]);
        let marker = ["//", "--", "#"].into_iter().find(|marker| opening.ends_with(marker));
        let more = &around.before[..around.before.len() - around.before.trim_start_matches(['/', '!']).len()];
        let marker =
            marker.map(|marker| [indentation(opening), marker, if marker == "//" { more } else { "" }].concat());
        let text = broken_up(&cleaned(&piece.text), sequences.iter().chain(around.outer), around);
        let mut text = continued(&text, marker.as_deref(), piece.is_code());
        // A name after the last line break is no part of the piece, and must not touch the new marker.
        let ends_in_marker = marker.is_some() && piece.text.ends_with('\n') && !piece.is_code();
        if ends_in_marker && self.after.starts_with(|it| !" \n".contains(it)) {
            text.push(' ');
        }
        if is_spliced {
            let is_last = self.after.trim_start_matches([' ', '\t']).starts_with('\n') || self.after.is_empty();
            let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
            let whole = lines.len() - usize::from(!is_last);
            let splices = |line: &&mut String| line.trim_end().ends_with('\\') || line.trim_end().ends_with("??/");
            lines[..whole].iter_mut().filter(splices).for_each(|line| line.push_str(" //"));
            text = lines.join("\n");
        }
        text
    }

    /// Only the library may make a directive of a comment.
    pub(super) fn in_tricky_comment(
        &self,
        piece: &Piece<'_>,
        sequences: &[&'static str],
        is_directive: IsDirective,
    ) -> Decision<String> {
        let (text, content) = (self.in_comment(piece, sequences, false), self.content());
        let (opening, content) = (&self.before[..self.before.len() - content.len()], head(content, LONGEST_DIRECTIVE));
        let after = first_line(&self.draft.library_text()[piece.bytes.len()..]);
        let makes_one = |text: &str| is_directive(opening, &[content, text, after].concat());
        let is_one_anyway = || makes_one(" ?");
        if piece.is_code() || !makes_one(&text) || is_one_anyway() {
            return Ok(text);
        }
        Some(format!(" {text}")).filter(|spaced| !makes_one(spaced)).ok_or_else(|| {
            Objection::new(
                "at the top of this file it would be a directive, and change how the file is read: reword it",
            )
        })
    }
}

/// With a blank for each character that some reader takes for the end of a line, or refuses.
pub(in super::super) fn cleaned(text: &str) -> String {
    let is_awkward = |it: char| (needs_escape(it) && !"\n\t".contains(it)) || reorders(it);
    text.replace("\r\n", "\n").replace(is_awkward, " ")
}

/// With `marker` before each later line. The last line break of a verbatim body is the library's to use.
pub(in super::super) fn continued(text: &str, marker: Option<&str>, is_code: bool) -> String {
    let (lines, end) = text.strip_suffix('\n').filter(|_| is_code).map_or((text, ""), |lines| (lines, "\n"));
    let mut out = String::new();
    for (index, line) in lines.split('\n').enumerate() {
        match marker.filter(|_| index > 0) {
            Some(marker) => out.extend(["\n", marker, if line.is_empty() { "" } else { " " }]),
            None => out.push_str(if index > 0 { " " } else { "" }),
        }
        out.push_str(line);
    }
    out + end
}

fn broken_up<'s>(text: &str, sequences: impl Iterator<Item = &'s &'static str>, around: Around<'_>) -> String {
    let found = occurrences(sequences, text, around);
    let mut blanks: Vec<usize> = found.iter().map(|it| it.inside.start + usize::from(it.starts_inside)).collect();
    // `<!-->` and `<!--->` are whole comments.
    blanks.extend((around.close == "-->" && around.before.is_empty() && text.starts_with(['>', '-'])).then_some(0));
    blanks.sort_unstable();
    blanks.dedup();
    let starts = std::iter::once(0).chain(blanks.iter().copied());
    let ends = blanks.iter().copied().chain([text.len()]);
    starts.zip(ends).map(|(start, end)| &text[start..end]).collect::<Vec<_>>().join(" ")
}
