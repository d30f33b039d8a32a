//! Finds a number in JSON text that parsing rounds. Once it is parsed, nothing shows that any more.

use serde_json::Value;

/// A client that has the number as a float writes no more digits than these.
const FLOAT_DIGITS: usize = 17;

/// The first number of `json` that has lost digits in `parsed`.
pub(super) fn rounded_number<'j>(json: &'j [u8], parsed: &Value) -> Option<&'j str> {
    let mut rest = Some(json).filter(|_| has_float(parsed))?;
    loop {
        rest = &rest[rest.iter().position(|byte| matches!(byte, b'"' | b'-' | b'0'..=b'9'))?..];
        let mut tokens = serde_json::Deserializer::from_slice(rest).into_iter::<&serde_json::value::RawValue>();
        let token = tokens.next()?.ok()?.get();
        if !token.starts_with('"') && is_rounded(token) {
            return Some(token);
        }
        rest = &rest[token.len()..];
    }
}

pub(super) fn refusal(number: &str) -> String {
    format!("the number {number:.60} has more than {FLOAT_DIGITS} digits and would be rounded; give it as a string")
}

fn has_float(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_float),
        Value::Object(entries) => entries.values().any(has_float),
        other => other.is_f64(),
    }
}

fn is_rounded(number: &str) -> bool {
    let digits = number.split(['e', 'E']).next().unwrap_or_default().replace(['-', '.'], "");
    digits.trim_matches('0').len() > FLOAT_DIGITS && number.parse::<i64>().is_err() && number.parse::<u64>().is_err()
}
