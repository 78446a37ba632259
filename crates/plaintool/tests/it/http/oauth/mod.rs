//! OAuth, against an issuer on loopback whose tokens are signed with another library.

mod over_time;
mod providers;

use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use axum::{Router, routing::get};
use base64::prelude::*;
use ring::rand::SystemRandom;
use ring::signature::{self, EcdsaKeyPair, KeyPair};
use serde_json::{Value, json};

use super::orders::{Orders, TOKENS, wait_until};

const RESOURCE: &str = "https://tools.example/mcp";
const METADATA: &str = "/.well-known/oauth-protected-resource/mcp";

fn encode(bytes: impl AsRef<[u8]>) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs()
}

struct Key(&'static str, EcdsaKeyPair);

impl Key {
    fn new(id: &'static str) -> Self {
        let (algorithm, random) = (
            &signature::ECDSA_P256_SHA256_FIXED_SIGNING,
            SystemRandom::new(),
        );
        let document = EcdsaKeyPair::generate_pkcs8(algorithm, &random).unwrap();
        Self(
            id,
            EcdsaKeyPair::from_pkcs8(algorithm, document.as_ref(), &random).unwrap(),
        )
    }

    fn jwk(&self) -> Value {
        let (x, y) = self.1.public_key().as_ref()[1..].split_at(32);
        json!({"kty": "EC", "crv": "P-256", "kid": self.0, "use": "sig", "x": encode(x), "y": encode(y)})
    }

    fn sign(&self, claims: &Value) -> String {
        let message = signing_input(
            &json!({"alg": "ES256", "typ": "at+jwt", "kid": self.0}),
            claims,
        );
        format!(
            "{message}.{}",
            encode(
                self.1
                    .sign(&SystemRandom::new(), message.as_bytes())
                    .unwrap()
            )
        )
    }
}

fn signing_input(header: &Value, claims: &Value) -> String {
    format!(
        "{}.{}",
        encode(header.to_string()),
        encode(claims.to_string())
    )
}

#[derive(Default)]
struct Published {
    issuer: String,
    keys: Vec<Value>,
    key_fetches: usize,
    is_under_maintenance: bool,
}

struct Issuer {
    url: String,
    key: Key,
    published: Arc<Mutex<Published>>,
    _runtime: tokio::runtime::Runtime,
}

impl Issuer {
    /// An issuer with a path, and its metadata where OpenID Connect puts it.
    fn start() -> Self {
        let published = Arc::new(Mutex::new(Published::default()));
        let (for_metadata, for_keys) = (published.clone(), published.clone());
        let metadata = async move || {
            let issuer = for_metadata.lock().unwrap().issuer.clone();
            json!({"issuer": issuer, "jwks_uri": format!("{issuer}/keys")}).to_string()
        };
        let keys = async move || {
            let mut published = for_keys.lock().unwrap();
            published.key_fetches += 1;
            if published.is_under_maintenance {
                return json!({"error": "maintenance"}).to_string();
            }
            json!({"keys": published.keys}).to_string()
        };
        let app = Router::new()
            .route("/realm/.well-known/openid-configuration", get(metadata))
            .route("/realm/keys", get(keys));
        let (_runtime, address) = super::mounted::serve(app);
        let (url, key) = (format!("http://{address}/realm"), Key::new("first"));
        let keys = vec![json!({"kty": "unheard-of", "kid": 5}), key.jwk()];
        *published.lock().unwrap() = Published {
            issuer: url.clone(),
            keys,
            ..Published::default()
        };
        Self {
            url,
            key,
            published,
            _runtime,
        }
    }

    fn server(&self, flags: &[&str]) -> Orders {
        Orders::start(
            &[
                &["--oauth-issuer", &self.url, "--oauth-resource", RESOURCE],
                flags,
            ]
            .concat(),
            &[],
        )
    }

    /// Good claims, with these changed; null removes one.
    fn claims(&self, changes: Value) -> Value {
        let mut claims =
            json!({"iss": self.url, "aud": RESOURCE, "sub": "ada", "exp": now() + 3600});
        let map = claims.as_object_mut().unwrap();
        map.extend(changes.as_object().unwrap().clone());
        map.retain(|_, value| !value.is_null());
        claims
    }

    fn token(&self, changes: Value) -> String {
        self.key.sign(&self.claims(changes))
    }
}

#[test]
fn the_challenge_leads_a_client_to_the_issuer() {
    let issuer = Issuer::start();
    let server = issuer.server(&[]);
    let client = server.client().with("host", "tools.example");
    let challenge = format!("Bearer resource_metadata=\"https://tools.example{METADATA}\"");
    assert_eq!(
        client.account().header("www-authenticate"),
        Some(&*challenge)
    );
    let expected = json!({
        "resource": RESOURCE,
        "authorization_servers": [issuer.url],
        "bearer_methods_supported": ["header"],
    });
    for path in [METADATA, "/.well-known/oauth-protected-resource"] {
        assert_eq!(client.request("GET", path).json(), expected);
    }
    assert_eq!(
        client.bearer(&issuer.token(json!({}))).account().answer()["name"],
        "ada"
    );
}

#[test]
fn each_fault_of_a_token_is_refused_by_name() {
    let issuer = Issuer::start();
    let server = issuer.server(&[]);
    let good = issuer.claims(json!({}));
    let unsigned =
        |algorithm: &str| signing_input(&json!({"alg": algorithm, "kid": "first"}), &good);
    let public_key_as_secret =
        ring::hmac::Key::new(ring::hmac::HMAC_SHA256, issuer.key.1.public_key().as_ref());
    let hmac = ring::hmac::sign(&public_key_as_secret, unsigned("HS256").as_bytes());
    for (token, fault) in [
        (issuer.token(json!({"exp": now() - 120})), "has expired"),
        (issuer.token(json!({"nbf": now() + 3000})), "not valid yet"),
        (issuer.token(json!({"nbf": "soon"})), "well-formed"),
        (
            issuer.token(json!({"iss": "https://other.example"})),
            "another issuer",
        ),
        (
            issuer.token(json!({"aud": "https://other.example/mcp"})),
            "another audience",
        ),
        (issuer.token(json!({"aud": []})), "another audience"),
        (issuer.token(json!({"aud": null})), "well-formed"),
        (issuer.token(json!({"exp": null})), "well-formed"),
        (issuer.token(json!({"iss": null})), "well-formed"),
        (issuer.token(json!({"sub": null})), "well-formed"),
        (Key::new("first").sign(&good), "signature is wrong"),
        (Key::new("unknown").sign(&good), "does not publish"),
        (format!("{}.", unsigned("none")), "not a signed JWT"),
        (
            format!("{}.{}", unsigned("HS256"), encode(hmac)),
            "public-key",
        ),
        ("opaque".into(), "not a signed JWT"),
    ] {
        server
            .client()
            .bearer(&token)
            .account()
            .assert_refused(401, fault);
    }
    let among_others = issuer.token(json!({"aud": ["other", RESOURCE]}));
    assert_eq!(server.client().bearer(&among_others).account().status, 200);
}

#[test]
fn a_wrong_issuer_or_audience_is_logged_with_what_was_expected_and_what_came() {
    let issuer = Issuer::start();
    let server = issuer.server(&[]);
    for (claim, expected) in [("iss", issuer.url.as_str()), ("aud", RESOURCE)] {
        let claims = issuer.claims(json!({claim: "https://other.example\n"}));
        let words = format!(
            r#"`{claim}` is "https://other.example\n", and this server expects "{expected}""#
        );
        let client = server.client().bearer(&Key::new("theirs").sign(&claims));
        client.account().assert_refused(401, &words);
        server.wait_for_log(&words);
    }
}

#[test]
fn keys_on_loopback_are_never_fetched_through_a_proxy() {
    let issuer = Issuer::start();
    let (_runtime, proxy) = super::mounted::serve(Router::new());
    let proxy = format!("http://{proxy}");
    let server = Orders::start(
        &["--oauth-issuer", &issuer.url, "--oauth-resource", RESOURCE],
        &[
            ("http_proxy", &proxy),
            ("ALL_PROXY", &proxy),
            ("NO_PROXY", ""),
            ("no_proxy", ""),
        ],
    );
    let client = server.client().bearer(&issuer.token(json!({})));
    assert_eq!(client.account().status, 200);
}

#[test]
fn a_tool_stays_listed_only_if_its_scope_can_be_asked_for() {
    let issuer = Issuer::start();
    for (flags, is_listed) in [
        (&[][..], true),
        (&["--oauth-scope-claim", "permissions"], false),
    ] {
        let server = issuer.server(flags);
        let client = server
            .client()
            .bearer(&issuer.token(json!({"scope": "openid"})));
        let list = super::client::Reply::read(client.send("tools/list", json!({})));
        assert_eq!(list.result().to_string().contains("place_order"), is_listed);
        assert_eq!(
            client.call("place_order", json!({"item": "tea"})).status,
            403
        );
    }
}

#[test]
fn scopes_are_read_from_either_claim() {
    let issuer = Issuer::start();
    let server = issuer.server(&["--confirm", "host"]);
    for (claims, status) in [
        (json!({"scope": "openid orders:write"}), 200),
        (json!({"scp": "orders:write"}), 200),
        (json!({"scp": ["orders:write"]}), 200),
        (json!({"scope": "orders:writer orders"}), 403),
        (json!({}), 403),
    ] {
        let reply = server
            .client()
            .bearer(&issuer.token(claims))
            .call("place_order", json!({"item": "tea"}));
        assert_eq!(reply.status, status, "{reply:?}");
    }
    assert_eq!(server.count("ordered tea"), 3);
}

#[test]
fn the_audience_and_the_keys_address_can_be_given() {
    let issuer = Issuer::start();
    issuer.published.lock().unwrap().issuer.clear();
    let server = issuer.server(&[
        "--oauth-audience",
        "api://orders",
        "--oauth-jwks",
        &format!("{}/keys", issuer.url),
    ]);
    let status = |claims| {
        server
            .client()
            .bearer(&issuer.token(claims))
            .account()
            .status
    };
    assert_eq!(
        [status(json!({"aud": "api://orders"})), status(json!({}))],
        [200, 401]
    );
}

#[test]
fn a_rotated_key_is_picked_up_without_flooding_the_issuer() {
    let issuer = Issuer::start();
    let server = issuer.server(&[]);
    let second = Key::new("second");
    let client = server
        .client()
        .bearer(&second.sign(&issuer.claims(json!({}))));
    assert!((0..40).all(|_| client.account().status == 401));
    assert!(issuer.published.lock().unwrap().key_fetches < 20);

    issuer.published.lock().unwrap().keys = vec![second.jwk()];
    wait_until("the new key", || client.account().status == 200);
    server
        .client()
        .bearer(&issuer.token(json!({})))
        .account()
        .assert_refused(401, "does not publish");
}

#[test]
fn settings_that_cannot_work_stop_the_start() {
    let issuer = Issuer::start();
    let refusal = |issuer: &str, resource: &str, variables| {
        Orders::refusal(
            &["--oauth-issuer", issuer, "--oauth-resource", resource],
            variables,
        )
    };
    for (said, cause) in [
        (
            Orders::refusal(&["--oauth-issuer", &issuer.url], &[]),
            "--oauth-resource",
        ),
        (
            refusal(&issuer.url, "http://tools.example/mcp", &[]),
            "must use https",
        ),
        (
            refusal(&format!("{}/", issuer.url), RESOURCE, &[]),
            "is for the issuer",
        ),
        (
            refusal(&format!("{}-typo", issuer.url), RESOURCE, &[]),
            "404",
        ),
        (refusal(&issuer.url, RESOURCE, &TOKENS), "not both"),
    ] {
        assert!(said.contains(cause), "{said}");
    }
}
