//! Checks the certificates that libpq accepts and the web's rules do not.
//!
//! The commands in PostgreSQL's manual make a certificate of version 1, or one that is its own
//! authority, and name the host only as the common name.

use std::time::Duration;

use rustls::CertificateError;
use rustls::pki_types::{CertificateDer, ServerName, SignatureVerificationAlgorithm, UnixTime};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, NameConstraints, SubjectAltName,
};
use x509_cert::{Certificate, Version};

pub(super) type Algorithms<'a> = &'a [&'static dyn SignatureVerificationAlgorithm];

const MAX_INTERMEDIATES: usize = 6;

pub(super) fn parse(certificate: &CertificateDer<'_>) -> Option<Certificate> {
    Certificate::from_der(certificate).ok()
}

pub(super) fn is_version_1(certificate: &Certificate) -> bool {
    certificate.tbs_certificate().version() == Version::V1
}

/// Whether the web's rules refuse it as a server's own, whoever signed it.
pub(super) fn is_homemade(certificate: &Certificate) -> bool {
    is_version_1(certificate) || constraints(certificate).is_some_and(|constraints| constraints.ca)
}

fn constraints(certificate: &Certificate) -> Option<BasicConstraints> {
    Some(certificate.tbs_certificate().get_extension().ok()??.1)
}

/// Follows signatures from a server's certificate up to one of the roots.
pub(super) fn verify_chain(
    certificate: &Certificate,
    intermediates: &[CertificateDer<'_>],
    roots: &[Certificate],
    algorithms: Algorithms<'_>,
    now: UnixTime,
) -> Result<(), CertificateError> {
    let intermediates: Vec<_> = intermediates
        .iter()
        .take(MAX_INTERMEDIATES)
        .filter_map(parse)
        .collect();
    let now = Duration::from_secs(now.as_secs());
    let mut current = certificate;
    for below in 0..=MAX_INTERMEDIATES + 1 {
        let validity = current.tbs_certificate().validity();
        if now < validity.not_before.to_unix_duration() {
            return Err(CertificateError::NotValidYet);
        } else if now > validity.not_after.to_unix_duration() {
            return Err(CertificateError::Expired);
        } else if !is_understood(current) {
            return Err(CertificateError::UnhandledCriticalExtension);
        } else if roots.contains(current) {
            return Ok(());
        }
        // A root of version 1 has no way to say that it is an authority.
        let roots = roots
            .iter()
            .filter(|root| may_sign(root, below) || is_old_root(root));
        let mut issuers = roots.chain(
            intermediates
                .iter()
                .filter(|issuer| may_sign(issuer, below)),
        );
        let issuer = issuers.find(|issuer| is_signed_by(current, issuer, algorithms));
        current = issuer.ok_or(CertificateError::UnknownIssuer)?;
    }
    Err(CertificateError::UnknownIssuer)
}

/// Whether it carries no restriction that is not checked here.
fn is_understood(certificate: &Certificate) -> bool {
    let signed = certificate.tbs_certificate();
    let is_for_servers = match signed.get_extension::<ExtendedKeyUsage>() {
        Ok(Some((_, usage))) => usage
            .0
            .iter()
            .any(|purpose| purpose.to_string() == "1.3.6.1.5.5.7.3.1"),
        other => other.is_ok(),
    };
    let known = [
        BasicConstraints::OID,
        KeyUsage::OID,
        ExtendedKeyUsage::OID,
        SubjectAltName::OID,
    ];
    let extensions = signed.extensions().map_or(&[][..], Vec::as_slice);
    is_for_servers
        && extensions.iter().all(|extension| {
            known.contains(&extension.extn_id)
                || !(extension.critical || extension.extn_id == NameConstraints::OID)
        })
}

fn is_old_root(certificate: &Certificate) -> bool {
    let signed = certificate.tbs_certificate();
    is_version_1(certificate) && signed.subject() == signed.issuer()
}

/// Whether it is an authority that may have this many others below it.
fn may_sign(issuer: &Certificate, below: usize) -> bool {
    let usage = issuer.tbs_certificate().get_extension::<KeyUsage>();
    usage.is_ok_and(|usage| usage.is_none_or(|(_, usage)| usage.key_cert_sign()))
        && constraints(issuer).is_some_and(|constraints| {
            constraints.ca
                && constraints
                    .path_len_constraint
                    .is_none_or(|most| below <= most.into())
        })
}

fn is_signed_by(
    certificate: &Certificate,
    issuer: &Certificate,
    algorithms: Algorithms<'_>,
) -> bool {
    let signed = certificate.tbs_certificate();
    let (Ok(message), Ok(used)) = (signed.to_der(), certificate.signature_algorithm().to_der())
    else {
        return false;
    };
    let mut algorithms = algorithms.to_vec();
    algorithms.retain(|algorithm| used.get(2..) == Some(&algorithm.signature_alg_id()));
    signed.issuer() == issuer.tbs_certificate().subject()
        && has_signed(
            issuer,
            &message,
            certificate.signature().raw_bytes(),
            &algorithms,
        )
}

/// Whether the certificate's key made this signature, by any of these algorithms.
pub(super) fn has_signed(
    signer: &Certificate,
    message: &[u8],
    signature: &[u8],
    algorithms: Algorithms<'_>,
) -> bool {
    let key = signer.tbs_certificate().subject_public_key_info();
    let kind = key.algorithm.to_der().unwrap_or_default();
    algorithms.iter().any(|algorithm| {
        // rustls leaves out the two bytes that open the sequence.
        kind.get(2..) == Some(&algorithm.public_key_alg_id())
            && algorithm
                .verify_signature(key.subject_public_key.raw_bytes(), message, signature)
                .is_ok()
    })
}

/// libpq's rule: the common name counts unless there is an alternative name of the host's kind.
pub(super) fn is_named(certificate: &Certificate, host: &ServerName<'_>) -> bool {
    let signed = certificate.tbs_certificate();
    let Ok(alternatives) = signed.get_extension::<SubjectAltName>() else {
        return false;
    };
    let alternatives = alternatives.map(|(_, names)| names.0).unwrap_or_default();
    let is_address = matches!(host, ServerName::IpAddress(_));
    let host = host.to_str();
    let matches = |name: &str| match name.strip_prefix("*.") {
        Some(domain) => host
            .split_once('.')
            .is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(domain)),
        None => name.eq_ignore_ascii_case(&host),
    };
    let mut has_own_kind = false;
    for alternative in &alternatives {
        match alternative {
            GeneralName::DnsName(name) if matches(name.as_str()) => return true,
            GeneralName::DnsName(_) => has_own_kind |= !is_address,
            GeneralName::IpAddress(_) => has_own_kind |= is_address,
            _ => {}
        }
    }
    if let Ok(address) = host.parse::<std::net::IpAddr>()
        && alternatives.contains(&address.into())
    {
        return true;
    }
    let common = signed.subject().common_name().ok().flatten();
    !has_own_kind && common.is_some_and(|name| matches(&name.value()))
}
