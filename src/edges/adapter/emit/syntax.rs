//! Pieces of a library's text.

pub(super) fn block(opening: &str, lines: &[impl AsRef<str>]) -> String {
    let body: String = lines.iter().map(|line| format!("    {}\n", line.as_ref())).collect();
    format!("{opening}\n{body}end")
}

/// A string literal that stands for exactly `text`, also where holes are active.
pub(super) fn quote(text: &str) -> String {
    let escapes = [("\\", "\\\\"), ("\"", "\\\""), ("${", "\\${"), ("\n", "\\n"), ("\r", "\\r"), ("\t", "\\t")];
    format!("\"{}\"", escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to)))
}
