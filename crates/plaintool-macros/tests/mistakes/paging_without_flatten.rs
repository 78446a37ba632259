use plaintool::prelude::*;

/// List the open support tickets in the tracker that the help desk uses.
///
/// Use it when the user asks what is waiting. Read-only. Returns: their ids.
#[tool(reads, stable)]
fn list_tickets(paging: Paging) -> Result<Page<u32>> {
    paging.page(1..100)
}

fn main() {
    let _ = tools![list_tickets];
}
