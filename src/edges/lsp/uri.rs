//! Between paths and URIs. A URL may leave `[`, `|` and the like as they are, which the protocol's URIs may not.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use serde_json::Value;
use url::Url;

pub(super) fn path_of(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

pub(super) fn uri_of(path: &Path) -> Option<Uri> {
    escaped(Url::from_file_path(path).ok()?.as_str()).parse().ok()
}

/// The parameters of a message, with the document's URI made valid if the editor has sent a URL.
pub(super) fn mended(mut params: Value) -> Value {
    if let Some(Value::String(uri)) = params.pointer_mut("/textDocument/uri")
        && uri.parse::<Uri>().is_err()
    {
        *uri = escaped(uri);
    }
    params
}

fn escaped(url: &str) -> String {
    let is_allowed = |byte: u8| byte.is_ascii_graphic() && !br#""<>[\]^`{|}"#.contains(&byte);
    url.bytes()
        .map(|byte| if is_allowed(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
}
