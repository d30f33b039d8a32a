//! Regular expressions in RE2 syntax.

mod cost;

use std::cell::RefCell;
use std::sync::OnceLock;

use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::pool::Pool;
use regex_syntax::ast::parse::Parser;
use regex_syntax::hir::translate::Translator;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::engine::ground::diagnostic::{Code, Fallible, Problem, quoted};
use crate::engine::ground::limits::Budget;

const MAX_PATTERN_BYTES: usize = 64 << 10;
/// The most states that a pattern may have once its counted repetitions are written out.
const MAX_STATES: usize = 200_000;
/// The most that working out a pattern's classes may cost, since that cannot be stopped midway.
const MAX_TRANSLATION_STEPS: usize = 12_000_000;
const BYTES_PER_STATE: usize = 32;
/// How many states make a search cost as much again as copying its subject.
const STATES_PER_COPY: usize = 32;
/// How many computed patterns a run keeps. Together they have no more states than one may.
const MAX_RECENT: usize = 32;

pub(crate) struct Regex {
    pub source: String,
    pub hir: Hir,
    states: usize,
    /// Built at the first search, since a script uses few of its library's types.
    automaton: OnceLock<Option<Automaton>>,
}

/// Whether there is a match takes only a forward search, which needs a fraction of a whole regex engine's set-up.
struct Automaton {
    dfa: DFA,
    caches: Pool<Cache, Box<dyn Fn() -> Cache + Send + Sync>>,
}

impl Regex {
    pub fn new(source: &str, budget: &Budget<'_>) -> Fallible<Self> {
        if source.len() > MAX_PATTERN_BYTES {
            return Err(invalid(source, &format_args!("it is longer than the limit of {MAX_PATTERN_BYTES} bytes")));
        }
        budget.spend(source.len() * BYTES_PER_STATE);
        budget.step()?;
        let respelled = from_re2(source);
        let ast = Parser::new().parse(&respelled).map_err(|error| invalid(source, error.kind()))?;
        let steps = cost::translation_steps(&respelled, &ast, MAX_TRANSLATION_STEPS);
        budget.spend(steps);
        budget.step()?;
        if steps > MAX_TRANSLATION_STEPS {
            return Err(invalid(
                source,
                &"its classes pass the limit of work; under `(?i)`, use fewer or narrower ones",
            ));
        }
        let hir = Translator::new().translate(&respelled, &ast).map_err(|error| invalid(source, error.kind()))?;
        let states = states(&hir);
        if states > MAX_STATES {
            return Err(invalid(source, &format_args!("written out, it passes the limit of {MAX_STATES} states")));
        }
        budget.spend(states * BYTES_PER_STATE);
        budget.step()?;
        Ok(Self { source: source.to_owned(), hir, states, automaton: OnceLock::new() })
    }

    /// About the memory that it holds once it has been used.
    pub fn size(&self) -> usize {
        self.states * BYTES_PER_STATE
    }

    #[inline]
    pub fn is_match(&self, text: &str, budget: &Budget<'_>) -> Fallible<bool> {
        // At worst a search visits every state for every byte, and it cannot be stopped midway.
        budget.spend_on_bytes(text.len().saturating_mul(1 + self.states / STATES_PER_COPY));
        budget.step()?;
        let automaton = self.automaton.get_or_init(|| Automaton::new(&self.hir)).as_ref();
        automaton.and_then(|automaton| automaton.finds(text)).ok_or_else(|| invalid(&self.source, &"it is too complex"))
    }
}

/// The patterns that a run has computed lately. Compiling one costs as much as thousands of searches.
#[derive(Default)]
#[expect(clippy::vec_box, reason = "each use moves one to the end")]
pub(crate) struct RecentPatterns(RefCell<Vec<Box<Regex>>>);

impl RecentPatterns {
    pub fn is_match(&self, source: &str, text: &str, budget: &Budget<'_>) -> Fallible<bool> {
        let mut recent = self.0.borrow_mut();
        let known = recent.iter().rposition(|regex| regex.source == source);
        let regex = known.map_or_else(|| Regex::new(source, budget).map(Box::new), |index| Ok(recent.remove(index)))?;
        let is_match = regex.is_match(text, budget);
        recent.push(regex);
        while recent.len() > MAX_RECENT || recent.iter().map(|regex| regex.states).sum::<usize>() > MAX_STATES {
            recent.remove(0);
        }
        is_match
    }
}

impl Automaton {
    fn new(hir: &Hir) -> Option<Self> {
        let config = thompson::Config::new().which_captures(WhichCaptures::None).utf8(false);
        let nfa = thompson::Compiler::new().configure(config).build_from_hir(hir).ok()?;
        let config = DFA::config().cache_capacity(256 << 10).skip_cache_capacity_check(true);
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        let own = dfa.clone();
        Some(Self { dfa, caches: Pool::new(Box::new(move || own.create_cache())) })
    }

    #[inline]
    fn finds(&self, text: &str) -> Option<bool> {
        self.dfa.try_search_fwd(&mut self.caches.get(), &Input::new(text).earliest(true)).ok().map(|end| end.is_some())
    }
}

fn invalid(source: &str, reason: &dyn std::fmt::Display) -> Problem {
    Problem::new(Code::Declaration, format!("the pattern {} is invalid: {reason}", quoted(source)))
}

/// An upper estimate. The parser has bounded the depth.
fn states(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => 1 + 4 * class.iter().filter(|range| !range.end().is_ascii()).count(),
        HirKind::Repetition(repetition) => {
            (1 + states(&repetition.sub)).saturating_mul(repetition.max.unwrap_or(repetition.min).max(1) as usize)
        }
        kind => kind.subs().iter().map(states).fold(1, usize::saturating_add),
    }
    .min(MAX_STATES + 1)
}

/// Respells what RE2 reads differently: `\d`, `\s`, `\w` and `\b` are ASCII, `\Q` quotes, a brace that starts no
/// count is a character, and classes neither nest nor combine.
fn from_re2(source: &str) -> String {
    let mut respelled = String::with_capacity(source.len());
    let (mut rest, mut in_class) = (source, false);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let second = after.chars().next();
        let mut length = first.len_utf8();
        match (first, second) {
            ('\\', Some('Q')) => {
                let quoted = after[1..].split("\\E").next().unwrap_or_default();
                regex_syntax::escape_into(quoted, &mut respelled);
                length = rest.len().min(quoted.len() + 4);
            }
            ('\\', _) if let Some((code, digits)) = octal(after) => {
                respelled.push_str(&format!("\\x{{{code:x}}}"));
                length += digits;
            }
            ('\\', Some(escaped)) => {
                let is_braced = matches!(escaped, 'p' | 'P' | 'x') && after[1..].starts_with('{');
                length = rest.find('}').filter(|_| is_braced).map_or(1 + escaped.len_utf8(), |close| close + 1);
                respelled.push_str(&match escaped {
                    'd' => "[0-9]".into(),
                    'D' => "[^0-9]".into(),
                    'w' => "[0-9A-Za-z_]".into(),
                    'W' => "[^0-9A-Za-z_]".into(),
                    's' => "[\\t\\n\\f\\r ]".into(),
                    'S' => "[^\\t\\n\\f\\r ]".into(),
                    'b' | 'B' => format!("(?-u:\\{escaped})"),
                    '<' | '>' => escaped.to_string(),
                    _ => rest[..length].replace("\\p{^", "\\P{"),
                });
            }
            ('[', _) if !in_class => {
                length += usize::from(second == Some('^'));
                length += usize::from(rest[length..].starts_with(']'));
                respelled.push_str(&rest[..length]);
                in_class = true;
            }
            ('[', Some(':')) if let Some(close) = rest.find(":]").filter(|&close| close <= "[:^xdigit".len()) => {
                length = close + 2;
                respelled.push_str(&rest[..length]);
            }
            ('[' | '&' | '~', _) if in_class => respelled.extend(['\\', first]),
            ('-', _) if in_class && respelled.ends_with('-') && !respelled.ends_with("\\-") => {
                respelled.push_str("\\-")
            }
            ('{', _) if !in_class && !starts_count(after) => respelled.push_str("\\{"),
            _ => {
                in_class &= first != ']';
                respelled.push(first);
            }
        }
        rest = &rest[length..];
    }
    respelled
}

/// The value and the length of an octal escape. One digit other than `0` would be a backreference, which RE2 refuses.
fn octal(after_backslash: &str) -> Option<(u32, usize)> {
    let digits = after_backslash.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
    let code = u32::from_str_radix(&after_backslash[..digits], 8).ok()?;
    (digits > 1 || code == 0).then_some((code, digits))
}

fn starts_count(after_brace: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let after_min = after_brace.trim_start_matches(is_digit);
    let after_max = after_min.strip_prefix(',').map_or(after_min, |max| max.trim_start_matches(is_digit));
    after_brace.starts_with(is_digit) && after_max.starts_with('}')
}
