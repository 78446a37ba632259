//! Which servers' certificates are trusted.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use rustls_native_certs::load_certs_from_paths;
use x509_cert::der::Decode;
use x509_cert::ext::pkix::SubjectAltName;

/// The program's choice of cryptography, or else ring.
#[allow(deprecated, reason = "ring builds with only a C compiler")]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    // It fails only when the program has chosen already.
    let _ = rustls::crypto::ring::default_provider().install_default();
    Arc::clone(CryptoProvider::get_default().expect("one was just installed"))
}

/// `None` leaves it to the system, on those that have a verifier of their own.
pub(crate) fn config(provider: Arc<CryptoProvider>) -> Result<Option<ClientConfig>, String> {
    let mut trusted = named_certificates()?;
    if trusted.is_empty() {
        if cfg!(any(windows, target_vendor = "apple")) {
            return Ok(None);
        }
        // Not `load_native_certs`, which takes an empty variable for a path.
        let system = openssl_probe::probe();
        trusted = load_certs_from_paths(system.cert_file.as_deref(), None).certs;
        for folder in &system.cert_dir {
            trusted.extend(load_certs_from_paths(None, Some(folder)).certs);
        }
    }
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(trusted.iter().cloned());
    let chains = WebPkiServerVerifier::builder_with_provider(roots.into(), Arc::clone(&provider)).build().map_err(|_| {
        "no trusted certificate was found: install the system's ca-certificates, or set SSL_CERT_FILE"
    })?;
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier { chains, trusted }))
        .with_no_client_auth();
    Ok(Some(config))
}

/// The certificates that `SSL_CERT_FILE` and `SSL_CERT_DIR` name.
fn named_certificates() -> Result<Vec<CertificateDer<'static>>, String> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let unusable = |name: &str, path: &Path, errors: &[rustls_native_certs::Error]| {
        let cause = errors.first().and_then(std::error::Error::source);
        let cause = cause.map_or("it holds no PEM certificate".into(), ToString::to_string);
        format!(
            "{name} names {}, which cannot be used: {cause}",
            path.display()
        )
    };
    let mut certificates = Vec::new();
    if let Some(file) = variable("SSL_CERT_FILE").map(PathBuf::from) {
        let found = load_certs_from_paths(Some(&file), None);
        if found.certs.is_empty() {
            return Err(unusable("SSL_CERT_FILE", &file, &found.errors));
        }
        certificates = found.certs;
    }
    if let Some(folders) = variable("SSL_CERT_DIR") {
        let mut errors = Vec::new();
        for folder in std::env::split_paths(&folders) {
            let found = load_certs_from_paths(None, Some(&folder));
            certificates.extend(found.certs);
            errors.extend(found.errors);
        }
        if certificates.is_empty() {
            return Err(unusable("SSL_CERT_DIR", Path::new(&folders), &errors));
        }
    }
    Ok(certificates)
}

/// rustls's checks, and two things that OpenSSL accepts and `openssl req -x509` makes: a trusted
/// certificate that is the server's own, and a host that is named only as the common name.
#[derive(Debug)]
struct Verifier {
    chains: Arc<WebPkiServerVerifier>,
    trusted: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        // The dates are checked first, then whether it is an authority's, the chain, and the name.
        let checked = self
            .chains
            .verify_server_cert(certificate, intermediates, host, ocsp, now);
        let checked = match checked {
            Err(Error::InvalidCertificate(CertificateError::Other(other)))
                if matches!(
                    other.0.downcast_ref(),
                    Some(webpki::Error::CaUsedAsEndEntity)
                ) =>
            {
                if !self.trusted.contains(certificate) {
                    return Err(CertificateError::UnknownIssuer.into());
                }
                rustls::client::verify_server_name(&ParsedCertificate::try_from(certificate)?, host)
            }
            other => other.map(drop),
        };
        match checked {
            // An intermediate's name constraints are not applied to a common name.
            Err(Error::InvalidCertificate(CertificateError::NotValidForNameContext { .. }))
                if intermediates
                    .iter()
                    .all(|other| self.trusted.contains(other))
                    && only_name(certificate)
                        .is_some_and(|name| name.eq_ignore_ascii_case(&host.to_str())) => {}
            other => other?,
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains
            .verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains
            .verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}

/// The common name of a certificate that has no alternative names.
fn only_name(certificate: &CertificateDer<'_>) -> Option<String> {
    let parsed = x509_cert::Certificate::from_der(certificate).ok()?;
    let contents = parsed.tbs_certificate();
    if contents.get_extension::<SubjectAltName>().ok()?.is_some() {
        return None;
    }
    Some(contents.subject().common_name().ok()??.value().into_owned())
}
