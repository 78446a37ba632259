//! A support tracker, with one tool of each effect, kept in SQLite.
//!
//! The database is the file that `TICKETS_DB` names, or else `tickets.db` in the working directory.

use std::sync::{Mutex, MutexGuard, PoisonError};

use plaintool::prelude::*;
use rusqlite::{Connection, OptionalExtension, Row, ToSql, params};

/// A ticket's id is this and its row's number.
const ID_PREFIX: &str = "TICK-";

const COLUMNS: &str = "number, title, details, status, due";

struct Desk(Mutex<Connection>);

#[data]
struct Ticket {
    /// Tracker id, such as "TICK-1042".
    id: String,
    /// One-line summary of the problem.
    title: String,
    /// The longer account of the problem; empty until it is written.
    details: String,
    /// "open", "waiting" or "closed".
    status: String,
    /// The day on which it is due, such as "2027-01-31".
    due: String,
}

#[data]
#[derive(Clone, Copy)]
#[serde(rename_all = "lowercase")]
enum Status {
    /// Support has to act.
    Open,
    /// The customer has to act.
    Waiting,
    /// Nothing is left to do.
    Closed,
}

/// Open a new support ticket in the tracker.
///
/// Use it only when the user asks to open one. For an existing ticket, use
/// [`find_ticket`]. Changes: adds a ticket. Returns: the ticket, with its new `id`.
#[tool(adds, stable)]
fn create_ticket(
    desk: &mut Desk,
    /// One-line summary of the problem.
    #[arg(length = 1..=200)]
    title: String,
    /// Days until it is due.
    #[arg(default = 3, range = 1..=30)]
    due_in_days: u8,
) -> Result<Ticket> {
    let sql = format!(
        "INSERT INTO tickets (title, due) VALUES (?, date('now', ? || ' days')) RETURNING {COLUMNS}"
    );
    Ok(desk
        .database()
        .query_one(&sql, params![title, due_in_days], Ticket::from_row)?)
}

/// Look up one support ticket by its id.
///
/// Use it when the user names a ticket. Without an id, use [`list_tickets`].
/// Read-only. Returns: its `title`, `details`, `status` and `due` day.
#[tool(reads, stable)]
fn find_ticket(
    desk: &Desk,
    /// Tracker id, such as "TICK-1042".
    id: String,
) -> Result<Ticket> {
    desk.one(
        &format!("SELECT {COLUMNS} FROM tickets WHERE number = ?1"),
        &id,
        &[],
    )
}

/// List the tracker's support tickets, oldest first, a page at a time.
///
/// Use it to browse, or to find a ticket's id from words in its title. For a
/// known id, use [`find_ticket`]. Read-only. Returns: `items`, each with `id`,
/// `title` and `status`, and `next_cursor` if there are more.
#[tool(reads, stable)]
fn list_tickets(
    desk: &Desk,
    /// Only tickets with this status.
    status: Option<Status>,
    /// Only tickets with this text in their title.
    containing: Option<String>,
    #[arg(flatten)] paging: Paging,
) -> Result<Page<Ticket>> {
    let database = desk.database();
    let mut query = database.prepare_cached(&format!(
        "SELECT {COLUMNS} FROM tickets
         WHERE number > ?1 AND (?2 IS NULL OR status = ?2) AND (?3 IS NULL OR instr(lower(title), lower(?3)))
         ORDER BY number LIMIT ?4"
    ))?;
    let after: i64 = paging.after()?.unwrap_or(0);
    let filters = params![
        after,
        status.map(Status::name),
        containing,
        paging.sql_limit()
    ];
    let tickets = query
        .query_map(filters, Ticket::from_row)?
        .collect::<Result<Vec<_>, _>>()?;
    paging.page_by_key(tickets, |ticket| number(&ticket.id))
}

/// Mark a support ticket as open, waiting or closed.
///
/// Use it when work on a ticket moves on, and to close one that is solved. To
/// remove one that was opened by mistake, use [`delete_ticket`]. Changes: sets the
/// ticket's status. Returns: the ticket, with its new `status`.
#[tool(sets, stable)]
fn set_ticket_status(
    desk: &mut Desk,
    /// Tracker id, such as "TICK-1042".
    id: String,
    /// Where the ticket now stands.
    status: Status,
) -> Result<Ticket> {
    desk.one(
        &format!("UPDATE tickets SET status = ?2 WHERE number = ?1 RETURNING {COLUMNS}"),
        &id,
        &[&status.name()],
    )
}

/// Write the longer account of a support ticket's problem.
///
/// Use it when the user gives or corrects the details. To add to them, first use
/// [`find_ticket`] to read what is there. Changes: replaces the ticket's details; the
/// earlier text is lost. Returns: the ticket, with its new `details`.
#[tool(overwrites, stable)]
fn replace_ticket_details(
    desk: &mut Desk,
    /// Tracker id, such as "TICK-1042".
    id: String,
    /// The whole new text.
    #[arg(length = ..=1000)]
    details: String,
) -> Result<Ticket> {
    desk.one(
        &format!("UPDATE tickets SET details = ?2 WHERE number = ?1 RETURNING {COLUMNS}"),
        &id,
        &[&details],
    )
}

/// Remove a support ticket from the tracker for good.
///
/// Use it only for a ticket that was opened by mistake. For one that is solved, use
/// [`set_ticket_status`]. Changes: deletes the ticket, which cannot be undone.
/// Returns: the ticket as it was, with its `id` and `title`.
#[tool(discards, stable)]
fn delete_ticket(
    desk: &mut Desk,
    /// Tracker id, such as "TICK-1042".
    id: String,
) -> Result<Ticket> {
    desk.one(
        &format!("DELETE FROM tickets WHERE number = ?1 RETURNING {COLUMNS}"),
        &id,
        &[],
    )
}

impl Desk {
    fn open(path: &str) -> Result<Self> {
        let database = Connection::open(path)?;
        // AUTOINCREMENT, so that a deleted ticket's id is never given out again.
        database.execute_batch(
            "CREATE TABLE IF NOT EXISTS tickets (
                number INTEGER PRIMARY KEY AUTOINCREMENT,
                title TEXT NOT NULL,
                details TEXT NOT NULL DEFAULT '',
                status TEXT NOT NULL DEFAULT 'open',
                due TEXT NOT NULL
            )",
        )?;
        Ok(Self(Mutex::new(database)))
    }

    fn database(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs a statement on the ticket with this id, which is its first parameter.
    fn one(&self, sql: &str, id: &str, values: &[&dyn ToSql]) -> Result<Ticket> {
        let number = number(id);
        let parameters = [&[&number as &dyn ToSql], values].concat();
        let ticket = self
            .database()
            .query_one(sql, &*parameters, Ticket::from_row)
            .optional()?;
        ticket.ok_or_else(|| {
            Error::not_found(format!(
                "No ticket has the id {id}. Use `list_tickets` to find one."
            ))
            .code("TICKET_NOT_FOUND")
        })
    }
}

impl Ticket {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let id = format!("{ID_PREFIX}{}", row.get::<_, i64>(0)?);
        Ok(Self {
            id,
            title: row.get(1)?,
            details: row.get(2)?,
            status: row.get(3)?,
            due: row.get(4)?,
        })
    }
}

impl Status {
    fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Waiting => "waiting",
            Self::Closed => "closed",
        }
    }
}

fn number(id: &str) -> Option<i64> {
    id.trim()
        .to_uppercase()
        .strip_prefix(ID_PREFIX)?
        .parse()
        .ok()
}

/// The tracker, on the database at `path`.
pub fn server(path: &str) -> Result<Server> {
    let tools = tools![
        create_ticket,
        find_ticket,
        list_tickets,
        set_ticket_status,
        replace_ticket_details,
        delete_ticket
    ];
    Ok(Server::new("tickets")
        .version(env!("CARGO_PKG_VERSION"))
        .state(Desk::open(path)?)
        .tools(tools))
}

fn main() -> Result<ExitCode> {
    let path = std::env::var("TICKETS_DB").unwrap_or_else(|_| "tickets.db".into());
    Ok(server(&path)?.run())
}
