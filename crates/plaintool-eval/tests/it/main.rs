//! Tests against a scripted model on loopback. No real model or provider is involved.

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
