//! MCP tools over SQLite, PostgreSQL, HTTP APIs and folders, from a config file.
