//! Secrets by name, by shape and by value.

mod columns;
mod files;
mod scrubber;
mod text;
