//! Tests against a scripted model on loopback. No real model or provider is involved.

#[path = "../../../plaintool-sources/tests/it/support/api.rs"]
mod api;
mod cases;
mod comparison;
mod drafting;
mod mock;
mod providers;
mod reports;
mod requests;
mod scoring;
mod statistics;
mod support;
