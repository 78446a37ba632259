//! Reading a request's body within the limits of size, time and memory.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::{Arc, Weak};
use std::time::Duration;

use bytes::Bytes;
use http::StatusCode;
use http_body_util::BodyExt;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use super::response::Refusal;
use crate::Options;

/// A body up to this size never waits for another.
const SMALL_BODY: usize = 64 << 10;
/// The bytes that larger bodies share. Each takes only what has arrived, so stalling holds little.
const SHARED_BYTES: usize = 128 << 20;
/// How many bodies may go on once those bytes are taken. A caller has one of these turns at most.
const TURNS: usize = 8;

pub(super) struct Intake {
    limit: usize,
    patience: Duration,
    shared_bytes: Semaphore,
    turns: Semaphore,
    /// Where each caller's bodies wait for that caller's turn.
    queues: Mutex<HashMap<Box<str>, Weak<Semaphore>>>,
}

impl Intake {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            limit: options.request_cap(),
            patience: options.http.patience(),
            shared_bytes: Semaphore::new(SHARED_BYTES),
            turns: Semaphore::new(TURNS),
            queues: Mutex::default(),
        }
    }

    pub(super) async fn read(
        &self,
        body: impl http_body::Body<Data = Bytes>,
        caller: &str,
    ) -> Result<Bytes, Refusal> {
        tokio::time::timeout(self.patience, self.collect(body, caller))
            .await
            .unwrap_or_else(|_| {
                let message = format!(
                    "The request's body did not arrive within {:?} (--idle-timeout).",
                    self.patience
                );
                Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, message))
            })
    }

    async fn collect(
        &self,
        body: impl http_body::Body<Data = Bytes>,
        caller: &str,
    ) -> Result<Bytes, Refusal> {
        if body.size_hint().lower() > self.limit as u64 {
            return Err(self.too_large());
        }
        let mut body = pin!(body);
        let mut whole = Vec::new();
        let mut share: Option<SemaphorePermit> = None;
        let mut turn = None;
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
                let bytes = u32::try_from(piece.len()).unwrap_or(u32::MAX);
                match (self.shared_bytes.try_acquire_many(bytes), &mut share) {
                    (Ok(more), Some(share)) => share.merge(more),
                    (Ok(first), None) => share = Some(first),
                    (Err(_), _) => turn = Box::pin(self.turn(caller)).await,
                }
            }
            whole.extend_from_slice(&piece);
        }
        Ok(whole.into())
    }

    async fn turn(&self, caller: &str) -> Option<(OwnedSemaphorePermit, SemaphorePermit<'_>)> {
        let own = self.queue(caller).acquire_owned().await.ok()?;
        Some((own, self.turns.acquire().await.ok()?))
    }

    fn queue(&self, caller: &str) -> Arc<Semaphore> {
        let mut queues = self.queues.lock();
        queues
            .get(caller)
            .and_then(Weak::upgrade)
            .unwrap_or_else(|| {
                queues.retain(|_, queue| queue.strong_count() > 0);
                let queue = Arc::new(Semaphore::new(1));
                queues.insert(caller.into(), Arc::downgrade(&queue));
                queue
            })
    }

    fn too_large(&self) -> Refusal {
        let message = format!(
            "The request is larger than {} bytes (--max-request-bytes).",
            self.limit
        );
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use futures_util::{FutureExt, StreamExt, stream};
    use http_body::Frame;
    use http_body_util::StreamBody;

    use super::*;

    #[tokio::test]
    async fn a_caller_who_holds_all_the_shared_bytes_keeps_nobody_else_waiting() {
        let mut intake = Intake::new(&Options::default());
        intake.shared_bytes = Semaphore::new(4 * SMALL_BODY);
        let pieces = || {
            let piece = |_| Ok::<_, Infallible>(Frame::data(Bytes::from(vec![0; SMALL_BODY])));
            stream::iter((0..3).map(piece))
        };
        let stall = |_| {
            let body = StreamBody::new(pieces().chain(stream::pending()));
            Box::pin(intake.read(body, "ada"))
        };
        let mut stalled: Vec<_> = (0..2 * TURNS).map(stall).collect();
        assert!(stalled.iter_mut().all(|read| read.now_or_never().is_none()));
        assert_eq!(intake.shared_bytes.available_permits(), 0);

        let read = intake.read(StreamBody::new(pieces()), "bob").now_or_never();
        assert_eq!(read.unwrap().unwrap().len(), 3 * SMALL_BODY);
    }
}
