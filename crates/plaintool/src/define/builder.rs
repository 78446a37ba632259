//! What the builders of tools, resources and prompts have in common.

use std::{any::TypeId, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use plaintool_standard::{Fault, Place, rules::signature, title_from_name};
use serde::de::DeserializeOwned;

use super::{Call, Param, Signature};
use crate::{
    Caller, Context, Result,
    access::Rule,
    state::{Access, Need, States},
};

/// Builds a [`Tool`](super::Tool), a [`Resource`](super::Resource) or a [`Prompt`](super::Prompt).
#[must_use]
pub struct Builder<Spec> {
    name: String,
    description: String,
    title: Option<String>,
    pub(super) params: Vec<Param>,
    needs: Vec<Need>,
    timeout: Option<Duration>,
    reports_progress: bool,
    rule: Rule,
    pub(super) spec: Spec,
}

/// A named, described function that a client can run, with a result of type `O`.
#[derive(Clone)]
pub(crate) struct Routine<O> {
    pub name: String,
    pub title: String,
    pub description: String,
    pub signature: Arc<Signature>,
    pub needs: Vec<Need>,
    pub timeout: Option<Duration>,
    pub reports_progress: bool,
    pub rule: Rule,
    pub body: Body<O>,
}

#[derive(Clone)]
pub(crate) enum Body<O> {
    Async(Arc<dyn Fn(Call) -> BoxFuture<'static, Result<O>> + Send + Sync>),
    Blocking(Arc<dyn Fn(Call) -> Result<O> + Send + Sync>),
}

impl<O> Routine<O> {
    /// A fault for each state that it takes and cannot have.
    pub fn unmet(&self, states: &States) -> impl Iterator<Item = Fault> {
        let fault =
            |(message, help)| signature::RULE.fault(&self.name, Place::Attributes, message, help);
        states.unmet(&self.needs).into_iter().map(fault)
    }
}

impl<O: Send + 'static> Body<O> {
    /// The same body, with `step` before it, on its thread and under its locks.
    pub(crate) fn after(
        self,
        step: impl Fn(&mut Call) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        match self {
            Self::Async(body) => Self::Async(Arc::new(move |mut call| match step(&mut call) {
                Ok(()) => body(call),
                Err(error) => Box::pin(std::future::ready(Err(error))),
            })),
            Self::Blocking(body) => Self::Blocking(Arc::new(move |mut call| {
                step(&mut call)?;
                body(call)
            })),
        }
    }
}

impl<O> Body<O> {
    /// `finish` turns what the function returns into the result, within the byte cap that it is given.
    pub(super) fn asynchronous<T, F>(
        run: impl Fn(Call) -> F + Send + Sync + 'static,
        finish: impl Fn(T, usize) -> Result<O> + Copy + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        Self::Async(Arc::new(move |call| {
            let cap = call.context().max_result_bytes();
            let running = run(call);
            Box::pin(async move { finish(running.await?, cap) })
        }))
    }

    pub(super) fn blocking<T>(
        run: impl Fn(Call) -> Result<T> + Send + Sync + 'static,
        finish: impl Fn(T, usize) -> Result<O> + Send + Sync + 'static,
    ) -> Self {
        Self::Blocking(Arc::new(move |call| {
            let cap = call.context().max_result_bytes();
            finish(run(call)?, cap)
        }))
    }
}

impl<Spec> Builder<Spec> {
    pub(super) fn new(name: String, description: String, spec: Spec) -> Self {
        Self {
            name,
            description,
            title: None,
            params: Vec::new(),
            needs: Vec::new(),
            timeout: None,
            reports_progress: false,
            rule: Rule::default(),
            spec,
        }
    }

    /// The name that people see. It comes from the name unless it is set.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.title = Some(title.into());
        self
    }

    /// Adds a parameter.
    pub fn param(mut self, param: Param) -> Self {
        self.params.push(param);
        self
    }

    /// The scopes that a caller needs for it.
    pub fn scopes(mut self, scopes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.rule.scopes = scopes.into_iter().map(Into::into).collect();
        self
    }

    /// Keeps it from every caller for whom `test` is false. To them, it does not exist.
    ///
    /// `test` runs for every list and every call, so it must be quick and not block.
    pub fn allow(mut self, test: impl Fn(&Caller) -> bool + Send + Sync + 'static) -> Self {
        self.rule.tests.push(Arc::new(test));
        self
    }

    /// Declares that the body reads the caller's claims as a `T`, with [`Call::claims`]. It is kept
    /// from callers whose claims do not fit. The local user, who has none, still sees it.
    pub fn claims<T: DeserializeOwned>(mut self) -> Self {
        self.rule.claims.add::<T>();
        self.allow(|caller| {
            let unfit = T::deserialize(caller.claims()).err();
            if let Some(error) = &unfit {
                tracing::debug!("the claims of {:?} do not fit: {error}", caller.id());
            }
            unfit.is_none() || caller.is_local()
        })
    }

    /// Its own time limit, in place of the server's. The operator's `--timeout` overrides both.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.timeout = Some(limit);
        self
    }

    /// Declares that the body calls [`Context::progress`]. Without this, its progress may not be sent.
    pub fn reports_progress(mut self) -> Self {
        self.reports_progress = true;
        self
    }

    /// Declares that the body reads the server's state of this type, with [`Call::state`].
    pub fn state<T: Send + Sync + 'static>(self) -> Self {
        if TypeId::of::<T>() == TypeId::of::<Context>() {
            self.reports_progress()
        } else {
            self.need(Need::of::<T>(Access::Shared))
        }
    }

    /// Declares that the body reads state of a type that is not `Sync`, with
    /// [`Call::state_in_turn`]. Such calls run one at a time.
    pub fn state_in_turn<T: Send + 'static>(self) -> Self {
        self.need(Need::of::<T>(Access::InTurn))
    }

    /// Declares that the body changes the server's state of this type, with [`Call::state_mut`].
    pub fn state_mut<T: Send + 'static>(self) -> Self {
        self.need(Need::of::<T>(Access::Mutable))
    }

    fn need(mut self, need: Need) -> Self {
        self.needs.push(need);
        self
    }

    pub(super) fn finish<O>(self, body: Body<O>) -> (Routine<O>, Spec) {
        let routine = Routine {
            signature: Arc::new(Signature::new(&self.name, self.params)),
            title: self.title.unwrap_or_else(|| title_from_name(&self.name)),
            name: self.name,
            description: self.description,
            needs: self.needs,
            timeout: self.timeout,
            reports_progress: self.reports_progress,
            rule: self.rule,
            body,
        };
        (routine, self.spec)
    }
}
