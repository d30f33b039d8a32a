//! Checks the `arg` lines and the placement of functions.

use foldhash::HashSet;

use super::scope::{self, Binding};
use super::{Checker, classic, owned};
use crate::engine::ground::diagnostic::{Code, Fallible, Problem, quoted};
use crate::engine::ground::lexical::escapes::quote;
use crate::engine::ground::lexical::literal::Literal;
use crate::engine::ground::lexical::stops::Stops;
use crate::engine::ground::source::Span;
use crate::engine::reading::program::{
    Block, Builtin, Capture, Element, Function, FunctionId, Preset, Repeat, Role, Shape, Take, Type,
};
use crate::engine::reading::syntax::ast::{self, Arg, Word};

/// Parsing has paid for each function's size. This only lets loading notice that it is cancelled.
const STEPS_PER_FUNCTION: usize = 32;

impl<'c> Checker<'c> {
    /// The functions, and those of them that the top level requires.
    pub(super) fn functions(&mut self, types: &[Type]) -> Fallible<(Vec<Function>, Vec<FunctionId>)> {
        let mut functions = Vec::with_capacity(self.library.functions.len());
        for written in &self.library.functions {
            self.budget.spend(STEPS_PER_FUNCTION);
            self.budget.step()?;
            functions.push(self.function(written, types));
        }
        let mut required = Vec::new();
        for id in 0..functions.len() {
            if let Some(closer) = functions[id].closer() {
                functions[closer].is_closer = true;
            }
            if functions[id].is_required {
                let places = functions[id].within.clone();
                for place in places.iter().copied().chain(places.is_empty().then_some(None)) {
                    place.map_or(&mut required, |parent| &mut functions[parent].required).push(id);
                }
            }
        }
        for (function, written) in functions.iter().zip(&self.library.functions) {
            self.owner = ("function", &written.name.text);
            self.check_placement(function, written);
        }
        self.check_left_recursion(&functions)?;
        Ok((functions, required))
    }

    fn function(&mut self, written: &'c ast::Function, types: &[Type]) -> Function {
        self.begin(("function", &written.name.text), scope::IN_FUNCTION);
        let mut function = Function {
            name: written.name.text.clone(),
            span: written.name.span,
            description: written.description.clone(),
            is_exported: written.is_exported,
            priority: written.priority,
            lookahead: self.lookahead(written),
            within: self.within(&written.within).into(),
            is_given: written.is_given,
            editor: written.editor,
            is_once: written.once.is_some(),
            is_required: written.required.is_some(),
            is_block_optional: written.optional_block.is_some(),
            is_fragment: written.fragment.is_some(),
            takes_code: !self.classic && self.may_open("body"),
            ..Function::default()
        };
        let sections = super::blocks::section_names(written);
        let section_slots: Vec<_> = sections.iter().map(|_| self.scope.new_slot()).collect();
        let (pattern, mut captures) = self.pattern(written, types);
        function.positional = captures.len();
        self.options(written, types, &pattern, &mut captures);
        (function.pattern, function.captures) = (pattern.into(), captures.into());
        for (name, slot) in sections.iter().zip(section_slots) {
            self.declare_once(name, Binding::Section(slot));
        }
        function.block = self.block(written, &function.captures).map(Box::new);
        set_stops(&mut function);
        function.has_calls = function.captures.iter().any(|capture| !capture.alternatives().is_empty());
        function.body = self.body(&written.body, &function.captures);
        if self.classic {
            classic::put_writes_first(&mut function.body);
        }
        super::liveness::release_variables(&mut function.body);
        function
    }

    fn pattern(&mut self, written: &'c ast::Function, types: &[Type]) -> (Vec<Element>, Vec<Capture>) {
        let mut pattern = Vec::with_capacity(written.args.len() + 1);
        let mut captures = Vec::with_capacity(written.args.iter().filter(|arg| matches!(arg, Arg::Capture(_))).count());
        if !written.is_bare && !written.args.iter().any(|arg| matches!(arg, Arg::Literal(_))) {
            pattern.push(Element::Literal(self.literal(&written.name, "its name, which starts its statements,")));
        }
        let mut optional: Option<&Word> = None;
        for arg in &written.args {
            let (word, may_follow_default) = match arg {
                Arg::Literal(word) => {
                    pattern.push(Element::Literal(self.literal(word, "the literal")));
                    (word, false)
                }
                Arg::Capture(capture) if capture.role == Role::Positional => {
                    let follows_capture = matches!(pattern.last(), Some(Element::Capture(_)));
                    pattern.push(Element::Capture(captures.len()));
                    let lowered = Capture { follows_capture, ..self.capture(capture, captures.len(), types) };
                    let is_optional = lowered.default.is_some() || (lowered.is_list() && lowered.is_optional());
                    optional = optional.or(lowered.default.is_some().then_some(&capture.name));
                    captures.push(lowered);
                    (&capture.name, is_optional)
                }
                Arg::Capture(_) => continue,
            };
            if let Some(optional) = optional.filter(|_| !may_follow_default) {
                let message =
                    format!("arg `{}` is required, but follows `{}`, which has a `default`", word.text, optional.text);
                self.report(
                    Problem::new(Code::Declaration, message)
                        .at(word.span)
                        .help("put the optional captures last, or make them options"),
                );
            }
        }
        (pattern, captures)
    }

    fn options(
        &mut self,
        written: &'c ast::Function,
        types: &[Type],
        pattern: &[Element],
        captures: &mut Vec<Capture>,
    ) {
        let ends_in_tail =
            matches!(pattern.last(), Some(Element::Capture(last)) if captures[*last].builtin() == Some(Builtin::Tail));
        let mut keys = HashSet::default();
        let mut names: HashSet<_> = captures.iter().map(|capture| capture.name.clone()).collect();
        for arg in &written.args {
            let Arg::Capture(option) = arg else { continue };
            if option.role == Role::Positional {
                continue;
            }
            let (name, spelled) = (&option.name.text, option.key.as_ref().unwrap_or(&option.name));
            let key = self.literal(spelled, "the key");
            let is_new_name = names.insert(name.clone());
            let fault = match () {
                () if ends_in_tail => "can never be given, since the `tail` before it takes the rest of the line",
                () if !keys.insert((key.tokens().to_vec(), option.role == Role::Flag)) && is_new_name => {
                    "has the key of an earlier one"
                }
                () if option.is_required && option.default.is_some() => {
                    "is `required`, so its `default` would never be used"
                }
                () => "",
            };
            if !fault.is_empty() {
                self.error(Code::Declaration, spelled.span, format!("arg `{name}` {fault}"));
            }
            captures.push(Capture { key, ..self.capture(option, captures.len(), types) });
        }
    }

    fn capture(&mut self, written: &'c ast::Capture, index: usize, types: &[Type]) -> Capture {
        self.declare_once(&written.name, Binding::Capture(index));
        let (shape, type_name) = match (written.role, written.types.as_slice()) {
            (Role::Flag, _) => (Shape::Tokens { take: Take::Builtin(Builtin::Bool), declared: None }, "bool".into()),
            (_, []) => (Shape::default(), "any".into()),
            (_, [only]) if !self.function_ids.contains_key(only.text.as_str()) => {
                (self.token_shape(written, only, types), only.text.clone())
            }
            (_, names) => {
                let role = format!("arg `{}`: a choice is of functions only, and", written.name.text);
                let spelled: Vec<_> = names.iter().map(|name| name.text.as_str()).collect();
                (
                    Shape::Calls(names.iter().filter_map(|name| self.function_named(name, &role)).collect()),
                    spelled.join(" | ").into(),
                )
            }
        };
        let mut capture = Capture {
            name: written.name.text.clone(),
            span: written.name.span,
            description: written.description.clone(),
            role: written.role,
            is_positional: written.is_positional,
            is_required: written.is_required,
            type_name,
            shape,
            ..Capture::default()
        };
        self.mark(&mut capture, types);
        capture.is_json = capture.declared().is_some_and(|id| types[id].variables.is_some());
        if let Some(default) = written.default.as_ref().filter(|_| capture.is_json) {
            let message = format!("arg `{}`: a type with `variables` takes no `default`", capture.name);
            self.error(Code::Declaration, default.span, message);
        }
        if self.classic && capture.builtin() == Some(Builtin::Any) && !capture.is_json {
            capture.shape = Shape::Tokens { take: Take::Builtin(Builtin::Expr), declared: None };
        }
        capture.repeat = self.repeat(written, &capture).map(Box::new);
        capture.default =
            written.default.as_ref().filter(|_| matches!(capture.shape, Shape::Tokens { .. })).map(|value| {
                let text = if capture.builtin() == Some(Builtin::String) {
                    quote(&value.text)
                } else {
                    value.text.to_string()
                };
                Preset { value: value.text.clone(), text }
            });
        if let Some(default) = written.default.as_ref().filter(|_| !capture.alternatives().is_empty()) {
            let message = format!("arg `{}`: a `default` does nothing where the type is a function", capture.name);
            let help = "to make it optional, write `*` after the type or make it an option";
            self.doubts.push(owned(self.owner, Problem::new(Code::Lint, message).at(default.span).help(help)));
        }
        let is_costly = matches!(capture.shape, Shape::Calls(_))
            || capture.is_list()
            || matches!(capture.builtin(), Some(Builtin::Any | Builtin::Expr));
        capture.slot = is_costly.then(|| self.scope.new_slot() as u32);
        capture.is_checked = has_checks(&capture);
        capture
    }

    fn token_shape(&mut self, written: &ast::Capture, name: &Word, types: &[Type]) -> Shape {
        match (self.type_ids.get(name.text.as_str()), Builtin::from_name(&name.text)) {
            (Some(&id), _) => Shape::Tokens { take: types[id].take.clone(), declared: Some(id) },
            (None, Some(builtin)) => Shape::Tokens { take: Take::Builtin(builtin), declared: None },
            (None, None) => {
                self.unknown_type(name, &format!("arg `{}`:", written.name.text), true);
                Shape::Calls(Vec::new())
            }
        }
    }

    fn repeat(&mut self, written: &ast::Capture, capture: &Capture) -> Option<Repeat> {
        let is_tokens = matches!(capture.shape, Shape::Tokens { .. });
        let (name, type_name) = (&capture.name, &capture.type_name);
        let Some(min) = written.repeat else {
            if let Some(modifier) = written.sep.as_ref().or(written.join.as_ref()).filter(|_| is_tokens) {
                let message =
                    format!("arg `{name}`: `sep` and `join` need a repeated type, and `{type_name}` has no `*` or `+`");
                self.error(Code::Declaration, modifier.span, message);
            }
            return None;
        };
        if is_tokens && written.sep.is_none() {
            let problem = Problem::new(
                Code::Declaration,
                format!("arg `{name}`: `{type_name}` is not a function, so repeating it needs `sep`"),
            );
            self.report(
                problem.at(capture.span).help("add `sep \",\"`, or `sep \" \"` if only spaces stand between the items"),
            );
        }
        let sep = match &written.sep {
            Some(sep) if !sep.text.trim_matches([' ', '\t']).is_empty() => self.literal(sep, "the separator"),
            blanks => Literal::spelled(blanks.as_ref().map_or("", |sep| &sep.text), Vec::new()),
        };
        let join = match &written.join {
            Some(join) => join.text.clone(),
            None if !is_tokens => "".into(),
            None if sep.text() == "," => ", ".into(),
            None => sep.text().into(),
        };
        Some(Repeat { min, sep, join })
    }

    pub(super) fn literal(&mut self, word: &Word, subject: &str) -> Literal {
        Literal::new(&word.text).filter(|literal| !literal.tokens().is_empty()).unwrap_or_else(|| {
            let fault = if word.text.trim().is_empty() {
                "is empty"
            } else {
                "is not made of tokens that a line of a script can hold"
            };
            self.error(Code::Declaration, word.span, format!("{subject} {} {fault}", quoted(&word.text)));
            Literal::default()
        })
    }

    fn lookahead(&mut self, written: &ast::Function) -> Option<bool> {
        let &(_, first) = written.lookaheads.first()?;
        if let Some((span, _)) = written.lookaheads.iter().find(|(_, later)| *later != first) {
            self.error(Code::Declaration, *span, "`when_followed_by` and `when_not_followed_by` exclude each other");
        }
        Some(first)
    }

    fn within(&mut self, names: &[Word]) -> Vec<Option<FunctionId>> {
        let mut seen = HashSet::default();
        let places =
            names.iter().filter_map(|name| if name.is("top") { Some(None) } else { self.block_named(name).map(Some) });
        places.filter(|place| seen.insert(*place)).collect()
    }

    fn check_placement(&mut self, function: &Function, written: &ast::Function) {
        let rules = [
            ("within", written.within.first().map(|word| word.span)),
            ("once", written.once),
            ("required", written.required),
        ];
        let export: Option<Span> = function.is_exported.then_some(function.span);
        let rules = rules.into_iter().chain([("export", export.filter(|_| function.is_fragment))]);
        let role = match () {
            () if function.is_fragment => "a `fragment`",
            () if function.is_closer && !self.classic => "a closer",
            () => {
                if let Some(span) = export.filter(|_| !function.is_allowed_in(None)) {
                    self.error(
                        Code::Declaration,
                        span,
                        "an exported function is called on its own, so its `within` needs `top`",
                    );
                }
                return;
            }
        };
        for (keyword, span) in rules.filter_map(|(keyword, span)| Some((keyword, span?))) {
            self.error(Code::Declaration, span, format!("{role} is never a statement, so it cannot have `{keyword}`"));
        }
    }
}

fn has_checks(capture: &Capture) -> bool {
    capture.declared().is_some()
        || capture.builtin() == Some(Builtin::Int)
        || (capture.default.is_some() && capture.builtin().is_some_and(Builtin::is_scalar))
        || !capture.alternatives().is_empty()
}

fn set_stops(function: &mut Function) {
    for (place, element) in function.pattern.iter().enumerate() {
        let Element::Capture(index) = element else { continue };
        match function.pattern.get(place + 1) {
            Some(Element::Literal(next)) => function.captures[*index].stops = Stops::of(next.first_token()),
            Some(Element::Capture(_)) => {}
            None => function.captures[*index].is_last = true,
        }
    }
    function.captures[function.positional..].iter_mut().for_each(|option| option.is_last = true);
    for capture in &mut function.captures {
        capture.stops = capture
            .stops
            .union(capture.repeat.as_ref().map(|repeat| Stops::of(repeat.sep.first_token())).unwrap_or_default());
    }
    if let Some(Block::Delimited { open, .. }) = function.block.as_deref() {
        function.stops = Stops::of(open.first_token());
    }
}
