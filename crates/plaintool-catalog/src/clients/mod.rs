//! What real clients and model APIs do to a tool list: rename, cut, strip or refuse.

mod claude_code;
mod codex;
mod gemini_cli;
mod hits;
mod limit;
mod llama;
mod names;
mod shapes;
mod table;
mod view;

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

pub use hits::{Hit, hits};
pub use limit::{Evidence, Limit, Test};
pub use shapes::Shape;
pub use table::LIMITS;
pub use view::{Change, View};

/// A program or model API that is handed a server's tools.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

/// How a server fares in a client. The worst sorts last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The model is given everything.
    Works,
    /// The model is given every tool, but not all that was written about it.
    Degraded,
    /// At least one tool is left out, or cannot be called.
    ToolDropped,
    /// No tool can be used: the list is discarded, or every request is refused.
    ServerDropped,
}

impl Verdict {
    /// The worst effect that these limits are confirmed to have on a client.
    pub fn of<'a>(client: Client, limits: impl IntoIterator<Item = &'a Limit>) -> Verdict {
        let limits = limits.into_iter();
        let binding =
            limits.filter(|limit| limit.is_confirmed() && limit.clients.contains(&client));
        binding
            .map(|limit| limit.verdict)
            .max()
            .unwrap_or(Verdict::Works)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Verdict::Works => "works",
            Verdict::Degraded => "degraded",
            Verdict::ToolDropped => "tool dropped",
            Verdict::ServerDropped => "server dropped",
        })
    }
}
