use std::cell::LazyCell;

use super::{Check, Definition};
use crate::Finding;
use crate::model::{Parameter, Server, Subject};
use crate::prose::names::{Word, stem, words};
use crate::prose::pattern;

pub const RULE: Definition = Definition {
    id: "missing-unit",
    summary: "A time, length, angle or file size has no unit in its name or in any text about it.",
    reason: "An agent guesses, and a guess of seconds for milliseconds is wrong by a factor of a thousand.",
    bad: r#"
{"name": "ping_host", "description": "Check that the host answers.",
 "inputSchema": {"type": "object", "properties": {
   "timeout": {"type": "number", "description": "How long to wait."}}}}"#,
    good: r#"
{"name": "ping_host", "description": "Check that the host answers.",
 "inputSchema": {"type": "object", "properties": {
   "timeout": {"type": "number", "description": "How long to wait, in seconds."}}}}"#,
    check: Check::Server(check),
};

#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Time,
    Length,
    /// A width or the like, which is in pixels unless the server deals in physical things.
    Extent,
    Angle,
    Size,
}

fn check(server: &Server<'_>, findings: &mut Vec<Finding>) {
    let is_physical = LazyCell::new(|| {
        let mut all = server.tools.iter().flat_map(|tool| &tool.parameters);
        all.any(|each| {
            // In "hh:mm" and "yyyy-mm-dd" it is no length.
            each.name.ends_with("_mm")
                || pattern!(r"(?:^|[^\w:/-])mm(?:$|[^\w:/-])|\bmillimet").is_match(each.description)
        })
    });
    let in_instructions = LazyCell::new(|| Quantity::stated_in(server.instructions()));
    for tool in &server.tools {
        let in_description = LazyCell::new(|| Quantity::stated_in(tool.description));
        for parameter in tool
            .parameters
            .iter()
            .filter(|each| each.is_numeric() && each.choices().is_none())
        {
            let Some(quantity) = Quantity::of(parameter) else {
                continue;
            };
            // Where parameters have their own entries, a unit in the description is another's.
            let is_stated_nearby =
                parameter.documented_passage().is_none() && in_description.contains(&quantity);
            if is_explained(tool, parameter, quantity)
                || is_stated_nearby
                || in_instructions.contains(&quantity)
            {
                continue;
            }
            if quantity != Quantity::Extent || *is_physical {
                findings.push(finding(parameter, quantity).on(tool));
            }
        }
    }
}

fn finding(parameter: &Parameter<'_>, quantity: Quantity) -> Finding {
    let (question, example) = match quantity {
        Quantity::Time => ("seconds or milliseconds", "in seconds"),
        Quantity::Length | Quantity::Extent => ("metres, millimetres or pixels", "in mm"),
        Quantity::Size => ("bytes or megabytes", "in bytes"),
        Quantity::Angle => ("degrees or radians", "in degrees"),
    };
    let finding = Finding::warning(
        &parameter.pointer,
        format!("`{}` has no unit: {question}?", parameter.name),
    )
    .help(format!(
        "put the unit in its name or its description, as in \"{example}\""
    ))
    .cause(question);
    match parameter.passages().next() {
        Some(passage) => finding.quote(passage, crate::prose::opening(passage.text)),
        None => finding,
    }
}

fn is_explained(tool: &Subject<'_>, parameter: &Parameter<'_>, quantity: Quantity) -> bool {
    let is_unitless = |text: &str| {
        pattern!(r"(?i)ratio\b|factor|fraction|percent|%|multipl|relative|normali[sz]ed|between 0 and 1\b|0 ?(?:-|to) ?1\b|number of|\blevels?\b|\bunits?\b|\balias|\bper\b|比例|单位|単位").is_match(text)
    };
    let has_unit_parameter = || {
        ["unit", "units"]
            .iter()
            .any(|name| tool.parameter(name).is_some())
    };
    parameter
        .passages()
        .any(|passage| quantity.has_unit(passage.text) || is_unitless(passage.text))
        || tool
            .parent_of(parameter)
            .is_some_and(|parent| quantity.has_unit(parent.lead()))
        || parameter
            .get("maximum")
            .and_then(|maximum| maximum.as_f64())
            == Some(1.0)
        || has_unit_parameter()
        || tool
            .parameter(&format!("{}_unit", parameter.name))
            .or(tool.parameter(&format!("{}Unit", parameter.name)))
            .is_some()
}

impl Quantity {
    /// What the last word of a name measures. After a unit or "count", nothing is left to ask.
    fn of(parameter: &Parameter<'_>) -> Option<Quantity> {
        let mut words: Vec<Word> = words(parameter.name).collect();
        words.pop_if(|last| {
            ["for", "in", "after", "at", "x", "y", "z", "1", "2"].contains(&last.as_str())
        });
        let (last, earlier) = words.split_last()?;
        let follows = |any: &[&str]| {
            earlier
                .last()
                .is_some_and(|word| any.contains(&word.as_str()))
        };
        // "times" is a count.
        let last = if last == "times" {
            last
        } else {
            stem(last.trim_end_matches(char::is_numeric))
        };
        let quantity = match last {
            "timeout" | "delay" | "wait" | "duration" | "ttl" | "expire" | "expiry"
            | "expiration" | "sleep" | "cooldown" | "debounce" | "lifetime" | "backoff"
            | "timestamp" => Quantity::Time,
            "interval"
                if !follows(&["tick", "axis", "confidence", "step", "frame", "rotation"]) =>
            {
                Quantity::Time
            }
            "age" | "period" if follows(&["cache", "retention", "grace", "cookie"]) => {
                Quantity::Time
            }
            "size" if follows(&["file", "memory", "disk", "upload"]) => Quantity::Size,
            "time" => Quantity::Time,
            "radius" if follows(&["border", "corner", "blur"]) => Quantity::Extent,
            "radius" | "diameter" | "distance" | "thickness" | "altitude" => Quantity::Length,
            "width" | "height" | "depth" | "length" | "spacing" if !parameter.is("integer") => {
                Quantity::Extent
            }
            "angle" => Quantity::Angle,
            _ => return None,
        };
        (!earlier.iter().any(|word| quantity.has_unit(word))).then_some(quantity)
    }

    /// The quantities whose unit a tool's or a server's text gives.
    fn stated_in(text: &str) -> Vec<Quantity> {
        // "Day" and "second" are everyday words, so there they must be given as units.
        let gives_time = pattern!(r"(?i)(?:\b(?:in|en|em|are|of) |\()(?:milli|micro|nano)?(?:se[cgk][ou]nd|secs?\b|ms\b|minut|hours|days)|unix|epoch|秒|секунд").is_match(text);
        let others = [
            Quantity::Length,
            Quantity::Extent,
            Quantity::Angle,
            Quantity::Size,
        ]
        .into_iter();
        others
            .filter(|quantity| quantity.has_unit(text))
            .chain(gives_time.then_some(Quantity::Time))
            .collect()
    }

    fn has_unit(self, text: &str) -> bool {
        let units = match self {
            Quantity::Time => pattern!(
                r"(?i)second|(?:\b|\d)(?:ms|secs?|mins?|millis|ns|us)\b|\ds\b|\(s\)|minut|hour|\bdays?\b|week|month|year|\bframes|\bticks|\bbeats|epoch|unix|segund|sekund|stunde|heure|\bhoras|秒|分钟|小时|時間|天|초|секунд|минут"
            ),
            Quantity::Length | Quantity::Extent => pattern!(
                r"(?i)(?:\b|\d)(?:mm|cm|km|m|px|pt|ft|mi|em|dp)\b|met(?:er|re|ro)|mètre|\binch|\bfeet|\bmiles?\b|pixel|\bpoints\b|character|米|公里|像素|メートル|ピクセル|미터|метр|пиксел"
            ),
            Quantity::Size => pattern!(r"(?i)byte|(?:\b|\d)[kmgt]i?[bo]\b|octet|字节|バイト|байт"),
            Quantity::Angle => {
                pattern!(r"(?i)degr|\bdeg\b|radia|\brad\b|°|\bgrad|\bgraus|度|градус")
            }
        };
        units.is_match(text)
    }
}
