//! Credentials, known by their issuers' formats or by the name that they stand under.

use std::ops::Range;

use super::names::words;
use super::pattern;

/// The shortest text that [`in_text`] can match.
const SHORTEST: usize = 16;

/// Each credential in a text.
pub fn in_text(text: &str) -> impl Iterator<Item = Range<usize>> {
    let found = (text.len() >= SHORTEST).then(|| {
        pattern!(concat!(
            r"sk-[\w-]{20,}|[sr]k_live_\w{16,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}",
            r"|xox[abprs]-[\w-]{20,}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{35}|(?:hf|npm|ntn)_[0-9A-Za-z]{30,}",
            r"|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}|PRIVATE KEY-----\s+[0-9A-Za-z+/=\s]{60,}",
            r"|Bearer [\w.~+/=-]{20,}|://[^\s/:@]*:[^\s/@]+@",
            r"|(?:[kK]ey|KEY|[tT]oken|TOKEN|[sS]ecret|SECRET|[pP]assword|PASSWORD)=[\w.~+/-]{16,}"
        ))
        .find_iter(text)
    });
    found.into_iter().flatten().filter_map(|found| {
        let whole = found.as_str();
        if let Some(login) = whole.strip_prefix("://") {
            let bytes = found.start() + 3 + login.find(':')? + 1..found.end() - 1;
            let is_sample = text[found.end()..]
                .split(['/', ' '])
                .next()
                .is_some_and(|host| host.contains("example"));
            return (!is_sample && !is_placeholder(&text[bytes.clone()])).then_some(bytes);
        }
        let is_private_key = whole.starts_with("PRIVATE");
        let label = whole
            .find([' ', '='])
            .filter(|_| !is_private_key)
            .map_or(0, |at| at + 1);
        // "task-management-…" holds "sk-".
        let is_inside_word = label == 0 && text[..found.start()].ends_with(char::is_alphanumeric);
        let secret = &whole[label..];
        (is_private_key || (!is_inside_word && looks_random(secret)))
            .then(|| found.start() + label..found.end())
    })
}

/// Whether a parameter with this name holds a credential.
pub fn is_secret_name(name: &str) -> bool {
    let words: Vec<_> = words(name).collect();
    let Some((last, earlier)) = words.split_last() else {
        return false;
    };
    let follows = |any: &[&str]| {
        earlier
            .last()
            .is_some_and(|word| any.contains(&word.as_str()))
    };
    match last.as_str() {
        "password" | "passwd" | "passphrase" | "secret" | "apikey" | "authorization" | "pat" => {
            true
        }
        "token" => !follows(&[
            "page",
            "next",
            "continuation",
            "pagination",
            "sync",
            "stop",
            "max",
            "base",
            "quote",
            "from",
            "to",
        ]),
        "key" => follows(&[
            "api",
            "access",
            "secret",
            "private",
            "auth",
            "license",
            "app",
            "service",
            "role",
            "signing",
            "encryption",
        ]),
        _ => false,
    }
}

/// Whether a value stands in for a credential: a reference, a path, or words such as "your-key".
pub fn is_placeholder(value: &str) -> bool {
    value.len() < 4
        || pattern!(
            r"(?i)^[$%<{\[/~]|\$\{|^op://|your|xxx|\*\*\*|\.\.\.|example|sample|changeme|change[-_]me|placeholder|dummy|redacted|replace|insert|_here|-here|123456|abcdef|^(?:my[-_]?)?(?:pass|passwd|password|pwd|secret|token|api[-_]?key|none|null|true|false|test)$"
        )
        .is_match(value)
}

fn looks_random(value: &str) -> bool {
    let has_digit = value.contains(|each: char| each.is_ascii_digit());
    let is_mixed_case = value.contains(char::is_uppercase) && value.contains(char::is_lowercase);
    (has_digit || is_mixed_case || value.starts_with("AKIA")) && !is_placeholder(value)
}
