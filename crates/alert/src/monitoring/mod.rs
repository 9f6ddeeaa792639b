//! How Prometheus watches the pod.

mod ticks;
mod version;

use crashloop_analysis::{Error, Result};
use crashloop_kernel::Span;
pub(crate) use ticks::{Phases, Ticks, millis, span};
pub use version::{Prometheus, PrometheusError};

/// How the pod is watched. By default Prometheus 3 scrapes and evaluates every 30 s for 2 h.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Monitoring {
    /// The version of Prometheus.
    pub prometheus: Prometheus,
    /// The time between scrapes of kube-state-metrics.
    pub scrape: Span,
    /// The time between evaluations of a rule that has no interval of its own.
    pub evaluate: Span,
    /// The pod's age when watching ends.
    pub until: Span,
    /// Alertmanager's `group_wait`, if the time of the notification is wanted.
    pub group_wait: Option<Span>,
}

impl Default for Monitoring {
    fn default() -> Self {
        Self {
            prometheus: Prometheus::default(),
            scrape: Span::from_secs(30),
            evaluate: Span::from_secs(30),
            until: Span::from_secs(2 * 3600),
            group_wait: None,
        }
    }
}

impl Monitoring {
    /// One trial may hold no more scrapes than this, and no more evaluations of one rule.
    pub(crate) const MOST_TICKS: u64 = 200_000;

    pub(crate) fn validate(&self) -> Result<()> {
        let Self { scrape, evaluate, until, .. } = *self;
        if until > Span::LONGEST || !self.allows(scrape) {
            return Err(Error::input("--scrape and --until", misfit("scrapes", scrape, until)));
        }
        if !self.allows(evaluate) {
            let problem = misfit("evaluations", evaluate, until);
            return Err(Error::input("--evaluate and --until", problem));
        }
        Ok(())
    }

    /// Whether something that happens at this interval happens at all, and not too often.
    pub(crate) fn allows(&self, every: Span) -> bool {
        (1..=Self::MOST_TICKS).contains(&self.until.count(every))
    }
}

/// Why [`Monitoring::allows`] refuses an interval.
pub(crate) fn misfit(what: &str, every: Span, until: Span) -> String {
    let most = Monitoring::MOST_TICKS;
    match until.count(every) {
        _ if every == Span::ZERO => format!("the time between {what} must be above zero"),
        _ if until > Span::LONGEST => "the time watched cannot exceed 100 years".to_owned(),
        0 => format!("{what} are {every} apart, but the pod is watched for only {until}"),
        _ => format!(
            "{what} every {every} for {until} are more than {most}; watch for a shorter time, or \
             use a longer interval"
        ),
    }
}
