//! The self-contained page that every HTML report is set in.
//!
//! The style sheet follows the reader's light or dark setting and offers these classes:
//!
//! | Class | For |
//! |---|---|
//! | `stats` | A row of [`stat`] tiles |
//! | `card` | A box around one finding or case; also on `<details>` |
//! | `scroll` | A wrapper that lets a wide table scroll |
//! | `number` | A right-aligned table cell |
//! | `good`, `warning`, `bad`, `faint` | The colour of text, or of a card's edge |
//!
//! Charts may use the variables `--accent`, `--good`, `--warning`, `--bad`, `--line` and `--faint`.

use crate::Tone;
use crate::escape::html as escape;

const STYLE_SHEET: &str = include_str!("page.css");

/// A whole page. `title` and `subtitle` are text; `body` is HTML, whose text the caller has passed
/// through [`crate::escape::html`]. The page's policy forbids scripts and every outside request.
pub fn page(title: &str, subtitle: &str, body: &str) -> String {
    let (title, subtitle) = (escape(title), escape(subtitle));
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{STYLE_SHEET}</style>
</head>
<body>
<header><h1>{title}</h1><p class="faint">{subtitle}</p></header>
<main>
{body}
</main>
<footer class="faint">Written by plaintool {version}</footer>
</body>
</html>
"#,
        version = env!("CARGO_PKG_VERSION"),
    )
}

/// A tile with a headline figure. Put several in a `<div class="stats">`.
pub fn stat(tone: Tone, figure: &str, label: &str) -> String {
    let (class, figure, label) = (class(tone), escape(figure), escape(label));
    format!(r#"<div class="stat"><b class="{class}">{figure}</b>{label}</div>"#)
}

/// A short word in a coloured pill.
pub fn badge(tone: Tone, text: &str) -> String {
    format!(
        r#"<span class="badge {}">{}</span>"#,
        class(tone),
        escape(text)
    )
}

/// A horizontal bar, filled to `fraction` (0 to 1) of the width that it is given.
pub fn bar(tone: Tone, fraction: f64) -> String {
    let percent = if fraction.is_nan() {
        0.0
    } else {
        fraction.clamp(0.0, 1.0) * 100.0
    };
    format!(
        r#"<span class="bar {}"><i style="width:{percent:.1}%"></i></span>"#,
        class(tone)
    )
}

/// A table whose cells are HTML. The columns in `numbers` are aligned right. It is empty when there
/// are no rows. On a narrow screen each row becomes a few lines, with its labels beside its values.
pub fn table(
    headings: &[&str],
    numbers: std::ops::Range<usize>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let row = |tag: &str, cells: &[&str]| {
        let cells = cells.iter().enumerate().map(|(column, cell)| {
            let class = if numbers.contains(&column) {
                "number"
            } else {
                "plain"
            };
            let label = escape(headings.get(column).copied().unwrap_or_default());
            format!(r#"<{tag} class="{class}" data-label="{label}">{cell}</{tag}>"#)
        });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let rows: String = (rows.into_iter())
        .map(|cells| row("td", &Vec::from_iter(cells.iter().map(String::as_str))))
        .collect();
    if rows.is_empty() {
        return rows;
    }
    let head = row("th", headings);
    format!(r#"<div class="scroll"><table class="rows">{head}{rows}</table></div>"#)
}

/// A box around some HTML, with an edge in the tone.
pub fn card(tone: Tone, html: &str) -> String {
    format!("<div class=\"card {}\">{html}</div>\n", class(tone))
}

/// A paragraph of text.
pub fn paragraph(tone: Tone, text: &str) -> String {
    format!(r#"<p class="{}">{}</p>"#, class(tone), escape(text))
}

/// Text set as code.
pub fn code(text: &str) -> String {
    format!("<code>{}</code>", escape(text))
}

/// Text, with what stands between backticks set as code.
pub fn prose(text: &str) -> String {
    let parts = text.split('`').map(escape).enumerate();
    parts
        .map(|(index, part)| {
            if index % 2 == 1 {
                format!("<code>{part}</code>")
            } else {
                part.into_owned()
            }
        })
        .collect()
}

/// The style sheet's class for a tone.
pub fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "plain",
        Tone::Strong => "strong",
        Tone::Faint => "faint",
        Tone::Good => "good",
        Tone::Warning => "warning",
        Tone::Bad => "bad",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_never_becomes_markup() {
        let body = stat(Tone::Good, "<script>", "<script>") + &badge(Tone::Bad, "<script>");
        let page = page("</title><script>", "<script>", &body);
        assert!(!page.contains("<script>"));
        assert_eq!(page.matches("&lt;script&gt;").count(), 6);
    }
}
