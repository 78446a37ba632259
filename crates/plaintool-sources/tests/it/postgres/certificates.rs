//! A server of the test's own, with the certificates that PostgreSQL's manual has people make.

use std::process::Command;

use plaintool::ErrorType::{Forbidden, Unavailable};
use serde_json::json;

use super::connecting::{ask, is_encrypted};
use crate::support::{Project, fails, tool};

/// As in "Creating Certificates". `forged` is signed by a certificate that is no authority.
const CERTIFICATES: &str = r#"
    request() { openssl req -new -nodes -text -out $1.csr -keyout $1.key -subj "/CN=$2"; }
    sign() { openssl x509 -req -in $1.csr -text -days ${4:-365} $3 -CA $2.crt -CAkey $2.key -CAcreateserial -out $1.crt; }
    authority="-extfile /etc/ssl/openssl.cnf -extensions v3_ca"
    openssl req -new -x509 -days 365 -nodes -text -out own.crt -keyout own.key -subj /CN=localhost
    request root root.example
    openssl x509 -req -in root.csr -text -days 3650 $authority -signkey root.key -out root.crt
    request middle middle.example; sign middle root "$authority"
    request signed localhost; sign signed root
    request chained localhost; sign chained middle; cat middle.crt >>chained.crt
    request expired localhost; sign expired root "" 0
    request client postgres; sign client root
    request forged localhost; sign forged client; cat client.crt >>forged.crt
    chmod 600 *.key"#;

struct Cluster {
    folder: tempfile::TempDir,
    port: u16,
}

impl Cluster {
    fn new() -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let cluster = Self {
            folder: tempfile::tempdir().unwrap(),
            port: listener.local_addr().unwrap().port(),
        };
        let chown = Command::new("chown")
            .arg("postgres:")
            .arg(cluster.folder.path())
            .status();
        assert!(chown.unwrap().success());
        cluster.shell("initdb --pgdata data --auth trust --no-sync");
        cluster
    }

    /// PostgreSQL refuses to run as root.
    fn command(&self, script: &str) -> Command {
        let mut command = Command::new("runuser");
        command
            .args(["-u", "postgres", "--", "sh", "-ec", script])
            .current_dir(&self.folder);
        command
    }

    #[track_caller]
    fn shell(&self, script: &str) {
        let output = self.command(script).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    fn restart(&self, options: &str) {
        let port = self.port;
        self.shell(&format!(
            "pg_ctl restart --pgdata data --log log --wait --options \"-h 127.0.0.1 -p {port} -k '' -F {options}\""
        ));
    }

    fn present(&self, name: &str, options: &str) {
        self.restart(&format!(
            "--ssl=on --ssl_cert_file=../{name}.crt --ssl_key_file=../{name}.key --ssl_ca_file=../root.crt {options}"
        ));
    }

    fn url(&self, host: &str, settings: &str) -> String {
        let settings = settings.replace("./", &format!("{}/", self.folder.path().display()));
        format!(
            "postgres://postgres@{host}:{}/postgres?{settings}",
            self.port
        )
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let _ = self
            .command("pg_ctl stop --pgdata data --mode immediate")
            .output();
    }
}

#[test]
#[ignore = "needs PostgreSQL's programs, OpenSSL and root"]
fn it_connects_exactly_where_psql_does() {
    let cluster = Cluster::new();
    cluster.shell(CERTIFICATES);
    let agree = |host, settings: &str| {
        let url = cluster.url(host, settings);
        let theirs = Command::new("psql")
            .args([&url, "--no-psqlrc", "--no-password", "--command=SELECT 1"])
            .output();
        let ours = is_encrypted(&url);
        assert_eq!(
            ours.is_ok(),
            theirs.unwrap().status.success(),
            "{url}: {ours:?}"
        );
        usize::from(ours.is_ok())
    };
    for (name, options, expected) in [
        ("own", "", 4),
        ("signed", "", 4),
        ("signed", "--ssl_max_protocol_version=TLSv1.2", 4),
        ("chained", "", 4),
        ("expired", "", 1),
        ("forged", "", 1),
    ] {
        cluster.present(name, options);
        let mut connected = agree("localhost", "sslmode=require");
        for root in ["own", "root"] {
            connected += agree(
                "localhost",
                &format!("sslmode=verify-full&sslrootcert=./{root}.crt"),
            );
            for mode in ["require", "verify-ca", "verify-full"] {
                connected += agree(
                    "127.0.0.1",
                    &format!("sslmode={mode}&sslrootcert=./{root}.crt"),
                );
            }
        }
        assert_eq!(connected, expected, "{name} {options}");
    }

    cluster.shell("echo hostssl all all 127.0.0.1/32 cert >data/pg_hba.conf");
    cluster.present("signed", "");
    assert_eq!(
        agree("localhost", "sslcert=./client.crt&sslkey=./client.key"),
        1
    );
    assert_eq!(
        agree(
            "localhost",
            "sslmode=allow&sslcert=./client.crt&sslkey=./client.key"
        ),
        1
    );
    cluster.shell("echo hostnossl all all 127.0.0.1/32 trust >data/pg_hba.conf");
    cluster.present("signed", "");
    assert_eq!(agree("localhost", "sslmode=prefer"), 1);
    assert_eq!(agree("localhost", "sslmode=require"), 0);
}

#[test]
#[ignore = "needs PostgreSQL's programs and root"]
fn a_standby_answers_reads_and_names_itself_to_a_write() {
    let cluster = Cluster::new();
    cluster.restart("");
    let url = cluster.url("127.0.0.1", "");
    crate::support::psql(
        &url,
        &["CREATE ROLE agent LOGIN; CREATE TABLE t AS SELECT 7 AS v; GRANT ALL ON t TO agent"],
    );
    cluster.shell("touch data/standby.signal");
    cluster.restart("");

    let at = |settings| Project::new().with("URL", &format!("{url}user=agent&{settings}"));
    let config =
        "name = 'x'\n[sources.s]\nkind = 'postgres'\nurl = '${URL}'\nexplore = true\n".to_owned();
    let client = at("target_session_attrs=standby")
        .client(&(config + &tool("add", "adds", "sql = 'INSERT INTO t VALUES (1)'")));
    let found = client.call("run_query", json!({"sql": "SELECT v FROM t"}));
    assert_eq!(found.unwrap()["items"], json!([{"v": 7}]));
    fails(client.call("add", json!({})), Forbidden, "standby");
    fails(
        ask(&at("target_session_attrs=read-write"), "SELECT 1 AS v"),
        Unavailable,
        "is read-only",
    );
}
