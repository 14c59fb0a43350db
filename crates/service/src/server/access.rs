//! Who a request is from, and which calls are open to them.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use http::header::{CONTENT_TYPE, FORWARDED, HOST, ORIGIN};
use http::uri::Authority;
use http::{Method, Request, Version};
use metrics::{counter, describe_counter};

use super::connection::{Peer, Share};
use super::keys::{KeyHash, Keys, Shown};
use super::quota::{Exceeded, Identity, Quota, Usages};
use super::status::CallError;

pub(super) const HEALTH_CHECK: &str = "/grpc.health.v1.Health/Check";
const REFUSED_KEYS: &str = "tianyuan_server_refused_keys_total";
const LIMITED_CALLS: &str = "tianyuan_server_limited_calls_total";
const FORWARDED_FOR: &str = "x-forwarded-for";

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
    pub is_behind_proxy: bool,
    pub quota: Quota,
    pub usages: Usages,
}

/// It is put on each request before JSON or gRPC-Web is turned into gRPC.
#[derive(Clone, Copy)]
pub(super) struct Caller {
    pub is_operator: bool,
    /// Nothing for a caller who has a key, or needs none.
    visitor: Option<Visitors>,
    /// Whether a visitor has shown the id of a game.
    pub holds_link: bool,
    pub key: Option<KeyHash>,
    exceeded: Option<Exceeded>,
}

impl Access {
    pub fn describe_metrics(&self) {
        describe_counter!(LIMITED_CALLS, "Calls refused by a limit for one caller.");
        counter!(LIMITED_CALLS).increment(0);
        if self.keys.is_some() {
            describe_counter!(REFUSED_KEYS, "Requests with a key that is not one of the server's.");
            counter!(REFUSED_KEYS).increment(0);
        }
    }

    pub fn identify<B>(&self, request: &Request<B>) -> Result<Caller, CallError> {
        let (headers, host) = (request.headers(), host_of(request));
        let kind = headers.get(CONTENT_TYPE).map(|it| it.as_bytes().to_ascii_lowercase());
        let is = |name: &str| kind.as_ref().is_some_and(|kind| kind.starts_with(name.as_bytes()));
        // A browser speaks HTTP/2 only over TLS, and then names its page's origin.
        let is_program = request.version() == Version::HTTP_2
            && is("application/grpc")
            && !is("application/grpc-web")
            && !headers.contains_key(ORIGIN);
        let key = match self.keys.as_ref().map(|keys| keys.find(headers)) {
            Some(Shown::Key(hash, quota)) => Some((hash, quota)),
            Some(Shown::Wrong) => {
                counter!(REFUSED_KEYS).increment(1);
                let address = self.address_of(request).map(tracing::field::display);
                tracing::warn!(address, "an API key is refused");
                None
            }
            Some(Shown::Nothing) | None => None,
        };
        let has_key = key.is_some();
        // A page whose name is rebound to this server has neither a key nor a fitting certificate.
        if !(is_program || has_key || self.has_tls || self.answers_to(&host)) {
            return Err(CallError::UnknownHost);
        }
        let is_relayed = headers.contains_key(FORWARDED)
            || headers.contains_key(FORWARDED_FOR)
            || self.is_behind_proxy;
        let is_local =
            request.extensions().get::<Peer>().is_some_and(|peer| peer.address.is_loopback())
                && (host == "localhost" || host.parse::<IpAddr>().is_ok())
                && !is_relayed;
        let is_trusted = self.keys.is_none() && is_program && (is_local || self.needs_certificate);
        // The page speaks JSON, and a program that has forgotten its key should hear so at once.
        let visitor = if is("application/json") { self.visitors } else { Visitors::None };
        let visitor = (self.keys.is_some() && !has_key).then_some(visitor);
        let (exceeded, key) = (self.count_call(request, key).err(), key.map(|(hash, _)| hash));
        Ok(Caller { is_operator: has_key || is_trusted, visitor, holds_link: false, key, exceeded })
    }

    /// The page's files and health checks are free.
    fn count_call<B>(
        &self,
        request: &Request<B>,
        key: Option<(KeyHash, Quota)>,
    ) -> Result<(), Exceeded> {
        let quota = key.map_or(self.quota, |(_, own)| own.or(self.quota));
        if quota == Quota::default()
            || request.method() != Method::POST
            || request.uri().path() == HEALTH_CHECK
        {
            return Ok(());
        }
        let caller =
            key.map(|(hash, _)| Identity::Key(hash)).or(self.address_of(request).map(Identity::at));
        if let Some((caller, share)) = caller.zip(request.extensions().get::<Arc<Share>>()) {
            let place = self.usages.admit(caller, quota, Instant::now());
            drop(share.place.set(place.inspect_err(|_| counter!(LIMITED_CALLS).increment(1))?));
        }
        Ok(())
    }

    /// A proxy adds the address that it saw after any that the caller made up.
    fn address_of<B>(&self, request: &Request<B>) -> Option<IpAddr> {
        let header = request.headers().get_all(FORWARDED_FOR).iter().next_back();
        let last = header
            .filter(|_| self.is_behind_proxy)
            .and_then(|it| it.to_str().ok()?.rsplit(',').next());
        let forwarded = last.and_then(|address| address.trim().parse::<IpAddr>().ok());
        forwarded
            .map(|it| it.to_canonical())
            .or(request.extensions().get::<Peer>().map(|peer| peer.address))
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
    pub fn of<T>(request: &tonic::Request<T>) -> Result<Caller, CallError> {
        request.extensions().get().copied().ok_or(CallError::NoKey)
    }

    /// Whether it has no key, on a server that has keys.
    pub fn is_visitor(&self) -> bool {
        self.visitor.is_some()
    }

    /// Whether holding a link would open more calls.
    pub fn gains_by_link(&self) -> bool {
        self.visitor == Some(Visitors::Links)
    }

    pub fn check(&self, path: &str) -> Result<(), CallError> {
        let call = path.strip_prefix("/tianyuan.v1.").and_then(|call| call.split_once('/'));
        let is_operators =
            matches!(call, Some(("GameService", "ListGames" | "WatchGames" | "ReissueToken")));
        let is_open = match (self.visitor, call.unwrap_or_default()) {
            (None, _) if is_operators && !self.is_operator => return Err(CallError::NotOperator),
            (None, _) => true,
            (Some(Visitors::None), _) => false,
            _ if is_operators => false,
            (Some(visitors), ("GameService", "CreateGame") | ("EngineService", _))
            | (Some(visitors), ("RulesService", "ListRuleSets")) => visitors == Visitors::All,
            // Every other one names its game.
            (_, ("GameService", _)) => true,
            (Some(visitors), ("RulesService", "CheckGame" | "Score" | "ReadRecord")) => {
                visitors == Visitors::All || self.holds_link
            }
            _ => false,
        };
        match self.exceeded {
            _ if !is_open => Err(CallError::NoKey),
            Some((what, limit)) => Err(CallError::CallerLimit(what, limit)),
            None => Ok(()),
        }
    }
}
