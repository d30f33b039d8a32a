//! A run that is made for its documents, and holds them to no schema or risk.

use std::collections::BTreeMap;

use crate::engine::ground::diagnostic::{Error, Fallible, Problems};
use crate::engine::ground::limits::descend;
use crate::engine::ground::source::Source;
use crate::engine::ground::value::{Origin, Value};
use crate::engine::job::{Job, Prepared, Subject};
use crate::engine::reading::check::ALL_RISKS;
use crate::engine::reading::program::Block;
use crate::engine::running::expand::Expansion;
use crate::engine::running::matcher::Script;
use crate::engine::running::matcher::tree::{BlockPart, NodeId, Tree};

pub(super) struct Trial<'a> {
    pub script: Script<'a>,
    /// Each with the path of its file.
    pub documents: Vec<(Value<'a>, String)>,
    /// By where they start.
    pub statements: BTreeMap<usize, Placed>,
}

/// Where a statement stands.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub start: usize,
    pub parent: Option<usize>,
    /// Whether it is one such as `set`, which the library does not define.
    pub is_given: bool,
    pub first_child: Option<usize>,
    /// What a new line of its block may follow, if it takes an indented one.
    pub room: Option<usize>,
}

impl Trial<'_> {
    /// The statement that `origin` is, or is a part of.
    pub fn statement(&self, origin: Origin) -> Option<&Placed> {
        self.statements.range(..=origin.offset()).next_back().map(|(_, placed)| placed)
    }

    /// A statement and the blocks around it.
    pub fn outward(&self, origin: Origin) -> impl Iterator<Item = &Placed> {
        std::iter::successors(self.statement(origin), |placed| self.statements.get(&placed.parent?))
    }
}

impl Job<'_> {
    pub(super) fn try_out<T>(
        &self,
        script: Source<'_>,
        look: impl FnOnce(&Trial<'_>) -> Fallible<T>,
    ) -> Result<T, Error> {
        let looked = self.prepared(Subject::Script(script), |prepared, problems| {
            self.trial(prepared, problems)?.map(|trial| look(&trial)).transpose()
        });
        looked?.0.ok_or_else(|| Error::new(crate::Code::Syntax, "the script could not be read"))
    }

    fn trial<'a>(&'a self, prepared: Prepared<'a>, problems: &mut Problems) -> Fallible<Option<Trial<'a>>> {
        let script = prepared.script;
        let mut expansion = Expansion::new(script, self.outside(prepared), &[ALL_RISKS.to_owned()])?;
        expansion.keep_documents();
        let (mut statements, mut run) = (BTreeMap::new(), Ok(()));
        prepared.read(problems, |matcher, node| {
            if run.is_ok() && !matcher.problems.has_errors() {
                place(script, &matcher.tree, node, None, &mut statements);
                run = expansion.statement(&matcher.tree, node);
            }
            Ok(())
        })?;
        if problems.has_errors() {
            return Ok(None);
        }
        run.and_then(|()| expansion.finish_trial()).map(|documents| Some(Trial { script, documents, statements }))
    }
}

/// Notes a statement and those in its block, and gives where they all end.
fn place(
    script: Script<'_>,
    tree: &Tree,
    id: NodeId,
    parent: Option<usize>,
    all: &mut BTreeMap<usize, Placed>,
) -> usize {
    let node = tree.node(id);
    let (function, start) = (&script.program.functions[node.function()], node.bytes().start);
    let part =
        |part: BlockPart| function.block.as_ref().map_or(&[][..], |_| tree.calls(tree.arg(node, part.index(function))));
    let children = part(BlockPart::Body);
    let ends = children.iter().map(|&child| descend(usize::MAX, || place(script, tree, child, Some(start), all)));
    let end = ends.fold(node.bytes().end, usize::max);
    let closer = part(BlockPart::Closer).first().map(|&closer| tree.node(closer).bytes().end);
    let lacks_closer = function.closer().is_some() && closer.is_none();
    let room = (matches!(function.block.as_deref(), Some(Block::Indented { .. })) && !lacks_closer).then_some(end);
    let first_child = children.first().map(|&child| tree.node(child).bytes().start);
    all.insert(start, Placed { start, parent, is_given: function.is_given, first_child, room });
    closer.unwrap_or(end)
}
