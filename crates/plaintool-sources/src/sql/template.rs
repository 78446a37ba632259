//! Finds the `:name` parameters in SQL, passing over strings, quoted names and comments.

use super::syntax::{Kind, Tokens};
use super::{Dialect, Grammar, Purpose, Statement, quote_identifier, word};
use crate::config::Type;

/// SQL with named parameters.
#[derive(Debug)]
pub(crate) struct Template {
    slots: Vec<Slot>,
    tail: String,
}

/// One use of a parameter.
#[derive(Debug)]
struct Slot {
    /// The text since the last one.
    before: String,
    name: String,
    place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    /// It is the whole list of `IN (:name)`, and the slot takes in the IN and any NOT.
    WholeList {
        negated: bool,
    },
    /// It is compared with one value, which an array never equals.
    Compared,
    Other,
}

/// What stands in for a name.
pub(crate) enum Filling<'a> {
    Value(Type),
    /// The name of a table or column, from the operator's fixed list.
    Identifier(&'a str),
}

impl Template {
    /// Fails with the first placeholder that is not of the form `:name`.
    pub fn parse<'a>(sql: &'a str, dialect: &'static Dialect) -> Result<Self, &'a str> {
        let tokens = Tokens::new(sql, dialect);
        let mut slots = Vec::new();
        let mut taken = 0;
        // For each open bracket, whether it starts the list of an IN.
        let mut lists = Vec::new();
        let mut is_assigning = false;
        for at in 0..tokens.len() {
            if tokens.is(at, "(") {
                lists.push(tokens.follows(at, "in"));
            } else if tokens.is(at, ")") {
                lists.pop();
            } else if lists.is_empty() && tokens.is_any(at, &["set", "where"]) {
                is_assigning = tokens.is(at, "set");
            }
            let Some(name) = parameter(&tokens, at)? else {
                continue;
            };
            let end = at + 1 + usize::from(tokens.is(at, ":"));
            let in_list = lists.last() == Some(&true)
                && tokens.is_any(at - 1, &["(", ","])
                && tokens.is_any(end, &[")", ","]);
            let (place, span) = if in_list && tokens.follows(at, "(") && tokens.is(end, ")") {
                let negated = tokens.follows(at - 2, "not");
                let span = at - 2 - usize::from(negated)..end + 1;
                (Place::WholeList { negated }, span)
            } else if in_list || (is_compared(&tokens, at) && !(is_assigning && lists.is_empty())) {
                (Place::Compared, at..end)
            } else {
                (Place::Other, at..end)
            };
            slots.push(Slot {
                before: sql[taken..tokens.bytes(span.start).start].into(),
                name: name.into(),
                place,
            });
            taken = match place {
                Place::WholeList { .. } => tokens.bytes(span.end - 1).end,
                _ => tokens.bytes(at).start + 1 + name.len(),
            };
        }
        let tail = sql[taken..].into();
        Ok(Self { slots, tail })
    }

    /// The names in order of use, with repeats.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.slots.iter().map(|slot| slot.name.as_str())
    }

    /// The names that stand where only a single value can match.
    pub fn compared(&self) -> impl Iterator<Item = &str> {
        let slots = self.slots.iter();
        let compared = slots.filter(|slot| slot.place == Place::Compared);
        compared.map(|slot| slot.name.as_str())
    }

    pub fn fill<'a>(
        &self,
        dialect: &Dialect,
        purpose: Purpose,
        filling: impl Fn(&str) -> Filling<'a>,
    ) -> Statement {
        let mut sql = String::new();
        let mut parameters: Vec<(String, Type)> = Vec::new();
        for Slot {
            before,
            name,
            place,
        } in &self.slots
        {
            let (text, is_array) = match filling(name) {
                Filling::Identifier(identifier) => (quote_identifier(identifier), false),
                Filling::Value(kind) => {
                    let known = parameters.iter().position(|(known, _)| known == name);
                    let index = known.unwrap_or_else(|| {
                        parameters.push((name.clone(), kind));
                        parameters.len() - 1
                    });
                    let placeholder = format!("{}{}", dialect.placeholder, index + 1);
                    (placeholder, kind == Type::Array)
                }
            };
            sql += before;
            sql += &match *place {
                Place::WholeList { negated } if is_array => (dialect.in_array)(&text, negated),
                Place::WholeList { negated: true } => format!("NOT IN ({text})"),
                Place::WholeList { negated: false } => format!("IN ({text})"),
                Place::Compared | Place::Other => text,
            };
        }
        Statement::new(sql + &self.tail, parameters, purpose)
    }
}

/// The name of the parameter that starts at this token. The error is a placeholder of another form.
fn parameter<'a>(tokens: &Tokens<'a>, at: usize) -> Result<Option<&'a str>, &'a str> {
    let bytes = tokens.bytes(at);
    let text = tokens.text(at);
    let name = text
        .strip_prefix(':')
        .map(|_| word(&tokens.sql[bytes.start + 1..]));
    let name = name.filter(|name| name.starts_with(|c: char| c.is_alphabetic() || c == '_'));
    let before = &tokens.sql[..bytes.start];
    match tokens.kind(at) {
        Kind::Placeholder => name.map(Some).ok_or(text),
        Kind::Symbol if !before.ends_with(':') && !is_slice(before) => Ok(name),
        _ => Ok(None),
    }
}

/// Whether a colon after this text is the one in `array[low:high]`.
fn is_slice(before: &str) -> bool {
    let outside_bound = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
    outside_bound.len() < before.len() && outside_bound.ends_with(['[', ':'])
}

/// PostgreSQL knows the type on the other side, which may be an array too.
fn is_compared(tokens: &Tokens<'_>, at: usize) -> bool {
    let comparisons = ["=", "<", ">", "!", "like"];
    tokens.dialect.grammar == Grammar::Sqlite
        && (tokens.is_any(at.wrapping_sub(1), &comparisons) || tokens.is_any(at + 1, &comparisons))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::kinds::{postgres, sqlite};

    fn fill(sql: &str, dialect: &'static Dialect) -> String {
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
                    let slots = template.slots.iter();
                    let text: String = slots.map(|slot| format!("{}:{}", slot.before, slot.name)).collect();
                    prop_assert_eq!(text + &template.tail, sql.as_str());
                }
            }
        }
    }
}
