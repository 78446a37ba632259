use plaintool::prelude::*;

#[data]
struct Ticket {
    /// Tracker id, such as "TICK-1042".
    id: String,
}

struct Desk;

impl Desk {
    /// Open a new support ticket in the tracker that the help desk uses.
    ///
    /// Use it only when the user asks to open one, never to look one up.
    /// Changes: adds a ticket.
    /// Returns: its `id`.
    #[tool(adds, stable)]
    fn create_ticket(&self) -> Ticket {
        Ticket { id: "TICK-1".into() }
    }
}

fn main() {
    Desk.create_ticket();
}
