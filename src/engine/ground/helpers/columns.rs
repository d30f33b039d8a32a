//! Lines up the cells of neighbouring lines, as `gofmt` and `tofu fmt` do.

use std::ops::Range;

use super::Args;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::Lease;
use crate::engine::ground::value::Buffer;

/// Text that a tab ends.
struct Cell {
    /// The bytes from the start of its line, or from the tab before it.
    bytes: Range<usize>,
    /// The cell above it, if the two must be equally wide.
    above: Option<usize>,
    /// Of the widest cell from the first of its column down to this one, and in the end of all.
    width: usize,
}

pub(super) fn align(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    let (text, mut lease) = (args.str(0), Lease::new(args.budget));
    let width_of = |bytes: &Range<usize>| text[bytes.clone()].chars().count();
    let mut cells: Vec<Cell> = Vec::new();
    let (mut line_start, mut row_above, mut indent_above) = (0, 0..0, "");
    for line in text.split_inclusive('\n') {
        let content = line.trim_start_matches([' ', '\t']);
        let indent = &line[..line.len() - content.len()];
        let (first, mut start) = (cells.len(), line_start);
        for (offset, _) in content.match_indices('\t') {
            args.budget.step()?;
            lease.grow(2 * size_of::<Cell>())?;
            let bytes = start..line_start + indent.len() + offset;
            let above = row_above.next().filter(|_| indent == indent_above);
            start = bytes.end + 1;
            cells.push(Cell {
                width: width_of(&bytes).max(above.map_or(0, |index: usize| cells[index].width)),
                bytes,
                above,
            });
        }
        (line_start, row_above, indent_above) = (line_start + line.len(), first..cells.len(), indent);
    }
    for index in (0..cells.len()).rev() {
        if let Some(above) = cells[index].above {
            cells[above].width = cells[index].width;
        }
    }
    let mut written = 0;
    for cell in cells {
        out.push_slice(args.text(0), written..cell.bytes.end)?;
        // A column of empty cells takes no room.
        out.push_spaces(cell.width + usize::from(cell.width > 0) - width_of(&cell.bytes))?;
        written = cell.bytes.end + 1;
    }
    out.push_slice(args.text(0), written..text.len())
}
