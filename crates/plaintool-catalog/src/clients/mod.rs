//! What real clients and model APIs do to a tool list: rename, cut, strip or refuse.

mod claude_code;
mod client;
mod codex;
mod gemini_cli;
mod hits;
mod limit;
mod llama;
mod names;
mod shapes;
mod table;
mod verdict;
mod view;

pub use client::{Client, UnknownClient};
pub use hits::{Hit, hits};
pub use limit::{Evidence, Limit, Test};
pub use shapes::Shape;
pub use table::LIMITS;
pub use verdict::Verdict;
pub use view::{Change, View};
