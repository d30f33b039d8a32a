//! Mistakes that come from where a text was copied, not from what it says.

/// Names the cause when a line that failed shows the marks of a word processor, a chat window or a wrong encoding.
pub(crate) fn pasting_mistake(line: &str) -> Option<&'static str> {
    let line = line.lines().next().unwrap_or_default();
    Some(match line {
        _ if line.contains('\0') => "the file holds NUL bytes, as UTF-16 does; save it as UTF-8",
        _ if line.trim_start().starts_with("```") => {
            "this is a Markdown code fence; remove the fence lines around the text"
        }
        _ if line.contains(['“', '”', '„', '‘', '’']) => {
            "this line has curly quotes, which quote nothing; a string takes straight ones: \"text\""
        }
        _ if line.contains(['\u{a0}', '\u{202f}', '\u{2007}']) => {
            "this line has a no-break space, which does not separate words; type a plain space"
        }
        _ if line.contains(|c: char| !c.is_ascii() && c.is_whitespace()) => {
            "this line has a Unicode space, which does not separate words; type a plain space"
        }
        _ if line.contains(['\u{200b}', '\u{2060}', '\u{feff}']) => {
            "this line has an invisible zero-width character; delete it"
        }
        _ if line.contains('\r') => {
            "this line has a carriage return with no line feed; save the file with LF or CRLF line ends"
        }
        _ => return None,
    })
}
