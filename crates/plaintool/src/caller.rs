//! Who is calling.

use std::sync::Arc;

/// Who is calling. Over stdio, and over HTTP without authentication, it is the local user.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Caller(Option<Arc<Identity>>);

#[derive(Debug, PartialEq, Eq)]
struct Identity {
    id: String,
    scopes: Option<Vec<String>>,
}

impl Caller {
    /// An authenticated caller who may use only the tools that these scopes open.
    pub fn new(id: impl Into<String>, scopes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let scopes = Some(scopes.into_iter().map(Into::into).collect());
        Self(Some(Arc::new(Identity {
            id: id.into(),
            scopes,
        })))
    }

    /// An authenticated caller who may use every tool.
    pub fn unrestricted(id: impl Into<String>) -> Self {
        Self(Some(Arc::new(Identity {
            id: id.into(),
            scopes: None,
        })))
    }

    /// The name that authentication gave; the local user has none.
    pub fn id(&self) -> Option<&str> {
        self.0.as_ref().map(|identity| identity.id.as_str())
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
