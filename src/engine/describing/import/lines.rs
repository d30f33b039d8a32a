//! Spells changes as `set` and `unset` lines, and puts each in its block.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::anchors::{Anchor, Anchors};
use super::changes::{Differ, Discrepancy, Remedy};
use super::pairing;
use crate::engine::describing::trial::Trial;
use crate::engine::ground::data::path::{self, Step};
use crate::engine::ground::data::script::Spelling;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::lexer::{Lexer, leading_blanks};
use crate::engine::ground::limits::Budget;
use crate::engine::ground::value::{Buffer, Value};

/// A line takes no more fields once it is this long.
const FULL_LINE: usize = 160;

/// What one more line costs, in bytes of path.
const LINE_COST: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Manner {
    Terse,
    /// With every string in quotes.
    Quoted,
    /// Quoted, and in the block that makes the whole document.
    Outermost,
}

pub(super) enum Completion {
    Exact,
    Longer(String),
    /// These top-level statements make something that no line can change, for this reason.
    Blocked(Vec<usize>, String),
}

/// Adds to a script what it lacks to give the `wanted` documents.
pub(super) fn complete<'v>(trial: &'v Trial<'v>, wanted: &'v [Value<'v>], manner: Manner) -> Fallible<Completion> {
    let (program, budget) = (trial.script.program, trial.script.budget);
    let made: Vec<_> = trial.documents.iter().map(|(document, _)| document.clone()).collect();
    if pairing::are_same(&made, wanted, budget)? {
        return Ok(Completion::Exact);
    }
    let (can_add, can_set) = (program.settings.allow_document.is_some(), program.settings.allow_set.is_some());
    let pairs = pairing::pair(&made, wanted, can_add, budget)?;
    let anchors = Anchors::of(trial, manner == Manner::Outermost)?;
    let top = (program.documents.is_held && made.len() == 1).then_some(Anchor { block: None, part: None });
    let (mut by_block, mut blocked, mut reason) = (BTreeMap::<_, Vec<_>>::new(), Vec::new(), None);
    let paired: foldhash::HashMap<_, _> =
        pairs.iter().zip(wanted).filter_map(|(pair, it)| Some(((*pair)?, it))).collect();
    for (index, (document, _)) in trial.documents.iter().enumerate() {
        let (steps, changes, minds_order) = Default::default();
        let mut differ = Differ { anchors: &anchors, budget, anchor: top, steps, changes, minds_order };
        match paired.get(&index) {
            Some(wanted) => drop(differ.compare(document, wanted)?),
            None => differ.changes.push(Discrepancy {
                anchor: anchors.naming(document),
                steps: Vec::new(),
                action: Remedy::Remove,
            }),
        }
        for change in differ.changes {
            let Some(anchor) = change.anchor.filter(|_| can_set) else {
                let origin = if let Value::Map(map) = document { map.origin.get() } else { None };
                blocked.extend(origin.and_then(|origin| trial.outward(origin).last()).map(|placed| placed.start));
                reason.get_or_insert_with(|| unreachable(&change, can_set));
                continue;
            };
            by_block.entry(anchor.block).or_default().push(change);
        }
    }
    let lacking: Vec<_> = wanted.iter().zip(&pairs).filter(|(_, pair)| pair.is_none()).map(|(it, _)| it).collect();
    if !lacking.is_empty() && !can_add {
        return Ok(Completion::Blocked(
            Vec::new(),
            format!("the files hold {} documents, and its draft makes {}", wanted.len(), made.len()),
        ));
    }
    if let Some(reason) = reason {
        return Ok(Completion::Blocked(blocked, reason));
    }

    let (text, mut insertions) = (trial.script.text, Vec::new());
    let (lexer, is_terse) = (Lexer::new(text, &program.comments), manner == Manner::Terse);
    let indent_at = |at: usize| {
        let line = &text[lexer.line_start(at)..];
        &line[..leading_blanks(line)]
    };
    for (block, changes) in by_block {
        let placed = block.and_then(|start| trial.statements.get(&start));
        let indent = placed.map_or(String::new(), |placed| {
            placed
                .first_child
                .map_or_else(|| format!("{}  ", indent_at(placed.start)), |child| indent_at(child).to_owned())
        });
        let at =
            placed.and_then(|placed| placed.room).map_or(text.len(), |end| text.len().min(lexer.line_end(end) + 1));
        let spelling = Spelling { is_terse, indent: Some(indent.len()) };
        let lines = Speller { anchors: &anchors, spelling, budget }.lines(changes)?;
        insertions.push((at, Reverse(block), lines.iter().flat_map(|line| [indent.as_str(), line, "\n"]).collect()));
    }
    for document in lacking {
        let spelled = spell(document, Spelling { is_terse, indent: Some(0) }, budget)?;
        insertions.push((text.len(), Reverse(None), format!("document {spelled}\n")));
    }
    insertions.sort_by_key(|(at, block, _)| (*at, *block));
    Ok(Completion::Longer(insert(text, insertions.iter().map(|(at, _, lines)| (*at, lines.as_str())))))
}

fn unreachable(change: &Discrepancy<'_>, can_set: bool) -> String {
    let subject = if change.steps.is_empty() {
        "a whole document".to_owned()
    } else {
        format!("`{}`", path::spell(&change.steps))
    };
    format!("its draft gets {subject} wrong, and {}", if can_set { "no `set` reaches that" } else { "it has no `set`" })
}

/// The offsets rise.
pub(super) fn insert<'t>(text: &'t str, insertions: impl Iterator<Item = (usize, &'t str)>) -> String {
    let (mut longer, mut copied) = (String::new(), 0);
    for (at, inserted) in insertions {
        longer.extend([&text[copied..at], inserted]);
        copied = at;
    }
    longer + &text[copied..]
}

fn spell<'v>(value: &Value<'_>, spelling: Spelling, budget: &'v Budget<'v>) -> Fallible<String> {
    let mut out = Buffer::new(budget, false);
    spelling.write(value, &mut out).map(|()| out.into_string())
}

struct Speller<'s, 'v> {
    anchors: &'s Anchors<'v>,
    spelling: Spelling,
    budget: &'v Budget<'v>,
}

/// A value and its path. Each step is spelled as if another came before it.
struct Assignment {
    steps: Vec<String>,
    value: String,
}

fn step_for(key: &str) -> String {
    let mut path = "_".to_owned();
    path::push_key(key, &mut path);
    path.split_off(1)
}

fn joined(steps: &[String]) -> String {
    steps.concat().trim_start_matches('.').to_owned()
}

impl<'v> Speller<'_, 'v> {
    /// What shifts the items of a list comes after all that counts them: removals, then insertions, inner lists first.
    fn lines(&self, changes: Vec<Discrepancy<'v>>) -> Fallible<Vec<String>> {
        let (mut shifts, mut settings) = (Vec::new(), Vec::new());
        for change in changes {
            let mut steps = self.path(&change);
            match change.action {
                Remedy::Replace(value) => settings.push((steps, value, false)),
                Remedy::Add(value) => settings.push((steps, value, true)),
                Remedy::Remove => {
                    let is_item = matches!(change.steps.last(), Some(Step::Index(_)));
                    let turn = if is_item || change.steps.is_empty() { change.steps.len() } else { usize::MAX };
                    shifts.push((Reverse(turn), false, steps, None));
                }
                Remedy::Insert(value) | Remedy::Append(value) => {
                    let last = steps.pop().unwrap_or_default();
                    steps.push(if let Remedy::Append(_) = change.action {
                        "[+]".into()
                    } else {
                        last.replace('[', "[+")
                    });
                    shifts.push((Reverse(change.steps.len()), true, steps, Some(value)));
                }
            }
        }
        let mut lines = Vec::new();
        group(&self.settings(settings)?, 0, &mut lines);
        shifts.sort_by_key(|(turn, adds, ..)| (*turn, *adds));
        for (_, _, steps, value) in shifts {
            let path = joined(&steps);
            match (value, lines.last_mut()) {
                (Some(value), _) => lines.push(format!("set {path} {}", spell(value, self.spelling, self.budget)?)),
                (None, Some(line)) if line.starts_with("unset ") && line.len() < FULL_LINE => line.extend([" ", &path]),
                (None, _) => lines.push(format!("unset {path}")),
            }
        }
        Ok(lines)
    }

    fn path(&self, change: &Discrepancy<'v>) -> Vec<String> {
        let part = change.anchor.and_then(|anchor| anchor.part);
        let steps = change.steps.iter().enumerate().map(|(index, step)| match step {
            Step::Key(key) if index == 0 && part.is_none() && self.anchors.parts.contains(key.as_str()) => {
                format!("[{}]", serde_json::Value::from(key.as_str()))
            }
            Step::Key(key) => step_for(key.as_str()),
            Step::Index(index) => format!("[{index}]"),
        });
        part.map(step_for).into_iter().chain(steps).collect()
    }

    /// A new map with one entry is shorter as a longer path.
    fn settings(&self, settings: Vec<(Vec<String>, &'v Value<'v>, bool)>) -> Fallible<Vec<Assignment>> {
        let spelled = settings.into_iter().map(|(mut steps, mut value, is_new)| {
            while let Value::Map(map) = value
                && let (true, 1, Some((key, field))) = (is_new, map.len(), map.in_order().next())
            {
                steps.push(step_for(key.as_str()));
                value = &field.value;
            }
            Ok(Assignment { steps, value: spell(value, self.spelling, self.budget)? })
        });
        spelled.collect()
    }
}

/// Spells settings that share their first `shared` steps. Each branch is either among the fields of one line for that
/// path, or has lines of its own, whichever is shorter.
fn group(settings: &[Assignment], shared: usize, lines: &mut Vec<String>) {
    let Some(first) = settings.first() else { return };
    let (prefix, mut fields, mut later) = (joined(&first.steps[..shared]), Vec::new(), Vec::new());
    for branch in settings.chunk_by(|left, right| left.steps.get(shared) == right.steps.get(shared)) {
        let inline: usize =
            branch.iter().map(|setting| joined(&setting.steps[shared..]).len() + setting.value.len() + 2).sum();
        let mut own = Vec::new();
        if branch.len() > 1 {
            group(branch, shared + 1, &mut own);
        }
        let is_whole = branch.len() == settings.len();
        let own_cost = own.iter().map(|line| line.len() + LINE_COST).sum::<usize>();
        if !own.is_empty() && (is_whole || own_cost < inline) {
            later.extend(own);
        } else {
            fields.extend(branch);
        }
    }
    let mut rest = &fields[..];
    while !rest.is_empty() {
        let mut length = 0;
        let fits = |(index, setting): &(usize, &&Assignment)| {
            let path = joined(&setting.steps[shared..]);
            length += path.len() + setting.value.len();
            *index == 0 || (length < FULL_LINE && !setting.value.contains('\n'))
        };
        let line;
        (line, rest) = rest.split_at(rest.iter().enumerate().take_while(fits).count());
        lines.push(match line {
            [only] => format!("set {} {}", joined(&only.steps), only.value),
            _ => {
                let fields =
                    line.iter().map(|setting| format!(" {}={}", joined(&setting.steps[shared..]), setting.value));
                format!("set {prefix}").trim_end().to_owned() + &fields.collect::<String>()
            }
        });
    }
    lines.append(&mut later);
}
