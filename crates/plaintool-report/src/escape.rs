//! Keeps untrusted text as text in a terminal, an HTML page or a Markdown file.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_general_category::{GeneralCategory, get_general_category};

/// Whether a character acts on the display, or cannot be seen, instead of showing itself.
///
/// The two joiners are not counted: Persian, the Indic scripts and emoji are spelt with them.
pub fn is_hidden(character: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};
    if character.is_ascii() {
        return character.is_ascii_control();
    }
    !matches!(character, '\u{200c}' | '\u{200d}')
        && matches!(
            get_general_category(character),
            Control | Format | LineSeparator | ParagraphSeparator
        )
}

/// Text for one line of a terminal: line breaks, escape sequences and invisible characters are
/// spelt out, as in `\n` and `\u{1b}`.
pub fn terminal(text: &str) -> Cow<'_, str> {
    replace(text, is_hidden, spell_out)
}

/// Like [`terminal`], but line breaks and tabs keep their meaning.
pub fn terminal_block(text: &str) -> Cow<'_, str> {
    replace(text, is_hidden_in_block, |character, rest, out| {
        if !(character == '\r' && rest.starts_with('\n')) {
            spell_out(character, rest, out);
        }
    })
}

/// Serialised JSON that is safe to print and still has the same value: the invisible characters
/// that JSON lets stand in strings become `\uXXXX` escapes.
pub fn json(text: &str) -> Cow<'_, str> {
    let is_special = |character| character > '~' && is_hidden(character);
    replace(text, is_special, |character, _, out| {
        for unit in character.encode_utf16(&mut [0; 2]) {
            let _ = write!(out, "\\u{unit:04x}");
        }
    })
}

/// Text for an HTML or SVG element, or for a quoted attribute.
pub fn html(text: &str) -> Cow<'_, str> {
    // XML forbids the last two characters outright.
    let is_special =
        |character| "&<>\"'\u{fffe}\u{ffff}".contains(character) || is_hidden_in_block(character);
    replace(text, is_special, |character, rest, out| match character {
        '&' => out.push_str("&amp;"),
        '<' => out.push_str("&lt;"),
        '>' => out.push_str("&gt;"),
        '"' => out.push_str("&quot;"),
        '\'' => out.push_str("&#39;"),
        '\r' if rest.starts_with('\n') => {}
        _ => spell_out(character, rest, out),
    })
}

/// Text for a Markdown paragraph, heading or table cell. It comes out on one line.
pub fn markdown(text: &str) -> String {
    let line = one_line(text);
    let line = terminal(&line);
    let leading_digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let mut out = String::with_capacity(line.len());
    for (at, character) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + character.len_utf8()..]);
        let is_markup = match character {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '#' | '$' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            '-' | '+' | '=' => at == 0,
            // An ordered list's marker, or a bare address that GitHub would turn into a link.
            '.' | ')' if at > 0 && at == leading_digits => true,
            '.' => before.ends_with("www"),
            ':' => after.starts_with("//"),
            _ => false,
        };
        if is_markup {
            out.push('\\');
        }
        out.push(character);
    }
    out
}

/// Like [`markdown`], but the `code` in the text stays code.
pub fn markdown_prose(text: &str) -> String {
    let text = one_line(text);
    let pieces: Vec<&str> = text.split('`').collect();
    if pieces.len().is_multiple_of(2) || text.contains("``") || text.contains('|') {
        return markdown(&text);
    }
    let mut out = String::new();
    for (index, piece) in pieces.iter().enumerate() {
        if index % 2 == 1 {
            out += &markdown_code(piece);
            continue;
        }
        // Escaping trims, and the spaces beside code must stay.
        let space = |is_there| if is_there { " " } else { "" };
        out += space(piece.starts_with(' '));
        out += &markdown(piece);
        out += space(piece.len() > 1 && piece.ends_with(' '));
    }
    out
}

/// Text as an inline code span, delimiters included, for use outside a table.
pub fn markdown_code(text: &str) -> String {
    let text = terminal(text);
    let fence = "`".repeat(longest_backtick_run(&text) + 1);
    let needs_padding = text.is_empty() || text.starts_with('`') || text.ends_with('`');
    let padding = if needs_padding { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// Like [`markdown_code`], for a table cell, which a bare `|` would end even inside a code span.
pub fn markdown_cell_code(text: &str) -> String {
    markdown_code(text).replace('|', "\\|")
}

/// Text as a fenced code block that the text cannot close.
pub fn markdown_block(language: &str, text: &str) -> String {
    let text = terminal_block(text.trim_end());
    let fence = "`".repeat(longest_backtick_run(&text).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}\n")
}

/// Joins lines and collapses runs of white space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn longest_backtick_run(text: &str) -> usize {
    let runs = text.split(|character| character != '`');
    runs.map(str::len).max().unwrap_or(0)
}

fn is_hidden_in_block(character: char) -> bool {
    !matches!(character, '\n' | '\t') && is_hidden(character)
}

fn spell_out(character: char, _rest: &str, out: &mut String) {
    out.extend(character.escape_default());
}

/// Copies `text`, handing each special character, with the text after it, to `write`.
fn replace(
    text: &str,
    is_special: impl Fn(char) -> bool,
    write: impl Fn(char, &str, &mut String),
) -> Cow<'_, str> {
    if !text.chars().any(&is_special) {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(text.len() + 16);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if is_special(character) {
            write(character, characters.as_str(), &mut out);
        } else {
            out.push(character);
        }
    }
    Cow::Owned(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_escapes_and_invisible_characters_are_spelt_out() {
        assert_eq!(
            terminal("a\x1b[2J\u{9b}\u{202e}\u{e0041}\nb"),
            r"a\u{1b}[2J\u{9b}\u{202e}\u{e0041}\nb"
        );
        assert_eq!(terminal_block("a\r\n\tb\rc"), "a\n\tb\\rc");
    }

    #[test]
    fn other_scripts_are_left_alone() {
        let text = "菜谱 می\u{200c}خواهم é";
        assert_eq!(terminal(text), text);
    }

    #[test]
    fn json_keeps_its_value_and_loses_its_control_characters() {
        assert_eq!(
            json("{\n\"a\": \"\u{9b}é\u{e0041}\"}"),
            "{\n\"a\": \"\\u009bé\\udb40\\udc41\"}"
        );
    }

    #[test]
    fn html_cannot_open_a_tag_or_close_an_attribute() {
        assert_eq!(html("<b a='\"'>&"), "&lt;b a=&#39;&quot;&#39;&gt;&amp;");
    }

    #[test]
    fn markdown_cannot_link_embed_or_break_a_table() {
        assert_eq!(
            markdown("![x](https://a.example)\n<img> | _b_ snake_case"),
            r"!\[x\](https\://a.example) \<img\> \| \_b\_ snake_case"
        );
        assert_eq!(markdown("1. first"), r"1\. first");
        assert_eq!(markdown("- item"), r"\- item");
    }

    #[test]
    fn code_cannot_close_its_own_fence() {
        assert_eq!(markdown_cell_code("`a|b"), r"`` `a\|b ``");
        assert_eq!(markdown_block("text", "```\n"), "````text\n```\n````\n");
    }

    #[test]
    fn code_is_kept_and_cannot_be_used_to_smuggle_markup() {
        assert_eq!(
            markdown_prose("Use `a_b` `<c>` or <i>."),
            r"Use `a_b` `<c>` or \<i\>."
        );
        assert_eq!(markdown_prose(r"\`<b>`"), r"\\`<b>`");
        assert_eq!(markdown_prose("`a`` <b>`"), r"\`a\`\` \<b\>\`");
        assert_eq!(markdown_prose(r"`a\|<b>`"), r"\`a\\\|\<b\>\`");
    }
}
