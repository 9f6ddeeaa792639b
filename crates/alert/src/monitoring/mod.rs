//! How Prometheus watches the pod.

pub(crate) mod version;

use crashloop_kernel::{Instant, Span, Timing};

use crate::monitoring::version::Prometheus;

/// Trials begin on the day that starts at this Unix time, in January 2027.
const FIRST_DAY: Span = Span::from_secs(1_800_057_600);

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
    /// Whether the scrape is known to add only the usual labels, such as `job` and `instance`.
    pub strict_labels: bool,
}

impl Default for Monitoring {
    fn default() -> Self {
        Self {
            prometheus: Prometheus::default(),
            scrape: Span::from_secs(30),
            evaluate: Span::from_secs(30),
            until: Span::from_secs(2 * 3600),
            group_wait: None,
            strict_labels: false,
        }
    }
}

impl Monitoring {
    /// One trial may hold no more scrapes than this, and no more evaluations of one rule.
    pub const MOST_TICKS: u64 = 200_000;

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

/// Evenly spaced moments, in milliseconds of pod age. They are signed, as a window can open before
/// the pod exists.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ticks {
    pub first: i64,
    pub every: i64,
    pub count: usize,
}

impl Ticks {
    /// The ticks from `first` up to and including `until`. `every` must not be zero.
    pub(crate) fn new(first: Span, every: Span, until: Span) -> Self {
        let count = if first > until { 0 } else { (until - first).count(every) as usize + 1 };
        Self { first: millis(first), every: millis(every), count }
    }

    #[inline]
    pub(crate) fn at(&self, index: usize) -> i64 {
        self.first + index as i64 * self.every
    }

    pub(crate) fn instant(&self, index: usize) -> Instant {
        Instant::at(span(self.at(index)))
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = i64> {
        (0..self.count).map(move |index| self.at(index))
    }

    /// How many ticks come before `at`.
    pub(crate) fn before(&self, at: Instant) -> usize {
        let since_first = (at - self.instant(0)).as_millis();
        since_first.div_ceil(self.every as u64).min(self.count as u64) as usize
    }
}

/// Milliseconds that can be added to one another without overflow.
pub(crate) fn millis(span: Span) -> i64 {
    span.min(Span::LONGEST * 1000).as_millis() as i64
}

pub(crate) fn span(millis: i64) -> Span {
    Span::from_millis(millis.max(0) as u64)
}

/// Where a trial's scrapes and evaluations fall in their intervals. Prometheus takes both from
/// hashes, so they are unrelated to each other and to the pod.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Phases {
    scrape: u64,
    evaluation: u64,
}

impl Phases {
    pub(crate) fn of(timing: Timing) -> Self {
        let Timing::Sampled { seed, trial } = timing else { return Self::default() };
        let scrape = scramble(scramble(seed).wrapping_add(trial));
        Self { scrape, evaluation: scramble(scrape) }
    }

    /// The Unix time of age zero, in milliseconds.
    pub(crate) fn epoch(self) -> i64 {
        millis(FIRST_DAY + part(Span::from_secs(86_400), scramble(self.evaluation)))
    }

    pub(crate) fn scrapes(self, monitoring: &Monitoring) -> Ticks {
        Ticks::new(part(monitoring.scrape, self.scrape), monitoring.scrape, monitoring.until)
    }

    pub(crate) fn evaluations(self, every: Span, until: Span) -> Ticks {
        Ticks::new(part(every, self.evaluation), every, until)
    }
}

/// `whole` times `fraction` / 2⁶⁴.
fn part(whole: Span, fraction: u64) -> Span {
    Span::from_millis(((u128::from(whole.as_millis()) * u128::from(fraction)) >> 64) as u64)
}

/// One step of SplitMix64.
fn scramble(state: u64) -> u64 {
    let bits = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}
