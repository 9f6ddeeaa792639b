//! How long a Job waits after failed pods (backoff_utils.go).

use crate::{Instant, Scenario, Span};

const FIRST_DELAY: Span = Span::from_secs(10);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BackOffRecord {
    /// Failures since the last success, ignored ones too.
    pub failures: u32,
    pub last_failure: Instant,
}

impl BackOffRecord {
    pub(super) fn add_failure(&mut self, finished: Instant) {
        self.failures = self.failures.saturating_add(1);
        self.last_failure = self.last_failure.max(finished);
    }

    pub(super) fn delay(&self, scenario: &Scenario) -> Span {
        match self.failures {
            0 => Span::ZERO,
            failures => (FIRST_DELAY * 2_u64.saturating_pow(failures - 1))
                .min(scenario.version_rules.job_delay_cap),
        }
    }

    /// When the next pod may be created.
    pub(super) fn ends(&self, scenario: &Scenario) -> Instant {
        self.last_failure + self.delay(scenario)
    }
}
