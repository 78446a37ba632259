//! What a token's claims mean, in the shapes that authorization servers give them.

use serde_json::Value;

use crate::{arguments::abridged, options::oauth::OAuthOptions};

/// Why a token is refused.
#[derive(Debug)]
pub(in crate::http) struct Fault {
    /// Completes "The token was refused: …".
    pub(in crate::http) reason: &'static str,
    /// What was expected and what came, where that helps.
    pub(in crate::http) detail: String,
}

impl From<&'static str> for Fault {
    fn from(reason: &'static str) -> Self {
        let detail = String::new();
        Self { reason, detail }
    }
}

pub(super) const MALFORMED: &str = "it needs well-formed aud, exp, iss and sub claims";

/// What this server asks of a token's claims, and how it reads the scopes in them.
pub(super) struct Rules {
    pub(super) issuer: String,
    audience: String,
    scope_claims: Vec<String>,
    /// What the issuer wants before a scope's name, when a client asks for it.
    scope_prefix: Option<String>,
}

impl Rules {
    pub(super) fn new(issuer: &str, resource: &str, options: &OAuthOptions) -> Self {
        Self {
            issuer: issuer.into(),
            audience: options.audience.as_deref().unwrap_or(resource).into(),
            scope_claims: options.scope_claims.clone(),
            scope_prefix: options.scope_prefix.clone(),
        }
    }

    /// Whether these are the claims of an access token from the issuer, for this server.
    pub(super) fn admit(&self, claims: &Value) -> Result<(), Fault> {
        // Cognito's access tokens name no audience, unless the client asked for one.
        let addressee = match &claims["aud"] {
            Value::Null if claims["token_use"] == "access" => "client_id",
            _ => "aud",
        };
        let has_subject = claims["sub"].as_str().is_some_and(|sub| !sub.is_empty());
        if !has_subject || claims["iss"].is_null() || claims[addressee].is_null() {
            return Err(MALFORMED.into());
        }
        let mismatch = |reason, claim: &str, expected: &str, flag: &str| Fault {
            reason,
            detail: format!(
                " Its `{claim}` is {}, and this server expects {expected:?} ({flag}).",
                abridged(&claims[claim].to_string(), 300)
            ),
        };
        if claims["iss"] != *self.issuer {
            let reason = "it comes from another issuer";
            return Err(mismatch(reason, "iss", &self.issuer, "--oauth-issuer"));
        }
        if !texts(&claims[addressee]).any(|audience| audience == self.audience) {
            let reason = "it is meant for another audience";
            return Err(mismatch(
                reason,
                addressee,
                &self.audience,
                "--oauth-audience",
            ));
        }
        match self.sign_of_another_kind(claims) {
            Some(sign) => Err(Fault {
                reason: "it is not an access token",
                detail: format!(" {sign} Send the access token, and not the ID token."),
            }),
            None => Ok(()),
        }
    }

    /// An ID token has the same issuer, and a client's id as its audience, which may be ours too.
    fn sign_of_another_kind(&self, claims: &Value) -> Option<&'static str> {
        let has = |claim: &str| !claims[claim].is_null();
        // Cognito and Keycloak say which kind it is.
        match (claims["token_use"].as_str(), claims["typ"].as_str()) {
            (Some("access"), _) | (None, Some("Bearer")) => return None,
            (Some(_), _) => return Some("Its `token_use` says so."),
            (_, Some("ID" | "Serialized-ID" | "Refresh" | "Offline" | "Logout")) => {
                return Some("Its `typ` says so.");
            }
            _ => {}
        }
        if has("at_hash") || has("c_hash") || has("events") {
            return Some("It has an `at_hash`, a `c_hash` or `events`.");
        }
        if has("scope") || has("scp") {
            return None;
        }
        if has("nonce") {
            return Some("It has a `nonce` and no scopes.");
        }
        // RFC 9068, Okta, Entra and Auth0, in turn. Alone, `azp` is in ID tokens too.
        let marks = ["client_id", "cid", "appid", "azpacr", "idtyp", "gty"];
        let names_a_client = marks.into_iter().any(has) || (has("azp") && has("tid"));
        (!names_a_client && !self.audience_is_a_uri())
            .then_some("It has no scopes, and names no client that it was issued to.")
    }

    fn audience_is_a_uri(&self) -> bool {
        self.audience.contains(':')
    }

    /// The scopes that admitted claims grant, under each name that a tool may know them by.
    pub(super) fn scopes(&self, claims: &Value) -> Vec<String> {
        let granted: Vec<&Value> = if self.scope_claims.is_empty() {
            // Entra gives a program that acts for no user `roles` in place of scopes.
            let roles = claims.get("tid").and(claims.get("roles"));
            let usual = claims.get("scope").or(claims.get("scp")).or(roles);
            usual.into_iter().collect()
        } else {
            self.scope_claims.iter().map(|name| &claims[name]).collect()
        };
        // Entra drops the application's URI from the scopes in a token for that application.
        let prefix = match &self.scope_prefix {
            Some(prefix) => prefix.clone(),
            None if self.audience_is_a_uri() => format!("{}/", self.audience.trim_end_matches('/')),
            None => format!("api://{}/", self.audience),
        };
        let mut scopes = Vec::new();
        for scope in granted.into_iter().flat_map(scope_names) {
            scopes.push(scope.to_owned());
            scopes.push(match scope.strip_prefix(&prefix) {
                Some(short) => short.to_owned(),
                None => format!("{prefix}{scope}"),
            });
        }
        scopes
    }

    /// Whether a client can get more scopes by asking. Roles and permissions are only ever given.
    pub(super) fn can_step_up(&self, claims: &Value) -> bool {
        let asked_for = ["scope", "scp"];
        if self.scope_claims.is_empty() {
            claims.get("tid").is_none() || asked_for.iter().any(|name| claims.get(name).is_some())
        } else {
            self.scope_claims
                .iter()
                .any(|name| asked_for.contains(&name.as_str()))
        }
    }

    /// The name under which a client must ask the issuer for a scope.
    pub(super) fn name_at_issuer(&self, scope: &str) -> String {
        // OpenID Connect's own scopes belong to no API.
        let is_common = matches!(scope, "openid" | "profile" | "email" | "offline_access");
        match &self.scope_prefix {
            Some(prefix) if !is_common && !scope.starts_with(prefix) => format!("{prefix}{scope}"),
            _ => scope.to_owned(),
        }
    }
}

/// A string, or the strings of a list.
fn texts(claim: &Value) -> impl Iterator<Item = &str> {
    let items = claim.as_array();
    let items = items.map_or(std::slice::from_ref(claim), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}

fn scope_names(claim: &Value) -> Vec<&str> {
    match claim {
        Value::String(spaced) => spaced.split_whitespace().collect(),
        listed => texts(listed).collect(),
    }
}
