//! Pieces of Markdown that the pages share.

use plaintool_report::escape;

/// Untrusted text for a table cell or a paragraph. Its `code` stays code, and all else stays text.
pub fn prose(text: &str) -> String {
    let text = escape::one_line(text);
    let pieces: Vec<&str> = text.split('`').collect();
    if pieces.len().is_multiple_of(2) || text.contains("``") || text.contains('|') {
        return escape::markdown(&text);
    }
    let mut out = String::new();
    for (index, piece) in pieces.iter().enumerate() {
        if index % 2 == 1 {
            out += &escape::markdown_code(piece);
            continue;
        }
        // Escaping trims, and the spaces beside code must stay.
        let space = |is_there| if is_there { " " } else { "" };
        out += space(piece.starts_with(' '));
        out += &escape::markdown(piece);
        out += space(piece.len() > 1 && piece.ends_with(' '));
    }
    out
}

/// A table whose cells are already Markdown.
pub fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut out = format!(
        "| {} |\n|{}\n",
        headings.join(" | "),
        "---|".repeat(headings.len())
    );
    for row in rows {
        out += &format!("| {} |\n", row.join(" | "));
    }
    out
}

/// Names as code, with commas between them.
pub fn names<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names
        .into_iter()
        .map(escape::markdown_cell_code)
        .collect::<Vec<_>>()
        .join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_kept_and_cannot_be_used_to_smuggle_markup() {
        assert_eq!(
            prose("Use `a_b` `<c>` or <i>."),
            r"Use `a_b` `<c>` or \<i\>."
        );
        assert_eq!(prose(r"\`<b>`"), r"\\`<b>`");
        assert_eq!(prose("`a`` <b>`"), r"\`a\`\` \<b\>\`");
        assert_eq!(prose(r"`a\|<b>`"), r"\`a\\\|\<b\>\`");
    }
}
