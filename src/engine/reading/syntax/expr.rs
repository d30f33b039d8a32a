//! Builds expression trees from the grammar's flat operands and operators.

use std::iter::Peekable;

use pest::iterators::Pairs;

use super::ast::{Expr, ExprKind, Word};
use super::{MAX_NESTING, Pair, Reader, Rule, syntax_error, too_deep};
use crate::engine::ground::diagnostic::quoted;
use crate::engine::ground::source::Span;
use crate::engine::ground::value::{Number, Operator};

type Pieces<'t> = Peekable<Pairs<'t, Rule>>;

/// How far down an expression a part stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Depth {
    brackets: usize,
    /// Pipes and prefix operators, which deepen the tree without any bracket.
    wrappers: usize,
    /// Whether strings here get the classic treatment of a hole in a backtick literal.
    pub halves_backslashes: bool,
}

impl Reader<'_> {
    pub(super) fn next_word(&self, parts: &mut Pairs<'_, Rule>) -> Word {
        parts.next().map(|word| self.word(&word)).unwrap_or_default()
    }

    pub(super) fn next_expr(&mut self, parts: &mut Pairs<'_, Rule>, around: Span) -> Expr {
        self.expr_or_invalid(parts.next(), around, Depth::default())
    }

    pub(super) fn expr_or_invalid(&mut self, pair: Option<Pair<'_>>, span: Span, depth: Depth) -> Expr {
        pair.map_or(Expr { span, kind: ExprKind::Invalid }, |pair| self.expr(pair, depth))
    }

    fn expr(&mut self, pair: Pair<'_>, mut depth: Depth) -> Expr {
        let (span, rule) = (self.span(&pair), pair.as_rule());
        depth.brackets += usize::from(matches!(rule, Rule::group | Rule::index | Rule::list | Rule::map));
        if depth.brackets > MAX_NESTING {
            return self.invalid(too_deep(span, "brackets"));
        }
        let kind = match rule {
            Rule::expr => return self.pipeline(pair, span, depth),
            Rule::string | Rule::backtick => return self.text_at(pair, depth),
            Rule::index => return self.expr_or_invalid(pair.into_inner().next(), span, depth),
            Rule::group => match self.expr_or_invalid(pair.into_inner().next(), span, depth).kind {
                ExprKind::Name(name) => ExprKind::Enclosed(name),
                inner => inner,
            },
            Rule::number => return self.number(&pair),
            Rule::name => ExprKind::Text(pair.as_str().into()),
            Rule::plain_string => ExprKind::Text(super::text::string_content(pair.as_str(), depth.halves_backslashes)),
            Rule::list => ExprKind::List(self.items(pair.into_inner(), depth)),
            Rule::map => ExprKind::Map(in_pairs(self.items(pair.into_inner(), depth))),
            _ => {
                let mut parts = pair.into_inner();
                let head = self.next_word(&mut parts);
                match self.items(parts, depth) {
                    arguments if rule == Rule::call => ExprKind::Call(head, arguments),
                    steps if steps.is_empty() => word_literal(&head.text).unwrap_or(ExprKind::Name(head.text)),
                    steps => ExprKind::Path(head, steps),
                }
            }
        };
        Expr { span, kind }
    }

    fn items(&mut self, parts: Pairs<'_, Rule>, depth: Depth) -> Vec<Expr> {
        parts.map(|part| self.expr(part, depth)).collect()
    }

    fn pipeline(&mut self, pair: Pair<'_>, span: Span, mut depth: Depth) -> Expr {
        let pieces = pair.into_inner();
        depth.wrappers += pieces.clone().rev().take_while(|piece| piece.as_rule() == Rule::pipe).count();
        if depth.wrappers > MAX_NESTING {
            return self.invalid(too_deep(span, "pipes"));
        }
        let mut pieces = pieces.peekable();
        let mut value = self.chain(&mut pieces, 0, span, depth);
        for pipe in pieces {
            let span = self.span(&pipe);
            let mut parts = pipe.into_inner();
            let helper = self.next_word(&mut parts);
            let mut arguments = self.items(parts, depth);
            let span = value.span.to(span);
            arguments.push(value);
            value = Expr { span, kind: ExprKind::Call(helper, arguments) };
        }
        value
    }

    /// Reads operands joined by operators of rank `loosest` or tighter.
    fn chain(&mut self, pieces: &mut Pieces<'_>, loosest: u8, span: Span, depth: Depth) -> Expr {
        let upcoming = |pieces: &mut Pieces<'_>| {
            pieces
                .peek()
                .filter(|piece| piece.as_rule() == Rule::infix)
                .and_then(|piece| Operator::from_symbol(piece.as_str()))
        };
        let mut left = self.operand(pieces, span, depth);
        while let Some(rank) = upcoming(pieces).map(Operator::rank).filter(|&rank| rank >= loosest) {
            let mut rest = Vec::new();
            while let Some(operator) = upcoming(pieces).filter(|operator| operator.rank() == rank) {
                pieces.next();
                rest.push((operator, self.chain(pieces, rank + 1, span, depth)));
            }
            let span = rest.last().map_or(span, |(_, last)| left.span.to(last.span));
            left = Expr { span, kind: ExprKind::Chain(Box::new(left), rest) };
        }
        left
    }

    fn operand(&mut self, pieces: &mut Pieces<'_>, span: Span, mut depth: Depth) -> Expr {
        let prefixes: Vec<_> = std::iter::from_fn(|| pieces.next_if(|piece| piece.as_rule() == Rule::prefix)).collect();
        let primary = pieces.next();
        depth.wrappers += prefixes.len();
        if depth.wrappers > MAX_NESTING {
            return self.invalid(too_deep(span, "prefix operators"));
        }
        let primary = self.expr_or_invalid(primary, span, depth);
        prefixes.iter().rev().fold(primary, |operand, prefix| {
            let wrap = if prefix.as_str() == "not" { ExprKind::Not } else { ExprKind::Negate };
            Expr { span: self.span(prefix).to(operand.span), kind: wrap(Box::new(operand)) }
        })
    }

    /// A value of the `context` block.
    pub(super) fn constant(&mut self, pair: Pair<'_>, depth: usize) -> Expr {
        let span = self.span(&pair);
        let kind = match pair.as_rule() {
            Rule::number => return self.number(&pair),
            Rule::constant_list | Rule::constant_map if depth == MAX_NESTING => {
                return self.invalid(too_deep(span, "brackets"));
            }
            Rule::constant_list => {
                ExprKind::List(pair.into_inner().map(|item| self.constant(item, depth + 1)).collect())
            }
            Rule::constant_map => {
                let parts = pair.into_inner().enumerate().map(|(index, part)| match index % 2 {
                    0 => Expr { span, kind: ExprKind::Text(self.word(&part).text) },
                    _ => self.constant(part, depth + 1),
                });
                ExprKind::Map(in_pairs(parts.collect()))
            }
            _ => word_literal(pair.as_str()).unwrap_or_else(|| ExprKind::Text(self.word(&pair).text)),
        };
        Expr { span, kind }
    }

    fn number(&mut self, pair: &Pair<'_>) -> Expr {
        let span = self.span(pair);
        match Number::parse(pair.as_str()) {
            Some(Number::Int(int)) => Expr { span, kind: ExprKind::Int(int) },
            Some(Number::Float(float)) => Expr { span, kind: ExprKind::Float(float) },
            None => {
                self.invalid(syntax_error(span, format!("the number {} does not fit 64 bits", quoted(pair.as_str()))))
            }
        }
    }

    pub(super) fn invalid(&mut self, problem: crate::engine::ground::diagnostic::Problem) -> Expr {
        let span = problem.span();
        self.report(problem);
        Expr { span, kind: ExprKind::Invalid }
    }
}

fn word_literal(word: &str) -> Option<ExprKind> {
    match word {
        "true" => Some(ExprKind::Bool(true)),
        "false" => Some(ExprKind::Bool(false)),
        "null" => Some(ExprKind::Nil),
        _ => None,
    }
}

fn in_pairs(items: Vec<Expr>) -> Vec<(Expr, Expr)> {
    let mut items = items.into_iter();
    std::iter::from_fn(|| items.next().zip(items.next())).collect()
}
