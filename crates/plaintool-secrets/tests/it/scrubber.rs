use plaintool_secrets::{Scrubber, is_secret_value};

fn knowing(passwords: &[&str]) -> Scrubber {
    let mut scrubber = Scrubber::new();
    scrubber.add_passwords(passwords.iter().copied());
    scrubber
}

#[test]
fn a_password_that_is_an_ordinary_word_goes_only_where_it_is_given_as_one() {
    let scrubber = knowing(&["admin", "2024"]);
    for data in [
        "admin",
        "admin_log",
        "ann is an admin since 2024-01-05",
        "mailto:admin@shop.test",
        "postgres://admin@db:2024/admin",
        r#"{"key":"admin","role":"admin"}"#,
    ] {
        assert_eq!(scrubber.replace(data, "#"), data);
    }
    for hidden in [
        "postgres://ann:#@db/shop",
        "user=ann password=# port=1",
        "/a?apikey=#&b",
        "Authorization: Bearer #",
        "Incorrect API key provided: #.",
        "The key '#' is not valid",
        r##"{"smtp_password": "#"}"##,
    ] {
        assert_eq!(scrubber.replace(&hidden.replace('#', "admin"), "#"), hidden);
    }
}

#[test]
fn any_other_password_goes_wherever_it_is() {
    let scrubber = knowing(&["hun7er2", "topsecret", "a1b2", "7er2-and-more", "shop_app"]);
    assert_eq!(
        scrubber.replace("xhun7er2x topsecrets hun7er2-and-more", "#"),
        "x#x #s #"
    );
    assert_eq!(
        scrubber.replace("a1b2 9fa1b2c0 shop_app shop_apples", "#"),
        "# 9fa1b2c0 # shop_apples"
    );
}

#[test]
fn a_secret_is_found_inside_longer_base64() {
    use base64::prelude::*;
    let scrubber = knowing(&["q7Zr-41x-p0Lm"]);
    for user in ["a", "an", "ann"] {
        let header = BASE64_STANDARD.encode(format!("{user}:q7Zr-41x-p0Lm!"));
        assert!(scrubber.replace(&header, "#").len() <= 13, "{header}");
    }
}

#[test]
fn json_keeps_every_value_that_has_no_secret() {
    let scrubber = knowing(&["admin", "hunter2"]);
    let json = |password, secret| {
        format!(
            r#"{{"n":123456789012345678901234567890.10,"role":"admin","q":"\\","password":"{password}","a":["\"\n{secret}"]}}"#
        )
    };
    assert_eq!(
        scrubber.replace_in_json(&json("admin", "hunter2"), "*"),
        json("*", "*")
    );
}

#[test]
fn a_value_that_says_which_data_is_meant_is_no_secret() {
    let random = "9f86d081884c7d659a2feaa0c55ad015";
    for (names, value) in [
        (["org", "ORG"], "acme"),
        (["q", "Q"], "acme-corp"),
        (["since", "SINCE"], "2024-01-01"),
        (["X-Tenant", "T"], "3f2b8c1e-9d4a-4c6b-8e1f-0a2b3c4d5e6f"),
        (["u", "ACCOUNT_ID"], random),
        (["", "GROUP_KEY"], "customer_id"),
        (["", "SSL_KEY"], "/etc/ssl/server.key"),
        (["", "TOKEN_URL"], "https://login.test/oauth"),
    ] {
        assert!(!is_secret_value(&names, value), "{value}");
    }
    for (names, value) in [
        (["appid", "OWM"], random),
        (["k", "K"], "s3cr3t"),
        (["k", "K"], "abc123"),
        (["", "SHOP_KEY"], "live_abc_123"),
        (["user", "SHOP_TOKEN"], "demo"),
        (["X-Api-Key", "SHOP"], "demo"),
    ] {
        assert!(is_secret_value(&names, value), "{value}");
    }
}
