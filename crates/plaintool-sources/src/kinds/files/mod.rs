//! The `files` source: lists, searches and reads what is under one folder.

mod contents;
mod folder;
mod list;
mod listing;
mod read;
mod recent;
mod report;
mod rules;
mod search;
mod walk;

use std::sync::Arc;

use folder::Folder;
use plaintool::standard::{Effect, Level};
use plaintool::{Param, Tool};
use rules::Rules;
use serde_json::json;

use crate::config::{Fault, Table, ToolTable};
use crate::source::{Kind, Source, ToolBuilder};

pub(crate) const KIND: Kind = Kind {
    name: "files",
    explores: Some("files"),
    connection_keys: &["path"],
    open,
};

struct FilesSource {
    name: String,
    folder: Arc<Folder>,
}

fn open(table: &Table<'_>) -> Box<dyn Source> {
    let text = table
        .require("path", "\"notes\"")
        .text("path")
        .filter(|text| text.complete);
    let folder = Folder::new(
        text.map(|text| table.reader.path(&text.value)),
        Rules::read(table),
    );
    if let (Some(text), Err(error)) = (text, folder.open()) {
        let message = format!(
            "cannot open the folder {}: {error}",
            table.reader.path(&text.value).display()
        );
        let fault =
            Fault::new("source", &text.span, message).help("`path` is relative to this file");
        table.reader.report_missing(fault);
    }
    Box::new(FilesSource {
        name: table.name().into(),
        folder: Arc::new(folder),
    })
}

impl Source for FilesSource {
    fn tool(&self, spec: &ToolTable<'_>, builder: ToolBuilder) -> Tool {
        let help = "remove this tool, and set `explore = true` on the source";
        spec.table
            .fault("source", "a folder has only its built-in tools", help);
        builder.unimplemented()
    }

    fn explore(&self, suffix: &str) -> Vec<Tool> {
        let names = Names {
            list: format!("list_files{suffix}"),
            search: format!("search_files{suffix}"),
            read: format!("read_file{suffix}"),
            folder: match suffix {
                "" => "the served folder".into(),
                _ => format!("the folder \"{}\"", self.name),
            },
            family: self.name.clone(),
        };
        [list::tool, search::tool, read::tool]
            .map(|tool| tool(Arc::clone(&self.folder), &names))
            .into()
    }
}

/// What one source's tools call each other and their folder.
struct Names {
    list: String,
    search: String,
    read: String,
    folder: String,
    family: String,
}

impl Names {
    fn builder(&self, name: &str, description: String) -> ToolBuilder {
        Tool::builder(name, description, Effect::Reads, Level::Stable).family(&self.family)
    }
}

fn path_parameter(description: &str) -> Param {
    Param::new("path", description, json!({"type": "string"})).default(json!("."))
}

fn glob_parameter() -> Param {
    let description = "Keep only files that match this pattern, such as *.md, or guides/**/*.txt from the top folder.";
    Param::new(
        "glob",
        description,
        json!({"type": "string", "maxLength": 1000}),
    )
    .optional()
}
