//! Takes passwords, tokens and the values of Secrets out of data, before anything is learned from it.

use serde_json::Value as Json;

use super::names::words;
use crate::engine::ground::limits::descend;

/// What stands in for a secret.
pub(super) const STAND_IN: &str = "CHANGE-ME";

/// A word of a key names a secret if it ends in one of these.
const SECRET_ENDINGS: &str = "password passwd passphrase secret token credential apikey accesskey secretkey privatekey";
const SECRET_WORDS: &str = "pass pwd pw pin auth authorization dsn salt psk webhook";
/// After these, `key` is no secret.
const PLAIN_KEYS: &str = "topology public sort partition cache primary foreign hash range routing label project";
/// A key that ends in one of these tells of a secret, and does not hold it.
const ABOUT_SECRETS: &str = "name names ref path file dir url uri endpoint host port type kind mode method provider \
    enabled header length ttl timeout seconds expiry policy description format in user username namespace source target";
/// Permissions and switches.
const PLAIN_VALUES: &str = "read write none inherit true false";
const TOKEN_STARTS: &str = "ghp_ gho_ ghs_ ghu_ github_pat_ glpat- xoxb- xoxp- xapp- sk- sk_live_ sk_test_ rk_live_ \
    AKIA ASIA AIza eyJ npm_ pypi- hf_ SG. hvs.";

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Replaces each secret by [`STAND_IN`], and gives what it took out.
pub(super) fn remove(documents: &mut [Json]) -> Vec<String> {
    let mut found = Vec::new();
    documents.iter_mut().for_each(|document| search(document, Holds::Data, 0, &mut found));
    if !found.is_empty() {
        let known = found.clone();
        documents.iter_mut().for_each(|document| replace(document, &|text| is_repeated(text, &known), &mut found));
    }
    found
}

/// Whether a text has one of the secrets in it. One that is a plain word, such as `postgres`, may mean something else.
pub(super) fn is_repeated(text: &str, secrets: &[String]) -> bool {
    let is_telling = |it: &&String| it.len() >= 12 || (it.len() >= 6 && !it.bytes().all(|it| it.is_ascii_lowercase()));
    text != STAND_IN && secrets.iter().filter(is_telling).any(|secret| text.contains(secret.as_str()))
}

pub(super) fn has_stand_in(value: &Json) -> bool {
    match value {
        Json::Array(items) => items.iter().any(has_stand_in),
        Json::Object(map) => map.values().any(has_stand_in),
        _ => value.as_str().is_some_and(|text| text.ends_with(STAND_IN)),
    }
}

/// What the keys above a value say of it.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Data,
    /// Its text is secret. A number is a setting, as in `max_tokens`.
    SecretText,
    Secret,
}

fn search(value: &mut Json, holds: Holds, depth: usize, found: &mut Vec<String>) {
    let is_secret = match value {
        Json::Object(map) => {
            let is_secret_kind = map.get("kind").is_some_and(|kind| kind == "Secret");
            let names = map.iter().filter(|(key, _)| words(key).last().is_some_and(|it| is_among(it, "name key")));
            let named = names.filter_map(|(_, name)| name.as_str()).map(under).find(|it| *it != Holds::Data);
            for (key, inner) in map.iter_mut() {
                if is_secret_kind && is_among(key, "data stringData") {
                    replace(inner, &|_| true, found);
                    continue;
                }
                let last = words(key).pop().unwrap_or_default();
                let holds = match named {
                    Some(named) if is_among(&last, "value default") => named,
                    // These list secrets by name.
                    _ if inner.is_array() && last == "secrets" => Holds::Data,
                    _ if holds == Holds::Data || is_among(&last, ABOUT_SECRETS) || key == "key" => under(key),
                    _ if inner.is_object() => under(key),
                    _ => holds,
                };
                descend(depth, || search(inner, holds, depth + 1, found));
            }
            false
        }
        Json::Array(items) => {
            let mut next = holds;
            for item in items {
                let option = item.as_str().filter(|text| text.starts_with('-') && !text.contains(['=', ' ']));
                let (own, after) = option.map_or((next, holds), |option| (Holds::Data, under(option)));
                descend(depth, || search(item, own, depth + 1, found));
                next = after;
            }
            false
        }
        Json::String(text) => (holds != Holds::Data && is_literal(text)) || is_in_text(text),
        Json::Number(_) => holds == Holds::Secret,
        _ => false,
    };
    if is_secret {
        let setting = value.as_str().filter(|_| holds == Holds::Data).and_then(variable_set_by);
        let named = setting.map(|name| format!("{name}={STAND_IN}"));
        replace(value, &|_| true, found);
        if let Some(named) = named {
            *value = named.into();
        }
    }
}

/// The name in `NAME=value`. It is no secret, and it keeps two items of a list apart.
fn variable_set_by(text: &str) -> Option<&str> {
    let name = text.split_once('=')?.0;
    let is_variable = name.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b'_');
    (is_variable && !name.is_empty() && !is_in_text(name)).then_some(name)
}

fn replace(value: &mut Json, is_secret: &dyn Fn(&str) -> bool, found: &mut Vec<String>) {
    let text = match value {
        Json::Array(items) => return items.iter_mut().for_each(|item| replace(item, is_secret, found)),
        Json::Object(map) => return map.values_mut().for_each(|inner| replace(inner, is_secret, found)),
        Json::String(text) => text.clone(),
        Json::Number(number) => number.to_string(),
        _ => return,
    };
    if is_secret(&text) {
        found.push(text);
        *value = STAND_IN.into();
    }
}

fn under(key: &str) -> Holds {
    let words = words(key);
    let names_secret =
        |word: &str| is_among(word, SECRET_WORDS) || SECRET_ENDINGS.split(' ').any(|ending| word.ends_with(ending));
    match &words[..] {
        [.., before, last] if before == "webhook" && last == "url" => Holds::SecretText,
        [.., last] if is_among(last, ABOUT_SECRETS) => Holds::Data,
        [.., last] if names_secret(last) => Holds::Secret,
        [.., before, last] if last == "key" && !is_among(before, PLAIN_KEYS) => Holds::SecretText,
        _ if words.iter().any(|word| names_secret(word.trim_end_matches('s')) && word != "auth") => Holds::SecretText,
        _ => Holds::Data,
    }
}

/// Whether it is a value, and not a reference to one such as `${{ secrets.TOKEN }}`, `$(TOKEN)` or `$TOKEN`.
fn is_literal(text: &str) -> bool {
    let is_name = |name: &str| name.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b'_');
    let is_reference = (["${", "$(", "{{"].iter().any(|start| text.starts_with(start)) && !text.contains(":-"))
        || text.strip_prefix('$').is_some_and(is_name);
    !text.is_empty() && !is_reference && !is_among(text, PLAIN_VALUES)
}

/// Whether it looks like a key in hex or base64.
fn is_random(text: &str) -> bool {
    let has = |test: fn(&u8) -> bool| text.as_bytes().iter().any(test);
    text.len() >= 16
        && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-+/=%".contains(&it))
        && (has(u8::is_ascii_digit) || (has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase)))
}

/// Whether a text has a key, a token, an address with a password, or a setting such as `password=x`.
pub(crate) fn is_in_text(text: &str) -> bool {
    let has_password = |after: &str| {
        let user = after.split([' ', '\n']).next().and_then(|address| address.rsplit_once('@'));
        user.and_then(|(user, _)| user.split_once(':')).is_some_and(|(name, it)| !name.contains('/') && is_literal(it))
    };
    let has_key_as_user = |after: &str| {
        let user = after.split(['/', ' ', '\n']).next().and_then(|host| host.split_once('@')).map(|(user, _)| user);
        user.is_some_and(|user| is_random(user.trim_end_matches(':')))
    };
    let is_token = |piece: &str| {
        piece.len() >= 20
            && piece.bytes().any(|it| it.is_ascii_digit() || it.is_ascii_uppercase())
            && TOKEN_STARTS.split(' ').any(|start| piece.starts_with(start))
    };
    let is_of_key = |it: char| it.is_ascii_alphanumeric() || "_-.".contains(it);
    let sets_secret = |(at, sign): (usize, &str)| {
        let key = text[..at].trim_end_matches(['"', '\'', ' ']).rsplit(|it| !is_of_key(it)).next().unwrap_or_default();
        let rest = text[at + 1..].trim_start_matches(['"', '\'', ' ']);
        let value = rest.split([' ', '\n', '"', '\'']).next().unwrap_or_default();
        let is_setting = match sign {
            " " => key.starts_with("--") && !value.starts_with('-'),
            // `auth:1.2` is an image.
            ":" => rest.len() < text.len() - at - 1,
            _ => true,
        };
        let is_signed_address = sign == "="
            && is_among(&key.to_ascii_lowercase(), "key sig signature x-amz-signature code")
            && text[..at].trim_end_matches(is_of_key).ends_with(['?', '&'])
            && value.split('&').next().is_some_and(is_random);
        is_signed_address
            || (is_setting && under(key) != Holds::Data && is_literal(value) && !is_among(value, "Bearer Basic"))
            || (sign == " " && is_among(key, "Bearer Basic") && value.len() >= 16 && is_literal(value))
    };
    text.contains("PRIVATE KEY-----")
        || text.contains("hooks.slack.com/services/")
        || text.contains("/api/webhooks/") && text.contains("discord")
        || text.split("://").skip(1).any(|after| has_password(after) || has_key_as_user(after))
        || text.split(|it| !is_of_key(it)).any(is_token)
        || text
            .match_indices(['=', ':', ' '])
            .filter(|(at, _)| !text[..*at].ends_with(' ') || !text[*at..].starts_with(' '))
            .any(sets_secret)
}
