//! Finds the end of a piece of text: tokens that touch, such as `2024-01-05`, `web-1` or `rgb(0,0,0)`.

use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::lexer::{Lexer, TokenKind};
use crate::engine::ground::lexical::stops::Stops;
use crate::engine::ground::limits::Budget;

/// Takes what touches `start`, up to one of `stops` or a bracket that has no partner in the piece.
#[inline]
pub(crate) fn piece_end(lexer: &Lexer<'_>, start: usize, stops: Stops, budget: &Budget<'_>) -> Fallible<usize> {
    let (mut at, mut end, mut open_brackets) = (start, start, 0usize);
    while let Some(token) = lexer.touching(at) {
        budget.spend_on_bytes(token.end - at);
        budget.step()?;
        let typed = lexer.slice(token);
        let is_sign = matches!(token.kind, TokenKind::Punctuation | TokenKind::Bracket);
        if let Some(stop) = (is_sign && open_brackets == 0).then(|| stops.find_in(typed)).flatten() {
            return Ok(token.start + stop);
        }
        match typed {
            "(" | "[" | "{" => open_brackets += 1,
            ")" | "]" | "}" if open_brackets == 0 => break,
            ")" | "]" | "}" => open_brackets -= 1,
            _ => {}
        }
        at = token.end;
        if open_brackets == 0 {
            end = at;
        }
    }
    Ok(end)
}
