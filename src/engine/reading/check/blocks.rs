//! Checks the block mode of a function.

use super::Checker;
use crate::engine::ground::diagnostic::{Code, Problem};
use crate::engine::reading::program::{Block, Capture, FunctionId, Segment};
use crate::engine::reading::syntax::ast::{self, Word};

pub(super) fn section_names(function: &ast::Function) -> &[Word] {
    match function.blocks.first() {
        Some((_, ast::Block::Sections { names, .. })) => names,
        _ => &[],
    }
}

impl Checker<'_> {
    pub(super) fn block(&mut self, written: &ast::Function, captures: &[Capture]) -> Option<Block> {
        let (mut modes, mut closes) = (Vec::new(), Vec::new());
        for (span, line) in &written.blocks {
            match line {
                ast::Block::Close(close) => closes.push((*span, close)),
                mode => modes.push((*span, mode)),
            }
        }
        let mut closes = closes.into_iter();
        let block = modes.first().and_then(|&(span, mode)| match mode {
            ast::Block::Open(open, own_close) => {
                let Some(close) = own_close.as_ref().or_else(|| closes.next().map(|(_, close)| close)) else {
                    let problem = Problem::new(Code::Declaration, "`block_open` has no `close`").at(span);
                    self.report(
                        problem.help("the form is `block_open WORD close WORD`, or a `block_close WORD` line follows"),
                    );
                    return None;
                };
                Some(Block::Delimited {
                    open: self.literal(open, "the delimiter"),
                    close: self.literal(&close.delimiter, "the delimiter"),
                    continuations: close
                        .continuations
                        .iter()
                        .map(|word| self.literal(word, "the continuation"))
                        .collect(),
                })
            }
            ast::Block::Closer(closer) | ast::Block::Sections { closer, .. } => Some(Block::Indented {
                sections: section_names(written).to_vec(),
                closer: self.function_named(closer, "the closer"),
            }),
            ast::Block::Verbatim(closer) => {
                Some(Block::Verbatim { closer: self.function_named(closer, "the closer")? })
            }
            ast::Block::Dedent => Some(Block::Indented { sections: Vec::new(), closer: None }),
            ast::Block::Sequence(words) => {
                Some(Block::Sequence(words.iter().filter_map(|word| self.segment(word, captures)).collect()))
            }
            ast::Block::Close(_) => None,
        });
        if let (Some(span), Some(Block::Verbatim { .. } | Block::Sequence(_))) = (written.optional_block, &block) {
            self.error(Code::Declaration, span, "a verbatim block, or one that a sequence closes, cannot be optional");
        }
        let block = block.or(written.optional_block.map(|_| Block::Indented { sections: Vec::new(), closer: None }));
        for &(span, _) in modes.iter().skip(1) {
            self.report(
                Problem::new(Code::Declaration, "a function has at most one block mode")
                    .at(span)
                    .label(modes[0].0, "the first is here"),
            );
        }
        for (span, _) in closes {
            let later = modes.first().map_or(span, |&(mode, _)| mode.max(span));
            self.error(Code::Declaration, later, "this `block_close` has no `block_open` of its own");
        }
        block
    }

    fn segment(&mut self, word: &Word, captures: &[Capture]) -> Option<Segment> {
        if word.quoted {
            return Some(Segment::Literal(self.literal(word, "the segment")));
        }
        self.budget.spend(captures.len());
        // The next look at the budget reports that it is spent.
        self.budget.step().ok()?;
        let index = captures.iter().position(|capture| capture.name == word.text);
        if index.is_none() {
            let problem = Problem::new(
                Code::UnknownName,
                format!("`block_close_seq` names `{}`, which is not a capture", word.text),
            );
            let problem = problem.suggest(&word.text, captures.iter().map(|capture| capture.name.as_str()));
            self.report(problem.at(word.span).help("fixed text goes in quotes"));
        }
        index.map(Segment::Capture)
    }

    /// Resolves a word of a `within`, which must name a function whose block holds statements.
    pub(super) fn block_named(&mut self, word: &Word) -> Option<FunctionId> {
        let id = self.function_named(word, "`within`")?;
        let function = &self.library.functions[id];
        if function.optional_block.is_none()
            && matches!(function.blocks.first(), None | Some((_, ast::Block::Verbatim(_))))
        {
            let problem = Problem::new(
                Code::Declaration,
                format!("`within` names `{}`, which has no block of statements", word.text),
            );
            self.report(
                problem
                    .at(word.span)
                    .help("give that function a block mode, such as `block_closer end` or `block_dedent`"),
            );
        }
        Some(id)
    }
}
