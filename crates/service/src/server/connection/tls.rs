//! TLS, and mutual TLS.

use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};
use std::time::Duration;

use anyhow::{Context, ensure};
use tokio::net::TcpStream;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig, crypto};
use tokio_rustls::{Accept, TlsAcceptor};
use x509_cert::Certificate;
use x509_cert::der::Decode;

use crate::server::flags::read_text;

const POISONED: &str = "a swap does not panic";

pub(in crate::server) struct TlsFiles {
    pub chain: PathBuf,
    pub key: PathBuf,
    /// A caller needs a certificate that one of these has signed.
    pub client_ca: Option<PathBuf>,
}

/// Its clones share what was last read.
#[derive(Clone)]
pub(in crate::server) struct Tls {
    acceptor: Arc<RwLock<TlsAcceptor>>,
}

impl Tls {
    pub fn read(files: &TlsFiles) -> anyhow::Result<Tls> {
        Ok(Tls { acceptor: Arc::new(RwLock::new(files.acceptor()?)) })
    }

    /// For new connections. Those that are open go on as they are.
    pub fn read_again(&self, files: &TlsFiles) -> anyhow::Result<()> {
        *self.acceptor.write().expect(POISONED) = files.acceptor()?;
        Ok(())
    }

    pub fn accept(&self, stream: TcpStream) -> Accept<TcpStream> {
        self.acceptor.read().expect(POISONED).accept(stream)
    }
}

impl TlsFiles {
    fn acceptor(&self) -> anyhow::Result<TlsAcceptor> {
        let TlsFiles { chain, key, client_ca } = self;
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds")]
        let provider = Arc::new(crypto::ring::default_provider());
        let verifier = match client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(file) => {
                let mut roots = RootCertStore::empty();
                certificates(file)?.into_iter().try_for_each(|root| roots.add(root))?;
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
                    .build()?
            }
        };
        // The parser's own error can quote a line of the key.
        let private = PrivateKeyDer::from_pem_slice(read_text(key)?.as_bytes()).ok();
        let private = private.with_context(|| {
            format!("{} holds no unencrypted private key in PEM", key.display())
        })?;
        let certificates = certificates(chain)?;
        let expiry = certificates.iter().filter_map(expiry).min();
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(verifier)
            .with_single_cert(certificates, private)
            .with_context(|| format!("{} does not go with {}", key.display(), chain.display()))?;
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        const EXPIRY: &str = "tianyuan_server_certificate_expiry_timestamp_seconds";
        metrics::describe_gauge!(
            EXPIRY,
            "When the first certificate of the server's chain expires."
        );
        expiry.inspect(|&expiry| metrics::gauge!(EXPIRY).set(expiry));
        Ok(Arc::new(config).into())
    }
}

/// Since 1970.
fn expiry(certificate: &CertificateDer<'_>) -> Option<Duration> {
    let certificate = Certificate::from_der(certificate).ok()?;
    Some(certificate.tbs_certificate().validity().not_after.to_unix_duration())
}

fn certificates(file: &Path) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let text = read_text(file)?;
    let found: Vec<_> = CertificateDer::pem_slice_iter(text.as_bytes())
        .collect::<Result<_, _>>()
        .unwrap_or_default();
    ensure!(!found.is_empty(), "{} holds no certificate in PEM", file.display());
    Ok(found)
}
