//! Finds what leads back to itself: bases of types, left recursion and macros.

use super::Checker;
use crate::engine::ground::diagnostic::{Code, Fallible, Problem};
use crate::engine::reading::program::body::Expr;
use crate::engine::reading::program::{Element, Function, Macro};
use crate::engine::reading::syntax::MAX_NESTING;

/// How many members of a cycle a message names.
const NAMED_MEMBERS: usize = 32;

/// A depth-first walk that uses no recursion, since a library may chain any number of declarations.
pub(super) struct DepthFirst {
    /// Each node after those that it leads to.
    pub order: Vec<usize>,
    /// The first members of each cycle found.
    pub cycles: Vec<Vec<usize>>,
}

impl DepthFirst {
    pub fn of(edges: &[Vec<usize>]) -> Self {
        #[derive(Clone, Copy)]
        enum VisitState {
            New,
            /// Its place on the path, and whether a cycle through it is known.
            Open(usize, bool),
            Done,
        }
        let mut walk = Self { order: Vec::with_capacity(edges.len()), cycles: Vec::new() };
        let (mut states, mut path) = (vec![VisitState::New; edges.len()], Vec::<(usize, usize)>::new());
        for root in 0..edges.len() {
            let mut next = Some(root);
            loop {
                match next.map(|node| (node, states[node])) {
                    Some((node, VisitState::New)) => {
                        states[node] = VisitState::Open(path.len(), false);
                        path.push((node, 0));
                    }
                    Some((node, VisitState::Open(place, false))) => {
                        states[node] = VisitState::Open(place, true);
                        walk.cycles.push(path[place..].iter().take(NAMED_MEMBERS).map(|&(member, _)| member).collect());
                    }
                    Some(_) => {}
                    None => {
                        if let Some((node, _)) = path.pop() {
                            states[node] = VisitState::Done;
                            walk.order.push(node);
                        }
                    }
                }
                let Some((node, taken)) = path.last_mut() else { break };
                next = edges[*node].get(*taken).copied();
                *taken += 1;
            }
        }
        walk
    }

    /// The first node from which a chain longer than the nesting limit starts.
    pub fn too_deep(&self, edges: &[Vec<usize>]) -> Option<usize> {
        let mut depths = vec![0; edges.len()];
        self.order.iter().copied().find(|&node| {
            depths[node] = 1 + edges[node].iter().map(|&next| depths[next]).max().unwrap_or(0);
            depths[node] > MAX_NESTING
        })
    }
}

/// `a -> b -> a`.
pub(super) fn spell<'n>(cycle: &[usize], name: impl Fn(usize) -> &'n str) -> String {
    cycle.iter().chain(cycle.first()).map(|&member| format!("`{}`", name(member))).collect::<Vec<_>>().join(" -> ")
}

impl Checker<'_> {
    pub(super) fn check_left_recursion(&mut self, functions: &[Function]) -> Fallible<()> {
        if !functions.iter().any(|function| function.has_calls) {
            return Ok(());
        }
        let uses = |function: &Function| {
            function.captures.iter().flat_map(|capture| capture.alternatives()).copied().collect()
        };
        let order = DepthFirst::of(&functions.iter().map(uses).collect::<Vec<_>>()).order;
        let mut can_be_empty = vec![false; functions.len()];
        let mut edges = vec![Vec::new(); functions.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &id in &order {
                let (first, is_empty) = self.first_calls(&functions[id], &can_be_empty)?;
                has_changed |= std::mem::replace(&mut can_be_empty[id], is_empty) != is_empty;
                edges[id] = first;
            }
        }
        for mut cycle in DepthFirst::of(&edges).cycles {
            // A script is the last file read, so a cycle that a `define` block closes is reported there.
            let start = (0..cycle.len()).rev().max_by_key(|&at| functions[cycle[at]].span.file).unwrap_or(0);
            cycle.rotate_left(start);
            let first = &functions[cycle[0]];
            let next = cycle.get(1).unwrap_or(&cycle[0]);
            let capture = first.captures.iter().find(|capture| capture.alternatives().contains(next));
            let message = format!("left recursion: {} with no token taken", spell(&cycle, |id| &functions[id].name));
            let problem =
                Problem::new(Code::Declaration, message).at(capture.map_or(first.span, |capture| capture.span));
            self.problems
                .push(problem.help("put a literal or a required capture first, or use a repetition with `sep`"));
        }
        Ok(())
    }

    /// The functions that can be tried before `function` has taken a token, and whether it can end without one.
    fn first_calls(&self, function: &Function, can_be_empty: &[bool]) -> Fallible<(Vec<usize>, bool)> {
        let mut first = Vec::new();
        for element in &function.pattern {
            let Element::Capture(index) = element else { return Ok((first, false)) };
            let capture = &function.captures[*index];
            first.extend(capture.alternatives());
            self.budget.spend(capture.alternatives().len());
            self.budget.step()?;
            let has_empty_choice =
                capture.repeat.is_none() && capture.alternatives().iter().any(|&id| can_be_empty[id]);
            if !capture.is_optional() && !has_empty_choice {
                return Ok((first, false));
            }
        }
        let options = &function.captures[function.positional..];
        first.extend(options.iter().filter(|option| option.is_positional).flat_map(|option| option.alternatives()));
        Ok((first, options.iter().all(|option| option.is_optional())))
    }

    pub(super) fn check_macro_calls(&mut self, macros: &[Macro]) {
        let called = |declared: &Macro| {
            let mut called = Vec::new();
            declared.body.walk_exprs(&mut |expr| {
                called.extend(if let Expr::Macro(id, _) | Expr::Returned(id, _) = expr { Some(*id) } else { None })
            });
            called
        };
        let edges: Vec<_> = macros.iter().map(called).collect();
        let walk = DepthFirst::of(&edges);
        for cycle in &walk.cycles {
            let message = format!("a macro cannot call itself: {}", spell(cycle, |id| &macros[id].name));
            self.problems.push(Problem::new(Code::Declaration, message).at(macros[cycle[0]].span));
        }
        if let Some(Macro { name, span, .. }) = walk.too_deep(&edges).map(|id| &macros[id]) {
            let message = format!("in macro `{name}`: macros call one another more than {MAX_NESTING} deep");
            self.problems.push(Problem::new(Code::Nesting, message).at(*span));
        }
    }
}
