//! Finds the `:name` parameters in SQL, passing over strings, quoted names and comments.

use super::{Purpose, Statement};
use crate::config::Type;

/// How one engine's SQL differs from another's.
pub(crate) struct Dialect {
    pub name: &'static str,
    /// The character before a placeholder's number.
    pub placeholder: char,
    /// The length of the engine's own kinds of quotation, if one starts here.
    pub quotation: fn(&str) -> Option<usize>,
    /// Whether a word that starts this way is a placeholder other than `:name`.
    pub is_placeholder: fn(&str) -> bool,
    /// The condition that a column holds `:query`, in any letter case.
    pub contains_query: fn(&str) -> String,
    pub catalog: super::catalog::Queries,
}

/// SQL with named parameters.
#[derive(Debug)]
pub(crate) struct Template {
    /// Text, then the name that follows it.
    pieces: Vec<(String, String)>,
    tail: String,
}

/// What stands in for a name.
pub(crate) enum Filling<'a> {
    Value(Type),
    /// The name of a table or column, from the operator's fixed list.
    Identifier(&'a str),
}

impl Template {
    /// Fails with the first placeholder that is not of the form `:name`.
    pub fn parse<'a>(sql: &'a str, dialect: &Dialect) -> Result<Self, &'a str> {
        let mut pieces = Vec::new();
        let (mut piece_start, mut at) = (0, 0);
        while let Some(first) = sql[at..].chars().next() {
            let rest = &sql[at..];
            let after_first = &rest[first.len_utf8()..];
            at += if let Some(length) = (dialect.quotation)(rest).or_else(|| quotation(rest)) {
                length
            } else if rest.starts_with("::") {
                2
            } else if first == ':' && after_first.starts_with(starts_name) && !is_slice(&sql[..at])
            {
                let name = word(after_first);
                pieces.push((sql[piece_start..at].into(), name.into()));
                piece_start = at + 1 + name.len();
                1 + name.len()
            } else if (dialect.is_placeholder)(rest) {
                return Err(&rest[..1 + word(after_first).len()]);
            } else if starts_name(first) {
                word(rest).len()
            } else {
                first.len_utf8()
            };
        }
        let tail = sql[piece_start..].into();
        Ok(Self { pieces, tail })
    }

    /// The names in order of use, with repeats.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().map(|(_, name)| name.as_str())
    }

    pub fn fill<'a>(
        &self,
        dialect: &Dialect,
        purpose: Purpose,
        filling: impl Fn(&str) -> Filling<'a>,
    ) -> Statement {
        let mut sql = String::new();
        let mut parameters: Vec<(String, Type)> = Vec::new();
        for (text, name) in &self.pieces {
            sql += text;
            match filling(name) {
                Filling::Identifier(identifier) => sql += &quote_identifier(identifier),
                Filling::Value(kind) => {
                    let known = parameters.iter().position(|(known, _)| known == name);
                    let index = known.unwrap_or_else(|| {
                        parameters.push((name.clone(), kind));
                        parameters.len() - 1
                    });
                    sql += &format!("{}{}", dialect.placeholder, index + 1);
                }
            }
        }
        Statement::new(sql + &self.tail, parameters, purpose)
    }
}

pub(crate) fn quote_identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// The length of `text` through the first `close` after its opening, or all of it.
pub(crate) fn through(text: &str, opening: usize, close: &str) -> usize {
    let end = text[opening..].find(close);
    end.map_or(text.len(), |end| opening + end + close.len())
}

/// The quotations and comments that all engines share. A doubled quote reads as two quotations.
fn quotation(text: &str) -> Option<usize> {
    [("'", "'"), ("\"", "\""), ("--", "\n"), ("/*", "*/")]
        .iter()
        .find(|(open, _)| text.starts_with(open))
        .map(|(open, close)| through(text, open.len(), close))
}

fn starts_name(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

/// The name or number at the start of `text`.
pub(crate) fn word(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
    &text[..end.unwrap_or(text.len())]
}

/// Whether a colon after this text is the one in `array[low:high]`.
fn is_slice(before: &str) -> bool {
    let outside_bound = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
    outside_bound.len() < before.len() && outside_bound.ends_with(['[', ':'])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::kinds::{postgres, sqlite};

    fn fill(sql: &str, dialect: &Dialect) -> String {
        let template = Template::parse(sql, dialect).unwrap();
        let text = |_: &str| Filling::Value(Type::String);
        template.fill(dialect, Purpose::Page, text).sql
    }

    #[test]
    fn a_repeated_name_keeps_its_number() {
        assert_eq!(fill(":a + :b2 - :a", &sqlite::DIALECT), "?1 + ?2 - ?1");
        assert_eq!(
            fill(":a::int = t[:b]", &postgres::DIALECT),
            "$1::int = t[$2]"
        );
    }

    #[test]
    fn quotations_comments_and_slices_hold_no_parameters() {
        for sql in [
            "'it''s :a'",
            "\":a\"",
            "-- :a",
            "/* :a */",
            "[:a]",
            "`:a`",
            "a$b",
        ] {
            assert_eq!(fill(sql, &sqlite::DIALECT), sql);
        }
        for sql in [
            r"E'\' :a'",
            "$$ :a $$",
            "$x$ $$ :a $x$",
            "/* /* */ :a */",
            "t[1:n] ? 'k'",
        ] {
            assert_eq!(fill(sql, &postgres::DIALECT), sql);
        }
        assert_eq!(fill(r"date'\' = :a", &postgres::DIALECT), r"date'\' = $1");
    }

    #[test]
    fn other_placeholders_are_refused() {
        for placeholder in ["?", "?2", "@id", "$id", ":1"] {
            let sql = format!("SELECT {placeholder} + 1");
            assert_eq!(
                Template::parse(&sql, &sqlite::DIALECT).unwrap_err(),
                placeholder
            );
        }
        assert_eq!(
            Template::parse("SELECT $1", &postgres::DIALECT).unwrap_err(),
            "$1"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn parsing_loses_no_text(sql in r#"[:'"`\[\]$Eaé1\\/*\n -]{0,24}"#) {
            for dialect in [&sqlite::DIALECT, &postgres::DIALECT] {
                if let Ok(template) = Template::parse(&sql, dialect) {
                    let pieces = template.pieces.iter();
                    let text: String = pieces.map(|(text, name)| format!("{text}:{name}")).collect();
                    prop_assert_eq!(text + &template.tail, sql.as_str());
                }
            }
        }
    }
}
