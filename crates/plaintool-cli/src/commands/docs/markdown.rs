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

/// Untrusted text that keeps its paragraphs and its lists. Each ends with an empty line.
pub fn paragraphs(text: &str) -> String {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let mut out = String::new();
    for paragraph in lines
        .split(|line| line.is_empty())
        .filter(|lines| !lines.is_empty())
    {
        for piece in paragraph.chunk_by(|_, next| !next.starts_with("- ")) {
            let piece = piece.join(" ");
            out += &match piece.strip_prefix("- ") {
                Some(item) => format!("- {}\n", prose(item)),
                None => prose(&piece) + "\n",
            };
        }
        out += "\n";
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
    fn paragraphs_and_lists_survive_and_headings_do_not() {
        assert_eq!(
            paragraphs("# A\r\n- b\n  c\n- *d*\n\n\ne"),
            "\\# A\n- b c\n- \\*d\\*\n\ne\n\n"
        );
    }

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
