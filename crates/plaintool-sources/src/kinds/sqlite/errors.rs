//! Turns SQLite's errors into ones that a model can act on.

use plaintool::Error;
use rusqlite::{ErrorCode, ffi};

use super::memory;
use crate::sql::{self, Rejection};

pub(super) const LOCKED: &str = "DATABASE_LOCKED";
pub(super) const NEEDS_RECOVERY: &str = "NEEDS_RECOVERY";

/// How SQLite says that it lacks what an application adds to its own copy.
const MISSING_PARTS: [&str; 6] = [
    "no such collation sequence",
    "no such function",
    "no such module",
    "no such tokenizer",
    "unknown function",
    "unknown tokenizer",
];

/// SQLite's own words, without the copy of the statement that rusqlite adds.
pub(super) fn message(error: &rusqlite::Error) -> String {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        other => other.to_string(),
    }
}

fn failure(error: &rusqlite::Error) -> Option<&ffi::Error> {
    match error {
        rusqlite::Error::SqlInputError { error, .. } | rusqlite::Error::SqliteFailure(error, _) => {
            Some(error)
        }
        _ => None,
    }
}

fn code(error: &rusqlite::Error) -> Option<ErrorCode> {
    failure(error).map(|failure| failure.code)
}

fn extended_code(error: &rusqlite::Error) -> i32 {
    failure(error).map_or(ffi::SQLITE_OK, |failure| failure.extended_code.get())
}

pub(super) fn cannot_make_file(error: &rusqlite::Error) -> bool {
    code(error) == Some(ErrorCode::CannotOpen)
        || extended_code(error) == ffi::SQLITE_READONLY_DIRECTORY
}

/// The "name", with its quotes, that SQLite suspects of being meant as text.
pub(super) fn quoted_text(error: &Error) -> Option<&str> {
    let (_, rest) = error.message().split_once("no such column: ")?;
    Some(rest.split_once(" - should this be a string literal")?.0)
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
            Error::unavailable("Another program has the database locked. Try again shortly.").code(LOCKED)
        }
        _ if extended_code(&error) == ffi::SQLITE_READONLY_ROLLBACK => Error::unavailable(
            "A program died while it wrote to the database, and undoing that takes the right to write to the file \
             and its folder. Ask the user to open it once with that right, as with `sqlite3 FILE .tables`.",
        )
        .code(NEEDS_RECOVERY),
        _ if extended_code(&error) == ffi::SQLITE_READONLY_DIRECTORY => Error::forbidden(
            "The database's folder is read-only, so SQLite cannot make the journal or WAL files that it needs there.",
        )
        .code("READ_ONLY"),
        (Some(ErrorCode::OperationInterrupted), _) => sql::stopped(),
        (Some(ErrorCode::AuthorizationForStatementDenied), _) => sql::not_a_query(),
        (Some(ErrorCode::ReadOnly), _) => {
            Error::forbidden("The database file cannot be written to.").code("READ_ONLY")
        }
        (Some(ErrorCode::ConstraintViolation), _) => sql::violation(&message),
        (Some(ErrorCode::TooBig | ErrorCode::OutOfMemory), _) => Error::too_large(format!(
            "The statement needs more memory than the {} MiB that all running statements share. \
             Leave large values out, or work on fewer rows.",
            memory::CAP_MEBIBYTES
        )),
        (Some(ErrorCode::DiskFull), _) => Error::unavailable(
            "The disk that holds the database, or its temporary files, is full. Ask the user to free some space.",
        ),
        (Some(ErrorCode::SystemIoFailure), _) => Error::unavailable(format!(
            "The database's files cannot be read or written ({message}). The disk may be full, over its quota or failing."
        )),
        (Some(ErrorCode::DatabaseCorrupt), _) => {
            Error::unavailable(format!("The database file is damaged ({message})."))
        }
        (Some(ErrorCode::NotADatabase), _) => {
            Error::unavailable("The file is not a database, or it is an encrypted one.")
        }
        (Some(ErrorCode::CannotOpen), _) => {
            tracing::warn!("{message}");
            Error::unavailable(
                "The database file is missing or unreadable, or its folder is read-only and lacks the -shm file \
                 that goes with a -wal file.",
            )
        }
        _ if MISSING_PARTS.iter().any(|part| message.contains(part)) => sql::rejected(&format!(
            "{message}. SQLite does not have it built in. If the database's own tables, views or triggers use it, \
             it comes from the application that made them, and only what does not need it works here."
        )),
        // Mistakes in SQL come as the generic SQLITE_ERROR.
        (Some(ErrorCode::Unknown | ErrorCode::TypeMismatch), _) => sql::rejected(&message),
        _ => Error::internal(message),
    }
}

/// A commit that fails has changed nothing, unless the disk failed after the last write.
pub(super) fn of_commit(error: rusqlite::Error) -> Error {
    if code(&error) == Some(ErrorCode::SystemIoFailure)
        && extended_code(&error) != ffi::SQLITE_IOERR_WRITE
    {
        return sql::outcome_unknown("The database's disk failed");
    }
    sql::unchanged(convert(error))
}

pub(super) fn rejection(error: rusqlite::Error) -> Rejection {
    let offset = match &error {
        rusqlite::Error::SqlInputError { offset, .. } => usize::try_from(*offset).ok(),
        _ => None,
    };
    let error = convert(error);
    Rejection { error, offset }
}
