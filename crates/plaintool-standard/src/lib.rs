//! The tool description standard: its model, parser and rules.
