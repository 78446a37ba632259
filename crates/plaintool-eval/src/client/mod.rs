//! Gets replies: from the cache where it can, and otherwise from the model.

mod cache;
mod context;
mod http;
mod retry;

use std::collections::HashMap;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use plaintool_schema::surrogates;

use crate::reply::{Ending, Reply};
use crate::{Model, ModelError};
use cache::Cache;
use context::Length;
use http::Transport;
use retry::Retrier;

/// Where replies come from and where they are kept.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Replies {
    /// Ask the model each time, and keep nothing.
    Live,
    /// Ask the model only for what this folder lacks, and add to it.
    Cached(PathBuf),
    /// Use this folder alone.
    Offline(PathBuf),
}

/// How a [`Client`] behaves.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ClientOptions {
    /// Where replies come from.
    pub replies: Replies,
    /// How many requests may be in flight.
    pub concurrency: usize,
    /// How often a failed request is tried again.
    pub retries: u32,
    /// The wait before the first retry, when the server names none. It doubles each time.
    pub first_backoff: Duration,
    /// How long one attempt may take.
    pub timeout: Duration,
}

impl Default for ClientOptions {
    fn default() -> Self {
        Self {
            replies: Replies::Live,
            concurrency: 4,
            retries: 4,
            first_backoff: Duration::from_millis(500),
            timeout: Duration::from_secs(300),
        }
    }
}

/// A connection to one model, shared by all the requests of a run.
pub struct Client {
    model: Model,
    concurrency: usize,
    cache: Option<Cache>,
    /// `None` when offline.
    transport: Option<Transport>,
    retrier: Retrier,
    /// Equal requests share one reply, so that chance cannot set two equal versions apart.
    asked: Mutex<HashMap<String, Arc<SharedReply>>>,
}

/// Filled in by the first thread that needs it, while any others wait.
type SharedReply = OnceLock<Result<Reply, String>>;

pub(crate) struct Answer {
    pub reply: Result<Reply, String>,
    /// Whether the reply was there already, and so cost nothing.
    pub cached: bool,
}

impl Client {
    /// Prepares to ask `model`. Nothing is sent yet.
    pub fn new(model: Model, options: ClientOptions) -> Result<Self, ModelError> {
        let connect = || Transport::new(&model, options.timeout);
        let (transport, cache) = match &options.replies {
            Replies::Live => (Some(connect()?), None),
            Replies::Cached(folder) => (Some(connect()?), Some(Cache::create(folder)?)),
            Replies::Offline(folder) => (None, Some(Cache::open(folder)?)),
        };
        Ok(Self {
            model,
            concurrency: options.concurrency,
            cache,
            transport,
            retrier: Retrier::new(options.retries, options.first_backoff),
            asked: Mutex::default(),
        })
    }

    /// The model that is asked.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Why the client stopped sending requests, if it did.
    pub fn stopped(&self) -> Option<&str> {
        self.retrier.stopped()
    }

    pub(crate) fn concurrency(&self) -> usize {
        self.concurrency
    }

    pub(crate) fn ask(&self, request: Vec<u8>) -> Answer {
        let key = sha256(&[self.model.endpoint().as_str().as_bytes(), b"\n", &request]);
        let slot = {
            let mut asked = self.asked.lock().expect("no thread panics with this lock");
            Arc::clone(asked.entry(key.clone()).or_default())
        };
        let mut cached = true;
        let reply = slot.get_or_init(|| {
            let length = Length::of(&request);
            let recalled = self
                .recall(&key)
                .filter(|reply| self.vet(reply, length).is_ok());
            recalled.map(Ok).unwrap_or_else(|| {
                cached = false;
                self.fetch(&key, request, length)
            })
        });
        Answer {
            cached: cached && reply.is_ok(),
            reply: reply.clone(),
        }
    }

    /// A damaged entry counts as absent, and is replaced.
    fn recall(&self, key: &str) -> Option<Reply> {
        let body = self.cache.as_ref()?.read(key)?;
        let body = serde_json::from_str(&surrogates::mend(&body)).ok()?;
        self.model.dialect().reply(&body)
    }

    /// Fails for a reply that shows no choice among the tools. It may not recur, so it is not kept.
    fn vet(&self, reply: &Reply, request: Length) -> Result<(), String> {
        match &reply.ending {
            Ending::Blocked(reason) => Err(format!("the provider ended the reply: {reason}")),
            // The providers themselves refuse a prompt that is too long.
            _ if self.model.is_hosted() => Ok(()),
            _ => request.check(reply.usage.input),
        }
    }

    fn fetch(&self, key: &str, request: Vec<u8>, length: Length) -> Result<Reply, String> {
        let Some(transport) = &self.transport else {
            return Err("no reply is cached for this request; run once without `--offline`".into());
        };
        let (reply, body) = (self.retrier).run(|| transport.post(&self.model, request.clone()))?;
        self.vet(&reply, length)?;
        if let Some(Err(cause)) = self.cache.as_ref().map(|cache| cache.write(key, &body)) {
            self.retrier.stop(cause);
        }
        Ok(reply)
    }
}

/// The SHA-256 of the parts laid end to end, in hexadecimal.
pub(crate) fn sha256(parts: &[&[u8]]) -> String {
    let mut context = ring::digest::Context::new(&ring::digest::SHA256);
    parts.iter().for_each(|part| context.update(part));
    let mut hex = String::new();
    for byte in context.finish().as_ref() {
        let _ = write!(hex, "{byte:02x}");
    }
    hex
}
