//! The HTTP client for a remote server.

use reqwest::header::{HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use reqwest::{Client, StatusCode, Url};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig as Config;

use crate::edges::adapter::server::Server;

const MAX_REDIRECTS: usize = 5;

/// No error quotes the address or a header's value, which may be secrets.
pub(super) fn prepare(url: &str, server: &Server) -> Result<(Client, Config), String> {
    let address = Url::parse(url).ok().filter(|address| matches!(address.scheme(), "http" | "https"));
    let address = address.ok_or("the address must be a URL that starts with https:// or http://")?;
    let header = |(name, value): &(String, String)| {
        let pair = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
        pair.ok_or_else(|| "a header holds a character that HTTP does not allow".to_owned())
    };
    let config = Config::with_uri(url)
        .custom_headers(server.headers.iter().map(header).collect::<Result<_, _>>()?)
        .max_sse_event_size(server.limits.script_bytes)
        .max_json_response_size(server.limits.script_bytes);

    // This fails only if the program has chosen a provider already, which then serves.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but the provider that has it takes minutes to build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut client = Client::builder().redirect(same_site_only());
    if matches!(address.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        client = client.no_proxy();
    }
    Ok((client.build().map_err(|error| format!("{error:?}"))?, config))
}

/// Servers send `/mcp` on to `/mcp/`. Any other site must not get the headers.
fn same_site_only() -> Policy {
    Policy::custom(|attempt| {
        let keeps_body = matches!(attempt.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
        let stays = attempt.previous().first().is_some_and(|first| first.origin() == attempt.url().origin());
        if keeps_body && stays && attempt.previous().len() <= MAX_REDIRECTS { attempt.follow() } else { attempt.stop() }
    })
}
