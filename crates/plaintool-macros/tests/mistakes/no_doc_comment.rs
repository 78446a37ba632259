use plaintool::prelude::*;

#[data]
struct Ticket {
    /// Tracker id, such as "TICK-1042".
    id: String,
}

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
