//! Whether the names of a table and a column say that it holds secrets.

use crate::names::{Naming, is_fact, is_switch, naming};
use crate::vocabulary::{CREDENTIALS, FORMS, PRIVATE, Words, terms, words};

/// What a table of credentials calls the credential itself.
static VALUES: Words =
    Words::new("code digest hash key value data content answer seed sid sess sess_id vars");

/// After `encrypted`, any other word says what was worth encrypting.
static STATES: Words = Words::new("at on by date enabled version size id type");

/// Tables of credentials, beside those that are named like one.
static STORES: Words = Words::new(
    "session credential two_factor mfa password_reset password_history auth_code
     authorization_code verification_code security_question vault keyring second_factor",
);

/// Tables of names and values, where the values include passwords and keys.
static MIXED_STORES: Words = Words::new(
    "smtp_config ldap_config component_config federation_config identity_provider_config",
);

/// Whose sessions are sign-ins, and not talks, lessons or visits.
static SIGN_INS: Words = Words::new("user auth login admin http php spring ci");

/// Tables whose rows are people, or what they sign in or pay with.
static PEOPLE: Words = Words::new(
    "user account login member admin person people customer client employee staff patient vendor
     supplier company contact profile card payment",
);

/// Secret in a table of [`PEOPLE`]. Elsewhere `tax_id` is a rate's, and `hash` a file's.
static PERSONAL: Words =
    Words::new("hash tax_id tax_number tin sin pan passport security_code mnemonic rands");

/// Words that are a secret when they are the whole name, and the tables where they are not.
static AMBIGUOUS: [(Words, Words); 4] = [
    (
        Words::new("pass pwd pw pswd"),
        Words::new("test exam result inspection grade match play"),
    ),
    (
        Words::new("pin pin_number"),
        Words::new("gpio board connector parcel map address"),
    ),
    (
        Words::new("pin_code"),
        Words::new("address location city office store branch customer order"),
    ),
    (
        Words::new("salt"),
        Words::new("food recipe nutrition nutrient ingredient product meal menu"),
    ),
];

/// Whether a column usually holds credentials, or numbers of cards, bank accounts or identity
/// documents. `table` may be empty where it is not known.
pub fn is_secret_column(table: &str, column: &str) -> bool {
    let column = words(column);
    if is_switch(&column) {
        return false;
    }
    is_secret_anywhere(&column) || is_secret_in(&singular(table), &column)
}

fn is_secret_anywhere(column: &[String]) -> bool {
    let has_term = terms(column).any(|(before, term, after)| {
        let ends_here = after.iter().all(|word| FORMS.has(word));
        let is_alone = before.is_empty() && after.is_empty();
        match term.as_str() {
            "encrypted" | "hashed" | "crypted" | "ciphertext" => {
                let is_state = after.last().is_some_and(|last| STATES.has(last));
                !is_alone && !is_state && (before.is_empty() || ends_here)
            }
            "salt" => !before.is_empty() && ends_here,
            term if PRIVATE.has(term) => ends_here,
            term => CREDENTIALS.has(term) && !is_fact(after),
        }
    });
    has_term || naming(column) == Naming::Certain
}

fn is_secret_in(table: &[String], column: &[String]) -> bool {
    let name = column.join("_");
    let name = name.as_str();
    let mentions = |list: &Words| table.iter().any(|word| list.has(word));
    let ends_with =
        |list: &Words| terms(table).any(|(_, term, after)| after.is_empty() && list.has(&term));
    if let Some((_, ordinary)) = AMBIGUOUS.iter().find(|(names, _)| names.has(name)) {
        return !mentions(ordinary);
    }
    let has = |wanted: &str| table.iter().any(|word| word == wanted);
    match name {
        "account_number" | "account_no" => has("bank") || has("payout") || has("payment"),
        // Whoever knows a webhook's address can post to it.
        "webhook_url" => true,
        "url" => has("webhook") || has("hook"),
        "community" => has("snmp"),
        "session_id" => {
            let is_about_sign_ins = table
                .iter()
                .all(|word| word == "session" || SIGN_INS.has(word));
            has("activation") || (has("session") && is_about_sign_ins)
        }
        "value" if ends_with(&MIXED_STORES) || (has("ci") && has("variable")) => true,
        "number" => terms(table).any(|(_, term, after)| after.is_empty() && PRIVATE.has(&term)),
        _ => {
            let is_store = || {
                ends_with(&STORES)
                    || naming(table) == Naming::Certain
                    || (matches!(name, "key" | "code") && is_challenge(table))
            };
            (PERSONAL.has(name) && ends_with(&PEOPLE)) || (VALUES.has(name) && is_store())
        }
    }
}

/// Whether a table holds what is sent to someone, so that they can prove who they are.
fn is_challenge(table: &[String]) -> bool {
    static CHALLENGES: Words =
        Words::new("invitation invite confirmation unsubscribe otp totp hotp oauth");
    table.iter().any(|word| CHALLENGES.has(word))
}

/// The words of a table's name, as it would call one of its rows.
fn singular(table: &str) -> Vec<String> {
    let table = table.to_owned();
    let stem = match table.to_ascii_lowercase() {
        lower if lower.ends_with("ies") => format!("{}y", &table[..table.len() - 3]),
        lower if lower.ends_with("sses") || lower.ends_with("ches") => {
            table[..table.len() - 2].into()
        }
        lower if lower.ends_with('s') && !lower.ends_with("ss") => table[..table.len() - 1].into(),
        _ => table,
    };
    words(&stem)
}
