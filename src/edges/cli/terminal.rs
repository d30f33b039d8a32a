//! The standard streams: closed pipes, and colour as `NO_COLOR`, `CLICOLOR_FORCE` and the terminal allow.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anstyle::{AnsiColor, Style};

use crate::{Code, Error};

pub(super) const GOOD: Style = AnsiColor::Green.on_default();
pub(super) const BAD: Style = AnsiColor::Red.on_default();
pub(super) const PLACE: Style = AnsiColor::Cyan.on_default();
pub(super) const HEADING: Style = Style::new().bold();

/// Writes the bytes as they are to standard output, and tells whether anyone still reads it.
pub(super) fn print(text: &str) -> Result<bool, Error> {
    write_output(io::stdout().lock(), text)
}

/// Writes a report to standard output, with what [`paint`] has added only where colour is wanted.
pub(super) fn show(text: &str) -> Result<(), Error> {
    write_output(anstream::stdout().lock(), text).map(drop)
}

/// Writes to standard error, with colour only where it is wanted. If that fails there is nowhere left to say so.
pub(super) fn note(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// Styles text for [`show`]. Control characters in it become visible, so that a file cannot command the terminal.
pub(super) fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", crate::engine::plumbing::visible(&text.to_string()))
}

fn write_output(mut stream: impl Write, text: &str) -> Result<bool, Error> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Error::new(Code::Io, format!("cannot write to standard output: {error}"))),
    }
}
