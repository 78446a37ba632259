//! A server whose tool misuses the standard streams in every way that it can.

use std::io::{self, Read, Write};
use std::process::Command;

use plaintool::prelude::*;

/// Print to stdout and read from stdin, here and in a child process.
///
/// Use it to check that neither reaches the protocol's streams. Read-only.
/// Returns: the bytes that this process and its child read, as `result`.
#[tool(reads, stable)]
fn make_noise() -> Result<i32> {
    let read = misuse_streams("tool")?;
    let child = Command::new(std::env::current_exe()?)
        .env("NOISY_CHILD", "1")
        .status()?;
    Ok(i32::from(read) + child.code().unwrap_or(-1))
}

/// Returns how many bytes stdin gave.
fn misuse_streams(who: &str) -> io::Result<u8> {
    println!("noise from the {who}");
    io::stdout().flush()?;
    Ok(io::stdin().read(&mut [0; 64])? as u8)
}

fn main() -> ExitCode {
    if std::env::var_os("NOISY_CHILD").is_some() {
        return misuse_streams("child").unwrap_or(u8::MAX).into();
    }
    Server::new("noisy").tools(tools![make_noise]).run()
}
