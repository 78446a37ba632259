//! The words that names are made of. `api_key` in a list is a phrase of two words.

use std::collections::HashSet;
use std::sync::{LazyLock, OnceLock};

use heck::ToSnakeCase;

/// A list of words and phrases.
pub(crate) struct Words {
    list: &'static str,
    set: OnceLock<HashSet<&'static str>>,
}

impl Words {
    pub const fn new(list: &'static str) -> Self {
        Self {
            list,
            set: OnceLock::new(),
        }
    }

    pub fn has(&self, term: &str) -> bool {
        let set = self.set.get_or_init(|| self.terms().collect());
        set.contains(term)
    }

    fn terms(&self) -> impl Iterator<Item = &'static str> {
        self.list.split_ascii_whitespace()
    }
}

/// Credentials, wherever they stand in a name.
pub(crate) static CREDENTIALS: Words = Words::new(
    "password passwd passphrase passcode secret passwort kennwort contrasena senha mot_de_passe
     api_key access_key secret_key private_key priv_key auth_key license_key licence_key app_key
     application_key service_key role_key signing_key encryption_key master_key session_key
     activation_key recovery_key reset_key shared_key hmac_key stream_key server_key client_key
     consumer_key subscription_key account_key webhook_key jwt_key crypto_key aes_key otp_key
     totp_key mfa_key validation_key decryption_key enc_key invite_key
     pass_word pass_hash pwd_hash pw_hash pin_hash scratch_hash auth_hash login_hash
     security_answer secret_answer password_answer security_stamp
     mfa_seed otp_seed totp_seed two_factor_seed seed_phrase recovery_phrase
     backup_code backup_codes recovery_code recovery_codes scratch_code scratch_codes",
);

/// Credentials at the end of a name. Further forward they are mostly its subject: `token_price`.
pub(crate) static TOKENS: Words = Words::new(
    "token authorization pat jwt psk otp totp access_tokens refresh_tokens session_tokens
     auth_tokens api_tokens oauth_tokens api_keys",
);

/// Short for a password after one of the [`HOLDERS`], and anything at all elsewhere.
pub(crate) static SHORT: Words = Words::new("pass pwd pw pswd pin");

/// Who or what has a password.
pub(crate) static HOLDERS: Words = Words::new(
    "user usr admin root login account member customer client employee staff db database sql mysql
     pg postgres redis mongo smtp imap pop mail email mailserver ftp sftp ssh ldap bind proxy http
     auth api wifi vpn sip card atm sim security access voicemail master temp old new hashed
     encrypted crypted plain app store keystore",
);

/// `SHOP_KEY` mostly is a credential, and `issue_key` mostly is not.
pub(crate) static LOOSE: Words =
    Words::new("key auth sig bearer cookie credential credentials secrets passwords");

/// What has the name of a credential, and is none.
pub(crate) static LOOK_ALIKES: Words = Words::new(
    "public_key publishable_key project_key space_key sort_key primary_key partition_key
     foreign_key cache_key idempotency_key issue_key page_token next_token continuation_token
     pagination_token cursor_token max_token per_token prior_authorization",
);

/// Tokens that are as often a position or a currency.
pub(crate) static DOUBTFUL: Words =
    Words::new("sync_token stop_token base_token quote_token from_token to_token");

/// The forms that a credential is kept in, and the copies of it: `password_hash`, `token_new`.
pub(crate) static FORMS: Words = Words::new(
    "hash hashed digest salt salted encrypted enc crypt crypted cipher ciphertext iv sha md bcrypt
     value val string str text plain plaintext raw data blob json pem hex b base encoded key code
     number num no nr old new current previous prev temp tmp prod production staging dev test live",
);

/// A last word that makes a name a fact about a credential: `password_changed_at`.
pub(crate) static FACTS: Words = Words::new(
    "at on by date time timestamp ts utc count counter id ids uuid name names type kind format
     enabled disabled required allowed verified confirmed set sent used changed updated created
     modified expired expires expiry expiration expire ttl lifetime lifespan timeout age days hours
     minutes seconds interval period length len size limit min max attempts attempt failures tries
     policy strength algorithm algo alg method mode scheme version status state url uri endpoint
     path file dir filename header prefix suffix last four label title description question scope
     scopes provider issuer audience owner login reset change rotation complexity start end flag
     field param env var ref arn region protected protection usage rate only reuse web git
     authentication detection scanning automatically manager iter iterations rounds rules",
);

/// A first word that makes a name a switch or a measure: `has_password`.
pub(crate) static SWITCHES: Words = Words::new(
    "is has no skip use uses require requires required enable enabled disable allow allows show hide
     must need needs force can should num min max count total expire",
);

/// What a database should keep to itself, though it unlocks nothing or is more than a password.
pub(crate) static PRIVATE: Words = Words::new(
    "ssn social_security social_security_number social_insurance_number national_id
     national_identity national_identification national_insurance nino ni_number nhs_number
     passport_number passport_no passport_num passport_id drivers_license driver_license
     drivers_licence driving_licence driver_s_license government_id gov_id taxpayer_id
     tax_identification tax_file_number itin aadhaar aadhar cpf personnummer pesel bsn
     id_card_number identity_number identity_card_number
     iban bban bank_account_number bank_account_no bank_acct
     card_number card_num card_no cc_number cc_num credit_card cvv cvc card_security_code
     connection_string conn_string conn_str connection_uri connection_url database_url dsn
     session_data key_hash key_digest authentication_string credential credentials secrets
     passwords auth_code authorization_code authentication_code verification_code reset_code
     confirmation_code activation_code otp_code mfa_code code_verifier access_code device_code
     totp_recover key_auth push_key snmp_community",
);

/// Other words that names run together with those above.
static GLUE: Words =
    Words::new("rol oauth hotp failed window passport passenger pinned compass bypass");

/// The words of a name, in lower case and without numbers.
///
/// `PGPASSWORD` and the `passwordhash` that PostgreSQL makes of `PasswordHash` are two words each.
pub(crate) fn words(name: &str) -> Vec<String> {
    let name = name.to_snake_case();
    let written = name.split(|letter: char| letter == '_' || letter.is_ascii_digit());
    let written = written.filter(|word| !word.is_empty());
    written.flat_map(take_apart).map(String::from).collect()
}

/// Each word and each phrase of up to three words, with the words before and after it.
pub(crate) fn terms(words: &[String]) -> impl Iterator<Item = (&[String], String, &[String])> {
    (0..words.len()).flat_map(move |start| {
        (start + 1..=words.len().min(start + 3))
            .map(move |end| (&words[..start], words[start..end].join("_"), &words[end..]))
    })
}

fn take_apart(word: &str) -> Vec<&str> {
    const LONGEST: usize = 48;
    static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let lists = [
            &CREDENTIALS,
            &TOKENS,
            &SHORT,
            &HOLDERS,
            &LOOSE,
            &LOOK_ALIKES,
            &FORMS,
            &FACTS,
            &SWITCHES,
            &PRIVATE,
            &GLUE,
        ];
        let terms = lists.into_iter().flat_map(Words::terms);
        let words = terms.flat_map(|term| term.split('_'));
        words.filter(|word| word.len() > 1).collect()
    });
    if word.len() > LONGEST || !word.is_ascii() || KNOWN.contains(word) {
        return vec![word];
    }
    // For each place from which the rest is known words, where the first of them ends.
    let mut ends = [None; LONGEST + 1];
    for start in (0..word.len()).rev() {
        ends[start] = (start + 2..=word.len()).rev().find(|&end| {
            (end == word.len() || ends[end].is_some()) && KNOWN.contains(&word[start..end])
        });
    }
    for start in (0..word.len()).filter(|&start| ends[start].is_some()) {
        let mut parts = Vec::new();
        let mut from = start;
        while let Some(end) = ends[from] {
            parts.push(&word[from..end]);
            from = end;
        }
        if start == 0 {
            return parts;
        }
        // After an unknown word, only a term that is too long to be there by chance counts.
        let mut openings = (1..=parts.len().min(3)).map(|count| parts[..count].join("_"));
        let is_telling =
            |term: &str| CREDENTIALS.has(term) || TOKENS.has(term) || PRIVATE.has(term);
        if openings.any(|term| term == "token" || (term.len() > 5 && is_telling(&term))) {
            parts.insert(0, &word[..start]);
            return parts;
        }
    }
    vec![word]
}
