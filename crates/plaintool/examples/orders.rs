//! A server for several callers, with a scoped write that it records in a journal file.
//!
//! ```sh
//! export PLAINTOOL_TOKEN_ADA=$(openssl rand -hex 32) PLAINTOOL_SCOPES_ADA=orders:write
//! ORDERS_JOURNAL=orders.txt cargo run --example orders -- --http 8080
//! ```

use std::{fs::OpenOptions, io::Write, path::PathBuf, time::Duration};

use plaintool::prelude::*;

/// A file of events, one to a line, which replicas can share.
struct Journal(PathBuf);

impl Journal {
    fn append(&self, event: &str) -> Result<()> {
        let mut file = OpenOptions::new().create(true).append(true).open(&self.0)?;
        Ok(file.write_all(format!("{event}\n").as_bytes())?)
    }
}

#[data]
struct Account {
    /// The name that the user signed in with.
    name: String,
}

#[data]
struct Card {
    /// The message that goes with the gift.
    text: String,
}

/// Show which account the user is signed in with.
///
/// Use it when the user asks who they are ordering as. Read-only. Returns: the account's `name`.
#[tool(reads, stable)]
async fn get_account(context: &Context) -> Account {
    Account {
        name: context.caller().id().unwrap_or("local").into(),
    }
}

/// Order one item from the warehouse, for the signed-in user.
///
/// Use it only when the user asks to order something. Changes: places an order.
/// Returns: the `name` of the account that is charged.
#[tool(adds, stable, scopes = ["orders:write"])]
async fn place_order(
    journal: &Journal,
    context: &Context,
    /// What to order, such as "tea".
    #[arg(pattern = "^[a-z ]+$")]
    item: String,
) -> Result<Account> {
    journal.append(&format!("ordered {item}"))?;
    Ok(get_account(context).await)
}

/// Wait while the warehouse counts its stock, which takes a while.
///
/// Use it when the user asks for a fresh count. Read-only. Returns: `result`, the number of items.
#[tool(reads, stable)]
async fn count_stock(
    journal: &Journal,
    context: &Context,
    /// How long the count takes, in milliseconds.
    millis: u64,
) -> Result<u32> {
    let log = Journal(journal.0.clone());
    let _on_cancel = context.on_cancel(move || drop(log.append("count cancelled")));
    journal.append("count started")?;
    tokio::time::sleep(Duration::from_millis(millis)).await;
    journal.append("count finished")?;
    Ok(42)
}

/// Pack and ship everything that has been ordered, which takes a while.
///
/// Use it only when the user asks to send their orders off. Changes: ships the orders.
/// Returns: `result`, the number of parcels.
#[tool(adds, stable, task, asks, scopes = ["orders:write"])]
async fn ship_orders(
    journal: &Journal,
    context: &Context,
    /// How long the packing takes, in milliseconds.
    millis: u64,
    /// Whether to ask the user for a gift message once the parcel is packed.
    #[arg(default = false)]
    gift: bool,
) -> Result<u32> {
    let log = Journal(journal.0.clone());
    let _on_cancel = context.on_cancel(move || drop(log.append("shipping stopped")));
    journal.append("shipping started")?;
    context.progress(1.0, Some(2.0), "Packing");
    tokio::time::sleep(Duration::from_millis(millis)).await;
    if gift {
        let card: Card = context.ask("card", "What shall the card say?").await?;
        journal.append(&format!("card {:?}", card.text))?;
    }
    journal.append("shipped")?;
    Ok(1)
}

fn main() -> ExitCode {
    let journal = std::env::var_os("ORDERS_JOURNAL").unwrap_or_else(|| "orders.txt".into());
    Server::new("orders")
        .state(Journal(journal.into()))
        .tools(tools![get_account, place_order, count_stock, ship_orders])
        .run()
}
