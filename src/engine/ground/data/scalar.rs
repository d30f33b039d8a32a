//! Single values in YAML, JSON and TOML.

use crate::engine::ground::bytes::{all, alphanumeric, among};
use crate::engine::ground::diagnostic::{Fallible, quoted};
use crate::engine::ground::limits::Budget;
use crate::engine::ground::value::Number;
use crate::engine::ground::value::{Buffer, Numeral, Text, Value};

/// The number that `text` spells in a way that every format reads alike, with that spelling.
pub(crate) fn read_numeral<'a>(text: &Text<'a>, budget: &'a Budget<'a>) -> Fallible<Option<Value<'a>>> {
    Ok(match (Number::is_spelled_by(text.as_str()).then(|| Numeral::value_of(text.as_str())).flatten(), text) {
        (Some(Value::Int(int)), _) => Some(Value::Int(int)),
        (Some(Value::Numeral(numeral)), _) if !numeral.is_portable() => None,
        (Some(_), Text::Borrowed(typed, _)) => Numeral::value_of(typed),
        (Some(_), _) => Numeral::value_of(budget.keep_text(text.as_str())?),
        (None, _) => None,
    })
}

/// What any other YAML scalar without quotes means.
pub(crate) fn read_bare(text: Text<'_>) -> Result<Value<'_>, String> {
    let typed = text.as_str();
    let unsigned = typed.strip_prefix(['-', '+']).unwrap_or(typed);
    let is_digits = |digits: &str, radix| !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    let forms = [("0x", 16), ("0o", 8), ("0", 8), ("", 10)].into_iter();
    let int = forms
        .filter_map(|(prefix, radix)| Some((unsigned.strip_prefix(prefix)?, radix)))
        .find(|&(digits, radix)| is_digits(digits, radix));
    let unfit = || format!("the number {} does not fit 64 bits", quoted(typed));
    Ok(match (typed, int) {
        ("" | "~" | "null" | "Null" | "NULL", _) => Value::Nil,
        ("true" | "True" | "TRUE", _) => Value::Bool(true),
        ("false" | "False" | "FALSE", _) => Value::Bool(false),
        (_, Some((digits, radix))) => {
            let size = i128::from_str_radix(digits, radix).map_err(|_| unfit())?;
            Value::Int(i64::try_from(if typed.starts_with('-') { -size } else { size }).map_err(|_| unfit())?)
        }
        _ if [".inf", ".Inf", ".INF", ".nan", ".NaN", ".NAN"].contains(&unsigned) => return Err(unfit()),
        _ => match typed.parse::<f64>() {
            Ok(float) if unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') => {
                if float.is_finite() { Value::Float(float) } else { return Err(unfit()) }
            }
            _ => text.into(),
        },
    })
}

/// Whether YAML 1.1 reads it as a bool, and 1.2 as text.
pub(crate) fn is_old_bool(text: &str) -> bool {
    text.len() <= 3 && ["y", "n", "yes", "no", "on", "off"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Whether YAML 1.1 and 1.2 both read `text` back as that string, without quotes.
pub(crate) fn is_plain_yaml(text: &str, is_in_flow: bool) -> bool {
    let bytes = text.as_bytes();
    let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) else { return false };
    let starts_well = match first {
        b'a'..=b'z' | b'A'..=b'Z' => {
            bytes.len() > 5
                || !b"fnoty".contains(&first.to_ascii_lowercase())
                || !(is_old_bool(text) || ["true", "false", "null"].iter().any(|word| text.eq_ignore_ascii_case(word)))
        }
        b'0'..=b'9' | b'+' | b'.' | b'_' => !may_be_number(text) && !text.starts_with("..."),
        b'-' => !may_be_number(text) && !text.starts_with("- ") && !text.starts_with("---"),
        b'<' | b'=' | b'~' => !matches!(text, "<<" | "=" | "~"),
        b'/' | b'$' | b')' | b';' | b'(' | b'^' | b'\\' | 0x80.. => true,
        _ => false,
    };
    let is_harmless = |(at, &byte): (usize, &u8)| match byte {
        b':' => bytes.get(at + 1) != Some(&b' '),
        b'#' => bytes[at - 1] != b' ',
        b',' | b'[' | b']' | b'{' | b'}' | b'?' => !is_in_flow,
        b' '..=b'~' => true,
        0x80.. => {
            text.get(at..).is_none_or(|rest| !rest.starts_with(|it: char| needs_escape(it) || it.is_whitespace()))
        }
        _ => false,
    };
    let is_ordinary = all(text, |bytes| alphanumeric(bytes) | among(bytes, b" -./_"));
    starts_well && !matches!(last, b' ' | b':') && (is_ordinary || bytes.iter().enumerate().all(is_harmless))
}

/// Errs on the safe side: YAML 1.1 also has `1_000`, `22:22` and dates.
fn may_be_number(text: &str) -> bool {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let bytes = unsigned.as_bytes();
    let is_date =
        bytes.len() > 8 && bytes[..4].iter().all(u8::is_ascii_digit) && bytes[4] == b'-' && bytes[5].is_ascii_digit();
    is_date
        || matches!(bytes, [b'0', b'x' | b'X' | b'o' | b'O' | b'b' | b'B', ..])
        || [".inf", ".nan"].iter().any(|word| unsigned.eq_ignore_ascii_case(word))
        || match unsigned.replace('_', "").split_once(':') {
            Some((hours, rest)) => {
                let is_sixtieth = |part: &str| part.len() <= 2 && part.parse::<u8>().is_ok_and(|part| part < 60);
                let whole = rest.split_once('.').map_or(rest, |(whole, _)| whole);
                hours.bytes().all(|byte| byte.is_ascii_digit()) && whole.split(':').all(is_sixtieth)
            }
            None if unsigned.bytes().all(|byte| b"._".contains(&byte)) => !matches!(bytes, [b'.'] | [b'.', b'.']),
            None => unsigned.replace('_', "").parse::<f64>().is_ok(),
        }
}

/// What some reader takes for a line break, or refuses.
pub(crate) fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// A string in double quotes, which JSON, YAML and TOML all read alike.
pub(crate) fn write_quoted(text: &str, out: &mut Buffer<'_>) -> Fallible<()> {
    out.push_output("\"")?;
    let mut written = 0;
    for (at, special) in text.match_indices(|character| matches!(character, '"' | '\\') || needs_escape(character)) {
        out.budget().step()?;
        out.push_output(&text[written..at])?;
        match special {
            "\"" => out.push_output("\\\""),
            "\\" => out.push_output("\\\\"),
            "\n" => out.push_output("\\n"),
            "\r" => out.push_output("\\r"),
            "\t" => out.push_output("\\t"),
            _ => special.encode_utf16().try_for_each(|unit| out.push_output(&format!("\\u{unit:04x}"))),
        }?;
        written = at + special.len();
    }
    out.push_output(&text[written..])?;
    out.push_output("\"")
}

/// Nil, a bool or a number, as all three formats spell it.
pub(crate) fn write_bare(value: &Value<'_>, out: &mut Buffer<'_>) -> Fallible<()> {
    match value {
        Value::Nil => out.push_output("null"),
        Value::Float(float) => {
            // YAML 1.1 and TOML take a number for a float only if it has a point.
            let mut buffer = ryu_js::Buffer::new();
            let shortest = buffer.format(*float);
            let (digits, exponent) = shortest.split_at(shortest.find('e').unwrap_or(shortest.len()));
            [digits, if digits.contains('.') { "" } else { ".0" }, exponent]
                .iter()
                .try_for_each(|piece| out.push_output(piece))
        }
        Value::Numeral(numeral) if !numeral.is_portable() => write_quoted(numeral.as_str(), out),
        other => other.print(out),
    }
}
