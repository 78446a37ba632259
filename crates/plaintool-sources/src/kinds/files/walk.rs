//! Visits the visible entries under a folder in the order of their paths, so that a walk can resume.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use ignore::gitignore::Gitignore;
use plaintool::{Call, Context, Error, Result};

use super::folder::{Found, Root, join, or_dot};
use super::rules::{Ignores, any_case};
use crate::text::composed;

/// Deeper than any real tree; a limit keeps the recursion within its stack.
const MAX_DEPTH: usize = 128;

pub(super) struct Walk<'a> {
    root: &'a Root<'a>,
    context: &'a Context,
    glob: Option<Gitignore>,
    /// Entries before this path are passed over.
    from: Option<&'a str>,
    recursive: bool,
}

type Visit<'a> = dyn FnMut(&str, bool) -> Result<ControlFlow<()>> + 'a;

impl<'a> Walk<'a> {
    /// A walk that keeps to the call's `glob`.
    pub fn new(
        root: &'a Root<'a>,
        call: &'a Call,
        from: Option<&'a str>,
        recursive: bool,
    ) -> Result<Self> {
        let pattern = call.arguments().get("glob").and_then(|glob| glob.as_str());
        let glob = pattern
            .filter(|pattern| !pattern.is_empty())
            .map(|pattern| {
                let built = any_case()
                    .add_line(None, &composed(pattern.trim_start_matches("./")))
                    .and_then(|builder| builder.build());
                built.map_err(|error| {
                    Error::invalid_input(format!("`glob` is not a valid pattern: {error}"))
                })
            });
        Ok(Self {
            root,
            context: call.context(),
            glob: glob.transpose()?,
            from,
            recursive,
        })
    }

    /// Calls `visit` with each path and whether it is a folder, until it breaks.
    pub fn run(&self, start: &Found, visit: &mut Visit<'_>) -> Result<()> {
        let flow = match start.is_folder {
            true => self.folder(&start.path, &start.ignores, visit),
            false => visit(&start.path, false),
        };
        flow.map(drop)
    }

    fn folder(
        &self,
        path: &str,
        above: &Ignores,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        // A folder that cannot be read is still listed, as an empty one.
        let Ok(folder) = self.root.handle.open_dir(or_dot(path)) else {
            return Ok(ControlFlow::Continue(()));
        };
        let ignores = self.root.rules.enter(&folder, path, above);
        let entries = folder.entries().into_iter().flatten().flatten();
        let entries = entries.filter_map(|entry| {
            Some((
                entry.file_name().into_string().ok()?,
                entry.file_type().ok()?,
            ))
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        drop(folder);

        for (name, kind) in entries {
            if self.context.is_cancelled() {
                return Err(Error::timeout(
                    "The search ran out of time. Narrow it with `path` or `glob`.",
                ));
            }
            let path = join(path, &name);
            let is_due = self.from.is_none_or(|from| order(&path, from).is_ge());
            let holds_from = self.from.is_some_and(|from| {
                from.strip_prefix(&path)
                    .is_some_and(|rest| rest.starts_with('/'))
            });
            // The glob is one pattern, and passes over most files sooner than the rules would.
            let is_wanted = self.matches(&path, kind.is_dir());
            if !(is_due || holds_from)
                || !(is_wanted || kind.is_dir())
                || self.root.rules.hides(&path, kind.is_dir(), &ignores)
            {
                continue;
            }
            // Links to folders are not entered: what they lead to is either outside or visited anyway.
            let is_file = kind.is_file()
                || (kind.is_symlink() && self.root.find(&path).is_ok_and(|found| !found.is_folder));
            if is_due
                && (is_file || kind.is_dir())
                && is_wanted
                && visit(&path, kind.is_dir())?.is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
            let descends = kind.is_dir() && self.recursive && path.matches('/').count() < MAX_DEPTH;
            if descends && self.folder(&path, &ignores, visit)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn matches(&self, path: &str, is_folder: bool) -> bool {
        self.glob.as_ref().is_none_or(|glob| {
            !is_folder
                && glob
                    .matched_path_or_any_parents(&*composed(path), false)
                    .is_ignore()
        })
    }
}

/// The order of the walk: a folder's contents come before its next sibling.
fn order(a: &str, b: &str) -> Ordering {
    a.split('/').cmp(b.split('/'))
}
