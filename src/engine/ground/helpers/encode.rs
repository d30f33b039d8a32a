//! Helpers that make text safe for another language.

use super::Args;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::escapes::decode_quoted;
use crate::engine::ground::value::{Buffer, Mark, Notation, Number, json_string};

pub(super) fn notation(notation: Notation, args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    args.value(0).write(notation, Mark::Json, out)
}

pub(super) fn as_string<const IS_CLASSIC: bool>(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    json_string(decode_quoted(args.text(0), IS_CLASSIC, args.budget)?.as_str(), out)
}

/// The mark of a helper's whole result. In markup its quotes protect nothing, so they are escaped along with any script
/// text that they hold, and only then.
pub(super) fn mark_of_whole(mark: Mark, args: &Args<'_, '_>) -> Mark {
    if args.text(0).has_script_text() || !args.budget.tracking.get().has_markup { mark } else { Mark::Output }
}

pub(super) fn enclose(
    args: &Args<'_, '_>,
    [quote, escaped]: [&str; 2],
    mark: Mark,
    out: &mut Buffer<'_>,
) -> Fallible<()> {
    write_enclosed(["", args.str(0)], quote, escaped, mark_of_whole(mark, args), out)
}

fn write_enclosed(
    [prefix, text]: [&str; 2],
    quote: &str,
    escaped: &str,
    mark: Mark,
    out: &mut Buffer<'_>,
) -> Fallible<()> {
    out.push(quote, mark)?;
    out.push(prefix, mark)?;
    for (index, piece) in text.split(quote).enumerate() {
        out.budget().step()?;
        out.push(if index > 0 { escaped } else { "" }, mark)?;
        out.push(piece, mark)?;
    }
    out.push(quote, mark)
}

pub(super) fn csv_field(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    let text = args.str(0);
    let is_number =
        text.strip_prefix(['+', '-']).is_some_and(|rest| !rest.starts_with('-') && Number::is_spelled_by(rest));
    let guard = if text.starts_with(['=', '+', '-', '@']) && !is_number { "'" } else { "" };
    if text.contains([',', '"', '\r', '\n']) {
        return write_enclosed([guard, text], "\"", "\"\"", mark_of_whole(Mark::Enclosed, args), out);
    }
    let mark = mark_of_whole(Mark::Bare, args);
    out.push(guard, mark)?;
    out.push(text, mark)
}

pub(super) fn url_encode(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    let digit = |nibble: u8| char::from(b"0123456789ABCDEF"[usize::from(nibble)]);
    args.text(0).each_run(0..args.str(0).len(), |run, mark| {
        run.bytes().try_for_each(|byte| match byte {
            b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.' | b'~' => out.push_char(byte.into(), mark),
            _ => ['%', digit(byte >> 4), digit(byte & 15)]
                .into_iter()
                .try_for_each(|part| out.push_char(part, Mark::Output)),
        })
    })
}
