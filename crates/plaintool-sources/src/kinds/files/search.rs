//! `search_files`, on ripgrep's searcher.

use std::io::{self, BufReader, Read};
use std::ops::ControlFlow;
use std::sync::Arc;

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, SearcherBuilder, sinks};
use plaintool::prelude::*;
use plaintool::{Call, Param, Tool};

use super::folder::Folder;
use super::walk::Walk;
use super::{Names, glob_parameter, path_parameter};
use crate::text::{composed, decomposed};

const MATCHES_PER_PAGE: u32 = 20;
/// A longer line is shown only around its match.
const MAX_LINE_BYTES: usize = 400;
const BYTES_BEFORE_MATCH: usize = 120;
/// The longest line that can be searched.
const HEAP_LIMIT: usize = 64 << 20;

#[data]
struct Match {
    /// The file's path from the top of the folder.
    path: String,
    /// The line's number, counted from 1.
    line: u64,
    /// What the line says.
    text: String,
    /// Present when `text` is only the part of a long line around the match.
    #[serde(skip_serializing_if = "Option::is_none")]
    truncated: Option<bool>,
}

pub(super) fn tool(folder: Arc<Folder>, names: &Names) -> Tool {
    let Names {
        list,
        read,
        folder: place,
        ..
    } = names;
    let description = format!(
        "Find the lines that contain some text, across the text files in {place}. Use it when you know what a file says \
         but not which file it is. To find files by name, use [`{list}`]; for the text around a match, use [`{read}`]. \
         Read-only. Returns: `items`, each with `path`, `line` and `text`."
    );
    let switch = |name, description| {
        Param::new(name, description, json!({"type": "boolean"})).default(json!(false))
    };
    let query = json!({"type": "string", "minLength": 1, "maxLength": 1000});
    names
        .builder(&names.search, description)
        .param(Param::new(
            "query",
            "The exact word or phrase to look for within one line.",
            query,
        ))
        .param(path_parameter(
            "The subfolder or file to search in, such as guides.",
        ))
        .param(glob_parameter())
        .param(switch(
            "regex",
            "Whether `query` is a regular expression, as in ripgrep.",
        ))
        .param(switch(
            "case_sensitive",
            "Whether upper and lower case must match.",
        ))
        .paged(MATCHES_PER_PAGE)
        .output::<Page<Match>>()
        .run_blocking(move |call: Call| search(&folder, &call))
}

fn search(folder: &Folder, call: &Call) -> Result<Page<Match>> {
    let paging = call.paging()?;
    let after: Option<(String, u64)> = paging.after()?;
    let root = folder.root()?;
    let start = root.find(&call.arg::<String>("path")?)?;
    let matcher = RegexMatcherBuilder::new()
        .case_insensitive(!call.arg::<bool>("case_sensitive")?)
        .multi_line(true)
        .crlf(true)
        .line_terminator(Some(b'\n'))
        .build_many(&patterns(call.arg("query")?, call.arg("regex")?))
        .map_err(|error| {
            Error::invalid_input(format!("`query` cannot be searched for: {error}"))
        })?;
    let mut searcher = SearcherBuilder::new()
        .binary_detection(BinaryDetection::quit(0))
        .heap_limit(Some(HEAP_LIMIT))
        .build();

    let mut matches = Vec::new();
    let from = after.as_ref().map(|(path, _)| path.as_str());
    Walk::new(&root, call, from, true)?.run(&start, &mut |path, is_folder| {
        let Some(Ok(file)) = (!is_folder).then(|| root.handle.open(path)) else {
            return Ok(ControlFlow::Continue(()));
        };
        let given = after
            .as_ref()
            .filter(|_| from == Some(path))
            .map_or(0, |(_, line)| *line);
        let earlier = matches.len();
        let sink = sinks::Bytes(|line, bytes| {
            if line > given {
                matches.push(excerpt(path, line, bytes, &matcher));
            }
            Ok(matches.len() <= paging.limit())
        });
        // Buffered, so that looking for a byte-order mark takes no system call of its own.
        let file = BufReader::new(Cancellable(file, call.context()));
        searcher
            .search_reader(&matcher, file, sink)
            .map_err(|error| {
                Error::precondition(format!(
                    "\"{path}\" cannot be searched ({error}). Leave it out with `path` or `glob`."
                ))
            })?;
        if matches.len() > earlier && root.holds_a_key(path) {
            matches.truncate(earlier);
        }
        Ok(if matches.len() > paging.limit() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    })?;
    paging.page_by_key(matches, |found| (found.path.clone(), found.line))
}

/// A phrase is found however its accents are encoded, and with no-break spaces for its spaces.
fn patterns(query: String, is_regex: bool) -> Vec<String> {
    if is_regex {
        return vec![query];
    }
    let mut forms = vec![composed(&query), (&query).into(), decomposed(&query)];
    forms.dedup();
    let pattern = |form| regex::escape(form).replace(' ', r"[ \u{A0}\u{202F}]");
    forms.iter().map(|form| pattern(form)).collect()
}

fn excerpt(path: &str, line: u64, bytes: &[u8], matcher: &RegexMatcher) -> Match {
    let found = matcher
        .find(bytes)
        .ok()
        .flatten()
        .map_or(0, |found| found.start());
    // Scrubbed before it is cut, since half of a secret would not be recognised.
    let whole = String::from_utf8_lossy(bytes);
    let whole = plaintool::scrub(whole.trim_end_matches(['\r', '\n']));
    let is_long = whole.len() > MAX_LINE_BYTES;
    let start = if is_long {
        whole.floor_char_boundary(found.saturating_sub(BYTES_BEFORE_MATCH))
    } else {
        0
    };
    Match {
        path: path.into(),
        line,
        text: whole[start..whole.floor_char_boundary(start + MAX_LINE_BYTES)].into(),
        truncated: is_long.then_some(true),
    }
}

/// Stops a long file's search when the call ends.
struct Cancellable<'a, R>(R, &'a Context);

impl<R: Read> Read for Cancellable<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.is_cancelled() {
            return Err(io::Error::other("time ran out"));
        }
        self.0.read(buffer)
    }
}
