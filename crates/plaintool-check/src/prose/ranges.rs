//! The numeric range that a text states.

use std::ops::Range;

use regex_automata::Match;

use super::{choices, pattern, sentence};

/// Bounds that a text puts on a number.
pub struct Stated {
    pub minimum: Option<f64>,
    pub maximum: f64,
    pub bytes: Range<usize>,
}

/// A number as people write it, with or without commas between thousands.
pub fn number(text: &str) -> Option<f64> {
    let starts_well =
        text.starts_with(|first: char| first.is_ascii_digit() || first == '-' || first == '.');
    text.replace([',', '_'], "")
        .parse()
        .ok()
        .filter(|_| starts_well)
}

/// The one range in a text: "1-50", "between 0 and 1", "max 100", "最大20".
///
/// A text with several says what parts of the range mean, or when each holds, and gives `None`.
pub fn stated(text: &str) -> Option<Stated> {
    if !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let numbers = pattern!(r"-?\d+(?:,\d\d\d\b)*(?:\.\d+)?");
    let mut found: Option<Stated> = None;
    let mut previous: Option<Match> = None;
    for current in numbers.find_iter(text) {
        let range = previous.and_then(|low| span(text, low, current));
        if let Some(range) = range.or_else(|| ceiling(text, current)) {
            match &found {
                Some(first) if first.maximum != range.maximum => return None,
                Some(_) => {}
                None => found = Some(range),
            }
        }
        previous = Some(current);
    }
    let found = found?;
    let around = sentence(text, found.bytes.clone());
    let is_advice = pattern!(
        r"(?i)recommend|typical|usual|suggest|\bbest\b|\bgood\b|\bideal|\btry\b|建议|推荐值|推奨"
    )
    .is_match(&text[around.clone()]);
    let lead_in = &text[around.start..found.bytes.start];
    let is_example = choices::is_open(lead_in);
    // "Default: 10-15" limits nothing, and "rows * cols is at most 256" neither of the two.
    let is_of_something_else =
        pattern!(r"(?i)\bdefault(?:s to| is|:)? *$|\w(?: [*×+] |[*×])\w+ (?:\w+ ){0,3}$")
            .is_match(lead_in);
    let is_conditional = [" if ", " when ", " unless "]
        .iter()
        .any(|word| text[found.bytes.end..].starts_with(word));
    (!is_advice && !is_example && !is_conditional && !is_of_something_else).then_some(found)
}

fn span(text: &str, low: Match, high: Match) -> Option<Stated> {
    let (before, between, after) = (
        &text[..low.start()],
        &text[low.end()..high.start()],
        &text[high.end()..],
    );
    // In "1-50" the dash was read as the second number's sign.
    let is_dashed = between.is_empty() && text[high.range()].starts_with('-');
    let is_joined = match between.trim() {
        "-" | "–" | "~" | "～" | ".." | "..=" | "to" | "through" | "到" | "至" | "から" | "bis"
        | "à" | "до" => true,
        "and" | "y" | "et" | "und" | "e" => {
            let opener = before.trim_end().rsplit(' ').next().unwrap_or_default();
            ["between", "entre", "zwischen", "tra"]
                .iter()
                .any(|word| opener.trim_start_matches('(').eq_ignore_ascii_case(word))
        }
        "," => {
            before.ends_with('[')
                && after.starts_with(']')
                && before.trim_end_matches([' ', ':', '[']).ends_with("ange")
        }
        _ => is_dashed,
    };
    // Dates, versions and ids are also numbers joined by dashes.
    let is_code = before
        .ends_with(|last: char| last.is_ascii_alphanumeric() || "-:/_".contains(last))
        || after.starts_with(|next: char| next.is_ascii_alphabetic() || "-/%".contains(next));
    if !is_joined || is_code {
        return None;
    }
    let (minimum, maximum) = (
        number(&text[low.range()])?,
        number(&text[high.start() + usize::from(is_dashed)..high.end()])?,
    );
    (minimum < maximum).then_some(Stated {
        minimum: Some(minimum),
        maximum,
        bytes: low.start()..high.end(),
    })
}

fn ceiling(text: &str, limit: Match) -> Option<Stated> {
    let from = text.floor_char_boundary(limit.start().saturating_sub(32));
    let cue = pattern!(
        r"(?i)(?:\bmax(?:imum|imal|\.)?(?: value| allowed)?(?: is| of)?|\bat most|\bup to|\bno more than|\bcapped at|(?:not|n't) exceed|最大值?[为是]?|最多|不超过|최대|máximo|максимум)[ :=：`]*$"
    )
    .find(&text[from..limit.start()])?;
    // "Up to 5 minutes" and "max 10MB" may be in another unit than the parameter.
    let has_unit =
        pattern!(r"(?i)^(?:[a-z%]| ?(?:minute|hour|day|week|month|year|[kmg]i?b\b|million|decimal|digit|significant))")
            .is_match(&text[limit.end()..]);
    let maximum = number(&text[limit.range()]).filter(|_| !has_unit)?;
    Some(Stated {
        minimum: None,
        maximum,
        bytes: from + cue.start()..limit.end(),
    })
}
