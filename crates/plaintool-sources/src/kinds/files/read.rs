//! `read_file`, a page at a time.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cap_std::fs::Metadata;
use plaintool::prelude::*;
use plaintool::{Call, Param, Tool};

use super::Names;
use super::folder::{Folder, decode, explain};
use crate::source::budget;

#[data]
struct Excerpt {
    /// This part of the file. The parts of all pages, joined, are the whole file.
    text: String,
    /// The number of the line that `text` starts in.
    line: u64,
    /// Present when the file is not UTF-8, and U+FFFD stands for the bytes that could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    lossy: Option<bool>,
    /// Pass it as `cursor` for the next part. Absent on the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

pub(super) fn tool(folder: Arc<Folder>, names: &Names) -> Tool {
    let Names {
        list,
        search,
        folder: place,
        ..
    } = names;
    let description = format!(
        "Read the contents of one text file in {place}, a part at a time if it is long. Use it once you have a path \
         from [`{list}`] or [`{search}`]. Read-only. Returns: `text`, the `line` that it starts in, and `next_cursor` \
         while more remains."
    );
    let text = json!({"type": "string"});
    names
        .builder(&names.read, description)
        .param(Param::new(
            "path",
            "The file's path from the top of the folder, such as guides/setup.md.",
            text.clone(),
        ))
        .param(
            Param::new(
                "start_line",
                "The line to begin reading at.",
                json!({"type": "integer", "minimum": 1}),
            )
            .default(json!(1)),
        )
        .param(
            Param::new(
                "cursor",
                "The `next_cursor` of the previous part, to read on from there.",
                text,
            )
            .optional(),
        )
        .output::<Excerpt>()
        .run_blocking(move |call: Call| read(&folder, &call))
}

fn read(folder: &Folder, call: &Call) -> Result<Excerpt> {
    let path: String = call.arg("path")?;
    let root = folder.root()?;
    let found = root.find(&path)?;
    if found.is_folder {
        return Err(Error::invalid_input(format!(
            "\"{path}\" is a folder, not a file."
        )));
    }
    if root.holds_a_key(&found.path) {
        return Err(Error::forbidden(format!(
            "\"{path}\" holds a private key, so it is not shown."
        )));
    }
    let file = root
        .handle
        .open(&found.path)
        .map_err(|error| explain(&error, &path))?;
    let version = version(&found.path, &file.metadata()?);
    let mut reader = BufReader::with_capacity(64 << 10, decode(file));

    let cursor = call
        .arguments()
        .get("cursor")
        .and_then(Value::as_str)
        .filter(|cursor| !cursor.is_empty());
    let (offset, line) = match cursor {
        Some(cursor) => skip(
            &mut reader,
            open_cursor(cursor, version)?,
            u64::MAX,
            call.context(),
        )?,
        None => skip(
            &mut reader,
            u64::MAX,
            call.arg("start_line")?,
            call.context(),
        )?,
    };
    let mut bytes = Vec::new();
    reader
        .take(budget(call) as u64 + 4)
        .read_to_end(&mut bytes)?;
    if bytes.contains(&0) {
        return Err(Error::not_supported(format!(
            "\"{path}\" is a binary file, and this tool reads only text."
        )));
    }
    if bytes.is_empty() && offset > 0 {
        return Err(Error::invalid_input(format!(
            "\"{path}\" ends before that line."
        )));
    }
    let part = &bytes[..fitting(&bytes, budget(call))];
    Ok(Excerpt {
        text: String::from_utf8_lossy(part).into(),
        line,
        lossy: str::from_utf8(part).is_err().then_some(true),
        next_cursor: (part.len() < bytes.len())
            .then(|| seal_cursor(offset + part.len() as u64, version)),
    })
}

/// Reads up to an offset or the start of a line, whichever comes first, and gives both.
fn skip(
    reader: &mut impl BufRead,
    to_offset: u64,
    to_line: u64,
    context: &Context,
) -> io::Result<(u64, u64)> {
    let (mut offset, mut line) = (0, 1);
    while offset < to_offset && line < to_line && !context.is_cancelled() {
        let chunk = reader.fill_buf()?;
        let room = usize::try_from(to_offset - offset).unwrap_or(usize::MAX);
        let mut chunk = &chunk[..chunk.len().min(room)];
        let available = chunk.len();
        if available == 0 {
            break;
        }
        while line < to_line && !chunk.is_empty() {
            let rest = chunk;
            let length = chunk.skip_until(b'\n')?;
            line += u64::from(rest[length - 1] == b'\n');
        }
        let consumed = available - chunk.len();
        reader.consume(consumed);
        offset += consumed as u64;
    }
    Ok((offset, line))
}

/// How many bytes fit the budget once written as JSON. It ends at a line's end if it can, then at
/// a space, which also keeps a secret in one piece for scrubbing.
fn fitting(bytes: &[u8], budget: usize) -> usize {
    let (mut end, mut cost) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        let valid = chunk
            .valid()
            .chars()
            .map(|c| (c.len_utf8(), json_length(c)));
        let invalid = (!chunk.invalid().is_empty()).then(|| (chunk.invalid().len(), 3));
        for (length, written) in valid.chain(invalid) {
            cost += written;
            if cost > budget && end > 0 {
                let after_last = |byte| {
                    bytes[end / 2..end]
                        .iter()
                        .rposition(|b| *b == byte)
                        .map(|at| end / 2 + at + 1)
                };
                return after_last(b'\n')
                    .or_else(|| after_last(b' '))
                    .unwrap_or(end);
            }
            end += length;
        }
    }
    end
}

fn json_length(character: char) -> usize {
    match character {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        ..' ' => 6,
        other => other.len_utf8(),
    }
}

/// Tells a file from others, and from itself after an edit, on every replica.
fn version(path: &str, metadata: &Metadata) -> [u8; 4] {
    let modified = metadata
        .modified()
        .ok()
        .map(|time| time.into_std().duration_since(std::time::UNIX_EPOCH));
    let identity = format!("{path} {} {modified:?}", metadata.len());
    let digest = ring::digest::digest(&ring::digest::SHA256, identity.as_bytes());
    std::array::from_fn(|index| digest.as_ref()[index])
}

fn seal_cursor(offset: u64, version: [u8; 4]) -> String {
    URL_SAFE_NO_PAD.encode([&version[..], &offset.to_le_bytes()].concat())
}

fn open_cursor(cursor: &str, version: [u8; 4]) -> Result<u64> {
    let bytes = URL_SAFE_NO_PAD.decode(cursor).unwrap_or_default();
    let offset = bytes
        .strip_prefix(&version)
        .and_then(|offset| offset.try_into().ok());
    offset.map(u64::from_le_bytes).ok_or_else(|| {
        Error::invalid_input("This `cursor` is not from this file, or the file has changed since. Read it again without one.")
    })
}
