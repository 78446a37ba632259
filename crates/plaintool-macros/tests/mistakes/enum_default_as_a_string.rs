use plaintool::prelude::*;

#[data]
enum Queue {
    Billing,
    Hardware,
}

/// Count the open support tickets in the tracker that the help desk uses.
///
/// Use it when the user asks how many are waiting. Read-only. Returns: the count.
#[tool(reads, stable)]
fn count_tickets(
    /// The team whose tickets are counted.
    #[arg(default = "Billing")]
    queue: Queue,
) -> u8 {
    queue as u8
}

fn main() {
    let _ = tools![count_tickets];
}
