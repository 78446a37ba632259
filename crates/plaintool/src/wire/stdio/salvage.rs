//! Finds a request's id in a message that cannot be parsed, so that it still gets an answer.

use serde_json::Value;

const MAX_ID_BYTES: usize = 256;

/// Follows brackets and strings through a message, a piece at a time, and keeps only its id.
#[derive(Default)]
pub(super) struct Salvage {
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// The start of the top-level key or value being read.
    token: Vec<u8>,
    /// Whether that is the value of `id`.
    at_id: bool,
    id: Option<Value>,
    is_response: bool,
}

impl Salvage {
    pub fn of(message: &[u8]) -> Self {
        let mut salvage = Self::default();
        salvage.read(message);
        salvage
    }

    pub fn read(&mut self, piece: &[u8]) {
        for &byte in piece {
            match byte {
                _ if self.escaped => self.escaped = false,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => self.escaped = byte == b'\\',
                b'{' | b'[' => self.depth += 1,
                b':' | b',' | b'}' if self.depth == 1 => {
                    self.end_token(byte == b':');
                    self.depth -= usize::from(byte == b'}');
                    continue;
                }
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            let opens_message = self.depth == 1 && byte == b'{' && !self.in_string;
            if self.depth == 1 && !opens_message && self.token.len() < MAX_ID_BYTES {
                self.token.push(byte);
            }
        }
    }

    fn end_token(&mut self, is_key: bool) {
        let token = self.token.trim_ascii();
        if self.at_id && self.token.len() < MAX_ID_BYTES {
            self.id = serde_json::from_slice(token)
                .ok()
                .filter(|id: &Value| id.is_string() || id.is_number());
        }
        self.at_id = is_key && token == br#""id""#;
        self.is_response |= is_key && (token == br#""result""# || token == br#""error""#);
        self.token.clear();
    }

    /// The id to answer, unless the message has none or is itself an answer.
    pub fn request_id(self) -> Option<Value> {
        self.id.filter(|_| !self.is_response)
    }
}
