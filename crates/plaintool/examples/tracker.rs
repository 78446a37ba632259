//! An issue tracker that many companies share. Each user's access token names their company.
//!
//! ```sh
//! DATABASE_URL=postgres://tracker@localhost/tracker cargo run --example tracker -- \
//!     --http 8080 --audit audit.jsonl \
//!     --oauth-issuer https://login.example --oauth-resource https://tracker.example/mcp
//! ```
//!
//! It needs plaintool's `oauth` feature, `deadpool-postgres` and `thiserror`.

use deadpool_postgres::{
    Config, Pool, PoolError, Runtime,
    tokio_postgres::{self, NoTls, Row, types::ToSql},
};
use plaintool::{Caller, Effect, HookedCall, Outcome, prelude::*};

const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS issues (
    tenant   text NOT NULL,
    id       integer GENERATED ALWAYS AS IDENTITY,
    title    text NOT NULL,
    assignee text,
    PRIMARY KEY (tenant, id)
)";

/// The claims that every tool needs. A token without them gets no tools.
#[data]
struct Member {
    /// The company that the user works for.
    tenant: String,
}

fn has_role(caller: &Caller, role: &str) -> bool {
    let roles = caller.claims()["roles"].as_array();
    roles.is_some_and(|roles| roles.iter().any(|held| held == role))
}

fn is_admin(caller: &Caller) -> bool {
    has_role(caller, "admin")
}

fn is_triager(caller: &Caller) -> bool {
    has_role(caller, "triager")
}

#[data]
struct Issue {
    /// Number of the issue, such as 42.
    id: i32,
    /// One-line summary of the problem.
    title: String,
    /// Name of the person who works on it, if anyone does.
    assignee: Option<String>,
}

#[derive(Debug, thiserror::Error)]
enum StoreError {
    #[error("no issue {0}")]
    NoIssue(i32),
    #[error("no connection: {0}")]
    Connection(#[from] PoolError),
    #[error("a query failed")]
    Query(#[from] tokio_postgres::Error),
}

/// What the model is told. The cause of any other error goes only to the log.
fn explain(error: &StoreError) -> Option<Error> {
    match error {
        StoreError::NoIssue(id) => Some(Error::not_found(format!(
            "There is no issue {id}. Use `list_issues` to find one."
        ))),
        StoreError::Connection(_) => {
            tracing::warn!("{error}");
            Some(Error::unavailable("The database is down. Try again in a minute.").unchanged())
        }
        StoreError::Query(_) => None,
    }
}

struct Store(Pool);

type Values<'a> = &'a [&'a (dyn ToSql + Sync)];

impl Store {
    /// Runs a statement in which `$1` is the member's tenant, and `values` follow from `$2`.
    /// PostgreSQL refuses one that does not use `$1`.
    async fn issues(
        &self,
        member: &Member,
        sql: &str,
        values: Values<'_>,
    ) -> Result<Vec<Issue>, StoreError> {
        let tenant: Values = &[&member.tenant];
        let rows = self
            .0
            .get()
            .await?
            .query(sql, &[tenant, values].concat())
            .await?;
        let issue = |row: &Row| Issue {
            id: row.get("id"),
            title: row.get("title"),
            assignee: row.get("assignee"),
        };
        Ok(rows.iter().map(issue).collect())
    }

    async fn after(&self, member: &Member, id: i32, limit: i64) -> Result<Vec<Issue>, StoreError> {
        let sql = "SELECT * FROM issues WHERE tenant = $1 AND id > $2 ORDER BY id LIMIT $3";
        self.issues(member, sql, &[&id, &limit]).await
    }
}

/// Show the issues of the user's company, oldest first, a page at a time.
///
/// Use it when the user asks what is open, or you need an issue's number. For a file of them all,
/// use [`export_issues`]. Read-only. Returns: `items`, and `next_cursor` if there are more.
#[tool(reads, stable)]
async fn list_issues(
    store: &Store,
    #[arg(claims)] member: Member,
    #[arg(flatten)] paging: Paging,
) -> Result<Page<Issue>> {
    let last = paging.after()?.unwrap_or(0);
    let issues = store.after(&member, last, paging.sql_limit()).await?;
    paging.page_by_key(issues, |issue| issue.id)
}

/// Report a new problem in the tracker of the user's company.
///
/// Use it only when the user asks to file one. Changes: adds an issue, assigned to nobody.
/// Returns: the issue, with its new `id`.
#[tool(adds, stable)]
async fn create_issue(
    store: &Store,
    #[arg(claims)] member: Member,
    /// One-line summary of the problem.
    #[arg(length = 1..=200)]
    title: String,
) -> Result<Issue> {
    let sql = "INSERT INTO issues (tenant, title) VALUES ($1, $2) RETURNING *";
    Ok(store.issues(&member, sql, &[&title]).await?.remove(0))
}

/// Give an issue another title, or hand it to someone else.
///
/// Use it when the user asks to rename, assign or unassign an issue. Changes: sets the fields that
/// are given, and keeps the others. Returns: the issue as it is now.
#[tool(sets, stable, allow = is_triager)]
async fn update_issue(
    store: &Store,
    #[arg(claims)] member: Member,
    /// Number of the issue, such as 42.
    id: i32,
    /// New one-line summary of the problem.
    #[arg(length = 1..=200)]
    title: Option<String>,
    /// Name of the person who is to work on it. Null leaves it with nobody.
    #[arg(length = 1..=80)]
    assignee: Option<Option<String>>,
) -> Result<Issue> {
    let sql = "UPDATE issues
        SET title = coalesce($3, title), assignee = CASE WHEN $4 THEN $5 ELSE assignee END
        WHERE tenant = $1 AND id = $2 RETURNING *";
    let values: Values = &[&id, &title, &assignee.is_some(), &assignee.flatten()];
    let mut updated = store.issues(&member, sql, values).await?;
    Ok(updated.pop().ok_or(StoreError::NoIssue(id))?)
}

/// Remove an issue from the tracker for good.
///
/// Use it only when the user asks to delete one, such as a duplicate. Changes: deletes the issue,
/// which cannot be undone. Returns: the issue as it was.
#[tool(discards, stable, allow = is_admin, loses = doomed_issue)]
async fn delete_issue(
    store: &Store,
    #[arg(claims)] member: Member,
    /// Number of the issue, such as 42.
    id: i32,
) -> Result<Issue> {
    let sql = "DELETE FROM issues WHERE tenant = $1 AND id = $2 RETURNING *";
    let mut deleted = store.issues(&member, sql, &[&id]).await?;
    Ok(deleted.pop().ok_or(StoreError::NoIssue(id))?)
}

async fn doomed_issue(store: &Store, member: &Member, id: &i32) -> Result<Option<String>> {
    let sql = "SELECT * FROM issues WHERE tenant = $1 AND id = $2";
    let mut found = store.issues(member, sql, &[id]).await?;
    let issue = found.pop().ok_or(StoreError::NoIssue(*id))?;
    Ok(Some(format!("The issue {:?} will be lost.", issue.title)))
}

#[data]
struct Export {
    /// Number of issues in the file.
    count: usize,
}

/// Gather all of the company's issues into one JSON Lines file, which can take minutes.
///
/// Use it when the user wants a copy of everything. To look something up, use [`list_issues`].
/// Read-only. Returns: the `count` of issues, with the file beside it.
#[tool(reads, stable, task)]
async fn export_issues(
    store: &Store,
    context: &Context,
    #[arg(claims)] member: Member,
) -> Result<WithContent<Export>> {
    let mut file = Vec::new();
    let mut count = 0;
    let mut last = 0;
    while let issues @ [.., newest] = &store.after(&member, last, 1000).await?[..] {
        for issue in issues {
            serde_json::to_writer(&mut file, issue)?;
            file.push(b'\n');
        }
        last = newest.id;
        count += issues.len();
        context.progress(count as f64, None, "Exporting");
    }
    let file = Content::resource("tracker://issues.jsonl", "application/jsonl", file);
    Ok(WithContent::new(Export { count }).with(file))
}

/// A company that has stopped paying can still read and export its issues.
async fn refuse_suspended(call: HookedCall) -> Result<Outcome> {
    if call.effect() != Effect::Reads && call.caller().claims()["suspended"] == true {
        return Err(Error::forbidden(
            "This company's account is suspended, so it cannot change anything.",
        ));
    }
    call.run().await
}

#[tokio::main]
async fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let config = Config {
        url: Some(Secret::from_env("DATABASE_URL")?.expose().into()),
        ..Config::default()
    };
    // For a database on another machine, pass a TLS connector, such as tokio-postgres-rustls's.
    let pool = config.create_pool(Some(Runtime::Tokio1), NoTls)?;
    pool.get().await?.batch_execute(SCHEMA).await?;

    let server = Server::new("tracker")
        .state(Store(pool))
        .tools(tools![
            list_issues,
            create_issue,
            update_issue,
            delete_issue,
            export_issues
        ])
        .map_error(explain)
        .hook(refuse_suspended);
    Ok(server.run())
}
