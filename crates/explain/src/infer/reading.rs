//! What the evidence amounts to.

use crashloop_kernel::{Curve, Setup, Span};

use super::Interval;
use super::range::Range;

/// Whether a pod is in a restart loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It is, whatever STATUS reads.
    Looping,
    /// It has restarted and is up now. It may have recovered.
    Unclear,
    /// No loop that the model knows would look like this.
    NothingFits(Misfit),
    /// It has exited, and is not being restarted.
    Stopped,
    /// Something other than a crash loop holds it up.
    NotRunning,
    /// It shows no loop.
    Quiet,
}

/// Whether a share of the weight is so large that it needs no "probably".
pub(crate) fn is_sure(share: f64) -> bool {
    share >= 0.9
}

impl Verdict {
    /// Lower is worse.
    pub(crate) fn urgency(self) -> u8 {
        match self {
            Self::Looping => 0,
            Self::NothingFits(_) => 1,
            Self::Unclear => 2,
            Self::NotRunning => 3,
            Self::Stopped => 4,
            Self::Quiet => 5,
        }
    }

    /// Its name in JSON and CSV.
    pub fn name(self) -> &'static str {
        match self {
            Self::Looping => "looping",
            Self::Unclear => "unclear",
            Self::NothingFits(_) => "nothing-fits",
            Self::Stopped => "stopped",
            Self::NotRunning => "not-running",
            Self::Quiet => "no-loop",
        }
    }
}

/// Why nothing fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Misfit {
    /// The exit is older than the pod.
    ExitBeforeCreation,
    /// At the shortest back-off allowed for, so many restarts take at least `need`.
    #[non_exhaustive]
    TooManyRestarts { need: Span },
    /// The wait has outlasted `longest`, the longest delay that this count allows.
    #[non_exhaustive]
    Overdue { longest: Span },
    /// It is backing off before its first restart, which never waits.
    FirstRestartWaits,
    /// No simulated pod came near.
    Unmatched,
}

/// One way in which a pod could have come to look as it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// One container has been exiting by itself since the pod was created.
    Crash,
    /// A liveness or startup probe keeps having it killed.
    ProbeKill,
    /// One container exits by itself, but the loop began later in the pod's life.
    StartedLate,
    /// The restarts of several containers add up.
    SeveralContainers,
    /// The node's back-off is shorter than the default.
    ShorterBackOff,
    /// The node ended the last run, or keeps ending runs. The app is not at fault.
    NodeRestart,
    /// The image cannot be pulled. The "next restart" is the next attempt.
    Pull,
}

impl Kind {
    /// Its name in JSON and CSV.
    pub fn name(self) -> &'static str {
        match self {
            Self::Crash => "crash",
            Self::ProbeKill => "probe-kill",
            Self::StartedLate => "started-late",
            Self::SeveralContainers => "several-containers",
            Self::ShorterBackOff => "shorter-backoff",
            Self::NodeRestart => "node-restart",
            Self::Pull => "pull",
        }
    }
}

/// When a restart will come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Forecast {
    /// Counted from the latest observation.
    pub from_now: Interval,
    /// Counted from the exit that "ago" counts from. This holds even if "now" is not known.
    pub from_exit: Interval,
}

/// A [`Kind`] of loop that fits the evidence, and what follows if it is the true one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// The kind of loop.
    pub kind: Kind,
    /// Its share of the weight of all loops that fit. It rests on judged priors, so it is a guide.
    pub weight: f64,
    /// How long each run lasts.
    pub run: Interval,
    /// The pod's age when the loop began, if that was not at its creation.
    pub began: Option<Interval>,
    /// About how many of the restarts are not this loop's: they came before it or, with
    /// [`Kind::SeveralContainers`], belong to a container that has since stayed up.
    pub earlier_restarts: u32,
    /// How many containers loop.
    pub containers: u32,
    /// Whether the runs are long enough to have reset the back-off.
    pub resets: bool,
    /// The delay that it is waiting out, or will after this run. `None` if it will not wait.
    pub delay: Option<Span>,
    /// The share of the matching pods that have that delay.
    pub delay_share: f64,
    /// The longest delay on the node.
    pub cap: Interval,
    /// The next restart. It is [`Span::FOREVER`] away if none is expected.
    pub next_restart: Forecast,
    /// The restart that was asked about, unless it has already happened.
    pub target: Option<Forecast>,
    /// The time between restarts once the loop has settled, on average.
    pub period: Interval,
    /// A setup that behaves like this.
    pub setup: Setup,
    /// Whether the kubelet restarted during the loop, and so forgot the back-off.
    pub kubelet_restarted: bool,
    /// Whether the last run was unlike the others.
    pub runs_vary: bool,
    /// Whether its runs last for hours or days.
    pub is_slow: bool,
    /// Whether any time in the evidence bears on the run. If not, `run` and `period` are the
    /// prior's.
    pub has_times: bool,
    /// Whether `next_restart` is the prior's too, since it must wait for such a run.
    pub is_guess: bool,
}

impl Reading {
    /// The only reading, of something that is not expected to happen again.
    pub(super) fn bare(kind: Kind, run: Interval, setup: Setup) -> Self {
        let never = Interval::exactly(Span::FOREVER);
        let cap = setup.kubelet.curve(setup.version).unwrap_or(Curve::DEFAULT).cap;
        Self {
            kind,
            weight: 1.0,
            run,
            began: None,
            earlier_restarts: 0,
            containers: 1,
            resets: false,
            delay: None,
            delay_share: 1.0,
            cap: Interval::exactly(cap),
            next_restart: Forecast { from_now: never, from_exit: never },
            target: None,
            period: never,
            setup,
            kubelet_restarted: false,
            runs_vary: false,
            is_slow: false,
            has_times: true,
            is_guess: false,
        }
    }

    /// Whether it expects another restart, or another pull.
    pub fn goes_on(&self) -> bool {
        self.next_restart.from_now.low != Span::FOREVER
    }

    /// Whether it expects one, and the evidence shows when.
    pub(crate) fn forecasts(&self) -> bool {
        self.goes_on() && !self.is_guess
    }

    /// Whether the waits have stopped growing.
    pub(crate) fn is_settled(&self) -> bool {
        let never_waits = self.delay.is_none() && self.kind != Kind::ProbeKill;
        self.delay >= Some(self.cap.low) || self.resets || never_waits
    }

    /// A probe's restarts come in pairs, and those of long runs and of several containers unevenly.
    pub(crate) fn is_even(&self) -> bool {
        let is_probed = self.setup.containers.iter().any(|one| one.probes().next().is_some());
        self.delay >= Some(self.cap.low) && !self.resets && self.containers == 1 && !is_probed
    }

    /// The least and the most restarts an hour, once the loop has settled.
    pub(crate) fn per_hour(&self) -> Range {
        if !self.goes_on() || self.kind == Kind::Pull {
            return Range::point(0.0);
        }
        let steps = if self.is_slow { 10_000.0 } else { 10.0 };
        let rate = |period: Span| steps * 3600.0 / period.max(Span::SECOND).as_secs_f64();
        Range::new(rate(self.period.high).floor() / steps, rate(self.period.low).ceil() / steps)
    }

    /// How much sooner the next start comes if the pod is deleted now, and a new one with no
    /// back-off takes its place. A container that `is_running` may first use its grace period.
    pub fn deleting_saves(&self, is_running: bool) -> Interval {
        let Setup { first_start, grace, .. } = Setup::new(Vec::new());
        let slowest = first_start.longest() + if is_running { grace } else { Span::ZERO };
        let Interval { low, high } = self.next_restart.from_now;
        Range::from(Interval::new(low - slowest, high - first_start.shortest())).rounded_out()
    }
}

/// What is happening to a pod.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// Whether it is looping.
    pub verdict: Verdict,
    /// The accounts that fit, likeliest first.
    pub readings: Vec<Reading>,
    /// Whether a run was measured, from timestamps or a watch. Each reading's range covers it.
    pub runs_measured: bool,
}

impl Explanation {
    /// Whether the evidence settles a reading's run. A late start leaves it mostly to the prior.
    pub(crate) fn shows_run(&self, reading: &Reading) -> bool {
        let is_an_exit = !matches!(reading.kind, Kind::Pull | Kind::NodeRestart);
        is_an_exit && (self.runs_measured || (reading.has_times && reading.began.is_none()))
    }

    pub(super) fn bare(verdict: Verdict) -> Self {
        Self { verdict, readings: Vec::new(), runs_measured: false }
    }
}
