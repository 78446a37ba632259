//! `read_file`, a page at a time.

use std::io::Read;
use std::sync::Arc;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use encoding_rs::UTF_8;
use plaintool::prelude::*;
use plaintool::{Call, Param, Tool};

use super::Names;
use super::contents::{Contents, Place};
use super::folder::{Folder, Refusal};

#[data]
struct Excerpt {
    /// This part of the file. The parts of all pages, joined, are the whole file.
    text: String,
    /// The number of the line that `text` starts in.
    line: u64,
    /// The encoding that the file was read in. Absent for UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<String>,
    /// Present when U+FFFD stands for bytes that could not be read.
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
    let root = folder.root(false)?;
    let found = root.find(&path)?;
    if found.is_folder {
        return Err(Error::invalid_input(format!(
            "\"{path}\" is a folder, not a file."
        )));
    }
    let failed = |error| Refusal::Failed(error).explain(&path);
    let text = match root.contents(&found.path, call.context()).map_err(failed)? {
        Contents::Text(text) => text,
        Contents::Binary => {
            return Err(Error::not_supported(format!(
                "\"{path}\" is a binary file, and this tool reads only text."
            )));
        }
        Contents::Credentials => {
            return Err(Error::forbidden(format!(
                "\"{path}\" holds a password, a token or a private key, so it is not shown."
            )));
        }
    };
    let version = digest(&text.version);
    let encoding = text.encoding();

    let cursor = call
        .arguments()
        .get("cursor")
        .and_then(Value::as_str)
        .filter(|cursor| !cursor.is_empty());
    let start = match cursor {
        Some(cursor) => text.start_at(open_cursor(cursor, version)?, u64::MAX),
        None => text.start_at(u64::MAX, call.arg("start_line")?),
    };
    let (Place { offset, line }, reader) = start.map_err(failed)?;
    let mut bytes = Vec::new();
    let mut reader = reader.take(call.context().page_budget() as u64 + 4);
    reader.read_to_end(&mut bytes).map_err(failed)?;
    if bytes.is_empty() && offset > 0 {
        return Err(Error::invalid_input(format!(
            "\"{path}\" ends before that line."
        )));
    }
    let part = &bytes[..fitting(&bytes, call.context().page_budget())];
    let text = String::from_utf8_lossy(part);
    let is_lossy = match encoding == UTF_8 {
        true => text.as_bytes() != part,
        false => text.contains(char::REPLACEMENT_CHARACTER),
    };
    Ok(Excerpt {
        text: text.into(),
        line,
        encoding: (encoding != UTF_8).then(|| encoding.name().into()),
        lossy: is_lossy.then_some(true),
        next_cursor: (part.len() < bytes.len())
            .then(|| seal_cursor(offset + part.len() as u64, version)),
    })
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

fn digest(version: &str) -> [u8; 4] {
    let digest = ring::digest::digest(&ring::digest::SHA256, version.as_bytes());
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
