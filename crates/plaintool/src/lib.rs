//! MCP servers in which a typed, documented function is a tool.
