//! Who is calling.

use std::{sync::Arc, time::Instant};

use parking_lot::Mutex;

/// Who is calling. Over stdio, and over HTTP without authentication, it is the local user.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Caller(Option<Arc<Identity>>);

#[derive(Debug, PartialEq, Eq)]
struct Identity {
    id: String,
    scopes: Option<Vec<String>>,
    /// When the token that names the caller stops being accepted.
    expires: Option<Instant>,
}

impl Caller {
    /// An authenticated caller who may use only the tools that these scopes open.
    pub fn new(id: impl Into<String>, scopes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let scopes = scopes.into_iter().map(Into::into).collect();
        Self::until(None, id.into(), scopes)
    }

    /// The caller that a token names, for as long as that is good.
    pub(crate) fn until(expires: Option<Instant>, id: String, scopes: Vec<String>) -> Self {
        Self(Some(Arc::new(Identity {
            id,
            scopes: Some(scopes),
            expires,
        })))
    }

    /// An authenticated caller who may use every tool.
    pub fn unrestricted(id: impl Into<String>) -> Self {
        Self(Some(Arc::new(Identity {
            id: id.into(),
            scopes: None,
            expires: None,
        })))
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
