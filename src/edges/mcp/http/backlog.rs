//! Bounds the memory of replies that wait for their readers. What does not fit waits in a temporary file, so a slow
//! reader neither loses its reply nor holds up another.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::sync::Arc;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::State;
use axum::http::header::CONTENT_LENGTH;
use axum::response::Response;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::spawn_blocking;

const MAX_HELD: usize = 32 << 20;
/// The limit on connections bounds pieces up to this size well enough.
const PIECE: usize = 64 << 10;

/// A permit for each byte that may be held.
#[derive(Clone)]
pub(super) struct Backlog(Arc<Semaphore>);

impl Default for Backlog {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(MAX_HELD)))
    }
}

pub(super) async fn bound(State(backlog): State<Backlog>, mut response: Response) -> Response {
    match response.body().size_hint().exact() {
        Some(length) if length <= PIECE as u64 => return response,
        Some(length) => drop(response.headers_mut().insert(CONTENT_LENGTH, length.into())),
        None => {}
    }
    response.map(|body| {
        let chunks = body.into_data_stream().map_err(io::Error::other);
        Body::from_stream(chunks.and_then(move |chunk| backlog.clone().hold(chunk)).try_flatten())
    })
}

impl Backlog {
    async fn hold(self, chunk: Bytes) -> io::Result<BoxStream<'static, io::Result<Bytes>>> {
        let counted = if chunk.len() <= PIECE { 0 } else { u32::try_from(chunk.len()).unwrap_or(u32::MAX) };
        if let Ok(permit) = self.0.try_acquire_many_owned(counted) {
            return Ok(stream::iter([Ok(Bytes::from_owner(HeldChunk { chunk, _permit: permit }))]).boxed());
        }
        let file = spawn_blocking(move || set_aside(&chunk)).await??;
        Ok(stream::try_unfold(file, async |file| spawn_blocking(move || next_piece(file)).await?).boxed())
    }
}

/// Gives its permits back when the last byte has been sent, or the connection has closed.
struct HeldChunk {
    chunk: Bytes,
    _permit: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for HeldChunk {
    fn as_ref(&self) -> &[u8] {
        &self.chunk
    }
}

/// The file has no name, and is gone once it is closed.
fn set_aside(chunk: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(chunk)?;
    file.rewind()?;
    Ok(file)
}

fn next_piece(file: File) -> io::Result<Option<(Bytes, File)>> {
    let mut piece = Vec::with_capacity(PIECE);
    (&file).take(PIECE as u64).read_to_end(&mut piece)?;
    Ok((!piece.is_empty()).then(|| (piece.into(), file)))
}
