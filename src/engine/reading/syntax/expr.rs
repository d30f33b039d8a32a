//! Builds expression trees from the grammar's flat operands and operators.

use std::iter::Peekable;

use pest::iterators::Pairs;

use super::ast::{Expr, ExprKind, Loop, Word};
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
        depth.brackets +=
            usize::from(matches!(rule, Rule::group | Rule::index | Rule::list | Rule::map | Rule::listing));
        if depth.brackets > MAX_NESTING {
            return self.invalid(too_deep(span, "brackets"));
        }
        let kind = match rule {
            Rule::expr | Rule::item | Rule::source => return self.choice(pair, span, depth),
            Rule::calls => ExprKind::Calls(pair.into_inner().map(|name| self.word(&name)).collect()),
            Rule::listing => {
                let mut parts = pair.into_inner();
                let Some(visits) = parts.next().map(|visits| self.visits_at(visits, depth)) else {
                    return Expr { span, kind: ExprKind::Invalid };
                };
                ExprKind::Listing(Box::new(visits), Box::new(self.expr_or_invalid(parts.next(), span, depth)))
            }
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
                    arguments if rule != Rule::path => ExprKind::Call(head, arguments),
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

    pub(super) fn visits(&mut self, head: Pair<'_>) -> Loop {
        self.visits_at(head, Depth::default())
    }

    fn visits_at(&mut self, head: Pair<'_>, depth: Depth) -> Loop {
        let span = self.span(&head);
        let mut parts = head.into_inner();
        let first = self.next_word(&mut parts);
        let (key, item) = match parts.next().filter(|part| part.as_rule() == Rule::name) {
            Some(second) => (parts.next().map(|_| first), self.word(&second)),
            None => (None, first),
        };
        let collection = self.expr_or_invalid(parts.next(), span, depth);
        let filter = parts.next().map(|filter| self.expr_or_invalid(filter.into_inner().next(), span, depth));
        Loop { key, item, collection, filter }
    }

    /// Reads a whole expression: branches with `?` and `:` between them.
    fn choice(&mut self, pair: Pair<'_>, span: Span, depth: Depth) -> Expr {
        let pieces = &mut pair.into_inner().peekable();
        let take = |pieces: &mut Pieces<'_>, rule| pieces.next_if(|piece| piece.as_rule() == rule).is_some();
        let (mut arms, mut last) = (Vec::new(), Some(self.pipeline(pieces, span, depth)));
        while take(pieces, Rule::if_true) {
            let Some(condition) = last else {
                let problem = syntax_error(span, "a `?` follows another with no `:` between them");
                return self.invalid(problem.help("put the inner one in parentheses: `a ? (b ? c : d) : e`"));
            };
            arms.push((condition, self.pipeline(pieces, span, depth)));
            last = take(pieces, Rule::if_false).then(|| self.pipeline(pieces, span, depth));
        }
        match last {
            Some(only) if arms.is_empty() => only,
            last => Expr { span, kind: ExprKind::Choice(arms, last.map(Box::new)) },
        }
    }

    fn pipeline(&mut self, pieces: &mut Pieces<'_>, span: Span, mut depth: Depth) -> Expr {
        let is_pipe = |piece: &Pair<'_>| matches!(piece.as_rule(), Rule::pipe | Rule::source_pipe);
        let branch = pieces.clone().take_while(|piece| !matches!(piece.as_rule(), Rule::if_true | Rule::if_false));
        depth.wrappers += branch.filter(is_pipe).count();
        if depth.wrappers > MAX_NESTING {
            pieces.for_each(drop);
            return self.invalid(too_deep(span, "pipes"));
        }
        let mut value = self.chain(pieces, 0, span, depth);
        while let Some(pipe) = pieces.next_if(is_pipe) {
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
                .map(|piece| Operator::from_symbol(piece.as_str()))
        };
        let mut left = self.operand(pieces, span, depth);
        while let Some(rank) = upcoming(pieces).map(rank_of).filter(|&rank| rank >= loosest) {
            let mut rest = Vec::new();
            while let Some(operator) = upcoming(pieces).filter(|&operator| rank_of(operator) == rank) {
                pieces.next();
                rest.push((operator, self.chain(pieces, rank + 1, span, depth)));
            }
            let span = rest.last().map_or(span, |(_, last)| left.span.to(last.span));
            let kind = if rank == rank_of(None) {
                ExprKind::Fallback(std::iter::once(left).chain(rest.into_iter().map(|(_, right)| right)).collect())
            } else {
                let rest = rest.into_iter().filter_map(|(operator, right)| Some((operator?, right)));
                ExprKind::Chain(Box::new(left), rest.collect())
            };
            left = Expr { span, kind };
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

/// `None` stands for `??`, which binds just tighter than a comparison.
fn rank_of(operator: Option<Operator>) -> u8 {
    operator.map_or(2 * Operator::Equal.rank() + 1, |operator| 2 * operator.rank())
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
