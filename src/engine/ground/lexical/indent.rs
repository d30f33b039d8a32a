//! The blanks that start a line, and how two such starts compare.

use std::cmp::Ordering;

/// The width that a tab is given where any width would do, and under `--classic`.
const USUAL_TAB: usize = 4;

/// The narrowest and the widest tab that an editor shows.
const TAB_WIDTHS: [usize; 2] = [1, 8];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Indent {
    spaces: usize,
    tabs: usize,
}

impl Indent {
    #[inline]
    pub fn of(line: &[u8]) -> Self {
        let mut indent = Self::default();
        for byte in line {
            match byte {
                b' ' => indent.spaces += 1,
                b'\t' => indent.tabs += 1,
                _ => break,
            }
        }
        indent
    }

    /// How many bytes it takes.
    pub fn bytes(self) -> usize {
        self.spaces + self.tabs
    }

    #[inline]
    pub fn order(self, other: Self) -> Ordering {
        self.order_with(USUAL_TAB, other)
    }

    /// Whether the two would compare otherwise with another width of a tab.
    #[inline]
    pub fn depends_on_tabs(self, other: Self) -> bool {
        self.tabs != other.tabs && self.order_with(TAB_WIDTHS[0], other) != self.order_with(TAB_WIDTHS[1], other)
    }

    #[inline]
    fn order_with(self, tab: usize, other: Self) -> Ordering {
        (self.spaces + tab * self.tabs).cmp(&(other.spaces + tab * other.tabs))
    }
}
