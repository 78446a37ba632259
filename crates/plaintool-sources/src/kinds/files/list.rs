//! `list_files`.

use std::ops::ControlFlow;
use std::sync::Arc;

use plaintool::prelude::*;
use plaintool::{Call, Param, Tool};

use super::folder::Folder;
use super::walk::Walk;
use super::{Names, glob_parameter, path_parameter};

const ENTRIES_PER_PAGE: u32 = 100;

#[data]
struct Entry {
    /// Its path from the top of the folder.
    path: String,
    /// Either "file" or "folder".
    kind: String,
    /// A file's size.
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<u64>,
}

pub(super) fn tool(folder: Arc<Folder>, names: &Names) -> Tool {
    let Names {
        search,
        read,
        folder: place,
        ..
    } = names;
    let description = format!(
        "List the files and subfolders in {place}, in the order of their paths. Use it to see what is there or to find \
         a file by name. To find files by what they say, use [`{search}`]; to open one, use [`{read}`]. Read-only. \
         Returns: `items`, each with `path`, `kind` and a file's size in `bytes`."
    );
    names
        .builder(&names.list, description)
        .param(path_parameter(
            "The subfolder to list, such as guides/setup.",
        ))
        .param(glob_parameter())
        .param(
            Param::new(
                "recursive",
                "Whether to list what is inside subfolders too.",
                json!({"type": "boolean"}),
            )
            .default(json!(true)),
        )
        .paged(ENTRIES_PER_PAGE)
        .output::<Page<Entry>>()
        .run_blocking(move |call: Call| list(&folder, &call))
}

fn list(folder: &Folder, call: &Call) -> Result<Page<Entry>> {
    let paging = call.paging()?;
    let after: Option<String> = paging.after()?;
    let root = folder.root()?;
    let start = root.find(&call.arg::<String>("path")?)?;

    let mut entries = Vec::new();
    Walk::new(&root, call, after.as_deref(), call.arg("recursive")?)?.run(
        &start,
        &mut |path, is_folder| {
            if after.as_deref() != Some(path) {
                let metadata = (!is_folder)
                    .then(|| root.handle.metadata(path).ok())
                    .flatten();
                entries.push(Entry {
                    path: path.into(),
                    kind: if is_folder { "folder" } else { "file" }.into(),
                    bytes: metadata.map(|metadata| metadata.len()),
                });
            }
            Ok(if entries.len() > paging.limit() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        },
    )?;
    paging.page_by_key(entries, |entry| entry.path.clone())
}
