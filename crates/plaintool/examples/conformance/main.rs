//! The tools, resources and prompts that the official MCP conformance suite asks for by name.
//!
//! `.ci/checks/conformance.sh` runs the suite against it.

mod documents;
mod questions;
mod results;
mod tasks;

use plaintool::prelude::*;

/// A PNG file of one pixel.
const PIXEL: &[u8] = b"\x89PNG\x0d\x0a\x1a\x0a\
    \0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0\x3a\x7e\x9bU\
    \0\0\0\x0aIDAT\x78\x9c\x63\x60\0\0\0\x02\0\x01H\xaf\xa4\x71\
    \0\0\0\0IEND\xaeB\x60\x82";

fn main() -> ExitCode {
    Server::new("conformance")
        .version(env!("CARGO_PKG_VERSION"))
        .tools(results::tools())
        .tools(questions::tools())
        .tools(tasks::tools())
        .resources(documents::resources())
        .prompts(documents::prompts())
        .run()
}
