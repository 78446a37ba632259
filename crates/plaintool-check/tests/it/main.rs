//! Tests of the checker through its public API.

mod dialects;
mod examples;
mod hostile;
mod look_alikes;
mod manual;
mod outputs;
mod public_catalogs;
mod settings;
mod strict;
mod support;
mod wording;
