//! The plaintool command line.
