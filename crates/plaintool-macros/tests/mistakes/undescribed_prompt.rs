use plaintool::prelude::*;

#[prompt]
fn triage() -> &'static str {
    "Sort the open tickets by urgency."
}

fn main() {
    let _ = prompts![triage];
}
