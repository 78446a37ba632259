//! Doc comments, with the place of each line.

use proc_macro2::Span;
use syn::{Attribute, Expr, Lit, Meta};

/// A doc comment.
pub struct Docs {
    pub text: String,
    /// One for each line of the text.
    spans: Vec<Span>,
}

impl Docs {
    pub fn of(attributes: &[Attribute]) -> Self {
        let (mut lines, mut spans) = (Vec::new(), Vec::new());
        for attribute in attributes
            .iter()
            .filter(|attribute| attribute.path().is_ident("doc"))
        {
            if let Meta::NameValue(doc) = &attribute.meta
                && let Expr::Lit(literal) = &doc.value
                && let Lit::Str(comment) = &literal.lit
            {
                let text = comment.value();
                // In a block comment, a star on the left of each line is decoration.
                let decorated = text
                    .lines()
                    .skip(1)
                    .all(|line| line.trim().is_empty() || line.trim().starts_with('*'));
                for (number, line) in text.split('\n').enumerate() {
                    let undecorated = line
                        .trim_start()
                        .strip_prefix('*')
                        .filter(|_| decorated && number > 0);
                    lines.push(undecorated.unwrap_or(line).to_owned());
                    spans.push(comment.span());
                }
            }
        }
        Self {
            text: lines.join("\n"),
            spans,
        }
    }

    /// Where the line with this number, from 0, was written.
    pub fn span(&self, line: usize) -> Option<Span> {
        self.spans.get(line).copied()
    }
}
