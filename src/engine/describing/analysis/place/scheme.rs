//! Whether the start of a URL can spell a scheme that runs code.

use regex_syntax::hir::{Hir, HirKind};

use crate::engine::describing::analysis::chars::{Chars, is_anchored_at_start};
use crate::engine::describing::analysis::piece::Piece;
use crate::engine::reading::program::Program;

const SCHEMES: &[u8] = b"javascript:vbscript:data:";

/// Browsers skip these before a scheme. `trim` may take blanks beyond ASCII off a value that a pattern has passed.
const SKIPPED_FIRST: Chars = Chars::FREE.without(Chars::MARKUP).without(Chars::of("`")).with(Chars::of("\u{a0}"));
const SKIPPED_ANYWHERE: Chars = Chars::of("\t\n\r");
/// An entity or an escape can stand for any character.
const DISGUISES: Chars = Chars::of("&\\");

/// A set of the places in [`SCHEMES`] that the text so far may have reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::engine::describing::analysis) struct Scheme(u32);

impl Scheme {
    pub const START: Self = Self(1 | 1 << "javascript:".len() | 1 << "javascript:vbscript:".len());
    const RUNS_CODE: u32 = 1 << SCHEMES.len();

    pub fn is_harmless(self) -> bool {
        self.0 == 0
    }

    pub fn runs_code(self) -> bool {
        self.0 & Self::RUNS_CODE != 0
    }

    /// After one character out of `chars`.
    pub fn after_one(self, chars: Chars) -> Self {
        if self.is_harmless() {
            return self;
        }
        if self.runs_code() || chars.meets(DISGUISES) {
            return Self(Self::RUNS_CODE);
        }
        let mut next = if chars.meets(SKIPPED_ANYWHERE) { self.0 } else { 0 };
        if chars.meets(SKIPPED_FIRST) {
            next |= self.0 & Self::START.0;
        }
        for (at, &byte) in SCHEMES.iter().enumerate() {
            if self.0 & 1 << at != 0 && chars.has_any_case(byte) {
                next |= if byte == b':' { Self::RUNS_CODE } else { 2 << at };
            }
        }
        Self(next)
    }

    fn after_any_number(mut self, chars: Chars) -> Self {
        loop {
            let next = Self(self.0 | self.after_one(chars).0);
            if std::mem::replace(&mut self, next) == next {
                return self;
            }
        }
    }

    pub fn after_piece(self, piece: Piece, program: &Program) -> Self {
        if self.is_harmless() {
            return self;
        }
        let patterns = program.lineage(piece.declared).filter_map(|declared| declared.pattern.as_ref());
        let starts = patterns.filter(|pattern| is_anchored_at_start(&pattern.hir));
        let by_patterns = starts.map(|pattern| {
            let matched = self.after_match(&pattern.hir);
            if Chars::admitted_by(&pattern.hir) == Chars::ALL { matched.after_any_number(piece.chars) } else { matched }
        });
        let cases = by_patterns.chain([self.after_any_number(piece.chars)]);
        cases.min_by_key(|scheme| (scheme.runs_code(), scheme.0.count_ones())).unwrap_or(self)
    }

    fn after_match(self, hir: &Hir) -> Self {
        match hir.kind() {
            _ if self.is_harmless() => self,
            HirKind::Empty | HirKind::Look(_) => self,
            HirKind::Literal(literal) => {
                literal.0.iter().fold(self, |scheme, &byte| scheme.after_one(Chars::byte(byte)))
            }
            HirKind::Class(_) => self.after_one(Chars::matched_by(hir)),
            HirKind::Capture(group) => self.after_match(&group.sub),
            HirKind::Concat(parts) => parts.iter().fold(self, Self::after_match),
            HirKind::Alternation(cases) => Self(cases.iter().fold(0, |all, case| all | self.after_match(case).0)),
            HirKind::Repetition(repetition) => {
                let once = self.after_match(&repetition.sub);
                let more = if repetition.max == Some(1) { once } else { once.after_any_number(Chars::matched_by(hir)) };
                Self(more.0 | if repetition.min == 0 { self.0 } else { 0 })
            }
        }
    }
}
