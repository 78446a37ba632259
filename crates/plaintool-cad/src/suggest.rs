//! Suggests the name that a caller probably meant.

/// " Did you mean …?" with the closest name, or nothing if none is close.
pub(crate) fn nearest<'a>(given: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    plaintool::standard::nearest(given, names)
        .map_or_else(String::new, |name| format!(" Did you mean {name:?}?"))
}

/// The names, or the first few of them and how many more there are.
pub(crate) fn some_of(names: &[String]) -> String {
    match names.split_at_checked(10) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}
