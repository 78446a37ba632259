//! Any MCP server's tool list, and what each client makes of it.
