//! What could be typed at one place of a library.

use super::fields::path_before;
use super::file::{FileToken, ScannedFile, TokenRole};
use super::line::{LineSoFar, MODIFIERS};
use super::{LibraryOutline, helper_signature, is_name_part};
use crate::engine::describing::outline::{HighlightKind, Suggestion, Suggestions};
use crate::engine::ground::helpers::Helper;
use crate::engine::reading::program::Builtin;
use crate::engine::reading::program::body::Given;
use crate::engine::reading::syntax::{self, LineForm, STATEMENTS};

/// What a call holds besides its captures.
const CALL_FIELDS: [&str; 6] = ["function", "output", "body", "children", "parent", "emitted"];

impl LibraryOutline {
    /// The keywords, types, functions, variables, helpers or fields that may stand at an offset.
    pub fn suggest(&self, offset: usize) -> Suggestions {
        let text = self.own.source.text();
        let offset = text.floor_char_boundary(offset);
        let start = text[..offset].trim_end_matches(is_name_part).len();
        // With a letter in place of the missing name, the line can be read and its own variables are known.
        let lacks_name = start == offset && text[..start].ends_with(['.', ':']);
        let mended = lacks_name.then(|| Self::new(self.own.source.replacing(start..start, 'x'), self.library.clone()));
        let offers = mended.as_ref().unwrap_or(self).offers(start, offset + usize::from(lacks_name));
        Suggestions::new(start..offset, &text[start..offset], offers)
    }

    /// For the word from `start` to `offset`.
    fn offers(&self, start: usize, offset: usize) -> Vec<Suggestion> {
        let text = self.own.source.text();
        let line_start = self.own.source.line_at(start).1.start;
        let (above, before, near) = (&text[..line_start], &text[line_start..start], self.own.word_before(start));
        let is_in = |kind| {
            near.filter(|word| word.part().kind() == kind).map(FileToken::bytes).is_some_and(|bytes| {
                let is_begun_word = bytes.start == start && !text[bytes.clone()].ends_with('\n');
                !is_begun_word && (offset < bytes.end || (kind == HighlightKind::Comment && offset == bytes.end))
            })
        };
        let opened = ["${", "@{"].iter().filter_map(|opener| before.rfind(opener)).max();
        let is_in_hole = opened.is_some_and(|at| !before[at..].contains('}'));
        let mut line = LineSoFar::default();
        before.split_whitespace().for_each(|word| line.push(word));
        let is_statement =
            line.words.first().is_some_and(|first| STATEMENTS.iter().any(|(keyword, _)| keyword == first));
        let is_read = near.is_some_and(|word| word.bytes().start == start && word.part() == TokenRole::Field);

        if is_in(HighlightKind::Comment) || (is_in(HighlightKind::String) && !is_in_hole) {
            Vec::new()
        } else if is_in_hole || is_statement || is_read || (line.words.contains(&"=") && line.words[0] == "macro") {
            match before {
                _ if before.ends_with("::") => self.names(TokenRole::Function, "function").collect(),
                _ if before.ends_with('.') => self.fields(near.filter(|_| is_read), start),
                _ => self.values(near),
            }
        } else if line.words.is_empty() {
            syntax::forms_after(above).iter().map(form).collect()
        } else {
            let mut offers = self.words(&line, before, above);
            offers.extend(line.clauses().iter().filter(|_| before.ends_with([' ', '\t'])).map(form));
            offers
        }
    }

    /// What may come next on a directive or a header line.
    fn words(&self, line: &LineSoFar<'_>, before: &str, above: &str) -> Vec<Suggestion> {
        let types = || {
            let built_in =
                Builtin::NAMED.iter().map(|(name, _)| Suggestion::new(*name, HighlightKind::Type, "built-in type"));
            self.names(TokenRole::Type, "type").chain(built_in)
        };
        let functions = || self.names(TokenRole::Function, "function");
        match line.part_of("") {
            (TokenRole::ShortCapture, _) if before.ends_with([':', '|']) => types().chain(functions()).collect(),
            (_, true) => Vec::new(),
            (TokenRole::TypeOrFunction, _) if line.words[1] == "capture" => types().chain(functions()).collect(),
            (TokenRole::Type | TokenRole::TypeOrFunction, _) => types().collect(),
            (TokenRole::Function, _) => functions().collect(),
            (TokenRole::Parent, _) => {
                functions().chain([Suggestion::new("top", HighlightKind::Keyword, "the top level")]).collect()
            }
            (part, _) => fixed_words(above, &line.words, part),
        }
    }

    fn names(&self, part: TokenRole, detail: &str) -> impl Iterator<Item = Suggestion> {
        self.declared(part).map(move |head| Suggestion::new(head.name(), part.kind(), detail))
    }

    /// All that may start an operand.
    fn values(&self, near: Option<FileToken<'_>>) -> Vec<Suggestion> {
        let line_end = near.map_or(0, |near| near.file.source.line_at(near.bytes().start).1.end);
        let declared = near.into_iter().flat_map(FileToken::variables).take_while(|it| it.bytes().start < line_end);
        let variables = declared.map(|it| Suggestion::new(it.name(), HighlightKind::Variable, it.line()));
        let given = Given::NAMED.iter().map(|(name, _)| *name).chain(["this", "collected", "emitted"]);
        let given = given.map(|name| Suggestion::new(name, HighlightKind::Variable, ""));
        let helpers = Helper::all().map(|it| Suggestion::new(it.name, HighlightKind::Function, helper_signature(it)));
        variables.chain(given).chain(self.names(TokenRole::Macro, "macro")).chain(helpers).collect()
    }

    /// The captures of the calls before the dot or, if those cannot be told, every capture and key of the library.
    fn fields(&self, field: Option<FileToken<'_>>, start: usize) -> Vec<Suggestion> {
        let of_calls = |functions: Vec<FileToken<'_>>| {
            let captures = functions.into_iter().flat_map(|function| {
                let detail = format!("capture of {}", function.name());
                function.captures().map(move |it| Suggestion::new(it.name(), HighlightKind::Property, &detail))
            });
            let mut seen = foldhash::HashSet::default();
            let all = captures.chain(CALL_FIELDS.map(|name| Suggestion::new(name, HighlightKind::Property, "")));
            all.filter(|offer| seen.insert(offer.text.clone())).collect::<Vec<_>>()
        };
        let keys = |is_wanted: &dyn Fn(FileToken<'_>) -> bool| {
            let others = self
                .files()
                .flat_map(ScannedFile::words)
                .filter(|it| !(std::ptr::eq(it.file, &self.own) && it.bytes().start == start));
            let keys = others.filter(|it| it.part().kind() == HighlightKind::Property && is_wanted(*it));
            keys.map(|it| Suggestion::new(it.name(), HighlightKind::Property, "")).collect::<Vec<_>>()
        };
        match field.and_then(|field| Some((path_before(field)?, self.owners(field)?))) {
            Some((root @ ("context" | "collected"), _)) => keys(&|key| belongs_to(key, root)),
            Some((_, owners)) if !owners.is_empty() => of_calls(owners),
            _ => {
                let mut offers = of_calls(self.declared(TokenRole::Function).collect());
                let known: foldhash::HashSet<_> = offers.iter().map(|offer| offer.text.clone()).collect();
                offers.extend(keys(&|key| !known.contains(key.name())));
                offers
            }
        }
    }
}

/// Whether a key is one of `context` or of `collected`.
fn belongs_to(key: FileToken<'_>, root: &str) -> bool {
    let is_entry = || key.head().is_some_and(|head| head.name() == root && !head.declares());
    let is_collected = || key.file.words_in(0..key.index).next_back().is_some_and(|it| it.name() == "collect");
    path_before(key) == Some(root)
        || (key.part() == TokenRole::Key && (is_entry() || (root == "collected" && is_collected())))
}

fn form(&(keyword, form): &LineForm) -> Suggestion {
    Suggestion::new(keyword, HighlightKind::Keyword, form)
}

/// The words that the line's form spells out at this place, as in `escape html|none`.
fn fixed_words(above: &str, words: &[&str], part: TokenRole) -> Vec<Suggestion> {
    let keyword = |word: &str| Suggestion::new(word, HighlightKind::Keyword, "");
    if words[0] == "arg" && words.len() > 2 && part == TokenRole::Keyword {
        let allowed = match words[1] {
            "capture" => &MODIFIERS[..3],
            "flag" => &MODIFIERS[3..4],
            _ => &MODIFIERS[..],
        };
        return allowed.iter().filter(|modifier| !words[3..].contains(modifier)).map(|word| keyword(word)).collect();
    }
    let form = syntax::forms_after(above).into_iter().find(|(keyword, _)| *keyword == words[0]);
    let next = form.and_then(|(_, form)| form.split(' ').nth(words.len())).unwrap_or_default();
    let choices = next.trim_matches(['[', ']']).split('|');
    choices.filter(|word| word.starts_with(|first: char| first.is_ascii_lowercase())).map(keyword).collect()
}
