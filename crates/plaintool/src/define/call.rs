//! One call, as its body sees it.

use std::{
    any::Any,
    ops::{Deref, DerefMut},
    sync::Arc,
};

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Signature;
use crate::{
    Context, Error, Paging, Result, Stake,
    error::Signal,
    stake::{Consent, Stakes},
    state::Locks,
};

/// One call: its arguments, its context and the state that it declared.
pub struct Call {
    pub(crate) signature: Arc<Signature>,
    pub(crate) arguments: Value,
    pub(crate) context: Context,
    pub(crate) locks: Locks,
    pub(crate) consent: Consent,
    /// What it acts on, where its consent depends on that.
    pub(crate) subject: Option<Stake>,
}

impl Call {
    /// The arguments, repaired and validated, with the parameters' defaults filled in.
    pub fn arguments(&self) -> &Map<String, Value> {
        self.arguments
            .as_object()
            .expect("arguments were validated as an object")
    }

    /// One argument. One that was left out reads as null, so ask for an `Option`.
    pub fn arg<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.signature.decode(name, &self.arguments)
    }

    /// Which page is wanted, in a tool that is [`paged`](super::Builder::paged).
    pub fn paging(&self) -> Result<Paging> {
        let cursor = self
            .signature
            .query(&self.arguments)
            .bind(&self.arguments["cursor"]);
        Ok(Paging::new(self.arg("limit")?, Some(cursor)))
    }

    /// The caller's claims, as [`Builder::claims`](super::Builder::claims) declared them.
    pub fn claims<T: DeserializeOwned>(&self) -> Result<T> {
        let message = "This needs a signed-in caller, whose token has the claims that it reads.";
        T::deserialize(self.context.caller().claims())
            .map_err(|_| Error::forbidden(message).unchanged())
    }

    /// Progress, cancellation and the caller.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The state that [`Builder::state`](super::Builder::state) declared. It stays locked until this is dropped.
    pub fn state<T: Send + Sync + 'static>(
        &mut self,
    ) -> Result<impl Deref<Target = T> + Send + use<T>> {
        let context: &dyn Any = &self.context;
        self.locks
            .shared(context.is::<T>().then(|| self.context.clone()))
    }

    /// The state that [`Builder::state_in_turn`](super::Builder::state_in_turn) declared.
    pub fn state_in_turn<T: Send + 'static>(
        &mut self,
    ) -> Result<impl Deref<Target = T> + Send + use<T>> {
        self.locks.exclusive()
    }

    /// The state that [`Builder::state_mut`](super::Builder::state_mut) declared.
    pub fn state_mut<T: Send + 'static>(
        &mut self,
    ) -> Result<impl DerefMut<Target = T> + Send + use<T>> {
        self.locks.exclusive()
    }

    /// A look at state that the tool declared and has not taken yet, as [`Builder::loses`](super::Builder::loses) needs.
    pub fn peek<T: Sync + 'static>(&self) -> Result<&T> {
        let missing = || Error::internal("it looks at a state that it does not take");
        self.locks.peek().ok_or_else(missing)
    }

    /// Stops the call, unless the user has agreed to exactly the loss that `loss` names.
    ///
    /// A tool that [`checks_loss`](super::Builder::checks_loss) does this first, with `?`, on every
    /// call. It runs again from the start once the user has agreed, and stops again if the loss is
    /// then another. If `loss` cannot tell, its error ends the call, so nothing is destroyed unasked.
    pub fn confirm_loss(&self, loss: impl FnOnce() -> Result<Option<String>>) -> Result<()> {
        self.confirm_stake(loss)
    }

    /// [`Call::confirm_loss`], for a loss that its words alone do not tell from another.
    pub fn confirm_stake<L: Into<Stake>>(
        &self,
        loss: impl FnOnce() -> Result<Option<L>>,
    ) -> Result<()> {
        if matches!(self.consent, Consent::NotNeeded) {
            return Ok(());
        }
        let stakes = Stakes {
            subject: self.subject.clone(),
            loss: loss().map_err(Error::unchanged)?.map(Into::into),
        };
        if self.consent.covers(&stakes) {
            if let Some(gate) = self.context.task_gate() {
                gate.confirmed();
            }
            return Ok(());
        }
        self.context.wrote_nothing();
        Err(Error::not_confirmed("The user has not agreed to this yet.")
            .with_signal(Signal::AtStake(stakes)))
    }
}
