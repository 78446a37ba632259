use plaintool::prelude::*;

/// The rules of the help desk.
#[resource]
fn rules() -> &'static str {
    "Be kind."
}

fn main() {
    let _ = resources![rules];
}
