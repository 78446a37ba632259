//! One module for each command. Each has an `Args`, whose doc comment is its help, and a `run`.

mod completions;

mod list;

use crate::Status;

#[derive(clap::Subcommand)]
pub enum Command {
    List(list::Args),

    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Status> {
        match self {
            Self::List(args) => list::run(args),

            Self::Completions(args) => completions::run(args),
        }
    }
}
