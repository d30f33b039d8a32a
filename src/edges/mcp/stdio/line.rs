//! From bytes to messages: what each line of input means, whatever it holds.

use std::collections::HashMap;
use std::io::{self, BufRead, Read};
use std::{fmt, mem};

use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientJsonRpcMessage, ClientRequest, GetExtensions, JsonObject,
    ProtocolVersion, RequestId, RequestMetaObject,
};
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Revision;
use crate::edges::mcp::rounding;

/// How much is kept of the end of an overlong line, where some clients put the id.
const TAIL: usize = 256;
/// A parsed value costs some forty times its shortest spelling, so the length of a line alone bounds too little.
const MAX_VALUES: usize = 250_000;
const KEPT_CAPACITY: usize = 1 << 20;
/// All the replies to a batch are held at once.
const MAX_BATCH: usize = 64;

/// What a line of input holds.
pub(in crate::edges::mcp) enum Framed {
    One(Incoming),
    Batch(Vec<Incoming>),
}

/// What a message asks of the server.
#[derive(Debug)]
pub(in crate::edges::mcp) enum Incoming {
    /// Nothing: it is blank, or a malformed notification, which the protocol forbids answering.
    Ignored,
    /// An error reply, with the request's id if that could be read.
    Refused(Option<RequestId>, ErrorData),
    /// A reply from the handler.
    Request(RequestId, Box<ClientRequest>),
    /// To stop a request.
    Cancel(RequestId),
    /// To take note of a notification or a response.
    Notice(Box<ClientJsonRpcMessage>),
}

/// What a server takes.
#[derive(Clone, Copy)]
pub(in crate::edges::mcp) struct Admission {
    pub max_bytes: usize,
    /// As in [`Options`](super::Options).
    pub minds_fractions: bool,
}

pub(in crate::edges::mcp) fn decode_line(line: &[u8], admission: Admission, revision: Revision) -> Framed {
    let refused = |reason: &str| Framed::One(invalid(None, reason));
    let checked = |message, text: &[u8]| unless_rounded(message, text, admission.minds_fractions);
    let exceeded = Some(admission.max_bytes).filter(|&limit| line.len() > limit);
    let line = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line).trim_ascii();
    match parse(line, exceeded) {
        Err(line) => Framed::One(*line),
        Ok(Value::Array(_)) if !revision.has_batches => {
            refused("only revision 2025-03-26 has batches; send one message at a time")
        }
        Ok(Value::Array(messages)) if !(1..=MAX_BATCH).contains(&messages.len()) => {
            refused(&format!("batches hold 1 to {MAX_BATCH} messages"))
        }
        Ok(Value::Array(messages)) => {
            let mut texts = serde_json::from_slice::<Vec<&RawValue>>(line).unwrap_or_default().into_iter();
            let decode = |message| checked(decode_batched(message), texts.next().map_or("", RawValue::get).as_bytes());
            Framed::Batch(messages.into_iter().map(decode).collect())
        }
        Ok(message) => Framed::One(checked(decode_message(message), line)),
    }
}

/// Refuses a call if a number among its arguments has more digits in `text` than have arrived.
fn unless_rounded(message: Incoming, text: &[u8], minds_fractions: bool) -> Incoming {
    fn member<'j>(object: &'j [u8], key: &str) -> Option<&'j str> {
        Some(serde_json::from_slice::<HashMap<String, &RawValue>>(object).ok()?.get(key)?.get())
    }

    if let Incoming::Request(id, request) = &message
        && let ClientRequest::CallToolRequest(call) = &**request
        && call.params.arguments.iter().flat_map(JsonObject::values).any(rounding::has_float)
        && let Some(arguments) = member(text, "params").and_then(|params| member(params.as_bytes(), "arguments"))
        && let Some(number) = rounding::rounded_numbers(arguments).find(|it| minds_fractions || rounding::is_whole(it))
    {
        return Incoming::Refused(Some(id.clone()), ErrorData::invalid_params(rounding::refusal(number), None));
    }
    message
}

fn parse(line: &[u8], exceeded: Option<usize>) -> Result<Value, Box<Incoming>> {
    if let Some(max_bytes) = exceeded {
        let message = format!("the message is longer than the limit of {max_bytes} bytes (--max-script)");
        return Err(
            invalid(trailing_id(line).or_else(|| salvage_id(&line[..max_bytes.min(line.len())])), message).into()
        );
    }
    if line.is_empty() {
        return Err(Incoming::Ignored.into());
    }
    if line.len() > MAX_VALUES && count_values(line) > MAX_VALUES {
        return Err(invalid(salvage_id(line), format!("the message holds more than {MAX_VALUES} JSON values")).into());
    }
    serde_json::from_slice(line).map_err(|error| {
        Incoming::Refused(salvage_id(line), ErrorData::parse_error(format!("invalid JSON: {error}"), None)).into()
    })
}

fn decode_batched(message: Value) -> Incoming {
    match decode_message(message) {
        Incoming::Request(id, request)
            if matches!(
                *request,
                ClientRequest::InitializeRequest(_) | ClientRequest::SubscriptionsListenRequest(_)
            ) =>
        {
            invalid(Some(id), "this request cannot be part of a batch")
        }
        line => line,
    }
}

fn decode_message(message: Value) -> Incoming {
    let Value::Object(mut message) = message else { return invalid(None, "a message is a JSON object") };
    let is_response = message.contains_key("result") || message.contains_key("error");
    if is_response && !message.contains_key("method") {
        return decode_notice(message);
    }
    let Ok(id) = message.get("id").map(RequestId::deserialize).transpose() else {
        return invalid(None, "`id` must be a string or an integer");
    };
    if message.get("jsonrpc").and_then(Value::as_str) != Some("2.0") {
        return invalid(id, "`jsonrpc` must be \"2.0\"");
    }
    let Some(method) = message.get("method").and_then(Value::as_str).map(str::to_owned) else {
        return invalid(id, "`method` must be a string");
    };
    let Some(id) = id else {
        return match message.get("params").and_then(|params| params.get("requestId")) {
            Some(id) if method == "notifications/cancelled" => {
                RequestId::deserialize(id).map_or(Incoming::Ignored, Incoming::Cancel)
            }
            _ => decode_notice(message),
        };
    };
    let params = match message.get_mut("params").map(mem::take) {
        None | Some(Value::Null) => JsonObject::new(),
        Some(Value::Object(params)) => params,
        Some(_) => return Incoming::Refused(Some(id), ErrorData::invalid_params("`params` must be an object", None)),
    };
    match decode_request(&method, params) {
        Ok(request) => Incoming::Request(id, Box::new(request)),
        Err(error) => {
            Incoming::Refused(Some(id), ErrorData::invalid_params(format!("invalid `params`: {error}"), None))
        }
    }
}

fn decode_notice(message: JsonObject) -> Incoming {
    serde_json::from_value(message.into()).map_or(Incoming::Ignored, Incoming::Notice)
}

fn decode_request(method: &str, mut params: JsonObject) -> serde_json::Result<ClientRequest> {
    match method {
        "tools/call" => return decode_call(params),
        "initialize" => complete_handshake(&mut params),
        _ => {}
    }
    serde_json::from_value(json!({"method": method, "params": params}))
}

/// Moves the arguments into place. rmcp's own decoding would try each kind of request in turn, and copy them.
fn decode_call(mut params: JsonObject) -> serde_json::Result<ClientRequest> {
    let mut take = |key: &str| match params.swap_remove(key) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::Object(object)) => Ok(Some(object)),
        Some(_) => Err(<serde_json::Error as serde::de::Error>::custom(format!("`{key}` must be an object"))),
    };
    let (arguments, meta) = (take("arguments")?, take("_meta")?);
    let mut call = CallToolRequest::new(serde_json::from_value::<CallToolRequestParams>(params.into())?);
    call.params.arguments = arguments;
    if let Some(meta) = meta {
        call.extensions_mut().insert(RequestMetaObject::from(meta));
    }
    Ok(call.into())
}

/// Fills in what a handshake typed by hand leaves out, and settles on a version that has a handshake.
fn complete_handshake(params: &mut JsonObject) {
    params.entry("capabilities").or_insert_with(|| json!({}));
    if let Value::Object(client) = params.entry("clientInfo").or_insert_with(|| json!({})) {
        client.entry("name").or_insert_with(|| "unknown".into());
        client.entry("version").or_insert_with(|| "unknown".into());
    }
    // rmcp shapes later results by the version that was asked for, not by the one it answered with.
    let version = params.entry("protocolVersion").or_insert_with(|| ProtocolVersion::V_2024_11_05.as_str().into());
    if !ProtocolVersion::KNOWN_VERSIONS.iter().any(|known| known.has_initialize() && *version == known.as_str()) {
        *version = ProtocolVersion::V_2025_11_25.as_str().into();
    }
}

fn invalid(id: Option<RequestId>, message: impl Into<String>) -> Incoming {
    Incoming::Refused(id, ErrorData::invalid_request(message.into(), None))
}

/// Counts the commas and opening brackets outside strings.
fn count_values(line: &[u8]) -> usize {
    let (mut count, mut in_string) = (0, false);
    let mut bytes = line.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => drop(bytes.next()),
            b',' | b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}

/// Finds the id of a line that cannot be parsed whole, if it stands before the damage.
fn salvage_id(line: &[u8]) -> Option<RequestId> {
    struct FindId<'a>(&'a mut Option<RequestId>);

    impl<'de> Visitor<'de> for FindId<'_> {
        type Value = ();

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
            while let Some(key) = members.next_key::<&str>()? {
                if key == "id" {
                    let id = members.next_value::<&RawValue>()?.get();
                    // A number that the line ends in may have lost digits.
                    members.next_key::<IgnoredAny>()?;
                    *self.0 = (id.len() <= TAIL).then(|| serde_json::from_str(id).ok()).flatten();
                    break;
                }
                members.next_value::<IgnoredAny>()?;
            }
            Ok(())
        }
    }

    let mut id = None;
    let _ = serde_json::Deserializer::from_slice(line).deserialize_map(FindId(&mut id));
    id
}

/// Finds an id among the last members of a line that has lost its middle.
fn trailing_id(line: &[u8]) -> Option<RequestId> {
    let tail = &line[line.len().saturating_sub(TAIL)..];
    // The id of a nested object would leave a closing brace over, and so fail to parse.
    let last_members = [b"{", &tail[memchr::memmem::rfind(tail, b"\"id\"")?..]].concat();
    RequestId::deserialize(serde_json::from_slice::<Value>(&last_members).ok()?.get("id")?).ok()
}

/// Reads the next line without its line feed, and returns whether there was one.
/// Of a line longer than `max_bytes` the middle is dropped, and what is left is still too long.
pub(super) fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>, max_bytes: usize) -> io::Result<bool> {
    line.clear();
    line.shrink_to(KEPT_CAPACITY);
    loop {
        let read = input.take(KEPT_CAPACITY as u64).read_until(b'\n', line)?;
        if line.pop_if(|last| *last == b'\n').is_some() {
            return Ok(true);
        }
        if read == 0 {
            return Ok(!line.is_empty());
        }
        if line.len() > max_bytes.saturating_add(TAIL) {
            line.drain(max_bytes..line.len() - TAIL);
        }
    }
}
