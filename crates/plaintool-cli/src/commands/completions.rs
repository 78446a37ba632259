//! `plaintool completions`

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, Status, output};

/// Print a script that completes plaintool's commands and flags in a shell
#[derive(clap::Args)]
pub struct Args {
    /// The shell that will run the script
    shell: Shell,
}

pub fn run(args: Args) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "plaintool", &mut script);
    output::print(&String::from_utf8(script)?)?;
    Ok(Status::Fine)
}
