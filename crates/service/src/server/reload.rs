//! Reads the keys and the certificates again when their files change. It compares their contents, so
//! it also sees a link that is pointed elsewhere, as Kubernetes and certbot do it.

use std::path::PathBuf;
use std::time::Duration;

const LOOK_EVERY: Duration = Duration::from_millis(500);
const IS_OK: &str = "tianyuan_server_reload_ok";

type Contents = Vec<Option<Vec<u8>>>;

/// Some files that are read together.
pub(super) struct Watched {
    what: &'static str,
    files: Vec<PathBuf>,
    read: Box<dyn Fn() -> anyhow::Result<()> + Send>,
    /// As they were when they were last read, and when they were last looked at.
    tried: Contents,
    seen: Contents,
    is_ok: bool,
}

/// Nothing for a pipe, which can be read only once.
pub(super) fn contents(files: &[PathBuf]) -> Contents {
    files.iter().map(|file| file.is_file().then(|| std::fs::read(file).ok()).flatten()).collect()
}

impl Watched {
    /// The files had these `contents` just before they were first read.
    pub fn new(
        what: &'static str,
        (files, contents): (Vec<PathBuf>, Contents),
        read: impl Fn() -> anyhow::Result<()> + Send + 'static,
    ) -> Watched {
        Watched {
            what,
            files,
            read: Box::new(read),
            tried: contents.clone(),
            seen: contents,
            is_ok: true,
        }
    }

    /// Files that are still being written are left until they have stayed the same for a while.
    fn look(&mut self) {
        let before = std::mem::replace(&mut self.seen, contents(&self.files));
        if self.seen == before && self.seen != self.tried {
            let read = (self.read)();
            (self.tried, self.is_ok) = (before, read.is_ok());
            match read {
                Ok(()) => tracing::info!("reloaded {}", self.what),
                Err(error) => tracing::warn!("keeping {} as before: {error:#}", self.what),
            }
        }
    }
}

pub(super) fn keep_up_with(mut watched: Vec<Watched>) -> std::io::Result<()> {
    if watched.is_empty() {
        return Ok(());
    }
    // Scripts that renew a certificate send it, and it would end the process.
    #[cfg(unix)]
    drop(tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup())?);
    metrics::describe_gauge!(IS_OK, "0 while the files of the keys or of TLS cannot be used.");
    std::thread::spawn(move || {
        loop {
            metrics::gauge!(IS_OK).set(u8::from(watched.iter().all(|it| it.is_ok)));
            std::thread::sleep(LOOK_EVERY);
            watched.iter_mut().for_each(Watched::look);
        }
    });
    Ok(())
}
