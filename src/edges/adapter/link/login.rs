//! OAuth for a remote server: the login in a browser, and the file that keeps it.

use std::io::Write;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::time::Duration;

use axum::http::Uri;
use axum::routing::get;
use reqwest::Client;
use rmcp::transport::auth::StoredCredentials;
use rmcp::transport::{
    AuthClient, AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession, CredentialStore,
};
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::edges::adapter::server::Log;

/// How long the user has for the login page.
const PATIENCE: Duration = Duration::from_secs(300);
const FORMAT_VERSION: u32 = 1;

/// A client with the login that an earlier run has saved, if there is one.
pub(super) async fn saved(url: &str, client: Client) -> Result<Option<AuthClient<Client>>, String> {
    let mut manager = manager(url).await?;
    let is_saved = manager.initialize_from_store().await.map_err(words)?;
    Ok(is_saved.then(|| AuthClient::new(client, manager)))
}

/// Tells the user where to log in, and waits until the browser comes back to a port of ours.
pub(super) async fn ask_user(
    url: &str,
    challenge: &str,
    client: Client,
    log: Option<&Log>,
) -> Result<AuthClient<Client>, String> {
    let log = log.ok_or("the server wants a login in a browser")?.clone();
    let mut manager = manager(url).await?;
    let found = manager.resolve_metadata_from_challenge(Some(challenge)).await.map_err(words)?;
    if !found.source.is_discovered() {
        return Err("the server names no OAuth login; give it a token with --header".to_owned());
    }
    manager.set_metadata(found.metadata);

    let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(words)?;
    let origin = format!("http://{}", socket.local_addr().map_err(words)?);
    let request = AuthorizationRequest::new(format!("{origin}/callback")).with_client_name("Capy");
    let request = request.with_application_type("native").with_initial_scope_selection();
    let login = AuthorizationSession::new(manager, request).await.map_err(|(_, error)| words(error))?;

    let (visits, mut visited) = mpsc::channel(1);
    let page = move |visit: Uri| async move {
        let _ = visits.send(visit).await;
        "Capy has the answer. You can close this page.\n"
    };
    let routes = axum::Router::new().route("/callback", get(page));
    let _serving = AbortOnDropHandle::new(tokio::spawn(async { axum::serve(socket, routes).await }));
    let invitation = format!("To log in, open this page:\n{}\n", login.get_authorization_url());
    let _ = tokio::task::spawn_blocking(move || log(&invitation)).await;

    let visit = tokio::time::timeout(PATIENCE, visited.recv()).await.ok().flatten();
    let visit = visit.ok_or_else(|| format!("nobody did within {PATIENCE:?}"))?;
    login.handle_callback_url(&format!("{origin}{visit}")).await.map_err(words)?;
    Ok(AuthClient::new(client, login.auth_manager))
}

async fn manager(url: &str) -> Result<AuthorizationManager, String> {
    let state = std::env::var_os("XDG_STATE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let state = state.or_else(|| Some(std::env::home_dir()?.join(".local/state")));
    let folder = state.ok_or("there is no home folder to keep the login in")?.join("capy/logins");
    let mut manager = AuthorizationManager::new(url).await.map_err(words)?;
    let file = folder.join(format!("{:.32}.json", blake3::hash(url.as_bytes()).to_hex().as_str()));
    manager.set_credential_store(LoginFile { folder, file });
    Ok(manager)
}

fn words(error: impl ToString) -> String {
    error.to_string()
}

struct LoginFile {
    folder: PathBuf,
    file: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u32,
    credentials: StoredCredentials,
}

impl LoginFile {
    /// Only its owner can read a temporary file, and the login keeps that mode.
    fn write(&self, saved: &Saved) -> std::io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&serde_json::to_vec(saved)?)?;
        file.persist(&self.file)?;
        Ok(())
    }

    fn fault(&self, error: &std::io::Error) -> AuthError {
        AuthError::InternalError(format!("{}: {error}", self.file.display()))
    }
}

#[async_trait::async_trait]
impl CredentialStore for LoginFile {
    /// A file that cannot be read only costs a new login.
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        let saved = std::fs::read(&self.file).ok().and_then(|bytes| serde_json::from_slice::<Saved>(&bytes).ok());
        Ok(saved.filter(|saved| saved.version == FORMAT_VERSION).map(|saved| saved.credentials))
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        self.write(&Saved { version: FORMAT_VERSION, credentials }).map_err(|error| self.fault(&error))
    }

    async fn clear(&self) -> Result<(), AuthError> {
        match std::fs::remove_file(&self.file) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(self.fault(&error)),
            _ => Ok(()),
        }
    }
}
