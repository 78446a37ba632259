//! `plaintool install`

mod paths;

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use plaintool_atomic::{Locked, Readers};
use plaintool_client::hosts::{
    Change, Connection, Entry, Host, Scope, Server, Template, WrittenSecret,
};
use plaintool_report::{Diagnostic, escape};

use crate::failure::{self, Rendered};
use crate::target::{DataSource, Form, Kind, Resolved, Target};
use crate::{Status, describe, output};

/// Add a server to a client's config file
#[derive(clap::Args)]
pub struct Args {
    /// The client that will use the server
    #[arg(long, value_name = "NAME", value_parser = host_parser())]
    client: Host,
    /// The server's name in the client [default: its own]
    #[arg(long, value_parser = key)]
    name: Option<String>,
    /// Add it for all of your projects, not only the one in this folder
    #[arg(long, conflicts_with = "file")]
    user: bool,
    /// The config file to change [default: the client's own]
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// A variable for the server: NAME passes it on from the environment, NAME=VALUE sets it
    #[arg(long, short, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Hide every tool that changes anything; for a target that plaintool serves
    #[arg(long)]
    read_only: bool,
    /// Replace a different entry of the same name
    #[arg(long)]
    force: bool,
    /// Print the entry and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not start the server to check it and learn its name and variables
    #[arg(long, requires = "name")]
    no_check: bool,
    #[command(flatten)]
    target: Target,
}

fn host_parser() -> impl TypedValueParser<Value = Host> {
    PossibleValuesParser::new(Host::ALL.map(Host::id)).try_map(|id| {
        Host::ALL
            .into_iter()
            .find(|host| host.id() == id)
            .ok_or("unknown client")
    })
}

fn key(name: &str) -> Result<String, &'static str> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    let is_valid = !name.is_empty() && name.bytes().all(is_allowed);
    is_valid
        .then(|| name.to_owned())
        .ok_or("clients accept only letters, digits, `-` and `_`")
}

pub fn run(args: Args) -> Result<Status> {
    let target = args.target.resolve()?.or_its_files();
    let mut server = describe_server(&args, &target)?;
    let secrets = server.refer_to_secrets(target.config().is_some());
    let entry = Entry::new(args.client, &server)?;
    let path = config_path(&args)?;
    let (name, shown_path) = (&entry.name, path.display());

    let unreadable = || format!("cannot read {shown_path}");
    let merge = |original: &str| {
        let merged = entry.merge_into(original);
        merged.with_context(|| format!("{shown_path} was left as it is"))
    };
    if args.dry_run {
        let original = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.with_context(unreadable)?,
        };
        // The entry alone, since the rest of the file may hold secrets.
        let alone = merge(&original)?.entry.merge_into("")?;
        output::remark(&format!("This would go into {shown_path}:"));
        output::print(&escape::terminal_block(&alone.text))?;
    } else {
        let file = Locked::open(&path).with_context(unreadable)?;
        let merged = merge(file.text())?;
        let outcome = match merged.change {
            Change::None => format!("`{name}` is already in {shown_path}."),
            Change::Replaced if !args.force => bail!(
                Diagnostic::error(format!(
                    "{shown_path} already has a different server named `{name}`"
                ))
                .help("replace it with --force, or add this one beside it with --name")
            ),
            Change::Replaced => format!("Replaced `{name}` in {shown_path}."),
            Change::Added => format!("Added `{name}` to {shown_path}."),
        };
        file.replace(&merged.text, Readers::Owner)
            .with_context(|| format!("cannot write {shown_path}"))?;
        output::print(&(escape::terminal(&outcome) + "\n"))?;
    }
    advise(&entry, &server, &secrets, &target.kind);
    Ok(Status::Fine)
}

fn describe_server(args: &Args, target: &Resolved) -> Result<Server> {
    let mut server = target.server()?;
    if !args.env.is_empty() && matches!(server.connection, Connection::Http { .. }) {
        bail!("--env is for a server that the client starts; a URL takes --header");
    }
    match (&target.kind, &mut server.connection) {
        _ if !args.read_only => {}
        (Kind::Served(_), Connection::Stdio { args, .. }) => {
            args.push(Template::literal("--read-only"))
        }
        _ => bail!(
            "--read-only is for a target that plaintool serves; give another server its own flag"
        ),
    }
    for variable in &args.env {
        let (name, value) = match variable.split_once('=') {
            Some((name, value)) => (name, Template::parse(value)),
            None => (variable.as_str(), Template::variable(variable, true)),
        };
        if name.is_empty()
            || !name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            bail!("--env takes NAME or NAME=VALUE, with a name of letters, digits and `_`");
        }
        server.values.retain(|(earlier, _)| earlier != name);
        server.values.push((name.to_owned(), value));
    }

    let catalog = match &target.kind {
        _ if args.no_check => None,
        // Its entry already says all that is needed, and a config file's commands run only on request.
        Kind::Config { .. } => None,
        Kind::Served(_) => Some(target.fetch_catalog()),
        _ => Some(target.catalog_of(&server)),
    };
    if let Some(catalog) = catalog.transpose().map_err(suggest_no_check)? {
        let mut sources = DataSource::all_in(&catalog);
        for source in &mut sources {
            source.variables.retain(|variable| !variable.stored);
        }
        DataSource::pass_variables(&sources, &mut server);
        server.name = catalog.name.unwrap_or_default();
    }
    server.name = args
        .name
        .clone()
        .unwrap_or_else(|| describe::key_for(&server.name));
    paths::make_absolute(&mut server, &target.kind, args.client)?;
    Ok(server)
}

fn suggest_no_check(error: anyhow::Error) -> anyhow::Error {
    if error.is::<Rendered>() {
        return error;
    }
    failure::diagnostic(&error)
        .help("to install it without starting it, add --no-check --name NAME")
        .into()
}

fn config_path(args: &Args) -> Result<PathBuf> {
    let in_project = || {
        args.client
            .config_path(Scope::Project)
            .filter(|_| !args.user)
    };
    let path = args
        .file
        .clone()
        .or_else(in_project)
        .or_else(|| args.client.config_path(Scope::User));
    path.context("your home folder is unknown; name the config file with --file")
}

/// Says what is left for the user to do.
fn advise(entry: &Entry, server: &Server, secrets: &[WrittenSecret], kind: &Kind) {
    let client = entry.host.title();
    for WrittenSecret {
        place, variable, ..
    } in secrets
    {
        output::remark(&format!(
            "The value of {place} may be a secret, so it was not written. It belongs in {variable}."
        ));
    }
    let prompts: Vec<&str> = entry.prompts.iter().map(|own| own.id.as_str()).collect();
    if !prompts.is_empty() {
        let prompts = prompts.join(", ");
        output::remark(&format!(
            "{client} will ask for {prompts} when it first starts the server."
        ));
    }
    let required = (server.references())
        .filter(|reference| reference.default.is_none() && !entry.asks_for(reference));
    let mut names: Vec<&str> = required.map(|reference| reference.name.as_str()).collect();
    names.sort_unstable();
    names.dedup();
    if names.is_empty() {
        return;
    }
    let names = names.join(", ");
    output::remark(&if !entry.left_out.is_empty() {
        format!(
            "{client} cannot refer to variables. The server needs {names}: add the value under the entry's \"env\" yourself."
        )
    } else {
        format!("Set {names} in the environment that {client} starts in.")
    });
    if matches!(kind, Kind::Served(served) if served.form == Form::Config) {
        output::remark(
            "Or keep the values in a file that the config names, as in: env_file = \".env\"",
        );
    }
}
