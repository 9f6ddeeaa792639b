//! What the evidence amounts to.

use crashloop_kernel::{Setup, Span};

use super::Interval;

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
    /// The next restart.
    pub next_restart: Forecast,
    /// The restart that was asked about, unless it has already happened.
    pub target: Option<Forecast>,
    /// The time between restarts once the loop has settled, on average.
    pub period: Interval,
    /// A setup that behaves like this.
    pub setup: Setup,
}

/// What is happening to a pod.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// Whether it is looping.
    pub verdict: Verdict,
    /// The loops that fit, likeliest first.
    pub readings: Vec<Reading>,
    /// Whether a run was measured, from timestamps or a watch. Each reading's range covers it.
    pub runs_measured: bool,
}

impl Explanation {
    pub(super) fn bare(verdict: Verdict) -> Self {
        Self { verdict, readings: Vec::new(), runs_measured: false }
    }
}
