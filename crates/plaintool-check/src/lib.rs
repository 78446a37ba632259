//! Finds what would make an agent choose or call an MCP tool wrongly.
