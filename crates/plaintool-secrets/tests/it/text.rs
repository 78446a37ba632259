use plaintool_secrets::{in_prose, in_setting, is_secret_default};

#[test]
fn secrets_are_found_by_their_name_or_their_shape() {
    for (name, text, secret) in [
        ("SHOP_API_KEY", "hunter2", "hunter2"),
        ("PGPASSWORD", "p w", "p w"),
        ("--access-token", "abc123", "abc123"),
        ("Authorization", "Bearer abc.123", "abc.123"),
        ("DATABASE_URL", "postgres://ann:p@ss@db/shop", "p@ss"),
        ("", "https://a.example/mcp?page=1&apiKey=abc123", "abc123"),
        ("", "--url=https://a.example/?token=abc123", "abc123"),
        ("", "Server=db;Password=abc123;", "abc123"),
        ("-e", "GITHUB_TOKEN=abc123", "abc123"),
        ("--header", "X-Api-Key: abc123", "abc123"),
        ("--header", "X-Api-Key:abc123", "abc123"),
        ("-H", "api-key:abc123", "abc123"),
        ("", "--header=X-Api-Key:abc123", "abc123"),
        ("", "-HX-Auth-Token:\tabc123", "abc123"),
        ("", "--env=API_KEY=abc123", "abc123"),
        ("--header", "Authorization:ApiKey abc123", "abc123"),
        ("--header", "Cookie:a=b; sid=abc123", "a=b; sid=abc123"),
        ("-c", "serve --token abc123 --port 1", "abc123"),
        ("-c", "PASSWORD='p w' serve", "p w"),
        ("-u", "ann:abc123", "abc123"),
        ("--oauth2Bearer", "abc123", "abc123"),
        ("--dsn", "ann:abc123@tcp(db:3306)/shop", "abc123"),
        ("", "postgres://ann:abc/123@db/shop", "abc/123"),
        (
            "",
            "https://q7Zr41xP0LmN83kdq7Zr@a.example/mcp",
            "q7Zr41xP0LmN83kdq7Zr",
        ),
        (
            "",
            "https://mcp.zapier.com/api/mcp/s/q7Zr41xP0LmN83kdq7Zr/mcp",
            "q7Zr41xP0LmN83kdq7Zr",
        ),
        ("HEADERS", r#"{"Authorization": "Bearer abc123"}"#, "abc123"),
        ("ANYTHING", "sk-0123456789abcdef01", "sk-0123456789abcdef01"),
    ] {
        assert_eq!(
            in_setting(name, text).map(|secret| &text[secret.bytes]),
            Some(secret),
            "{name} {text}"
        );
    }
}

#[test]
fn settings_placeholders_and_references_are_no_secrets() {
    for (name, text) in [
        ("MAX_TOKENS", "4096"),
        ("TOKEN_FILE", "/run/token"),
        ("JIRA_PROJECT_KEY", "SHOP"),
        ("MONKEY", "capuchin"),
        ("GOOGLE_APPLICATION_CREDENTIALS", "/home/ann/key.json"),
        ("API_KEY", ""),
        ("API_KEY", "<your key>"),
        ("API_KEY", "YOUR_API_KEY"),
        ("--no-auth", "server.js"),
        ("Authorization", "Bearer \0"),
        ("--header", "Authorization: Bearer \0"),
        ("DATABASE_URL", "postgres://ann:\0@db:5432/shop"),
        ("DATABASE_URL", "postgres://db:5432/shop"),
        ("--header", "X-Api-Key:\0"),
        ("", "ghcr.io/acme/vault-secret:edge"),
        ("", "get-token:latest"),
        ("-v", "secret:/data"),
        ("", "postgres://reporting_service_account@db:5432/shop"),
        ("-u", "1000:100"),
        ("-e", "GITHUB_TOKEN"),
        ("-y", "task-master-ai-server-0123456789"),
    ] {
        assert_eq!(in_setting(name, text), None, "{name} {text}");
    }
}

#[test]
fn published_text_gives_up_only_what_looks_random() {
    let random = "a8Kq".repeat(9);
    for (before, secret, after) in [
        ("Use ", format!("ghp_{random}"), "."),
        ("Send Bearer ", random.clone(), ". Then wait."),
        ("GET /a?key=", random.clone(), "&page=1"),
        ("Such as token=", format!("ghp_{random}"), ""),
        ("postgres://app:", "h7Gq2x".to_owned(), "@db/shop"),
    ] {
        let found = in_prose(&format!("{before}{secret}{after}"));
        let expected = before.len()..before.len() + secret.len();
        assert_eq!(found, [expected], "{before}");
    }
    for text in [
        "Call npm_getPackageVersionInfo or hf_hub_download_snapshot.",
        "A cursor such as eyJpZCI6MTIzLCJwYWdlIjo0fQ.",
        r#"As in {"key": "5f2b9c7e11d04a6b8e3c"}."#,
        "Pass page_token=Cg8KDWxpc3Q3Nzg5YWJj9",
        "postgres://user:password@host/db",
    ] {
        assert!(in_prose(text).is_empty(), "{text}");
    }
}

#[test]
fn a_default_is_a_secret_only_under_a_name_that_is_sure() {
    assert!(is_secret_default("apiKey", "q7Zr-41x"));
    assert!(!is_secret_default("issue_key", "q7Zr-41x"));
    assert!(!is_secret_default("api_key", "SHOP_API_KEY"));
    assert!(!is_secret_default("password", "your-password"));
}
