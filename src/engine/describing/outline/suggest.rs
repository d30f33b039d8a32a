//! What could be typed at one place of a script.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::HighlightKind;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::lexer::{self, Comments, Lexer};
use crate::engine::job::Subject;
use crate::engine::reading::program::notation::signature;
use crate::engine::reading::program::rules;
use crate::engine::reading::program::{Builtin, Capture, Function, Refers, Role, Shape};
use crate::engine::running::matcher::{CARET, Caret, Expected, Names, Script};
use crate::{Job, Source};

/// The ways to finish what is being typed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Suggestions {
    /// What each of them replaces, in [`Source::text`].
    pub bytes: Range<usize>,
    /// Those that start with what has been typed, in any letter case.
    pub items: Vec<Suggestion>,
}

/// One thing that may stand at a place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suggestion {
    /// What to type.
    pub text: String,
    /// The part that it plays.
    pub kind: HighlightKind,
    /// Its signature, its type or its kind; may be empty.
    pub detail: String,
    /// What the library says of it; may be empty.
    pub description: String,
}

impl Suggestion {
    pub(crate) fn new(text: impl Into<String>, kind: HighlightKind, detail: impl Into<String>) -> Self {
        Self { text: text.into(), kind, detail: detail.into(), description: String::new() }
    }

    pub(crate) fn described(self, description: &str) -> Self {
        Self { description: description.to_owned(), ..self }
    }
}

impl Suggestions {
    /// Keeps the first of each of the `offers` that go on from `typed`.
    pub(crate) fn new(bytes: Range<usize>, typed: &str, mut offers: Vec<Suggestion>) -> Self {
        let (is_quoted, typed) = (typed.starts_with(QUOTES), typed.trim_start_matches(QUOTES));
        let mut seen = HashSet::default();
        offers.retain(|offer| {
            let start = offer.text.trim_start_matches(QUOTES).get(..typed.len());
            start.is_some_and(|start| start.eq_ignore_ascii_case(typed))
                && (!is_quoted || offer.text.starts_with(QUOTES) || VALUES.contains(&offer.kind))
                && seen.insert((offer.text.clone(), offer.detail.clone()))
        });
        Self { bytes, items: offers }
    }
}

const QUOTES: [char; 3] = ['"', '\'', '`'];
const VALUES: [HighlightKind; 2] = [HighlightKind::Choice, HighlightKind::Variable];

impl Job<'_> {
    /// The statements, options, values and declared names that may stand at a byte of [`Source::text`].
    ///
    /// ```
    /// let library = capy::Library::new("type side\n options left right\nend\nfunction turn\n arg capture to side\nend")?;
    /// assert_eq!(library.job().suggest(&"turn ri".into(), 7).items[0].text, "right");
    /// # Ok::<(), capy::Error>(())
    /// ```
    pub fn suggest(&self, script: &Source<'_>, offset: usize) -> Suggestions {
        let (text, offset) = (script.text(), script.text().floor_char_boundary(offset));
        if let Some(fields) = self.suggest_fields(script, offset).filter(|found| !found.items.is_empty()) {
            return fields;
        }
        let attempts = begun(Lexer::new(text, &self.library.program().comments), offset).into_iter().map(|bytes| {
            let mut offers = Vec::new();
            // The script fails at the caret; all that counts is what was found on the way.
            let _ = self.prepared(Subject::Script(script.replacing(bytes.clone(), CARET)), |prepared, _| {
                offers = offers_at(prepared.script, bytes.start)?;
                Ok(())
            });
            Suggestions::new(bytes.clone(), &text[bytes.start..offset], offers)
        });
        attempts.into_iter().find(|found| !found.items.is_empty()).unwrap_or_default()
    }
}

/// What may have been begun at `offset`, longest first: `max-a` may be the start of `max-age`, or end in a new word.
fn begun(lexer: Lexer<'_>, offset: usize) -> Vec<Range<usize>> {
    use lexer::TokenKind as Lexed;
    let (mut run, mut word) = (offset, offset);
    let mut token = lexer.token(lexer.line_start(offset));
    let mut run_end = None;
    while token.start < offset {
        let typed = &lexer.text[token.start..token.end.min(offset)];
        match token.kind {
            Lexed::LineEnd => return Vec::new(),
            Lexed::Invalid => return Vec::from_iter(Some(token.start..offset)),
            Lexed::String if offset < token.end => {
                return Vec::from_iter(Some(token.bytes()).filter(|_| !lexer.slice(token).contains('\n')));
            }
            Lexed::String | Lexed::Bracket => run_end = None,
            _ if typed.ends_with(['=', ',']) => run_end = None,
            kind => {
                run = if run_end == Some(token.start) { run } else { token.start };
                word = if kind == Lexed::Punctuation { offset } else { token.start };
                run_end = Some(token.start + typed.len());
            }
        }
        token = lexer.token(token.end);
    }
    let mut starts = if run_end == Some(offset) { vec![run, word] } else { vec![offset] };
    starts.dedup();
    starts.into_iter().map(|start| start..offset).collect()
}

/// `written` is where the caret stands before includes are expanded.
fn offers_at(script: Script<'_>, written: usize) -> Fallible<Vec<Suggestion>> {
    let is_written_there = |at: &usize| {
        let span = script.sources.trace(script.span(*at..*at));
        (span.file, span.bytes().start) == (script.sources.first_own(), written)
    };
    let Some(at) = script.text.match_indices(CARET).map(|(at, _)| at).find(is_written_there) else {
        return Ok(Vec::new());
    };
    let (caret, names) = Caret::find(script, at)?;
    let Some(statement) = caret.statement else { return Ok(Vec::new()) };
    let mut offers = Offers { script, caret: &caret, statement, names: &names, found: Vec::new() };
    offers.gather();
    Ok(offers.found)
}

struct Offers<'o, 'a> {
    script: Script<'a>,
    caret: &'o Caret<'a>,
    /// Where the statement with the caret starts.
    statement: usize,
    names: &'o Names<'a>,
    found: Vec<Suggestion>,
}

impl Offers<'_, '_> {
    fn gather(&mut self) {
        let functions = &self.script.program.functions;
        if self.statement == self.caret.at {
            self.statements();
        }
        for expected in &self.caret.expected {
            match *expected {
                Expected::Literal(literal) => self.literal(literal),
                Expected::Capture(id, index) => self.values(&functions[id].captures[index]),
                Expected::Options(id) => self.options(&functions[id]),
                _ => {}
            }
        }
    }

    fn statements(&mut self) {
        let Caret { parent, spent, block_words, .. } = self.caret;
        self.found.extend(block_words.iter().map(|&word| Suggestion::new(word, HighlightKind::Keyword, "")));
        for (id, function) in self.script.program.functions.iter().enumerate() {
            let is_allowed = rules::is_statement(function) && function.is_allowed_in(*parent) && !spent.contains(&id);
            self.found.extend(function.keyword().filter(|_| is_allowed).map(|keyword| {
                Suggestion::new(keyword.text(), HighlightKind::Function, signature(self.script.program, id))
                    .described(&function.description)
            }));
        }
    }

    /// Of a literal such as `log in`, only the tokens that are still to come.
    fn literal(&mut self, literal: &str) {
        let (lexer, before) = (Lexer::new(literal, Comments::NONE), &self.script.text[self.statement..self.caret.at]);
        let tokens = std::iter::successors(Some(lexer.token(0)), |token| Some(lexer.token(token.end)));
        let starts = tokens.take_while(|token| token.is_content()).map(|token| token.start);
        let rest = starts.filter(|&start| before.trim_end().ends_with(literal[..start].trim_end())).last();
        self.found.extend(rest.map(|start| Suggestion::new(&literal[start..], HighlightKind::Keyword, "")));
    }

    fn options(&mut self, function: &Function) {
        let lexer = Lexer::new(self.script.text, &self.script.program.comments);
        let tokens = std::iter::successors(Some(lexer.token(self.statement)), |token| Some(lexer.token(token.end)));
        let line: Vec<_> = tokens.take_while(|token| token.kind != lexer::TokenKind::LineEnd).collect();
        for option in &function.captures[function.positional..] {
            let is_flag = option.role == Role::Flag;
            let mut key_ends = line.iter().skip(1).filter_map(|token| option.key.take(&lexer, token.start).ok());
            if !key_ends.any(|end| is_flag || lexer.take_splitting(end, "=").is_some()) {
                let (equals, detail) = if is_flag { ("", "flag") } else { ("=", option.type_name.as_str()) };
                let offer = Suggestion::new(format!("{}{equals}", option.key.text()), HighlightKind::Property, detail);
                self.found.push(offer.described(&option.description));
            }
        }
    }

    fn values(&mut self, capture: &Capture) {
        let Shape::Tokens { take, declared } = &capture.shape else { return };
        let program = self.script.program;
        let accepted = rules::Rules::of(program, *declared);
        let truths = if capture.builtin() == Some(Builtin::Bool) { &["true", "false"][..] } else { &[] };
        let built_in = accepted.refers.iter().flat_map(|refers| &refers.built_in).map(|word| word.as_str());
        self.found.extend(
            accepted.options.iter().map(|it| it.as_str()).chain(truths.iter().copied()).chain(built_in).map(|value| {
                Suggestion::new(rules::spelled(take, value), HighlightKind::Choice, capture.type_name.as_str())
                    .described(accepted.description)
            }),
        );

        let variables = program.lineage(*declared).find_map(|it| it.variables.as_ref());
        let Some(refers) = accepted.refers.or(variables) else { return };
        let kind = refers.path.last().map_or("", |&kind| &program.name_kinds[kind]);
        for name in self.names_for(refers) {
            let text = if accepted.refers.is_some() { rules::spelled(take, &name).into_owned() } else { name };
            self.found.push(Suggestion::new(text, HighlightKind::Variable, kind));
        }
    }

    /// Every name that a reference at the caret could reach: the nearest block first, and each in script order.
    fn names_for(&self, refers: &Refers) -> Vec<String> {
        let mut by_block = HashMap::<_, Vec<_>>::default();
        for ((scope, kind, name), it) in self.names.declarations.iter().filter(|(key, _)| refers.path.contains(&key.1))
        {
            by_block.entry((*scope, *kind)).or_default().push((it.span, name, it.inside));
        }
        by_block.values_mut().for_each(|declared| declared.sort_unstable());

        let mut paths: Vec<_> =
            self.names.outward(self.caret.scope).map(|scope| (String::new(), Some(scope))).collect();
        for &kind in &refers.path {
            let mut longer = Vec::new();
            for (path, inside) in paths {
                let declared = inside.and_then(|scope| by_block.get(&(scope, kind))).into_iter().flatten();
                let dot = if path.is_empty() { "" } else { "." };
                longer.extend(declared.map(|&(_, name, inside)| (format!("{path}{dot}{name}"), inside)));
            }
            paths = longer;
        }
        paths.into_iter().map(|(path, _)| path).collect()
    }
}
