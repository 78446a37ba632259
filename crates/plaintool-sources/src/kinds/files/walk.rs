//! Visits the visible entries under a folder in the order of their paths, so that a walk can resume.

use ignore::gitignore::Gitignore;
use plaintool::{Call, Context, Error, Result};

use super::folder::{Found, Level, Refusal, Root, join};
use super::listing::Kind;
use super::report::{Reason, Report};
use super::rules::{Ignores, any_case};
use crate::text::composed;

/// Deeper than any real tree; a limit keeps the recursion within its stack.
const MAX_DEPTH: usize = 128;

pub(super) struct Walk<'a> {
    root: &'a Root<'a>,
    context: &'a Context,
    glob: Option<Gitignore>,
    recursive: bool,
}

/// A file or folder on the way.
pub(super) struct Stop<'a> {
    pub path: &'a str,
    /// The same, unless it is a link.
    pub target: &'a str,
    pub is_folder: bool,
}

type Visit<'a, T> = dyn FnMut(Stop<'_>, &mut Report<'_, T>) + 'a;

impl<'a> Walk<'a> {
    /// A walk that keeps to the call's `glob`.
    pub fn new(root: &'a Root<'a>, call: &'a Call, recursive: bool) -> Result<Self> {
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
            recursive,
        })
    }

    /// Calls `visit` with each entry from the path `from` on, until the report is full.
    pub fn run<T>(
        &self,
        start: &Found,
        from: Option<&str>,
        report: &mut Report<'_, T>,
        visit: &mut Visit<'_, T>,
    ) -> Result<()> {
        let path = &start.path;
        if !start.is_folder {
            visit(
                Stop {
                    path,
                    target: path,
                    is_folder: false,
                },
                report,
            );
            return self.check_time();
        }
        let level = self.root.level(path, &start.ignores);
        let level = level.map_err(|error| Refusal::Failed(error).explain(path))?;
        let from = from.and_then(|from| from.strip_prefix(&join(path, "")));
        self.folder(path, &level, from, 0, report, visit)
    }

    /// `from` starts at this folder.
    fn folder<T>(
        &self,
        folder: &str,
        level: &Level,
        from: Option<&str>,
        depth: usize,
        report: &mut Report<'_, T>,
        visit: &mut Visit<'_, T>,
    ) -> Result<()> {
        let (first, below) = match from.and_then(|from| from.split_once('/')) {
            Some((first, below)) => (first, Some(below)),
            None => (from.unwrap_or_default(), None),
        };
        for entry in level.listing.from(first) {
            let path = &join(folder, &entry.name);
            let is_folder = entry.kind == Kind::Folder;
            let from = below.filter(|_| &*entry.name == first);
            // The glob is one pattern, and passes over most files sooner than the rules would.
            let is_wanted = from.is_none() && self.matches(path, is_folder);
            if !is_wanted && entry.kind == Kind::File {
                continue;
            }
            let found = self.root.admit(path, is_folder, &level.ignores);
            let found = found.and_then(|()| match entry.kind {
                Kind::Link => self.root.follow(path).map(Some),
                _ => Ok(None),
            });
            match found {
                Err(Refusal::Hidden) => {}
                Err(_) if !(is_wanted || is_folder) => {}
                Err(Refusal::Credentials) => report.leave_out(path, Reason::Credentials),
                Err(Refusal::Outside) => report.leave_out(path, Reason::LinkOutside),
                Err(Refusal::Failed(_)) => report.leave_out(path, Reason::Unreadable),
                Ok(_) if entry.kind == Kind::Unnamed => report.leave_out(path, Reason::Unnamed),
                // Entering it could go round in circles.
                Ok(Some(target)) if target.is_folder => {
                    report.leave_out(path, Reason::LinkToFolder)
                }
                Ok(target) => {
                    if is_wanted {
                        let target = target.as_ref().map_or(path, |target| &target.path);
                        visit(
                            Stop {
                                path,
                                target,
                                is_folder,
                            },
                            report,
                        );
                    }
                    if is_folder && self.recursive && !report.is_full() {
                        self.enter(path, &level.ignores, from, depth + 1, report, visit)?;
                    }
                }
            }
            self.check_time()?;
            if report.is_full() {
                break;
            }
        }
        Ok(())
    }

    fn enter<T>(
        &self,
        path: &str,
        above: &Ignores,
        from: Option<&str>,
        depth: usize,
        report: &mut Report<'_, T>,
        visit: &mut Visit<'_, T>,
    ) -> Result<()> {
        match self.root.level(path, above) {
            Ok(_) if depth > MAX_DEPTH => report.leave_out(path, Reason::TooDeep),
            Ok(level) => self.folder(path, &level, from, depth, report, visit)?,
            Err(_) => report.leave_out(path, Reason::Unreadable),
        }
        Ok(())
    }

    fn check_time(&self) -> Result<()> {
        match self.context.is_cancelled() {
            true => Err(Error::timeout(
                "The search ran out of time. Narrow it with `path` or `glob`.",
            )),
            false => Ok(()),
        }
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
