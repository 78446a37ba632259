//! The `plaintool` command line.

mod commands;
mod describe;
mod failure;
mod interrupt;
mod output;
mod parameters;
mod target;

use std::process::ExitCode;

use clap::Parser;

/// Serve, inspect, check and test the tools of MCP servers.
#[derive(Parser)]
#[command(name = "plaintool", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

const AFTER_HELP: &str = "\
Examples:
  plaintool list demo
  plaintool check -- npx -y some-mcp-server
  plaintool call get_forecast city=Cairo days=3 -- ./weather

Exit status: 0 fine; 1 findings, a breaking change, a tool error or a missed threshold;
2 could not do the job.";

/// How a command that did its job ends. One that could not returns an error, and exits with 2.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
    /// Exit status 0.
    Fine,
    /// Exit status 1: findings, a breaking change, a tool error or a missed threshold.
    Findings,
    /// The status that a server ended with.
    Exit(ExitCode),
}

fn main() -> ExitCode {
    let outcome = Cli::parse().command.run();
    interrupt::yield_if_interrupted();
    match outcome {
        Ok(Status::Fine) => ExitCode::SUCCESS,
        Ok(Status::Findings) => ExitCode::from(1),
        Ok(Status::Exit(code)) => code,
        Err(error) => {
            failure::report(&error);
            ExitCode::from(2)
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn no_command_has_clashing_arguments() {
        super::Cli::command().debug_assert();
    }
}
