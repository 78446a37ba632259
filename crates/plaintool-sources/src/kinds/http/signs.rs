//! What a reply says, in the usual ways, about further pages.

use plaintool_http::header::{CONTENT_RANGE, HeaderMap, LINK};

use super::document::{Document, bare};
use super::reply::Reply;

/// The members in which APIs keep the facts about a page.
const ENVELOPES: &[&str] = &[
    "cursor",
    "cursors",
    "info",
    "links",
    "meta",
    "metadata",
    "next",
    "nextpage",
    "page",
    "pageinfo",
    "pagination",
    "paging",
    "responsemetadata",
    "resultinfo",
];
const NEXT: &[&str] = &[
    "continuation",
    "continuationtoken",
    "continue",
    "lastevaluatedkey",
    "next",
    "nextcursor",
    "nextlink",
    "nextmarker",
    "nextoffset",
    "nextpage",
    "nextpagecursor",
    "nextpagelink",
    "nextpagetoken",
    "nextpageuri",
    "nextpageurl",
    "nextrecordsurl",
    "nexttoken",
    "nexturl",
    "odatanextlink",
];
const HAS_MORE: &[&str] = &[
    "hasmore",
    "hasmoreitems",
    "hasmorepages",
    "hasmoreresults",
    "hasnext",
    "hasnextpage",
    "istruncated",
    "more",
    "morerecords",
    "truncated",
];
const IS_LAST: &[&str] = &["islast", "islastpage"];
const ITEM_COUNT: &[&str] = &[
    "odatacount",
    "total",
    "totalcount",
    "totalelements",
    "totalentries",
    "totalitems",
    "totalrecords",
    "totalresults",
    "totalsize",
    "wptotal",
];
const PAGE_COUNT: &[&str] = &["lastpage", "pagecount", "totalpages", "wptotalpages"];

/// Each sign comes with words for where it is.
#[derive(Default)]
pub(super) struct Signs {
    /// The next page's URL.
    pub link: Option<(String, String)>,
    /// A token, or a flag that is true.
    more: Option<String>,
    /// Whether a flag says that this page is the last.
    is_last: bool,
    items: Option<(u64, String)>,
    pages: Option<(u64, String)>,
}

impl Signs {
    /// Looks at the headers, and at the objects around the list that `select` points to.
    pub fn of(reply: &Reply, select: &str) -> Self {
        let mut signs = Self::default();
        signs.read_headers(&reply.headers);
        if let Some(document) = reply.document() {
            for (end, _) in select.match_indices('/') {
                if let Some(holder) = document.at(&select[..end]) {
                    signs.read_object(holder, &select[..end], select, 2);
                }
            }
        }
        if signs.is_last {
            signs.link = None;
        }
        signs
    }

    /// The sign, if there is one, that the list goes on. `count` is how many items it has had up
    /// to the end of this page, if that is known.
    pub fn of_more(&self, count: Option<usize>) -> Option<&str> {
        let total = self
            .items
            .as_ref()
            .zip(count)
            .filter(|((total, _), count)| total > &(*count as u64));
        let pages = self
            .pages
            .as_ref()
            .filter(|(pages, _)| *pages > 1 && count.is_some());
        let sign = (self.link.as_ref().map(|(_, place)| place))
            .or(self.more.as_ref())
            .or(total.map(|((_, place), _)| place))
            .or(pages.map(|(_, place)| place));
        sign.filter(|_| !self.is_last).map(String::as_str)
    }

    fn read_headers(&mut self, headers: &HeaderMap) {
        self.link = next_link(headers).map(|url| (url.to_owned(), "a `Link` header".into()));
        for (name, value) in headers {
            let value = value.to_str().unwrap_or_default();
            let place = format!("the header `{name}`");
            if let Some(name) = name.as_str().strip_prefix("x-") {
                self.read_value(&bare(name), value, place);
            } else if name == CONTENT_RANGE && !value.starts_with("bytes") {
                self.read_value("total", value.rsplit('/').next().unwrap_or_default(), place);
            }
        }
    }

    fn read_object(&mut self, object: Document<'_>, pointer: &str, select: &str, depth: u8) {
        let members = object.members().unwrap_or_default();
        // What has an id may be a record, whose `total` or `next` is data.
        let is_record = members.contains_key("id");
        for (key, member) in members {
            let name = bare(&key);
            let here = format!("{pointer}/{key}");
            if here == select || (is_record && matches!(name.as_str(), "total" | "next")) {
                continue;
            }
            let is_hollow = || {
                member
                    .members()
                    .is_some_and(|inner| inner.values().all(|value| value.text() == "null"))
            };
            if NEXT.contains(&name.as_str()) && is_hollow() {
                continue;
            }
            let is_in_next = NEXT.iter().any(|next| bare(pointer).ends_with(next));
            let name = if is_in_next && matches!(name.as_str(), "href" | "link" | "uri" | "url") {
                "next"
            } else {
                &name
            };
            let text =
                serde_json::from_str(member.text()).unwrap_or_else(|_| member.text().to_owned());
            self.read_value(name, &text, format!("`{here}`"));
            if depth > 0 && ENVELOPES.contains(&name) {
                self.read_object(member, &here, select, depth - 1);
            }
        }
    }

    fn read_value(&mut self, name: &str, value: &str, place: String) {
        let is_url = ["http://", "https://", "/", "?"]
            .iter()
            .any(|start| value.starts_with(start));
        let is_token = ["token", "cursor", "key"]
            .iter()
            .any(|end| name.ends_with(end));
        match value {
            "" | "null" | "0" | "-1" => {}
            "false" if IS_LAST.contains(&name) => self.more = Some(place),
            "false" => self.is_last |= HAS_MORE.contains(&name),
            "true" if HAS_MORE.contains(&name) => self.more = Some(place),
            _ if NEXT.contains(&name) && is_url && !is_token => {
                self.link.get_or_insert((value.to_owned(), place));
            }
            _ if NEXT.contains(&name) => self.more = Some(place),
            // A number here is this page's place, and a text is a token for the next.
            _ if name == "offset" && value.parse::<f64>().is_err() => self.more = Some(place),
            _ if ITEM_COUNT.contains(&name) => self.items = value.parse().ok().zip(Some(place)),
            _ if PAGE_COUNT.contains(&name) => self.pages = value.parse().ok().zip(Some(place)),
            _ => {}
        }
    }
}

/// The target of RFC 8288's `<…>; rel="next"`.
pub(super) fn next_link(headers: &HeaderMap) -> Option<&str> {
    let values = headers
        .get_all(LINK)
        .iter()
        .filter_map(|value| str::from_utf8(value.as_bytes()).ok());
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
