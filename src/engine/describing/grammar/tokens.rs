//! What each built-in type takes, where no rule narrows it.

use super::expr::{Chars, Expr, Level};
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
    pub name: Expr,
    pub dotted_name: Expr,
    pub int: Expr,
    pub float: Expr,
    pub double_quoted: Expr,
    pub single_quoted: Expr,
    pub string: Expr,
    /// The lists and maps of an `any`.
    pub collection: Expr,
    /// The lists and maps that hold no bare text but names.
    pub plain_collection: Expr,
    pub expression: Expr,
}

impl Tokens {
    pub fn new() -> Self {
        let name = token("name", Expr::one_of(&word_starts()).then(&Expr::one_of(&word_chars()).any_number()));
        let dotted_name = token("dotted name", name.separated_by(&Expr::text(".")));
        let int = token("int", Expr::text("-").optional().then(&digits(1, 18)));
        let float = token("float", int.then(&fraction().optional()));
        let (double_quoted, single_quoted) = (token("quoted", quoted("\"")), token("single quoted", quoted("'")));
        let string = token("string", Expr::choice([double_quoted.clone(), single_quoted.clone(), quoted("`")]));

        let key = Expr::choice([name.clone(), double_quoted.clone(), single_quoted.clone()]);
        let scalar = |bare: &Expr| Expr::choice([string.clone(), float.clone(), bare.clone()]);
        let text_key =
            Expr::one_of(&word_chars()).then(&Expr::one_of(&word_chars().with(&Chars::of("-./"))).any_number());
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
    pub fn touching(&self, bare: &Chars) -> Expr {
        // A comma after a string may part two values.
        let others = bare.without(&Chars::of(","));
        let marks = Expr::one_of(&others.without(&word_chars()));
        let apostrophe = Expr::one_of(&word_starts()).then(&Expr::text("'"));
        let plain = token("unquoted", Expr::one_of(bare).or(&apostrophe));
        let later = Expr::one_of(&others).or(&apostrophe).then(&plain.any_number());
        let string = self.double_quoted.or(&marks.then(&self.single_quoted));
        let quoted = token("touching", string.then(&later.optional()));
        Expr::choice([plain.one_or_more().then(&quoted.any_number()), quoted.one_or_more(), self.single_quoted.clone()])
    }
}

pub(super) fn fraction() -> Expr {
    Expr::text(".").then(&digits(1, 30))
}

/// Bare text in an `any`: it holds a letter or a digit, and its brackets balance.
pub(super) fn piece(excluded: &Chars, never_first: &Chars) -> Expr {
    let chars = piece_chars().without(excluded);
    let lead = Expr::one_of(&Chars::of("-./@#$*~^").without(excluded).without(never_first)).repeat(0, Some(3));
    let group = |open, close| {
        let is_allowed = Chars::of(open).with(&Chars::of(close)).within(excluded).is_empty();
        let inside = Expr::one_of(&chars.without(&Chars::of("#")).with(&Chars::of(",").without(excluded))).any_number();
        if is_allowed { inside.enclosed(open, close) } else { Expr::never() }
    };
    let rest = Expr::choice([Expr::one_of(&chars), group("(", ")"), group("{", "}")]).any_number();
    Expr::sequence([lead, Expr::one_of(&word_chars()), rest]).except("not")
}

/// `spec.ports[0].name`, `labels[a.b/c]`, `env["A B"]`.
pub(super) fn key_path() -> Expr {
    let bare = word_chars().within(&Chars::ranges([('\0', '~')]));
    let key = Expr::one_of(&bare).then(&Expr::one_of(&bare.with(&Chars::of("-/"))).any_number());
    let said = Expr::one_of(&bare.with(&Chars::of("-/.+=:*@${}"))).one_or_more();
    let in_quotes = Expr::one_of(&content_chars("\"").without(&Chars::of("\t"))).any_number().enclosed("\"", "\"");
    let selector = said.or(&in_quotes).enclosed("[", "]");
    key.or(&selector).then(&Expr::text(".").then(&key).or(&selector).any_number())
}

fn token(name: &str, body: Expr) -> Expr {
    body.named(name, Level::Token)
}

fn quoted(quote: &str) -> Expr {
    let escape = Expr::text("\\").then(&Expr::one_of(&line_chars()));
    Expr::one_of(&content_chars(quote)).or(&escape).any_number().enclosed(quote, quote)
}

fn collections(kind: &str, scalar: &Expr, key: &Expr) -> Expr {
    let (scalar, key) = (token(&format!("{kind}scalar"), scalar.clone()), token(&format!("{kind}key"), key.clone()));
    let line_break = Expr::text("\n").then(&Expr::text(" ").repeat(0, Some(64)));
    let blank = token("gap", Expr::text(" ").or(&line_break));
    let between = token("comma", Expr::text(",").then(&blank.optional()).or(&blank));
    let enclose = |item: &Expr, open, close| {
        let items = Expr::sequence([blank.optional(), item.separated_by(&between), between.optional()]);
        items.optional().enclosed(open, close)
    };
    (0..MAX_BRACKETS).fold(Expr::never(), |inner, _| {
        let item = token(&format!("{kind}item"), scalar.or(&inner));
        let entry = token(&format!("{kind}entry"), Expr::sequence([key.clone(), Expr::text(": "), item.clone()]));
        token(&format!("{kind}collection"), enclose(&item, "[", "]").or(&enclose(&entry, "{", "}")))
    })
}

fn expression(primary: &Expr, name: &Expr) -> Expr {
    let operators = ["+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "and", "or"];
    let operator = token("operator", Expr::choice(operators.map(Expr::text)).enclosed(" ", " "));
    let primary = token("primary", primary.clone());
    (0..MAX_BRACKETS / 2).fold(Expr::never(), |inner, _| {
        let steps = inner.enclosed("[", "]").or(&Expr::text(".").then(name)).any_number();
        let path = name.except("not").starting_with(&word_starts()).then(&steps);
        let operand = Expr::choice([primary.clone(), path, inner.enclosed("(", ")")]);
        token("expression", token("operand", Expr::text("not ").optional().then(&operand)).separated_by(&operator))
    })
}
