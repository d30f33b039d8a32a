//! The directives about documents: what scripts may change, and what documents are held to.

use super::ast::{self, Word};
use super::words::Words;
use crate::engine::ground::diagnostic::Fallible;

pub(super) fn read_allow(words: &mut Words, settings: &mut ast::Settings) -> Fallible<()> {
    let allowed = [&mut settings.allow_define, &mut settings.allow_set, &mut settings.allow_document];
    allowed[words.one_of(&["define", "set", "document"])?].get_or_insert(words.span);
    Ok(())
}

pub(super) fn read_schema(words: &mut Words) -> Fallible<ast::Schema> {
    let mut schema = ast::Schema { path: words.one()?, ..Default::default() };
    while words.peek(0).is_some() {
        match words.one_of(&["by", "when", "in"])? {
            0 => {
                schema.by.push(words.one()?);
                let is_key = |word: &Word| !word.is("when") && !word.is("in");
                schema.by.extend(std::iter::from_fn(|| words.next_if(is_key)));
            }
            1 => schema.when.push((words.one()?, words.one()?)),
            _ => schema.files = Some(words.one()?),
        }
    }
    Ok(schema)
}
