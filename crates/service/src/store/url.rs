//! Reads `--db`. No message repeats it, since it can hold a password.

use std::str::FromStr;

use percent_encoding::percent_decode_str;
use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgSslMode};

use super::database::{Database, Location};

/// The keys that sqlx honours. It would pass over any other, and so could connect without the TLS
/// that was asked for.
const KEYS: &str = "sslmode, sslrootcert, sslcert, sslkey, host, hostaddr, port, dbname, user, \
                    password, application_name, options";
const OTHER_SPELLINGS: &str =
    "ssl-mode, ssl-root-cert, ssl-ca, ssl-cert, ssl-key, statement-cache-capacity";
const SSL_MODES: &str = "disable, allow, prefer, require, verify-ca or verify-full";

impl FromStr for Database {
    type Err = String;

    fn from_str(text: &str) -> Result<Database, String> {
        let (scheme, rest) = text.split_once(':').unwrap_or(("", text));
        let path = match scheme.trim().to_ascii_lowercase().as_str() {
            "postgres" | "postgresql" => return postgres(text.trim()),
            "sqlite" => {
                let file = rest.trim_start_matches("//");
                let (file, flags) = file.split_once('?').unwrap_or((file, ""));
                if !matches!(flags, "" | "mode=rwc") {
                    return Err("a SQLite URL takes no options here".into());
                }
                percent_decode_str(file).decode_utf8_lossy().into_owned()
            }
            _ if rest.starts_with("//") => {
                return Err(format!("{scheme}: is not sqlite: or postgres:"));
            }
            _ if text.contains("://") || text.contains("password=") || text.contains("host=") => {
                return Err("write a file's path, or postgres://USER:PASSWORD@HOST/NAME".into());
            }
            _ => text.into(),
        };
        if matches!(path.as_str(), "" | ":memory:") {
            return Err("games need a file: name one, such as games.db".into());
        }
        Database::file(path.as_ref()).map_err(|error| error.to_string())
    }
}

fn postgres(text: &str) -> Result<Database, String> {
    let malformed = |error: &dyn std::fmt::Display| format!("it is no PostgreSQL URL: {error}");
    let url = ::url::Url::parse(text).map_err(|error| malformed(&error))?;
    if url.fragment().is_some() {
        return Err("what follows # in the URL would be ignored: write # as %23".into());
    }
    for (key, value) in url.query_pairs() {
        let is_known = [KEYS, OTHER_SPELLINGS].iter().any(|it| it.split(", ").any(|it| it == key));
        if !(is_known || key.starts_with("options[") && key.ends_with(']')) {
            // Anything but a word may be part of a password that was not percent-encoded.
            let is_word = key.chars().all(|it| it.is_ascii_alphabetic() || "-_".contains(it));
            let key = if is_word { &key } else { "?…" };
            return Err(format!("the URL's key {key} would be ignored. The keys are {KEYS}"));
        }
        if matches!(&*key, "sslmode" | "ssl-mode") && value.parse::<PgSslMode>().is_err() {
            return Err(format!("the URL's sslmode must be {SSL_MODES}"));
        }
    }
    if std::env::var("PGSSLMODE").is_ok_and(|it| !it.is_empty() && it.parse::<PgSslMode>().is_err())
    {
        return Err(format!("PGSSLMODE must be {SSL_MODES}"));
    }
    let options = PgConnectOptions::from_url(&url).map_err(|error| malformed(&error))?;
    // PgBouncer refuses this parameter, and no column here holds a float.
    let options = options.extra_float_digits(None).disable_statement_logging();
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    let name = format!("postgres://{}{port}{}", url.host_str().unwrap_or(""), url.path());
    Ok(Database { location: Location::Postgres(Box::new(options)), name })
}
