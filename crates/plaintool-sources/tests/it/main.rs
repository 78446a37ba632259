//! Tests that load config files and call their tools, against real engines and a loopback API.

mod config;
mod databases;
mod demo;
mod files;
mod http;
mod init;
mod manual;
mod postgres;
mod secrets;
mod sqlite;
mod support;
