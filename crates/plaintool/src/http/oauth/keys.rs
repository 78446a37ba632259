//! The issuer's public keys: cached, followed as they rotate, and kept while the issuer is down.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use jsonwebtoken::{DecodingKey, Header, jwk::Jwk};
use parking_lot::Mutex;

use super::issuer::Issuer;

/// Keys of this age are fetched again in the background.
const REFRESH_AFTER: Duration = Duration::from_secs(45);
/// Keys of this age are used only once the issuer has had its chance to withdraw them.
const STALE_AFTER: Duration = Duration::from_secs(60);
/// Keys of this age are no longer trusted, even while the issuer is down.
const DISTRUST_AFTER: Duration = Duration::from_secs(60 * 60);
/// Tokens cannot make the server ask the issuer more often than this.
pub(super) const PAUSE: Duration = Duration::from_secs(5);
/// How long into a fetch requests wait for it.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Keys {
    issuer: Issuer,
    fetched: Mutex<Option<(Arc<Vec<Jwk>>, Instant)>>,
    last_refresh: Mutex<Option<Refresh>>,
}

#[derive(Clone)]
struct Refresh {
    started: Instant,
    /// Whether it worked, and when it ended.
    outcome: Shared<BoxFuture<'static, (bool, Instant)>>,
}

/// Why there is no key for a token.
#[derive(Debug, PartialEq)]
pub(super) enum NoKey {
    NotPublished,
    /// The issuer cannot be asked whether it has one.
    IssuerDown,
}

/// How long a signature's check holds: until the keys change, or are due to be fetched again.
pub(super) struct Lease {
    keys: Weak<Vec<Jwk>>,
    until: Instant,
}

impl Lease {
    pub(super) fn holds(&self, now: Instant) -> bool {
        now < self.until && self.keys.strong_count() > 0
    }
}

impl Keys {
    pub(super) fn new(issuer: Issuer) -> Self {
        Self {
            issuer,
            fetched: Mutex::default(),
            last_refresh: Mutex::default(),
        }
    }

    /// The key that a token with this header must be signed with.
    pub(super) async fn find(
        self: &Arc<Self>,
        header: &Header,
    ) -> Result<(DecodingKey, Lease), NoKey> {
        if let Some(found) = self.cached(header, STALE_AFTER) {
            if !self.are_younger_than(REFRESH_AFTER) {
                self.refresh();
            }
            return Ok(found);
        }
        let missing = if self.try_to_refresh().await {
            NoKey::NotPublished
        } else {
            NoKey::IssuerDown
        };
        self.cached(header, DISTRUST_AFTER).ok_or(missing)
    }

    /// Whether any token could be checked now.
    pub(super) async fn are_usable(self: &Arc<Self>) -> bool {
        if !self.are_younger_than(STALE_AFTER) {
            self.refresh();
        }
        self.are_younger_than(DISTRUST_AFTER) || self.try_to_refresh().await
    }

    fn are_younger_than(&self, age: Duration) -> bool {
        let fetched = self.fetched.lock();
        fetched
            .as_ref()
            .is_some_and(|(_, time)| time.elapsed() < age)
    }

    fn cached(&self, header: &Header, oldest: Duration) -> Option<(DecodingKey, Lease)> {
        let (keys, time) = self.fetched.lock().clone()?;
        if time.elapsed() >= oldest {
            return None;
        }
        let key = keys
            .iter()
            .filter(|key| header.kid.is_none() || key.common.key_id == header.kid)
            .filter(|key| {
                key.common
                    .key_algorithm
                    .is_none_or(|algorithm| algorithm == header.alg.into())
            })
            .filter_map(|key| DecodingKey::from_jwk(key).ok())
            .find(|key| key.family() == header.alg.family())?;
        let lease = Lease {
            keys: Arc::downgrade(&keys),
            until: (time + REFRESH_AFTER).max(Instant::now() + PAUSE),
        };
        Some((key, lease))
    }

    /// Whether the issuer has just given its keys.
    async fn try_to_refresh(self: &Arc<Self>) -> bool {
        let Refresh { started, outcome } = self.refresh();
        let outcome = tokio::time::timeout_at((started + PATIENCE).into(), outcome).await;
        matches!(outcome, Ok((true, _)))
    }

    /// The fetch that is running or has just ended, or else a new one.
    fn refresh(self: &Arc<Self>) -> Refresh {
        let mut last = self.last_refresh.lock();
        last.take_if(|last| {
            let outcome = last.outcome.clone().now_or_never();
            outcome.is_some_and(|(_, ended)| ended.elapsed() >= PAUSE)
        });
        let start = || {
            let keys = Arc::clone(self);
            // In a task, so that a client that hangs up does not abandon everyone's refresh.
            let task = tokio::spawn(async move {
                let fetched = keys.fetch().await;
                let fetched = fetched.inspect_err(|fault| tracing::error!("{fault}"));
                (fetched.is_ok(), Instant::now())
            });
            let outcome = task.map(|ended| ended.unwrap_or((false, Instant::now())));
            Refresh {
                started: Instant::now(),
                outcome: outcome.boxed().shared(),
            }
        };
        last.get_or_insert_with(start).clone()
    }

    /// Replaces the keys with those that the issuer publishes, and says how many they are.
    pub(super) async fn fetch(&self) -> Result<usize, String> {
        let keys = self.issuer.keys().await?;
        let count = keys.len();
        match &mut *self.fetched.lock() {
            Some((known, time)) if **known == keys => *time = Instant::now(),
            fetched => *fetched = Some((Arc::new(keys), Instant::now())),
        }
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use axum::{Router, routing::get};
    use jsonwebtoken::Algorithm;
    use serde_json::{Value, json};

    use super::*;

    fn listing(id: &str) -> Value {
        json!({"keys": [{"kty": "RSA", "kid": id, "n": "AQAB", "e": "AQAB"}]})
    }

    /// Keys that fetched `old` this long ago, from an issuer that now answers thus, or hangs.
    async fn idle_for(age: Duration, answer: Option<Value>) -> Arc<Keys> {
        let answer = async move || match answer {
            Some(answer) => answer.to_string(),
            None => std::future::pending().await,
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let url: plaintool_http::Url = url.parse().unwrap();
        tokio::spawn(axum::serve(listener, Router::new().route("/", get(answer))).into_future());
        let keys = Keys::new(Issuer::new(url.to_string(), &url, Some(url.clone())));
        let old = serde_json::from_value(listing("old")["keys"].take()).unwrap();
        *keys.fetched.lock() = Some((Arc::new(old), Instant::now() - age));
        Arc::new(keys)
    }

    async fn find(keys: &Arc<Keys>, id: &str) -> Result<Lease, NoKey> {
        let mut header = Header::new(Algorithm::RS256);
        header.kid = Some(id.into());
        keys.find(&header).await.map(|(_, lease)| lease)
    }

    #[tokio::test]
    async fn a_key_that_was_withdrawn_while_the_server_was_idle_is_refused_at_once() {
        for answer in [listing("new"), json!({"keys": []})] {
            let keys = idle_for(STALE_AFTER, Some(answer)).await;
            assert_eq!(find(&keys, "old").await.err(), Some(NoKey::NotPublished));
        }
    }

    #[tokio::test]
    async fn a_check_stops_holding_when_the_keys_change() {
        let keys = idle_for(Duration::ZERO, Some(listing("new"))).await;
        let now = Instant::now();
        let lease = find(&keys, "old").await.unwrap();
        assert!(lease.holds(now));
        keys.fetch().await.unwrap();
        assert!(!lease.holds(now));
    }

    #[tokio::test]
    async fn keys_outlast_an_issuer_that_hangs_or_talks_nonsense_but_not_for_ever() {
        for answer in [None, Some(json!({"error": "maintenance"})), Some(json!([]))] {
            let keys = idle_for(STALE_AFTER, answer).await;
            assert!(find(&keys, "old").await.is_ok() && keys.are_usable().await);
            assert_eq!(find(&keys, "new").await.err(), Some(NoKey::IssuerDown));

            keys.fetched.lock().as_mut().unwrap().1 -= DISTRUST_AFTER;
            assert_eq!(find(&keys, "old").await.err(), Some(NoKey::IssuerDown));
            assert!(!keys.are_usable().await);
        }
    }
}
