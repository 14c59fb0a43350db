//! Who a request is from, and which calls are open to them.

use std::net::IpAddr;

use http::header::{CONTENT_TYPE, FORWARDED, HOST, ORIGIN};
use http::uri::Authority;
use http::{Request, Version};

use super::connection::Peer;
use super::keys::Keys;
use super::status::CallError;

/// What the page's visitors may do without a key, on a server that has keys.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Visitors {
    /// Nothing
    None,
    /// Play, watch and review the games whose links they hold
    Links,
    /// Also start games, play the net and open files
    All,
}

pub(super) struct Access {
    pub keys: Option<Keys>,
    pub visitors: Visitors,
    /// In lower case, or `*`.
    pub hosts: Vec<String>,
    pub has_tls: bool,
    pub needs_certificate: bool,
}

/// It is put on each request before JSON or gRPC-Web is turned into gRPC.
#[derive(Clone, Copy)]
pub(super) struct Caller {
    pub is_operator: bool,
    /// Nothing for a caller who has a key, or needs none.
    visitor: Option<Visitors>,
    /// Whether a visitor has shown the id of a game.
    pub holds_link: bool,
}

impl Access {
    pub fn identify<B>(&self, request: &Request<B>) -> Result<Caller, CallError> {
        let (headers, host) = (request.headers(), host_of(request));
        let kind = headers.get(CONTENT_TYPE).map(|it| it.as_bytes().to_ascii_lowercase());
        let is = |name: &str| kind.as_ref().is_some_and(|kind| kind.starts_with(name.as_bytes()));
        // A browser speaks HTTP/2 only over TLS, and then names its page's origin.
        let is_program = request.version() == Version::HTTP_2
            && is("application/grpc")
            && !is("application/grpc-web")
            && !headers.contains_key(ORIGIN);
        let has_key = self.keys.as_ref().is_some_and(|keys| keys.is_among(headers));
        // A page whose name is rebound to this server has neither a key nor a fitting certificate.
        if !(is_program || has_key || self.has_tls || self.answers_to(&host)) {
            return Err(CallError::UnknownHost);
        }
        let is_relayed = headers.contains_key(FORWARDED) || headers.contains_key("x-forwarded-for");
        let is_local = request.extensions().get::<Peer>().is_some_and(|peer| peer.is_loopback)
            && (host == "localhost" || host.parse::<IpAddr>().is_ok())
            && !is_relayed;
        let is_trusted = self.keys.is_none() && is_program && (is_local || self.needs_certificate);
        // The page speaks JSON, and a program that has forgotten its key should hear so at once.
        let visitor = if is("application/json") { self.visitors } else { Visitors::None };
        let visitor = (self.keys.is_some() && !has_key).then_some(visitor);
        Ok(Caller { is_operator: has_key || is_trusted, visitor, holds_link: false })
    }

    /// Nobody can point an address, or a name outside the public DNS, at another's server.
    fn answers_to(&self, host: &str) -> bool {
        let is_private = !host.contains('.') || host.ends_with(".localhost");
        let is_named = |name: &String| name == "*" || name == host.trim_end_matches('.');
        is_private || host.parse::<IpAddr>().is_ok() || self.hosts.iter().any(is_named)
    }
}

/// In lower case, without its port or brackets.
fn host_of<B>(request: &Request<B>) -> String {
    let header = request.headers().get(HOST).map(|host| String::from_utf8_lossy(host.as_bytes()));
    let given = request.uri().authority().map(Authority::as_str).or(header.as_deref());
    let given = given.unwrap_or_default();
    let authority = given.parse::<Authority>();
    let host = authority.as_ref().map_or(given, Authority::host);
    host.trim_matches(['[', ']']).to_ascii_lowercase()
}

impl Caller {
    /// Whether holding a link would open more calls.
    pub fn gains_by_link(&self) -> bool {
        self.visitor == Some(Visitors::Links)
    }

    pub fn check(&self, path: &str) -> Result<(), CallError> {
        let call = path.strip_prefix("/tianyuan.v1.").and_then(|call| call.split_once('/'));
        let is_open = match (self.visitor, call.unwrap_or_default()) {
            (None, ("GameService", "ListGames")) if !self.is_operator => {
                return Err(CallError::NotOperator);
            }
            (None, _) => true,
            (Some(Visitors::None), _) | (_, ("GameService", "ListGames")) => false,
            (Some(visitors), ("GameService", "CreateGame") | ("EngineService", _))
            | (Some(visitors), ("RulesService", "ListRuleSets")) => visitors == Visitors::All,
            // Every other one names its game.
            (_, ("GameService", _)) => true,
            (Some(visitors), ("RulesService", "CheckGame" | "Score")) => {
                visitors == Visitors::All || self.holds_link
            }
            _ => false,
        };
        if is_open { Ok(()) } else { Err(CallError::NoKey) }
    }
}
