use plaintool::prelude::*;

struct Closed;

/// Count the open support tickets in the tracker that the help desk uses.
///
/// Use it when the user asks how many are waiting. Read-only. Returns: the count.
#[tool(reads, stable)]
fn count_tickets() -> Result<u32, Closed> {
    Err(Closed)
}

fn main() {
    let _ = tools![count_tickets];
}
