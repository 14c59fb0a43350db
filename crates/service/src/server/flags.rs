//! The flags that both servers have.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use clap::value_parser;
use http::uri::Authority;
use http::{HeaderValue, Uri};
use tokio::net::TcpListener;

use super::access::{Access, Visitors};
use super::connection::{Tls, TlsFiles};
use super::keys::Keys;
use super::quota::{Quota, Usages};
use super::reload::{self, Watched};
use super::traces::Traces;
use super::workers::Workers;

/// What a server refuses, and how long it waits.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// The request limit, in bytes
    #[arg(long = "max-request-bytes", env = "TIANYUAN_MAX_REQUEST_BYTES", value_name = "N", default_value_t = 4 << 20, value_parser = positive())]
    pub(super) request_bytes: usize,
    /// The batch limit, in questions
    #[arg(long = "max-batch", env = "TIANYUAN_MAX_BATCH", value_name = "N", default_value_t = 10_000, value_parser = positive())]
    pub(super) batch_questions: usize,
    /// The buffer limit: the bytes of large requests and unsent answers, all together
    #[arg(long = "max-buffered-bytes", env = "TIANYUAN_MAX_BUFFERED_BYTES", value_name = "N", default_value_t = 128 << 20, value_parser = positive())]
    pub(super) buffered_bytes: usize,
    /// The connection limit
    #[arg(long = "max-connections", env = "TIANYUAN_MAX_CONNECTIONS", value_name = "N", default_value_t = 20_000, value_parser = value_parser!(u32).range(1..=1 << 24))]
    pub(super) connections: u32,
    /// The call limit, open streams included
    #[arg(long = "max-calls", env = "TIANYUAN_MAX_CALLS", value_name = "N", default_value_t = 50_000, value_parser = value_parser!(u32).range(1..))]
    pub(super) calls: u32,
    /// How long heavy work may wait for a core before it is refused [default: 0.5; 10 for an engine]
    #[arg(long = "max-wait-seconds", env = "TIANYUAN_MAX_WAIT_SECONDS", value_name = "S", value_parser = seconds)]
    pub(super) wait: Option<Duration>,
    /// How long a connection may have no call, or a stream no question
    #[arg(long = "idle-seconds", env = "TIANYUAN_IDLE_SECONDS", value_name = "S", default_value = "300", value_parser = some_seconds)]
    pub(super) idle: Duration,
    /// How long a handshake or a request may take to arrive, and an answer lie unread
    #[arg(long = "stall-seconds", env = "TIANYUAN_STALL_SECONDS", value_name = "S", default_value = "30", value_parser = some_seconds)]
    pub(super) stall: Duration,
    /// How long calls under way may take to finish after Ctrl-C or SIGTERM
    #[arg(long = "drain-seconds", env = "TIANYUAN_DRAIN_SECONDS", value_name = "S", default_value = "10", value_parser = seconds)]
    pub(super) drain: Duration,
}

/// Who may call a server, and what it tells of the calls.
#[derive(clap::Args)]
#[command(next_help_heading = "Access and traces")]
pub struct Flags {
    /// Serve TLS with this certificate chain, in PEM
    #[arg(long, env = "TIANYUAN_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its private key
    #[arg(long, env = "TIANYUAN_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Let in only callers with a certificate that one of these has signed
    #[arg(long, env = "TIANYUAN_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    tls_client_ca: Option<PathBuf>,
    /// Let in only calls with one of these keys, separated by commas. Prefer the variable or the file
    #[arg(long, env = "TIANYUAN_API_KEYS", value_name = "KEYS", hide_env_values = true)]
    api_keys: Option<String>,
    /// The same, one key a line. It is read again when it changes, as the files of TLS are
    #[arg(long, env = "TIANYUAN_API_KEYS_FILE", value_name = "FILE")]
    api_keys_file: Option<PathBuf>,
    /// What the page's visitors may do without one of those keys
    #[arg(long, env = "TIANYUAN_VISITORS", default_value = "links")]
    visitors: Visitors,
    /// A name that browsers and JSON clients reach this server by, such as `go.example.org`, or `*`
    #[arg(long, env = "TIANYUAN_ALLOW_HOST", value_name = "NAME", value_delimiter = ',', value_parser = host)]
    allow_host: Vec<String>,
    /// Another site whose pages may call, such as `https://example.org`, or `*`
    #[arg(long, env = "TIANYUAN_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    allow_origin: Vec<HeaderValue>,
    /// Take a caller's address from the last X-Forwarded-For, which your proxy must add to every request
    #[arg(long, env = "TIANYUAN_BEHIND_PROXY", value_parser = BoolishValueParser::new())]
    behind_proxy: bool,
    /// Send traces to this OpenTelemetry collector over gRPC, such as http://127.0.0.1:4317
    #[arg(long, env = "TIANYUAN_OTLP", value_name = "URL", value_parser = plain_url)]
    otlp: Option<Uri>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten, next_help_heading = "Limits")]
    quota: Quota,
}

/// A server's port, and how it is to be run.
pub struct Config {
    pub(super) listener: TcpListener,
    pub(super) limits: Limits,
    pub(super) tls: Option<Tls>,
    pub(super) access: Access,
    pub(super) allowed_origins: Vec<HeaderValue>,
    pub(super) traces: Option<Traces>,
    pub(super) workers: Workers,
}

impl Flags {
    /// Reads the files that the flags name, and then listens. Heavy work waits for a core for `usual_wait`,
    /// unless a flag says otherwise. The metrics must have been started.
    pub async fn listen(
        &self,
        address: SocketAddr,
        service: &'static str,
        usual_wait: Duration,
    ) -> anyhow::Result<Config> {
        let Limits { request_bytes, buffered_bytes, .. } = self.limits;
        ensure!(
            request_bytes < buffered_bytes,
            "--max-request-bytes must be below --max-buffered-bytes"
        );
        let mut watched = Vec::new();
        let (tls, keys) = (self.read_tls(&mut watched)?, self.read_keys(&mut watched)?);
        let traces = self.otlp.as_ref().map(|url| Traces::start(url, service)).transpose()?;

        raise_file_limit();
        let listener = TcpListener::bind(address)
            .await
            .with_context(|| format!("cannot listen on {address}"))?;
        if !address.ip().to_canonical().is_loopback() {
            if keys.is_none() && self.tls_client_ca.is_none() {
                tracing::warn!(%address, "open to the network without a key: see --api-keys-file");
            } else if tls.is_none() {
                tracing::warn!(%address, "keys cross the network unencrypted: see --tls-cert");
            }
        }
        let access = Access {
            keys,
            visitors: self.visitors,
            hosts: self.allow_host.clone(),
            has_tls: tls.is_some(),
            needs_certificate: self.tls_client_ca.is_some(),
            is_behind_proxy: self.behind_proxy,
            quota: self.quota,
            usages: Usages::default(),
        };
        access.describe_metrics();
        reload::keep_up_with(watched)?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Config {
            listener,
            limits: self.limits,
            tls,
            access,
            allowed_origins: self.allow_origin.clone(),
            traces,
            workers: Workers::new(cores, self.limits.wait.unwrap_or(usual_wait)),
        })
    }

    fn read_tls(&self, watched: &mut Vec<Watched>) -> anyhow::Result<Option<Tls>> {
        let Some((chain, key)) = self.tls_cert.clone().zip(self.tls_key.clone()) else {
            return Ok(None);
        };
        let paths = Vec::from_iter([&chain, &key].into_iter().chain(&self.tls_client_ca).cloned());
        let (contents, files) = (
            reload::contents(&paths),
            TlsFiles { chain, key, client_ca: self.tls_client_ca.clone() },
        );
        let tls = Tls::read(&files)?;
        let same = tls.clone();
        watched.push(Watched::new("the TLS certificates", (paths, contents), move || {
            same.read_again(&files)
        }));
        Ok(Some(tls))
    }

    fn read_keys(&self, watched: &mut Vec<Watched>) -> anyhow::Result<Option<Keys>> {
        let (given, paths) = (self.api_keys.clone(), Vec::from_iter(self.api_keys_file.clone()));
        if given.is_none() && paths.is_empty() {
            return Ok(None);
        }
        let (keys, contents) = (Keys::default(), reload::contents(&paths));
        let (same, file) = (keys.clone(), self.api_keys_file.clone());
        let read = move || {
            let in_file = file.as_deref().map(read_text).transpose()?;
            same.set(&Vec::from_iter(given.clone().into_iter().chain(in_file)).join("\n"))
        };
        // At the start an empty secret is a mistake. Later it may be how the last key is withdrawn.
        ensure!(read()? > 0, "API keys were asked for, but none is given");
        let read_again = move || {
            if read()? == 0 {
                tracing::warn!("no API key is left, so every call that needs one is refused");
            }
            Ok(())
        };
        watched.extend(
            (!paths.is_empty())
                .then(|| Watched::new("the API keys", (paths, contents), read_again)),
        );
        Ok(Some(keys))
    }
}

impl Config {
    /// Where it listens.
    pub fn address(&self) -> std::io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// `http` or `https`.
    pub fn scheme(&self) -> &'static str {
        if self.tls.is_some() { "https" } else { "http" }
    }
}

/// The usual soft limit of 1,024 files would be the real connection limit.
fn raise_file_limit() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let maximum = getrlimit(Resource::Nofile).maximum;
        let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
    }
}

/// A small file as editors save it: UTF-8, or UTF-16 with a byte-order mark.
pub(super) fn read_text(file: &Path) -> anyhow::Result<String> {
    let bytes = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(encoding_rs::UTF_8
        .decode(&bytes)
        .0
        .lines()
        .map(|line| format!("{}\n", line.trim()))
        .collect())
}

fn positive() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..)
}

fn seconds(text: &str) -> anyhow::Result<Duration> {
    let time = Duration::try_from_secs_f64(text.parse()?)?;
    ensure!(time.as_secs() <= 366 * 86_400, "it must be at most a year");
    Ok(time)
}

/// Reads at least a tenth of a second.
pub fn some_seconds(text: &str) -> anyhow::Result<Duration> {
    Some(seconds(text)?).filter(|time| time.as_millis() >= 100).context("it must be at least 0.1")
}

/// Reads `http://HOST:PORT`, or `HOST:PORT`.
pub fn plain_url(text: &str) -> anyhow::Result<Uri> {
    let url: Uri =
        if text.contains("://") { text.parse() } else { format!("http://{text}").parse() }?;
    ensure!(url.scheme_str() == Some("http"), "only http:// is spoken to it");
    Ok(url)
}

/// Takes a URL or a name with a port too, as people copy them.
fn host(text: &str) -> anyhow::Result<String> {
    let name = text.trim().rsplit("://").next().unwrap_or_default().trim_end_matches('/');
    ensure!(name == "*" || !name.contains('*'), "name each host, or give `*` alone");
    let authority: Authority = name.parse().context("write a name, such as go.example.org")?;
    Ok(authority.host().trim_end_matches('.').to_ascii_lowercase())
}

fn origin(text: &str) -> anyhow::Result<HeaderValue> {
    let text = text.trim().trim_end_matches('/');
    ensure!(
        text == "*" || text.contains("://"),
        "write it with its scheme, such as https://{text}"
    );
    Ok(text.to_ascii_lowercase().parse()?)
}
