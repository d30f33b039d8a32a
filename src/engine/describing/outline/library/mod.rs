//! A file of a library as an editor sees it. Names come from its tokens, so they are known while it is broken; its
//! imports and the signatures come from a version that loaded.

mod fields;
mod file;
mod line;
mod suggest;
mod tokens;
mod uses;

use std::cell::OnceCell;

use super::{Card, Heading, Highlight, Symbol};
use crate::engine::ground::helpers::{Helper, Param};
use crate::engine::reading::program::{Builtin, Take, rules};
use crate::engine::reading::syntax::{self, DIRECTIVES, HEADER_LINES, LineForm, STATEMENTS, TYPE_LINES};
use crate::{Description, Library, Source};
use file::{FileToken, ScannedFile, TokenRole};

/// What tools can learn of one file of a library. Offsets are bytes of its [`Source::text`].
///
/// ```
/// let text = "macro loud text = upper text\nfunction shout\n  write lo";
/// let outline = capy::outline::LibraryOutline::new(capy::Source::new("lib.capy", text), None);
/// assert_eq!(outline.suggest(text.len()).items[0].text, "loud");
/// assert_eq!(outline.headings()[1].name, "shout");
/// ```
pub struct LibraryOutline {
    own: ScannedFile,
    library: Option<Library>,
    /// The library's other files.
    others: OnceCell<Vec<ScannedFile>>,
    vocabulary: OnceCell<Option<Description>>,
}

impl LibraryOutline {
    /// Reads `source`, which need not load. `library` is the latest version that did of the library that it is part of.
    pub fn new(source: Source<'_>, library: Option<Library>) -> Self {
        Self { own: tokens::read(source.into_owned()), library, others: OnceCell::new(), vocabulary: OnceCell::new() }
    }

    /// Its tokens, in order.
    pub fn tokens(&self) -> &[Highlight] {
        &self.own.tokens
    }

    /// What stands at an offset.
    pub fn symbol(&self, offset: usize) -> Option<Symbol> {
        let word = self.own.word_at(offset)?;
        let declared = self.declaration(word);
        let card = declared.map(|declared| self.card(declared)).or_else(|| self.built_in(word))?;
        Some(Symbol { bytes: word.bytes(), card, definition: declared.map(FileToken::position) })
    }

    /// Its functions with their captures, and its other blocks.
    pub fn headings(&self) -> Vec<Heading> {
        let heading = |word: FileToken<'_>, bytes, children| {
            let name = if word.declares() && !word.name().trim().is_empty() { word.name().into() } else { word.line() };
            Heading { name, kind: word.part().kind(), name_bytes: word.bytes(), bytes, children }
        };
        let blocks = self.own.blocks.iter().zip(self.own.heads()).map(|(block, head)| {
            let captures: Vec<_> = head.captures().map(|it| heading(it, it.bytes(), Vec::new())).collect();
            let end = captures.last().map_or(0, |last| last.bytes.end).max(block.bytes.end);
            heading(head, block.bytes.start..end, captures)
        });
        blocks.collect()
    }

    /// This file, and then the others.
    fn files(&self) -> impl Iterator<Item = &ScannedFile> {
        let others = self.others.get_or_init(|| {
            let own = &self.own.source;
            let is_own = |it: &Source<'_>| it.name() == own.name() || (it.path().is_some() && it.path() == own.path());
            let sources = self.library.iter().flat_map(Library::sources).filter(|it| !is_own(it) && !is_schema(it));
            sources.cloned().map(tokens::read).collect()
        });
        std::iter::once(&self.own).chain(others)
    }

    /// The names of all the library's functions, types or macros.
    fn declared(&self, part: TokenRole) -> impl Iterator<Item = FileToken<'_>> {
        self.files().flat_map(ScannedFile::heads).filter(move |head| head.part() == part)
    }

    /// The token that declares what `word` names.
    fn declaration<'o>(&'o self, word: FileToken<'o>) -> Option<FileToken<'o>> {
        let find = |part| self.declared(part).find(|head| head.name() == word.name());
        match word.part() {
            _ if word.declares() => Some(word),
            TokenRole::Function | TokenRole::Parent => find(TokenRole::Function),
            TokenRole::TypeOrFunction => find(TokenRole::Function).or_else(|| find(TokenRole::Type)),
            part @ (TokenRole::Type | TokenRole::Macro) => find(part),
            TokenRole::Variable => {
                word.variables().find(|it| it.name() == word.name()).or_else(|| find(TokenRole::Macro))
            }
            TokenRole::Field => self.captures_behind(word)?.into_iter().next(),
            _ => None,
        }
    }

    fn card(&self, declared: FileToken<'_>) -> Card {
        let (vocabulary, name) =
            (self.vocabulary.get_or_init(|| self.library.as_ref().map(Library::describe)), declared.name());
        let described = vocabulary.as_ref().and_then(|it| match declared.part() {
            TokenRole::Function => it.functions.iter().find(|function| function.name == name).map(Card::of_function),
            TokenRole::Type => it.types.iter().find(|declared| declared.name == name).map(Card::of_type),
            _ => None,
        });
        described.unwrap_or_else(|| Card::new(&declared.line(), ""))
    }

    fn built_in(&self, word: FileToken<'_>) -> Option<Card> {
        let name = word.name();
        match word.part() {
            TokenRole::Macro | TokenRole::Variable => {
                Some(Card::new(&helper_signature(Helper::find(name, false)?), ""))
            }
            TokenRole::Type | TokenRole::TypeOrFunction => {
                let meaning = rules::meaning(&Take::Builtin(Builtin::from_name(name)?));
                let line = meaning.map_or(name.to_owned(), |(_, takes)| format!("{name}: {takes}"));
                Some(Card::new(&line, "A built-in type."))
            }
            TokenRole::Keyword => {
                let here = syntax::forms_after(&self.own.source.text()[..word.bytes().start]);
                let mut forms = [&here, STATEMENTS, HEADER_LINES, TYPE_LINES, DIRECTIVES].into_iter().flatten();
                let is_first = word.line().starts_with(name);
                let is_named = |(keyword, _): &&LineForm| *keyword == name;
                forms
                    .find(is_named)
                    .filter(|_| is_first || !word.line().starts_with("arg "))
                    .map(|(_, form)| Card::new(form, ""))
            }
            _ => None,
        }
    }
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

fn is_schema(source: &Source<'_>) -> bool {
    [".json", ".yaml", ".yml"].iter().any(|extension| source.name().ends_with(extension))
}

fn is_name_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || !character.is_ascii()
}
