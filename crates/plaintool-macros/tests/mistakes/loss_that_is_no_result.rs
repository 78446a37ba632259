use plaintool::prelude::*;

/// Remove every closed ticket from the tracker that the help desk uses.
///
/// Use it when the user asks to tidy up. Changes: deletes the tickets. Returns: nothing.
#[tool(discards, stable, loses = closed_tickets)]
fn delete_closed_tickets() {}

fn closed_tickets() -> String {
    "12 tickets".into()
}

fn main() {
    let _ = tools![delete_closed_tickets];
}
