//! Whether the text of a file holds credentials.
//!
//! Prose and code are full of examples, so there a credential must show what it is. In a file of
//! settings, whatever stands under a password's name is presumed real.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::file_names::original;
use crate::names::{is_secret_name, names_password, names_secret};
use crate::shapes::{SECRET_ADDRESSES, has_private_key, is_password_hash, pattern};
use crate::text::{has_random_run, is_example, is_placeholder};
use crate::values::is_ordinary;
use crate::vocabulary::Words;

static SETTINGS: Words = Words::new(
    "yml yaml toml ini cfg conf cnf config properties json jsonc json5 jsonl xml plist tf hcl env sh
     bash zsh ps1 bat cmd service",
);
static CODE: Words = Words::new("php py rb js mjs cjs ts exs lua gradle kts");
static MANUALS: Words =
    Words::new("readme install changelog changes news faq upgrading copyright license");
/// The folders and files in which "password" is a label, with its translation for a value.
static TRANSLATIONS: Words =
    Words::new("locale locales i18n l10n lang langs languages translations");
/// What schemas and switches have under a credential's name.
static KEYWORDS: Words = Words::new(
    "string str text integer boolean yes no on off nil undefined required optional inherit ~",
);

/// The kind of text that a file's name promises.
#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// Names with values, such as YAML or an INI file.
    Settings,
    /// A program that holds settings, such as `wp-config.php`.
    Program,
    /// Rows under a header.
    Table,
    /// One value and nothing else, if it is what `db_password.txt` or `secrets/stripe` suggests.
    Value,
    /// What may set up a database's logins: SQL, or PgBouncer's list of users.
    Logins,
    /// Anything else.
    Prose,
}

impl FileKind {
    /// The kind of the file at this path, whose parts are separated by `/`.
    pub fn of(path: &str) -> Self {
        let name = original(path.rsplit('/').next().unwrap_or(path));
        let (stem, extension) = name.rsplit_once('.').unwrap_or(("", ""));
        let is_about_settings = ["config", "settings", "secret", "credential", "database"]
            .iter()
            .any(|word| stem.contains(word) && !stem.ends_with("spec") && !stem.ends_with("_test"));
        let is_named_as_secret = names_secret(name.trim_end_matches(".txt"))
            || path.rsplit('/').nth(1) == Some("secrets");
        match extension {
            _ if path.split('/').any(|part| TRANSLATIONS.has(part)) => Self::Prose,
            "csv" | "tsv" => Self::Table,
            _ if extension == "sql" || name == "userlist.txt" => Self::Logins,
            _ if CODE.has(extension) && is_about_settings => Self::Program,
            "" | "txt" if is_named_as_secret => Self::Value,
            _ if MANUALS.has(&name) => Self::Prose,
            _ if stem.is_empty() || name == "env.txt" => Self::Settings,
            // `app.yml.production` and `prod.env.txt` are settings too.
            _ if !CODE.has(extension)
                && extension != "md"
                && name.split('.').skip(1).any(|part| SETTINGS.has(part)) =>
            {
                Self::Settings
            }
            _ => Self::Prose,
        }
    }

    /// Whether some whole lines of such a file hold a credential. `is_start` is for its first.
    pub fn holds_credentials(self, text: &str, is_start: bool) -> bool {
        if self == Self::Logins {
            return has_database_login(text) || Self::Prose.holds_credentials(text, is_start);
        }
        has_private_key(text)
            || has_token(text)
            || has_login(text, self)
            || has_password_hash(text, self)
            || has_random_credential(text)
            || match self {
                Self::Settings => has_secret_setting(text, self) || has_secret_directive(text),
                Self::Program => has_secret_setting(text, self),
                Self::Value => is_bare_value(text) || has_secret_setting(text, Self::Settings),
                Self::Table => is_start && has_password_column(text),
                Self::Logins | Self::Prose => {
                    let has_tabs = text.lines().next().is_some_and(|line| line.contains('\t'));
                    is_start && has_tabs && has_password_column(text)
                }
            }
    }
}

/// Only tokens whose whole form their vendor fixes, since here a false alarm costs a whole file.
fn has_token(text: &str) -> bool {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?-u)\b(?:gh[opsur]_\w{36}|github_pat_\w{60}|glpat-[\w-]{20}|xox[abeprs]-\d[\w-]{24}",
            r"|[sr]k_live_\w{24}|sk-(?:proj-|ant-)[\w-]{32}|sk-[A-Za-z0-9]{32}|AKIA[A-Z0-9]{16}",
            r"|GOCSPX-[\w-]{28}|(?:hf|npm)_[A-Za-z0-9]{34}|shp(?:at|ss)_\w{32}|SG\.[\w-]{22}\.[\w-]{43})",
        ))
    });
    let mut tokens = TOKEN.find_iter(text).map(|token| token.as_str());
    tokens.any(|token| has_random_run(token) && !is_example(token))
}

/// A long random value where only a credential stands. Manuals show the members of a reply with
/// such values, so a name before a colon does not count.
fn has_random_credential(text: &str) -> bool {
    static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?i-u)((?:key|token|secret|password)) ?= ?\\?["']?([\w+/=-]{20,})([.(]?)"#)
    });
    static PLACED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(
            r#"(?-u)Bearer ([\w+/=.-]{{20,}})|{SECRET_ADDRESSES}|"d": ?"([\w-]{{40,}})"|\t(?:TRUE|FALSE)\t\d+\t[!-~]+\t([!-~]{{16,}})"#
        ))
    });
    let is_real = |value: &str| has_random_run(value) && !is_example(value);
    let is_assigned = ASSIGNED.captures_iter(text).any(|groups| {
        let (_, [_, value, after]) = groups.extract();
        let hint = groups.get(1).map_or(0..0, |hint| hint.range());
        after.is_empty() && is_real(value) && names_secret(name_at(text, hint).1)
    });
    is_assigned
        || PLACED.captures_iter(text).any(|groups| {
            let mut values = groups.iter().skip(1).flatten();
            values.any(|value| is_real(value.as_str()))
        })
}

/// The whole name that ends in these bytes, after some of what comes before it.
fn name_at(text: &str, end: Range<usize>) -> (&str, &str) {
    /// No name is longer, and a run of Base64 is not to be walked again for each hint in it.
    const LONGEST_NAME: usize = 64;
    let in_name = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    let near = text.ceil_char_boundary(end.start.saturating_sub(LONGEST_NAME));
    let before = text[near..end.start].trim_end_matches(in_name);
    (before, &text[near + before.len()..end.end])
}

/// A password that follows a word or a flag, with no sign between them.
fn has_secret_directive(text: &str) -> bool {
    static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r#"(?mR-u)^[ \t]*(?:requirepass|masterauth|bindpw|rootpw|password|ENV \w*PASSWORD)[ \t]+["']?([!#-&(-~]+)["']?$"#,
            r#"|\b(?:mysql|mariadb)[ -~]{0,200} -p["']?([!#-&(-~]+)"#,
            r#"|\bcurl [ -~]{0,200}(?:-u|--user) ["']?[\w.@-]+:([!#-&(-~]+)"#,
        ))
    });
    DIRECTIVE.captures_iter(text).any(|groups| {
        let [value] = groups.extract().1;
        value != "=" && !is_reference(value) && !is_example(value)
    })
}

/// A statement that gives a user a password, or a line with a user and a password in quotes.
fn has_database_login(text: &str) -> bool {
    static LOGIN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?imR-u)\b(?:(?:create|alter)\s+(?:user|role|login)|grant)\b[\t-:<-~]{0,200}?",
            r"\b(?:password|identified\s+(?:with\s+\w+\s+)?by)\s*=?\s*'([ -&(-~]+)'",
            r#"|^"[\w.@-]+"[ \t]+"([ !#-~]+)"[ \t]*$"#,
        ))
    });
    LOGIN.captures_iter(text).any(|groups| {
        let [value] = groups.extract().1;
        !is_reference(value) && !is_example(value)
    })
}

fn is_bare_value(text: &str) -> bool {
    let lines = text.lines().map(str::trim);
    let mut values = lines.filter(|line| !line.starts_with("# "));
    values.clone().all(|value| !value.contains(' ')) && values.any(|value| !is_reference(value))
}

/// A URL with a password.
fn has_login(text: &str, kind: FileKind) -> bool {
    static LOGIN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"://[^/:@\x00-\x20"']*:([^/\x00-\x20"']+)@([A-Za-z0-9.-]*)"#));
    let mut logins = LOGIN.captures_iter(text).map(|groups| groups.extract().1);
    logins.any(|[password, host]| match kind {
        FileKind::Settings | FileKind::Program | FileKind::Value => !is_reference(password),
        FileKind::Table | FileKind::Logins | FileKind::Prose => {
            let is_shown = host == "localhost" || host.contains("example") || !host.contains('.');
            let is_chosen = password.contains(|at: char| at.is_ascii_digit());
            !is_example(password) && (has_random_run(password) || (is_chosen && !is_shown))
        }
    })
}

/// A manual shows a hash or two, and a dump has one for each user.
fn has_password_hash(text: &str, kind: FileKind) -> bool {
    static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?-u)(?:\$(?:2[aby]|argon2\w+|apr1|[156y])|pbkdf2_sha\d+)\$[\w./$=+,]{20,}")
    });
    let mut hashes = CANDIDATE
        .find_iter(text)
        .filter(|hash| is_password_hash(hash.as_str()));
    hashes
        .nth(if kind == FileKind::Prose { 2 } else { 0 })
        .is_some()
}

/// As a browser or a password manager exports them.
fn has_password_column(text: &str) -> bool {
    const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
    /// A spreadsheet may have a title above its header.
    const HEADER_WITHIN: usize = 5;
    let mut rows = text.split(['\r', '\n']).filter(|row| {
        row.split(SEPARATORS)
            .filter(|cell| !cell.is_empty())
            .count()
            > 1
    });
    let mut candidates = rows.by_ref().take(HEADER_WITHIN).enumerate();
    let header = candidates.find(|(number, row)| {
        // Below the first row, "Reset password" is more likely data.
        let most_words = if *number == 0 { 3 } else { 1 };
        let is_heading =
            |cell: &str| cell.split_whitespace().count() <= most_words && names_password(cell);
        // A row of data has a number or an address.
        !row.contains(|at: char| at == '@' || at.is_ascii_digit())
            && row.split(SEPARATORS).any(is_heading)
    });
    header.is_some() && rows.next().is_some()
}

fn has_secret_setting(text: &str, kind: FileKind) -> bool {
    static HINT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i-u)(?:pass|pwd|secret|token|key|auth|psk|jwt)[\w-]{0,32}"));
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r#"^["']?\]?(?:(?:,[ \t\r\n]*"value"|[ \t\r\n]+value)[ \t]*[=:]|[ \t]*(?:=>|:=|[=:>,]))[ \t]*"#,
            r#"(?:"([^"\r\n]{0,200})|'([^'\r\n]{0,200})|([^\r\n,;<}]{0,200}))"#,
        ))
    });
    static NODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)^[!&*]\w+(?: |$)"));
    static MANIFEST: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?mR)^kind: "?Secret"?$"#));
    let is_secret = |hint: regex::Match<'_>| {
        let (before, name) = name_at(text, hint.range());
        let Some(groups) = VALUE.captures(&text[hint.end()..]) else {
            return false;
        };
        let is_listed = groups[0]
            .trim_start_matches(['"', '\'', ' '])
            .starts_with(',')
            && !groups[0].contains("\"value\":");
        let value = match (groups.get(1).or(groups.get(2)), groups.get(3)) {
            _ if is_listed && !before.contains("define(") => return false,
            (Some(quoted), _) => quoted.as_str(),
            // YAML's tags, anchors and aliases.
            (_, Some(bare)) if NODE.is_match(bare.as_str()) => return false,
            (_, Some(bare)) if kind == FileKind::Settings => {
                bare.as_str().split(" #").next().unwrap_or_default().trim()
            }
            _ => return false,
        };
        let line = before.rsplit('\n').next().unwrap_or(before);
        let is_comment = line.trim_start().starts_with(['#', ';']);
        let is_stand_in = is_reference(value) || (is_comment && is_example(value));
        !is_stand_in && is_credential(name, value)
    };
    HINT.find_iter(text).any(is_secret) || (MANIFEST.is_match(text) && text.contains("ata:"))
}

fn is_credential(name: &str, value: &str) -> bool {
    let is_sentence =
        value.contains(' ') && (value.starts_with(char::is_uppercase) || value.ends_with('.'));
    if names_password(name) {
        // A form's label repeats the name.
        let is_label =
            value.starts_with(char::is_uppercase) && is_ordinary(value) && names_password(value);
        !is_sentence && !is_label
    } else if names_secret(name) || (matches!(name, "pass" | "pwd") && !value.contains('$')) {
        let value = value
            .trim_start_matches("Bearer ")
            .trim_start_matches("Basic ");
        !is_ordinary(value) && !value.contains(' ') && value.len() > 5 && !is_example(value)
    } else {
        let is_variable = !name.contains(char::is_lowercase) && name.contains('_');
        (name == "auth" || is_variable) && is_secret_name(name) && has_random_run(value)
    }
}

/// Whether a value says where the credential is, or is of another kind altogether.
fn is_reference(value: &str) -> bool {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r#"(?-u)^(?:[<\[{]|%[(\w]+[%)]|!\w+!|[\w.]+[(\[](?:['"]|[\w.]*(?:[)\]]|$))"#,
            r"|(?:var|local|data|module|process|os|env)\.",
            r"|[\^~>=]*\d+\.\d+\.[\dx]|https?://[\w./-]*$|/[a-z]+/[a-z_/.-]*$)|\$\{|\{\{|\#\{",
        ))
    });
    is_placeholder(value) || KEYWORDS.has(value) || REFERENCE.is_match(value)
}
