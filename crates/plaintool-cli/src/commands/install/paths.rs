//! Makes a server's command work from whichever folder its client starts in.

use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context, Result};
use plaintool_client::hosts::{Connection, Host, Server, Template};

use crate::target::{Form, Kind};

pub fn make_absolute(server: &mut Server, kind: &Kind, host: Host) -> Result<()> {
    let Connection::Stdio {
        command,
        args,
        cwd,
        env_file,
    } = &mut server.connection
    else {
        return Ok(());
    };
    if let Kind::Served(served) = kind {
        *command = template(&std::env::current_exe().context("cannot find plaintool's own path")?)?;
        if served.form != Form::Demo {
            args[1] = template(Path::new(&served.word))?;
        }
        return Ok(());
    }

    for setting in [&mut *cwd, env_file].into_iter().flatten() {
        if let Some(path) = setting.as_literal() {
            *setting = template(&server.project.join(path))?;
        }
    }
    if cwd.is_some() {
        return Ok(());
    }
    if let Some(path) = command
        .as_literal()
        .and_then(|program| program_path(program, &server.project, host))
    {
        *command = template(&path)?;
    }
    for arg in args {
        let Some(text) = arg.as_literal() else {
            continue;
        };
        let (flag, word) = match text.find('=') {
            Some(at) if text.starts_with('-') => text.split_at(at + 1),
            _ => ("", text),
        };
        // A bare word that happens to name a folder, as in `python -m server`, is no path.
        let path = server.project.join(word);
        if (word.contains('.') || word.contains(is_separator)) && path.exists() {
            *arg = Template::literal(&format!("{flag}{}", absolute(&path)?));
        }
    }
    Ok(())
}

fn program_path(program: &str, project: &Path, host: Host) -> Option<PathBuf> {
    if program.contains(is_separator) {
        return Some(project.join(program));
    }
    // Started from the desktop, it does not have the shell's PATH.
    (host == Host::ClaudeDesktop).then(|| which::which(program).ok())?
}

fn template(path: &Path) -> Result<Template> {
    Ok(Template::literal(&absolute(path)?))
}

/// Links are kept, since a virtual environment's `python` is one and must not be followed.
fn absolute(path: &Path) -> Result<String> {
    let path = std::path::absolute(path)?;
    path.to_str()
        .map(str::to_owned)
        .with_context(|| format!("the path {} is not UTF-8", path.display()))
}
