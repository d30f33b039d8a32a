//! Script text outside all quotes: in a program, a command, a style sheet, or output of an unknown kind.

use super::super::kinds::Database;
use super::super::literal::{self, Leaf, is_number};
use super::super::piece::{Piece, QuotedString};
use super::super::quoting::reorders;
use super::super::scanner::{FenceKind, head, is_in_word, last_line, last_word, tail};
use super::strings::follows_dollar;
use super::values::{ValueFormat, ValueWriter};
use super::{Decision, Objection, Replacement, Spot};
use crate::engine::ground::data::scalar::needs_escape;
use crate::engine::ground::value::{Mark, is_plain_name};

const ASK_FOR_CODE: &str = "a library that means it as code captures it as `expr` or `tail`, or writes it with `safe`";

/// What a programming language takes outside its strings.
#[derive(Clone, Copy)]
pub(in super::super) struct BareValues {
    /// The quotes of its strings, the usual one first.
    pub quotes: &'static str,
    /// What a name may hold besides letters and digits.
    pub in_names: &'static str,
    /// Whether a leading zero changes a number, or is an error.
    pub has_octal: bool,
    pub has_lists: bool,
    /// The helper that makes a string of any text.
    pub helper: &'static str,
}

impl BareValues {
    pub const C: Self = Self { quotes: "\"", in_names: "_.", has_octal: true, has_lists: true, helper: "toJSON" };

    fn check(&self, text: &str, is_whole: bool) -> Decision<()> {
        let digits = text.strip_prefix('-').unwrap_or(text);
        let is_padded = digits.len() > 1 && digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit());
        if is_padded && is_whole && self.has_octal {
            return Err(Objection::new(
                "with a leading zero it is octal in some languages and an error in others. Write it in decimal, or have the library capture it as `expr` or put it in quotes",
            ));
        }
        if is_name(text, self.in_names) || is_number(text) || is_number(digits.trim_start_matches('0')) {
            return Ok(());
        }
        let helper = self.helper;
        Err(Objection::new(format!(
            "only a name or a number goes in bare. For text, the library puts the hole in quotes or uses `{helper}`; {ASK_FOR_CODE}"
        )))
    }
}

fn is_name(text: &str, allowed: &str) -> bool {
    text.chars().all(|it| match it {
        '\0'..='\x7f' => it.is_ascii_alphanumeric() || allowed.contains(it),
        _ => !(it.is_whitespace() || needs_escape(it) || reorders(it)),
    })
}

impl Spot<'_, '_, '_> {
    pub(super) fn in_code(&self, code: &BareValues, piece: &Piece<'_>) -> Decision<Replacement<'static>> {
        let whole = |text: String| Ok(Replacement::Text { text: text.into(), replaced: piece.bytes.clone() });
        if let Some(literal) = piece.literal() {
            // To MySQL, the double quotes of `sqlIdent` would make a string.
            if piece.mark == Mark::Enclosed
                && literal.quote == '"'
                && self.scanner.kind.database == Some(Database::Mysql)
            {
                return whole(self.quote(&QuotedString { quote: '`', ..literal }, "`", self.before, false)?);
            }
            return whole(self.quote(&literal, code.quotes, self.before, false)?);
        }
        let write_leaf = |leaf: Leaf<'_>, _| match leaf {
            Leaf::String(literal) => self.quote(&literal, code.quotes, "[", false),
            Leaf::Atom(atom) => code.check(atom, true).map(|()| atom.to_owned()),
        };
        if piece.is_data()
            && let Some(list) = literal::rewrite(&piece.laid_out, ":", !code.has_lists, write_leaf)?
        {
            return whole(list);
        }
        let text = piece.value();
        if piece.mark != Mark::Checked {
            let joins = |it: char| is_in_word(it) || it == '.';
            code.check(&text, !self.before.ends_with(joins) && !self.after.starts_with(joins))?;
        }
        // `n-` and `-5` must not make a comment or a decrement.
        let blank = if self.before.ends_with('-') && text.starts_with('-') && is_number(&text) { " " } else { "" };
        let before = tail(self.before, 2);
        let window = [before, blank, &text, head(self.after, 1)].concat();
        if self.scanner.comment_in(&window, before.len()).is_some_and(|at| at < before.len() + blank.len() + text.len())
        {
            return Err(Objection::new("it would open a comment: have the library put it in quotes"));
        }
        Ok(Replacement::Code(format!("{blank}{text}").into()))
    }

    pub(super) fn in_name(&self, allowed: &str, piece: &Piece<'_>) -> Decision<Replacement<'static>> {
        let text = piece.literal().map_or_else(|| piece.value(), |literal| literal.value);
        let is_vetted = piece.mark == Mark::Checked && !text.contains(|it| "<>&$`#;".contains(it));
        let is_fine = |it: char| is_vetted || is_name(it.encode_utf8(&mut [0; 4]), allowed);
        match text.chars().find(|&it| !is_fine(it)) {
            Some(character) => Err(Objection {
                character: Some(character),
                ..Objection::new(format!("only a name or a number can stand there; {ASK_FOR_CODE}"))
            }),
            None if text.is_empty() && self.is_whole_word() && !self.scanner.kind.is_markup => {
                Err(Objection::new("a name or a number must stand there"))
            }
            None if self.scanner.fences().len() > 0 => {
                Ok(Replacement::Text { text: text.into_owned().into(), replaced: piece.bytes.clone() })
            }
            None => Ok(Replacement::Code(text.into_owned().into())),
        }
    }

    fn is_whole_word(&self) -> bool {
        self.starts_word() && self.after.chars().next().is_none_or(|it| " \t\n;&|)<>".contains(it))
    }

    fn starts_word(&self) -> bool {
        self.before.chars().next_back().is_none_or(|it| " \t\n;&|(<>".contains(it))
    }

    /// A list that is all that follows `CMD` or its like in a Dockerfile.
    pub(super) fn exec_form(&self, piece: &Piece<'_>) -> Decision<Option<String>> {
        let is_instruction = self.scanner.fences().any(|fence| fence.form == FenceKind::Instruction);
        let is_first = || self.content().trim().is_empty() || last_word(self.before.trim_end()) == "CMD";
        if !(is_instruction && piece.is_data() && piece.text.starts_with('[') && is_first()) {
            return Ok(None);
        }
        let string = |leaf: Leaf<'_>, _| match leaf {
            Leaf::String(literal) => ValueWriter::new(ValueFormat::Json, None).string(&literal),
            Leaf::Atom(atom) => ValueWriter::new(ValueFormat::Json, None).string(&QuotedString {
                quote: '"',
                value: atom.into(),
                spelled: None,
                is_typed: false,
            }),
        };
        literal::rewrite(&piece.text.replace('\n', ""), ":", true, string)
    }

    /// One word, or a part of one.
    pub(super) fn in_command(&self, piece: &Piece<'_>) -> Decision<String> {
        let text = piece.value();
        if follows_dollar(self.before) && !is_plain_name(&text) {
            return Err(Objection::new("the library writes a `$` right before it: escape that, or pass a name"));
        }
        if let Some(literal) = piece.literal().filter(|_| piece.mark != Mark::Enclosed) {
            return self.quote(&literal, "'\"", self.before, false);
        }
        let is_special = |(at, it): (usize, char)| match it {
            '#' | '~' => !(if at == 0 { self.before } else { &text[..at] }).ends_with(is_in_word),
            '=' => at == 0 && self.starts_word(),
            _ => !is_name(it.encode_utf8(&mut [0; 4]), "_-./:@%+,"),
        };
        if !text.char_indices().any(is_special)
            && !(text.is_empty() && (self.is_whole_word() || self.after.starts_with(['#', '~'])))
        {
            return Ok(text.into_owned());
        }
        if text.contains(' ') && self.is_whole_word() && self.starts_command() {
            return Err(Objection::new(format!(
                "it stands where a command starts, and would be taken for one program's name. For that the library uses `shellQuote`; {ASK_FOR_CODE}"
            )));
        }
        self.quote(&QuotedString { quote: '\'', value: text, spelled: None, is_typed: false }, "'", self.before, false)
    }

    fn starts_command(&self) -> bool {
        let (content, frame) = (tail(self.content(), 512), self.scanner.frame);
        let line = last_line(content).trim();
        let is_continued = content.trim_end().ends_with('\\');
        frame.region.name == "a shell command"
            && frame.close.is_empty()
            && ((line.is_empty() && !is_continued) || line.ends_with([';', '&', '|']))
    }

    /// A part of one declaration's value.
    pub(super) fn in_css(&self, piece: &Piece<'_>) -> Decision<String> {
        if let Some(literal) = piece.literal() {
            return self.quote(&literal, "\"'", self.before, false);
        }
        let (text, mut depth) = (piece.value(), 0);
        let is_in_address = self.content().ends_with("url(");
        let fault = text.chars().find(|&it| {
            depth += i32::from(it == '(') - i32::from(it == ')');
            depth < 0
                || !is_name(it.encode_utf8(&mut [0; 4]), if is_in_address { "_-.#%,+/:?=&~@" } else { "_-.#%,+/:!() " })
        });
        let opens_more = depth != 0
            || text.to_ascii_lowercase().contains("url(")
            || (text.ends_with('/') && self.after.starts_with('*'));
        if (fault.is_some() || opens_more) && (piece.mark != Mark::Checked || text.contains(['<', '*'])) {
            let help = format!(
                "only a part of one value goes in bare. For text, the library puts the hole in quotes; {ASK_FOR_CODE}"
            );
            return Err(Objection { character: fault, ..Objection::new(help) });
        }
        Ok(text.into_owned())
    }

    /// In a `sealed` library, text of an unknown kind of output stays one word, words in the library's quotes, or one
    /// line that a helper has quoted.
    pub(super) fn in_unknown(&self, piece: &Piece<'_>, takes_quoted: bool) -> Decision<String> {
        let is_quoted =
            piece.is_data() || piece.mark == Mark::Markdown || piece.literal().is_some_and(|it| !it.is_typed);
        let is_one_line = piece.mark == Mark::Json || !piece.text.contains(['\n', '\r']);
        let is_plain = is_name(&piece.text, if self.is_between_quotes() { "_-./:@+ " } else { "_-./:@+" });
        if piece.mark == Mark::Checked || is_plain || (takes_quoted && is_quoted && is_one_line) {
            return Ok(piece.laid_out.to_string());
        }
        Err(Objection::new(
            "the library is `sealed`, and nothing is escaped there. It can name its kind of output with the directive `escape KIND`, or give the capture a type with a pattern",
        ))
    }

    /// An apostrophe opens no string, nor does a quote that its line does not close.
    fn is_between_quotes(&self) -> bool {
        let (quote, opening) = (self.scanner.frame.close, &self.before[..self.before.len() - self.content().len()]);
        let rest_of_line = head(self.after, 4096).lines().next().unwrap_or_default();
        !quote.is_empty()
            && opening.strip_suffix(quote).is_some_and(|before| !before.ends_with(is_in_word))
            && rest_of_line.contains(quote)
    }
}

pub(super) fn in_path(piece: &Piece<'_>) -> Decision<String> {
    if piece.mark != Mark::Checked && piece.text.contains('/') {
        return Err(Objection::of(
            '/',
            "the library is `sealed`, so only a type with a pattern lets a script choose the folder",
        ));
    }
    Ok(piece.laid_out.to_string())
}
