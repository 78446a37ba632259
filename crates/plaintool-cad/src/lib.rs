//! An MCP server for parametric CAD, with real geometry.
