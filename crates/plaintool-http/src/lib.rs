//! The one HTTP client of plaintool. Compression, character sets, redirects, cookies, proxies,
//! certificates and `Retry-After` are decided here, as `curl` decides them where it can.
//!
//! A write is sent once, unless the server says that it was not done. When it fails,
//! [`Failure::may_be_done`] and [`Response::may_be_done`] say whether it could have had its effect.
//!
//! ```no_run
//! use plaintool_http::{Client, Request, Url};
//!
//! # async fn fetch(url: Url) -> Result<(), plaintool_http::Failure> {
//! let response = Client::new().send(Request::get(url)).await?;
//! if response.status().is_success() {
//!     println!("{}", response.read(1 << 20).await?.text());
//! }
//! # Ok(())
//! # }
//! ```

pub mod blocking;
mod client;
mod failure;
mod proxy;
mod request;
mod response;
mod route;
mod tls;

pub use client::Client;
pub use failure::{Cause, Failure};
pub use proxy::is_loopback;
pub use request::Request;
pub use reqwest::{Method, StatusCode, Url, header};
pub use response::{Body, Response};
