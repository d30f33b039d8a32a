//! Holds finished documents to their schemas, and refuses the risks that the operator has not allowed.

use super::{Expander, Frame};
use crate::engine::ground::data::path::{Step, spell};
use crate::engine::ground::data::walk::{Flow, visit};
use crate::engine::ground::diagnostic::{Code, Fallible, Problem};
use crate::engine::ground::value::{Buffer, Key, List, Origin, Text, Value};
use crate::engine::reading::check::ALL_RISKS;
use crate::engine::reading::program::documents::{PathPattern, Risk, Watch};
use crate::engine::running::script::mention::mention;

#[derive(Default)]
pub(super) struct Risks {
    is_allowed: Vec<bool>,
    /// Each risk that a document has reached, with the first place.
    reached: Vec<(usize, Problem)>,
}

impl Risks {
    pub fn new(risks: &[Risk], allowed: &[String]) -> Self {
        let is_allowed = |risk: &Risk| allowed.iter().any(|name| name == ALL_RISKS || risk.name == name);
        Self { is_allowed: risks.iter().map(is_allowed).collect(), reached: Vec::new() }
    }

    fn is_watched(&self, risk: usize) -> bool {
        !self.is_allowed[risk] && self.reached.iter().all(|(reached, _)| *reached != risk)
    }
}

impl<'a> Expander<'a> {
    pub(super) fn check_document(&mut self, document: &Value<'a>, path: &str) -> Fallible<()> {
        let documents = &self.script.program.documents;
        for used in documents.schemas.iter() {
            if used.covers(document, path, self.budget)?
                && let Some(violation) = used.schema.check(document, None, self.budget)?
            {
                let problem = Problem::new(Code::Schema, violation.message).maybe_help(violation.help);
                let key = match violation.steps.last() {
                    Some(Step::Key(key)) if violation.is_of_key => Some(key.as_str()),
                    _ => violation.missing.as_deref(),
                };
                return Err(self.at_place(problem, document, &violation.steps, key));
            }
        }
        if documents.watches.iter().all(|watch| !self.risks.is_watched(watch.risk)) {
            return Ok(());
        }
        let visited = visit(document, &mut Vec::new(), self.budget, &mut |value, steps| {
            let patterns = match steps.last() {
                Some(Step::Key(key)) => documents.patterns.get(key.as_str()),
                Some(Step::Index(_)) => None,
                None => Some(&documents.open_patterns),
            };
            for (pattern, watch) in patterns.into_iter().flatten() {
                self.search(pattern, &documents.watches[*watch], document, steps, value)?;
            }
            Ok(Flow::Enter)
        });
        visited.map(drop)
    }

    /// Judges the places that match `pattern`, at or below `start`, where its last key stands.
    #[inline(never)]
    fn search(
        &mut self,
        pattern: &PathPattern,
        watch: &'a Watch,
        document: &Value<'a>,
        start: &[Step<'a>],
        value: &Value<'a>,
    ) -> Fallible<()> {
        let deepest = start.len().saturating_add(pattern.reach());
        let mut steps = Vec::with_capacity(start.len() + 1);
        steps.extend_from_slice(start);
        let visited = visit(value, &mut steps, self.budget, &mut |value, steps| {
            if pattern.matches(steps) && self.risks.is_watched(watch.risk) {
                self.judge(watch, document, steps, value)?;
            }
            Ok(if steps.len() < deepest { Flow::Enter } else { Flow::Skip })
        });
        visited.map(drop)
    }

    /// Any error of a risk's statements counts as reaching it, so that a value of an odd kind cannot slip past.
    fn judge(&mut self, watch: &'a Watch, document: &Value<'a>, steps: &[Step<'a>], value: &Value<'a>) -> Fallible<()> {
        let frame = Frame { base: self.allot(watch.body.slots)?, ..Frame::default() };
        let as_value = |step: &Step<'a>| match step {
            Step::Key(key) => key.to_value(self.budget),
            Step::Index(index) => Ok(Value::count(*index)),
        };
        let key = steps.last().map_or(Ok(Value::Nil), as_value)?;
        let path = List::collect(steps.iter().map(as_value), self.budget)?;
        self.variables[frame.base..][..4].clone_from_slice(&[value.clone(), key, path, document.clone()]);
        let verdict = self.run(&watch.body.statements, &frame, &mut Buffer::new(self.budget, Default::default()));
        self.variables.truncate(frame.base);
        let reason = match verdict {
            Err(problem) if problem.is_fatal() => return Err(problem),
            Err(problem) => problem.message().to_owned(),
            Ok(()) if watch.body.statements.is_empty() && !matches!(value, Value::Bool(false)) => String::new(),
            Ok(()) => return Ok(()),
        };
        let subject = if steps.is_empty() { "the document".to_owned() } else { format!("`{}`", spell(steps)) };
        let problem = self.at_place(self.refusal(watch.risk, &subject, &reason), document, steps, None);
        self.risks.reached.push((watch.risk, problem));
        Ok(())
    }

    fn refusal(&self, risk: usize, subject: &str, reason: &str) -> Problem {
        let Risk { name, description } = &self.script.program.documents.risks[risk];
        let reason = if reason.is_empty() { description } else { reason };
        let colon = if reason.is_empty() { "" } else { ": " };
        Problem::new(Code::Risk, format!("{subject} takes the risk `{name}`{colon}{reason}"))
    }

    /// Runs a `risk` statement.
    pub(super) fn take_risk(&self, risk: usize) -> Fallible<()> {
        if self.risks.is_allowed[risk] {
            return Ok(());
        }
        Err(self.refusal(risk, "this statement", "").help(self.how_to_allow([risk].into_iter())))
    }

    /// One error names all the risks that the documents have reached, so that the operator is asked once.
    pub(super) fn refuse_risks(&mut self) -> Fallible<()> {
        let help = self.how_to_allow(self.risks.reached.iter().map(|(risk, _)| *risk));
        let problems = std::mem::take(&mut self.risks.reached).into_iter().map(|(_, problem)| problem);
        let all = problems.reduce(|first, later| match later.span() == Default::default() {
            true => first.help(later.message()),
            false => first.label(later.span(), later.message()),
        });
        all.map_or(Ok(()), |problem| Err(problem.help(help)))
    }

    fn how_to_allow(&self, risks: impl Iterator<Item = usize>) -> String {
        let options: Vec<_> =
            risks.map(|risk| format!("--allow-risk {}", self.script.program.documents.risks[risk].name)).collect();
        format!("a script cannot allow this: add `{}` to the command that starts Capy", options.join(" "))
    }

    /// Points at what the script typed there, or else at the last statement that had a part in the place.
    /// With a `key`, the fault is that the map there has it or lacks it.
    pub(super) fn at_place(
        &self,
        problem: Problem,
        document: &Value<'a>,
        steps: &[Step<'a>],
        key: Option<&str>,
    ) -> Problem {
        let (mut value, mut origin) = (document, origin_of(document));
        for step in steps {
            let Some((inner, field)) = step.follow(value) else { break };
            (value, origin) = (inner, field.and_then(|field| field.origin.get()).or(origin_of(inner)).or(origin));
        }
        let typed = match (key, steps.last(), value) {
            (Some(key), Some(Step::Key(Key::Borrowed(typed))), _) if key == *typed => {
                self.origin(&Text::output(typed).into())
            }
            (Some(key), _, Value::Map(map)) => {
                origin = map.place(key).and_then(|unset| unset.origin.get()).or(origin);
                None
            }
            (None, _, Value::Text(_)) => self.origin(value),
            _ => None,
        };
        let mentioned = || mention(self.script.text, origin?.offset(), (steps.last(), value), self.budget).ok()?;
        match typed.or_else(|| key.map_or_else(mentioned, |_| None)).or_else(|| self.line_from(origin?)) {
            Some(bytes) => problem.or_at(self.script.span(bytes)),
            None => problem,
        }
    }
}

fn origin_of(value: &Value<'_>) -> Option<Origin> {
    if let Value::Map(map) = value { map.origin.get() } else { None }
}
