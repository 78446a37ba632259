//! Which of a config's values are scrubbed, and where.

use serde_json::json;

use crate::support::Project;

#[test]
fn credentials_go_and_ordinary_data_stays() {
    let tenant = "3f2b8c1e-9d4a-4c6b-8e1f-0a2b3c4d5e6f";
    let project = Project::new()
        .with("ORG", "acme")
        .with("TENANT", tenant)
        .with("TOKEN_URL", "https://login.test/token")
        .with("DB_PASSWORD", "steward")
        .with("WEATHER", "q7Zr41xP0");
    let ordinary = format!("ada@acme.com {tenant} https://login.test/token steward_log steward");
    project.write(
        "notes/a.txt",
        format!("{ordinary} q7Zr41xP0 w4lrus-7 YW5uOnN0ZXdhcmQ= password=steward"),
    );
    let client = project.client(
        "name = 'x'
        [sources.notes]
        kind = 'files'
        path = 'notes'
        explore = true
        [sources.api]
        kind = 'http'
        base_url = 'http://ann:${DB_PASSWORD}@127.0.0.1:1'
        query = { org = '${ORG}', t = '${TENANT}', next = '${TOKEN_URL}', appid = '${WEATHER}' }
        headers = { Cookie = 'lang=acme; sid=w4lrus-7' }",
    );
    let read = client.call("read_file", json!({"path": "a.txt"})).unwrap();
    assert_eq!(
        read["text"],
        format!("{ordinary} [redacted] [redacted] [redacted] password=[redacted]")
    );
}
