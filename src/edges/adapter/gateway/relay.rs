//! Passes resources and prompts on. With several servers, a prompt's name starts with its server's.

use rmcp::ErrorData;
use rmcp::model::{ClientRequest, ServerCapabilities};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::edges::adapter::connection::Connection;
use crate::edges::adapter::link::{Caller, Failure, Upstream};
use crate::mcp::tool::portable_name;

pub(super) fn as_error(failure: Failure) -> ErrorData {
    let Failure { diagnostic, refusal } = failure;
    refusal.map_or_else(|| ErrorData::internal_error(crate::Error::from(*diagnostic).to_string(), None), |it| *it)
}

/// The servers that have prompts if `key` names those, and else the servers that have resources.
pub(super) fn owners<'c>(connection: &'c Connection, key: &str) -> Vec<&'c Upstream> {
    let has = |can: ServerCapabilities| if key == "prompts" { can.prompts.is_some() } else { can.resources.is_some() };
    connection.upstreams.iter().filter(|upstream| has(upstream.capabilities())).collect()
}

/// The result of `method`, with the items under `key` of all servers on one page.
pub(super) async fn list<T: DeserializeOwned>(
    connection: &Connection,
    method: &str,
    key: &str,
) -> Result<T, ErrorData> {
    let mut items = Vec::new();
    for upstream in owners(connection, key) {
        for mut item in upstream.list(method, key).await.map_err(as_error)? {
            if let Some(Value::String(name)) = item.get_mut("name").filter(|_| key == "prompts") {
                name.insert_str(0, &prefix(connection, upstream));
            }
            items.push(item);
        }
    }
    decode(json!({key: items}))
}

/// The server of the prompt that a client calls `name`, which becomes the name that this server knows.
pub(super) fn owner_of_prompt<'c>(connection: &'c Connection, name: &mut String) -> Vec<&'c Upstream> {
    let owners = owners(connection, "prompts").into_iter().map(|upstream| (prefix(connection, upstream), upstream));
    let owner = owners.filter(|(prefix, _)| name.starts_with(prefix)).max_by_key(|(prefix, _)| prefix.len());
    name.drain(..owner.as_ref().map_or(0, |(prefix, _)| prefix.len()));
    owner.map(|(_, upstream)| upstream).into_iter().collect()
}

/// The servers that may have the resource `uri`: first those that list it.
pub(super) async fn owners_of_resource<'c>(connection: &'c Connection, uri: &str) -> Vec<&'c Upstream> {
    let all = owners(connection, "resources");
    for &upstream in all.iter().filter(|_| all.len() > 1) {
        let listed = upstream.list("resources/list", "resources").await.unwrap_or_default();
        if listed.iter().any(|resource| resource["uri"] == uri) {
            return vec![upstream];
        }
    }
    all
}

/// The answer of the first of `owners` that does not fail, or else the first failure.
pub(super) async fn ask<T: DeserializeOwned>(
    owners: Vec<&Upstream>,
    request: ClientRequest,
    caller: &Caller,
) -> Result<T, ErrorData> {
    let mut first_error = None;
    for upstream in owners {
        let caller = Caller { patience: upstream.server.timeout, ..caller.clone() };
        match upstream.request(request.clone(), &caller).await {
            Ok(result) => return decode(json!(result)),
            Err(failure) => drop(first_error.get_or_insert(as_error(failure))),
        }
    }
    Err(first_error.unwrap_or_else(|| ErrorData::invalid_params("no wrapped server has this", None)))
}

fn prefix(connection: &Connection, upstream: &Upstream) -> String {
    if connection.upstreams.len() > 1 { portable_name(&upstream.name) + "_" } else { String::new() }
}

fn decode<T: DeserializeOwned>(result: Value) -> Result<T, ErrorData> {
    let broken = |error| ErrorData::internal_error(format!("the wrapped server's answer is not valid: {error}"), None);
    serde_json::from_value(result).map_err(broken)
}
