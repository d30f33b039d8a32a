//! Words the error for a statement that no function matches.

use foldhash::HashSet;

use super::Script;
use super::excerpts;
use super::expected::{Expectations, Expected};
use crate::engine::ground::diagnostic::pasting_mistake;
use crate::engine::ground::diagnostic::{Code, Problem, listed, nearest, quoted};
use crate::engine::ground::lexical::lexer::{Lexer, Token, TokenKind};
use crate::engine::ground::source::Span;
use crate::engine::reading::program::notation::signature;
use crate::engine::reading::program::{Builtin, Capture, FunctionId, Program, Role};

/// How many of the functions that a statement came closest to are shown with their form.
const FORMS_SHOWN: usize = 4;

pub(super) struct Mismatch<'a> {
    script: Script<'a>,
    lexer: Lexer<'a>,
    first: Token,
    /// The furthest token at which a candidate failed.
    found: Token,
    parent: Option<FunctionId>,
    expected: Vec<(FunctionId, Expected<'a>)>,
}

impl<'a> Mismatch<'a> {
    pub fn new(
        script: Script<'a>,
        lexer: Lexer<'a>,
        first: Token,
        end: usize,
        parent: Option<FunctionId>,
        gathered: Expectations<'a>,
    ) -> Self {
        let found = lexer.token(gathered.furthest.max(first.start));
        // A broken token is the cause of whatever else went wrong on its line, but an apostrophe may well be prose.
        let tokens = std::iter::successors(Some(found), |token| token.is_content().then(|| lexer.token(token.end)));
        let mut tokens = tokens.take_while(|token| token.start < end);
        let broken = tokens.find(|&token| token.kind == TokenKind::Invalid && lexer.slice(token) != "'");
        Self { script, lexer, first, found: broken.unwrap_or(found), parent, expected: gathered.expected }
    }

    pub fn span(&self) -> Span {
        self.script.span(if self.found.kind == TokenKind::LineEnd {
            self.found.start..self.found.start
        } else {
            self.found.bytes()
        })
    }

    /// `listed` holds the blocks whose statements earlier errors have shown in full.
    pub fn explain(&self, listed: &mut HashSet<Option<FunctionId>>) -> Problem {
        let line = &self.lexer.text[self.lexer.line_start(self.first.start)..];
        let problem = match () {
            () if self.found.kind == TokenKind::Invalid => self.lexer.explain(self.found),
            () if self.found.start == self.first.start => self.unknown_statement(listed),
            () => self.unexpected_token(),
        };
        let is_define = self.lexer.slice(self.first) == "define" && !self.script.program.allows_define();
        let define = is_define
            .then_some("a script may define functions only if its library has `allow define`, or under `--classic`");
        problem.maybe_help(pasting_mistake(line)).maybe_help(define).maybe_help(self.unknown_comment())
    }

    /// What to say if the fault is a comment of a kind that the library does not have.
    fn unknown_comment(&self) -> Option<String> {
        let word = self.word_at(self.found);
        let is_meant = |marker: &&str| {
            let stands_alone = word == *marker && self.lexer.text[..self.found.start].ends_with([' ', '\t']);
            stands_alone || (self.found.start == self.first.start && word.starts_with(marker))
        };
        let marker = ["#", "//", "--", ";", "/*"].into_iter().find(is_meant)?;
        match &self.script.program.comments.markers[..] {
            [] => Some(format!(
                "this library has no comments; it gets them from the lines `comments`, `line \"{marker}\"` and `end`"
            )),
            markers if markers.iter().any(|own| own == marker) => None,
            markers => Some(format!("a comment starts with {}", listed(markers.iter().map(|it| quoted(it)), "or"))),
        }
    }

    fn unknown_statement(&self, listed_blocks: &mut HashSet<Option<FunctionId>>) -> Problem {
        let (program, typed) = (self.script.program, self.lexer.slice(self.first));
        let has_keyword =
            |id: &FunctionId| program.functions[*id].keyword().is_some_and(|keyword| keyword.first_token() == typed);
        if let Some(id) = program
            .dispatch
            .order
            .iter()
            .copied()
            .find(|id| has_keyword(id) && !program.functions[*id].is_allowed_in(self.parent))
        {
            return out_of_place(program, id, self.parent);
        }
        let functions = || {
            program
                .functions
                .iter()
                .enumerate()
                .filter(|(_, function)| crate::engine::reading::program::rules::is_statement(function))
        };
        let allowed = || functions().filter(|(_, function)| function.is_allowed_in(self.parent));
        let keywords = allowed().filter_map(|(_, function)| Some(quoted(function.keyword()?.text())));
        let expected = listed(
            distinct(keywords.chain(self.expected.iter().flat_map(|(_, expected)| self.describe(*expected)))),
            "or",
        );
        let problem = Problem::new(Code::NoMatch, format!("unknown statement {}", quoted(typed)));

        let meant_among = |typed| {
            nearest(
                typed,
                program
                    .functions
                    .iter()
                    .filter(|function| !function.is_fragment)
                    .filter_map(|function| Some(function.keyword()?.text())),
            )
        };
        let option = excerpts::option_named(program, typed, self.parent);
        let meant = meant_among(self.first_word()).or_else(|| meant_among(typed)).filter(|_| option.is_none());
        let is_unexplained = meant.is_none() && option.is_none() && listed_blocks.insert(self.parent);
        let forms = is_unexplained.then(|| excerpts::statements_in(program, self.parent)).flatten();
        let meant_function = allowed()
            .chain(functions())
            .find(|(_, function)| function.keyword().is_some_and(|keyword| Some(keyword.text()) == meant));
        let fragment = (0..program.functions.len()).find(|id| has_keyword(id) && program.functions[*id].is_fragment);
        problem
            .maybe_help(meant.map(|meant| format!("did you mean `{meant}`?")))
            .maybe_help(meant_function.map(|(id, _)| excerpts::form(program, id)))
            .maybe_help(option)
            .maybe_help(fragment.map(|id| {
                format!("`{}` is a fragment, which is only ever part of another statement", program.functions[id].name)
            }))
            .help(if expected.is_empty() {
                "the library has no statement that is allowed here".into()
            } else {
                forms.unwrap_or_else(|| format!("expected {expected}"))
            })
    }

    /// The statement up to its first blank.
    fn first_word(&self) -> &'a str {
        self.word_at(self.first)
    }

    fn word_at(&self, token: Token) -> &'a str {
        self.lexer.text[token.start..].split([' ', '\t', '\n']).next().unwrap_or_default()
    }

    /// What is wrong with the token that was found, if it is the key of an option or a flag.
    fn misused_option(&self) -> Option<String> {
        let functions = &self.script.program.functions;
        let repeated = self.expected.iter().find_map(|&(_, expected)| match expected {
            Expected::NoRepeat(id, index) => Some(functions[id].captures[index].key.text()),
            _ => None,
        });
        let mut options = self.expected.iter().flat_map(|&(_, expected)| match expected {
            Expected::Options(id) => self.options(id),
            _ => &[],
        });
        repeated.map(|key| format!("`{key}` is given twice")).or_else(|| {
            options.find_map(|option| {
                let (key, end) = (option.key.text(), option.key.take(&self.lexer, self.found.start).ok()?);
                match (option.role, self.lexer.text[end..].chars().next()) {
                    (Role::Flag, Some('=' | ':')) => {
                        Some(format!("`{key}` is a flag and takes no value: write just `{key}`, or leave it out"))
                    }
                    (Role::Option, None | Some(' ' | '\t' | '\n' | ':')) => {
                        Some(format!("`{key}` needs `=` and a value: `{key}=<{}>`", option.type_name))
                    }
                    _ => None,
                }
            })
        })
    }

    /// A pattern such as `NAME = VALUE` takes any word, so a misspelt keyword fails only at the token after it.
    fn misspelt_keyword(&self) -> Option<String> {
        let (functions, word) = (&self.script.program.functions, self.first_word());
        let statements = functions.iter().filter(|function| !function.is_fragment);
        let keywords = || statements.clone().filter_map(|function| Some(function.keyword()?.text()));
        let is_early = self.found.start <= self.lexer.token(self.first.start + word.len()).start;
        if !is_early || keywords().any(|keyword| keyword.split(' ').next() == Some(word)) {
            return None;
        }
        let unknown = format!("no statement has the keyword {}", quoted(word));
        let had_keyword = self.expected.iter().any(|(candidate, _)| functions[*candidate].keyword().is_some());
        match nearest(word, keywords()).filter(|meant| !had_keyword || *meant != self.lexer.slice(self.first)) {
            Some(meant) => Some(format!("{unknown}; did you mean `{meant}`?")),
            None => (!had_keyword && keywords().next().is_some()).then_some(unknown),
        }
    }

    fn unexpected_token(&self) -> Problem {
        let (program, typed) = (self.script.program, self.lexer.slice(self.found));
        let statement = quoted(self.lexer.slice(self.first));
        let is_expected = self.expected.iter().any(|(_, expected)| self.words(*expected).contains(&typed));
        let found = match self.found.kind {
            TokenKind::LineEnd => "the end of the line".into(),
            // The token is right, so what touches it is the fault.
            _ if is_expected => quoted(self.word_at(self.found)),
            _ => quoted(typed),
        };
        let message = match self.misused_option() {
            Some(fault) => format!("in this {statement} statement, {fault}"),
            None => {
                let expected =
                    listed(distinct(self.expected.iter().flat_map(|(_, expected)| self.describe(*expected))), "or");
                format!("in this {statement} statement, expected {expected}, but found {found}")
            }
        };
        let problem = Problem::new(Code::NoMatch, message)
            .maybe_help(self.misspelt_keyword())
            .suggest(typed, self.expected.iter().flat_map(|(_, expected)| self.words(*expected)));
        let candidates = distinct(self.expected.iter().map(|(candidate, _)| *candidate)).take(FORMS_SHOWN);
        let captures = self.expected.iter().filter_map(|&(_, expected)| match expected {
            Expected::Option(id, index) => Some(&program.functions[id].captures[index]),
            _ => self.capture(expected),
        });
        let types = distinct(captures.take(FORMS_SHOWN).filter_map(|capture| excerpts::type_of(program, capture)));
        let problem = candidates.map(|id| excerpts::form(program, id)).chain(types).fold(problem, Problem::help);

        let wanted = |test: fn(&Capture) -> bool| {
            self.expected.iter().filter_map(|(_, expected)| self.capture(*expected)).any(test)
        };
        let is_name = self.found.kind == TokenKind::Word && !matches!(typed, "true" | "false" | "null");
        let takes_name = is_name
            && !program.is_classic
            && wanted(|capture| capture.declared().is_none() && capture.builtin().is_some_and(Builtin::is_scalar));
        problem
            .maybe_help(
                (is_name && wanted(|capture| capture.builtin() == Some(Builtin::String)))
                    .then_some("a string needs quotes"),
            )
            .maybe_help(self.breaks_off_a_value().then_some("if this is part of a text, put the whole text in quotes"))
            .maybe_help(takes_name.then_some("`--classic` accepts a name in place of a string, a number or a bool"))
    }

    /// Whether the token may belong to bare text, such as `09:30` or `a,b`, that was read as an expression.
    fn breaks_off_a_value(&self) -> bool {
        let is_expression = |capture: &Capture| matches!(capture.builtin(), Some(Builtin::Any | Builtin::Expr));
        let touches = !self.lexer.text[..self.found.start].ends_with([' ', '\t', '\n']);
        let could_be_text = |&(id, expected): &(FunctionId, Expected<'a>)| match expected {
            Expected::Options(_) | Expected::End => {
                touches && self.script.program.functions[id].captures.iter().any(is_expression)
            }
            _ => self.capture(expected).is_some_and(is_expression),
        };
        self.found.is_content() && self.expected.iter().any(could_be_text)
    }

    fn capture(&self, expected: Expected<'a>) -> Option<&'a Capture> {
        if let Expected::Capture(id, index) = expected {
            Some(&self.script.program.functions[id].captures[index])
        } else {
            None
        }
    }

    fn options(&self, id: FunctionId) -> &'a [Capture] {
        let function = &self.script.program.functions[id];
        &function.captures[function.positional..]
    }

    fn describe(&self, expected: Expected<'a>) -> Vec<String> {
        let functions = &self.script.program.functions;
        let capture = |id: FunctionId, index: usize| {
            let (function, capture) = (&functions[id], &functions[id].captures[index]);
            let owner = if function.name == self.lexer.slice(self.first) {
                String::new()
            } else {
                format!(" of `{}`", function.name)
            };
            format!("<{}: {}>{owner}", capture.name, capture.type_name)
        };
        let key =
            |option: &Capture| format!("`{}{}`", option.key.text(), if option.role == Role::Flag { "" } else { "=" });
        vec![match expected {
            Expected::Literal(text) => quoted(text),
            Expected::Capture(id, index) => capture(id, index),
            Expected::RestOfValue(id, index) => format!("the rest of the bracketed value {}", capture(id, index)),
            Expected::Option(id, index) => format!("the required {}", key(&functions[id].captures[index])),
            Expected::Options(id) => {
                return self.options(id).iter().filter(|option| !option.is_required).map(key).collect();
            }
            Expected::NoRepeat(..) => return Vec::new(),
            Expected::Indent(true) => "a line break and an indented line".into(),
            Expected::Indent(false) => "no indented line to follow".into(),
            Expected::End => "the end of the statement".into(),
        }]
    }

    /// The fixed words that would have been right.
    fn words(&self, expected: Expected<'a>) -> Vec<&'a str> {
        match expected {
            Expected::Literal(text) => vec![text],
            Expected::Options(id) => self.options(id).iter().map(|option| option.key.text()).collect(),
            other => {
                let types = self.script.program.lineage(self.capture(other).and_then(Capture::declared));
                types.flat_map(|declared| &declared.options).map(|option| option.as_str()).collect()
            }
        }
    }
}

fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    let mut seen = HashSet::default();
    items.filter(move |item| seen.insert(item.clone()))
}

/// `in a `table` block`, or `at the top level`.
pub(super) fn place_name(program: &Program, parent: Option<FunctionId>) -> String {
    let Some(name) = parent.map(|id| program.functions[id].spoken_name()) else { return "at the top level".into() };
    format!("in {} `{name}` block", if name.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" })
}

pub(super) fn out_of_place(program: &Program, id: FunctionId, parent: Option<FunctionId>) -> Problem {
    let function = &program.functions[id];
    let namesakes = program.functions.iter().filter(|other| other.spoken_name() == function.spoken_name());
    let places =
        listed(distinct(namesakes.flat_map(|other| &other.within).map(|&place| place_name(program, place))), "or");
    Problem::new(
        Code::Placement,
        format!("`{}` is not allowed {}", function.spoken_name(), place_name(program, parent)),
    )
    .help(format!("it belongs directly {places}"))
    .maybe_help(
        function
            .within
            .iter()
            .flatten()
            .next()
            .map(|&block| format!("`{}` opens such a block", signature(program, block))),
    )
}
