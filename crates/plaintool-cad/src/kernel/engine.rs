//! Keeps a worker running, and its geometry in step with the server's feature trees.

use std::collections::HashMap;
use std::sync::Arc;

use plaintool::{Context, Error, Result};
use serde::de::DeserializeOwned;

use super::part::{Feature, Part};
use super::process::{Launch, Process, Silence};
use super::protocol::{Cause, DocumentKey, Failure, Greeting, Message, Outcome, Rebuilt, Request};
use super::setback::{Setback, out_of_time};
use crate::model::report::{Rebuild, Size};

/// Roughly how long the kernel takes to compile on two cores.
const COMPILE_SECONDS: u64 = 45;

/// What the worker has built of one document.
#[derive(Default)]
struct Built {
    features: Vec<Arc<Feature>>,
    size: Size,
    cost: Option<Rebuild>,
}

/// A rebuild that has been asked for: of which document, and to which features.
type Order = (DocumentKey, Vec<Arc<Feature>>);

struct Worker {
    process: Process,
    greeted: bool,
    built: HashMap<DocumentKey, Built>,
    /// A rebuild whose answer has not been read.
    pending: Option<Order>,
}

pub(super) struct Engine {
    launch: Launch,
    worker: Option<Worker>,
    /// Closed documents, which the worker is told of when it is next needed.
    closed: Vec<DocumentKey>,
}

impl Engine {
    /// Starts a worker without waiting for it. If that fails, the first call that needs one says so.
    pub(super) fn start(launch: Launch) -> Self {
        Self {
            worker: Worker::start(&launch).ok(),
            launch,
            closed: Vec::new(),
        }
    }

    pub(super) fn forget(&mut self, key: DocumentKey) {
        self.closed.push(key);
    }

    pub(super) fn last_rebuild(&self, key: DocumentKey) -> Option<Rebuild> {
        self.worker.as_ref()?.built.get(&key)?.cost
    }

    /// Makes sure that the worker has built a tree that is known to be good, and returns its size.
    ///
    /// If the call's time runs out, the worker carries on, so that a later call can finish a
    /// replay that no single call has time for.
    pub(super) fn restore(
        &mut self,
        context: &Context,
        key: DocumentKey,
        part: &Part,
    ) -> Result<Size, Setback> {
        self.retrying(|engine| engine.build(context, key, part, false))
    }

    /// Builds a changed tree, and returns its size. If time runs out, the worker is killed.
    pub(super) fn attempt(
        &mut self,
        context: &Context,
        key: DocumentKey,
        before: &Part,
        after: &Part,
    ) -> Result<Size, Setback> {
        self.retrying(|engine| {
            engine.build(context, key, before, false)?;
            engine.build(context, key, after, true)
        })
    }

    /// Asks about a tree that is known to be good. Returns the answer and its attachment.
    pub(super) fn ask<T: DeserializeOwned>(
        &mut self,
        context: &Context,
        key: DocumentKey,
        part: &Part,
        request: &Request,
    ) -> Result<(T, Vec<u8>), Setback> {
        self.ask_about(context, &[(key, part)], request)
    }

    /// Asks about several such trees. The request is addressed to the first.
    pub(super) fn ask_about<T: DeserializeOwned>(
        &mut self,
        context: &Context,
        parts: &[(DocumentKey, &Part)],
        request: &Request,
    ) -> Result<(T, Vec<u8>), Setback> {
        self.retrying(|engine| {
            for (key, part) in parts {
                engine.build(context, *key, part, false)?;
            }
            engine.exchange(context, parts.first().map_or(0, |(key, _)| *key), request)
        })
    }

    /// A worker may have been killed from outside at any time, so a death is given a second try.
    fn retrying<T>(&mut self, job: impl Fn(&mut Self) -> Result<T, Setback>) -> Result<T, Setback> {
        match job(self) {
            Err(Setback::Died) => job(self),
            result => result,
        }
    }

    fn build(
        &mut self,
        context: &Context,
        key: DocumentKey,
        part: &Part,
        untried: bool,
    ) -> Result<Size, Setback> {
        self.settle(context)?;
        let worker = self.worker.as_mut().ok_or(Setback::Died)?;
        let built = worker.built.entry(key).or_default();
        let keep = built
            .features
            .iter()
            .zip(&part.features)
            .take_while(|(a, b)| a.builds_like(b))
            .count();
        if keep == built.features.len() && keep == part.features.len() {
            return Ok(built.size);
        }
        worker.pending = Some((key, part.features.clone()));
        self.send(
            key,
            &Request::Rebuild {
                keep,
                features: part.features[keep..].to_vec(),
            },
        )?;
        self.finish_rebuild(context, untried)
    }

    fn finish_rebuild(&mut self, context: &Context, kill_if_late: bool) -> Result<Size, Setback> {
        let answer = self.receive::<Rebuilt>(context, "Rebuilding the model", kill_if_late);
        let answered = matches!(answer, Ok(_) | Err(Setback::Refused(_)));
        let worker = self.worker.as_mut();
        let order = worker
            .and_then(|worker| Some((worker.pending.take_if(|_| answered)?, &mut worker.built)));
        let (Rebuilt { size, cost }, _) = answer?;
        if let Some(((key, features), built)) = order {
            built.insert(
                key,
                Built {
                    features,
                    size,
                    cost: Some(cost),
                },
            );
        }
        Ok(size)
    }

    /// Leaves a worker that is loaded and idle.
    fn settle(&mut self, context: &Context) -> Result<(), Setback> {
        while !self.worker.as_ref().is_some_and(|worker| worker.greeted) {
            self.greet(context)?;
        }
        if self
            .worker
            .as_ref()
            .is_some_and(|worker| worker.pending.is_some())
        {
            match self.finish_rebuild(context, false) {
                // It was another call's order. If it matters to this one, it will be given again.
                Ok(_) | Err(Setback::Refused(_)) if self.worker.is_some() => {}
                result => return result.map(drop),
            }
        }
        while let Some(key) = self.closed.pop() {
            if self
                .worker
                .as_mut()
                .is_some_and(|worker| worker.built.remove(&key).is_some())
            {
                self.exchange::<()>(context, key, &Request::Forget)?;
            }
        }
        Ok(())
    }

    fn greet(&mut self, context: &Context) -> Result<(), Setback> {
        let worker = self
            .worker
            .take()
            .map_or_else(|| Worker::start(&self.launch), Ok)?;
        let activity = "Compiling the geometry kernel, which happens only once";
        let greeting = match worker.process.receive(context, activity) {
            Ok(message) => {
                serde_json::from_slice::<Outcome<Greeting>>(&message.json).map_err(Error::from)?
            }
            Err(Silence::Died) => return Err(Setback::Died),
            Err(Silence::OutOfTime) => {
                let wait = COMPILE_SECONDS
                    .saturating_sub(worker.process.started.elapsed().as_secs())
                    .max(15);
                self.worker = Some(worker);
                let message = format!(
                    "The geometry kernel is still being compiled, which happens only on the first start. \
                     Nothing was changed. Repeat the call in about {wait} seconds. The compile goes on \
                     if the server exits; should this message keep coming, have the user run \
                     `plaintool-cad prepare` once."
                );
                return Err(Error::unavailable(message).code("KERNEL_COMPILING").into());
            }
        };
        match greeting {
            Ok(Greeting::Ready) => {
                self.worker = Some(Worker {
                    greeted: true,
                    ..worker
                })
            }
            Ok(Greeting::Compiling) => {
                // Only a call reads this, so a server that just lists its tools leaves nothing
                // running. If no standby starts, the worker compiles all the same.
                let _ = self.launch.start_standby();
                self.worker = Some(worker);
            }
            Ok(Greeting::Compiled) => {}
            Err(Failure { message, .. }) => {
                let message = format!(
                    "The geometry kernel could not be prepared: {message}. Ask the user to run \
                     `plaintool-cad prepare`, with `--cache` naming a writable folder if need be."
                );
                return Err(Error::unavailable(message)
                    .code("KERNEL_UNAVAILABLE")
                    .into());
            }
        }
        Ok(())
    }

    fn exchange<T: DeserializeOwned>(
        &mut self,
        context: &Context,
        key: DocumentKey,
        request: &Request,
    ) -> Result<(T, Vec<u8>), Setback> {
        self.send(key, request)?;
        self.receive(context, "Working on the model", true)
    }

    fn send(&mut self, key: DocumentKey, request: &Request) -> Result<(), Setback> {
        self.worker
            .take_if(|worker| worker.process.send(&Message::new(&(key, request))).is_err());
        self.worker.as_ref().map(drop).ok_or(Setback::Died)
    }

    fn receive<T: DeserializeOwned>(
        &mut self,
        context: &Context,
        activity: &str,
        kill_if_late: bool,
    ) -> Result<(T, Vec<u8>), Setback> {
        let worker = self.worker.take().ok_or(Setback::Died)?;
        let message = match worker.process.receive(context, activity) {
            Ok(message) => message,
            Err(Silence::Died) => return Err(Setback::Died),
            Err(Silence::OutOfTime) if kill_if_late => return Err(out_of_time().into()),
            Err(Silence::OutOfTime) => {
                self.worker = Some(worker);
                let message = "The model is still being rebuilt from its features. Nothing was changed or lost. Repeat the call.";
                return Err(Error::unavailable(message).code("REBUILDING").into());
            }
        };
        let outcome: Outcome<T> = serde_json::from_slice(&message.json).map_err(Error::from)?;
        if !outcome
            .as_ref()
            .is_err_and(|failure| failure.cause == Cause::Crash)
        {
            self.worker = Some(worker);
        }
        Ok((outcome.map_err(Setback::Refused)?, message.attachment))
    }
}

impl Worker {
    fn start(launch: &Launch) -> Result<Self> {
        let process = Process::start(launch).map_err(|error| {
            Error::unavailable(format!(
                "The geometry kernel's process could not be started: {}.",
                error.kind()
            ))
            .code("KERNEL_UNAVAILABLE")
        })?;
        Ok(Self {
            process,
            greeted: false,
            built: HashMap::new(),
            pending: None,
        })
    }
}
