//! Reads every text that a library can write, as the output's own lexer would, and notes each piece that does not fit
//! where it lands.

use std::collections::BTreeMap;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::flow::{Bounded, Graph, Node, NodeId, Rule, Sink, Site, deeper};
use super::piece::{OriginId, Piece};
use super::place::{Objection, Place};
use crate::engine::ground::source::Span;

type Places<'p> = SmallVec<[Place<'p>; 2]>;

/// Why a piece does not fit, and the hole at which its place was lost, if it was.
type Fault = (Objection, Option<Span>);

/// The fault of each hole with each origin of its text.
pub(super) type Findings = BTreeMap<(Site, OriginId), Fault>;

pub(super) fn scan(graph: &mut Graph<'_>) -> Bounded<Findings> {
    let program = graph.program;
    let starts = graph.sinks.iter().map(|sink| match sink {
        Sink::Main(text) => (*text, Place::start_of_main(program)),
        Sink::Path(path) => (*path, Place::Path),
        Sink::File { text, path_end, is_whole_path } => {
            (*text, Place::start_of_file(program, path_end, *is_whole_path))
        }
    });
    let starts: Vec<_> = starts.collect();
    let mut scanner = Scanner {
        graph,
        known: HashMap::default(),
        pass: 0,
        is_stale: true,
        hole: Span::default(),
        lost_at: None,
        faults: Vec::new(),
        findings: Findings::new(),
    };
    while std::mem::take(&mut scanner.is_stale) {
        scanner.pass += 1;
        for &(text, place) in &starts {
            scanner.read_hole(Site::default(), text, place, false, &mut Places::new())?;
        }
    }
    Ok(scanner.findings)
}

/// What reading a text from one place comes to.
#[derive(Default)]
struct Known<'p> {
    ends: Places<'p>,
    /// Those that belong to no hole inside the text.
    faults: Vec<(OriginId, Fault)>,
    pass: usize,
    /// Whether something has relied on it since this pass started to work it out.
    is_relied_on: bool,
}

struct Scanner<'g, 'p> {
    graph: &'g mut Graph<'p>,
    known: HashMap<(NodeId, Place<'p>, bool), Known<'p>>,
    pass: usize,
    /// Whether a text that holds itself came to more than was assumed.
    is_stale: bool,
    /// The innermost hole that is being read.
    hole: Span,
    lost_at: Option<Span>,
    /// Those that the holes being read have yet to claim.
    faults: Vec<(OriginId, Fault)>,
    findings: Findings,
}

impl<'p> Scanner<'_, 'p> {
    /// Adds to `ends` where the text can end if it starts at `start`. `escapes` says whether a hole around it escapes.
    fn read(&mut self, node: NodeId, start: Place<'p>, escapes: bool, ends: &mut Places<'p>) -> Bounded<()> {
        self.graph.fuel.spend(1 + ends.len() / 4)?;
        match self.graph.nodes[node] {
            Node::Literal(text) => self.graph.fuel.spend(text.len() / 8).map(|()| add(ends, start.after(text))),
            Node::Piece(piece) => self.land(piece, start, escapes).map(|end| add(ends, end)),
            Node::Hole { site, escapes: own, of } => self.read_hole(site, of, start, escapes || own, ends),
            _ => self.read_once(node, start, escapes, ends),
        }
    }

    fn read_hole(
        &mut self,
        site: Site,
        text: NodeId,
        start: Place<'p>,
        escapes: bool,
        ends: &mut Places<'p>,
    ) -> Bounded<()> {
        let (outer, first) = (std::mem::replace(&mut self.hole, site.span), self.faults.len());
        let mut reached = Places::new();
        deeper(self, |this| &mut this.graph.fuel, |this| this.read(text, start, escapes, &mut reached))?;
        self.hole = outer;
        if let Some(objection) = reached.iter().find_map(|end| end.objection_to_more()).filter(|_| site.runs_on) {
            let free = self.graph.leaves(text)?.into_iter().filter(|leaf| leaf.piece.is_free());
            self.faults.extend(free.filter_map(|leaf| Some((leaf.piece.origin?, (objection, None)))));
        }
        reached.into_iter().for_each(|end| add(ends, end));
        self.graph.fuel.spend(32 * (self.faults.len() - first))?;
        for (origin, fault) in self.faults.drain(first..) {
            self.findings.entry((site, origin)).or_insert(fault);
        }
        Ok(())
    }

    fn read_once(&mut self, node: NodeId, start: Place<'p>, escapes: bool, ends: &mut Places<'p>) -> Bounded<()> {
        let key = (node, start, escapes);
        let mut known = self.known.entry(key).or_default();
        known.is_relied_on = known.pass == self.pass;
        if !known.is_relied_on {
            known.pass = self.pass;
            let (mut found, first) = (known.ends.clone(), self.faults.len());
            self.graph.fuel.spend(8)?;
            deeper(self, |this| &mut this.graph.fuel, |this| this.read_parts(node, start, escapes, &mut found))?;
            known = self.known.entry(key).or_default();
            let before = known.ends.len() + known.faults.len();
            known.ends = found;
            known.faults.extend(self.faults.drain(first..));
            known.faults.sort_by_key(|(origin, _)| *origin);
            known.faults.dedup_by_key(|(origin, _)| *origin);
            self.is_stale |= known.is_relied_on && known.ends.len() + known.faults.len() > before;
        }
        self.graph.fuel.spend(4 * known.faults.len() + known.ends.len() * ends.len() / 4)?;
        self.faults.extend(&known.faults);
        known.ends.iter().for_each(|&end| add(ends, end));
        Ok(())
    }

    fn read_parts(&mut self, node: NodeId, start: Place<'p>, escapes: bool, ends: &mut Places<'p>) -> Bounded<()> {
        let mut reached = Places::new();
        match &self.graph.nodes[node] {
            Node::Sequence(parts) => {
                reached.push(start);
                for part in SmallVec::<[NodeId; 16]>::from_slice(parts) {
                    for place in std::mem::take(&mut reached) {
                        self.read(part, place, escapes, &mut reached)?;
                    }
                }
            }
            Node::Choice(members) | Node::Derived { members, .. } => {
                let members = SmallVec::<[NodeId; 16]>::from_slice(members);
                let is_jumbled = matches!(self.graph.nodes[node], Node::Derived { rule: Rule::Apply(_), .. });
                let upsets = |&member: &NodeId| matches!(self.graph.nodes[member], Node::Piece(piece) if start.is_upset_by(piece));
                let start = if is_jumbled && members.iter().any(upsets) {
                    self.lost_at.get_or_insert(self.hole);
                    Place::Lost
                } else {
                    start
                };
                members.into_iter().try_for_each(|member| self.read(member, start, escapes, ends))?;
            }
            &Node::Repeat(round) => {
                reached.push(start);
                let mut done = 0;
                while let Some(&place) = reached.get(done) {
                    self.read(round, place, escapes, &mut reached)?;
                    done += 1;
                }
            }
            &Node::Safe(text) => self.read(text, start, false, ends)?,
            &Node::Indent(width, text) => {
                self.read(text, start.before_indented(), escapes, &mut reached)?;
                reached.iter_mut().for_each(|end| *end = end.after_indented(start, width));
            }
            Node::Collection(_) => {
                for leaf in self.graph.leaves(node)? {
                    // A printed list puts quotes around each string.
                    self.land(Piece { has_delimiters: !escapes, ..leaf.piece.torn() }, start, escapes)?;
                }
                reached.push(start.after("x"));
            }
            Node::Literal(_) | Node::Piece(_) | Node::Hole { .. } => {}
        }
        self.graph.fuel.spend(reached.len() * ends.len() / 4)?;
        reached.into_iter().for_each(|end| add(ends, end));
        Ok(())
    }

    fn land(&mut self, piece: Piece, place: Place<'p>, escapes: bool) -> Bounded<Place<'p>> {
        let program = self.graph.program;
        let piece = if escapes { piece.auto_escaped() } else { piece };
        let patterns = program.lineage(piece.declared).filter_map(|declared| declared.pattern.as_ref());
        self.graph.fuel.spend(patterns.map(|pattern| 1 + pattern.source.len() / 16).sum())?;
        if let Some((origin, objection)) = piece.origin.zip(place.objection(piece, program)) {
            self.faults.push((origin, (objection, self.lost_at.filter(|_| place == Place::Lost))));
        }
        Ok(place.after_piece(piece, program))
    }
}

fn add<'p>(places: &mut Places<'p>, place: Place<'p>) {
    if !places.contains(&place) {
        places.push(place);
    }
}
