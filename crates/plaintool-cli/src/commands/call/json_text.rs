//! Works on JSON as text, since a parsed value would round numbers of more than 64 bits.

use anyhow::{Result, bail};
use serde_json::Value;

/// Parses JSON, refusing an integer that would be sent rounded.
pub fn parse(text: &str) -> Result<Value> {
    let value = serde_json::from_str(text)?;
    let is_integer = |token: &&str| {
        token
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'-')
    };
    let fits = |token: &str| token.parse::<i64>().is_ok() || token.parse::<u64>().is_ok();
    if let Some(integer) = tokens(text).filter(is_integer).find(|token| !fits(token)) {
        bail!("{integer} has more than 64 bits and would be rounded; pass it as a string");
    }
    Ok(value)
}

/// Valid JSON, indented by two spaces a level. A very long text stays on one line.
pub fn indent(text: &str) -> String {
    // Deeper levels share one indent, so that the output stays in proportion to the input.
    const DEEPEST: usize = 64;
    // Indents can still make a text sixty times as long.
    const LONGEST: usize = 2 << 20;
    if text.len() > LONGEST {
        return tokens(text).chain(["\n"]).collect();
    }
    let mut out = String::with_capacity(text.len() * 2);
    let mut depth = 0;
    let mut previous = "";
    for token in tokens(text) {
        let follows_opening = matches!(previous, "{" | "[");
        let closes = matches!(token, "}" | "]");
        depth = depth + usize::from(follows_opening) - usize::from(closes);
        if previous == "," || follows_opening != closes {
            out.push('\n');
            out.extend(std::iter::repeat_n("  ", depth.min(DEEPEST)));
        } else if previous == ":" {
            out.push(' ');
        }
        out.push_str(token);
        previous = token;
    }
    out + "\n"
}

/// The strings, numbers, words and punctuation of valid JSON.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let bytes = rest.as_bytes();
        let length = match bytes.first()? {
            b'{' | b'}' | b'[' | b']' | b',' | b':' => 1,
            b'"' => {
                let mut end = 1;
                while *bytes.get(end)? != b'"' {
                    end += if bytes[end] == b'\\' { 2 } else { 1 };
                }
                end + 1
            }
            _ => rest
                .find([',', '}', ']', ' ', '\t', '\r', '\n'])
                .unwrap_or(rest.len()),
        };
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indenting_agrees_with_serde() {
        let text = r#" {"a":[1,{"b":null},[],{ }],"c\"]" : "\\","é":[[true]]}"#;
        let value: Value = serde_json::from_str(text).unwrap();
        assert_eq!(indent(text), format!("{value:#}\n"));
    }

    #[test]
    fn no_number_is_rounded() {
        let long = "123456789012345678901234567890";
        assert_eq!(
            indent(&format!("[{long},1.10]")),
            format!("[\n  {long},\n  1.10\n]\n")
        );
        assert!(parse(&format!("[{long}]")).is_err());
        assert_eq!(parse(&format!("\"{long}\"")).unwrap(), long);
        assert_eq!(parse("18446744073709551615").unwrap(), u64::MAX);
    }
}
