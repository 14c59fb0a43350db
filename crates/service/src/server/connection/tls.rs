//! TLS, and mutual TLS.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use tokio::net::TcpStream;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig, crypto};
use tokio_rustls::{Accept, TlsAcceptor};

use crate::server::flags::read_text;

#[derive(Clone)]
pub(in crate::server) struct Tls(TlsAcceptor);

impl Tls {
    /// With `client_ca`, a caller needs a certificate that one of those has signed.
    pub fn read(chain: &Path, key: &Path, client_ca: Option<&Path>) -> anyhow::Result<Tls> {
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
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(verifier)
            .with_single_cert(certificates(chain)?, private)
            .with_context(|| format!("{} does not go with {}", key.display(), chain.display()))?;
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Ok(Tls(Arc::new(config).into()))
    }

    pub fn accept(&self, stream: TcpStream) -> Accept<TcpStream> {
        self.0.accept(stream)
    }
}

fn certificates(file: &Path) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let text = read_text(file)?;
    let found: Vec<_> = CertificateDer::pem_slice_iter(text.as_bytes())
        .collect::<Result<_, _>>()
        .unwrap_or_default();
    ensure!(!found.is_empty(), "{} holds no certificate in PEM", file.display());
    Ok(found)
}
