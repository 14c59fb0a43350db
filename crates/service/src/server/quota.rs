//! Limits for each caller, so that one cannot take the server from the others.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use clap::value_parser;

use super::keys::KeyHash;

/// A limit that a key does not set is the server's.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::Args)]
pub(super) struct Quota {
    /// The calls that one caller may start in a second. A caller is a key, or else an address [default: any]
    #[arg(long = "max-caller-rate", env = "TIANYUAN_MAX_CALLER_RATE", value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub rate: Option<u32>,
    /// The calls that one caller may have under way, open streams included [default: any]
    #[arg(long = "max-caller-calls", env = "TIANYUAN_MAX_CALLER_CALLS", value_name = "N", id = "caller_calls", value_parser = value_parser!(u32).range(1..))]
    pub calls: Option<u32>,
}

impl Quota {
    pub fn or(self, usual: Quota) -> Quota {
        Quota { rate: self.rate.or(usual.rate), calls: self.calls.or(usual.calls) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Key(KeyHash),
    Address(IpAddr),
}

impl Identity {
    /// One subscriber has a whole /64 of IPv6.
    pub fn at(address: IpAddr) -> Identity {
        Identity::Address(match address {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        })
    }
}

/// What a limit counts, and the limit.
pub(super) type Exceeded = (&'static str, u32);

struct Usage {
    /// A token bucket that holds a second's calls: the share of it that was used, and when.
    used: (f64, Instant),
    /// Each call under way holds a clone.
    places: Arc<()>,
}

impl Usage {
    fn used_by(&self, now: Instant) -> f64 {
        (self.used.0 - now.saturating_duration_since(self.used.1).as_secs_f64()).max(0.0)
    }
}

#[derive(Default)]
pub(super) struct Usages(Mutex<HashMap<Identity, Usage>>);

impl Usages {
    /// Lets a call in. It is under way until the answer is dropped.
    pub fn admit(&self, caller: Identity, quota: Quota, now: Instant) -> Result<Arc<()>, Exceeded> {
        let mut usages = self.0.lock().expect("nothing panics while it holds them");
        if usages.len() == usages.capacity() {
            usages.retain(|_, usage| {
                Arc::strong_count(&usage.places) > 1 || usage.used_by(now) > 0.0
            });
            let kept = usages.len();
            usages.reserve(kept);
        }
        let usage = usages
            .entry(caller)
            .or_insert_with(|| Usage { used: (0.0, now), places: Arc::new(()) });
        if let Some(calls) =
            quota.calls.filter(|&calls| Arc::strong_count(&usage.places) > calls as usize)
        {
            return Err(("calls under way", calls));
        }
        if let Some(rate) = quota.rate {
            let used = usage.used_by(now) + f64::from(rate).recip();
            if used > 1.0 + 1e-9 {
                return Err(("calls a second", rate));
            }
            usage.used = (used, now);
        }
        Ok(usage.places.clone())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn at(address: &str) -> Identity {
        Identity::at(address.parse().unwrap())
    }

    #[test]
    fn a_seconds_calls_may_come_at_once_and_then_they_come_at_the_rate() {
        let (usages, quota, start) =
            (Usages::default(), Quota { rate: Some(10), calls: None }, Instant::now());
        let admitted = |caller, millis| {
            let now = start + Duration::from_millis(millis);
            (0..20).filter(|_| usages.admit(at(caller), quota, now).is_ok()).count()
        };
        assert_eq!(
            [0, 50, 350, 9000].map(|millis| admitted("2001:db8::1", millis)),
            [10, 0, 3, 10]
        );
        assert_eq!([admitted("2001:db8::2", 9000), admitted("2001:db8:1::1", 9000)], [0, 10]);
    }

    #[test]
    fn a_caller_with_a_call_under_way_is_remembered_and_the_others_are_not() {
        let (usages, quota, now) =
            (Usages::default(), Quota { rate: None, calls: Some(1) }, Instant::now());
        let call = usages.admit(at("10.0.0.0"), quota, now).unwrap();
        (1..=255).for_each(|host| {
            drop(usages.admit(at(&format!("10.0.0.{host}")), quota, now).unwrap())
        });
        assert!(usages.admit(at("10.0.0.0"), quota, now).is_err());
        assert!(usages.0.lock().unwrap().len() < 10);
        drop(call);
        assert!(usages.admit(at("10.0.0.0"), quota, now).is_ok());
    }
}
