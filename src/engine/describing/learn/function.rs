//! Writes the function of a statement.

use serde_json::Value as Json;

use super::arguments::{Argument, Filling};
use super::code::{Snippet, key, string};
use super::shape::{EntryKey, ShapeEntry, Skeleton};
use super::statement::{FamilyStatement, LONGEST_DEFAULT};
use super::{pattern, switches};

/// Comments that the files share, each after the keys of its subject.
pub(super) type SharedComments = Vec<(String, String)>;

struct FunctionWriter<'w> {
    statement: &'w FamilyStatement<'w>,
    /// For each optional part, the condition under which it is there.
    conditions: Vec<String>,
    comments: &'w mut SharedComments,
}

/// The function, and then those of its block. It takes the comments that it has a place for.
pub(super) fn write(statement: &FamilyStatement<'_>, parent: Option<&str>, comments: &mut SharedComments) -> String {
    let mut lines = header(statement, parent);
    if !statement.children.is_empty() {
        lines.push("    let given = merged emitted".to_owned());
    }
    lines.extend(switches::refusals(statement));
    let conditions = switches::conditions(statement, &mut lines);
    for argument in statement.arguments.iter().filter(|argument| statement.plain_default(argument).is_none()) {
        let lead = format!("let {0} = {0} ?? ", argument.name);
        lines.extend(
            argument.default.iter().map(|default| statement.whole_code_of(default).between(&lead, "").laid_out(4)),
        );
    }
    lines.extend(switches::demands(statement, &conditions));
    let mut writer = FunctionWriter { statement, conditions, comments };
    for shape in &statement.shapes {
        let code = match (parent, shape) {
            (Some(_), _) => writer.item(shape).between(&format!("emit {{{}: [", statement.name), "]}"),
            (None, Skeleton::Optional(index, inner)) => {
                writer.code(inner).between(&format!("if {}: emit ", writer.conditions[*index]), "")
            }
            (None, _) => writer.code(shape).between("emit ", ""),
        };
        lines.push(code.laid_out(4));
    }
    let children = statement.children.iter().map(|child| write(child, Some(&statement.name), comments));
    format!("{}\nend\n\n{}", lines.join("\n"), children.collect::<String>())
}

fn header(statement: &FamilyStatement<'_>, parent: Option<&str>) -> Vec<String> {
    let mut lines = vec![format!("function {} within {}", statement.name, parent.unwrap_or("top"))];
    if statement.keyword != statement.name {
        lines.push(format!("    arg literal {}", string(&statement.keyword)));
    }
    for argument in statement.positional.iter().map(|&index| &statement.arguments[index]) {
        lines.push(format!("    arg capture {} {}{}", argument.name, argument.kind, remark(statement, argument)));
    }
    for argument in statement.options().into_iter().map(|index| &statement.arguments[index]) {
        let modifier = match statement.plain_default(argument) {
            Some(Json::String(text)) => format!(" default {}", string(text)),
            Some(other) => format!(" default {}", Snippet::of_value(other).on_one_line()),
            None => (if argument.is_required() { " required" } else { "" }).to_owned(),
        };
        lines.push(format!(
            "    arg option {} {}{modifier}{}",
            argument.name,
            argument.kind,
            remark(statement, argument)
        ));
    }
    for flag in &statement.flags {
        let effect = |&index: &usize| {
            let optional = &statement.table.optionals[index];
            let name = optional.place.whereabouts();
            optional.switch.map_or(name.clone(), |value| format!("{name}: {value}"))
        };
        let parts: Vec<_> = flag.optionals.iter().map(effect).collect();
        let verb = if flag.takes_away { "leaves out" } else { "adds" };
        lines.push(format!("    arg flag {} {}", flag.name, string(&format!("{verb} {}", parts.join(", ")))));
    }
    lines.push("    block_optional".to_owned());
    lines
}

/// A description of what the header line does not show, after a blank.
fn remark(statement: &FamilyStatement<'_>, argument: &Argument) -> String {
    let shown = |code: String| Some(code.replace('"', "").replace("${", "{")).filter(|it| it.len() <= LONGEST_DEFAULT);
    let frame = argument.frame.as_ref().and_then(|it| shown(statement.spell(&format!("{}…{}", it.before, it.after))));
    let default = argument.default.as_ref().filter(|_| statement.plain_default(argument).is_none()).map(|default| {
        let text = match default {
            Filling::Argument(index) => Some(format!("that of {}", statement.arguments[*index].name)),
            // Without its quotes, the string `"true"` would read as a bool.
            Filling::Constant(Json::String(text)) if argument.kind == "any" => shown(format!("'{text}'")),
            _ => shown(statement.code_of(default).on_one_line()),
        };
        format!("default: {}", text.as_deref().unwrap_or("as in the other files"))
    });
    let secret = argument.is_secret.then(|| "may be a secret".to_owned());
    let part = statement.parts_needing(argument).next().filter(|_| argument.default.is_none());
    let part = part.map(|part| format!("needed for {}", part.place.whereabouts()));
    // A name has only the ASCII of its key.
    let key =
        argument.place.keys.rsplit('/').next().filter(|key| !key.is_ascii()).and_then(|key| shown(key.to_owned()));
    let remarks: Vec<_> =
        [key, part, frame.map(|frame| format!("as in {frame}")), default, secret].into_iter().flatten().collect();
    if remarks.is_empty() { String::new() } else { format!(" {}", string(&remarks.join("; "))) }
}

impl FunctionWriter<'_> {
    /// What a statement of a block adds. The paths of its own block start at the map that it makes.
    fn item(&mut self, shape: &Skeleton) -> Snippet {
        match shape {
            Skeleton::Map { entries, .. }
                if let [entry @ ShapeEntry { key: EntryKey::Column(_), value, .. }] = &entries[..] =>
            {
                let value = self.item(value);
                self.entry(entry, value).between("{", "}")
            }
            Skeleton::Map { .. } => self.code(shape).between("(own ", ")"),
            _ => self.code(shape),
        }
    }

    fn code(&mut self, shape: &Skeleton) -> Snippet {
        let statement = self.statement;
        match shape {
            Skeleton::Column(index) if switches::has_gaps(statement, &statement.table.columns[*index]) => {
                statement.whole_code_of(&statement.fillings[*index])
            }
            Skeleton::Column(index) => statement.code_of(&statement.fillings[*index]),
            Skeleton::Repeated(index) => Snippet::atom(format!("given.{}", statement.children[*index].name)),
            Skeleton::Optional(index, inner) => {
                let code = match &**inner {
                    Skeleton::List(items) if let [only @ Skeleton::Repeated(_)] = &items[..] => self.code(only),
                    other => self.code(other),
                };
                let condition = &self.conditions[*index];
                let is_implied = condition.strip_suffix(" != null").is_some_and(|name| name == code.on_one_line());
                if is_implied { code } else { code.between(&format!("{condition} ? "), "") }
            }
            Skeleton::List(items) => self.list(items),
            Skeleton::Map { part, entries, repeated } => {
                let entry = |entry: &ShapeEntry| {
                    let value = self.code(&entry.value);
                    self.entry(entry, value)
                };
                let mut code = Snippet::group("{", entries.iter().map(entry), "}");
                let mut more: Vec<_> = entries.iter().filter_map(|entry| self.null_entry(entry)).collect();
                more.extend(repeated.map(|index| format!("given.{}", statement.children[index].name)));
                if !more.is_empty() {
                    code = code.between("(merged [", &format!(", {}])", more.join(", ")));
                }
                part.iter().fold(code, |code, name| code.between(&format!("(part \"{name}\" "), ")"))
            }
        }
    }

    /// A map leaves out a null that is computed, so one that the samples have is spelled in a map of its own.
    fn null_entry(&self, entry: &ShapeEntry) -> Option<String> {
        let FamilyStatement { fillings, table, arguments, .. } = self.statement;
        let test = match &entry.value {
            Skeleton::Optional(part, inner) => match **inner {
                Skeleton::Column(index) if matches!(fillings[index], Filling::Constant(Json::Null)) => {
                    self.conditions[*part].clone()
                }
                _ => return None,
            },
            Skeleton::Column(index) if table.columns[*index].values.contains(&Some(Json::Null)) => {
                let Filling::Argument(argument) = fillings[*index] else { return None };
                format!("{} == null", arguments[argument].name)
            }
            _ => return None,
        };
        Some(format!("{test} ? {{{}: null}}", self.key(entry)))
    }

    fn key(&self, entry: &ShapeEntry) -> String {
        match &entry.key {
            EntryKey::Fixed(name) => key(name),
            EntryKey::Column(index) => match &self.statement.fillings[*index] {
                Filling::Constant(name) => key(name.as_str().unwrap_or_default()),
                Filling::Pattern(text) => self.statement.spell(text),
                Filling::Argument(index) => self.statement.spell(&pattern::hole(*index).to_string()),
            },
        }
    }

    fn entry(&mut self, entry: &ShapeEntry, value: Snippet) -> Snippet {
        let mut code = value.between(&format!("{}: ", self.key(entry)), "");
        code.comments = self.comments.extract_if(.., |(keys, _)| *keys == entry.keys).map(|(_, text)| text).collect();
        code
    }

    fn list(&mut self, items: &[Skeleton]) -> Snippet {
        let is_repeated = |shape: &Skeleton| matches!(shape, Skeleton::Repeated(_));
        let piece = |piece: &[Skeleton]| match piece {
            [only] if is_repeated(only) && items.len() == 1 => self.code(only).between("(", " ?? [])"),
            [only] if is_repeated(only) => self.code(only),
            _ => {
                let has_gaps = piece.iter().any(|shape| matches!(shape, Skeleton::Optional(..)));
                let code = Snippet::group("[", piece.iter().map(|shape| self.code(shape)), "]");
                if has_gaps { code.between("(present ", ")") } else { code }
            }
        };
        let pieces = items.chunk_by(|left, right| !is_repeated(left) && !is_repeated(right)).map(piece);
        pieces.reduce(|all, piece| Snippet::group("(concat ", [all, piece], ")")).unwrap_or_else(|| Snippet::atom("[]"))
    }
}
