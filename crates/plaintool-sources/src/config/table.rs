//! Typed access to one table of a config file, reporting what is missing, mistyped or unknown.

use std::cell::RefCell;
use std::ops::{Range, RangeInclusive};

use plaintool::standard::nearest;
use serde_json::Value;

use super::{Content, Entry, Fault, Node, Reader, Text};

pub(crate) struct Table<'a> {
    pub reader: &'a Reader<'a>,
    /// The key that names the table.
    pub span: Range<usize>,
    pub entries: &'a [Entry],
    name: &'a str,
    known: RefCell<Vec<&'static str>>,
    /// Each with an example of its value.
    missing: RefCell<Vec<(&'static str, String)>>,
}

impl<'a> Table<'a> {
    pub(crate) fn new(
        reader: &'a Reader<'a>,
        name: &'a str,
        span: Range<usize>,
        entries: &'a [Entry],
    ) -> Self {
        Self {
            reader,
            span,
            entries,
            name,
            known: RefCell::default(),
            missing: RefCell::default(),
        }
    }

    pub fn name(&self) -> &'a str {
        self.name
    }

    /// All that it says, with its variables filled in, and the files that its paths lead to.
    pub(crate) fn definition(&self) -> Value {
        let member = |entry: &Entry| match (&entry.node.content, entry.key.as_str()) {
            (Content::Text(text), "path" | "script") if self.find("kind").is_some() => {
                let path = self.reader.path(&text.value);
                path.canonicalize().unwrap_or(path).to_string_lossy().into()
            }
            _ => entry.node.to_json(),
        };
        let entries = self.entries.iter();
        entries.map(|entry| (&entry.key, member(entry))).collect()
    }

    /// Reports a fault in the value of `key`.
    pub fn fault(&self, key: &str, message: impl Into<String>, help: impl Into<String>) {
        let fault = Fault::new("value", &self.span_of(key), message);
        self.reader.report(fault.help(help));
    }

    /// The place of a key's value, or of the table when the key is absent.
    pub fn span_of(&self, key: &str) -> Range<usize> {
        let span = self.find(key).map(|entry| &entry.node.span);
        span.unwrap_or(&self.span).clone()
    }

    fn find(&self, key: &str) -> Option<&'a Entry> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    fn entry(&self, key: &'static str) -> Option<&'a Entry> {
        let mut known = self.known.borrow_mut();
        if !known.contains(&key) {
            known.push(key);
        }
        self.find(key)
    }

    pub fn node(&self, key: &'static str) -> Option<&'a Node> {
        self.entry(key).map(|entry| &entry.node)
    }

    /// Insists on a key. `example` is a value for it, as TOML.
    pub fn require(&self, key: &'static str, example: &str) -> &Self {
        if self.entry(key).is_none() {
            self.missing.borrow_mut().push((key, example.into()));
        }
        self
    }

    fn typed<T>(
        &self,
        entry: &'a Entry,
        expected: &str,
        convert: impl FnOnce(&'a Content) -> Option<T>,
    ) -> Option<T> {
        let value = convert(&entry.node.content);
        if value.is_none() {
            let message = format!("`{}` must be {expected}", entry.key);
            self.reader
                .report(Fault::new("value", &entry.node.span, message));
        }
        value
    }

    pub fn text(&self, key: &'static str) -> Option<&'a Text> {
        self.text_of(self.entry(key)?)
    }

    pub fn text_of(&self, entry: &'a Entry) -> Option<&'a Text> {
        self.typed(entry, "a string in quotes", as_text)
    }

    pub fn string(&self, key: &'static str) -> Option<String> {
        self.text(key).map(|text| text.value.clone())
    }

    /// One string, or a list of them.
    pub fn texts(&self, key: &'static str) -> Option<Vec<&'a Text>> {
        let expected = "a string or a list of strings";
        self.typed(self.entry(key)?, expected, |content| match content {
            Content::List(nodes) if !nodes.is_empty() => {
                nodes.iter().map(|node| as_text(&node.content)).collect()
            }
            other => as_text(other).map(|text| vec![text]),
        })
    }

    fn scalar<T>(
        &self,
        key: &'static str,
        expected: &str,
        convert: impl FnOnce(&Value) -> Option<T>,
    ) -> Option<T> {
        self.typed(self.entry(key)?, expected, |content| match content {
            Content::Scalar(value) => convert(value),
            _ => None,
        })
    }

    pub fn boolean(&self, key: &'static str) -> Option<bool> {
        self.scalar(key, "true or false, without quotes", Value::as_bool)
    }

    /// A switch that is off unless it is written.
    pub fn flag(&self, key: &'static str) -> bool {
        self.boolean(key).unwrap_or(false)
    }

    pub fn number(&self, key: &'static str) -> Option<Value> {
        self.scalar(key, "a number", |value| {
            value.is_number().then(|| value.clone())
        })
    }

    pub fn count(&self, key: &'static str, range: RangeInclusive<usize>) -> Option<usize> {
        let expected = match range.end() {
            &usize::MAX => format!("a whole number, {} or more", range.start()),
            end => format!("a whole number from {} to {end}", range.start()),
        };
        self.scalar(key, &expected, |value| {
            let count = usize::try_from(value.as_u64()?).ok()?;
            range.contains(&count).then_some(count)
        })
    }

    /// One of a fixed list of words, in any letter case.
    pub fn choice<T: Clone>(&self, key: &'static str, choices: &[(&str, T)]) -> Option<T> {
        let text = self.text(key)?;
        let mut all = choices.iter();
        let found = all.find(|(word, _)| word.eq_ignore_ascii_case(&text.value));
        if found.is_none() && text.complete {
            let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
            let message = format!("`{key}` cannot be \"{}\"", text.written);
            let fault = Fault::new("value", &text.span, message);
            self.reader.report(fault.suggest(&text.value, &words));
        }
        found.map(|(_, value)| value.clone())
    }

    pub fn table(&self, key: &'static str) -> Option<Table<'a>> {
        self.table_of(self.entry(key)?)
    }

    fn table_of(&self, entry: &'a Entry) -> Option<Table<'a>> {
        let entries = self.typed(entry, "a table", |content| match content {
            Content::Table(entries) => Some(entries),
            _ => None,
        })?;
        let span = entry.key_span.clone();
        Some(Table::new(self.reader, &entry.key, span, entries))
    }

    /// The entries of a table whose keys the author chooses.
    pub fn entries_of(&self, key: &'static str) -> &'a [Entry] {
        self.table(key).map_or(&[], |table| table.entries)
    }

    /// The tables under `key`, such as each `[tools.NAME]`.
    pub fn tables(&self, key: &'static str) -> Vec<Table<'a>> {
        let entries = self.entries_of(key).iter();
        entries.filter_map(|entry| self.table_of(entry)).collect()
    }

    /// Reports keys that nothing asked for, and required ones that are absent.
    pub fn finish(&self) {
        let known = self.known.borrow().clone();
        for entry in self.entries {
            if !known.contains(&entry.key.as_str()) {
                // A misspelt key is one mistake, not also a missing key.
                let meant = nearest(&entry.key, known.iter().copied());
                let mut missing = self.missing.borrow_mut();
                missing.retain(|(key, _)| Some(*key) != meant);
                let message = format!("`{}` is not a key of {}", entry.key, self.label());
                let fault = Fault::new("unknown-key", &entry.key_span, message);
                self.reader.report(fault.suggest(&entry.key, &known));
            }
        }
        self.report_missing_keys();
    }

    /// Finishes a table whose other keys cannot be judged, because its kind is unknown.
    pub fn report_missing_keys(&self) {
        for (key, example) in self.missing.take() {
            let message = format!("{} has no `{key}`", self.label());
            let fault = Fault::new("missing-key", &self.span, message);
            self.reader
                .report(fault.help(format!("add a line such as: {key} = {example}")));
        }
    }

    fn label(&self) -> String {
        match self.name {
            "" => "the file".into(),
            name => format!("`{name}`"),
        }
    }
}

fn as_text(content: &Content) -> Option<&Text> {
    match content {
        Content::Text(text) => Some(text),
        _ => None,
    }
}
