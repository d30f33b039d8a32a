//! Checks `type` blocks.

use compact_str::CompactString;
use foldhash::HashMap;

use super::cycles::{DepthFirst, spell};
use super::{Checker, owned};
use crate::engine::ground::diagnostic::{Code, Fallible, Problem};
use crate::engine::ground::lexical::literal::Literal;
use crate::engine::ground::value::Number;
use crate::engine::reading::program::{Builtin, Declares, KindId, Reach, Refers, Regex, Take, Type};
use crate::engine::reading::syntax::MAX_NESTING;
use crate::engine::reading::syntax::ast::{self, Word};

const LITERAL: &str = "literal";

/// Declares the type `literal` for a library that uses it and has none of its own.
pub(super) fn supply_literal(library: &mut ast::File) {
    let captures = library.functions.iter().flat_map(|function| &function.args).flat_map(|arg| match arg {
        ast::Arg::Capture(capture) => capture.types.as_slice(),
        ast::Arg::Literal(_) => &[],
    });
    let bases = library.types.iter().flat_map(|declared| &declared.base);
    let first_use = captures.chain(bases).find(|word| word.text == LITERAL).cloned();
    let mut own_names = library.types.iter().map(|it| &it.name).chain(library.functions.iter().map(|it| &it.name));
    if let Some(name) = first_use.filter(|_| own_names.all(|own| own.text != LITERAL)) {
        let description = "a number, true, false, one word, \"text\", [list] or {key: value}".into();
        library.types.push(ast::Type { name, description, is_literal: true, ..ast::Type::default() });
    }
}

impl<'c> Checker<'c> {
    /// The types, and the kinds of name that they declare.
    pub(super) fn types(&mut self) -> Fallible<(Vec<Type>, Vec<CompactString>)> {
        let written = &self.library.types;
        let (mut kinds, mut kind_ids) = (Vec::new(), HashMap::default());
        for declares in written.iter().filter_map(|declared| declared.declares.as_ref()) {
            kind_ids.entry(declares.kind.text.as_str()).or_insert_with(|| {
                kinds.push(declares.kind.text.clone());
                kinds.len() - 1
            });
        }
        let mut types =
            written.iter().map(|declared| self.own_rules(declared, &kind_ids)).collect::<Fallible<Vec<_>>>()?;

        let edges: Vec<_> = types.iter().map(|declared| Vec::from_iter(declared.base)).collect();
        let walk = DepthFirst::of(&edges);
        let base_span = |id: usize| written[id].base.as_ref().unwrap_or(&written[id].name).span;
        for cycle in &walk.cycles {
            let message = format!("the bases of types form a cycle: {}", spell(cycle, |id| &written[id].name.text));
            let latest = cycle.iter().map(|&id| base_span(id)).max().unwrap_or_default();
            self.problems.push(Problem::new(Code::Declaration, message).at(latest));
            types[cycle[0]].base = None;
        }
        if let Some(id) = walk.too_deep(&edges) {
            return Err(Problem::new(
                Code::Nesting,
                format!("types are based on one another more than {MAX_NESTING} deep"),
            )
            .at(base_span(id)));
        }
        for id in walk.order {
            if let Some(base) = types[id].base {
                types[id].take = types[base].take.clone();
                // An option that a base refuses is offered nowhere.
                let mut options = std::mem::take(&mut types[id].options);
                let bases =
                    std::iter::successors(Some(&types[base]), |declared| declared.base.map(|base| &types[base]));
                let is_allowed =
                    |option: &_| bases.clone().all(|base| base.options.is_empty() || base.option_set.contains(option));
                if options.iter().any(is_allowed) {
                    options.retain(is_allowed);
                }
                types[id].options = options;
                self.budget
                    .keep(types[base].variables.as_ref().map_or(0, |variables| size_of_val(&*variables.path)))?;
                types[id].is_literal = types[base].is_literal;
                types[id].variables = types[id].variables.take().or_else(|| types[base].variables.clone());
            }
            self.owner = ("type", &written[id].name.text);
            self.check_bounds(&written[id], &types[id]);
            self.check_variables(&written[id], id, &mut types);
        }
        Ok((types, kinds))
    }

    fn own_rules(&mut self, written: &'c ast::Type, kinds: &HashMap<&str, KindId>) -> Fallible<Type> {
        self.owner = ("type", &written.name.text);
        let bound =
            |word: &Option<Word>| word.as_ref().and_then(|word| Some((Number::parse(&word.text)?, word.text.clone())));
        let options: Vec<_> = written.options.iter().map(|option| option.text.clone()).collect();
        let mut declared = Type {
            name: written.name.text.clone(),
            span: written.name.span,
            description: written.description.clone(),
            is_literal: written.is_literal,
            take: if written.is_literal { Take::Builtin(Builtin::Any) } else { Take::Atom },
            option_set: options.iter().cloned().collect(),
            options,
            min: bound(&written.min),
            max: bound(&written.max),
            declares: written.declares.as_ref().map(|declares| self.declares(declares, kinds)),
            refers: written.refers.as_ref().map(|refers| self.refers(refers, kinds)),
            variables: written.variables.as_ref().map(|variables| self.refers(variables, kinds)),
            ..Type::default()
        };
        if let Some(base) = &written.base {
            // A type that shares its name with a built-in one is based on that, and not on itself.
            let own = self.type_ids.get(base.text.as_str()).copied();
            match (own, Builtin::from_name(&base.text)) {
                (Some(id), builtin) if builtin.is_none() || base.text != written.name.text => declared.base = Some(id),
                (_, Some(Builtin::Any)) => {}
                (_, Some(builtin)) => declared.take = Take::Builtin(builtin),
                _ => self.unknown_type(base, "the base", false),
            }
        }
        if let Some(pattern) = &written.pattern {
            declared.pattern = self.regex(&pattern.text, pattern.span)?;
            declared.is_narrow =
                declared.pattern.as_ref().is_some_and(|pattern| super::escaping::is_narrow(&pattern.hir));
        }
        if let Some(group) = self.group(written) {
            declared.take = Take::Group(group.into());
        }
        Ok(declared)
    }

    pub(super) fn regex(&mut self, source: &str, span: crate::engine::ground::source::Span) -> Fallible<Option<Regex>> {
        match Regex::new(source, self.budget).map_err(|problem| problem.at(span)) {
            Err(problem) if problem.is_fatal() => Err(problem),
            Err(problem) => {
                self.report(problem);
                Ok(None)
            }
            Ok(regex) => {
                self.pattern_bytes += regex.size();
                Ok(Some(regex))
            }
        }
    }

    pub(super) fn unknown_type(&mut self, word: &Word, subject: &str, may_be_function: bool) {
        self.problems.report(word.span, || {
            let builtins = Builtin::NAMED.iter().map(|(name, _)| *name).chain([LITERAL]);
            let functions = self.function_ids.keys().filter(|_| may_be_function);
            let names = self.type_ids.keys().chain(functions).copied().chain(builtins.clone());
            let problem = Problem::new(Code::UnknownName, format!("{subject} `{}` is an unknown type", word.text));
            let known = format!("the built-in types are {}", builtins.collect::<Vec<_>>().join(", "));
            owned(self.owner, problem.suggest(&word.text, names).help(known))
        });
    }

    fn group(&mut self, written: &ast::Type) -> Option<[Literal; 2]> {
        let (open, close) = match (&written.group_open, &written.group_close) {
            (Some(open), Some(close)) => (open, close),
            (open, close) => {
                let only = open.as_ref().or(close.as_ref())?;
                self.error(Code::Declaration, only.span, "a group needs both `group_open` and `group_close`");
                return None;
            }
        };
        let rules = [
            ("base", written.base.as_ref()),
            ("pattern", written.pattern.as_ref()),
            ("options", written.options.first()),
        ];
        for (keyword, word) in rules.into_iter().filter_map(|(keyword, word)| Some((keyword, word?))) {
            let later = word.span.max(open.span.min(close.span));
            self.error(Code::Declaration, later, format!("a group (`group_open`) cannot have `{keyword}`"));
        }
        Some([self.literal(open, "the delimiter"), self.literal(close, "the delimiter")])
    }

    fn check_bounds(&mut self, written: &ast::Type, declared: &Type) {
        let Some(last) = [&written.min, &written.max].into_iter().flatten().map(|word| word.span).max() else { return };
        if !matches!(declared.take, Take::Builtin(Builtin::Int | Builtin::Float)) {
            let problem = Problem::new(Code::Declaration, "`min` and `max` bound only a number").at(last);
            self.report(problem.help("add `base int` or `base float`"));
        } else if let (Some((min, low)), Some((max, high))) = (&declared.min, &declared.max)
            && min.order(*max).is_gt()
        {
            self.error(
                Code::Declaration,
                last,
                format!("no number is both at least {low} (`min`) and at most {high} (`max`)"),
            );
        }
    }

    fn check_variables(&mut self, written: &ast::Type, id: usize, types: &mut [Type]) {
        if types[id].variables.is_none() {
            return;
        }
        let span = written.variables.as_ref().map_or(written.name.span, |variables| variables.kind.span);
        let mut lineage = std::iter::successors(Some(&types[id]), |declared| declared.base.map(|base| &types[base]));
        if lineage.any(|declared| declared.declares.is_some() || declared.refers.is_some()) {
            self.error(Code::Declaration, span, "a type with `variables` cannot have `declares` or `refers`");
        }
        match types[id].take {
            Take::Atom => types[id].take = Take::Builtin(Builtin::Any),
            Take::Builtin(builtin) if builtin.is_scalar() || builtin == Builtin::Any => {}
            _ => {
                self.error(Code::Declaration, span, "`variables` needs no base, or `string`, `int`, `float` or `bool`")
            }
        }
    }

    fn declares(&mut self, written: &ast::Declares, kinds: &HashMap<&str, KindId>) -> Declares {
        if written.kind.text.contains('.') {
            self.error(Code::Declaration, written.kind.span, "the kind of a `declares` line cannot hold a `.`");
        }
        let reach = match written.within.as_slice() {
            _ if written.is_local => Reach::Local,
            [] => Reach::Script,
            names => Reach::Within(names.iter().filter_map(|name| self.block_named(name)).collect()),
        };
        Declares { kind: kinds.get(written.kind.text.as_str()).copied().unwrap_or_default(), reach }
    }

    fn refers(&mut self, written: &ast::Refers, kinds: &HashMap<&str, KindId>) -> Refers {
        let path = written.kind.text.split('.').filter_map(|kind| {
            let found = kinds.get(kind).copied();
            if found.is_none() {
                self.problems.report(written.kind.span, || {
                    let problem = Problem::new(
                        Code::UnknownName,
                        format!("no type has `declares {kind}`, so nothing can refer to one"),
                    );
                    owned(self.owner, problem.suggest(kind, kinds.keys().copied()))
                });
            }
            found
        });
        Refers { path: path.collect(), built_in: written.built_in.iter().map(|word| word.text.clone()).collect() }
    }
}
