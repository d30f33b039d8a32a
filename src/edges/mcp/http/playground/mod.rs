//! The playground: its files, and the three questions that its page asks.
//!
//! The page can do what a caller of the tools can, under the same limits, except write files.

mod trial;

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::intake::{Intake, Refusal};
use crate::edges::catalog::{self, Entry};
use crate::edges::mcp::Server;
use crate::edges::mcp::progress::Pulse;
use crate::engine::ground::diagnostic::quoted;

const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";
/// Generated HTML is shown in a frame within this page's, and inherits its policy: styles, but no network.
const PREVIEW_POLICY: &str = "sandbox allow-scripts; default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; \
    img-src data:; font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

const HTML: &str = "text/html; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const ASSETS: [(&str, &str, &str); 12] = [
    ("/", HTML, include_str!("assets/index.html")),
    ("/assets/style.css", "text/css; charset=utf-8", include_str!("assets/style.css")),
    ("/assets/icon.svg", "image/svg+xml", include_str!("assets/icon.svg")),
    ("/assets/api.js", SCRIPT, include_str!("assets/api.js")),
    ("/assets/dom.js", SCRIPT, include_str!("assets/dom.js")),
    ("/assets/editor.js", SCRIPT, include_str!("assets/editor.js")),
    ("/assets/main.js", SCRIPT, include_str!("assets/main.js")),
    ("/assets/output.js", SCRIPT, include_str!("assets/output.js")),
    ("/assets/reference.js", SCRIPT, include_str!("assets/reference.js")),
    ("/assets/tabs.js", SCRIPT, include_str!("assets/tabs.js")),
    ("/assets/preview.html", HTML, include_str!("assets/preview.html")),
    ("/assets/preview.js", SCRIPT, include_str!("assets/preview.js")),
];

/// The same for every server, so they need no token.
pub(super) fn assets() -> Router {
    ASSETS.into_iter().fold(Router::new(), |routes, (path, kind, text)| {
        let policy = if path.ends_with("preview.html") { PREVIEW_POLICY } else { PAGE_POLICY };
        let headers = [
            (CONTENT_TYPE, kind),
            (CONTENT_SECURITY_POLICY, policy),
            (CACHE_CONTROL, "no-cache"),
            (REFERRER_POLICY, "same-origin"),
        ];
        routes.route(path, get((headers, text)))
    })
}

pub(super) fn api(server: Server, intake: Intake) -> Router {
    Router::new()
        .route("/api/libraries", post(|api: State<Api>, body| api.0.answer(body, libraries)))
        .route("/api/examples", post(|api: State<Api>, body| api.0.answer(body, examples)))
        .route("/api/run", post(|api: State<Api>, body| api.0.answer(body, trial::run)))
        .with_state(Api { server, intake })
}

#[derive(Clone)]
struct Api {
    server: Server,
    intake: Intake,
}

type Answer = Result<Value, Refusal>;

impl Api {
    /// Answers on a worker. The page drops a request once the next keystroke has outdated it, which stops the work.
    async fn answer<Question: DeserializeOwned + Send + 'static>(
        self,
        body: Body,
        work: fn(&Server, Question, &Pulse) -> Answer,
    ) -> Result<Json<Value>, Refusal> {
        let (bytes, _turn) = self.intake.read(body).await?;
        let question = serde_json::from_slice(&bytes)
            .map_err(|error| Refusal::new(StatusCode::BAD_REQUEST, format!("invalid request: {error}")))?;
        let (server, pulse) = (self.server.clone(), Pulse::default());
        let stop = pulse.stop.clone();
        let answer = self.server.workers().run(&stop, move || work(&server, question, &pulse)).await;
        answer.map_err(|error| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?.map(Json)
    }
}

#[derive(Deserialize)]
struct Nothing {}

fn libraries(server: &Server, _: Nothing, _: &Pulse) -> Answer {
    Ok(json!({"locked": is_locked(server), "names": server.library_names()}))
}

#[derive(Deserialize)]
struct Named {
    library: String,
}

/// A library's examples and, if it is bundled and may be edited, its text. An operator's own text is never given out.
fn examples(server: &Server, Named { library }: Named, _: &Pulse) -> Answer {
    let unknown = || Refusal::new(StatusCode::NOT_FOUND, format!("no library called {} is served", quoted(&library)));
    let entry = entry(server, &library).ok_or_else(unknown)?;
    let is_editable = entry.path.is_none() && !is_locked(server);
    let source = is_editable.then(|| entry.source(&server.config().limits).ok()).flatten();
    let examples = entry.named_examples().into_iter();
    let examples: Vec<_> = examples.map(|example| json!({"name": example.name, "script": example.script})).collect();
    Ok(json!({"examples": examples, "source": source.as_ref().map(|source| source.text())}))
}

fn entry(server: &Server, name: &str) -> Option<Entry> {
    if !is_locked(server) {
        return catalog::find(name);
    }
    let position = server.library_names().iter().position(|served| served == name)?;
    catalog::locate(server.config().libraries.get(position)?).ok()
}

fn is_locked(server: &Server) -> bool {
    !server.config().libraries.is_empty()
}
