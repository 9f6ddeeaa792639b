//! The source of timing: all that differs between a nominal run and a sampled one.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use crate::time::Ticker;
use crate::{Distribution, Instant, Setup, Span};

/// A relist begins a second after the last one has ended, and takes a moment itself. So it drifts
/// against the probes and the kubelet's other loops.
pub(crate) const RELIST_PERIOD: Span = Span::from_millis(1002);
/// The runtime takes about this long to stop a container that obeys at once.
const STOP_LAG: Span = Span::from_millis(40);
const SLOWEST_SANDBOX: Span = Span::from_secs(3);

/// How a simulation is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Timing {
    /// Nothing is random and nothing is late. A random [`Distribution`] gives its median.
    Nominal,
    /// One trial of real timing. The same seed and trial always give the same events.
    Sampled {
        /// Picks the sample.
        seed: u64,
        /// Picks one trial of it.
        trial: u64,
    },
}

/// The random draws of one trial. Nominal timing has none.
///
/// Every method is inlined, so that the fast path can keep the generator in registers.
#[derive(Clone, Debug)]
pub(crate) struct Sampler {
    rng: Option<Xoshiro256PlusPlus>,
    /// The seconds of the wall clock, which all nodes share. They are drawn with the first node.
    wall: Option<Ticker<1000>>,
}

impl Sampler {
    #[inline(always)]
    pub(crate) fn new(timing: Timing) -> Self {
        let rng = match timing {
            Timing::Nominal => None,
            Timing::Sampled { seed, trial } => {
                // Scrambled first, so that neighbouring seeds share no trials.
                let base = Xoshiro256PlusPlus::seed_from_u64(seed).next_u64();
                Some(Xoshiro256PlusPlus::seed_from_u64(base.wrapping_add(trial)))
            }
        };
        Self { rng, wall: None }
    }

    /// A sampler with draws of its own, whatever this one draws later.
    pub(crate) fn fork(&mut self) -> Self {
        let rng = self.rng.as_mut().map(|rng| Xoshiro256PlusPlus::seed_from_u64(rng.next_u64()));
        Self { rng, ..*self }
    }

    #[inline(always)]
    pub(crate) fn is_nominal(&self) -> bool {
        self.rng.is_none()
    }

    /// A uniform span shorter than `limit`; nominally zero.
    #[inline(always)]
    pub(crate) fn below(&mut self, limit: Span) -> Span {
        let bits = if let Some(rng) = &mut self.rng { rng.next_u64() } else { 0 };
        Span::from_millis(((u128::from(bits) * u128::from(limit.as_millis())) >> 64) as u64)
    }

    /// One of `0..count`, each as likely.
    pub(crate) fn pick(&mut self, count: usize) -> usize {
        (self.unit() * count as f64) as usize
    }

    /// `span` times U(1, 1.5), as the kubelet's `wait.Jitter` with a factor of 0.5.
    #[inline(always)]
    pub(crate) fn jitter(&mut self, span: Span) -> Span {
        // Only periods of up to 100 years are jittered, so the sum needs no check.
        let millis = span.as_millis();
        Span::from_millis(millis + self.below(Span::from_millis(millis / 2)).as_millis())
    }

    /// What the runtime adds to the stop of a container.
    pub(crate) fn stop_lag(&mut self) -> Span {
        self.jitter(self.late(STOP_LAG))
    }

    /// A delay that nominal timing leaves out.
    #[inline(always)]
    pub(crate) fn late(&self, by: Span) -> Span {
        if self.is_nominal() { Span::ZERO } else { by }
    }

    #[inline(always)]
    pub(crate) fn draw(&mut self, spec: &Distribution, run: u32) -> Span {
        spec.value(
            run,
            #[inline(always)]
            || self.unit(),
        )
    }

    /// Like [`Self::draw`], but a random lag is nominally zero.
    #[inline(always)]
    pub(crate) fn lag(&mut self, spec: &Distribution, run: u32) -> Span {
        if self.is_nominal() && spec.is_random() { Span::ZERO } else { self.draw(spec, run) }
    }

    /// Whether something with this chance happens. Nominally the likelier outcome does.
    #[inline(always)]
    pub(crate) fn happens(&mut self, chance: f64) -> bool {
        chance >= 1.0 || (chance > 0.0 && self.unit() <= chance)
    }

    /// When the first container of pod number `serial` starts, and whether a relist has seen the
    /// pod's sandbox by then.
    #[inline(always)]
    pub(crate) fn first_start(
        &mut self,
        now: Instant,
        serial: u32,
        setup: &Setup,
        node: &NodeClocks,
    ) -> (Instant, bool) {
        let first_start = self.lag(&setup.first_start, serial);
        let sandbox = now + self.sandbox_share(first_start, setup);
        let started = now + first_start;
        (started, !self.is_nominal() && node.relist(sandbox) < started)
    }

    /// How long it takes to create another sandbox for pod number `serial`.
    pub(crate) fn sandbox_lag(&mut self, serial: u32, setup: &Setup) -> Span {
        let first_start = self.lag(&setup.first_start, serial);
        self.sandbox_share(first_start, setup)
    }

    /// The sandbox comes one ordinary start lag before the first container, or sooner if the start
    /// is so slow that an image must have been pulled.
    #[inline(always)]
    fn sandbox_share(&mut self, first_start: Span, setup: &Setup) -> Span {
        (first_start - self.lag(&setup.start_lag, 0)).min(SLOWEST_SANDBOX)
    }

    /// A uniform number in (0, 1); nominally a half.
    #[inline(always)]
    fn unit(&mut self) -> f64 {
        const STEPS: f64 = (1_u64 << 52) as f64;
        let Some(rng) = &mut self.rng else { return 0.5 };
        ((rng.next_u64() >> 12) as i64 as f64 + 0.5) / STEPS
    }

    #[inline(always)]
    fn ticker<const PERIOD: u64>(&mut self) -> Ticker<PERIOD> {
        Ticker::new(self.below(Ticker::<PERIOD>::PERIOD))
    }

    /// The clocks of the node that a new pod lands on.
    #[inline(always)]
    pub(crate) fn node(&mut self) -> NodeClocks {
        NodeClocks {
            prompt: self.is_nominal(),
            relist: self.ticker(),
            queue: self.ticker(),
            housekeeping: self.ticker(),
            wall: self.wall(),
        }
    }

    #[inline(always)]
    fn wall(&mut self) -> Ticker<1000> {
        let wall = self.wall.unwrap_or_else(|| self.ticker());
        *self.wall.insert(wall)
    }
}

/// A kubelet's periodic loops, each with its own phase. Nominally each acts at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NodeClocks {
    prompt: bool,
    relist: Ticker<{ RELIST_PERIOD.as_millis() }>,
    queue: Ticker<1000>,
    housekeeping: Ticker<2000>,
    wall: Ticker<1000>,
}

impl NodeClocks {
    #[inline]
    pub(crate) fn is_prompt(&self) -> bool {
        self.prompt
    }

    /// When the runtime relist notices what happened at `at`.
    #[inline]
    pub(crate) fn relist(&self, at: Instant) -> Instant {
        if self.prompt { at } else { self.relist.after(at) }
    }

    /// `wanted`, or the first relist after `now` if that is later.
    #[inline]
    pub(crate) fn after_relist(&self, now: Instant, wanted: Instant) -> Instant {
        if wanted - now >= RELIST_PERIOD { wanted } else { wanted.max(self.relist(now)) }
    }

    /// Whether two relists have come after `since`, by `now`.
    #[inline]
    pub(crate) fn has_relisted_twice(&self, since: Instant, now: Instant) -> bool {
        now - since > RELIST_PERIOD && now >= self.relist(since) + RELIST_PERIOD
    }

    /// When the kubelet finds a pod whose requeue time is `at`.
    #[inline]
    pub(crate) fn dequeue(&self, at: Instant) -> Instant {
        if self.prompt { at } else { self.queue.after(at) }
    }

    /// When housekeeping deletes a back-off entry that is stale after `at`.
    #[inline]
    pub(crate) fn housekeeping(&self, at: Instant) -> Instant {
        if self.prompt { at } else { self.housekeeping.after(at) }
    }

    /// What is lost when the API stores `at` in whole seconds of the wall clock.
    pub(crate) fn truncation(&self, at: Instant) -> Span {
        if self.prompt { Span::ZERO } else { self.wall.since_tick(at) }
    }
}
