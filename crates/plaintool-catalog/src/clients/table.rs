//! The table of known limits. They move, so each has its source and a date.

use super::Client::{
    AnthropicApi, AzureOpenAi, Bedrock, ClaudeCode, ClaudeDesktop, Codex, Cursor, GeminiApi,
    GeminiCli, LlamaCpp, OpenAiApi, VsCode,
};
use super::Verdict::{Degraded, ServerDropped, ToolDropped};
use super::limit::Evidence::{Report, Tried, Unconfirmed, Vendor};
use super::{Limit, Shape, Test};

const VSCODE_NORMALIZER: &str = "https://github.com/microsoft/vscode-copilot-chat/blob/1700547f76f4a154cb27130be5b522fb27906648/src/extension/tools/common/toolSchemaNormalizer.ts";
const CLAUDE_CODE_DOCS: &str = "https://code.claude.com/docs/en/mcp";
const ANTHROPIC_DOCS: &str =
    "https://platform.claude.com/docs/en/agents-and-tools/tool-use/define-tools";
const OPENAI_SDK: &str = "`FunctionDefinition` in the openai 6.49.0 package";
const OPENAI_ARRAYS: &str = "https://github.com/streamnative/streamnative-mcp-server/issues/26";
const OPENAI_ROOT: &str = "https://github.com/nspady/google-calendar-mcp/issues/39";
const OPENAI_INVALID: &str = "https://github.com/smallmain/vscode-unify-chat-provider/issues/162";
const BEDROCK_SDK: &str = "`ToolSpecification` in botocore 1.45.11";
const GEMINI_SDK: &str = "`FunctionDeclaration` in the @google/genai 2.32.0 package";
const CLAUDE_CODE_RUN: &str = "version 2.1.358, with a mock model";
const CODEX_RUN: &str = "version 0.177.4, with a mock model";
const GEMINI_CLI_RUN: &str = "version 0.72.0, with a mock model";

/// Every known limit.
#[rustfmt::skip]
pub static LIMITS: &[Limit] = &[
    Limit {
        test: Test::NameCharacters("_-"), clients: &[AnthropicApi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Vendor, date: "2026-09", source: ANTHROPIC_DOCS,
    },
    Limit {
        test: Test::NameCharacters("_-"), clients: &[OpenAiApi, AzureOpenAi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Vendor, date: "2027-01", source: OPENAI_SDK,
    },
    Limit {
        test: Test::NameCharacters("_-"), clients: &[Bedrock],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Vendor, date: "2027-01", source: BEDROCK_SDK,
    },
    Limit {
        test: Test::NameCharacters("_-.:"), clients: &[GeminiApi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Vendor, date: "2027-01", source: GEMINI_SDK,
    },
    Limit {
        test: Test::NameCharacters("_-.:"), clients: &[GeminiCli],
        verdict: Degraded, effect: "turns the other characters into `_`",
        evidence: Tried, date: "2027-01", source: GEMINI_CLI_RUN,
    },
    Limit {
        test: Test::NameCharacters("_-"), clients: &[ClaudeCode],
        verdict: Degraded, effect: "turns the other characters into `_`",
        evidence: Tried, date: "2027-01", source: CLAUDE_CODE_RUN,
    },
    Limit {
        test: Test::NameCharacters("_-"), clients: &[Codex],
        verdict: Degraded, effect: "turns the other characters into `_`",
        evidence: Tried, date: "2027-01", source: CODEX_RUN,
    },
    Limit {
        test: Test::NameClash, clients: &[ClaudeCode],
        verdict: ToolDropped, effect: "leaves the tool out",
        evidence: Tried, date: "2027-01", source: CLAUDE_CODE_RUN,
    },
    Limit {
        test: Test::NameStart, clients: &[GeminiApi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Vendor, date: "2027-01", source: GEMINI_SDK,
    },
    Limit {
        test: Test::NameLength(128), clients: &[AnthropicApi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Vendor, date: "2026-09", source: ANTHROPIC_DOCS,
    },
    Limit {
        test: Test::NameLength(128), clients: &[GeminiApi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Vendor, date: "2027-01", source: GEMINI_SDK,
    },
    Limit {
        test: Test::NameLength(64), clients: &[OpenAiApi, AzureOpenAi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Vendor, date: "2027-01", source: OPENAI_SDK,
    },
    Limit {
        test: Test::NameLength(64), clients: &[Bedrock],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Vendor, date: "2027-01", source: BEDROCK_SDK,
    },
    Limit {
        test: Test::NameWithServer(121), clients: &[ClaudeCode],
        verdict: ToolDropped, effect: "leaves the tool out, as `mcp__<server>__<tool>` is over 128 characters",
        evidence: Tried, date: "2027-01", source: CLAUDE_CODE_RUN,
    },
    Limit {
        test: Test::NameWithServer(58), clients: &[GeminiCli],
        verdict: Degraded, effect: "cuts the middle out of `mcp_<server>_<tool>` above 63 characters",
        evidence: Tried, date: "2027-01", source: GEMINI_CLI_RUN,
    },
    Limit {
        test: Test::NameWithServer(60), clients: &[Cursor],
        verdict: ToolDropped, effect: "filters the tool out",
        evidence: Report, date: "2026-02", source: "https://github.com/ComposioHQ/composio/issues/2788",
    },
    Limit {
        test: Test::NameWithServer(121), clients: &[Codex],
        verdict: Degraded, effect: "replaces the name's end with a hash",
        evidence: Tried, date: "2027-01", source: CODEX_RUN,
    },
    Limit {
        test: Test::NameLength(46), clients: &[VsCode],
        verdict: Degraded, effect: "may shorten the name, to fit a prefix of up to 18 characters into 64",
        evidence: Unconfirmed, date: "2027-01", source: "`McpToolName` in copies of microsoft/vscode",
    },
    Limit {
        test: Test::DescriptionLength(4096), clients: &[ClaudeCode],
        verdict: Degraded, effect: "cuts off the rest, or what is past 16384 when its tool search loads the tool",
        evidence: Tried, date: "2027-01", source: CLAUDE_CODE_RUN,
    },
    Limit {
        test: Test::InstructionsLength(4096), clients: &[ClaudeCode],
        verdict: Degraded, effect: "cuts off the rest",
        evidence: Tried, date: "2027-01", source: CLAUDE_CODE_RUN,
    },
    Limit {
        test: Test::DescriptionLength(1024), clients: &[AzureOpenAi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Report, date: "2027-01", source: "https://github.com/modelcontextprotocol/servers/issues/799",
    },
    Limit {
        test: Test::EmptyDescription, clients: &[Bedrock],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Vendor, date: "2027-01", source: BEDROCK_SDK,
    },
    Limit {
        test: Test::SchemaBytes(5000), clients: &[Codex],
        verdict: Degraded, effect: "removes every parameter's description, then references, deep objects and unions, until it fits",
        evidence: Tried, date: "2027-01", source: CODEX_RUN,
    },
    Limit {
        test: Test::ToolCount(128), clients: &[VsCode],
        verdict: ServerDropped, effect: "fails the request until tools are switched off",
        evidence: Report, date: "2026-09", source: "https://github.com/microsoft/vscode/issues/337428",
    },
    Limit {
        test: Test::ToolCount(512), clients: &[GeminiApi, GeminiCli],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Vendor, date: "2027-01", source: "`Tool.functionDeclarations` in the @google/genai 2.32.0 package",
    },
    Limit {
        test: Test::ToolCount(128), clients: &[OpenAiApi, AzureOpenAi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Report, date: "2025-11", source: "https://github.com/zed-industries/zed/issues/42393",
    },
    Limit {
        test: Test::ToolCount(80), clients: &[Cursor],
        verdict: Degraded, effect: "warned above 80 tools, and earlier used only the first 40",
        evidence: Unconfirmed, date: "2025-09", source: "https://github.com/Snowflake-Labs/mcp/issues/77",
    },
    Limit {
        test: Test::Shape(Shape::RootUnion), clients: &[AnthropicApi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Vendor, date: "2026-08", source: CLAUDE_CODE_DOCS,
    },
    Limit {
        test: Test::Shape(Shape::RootUnion), clients: &[ClaudeCode],
        verdict: Degraded, effect: "merges the branches' properties, and sums up the rule in the description",
        evidence: Tried, date: "2027-01", source: CLAUDE_CODE_RUN,
    },
    Limit {
        test: Test::Shape(Shape::RootUnion), clients: &[VsCode],
        verdict: Degraded, effect: "deletes it",
        evidence: Vendor, date: "2026-08", source: VSCODE_NORMALIZER,
    },
    Limit {
        test: Test::Shape(Shape::RootCondition), clients: &[VsCode],
        verdict: Degraded, effect: "deletes it",
        evidence: Vendor, date: "2026-08", source: VSCODE_NORMALIZER,
    },
    Limit {
        test: Test::Shape(Shape::RootCondition), clients: &[Codex],
        verdict: Degraded, effect: "deletes it",
        evidence: Tried, date: "2027-01", source: CODEX_RUN,
    },
    Limit {
        test: Test::Shape(Shape::RootNotObject), clients: &[VsCode],
        verdict: ToolDropped, effect: "swaps in an empty schema",
        evidence: Vendor, date: "2026-08", source: VSCODE_NORMALIZER,
    },
    Limit {
        test: Test::Shape(Shape::RootNotObject), clients: &[Bedrock],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Vendor, date: "2027-01", source: BEDROCK_SDK,
    },
    Limit {
        test: Test::Shape(Shape::RootNotObject), clients: &[ClaudeCode],
        verdict: ToolDropped, effect: "leaves the tool out",
        evidence: Tried, date: "2027-01", source: CLAUDE_CODE_RUN,
    },
    Limit {
        test: Test::Shape(Shape::RootNotObject), clients: &[GeminiCli],
        verdict: ServerDropped, effect: "loses all of the server's tools",
        evidence: Tried, date: "2027-01", source: GEMINI_CLI_RUN,
    },
    Limit {
        test: Test::Shape(Shape::OutputNotObject), clients: &[GeminiCli],
        verdict: ServerDropped, effect: "loses all of the server's tools",
        evidence: Tried, date: "2027-01", source: GEMINI_CLI_RUN,
    },
    Limit {
        test: Test::Shape(Shape::MalformedRoot), clients: &[GeminiCli],
        verdict: ServerDropped, effect: "loses all of the server's tools",
        evidence: Tried, date: "2027-01", source: GEMINI_CLI_RUN,
    },
    Limit {
        test: Test::Shape(Shape::BooleanSchema), clients: &[ClaudeDesktop],
        verdict: ServerDropped, effect: "loses all of the server's tools",
        evidence: Report, date: "2027-01", source: "https://github.com/anthropics/claude-code/issues/92900",
    },
    Limit {
        test: Test::Shape(Shape::TopLevelBoolean), clients: &[GeminiCli],
        verdict: ServerDropped, effect: "loses all of the server's tools",
        evidence: Tried, date: "2027-01", source: GEMINI_CLI_RUN,
    },
    Limit {
        test: Test::Shape(Shape::OddKey), clients: &[AnthropicApi],
        verdict: ServerDropped, effect: "refuses every request",
        evidence: Report, date: "2026-08", source: "https://github.com/anthropics/claude-code/issues/79418",
    },
    Limit {
        test: Test::Shape(Shape::OddKey), clients: &[ClaudeCode],
        verdict: ToolDropped, effect: "leaves the tool out",
        evidence: Tried, date: "2027-01", source: CLAUDE_CODE_RUN,
    },
    Limit {
        test: Test::Shape(Shape::WaitParameter), clients: &[GeminiCli],
        verdict: Degraded, effect: "puts its own boolean in its place, and refuses any other value",
        evidence: Tried, date: "2027-01", source: GEMINI_CLI_RUN,
    },
    Limit {
        test: Test::Shape(Shape::NonIdentifierKey), clients: &[GeminiApi],
        verdict: Degraded, effect: "documents the key as invalid",
        evidence: Unconfirmed, date: "2027-01", source: GEMINI_SDK,
    },
    Limit {
        test: Test::Shape(Shape::ArrayWithoutItems), clients: &[VsCode],
        verdict: ServerDropped, effect: "throws while preparing the tool list",
        evidence: Vendor, date: "2026-08", source: VSCODE_NORMALIZER,
    },
    Limit {
        test: Test::Shape(Shape::ArrayWithoutItems), clients: &[OpenAiApi, AzureOpenAi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Report, date: "2025-05", source: OPENAI_ARRAYS,
    },
    Limit {
        test: Test::Shape(Shape::OptionalArrayWithoutItems), clients: &[OpenAiApi, AzureOpenAi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Report, date: "2025-05", source: OPENAI_ARRAYS,
    },
    Limit {
        test: Test::Shape(Shape::RootWithoutProperties), clients: &[OpenAiApi, AzureOpenAi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Report, date: "2025-12", source: "https://github.com/github/github-mcp-server/issues/1548",
    },
    Limit {
        test: Test::Shape(Shape::RootNotObject), clients: &[OpenAiApi, AzureOpenAi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Report, date: "2025-06", source: OPENAI_ROOT,
    },
    Limit {
        test: Test::Shape(Shape::RootUnion), clients: &[OpenAiApi, AzureOpenAi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Report, date: "2025-06", source: OPENAI_ROOT,
    },
    Limit {
        test: Test::Shape(Shape::RootNotOrEnum), clients: &[OpenAiApi, AzureOpenAi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Report, date: "2025-06", source: OPENAI_ROOT,
    },
    Limit {
        test: Test::Shape(Shape::Invalid), clients: &[OpenAiApi, AzureOpenAi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Report, date: "2026-05", source: OPENAI_INVALID,
    },
    Limit {
        test: Test::Shape(Shape::TupleItems), clients: &[OpenAiApi, AzureOpenAi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Report, date: "2026-05", source: OPENAI_INVALID,
    },
    Limit {
        test: Test::Shape(Shape::RootNotObject), clients: &[AnthropicApi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Vendor, date: "2026-09", source: ANTHROPIC_DOCS,
    },
    Limit {
        test: Test::Shape(Shape::OldOutputDialect), clients: &[ClaudeDesktop],
        verdict: ToolDropped, effect: "lists the tool, then refuses each call",
        evidence: Unconfirmed, date: "2026-08", source: "https://github.com/anthropics/claude-code/issues/88882",
    },
    Limit {
        test: Test::Shape(Shape::Invalid), clients: &[AnthropicApi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Report, date: "2027-01", source: "https://github.com/anthropics/claude-code/issues/586",
    },
    Limit {
        test: Test::Shape(Shape::TupleItems), clients: &[AnthropicApi],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Report, date: "2027-01", source: "https://github.com/anthropics/claude-code/issues/586",
    },
    Limit {
        test: Test::Shape(Shape::InvalidCurrentDraft), clients: &[ClaudeCode],
        verdict: ToolDropped, effect: "leaves the tool out",
        evidence: Tried, date: "2027-01", source: CLAUDE_CODE_RUN,
    },
    Limit {
        test: Test::Shape(Shape::InvalidOlderDraft), clients: &[ClaudeCode],
        verdict: ServerDropped, effect: "passes it on unchecked, and its API refuses the request",
        evidence: Report, date: "2027-01", source: "https://github.com/anthropics/claude-code/issues/586",
    },
    Limit {
        test: Test::Shape(Shape::Unreadable), clients: &[Codex],
        verdict: ToolDropped, effect: "leaves the tool out",
        evidence: Tried, date: "2027-01", source: CODEX_RUN,
    },
    Limit {
        test: Test::Shape(Shape::Invalid), clients: &[VsCode],
        verdict: ServerDropped, effect: "throws while preparing the tool list",
        evidence: Vendor, date: "2026-08", source: VSCODE_NORMALIZER,
    },
    Limit {
        test: Test::Shape(Shape::TupleItems), clients: &[VsCode],
        verdict: Degraded, effect: "turns the tuple into a union, for Claude, gpt-4 and o4 models",
        evidence: Vendor, date: "2026-08", source: VSCODE_NORMALIZER,
    },
    Limit {
        test: Test::Shape(Shape::RemoteReference), clients: &[ClaudeDesktop, Cursor, VsCode],
        verdict: Degraded, effect: "must not fetch it, and should reject the schema",
        evidence: Vendor, date: "2026-07", source: "https://modelcontextprotocol.io/specification/2026-07-28/basic",
    },
    Limit {
        test: Test::Shape(Shape::RemoteReference), clients: &[ClaudeCode],
        verdict: Degraded, effect: "passes it on unresolved",
        evidence: Tried, date: "2027-01", source: CLAUDE_CODE_RUN,
    },
    Limit {
        test: Test::Shape(Shape::RemoteReference), clients: &[Codex],
        verdict: Degraded, effect: "passes it on unresolved",
        evidence: Tried, date: "2027-01", source: CODEX_RUN,
    },
    Limit {
        test: Test::Shape(Shape::RemoteReference), clients: &[GeminiCli],
        verdict: Degraded, effect: "passes it on unresolved",
        evidence: Tried, date: "2027-01", source: GEMINI_CLI_RUN,
    },
    Limit {
        test: Test::Shape(Shape::BadHeader), clients: &[ClaudeCode, ClaudeDesktop, Cursor, VsCode, Codex, GeminiCli],
        verdict: ToolDropped, effect: "must drop the tool, over HTTP",
        evidence: Vendor, date: "2026-07", source: "https://modelcontextprotocol.io/specification/2026-07-28/server/tools",
    },
    Limit {
        test: Test::Shape(Shape::UndefinedRequired), clients: &[VsCode],
        verdict: Degraded, effect: "drops the entry",
        evidence: Vendor, date: "2026-08", source: VSCODE_NORMALIZER,
    },
    Limit {
        test: Test::Shape(Shape::LongParameterText), clients: &[VsCode],
        verdict: Degraded, effect: "cuts off the rest, for gpt-4 models",
        evidence: Vendor, date: "2026-08", source: VSCODE_NORMALIZER,
    },
    Limit {
        test: Test::Shape(Shape::UnstatedKeyword), clients: &[Codex],
        verdict: Degraded, effect: "never shows it to the model, nor any `pattern` or `format`",
        evidence: Tried, date: "2027-01", source: CODEX_RUN,
    },
    Limit {
        test: Test::Shape(Shape::BeyondOpenApi), clients: &[GeminiApi],
        verdict: Degraded, effect: "takes it only in `parametersJsonSchema`, and refuses it in `parameters`",
        evidence: Report, date: "2027-01", source: "https://github.com/promptfoo/promptfoo/issues/6902",
    },
    Limit {
        test: Test::Shape(Shape::UnanchoredPattern), clients: &[LlamaCpp],
        verdict: ServerDropped, effect: "refuses the request",
        evidence: Tried, date: "2027-01", source: "build 9222; see also `_visit_pattern` in the copy of llama.cpp in llama-cpp-python 0.3.23",
    },
    Limit {
        test: Test::Shape(Shape::PatternEscape), clients: &[LlamaCpp],
        verdict: Degraded, effect: "cannot compile its grammar, and then constrains no tool's arguments",
        evidence: Tried, date: "2027-01", source: "build 9222; see also `parse_char` in the copy of llama.cpp in llama-cpp-python 0.3.23",
    },
    Limit {
        test: Test::Shape(Shape::PatternEscape), clients: &[LlamaCpp],
        verdict: ServerDropped, effect: "refuses the request, in later builds",
        evidence: Report, date: "2026-08", source: "https://github.com/ggml-org/llama.cpp/issues/27580",
    },
];
