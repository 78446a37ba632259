//! The clients that are known here.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

/// A program or model API that is handed a server's tools.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Client {
    /// Claude Code.
    ClaudeCode,
    /// Claude Desktop.
    ClaudeDesktop,
    /// Cursor.
    Cursor,
    /// VS Code with Copilot.
    VsCode,
    /// OpenAI's Codex.
    Codex,
    /// Gemini CLI.
    GeminiCli,
    /// Anthropic's API, given the tools as they are.
    AnthropicApi,
    /// OpenAI's API, given the tools as they are.
    OpenAiApi,
    /// Azure OpenAI, given the tools as they are.
    AzureOpenAi,
    /// Amazon Bedrock's Converse API, given the tools as they are.
    Bedrock,
    /// The Gemini API, given the tools as they are.
    GeminiApi,
    /// llama.cpp's server, which compiles the input schemas into a grammar.
    LlamaCpp,
}

impl Client {
    /// Every client, programs before APIs.
    pub const ALL: [Client; 12] = [
        Client::ClaudeCode,
        Client::ClaudeDesktop,
        Client::Cursor,
        Client::VsCode,
        Client::Codex,
        Client::GeminiCli,
        Client::AnthropicApi,
        Client::OpenAiApi,
        Client::AzureOpenAi,
        Client::Bedrock,
        Client::GeminiApi,
        Client::LlamaCpp,
    ];

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Client::ClaudeCode => ("claude-code", "Claude Code"),
            Client::ClaudeDesktop => ("claude-desktop", "Claude Desktop"),
            Client::Cursor => ("cursor", "Cursor"),
            Client::VsCode => ("vscode", "VS Code"),
            Client::Codex => ("codex", "Codex"),
            Client::GeminiCli => ("gemini-cli", "Gemini CLI"),
            Client::AnthropicApi => ("anthropic-api", "Anthropic API"),
            Client::OpenAiApi => ("openai-api", "OpenAI API"),
            Client::AzureOpenAi => ("azure-openai", "Azure OpenAI"),
            Client::Bedrock => ("bedrock", "Bedrock"),
            Client::GeminiApi => ("gemini-api", "Gemini API"),
            Client::LlamaCpp => ("llama-cpp", "llama.cpp"),
        }
    }

    /// The name on the command line, such as `claude-code`.
    pub fn id(self) -> &'static str {
        self.names().0
    }

    /// The name in prose, such as "Claude Code".
    pub fn title(self) -> &'static str {
        self.names().1
    }

    /// Whether this is a model API, which sees tools only through somebody's own adapter.
    pub fn is_api(self) -> bool {
        self >= Client::AnthropicApi
    }
}

impl fmt::Display for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.id())
    }
}

impl Serialize for Client {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}

/// A name that is no [`Client`]'s.
#[derive(Debug, thiserror::Error)]
#[error("expected one of {}", Client::ALL.map(Client::id).join(", "))]
pub struct UnknownClient;

impl FromStr for Client {
    type Err = UnknownClient;

    fn from_str(name: &str) -> Result<Self, UnknownClient> {
        let mut all = Client::ALL.into_iter();
        all.find(|client| client.id().eq_ignore_ascii_case(name))
            .ok_or(UnknownClient)
    }
}
