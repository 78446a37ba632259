//! A page of a walk, with what the walk had to leave out.

use plaintool::prelude::*;
use serde::Serialize;

/// So that the names leave room for the items.
const MAX_NAMED_BYTES: usize = 400;

#[data]
#[derive(Clone)]
pub(super) struct LeftOut {
    /// Why they are left out.
    reason: String,
    /// How many there are in this page's part of the folder.
    count: u64,
    /// The first of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    paths: Vec<String>,
}

/// Why a file or folder is left out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reason {
    Credentials,
    Binary,
    Unreadable,
    LongLine,
    Unnamed,
    TooDeep,
    LinkOutside,
    LinkToFolder,
}

impl Reason {
    fn text(self) -> &'static str {
        match self {
            Self::Credentials => "held back, as it may hold credentials",
            Self::Binary => "binary, not text",
            Self::Unreadable => "cannot be read",
            Self::LongLine => "searched only up to a line of over 64 MiB",
            Self::Unnamed => "its name is not Unicode",
            Self::TooDeep => "too deep; pass it as `path` to go on",
            Self::LinkOutside => "a link that leads out of the folder, or to nothing",
            Self::LinkToFolder => "a link to a folder; pass it as `path` to enter it",
        }
    }
}

/// Gathers one page.
pub(super) struct Report<'a, T> {
    paging: &'a Paging,
    items: Vec<T>,
    left_out: Vec<LeftOut>,
    /// What had been left out when the page was full. The rest belongs to the next, if there is one.
    when_full: Vec<LeftOut>,
}

impl<'a, T> Report<'a, T> {
    pub fn new(paging: &'a Paging) -> Self {
        Self {
            paging,
            items: Vec::new(),
            left_out: Vec::new(),
            when_full: Vec::new(),
        }
    }

    pub fn push(&mut self, item: T) {
        self.items.push(item);
        if self.items.len() == self.paging.limit() {
            self.when_full = self.left_out.clone();
        }
    }

    /// Whether an item beyond the page shows that another page follows.
    pub fn is_full(&self) -> bool {
        self.items.len() > self.paging.limit()
    }

    pub fn leave_out(&mut self, path: &str, reason: Reason) {
        let known = self
            .left_out
            .iter()
            .position(|group| group.reason == reason.text());
        let at = known.unwrap_or_else(|| {
            self.left_out.push(LeftOut {
                reason: reason.text().into(),
                count: 0,
                paths: Vec::new(),
            });
            self.left_out.len() - 1
        });
        let group = &mut self.left_out[at];
        group.count += 1;
        let named: usize = group.paths.iter().map(String::len).sum();
        if reason != Reason::Credentials && named < MAX_NAMED_BYTES {
            group.paths.push(path.into());
        }
    }

    pub fn finish<K: Serialize>(self, key: impl Fn(&T) -> K) -> Result<(Page<T>, Vec<LeftOut>)> {
        let left_out = if self.is_full() {
            self.when_full
        } else {
            self.left_out
        };
        Ok((self.paging.page_by_key(self.items, key)?, left_out))
    }
}
