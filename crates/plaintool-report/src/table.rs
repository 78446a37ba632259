//! Aligned columns for a terminal.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::{Style, Tone, escape};

const GAP: usize = 2;
/// The last column is never cut below this, however narrow the terminal.
const MIN_LAST_COLUMN: usize = 20;
/// A longer cell overhangs its column, so that one freak name cannot pad every row.
const MAX_COLUMN: usize = 80;

/// One cell of a [`Table`]. Any string converts into a plain one.
#[derive(Clone, Debug)]
pub struct Cell {
    text: String,
    tone: Tone,
}

impl Cell {
    /// A cell of untrusted text in the given tone.
    pub fn new(tone: Tone, text: impl AsRef<str>) -> Self {
        let text = escape::terminal(text.as_ref()).into_owned();
        Self { text, tone }
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::new(Tone::Plain, text)
    }
}

/// Rows under a heading, without borders. In a terminal the last column is cut to fit, with "…".
#[derive(Clone, Debug)]
pub struct Table {
    rows: Vec<Vec<Cell>>,
    right_aligned: Vec<usize>,
}

impl Table {
    /// A table with these column headings.
    pub fn new(headings: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let headings = headings
            .into_iter()
            .map(|text| Cell::new(Tone::Faint, text));
        Self {
            rows: vec![headings.collect()],
            right_aligned: Vec::new(),
        }
    }

    /// Aligns a column, counted from 0, to the right, as for numbers.
    #[must_use]
    pub fn align_right(mut self, column: usize) -> Self {
        self.right_aligned.push(column);
        self
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Into<Cell>>) {
        self.rows.push(cells.into_iter().map(Into::into).collect());
    }

    /// The table's lines, each ending in a line break.
    pub fn render(&self, style: Style) -> String {
        let widths = self.column_widths();
        let last = widths.len().saturating_sub(1);
        let used: usize = widths[..last].iter().map(|width| width + GAP).sum();
        let room = style
            .width
            .map(|total| total.saturating_sub(used).max(MIN_LAST_COLUMN));

        let mut out = String::new();
        for row in &self.rows {
            let mut line = String::new();
            for (column, cell) in row.iter().enumerate() {
                let text = match room {
                    Some(room) if column == last => cut_to_width(&cell.text, room),
                    _ => cell.text.clone(),
                };
                let padding = " ".repeat(widths[column].saturating_sub(text.width()));
                let text = style.paint(cell.tone, &text);
                if self.right_aligned.contains(&column) {
                    line.extend([padding, text]);
                } else {
                    line.extend([text, padding]);
                }
                line.push_str(&" ".repeat(GAP));
            }
            out.push_str(line.trim_end());
            out.push('\n');
        }
        out
    }

    fn column_widths(&self) -> Vec<usize> {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.text.width().min(MAX_COLUMN).max(*width);
            }
        }
        widths
    }
}

fn cut_to_width(text: &str, room: usize) -> String {
    if text.width() <= room {
        return text.to_owned();
    }
    let mut used = 0;
    let kept = text.chars().take_while(|character| {
        used += character.width().unwrap_or(0);
        used < room
    });
    kept.chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_align_by_displayed_width() {
        let mut table = Table::new(["TOOL", "CALLS", "NOTE"]).align_right(1);
        table.row(["菜谱菜", "7", "a\x1b"]);
        assert_eq!(
            table.render(Style::PLAIN),
            "TOOL    CALLS  NOTE\n菜谱菜      7  a\\u{1b}\n"
        );
    }

    #[test]
    fn the_last_column_is_cut_to_the_terminal() {
        let mut table = Table::new(["A", "B"]);
        table.row(["a", &"b".repeat(100)]);
        let text = table.render(Style {
            color: false,
            width: Some(30),
        });
        assert_eq!(text, format!("A  B\na  {}…\n", "b".repeat(26)));
    }
}
