//! The `plaintool-cad` command.

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};
use plaintool_cad::adapter::Adapter;
use plaintool_cad::kernel::{self, Kernel, Launch};
use plaintool_cad::solidworks::SolidWorks;
use plaintool_cad::workspace::Workspace;

/// What must go with every copy of the executable.
const LICENSES: [&str; 4] = [
    include_str!("../licenses/NOTICE.txt"),
    include_str!("../licenses/LGPL-2.1.txt"),
    include_str!("../licenses/OCCT-exception.txt"),
    include_str!("../licenses/DejaVu.txt"),
];

/// An MCP server for parametric CAD, with real geometry.
///
/// The embedded geometry kernel, Open CASCADE Technology, is licensed under the LGPL 2.1: see
/// `plaintool-cad licenses`.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// The only folder in which models are read and written.
    #[arg(long, value_name = "DIR", default_value = ".")]
    workspace: PathBuf,
    /// The CAD system to drive.
    #[arg(long, value_enum, default_value_t = Backend::Kernel)]
    adapter: Backend,
    /// Where the compiled kernel is kept [default: the user's cache folder].
    #[arg(long, value_name = "DIR", env = "PLAINTOOL_CAD_CACHE", global = true)]
    cache: Option<PathBuf>,
    #[command(flatten)]
    options: plaintool::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Compile the geometry kernel now, so that the server's first start need not.
    Prepare,
    /// Print the notices and licences of the geometry kernel and the font that are built in.
    Licenses,
    /// Run the geometry kernel for a server.
    #[command(hide = true)]
    Worker,
    /// Compile the geometry kernel if the server that is doing so exits.
    #[command(hide = true)]
    Standby,
}

#[derive(Clone, Copy, ValueEnum)]
enum Backend {
    /// OpenCASCADE, which is built in.
    Kernel,
    /// The SolidWorks on this computer. Experimental: it has never been run on SolidWorks.
    Solidworks,
}

fn main() -> ExitCode {
    run(Arguments::parse()).unwrap_or_else(|message| {
        eprintln!("error: {message}");
        ExitCode::from(2)
    })
}

fn run(arguments: Arguments) -> Result<ExitCode, String> {
    let cache = arguments.cache.or_else(kernel::default_cache);
    let cache = cache.ok_or("this user has no cache folder; name one with --cache");
    match arguments.command {
        Some(Command::Licenses) => {
            // A reader such as `head` may stop early, which is no failure.
            let _ = io::stdout().write_all(LICENSES.join("\n\n").as_bytes());
        }
        Some(Command::Prepare) => {
            let cache = cache?;
            eprintln!("Preparing the geometry kernel. The first time takes about a minute.");
            let file = kernel::prepare(&cache).map_err(|error| {
                format!("cannot prepare the kernel in {}: {error}", cache.display())
            })?;
            println!("The geometry kernel is ready: {}", file.display());
        }
        Some(Command::Worker) => {
            kernel::work(&cache?).map_err(|error| format!("the worker failed: {error}"))?
        }
        Some(Command::Standby) => {
            kernel::stand_by(&cache?).map_err(|error| format!("the standby failed: {error}"))?
        }
        None => {
            let folder = &arguments.workspace;
            let workspace = Workspace::new(folder).map_err(|error| {
                format!("cannot use {} as the workspace: {error}", folder.display())
            })?;
            let program = env::current_exe()
                .map_err(|error| format!("cannot find this program's file: {error}"))?;
            let adapter: Box<dyn Adapter> = match arguments.adapter {
                Backend::Solidworks => Box::new(
                    SolidWorks::start(workspace.clone())
                        .map_err(|error| format!("cannot start a thread: {error}"))?,
                ),
                Backend::Kernel => Box::new(Kernel::start(
                    workspace.clone(),
                    Launch {
                        program,
                        cache: cache?,
                    },
                )),
            };
            return Ok(plaintool_cad::server(adapter, workspace).run_with(arguments.options));
        }
    }
    Ok(ExitCode::SUCCESS)
}
