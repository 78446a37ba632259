//! `search_files`, on ripgrep's searcher.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};
use std::sync::Arc;

use encoding_rs::WINDOWS_1252;
use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, sinks};
use plaintool::prelude::*;
use plaintool::{Call, Param, Tool};

use super::contents::{Contents, Text};
use super::folder::Folder;
use super::report::{LeftOut, Reason, Report};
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

#[data]
struct Matches {
    #[serde(flatten)]
    page: Page<Match>,
    /// What could not be searched. Absent when there is nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<LeftOut>,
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
         Read-only. Returns: `items`, each with `path`, `line` and `text`, and `left_out` for files that were not searched."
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
        .output::<Matches>()
        .run_blocking(move |call: Call| search(&folder, &call))
}

fn search(folder: &Folder, call: &Call) -> Result<Matches> {
    let paging = call.paging()?;
    let after: Option<(String, u64)> = paging.after()?;
    let root = folder.root(after.is_some())?;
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
        .bom_sniffing(false)
        .heap_limit(Some(HEAP_LIMIT))
        .build();

    let mut report = Report::new(&paging);
    let from = after.as_ref().map(|(path, _)| path.as_str());
    Walk::new(&root, call, true)?.run(&start, from, &mut report, &mut |stop, report| {
        if stop.is_folder {
            return;
        }
        let first_line = match &after {
            Some((path, line)) if path == stop.path => line.saturating_add(1),
            _ => 1,
        };
        let reason = match root.contents(stop.target, call.context()) {
            Ok(Contents::Text(text)) => {
                match search_text(&mut searcher, &matcher, stop.path, text, first_line, report) {
                    Ok(()) => return,
                    // The searcher's own error, unlike the system's, has no number.
                    Err(error) if error.raw_os_error().is_none() => Reason::LongLine,
                    Err(_) => Reason::Unreadable,
                }
            }
            Ok(Contents::Binary) => Reason::Binary,
            Ok(Contents::Credentials) => Reason::Credentials,
            Err(_) => Reason::Unreadable,
        };
        report.leave_out(stop.path, reason);
    })?;
    let (page, left_out) = report.finish(|found| (found.path.clone(), found.line))?;
    Ok(Matches { page, left_out })
}

fn search_text(
    searcher: &mut Searcher,
    matcher: &RegexMatcher,
    path: &str,
    text: Text,
    first_line: u64,
    report: &mut Report<'_, Match>,
) -> io::Result<()> {
    let line_end = text.line_end();
    let (start, reader) = text.start_at(u64::MAX, first_line)?;
    let sink = sinks::Bytes(|line, bytes| {
        report.push(excerpt(path, start.line + line - 1, bytes, matcher));
        Ok(!report.is_full())
    });
    let lines = Lines {
        reader,
        line_end,
        block: VecDeque::new(),
    };
    searcher.search_reader(matcher, lines, sink)
}

/// Gives the searcher valid UTF-8, with lines that end in LF. A stray byte is taken for
/// Windows-1252, as in a file to which an older program has added lines.
struct Lines<R> {
    reader: R,
    line_end: u8,
    block: VecDeque<u8>,
}

impl<R: BufRead> Lines<R> {
    fn next_block(&mut self) -> io::Result<Vec<u8>> {
        let mut block = self.reader.fill_buf()?.to_vec();
        self.reader.consume(block.len());
        // The rest of a character that the block cuts.
        for _ in 0..3 {
            if let [byte @ 0x80..=0xBF, ..] = self.reader.fill_buf()? {
                block.push(*byte);
                self.reader.consume(1);
            }
        }
        if self.line_end != b'\n' {
            for byte in &mut block {
                *byte = match *byte {
                    end if end == self.line_end => b'\n',
                    b'\n' => b' ',
                    other => other,
                };
            }
        }
        if str::from_utf8(&block).is_ok() {
            return Ok(block);
        }
        let parts = block.utf8_chunks().flat_map(|chunk| {
            let stray = WINDOWS_1252.decode_without_bom_handling(chunk.invalid());
            [chunk.valid().into(), stray.0]
        });
        Ok(parts.collect::<String>().into())
    }
}

impl<R: BufRead> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.block.is_empty() {
            self.block = self.next_block()?.into();
        }
        self.block.read(buffer)
    }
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
    let bytes = &bytes[bytes.iter().take_while(|byte| **byte == 0).count()..];
    let found = matcher
        .find(bytes)
        .ok()
        .flatten()
        .map_or(0, |found| found.start());
    // Scrubbed before it is cut, since half of a secret would not be recognised.
    let whole = String::from_utf8_lossy(bytes);
    let whole = plaintool::scrub(whole.trim_end_matches(['\r', '\n', '\0']));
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
