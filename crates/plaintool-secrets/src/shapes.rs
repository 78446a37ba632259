//! Values that show what they are, whatever they are called.

use std::sync::LazyLock;

use regex::Regex;

/// How vendors' tokens and web tokens open, as part of a pattern.
pub(crate) const TOKEN_OPENINGS: &str = r"sk[-_]|[sr]k_live_|whsec_|gh[opsur]_|github_pat_|gl(?:pat|rt|dt|ptt)-|xox[abeprs]-|xapp-|A[KS]IA|AIza|ya29\.|GOCSPX-|eyJ|hf_|npm_|ntn_|pypi-|shp(?:at|ss|ca)_|SG\.|do[opr]_v1_|hvs\.|lin_api_|sb_secret_|gsk_|AGE-SECRET-KEY-";

/// Addresses whose path is the credential, which the pattern captures.
pub(crate) const SECRET_ADDRESSES: &str = r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks|mcp\.zapier\.com/api/mcp/s)/((?:\w+/){0,2}[\w=-]{20,})";

pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Whether a value is what a password-hashing scheme stores. A bare digest may be any checksum.
pub(crate) fn is_password_hash(value: &str) -> bool {
    static HASH: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?-u)^(?:",
            // crypt and its heirs, with the marks that Django, Spring and WordPress put before them.
            r"(?:\{\w+\}|\w+\$?|\$wp)?\$(?:2[abxy]?|argon2(?:id|i|d)|scrypt|pbkdf2[\w-]*|bcrypt[\w-]*|apr1|sha1|md5|g?y|[1567PHS])\$[!-~]{20,}",
            r"|(?:pbkdf2|scrypt|argon2|SCRAM-SHA-)[\w:-]*\$[!-~]{20,}",
            r"|(?:sha1|sha256|md5)\$\w+\$[0-9a-f]{32,}",
            r"|\{(?i:S?SHA\d*|S?MD5|CRYPT|PBKDF2[\w-]*|scrypt)\}[!-~]{13,}",
            // PostgreSQL, MySQL and ASP.NET Identity.
            r"|md5[0-9a-f]{32}|\*[0-9A-F]{40}|AQAAAA[EI]AA[\w+/=]{60,}",
            r")$",
        ))
    });
    HASH.is_match(value)
}

/// Whether a text has a private key with its body, on lines of its own or escaped into one.
pub(crate) fn has_private_key(text: &str) -> bool {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?-u)BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{4,5}",
            // Headers such as `Version:` and `Proc-Type:` may come before the body.
            r#"(?:[\s"'+,>#]|\\+[rn]|[A-Za-z-]+: (?u:[^\r\n])*)*[A-Za-z0-9+/]{40}"#,
            r"|PuTTY-User-Key-File-\d: \w|AGE-SECRET-KEY-1[0-9A-Z]{50}",
        ))
    });
    (text.contains("PRIVATE KEY") || text.contains("PuTTY-") || text.contains("AGE-SECRET"))
        && KEY.is_match(text)
}

/// Whether a value has the opening, the length and the check digit of a payment card's number.
pub(crate) fn is_card_number(value: &str) -> bool {
    let digits: Vec<u8> = value
        .bytes()
        .filter(|byte| !b" -".contains(byte))
        .take(20)
        .collect();
    let is_issued = match digits[..] {
        [b'3', b'4' | b'7', ..] => digits.len() == 15,
        [b'3', b'0' | b'6' | b'8', ..] => matches!(digits.len(), 14 | 16),
        [b'4' | b'6', ..] => matches!(digits.len(), 16 | 19),
        [b'2', b'2'..=b'7', ..] | [b'3', b'5', ..] | [b'5', ..] => digits.len() == 16,
        _ => false,
    };
    let weighed = digits.iter().rev().enumerate().map(|(place, digit)| {
        let product = u32::from(digit - b'0') << (place % 2);
        product / 10 + product % 10
    });
    is_issued && digits.iter().all(u8::is_ascii_digit) && weighed.sum::<u32>() % 10 == 0
}
