//! The ledger of open confirmations, in Redis.
//!
//! A confirmation is a key, and spending it deletes the key. So whatever Redis loses, to a flush or
//! to eviction, can no longer be spent. Keys carry the id of the Redis process, since a restart
//! from a snapshot, or a failover, can bring back one that was deleted.

use std::time::Duration;

use futures_util::future::BoxFuture;
use redis::{
    AsyncConnectionConfig, Client, ErrorKind, FromRedisValue, InfoDict, RedisResult,
    aio::MultiplexedConnection,
};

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
        let ping = async {
            redis::cmd("PING")
                .exec_async(&mut self.connect().await?)
                .await
        };
        let answer = ping.await;
        answer.map_err(|error| {
            Error::unavailable(format!("Cannot reach Redis at {REDIS_VARIABLE}: {error}."))
        })
    }

    /// Each command has a connection of its own. Confirmations come at the pace of people, and a
    /// kept connection may have died unnoticed, while a claim cannot safely be sent twice.
    async fn connect(&self) -> RedisResult<MultiplexedConnection> {
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(TIMEOUT))
            .set_response_timeout(Some(TIMEOUT));
        self.0
            .get_multiplexed_async_connection_with_config(&config)
            .await
    }

    /// Runs the command on the key of this confirmation.
    async fn send<T: FromRedisValue>(
        &self,
        id: &str,
        command: impl FnOnce(String) -> redis::Cmd,
    ) -> Result<T> {
        let exchange = async {
            let mut connection = self.connect().await?;
            let process = match redis::cmd("INFO")
                .arg("server")
                .query_async::<InfoDict>(&mut connection)
                .await
            {
                Ok(info) => info.get("run_id").unwrap_or_default(),
                // An ACL or a proxy may refuse `INFO`.
                Err(error) if matches!(error.kind(), ErrorKind::Server(_)) => String::new(),
                Err(error) => return Err(error),
            };
            command(format!("plaintool:open:{process}:{id}"))
                .query_async(&mut connection)
                .await
        };
        exchange.await.map_err(|error| {
            tracing::error!("cannot record a confirmation in Redis: {error}");
            Error::unavailable("Nothing was changed: the server cannot record confirmations at present. Try again later.")
        })
    }
}

impl Ledger for RedisLedger {
    fn issue<'a>(&'a self, id: &'a str, keep: Duration) -> BoxFuture<'a, Result<()>> {
        Box::pin(self.send(id, move |key| redis::Cmd::set_ex(key, 1, keep.as_secs())))
    }

    fn claim<'a>(&'a self, id: &'a str, _: Duration) -> BoxFuture<'a, Result<bool>> {
        Box::pin(self.send(id, redis::Cmd::del))
    }
}
