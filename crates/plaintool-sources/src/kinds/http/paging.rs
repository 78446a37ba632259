//! The ways in which APIs page their lists.

use plaintool::{Error, Result};
use reqwest::header::{HeaderMap, LINK};
use serde_json::{Map, Value};

use super::document::Document;
use super::recipe::{Place, Recipe};
use super::reply::read_pointer;
use super::request::{Request, Style};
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
}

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

impl Upstream {
    pub fn read(table: &Table<'_>, recipe: &Recipe) -> Option<Self> {
        let schemes = [
            ("cursor", Scheme::Cursor),
            ("last", Scheme::Last),
            ("link", Scheme::Link),
            ("page", Scheme::Page),
            ("offset", Scheme::Offset),
        ];
        let Some(scheme) = table.require("kind", "\"cursor\"").choice("kind", &schemes) else {
            table.report_missing_keys();
            return None;
        };
        let mut upstream = Self {
            scheme,
            parameter: String::new(),
            place: Place::Query,
            next: None,
            has_more: read_pointer(table, "has_more"),
            first: 0,
        };
        if scheme != Scheme::Link {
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
        }
        table.finish();
        Some(upstream)
    }

    /// Whether the API itself says that a next page exists, so that none is fetched to find out.
    pub fn announces_pages(&self) -> bool {
        self.has_more.is_some() || matches!(self.scheme, Scheme::Cursor | Scheme::Link)
    }

    /// Makes a request ask for a page. A position comes back through the caller, so it is not
    /// allowed to change anything that the file or an argument decides.
    pub fn apply(&self, position: &Position, recipe: &Recipe, request: &mut Request) {
        let is_ours = |name: &str| match self.scheme {
            Scheme::Link => !recipe.sets(Place::Query, name),
            _ => name == self.parameter,
        };
        for (name, value) in position.iter().filter(|(name, _)| is_ours(name)) {
            match self.place {
                Place::Body => request.set_in_body(name, value.clone()),
                _ => request.values.add_query(name, value, Style::Repeat),
            }
        }
    }

    /// The position after a page of these items, if the list goes on.
    pub fn following(
        &self,
        current: &Position,
        items: &[Document<'_>],
        (reply, headers): (Document<'_>, &HeaderMap),
        recipe: &Recipe,
    ) -> Result<Option<Position>> {
        let has_more = self
            .has_more
            .as_deref()
            .and_then(|pointer| reply.at(pointer));
        if has_more.map(Document::text) == Some("false") {
            return Ok(None);
        }
        let holder = if self.scheme == Scheme::Last {
            items.last().copied()
        } else {
            Some(reply)
        };
        let token = holder
            .zip(self.next.as_deref())
            .and_then(|(holder, pointer)| holder.at(pointer));
        let token = token.map(Document::value).transpose()?;
        let token = token.filter(|token| {
            token.is_number() || token.as_str().is_some_and(|text| !text.is_empty())
        });
        let number = current
            .get(&self.parameter)
            .and_then(Value::as_u64)
            .unwrap_or(self.first);
        let only = |value: Value| Position::from_iter([(self.parameter.clone(), value)]);
        let next = match self.scheme {
            Scheme::Cursor | Scheme::Last => token.map(only),
            Scheme::Link if self.next.is_some() => token
                .as_ref()
                .and_then(Value::as_str)
                .map(|url| from_link(url, recipe)),
            Scheme::Link => next_link(headers).map(|url| from_link(url, recipe)),
            Scheme::Page | Scheme::Offset if items.is_empty() => None,
            Scheme::Page => Some(only(number.saturating_add(1).into())),
            Scheme::Offset => Some(only(number.saturating_add(items.len() as u64).into())),
        };
        if next.as_ref() == Some(current) {
            return Err(same_page());
        }
        Ok(next)
    }
}

/// The error for an API that does not advance, as when it ignores the paging value.
pub(super) fn same_page() -> Error {
    Error::unavailable(
        "The API gives the same page again as the next one, so the list cannot be continued.",
    )
    .code("UNEXPECTED_REPLY")
}

/// Keeps only the link's own query values. Its host and path are never used, and the credentials
/// that it may repeat stay out of the cursor.
fn from_link(url: &str, recipe: &Recipe) -> Position {
    let query = url
        .split('#')
        .next()
        .and_then(|url| url.split_once('?'))
        .unwrap_or_default()
        .1;
    let pairs = url::form_urlencoded::parse(query.as_bytes());
    let pairs = pairs.filter(|(name, _)| !recipe.sets(Place::Query, name));
    pairs
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}

/// The target of RFC 8288's `<…>; rel="next"`.
fn next_link(headers: &HeaderMap) -> Option<&str> {
    let values = headers
        .get_all(LINK)
        .iter()
        .filter_map(|value| value.to_str().ok());
    let mut links =
        values.flat_map(|value| value.split('<').filter_map(|link| link.split_once('>')));
    let is_next = |attribute: &str| {
        attribute.split_once('=').is_some_and(|(name, relations)| {
            let mut relations = relations.split(['"', ' ', ',']);
            name.trim().eq_ignore_ascii_case("rel")
                && relations.any(|relation| relation.eq_ignore_ascii_case("next"))
        })
    };
    links
        .find(|(_, attributes)| attributes.split(';').any(is_next))
        .map(|(url, _)| url)
}
