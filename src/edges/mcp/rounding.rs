//! Finds a number in JSON text that parsing rounds. Once it is parsed, nothing shows that any more.

use serde_json::Value;
use serde_json::value::RawValue;

/// A client that has the number as a float writes no more digits than these.
const FLOAT_DIGITS: usize = 17;

/// The numbers of `json` that lose digits.
pub(super) fn rounded_numbers(json: &str) -> impl Iterator<Item = &str> {
    numbers(json).map(|(_, number)| number).filter(|number| is_rounded(number))
}

pub(super) fn is_whole(number: &str) -> bool {
    !number.contains(['.', 'e', 'E'])
}

/// `json` with quotes around each whole number that does not fit 64 bits, if it has one.
pub(crate) fn with_long_integers_quoted(json: &str) -> Option<String> {
    let (mut quoted, mut done) = (String::new(), 0);
    for (start, number) in numbers(json).filter(|(_, it)| is_whole(it) && !fits_an_int(it)) {
        quoted.extend([&json[done..start], "\"", number, "\""]);
        done = start + number.len();
    }
    (done > 0).then(|| quoted + &json[done..])
}

/// Each number as it is spelled, after its offset.
fn numbers(json: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    let tokens = std::iter::from_fn(move || {
        let start = end + json[end..].bytes().position(|byte| matches!(byte, b'"' | b'-' | b'0'..=b'9'))?;
        let token = serde_json::Deserializer::from_str(&json[start..]).into_iter::<&RawValue>().next()?.ok()?.get();
        end = start + token.len();
        Some((start, token))
    });
    tokens.filter(|(_, token)| !token.starts_with('"'))
}

pub(super) fn refusal(number: &str) -> String {
    format!("the number {number:.60} has more than {FLOAT_DIGITS} digits and would be rounded; give it as a string")
}

/// Without a float nothing was rounded, and the text need not be read again.
pub(crate) fn has_float(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_float),
        Value::Object(entries) => entries.values().any(has_float),
        other => other.is_f64(),
    }
}

fn is_rounded(number: &str) -> bool {
    let digits = number.split(['e', 'E']).next().unwrap_or_default().replace(['-', '.'], "");
    digits.trim_matches('0').len() > FLOAT_DIGITS && !fits_an_int(number)
}

fn fits_an_int(number: &str) -> bool {
    number.parse::<i64>().is_ok() || number.parse::<u64>().is_ok()
}
