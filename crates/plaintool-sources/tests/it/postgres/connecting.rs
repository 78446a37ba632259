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
pub(super) fn is_encrypted(url: &str) -> Result<Value> {
    ask(
        &Project::new().with("URL", url),
        "SELECT ssl AS v FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
    )
}

/// The value `v` that a query gives through the project's `URL`.
pub(super) fn ask(project: &Project, sql: &str) -> Result<Value> {
    let config = CONFIG.to_owned() + &tool("ask", "reads", &format!("one = true\nsql = \"{sql}\""));
    Ok(project.client(&config).call("ask", json!({}))?["item"]["v"].take())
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
    let client = database.client("max_connections = 2\nfunctions = 'pg_*'");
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
        "host=localhost password='ca@na#ry",
        "postgres://ann:ca?na#ry@localhost/shop",
    ] {
        let from_variable = Project::new().with("URL", url).faults(CONFIG);
        let written_out = Project::new().faults(&CONFIG.replace("'${URL}'", &format!("{url:?}")));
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

#[test]
#[ignore = "needs PostgreSQL"]
fn what_a_url_leaves_out_comes_from_where_libpq_looks() {
    let database = database("");
    let name = database.name.as_str();
    let server = Database::server();
    let (host, port) = server.split_once(':').unwrap();
    let works = |project: Project| {
        assert_eq!(
            ask(&project, "SELECT current_database() AS v").unwrap(),
            name
        )
    };
    let at = |url: &str| Project::new().with("URL", url);
    let without_password = format!("postgres://{name}@{server}");

    works(at(&without_password).with("PGPASSWORD", "owner-passphrase"));
    works(
        at(&database.url())
            .with("PGPASSWORD", "not-this-one")
            .with("PGPORT", "1"),
    );
    works(
        at("postgres://")
            .with("PGHOST", &tls_folder())
            .with("PGPORT", port)
            .with("PGUSER", name)
            .with("PGPASSWORD", "owner-passphrase"),
    );
    works(at(&format!(
        "postgres://{name}:owner-passphrase@:{port}/{name}"
    )));
    works(at(&format!(
        "host=db.invalid hostaddr={host} port = {port} user={name} password='owner-passphrase'"
    )));
    works(at(&format!(
        "{}?ssl=true&target_session_attrs=read-write&keepalives=1&keepalives_idle=30&keepalives_interval=5\
         &keepalives_count=3&tcp_user_timeout=9000&gssencmode=disable&pgbouncer=true&require_auth=scram-sha-256",
        database.url()
    )));

    let project = at("service=shop");
    project.write(
        ".pg_service.conf",
        format!("[other]\nport=1\n[shop]\n# ours\nhost={host}\nport={port}\nuser={name}\n"),
    );
    project.write(
        ".pgpass",
        format!("{host}:1:*:*:not-this-one\n{host}:*:{name}:{name}:owner\\-passphrase\n"),
    );
    let home = project.path("");
    let project = project.with("HOME", home.to_str().unwrap());
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let chmod = |mode| {
            std::fs::set_permissions(home.join(".pgpass"), PermissionsExt::from_mode(mode)).unwrap()
        };
        chmod(0o644);
        fails(ask(&project, "SELECT 1 AS v"), Unavailable, "chmod 600");
        chmod(0o600);
    }
    works(project);

    fails(is_encrypted(&without_password), Unavailable, "PGPASSWORD");
    let refused = |setting| is_encrypted(&format!("{}?{setting}", database.url()));
    fails(
        refused("target_session_attrs=standby"),
        Unavailable,
        "not a standby",
    );
    fails(
        refused("require_auth=!scram-sha-256"),
        Unavailable,
        "require_auth",
    );
    assert_eq!(
        refused("target_session_attrs=prefer-standby").unwrap(),
        true
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn calls_wait_for_the_connections_that_a_role_may_have() {
    let database = database("");
    let limit = |count| {
        psql(
            &postgres_url(),
            &[&format!(
                "ALTER ROLE {} CONNECTION LIMIT {count}",
                database.name
            )],
        )
    };
    limit(3);
    let client = database.client(&tool(
        "nap",
        "reads",
        "one = true\nsql = 'SELECT 1 AS v, pg_sleep(0.01)'",
    ));
    let pending: Vec<_> = (0..200).map(|_| client.start("nap", json!({}))).collect();
    for call in pending {
        assert_eq!(call.wait().unwrap()["item"]["v"], 1);
    }
    limit(0);
    fails(
        database.client("").call("list_tables", json!({})),
        Unavailable,
        "too many connections",
    );
}
