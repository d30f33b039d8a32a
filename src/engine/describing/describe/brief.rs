//! The brief: what a model reads before it writes a script. It explains only the notation that it uses.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::engine::ground::diagnostic::wording::one_line;
use crate::engine::reading::program::notation::{self, Signatures};
use crate::engine::reading::program::rules::{self, Rules};
use crate::engine::reading::program::{
    Block, Builtin, Capture, Element, Function, FunctionId, Program, Role, Shape, Take, TypeId,
};

/// A choice of values this short costs no more than a name, however often it is printed.
const CHEAP_CHOICE_BYTES: usize = 24;
/// The form of a text is told again for an argument of another name, if it is this short.
const CHEAP_RULE_BYTES: usize = 24;

/// What a reference may take in all its places together, before it gets a name.
const CHEAP_REPEATS_BYTES: usize = 400;

pub(super) fn write(program: &Program) -> String {
    let brief = Brief::new(program);
    let inlined = |id: TypeId| brief.inlined[id].clone();
    let notation = Signatures { program, is_terse: true, inlined: &inlined };

    let mut lines: Vec<String> = program.settings.description.iter().map(|text| text.trim_end().to_owned()).collect();
    lines.extend(program.settings.example.iter().map(|example| format!("Example:\n{}\n", example.text.trim_end())));
    lines.push(legend(program).join(" "));
    let (places, mut explained) = (rules::statements_by_place(program), Explained::default());
    for (place, functions) in &places {
        if places.len() > 1 || !place.is_empty() {
            lines.push(brief.heading(place));
        }
        for &id in functions {
            lines.push(brief.line(id, notation.statement(&program.functions[id]), &mut explained));
        }
    }
    let parts = brief.used_as_type.iter().filter(|&&id| !rules::is_statement(&program.functions[id]));
    let mut types: Vec<String> = parts
        .map(|&id| {
            (&program.functions[id].name, brief.line(id, notation.header(&program.functions[id]), &mut explained))
        })
        .filter(|(name, line)| *line != format!("{name}: {name}"))
        .map(|(_, line)| line)
        .collect();
    types.extend(brief.types());
    if !types.is_empty() {
        lines.push("Types:".into());
        lines.append(&mut types);
    }
    lines.join("\n") + "\n"
}

/// The rules of types that have been told, each where it first matters, with the argument's name if that counts.
type Explained<'p> = HashSet<(String, Option<&'p str>)>;

struct Brief<'p> {
    program: &'p Program,
    /// How many captures have each declared type.
    uses: Vec<usize>,
    /// What stands in place of each declared type's name. The few that are too long for that are listed at the end.
    inlined: Vec<Option<String>>,
    used_as_type: BTreeSet<FunctionId>,
    /// Blocks that a heading cannot call by their keyword, because another block has it too.
    ambiguous: BTreeSet<FunctionId>,
}

impl<'p> Brief<'p> {
    fn new(program: &'p Program) -> Self {
        let mut uses = vec![0; program.types.len()];
        let mut used_as_type = BTreeSet::new();
        for capture in captures(program) {
            if let Some(id) = capture.declared() {
                uses[id] += 1;
            }
            used_as_type.extend(notation::named_alternatives(program, capture.alternatives()));
        }
        let mut blocks: HashMap<&str, usize> = HashMap::default();
        for function in program.functions.iter().filter(|function| function.block.is_some()) {
            *blocks.entry(function.spoken_name()).or_default() += 1;
        }
        let parents = program.functions.iter().flat_map(|function| function.within.iter().flatten().copied());
        let is_ambiguous = |id: &FunctionId| {
            let function = &program.functions[*id];
            let is_keyword = function.keyword().is_some_and(|keyword| keyword.text() == function.spoken_name());
            !is_keyword || blocks.get(function.spoken_name()).is_some_and(|&count| count > 1)
        };
        let ambiguous = parents.filter(is_ambiguous).collect();
        let inlined = uses.iter().enumerate().map(|(id, &uses)| inline(program, id, uses)).collect();
        Self { program, uses, inlined, used_as_type, ambiguous }
    }

    fn heading(&self, place: &[Option<FunctionId>]) -> String {
        let name = |parent: &Option<FunctionId>| match *parent {
            Some(id) if self.ambiguous.contains(&id) => self.program.functions[id].name.as_str(),
            Some(id) => self.program.functions[id].spoken_name(),
            None => "top level",
        };
        match place {
            [] => "Anywhere:".into(),
            [None] => "Top level:".into(),
            _ => format!("In {}:", place.iter().map(name).collect::<Vec<_>>().join(", ")),
        }
    }

    fn line(&self, id: FunctionId, shape: String, explained: &mut Explained<'p>) -> String {
        let function = &self.program.functions[id];
        let is_named = self.used_as_type.contains(&id) || self.ambiguous.contains(&id);
        let mut line = if is_named { format!("{}: {shape}", function.name) } else { shape };
        let limits = limits(function);
        if !limits.is_empty() {
            line.push_str(&format!(" ({})", limits.join(", ")));
        }
        let mut notes: Vec<String> = Vec::new();
        if !function.description.is_empty() {
            notes.push(phrase(&function.description));
        }
        for capture in &function.captures {
            let name = if capture.role == Role::Positional { &capture.name } else { capture.key.text() };
            let rule = capture.declared().filter(|&id| self.inlined[id].is_some()).map(|id| rule(self.program, id));
            let unexplained = rule.and_then(|(rule, is_form)| {
                let is_repeated = is_form && rule.len() <= CHEAP_RULE_BYTES;
                explained.insert((rule.clone(), is_repeated.then_some(name))).then_some(rule)
            });
            let told = [phrase(&capture.description), unexplained.unwrap_or_default()];
            let told: Vec<String> = told.into_iter().filter(|text| !text.is_empty()).collect();
            if !told.is_empty() {
                notes.push(format!("{name}: {}", told.join(", ")));
            }
        }
        if notes.is_empty() { line } else { format!("{line} — {}", notes.join("; ")) }
    }

    /// The declared types that are printed by name, then the built-in ones whose names do not explain them.
    fn types(&self) -> Vec<String> {
        let program = self.program;
        let mut lines = Vec::new();
        let mut meanings = BTreeSet::new();
        for capture in captures(program).filter(|capture| capture.role != Role::Flag) {
            if let Shape::Tokens { take, declared: None } = &capture.shape {
                meanings.extend(rules::meaning(take));
            }
        }
        for (id, declared) in program.types.iter().enumerate().filter(|(id, _)| self.uses[*id] > 0) {
            let rules = Rules::of(program, Some(id));
            if rules.options.is_empty() {
                meanings.extend(rules::meaning(&declared.take));
            }
            if self.inlined[id].is_none() {
                let clauses = rules.clauses(program, &declared.take, rules.description.is_empty()).join(", ");
                let dash = if rules.description.is_empty() { "" } else { " — " };
                lines.push(format!("{}: {clauses}{dash}{}", declared.name, phrase(rules.description)));
            }
        }
        // The legend has told how to write a word.
        meanings.retain(|(name, _)| *name != Builtin::Word.name());
        lines.extend(meanings.into_iter().map(|(name, meaning)| format!("{name}: {meaning}")));
        lines
    }
}

fn captures(program: &Program) -> impl Iterator<Item = &Capture> {
    program.functions.iter().flat_map(|function| &function.captures)
}

/// What a statement shows of a type, unless printing that at each use costs more than naming it.
fn inline(program: &Program, id: TypeId, uses: usize) -> Option<String> {
    let (rules, take) = (Rules::of(program, Some(id)), &program.types[id].take);
    let shown = match (take, rules.refers) {
        _ if !rules.options.is_empty() => rules.choice(take),
        (_, Some(refers)) => rules::referred(program, take, refers),
        (Take::Builtin(Builtin::Int), _) if let Some(bounds) = rules.bounds() => {
            if bounds.contains("..") {
                bounds
            } else {
                format!("int{bounds}")
            }
        }
        _ => rules.tokens(take),
    };
    let is_cheap = rules.options.is_empty() && shown.len() * uses <= CHEAP_REPEATS_BYTES;
    (uses == 1 || shown.len() <= CHEAP_CHOICE_BYTES || is_cheap).then_some(shown)
}

/// What is left to say of a type that is shown in place, and whether that is the form of a text.
fn rule(program: &Program, id: TypeId) -> (String, bool) {
    let rules = Rules::of(program, Some(id));
    let patterns = if rules.options.is_empty() && rules.refers.is_none() { &rules.patterns[..] } else { &[] };
    let rule = match rules.description {
        "" => patterns.iter().map(|pattern| format!("/{pattern}/")).collect::<Vec<_>>().join(" "),
        description => phrase(description),
    };
    (rule, !patterns.is_empty())
}

/// How often and before what a statement may stand.
pub(super) fn limits(function: &Function) -> Vec<&'static str> {
    let count = match (function.is_once, function.is_required) {
        (true, true) => Some("exactly once"),
        (true, false) => Some("once"),
        (false, true) => Some("required"),
        (false, false) => None,
    };
    let lookahead = function.lookahead.filter(|_| function.block.is_none());
    let next_line = lookahead.map(|indented| if indented { "next line indented" } else { "next line not indented" });
    count.into_iter().chain(next_line).collect()
}

const QUOTING: &str =
    r#"Put "quotes" around a value with a space; inside them \" \\ \n are escapes. Unquoted text is taken as typed."#;

fn takes_text(capture: &Capture) -> bool {
    let Shape::Tokens { take, .. } = &capture.shape else { return false };
    matches!(take, Take::Atom | Take::Builtin(Builtin::Word | Builtin::String | Builtin::Any))
}

/// One sentence for each piece of notation that the library needs.
pub(super) fn legend(program: &Program) -> Vec<String> {
    let any_capture = |test: &dyn Fn(&Capture) -> bool| captures(program).any(test);
    let any_block = |test: &dyn Fn(&Block) -> bool| {
        program.functions.iter().flat_map(|function| function.block.as_deref()).any(test)
    };
    let mut elements = program.functions.iter().flat_map(|function| &function.pattern);
    let has_quoted_literal = elements
        .any(|element| matches!(element, Element::Literal(literal) if notation::is_quoted_literal(literal.text())));
    let has_closer = program.functions.iter().any(|function| function.is_closer);
    let pieces = [
        (true, "One statement per line."),
        (any_capture(&|capture| !rules::must_be_given(capture)), "[x] is optional."),
        (any_capture(&|capture| capture.repeat.is_some()), "x... repeats."),
        (any_capture(&|capture| capture.is_positional), "Values go in order; the last ones may be key=value."),
        (
            any_capture(&|capture| capture.role != Role::Positional && !capture.is_positional),
            "Flags and key=value go last, in any order.",
        ),
        (any_capture(&|capture| capture.default.is_some()), "A default follows its type."),
        (any_capture(&takes_text), QUOTING),
        (has_quoted_literal, "Type 'x' without the quotes."),
        (any_block(&|block| matches!(block, Block::Indented { .. })), "BODY: indented statements on the next lines."),
        (any_block(&|block| matches!(block, Block::Verbatim { .. })), "TEXT: indented lines of raw text."),
        (has_closer, "What follows them has its own line, unindented."),
        (program.settings.allow_define.is_some(), "`define NAME` ... `end` adds a function."),
    ];
    let mut sentences: Vec<String> =
        pieces.iter().filter(|(is_used, _)| *is_used).map(|(_, text)| (*text).into()).collect();
    if !program.comments.markers.is_empty() {
        sentences.push(format!("{} starts a comment.", program.comments.markers.join(" or ")));
    }
    sentences
        .extend(program.include_directives.iter().map(|directive| format!("{directive} \"path\" inserts a file.")));
    if !program.files.is_empty() {
        let paths: Vec<&str> = program.files.iter().map(|file| file.name.text.as_str()).collect();
        let is_fixed = paths.len() <= 4 && paths.iter().all(|path| !path.contains("${"));
        sentences.push(if is_fixed { format!("Writes {}.", paths.join(", ")) } else { "Writes files.".into() });
    }
    sentences
}

/// A description as a part of a line.
fn phrase(text: &str) -> String {
    one_line(text).trim_end_matches('.').to_owned()
}
