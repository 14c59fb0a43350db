//! `tianyuan health`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};
use tonic::{Code, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::Exit;

const PATIENCE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Health {
    /// The server's host and port
    #[arg(default_value = "127.0.0.1:50051")]
    address: String,
    /// One service, such as tianyuan.v1.GameService [default: the server as a whole]
    #[arg(long, value_name = "NAME")]
    service: Option<String>,
    /// Speak TLS, and trust this certificate
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    /// A client certificate, for mutual TLS
    #[arg(long, value_name = "FILE", requires_all = ["tls_ca", "tls_key"])]
    tls_cert: Option<PathBuf>,
    /// Its private key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

impl Health {
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<Exit> {
        let asked = tokio::time::timeout(PATIENCE, self.ask()).await.context("it did not answer");
        let status = asked.flatten().with_context(|| format!("cannot ask {}", self.address))?;
        ensure!(status == ServingStatus::Serving, "{} is not serving", self.address);
        println!("serving");
        Ok(Exit::Success)
    }

    async fn ask(&self) -> anyhow::Result<ServingStatus> {
        let read = |file: &PathBuf| {
            std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))
        };
        let address = self.address.rsplit("://").next().unwrap_or_default();
        let endpoint = match &self.tls_ca {
            None => Endpoint::from_shared(format!("http://{address}"))?,
            Some(authority) => {
                let mut tls =
                    ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(authority)?));
                if let (Some(chain), Some(key)) = (&self.tls_cert, &self.tls_key) {
                    tls = tls.identity(Identity::from_pem(read(chain)?, read(key)?));
                }
                Endpoint::from_shared(format!("https://{address}"))?.tls_config(tls)?
            }
        };
        let request = HealthCheckRequest { service: self.service.clone().unwrap_or_default() };
        let answer = HealthClient::new(endpoint.connect().await?).check(request).await;
        Ok(answer.map_err(|status| self.explain(&status))?.into_inner().status())
    }

    fn explain(&self, status: &Status) -> anyhow::Error {
        let said = status.message();
        match (status.code(), &self.tls_ca, &self.tls_cert) {
            (Code::NotFound, ..) => {
                anyhow!("it has no such service; a name is like tianyuan.v1.GameService")
            }
            (_, None, _) => anyhow!("{said}; if it serves TLS, give --tls-ca"),
            (_, _, None) => anyhow!("{said}; if it needs a client certificate, give --tls-cert"),
            _ => anyhow!("{said}"),
        }
    }
}
