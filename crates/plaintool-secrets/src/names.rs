//! Whether the name of a setting says that it holds a credential.

use crate::vocabulary::{
    CREDENTIALS, DOUBTFUL, FACTS, FORMS, HOLDERS, LOOK_ALIKES, LOOSE, SHORT, SWITCHES, TOKENS,
    terms, words,
};

/// How surely a name says that it holds a credential.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Naming {
    Plain,
    /// It has a credential's name, and goes on with a word that we do not know: `TOKEN_EU`.
    Mentioned,
    Possible,
    Certain,
}

/// Whether a setting of this name surely holds a credential, as `smtp_password` does.
pub fn names_secret(name: &str) -> bool {
    naming(&words(name)) == Naming::Certain
}

/// Whether a variable, header or flag of this name may hold a credential, as `SHOP_KEY` may.
pub fn is_secret_name(name: &str) -> bool {
    naming(&words(name)) >= Naming::Possible
}

/// As [`is_secret_name`], and also for a name that goes on after the credential: `TOKEN_EU`.
/// A fact about one, such as `TOKEN_URL`, is no secret.
pub fn mentions_secret(name: &str) -> bool {
    naming(&words(name)) >= Naming::Mentioned
}

/// Whether it is surely a credential that people choose, so that any word may be its value.
#[cfg(feature = "shapes")]
pub(crate) fn names_password(name: &str) -> bool {
    let words = words(name);
    naming(&words) == Naming::Certain
        && terms(&words).any(|(_, term, _)| CREDENTIALS.has(&term) || SHORT.has(&term))
}

pub(crate) fn naming(words: &[String]) -> Naming {
    if is_switch(words) {
        return Naming::Plain;
    }
    let namings = terms(words).map(|(before, term, after)| {
        let naming = of_term(before.last().map_or("", String::as_str), &term);
        if after.iter().all(|word| FORMS.has(word)) {
            // `KEY_CODE` and `AUTH_TEST` say less than `KEY` and `AUTH` do.
            match naming {
                Naming::Possible if !after.is_empty() => Naming::Mentioned,
                _ => naming,
            }
        } else if is_fact(after) || term == "auth" {
            Naming::Plain
        } else {
            naming.min(Naming::Mentioned)
        }
    });
    namings.max().unwrap_or(Naming::Plain)
}

fn of_term(previous: &str, term: &str) -> Naming {
    let pair = || format!("{previous}_{term}");
    if previous.is_empty() && term == "pat" {
        Naming::Possible
    } else if CREDENTIALS.has(term) || (SHORT.has(term) && HOLDERS.has(previous)) {
        Naming::Certain
    } else if !(TOKENS.has(term) || LOOSE.has(term) || SHORT.has(term)) || LOOK_ALIKES.has(&pair())
    {
        Naming::Plain
    } else if TOKENS.has(term) && !DOUBTFUL.has(&pair()) {
        Naming::Certain
    } else {
        Naming::Possible
    }
}

pub(crate) fn is_switch(words: &[String]) -> bool {
    words.first().is_some_and(|first| SWITCHES.has(first))
}

/// Whether the words after a credential's name make it a fact about the credential.
pub(crate) fn is_fact(after: &[String]) -> bool {
    after.last().is_some_and(|last| FACTS.has(last))
}
