//! How numbers are spelled.

use super::{DIGIT, TokenKind, WORD, is, skip};

pub(crate) fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
    digits.first().is_some_and(u8::is_ascii_digit) && number(digits, 0).1 == digits.len()
}

/// The length of the `e5` or `E-7` that starts `rest`, or 0. `e5f` is a word.
pub(super) fn exponent_length(rest: &[u8]) -> usize {
    let digits = match rest {
        [b'e' | b'E', b'+' | b'-', ..] => 2,
        [b'e' | b'E', ..] => 1,
        _ => return 0,
    };
    let end = skip(rest, digits, DIGIT);
    if end > digits && !rest.get(end).is_some_and(|&next| is(next, WORD)) { end } else { 0 }
}

/// The kind and the end of the number whose first digit is at `at`.
#[inline(always)]
pub(super) fn number(bytes: &[u8], at: usize) -> (TokenKind, usize) {
    let whole = skip(bytes, at + 1, DIGIT);
    match bytes.get(whole..whole + 2) {
        Some(&[b'.', digit]) if is(digit, DIGIT) => (TokenKind::Float, skip(bytes, whole + 2, DIGIT)),
        _ => (TokenKind::Int, whole),
    }
}
