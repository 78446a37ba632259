//! The mirror of tasks, in Redis. Every key has an expiry.
//!
//! | `plaintool:task:ID:…` | Holds |
//! |---|---|
//! | `live` | The record of a running task |
//! | `end` | The record that stands once `live` is gone |
//! | `inbox` | A hash of responses, and a cancellation |
//! | `collected` | That its caller has seen the end |

use std::{
    collections::HashMap,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use parking_lot::Mutex;
use redis::{
    AsyncConnectionConfig, Client, FromRedisValue, Pipeline, RedisResult,
    aio::MultiplexedConnection, pipe,
};

use super::{
    mirror::{Inbox, Mirror, Reply},
    record::{KEEP, Record},
};
use crate::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(3);

pub(crate) struct RedisMirror {
    client: Client,
    connection: Mutex<Option<MultiplexedConnection>>,
    /// So that an outage is logged once, and not by every task twice a second.
    is_failing: AtomicBool,
}

fn key(id: &str, part: &str) -> String {
    format!("plaintool:task:{id}:{part}")
}

impl RedisMirror {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            connection: Mutex::new(None),
            is_failing: AtomicBool::new(false),
        }
    }

    /// Tries every command that tasks need.
    pub async fn trial(&self) -> RedisResult<()> {
        let text = key("trial", "live");
        let hash = key("trial", "inbox");
        let mut commands = pipe();
        commands.set_ex(&text, 1, 60).cmd("MGET").arg(&text);
        commands.cmd("SET").arg(&text).arg(&["1", "XX", "EX", "60"]);
        commands.hset_nx(&hash, 1, 1).expire(&hash, 60);
        commands.hgetall(&hash).del(&[text, hash]);
        // One at a time, since the error of a pipeline has no code.
        let mut connection = self.connect().await?;
        for command in commands.cmd_iter() {
            command.exec_async(&mut connection).await?;
        }
        Ok(())
    }

    async fn connect(&self) -> RedisResult<MultiplexedConnection> {
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(TIMEOUT))
            .set_response_timeout(Some(TIMEOUT));
        self.client
            .get_multiplexed_async_connection_with_config(&config)
            .await
    }

    async fn exchange<T: FromRedisValue>(&self, commands: &Pipeline) -> RedisResult<T> {
        let kept = self.connection.lock().clone();
        // A kept connection may have died unnoticed.
        if let Some(mut connection) = kept
            && let Ok(reply) = commands.query_async(&mut connection).await
        {
            return Ok(reply);
        }
        *self.connection.lock() = None;
        let mut connection = self.connect().await?;
        let reply = commands.query_async(&mut connection).await?;
        *self.connection.lock() = Some(connection);
        Ok(reply)
    }

    async fn send<T: FromRedisValue>(&self, commands: &Pipeline) -> Result<T> {
        let reply = self.exchange(commands).await;
        let was_failing = self.is_failing.swap(reply.is_err(), Ordering::Relaxed);
        reply.map_err(|error| {
            if !was_failing {
                tracing::error!("cannot keep tasks in Redis: {error}");
            }
            Error::unavailable(if error.is_io_error() {
                "its Redis is down"
            } else {
                "its Redis refuses the request"
            })
        })
    }

    async fn run(&self, commands: &Pipeline) -> Result<()> {
        self.send::<redis::Value>(commands).await.map(drop)
    }
}

impl Mirror for RedisMirror {
    fn create<'a>(
        &'a self,
        record: &'a Record,
        lost: &'a Record,
        lease: Duration,
    ) -> Reply<'a, ()> {
        Box::pin(async move {
            let id = &record.view.task_id;
            let mut commands = pipe();
            commands.set_ex(
                key(id, "live"),
                serde_json::to_string(record)?,
                lease.as_secs(),
            );
            commands.set_ex(
                key(id, "end"),
                serde_json::to_string(lost)?,
                lost.view.ttl_ms / 1000,
            );
            self.run(&commands).await
        })
    }

    fn renew<'a>(&'a self, record: &'a Record, lease: Duration) -> Reply<'a, Option<Inbox>> {
        Box::pin(async move {
            let id = &record.view.task_id;
            let mut commands = pipe();
            commands.cmd("SET").arg(key(id, "live"));
            commands.arg(serde_json::to_string(record)?);
            commands.arg(&["XX", "EX"]).arg(lease.as_secs());
            commands.hgetall(key(id, "inbox"));
            let (renewed, entries): (Option<String>, HashMap<String, String>) =
                self.send(&commands).await?;
            let mut inbox = Inbox::new();
            for (name, json) in entries {
                inbox.insert(name, json.parse()?);
            }
            Ok(renewed.map(|_| inbox))
        })
    }

    fn end<'a>(&'a self, record: &'a Record) -> Reply<'a, ()> {
        Box::pin(async move {
            let id = &record.view.task_id;
            let json = serde_json::to_string(record)?;
            // One after the other, so that a refused result does not uncover the stored failure.
            self.run(pipe().set_ex(key(id, "end"), json, KEEP.as_secs()))
                .await?;
            self.run(pipe().del(&[key(id, "live"), key(id, "inbox")]))
                .await
        })
    }

    fn get<'a>(&'a self, id: &'a str) -> Reply<'a, Option<Record>> {
        Box::pin(async move {
            let keys = [key(id, "live"), key(id, "end")];
            let (records,): (Vec<Option<String>>,) =
                self.send(pipe().cmd("MGET").arg(&keys)).await?;
            let first = records.into_iter().flatten().next();
            Ok(first.map(|json| serde_json::from_str(&json)).transpose()?)
        })
    }

    fn post<'a>(&'a self, id: &'a str, entries: &'a Inbox, keep: Duration) -> Reply<'a, ()> {
        Box::pin(async move {
            let inbox = key(id, "inbox");
            let mut commands = pipe();
            for (name, value) in entries {
                commands.hset_nx(&inbox, name, value.to_string());
            }
            self.run(commands.expire(&inbox, keep.as_secs().cast_signed()))
                .await
        })
    }

    fn mark_collected<'a>(&'a self, id: &'a str) -> Reply<'a, ()> {
        Box::pin(async move {
            self.run(pipe().set_ex(key(id, "collected"), 1, KEEP.as_secs()))
                .await
        })
    }

    fn are_collected<'a>(&'a self, ids: &'a [&'a str]) -> Reply<'a, Vec<bool>> {
        Box::pin(async move {
            let keys = Vec::from_iter(ids.iter().map(|id| key(id, "collected")));
            let (marks,): (Vec<Option<String>>,) = self.send(pipe().cmd("MGET").arg(keys)).await?;
            Ok(marks.iter().map(Option::is_some).collect())
        })
    }

    fn forget<'a>(&'a self, id: &'a str) -> Reply<'a, ()> {
        let keys = ["live", "end", "inbox", "collected"].map(|part| key(id, part));
        Box::pin(async move { self.run(pipe().del(&keys)).await })
    }
}
