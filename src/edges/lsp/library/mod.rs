//! A library in the editor. Its own names come from its tokens, so they are known while it is broken; imported names
//! and signatures come from the latest version that loaded.

mod suggest;
mod tokens;

use std::path::PathBuf;
use std::sync::Arc;

use super::diagnostics;
use super::files::{Buffer, Files, Loaded, Overlay};
use super::language::Reading;
use crate::edges::catalog::{Entry, MAIN_FILE};
use crate::engine::describing::outline::symbol::{Card, Symbol, token_at};
use crate::engine::describing::outline::{Suggestions, Token, TokenKind};
use crate::engine::ground::helpers::{Helper, Param};
use crate::engine::reading::program::rules;
use crate::engine::reading::program::{Builtin, Take};
use crate::engine::reading::syntax::{self, Form};
use crate::{Description, Diagnostic, Library, Position};

pub(super) struct LibraryText {
    buffer: Arc<Buffer>,
    overlay: Arc<Overlay>,
    loaded: Loaded,
    vocabulary: Option<Description>,
    tokens: Vec<Token>,
}

impl LibraryText {
    pub fn read(buffer: Arc<Buffer>, files: &mut Files) -> Self {
        let (overlay, loaded) = Self::load_importer(&buffer, files).unwrap_or_else(|| {
            let overlay = files.overlay(&buffer.path());
            let loaded = files.load(buffer.text.source.clone(), &overlay);
            (overlay, loaded)
        });
        let vocabulary = loaded.library.as_ref().map(Library::describe);
        Self { tokens: tokens::read(buffer.text.as_str()), buffer, overlay, loaded, vocabulary }
    }

    /// The `lib.capy` beside or just above the file, if it imports the file, which may then use all its names.
    fn load_importer(buffer: &Buffer, files: &mut Files) -> Option<(Arc<Overlay>, Loaded)> {
        let path = buffer.path().filter(|path| !path.ends_with(MAIN_FILE))?;
        let main = path.ancestors().skip(1).take(2).map(|folder| folder.join(MAIN_FILE)).find(|main| main.is_file())?;
        let overlay = files.overlay([&main]);
        let loaded = files.load_entry(&Entry::at(main), &overlay);
        let is_imported = overlay.files_read().iter().any(|read| buffer.text.source.path() == Some(read));
        is_imported.then_some((overlay, loaded))
    }

    fn text(&self) -> &str {
        self.buffer.text.as_str()
    }

    fn name(&self, token: &Token) -> &str {
        self.text()[token.bytes.clone()].trim_matches('"')
    }

    /// The line on which a token starts, without its indent.
    fn line_of(&self, token: &Token) -> &str {
        self.text()[self.buffer.text.source.line_at(token.bytes.start).1].trim()
    }

    fn declared(&self, kind: TokenKind) -> impl Iterator<Item = &Token> {
        self.tokens.iter().filter(move |token| token.is_declaration && token.kind == kind)
    }

    fn is_macro(&self, token: &Token) -> bool {
        self.line_of(token).starts_with("macro")
    }

    /// The captures and variables that are declared before `offset` in the same declaration, the nearest first.
    fn variables_before(&self, offset: usize) -> impl Iterator<Item = &Token> {
        let before = self.tokens[..self.tokens.partition_point(|token| token.bytes.start <= offset)].iter().rev();
        let starts_declaration = |token: &Token| match token.kind {
            TokenKind::Keyword => matches!(self.name(token), "file" | "file_template"),
            kind => token.is_declaration && kind != TokenKind::Variable,
        };
        before.take_while(move |token| !starts_declaration(token)).filter(|token| token.is_declaration)
    }

    fn own(&self, token: &Token) -> (Card, Option<Position>) {
        (Card::new(self.line_of(token), ""), Some(self.buffer.text.source.position(&token.bytes)))
    }

    fn function(&self, name: &str) -> Option<(Card, Option<Position>)> {
        let own = self.declared(TokenKind::Function).find(|token| self.name(token) == name && !self.is_macro(token));
        let known = self.vocabulary.iter().flat_map(|it| &it.functions).find(|function| function.name == name);
        self.merged(own, known.map(|function| (Card::of_function(function), function.position.clone())))
    }

    fn declared_type(&self, name: &str) -> Option<(Card, Option<Position>)> {
        let own = self.declared(TokenKind::Type).find(|token| self.name(token) == name);
        let known = self.vocabulary.iter().flat_map(|it| &it.types).find(|declared| declared.name == name);
        self.merged(own, known.map(|declared| (Card::of_type(declared), declared.position.clone())))
    }

    fn callable(&self, name: &str) -> Option<(Card, Option<Position>)> {
        let own = self.declared(TokenKind::Function).find(|token| self.name(token) == name && self.is_macro(token));
        let imported = self.loaded.library.as_ref().filter(|_| own.is_none()).and_then(|library| {
            let found = library.program().macros.iter().find(|found| found.name == name)?;
            Some((Card::new(&format!("macro {name}"), ""), library.source_map().position(found.span)))
        });
        self.merged(own, imported)
            .or_else(|| Some((Card::new(&helper_signature(Helper::find(name, false)?), ""), None)))
    }

    /// The loaded library describes a name best, but only the text knows where it stands now.
    fn merged(&self, own: Option<&Token>, known: Option<(Card, Position)>) -> Option<(Card, Option<Position>)> {
        match (own.map(|token| self.own(token)), known) {
            (Some((_, position)), Some((card, _))) => Some((card, position)),
            (None, Some((card, position))) => (!self.buffer.is(&position.file)).then_some((card, Some(position))),
            (own, None) => own,
        }
    }

    fn explain(&self, token: &Token) -> Option<(Card, Option<Position>)> {
        let name = self.name(token);
        let keyword = self.line_of(token).split([' ', '\t']).next().unwrap_or_default();
        let is_header =
            ["function", "export", "within", "declares"].contains(&keyword) || keyword.starts_with("block_");
        match token.kind {
            TokenKind::Function if is_header => self.function(name),
            TokenKind::Function => self.callable(name),
            TokenKind::Type if token.is_declaration || keyword == "base" => {
                self.declared_type(name).or_else(|| built_in_type(name))
            }
            TokenKind::Type => self.function(name).or_else(|| self.declared_type(name)).or_else(|| built_in_type(name)),
            TokenKind::Variable => match self.variables_before(token.bytes.start).find(|it| self.name(it) == name) {
                Some(declared) => Some(self.own(declared)),
                None => self.callable(name),
            },
            TokenKind::Keyword => {
                let is_named = |(keyword, _): &&Form| *keyword == name;
                let forms = syntax::forms_after(&self.text()[..token.bytes.start]);
                forms.iter().find(is_named).map(|(_, form)| (Card::new(form, ""), None))
            }
            _ => None,
        }
    }
}

impl Reading for LibraryText {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        match &self.loaded {
            Loaded { error: Some(error), .. } => diagnostics::of_error(error),
            Loaded { library, .. } => {
                let holes = library.iter().flat_map(Library::open_holes).map(|hole| hole.to_diagnostic());
                let is_own =
                    |it: &Diagnostic| it.labels.first().is_none_or(|label| self.buffer.is(&label.position.file));
                library.iter().flat_map(Library::warnings).chain(holes).filter(is_own).collect()
            }
        }
    }

    fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    fn suggest(&self, offset: usize) -> Suggestions {
        suggest::at(self, offset)
    }

    fn symbol(&self, offset: usize) -> Option<Symbol> {
        let token = token_at(&self.tokens, offset)?;
        self.explain(token).map(|(card, definition)| Symbol { bytes: token.bytes.clone(), card, definition })
    }

    fn files_read(&self) -> Vec<PathBuf> {
        self.overlay.files_read()
    }
}

fn built_in_type(name: &str) -> Option<(Card, Option<Position>)> {
    let meaning = rules::meaning(&Take::Builtin(Builtin::from_name(name)?));
    Some((
        Card::new(&meaning.map_or(name.to_owned(), |(_, takes)| format!("{name}: {takes}")), "A built-in type."),
        None,
    ))
}

fn helper_signature(helper: &Helper) -> String {
    let params = helper.params.iter().map(|param| match param {
        Param::Text | Param::Printed => " STRING",
        Param::Any => " VALUE",
        Param::Int => " INT",
        Param::List => " LIST",
        Param::Map => " MAP",
    });
    let result = helper.returns.map(|kind| format!(" -> {}", kind.name())).unwrap_or_default();
    format!("{}{}{result}", helper.name, params.collect::<String>())
}
