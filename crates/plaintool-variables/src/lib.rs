//! `${VAR}` and `${VAR:-default}` in strings, and the `.env` files that hold their values.

mod env_file;

pub use env_file::EnvFile;

/// One `${…}` in a string.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Whether it has no default.
    pub required: bool,
    /// What the environment gave.
    pub value: Option<String>,
}

/// Why a `${…}` has no value.
#[derive(Debug, PartialEq, Eq)]
pub enum Problem {
    /// It is neither `${NAME}` nor `${NAME:-default}`.
    Malformed,
    /// This variable is unset or empty.
    Unset(String),
    /// The host passed its own placeholder on as the value.
    Unexpanded(String),
}

/// A string with its variables filled in.
#[derive(Debug, Default)]
pub struct Expansion {
    /// The string.
    pub value: String,
    /// Those that it refers to, in order.
    pub variables: Vec<Variable>,
    /// Each with the `${…}` as written, which stays in `value`.
    pub problems: Vec<(String, Problem)>,
}

type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Takes each value from `lookup` or, failing that, from `stored`.
pub fn expand(written: &str, lookup: Lookup<'_>, stored: Lookup<'_>) -> Expansion {
    let mut expansion = Expansion::default();
    let mut rest = written;
    while let Some(start) = rest.find("${") {
        let (before, from) = rest.split_at(start);
        expansion.value.push_str(before);
        if before.ends_with('$') {
            expansion.value.push('{');
            rest = &from[2..];
            continue;
        }
        let reference;
        (reference, rest) = from.split_at(from.find('}').map_or(2, |end| end + 1));
        match resolve(reference, lookup, stored, &mut expansion.variables) {
            Ok(value) => expansion.value.push_str(&value),
            Err(problem) => {
                expansion.value.push_str(reference);
                expansion.problems.push((reference.into(), problem));
            }
        }
    }
    expansion.value.push_str(rest);
    expansion
}

/// Writes `text` so that expanding it gives `text` back.
pub fn escape(text: &str) -> String {
    text.replace("${", "$${")
}

/// What stands between `${` and `}`, if they enclose the whole text.
pub fn inside_braces(text: &str) -> Option<&str> {
    text.strip_prefix("${")?.strip_suffix('}')
}

/// Reads `NAME` or `NAME:-default`.
pub fn name_and_default(inner: &str) -> Option<(&str, Option<&str>)> {
    let (name, default) = inner.split_once(":-").unzip();
    let name = name.unwrap_or(inner);
    is_name(name).then_some((name, default))
}

/// Whether a variable may be called this.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn resolve(
    reference: &str,
    lookup: Lookup<'_>,
    stored: Lookup<'_>,
    variables: &mut Vec<Variable>,
) -> Result<String, Problem> {
    let (name, default) = inside_braces(reference)
        .and_then(name_and_default)
        .filter(|(_, default)| !default.is_some_and(|default| default.contains("${")))
        .ok_or(Problem::Malformed)?;
    let given = lookup(name).filter(|value| !value.is_empty());
    let value = given.clone().filter(|value| !is_placeholder(name, value));
    let value = value.or_else(|| stored(name));
    variables.push(Variable {
        name: name.into(),
        required: default.is_none(),
        value: value.clone(),
    });
    // Hosts leave a placeholder when the user has not set the variable, so a default applies.
    value.or(default.map(String::from)).ok_or(match given {
        Some(_) => Problem::Unexpanded(name.into()),
        None => Problem::Unset(name.into()),
    })
}

fn is_placeholder(name: &str, value: &str) -> bool {
    inside_braces(value).is_some()
        || value.strip_prefix('$') == Some(name)
        || value == format!("%{name}%")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn lookup(name: &str) -> Option<String> {
        match name {
            "HOST" => Some("db${PORT}".into()),
            "EMPTY" => Some(String::new()),
            _ => None,
        }
    }

    #[test]
    fn values_and_defaults_are_filled_in_once() {
        let expansion = expand(
            "${HOST}:${PORT:-5432}/${EMPTY:-shop} $${HOST} $5",
            &lookup,
            &|_| None,
        );
        assert_eq!(expansion.value, "db${PORT}:5432/shop ${HOST} $5");
        assert_eq!(expansion.problems, []);
    }

    #[test]
    fn a_malformed_reference_is_a_problem() {
        for written in ["${", "${}", "${1A}", "${A B}", "${env:A}", "${A:-${B}}"] {
            assert_eq!(
                expand(written, &lookup, &|_| None).problems[0].1,
                Problem::Malformed
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn escaped_text_expands_to_itself(text in "[${}Aé:-]{0,12}") {
            prop_assert_eq!(expand(&escape(&text), &lookup, &|_| None).value, text);
        }
    }
}
