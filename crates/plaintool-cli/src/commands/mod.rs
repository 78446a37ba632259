//! One module for each command. Each has an `Args`, whose doc comment is its help, and a `run`.

mod call;
mod check;
mod completions;
mod diff;
mod docs;
mod eval;
mod init;
mod install;

mod list;
mod reports;
mod serve;

use crate::Status;

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "only one is ever made")]
pub enum Command {
    Serve(serve::Args),
    Init(init::Args),
    List(list::Args),
    Call(call::Args),
    Check(check::Args),

    Docs(docs::Args),
    Install(install::Args),
    Diff(diff::Args),
    Eval(eval::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Status> {
        match self {
            Self::Serve(args) => serve::run(args),
            Self::Init(args) => init::run(args),
            Self::List(args) => list::run(args),
            Self::Call(args) => call::run(args),
            Self::Check(args) => check::run(args),

            Self::Docs(args) => docs::run(args),
            Self::Install(args) => install::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Eval(args) => eval::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
