//! Who is calling.

use std::{sync::Arc, time::Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};

/// Who is calling. Over stdio, and over HTTP without authentication, it is the local user.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Caller(Option<Arc<Identity>>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Identity {
    id: String,
    scopes: Option<Vec<String>>,
    /// When the token that names the caller stops being accepted.
    expires: Option<Instant>,
    claims: Value,
    /// Whether its client can ask an authorization server for more scopes.
    can_step_up: bool,
}

impl Caller {
    /// An authenticated caller who may use only the tools that these scopes open.
    pub fn new(id: impl Into<String>, scopes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::named(
            id.into(),
            Some(scopes.into_iter().map(Into::into).collect()),
        )
    }

    /// An authenticated caller who holds every scope.
    pub fn unrestricted(id: impl Into<String>) -> Self {
        Self::named(id.into(), None)
    }

    fn named(id: String, scopes: Option<Vec<String>>) -> Self {
        Self(Some(Arc::new(Identity {
            claims: json!({"sub": id}),
            id,
            scopes,
            expires: None,
            can_step_up: false,
        })))
    }

    /// The caller that an OAuth token names, for as long as that is good.
    #[cfg(feature = "oauth")]
    pub(crate) fn of_token(
        claims: Value,
        scopes: Vec<String>,
        expires: Option<Instant>,
        can_step_up: bool,
    ) -> Self {
        Self(Some(Arc::new(Identity {
            id: claims["sub"].as_str().unwrap_or_default().into(),
            scopes: Some(scopes),
            expires,
            claims,
            can_step_up,
        })))
    }

    /// The same caller with one more claim. The local user can have none.
    #[must_use]
    pub fn with_claim(mut self, name: &str, value: impl Into<Value>) -> Self {
        if let Some(identity) = &mut self.0 {
            Arc::make_mut(identity).claims[name] = value.into();
        }
        self
    }

    /// The checked claims of its token, as an object. A caller without a JWT has its id as `sub`,
    /// and for the local user this is null.
    pub fn claims(&self) -> &Value {
        self.0
            .as_ref()
            .map_or(&Value::Null, |identity| &identity.claims)
    }

    pub(crate) fn can_step_up(&self) -> bool {
        self.0.as_ref().is_some_and(|identity| identity.can_step_up)
    }

    /// The name that authentication gave; the local user has none.
    pub fn id(&self) -> Option<&str> {
        self.0.as_ref().map(|identity| identity.id.as_str())
    }

    pub(crate) fn is_local(&self) -> bool {
        self.0.is_none()
    }

    #[cfg(feature = "http")]
    pub(crate) fn expires(&self) -> Option<Instant> {
        self.0.as_ref()?.expires
    }

    /// Whether the caller holds this scope. The local user holds them all.
    pub fn has_scope(&self, scope: &str) -> bool {
        let held = self
            .0
            .as_ref()
            .and_then(|identity| identity.scopes.as_ref());
        held.is_none_or(|held| held.iter().any(|held| held == scope))
    }
}

/// A session's caller, as the token of its latest request has it. A session outlives its tokens.
#[derive(Clone)]
pub(crate) struct LatestCaller(Arc<Mutex<Caller>>);

impl LatestCaller {
    pub fn new(caller: Caller) -> Self {
        Self(Arc::new(Mutex::new(caller)))
    }

    pub fn get(&self) -> Caller {
        self.0.lock().clone()
    }

    #[cfg(feature = "http")]
    pub fn set(&self, caller: &Caller) {
        self.0.lock().clone_from(caller);
    }
}
