//! Pieces of Markdown that the pages share.

use plaintool_report::escape::{self, markdown_prose as prose};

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
}
