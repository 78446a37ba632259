//! What a terminal can show: colour and width.

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use terminal_size::{Height, Width, terminal_size_of};

use crate::escape;

/// How to lay out and colour text for one output stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// Whether to write ANSI colours.
    pub color: bool,
    /// Columns available, or `None` for a pipe or a file.
    pub width: Option<usize>,
}

/// What a piece of text means, which decides its colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tone {
    /// Ordinary text.
    #[default]
    Plain,
    /// A name or a heading.
    Strong,
    /// Secondary detail.
    Faint,
    /// A success.
    Good,
    /// Something to look at.
    Warning,
    /// A failure or a danger.
    Bad,
}

impl Style {
    /// No colour and no width limit.
    pub const PLAIN: Self = Self {
        color: false,
        width: None,
    };

    /// The style for standard output. It honours `NO_COLOR` and `CLICOLOR_FORCE`.
    pub fn stdout() -> Self {
        let stream = std::io::stdout();
        Self::new(AutoStream::choice(&stream), terminal_size_of(&stream))
    }

    /// The style for standard error.
    pub fn stderr() -> Self {
        let stream = std::io::stderr();
        Self::new(AutoStream::choice(&stream), terminal_size_of(&stream))
    }

    fn new(choice: ColorChoice, size: Option<(Width, Height)>) -> Self {
        Self {
            color: choice != ColorChoice::Never,
            width: size.map(|(Width(columns), _)| usize::from(columns)),
        }
    }

    /// Escapes `text` for one line of a terminal and colours it.
    pub fn paint(self, tone: Tone, text: &str) -> String {
        let text = escape::terminal(text);
        if !self.color {
            return text.into_owned();
        }
        let ansi = match tone {
            Tone::Plain => anstyle::Style::new(),
            Tone::Strong => anstyle::Style::new().bold(),
            Tone::Faint => anstyle::Style::new().dimmed(),
            Tone::Good => AnsiColor::Green.on_default(),
            Tone::Warning => AnsiColor::Yellow.on_default(),
            Tone::Bad => AnsiColor::Red.on_default(),
        };
        format!("{ansi}{text}{ansi:#}")
    }
}
