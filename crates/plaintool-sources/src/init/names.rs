//! Turns a database's names and comments into tool names and prose.

use plaintool::standard::title_from_name;

/// Leaves room in a tool's 64 characters for a verb and for the client's prefix.
const MAX_NAME_LENGTH: usize = 28;
/// With these, a description of the longest names and comments stays within the standard's limit.
const MAX_WORDS_CHARACTERS: usize = 30;
const MAX_COMMENT_CHARACTERS: usize = 120;

/// A name as lower-case words: `OrderItems` becomes "order items".
pub(super) fn words(name: &str) -> String {
    let words = title_from_name(name).to_lowercase();
    if words.is_empty() {
        "unnamed".into()
    } else {
        words.chars().take(MAX_WORDS_CHARACTERS).collect()
    }
}

/// Words as part of a tool's or a parameter's name, or `fallback` if they have no ASCII letter.
pub(super) fn identifier(words: &str, fallback: &str) -> String {
    let parts = words
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|part| !part.is_empty());
    let mut name = parts.collect::<Vec<_>>().join("_");
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name = format!("{fallback}_{name}");
    }
    if name.len() > MAX_NAME_LENGTH {
        let last_gap = name[..=MAX_NAME_LENGTH].rfind('_');
        name.truncate(
            last_gap
                .filter(|&at| at > MAX_NAME_LENGTH / 2)
                .unwrap_or(MAX_NAME_LENGTH),
        );
    }
    name.trim_end_matches('_').into()
}

/// `name`, with a number after it if it is taken.
pub(super) fn unique(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    let mut candidates = std::iter::once(name.to_owned()).chain(numbered);
    candidates
        .find(|candidate| !is_taken(candidate))
        .expect("the numbers do not run out")
}

/// Undoes the regular English plurals, and leaves anything doubtful as it is.
pub(super) fn singular(words: &str) -> String {
    const ENDINGS: &[(&str, &str)] = &[
        ("people", "person"),
        ("children", "child"),
        ("movies", "movie"),
        ("series", "series"),
        ("species", "species"),
        ("news", "news"),
        ("statuses", "status"),
        ("ies", "y"),
        ("sses", "ss"),
        ("xes", "x"),
        ("shes", "sh"),
        ("tches", "tch"),
        ("nches", "nch"),
        ("ss", "ss"),
        ("us", "us"),
        ("is", "is"),
        ("s", ""),
    ];
    let mut rules = ENDINGS.iter();
    let changed = rules
        .find_map(|(plural, singular)| Some(format!("{}{singular}", words.strip_suffix(plural)?)));
    changed
        .filter(|word| !word.is_empty())
        .unwrap_or_else(|| words.into())
}

/// A comment in brackets, to follow what it is about.
pub(super) fn aside(comment: Option<&str>) -> String {
    let clause = comment.and_then(clause);
    clause
        .map(|clause| format!(" (\"{clause}\")"))
        .unwrap_or_default()
}

/// A comment as part of one sentence, so that nothing in it reads as a part of the description.
fn clause(comment: &str) -> Option<String> {
    let plain = comment
        .replace(['`', '(', ')', '[', ']', '#', '*', '\\', '"'], "")
        .replace("e.g.", "such as")
        .replace("i.e.", "that is");
    let words: Vec<_> = plain
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect();
    let mut clause = String::new();
    for word in words {
        if clause.chars().count() + word.chars().count() > MAX_COMMENT_CHARACTERS {
            break;
        }
        let bare = word.trim_end_matches(['.', '!', '?', '。', ':', '\'']);
        let ends_sentence = word
            .trim_end_matches('\'')
            .ends_with(['.', '!', '?', '。', ':']);
        clause = if ends_sentence {
            format!("{clause}{bare}; ")
        } else {
            format!("{clause}{word} ")
        };
    }
    let clause = clause.trim_end_matches([';', ' ']);
    clause
        .contains(char::is_alphanumeric)
        .then(|| clause.into())
}

/// "a, b and c", or "a, b, c and others" past `most`.
pub(super) fn list(items: &[String], conjunction: &str, most: usize) -> String {
    match items {
        _ if items.len() > most => format!("{} {conjunction} others", items[..most].join(", ")),
        [first @ .., last] if !first.is_empty() => {
            format!("{} {conjunction} {last}", first.join(", "))
        }
        _ => items.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plurals_become_singular() {
        let plurals = [
            "order items",
            "categories",
            "addresses",
            "status",
            "people",
            "boxes",
            "s",
        ];
        let singulars = [
            "order item",
            "category",
            "address",
            "status",
            "person",
            "box",
            "s",
        ];
        assert_eq!(plurals.map(singular), singulars);
    }

    #[test]
    fn names_and_comments_stay_readable() {
        assert_eq!(
            identifier("billing revenue by month", ""),
            "billing_revenue_by_month"
        );
        assert_eq!(
            identifier("billing revenue by calendar month", ""),
            "billing_revenue_by_calendar"
        );
        assert_eq!(
            clause("A currency, e.g. \"EUR\".").unwrap(),
            "A currency, such as EUR"
        );
    }

    #[test]
    fn a_comment_cannot_open_a_part_of_the_description() {
        let comment = "Old orders. Returns: see `refunds`.\nRead-only. (beta)";
        assert_eq!(
            clause(comment).unwrap(),
            "Old orders; Returns; see refunds; Read-only; beta"
        );
    }
}
