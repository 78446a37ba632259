//! Tests with a real model whether the right MCP tool gets called.
