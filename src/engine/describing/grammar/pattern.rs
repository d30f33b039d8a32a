//! The texts that a type's rules let through: those of a `pattern`, and the numbers between `min` and `max`.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::expr::{Chars, Phrase};

/// llama.cpp writes each count out, and refuses large ones.
const MAX_COUNT: u32 = 1000;

/// How the characters of a value are typed.
pub(super) struct CharacterSpelling<'s> {
    pub one_of: &'s dyn Fn(&Chars) -> Phrase,
    /// What may stand before and after the match of a pattern that is not anchored.
    pub before: Phrase,
    pub after: Phrase,
}

/// What lies beyond one side of a part of a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Edge {
    /// Any text.
    Open,
    /// The end of the value.
    Closed,
    /// Another part.
    Inner,
}

/// `None` if the pattern looks at word boundaries or at lines, or counts too far.
pub(super) fn translate(pattern: &Hir, spelling: &CharacterSpelling<'_>) -> Option<Phrase> {
    spelling.part(pattern, Edge::Open, Edge::Open)
}

impl CharacterSpelling<'_> {
    /// An anchor that is not at an edge counts as failing, which may leave texts out but lets no wrong one in.
    fn part(&self, hir: &Hir, start: Edge, end: Edge) -> Option<Phrase> {
        let padded = |inner: Phrase, start: Edge, end: Edge| {
            let pad = |edge, padding: &Phrase| if edge == Edge::Open { padding.clone() } else { Phrase::empty() };
            Some(Phrase::sequence([pad(start, &self.before), inner, pad(end, &self.after)]))
        };
        let has_anchor = !hir.properties().look_set().is_empty();
        match hir.kind() {
            HirKind::Look(Look::Start) if start != Edge::Inner => padded(Phrase::empty(), Edge::Closed, end),
            HirKind::Look(Look::End) if end != Edge::Inner => padded(Phrase::empty(), start, Edge::Closed),
            HirKind::Look(Look::Start | Look::End) => Some(Phrase::never()),
            HirKind::Look(_) => None,
            HirKind::Capture(group) => self.part(&group.sub, start, end),
            HirKind::Concat(parts) => self.sequence(parts, start, end),
            HirKind::Alternation(parts) if has_anchor => {
                parts.iter().map(|part| self.part(part, start, end)).collect::<Option<Vec<_>>>().map(Phrase::choice)
            }
            HirKind::Repetition(repetition) if repetition.max.unwrap_or(repetition.min) > MAX_COUNT => None,
            // Only the last round can reach the end, as in `(x( |$)){5}`.
            HirKind::Repetition(repetition) if repetition.min > 0 && has_anchor && end != Edge::Inner => {
                let rounds = self.part(&repetition.sub, Edge::Inner, Edge::Inner)?;
                let rounds = rounds.repeat(repetition.min - 1, repetition.max.map(|max| max - 1));
                padded(rounds.then(&self.part(&repetition.sub, Edge::Inner, end)?), start, Edge::Inner)
            }
            HirKind::Repetition(repetition) => padded(
                self.part(&repetition.sub, Edge::Inner, Edge::Inner)?.repeat(repetition.min, repetition.max),
                start,
                end,
            ),
            HirKind::Alternation(parts) => {
                let parts = parts.iter().map(|part| self.part(part, Edge::Inner, Edge::Inner));
                padded(Phrase::choice(parts.collect::<Option<Vec<_>>>()?), start, end)
            }
            HirKind::Empty => padded(Phrase::empty(), start, end),
            HirKind::Literal(literal) => {
                let characters = std::str::from_utf8(&literal.0).ok()?.chars();
                padded(Phrase::sequence(characters.map(|it| (self.one_of)(&Chars::ranges([(it, it)])))), start, end)
            }
            HirKind::Class(Class::Unicode(class)) => padded((self.one_of)(&Chars(class.clone())), start, end),
            HirKind::Class(Class::Bytes(class)) => padded((self.one_of)(&Chars(class.to_unicode_class()?)), start, end),
        }
    }

    fn sequence(&self, mut parts: &[Hir], mut start: Edge, mut end: Edge) -> Option<Phrase> {
        let is = |part: &Hir, look| *part.kind() == HirKind::Look(look);
        while let [first, rest @ ..] = parts
            && start != Edge::Inner
            && is(first, Look::Start)
        {
            (parts, start) = (rest, Edge::Closed);
        }
        while let [rest @ .., last] = parts
            && end != Edge::Inner
            && is(last, Look::End)
        {
            (parts, end) = (rest, Edge::Closed);
        }
        if parts.is_empty() {
            return self.part(&Hir::empty(), start, end);
        }
        let edge = |is_outer, outer| if is_outer { outer } else { Edge::Inner };
        let each = parts
            .iter()
            .enumerate()
            .map(|(at, part)| self.part(part, edge(at == 0, start), edge(at + 1 == parts.len(), end)));
        each.collect::<Option<Vec<_>>>().map(Phrase::sequence)
    }
}

/// The whole numbers from `min` to `max`, with no zero in front.
pub(super) fn integers(min: i64, max: i64) -> Phrase {
    let negative = (min < 0).then(|| Phrase::text("-").then(&naturals(max.min(-1).unsigned_abs(), min.unsigned_abs())));
    let others = (max >= 0).then(|| naturals(min.max(0).unsigned_abs(), max.unsigned_abs()));
    Phrase::choice(negative.into_iter().chain(others))
}

fn naturals(min: u64, max: u64) -> Phrase {
    let (low, high) = (min.to_string(), max.to_string());
    if min > max {
        return Phrase::never();
    }
    if low.len() == high.len() {
        return between(low.as_bytes(), high.as_bytes());
    }
    let is_long = high.len() - low.len() > 1;
    Phrase::choice([
        between(low.as_bytes(), "9".repeat(low.len()).as_bytes()),
        if is_long { digit(b'1', b'9').then(&digits(low.len(), high.len() - 2)) } else { Phrase::never() },
        between(format!("1{}", "0".repeat(high.len() - 1)).as_bytes(), high.as_bytes()),
    ])
}

/// The bounds have as many digits as each other.
fn between(low: &[u8], high: &[u8]) -> Phrase {
    let ([first, low_rest @ ..], [last, high_rest @ ..]) = (low, high) else { return Phrase::empty() };
    if first == last {
        return digit(*first, *first).then(&between(low_rest, high_rest));
    }
    let (zeros, nines) = (vec![b'0'; low_rest.len()], vec![b'9'; low_rest.len()]);
    let (is_low_cut, is_high_cut) = (low_rest != zeros, high_rest != nines);
    let whole =
        digit(first + u8::from(is_low_cut), last - u8::from(is_high_cut)).then(&digits(zeros.len(), zeros.len()));
    let cut_low = is_low_cut.then(|| digit(*first, *first).then(&between(low_rest, &nines)));
    let cut_high = is_high_cut.then(|| digit(*last, *last).then(&between(&zeros, high_rest)));
    Phrase::choice(cut_low.into_iter().chain([whole]).chain(cut_high))
}

fn digit(first: u8, last: u8) -> Phrase {
    if first > last { Phrase::never() } else { Phrase::one_of(&Chars::ranges([(first.into(), last.into())])) }
}

pub(super) fn digits(min: usize, max: usize) -> Phrase {
    digit(b'0', b'9').repeat(min as u32, Some(max as u32))
}
