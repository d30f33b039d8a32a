//! Text that Markdown shows as it is.

use super::Args;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::value::{Buffer, Mark};

pub(super) fn escape(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    let mark = super::encode::mark_of_whole(Mark::Markdown, args);
    out.push_chars(markdown_text(args.str(0)), mark)
}

/// `text` on one line, with a backslash before each character that could be read as Markdown.
pub(crate) fn markdown_text(text: &str) -> impl Iterator<Item = char> {
    let text = text.trim();
    let list_marker = text.bytes().take_while(u8::is_ascii_digit).count();
    text.char_indices().flat_map(move |(at, character)| {
        let is_special = "\\`*_[]<>&#|~$".contains(character)
            || (at == list_marker && "-+=.):".contains(character))
            || (at + 1 == text.len() && character == '!');
        is_special.then_some('\\').into_iter().chain([if character.is_control() { ' ' } else { character }])
    })
}
