//! A link to a next page, on its way through a cursor and back into a request.
//!
//! A link replaces the request's path and filters, and may hold a key. So the cursor carries it
//! encrypted, and a caller can neither read it nor make one up.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use plaintool::{Error, Result};
use plaintool_http::Url;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::hmac;
use url::Position::BeforePath;

use super::reply::unexpected;
use super::request::Request;

/// The keys for the links of one list.
pub(super) struct Seal {
    cipher: LessSafeKey,
    nonces: hmac::Key,
}

impl Seal {
    /// The keys come from the list's first request, with its address and credentials, so every
    /// process that has the same config opens the same cursors.
    pub fn new(first: &Request) -> Self {
        let mut material = first.address().as_str().as_bytes().to_vec();
        for (name, value) in &first.values.headers {
            material.extend([b"\n", name.as_str().as_bytes(), b":", value.as_bytes()].concat());
        }
        let root = hmac::Key::new(hmac::HMAC_SHA256, &material);
        let cipher = UnboundKey::new(&CHACHA20_POLY1305, hmac::sign(&root, b"cipher").as_ref());
        Self {
            cipher: LessSafeKey::new(cipher.expect("a SHA-256 digest is as long as a key")),
            nonces: hmac::Key::new(hmac::HMAC_SHA256, hmac::sign(&root, b"nonces").as_ref()),
        }
    }

    /// One link always gives the same text, so a page that links to itself is noticed.
    pub fn close(&self, target: &str) -> String {
        let digest = hmac::sign(&self.nonces, target.as_bytes());
        let nonce: [u8; NONCE_LEN] = *digest
            .as_ref()
            .first_chunk()
            .expect("a digest is longer than a nonce");
        let mut sealed = target.as_bytes().to_vec();
        self.cipher
            .seal_in_place_append_tag(
                Nonce::assume_unique_for_key(nonce),
                Aad::empty(),
                &mut sealed,
            )
            .expect("a link is far below the cipher's limit");
        BASE64_URL_SAFE_NO_PAD.encode([&nonce[..], &sealed].concat())
    }

    pub fn open(&self, text: &str) -> Result<String> {
        let open = || {
            let mut bytes = BASE64_URL_SAFE_NO_PAD.decode(text).ok()?;
            let (nonce, sealed) = bytes.split_first_chunk_mut()?;
            let target = self.cipher.open_in_place(
                Nonce::assume_unique_for_key(*nonce),
                Aad::empty(),
                sealed,
            );
            String::from_utf8(target.ok()?.to_vec()).ok()
        };
        open().ok_or_else(|| {
            Error::invalid_input(
                "`cursor` is no longer valid. Leave it out to start at the first page.",
            )
            .code("INVALID_CURSOR")
        })
    }
}

/// The path and query to ask the API for, given a link in the page at `page`.
pub(super) fn target(link: &str, page: &Url) -> Result<String> {
    let mut url = page.join(link).map_err(|error| {
        unexpected(format!(
            "The API's link to its next page is not a URL: {error}."
        ))
    })?;
    url.set_fragment(None);
    if url.origin() != page.origin() {
        // An API behind a gateway links to the same list under its own, inner address.
        let last = |url: &Url| {
            url.path()
                .trim_end_matches('/')
                .rsplit('/')
                .next()
                .map(str::to_owned)
        };
        if last(&url) != last(page) || url.query().is_none() {
            return Err(unexpected(format!(
                "The API's next page is at another origin, {}. It was not fetched, so that credentials stay with the API.",
                url.origin().ascii_serialization()
            )));
        }
        url.set_path(page.path());
    }
    Ok(url[BeforePath..].to_owned())
}
