//! English plurals of the last word of a name, by the regular rules and the exceptions that are common in software.

use super::Args;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::value::Buffer;

const UNCOUNTABLE: &str =
    "data equipment feedback fish hardware information media metadata money news series sheep software species staff";

/// Whole words that the endings below would get wrong in one direction or the other.
const WORDS: &[(&str, &str)] = &[
    ("alias", "aliases"),
    ("analysis", "analyses"),
    ("axis", "axes"),
    ("bonus", "bonuses"),
    ("bus", "buses"),
    ("cache", "caches"),
    ("campus", "campuses"),
    ("canvas", "canvases"),
    ("child", "children"),
    ("cookie", "cookies"),
    ("crisis", "crises"),
    ("criterion", "criteria"),
    ("diagnosis", "diagnoses"),
    ("echo", "echoes"),
    ("epoch", "epochs"),
    ("gas", "gases"),
    ("lens", "lenses"),
    ("foot", "feet"),
    ("half", "halves"),
    ("hero", "heroes"),
    ("knife", "knives"),
    ("leaf", "leaves"),
    ("life", "lives"),
    ("man", "men"),
    ("matrix", "matrices"),
    ("menu", "menus"),
    ("mouse", "mice"),
    ("movie", "movies"),
    ("person", "people"),
    ("potato", "potatoes"),
    ("quiz", "quizzes"),
    ("shelf", "shelves"),
    ("sku", "skus"),
    ("status", "statuses"),
    ("thesis", "theses"),
    ("tomato", "tomatoes"),
    ("tooth", "teeth"),
    ("vertex", "vertices"),
    ("virus", "viruses"),
    ("wife", "wives"),
    ("wolf", "wolves"),
    ("woman", "women"),
    ("zombie", "zombies"),
];

/// The first pair whose ending fits is used.
const TO_PLURAL: &[(&str, &str)] = &[
    ("ay", "ays"),
    ("ey", "eys"),
    ("oy", "oys"),
    ("uy", "uys"),
    ("y", "ies"),
    ("ss", "sses"),
    ("us", "uses"),
    ("sis", "ses"),
    ("s", "s"),
    ("x", "xes"),
    ("z", "zes"),
    ("ch", "ches"),
    ("sh", "shes"),
    ("", "s"),
];
const TO_SINGULAR: &[(&str, &str)] = &[
    ("ies", "y"),
    ("sses", "ss"),
    ("xes", "x"),
    ("zzes", "zz"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("ss", "ss"),
    ("us", "us"),
    ("is", "is"),
    ("s", ""),
    ("", ""),
];

pub(super) fn plural(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    inflect(args, |&(_, plural)| plural, TO_PLURAL, out)
}

pub(super) fn singular(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    inflect(args, |&(singular, _)| singular, TO_SINGULAR, out)
}

type Pair = (&'static str, &'static str);

fn inflect(
    args: &Args<'_, '_>,
    pick: fn(&Pair) -> &'static str,
    endings: &[Pair],
    out: &mut Buffer<'_>,
) -> Fallible<()> {
    let (text, whole) = (args.text(0), args.str(0));
    let last = super::case::words(whole).last().unwrap_or_default();
    let typed = &whole[last.clone()];
    let word = typed.to_ascii_lowercase();
    let (old, new) = match WORDS.iter().find(|(singular, plural)| word == *singular || word == *plural) {
        _ if word.is_empty() || UNCOUNTABLE.split(' ').any(|uncountable| word == uncountable) => ("", ""),
        Some(forms) => (word.as_str(), pick(forms)),
        None => endings.iter().copied().find(|(ending, _)| word.ends_with(ending)).unwrap_or_default(),
    };
    let kept = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
    let is_capitals = typed.len() > 1 && !typed.contains(char::is_lowercase) && typed.contains(char::is_uppercase);
    out.push_slice(text, 0..last.end - old.len() + kept)?;
    out.push_output(&if is_capitals { new[kept..].to_ascii_uppercase() } else { new[kept..].to_owned() })?;
    out.push_slice(text, last.end..whole.len())
}
