//! Classes the changes between two versions of an MCP server's tools.
