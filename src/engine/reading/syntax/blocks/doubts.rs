//! Notes what is allowed in a template but was probably meant otherwise. `capy check` shows these as warnings.

use pest::Parser;

use super::{Assembler, TopBlock};
use crate::engine::ground::diagnostic::{Code, Problem, quoted};
use crate::engine::reading::syntax::ast::{Arg, Statement, StatementKind};
use crate::engine::reading::syntax::{Grammar, Margin, Pair, Rule, is_blank, template_lines};

/// Each costs a parse and a search of the names in scope.
const MOST_LINES_TRIED: usize = 200;

impl Assembler<'_, '_> {
    pub(super) fn doubt_template(&mut self, template: &Pair<'_>, margin: Margin) {
        let mut lines = template_lines(template).filter(|line| !is_blank(line.as_str()));
        if let Some(line) = lines.find(|line| margin.takes_a_tab_after_a_space(line.as_str())) {
            let problem = Problem::new(Code::Lint, "this tab counts as margin, and is not written");
            self.file.doubts.push(problem.at(self.reader.span(&line)).help("`template tabs` keeps it"));
        }
        for line in template_lines(template) {
            let text = line.as_str().trim_matches([' ', '\t']);
            if (text.starts_with("if ") || text.starts_with("for ")) && self.is_own_statement(text) {
                let opener = if line.as_rule() == Rule::at_line { '@' } else { '$' };
                let problem =
                    Problem::new(Code::Lint, format!("{} is text in a template, and is written", quoted(text)));
                let help = format!("for a block, write `{opener}{{{text}}}` and close it with `{opener}{{end}}`");
                self.file.doubts.push(problem.at(self.reader.span(&line)).help(help));
            }
        }
    }

    /// Whether all of `line` is an `if` or a `for` about a name of this body. Other languages have such lines too.
    fn is_own_statement(&mut self, line: &str) -> bool {
        self.template_lines_tried += 1;
        if self.template_lines_tried > MOST_LINES_TRIED || line.ends_with(" then") || line.ends_with(" do") {
            return false;
        }
        let Ok(parts) = Grammar::parse(Rule::lone_statement, line) else { return false };
        let subject =
            parts.flatten().find(|part| part.as_rule() == Rule::path).and_then(|path| path.into_inner().next());
        subject.is_some_and(|name| self.binds(name.as_str()))
    }

    fn binds(&self, name: &str) -> bool {
        let in_statement = |statement: &Statement| match &statement.kind {
            StatementKind::Let(bound, _) => bound.text == name,
            StatementKind::For(each, _) => each.item.text == name,
            _ => false,
        };
        let in_header = match &self.declaration {
            Some((_, TopBlock::Function(function))) => {
                function.args.iter().any(|arg| matches!(arg, Arg::Capture(capture) if capture.name.text == name))
            }
            Some((_, TopBlock::Macro(declared))) => declared.parameters.iter().any(|it| it.text == name),
            Some((_, TopBlock::File(block))) => block.each.as_ref().is_some_and(|each| each.item.text == name),
            _ => false,
        };
        let around = self.nested.iter().flat_map(|(open, before)| before.iter().chain([open]));
        in_header
            || matches!(name, "context" | "body" | "children" | "parent")
            || around.chain(&self.body).any(in_statement)
    }
}
