//! A whole server with two tools.

use plaintool::prelude::*;

/// Write a short greeting for one person, by name.
///
/// Use it when the user asks for a hello to put in a message. To wish someone
/// well on leaving, use [`farewell`]. Read-only. Returns: the text, as `result`.
#[tool(reads, stable)]
fn greet(
    /// Who is greeted, such as "Ada".
    name: String,
    /// How many exclamation marks to end with.
    #[arg(default = 1, range = 0..=3)]
    excitement: usize,
) -> String {
    format!("Hello, {name}{}", "!".repeat(excitement))
}

/// Write a short goodbye for one person, by name.
///
/// Use it when the user asks for a line to close a message with. For an
/// opening line, use [`greet`]. Read-only. Returns: the text, as `result`.
#[tool(reads, stable)]
fn farewell(
    /// Who is leaving, such as "Ada".
    name: String,
) -> String {
    format!("Goodbye, {name}.")
}

fn main() -> ExitCode {
    Server::new("greeter").tools(tools![greet, farewell]).run()
}
