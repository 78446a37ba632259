//! The hosts, and where each keeps its config file.

use std::env;
use std::path::{Path, PathBuf};

/// A program that starts MCP servers from a config file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Host {
    /// `.mcp.json` and `~/.claude.json`.
    ClaudeCode,
    /// `claude_desktop_config.json`.
    ClaudeDesktop,
    /// `.cursor/mcp.json`.
    Cursor,
    /// `.vscode/mcp.json`.
    VsCode,
    /// `.codex/config.toml`.
    Codex,
    /// `.gemini/settings.json`.
    GeminiCli,
}

/// Which of a host's files is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The one in the current folder.
    Project,
    /// The one for all of the user's projects.
    User,
}

impl Host {
    /// Every host.
    pub const ALL: [Self; 6] = [
        Self::ClaudeCode,
        Self::ClaudeDesktop,
        Self::Cursor,
        Self::VsCode,
        Self::Codex,
        Self::GeminiCli,
    ];

    /// The name on the command line.
    pub fn id(self) -> &'static str {
        self.client().id()
    }

    /// The name in prose.
    pub fn title(self) -> &'static str {
        self.client().title()
    }

    /// The same program, as a reader of tool lists.
    pub fn client(self) -> plaintool_catalog::Client {
        use plaintool_catalog::Client;
        match self {
            Self::ClaudeCode => Client::ClaudeCode,
            Self::ClaudeDesktop => Client::ClaudeDesktop,
            Self::Cursor => Client::Cursor,
            Self::VsCode => Client::VsCode,
            Self::Codex => Client::Codex,
            Self::GeminiCli => Client::GeminiCli,
        }
    }

    /// The host's file, or `None` when it has none of that scope or the home folder is unknown.
    pub fn config_path(self, scope: Scope) -> Option<PathBuf> {
        let in_project = match self {
            Self::ClaudeCode => Some(".mcp.json"),
            Self::ClaudeDesktop => None,
            Self::Cursor => Some(".cursor/mcp.json"),
            Self::VsCode => Some(".vscode/mcp.json"),
            Self::Codex => Some(".codex/config.toml"),
            Self::GeminiCli => Some(".gemini/settings.json"),
        };
        if scope == Scope::Project {
            return in_project.map(PathBuf::from);
        }
        let home = env::home_dir()?;
        Some(match self {
            Self::ClaudeCode => folder_in("CLAUDE_CONFIG_DIR")
                .unwrap_or(home)
                .join(".claude.json"),
            Self::ClaudeDesktop => packaged_claude_folder()
                .unwrap_or_else(|| settings_folder(&home).join("Claude"))
                .join("claude_desktop_config.json"),
            Self::VsCode => settings_folder(&home).join("Code/User/mcp.json"),
            Self::Codex => folder_in("CODEX_HOME")
                .unwrap_or(home.join(".codex"))
                .join("config.toml"),
            Self::GeminiCli => folder_in("GEMINI_CLI_HOME")
                .unwrap_or(home)
                .join(in_project?),
            Self::Cursor => home.join(in_project?),
        })
    }

    /// The top-level key that holds the servers.
    pub(super) fn servers_key(self) -> &'static str {
        match self {
            Self::VsCode => "servers",
            Self::Codex => "mcp_servers",
            _ => "mcpServers",
        }
    }

    /// The host that a file's name or folder gives away.
    pub fn of_path(path: &Path) -> Option<Self> {
        let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
        match (folder.to_str()?, path.file_name()?.to_str()?) {
            (_, ".mcp.json" | ".claude.json") => Some(Self::ClaudeCode),
            (_, "claude_desktop_config.json") => Some(Self::ClaudeDesktop),
            (".cursor", "mcp.json") => Some(Self::Cursor),
            (".vscode" | "User", "mcp.json") => Some(Self::VsCode),
            (".codex", "config.toml") => Some(Self::Codex),
            (".gemini" | "gemini-cli", "settings.json") => Some(Self::GeminiCli),
            _ => None,
        }
    }
}

fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

/// Windows gives the MSIX build of Claude Desktop a private copy of the settings folder.
fn packaged_claude_folder() -> Option<PathBuf> {
    let packages = folder_in("LOCALAPPDATA")?
        .join("Packages")
        .read_dir()
        .ok()?;
    packages
        .flatten()
        .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"))
        .map(|package| package.path().join("LocalCache/Roaming/Claude"))
        .filter(|folder| folder.is_dir())
        .min()
}

/// Where desktop applications keep their settings.
fn settings_folder(home: &Path) -> PathBuf {
    if cfg!(windows) {
        folder_in("APPDATA").unwrap_or(home.join("AppData/Roaming"))
    } else if cfg!(target_os = "macos") {
        home.join("Library/Application Support")
    } else {
        folder_in("XDG_CONFIG_HOME").unwrap_or(home.join(".config"))
    }
}
