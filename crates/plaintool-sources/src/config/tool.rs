//! The keys that every `[tools.NAME]` table has, whatever its source.

use std::ops::Range;
use std::time::Duration;

use plaintool::standard::{self, Effect, Level, Place};
use plaintool::{Builder, Tool, ToolSpec};

use super::{Fault, Parameter, Table};

const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 1000;

pub(crate) struct ToolTable<'a> {
    pub table: Table<'a>,
    /// `None` after a fault.
    pub effect: Option<Effect>,
    pub level: Level,
    pub parameters: Vec<Parameter<'a>>,
    description: String,
}

impl<'a> ToolTable<'a> {
    pub(crate) fn read(table: Table<'a>) -> Self {
        let effects = Effect::ALL.map(|effect| (effect.name(), effect));
        let parameters = table.tables("params").into_iter().map(Parameter::read);
        Self {
            effect: table
                .require("effect", "\"reads\"")
                .choice("effect", &effects),
            level: read_level(&table),
            description: table.string("description").unwrap_or_default(),
            parameters: parameters.collect(),
            table,
        }
    }

    /// Whether it only reads. With a faulty `effect`, that is taken from the description, so that
    /// the one mistake causes no others.
    pub fn reads(&self) -> bool {
        let stated = || !self.description.contains("Changes:");
        self.effect
            .map_or_else(stated, |effect| effect == Effect::Reads)
    }

    pub fn parameter(&self, name: &str) -> Option<&Parameter<'a>> {
        self.parameters
            .iter()
            .find(|parameter| parameter.name() == name)
    }

    /// Reports a name, used at `span`, that no parameter has.
    pub fn report_undeclared(&self, name: &str, span: &Range<usize>) {
        let declared = self.parameters.iter().map(Parameter::name);
        let help = match standard::nearest(name, declared) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!(r#"add: params.{name} = {{ type = "string", description = "…" }}"#),
        };
        let message = format!("`{name}` is not a parameter of this tool");
        let fault = Fault::new("undeclared-parameter", span, message);
        self.table.reader.report(fault.help(help));
    }

    /// Gives a tool that returns pages its `limit` and `cursor`.
    pub fn paged(&self, builder: Builder<ToolSpec>) -> Builder<ToolSpec> {
        builder.paged(
            self.table
                .count("limit", 1..=MAX_LIMIT)
                .unwrap_or(DEFAULT_LIMIT) as u32,
        )
    }

    pub(crate) fn builder(&self, source: &str) -> Builder<ToolSpec> {
        let table = &self.table;
        let guess = if self.reads() {
            Effect::Reads
        } else {
            Effect::Discards
        };
        let effect = self.effect.unwrap_or(guess);
        let mut builder =
            Tool::builder(table.name(), &self.description, effect, self.level.clone())
                .family(table.string("family").unwrap_or_else(|| source.into()));
        if let Some(title) = table.string("title") {
            builder = builder.title(title);
        }
        if let Some(seconds) = table.count("timeout", 1..=86_400) {
            builder = builder.timeout(Duration::from_secs(seconds as u64));
        }
        if let Some(scopes) = table.texts("scopes") {
            builder = builder.scopes(scopes.iter().map(|scope| scope.value.clone()));
        }
        let params = self.parameters.iter().map(Parameter::to_param);
        params.fold(builder, Builder::param)
    }

    /// Reports unknown and missing keys, once the source has read its own.
    pub(crate) fn finish(&self, source_is_known: bool) {
        let parameters = self.parameters.iter().map(|parameter| &parameter.table);
        for table in parameters.chain([&self.table]) {
            if source_is_known {
                table.finish();
            } else {
                table.report_missing_keys();
            }
        }
    }

    /// Where in the file a fault of the standard lies.
    pub(crate) fn span_of(&self, place: &Place) -> Range<usize> {
        match place {
            Place::Description(range) => self.span_in_description(range),
            Place::Parameter(path) => match path.first().and_then(|name| self.parameter(name)) {
                Some(parameter) => parameter.table.span.clone(),
                None => self.table.span.clone(),
            },
            Place::Attributes => self.table.span_of("level"),
            Place::Name | Place::Output | Place::Instructions => self.table.span.clone(),
        }
    }

    fn span_in_description(&self, range: &Range<usize>) -> Range<usize> {
        let whole = self.table.span_of("description");
        let Some(through_end) = self.description.get(..range.end) else {
            return whole;
        };
        // Missing text has an empty range: point at the word that it should follow.
        let start = match range.is_empty() {
            true => through_end.rfind([' ', '\n']).map_or(0, |space| space + 1),
            false => range.start,
        };
        let (before, needle) = through_end.split_at(start);
        self.table
            .reader
            .locate(&whole, needle, before.matches(needle).count())
    }
}

fn read_level(table: &Table<'_>) -> Level {
    let names = Level::NAMES.map(|name| (name, name));
    let name = table.require("level", "\"stable\"").choice("level", &names);
    let reason = table.string("reason");
    if name == Some("stable") && reason.is_some() {
        let help = "remove it, or lower the level";
        table.fault("reason", "a stable tool has no `reason`", help);
    }
    name.and_then(|name| Level::new(name, reason.unwrap_or_default()))
        .unwrap_or(Level::Stable)
}
