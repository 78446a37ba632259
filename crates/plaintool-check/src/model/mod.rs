//! A catalog, read once into the form that the rules share.

mod docstring;
mod parameter;
mod server;
mod subject;

pub use docstring::{Docstring, Section};
pub use parameter::Parameter;
pub use plaintool_schema::Resolver;
pub use server::Server;
pub use subject::{Mention, Subject};

/// A description, or the part of one that concerns a parameter.
#[derive(Debug, Clone, Copy)]
pub struct Passage<'a> {
    pub text: &'a str,
    /// The pointer of the tool or schema whose description this is.
    pub holder: &'a str,
    /// Where `text` starts in that description.
    pub offset: usize,
}

impl Passage<'_> {
    pub fn pointer(&self) -> String {
        [self.holder, "/description"].concat()
    }
}
