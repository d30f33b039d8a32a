//! What each built-in type takes, where no rule narrows it.

use super::expr::{Chars, Level, Phrase};
use super::pattern::digits;

/// How deep the brackets of a value may nest. Each level is a rule, since a line must be one token.
const MAX_BRACKETS: usize = 8;

pub(super) fn digit_chars() -> Chars {
    Chars::ranges([('0', '9')])
}

pub(super) fn word_chars() -> Chars {
    Chars::ranges([('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z'), ('\u{a1}', char::MAX)])
}

pub(super) fn word_starts() -> Chars {
    word_chars().without(&digit_chars())
}

/// All that a line can hold, but for control characters.
pub(super) fn line_chars() -> Chars {
    Chars::ranges([('\t', '\t'), (' ', '~'), ('\u{a0}', char::MAX)])
}

/// What needs no quotes in a `word`.
pub(super) fn bare_chars() -> Chars {
    line_chars().without(&Chars::of("\t \"'`\u{a0}"))
}

/// What needs no quotes in an `any`, in brackets too.
pub(super) fn piece_chars() -> Chars {
    word_chars().with(&Chars::of("-./:@%+*=#$~^<>!?&"))
}

/// What stands for itself between two of `quote`.
pub(super) fn content_chars(quote: &str) -> Chars {
    line_chars()
        .with(&Chars::of(if quote == "`" { "\n" } else { "" }))
        .without(&Chars::of(quote).with(&Chars::of("\\")))
}

/// The parts that types share, each under one name.
pub(super) struct Tokens {
    pub name: Phrase,
    pub dotted_name: Phrase,
    pub int: Phrase,
    pub float: Phrase,
    pub double_quoted: Phrase,
    pub single_quoted: Phrase,
    pub string: Phrase,
    /// The lists and maps of an `any`.
    pub collection: Phrase,
    /// The lists and maps that hold no bare text but names.
    pub plain_collection: Phrase,
    pub expression: Phrase,
}

impl Tokens {
    pub fn new() -> Self {
        let name = token("name", Phrase::one_of(&word_starts()).then(&Phrase::one_of(&word_chars()).any_number()));
        let dotted_name = token("dotted name", name.separated_by(&Phrase::text(".")));
        let int = token("int", Phrase::text("-").optional().then(&digits(1, 18)));
        let float = token("float", int.then(&fraction().optional()));
        let (double_quoted, single_quoted) = (token("quoted", quoted("\"")), token("single quoted", quoted("'")));
        let string = token("string", Phrase::choice([double_quoted.clone(), single_quoted.clone(), quoted("`")]));

        let key = Phrase::choice([name.clone(), double_quoted.clone(), single_quoted.clone()]);
        let scalar = |bare: &Phrase| Phrase::choice([string.clone(), float.clone(), bare.clone()]);
        let text_key =
            Phrase::one_of(&word_chars()).then(&Phrase::one_of(&word_chars().with(&Chars::of("-./"))).any_number());
        let text = token("item text", piece(&Chars::of(""), &Chars::of("#")));
        let collection = collections("", &scalar(&text), &key.or(&text_key));
        let plain_collection = collections("plain ", &scalar(&name.except("not")), &key);
        let expression = expression(&scalar(&dotted_name.except("not")).or(&plain_collection), &name);
        Self {
            name,
            dotted_name,
            int,
            float,
            double_quoted,
            single_quoted,
            string,
            collection,
            plain_collection,
            expression,
        }
    }

    /// Tokens that touch, of the characters `bare` and of strings. After a letter `'` opens no string.
    pub fn touching(&self, bare: &Chars) -> Phrase {
        // A comma after a string may part two values.
        let others = bare.without(&Chars::of(","));
        let marks = Phrase::one_of(&others.without(&word_chars()));
        let apostrophe = Phrase::one_of(&word_starts()).then(&Phrase::text("'"));
        let plain = token("unquoted", Phrase::one_of(bare).or(&apostrophe));
        let later = Phrase::one_of(&others).or(&apostrophe).then(&plain.any_number());
        let string = self.double_quoted.or(&marks.then(&self.single_quoted));
        let quoted = token("touching", string.then(&later.optional()));
        Phrase::choice([
            plain.one_or_more().then(&quoted.any_number()),
            quoted.one_or_more(),
            self.single_quoted.clone(),
        ])
    }
}

pub(super) fn fraction() -> Phrase {
    Phrase::text(".").then(&digits(1, 30))
}

/// Bare text in an `any`: it holds a letter or a digit, and its brackets balance.
pub(super) fn piece(excluded: &Chars, never_first: &Chars) -> Phrase {
    let chars = piece_chars().without(excluded);
    let lead = Phrase::one_of(&Chars::of("-./@#$*~^").without(excluded).without(never_first)).repeat(0, Some(3));
    let group = |open, close| {
        let is_allowed = Chars::of(open).with(&Chars::of(close)).within(excluded).is_empty();
        let inside =
            Phrase::one_of(&chars.without(&Chars::of("#")).with(&Chars::of(",").without(excluded))).any_number();
        if is_allowed { inside.enclosed(open, close) } else { Phrase::never() }
    };
    let rest = Phrase::choice([Phrase::one_of(&chars), group("(", ")"), group("{", "}")]).any_number();
    Phrase::sequence([lead, Phrase::one_of(&word_chars()), rest]).except("not")
}

/// `spec.ports[0].name`, `labels[a.b/c]`, `env["A B"]`.
pub(super) fn key_path() -> Phrase {
    let bare = word_chars().within(&Chars::ranges([('\0', '~')]));
    let key = Phrase::one_of(&bare).then(&Phrase::one_of(&bare.with(&Chars::of("-/"))).any_number());
    let said = Phrase::one_of(&bare.with(&Chars::of("-/.+=:*@${}"))).one_or_more();
    let in_quotes = Phrase::one_of(&content_chars("\"").without(&Chars::of("\t"))).any_number().enclosed("\"", "\"");
    let selector = said.or(&in_quotes).enclosed("[", "]");
    key.or(&selector).then(&Phrase::text(".").then(&key).or(&selector).any_number())
}

fn token(name: &str, body: Phrase) -> Phrase {
    body.named(name, Level::Token)
}

fn quoted(quote: &str) -> Phrase {
    let escape = Phrase::text("\\").then(&Phrase::one_of(&line_chars()));
    Phrase::one_of(&content_chars(quote)).or(&escape).any_number().enclosed(quote, quote)
}

fn collections(kind: &str, scalar: &Phrase, key: &Phrase) -> Phrase {
    let (scalar, key) = (token(&format!("{kind}scalar"), scalar.clone()), token(&format!("{kind}key"), key.clone()));
    let line_break = Phrase::text("\n").then(&Phrase::text(" ").repeat(0, Some(64)));
    let blank = token("gap", Phrase::text(" ").or(&line_break));
    let between = token("comma", Phrase::text(",").then(&blank.optional()).or(&blank));
    let enclose = |item: &Phrase, open, close| {
        let items = Phrase::sequence([blank.optional(), item.separated_by(&between), between.optional()]);
        items.optional().enclosed(open, close)
    };
    (0..MAX_BRACKETS).fold(Phrase::never(), |inner, _| {
        let item = token(&format!("{kind}item"), scalar.or(&inner));
        let entry = token(&format!("{kind}entry"), Phrase::sequence([key.clone(), Phrase::text(": "), item.clone()]));
        token(&format!("{kind}collection"), enclose(&item, "[", "]").or(&enclose(&entry, "{", "}")))
    })
}

fn expression(primary: &Phrase, name: &Phrase) -> Phrase {
    let operators = ["+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "and", "or"];
    let operator = token("operator", Phrase::choice(operators.map(Phrase::text)).enclosed(" ", " "));
    let primary = token("primary", primary.clone());
    (0..MAX_BRACKETS / 2).fold(Phrase::never(), |inner, _| {
        let steps = inner.enclosed("[", "]").or(&Phrase::text(".").then(name)).any_number();
        let path = name.except("not").starting_with(&word_starts()).then(&steps);
        let operand = Phrase::choice([primary.clone(), path, inner.enclosed("(", ")")]);
        token("expression", token("operand", Phrase::text("not ").optional().then(&operand)).separated_by(&operator))
    })
}
