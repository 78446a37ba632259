//! Tests that run the `plaintool` binary as a user would.

#[path = "../../../plaintool-sources/tests/it/support/api.rs"]
mod api;
mod call;
#[cfg(unix)]
mod check;
#[cfg(unix)]
mod client_configs;
#[cfg(unix)]
mod diff;
mod docs;
mod eval;
mod http_targets;
mod init;
mod install;
mod installed_meaning;
#[cfg(unix)]
mod limits;
mod list;
mod odd_schemas;
#[cfg(unix)]
mod other_sdks;
mod projects;
#[cfg(unix)]
mod promises;
#[cfg(target_os = "linux")]
mod proxies;
#[cfg(unix)]
mod scripted;
mod serve;
mod served_targets;
#[cfg(unix)]
mod stdio_targets;
#[cfg(unix)]
mod surrogates;

mod support;
#[cfg(unix)]
mod writing;
