//! Lines up the cells of neighbouring lines, as `gofmt` and `tofu fmt` do.

use std::ops::Range;

use super::diagnostic::Fallible;
use super::limits::{Budget, Lease};

/// The room after a cell.
pub(crate) struct CellEnd {
    pub bytes: Range<usize>,
    /// Whether its line has nothing to do with the one above.
    pub starts_table: bool,
}

/// The text between two gaps, or before the first gap of a line.
struct Cell {
    own_width: usize,
    /// The cell above it, if the two must be equally wide.
    above: Option<usize>,
    /// Of the widest cell from the first of its column down to this one, and in the end of all.
    width: usize,
}

/// How many spaces each of the `gaps` in `text` must become. They are in order, and each ends a cell.
pub(crate) fn widths(text: &str, gaps: &[CellEnd], budget: &Budget<'_>) -> Fallible<Vec<usize>> {
    let mut lease = Lease::new(budget);
    lease.grow(2 * gaps.len() * size_of::<Cell>())?;
    let (mut cells, mut gaps) = (Vec::<Cell>::with_capacity(gaps.len()), gaps.iter().peekable());
    let (mut line_start, mut row_above, mut indent_above) = (0, 0..0, "");
    for line in text.split_inclusive('\n') {
        budget.step()?;
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let (first, mut start) = (cells.len(), line_start);
        line_start += line.len();
        while let Some(gap) = gaps.next_if(|gap| gap.bytes.start < line_start) {
            let own_width = text[std::mem::replace(&mut start, gap.bytes.end)..gap.bytes.start].chars().count();
            if gap.starts_table {
                row_above = 0..0;
            }
            let above = row_above.next().filter(|_| indent == indent_above);
            cells.push(Cell { own_width, above, width: own_width.max(above.map_or(0, |it: usize| cells[it].width)) });
        }
        (row_above, indent_above) = (first..cells.len(), indent);
    }
    for index in (0..cells.len()).rev() {
        if let Some(above) = cells[index].above {
            cells[above].width = cells[index].width;
        }
    }
    // A column of empty cells takes no room.
    Ok(cells.iter().map(|cell| cell.width + usize::from(cell.width > 0) - cell.own_width).collect())
}
