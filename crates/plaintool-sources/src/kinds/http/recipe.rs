//! What a tool's table says about its requests, and the request for one call's arguments.

use plaintool::{Error, Result};
use reqwest::Method;
use reqwest::header::HeaderName;
use serde_json::{Map, Value};

use super::request::{Fixed, Request, Style, encode};
use crate::config::{Parameter, ToolTable, Type};
use crate::placeholders::{Placeholders, plain_text};

const METHODS: &[(&str, Method)] = &[
    ("GET", Method::GET),
    ("POST", Method::POST),
    ("PUT", Method::PUT),
    ("PATCH", Method::PATCH),
    ("DELETE", Method::DELETE),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Path,
    Query,
    Body,
    Header,
}

/// Where one parameter goes.
struct Binding {
    parameter: String,
    /// What the API calls it.
    name: String,
    place: Place,
    style: Style,
}

/// What a tool's table says about its requests.
pub(super) struct Recipe {
    method: Method,
    path: Placeholders,
    fixed: Fixed,
    body: Option<Map<String, Value>>,
    bindings: Vec<Binding>,
}

impl Recipe {
    /// `source` is what the source sends with every request.
    pub fn read(spec: &ToolTable<'_>, source: &Fixed) -> Self {
        let table = &spec.table;
        if !spec.reads() {
            table.require("method", "\"POST\"");
        }
        let method = table.choice("method", METHODS).unwrap_or(if spec.reads() {
            Method::GET
        } else {
            Method::POST
        });
        // Many APIs take a search as a POST.
        if spec.reads() && !matches!(method, Method::GET | Method::POST) {
            let message = format!("the effect is `reads`, but {method} changes things");
            table.fault(
                "method",
                message,
                "set `effect` to adds, sets, overwrites or discards",
            );
        }
        let path = table.require("path", "\"/orders/{id}\"").text("path");
        if path.is_some_and(|path| path.value.contains(['?', '#']) || path.value.contains("://")) {
            let help = "it follows the source's `base_url`; put fixed values in `query = { … }`";
            table.fault("path", "`path` must be only a path", help);
        }

        let own = Fixed::read(table);
        let mut fixed = source.clone();
        fixed.headers.extend(own.headers);
        fixed
            .query
            .retain(|(name, _)| own.query.iter().all(|(own, _)| own != name));
        fixed.query.extend(own.query);
        let body = table.table("body").map(|body| {
            let entries = body.entries.iter();
            entries
                .map(|entry| (entry.key.clone(), entry.node.to_json()))
                .collect()
        });
        let path = path
            .map(|path| Placeholders::read(path, spec))
            .unwrap_or_default();
        let mut recipe = Self {
            method,
            path,
            fixed,
            body,
            bindings: Vec::new(),
        };
        for parameter in &spec.parameters {
            recipe.bind(parameter);
        }
        if recipe.body.is_some() && recipe.method == Method::GET {
            table.fault(
                "method",
                "a GET request has no body",
                "set `method`, or send the values in the query",
            );
        }
        recipe
    }

    /// Where a value goes unless the file says otherwise.
    pub fn default_place(&self) -> Place {
        match self.method {
            Method::POST | Method::PUT | Method::PATCH => Place::Body,
            _ => Place::Query,
        }
    }

    fn bind(&mut self, parameter: &Parameter<'_>) {
        let table = &parameter.table;
        let places = [
            ("path", Place::Path),
            ("query", Place::Query),
            ("body", Place::Body),
            ("header", Place::Header),
        ];
        let in_path = self.path.names().any(|name| name == parameter.name());
        let place = table.choice("in", &places).unwrap_or(if in_path {
            Place::Path
        } else {
            self.default_place()
        });
        let name = table
            .string("name")
            .unwrap_or_else(|| parameter.name().into());
        let style = table.choice(
            "style",
            &[("repeat", Style::Repeat), ("comma", Style::Comma)],
        );

        if in_path
            && (!parameter.always_has_value()
                || matches!(parameter.kind, Type::Array | Type::Object))
        {
            let help = "make it a required string or number, or give it a default";
            table.fault(
                "type",
                "a parameter in the path needs one value in every call",
                help,
            );
        } else if place == Place::Path && !in_path {
            table.fault(
                "in",
                "the path does not use this parameter",
                format!("write {{{}}} in `path`", parameter.name()),
            );
        } else if place == Place::Header && HeaderName::try_from(&name).is_err() {
            table.fault(
                "name",
                "this cannot be a header's name",
                "use letters, digits and `-`",
            );
        } else if self.sets(place, &name) {
            let help = "remove the fixed value, or give the parameter another `name`";
            table.fault(
                "name",
                format!("the request already has a value for `{name}`"),
                help,
            );
        }
        if place == Place::Body {
            self.body.get_or_insert_default();
        }
        self.bindings.push(Binding {
            parameter: parameter.name().into(),
            name,
            place,
            style: style.unwrap_or(Style::Repeat),
        });
    }

    /// Whether the file or an argument decides this value.
    pub fn sets(&self, place: Place, name: &str) -> bool {
        let is_fixed = match place {
            Place::Path => false,
            Place::Query => self
                .fixed
                .query
                .iter()
                .any(|(fixed, _)| *fixed == encode(name)),
            Place::Body => self
                .body
                .as_ref()
                .is_some_and(|body| body.contains_key(name)),
            Place::Header => self.fixed.headers.contains_key(name),
        };
        is_fixed
            || self
                .bindings
                .iter()
                .any(|binding| binding.place == place && binding.name == name)
    }

    pub fn request(&self, arguments: &Map<String, Value>) -> Result<Request> {
        let mut request = Request {
            method: self.method.clone(),
            path: self.fill_path(arguments)?,
            values: self.fixed.clone(),
            body: self.body.clone(),
        };
        for Binding {
            parameter,
            name,
            place,
            style,
        } in &self.bindings
        {
            match (place, arguments.get(parameter)) {
                (Place::Body, Some(value)) => request.set_in_body(name, value.clone()),
                (Place::Path, _) | (_, None | Some(Value::Null)) => {}
                (Place::Query, Some(value)) => request.values.add_query(name, value, *style),
                (Place::Header, Some(value)) => {
                    request.values.add_header(name, value).ok_or_else(|| {
                        Error::invalid_input(format!(
                            "`{parameter}` cannot hold line breaks or control characters."
                        ))
                    })?
                }
            }
        }
        Ok(request)
    }

    /// Refuses the values that would lead to another endpoint even when they are encoded.
    fn fill_path(&self, arguments: &Map<String, Value>) -> Result<String> {
        for name in self.path.names() {
            let text = arguments.get(name).map(plain_text).unwrap_or_default();
            // Some servers decode an encoded slash before they resolve dot segments.
            if text.is_empty()
                || text
                    .split(['/', '\\'])
                    .any(|part| matches!(part, "." | ".."))
            {
                return Err(Error::invalid_input(format!(
                    "`{name}` goes into a URL's path, so it cannot be empty, \".\" or \"..\"."
                )));
            }
        }
        Ok(self.path.fill(arguments, |text| encode(&text)))
    }
}
