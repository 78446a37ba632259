//! Notices a server that cut the prompt to fit its context, as Ollama does without a word.
//!
//! The only sign is the number of tokens that it says it read.

/// Below this, a count may be of only those tokens that the server had not cached.
const SMALLEST_USUAL_CONTEXT: u64 = 2000;
const SMALLEST_CONTEXT: u64 = 512;
/// A token is about four bytes of a request, and even a terse template makes one of every ten.
const USUAL_BYTES_PER_TOKEN: u64 = 4;
const MOST_BYTES_PER_TOKEN: u64 = 10;

/// How long a request is, by measures that need no tokeniser.
#[derive(Clone, Copy)]
pub(super) struct Length {
    bytes: u64,
    words: u64,
}

impl Length {
    /// The request is compact JSON, so all of its spaces are in text for the model.
    pub fn of(request: &[u8]) -> Self {
        let starts_word = |pair: &&[u8]| pair[0] == b' ' && pair[1] != b' ';
        Self {
            bytes: request.len() as u64,
            words: request.windows(2).filter(starts_word).count() as u64,
        }
    }

    /// Fails if a model that read this many tokens cannot have read the whole request.
    pub fn check(self, read: u64) -> Result<(), String> {
        let usual = self.bytes / USUAL_BYTES_PER_TOKEN;
        let least = self.words.max(self.bytes / MOST_BYTES_PER_TOKEN);
        // Ollama keeps the whole context, or one token less, or two more than half of it.
        let fills_a_context = [read, read.saturating_add(1), read.saturating_sub(2)]
            .iter()
            .any(|size| size.is_power_of_two() && *size >= SMALLEST_CONTEXT);
        let is_cut = (fills_a_context && read < usual - usual / 20)
            || (SMALLEST_USUAL_CONTEXT..least).contains(&read);
        if is_cut {
            return Err(format!(
                "the server read only {read} tokens of a longer prompt, so it cut the prompt to its context; \
                 raise that (for Ollama, with OLLAMA_CONTEXT_LENGTH), or offer fewer tools with `among`"
            ));
        }
        Ok(())
    }
}
