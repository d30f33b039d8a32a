//! What becomes of a piece of script text in each kind of place.

mod code;
pub(super) mod comments;
mod markdown;
mod markup;
mod strings;
pub(super) mod values;

use std::borrow::Cow;
use std::ops::Range;

use super::draft::Rewrite;
use super::piece::Piece;
use super::quoting::{Around, Quoting, is_inert};
use super::scanner::{FenceKind, Scanner, head, last_line, tail};
use crate::engine::ground::bytes::{all, between};
use crate::engine::ground::value::{Mark, Offset};
pub(super) use code::BareValues;
pub(super) use strings::content_of;
use values::ValueFormat;

const NAME_THE_DATABASE: &str =
    "The library can name its database with the directive `escape postgres`, `escape sqlite` or `escape mysql`";

pub(super) enum Landing {
    /// A program, outside its strings and comments.
    Code(BareValues),
    /// A place that holds only letters, digits and these characters.
    Name(&'static str),
    /// A word of a shell command.
    Argument,
    Css,
    /// Output that is only checked. A helper's quotes may be what it needs, or may not.
    Unknown {
        takes_quoted: bool,
    },
    Path,

    Quoted(Quoting),
    /// A shell's string, in which a `$` before the text would take it for a name.
    Expanded(Quoting),
    QuotedField(Quoting),
    NginxString(Quoting),
    Jsx(Quoting),
    /// The target of a link.
    Address(Quoting),
    /// A regular expression between slashes.
    Pattern,

    /// With what must not come about in it, besides its closer.
    Comment(&'static [&'static str]),
    /// One that its reader may take for something else.
    TrickyComment(&'static [&'static str], IsDirective),
    /// One that a backslash at the end of its line continues.
    SplicedComment,

    Json,
    TomlKey,
    TomlValue,
    /// Of CSV, with its separator.
    Field(char),
    Nginx,

    Markup {
        keeps_indent: bool,
    },
    Attribute,
    UnquotedAttribute,
    Cdata,

    Markdown,
    CodeSpan,
    CodeBlock,
}

/// Whether a comment is more than a comment, given all that stands before its text, and that text.
pub(super) type IsDirective = fn(&str, &str) -> bool;

impl Landing {
    pub const fn is_comment(&self) -> bool {
        matches!(self, Self::Comment(_) | Self::TrickyComment(..) | Self::SplicedComment)
    }

    pub fn is_program(&self) -> bool {
        matches!(self, Self::Code(_))
    }

    /// Whether the piece is plain words that are fine here as they are, which is the common case.
    #[inline]
    pub fn takes_words(&self, scanner: &Scanner, piece: &Piece<'_>) -> bool {
        let is_printable = || all(&piece.laid_out, |bytes| between(bytes, b' ', b'~'));
        !(scanner.is_escaping || scanner.is_lost || piece.is_code())
            && scanner.fences().len() == 0
            && match self {
                Self::Markup { .. } if piece.has_entities => is_printable() && !piece.laid_out.starts_with('#'),
                Self::Markup { .. } | Self::Quoted(_) | Self::Comment(_) => is_inert(&piece.laid_out),
                _ => false,
            }
    }
}

pub(super) enum Replacement<'e> {
    /// Is written for a stretch of the original: the piece, or the whole token that it is in.
    Text { text: Cow<'e, str>, replaced: Range<usize> },
    /// Is written for the piece, and then read like the library's own text.
    Code(Cow<'e, str>),
}

pub(super) struct Objection {
    pub help: Cow<'static, str>,
    /// What the place cannot hold.
    pub character: Option<char>,
    /// The text at fault and where it came from, if that is not the first piece of its token.
    pub culprit: Option<(String, Offset)>,
}

impl Objection {
    pub fn new(help: impl Into<Cow<'static, str>>) -> Self {
        Self { help: help.into(), character: None, culprit: None }
    }

    pub fn of(character: char, help: &'static str) -> Self {
        Self { character: Some(character), ..Self::new(help) }
    }
}

impl From<char> for Objection {
    fn from(character: char) -> Self {
        Self::of(
            character,
            "leave that out of the text, or have the library write it in a kind of string that has escapes",
        )
    }
}

pub(super) type Decision<T> = Result<T, Objection>;

/// Where a piece stands.
pub(super) struct Spot<'s, 't, 'a> {
    scanner: &'s Scanner,
    draft: &'s Rewrite<'t, 'a>,
    /// All that has been written.
    before: &'s str,
    after: &'t str,
}

impl<'s, 't, 'a> Spot<'s, 't, 'a> {
    pub fn new(scanner: &'s Scanner, draft: &'s Rewrite<'t, 'a>) -> Self {
        Self { scanner, draft, before: draft.written(), after: "" }
    }

    pub fn land(mut self, piece: &Piece<'t>) -> Decision<Replacement<'static>> {
        self.after = &self.draft.source()[piece.bytes.end..];
        if self.scanner.is_lost && self.scanner.kind.is_any_sql() {
            return Err(Objection::new(format!(
                "databases differ on where a comment before it starts or ends. {NAME_THE_DATABASE}"
            )));
        }
        if self.scanner.is_lost {
            return Err(Objection::new(
                "Capy cannot tell where this is: the library's text before it nests too deeply, or a value names a delimiter",
            ));
        }
        if self.scanner.is_escaping && !piece.is_code() {
            return match piece.is_plain_name() {
                true => Ok(Replacement::Code(piece.text.to_string().into())),
                false => Err(Objection::new(
                    "the library writes a backslash right before it, which would undo its escapes: write two",
                )),
            };
        }
        let resolved = self.is_inside_markup_but_not_markup(piece).then(|| piece.without_entities());
        let mut edit = self.decide(resolved.as_ref().unwrap_or(piece))?;
        let has_entities = self.scanner.fences().any(|fence| fence.has_entities);
        match &mut edit {
            Replacement::Text { text, .. } => {
                if has_entities {
                    *text = markup::with_entities(text, self.scanner).into();
                }
                self.check_fences(text)?;
            }
            Replacement::Code(text) if has_entities => {
                // Its quotes are entities now, so it is not read any further.
                let text = markup::with_entities(text, self.scanner).into();
                return Ok(if text == piece.laid_out {
                    Replacement::Code(text)
                } else {
                    Replacement::Text { text, replaced: piece.bytes.clone() }
                });
            }
            Replacement::Code(_) => {}
        }
        Ok(edit)
    }

    /// Whether the piece was escaped for markup, and stands in a script, a style or the like.
    fn is_inside_markup_but_not_markup(&self, piece: &Piece<'_>) -> bool {
        let frame = self.scanner.frame;
        let is_markup =
            matches!(frame.region.landing, Landing::Markup { .. } | Landing::Attribute | Landing::UnquotedAttribute)
                || frame.close == "-->";
        // `escapeHtml` in a script is for the page that the script builds.
        let is_wanted = piece.mark == Mark::Entities && !self.scanner.fences().any(|fence| fence.has_entities);
        piece.has_entities && self.scanner.kind.is_markup && !is_markup && !is_wanted
    }

    fn decide(&self, piece: &Piece<'t>) -> Decision<Replacement<'static>> {
        let region = self.scanner.frame.region;
        let is_bare = matches!(
            region.landing,
            Landing::Code(_)
                | Landing::Name(_)
                | Landing::Argument
                | Landing::Css
                | Landing::Unknown { .. }
                | Landing::Path
                | Landing::Nginx
                | Landing::Markdown
        );
        let is_markup = matches!(region.landing, Landing::Markup { .. } | Landing::UnquotedAttribute);
        let is_block = is_markup && !self.scanner.kind.is_markup && piece.laid_out.ends_with('\n');
        if (piece.is_code() && (is_bare || is_block)) || (piece.mark == Mark::Expr && is_markup) {
            return Ok(Replacement::Code(piece.laid_out.to_string().into()));
        }
        let text = match &region.landing {
            Landing::Name(_) | Landing::Argument if let Some(list) = self.exec_form(piece)? => list,
            Landing::Code(code) => return self.in_code(code, piece),
            Landing::Name(allowed) => return self.in_name(allowed, piece),
            Landing::Argument => self.in_command(piece)?,
            Landing::Css => self.in_css(piece)?,
            &Landing::Unknown { takes_quoted } => self.in_unknown(piece, takes_quoted)?,
            Landing::Path => code::in_path(piece)?,
            &Landing::Comment(sequences) => self.in_comment(piece, sequences, false),
            &Landing::TrickyComment(sequences, is_directive) => {
                self.in_tricky_comment(piece, sequences, is_directive)?
            }
            Landing::SplicedComment => self.in_comment(piece, &[], true),
            Landing::Json => return self.in_token(ValueFormat::Json, piece),
            Landing::TomlKey => return self.in_token(ValueFormat::TomlKey, piece),
            Landing::TomlValue => return self.in_token(ValueFormat::TomlValue, piece),
            &Landing::Field(separator) => return self.in_token(ValueFormat::Csv(separator), piece),
            Landing::Nginx => return self.in_token(ValueFormat::Nginx, piece),
            &Landing::Markup { keeps_indent } => self.in_markup(piece, keeps_indent)?,
            Landing::Attribute => self.in_attribute(piece)?,
            Landing::UnquotedAttribute => self.in_unquoted_attribute(piece)?,
            Landing::Cdata => self.in_cdata(piece)?,
            Landing::Markdown => self.in_markdown(piece)?,
            Landing::CodeSpan => self.in_code_span(piece)?,
            Landing::CodeBlock => self.in_code_block(piece),
            _ => self.in_string(piece)?,
        };
        Ok(Replacement::Text { text: text.into(), replaced: piece.bytes.clone() })
    }

    /// What the innermost region holds so far.
    fn content(&self) -> &'s str {
        &self.before[self.scanner.frame.start.min(self.before.len())..]
    }

    fn around(&self) -> Around<'_> {
        let is_in_element = self.scanner.fences().any(|fence| fence.form == FenceKind::Tag && !fence.has_entities);
        let outer: &[&str] = if is_in_element { &["</", "<!--"] } else { &[] };
        Around { before: self.content(), after: self.after, close: self.scanner.frame.close, outer }
    }

    /// Refuses text that would end a region further out.
    fn check_fences(&self, text: &str) -> Decision<()> {
        if self.scanner.fences().len() == 0 {
            return Ok(());
        }
        let before = tail(self.before, 256);
        let window = [before, text, head(self.after, 256), "\n"].concat();
        for fence in self.scanner.fences() {
            let ends_it = match fence.form {
                FenceKind::Instruction => match text.chars().find(|it| "\n\r".contains(*it)) {
                    Some(line_break) => {
                        return Err(Objection::of(line_break, "an instruction of a Dockerfile is one line"));
                    }
                    None => text.trim_end().ends_with('\\') && self.after.trim_start_matches(' ').starts_with('\n'),
                },
                FenceKind::Line(..) => fence
                    .find(&window, before.len() - last_line(before).len())
                    .is_some_and(|found| found.start <= before.len() + text.len()),
                // The quote of `r#"` does not start a closer, but a fourth one after `"""` changes the opener.
                FenceKind::Exact if self.content().is_empty() && !fence.closer.ends_with(&fence.closer[..1]) => {
                    fence.find(&window, before.len()).is_some_and(|found| found.start < before.len() + text.len())
                }
                FenceKind::Comment => {
                    let joined = [tail(before, 1), text, head(self.after, 1)].concat();
                    if joined.contains("/*") || joined.contains("*/") {
                        return Err(Objection::new(
                            "some servers take this place for a comment, where `/*` and `*/` count even in a string",
                        ));
                    }
                    false
                }
                FenceKind::Exact | FenceKind::Tag => fence
                    .find(&window, before.len().saturating_sub(fence.closer.len() - 1))
                    .is_some_and(|found| found.start < before.len() + text.len()),
            };
            if ends_it {
                let closer = fence.closer.escape_debug();
                return Err(Objection::new(format!(
                    "`{closer}` would end that place: leave it out, or have the library use another delimiter"
                )));
            }
        }
        Ok(())
    }
}
