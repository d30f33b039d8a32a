//! The playground: its files, and the questions that its page asks.
//!
//! The page can do what a caller of the tools can, under the same limits, except write files.

mod assist;
mod shelf;
mod trial;

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::intake::{Intake, Rejection, Turn};
use crate::edges::mcp::Server;
use crate::edges::mcp::progress::Pulse;

const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";
/// Generated HTML is shown in a sandboxed frame within this page's, and inherits its policy: styles, but no network.
const PREVIEW_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; \
    img-src data:; font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

macro_rules! assets {
    ($($name:literal),*) => {
        &[("/", include_str!("assets/index.html")), $((concat!("/assets/", $name), include_str!(concat!("assets/", $name)))),*]
    };
}

#[rustfmt::skip]
const ASSETS: &[(&str, &str)] = assets![
    "api.js", "assistant.js", "dialogs.js", "dom.js", "drafts.js", "editor.js", "highlight.js", "icon.svg", "input.js",
    "main.js", "output.js", "preview.html", "preview.js", "reference.js", "session.js", "style.css", "tabs.js",
    "takeaway.js", "tree.js", "verdict.js", "viewer.js", "zip.js"
];

/// The same for every server, so they need no token.
pub(super) fn assets() -> Router {
    ASSETS.iter().fold(Router::new(), |routes, &(path, text)| {
        let kind = match path.rsplit('.').next() {
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/html; charset=utf-8",
        };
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
        .route("/api/open", post(|api: State<Api>, body| api.0.open(body)))
        .route("/api/run", post(|api: State<Api>, body| api.0.answer(body, trial::run)))
        .route("/api/import", post(|api: State<Api>, body| api.0.answer(body, trial::import)))
        .route("/api/suggest", post(|api: State<Api>, body| api.0.answer(body, assist::suggest)))
        .route("/api/explain", post(|api: State<Api>, body| api.0.answer(body, assist::explain)))
        .with_state(Api { server, intake })
}

#[derive(Clone)]
struct Api {
    server: Server,
    intake: Intake,
}

type PageReply = Result<Value, Rejection>;

impl Api {
    /// Answers on a worker. The page drops a request once the next keystroke has outdated it, which stops the work.
    async fn answer<Question: DeserializeOwned + Send + 'static>(
        self,
        body: Body,
        work: fn(&Server, Question, &Pulse) -> PageReply,
    ) -> Result<Json<Value>, Rejection> {
        let (question, _turn) = self.read(body).await?;
        let (server, pulse) = (self.server.clone(), Pulse::default());
        let stop = pulse.stop.clone();
        let answer = self.server.workers().run(&stop, move || work(&server, question, &pulse)).await;
        answer.map_err(internal)?.map(Json)
    }

    /// The page learns from this answer that the server is alive, so it does not wait behind the calls.
    async fn open(self, body: Body) -> Result<Json<Value>, Rejection> {
        let (visit, _turn) = self.read(body).await?;
        tokio::task::spawn_blocking(move || shelf::open(&self.server, visit)).await.map_err(internal)?.map(Json)
    }

    async fn read<Question: DeserializeOwned>(&self, body: Body) -> Result<(Question, Turn), Rejection> {
        let (bytes, turn) = self.intake.read(body).await?;
        let invalid = |error| Rejection::new(StatusCode::BAD_REQUEST, format!("invalid request: {error}"));
        Ok((serde_json::from_slice(&bytes).map_err(invalid)?, turn))
    }
}

fn internal(error: impl ToString) -> Rejection {
    Rejection::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string())
}
