//! The ledger of used confirmations, in Redis.

use std::time::Duration;

use futures_util::future::BoxFuture;
use redis::{AsyncConnectionConfig, Client, Cmd, RedisResult};

use super::Replicas;
use super::replicas::{KEY_VARIABLE, REDIS_VARIABLE};
use crate::engine::Engine;
use crate::engine::seal::{Ledger, Seals};
use crate::{Error, Result};

const SHORTEST_KEY: usize = 32;
const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(super) struct RedisLedger(Client);

impl RedisLedger {
    /// Makes the engine sign with the replicas' key, and record in their ledger.
    pub(super) fn install(replicas: &Replicas, engine: &mut Engine) -> Result<Self> {
        let key = replicas.key.expose().trim();
        if key.len() < SHORTEST_KEY {
            return Err(Error::invalid_input(format!(
                "{KEY_VARIABLE} must be {SHORTEST_KEY} or more characters. `openssl rand -hex 32` makes a key."
            )));
        }
        super::prepare_tls();
        let ledger = Self(
            Client::open(replicas.redis_url.expose().trim()).map_err(|error| {
                Error::invalid_input(format!(
                    "{REDIS_VARIABLE} must be a URL such as redis://host:6379 ({error})."
                ))
            })?,
        );
        engine.seals = Seals::new(key.as_bytes(), Box::new(ledger.clone()));
        Ok(ledger)
    }

    pub(super) async fn ping(&self) -> Result<()> {
        let answer = self.send(&redis::cmd("PING")).await;
        answer.map(drop).map_err(|error| {
            Error::unavailable(format!("Cannot reach Redis at {REDIS_VARIABLE}: {error}."))
        })
    }

    /// Each command has a connection of its own. Confirmations come at the pace of people, and a
    /// kept connection may have died unnoticed, while a claim cannot safely be sent twice.
    async fn send(&self, command: &Cmd) -> RedisResult<Option<String>> {
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(TIMEOUT))
            .set_response_timeout(Some(TIMEOUT));
        let mut connection = self
            .0
            .get_multiplexed_async_connection_with_config(&config)
            .await?;
        command.query_async(&mut connection).await
    }
}

impl Ledger for RedisLedger {
    fn claim<'a>(&'a self, id: &'a str, keep: Duration) -> BoxFuture<'a, Result<bool>> {
        Box::pin(async move {
            let mut set = redis::cmd("SET");
            set.arg(format!("plaintool:spent:{id}"))
                .arg(1)
                .arg("NX")
                .arg("EX")
                .arg(keep.as_secs());
            self.send(&set).await.map(|answer| answer.is_some()).map_err(|error| {
                tracing::error!("cannot record a confirmation in Redis: {error}");
                Error::unavailable("Nothing was changed: the server cannot record confirmations at present. Try again later.")
            })
        })
    }
}
