//! Builds a server from a config file.

use std::collections::BTreeMap;

use plaintool::standard::{self, Level, Place};
use plaintool::{Server, Tool};
use serde_json::{Value, json};

use crate::config::masking::mask_connection;
use crate::config::{Config, Fault, Faults, Loaded, Mode, Reader, Table, ToolTable, document};
use crate::kinds::KINDS;
use crate::source::{Kind, Source};

/// One `[sources.NAME]` table.
struct Declared<'a> {
    table: Table<'a>,
    /// `None` when `kind` has a fault.
    opened: Option<(&'static Kind, Box<dyn Source>)>,
    /// What its built-in tools explore, if it has them turned on.
    explores: Option<&'static str>,
    /// What a caller needs for any of its tools.
    scopes: Vec<String>,
}

impl Config {
    /// Builds the server, or finds every fault in the file.
    ///
    /// Databases are asked to describe the statements, which blocks for a few seconds at most if
    /// one does not answer.
    pub fn load(&self, mode: Mode) -> Result<Loaded, Faults> {
        let reader = Reader::new(self, mode);
        let built =
            document::parse(&reader).map(|entries| build(&Table::new(&reader, "", 0..0, &entries)));
        let warnings = reader.finish()?;
        let (server, tools) = built.expect("a file that does not parse has a fault");
        Ok(Loaded {
            server,
            tools,
            warnings,
        })
    }
}

fn build(root: &Table<'_>) -> (Server, Vec<String>) {
    let name = root.require("name", "\"shop\"").string("name");
    let mut server = Server::new(name.unwrap_or_else(|| "server".into()));
    if let Some(version) = root.string("version") {
        server = server.version(version);
    }
    if let Some(instructions) = root.string("instructions") {
        server = server.instructions(instructions);
    }

    // It was read before the rest, whose variables it may hold.
    root.text("env_file");

    let sources: Vec<_> = root
        .tables("sources")
        .into_iter()
        .map(open_source)
        .collect();
    let specs: Vec<_> = root
        .tables("tools")
        .into_iter()
        .map(ToolTable::read)
        .collect();
    let mut tools: Vec<_> = specs
        .iter()
        .map(|spec| build_tool(spec, &sources))
        .collect();
    tools.extend(explore_tools(&sources));
    root.finish();
    if tools.is_empty() && !root.reader.has_faults() {
        let fault = Fault::new(
            "no-tools",
            &root.span_of("name"),
            "the file defines no tools",
        );
        let help = "add a [tools.NAME] table, or `explore = true` to a source";
        root.reader.report(fault.help(help));
    }

    let opened = sources.iter().filter_map(|source| source.opened.as_ref());
    for check in opened.filter_map(|(_, source)| source.ready_check()) {
        server = server.ready_when(check);
    }

    let names = tools.iter().map(|tool| tool.name().into()).collect();
    let summaries = sources.iter().filter_map(|source| summary(source, &specs));
    let server = server
        .tools(tools)
        .meta("plaintool/sources", summaries.collect::<Value>());
    for fault in server.faults() {
        root.reader.report(place_fault(fault, root, &specs));
    }
    (server, names)
}

fn open_source(table: Table<'_>) -> Declared<'_> {
    let kinds: Vec<_> = KINDS.iter().map(|kind| (kind.name, kind)).collect();
    let kind = table.require("kind", "\"sqlite\"").choice("kind", &kinds);
    let opened = kind.map(|kind| (kind, (kind.open)(&table)));
    let explores = kind
        .and_then(|kind| kind.explores)
        .filter(|_| table.flag("explore"));
    let scopes = table.texts("scopes").unwrap_or_default();
    let scopes = scopes.iter().map(|scope| scope.value.clone()).collect();
    match kind {
        Some(_) => table.finish(),
        None => table.report_missing_keys(),
    }
    Declared {
        table,
        opened,
        explores,
        scopes,
    }
}

fn build_tool(spec: &ToolTable<'_>, sources: &[Declared<'_>]) -> Tool {
    let names: Vec<_> = sources.iter().map(|source| source.table.name()).collect();
    let example = format!("\"{}\"", names.first().unwrap_or(&"db"));
    let named = spec.table.require("source", &example).text("source");
    let declared = named.and_then(|named| {
        let found = sources
            .iter()
            .find(|source| source.table.name() == named.value);
        if found.is_none() && named.complete {
            let message = format!("the file has no [sources.{}]", named.written);
            let fault = Fault::new("unknown-source", &named.span, message);
            spec.table
                .reader
                .report(fault.suggest(&named.value, &names));
        }
        found
    });
    let source = declared.and_then(|declared| declared.opened.as_ref());
    // A planned tool never runs, so its statement or request need not exist yet.
    let source = source.filter(|_| !matches!(spec.level, Level::Planned(_)));
    let builder = spec.builder(declared.map_or("tools", |source| source.table.name()));
    let builder = builder
        .defined_by(spec.table.definition())
        .defined_by(declared.map(|source| source.table.definition()));
    let tool = match source {
        Some((_, source)) => source.tool(spec, builder),
        None => builder.unimplemented(),
    };
    spec.finish(source.is_some());
    tool.needing(declared.iter().flat_map(|source| &source.scopes))
}

/// The built-in tools. Where their names would clash, each ends in its source's name.
fn explore_tools(sources: &[Declared<'_>]) -> Vec<Tool> {
    let mut tools = Vec::new();
    for declared in sources.iter().filter(|source| source.explores.is_some()) {
        let alike = sources
            .iter()
            .filter(|other| other.explores == declared.explores);
        let suffix = match alike.count() {
            1 => String::new(),
            _ => format!("_{}", declared.table.name()),
        };
        tools.extend(
            declared
                .opened
                .iter()
                .flat_map(|(_, source)| source.explore(&suffix))
                .map(|tool| tool.needing(&declared.scopes)),
        );
    }
    tools
}

/// What documentation and installers may know about a source: names, never values.
fn summary(source: &Declared<'_>, specs: &[ToolTable<'_>]) -> Option<Value> {
    let (kind, _) = source.opened.as_ref()?;
    let name = source.table.name();
    let its_tools = specs.iter().map(|spec| &spec.table);
    let its_tools = its_tools.filter(|tool| tool.string("source").as_deref() == Some(name));
    let entries = its_tools
        .chain([&source.table])
        .flat_map(|table| table.entries);
    let mut required = BTreeMap::new();
    for variable in entries.flat_map(|entry| entry.node.variables()) {
        *required.entry(&variable.name).or_insert(false) |= variable.required;
    }
    let variable = |(name, required): (&String, bool)| {
        let mut variable = json!({"name": name, "required": required});
        if source.table.reader.stored(name).is_some() {
            variable["stored"] = true.into();
        }
        variable
    };
    let mut keys = kind.connection_keys.iter();
    let connection = keys.find_map(|key| Some(mask_connection(&source.table.text(key)?.written)));
    Some(json!({
        "name": name,
        "kind": kind.name,
        "connection": connection,
        "variables": required.into_iter().map(variable).collect::<Value>(),
    }))
}

fn place_fault(fault: standard::Fault, root: &Table<'_>, specs: &[ToolTable<'_>]) -> Fault {
    let span = match specs.iter().find(|spec| spec.table.name() == fault.tool) {
        Some(spec) => spec.span_of(&fault.place),
        None if fault.place == Place::Instructions => root.span_of("instructions"),
        // A built-in tool takes nothing from the file but its source's name.
        None => root.span_of("sources"),
    };
    Fault::new(fault.rule.id(), &span, fault.message).help(fault.help)
}
