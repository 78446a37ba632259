//! What a tool's `loses` function gives: at once, or in time.

use futures_util::future::BoxFuture;
use tokio::{runtime::Handle, time::timeout_at};

use super::returned::Failure;
use crate::{Call, Context, Error, Result, Stake, stake::Consent};

/// Whether [`Call::confirm_stake`] will look at the loss.
pub fn needs_loss(call: &Call) -> bool {
    !matches!(call.consent, Consent::NotNeeded)
}

/// What a `loses` function may return. `Kind` only keeps the implementations apart.
#[diagnostic::on_unimplemented(
    message = "[signature] a `loses` function cannot return `{Self}`",
    note = "return `Result<Option<String>>`, with `None` when nothing would be lost"
)]
pub trait Loss<'a, Kind> {
    /// Lets go of an error that is not `Send`, before anything is awaited.
    fn finding(self, context: &'a Context) -> Finding<'a>;
}

/// The `Kind` of a result.
pub struct Now<const SEND: bool>;

/// The `Kind` of a future.
pub struct Later<const SEND: bool>;

/// The loss, or the work that finds it.
pub enum Finding<'a> {
    /// From a plain function.
    Found(Result<Option<Stake>>),
    /// From an async one.
    Pending(BoxFuture<'a, Result<Option<Stake>>>),
}

#[diagnostic::do_not_recommend]
impl<'a, L: Into<Stake>, E: Failure<SEND>, const SEND: bool> Loss<'a, Now<SEND>>
    for Result<Option<L>, E>
{
    fn finding(self, context: &'a Context) -> Finding<'a> {
        Finding::Found(converted(self, context))
    }
}

#[diagnostic::do_not_recommend]
impl<'a, F, L: Into<Stake>, E: Failure<SEND>, const SEND: bool> Loss<'a, Later<SEND>> for F
where
    F: Future<Output = Result<Option<L>, E>> + Send + 'a,
{
    fn finding(self, context: &'a Context) -> Finding<'a> {
        Finding::Pending(Box::pin(async move { converted(self.await, context) }))
    }
}

fn converted<const SEND: bool>(
    loss: Result<Option<impl Into<Stake>>, impl Failure<SEND>>,
    context: &Context,
) -> Result<Option<Stake>> {
    loss.map(|loss| loss.map(Into::into))
        .map_err(|error| error.into_error(context))
}

impl Finding<'_> {
    /// The loss, for an async tool.
    pub async fn wait(self) -> Result<Option<Stake>> {
        match self {
            Self::Found(loss) => loss,
            Self::Pending(loss) => loss.await,
        }
    }

    /// The loss, for a plain one. Nothing drops its body when the call is stopped, so this looks.
    pub fn block(self, context: &Context) -> Result<Option<Stake>> {
        let loss = match self {
            Self::Found(loss) => return loss,
            Self::Pending(loss) => loss,
        };
        Handle::current().block_on(async {
            tokio::select! {
                loss = loss => loss,
                _ = timeout_at(context.deadline().into(), context.cancelled()) => Err(Error::timeout(
                    "The call was stopped before it found what it would destroy. Nothing was changed.",
                )),
            }
        })
    }
}
