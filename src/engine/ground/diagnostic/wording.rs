//! Small pieces of English that messages share.

use std::borrow::Cow;

const QUOTED_CHARACTERS: usize = 60;
const LISTED_ITEMS: usize = 16;

/// The name closest to `typed`, if it is close enough to be what was meant. Ties go to the first in byte order.
pub fn nearest<'n>(typed: &str, names: impl IntoIterator<Item = &'n str>) -> Option<&'n str> {
    if typed.len() > QUOTED_CHARACTERS {
        return None;
    }
    let lower = typed.to_lowercase();
    let allowed = (lower.chars().count() + 1) / 3;
    let distance = |name: &str| {
        let lower_name = name.to_lowercase();
        // `environment` spells `env` out, but `env_file` and `envFrom` name other things.
        let is_spelled_out = lower.starts_with(&lower_name) && !starts_another_word(typed, name.len());
        let is_cut_short = lower.len().min(name.len()) >= 3 && (lower_name.starts_with(&lower) || is_spelled_out);
        let edits = strsim::osa_distance(&lower, &lower_name);
        (edits <= allowed || is_cut_short).then_some(edits)
    };
    let others = names.into_iter().filter(|&name| name != typed && name.len() <= QUOTED_CHARACTERS);
    others.filter_map(|name| Some((distance(name)?, name))).min().map(|(_, name)| name)
}

/// Whether a further word of a compound name starts at `at` or later.
fn starts_another_word(name: &str, at: usize) -> bool {
    let has_humps = name.contains(char::is_lowercase);
    let rest = name.get(at..).unwrap_or_default();
    let mut breaks = rest.match_indices(|next: char| "_-.".contains(next) || (has_humps && next.is_uppercase()));
    breaks.any(|(start, _)| start + 1 < rest.len())
}

/// A user's text in backticks, on one line and of bounded length.
pub fn quoted(text: &str) -> String {
    format!("`{}`", clip(text, QUOTED_CHARACTERS).replace('\n', "\\n"))
}

/// `text`, cut after so many characters and then marked with `…`.
pub fn clip(text: &str, characters: usize) -> Cow<'_, str> {
    match text.char_indices().nth(characters) {
        Some((at, _)) => Cow::Owned(format!("{}…", &text[..at])),
        None => Cow::Borrowed(text),
    }
}

/// `prose` with one blank for each run of white space.
pub fn one_line(prose: &str) -> String {
    prose.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `a, b or c`, cut short if there are many.
pub fn listed(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(LISTED_ITEMS).collect();
    match items.count() {
        0 => {}
        more => shown.push(format!("{more} more")),
    }
    match shown.pop() {
        Some(last) if !shown.is_empty() => format!("{} {conjunction} {last}", shown.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// `1 argument`, `2 arguments`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Shows control characters as their pictures, so that a file cannot send commands to a terminal.
pub(crate) fn visible(text: &str) -> String {
    let picture = |character: char| match character {
        '\t' | '\n' => character,
        '\0'..='\x1f' => char::from_u32(0x2400 + character as u32).unwrap_or('\u{fffd}'),
        _ if character.is_control() => '\u{fffd}',
        _ => character,
    };
    text.chars().map(picture).collect()
}
