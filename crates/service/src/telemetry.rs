//! What every long-running Tianyuan process has: logs, a `/metrics` endpoint, and a way to stop.

use std::io::{self, IsTerminal};
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};

use metrics_exporter_prometheus::PrometheusBuilder;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// From 50 µs, a legality check, to 10 s, a large batch of counts.
const SECONDS: [f64; 12] =
    [0.00005, 0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0];

/// The metrics endpoint could not be started.
#[derive(Debug, thiserror::Error)]
#[error("cannot serve metrics on {address}: {cause}")]
pub struct MetricsError {
    address: SocketAddr,
    cause: String,
}

/// Reads an address to listen on, such as `127.0.0.1:9464` or `localhost:9464`.
pub fn resolve(address: &str) -> io::Result<SocketAddr> {
    let explained = |error: io::Error| io::Error::other(format!("{error}: write HOST:PORT"));
    let found = address.to_socket_addrs().map_err(explained)?.min_by_key(SocketAddr::is_ipv6);
    found.ok_or_else(|| io::Error::other("the host has no address"))
}

/// Sends logs to standard error, as text or as one JSON object a line. `RUST_LOG` sets the level.
pub fn start_logs(json: bool) {
    let asked = std::env::var("RUST_LOG").ok().filter(|asked| !asked.trim().is_empty());
    let asked = asked.map(|asked| asked.parse::<Targets>());
    let usual = || Targets::new().with_default(LevelFilter::INFO);
    let filter = asked.iter().flatten().next().cloned().unwrap_or_else(usual);
    // At their finer levels these print headers, connection settings and signed requests.
    let filter = filter.with_targets([
        ("h2", LevelFilter::WARN),
        ("hyper", LevelFilter::WARN),
        ("rustls", LevelFilter::ERROR),
        ("reqwest", LevelFilter::WARN),
        ("object_store", LevelFilter::WARN),
        ("sqlx_postgres::options", LevelFilter::OFF),
    ]);
    let filtered = tracing_subscriber::registry().with(filter);
    let logs = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false);
    // A program that has set up its own logging keeps it.
    let _ = match json {
        true => filtered.with(logs.json().flatten_event(true)).try_init(),
        false => filtered.with(logs.with_ansi(io::stderr().is_terminal())).try_init(),
    };
    if let Some(Err(error)) = asked {
        tracing::warn!("RUST_LOG is ignored: {error}");
    }
}

/// Serves this process's metrics to Prometheus, and returns the address. Port 0 picks a free one.
pub fn start_metrics(address: SocketAddr) -> Result<SocketAddr, MetricsError> {
    let error = |cause: &dyn ToString| MetricsError { address, cause: cause.to_string() };
    // The exporter binds for itself and does not say where, so a port is found for it first.
    let bound =
        TcpListener::bind(address).and_then(|probe| probe.local_addr()).map_err(|e| error(&e))?;
    let builder = PrometheusBuilder::new().with_http_listener(bound).set_buckets(&SECONDS);
    builder.and_then(PrometheusBuilder::install).map_err(|e| error(&e))?;

    metrics::describe_gauge!("tianyuan_build_info", "Always 1, with the version as a label.");
    metrics::gauge!("tianyuan_build_info", "version" => env!("CARGO_PKG_VERSION")).set(1);
    #[cfg(target_os = "linux")]
    std::thread::spawn(report_process);
    Ok(bound)
}

/// Keeps up the series that every Prometheus client has of its process.
#[cfg(target_os = "linux")]
fn report_process() {
    metrics::describe_counter!("process_cpu_seconds_total", "CPU time, in whole seconds.");
    loop {
        let now = metrics_process::collector::collect();
        let cpu = now.cpu_seconds_total.unwrap_or_default();
        metrics::counter!("process_cpu_seconds_total").absolute(cpu as u64);
        for (name, help, value) in [
            ("process_resident_memory_bytes", "Memory in use.", now.resident_memory_bytes),
            ("process_virtual_memory_bytes", "Memory that is mapped.", now.virtual_memory_bytes),
            ("process_open_fds", "Open files and sockets.", now.open_fds),
            ("process_max_fds", "The most that may be open.", now.max_fds),
            ("process_start_time_seconds", "When the process started.", now.start_time_seconds),
            ("process_threads", "Its threads.", now.threads),
        ] {
            metrics::describe_gauge!(name, help);
            value.inspect(|&value| metrics::gauge!(name).set(value as f64));
        }
        std::thread::sleep(std::time::Duration::from_secs(5));
    }
}

/// Starts listening for Ctrl-C and SIGTERM at once; the future ends at the first. It must be called
/// inside a Tokio runtime.
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        Ok(async move {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        })
    }
    #[cfg(not(unix))]
    {
        let mut interrupt = tokio::signal::windows::ctrl_c()?;
        Ok(async move {
            interrupt.recv().await;
        })
    }
}
