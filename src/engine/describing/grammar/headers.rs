//! The first line of a statement: its literals, its captures, its options and its flags.

use super::expr::{Chars, Level, Phrase};
use super::orders::Orders;
use super::tokens::{bare_chars, word_chars};
use super::values::Restrictions;
use super::{BYTES_PER_PART, GrammarWriter};
use crate::engine::ground::diagnostic::{Code, Fallible, Problem};
use crate::engine::ground::lexical::literal::Literal;
use crate::engine::reading::program::{
    Block, Builtin, Capture, Element, Function, FunctionId, Role, Shape, Take, rules,
};

/// How deep function-typed captures may nest.
const MAX_DEPTH: usize = 10;
/// Each optional capture lies inside the one before it, and writing that out recurses.
const MAX_CAPTURES: usize = 256;

/// A stretch of a header.
#[derive(Clone)]
pub(super) struct HeaderPart {
    pub text: Phrase,
    end: End,
}

/// What may touch the end of a part, least permissive first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum End {
    /// Nothing, since it would be taken too.
    Greedy,
    /// Punctuation.
    Token,
    /// Anything.
    Punctuation,
}

impl End {
    const ALL: [Self; 3] = [Self::Greedy, Self::Token, Self::Punctuation];
}

/// What the use of a function tells its last captures.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Outer {
    depth: usize,
    stops: String,
}

impl GrammarWriter<'_> {
    pub(super) fn header(&mut self, id: FunctionId, outer: Outer) -> Fallible<HeaderPart> {
        if let Some(known) = self.headers.get(&(id, outer.clone())) {
            return Ok(known.clone());
        }
        let function = &self.program.functions[id];
        if function.captures.len().max(function.pattern.len()) > MAX_CAPTURES {
            let message = format!("a grammar cannot hold a function with more than {MAX_CAPTURES} args");
            return Err(Problem::new(Code::Limit, message).at(function.span));
        }
        let mut parts = Vec::new();
        for (place, element) in function.pattern.iter().enumerate() {
            self.budget.step()?;
            self.lease.grow(BYTES_PER_PART)?;
            let (part, capture) = match element {
                Element::Literal(literal) => (self::literal(literal, place == 0 && outer.depth == 0), None),
                &Element::Capture(index) => {
                    let (capture, next) = (&function.captures[index], function.pattern.get(place + 1));
                    (self.capture(function, capture, next, &outer)?, Some(capture))
                }
            };
            parts.push((part, capture.filter(|capture| self.may_be_left_out(capture))));
        }
        // One form for each part that can stand first, so that none starts with a blank.
        let can_be_skipped =
            |(_, optional): &&(HeaderPart, Option<&Capture>)| optional.is_some_and(|it| it.default.is_none());
        let skipped = parts.iter().take_while(can_be_skipped).count();
        self.lease.grow(skipped * parts.len() * BYTES_PER_PART)?;
        let mut forms = Vec::from_iter((0..parts.len().min(skipped + 1)).map(|first| joined(&parts[first..])));
        let last_needed = parts.iter().rposition(|(_, optional)| optional.is_none()).unwrap_or(0);
        let mut ends = Vec::from_iter(parts[last_needed..].iter().map(|(part, _)| part.end));
        if function.has_options() {
            if !forms.is_empty() {
                let options = self.options(function, &outer, false)?;
                forms = vec![Phrase::choice(forms).then(&options.text)];
                ends.push(options.end);
            }
            if skipped == parts.len() {
                let options = self.options(function, &outer, true)?;
                forms.push(options.text);
                ends.push(options.end);
            }
        }
        let text = if forms.is_empty() { Phrase::empty() } else { Phrase::choice(forms) };
        let end = ends.into_iter().min().unwrap_or(End::Greedy);
        let header = HeaderPart { text: text.named(function.name.as_str(), Level::Token), end };
        self.headers.insert((id, outer), header.clone());
        Ok(header)
    }

    /// Whether it is optional, or takes one call of a function that needs no text.
    fn may_be_left_out(&self, capture: &Capture) -> bool {
        let needs_no_text = |&id: &FunctionId| {
            let Function { pattern, captures, positional, .. } = &self.program.functions[id];
            !captures.is_empty() && pattern.len() == *positional && !captures.iter().any(rules::must_be_given)
        };
        !rules::must_be_given(capture) || (capture.repeat.is_none() && capture.alternatives().iter().any(needs_no_text))
    }

    /// `is_first` if nothing stands before them on the line.
    fn options(&mut self, function: &Function, outer: &Outer, is_first: bool) -> Fallible<HeaderPart> {
        let options = &function.captures[function.positional..];
        let (mut keyed, mut unkeyed, mut end) = (Vec::new(), Vec::new(), End::Token);
        for (index, option) in options.iter().enumerate() {
            let value = match option.role {
                Role::Flag => Phrase::empty(),
                _ => {
                    let value = self.capture(function, option, None, outer)?;
                    end = end.min(value.end);
                    value.text
                }
            };
            let equals = if option.role == Role::Flag { "" } else { "=" };
            keyed.push((Phrase::text(format!("{}{equals}", option.key.text())).then(&value), option));
            unkeyed.extend(option.is_positional.then_some((index, value)));
        }
        let spaced = |(text, option): &(Phrase, &Capture)| {
            (Phrase::text(" ").then(text).named(option.name.as_str(), Level::Token), option.is_required)
        };
        let mut orders = Orders::new(Level::Token, keyed.iter().map(spaced).collect());
        let all_but = |taken: &[usize]| (0..options.len()).filter(|index| !taken.contains(index)).collect();

        // Values without keys fill their options from the first on, and leave the rest to keys.
        let filled: Vec<usize> = unkeyed.iter().map(|(index, _)| *index).collect();
        let mut text = orders.of(all_but(&filled));
        for (count, (_, value)) in unkeyed.iter().enumerate().rev() {
            let is_at_start = is_first && count == 0;
            let by_place = Phrase::sequence([Phrase::text(if is_at_start { "" } else { " " }), value.clone(), text]);
            text = if is_at_start { by_place } else { by_place.or(&orders.of(all_but(&filled[..count]))) };
        }
        if is_first {
            let by_key: Vec<_> =
                keyed.iter().enumerate().map(|(index, (first, _))| first.then(&orders.of(all_but(&[index])))).collect();
            text = Phrase::choice(by_key.into_iter().chain((!unkeyed.is_empty()).then_some(text)));
        }
        self.lease.grow(orders.parts * BYTES_PER_PART)?;
        if orders.is_loose {
            self.unheld
                .insert(format!("that `{}` has each option at most once, and those that it requires", function.name));
        }
        Ok(HeaderPart { text, end })
    }

    /// At least one round of it.
    pub(super) fn capture(
        &mut self,
        function: &Function,
        capture: &Capture,
        next: Option<&Element>,
        outer: &Outer,
    ) -> Fallible<HeaderPart> {
        let separator = capture.repeat.as_ref().map(|repeat| &repeat.sep);
        let following = match (next, function.block.as_deref()) {
            (Some(Element::Literal(literal)), _) => literal.first_token(),
            (Some(Element::Capture(_)), _) => "",
            (None, Some(Block::Delimited { open, .. })) if outer.depth == 0 => open.first_token(),
            (None, _) => &outer.stops,
        };
        let marks = |text: &str| text.chars().filter(|&it| !word_chars().has(it)).collect::<String>();
        let own_stops = marks(separator.map_or("", Literal::first_token));
        let mut stops: Vec<char> = marks(following).chars().chain(own_stops.chars()).collect();
        stops.sort_unstable();
        stops.dedup();
        let item = match &capture.shape {
            Shape::Tokens { take, declared } => {
                let is_greedy = matches!(take, Take::Builtin(Builtin::Word | Builtin::Tail));
                let may_be_absent = capture.role == Role::Positional && capture.is_optional();
                let setting = Restrictions {
                    stops: if is_greedy { own_stops } else { String::from_iter(stops) } + &self.closing_marks,
                    is_before_options: function.has_options()
                        && (may_be_absent || capture.is_positional || capture.is_list()),
                    takes_marker: outer.depth == 0 && function.block.is_none() && function.keyword().is_some(),
                };
                let text = self.value(&capture.type_name, take, *declared, setting);
                HeaderPart { text, end: if is_greedy { End::Greedy } else { End::Token } }
            }
            Shape::Calls(_) if outer.depth == MAX_DEPTH => HeaderPart { text: Phrase::never(), end: End::Punctuation },
            Shape::Calls(alternatives) => {
                let inner = Outer { depth: outer.depth + 1, stops: String::from_iter(stops) };
                let parts =
                    alternatives.iter().map(|&id| self.header(id, inner.clone())).collect::<Fallible<Vec<_>>>()?;
                let end = parts
                    .iter()
                    .filter(|part| !part.text.is_never())
                    .map(|part| part.end)
                    .min()
                    .unwrap_or(End::Punctuation);
                HeaderPart { text: Phrase::choice(parts.into_iter().map(|part| part.text)), end }
            }
        };
        let between = match separator {
            None => return Ok(item),
            Some(separator) if separator.tokens().is_empty() => Phrase::text(" "),
            Some(separator) => {
                let separator = literal(separator, false);
                // A `word` ends before its own separator, but not before that of a function around it.
                let end = if capture.is_list() { End::Token } else { item.end };
                Phrase::sequence([gap(end, &separator.text), separator.text, gap(separator.end, &item.text)])
            }
        };
        Ok(HeaderPart { text: item.text.separated_by(&between), ..item })
    }
}

/// The parts of a pattern, each with its capture if it may be left out.
fn joined(parts: &[(HeaderPart, Option<&Capture>)]) -> Phrase {
    let Some(((first, _), later)) = parts.split_first() else { return Phrase::empty() };
    // What is still to come, after each kind of end.
    let mut rests = End::ALL.map(|_| Phrase::empty());
    for (part, optional) in later.iter().rev() {
        rests = End::ALL.map(|before| {
            let own = gap(before, &part.text).then(&part.text);
            let (with, without) = (own.then(&rests[part.end as usize]), &rests[before as usize]);
            match optional {
                None => with,
                // Once a capture with a default is left out, so are all after it.
                Some(capture) if capture.default.is_some() => with.optional(),
                Some(_) if before <= part.end => own.optional().then(without),
                Some(_) => with.or(without),
            }
        });
    }
    first.text.then(&rests[first.end as usize])
}

fn literal(literal: &Literal, starts_line: bool) -> HeaderPart {
    let text = literal.text().trim();
    // A sign would join the number after it, and a point the numbers around it.
    let is_punctuation =
        text.ends_with(|last| !word_chars().has(last) && !"-\"'`".contains(last)) && (text != "." || starts_line);
    HeaderPart { text: Phrase::text(text), end: if is_punctuation { End::Punctuation } else { End::Token } }
}

/// One blank, which may be left out beside punctuation: `name=value`, `f(x)`.
fn gap(end: End, next: &Phrase) -> Phrase {
    let starts = next.first().within(&bare_chars());
    let is_punctuation = !starts.is_empty() && starts.within(&word_chars().with(&Chars::of("-"))).is_empty();
    let may_touch = end == End::Punctuation || (end == End::Token && is_punctuation);
    if may_touch { Phrase::text(" ").optional() } else { Phrase::text(" ") }
}
