//! An [`Error`] among other error types.
//!
//! It cannot implement `std::error::Error`, because then `?` could not convert everything else
//! into it. So it travels as a [`Carrier`], and is found again in the chain of causes. Any other
//! error stays inside the `Error` that `?` makes of it, until the server's [`Mappings`] have seen it.

use std::{any::Any, error::Error as StdError, fmt, iter::successors, ops::Deref, sync::Arc};

use super::{Details, Error};

type Boxed = Box<dyn StdError + Send + Sync>;

/// The error that an internal one was made from.
pub(super) enum Origin {
    /// In a box, it would hide the type of what it holds.
    Anyhow(anyhow::Error),
    Other(Boxed),
}

impl Origin {
    fn error(&self) -> &(dyn StdError + 'static) {
        match self {
            Self::Anyhow(error) => &**error,
            Self::Other(error) => &**error,
        }
    }
}

impl<E: Into<Boxed> + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        let mut held = Some(error);
        let anyhow = (&mut held as &mut dyn Any)
            .downcast_mut()
            .and_then(Option::<anyhow::Error>::take);
        let origin = match (anyhow, held) {
            (Some(error), _) => Origin::Anyhow(error),
            (None, Some(error)) => Origin::Other(error.into()),
            (None, None) => unreachable!("only an `anyhow::Error` is taken out"),
        };
        carried(origin.error()).unwrap_or_else(|| {
            let mut error = private(origin.error());
            error.0.0.origin = Some(Arc::new(origin));
            error
        })
    }
}

fn chain<'a>(
    error: &'a (dyn StdError + 'static),
) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    successors(Some(error), |error| (*error).source())
}

/// The [`Error`] among the causes of this one.
fn carried(error: &(dyn StdError + 'static)) -> Option<Error> {
    let details: &Details = chain(error).find_map(<dyn StdError>::downcast_ref)?;
    Some(Error(Box::new(Carrier(details.clone()))))
}

/// An internal error with the whole chain as its detail.
fn private(error: &(dyn StdError + 'static)) -> Error {
    let texts: Vec<String> = chain(error).map(ToString::to_string).collect();
    Error::internal(texts.join(": "))
}

/// Where a mapping looks for its type.
#[derive(Clone, Copy)]
enum Candidate<'a> {
    /// What was given to anyhow's `context` is in no chain of causes.
    Anyhow(&'a anyhow::Error),
    Cause(&'a (dyn StdError + 'static)),
}

type Mapping = dyn Fn(Candidate) -> Option<Error> + Send + Sync;

/// What a server's own error types say to the model.
#[derive(Clone, Default)]
pub(crate) struct Mappings(Vec<Arc<Mapping>>);

impl Mappings {
    pub fn add<E: StdError + Send + Sync + 'static>(
        &mut self,
        map: impl Fn(&E) -> Option<Error> + Send + Sync + 'static,
    ) {
        self.0.push(Arc::new(move |candidate| match candidate {
            Candidate::Anyhow(error) => map(error.downcast_ref()?),
            Candidate::Cause(error) => map(error.downcast_ref()?),
        }));
    }

    /// The error as it is mapped, with what has been declared of it since `?` made it.
    pub fn apply(&self, error: Error) -> Error {
        let details = &error.0.0;
        let Some(origin) = details.origin.as_deref() else {
            return error;
        };
        let context = match origin {
            Origin::Anyhow(whole) => self.try_each(Candidate::Anyhow(whole)),
            Origin::Other(_) => None,
        };
        let Some(mut mapped) = context.or_else(|| self.of_causes(origin.error())) else {
            return error;
        };
        mapped.0.0.unchanged |= details.unchanged;
        mapped.0.0.code = details.code.clone().or(mapped.0.0.code);
        mapped
    }

    /// Converts and maps an error that an [`Error`] cannot hold, since it is not `Send`.
    pub fn convert(&self, error: &(dyn StdError + 'static)) -> Error {
        carried(error)
            .or_else(|| self.of_causes(error))
            .unwrap_or_else(|| private(error))
    }

    fn of_causes(&self, error: &(dyn StdError + 'static)) -> Option<Error> {
        chain(error).find_map(|cause| self.try_each(Candidate::Cause(cause)))
    }

    fn try_each(&self, candidate: Candidate) -> Option<Error> {
        self.0.iter().find_map(|map| map(candidate))
    }
}

/// Shows the message. Some wrappers hide the type of what they hold, but not that of its cause, so
/// the error's details are one step down.
#[derive(Clone)]
pub(super) struct Carrier(pub Details);

impl fmt::Display for Carrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&Error(Box::new(self.clone())), f)
    }
}

/// What `main` prints.
impl fmt::Debug for Carrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&Error(Box::new(self.clone())), f)
    }
}

impl StdError for Carrier {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&self.0)
    }
}

/// Shows the code.
impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Error(Box::new(Carrier(self.clone()))).error_code())
    }
}

impl fmt::Debug for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl StdError for Details {}

/// Lets it be the source of another error, as with thiserror's `#[from]`.
impl Deref for Error {
    type Target = dyn StdError + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl From<Error> for Box<dyn StdError> {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<Error> for anyhow::Error {
    fn from(error: Error) -> Self {
        Self::new(*error.0)
    }
}
