use super::{Check, Definition};
use crate::{ConfigSecret, Finding};

pub const RULE: Definition = Definition {
    id: "secret-in-config",
    summary: "A server's entry in a client's config file holds a credential in place of a reference to one. Reports never show the value.",
    reason: "Config files get committed, synced, pasted into bug reports and read by agents.",
    bad: r#"{"command": "bank-mcp", "env": {"BANK_API_KEY": "9f8c1d7e44b0a2c6"}}"#,
    good: r#"{"command": "bank-mcp", "env": {"BANK_API_KEY": "${BANK_API_KEY}"}}"#,
    check: Check::Config(|_, secrets, findings| findings.extend(secrets.iter().map(finding))),
};

fn finding(secret: &ConfigSecret) -> Finding {
    let pointer = format!(
        "/{}",
        secret
            .place
            .replacen(['.', '['], "/", 1)
            .trim_end_matches(']')
    );
    let finding = Finding::error(pointer, format!("`{}` of `{}` holds a credential", secret.place, secret.server))
        .help(format!("keep it in a variable such as {} and refer to that; if this file was ever shared, revoke it", secret.variable));
    Finding {
        server: Some(secret.server.clone()),
        line: secret.line,
        ..finding
    }
}
