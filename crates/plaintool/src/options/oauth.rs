//! The settings of OAuth.

const HEADING: &str = "OAuth";

/// Which OAuth access tokens a server accepts. Part of [`HttpOptions`](crate::http::HttpOptions).
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct OAuthOptions {
    /// Accept JWT access tokens from this authorization server, written exactly as in their `iss`
    #[arg(
        id = "oauth_issuer",
        long = "oauth-issuer",
        value_name = "URL",
        requires = "http",
        help_heading = HEADING
    )]
    pub issuer: Option<String>,

    /// This server's public URL, such as `https://tools.example/mcp`, which tokens must be meant for
    #[arg(
        id = "oauth_resource",
        long = "oauth-resource",
        value_name = "URL",
        requires = "oauth_issuer",
        help_heading = HEADING
    )]
    pub resource: Option<String>,

    /// The `aud` that tokens must have, if it is not the public URL
    #[arg(
        id = "oauth_audience",
        long = "oauth-audience",
        value_name = "TEXT",
        requires = "oauth_issuer",
        help_heading = HEADING
    )]
    pub audience: Option<String>,

    /// Where the issuer's keys are, if its metadata does not say
    #[arg(
        id = "oauth_jwks",
        long = "oauth-jwks",
        value_name = "URL",
        requires = "oauth_issuer",
        help_heading = HEADING
    )]
    pub jwks: Option<String>,

    /// The scopes that clients ask for at their first login [default: those of the reading tools]
    #[arg(
        id = "oauth_login_scope",
        long = "oauth-login-scope",
        value_name = "SCOPE",
        value_delimiter = ',',
        requires = "oauth_issuer",
        help_heading = HEADING
    )]
    pub login_scopes: Vec<String>,

    /// What the issuer wants before a scope's name, such as `api://APP/`
    #[arg(
        id = "oauth_scope_prefix",
        long = "oauth-scope-prefix",
        value_name = "TEXT",
        requires = "oauth_issuer",
        help_heading = HEADING
    )]
    pub scope_prefix: Option<String>,

    /// Read a caller's scopes from these claims, such as `permissions`, and not the usual ones
    #[arg(
        id = "oauth_scope_claim",
        long = "oauth-scope-claim",
        value_name = "NAME",
        value_delimiter = ',',
        requires = "oauth_issuer",
        help_heading = HEADING
    )]
    pub scope_claims: Vec<String>,
}
