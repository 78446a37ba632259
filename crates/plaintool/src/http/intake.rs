//! Reading a request's body within the limits of size, time and memory.

use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use http::StatusCode;
use http_body_util::BodyExt;
use tokio::sync::Semaphore;

use super::response::Refusal;
use crate::Options;

/// A body up to this size never waits for another.
const SMALL_BODY: usize = 64 << 10;
/// How many larger bodies are read at once.
const LARGE_BODIES: usize = 16;

pub(super) struct Intake {
    limit: usize,
    patience: Duration,
    large_bodies: Semaphore,
}

impl Intake {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            limit: options.request_cap(),
            patience: options.http.patience(),
            large_bodies: Semaphore::new(LARGE_BODIES),
        }
    }

    pub(super) async fn read(
        &self,
        body: impl http_body::Body<Data = Bytes>,
    ) -> Result<Bytes, Refusal> {
        tokio::time::timeout(self.patience, self.collect(body))
            .await
            .unwrap_or_else(|_| {
                let message = format!(
                    "The request's body did not arrive within {:?} (--idle-timeout).",
                    self.patience
                );
                Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, message))
            })
    }

    async fn collect(&self, body: impl http_body::Body<Data = Bytes>) -> Result<Bytes, Refusal> {
        if body.size_hint().lower() > self.limit as u64 {
            return Err(self.too_large());
        }
        let mut body = pin!(body);
        let (mut whole, mut turn) = (Vec::new(), None);
        let broken = || Refusal::new(StatusCode::BAD_REQUEST, "The request's body broke off.");
        while let Some(frame) = body.frame().await.map(|frame| frame.map_err(|_| broken())) {
            let Ok(piece) = frame?.into_data() else {
                continue;
            };
            let length = whole.len() + piece.len();
            if length > self.limit {
                return Err(self.too_large());
            }
            if whole.is_empty() && body.is_end_stream() {
                return Ok(piece);
            }
            if length > SMALL_BODY && turn.is_none() {
                turn = self.large_bodies.acquire().await.ok();
            }
            whole.extend_from_slice(&piece);
        }
        Ok(whole.into())
    }

    fn too_large(&self) -> Refusal {
        let message = format!(
            "The request is larger than {} bytes (--max-request-bytes).",
            self.limit
        );
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    }
}
