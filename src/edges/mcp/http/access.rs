//! Who may ask: the checks of `Host`, `Origin` and the bearer token.

use std::net::IpAddr;
use std::str::FromStr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::Options;
use super::endpoint::SESSION_ID;
use super::intake::Rejection;
use crate::wording::quoted;

/// A bearer token. Only its hash is kept, and hashes are compared in constant time.
#[derive(Clone, PartialEq, Eq)]
pub struct BearerToken(blake3::Hash);

impl FromStr for BearerToken {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("a token is one or more ASCII letters, digits or punctuation marks");
        }
        Ok(Self(blake3::hash(text.as_bytes())))
    }
}

/// A host's name or address, such as `capy.example.com`. With a port it stands for that port alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostName(Authority);

impl FromStr for HostName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = |name: &Authority| {
            let port = name.port().map(|port| format!(":{port}")).unwrap_or_default();
            text == format!("{}{port}", name.host()) && !name.host().is_empty() && !text.contains('*')
        };
        text.parse().ok().filter(is_plain).map(Self).ok_or("expected a name such as capy.example.com")
    }
}

impl HostName {
    fn covers(&self, other: &Self) -> bool {
        self.0.host().eq_ignore_ascii_case(other.0.host()) && (self.0.port().is_none() || self == other)
    }

    fn address(&self) -> Option<IpAddr> {
        self.0.host().trim_matches(['[', ']']).parse().ok()
    }
}

/// A site as a browser names it, such as `https://app.example.com`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    scheme: String,
    host: HostName,
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let expected = "expected a scheme and a host, such as https://app.example.com";
        let text = text.to_ascii_lowercase();
        let (scheme, host) = text.trim_end_matches('/').split_once("://").ok_or(expected)?;
        let implied_port = if scheme == "https" { ":443" } else { ":80" };
        let host = host.strip_suffix(implied_port).unwrap_or(host).parse().map_err(|_| expected)?;
        Ok(Self { scheme: scheme.to_owned(), host })
    }
}

pub(super) struct Access(Options);

impl Access {
    pub fn new(options: &Options) -> Self {
        Self(options.clone())
    }

    /// Lets the pages of the allowed origins read the replies.
    pub fn cors(&self) -> CorsLayer {
        let origins = self.0.origins.clone();
        let is_allowed = move |origin: &HeaderValue, _: &_| parse(origin).is_some_and(|site| origins.contains(&site));
        CorsLayer::new()
            .allow_origin(AllowOrigin::predicate(is_allowed))
            .allow_methods([Method::GET, Method::POST, Method::DELETE])
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers([SESSION_ID, WWW_AUTHENTICATE])
    }

    /// A name that is not the server's own may be one that a foreign page has pointed at it.
    fn knows_host(&self, host: &HostName) -> bool {
        host.0.host().eq_ignore_ascii_case("localhost")
            || host.address().is_some_and(|address| address.to_canonical().is_loopback() || !self.0.is_local())
            || self.0.hosts.iter().any(|allowed| allowed.covers(host))
    }

    fn admit(&self, request: &Request) -> Result<(), Rejection> {
        let headers = request.headers();
        let refuse = |name: HeaderName| {
            let values: Vec<_> = headers.get_all(&name).iter().filter_map(|value| value.to_str().ok()).collect();
            let value = quoted(&values.join(", "));
            Rejection::new(StatusCode::FORBIDDEN, format!("the {name} {value} is not allowed (--allow-{name})"))
        };
        let host = only(headers, HOST).filter(|host| self.knows_host(host)).ok_or_else(|| refuse(HOST))?;
        let knows_origin = |origin: Origin| origin.host == host || self.0.origins.contains(&origin);
        if headers.contains_key(ORIGIN) && !only(headers, ORIGIN).is_some_and(knows_origin) {
            return Err(refuse(ORIGIN));
        }
        Ok(())
    }
}

pub(super) async fn check_site(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    let mut response = match access.admit(&request) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

pub(super) async fn check_token(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    if access.0.token.is_none() || bearer(request.headers()) == access.0.token {
        return next.run(request).await;
    }
    let message = "send the server's token (CAPY_TOKEN) in the header `Authorization: Bearer TOKEN`";
    ([(WWW_AUTHENTICATE, "Bearer")], Rejection::new(StatusCode::UNAUTHORIZED, message)).into_response()
}

fn bearer(headers: &HeaderMap) -> Option<BearerToken> {
    let credentials: String = only(headers, AUTHORIZATION)?;
    let (scheme, token) = credentials.split_once(' ')?;
    token.parse().ok().filter(|_| scheme.eq_ignore_ascii_case("bearer"))
}

/// The value of a header that stands exactly once.
fn only<T: FromStr>(headers: &HeaderMap, name: HeaderName) -> Option<T> {
    let mut values = headers.get_all(name).iter();
    parse(values.next()?).filter(|_| values.next().is_none())
}

fn parse<T: FromStr>(value: &HeaderValue) -> Option<T> {
    value.to_str().ok()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_server_answers_to_any_address_but_only_to_its_own_names() {
        let access = Access(Options { address: ([0, 0, 0, 0], 0).into(), ..Options::default() });
        let knows = |host: &str| access.knows_host(&host.parse().unwrap());
        assert!(knows("192.0.2.7:8484") && knows("[2001:db8::1]") && knows("localhost"));
        assert!(!knows("other.test") && !knows("192.0.2.7.other.test"));
    }
}
