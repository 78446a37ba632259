//! Text formats.

use serde_json::Value;

use super::{Object, marker};

const STANDARD_FORMATS: [&str; 12] = [
    "date",
    "date-time",
    "time",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uri",
    "uri-reference",
    "uuid",
    "regex",
];

/// Some clients drop `format`, and a model writes a date in many ways.
const FORMAT_EXAMPLES: [(&str, &str); 7] = [
    ("date", "2027-01-31"),
    ("date-time", "2027-01-31T09:30:00Z"),
    ("partial-date-time", "2027-01-31T09:30:00"),
    ("zoned-date-time", "2027-01-31T09:30:00+01:00[Europe/Paris]"),
    ("partial-time", "09:30:00"),
    ("duration", "PT1H30M"),
    ("ip", "192.0.2.1 or 2001:db8::1"),
];

pub(super) fn respell_format(schema: &mut Object) {
    if let Some(Value::String(format)) = schema.shift_remove("format") {
        if let Some((_, example)) = FORMAT_EXAMPLES.iter().find(|(name, _)| *name == format) {
            schema.insert(marker::EXAMPLE.into(), (*example).into());
        }
        if STANDARD_FORMATS.contains(&format.as_str()) {
            schema.insert("format".into(), format.into());
        }
    }
}
