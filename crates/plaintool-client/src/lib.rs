//! An MCP client that copes with real servers, and the config files of MCP hosts.
