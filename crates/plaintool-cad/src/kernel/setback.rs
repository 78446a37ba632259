//! Why the worker did not do as it was asked, and how the caller is told.

use plaintool::Error;

use super::part::{Feature, Part};
use super::protocol::{Cause, Failure};

/// Why the worker did not do as it was asked.
pub(super) enum Setback {
    /// It said why, and its geometry is as it was.
    Refused(Failure),
    /// It is gone, and with it all geometry.
    Died,
    Other(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

pub(super) fn out_of_time() -> Error {
    Error::timeout(
        "The work was stopped before it was done. The document is as it was, and nothing is lost. Try \
         fewer edges or instances at a time, or ask the user for a longer `--timeout`.",
    )
}

impl Setback {
    /// The error for the caller. A failed feature of `part` is named, unless it is `new`.
    pub(super) fn explain(self, part: &Part, new: Option<&Feature>) -> Error {
        let failure = match self {
            Self::Other(error) => return error,
            Self::Refused(failure) => failure,
            Self::Died => Cause::Crash.because("its process ended"),
        };
        let Failure {
            cause,
            message,
            feature,
        } = failure;
        let message = match cause {
            Cause::Kernel => "The geometry kernel could not do that for this shape.".to_owned(),
            Cause::Crash => format!(
                "The geometry kernel stopped: {message}. Try slightly different sizes, or smaller steps."
            ),
            _ => message,
        };
        let message = match feature
            .filter(|id| new.is_none_or(|new| new.id != *id))
            .and_then(|id| part.name_of(id))
        {
            Some(name) => format!("{name} cannot be built. {message} Nothing was changed."),
            None if feature.is_some() || cause == Cause::Crash => {
                format!("{message} Nothing was changed.")
            }
            None => message,
        };
        match cause {
            Cause::Geometry | Cause::Kernel => {
                Error::invalid_input(message).code("INVALID_GEOMETRY")
            }
            Cause::Profile => Error::invalid_input(message).code("INVALID_PROFILE"),
            Cause::NoEffect => Error::invalid_input(message).code("NO_EFFECT"),
            Cause::Lost => Error::precondition(message).code("REFERENCE_LOST"),
            Cause::Empty => Error::precondition(message).code("NO_BODY"),
            Cause::Crash => Error::unavailable(message).code("KERNEL_STOPPED"),
        }
    }
}
