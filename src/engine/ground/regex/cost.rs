//! What it will cost to work out the classes of a pattern, told from its syntax alone.
//!
//! Under `(?i)` each character of a class is looked up, so the seven bytes of `\p{Any}` take a million steps.

use regex_syntax::ast::{self, Ast, ClassSetItem, Flag, Span, Visitor};
use regex_syntax::hir::{Class, Hir, HirKind};

/// Copying the table of a Unicode class, and merging it with others.
const STEPS_PER_TABLE: usize = 2048;
const EVERY_CHARACTER: usize = char::MAX as usize;

/// An upper estimate, which stops growing once it has passed `most`.
pub(super) fn translation_steps(pattern: &str, ast: &Ast, most: usize) -> usize {
    let (Ok(steps) | Err(steps)) = ast::visit(ast, Estimate { pattern, folds_case: false, steps: 0, most });
    steps
}

struct Estimate<'p> {
    pattern: &'p str,
    /// Whether `(?i)` has been seen. Where it ends is not followed.
    folds_case: bool,
    steps: usize,
    most: usize,
}

impl Estimate<'_> {
    fn add(&mut self, steps: usize) -> Result<(), usize> {
        self.steps += steps;
        if self.steps > self.most { Err(self.steps) } else { Ok(()) }
    }

    /// A class is folded before it is negated.
    fn characters(&self, class: &ast::ClassUnicode) -> usize {
        let Span { start, end } = class.span;
        let count = match regex_syntax::parse(&self.pattern[start.offset..end.offset]).map(Hir::into_kind) {
            Ok(HirKind::Class(Class::Unicode(class))) => class.iter().map(|range| range.len()).sum(),
            _ => 0,
        };
        if class.is_negated() { EVERY_CHARACTER.saturating_sub(count) } else { count }
    }

    fn table(&mut self, class: &ast::ClassUnicode) -> Result<(), usize> {
        self.add(STEPS_PER_TABLE + if self.folds_case { self.characters(class) } else { 0 })
    }
}

impl Visitor for Estimate<'_> {
    type Output = usize;
    type Err = usize;

    fn finish(self) -> Result<usize, usize> {
        Ok(self.steps)
    }

    fn visit_pre(&mut self, ast: &Ast) -> Result<(), usize> {
        let flags = match ast {
            Ast::ClassUnicode(class) => return self.table(class),
            Ast::Flags(set) => Some(&set.flags),
            Ast::Group(group) => group.flags(),
            _ => None,
        };
        self.folds_case |= flags.is_some_and(|flags| flags.flag_state(Flag::CaseInsensitive) == Some(true));
        Ok(())
    }

    /// What brackets hold is folded again as a whole.
    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), usize> {
        if let ClassSetItem::Unicode(class) = item {
            self.table(class)?;
        }
        self.add(match item {
            _ if !self.folds_case => 0,
            ClassSetItem::Range(range) => (range.end.c as usize).saturating_sub(range.start.c as usize),
            ClassSetItem::Unicode(class) if !class.is_negated() => self.characters(class),
            ClassSetItem::Unicode(_) => EVERY_CHARACTER,
            ClassSetItem::Ascii(class) if class.negated => EVERY_CHARACTER,
            ClassSetItem::Bracketed(class) if class.negated => EVERY_CHARACTER,
            _ => 0,
        })
    }
}
