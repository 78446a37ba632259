//! Turns SQLite's errors into ones that a model can act on.

use plaintool::Error;
use rusqlite::ErrorCode;

use crate::sql::{self, Rejection};

/// SQLite's own words, without the copy of the statement that rusqlite adds.
pub(super) fn message(error: &rusqlite::Error) -> String {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        other => other.to_string(),
    }
}

fn code(error: &rusqlite::Error) -> Option<ErrorCode> {
    match error {
        rusqlite::Error::SqlInputError { error, .. } | rusqlite::Error::SqliteFailure(error, _) => {
            Some(error.code)
        }
        _ => None,
    }
}

pub(super) fn is_busy(error: &rusqlite::Error) -> bool {
    matches!(
        code(error),
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked)
    )
}

pub(super) fn convert(error: rusqlite::Error) -> Error {
    let message = message(&error);
    match (code(&error), &error) {
        (_, rusqlite::Error::MultipleStatement) => sql::rejected("only one can run at a time"),
        (_, rusqlite::Error::Empty) => sql::rejected("it is empty"),
        _ if is_busy(&error) => {
            Error::unavailable("Another program has the database locked. Try again shortly.")
                .unchanged()
        }
        (Some(ErrorCode::OperationInterrupted), _) => sql::stopped(),
        (Some(ErrorCode::AuthorizationForStatementDenied), _) => sql::not_a_query(),
        (Some(ErrorCode::ReadOnly), _) => {
            Error::forbidden("The database file cannot be written to.").code("READ_ONLY")
        }
        (Some(ErrorCode::ConstraintViolation), _) => sql::violation(&message),
        (Some(ErrorCode::TooBig), _) => {
            Error::too_large("A value in the query is larger than 256 MiB. Leave that column out.")
        }
        (Some(ErrorCode::CannotOpen | ErrorCode::NotADatabase), _) => {
            tracing::warn!("{message}");
            Error::unavailable("The database file is missing or unreadable. Try again later.")
        }
        // Mistakes in SQL come as the generic SQLITE_ERROR.
        (Some(ErrorCode::Unknown | ErrorCode::TypeMismatch), _) => sql::rejected(&message),
        _ => Error::internal(message),
    }
}

pub(super) fn rejection(error: rusqlite::Error) -> Rejection {
    let offset = match &error {
        rusqlite::Error::SqlInputError { offset, .. } => usize::try_from(*offset).ok(),
        _ => None,
    };
    let error = convert(error);
    Rejection { error, offset }
}
