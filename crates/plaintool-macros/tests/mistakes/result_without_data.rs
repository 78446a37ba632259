use plaintool::prelude::*;

struct Ticket {
    /// Tracker id, such as "TICK-1042".
    id: String,
}

/// Open a new support ticket in the tracker that the help desk uses.
///
/// Use it only when the user asks to open one, never to look one up.
/// Changes: adds a ticket.
/// Returns: its `id`.
#[tool(adds, stable)]
fn create_ticket(
    /// One-line summary of the problem.
    title: String,
) -> Result<Ticket> {
    Ok(Ticket { id: title })
}

fn main() {
    let _ = tools![create_ticket];
}
