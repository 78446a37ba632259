//! Two replicas behind nginx, with a real Redis.

use std::collections::HashSet;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Barrier;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::client::{Client, Reply};
use super::orders::{ADA, Orders, Process, TOKENS, wait_until};

pub const KEY: (&str, &str) = (
    "PLAINTOOL_SHARED_KEY",
    "shared-key-0123456789-0123456789-0123",
);

/// Starts a program at `wanted`, or on a free port. Another test can take the port first, so it may take a few tries.
fn start_listening(
    wanted: Option<SocketAddr>,
    command: impl Fn(SocketAddr) -> Command,
    has_bound: impl Fn() -> bool,
) -> (Process, SocketAddr) {
    for _ in 0..5 {
        let free = || {
            TcpListener::bind("127.0.0.1:0")
                .unwrap()
                .local_addr()
                .unwrap()
        };
        let address = wanted.unwrap_or_else(free);
        let mut process = Process(command(address).stdout(Stdio::null()).spawn().unwrap());
        wait_until("the program's start", || {
            has_bound() || process.0.try_wait().unwrap().is_some()
        });
        if has_bound() {
            wait_until("the program's port", || TcpStream::connect(address).is_ok());
            return (process, address);
        }
    }
    panic!("the program does not start");
}

/// Starts Redis on the snapshot in this folder, if there is one.
pub fn start_redis(folder: &Path, address: Option<SocketAddr>) -> (Process, SocketAddr) {
    let log = folder.join("redis.log");
    let _ = std::fs::remove_file(&log);
    let redis = |address: SocketAddr| {
        let mut command = Command::new("redis-server");
        command.args([
            "--bind",
            "127.0.0.1",
            "--save",
            "",
            "--port",
            &address.port().to_string(),
            "--logfile",
        ]);
        command.arg(&log).current_dir(folder);
        command
    };
    let is_ready =
        || std::fs::read_to_string(&log).is_ok_and(|log| log.contains("Ready to accept"));
    start_listening(address, redis, is_ready)
}

pub struct Cluster {
    pub replicas: [Orders; 2],
    pub redis: Option<Process>,
    pub redis_address: SocketAddr,
    pub ada: Client,
    _nginx: Process,
    pub folder: TempDir,
}

impl Cluster {
    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let (redis, redis_address) = start_redis(folder.path(), None);
        let url = format!("redis://{redis_address}");
        let variables = [&TOKENS[..], &[KEY, ("PLAINTOOL_REDIS_URL", &url)]].concat();
        let replicas =
            [(); 2].map(|()| Orders::start(&["--allow-host", "tools.example"], &variables));

        let nginx = |address| {
            let [first, second] = replicas.each_ref().map(|replica| replica.address);
            let config = format!(
                "daemon off; master_process off; pid nginx.pid; events {{}}
                 http {{
                     access_log off;
                     client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
                     uwsgi_temp_path temp; scgi_temp_path temp;
                     upstream replicas {{ server {first}; server {second}; }}
                     server {{
                         listen {address};
                         location / {{
                             proxy_pass http://replicas;
                             proxy_set_header Host $host;
                             add_header X-Replica $upstream_addr;
                         }}
                     }}
                 }}"
            );
            std::fs::write(folder.path().join("nginx.conf"), config).unwrap();
            let mut command = Command::new("nginx");
            command
                .args(["-c", "nginx.conf", "-e", "stderr", "-p"])
                .arg(folder.path());
            command
        };
        let (_nginx, address) =
            start_listening(None, nginx, || folder.path().join("nginx.pid").exists());
        let ada = Client::new(address)
            .with("host", "tools.example")
            .bearer(ADA);
        Self {
            replicas,
            redis: Some(redis),
            redis_address,
            ada,
            _nginx,
            folder,
        }
    }

    pub fn tell_redis(&self, command: &str) {
        let mut connection =
            redis::Client::open(format!("redis://{}", self.redis_address)).unwrap();
        redis::cmd(command).exec(&mut connection).unwrap();
    }

    fn orders(&self) -> usize {
        self.replicas
            .iter()
            .map(|replica| replica.count("ordered tea"))
            .sum()
    }
}

fn order(client: &Client, params: &Value) -> Reply {
    let mut params = params.clone();
    params["name"] = json!("place_order");
    params["arguments"]["item"] = json!("tea");
    Reply::read(client.send("tools/call", params))
}

fn confirmed_by_token(client: &Client) -> Value {
    json!({"arguments": {"confirmation": order(client, &json!({})).answer()["confirmation"]}})
}

fn confirmed_by_dialog(client: &Client) -> Value {
    let mut params =
        json!({"_meta": {"io.modelcontextprotocol/clientCapabilities": {"elicitation": {}}}});
    let asked = order(client, &params).result();
    let key = asked["inputRequests"]
        .as_object()
        .unwrap()
        .keys()
        .next()
        .unwrap();
    params["inputResponses"] = json!({key: {"action": "accept", "content": {"confirm": true}}});
    params["requestState"] = asked["requestState"].clone();
    params
}

#[test]
#[ignore = "needs nginx and redis-server"]
fn a_confirmation_redeemed_on_both_replicas_at_once_runs_once() {
    let cluster = Cluster::start();
    let legacy = cluster.ada.legacy(json!({}));
    for round in 0..60 {
        let client = if round % 3 == 0 {
            &legacy
        } else {
            &cluster.ada
        };
        let params = if round % 3 == 1 {
            confirmed_by_dialog(client)
        } else {
            confirmed_by_token(client)
        };
        let barrier = Barrier::new(2);
        let redeem = || {
            barrier.wait();
            order(client, &params)
        };
        let replies = std::thread::scope(|scope| {
            [scope.spawn(redeem), scope.spawn(redeem)].map(|thread| thread.join().unwrap())
        });

        let replicas: HashSet<_> = replies
            .iter()
            .map(|reply| reply.header("x-replica").unwrap())
            .collect();
        assert_eq!(replicas.len(), 2);
        let placed = replies
            .iter()
            .filter(|reply| reply.json()["result"]["structuredContent"]["name"] == "ada");
        assert_eq!(
            (placed.count(), cluster.orders()),
            (1, round + 1),
            "{replies:?}"
        );
    }
}

#[test]
#[ignore = "needs nginx and redis-server"]
fn a_write_previewed_on_one_replica_runs_on_the_other_but_not_without_redis() {
    let mut cluster = Cluster::start();
    let [first, second] = cluster
        .replicas
        .each_ref()
        .map(|replica| replica.client().bearer(ADA));
    assert_eq!(
        order(&second, &confirmed_by_token(&first)).answer()["name"],
        "ada"
    );
    assert_eq!(cluster.replicas[1].count("ordered tea"), 1);

    let params = confirmed_by_token(&first);
    cluster.redis = None;
    assert_eq!(
        order(&second, &params).answer()["error_type"],
        "unavailable"
    );
    assert_eq!(cluster.orders(), 1);
    assert_eq!(cluster.ada.account().answer()["name"], "ada");
}

#[test]
#[ignore = "needs nginx and redis-server"]
fn a_confirmation_does_not_run_again_after_redis_loses_or_rolls_back_its_data() {
    let mut cluster = Cluster::start();
    let ada = cluster.replicas[0].client().bearer(ADA);
    for (round, confirmed) in [confirmed_by_token, confirmed_by_dialog].iter().enumerate() {
        let params = confirmed(&ada);
        cluster.tell_redis("SAVE");
        assert_eq!(order(&ada, &params).answer()["name"], "ada");

        cluster.tell_redis("FLUSHALL");
        assert_eq!(order(&ada, &params).answer()["error_type"], "not_confirmed");

        cluster.redis = None;
        cluster.redis = Some(start_redis(cluster.folder.path(), Some(cluster.redis_address)).0);
        assert_eq!(order(&ada, &params).answer()["error_type"], "not_confirmed");
        assert_eq!(cluster.orders(), round + 1);
    }
}

#[test]
#[ignore = "needs redis-server"]
fn a_redis_that_refuses_what_confirmations_need_stops_the_start_and_later_the_write() {
    let folder = TempDir::new().unwrap();
    let (_redis, address) = start_redis(folder.path(), None);
    let allow = |rules: &str| {
        let mut admin = redis::Client::open(format!("redis://{address}")).unwrap();
        let rules = format!("SETUSER app reset on >redis-password ~plaintool:* +@all {rules}");
        let words: Vec<_> = rules.split_whitespace().collect();
        redis::cmd("ACL").arg(words).exec(&mut admin).unwrap();
    };
    let url = format!("redis://app:redis-password@{address}");
    let variables = [&TOKENS[..], &[KEY, ("PLAINTOOL_REDIS_URL", &url)]].concat();
    for rules in ["-info", "-del", "resetkeys", "resetpass >other"] {
        allow(rules);
        let said = Orders::refusal(&[], &variables);
        assert!(
            said.contains("INFO") && !said.contains("redis-password"),
            "{said}"
        );
    }

    allow("");
    let server = Orders::start(&[], &variables);
    let ada = server.client().bearer(ADA);
    let params = confirmed_by_token(&ada);
    allow("-info");
    for params in [params, json!({})] {
        assert_eq!(order(&ada, &params).answer()["error_type"], "unavailable");
    }
    assert_eq!(server.count("ordered tea"), 0);
}

#[test]
#[ignore = "needs redis-server"]
fn a_replica_that_starts_while_redis_is_down_reads_and_later_writes() {
    let folder = TempDir::new().unwrap();
    let (_, address) = start_redis(folder.path(), None);
    let url = format!("redis://{address}");
    let variables = [&TOKENS[..], &[KEY, ("PLAINTOOL_REDIS_URL", &url)]].concat();
    let server = Orders::start(&[], &variables);
    server.wait_for_log("Cannot reach Redis");
    let ada = server.client().bearer(ADA);
    assert_eq!(ada.account().answer()["name"], "ada");
    assert_eq!(ada.request("GET", "/ready").status, 200);
    assert_eq!(
        order(&ada, &json!({})).answer()["error_type"],
        "unavailable"
    );

    let _redis = start_redis(folder.path(), Some(address));
    assert_eq!(
        order(&ada, &confirmed_by_token(&ada)).answer()["name"],
        "ada"
    );
}

#[test]
fn a_confirmation_under_another_key_says_so() {
    let servers = [(); 2].map(|()| Orders::start(&[], &TOKENS));
    let [first, second] = servers.each_ref().map(|server| server.client().bearer(ADA));
    for confirmed in [confirmed_by_token, confirmed_by_dialog] {
        let reply = order(&second, &confirmed(&first));
        assert!(reply.body.contains(KEY.0), "{reply:?}");
    }
    servers[1].wait_for_log("and this server's is");
    assert_eq!(servers[1].count("ordered tea"), 0);
}

#[test]
fn half_a_setup_stops_the_start() {
    let not_redis = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!(
        "redis://:redis-password@{}",
        not_redis.local_addr().unwrap()
    );
    let redis = ("PLAINTOOL_REDIS_URL", url.as_str());
    for (variables, cause) in [
        (&[KEY][..], "PLAINTOOL_REDIS_URL is not set"),
        (&[redis], "PLAINTOOL_SHARED_KEY is not set"),
        (&[redis, (KEY.0, "short")], "32 or more"),
        (&[KEY, (redis.0, "localhost:6379")], "redis://"),
    ] {
        let said = Orders::refusal(&[], variables);
        assert!(
            said.contains(cause) && !said.contains("redis-password"),
            "{said}"
        );
    }
}
