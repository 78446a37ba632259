//! The ledger of open confirmations, in Redis.
//!
//! A confirmation is a key, and spending it deletes the key. So whatever Redis loses, to a flush or
//! to eviction, can no longer be spent. Keys carry the ids of the Redis process and of its
//! history, since a restart from a snapshot, or a failover, can bring back one that was deleted.

use std::time::Duration;

use futures_util::future::BoxFuture;
use redis::{
    AsyncConnectionConfig, Client, ErrorKind, FromRedisValue, InfoDict, RedisError, RedisResult,
    aio::MultiplexedConnection,
};

use super::Replicas;
use crate::engine::seal::{Ledger, Seals};
use crate::options::replicas::{KEY_VARIABLE, REDIS_VARIABLE};
use crate::tasks::RedisMirror;
use crate::{Error, Result};

const SHORTEST_KEY: usize = 32;
const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(super) struct RedisLedger(Client);

impl RedisLedger {
    /// The replicas' ledger, and seals that sign with their key and record in it.
    pub(super) fn open(replicas: &Replicas) -> Result<(Self, Seals)> {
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
        Ok((ledger.clone(), Seals::new(key.as_bytes(), Box::new(ledger))))
    }

    /// Tries every command that confirmations need. A Redis that is down may come back, so only
    /// one that refuses is an error.
    pub(super) async fn check(&self) -> Result<()> {
        let trial = async {
            self.exchange::<()>("trial", |key| redis::Cmd::set_ex(key, 1, 60))
                .await?;
            self.exchange::<()>("trial", redis::Cmd::del).await
        };
        match trial.await {
            Err(error) if is_lasting(&error) => Err(Error::invalid_input(format!(
                "Redis at {REDIS_VARIABLE} cannot keep confirmations: {error}. Its user must be \
                 able to run INFO, and SETEX and DEL on the keys plaintool:*."
            ))),
            Err(error) => {
                tracing::warn!(
                    "Cannot reach Redis at {REDIS_VARIABLE}: {error}. Until it is back, writes \
                     that need a confirmation are refused."
                );
                Ok(())
            }
            Ok(()) => Ok(()),
        }
    }

    /// Where tasks are shared, in the same Redis.
    pub(super) fn task_mirror(&self) -> RedisMirror {
        RedisMirror::new(self.0.clone())
    }

    /// [`RedisLedger::check`], for the commands that tasks need.
    pub(super) async fn check_for_tasks(&self) -> Result<()> {
        match self.task_mirror().trial().await {
            Err(error) if is_lasting(&error) => Err(Error::invalid_input(format!(
                "Redis at {REDIS_VARIABLE} cannot keep tasks: {error}. Its user must also be able \
                 to run SET, MGET, HSETNX, HGETALL and EXPIRE on the keys plaintool:*."
            ))),
            _ => Ok(()),
        }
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
    async fn exchange<T: FromRedisValue>(
        &self,
        id: &str,
        command: impl FnOnce(String) -> redis::Cmd,
    ) -> RedisResult<T> {
        let mut connection = self.connect().await?;
        let info: InfoDict = redis::cmd("INFO").query_async(&mut connection).await?;
        let process: String = info.get("run_id").ok_or((
            ErrorKind::InvalidClientConfig,
            "its INFO has no run_id, by which a restart is noticed",
        ))?;
        let history: String = info.get("master_replid").unwrap_or_default();
        command(format!("plaintool:open:{process}:{history}:{id}"))
            .query_async(&mut connection)
            .await
    }

    async fn send<T: FromRedisValue>(
        &self,
        id: &str,
        command: impl FnOnce(String) -> redis::Cmd,
    ) -> Result<T> {
        self.exchange(id, command).await.map_err(|error| {
            tracing::error!("cannot record a confirmation in Redis: {error}");
            let cause = if is_lasting(&error) {
                "refuses it. Its operator finds the cause in the log."
            } else {
                "is down. Try again later."
            };
            Error::unavailable(format!(
                "Nothing was changed: the server cannot record confirmations, since its Redis {cause}"
            ))
        })
    }
}

/// Whether it takes a change of settings, and not time, to mend this.
fn is_lasting(error: &RedisError) -> bool {
    matches!(
        error.kind(),
        ErrorKind::AuthenticationFailed | ErrorKind::InvalidClientConfig
    ) || matches!(error.code(), Some("NOPERM" | "NOAUTH" | "WRONGPASS"))
        || error
            .detail()
            .is_some_and(|detail| detail.contains("unknown command"))
}

impl Ledger for RedisLedger {
    fn issue<'a>(&'a self, id: &'a str, keep: Duration) -> BoxFuture<'a, Result<()>> {
        Box::pin(self.send(id, move |key| redis::Cmd::set_ex(key, 1, keep.as_secs())))
    }

    fn claim<'a>(&'a self, id: &'a str, _: Duration) -> BoxFuture<'a, Result<bool>> {
        Box::pin(self.send(id, redis::Cmd::del))
    }
}
