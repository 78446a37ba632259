//! The ways in which APIs page their lists.

use plaintool::{Error, Result};
use serde_json::{Map, Value};

use super::document::Document;
use super::link::{self, Seal};
use super::recipe::{Place, Recipe};
use super::reply::{Reply, unexpected};
use super::request::{Request, Style};
use super::selection::read_pointer;
use super::signs::{Signs, next_link};
use crate::config::Table;

/// The values that ask an API for one of its pages. There are none for the first.
pub(super) type Position = Map<String, Value>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scheme {
    /// The reply holds a token for the next page.
    Cursor,
    /// The next page is the one after a field of the last item.
    Last,
    /// A `Link` header, or the reply, holds the next page's URL.
    Link,
    /// Pages are numbered.
    Page,
    /// Items are numbered.
    Offset,
    /// One reply is all that is wanted.
    None,
}

/// What APIs say, with a 400 or a 422, of a page past the last.
const PAST_THE_END: &[&str] = &[
    "invalid page",
    "no such page",
    "out of range",
    "page not found",
];

pub(super) struct Upstream {
    scheme: Scheme,
    parameter: String,
    place: Place,
    /// Where the reply has the token or the URL, or where the last item has its field.
    next: Option<String>,
    /// Where the reply says whether more pages follow.
    has_more: Option<String>,
    /// The number of the first page or item.
    first: u64,
}

/// With no `paging`, links are followed, and any other sign of a next page is an error.
impl Default for Upstream {
    fn default() -> Self {
        Self {
            scheme: Scheme::Link,
            parameter: "link".into(),
            place: Place::Query,
            next: None,
            has_more: None,
            first: 0,
        }
    }
}

impl Upstream {
    pub fn read(table: &Table<'_>, recipe: &Recipe) -> Option<Self> {
        let schemes = [
            ("cursor", Scheme::Cursor),
            ("last", Scheme::Last),
            ("link", Scheme::Link),
            ("page", Scheme::Page),
            ("offset", Scheme::Offset),
            ("none", Scheme::None),
        ];
        let Some(scheme) = table.require("kind", "\"cursor\"").choice("kind", &schemes) else {
            table.report_missing_keys();
            return None;
        };
        let mut upstream = Self {
            scheme,
            has_more: read_pointer(table, "has_more"),
            ..Self::default()
        };
        if !matches!(scheme, Scheme::Link | Scheme::None) {
            upstream.parameter = table
                .require("param", "\"page\"")
                .string("param")
                .unwrap_or_default();
            let place = table.choice("in", &[("query", Place::Query), ("body", Place::Body)]);
            upstream.place = place.unwrap_or(recipe.default_place());
            if recipe.sets(upstream.place, &upstream.parameter) {
                table.fault(
                    "param",
                    "the request already has this value",
                    "leave it to `paging` alone",
                );
            }
        }
        match scheme {
            Scheme::Cursor => {
                upstream.next = read_pointer(table.require("next", "\"/next_cursor\""), "next")
            }
            Scheme::Last => upstream.next = read_pointer(table.require("next", "\"/id\""), "next"),
            Scheme::Link => upstream.next = read_pointer(table, "next"),
            Scheme::Page | Scheme::Offset => {
                let first = table.count("first", 0..=1).map(|first| first as u64);
                upstream.first = first.unwrap_or(u64::from(scheme == Scheme::Page));
            }
            Scheme::None => {}
        }
        table.finish();
        Some(upstream)
    }

    /// Whether the API itself says that a next page exists, so that none is fetched to find out.
    pub fn announces_pages(&self) -> bool {
        self.has_more.is_some() || matches!(self.scheme, Scheme::Cursor | Scheme::Link)
    }

    /// Makes the first page's request ask for another page. A position comes back through the
    /// caller, so it can set nothing but the paging value, or be a link that was sealed here.
    pub fn apply(&self, position: &Position, recipe: &Recipe, request: &mut Request) -> Result<()> {
        let Some(value) = position.get(&self.parameter) else {
            return Ok(());
        };
        match (self.scheme, self.place) {
            (Scheme::None, _) => {}
            (Scheme::Link, _) => {
                let target = Seal::new(request).open(value.as_str().unwrap_or_default())?;
                request.aim_at(&target, &recipe.standing);
            }
            (_, Place::Body) => request.set_in_body(&self.parameter, value.clone()),
            _ => request
                .values
                .add_query(&self.parameter, value, Style::Repeat),
        }
        Ok(())
    }

    /// Whether a refusal only says that a page, which was asked for on a guess, does not exist.
    pub fn is_past_the_end(&self, position: &Position, reply: &Reply) -> bool {
        let is_guess = matches!(self.scheme, Scheme::Page | Scheme::Offset)
            && self.has_more.is_none()
            && !position.is_empty();
        is_guess
            && match reply.status.as_u16() {
                404 | 416 => true,
                400 | 422 => {
                    let reason = reply.reason().to_lowercase().replace('_', " ");
                    PAST_THE_END.iter().any(|words| reason.contains(words))
                }
                _ => false,
            }
    }

    /// The position after a page, if the list goes on. `first` is the first page's request.
    pub fn following(
        &self,
        current: &Position,
        page: &Received<'_>,
        first: &Request,
    ) -> Result<Option<Position>> {
        let document = page.reply.document();
        let has_more = document
            .zip(self.has_more.as_deref())
            .and_then(|(document, pointer)| document.at(pointer));
        let has_more = has_more.and_then(|flag| flag.text().parse::<bool>().ok());
        if has_more == Some(false) || self.scheme == Scheme::None {
            return Ok(None);
        }
        let holder = if self.scheme == Scheme::Last {
            page.items.last().copied()
        } else {
            document
        };
        let found = holder
            .zip(self.next.as_deref())
            .and_then(|(holder, pointer)| holder.at(pointer));
        let found = found.map(Document::value).transpose()?;
        let token = found
            .clone()
            .filter(|token| !token.is_null() && *token != false && token != "");
        let number = current
            .get(&self.parameter)
            .and_then(Value::as_u64)
            .unwrap_or(self.first);
        let next = match self.scheme {
            Scheme::Page if has_more == Some(true) || !page.items.is_empty() => {
                Some(number.saturating_add(1).into())
            }
            Scheme::Offset if !page.items.is_empty() => {
                Some(number.saturating_add(page.items.len() as u64).into())
            }
            Scheme::Page | Scheme::Offset | Scheme::None => None,
            Scheme::Cursor | Scheme::Last => token,
            Scheme::Link => match self.link(token, page)? {
                Some(link) => Some(
                    Seal::new(first)
                        .close(&link::target(&link, &page.reply.url)?)
                        .into(),
                ),
                None => None,
            },
        };
        if let Some(next) = next {
            let next = Position::from_iter([(self.parameter.clone(), next)]);
            return if next == *current {
                Err(same_page())
            } else {
                Ok(Some(next))
            };
        }

        let pointer = self.next.as_deref().unwrap_or_default();
        if self.scheme == Scheme::Last && !page.items.is_empty() {
            return Err(stuck(&format!("its last item has no value at `{pointer}`")));
        }
        if has_more == Some(true) {
            return Err(stuck("it says that there is more, but not where"));
        }
        // A `next` that is there and empty is the API's own word that the list has ended.
        if matches!(self.scheme, Scheme::Cursor | Scheme::Link) && found.is_none() {
            let count = current.is_empty().then_some(page.items.len());
            if let Some(sign) = Signs::of(page.reply, page.select).of_more(count) {
                return Err(stuck(&format!("{sign} shows that it has further pages")));
            }
        }
        Ok(None)
    }

    fn link(&self, token: Option<Value>, page: &Received<'_>) -> Result<Option<String>> {
        match (&self.next, token) {
            (None, _) => Ok(next_link(&page.reply.headers)
                .map(str::to_owned)
                .or_else(|| Some(Signs::of(page.reply, page.select).link?.0))),
            (Some(_), None) => Ok(None),
            (Some(_), Some(Value::String(link))) => Ok(Some(link)),
            (Some(pointer), Some(_)) => Err(stuck(&format!("`{pointer}` is not a URL"))),
        }
    }
}

/// One of the API's pages, as it came.
pub(super) struct Received<'a> {
    pub reply: &'a Reply,
    /// Where the reply has its items.
    pub select: &'a str,
    pub items: &'a [Document<'a>],
}

/// The error for an API that does not advance, as when it ignores the paging value.
pub(super) fn same_page() -> Error {
    unexpected(
        "The API gives the same page again as the next one, so the list cannot be continued.",
    )
}

fn stuck(reason: &str) -> Error {
    unexpected(format!(
        "The API's list would be incomplete: {reason}. The tool's `paging` must say how to ask for the next page; tell the user."
    ))
}
