use plaintool::prelude::*;

#[data]
struct Ticket {
    /// Tracker id, such as "TICK-1042".
    id: String,
}

/// Use it only when the user asks to open one, never to look one up, nor to add a note to one that is already open.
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
