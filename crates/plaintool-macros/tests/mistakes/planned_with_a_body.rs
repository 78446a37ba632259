use plaintool::prelude::*;

#[data]
struct Ticket {
    /// Tracker id, such as "TICK-1042".
    id: String,
}

/// Open a new support ticket in the tracker that the help desk uses.
/// Not available yet: nothing implements it, so every call returns an error with error_type: "not_supported".
///
/// Use it only when the user asks to open one, never to look one up.
/// Changes: adds a ticket.
/// Returns: once available, its `id`.
#[tool(adds, planned = "No API yet.")]
fn create_ticket(
    /// One-line summary of the problem.
    title: String,
) -> Result<Ticket> {
    Ok(Ticket { id: title })
}

fn main() {
    let _ = tools![create_ticket];
}
