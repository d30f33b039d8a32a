//! The helper `columns`.

use super::Args;
use crate::engine::ground::columns::{CellEnd, widths};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::Lease;
use crate::engine::ground::value::{Buffer, Mark};

/// Each tab that the library wrote after the indent of a line ends a cell. A script's tab is its text.
pub(super) fn align(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    let (text, mut lease) = (args.text(0), Lease::new(args.budget));
    let (mut tabs, mut at, mut is_in_indent) = (Vec::new(), 0, true);
    text.each_run(0..text.as_str().len(), |run, mark| {
        for byte in run.bytes() {
            if byte == b'\t' && mark == Mark::Output && !is_in_indent {
                lease.grow(2 * size_of::<CellEnd>())?;
                tabs.push(CellEnd { bytes: at..at + 1, starts_table: false });
            }
            is_in_indent = byte == b'\n' || (is_in_indent && matches!(byte, b' ' | b'\t'));
            at += 1;
        }
        Ok(())
    })?;
    let (mut written, mut mark) = (0, Mark::FirstGap);
    for (tab, width) in tabs.iter().zip(widths(text.as_str(), &tabs, args.budget)?) {
        out.push_slice(text, written..tab.bytes.start)?;
        if width > 0 {
            out.push(&" ".repeat(width), std::mem::replace(&mut mark, Mark::Gap))?;
        }
        written = tab.bytes.end;
    }
    out.push_slice(text, written..text.as_str().len())
}
