//! What a tool's table says about its requests, and the request for one call's arguments.

use plaintool::{Error, Result};
use plaintool_http::header::HeaderName;
use plaintool_http::{Method, Url};
use serde_json::{Map, Value};

use super::body::{Body, is_form, media_type};
use super::request::{Fixed, Request, Style, encode, with_commas};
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
    /// The query values that go with every request, even one for a link to a next page: the
    /// source's, and the tool's credentials.
    pub standing: Vec<(String, String)>,
    pub is_write: bool,
    is_idempotent: bool,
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
        let mut standing = fixed.query.clone();
        standing.retain(|pair| {
            source.query.contains(pair) || plaintool_secrets::mentions_secret(&pair.0)
        });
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
            standing,
            is_write: !spec.reads(),
            is_idempotent: spec.effect.is_some_and(|effect| effect.hints().idempotent),
        };
        for parameter in &spec.parameters {
            recipe.bind(parameter);
        }
        if recipe.body.is_some() && media_type(&recipe.fixed.headers).starts_with("multipart/") {
            let help = "send JSON, or a form as application/x-www-form-urlencoded";
            table.fault("headers", "a multipart body cannot be sent", help);
        }
        if (recipe.body.is_some() || recipe.has_whole_body()) && recipe.method == Method::GET {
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
        let name = table
            .string("name")
            .unwrap_or_else(|| parameter.name().into());
        let place = table.choice("in", &places).unwrap_or(if in_path {
            Place::Path
        } else if name.is_empty() {
            Place::Body
        } else {
            self.default_place()
        });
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
        } else if name.is_empty() && place != Place::Body {
            table.fault(
                "name",
                "only the body can be one parameter without a name",
                "remove `in`, or give a name",
            );
        } else if place == Place::Body
            && (self.has_whole_body() || (name.is_empty() && self.body.is_some()))
        {
            let help = "send the other values in the query, or give each parameter a name";
            table.fault(
                "name",
                "a parameter with `name = \"\"` is the whole body, so nothing else can be in it",
                help,
            );
        } else if name.is_empty()
            && is_form(&self.fixed.headers)
            && !matches!(parameter.kind, Type::Object | Type::String)
        {
            table.fault(
                "type",
                "a form is made of named values",
                "make it an object",
            );
        } else if self.sets(place, &name) {
            let help = "remove the fixed value, or give the parameter another `name`";
            table.fault(
                "name",
                format!("the request already has a value for `{name}`"),
                help,
            );
        }
        if place == Place::Body && !name.is_empty() {
            self.body.get_or_insert_default();
        }
        self.bindings.push(Binding {
            parameter: parameter.name().into(),
            name,
            place,
            style: style.unwrap_or(Style::Repeat),
        });
    }

    fn has_whole_body(&self) -> bool {
        self.bindings
            .iter()
            .any(|binding| binding.place == Place::Body && binding.name.is_empty())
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

    pub fn request(&self, base: &Url, arguments: &Map<String, Value>) -> Result<Request> {
        let mut url = base.clone();
        let path = self.fill_path(arguments)?;
        if !path.is_empty() {
            let path = path.strip_prefix('/').unwrap_or(&path);
            url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
        }
        let mut request = Request {
            method: self.method.clone(),
            url,
            values: self.fixed.clone(),
            body: self.body.clone().map(|fields| Body(fields.into())),
            is_write: self.is_write,
            is_idempotent: self.is_idempotent,
        };
        for Binding {
            parameter,
            name,
            place,
            style,
        } in &self.bindings
        {
            match (place, arguments.get(parameter)) {
                (Place::Body, Some(list @ Value::Array(_)))
                    if matches!(style, Style::Comma) && is_form(&self.fixed.headers) =>
                {
                    request.set_in_body(name, with_commas(list).into());
                }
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
