//! From the bytes of a file to its text, or to the reason why they are none.

use super::diagnostic::{Code, Diagnostic, Error, Fallible, Problem};
use super::source::{FileId, Source, Sources, Span};

impl Source<'static> {
    /// Decodes UTF-8.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self, Error> {
        Ok(Self::new(name, decode(name, bytes)?))
    }
}

pub(crate) fn decode(name: &str, bytes: Vec<u8>) -> Result<String, Diagnostic> {
    String::from_utf8(bytes).map_err(|error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        let (line, column) = Source::new(name, &*valid).end();
        Diagnostic::error(Code::Encoding, format!("{name}:{line}:{column} is not UTF-8 text"))
            .with_help("save the file as UTF-8; UTF-16 (\"Unicode\"), Latin-1 and Windows-1252 are not read")
    })
}

impl Sources<'_> {
    /// A file that ends its lines with CR alone would read as one line, and as nothing if that starts with a comment.
    pub fn check_line_ends(&self, file: FileId) -> Fallible<()> {
        let text = self.get(file).text().as_bytes();
        let Some(at) = memchr::memchr(b'\n', text).map_or_else(|| memchr::memchr(b'\r', text), |_| None) else {
            return Ok(());
        };
        let problem = Problem::new(Code::Encoding, "the lines of this file end in a carriage return (CR) alone");
        Err(problem.at(Span::new(file, at..at + 1)).help("save it with LF or CRLF line ends"))
    }
}
