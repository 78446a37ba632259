//! Hides credentials that were written out in a config file, wherever the file is quoted.
//!
//! It works on text, because a line with a syntax error is quoted too.

use std::ops::Range;
use std::sync::LazyLock;

use plaintool_secrets::mentions_secret;
use regex::Regex;

/// Stars out the credentials in one line, keeping its length in bytes.
pub(super) fn mask_line(line: &str) -> String {
    let mut ranges = Vec::new();
    for (key, start) in assignments(line) {
        let Some(quote) = line[start..].chars().next().filter(|c| "\"'".contains(*c)) else {
            continue;
        };
        let value = line[start + 1..]
            .split([quote, '\n'])
            .next()
            .unwrap_or_default();
        let in_value = match key {
            "url" | "base_url" => passwords(value),
            _ if mentions_secret(key) => vec![0..value.len(); 1],
            _ => continue,
        };
        let literal = in_value
            .into_iter()
            .filter(|range| is_literal(&value[range.clone()]));
        ranges.extend(literal.map(|range| start + 1 + range.start..start + 1 + range.end));
    }
    let mut masked = line.to_owned();
    for range in ranges {
        masked.replace_range(range.clone(), &"*".repeat(range.len()));
    }
    masked
}

/// A URL without its password, or even that password's length.
pub(crate) fn mask_connection(url: &str) -> String {
    let mut masked = String::new();
    let mut copied = 0;
    for range in passwords(url)
        .into_iter()
        .filter(|range| is_literal(&url[range.clone()]))
    {
        if let Some(before) = url.get(copied..range.start) {
            masked = masked + before + "***";
        }
        copied = copied.max(range.end);
    }
    masked + &url[copied..]
}

/// Each `key = value`: the key, and where the value starts.
fn assignments(text: &str) -> impl Iterator<Item = (&str, usize)> {
    text.match_indices('=').map(|(equals, _)| {
        let before = text[..equals].trim_end().trim_end_matches(['"', '\'']);
        let in_key = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let key = &before[before.trim_end_matches(in_key).len()..];
        (key, text.len() - text[equals + 1..].trim_start().len())
    })
}

/// Where a URL, well-formed or not, has `:password@` or a setting named like a secret.
fn passwords(url: &str) -> Vec<Range<usize>> {
    let authority = url.find("://").map_or(0, |scheme| scheme + 3);
    let user_ends = url[authority..]
        .find(':')
        .map(|colon| authority + colon + 1);
    let in_authority = user_ends.zip(url.rfind('@')).map(|(start, end)| start..end);
    let settings = assignments(url).filter(|(key, _)| mentions_secret(key));
    let is_url = url
        .split('=')
        .next()
        .is_some_and(|start| start.contains([':', '/', '?']));
    let in_settings = settings.map(|(_, start)| match is_url {
        true => start..url[start..].find('&').map_or(url.len(), |end| start + end),
        false => start..start + libpq_value(&url[start..]).len(),
    });
    in_authority
        .into_iter()
        .filter(|range| !range.is_empty())
        .chain(in_settings)
        .collect()
}

/// The value that opens this part of a string such as `password='two words' host=db`.
fn libpq_value(text: &str) -> &str {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?s:'(?:\\.|[^'])*'?|(?:\\.|\S)*)").expect("the pattern is valid")
    });
    VALUE.find(text).map_or(text, |value| value.as_str())
}

/// Whether text may hold a credential itself, and does not just name the variable that does.
fn is_literal(text: &str) -> bool {
    !text.contains("${") || text.contains(":-")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_password_among_libpqs_settings_is_hidden_whole() {
        for password in ["a&b", r"'a \' b&c'", r"a\ b"] {
            let masked = mask_connection(&format!("user=ann password={password} host=${{HOST}}"));
            assert_eq!(masked, "user=ann password=*** host=${HOST}");
        }
    }

    #[test]
    fn written_credentials_are_hidden_and_variables_are_not() {
        assert_eq!(
            mask_line(r#"url = "ann:p@s#s@db/shop"#),
            r#"url = "ann:*****@db/shop"#
        );
        assert_eq!(
            mask_line(r#"headers = { X-Api-Key = 'abc', Authorization = "Bearer ${T}", A = "b" }"#),
            r#"headers = { X-Api-Key = '***', Authorization = "Bearer ${T}", A = "b" }"#
        );
        assert_eq!(
            mask_connection("postgres://a:secret@h/d?password=x&port=1"),
            "postgres://a:***@h/d?password=***&port=1"
        );
        assert_eq!(
            mask_connection("postgres://a:${PW}@h:1/d"),
            "postgres://a:${PW}@h:1/d"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn masking_moves_no_span(line in r#"(url|key|=|"|'|:|//|@|&|é| ){0,16}"#) {
            prop_assert_eq!(mask_line(&line).len(), line.len());
            prop_assert!(mask_connection(&line).matches('é').count() <= line.matches('é').count());
        }
    }
}
