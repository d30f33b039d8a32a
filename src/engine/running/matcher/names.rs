//! The names that a script declares, and its references to them.

use std::collections::hash_map::Entry;

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};

use super::Script;
use crate::engine::ground::diagnostic::{Code, Fallible, Problem, Problems, listed, quoted};
use crate::engine::ground::limits::Lease;
use crate::engine::ground::source::Span;
use crate::engine::ground::value::Value;
use crate::engine::reading::program::{Capture, FunctionId, KindId, Reach, Refers};

/// A block of the script. The top level is 0.
pub(crate) type ScopeId = usize;

pub(crate) struct Names<'a> {
    script: Script<'a>,
    /// Each block's function, and the block around it.
    scopes: Vec<Option<(FunctionId, ScopeId)>>,
    pub declarations: HashMap<(ScopeId, KindId, CompactString), DeclaredName>,
    pub references: Vec<NameUse<'a>>,
    /// Names that failed another check, and so were not declared.
    excused: HashSet<CompactString>,
    lease: Lease<'a>,
}

pub(crate) struct DeclaredName {
    pub span: Span,
    /// The block of the statement that declares it, in which a dotted reference goes on.
    pub inside: Option<ScopeId>,
}

pub(crate) struct NameUse<'a> {
    pub name: CompactString,
    pub span: Span,
    pub refers: &'a Refers,
    pub scope: ScopeId,
}

/// The part of a reference that names nothing, and where it was looked for.
pub(crate) struct Dangling<'r> {
    part: &'r str,
    kind: KindId,
    scopes: Vec<ScopeId>,
}

impl<'a> Names<'a> {
    pub fn new(script: Script<'a>) -> Self {
        let (declarations, references, excused) = Default::default();
        Self { script, scopes: vec![None], declarations, references, excused, lease: Lease::new(script.budget) }
    }

    #[inline]
    pub fn are_used(&self) -> bool {
        !self.script.program.name_kinds.is_empty()
    }

    pub fn open(&mut self, function: FunctionId, around: ScopeId) -> Fallible<ScopeId> {
        if self.are_used() {
            self.lease.grow(2 * size_of::<Option<(FunctionId, ScopeId)>>())?;
            self.scopes.push(Some((function, around)));
        }
        Ok(self.scopes.len() - 1)
    }

    /// `scope` and each block around it.
    pub fn outward(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].map(|(_, around)| around))
            .inspect(|_| self.script.budget.spend(1))
    }

    pub fn excuse(&mut self, name: &str) -> Fallible<()> {
        if self.are_used() {
            self.lease.grow(2 * size_of::<CompactString>() + name.len())?;
            self.excused.insert(name.into());
        }
        Ok(())
    }

    pub fn refer(&mut self, reference: NameUse<'a>) -> Fallible<()> {
        self.lease.grow(2 * size_of::<NameUse<'_>>() + reference.name.len())?;
        self.references.push(reference);
        Ok(())
    }

    /// Files a capture that has passed its checks, if its type declares or refers.
    pub fn note(
        &mut self,
        capture: &Capture,
        value: impl Fn() -> Fallible<Value<'a>>,
        span: Span,
        [around, own]: [ScopeId; 2],
        problems: &mut Problems,
    ) -> Fallible<()> {
        let program = self.script.program;
        for declared in program
            .lineage(capture.declared())
            .filter(|declared| declared.declares.is_some() || declared.refers.is_some())
        {
            let value = value().map_err(|problem| problem.at(span))?.into_text(self.script.budget)?;
            let name = CompactString::from(value.as_str());
            self.lease.grow(2 * size_of::<NameUse<'_>>() + name.len())?;
            if let Some(refers) = declared.refers.as_ref().filter(|refers| !refers.built_in.contains(&name)) {
                self.references.push(NameUse { name: name.clone(), span, refers, scope: own });
            }
            let Some(declares) = &declared.declares else { continue };
            let scope = match &declares.reach {
                Reach::Script => 0,
                Reach::Local => around,
                Reach::Within(functions) => {
                    let is_named = |scope: &ScopeId| {
                        self.scopes[*scope].is_some_and(|(function, _)| functions.contains(&function))
                    };
                    self.outward(around).find(is_named).unwrap_or(0)
                }
            };
            match self.declarations.entry((scope, declares.kind, name)) {
                Entry::Vacant(entry) => _ = entry.insert(DeclaredName { span, inside: (own != around).then_some(own) }),
                Entry::Occupied(first) => problems.report(span, || {
                    let message = format!(
                        "the {} {} is declared twice",
                        program.name_kinds[declares.kind],
                        quoted(value.as_str())
                    );
                    Problem::new(Code::Duplicate, message).at(span).label(first.get().span, "the first is here")
                }),
            }
        }
        Ok(())
    }

    /// The declaration that a reference names.
    pub fn follow<'r>(&self, reference: &'r NameUse<'a>) -> Result<Option<&DeclaredName>, Dangling<'r>> {
        let mut parts = reference.name.splitn(reference.refers.path.len(), '.');
        let mut found: Option<&DeclaredName> = None;
        for &kind in &reference.refers.path {
            let part = parts.next().unwrap_or_default();
            // Only the first part is looked for in the blocks around.
            let (start, reach) = found.map_or((Some(reference.scope), usize::MAX), |before| (before.inside, 1));
            let scopes = || start.into_iter().flat_map(|start| self.outward(start)).take(reach);
            let declaration = scopes().find_map(|scope| self.declarations.get(&(scope, kind, part.into())));
            found = Some(declaration.ok_or_else(|| Dangling { part, kind, scopes: scopes().collect() })?);
        }
        Ok(found)
    }

    /// Reports each reference that names nothing, unless a line with an error of its own may have declared it.
    pub fn resolve(&self, failed_words: &HashSet<&str>, problems: &mut Problems) -> Fallible<()> {
        for reference in &self.references {
            self.script.budget.step()?;
            match self.follow(reference) {
                Err(dangling) if !failed_words.contains(dangling.part) && !self.excused.contains(dangling.part) => {
                    problems.report(reference.span, || self.explain(reference, &dangling));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn explain(&self, reference: &NameUse<'a>, Dangling { part, kind, scopes }: &Dangling<'_>) -> Problem {
        let kinds = &self.script.program.name_kinds;
        let path: Vec<_> = reference.refers.path.iter().map(|&kind| kinds[kind].as_str()).collect();
        if part.is_empty() && path.len() > 1 {
            return Problem::new(
                Code::Reference,
                format!("{} is not of the form `{}`", quoted(&reference.name), path.join(".")),
            );
        }
        let of_kind = || self.declarations.iter().filter(|((_, declared, _), _)| declared == kind);
        let mut known: Vec<_> = of_kind()
            .filter(|((scope, ..), _)| scopes.contains(scope))
            .map(|((.., name), it)| (it.span, name.as_str()))
            .collect();
        known.sort_unstable();
        let known =
            || known.iter().map(|(_, name)| *name).chain(reference.refers.built_in.iter().map(|name| name.as_str()));
        let whole = if path.len() > 1 { format!(" for {}", quoted(&reference.name)) } else { String::new() };
        let problem =
            Problem::new(Code::Reference, format!("no {} named {} is declared{whole}", kinds[*kind], quoted(part)))
                .at(reference.span);
        let elsewhere = of_kind().filter(|((.., name), _)| name == part).map(|(_, it)| it.span).min();
        let problem =
            elsewhere.into_iter().fold(problem, |problem, span| problem.label(span, "this one is in another block"));
        let mut variables = self.script.program.types.iter().filter_map(|declared| declared.variables.as_ref());
        problem
            .maybe_help(variables.any(|refers| std::ptr::eq(refers, reference.refers)).then_some("text needs quotes"))
            .suggest(part, known())
            .maybe_help(known().next().map(|_| format!("known here: {}", listed(known().map(quoted), "and"))))
    }
}
