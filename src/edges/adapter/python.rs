//! Python servers often answer with `str(rows)`. This turns such text into JSON.

use std::str::Chars;

use serde_json::Value;

/// JSON for a list or a dict as Python prints it. What is neither gives `None`, or text that is not JSON.
pub(super) fn to_json(printed: &str) -> Option<String> {
    let (mut json, mut rest) = (String::new(), printed.starts_with(['[', '{']).then_some(printed)?.chars());
    let spellings = [("None", "null"), ("True", "true"), ("False", "false"), ("(", "["), (",)", "]"), (")", "]")];
    loop {
        let spelled = |(python, json): &(&str, &'static str)| Some((rest.as_str().strip_prefix(python)?, *json));
        if let Some((after, word)) = spellings.iter().find_map(spelled) {
            json += word;
            rest = after.chars();
            continue;
        }
        match rest.next() {
            Some(quote @ ('\'' | '"')) => json += &Value::from(string(&mut rest, quote)?).to_string(),
            Some(other) => json.push(other),
            None => return Some(json),
        }
    }
}

fn string(rest: &mut Chars<'_>, quote: char) -> Option<String> {
    let coded = |rest: &mut Chars<'_>, digits| {
        char::from_u32(u32::from_str_radix(&rest.take(digits).collect::<String>(), 16).ok()?)
    };
    let mut text = String::new();
    loop {
        text.push(match rest.next()? {
            '\\' => match rest.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'x' => coded(rest, 2)?,
                'u' => coded(rest, 4)?,
                'U' => coded(rest, 8)?,
                other => other,
            },
            last if last == quote => return Some(text),
            other => other,
        });
    }
}
