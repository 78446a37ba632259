//! Runs a server as a program.

use std::process::ExitCode;

use clap::{Args, FromArgMatches};
use serde_json::{Value, json};
use tokio::runtime::{Handle, RuntimeFlavor};

use crate::{Error, Options, Result, Server, engine::Engine, logging, wire};

const STALLS_RUNTIME: &str = "the server was started on a current-thread tokio runtime, whose \
    connections and timers would stop while it runs; use `#[tokio::main]` with its default flavour";

impl Server {
    /// The result of `tools/list`, with the `serverInfo` and `instructions` that a client is told,
    /// without serving. The error says why the server could not start.
    pub fn listing(self) -> Result<Value, String> {
        let engine =
            Engine::new(self, &Options::default(), None).map_err(|error| error.to_string())?;
        let server = &engine.server;
        let mut listing = json!({"tools": Value::from_iter(engine.tools().all.iter().map(|tool| tool.listing()))});
        if !server.meta.is_empty() {
            listing["_meta"] = json!(server.meta);
        }
        listing["serverInfo"] = json!({"name": server.name, "version": server.version});
        listing["instructions"] = json!(server.instructions);
        Ok(listing)
    }

    /// Reads the standard flags from the command line, and serves until the client leaves.
    ///
    /// Where the state needs async set-up, such as a connection pool, call it at the end of a
    /// `#[tokio::main]` function.
    pub fn run(self) -> ExitCode {
        // As most hosts start it. Building the parser is a large part of a start.
        if std::env::args_os().len() == 1 {
            return self.run_with(Options::default());
        }
        let command = clap::Command::new("server").about(format!("{}: an MCP server", self.name));
        match Options::from_arg_matches(&Options::augment_args(command).get_matches()) {
            Ok(options) => self.run_with(options),
            Err(error) => error.exit(),
        }
    }

    /// Serves with these options. If the server cannot start, it says why on stderr and returns 2.
    pub fn run_with(self, options: Options) -> ExitCode {
        logging::start();
        if cfg!(panic = "abort") {
            tracing::warn!(
                "built with `panic = \"abort\"`: a tool that panics will end the server"
            );
        }
        let run = || -> Result<()> {
            #[cfg(feature = "http")]
            if let Some(address) = options.http.address {
                return crate::http::serve(self, address, &options);
            }
            Ok(wire::stdio::serve(Engine::new(self, &options, None)?)?)
        };
        let served = match Handle::try_current().map(|outer| outer.runtime_flavor()) {
            Ok(RuntimeFlavor::CurrentThread) => Err(Error::precondition(STALLS_RUNTIME)),
            Ok(_) => tokio::task::block_in_place(run),
            Err(_) => run(),
        };
        match served {
            Ok(()) => ExitCode::SUCCESS,
            Err(reason) => {
                eprintln!("error: {reason}");
                ExitCode::from(2)
            }
        }
    }
}
