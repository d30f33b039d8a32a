//! Where in the output a piece of text lands, and which escaping fits there.
//!
//! Each kind of output has a small lexer that reads the library's own text. Text that is not free moves it as a letter
//! would.

mod code;
mod language;
mod markup;
mod scheme;
mod yaml;

use super::chars::Chars;
use super::piece::{Piece, Quoting};
use crate::engine::reading::program::{Program, extension_of, is_markup};
use code::Code;
use language::Language;
use markup::Markup;
use yaml::Yaml;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place<'p> {
    Markup(Markup<'p>),
    Yaml(Yaml),
    Code(Code<'p>),
    Path,
    /// A file whose extension depends on a hole.
    UnknownFile,
    /// After quotes or tags that a helper has taken apart.
    Lost,
}

/// Why a piece may not land in a place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Objection {
    /// Completes "reaches ...".
    pub place: &'static str,
    pub advice: &'static str,
    /// Whether it is in program code, outside strings and comments.
    pub is_bare_code: bool,
}

fn object(place: &'static str, advice: &'static str) -> Option<Objection> {
    Some(Objection { place, advice, is_bare_code: false })
}

const COMMENT_ADVICE: &str =
    "no helper keeps text inside a comment: move it out, or make a name of it with `kebabCase`";

impl<'p> Place<'p> {
    pub fn start_of_main(program: &Program) -> Self {
        let settings = &program.settings;
        match (&settings.extension, &settings.output_file) {
            (Some(extension), _) => Self::start_of(program, &extension.text),
            (None, path) => Self::start_of_file(program, path.as_ref().map_or("", |path| &path.text), true),
        }
    }

    pub fn start_of_file(program: &Program, path_end: &str, is_whole_path: bool) -> Self {
        match extension_of(path_end) {
            "" if is_whole_path || path_end.contains('/') => {
                Self::start_of(program, path_end.rsplit('/').next().unwrap_or_default())
            }
            "" => Self::UnknownFile,
            extension => Self::start_of(program, extension),
        }
    }

    fn start_of(program: &Program, extension: &str) -> Self {
        let extension = extension.to_ascii_lowercase();
        match Language::of(&extension) {
            _ if is_markup(&extension) => Self::Markup(Markup::Text),
            _ if extension == "yaml" || extension == "yml" => Self::Yaml(Yaml::default()),
            Language::Unknown if program.settings.escapes_html == Some(true) => Self::Markup(Markup::Text),
            language => Self::Code(Code::new(language)),
        }
    }

    pub fn after(self, text: &'p str) -> Self {
        match self {
            Self::Markup(markup) => Self::Markup(markup.after(text)),
            Self::Yaml(yaml) => Self::Yaml(yaml.after(text)),
            Self::Code(code) => Self::Code(code.after(text)),
            Self::Path | Self::UnknownFile | Self::Lost => self,
        }
    }

    pub fn after_piece(self, piece: Piece, program: &Program) -> Self {
        match (piece.quoting.filter(|_| !piece.is_escaped), self) {
            (Some(Quoting::Json | Quoting::SqlIdent), _) => self.after("\"x\""),
            (Some(Quoting::SqlString | Quoting::Shell), _) => self.after("'x'"),
            (Some(Quoting::Yaml), Self::Yaml(yaml)) if piece.is_free() => Self::Yaml(yaml.after_free_value()),
            (_, Self::Markup(markup)) => Self::Markup(markup.after_piece(piece, program)),
            _ => self.after("x"),
        }
    }

    pub fn objection(self, piece: Piece, program: &Program) -> Option<Objection> {
        match self {
            Self::Markup(markup) => markup.objection(piece, program),
            _ if !piece.is_free() => None,
            Self::Yaml(yaml) => yaml.objection(piece),
            Self::Code(code) => code.objection(piece),
            Self::Path => object("a file's path", "make a name of it with `kebabCase` or `snakeCase`"),
            Self::UnknownFile => object("a file of unknown kind", "end the file's path with a fixed extension"),
            Self::Lost => object(
                "a place that cannot be told",
                "a helper has cut or rewritten quotes or tags of the library's: apply it before they are added",
            ),
        }
    }

    /// Why the word that ends here may not run on.
    pub fn objection_to_more(self) -> Option<Objection> {
        if let Self::Yaml(yaml) = self { yaml.objection_to_more() } else { None }
    }

    /// Whether the library's own text, in no known order, could lead out of this place.
    pub fn is_upset_by(self, piece: Piece) -> bool {
        let upsetting = match self {
            _ if piece.origin.is_some() || piece.quoting.is_some() || piece.is_escaped => Chars::NONE,
            Self::Markup(Markup::Text) => Chars::of("<"),
            Self::Markup(_) => Chars::MARKUP,
            Self::Yaml(_) | Self::Code(_) => Chars::QUOTES,
            Self::Path | Self::UnknownFile | Self::Lost => Chars::NONE,
        };
        piece.chars.meets(upsetting)
    }

    /// The place at the start of text whose later lines will be indented.
    pub fn before_indented(self) -> Self {
        match self {
            Self::Yaml(yaml) => Self::Yaml(yaml.before_indented()),
            Self::Code(code) => Self::Code(code.indented(true)),
            _ => self,
        }
    }

    pub fn after_indented(self, start: Self, width: u8) -> Self {
        match (self, start) {
            (Self::Yaml(end), Self::Yaml(start)) => Self::Yaml(end.after_indented(start, width)),
            (Self::Code(end), Self::Code(start)) => Self::Code(end.indented(start.is_indented)),
            _ => self,
        }
    }
}
