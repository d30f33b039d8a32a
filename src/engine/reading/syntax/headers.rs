//! The header lines of a function.

use super::ast::{Arg, Block, Capture, Close, Function, Role, Word};
use super::words::{LineForm, Words};
use crate::engine::ground::diagnostic::{Fallible, quoted};
use crate::engine::ground::lexical::lexer::is_word;
use crate::engine::ground::source::Span;

pub(crate) const HEADER_LINES: &[LineForm] = &[
    ("arg", "arg literal|capture|option|flag|flags ..."),
    ("description", "description WORD..."),
    ("within", "within FUNCTION..."),
    ("once", "once"),
    ("required", "required"),
    ("fragment", "fragment"),
    ("bare", "bare"),
    ("priority", "priority INTEGER"),
    ("block_closer", "block_closer FUNCTION"),
    ("block_dedent", "block_dedent"),
    ("block_optional", "block_optional"),
    ("block_verbatim", "block_verbatim FUNCTION"),
    ("block_sections", "block_sections NAME... closer FUNCTION"),
    ("block_open", "block_open WORD close WORD [continue WORD...]"),
    ("block_close", "block_close WORD [continue WORD...]"),
    ("block_close_seq", "block_close_seq \"TEXT\"|CAPTURE..."),
    ("when_followed_by", "when_followed_by indent"),
    ("when_not_followed_by", "when_not_followed_by indent"),
];

pub(super) fn read(keyword: &str, words: &mut Words, function: &mut Function) -> Fallible<()> {
    let span = words.span;
    match keyword {
        "arg" => read_arg(words, &mut function.args)?,
        "description" => function.description = words.sentence()?,
        "within" => function.within.extend(words.one_or_more()?),
        "once" => function.once = Some(span),
        "required" => function.required = Some(span),
        "fragment" => function.fragment = Some(span),
        "bare" => function.is_bare = true,
        "block_optional" => function.optional_block = Some(span),
        "priority" => {
            let word = words.one()?;
            let priority = word.text.parse().ok().filter(|_| !word.text.starts_with('+'));
            function.priority = priority.ok_or_else(|| words.unexpected(&word))?;
        }
        "when_followed_by" | "when_not_followed_by" => {
            words.expect("indent")?;
            function.lookaheads.push((span, keyword == "when_followed_by"));
        }
        _ => function.blocks.push((span, read_block(keyword, words)?)),
    }
    words.finish()
}

/// Reads what follows the name on a `function` line: captures, then header lines other than `arg`.
pub(super) fn read_opening(words: &mut Words, function: &mut Function) -> Fallible<()> {
    words.set_form("function NAME [CAPTURE:TYPE...] [HEADER...]");
    while let Some(word) = words.next_if(|word| !word.quoted && word.text.contains(':')) {
        let (name, type_name) = word.text.split_once(':').unwrap_or_default();
        let colon = word.span.start + name.len() as u32;
        words.put_back(Word { text: type_name.into(), span: Span { start: colon + 1, ..word.span }, quoted: false });
        words.put_back(Word { text: name.into(), span: Span { end: colon, ..word.span }, quoted: false });
        let mut capture = Capture { name: read_name(words)?, ..Capture::default() };
        let result = match type_name {
            "" => Err(words.malformed(word.span, format!("{} lacks a type", quoted(&word.text)))),
            _ => read_type(words, &mut capture),
        };
        capture.sep = capture.repeat.map(|_| Word { text: " ".into(), span: word.span, quoted: true });
        function.args.push(Arg::Capture(Box::new(capture)));
        result?;
    }
    while let Some((keyword, mut clause)) = words.clause(&HEADER_LINES[1..])? {
        read(keyword, &mut clause, function)?;
    }
    Ok(())
}

fn read_block(keyword: &str, words: &mut Words) -> Fallible<Block> {
    Ok(match keyword {
        "block_closer" => Block::Closer(words.one()?),
        "block_verbatim" => Block::Verbatim(words.one()?),
        "block_dedent" => Block::Dedent,
        "block_close" => Block::Close(read_close(words)?),
        "block_close_seq" => Block::Sequence(words.one_or_more()?),
        "block_open" => Block::Open(words.one()?, if words.take("close") { Some(read_close(words)?) } else { None }),
        _ => {
            let mut names = vec![read_name(words)?];
            while words.peek(2).is_some() {
                names.push(read_name(words)?);
            }
            words.expect("closer")?;
            Block::Sections { names, closer: words.one()? }
        }
    })
}

fn read_close(words: &mut Words) -> Fallible<Close> {
    let delimiter = words.one()?;
    Ok(Close { delimiter, continuations: if words.take("continue") { words.one_or_more()? } else { Vec::new() } })
}

pub(super) fn read_name(words: &mut Words) -> Fallible<Word> {
    let word = words.one()?;
    if !word.quoted && is_word(&word.text) {
        return Ok(word);
    }
    let message = format!("{} is not a name, which is letters, digits and `_` without quotes", quoted(&word.text));
    Err(words.malformed(word.span, message))
}

fn read_arg(words: &mut Words, args: &mut Vec<Arg>) -> Fallible<()> {
    let (role, form, modifiers): (_, _, &[&str]) = match words
        .one_of(&["literal", "capture", "option", "flag", "flags"])?
    {
        0 => {
            words.set_form("arg literal WORD [\"description\"]");
            args.push(Arg::Literal(words.one()?));
            words.next();
            return Ok(());
        }
        1 => (
            Role::Positional,
            "arg capture NAME [TYPE] [sep WORD] [join WORD] [default WORD] [\"description\"]",
            &["sep", "join", "default"],
        ),
        2 => (
            Role::Option,
            "arg option NAME TYPE [sep WORD] [join WORD] [default WORD] [key WORD] [positional] [required] [\"description\"]",
            &["sep", "join", "default", "key", "positional", "required"],
        ),
        4 => {
            words.set_form("arg flags NAME...");
            loop {
                let flag = Capture { name: read_name(words)?, role: Role::Flag, ..Capture::default() };
                args.push(Arg::Capture(Box::new(flag)));
                if words.peek(0).is_none() {
                    return Ok(());
                }
            }
        }
        _ => (Role::Flag, "arg flag NAME [key WORD] [\"description\"]", &["key"]),
    };
    words.set_form(form);
    let mut capture = Capture { name: read_name(words)?, role, ..Capture::default() };
    // The capture is kept even if its line is wrong, so that its uses are not reported as unknown names.
    let result = read_details(words, modifiers, &mut capture).and_then(|()| words.finish());
    let result = result.map_err(|problem| problem.within(format_args!("arg `{}`", capture.name.text)));
    args.push(Arg::Capture(Box::new(capture)));
    result
}

fn read_details(words: &mut Words, modifiers: &[&str], capture: &mut Capture) -> Fallible<()> {
    let is_modifier = |word: Option<&Word>| word.is_some_and(|word| modifiers.iter().any(|modifier| word.is(modifier)));
    // A type may be called `default` or `sep`; what follows the word tells which it is.
    let starts_modifier = is_modifier(words.peek(0))
        && words.peek(1).is_some()
        && !(is_modifier(words.peek(1)) && words.peek(2).is_some() && !is_modifier(words.peek(2)));
    if capture.role != Role::Flag && !starts_modifier && words.peek(0).is_some_and(|word| !word.quoted) {
        read_type(words, capture)?;
    }
    while let Some(word) = words.next() {
        let slot = match word.text.as_str() {
            _ if word.quoted => {
                capture.description = word.text.into();
                break;
            }
            text if !modifiers.contains(&text) => {
                return Err(words.unexpected(&word).suggest(text, modifiers.iter().copied()));
            }
            mark @ ("positional" | "required") => {
                *(if mark == "required" { &mut capture.is_required } else { &mut capture.is_positional }) = true;
                continue;
            }
            "sep" => &mut capture.sep,
            "join" => &mut capture.join,
            "default" => &mut capture.default,
            _ => &mut capture.key,
        };
        if slot.replace(words.one()?).is_some() {
            return Err(words.malformed(word.span, format!("`{}` is given twice", word.text)));
        }
    }
    Ok(())
}

/// Reads `a | b*`, in which blanks around `|` are optional.
fn read_type(words: &mut Words, capture: &mut Capture) -> Fallible<()> {
    let mut wants_name = true;
    while let Some(word) =
        words.peek(0).filter(|word| !word.quoted && (wants_name || word.text.starts_with('|'))).cloned()
    {
        words.next();
        let mut span = word.span;
        for (index, name) in word.text.split('|').enumerate() {
            if index > 0 && std::mem::replace(&mut wants_name, true) {
                return Err(words.malformed(word.span, "a `|` has no type before it"));
            }
            span.end = span.start + name.len() as u32;
            if !name.is_empty() {
                capture.types.push(Word { text: name.into(), span, quoted: false });
                wants_name = false;
            }
            span.start = span.end + 1;
        }
    }
    let Some(last) = capture.types.last_mut().filter(|_| !wants_name) else {
        return Err(words.malformed(words.span, "a `|` has no type after it"));
    };
    if last.text.len() > 1 && last.text.ends_with(['*', '+']) {
        capture.repeat = Some(usize::from(last.text.pop() == Some('+')));
    }
    Ok(())
}
