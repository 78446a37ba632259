//! `plaintool list`

use anyhow::Result;

use crate::Status;
use crate::output::{self, Format};
use crate::target::Target;

/// Show a server's tools
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// How to print them; the JSON can be saved and used as a target
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<Status> {
    let catalog = args.target.catalog()?;
    match args.format {
        Format::Json => output::print_json(&catalog)?,
        Format::Text => {
            let mut table = plaintool_report::Table::new(["TOOL", "DESCRIPTION"]);
            for tool in &catalog.tools {
                table.row([tool.name(), tool.description()]);
            }
            output::print(&table.render(plaintool_report::Style::stdout()))?;
        }
    }
    Ok(Status::Fine)
}
