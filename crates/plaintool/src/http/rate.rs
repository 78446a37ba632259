//! The rate limit for each caller, by the generic cell rate algorithm.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use http::{StatusCode, header::RETRY_AFTER};
use parking_lot::Mutex;

use super::response::Refusal;

/// How much unused allowance a caller can save up.
const BURST: Duration = Duration::from_secs(10);

pub(super) struct RateLimit {
    per_second: NonZeroU32,
    cost: Duration,
    /// When each caller will have paid off the requests made so far.
    paid_off: Mutex<HashMap<Box<str>, Instant>>,
}

impl RateLimit {
    pub(super) fn new(per_second: NonZeroU32) -> Self {
        let cost = Duration::from_secs(1) / per_second.get();
        Self {
            per_second,
            cost,
            paid_off: Mutex::default(),
        }
    }

    pub(super) fn admit(&self, caller: &str, now: Instant) -> Result<(), Refusal> {
        let mut callers = self.paid_off.lock();
        let Some(paid_off) = callers.get_mut(caller) else {
            // Forgetting the callers who owe nothing, just before the table would grow, keeps it
            // as small as the last few seconds' callers.
            if callers.len() == callers.capacity() {
                callers.retain(|_, paid_off| *paid_off > now);
            }
            callers.insert(caller.into(), now + self.cost);
            return Ok(());
        };
        let next = now.max(*paid_off) + self.cost;
        if next > now + BURST {
            let message = format!(
                "Too many requests: each caller may make {} a second (--rate-limit).",
                self.per_second
            );
            // The allowance is at least one request a second.
            return Err(
                Refusal::new(StatusCode::TOO_MANY_REQUESTS, message).with_header(RETRY_AFTER, 1)
            );
        }
        *paid_off = next;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admitted(limit: &RateLimit, caller: &str, now: Instant) -> usize {
        (0..1000)
            .filter(|_| limit.admit(caller, now).is_ok())
            .count()
    }

    #[test]
    fn a_burst_is_followed_by_the_steady_rate() {
        let (limit, start) = (RateLimit::new(5.try_into().unwrap()), Instant::now());
        assert_eq!(admitted(&limit, "ada", start), 50);
        assert_eq!(admitted(&limit, "ada", start + Duration::from_secs(2)), 10);
        assert_eq!(admitted(&limit, "bob", start + Duration::from_secs(2)), 50);
        assert_eq!(
            admitted(&limit, "ada", start + Duration::from_secs(3600)),
            50
        );
    }

    #[test]
    fn past_callers_are_forgotten() {
        let (limit, start) = (RateLimit::new(5.try_into().unwrap()), Instant::now());
        for second in 0..10_000 {
            limit
                .admit(&second.to_string(), start + Duration::from_secs(second))
                .unwrap();
        }
        assert!(limit.paid_off.lock().capacity() < 16);
    }
}
