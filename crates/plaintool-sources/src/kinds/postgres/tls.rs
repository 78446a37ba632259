//! TLS for PostgreSQL, with libpq's degrees of verification.

use std::error::Error;
use std::sync::Arc;

use ring::digest;
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};
use x509_cert::Certificate;
use x509_cert::der::{Decode, Encode};

use super::address::{Address, SslMode};
use super::trust;

pub(super) fn config(address: &Address, mode: SslMode) -> Result<ClientConfig, Box<dyn Error>> {
    let provider = Arc::new(crate::source::crypto_provider());
    let mut own_roots = Vec::new();
    let chain: Option<Arc<dyn ServerCertVerifier>> = match address.root_certificate.as_deref() {
        _ if mode < SslMode::VerifyCa => None,
        None | Some("system") => Some(Arc::new(rustls_platform_verifier::Verifier::new(
            Arc::clone(&provider),
        )?)),
        Some(path) => {
            let mut roots = RootCertStore::empty();
            let listed = certificates(path)?;
            own_roots.extend(listed.iter().filter_map(trust::parse));
            roots.add_parsable_certificates(listed);
            Some(
                WebPkiServerVerifier::builder_with_provider(roots.into(), Arc::clone(&provider))
                    .build()?,
            )
        }
    };
    let verifier = Verifier {
        chain,
        own_roots,
        checks_name: mode == SslMode::VerifyFull || address.root_certificate.is_none(),
        algorithms: provider.signature_verification_algorithms,
    };
    let versions = match address.needs_tls_1_3 {
        true => &[&rustls::version::TLS13],
        false => rustls::DEFAULT_VERSIONS,
    };
    let keys = provider.key_provider;
    let builder = ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(versions)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let Some(certificate) = &address.client_certificate else {
        return Ok(builder.with_no_client_auth());
    };
    let key = address
        .client_key
        .as_ref()
        .ok_or("`sslcert` needs an `sslkey`")?;
    let key = PrivateKeyDer::from_pem_file(key)
        .map_err(|error| format!("`sslkey` is not an unencrypted key in PEM format: {error}"))?;
    // Not `with_client_auth_cert`, which refuses a certificate of version 1.
    let identity = CertifiedKey::new(certificates(certificate)?, keys.load_private_key(key)?);
    Ok(builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))))
}

fn certificates(path: &str) -> Result<Vec<CertificateDer<'static>>, String> {
    CertificateDer::pem_file_iter(path)
        .and_then(Iterator::collect)
        .map_err(|error| format!("cannot read {path}: {error}"))
}

/// The hash that ties a login to the server's certificate: RFC 5929's `tls-server-end-point`.
pub(super) fn end_point_hash(certificate: &[u8]) -> Option<Vec<u8>> {
    let parsed = Certificate::from_der(certificate).ok()?;
    // RSA, then ECDSA. The RFC replaces MD5 and SHA-1 with SHA-256.
    let algorithm = match parsed.signature_algorithm().oid.to_string().as_str() {
        "1.2.840.113549.1.1.4" | "1.2.840.113549.1.1.5" | "1.2.840.113549.1.1.11" => {
            &digest::SHA256
        }
        "1.2.840.10045.4.1" | "1.2.840.10045.4.3.2" => &digest::SHA256,
        "1.2.840.113549.1.1.12" | "1.2.840.10045.4.3.3" => &digest::SHA384,
        "1.2.840.113549.1.1.13" | "1.2.840.10045.4.3.4" => &digest::SHA512,
        _ => return None,
    };
    Some(digest::digest(algorithm, certificate).as_ref().into())
}

#[derive(Debug)]
struct Verifier {
    /// `None` accepts any certificate, as `sslmode=require` does.
    chain: Option<Arc<dyn ServerCertVerifier>>,
    /// Those of `sslrootcert`. The system's authorities are held to the web's rules alone.
    own_roots: Vec<Certificate>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(chain) = &self.chain else {
            return Ok(ServerCertVerified::assertion());
        };
        let parsed = trust::parse(certificate).filter(|_| !self.own_roots.is_empty());
        let verdict = match &parsed {
            Some(parsed) if trust::is_homemade(parsed) || self.own_roots.contains(parsed) => {
                trust::verify_chain(
                    parsed,
                    intermediates,
                    &self.own_roots,
                    self.algorithms.all,
                    now,
                )?;
                Err(CertificateError::NotValidForName.into())
            }
            _ => chain.verify_server_cert(certificate, intermediates, name, ocsp, now),
        };
        match verdict {
            // The name is checked last, so the chain has passed.
            Err(rustls::Error::InvalidCertificate(
                CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. },
            )) if !self.checks_name
                || parsed
                    .as_ref()
                    .is_some_and(|parsed| trust::is_named(parsed, name)) =>
            {
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let Some(old) = trust::parse(certificate).filter(trust::is_version_1) else {
            return crypto::verify_tls12_signature(
                message,
                certificate,
                signature,
                &self.algorithms,
            );
        };
        let is_genuine = self.algorithms.mapping.iter().any(|(scheme, algorithms)| {
            *scheme == signature.scheme
                && trust::has_signed(&old, message, signature.signature(), algorithms)
        });
        match is_genuine {
            true => Ok(HandshakeSignatureValid::assertion()),
            false => Err(CertificateError::BadSignature.into()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let Some(old) = trust::parse(certificate).filter(trust::is_version_1) else {
            return crypto::verify_tls13_signature(
                message,
                certificate,
                signature,
                &self.algorithms,
            );
        };
        let key = old.tbs_certificate().subject_public_key_info().to_der();
        let key = key.map_err(|_| CertificateError::BadEncoding)?.into();
        crypto::verify_tls13_signature_with_raw_key(message, &key, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
