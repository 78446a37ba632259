//! An [`Error`] among other error types.
//!
//! It cannot implement `std::error::Error`, because then `?` could not convert everything else
//! into it. So it travels in a [`Carrier`], and is found again in the chain of causes.

use std::{error::Error as StdError, fmt, iter::successors};

use super::Error;

/// The error that this one carries, or else an internal one with its whole chain as the detail.
pub(crate) fn to_error(error: &(dyn StdError + 'static)) -> Error {
    let chain = successors(Some(error), |error| (*error).source());
    match chain.clone().find_map(<dyn StdError>::downcast_ref) {
        Some(Cause(own)) => own.clone(),
        None => Error::internal(
            chain
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(": "),
        ),
    }
}

/// Shows the message. Wrappers such as anyhow's hide the type of what they hold, but not that of
/// its cause, so the error itself is one step down.
struct Carrier(Cause);

/// Shows the code.
#[derive(Debug)]
struct Cause(Error);

impl fmt::Display for Carrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0.0, f)
    }
}

/// What `main` prints.
impl fmt::Debug for Carrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0.0, f)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.error_code())
    }
}

impl StdError for Carrier {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&self.0)
    }
}

impl StdError for Cause {}

impl From<Error> for Box<dyn StdError> {
    fn from(error: Error) -> Self {
        Box::new(Carrier(Cause(error)))
    }
}

impl From<Error> for anyhow::Error {
    fn from(error: Error) -> Self {
        Self::new(Carrier(Cause(error)))
    }
}
