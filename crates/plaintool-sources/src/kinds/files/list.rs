//! `list_files`.

use std::sync::Arc;

use plaintool::prelude::*;
use plaintool::{Call, Param, Tool};

use super::folder::Folder;
use super::report::{LeftOut, Report};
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

#[data]
struct Entries {
    #[serde(flatten)]
    page: Page<Entry>,
    /// What could not be listed. Absent when there is nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<LeftOut>,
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
         Returns: `items`, each with `path`, `kind` and a file's size in `bytes`, and `left_out` for what could not be listed."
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
        .output::<Entries>()
        .run_blocking(move |call: Call| list(&folder, &call))
}

fn list(folder: &Folder, call: &Call) -> Result<Entries> {
    let paging = call.paging()?;
    let after: Option<String> = paging.after()?;
    let after = after.as_deref();
    let root = folder.root(after.is_some())?;
    let start = root.find(&call.arg::<String>("path")?)?;

    let mut report = Report::new(&paging);
    let walk = Walk::new(&root, call, call.arg("recursive")?)?;
    walk.run(&start, after, &mut report, &mut |stop, report| {
        if after != Some(stop.path) {
            let metadata = (!stop.is_folder).then(|| root.handle.metadata(stop.target));
            report.push(Entry {
                path: stop.path.into(),
                kind: if stop.is_folder { "folder" } else { "file" }.into(),
                bytes: metadata.and_then(|metadata| Some(metadata.ok()?.len())),
            });
        }
    })?;
    let (page, left_out) = report.finish(|entry| entry.path.clone())?;
    Ok(Entries { page, left_out })
}
