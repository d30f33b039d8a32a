//! Works out whose calls a path such as `parent`, `children::port` or a loop's variable holds, and so its fields.

use foldhash::HashSet;

use super::file::{FileToken, TokenRole};
use super::{LibraryOutline, is_name_part};

/// How many names and dots are followed.
const STEPS: usize = 16;

impl LibraryOutline {
    /// The captures that a field may stand for, or `None` if what is before its dot cannot be told.
    pub(super) fn captures_behind<'o>(&'o self, field: FileToken<'o>) -> Option<Vec<FileToken<'o>>> {
        let owners = self.owners(field)?;
        Some(owners.into_iter().flat_map(FileToken::captures).filter(|it| it.name() == field.name()).collect())
    }

    /// The functions whose calls may stand before the dot of `field`.
    pub(super) fn owners<'o>(&'o self, field: FileToken<'o>) -> Option<Vec<FileToken<'o>>> {
        self.functions_in(path_before(field)?, field, STEPS)
    }

    /// A list counts as its items. `place` is a token near `path`, from which its variables are looked up.
    fn functions_in<'o>(&'o self, path: &str, place: FileToken<'o>, steps: usize) -> Option<Vec<FileToken<'o>>> {
        let steps = steps.checked_sub(1)?;
        if let Some((head, inside)) = path.strip_suffix(']').and_then(|path| path.rsplit_once('[')) {
            return match head.ends_with("::") {
                true => Some(self.functions_named(inside.split([' ', ',', '"']))),
                false => self.functions_in(head, place, steps),
            };
        }
        let (head, name) = path.split_at(path.trim_end_matches(is_name_part).len());
        if head.ends_with("::") {
            return Some(self.functions_named([name]));
        }
        let owners = match head.strip_suffix('.') {
            Some(head) => self.functions_in(head, place, steps)?,
            None if !head.is_empty() => return None,
            None => match place.variables().find(|it| it.name() == name) {
                Some(capture) if capture.part() == TokenRole::Capture => return self.functions_taken_by(&[capture]),
                Some(variable) => {
                    let origin = place.file.source.text()[place.file.origins.get(&variable.index)?.clone()].trim();
                    return self.functions_in(Some(origin).filter(|it| path_at_end(it) == *it)?, variable, steps);
                }
                None if matches!(name, "context" | "collected") => return Some(Vec::new()),
                None => Vec::from_iter(place.head().filter(|head| head.part() == TokenRole::Function)),
            },
        };
        let captures: Vec<_> =
            owners.iter().flat_map(|owner| owner.captures()).filter(|it| it.name() == name).collect();
        match name {
            _ if !captures.is_empty() => self.functions_taken_by(&captures),
            "this" if head.is_empty() => Some(owners),
            "children" if head.is_empty() && owners.is_empty() => {
                Some(self.functions_within(&["top"].into_iter().collect()))
            }
            "children" if !owners.is_empty() => {
                Some(self.functions_within(&owners.iter().map(|it| it.name()).collect()))
            }
            "parent" if !owners.is_empty() && owners.iter().all(|owner| parents(*owner).next().is_some()) => {
                Some(self.functions_named(owners.into_iter().flat_map(parents)))
            }
            _ => None,
        }
    }

    fn functions_named<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Vec<FileToken<'_>> {
        let names: HashSet<_> = names.into_iter().collect();
        self.declared(TokenRole::Function).filter(|function| names.contains(function.name())).collect()
    }

    /// `None` if the captures hold plain values, which may be maps.
    fn functions_taken_by(&self, captures: &[FileToken<'_>]) -> Option<Vec<FileToken<'_>>> {
        let types = captures.iter().flat_map(|capture| {
            let after = capture.file.words_in(capture.index + 1..capture.file.tokens.len());
            after.take_while(|it| it.part() == TokenRole::TypeOrFunction).map(FileToken::name)
        });
        Some(self.functions_named(types)).filter(|functions| !functions.is_empty())
    }

    /// A function with no `within` line may stand anywhere.
    fn functions_within(&self, blocks: &HashSet<&str>) -> Vec<FileToken<'_>> {
        let fits =
            |it: &FileToken<'_>| parents(*it).next().is_none() || parents(*it).any(|parent| blocks.contains(parent));
        self.declared(TokenRole::Function).filter(fits).collect()
    }
}

fn parents(function: FileToken<'_>) -> impl Iterator<Item = &str> {
    function.neighbours().filter(|it| it.part() == TokenRole::Parent).map(FileToken::name)
}

/// The path before the dot of `field`.
pub(super) fn path_before(field: FileToken<'_>) -> Option<&str> {
    Some(path_at_end(field.file.source.text()[..field.bytes().start].strip_suffix('.')?))
}

/// The names, dots, `::` and brackets with which `text` ends.
fn path_at_end(text: &str) -> &str {
    let mut rest = text;
    loop {
        let shorter = rest.trim_end_matches(|it| is_name_part(it) || it == '.');
        let bracket = || shorter.strip_suffix(']')?.rsplit_once('[').filter(|(_, inside)| !inside.contains(']'));
        match shorter.strip_suffix("::").or_else(|| Some(bracket()?.0)) {
            Some(shorter) => rest = shorter,
            None => return &text[shorter.len()..],
        }
    }
}
