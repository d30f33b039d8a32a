//! The brief: what a model reads before it writes a script. It explains only the notation that it uses.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::engine::reading::program::notation::{self, Notation};
use crate::engine::reading::program::rules::{self, Rules};
use crate::engine::reading::program::{
    Block, Capture, Element, Function, FunctionId, Program, Role, Shape, Take, TypeId,
};

/// A choice of values this short costs no more than a name, however often it is printed.
const CHEAP_CHOICE_BYTES: usize = 16;

pub(super) fn write(program: &Program) -> String {
    let brief = Brief::new(program);
    let inlined = |id: TypeId| brief.inlined[id].clone();
    let notation = Notation { program, is_terse: true, inlined: &inlined };

    let mut lines: Vec<String> = program.settings.description.iter().map(|text| text.trim_end().to_owned()).collect();
    lines.push(legend(program).join(" "));
    let places = brief.statements_by_place();
    for (place, functions) in &places {
        if places.len() > 1 || !place.is_empty() {
            lines.push(brief.heading(place));
        }
        lines.extend(functions.iter().map(|&id| brief.line(id, notation.statement(&program.functions[id]))));
    }
    let parts = brief.used_as_type.iter().filter(|&&id| !rules::is_statement(&program.functions[id]));
    let mut types: Vec<String> = parts.map(|&id| brief.line(id, notation.header(&program.functions[id]))).collect();
    types.extend(brief.types());
    if !types.is_empty() {
        lines.push("Types:".into());
        lines.append(&mut types);
    }
    lines.join("\n") + "\n"
}

struct Brief<'p> {
    program: &'p Program,
    /// How many captures have each declared type.
    uses: Vec<usize>,
    /// What stands in place of each declared type's name.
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

    /// The statements that share a `within` line. The top level comes first, the rest in order of declaration.
    fn statements_by_place(&self) -> Vec<(Vec<Option<FunctionId>>, Vec<FunctionId>)> {
        let mut places: BTreeMap<Vec<Option<FunctionId>>, Vec<FunctionId>> = BTreeMap::new();
        for (id, function) in self.program.functions.iter().enumerate() {
            if rules::is_statement(function) {
                let place: BTreeSet<_> = function.within.iter().copied().collect();
                places.entry(place.into_iter().collect()).or_default().push(id);
            }
        }
        let mut places: Vec<_> = places.into_iter().collect();
        places.sort_by_key(|(place, functions)| (place.as_slice() != [None], functions.first().copied()));
        places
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

    fn line(&self, id: FunctionId, shape: String) -> String {
        let function = &self.program.functions[id];
        let is_named = self.used_as_type.contains(&id) || self.ambiguous.contains(&id);
        let mut line = if is_named { format!("{}: {shape}", function.name) } else { shape };
        let limits = limits(function);
        if !limits.is_empty() {
            line.push_str(&format!(" ({})", limits.join(", ")));
        }
        let mut notes: Vec<String> = Vec::new();
        if !function.description.is_empty() {
            notes.push(one_line(&function.description));
        }
        for capture in function.captures.iter().filter(|capture| !capture.description.is_empty()) {
            let name = if capture.role == Role::Positional { &capture.name } else { capture.key.text() };
            notes.push(format!("{name}: {}", one_line(&capture.description)));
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
                lines.push(format!("{}: {clauses}{dash}{}", declared.name, one_line(rules.description)));
            }
        }
        lines.extend(meanings.into_iter().map(|(name, meaning)| format!("{name}: {meaning}")));
        lines
    }
}

fn captures(program: &Program) -> impl Iterator<Item = &Capture> {
    program.functions.iter().flat_map(|function| &function.captures)
}

/// The rules of a type, where printing them at each use is shorter than naming it.
fn inline(program: &Program, id: TypeId, uses: usize) -> Option<String> {
    let (rules, take) = (Rules::of(program, Some(id)), &program.types[id].take);
    if !rules.description.is_empty() || rules.declares.is_some() || rules.refers.is_some() {
        return None;
    }
    let text = match take {
        _ if !rules.options.is_empty() => rules.choice(take),
        _ if !rules.patterns.is_empty() => return None,
        Take::Builtin(builtin) => match (rules.min, rules.max) {
            (None, None) => builtin.name().to_owned(),
            (Some(_), Some(_)) if builtin.name() == "int" => rules.bounds()?,
            _ => return None,
        },
        Take::Atom | Take::Group(_) => return None,
    };
    (uses == 1 || text.len() <= CHEAP_CHOICE_BYTES).then_some(text)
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

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches('.').to_owned()
}
