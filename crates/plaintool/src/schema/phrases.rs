//! A schema's limits in words, for descriptions and for error messages.

use serde_json::Value;

/// One limit, such as "from 1 to 7".
pub(crate) struct Limit {
    pub phrase: String,
    /// The figures in it.
    pub figures: Vec<String>,
}

/// A value as a person would write it: `10`, not `10.0`.
pub(crate) fn plain(value: &Value) -> String {
    match value.as_f64() {
        Some(number) if value.is_f64() => number.to_string(),
        _ => value.to_string(),
    }
}

/// The limits that the schema puts on a number, a text or a list.
pub(crate) fn limits(schema: &Value) -> Vec<Limit> {
    let figure = |keyword: &str| schema.get(keyword).map(plain);
    let one = |keyword: &str, words: &str| {
        figure(keyword).map(|figure| Limit {
            phrase: format!("{words} {figure}"),
            figures: vec![figure],
        })
    };
    let span = |low: &str, high: &str, unit: &str| {
        let (phrase, figures) = match (figure(low), figure(high)) {
            (Some(low), Some(high)) if low == high => (format!("exactly {low}"), vec![low]),
            (Some(low), Some(high)) => (format!("from {low} to {high}"), vec![low, high]),
            (Some(low), None) => (format!("at least {low}"), vec![low]),
            (None, Some(high)) => (format!("at most {high}"), vec![high]),
            (None, None) => return None,
        };
        let unit = if figures == ["1"] {
            unit.trim_end_matches('s')
        } else {
            unit
        };
        Some(Limit {
            phrase: phrase + unit,
            figures,
        })
    };
    let pattern = schema["pattern"].as_str().map(|pattern| Limit {
        phrase: format!("matching {pattern}"),
        figures: vec![pattern.into()],
    });
    let unique = (schema["uniqueItems"] == true).then(|| Limit {
        phrase: "without repeats".into(),
        figures: vec!["repeats".into()],
    });
    let limits = [
        one("exclusiveMinimum", "above"),
        span("minimum", "maximum", ""),
        one("exclusiveMaximum", "below"),
        one("multipleOf", "in steps of"),
        span("minLength", "maxLength", " characters"),
        span("minItems", "maxItems", " items"),
        pattern,
        unique,
    ];
    limits.into_iter().flatten().collect()
}

/// What the schema accepts, such as "an integer, from 1 to 7".
pub(crate) fn expected(schema: &Value) -> String {
    const LISTED_CHOICES: usize = 40;
    if let Some(choices) = schema["enum"].as_array() {
        let listed: Vec<String> = choices.iter().take(LISTED_CHOICES).map(plain).collect();
        let more = if choices.len() > LISTED_CHOICES {
            ", …"
        } else {
            ""
        };
        return if let [only] = &listed[..] {
            only.clone()
        } else {
            format!("one of {}{more}", listed.join(", "))
        };
    }
    let mut kinds: Vec<String> = match (&schema["anyOf"], &schema["type"]) {
        (Value::Array(branches), _) => branches.iter().map(expected).collect(),
        (_, Value::Array(kinds)) => kinds.iter().map(|kind| noun(kind, schema)).collect(),
        (_, kind) => vec![noun(kind, schema)],
    };
    kinds.dedup();
    let limits = limits(schema).into_iter().map(|limit| limit.phrase);
    [kinds.join(" or ")]
        .into_iter()
        .chain(limits)
        .collect::<Vec<_>>()
        .join(", ")
}

fn noun(kind: &Value, schema: &Value) -> String {
    match (kind.as_str(), schema["required"].as_array()) {
        (Some("object"), Some(names)) if !names.is_empty() => {
            format!(
                "an object with `{}`",
                names
                    .iter()
                    .filter_map(Value::as_str)
                    .collect::<Vec<_>>()
                    .join("`, `")
            )
        }
        (Some(kind @ ("object" | "array" | "integer")), _) => format!("an {kind}"),
        (Some("boolean"), _) => "true or false".into(),
        (Some("null"), _) => "null".into(),
        (Some(kind), _) => format!("a {kind}"),
        (None, _) => "a value".into(),
    }
}
