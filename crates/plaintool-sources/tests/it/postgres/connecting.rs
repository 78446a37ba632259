//! Logging in, TLS, pooling and outages.

use std::io::copy;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use plaintool::ErrorType::Unavailable;
use plaintool::Result;
use plaintool_sources::Mode;
use serde_json::{Value, json};

use super::database;
use crate::support::{Database, Project, column, fails, postgres_url, psql, tool};

const CONFIG: &str = "name = 'x'\n[sources.s]\nkind = 'postgres'\nurl = '${URL}'\nexplore = true\n";

/// Connects, and says whether the connection is encrypted.
fn is_encrypted(url: &str) -> Result<Value> {
    let sql = json!({"sql": "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"});
    let found = Project::new()
        .with("URL", url)
        .client(CONFIG)
        .call("run_query", sql)?;
    Ok(found["items"][0]["ssl"].clone())
}

fn tls_folder() -> String {
    std::env::var("PLAINTOOL_TEST_POSTGRES_TLS").unwrap()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn each_sslmode_verifies_what_it_promises() {
    let database = database("");
    let root = format!("sslrootcert={}/authority.crt", tls_folder());
    // The certificate is for "localhost".
    let (misnamed, named) = (
        database.url(),
        database.url().replace("127.0.0.1", "localhost"),
    );
    assert_eq!(
        is_encrypted(&format!("{named}?sslmode=disable")).unwrap(),
        false
    );
    for url in [
        misnamed.clone(),
        format!("{misnamed}?sslmode=require&channel_binding=require"),
        format!("{misnamed}?sslmode=verify-ca&{root}"),
        format!("{named}?sslmode=verify-full&{root}"),
    ] {
        assert_eq!(is_encrypted(&url).unwrap(), true, "{url}");
    }
    for url in [
        format!("{misnamed}?sslmode=verify-full&{root}"),
        format!("{named}?sslmode=verify-full"),
        format!(
            "{misnamed}?sslmode=verify-ca&sslrootcert={}/by_certificate.crt",
            tls_folder()
        ),
    ] {
        fails(is_encrypted(&url), Unavailable, "TLS failed");
    }
    fails(
        is_encrypted(&format!("{named}?sslmode=disable&channel_binding=require")),
        Unavailable,
        "channel binding",
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn each_way_of_logging_in_works() {
    let (server, tls) = (Database::server(), tls_folder());
    psql(
        &postgres_url(),
        &["DROP ROLE IF EXISTS by_md5, by_password, by_certificate; CREATE ROLE by_certificate LOGIN;
           CREATE ROLE by_password LOGIN PASSWORD 'p@ss/word#1';
           SET password_encryption = 'md5'; CREATE ROLE by_md5 LOGIN PASSWORD 'p@ss/word#1'"],
    );
    let port = server.rsplit(':').next().unwrap();
    for url in [
        format!("postgres://by_md5:p%40ss%2Fword%231@{server}/postgres"),
        format!("postgresql://by_password:p@ss%2Fword#1@{server}/postgres"),
        format!(
            "postgres://by_certificate@{server}/postgres?sslcert={tls}/by_certificate.crt&sslkey={tls}/by_certificate.key"
        ),
        format!("postgres://by_password:p@ss%2Fword#1@/postgres?host={tls}&port={port}"),
    ] {
        is_encrypted(&url).unwrap();
    }
    let wrong = is_encrypted(&format!("postgres://by_md5:wrong-canary@{server}/postgres"));
    assert!(
        !fails(wrong, Unavailable, "password authentication failed")
            .message()
            .contains("canary")
    );
}

/// A port that leads to the test server only while it is switched on.
fn switched_port(is_up: Arc<AtomicBool>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let pipe = |from: &TcpStream, to: &TcpStream| {
        let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
        std::thread::spawn(move || (copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
    };
    std::thread::spawn(move || {
        for client in listener
            .incoming()
            .flatten()
            .filter(|_| is_up.load(Ordering::SeqCst))
        {
            let server = TcpStream::connect(Database::server()).unwrap();
            pipe(&client, &server);
            pipe(&server, &client);
        }
    });
    address
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_source_that_is_down_stops_nothing_else_and_recovers() {
    let database = database("CREATE TABLE t AS SELECT 7 AS v");
    let is_up = Arc::new(AtomicBool::new(false));
    let url = database
        .url()
        .replace(&Database::server(), &switched_port(Arc::clone(&is_up)));
    let project = Project::new().with("URL", &url);
    let config = format!("{CONFIG}[sources.f]\nkind = 'files'\npath = '.'\nexplore = true\n");
    let config = config + &tool("all", "reads", "sql = 'SELECT v FROM t'");

    assert_eq!(
        project
            .load(&config, Mode::Check)
            .err()
            .unwrap()
            .faults
            .len(),
        1
    );
    let loaded = project.load(&config, Mode::Serve).unwrap();
    assert_eq!((loaded.tools.len(), loaded.warnings.len()), (7, 1));
    let client = loaded.server.test_client();
    fails(client.call("all", json!({})), Unavailable, "Try again");
    client.call("list_files", json!({})).unwrap();
    is_up.store(true, Ordering::SeqCst);
    assert_eq!(client.call("all", json!({})).unwrap()["items"][0]["v"], 7);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_connection_that_died_while_idle_is_replaced_unnoticed() {
    let database = database("CREATE TABLE t (v int)");
    let client = database.client(&tool("add", "adds", "sql = 'INSERT INTO t VALUES (1)'"));
    let end_ours = "SELECT count(pg_terminate_backend(pid, 60000)) FROM pg_stat_activity
                    WHERE usename = user AND application_name = 'plaintool'";
    for (tool, arguments) in [
        ("add", json!({})),
        ("run_query", json!({"sql": "SELECT 1"})),
    ] {
        assert_eq!(database.number(end_ours), 1);
        client.call(tool, arguments).unwrap();
    }
    assert_eq!(database.number("SELECT count(*) FROM t"), 1);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn calls_share_a_bounded_pool() {
    let database = database("");
    let client = database.client("max_connections = 2");
    let sql = json!({"sql": "SELECT pg_backend_pid() AS process, pg_sleep(0.05)"});
    let pending: Vec<_> = (0..8)
        .map(|_| client.start("run_query", sql.clone()))
        .collect();
    let results: Vec<_> = pending
        .into_iter()
        .map(|call| call.wait().unwrap())
        .collect();
    let processes: std::collections::HashSet<_> = column(&results, "process").into_iter().collect();
    assert!(processes.len() <= 2, "{processes:?}");
}

#[test]
fn a_malformed_url_is_never_quoted() {
    for url in [
        "ann:ca@na#ry@localhost/shop",
        "postgres://ann:ca/na#ry@localhost/shop",
        "postgres://ann:ca@na#ry@localhost:x/shop",
        "host=localhost password=ca@na#ry",
    ] {
        let from_variable = Project::new().with("URL", url).faults(CONFIG);
        let written_out = Project::new().faults(&CONFIG.replace("${URL}", url));
        for found in [from_variable, written_out] {
            assert!(
                found
                    .to_string()
                    .starts_with("line 4: the URL cannot be used"),
                "{found}"
            );
            assert!(!format!("{found:?}").contains("na#ry"), "{found:?}");
        }
    }
}
