use plaintool_secrets::{
    holds_secrets, is_secret_column, is_secret_name, mentions_secret, names_secret,
};

/// Those of `table.column` or `column` that are not judged to be `secret`.
fn misjudged(columns: &str, secret: bool) -> Vec<&str> {
    let is_wrong = |name: &&str| {
        let (table, column) = name.split_once('.').unwrap_or(("things", name));
        is_secret_column(table, column) != secret
            || (!name.contains(char::is_uppercase)
                && is_secret_column(&table.to_uppercase(), &column.to_uppercase()) != secret)
    };
    columns.split_whitespace().filter(is_wrong).collect()
}

#[test]
fn columns_of_secrets_are_known_by_name() {
    let columns = "cardnumber nationalidnumber passwordsalt passwordhash PasswordHash pass pin
        scratch_hash connection_string api_keys.key authtoken_token.key user_pass security_answer
        mfa_seed iban ssn passport_number password_digest hashedKey refreshtoken session_key
        outgoing_webhook_secret encrypted_otp_secret_iv email_change_token_new rolpassword
        openaiapikey users.hash users.salt customers.tax_id credit_cards.number secret.data
        bank_accounts.account_number user_activation_key otp_backup_codes password2 cvv2
        password_reset_token password_for_ftp django_session.session_data encrypted_url
        otp_totp_totpdevice.key oauth2_provider_grant.code account_emailconfirmation.key
        sessions.sessionid SPRING_SESSION.SESSION_ID sessions.sess_id invites.invite_key
        unsubscribe_keys.key ci_pipeline_variables.value component_config.value
        realm_smtp_config.value webhook.url";
    assert_eq!(misjudged(columns, true), [""; 0]);
}

#[test]
fn ordinary_columns_are_spared() {
    let columns = "password_changed_at passwordchangedat token_count input_tokens commit_hash
        content_hash pass_rate passenger pinned compass secretary sort_key api_key_id token_type key
        settings.key settings.value page_token boarding_pass bypass has_password creditcardid
        cardtype customer.accountnumber public_key foods.salt addresses.pincode token_symbol
        order_lines.tax_id files.hash card_last4 api_keys.name monkey spin passed tokenizer
        password_iterations encrypted_at grants.code training_sessions.session_id
        events.session_id ci_variables.key variables.value";
    assert_eq!(misjudged(columns, false), [""; 0]);
}

#[test]
fn settings_are_judged_by_the_same_words() {
    for name in [
        "smtp_password",
        "ClientSecret",
        "mailserver_pass",
        "stripe.api-key",
    ] {
        assert!(names_secret(name), "{name}");
    }
    assert!(is_secret_name("SHOP_KEY") && !names_secret("SHOP_KEY"));
    assert!(mentions_secret("TOKEN_EU") && !is_secret_name("TOKEN_EU"));
    for name in [
        "page_token",
        "TOKEN_URL",
        "AUTH_USER",
        "min_password_length",
        "ORG",
    ] {
        assert!(!mentions_secret(name), "{name}");
    }
}

#[test]
fn one_value_that_is_a_secret_is_enough() {
    let random = "a8Kq".repeat(11);
    for value in [
        format!("$2b$12${random}"),
        format!("$argon2id$v=19$m=65536,t=3,p=4${random}${random}"),
        format!("pbkdf2_sha256$600000$salt${random}="),
        format!("$6$salt${random}"),
        format!("$P$B{random}"),
        format!("{{SSHA}}{random}"),
        format!("-----BEGIN RSA PRIVATE KEY-----\n{random}{random}"),
        format!("ghp_{random}"),
        format!("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{random}"),
        format!(r#"{{"note": "sk-{random}"}}"#),
        "postgres://app:admin@db/shop".into(),
        "Server=db;User Id=sa;Pwd=tiger;".into(),
        "host=db user=app password=tiger".into(),
        "jdbc:mysql://db/shop?user=app&password=tiger".into(),
        r#"{"Provider":"github","ClientID":"a","ClientSecret":"q7Zr41x"}"#.into(),
        r#"a:2:{s:4:"host";s:2:"mx";s:13:"smtp_password";s:5:"tiger";}"#.into(),
        "---\n:host: mx\n:password: tiger\n".into(),
    ] {
        assert!(holds_secrets(&["", "on", "42", &value]), "{value}");
    }
    assert!(holds_secrets(&[
        "4111 1111 1111 1111",
        "378282246310005",
        ""
    ]));
}

#[test]
fn ordinary_values_are_no_secrets() {
    let ticket = format!("I ran it with ghp_{} and it failed.", "a8Kq".repeat(9));
    for value in [
        &ticket,
        "Password: I forgot it",
        "3f2b8c1e-9d4a-4c6b-8e1f-0a2b3c4d5e6f",
        "9fceb02d0ae598e95dc970b74767f19372d61af8",
        "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "https://shop.test:8080/@ann?page=2",
        "4111111111111111",
        r#"{"ClientSecret":"","password":null,"token":"ETH","key":"colour"}"#,
        r#"{"password":"[FILTERED]","page_token":"Cg8KDWxpc3Q3Nzg5YWJj9"}"#,
    ] {
        assert!(
            !holds_secrets(&[value, "4111111111111112", "Thanks!"]),
            "{value}"
        );
    }
    assert!(!holds_secrets(&[]));
}

#[test]
fn a_copy_of_a_row_is_as_secret_as_its_fields() {
    let hash = "$2b$12$R9h/cIPz0gi.URNNX3kh2OPST9/PgBkqquzi.Ss7KIUgO2t0jWMUW";
    assert!(holds_secrets(&[&format!("(1,\"Ada Okafor\",{hash})")]));
    assert!(!holds_secrets(&[
        "(1,\"Ada Okafor\",ada@example.com,2024-03-05)"
    ]));
    assert!(is_secret_column("users", "Pass Word"));
}
