//! The attribute macros of plaintool.
