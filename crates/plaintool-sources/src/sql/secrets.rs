//! Tells from its name whether a column holds credentials.

use plaintool::standard::title_from_name;

const WORDS: &[&str] = &[
    "credentials",
    "cvc",
    "cvv",
    "encrypted",
    "hashed",
    "otp",
    "pwd",
    "salt",
    "secrets",
    "ssn",
    "totp",
];
/// Matched at the end of a word too, since PostgreSQL folds `accessToken` to `accesstoken`.
const ENDINGS: &[&str] = &[
    "apikey",
    "passphrase",
    "passwd",
    "password",
    "passwordhash",
    "privatekey",
    "secret",
    "token",
    "tokenhash",
];
const PHRASES: &[&str] = &[
    "access key",
    "api key",
    "auth key",
    "backup codes",
    "card number",
    "encryption key",
    "key hash",
    "pass hash",
    "private key",
    "pw hash",
    "recovery codes",
    "session data",
    "session key",
    "signing key",
];
/// A last word that makes it a fact about a credential, as in `password_changed_at`.
const FACTS: &[&str] = &[
    "at", "count", "date", "enabled", "expires", "expiry", "id", "name", "on", "time", "type",
];
/// What a table of credentials calls the credential itself.
const VALUES: &[&str] = &["code", "digest", "hash", "key", "value"];

/// Whether a column of this name usually holds a credential.
pub(crate) fn is_secret_column(name: &str) -> bool {
    let name = title_from_name(name).to_lowercase();
    let words: Vec<_> = name.split(' ').collect();
    let is_secret =
        |word: &&str| WORDS.contains(word) || ENDINGS.iter().any(|ending| word.ends_with(ending));
    let mut pairs = words.windows(2).map(|pair| pair.join(" "));
    !words.last().is_some_and(|last| FACTS.contains(last))
        && (words.iter().any(is_secret) || pairs.any(|pair| PHRASES.contains(&&*pair)))
}

/// As [`is_secret_column`], where the table is known: `key` is a secret in `api_keys`.
pub(crate) fn is_secret_in(table: &str, column: &str) -> bool {
    is_secret_column(column)
        || (VALUES.contains(&&*column.to_lowercase())
            && is_secret_column(table.trim_end_matches('s')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_told_from_facts_about_them() {
        for name in [
            "password_digest",
            "hashedKey",
            "refreshtoken",
            "session_key",
            "notification_settings_outgoing_webhook_secret",
        ] {
            assert!(is_secret_column(name), "{name}");
        }
        for name in [
            "password_changed_at",
            "api_key_id",
            "token_type",
            "input_tokens",
            "secretary",
            "key",
        ] {
            assert!(!is_secret_column(name), "{name}");
        }
        assert!(is_secret_in("api_keys", "key") && !is_secret_in("settings", "key"));
    }
}
