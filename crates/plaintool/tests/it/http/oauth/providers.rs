//! Tokens in the shapes that well-known issuers give them.

use serde_json::{Value, json};

use super::{Issuer, METADATA};
use crate::http::orders::Orders;

const APP: &str = "6e74172b-be56-4843-9ff4-e66a39bb12e3";

fn server(issuer: &Issuer, flags: &[&str]) -> Orders {
    issuer.server(&[&["--oauth-audience", APP, "--confirm", "host"], flags].concat())
}

/// The status of a write with a token for the application.
fn order(issuer: &Issuer, server: &Orders, mut claims: Value) -> u16 {
    claims
        .as_object_mut()
        .unwrap()
        .entry("aud")
        .or_insert(APP.into());
    let client = server.client().bearer(&issuer.token(claims));
    client.call("place_order", json!({"item": "tea"})).status
}

#[test]
fn an_id_token_is_refused_whoever_made_it() {
    let issuer = Issuer::start();
    let server = server(&issuer, &[]);
    for (provider, claims) in [
        (
            "Cognito",
            json!({"token_use": "id", "cognito:username": "ada"}),
        ),
        (
            "Keycloak",
            json!({"typ": "ID", "azp": APP, "scope": "orders:write"}),
        ),
        ("Keycloak's logout", json!({"typ": "Logout"})),
        ("Entra", json!({"tid": "t", "nonce": "n", "ver": "2.0"})),
        (
            "Entra, refreshed",
            json!({"tid": "t", "roles": ["orders:write"]}),
        ),
        (
            "Auth0",
            json!({"sid": "s", "azp": APP, "aud": [APP, "other"]}),
        ),
        ("Okta", json!({"ver": 1, "amr": ["pwd"], "at_hash": "h"})),
    ] {
        assert_eq!(order(&issuer, &server, claims), 401, "{provider}");
    }
    server.wait_for_log("it is not an access token");
}

#[test]
fn an_access_token_works_whoever_made_it() {
    let issuer = Issuer::start();
    let server = server(&issuer, &[]);
    let write = "orders:write";
    let cognito =
        |client| json!({"aud": null, "token_use": "access", "client_id": client, "scope": write});
    for (claims, status) in [
        (cognito(APP), 200),
        (cognito("another-client"), 401),
        (json!({"aud": null, "client_id": APP, "scope": write}), 401),
        (
            json!({"typ": "Bearer", "azp": "c", "nonce": "n", "scope": write}),
            200,
        ),
        (json!({"tid": "t", "azp": "c", "scp": write}), 200),
        (json!({"tid": "t", "azp": "c", "roles": [write]}), 200),
        // The user has the role, and has not lent it to this client.
        (
            json!({"tid": "t", "azp": "c", "scp": "other", "roles": [write]}),
            403,
        ),
        (json!({"client_id": "c", "roles": [write]}), 403),
        (json!({"cid": "c", "scp": [write]}), 200),
        (
            json!({"azp": "c", "gty": "client-credentials", "permissions": [write]}),
            403,
        ),
    ] {
        assert_eq!(order(&issuer, &server, claims.clone()), status, "{claims}");
    }
}

#[test]
fn a_scope_is_the_same_with_and_without_the_application_s_uri() {
    let issuer = Issuer::start();
    let server = server(&issuer, &["--require-scope", &format!("api://{APP}/use")]);
    let status = |scopes| order(&issuer, &server, json!({"scp": scopes}));
    assert_eq!(status("use orders:write"), 200);
    assert_eq!(status("api://other/use orders:write"), 403);
}

#[test]
fn the_prefix_and_the_claim_of_scopes_can_be_given() {
    let issuer = Issuer::start();
    let server = server(
        &issuer,
        &[
            "--oauth-scope-prefix",
            "shop/",
            "--oauth-scope-claim",
            "permissions",
            "--oauth-login-scope",
            "openid,orders:write",
        ],
    );
    let metadata = server.client().request("GET", METADATA).json();
    assert_eq!(
        metadata["scopes_supported"],
        json!(["openid", "shop/orders:write"])
    );
    let status = |claims| order(&issuer, &server, claims);
    assert_eq!(
        status(json!({"scope": "", "permissions": ["shop/orders:write"]})),
        200
    );
    assert_eq!(status(json!({"scope": "orders:write"})), 403);
}
