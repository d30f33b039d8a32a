//! The indent that the lines of a template lose.

use super::{Pair, Rule};

const BLANKS: &[char] = &[' ', '\t'];

#[derive(Clone, Copy)]
pub(crate) struct Margin {
    width: usize,
    /// What counts as indent: no tab does in a `template tabs`.
    blanks: &'static [char],
}

impl Margin {
    pub fn of(template: &Pair<'_>) -> Self {
        let keeps_tabs = template.clone().into_inner().next().is_some_and(|part| part.as_rule() == Rule::keeps_tabs);
        let blanks: &[char] = if keeps_tabs { &[' '] } else { BLANKS };
        let lines = template_lines(template).map(|line| line.as_str());
        Self { width: fewest(blanks, lines.filter(|line| !(keeps_tabs && line.starts_with('\t')))), blanks }
    }

    /// Whether the margin of `line` looks like indent and then a tab that belongs to the text.
    pub fn takes_a_tab_after_a_space(self, line: &str) -> bool {
        line[..line.len() - self.strip(line).len()].contains(" \t")
    }

    pub fn strip(self, line: &str) -> &str {
        &line[self.width.min(line.len() - line.trim_start_matches(self.blanks).len())..]
    }
}

/// The fewest leading blanks on a line that is not all blanks.
pub(crate) fn margin<'t>(lines: impl Iterator<Item = &'t str>) -> usize {
    fewest(BLANKS, lines)
}

fn fewest<'t>(blanks: &[char], lines: impl Iterator<Item = &'t str>) -> usize {
    lines
        .filter(|line| !is_blank(line))
        .map(|line| line.len() - line.trim_start_matches(blanks).len())
        .min()
        .unwrap_or(0)
}

pub(crate) fn template_lines<'t>(template: &Pair<'t>) -> impl Iterator<Item = Pair<'t>> + use<'t> {
    template
        .clone()
        .into_inner()
        .filter(|part| matches!(part.as_rule(), Rule::template_line | Rule::at_line | Rule::example_line))
}

pub(crate) fn is_blank(text: &str) -> bool {
    text.trim_start_matches(BLANKS).is_empty()
}
