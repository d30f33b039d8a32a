//! The lines that stand at the top level of a library, and those inside a `type`.

use super::ast::{self, Declares, Refers};
use super::documents;
use super::words::{LineForm, Words};
use crate::engine::ground::diagnostic::{Fallible, quoted};

pub(crate) const DIRECTIVES: &[LineForm] = &[
    ("function", "function NAME"),
    ("type", "type NAME"),
    ("export", "export function NAME"),
    ("macro", "macro NAME PARAMETER..."),
    ("extension", "extension WORD"),
    ("output_file", "output_file PATH"),
    ("name", "name WORD"),
    ("version", "version WORD"),
    ("requires_capy", "requires_capy VERSION"),
    ("description", "description WORD..."),
    ("example", "example"),
    ("escape", "escape html|none|KIND"),
    ("allow", "allow define|set|document"),
    ("deny", "deny set"),
    ("stream", "stream"),
    ("schema", "schema PATH [by KEY...] [when KEY \"REGEX\"] [in \"REGEX\"]"),
    ("risk", "risk NAME PATTERN..."),
    ("sealed", "sealed [except HOLE...]"),
    ("import", "import PATH"),
    ("context", "context"),
    ("comments", "comments"),
    ("preprocess", "preprocess"),
    ("file_template", "file_template"),
    ("file", "file \"PATH\" [once] [executable] [for NAME in LIST]"),
    ("command", "command WORD..."),
    ("impl", "impl WORD..."),
    ("default_impl", "default_impl WORD"),
];

pub(crate) const TYPE_LINES: &[LineForm] = &[
    ("base", "base TYPE"),
    ("pattern", "pattern \"REGEX\""),
    ("options", "options WORD..."),
    ("min", "min NUMBER"),
    ("max", "max NUMBER"),
    ("declares", "declares KIND [local | within FUNCTION...]"),
    ("refers", "refers KIND [or WORD...]"),
    ("variables", "variables KIND"),
    ("group_open", "group_open WORD"),
    ("group_close", "group_close WORD"),
    ("description", "description WORD..."),
];

/// Reads a directive that opens no block.
pub(super) fn read_setting(keyword: &str, words: &mut Words, file: &mut ast::File) -> Fallible<()> {
    let settings = &mut file.settings;
    match keyword {
        "extension" => settings.extension = Some(words.one()?),
        "output_file" => settings.output_file = Some(words.one()?),
        "name" => settings.name = Some(words.one()?.text.into()),
        "requires_capy" => words.one().and_then(|word| super::version::check(&word.text, word.span))?,
        "version" => settings.version = Some(words.one()?.text.into()),
        "description" => settings.description = Some(words.sentence()?),
        "escape" => settings.escape = Some(words.one()?),
        "allow" => documents::read_allow(words, settings)?,
        "deny" => settings.denies_set = words.expect("set").map(|()| true)?,
        "stream" => settings.stream = Some(words.span),
        "schema" => file.schemas.push(documents::read_schema(words)?),
        "sealed" => {
            settings.sealed = Some(words.span);
            if words.take("except") {
                settings.waivers.extend(words.one_or_more()?);
            }
        }
        "import" => file.imports.push(words.one()?),
        "context" | "example" => {}
        _ => drop(words.one()?),
    }
    words.finish()
}

pub(super) fn read_type_line(keyword: &str, words: &mut Words, declared: &mut ast::Type) -> Fallible<()> {
    match keyword {
        "base" => declared.base = Some(words.one()?),
        "pattern" => declared.pattern = Some(words.one()?),
        "options" => declared.options.extend(words.one_or_more()?),
        "min" => declared.min = Some(number(words)?),
        "max" => declared.max = Some(number(words)?),
        "group_open" => declared.group_open = Some(words.one()?),
        "group_close" => declared.group_close = Some(words.one()?),
        "declares" => {
            let (kind, is_local) = (words.one()?, words.take("local"));
            let within = if !is_local && words.take("within") { words.one_or_more()? } else { Vec::new() };
            declared.declares = Some(Declares { kind, is_local, within });
        }
        "variables" => declared.variables = Some(Refers { kind: words.one()?, built_in: Vec::new() }),
        "refers" => {
            let kind = words.one()?;
            let built_in = if words.take("or") { words.one_or_more()? } else { Vec::new() };
            declared.refers = Some(Refers { kind, built_in });
        }
        _ => declared.description = words.sentence()?,
    }
    words.finish()
}

/// Reads what follows `type NAME =`.
pub(super) fn read_short_type(words: &mut Words, declared: &mut ast::Type) -> Fallible<()> {
    words.set_form("type NAME = [BASE] [\"description\"] [RULE...]");
    let first = words.one()?;
    words.put_back(first);
    declared.base = words.next_if(|word| !word.quoted && TYPE_LINES.iter().all(|(keyword, _)| !word.is(keyword)));
    if let Some(description) = words.next_if(|word| word.quoted) {
        declared.description = description.text.into();
    }
    while let Some((keyword, mut clause)) = words.clause(TYPE_LINES)? {
        read_type_line(keyword, &mut clause, declared)?;
    }
    Ok(())
}

fn number(words: &mut Words) -> Fallible<ast::Word> {
    let word = words.one()?;
    match crate::engine::ground::value::Number::parse(&word.text) {
        Some(_) => Ok(word),
        None => Err(words.malformed(word.span, format!("{} is not a number", quoted(&word.text)))),
    }
}
