//! The files of a SQLite database: the database itself, and its write-ahead log.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::connection::Value;
use super::{Connection, Database, StoreError};

const LOG: &str = "-wal";
const LOG_INDEX: &str = "-shm";

pub(super) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// A name beside a file for something that is kept only so that nothing is lost.
fn spare_name(path: &Path, why: &str) -> PathBuf {
    let millis = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    beside(path, &format!(".{why}-{millis}"))
}

fn unless_missing(done: io::Result<()>) -> io::Result<()> {
    done.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Gives the log the name that it would have beside the database `to`.
fn move_log(from: &Path, to: &Path) -> io::Result<()> {
    unless_missing(fs::rename(beside(from, LOG), beside(to, LOG)))?;
    unless_missing(fs::remove_file(beside(from, LOG_INDEX)))
}

/// A backup that is copied into place after a crash meets the old database's log, which SQLite would
/// replay over it. A backup's header says that it has never had a log, so the two can be told apart.
///
/// Closing a file drops this process's locks on it, so no connection may be open.
pub(super) fn set_foreign_log_aside(path: &Path) -> io::Result<()> {
    const READ_VERSION: usize = 19;
    let Ok(mut file) = File::open(path) else { return Ok(()) };
    // Two replicas may start at once.
    file.lock()?;
    let (has_log, mut header) =
        (beside(path, LOG).metadata().is_ok_and(|it| it.len() > 0), [0; 20]);
    if has_log && file.read_exact(&mut header).is_ok() && header[READ_VERSION] == 1 {
        let aside = spare_name(path, "replaced");
        move_log(path, &aside)?;
        let moved_to = beside(&aside, LOG);
        tracing::warn!(moved_to = %moved_to.display(), "the log beside the database was another's");
    }
    Ok(())
}

/// Puts a whole database in the place of one that no process has open. Returns where that one now is.
pub(super) fn replace(path: &Path, new: &Path) -> io::Result<Option<PathBuf>> {
    let aside = spare_name(path, "replaced");
    let old = match File::options().read(true).write(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        old => Some(old?),
    };
    if let Some(old) = &old {
        // It conflicts with the lock that SQLite holds for as long as a connection is open.
        #[cfg(unix)]
        rustix::fs::fcntl_lock(old, rustix::fs::FlockOperation::NonBlockingLockExclusive)
            .map_err(|_| io::Error::other("it is in use: stop every server first"))?;
        fs::set_permissions(new, old.metadata()?.permissions())?;
        fs::hard_link(path, &aside)?;
    }
    // A crash between these two leaves a foreign log, which the next start sets aside.
    fs::rename(new, path)?;
    move_log(path, &aside)?;
    sync_folder(path)?;
    Ok(old.map(|_| aside))
}

pub(super) fn sync_folder(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())
}

/// What tells a file from another that has taken its name.
fn identity(path: &Path) -> Option<(u64, u64)> {
    #[cfg(unix)]
    use std::os::unix::fs::MetadataExt;
    #[cfg(unix)]
    return path.metadata().ok().map(|it| (it.dev(), it.ino()));
    // Elsewhere a file that is open cannot be deleted.
    #[cfg(not(unix))]
    return path.exists().then_some((0, 0));
}

/// The files that a server writes to. SQLite goes on writing to one that has been deleted.
#[derive(Default)]
pub(crate) struct OpenFiles {
    /// The database, and then its log.
    seen: Vec<(PathBuf, Option<(u64, u64)>)>,
    loss: Option<StoreError>,
}

impl OpenFiles {
    pub async fn connect(&mut self, database: &Database) -> Result<Connection, StoreError> {
        let Some(path) = database.path() else { return database.connect().await };
        if self.seen.is_empty() {
            set_foreign_log_aside(path)?;
        }
        let connection = database.connect().await?;
        let path = path.canonicalize()?;
        self.seen =
            ["", LOG].map(|it| beside(&path, it)).map(|it| (it.clone(), identity(&it))).into();
        Ok(connection)
    }

    /// Fails for good once a file is gone, having saved what the connection can still read.
    pub async fn check(&mut self, connection: Option<&mut Connection>) -> Result<(), StoreError> {
        // The log comes and goes while there is no connection.
        let mut watched = self.seen.iter().take(if connection.is_some() { 2 } else { 1 });
        if self.loss.is_none()
            && let Some((gone, _)) = watched.find(|(path, seen)| identity(path) != *seen)
        {
            let rescue = spare_name(&self.seen[0].0, "rescued").display().to_string();
            let saved = match connection {
                Some(it) => it.execute("VACUUM INTO $1", &[Value::Text(&rescue)]).await,
                None => Err(StoreError::Database("it was not open".into())),
            };
            let advice = match saved {
                Ok(()) => format!("its games are saved in {rescue}, for `tianyuan restore`"),
                Err(error) => format!("its games could not be saved ({error}): restore a backup"),
            };
            let gone = gone.display();
            let cause = format!("{gone} was deleted or replaced while in use; {advice}");
            self.loss = Some(StoreError::Gone(cause));
        }
        self.loss.clone().map_or(Ok(()), Err)
    }
}
