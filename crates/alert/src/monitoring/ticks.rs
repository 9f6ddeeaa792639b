//! When scrapes and evaluations happen in one trial.

use crashloop_kernel::{Instant, Span, Timing};

/// Trials begin on the day that starts at this Unix time, in January 2027.
const FIRST_DAY: Span = Span::from_secs(1_800_057_600);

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
    pub(crate) fn new(first: i64, every: Span, until: Span) -> Self {
        let every = millis(every);
        let count = ((millis(until) - first).div_euclid(every) + 1).max(0) as usize;
        Self { first, every, count }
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
        let since_first = (millis(at.elapsed()) - self.first).max(0) as u64;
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

    /// The scrapes from `history` before age zero.
    pub(crate) fn scrapes(self, every: Span, history: Span, until: Span) -> Ticks {
        let earlier = millis(every * history.count(every));
        Ticks::new(millis(part(every, self.scrape)) - earlier, every, until)
    }

    pub(crate) fn evaluations(self, every: Span, from: Span, until: Span) -> Ticks {
        Ticks::new(millis(from + part(every, self.evaluation)), every, until)
    }

    /// Whether something with this `chance` happens at this tick.
    pub(crate) fn happens(self, chance: f64, tick: usize) -> bool {
        (scramble(!self.evaluation ^ tick as u64) as f64) < chance * u64::MAX as f64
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
