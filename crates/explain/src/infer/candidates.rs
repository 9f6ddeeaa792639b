//! Which hypotheses are tried, each with its weight before the times are looked at.

use crashloop_kernel::{Curve, Exit, Span, Version};

use super::constraints::Constraints;
use super::hypothesis::{Hypothesis, Onset};
use super::model::{BackOff, Cause, Model};
use super::{Evidence, NodeFault, ObservedState, priors, probes};

const MOST_LOOPING_CONTAINERS: u32 = 6;
const MOST_RECOVERED_RESTARTS: u32 = 4;
/// By this many restarts, any loop has reached its cap.
const LONGEST_RAMP: u32 = 8;
/// A probe with a longer period is simulated with the usual ones.
const LONGEST_PERIOD: Span = Span::from_secs(300);
/// The values of `maxContainerRestartPeriod` that are tried, in seconds.
const CAPS: [u64; 11] = [1, 2, 5, 10, 15, 20, 30, 45, 60, 120, 180];

pub(super) struct Prior<'a> {
    evidence: &'a Evidence,
    constraints: &'a Constraints,
    versions: &'a [Version],
    /// Whether the kubelet's settings were given, so that no others need be tried.
    kubelet_known: bool,
    odds_of_probe: f64,
    causes: Vec<(Cause, f64)>,
}

impl<'a> Prior<'a> {
    pub(super) fn new(
        evidence: &'a Evidence,
        constraints: &'a Constraints,
        versions: &'a [Version],
        kubelet_known: bool,
    ) -> Self {
        let odds_of_probe = odds_of_probe(evidence, constraints);
        let causes = Vec::new();
        let prior = Self { evidence, constraints, versions, kubelet_known, odds_of_probe, causes };
        Self { causes: prior.causes(), ..prior }
    }

    /// Whether an event says that a probe killed it, and the last run agrees.
    pub(super) fn is_probe_settled(&self) -> bool {
        self.evidence.probe_killed && self.odds_of_probe > 0.0
    }

    /// The loops that are always tried.
    pub(super) fn usual(&self) -> Vec<Hypothesis> {
        let mut all = Vec::new();
        for &(cause, prior) in &self.causes {
            if self.evidence.latest.restarts.is_none() {
                all.extend(self.young_loops(cause, prior));
            } else if self.evidence.since_kubelet_restart.is_some() {
                all.extend(self.after_kubelet_restart(cause, prior));
            } else {
                all.extend(self.on_each_version(cause, BackOff::Given, prior));
                if self.late_is_usual(cause) {
                    all.extend(self.late(cause, BackOff::Given, prior));
                }
            }
        }
        all
    }

    /// The loops that are tried when no plain one fits.
    pub(super) fn unusual(&self) -> Vec<Hypothesis> {
        let mut all = Vec::new();
        for &(cause, prior) in &self.causes {
            if !self.late_is_usual(cause) {
                all.extend(self.late(cause, BackOff::Given, prior));
            }
            // One row cannot show that earlier restarts are beside the point: that would fit
            // anything.
            if self.constraints.are_detailed() && self.evidence.latest.restarts.is_some() {
                let young = prior * priors::LATE * priors::AFTER_EARLIER_RESTARTS;
                all.extend(self.young_loops(cause, young));
            }
            // A few more restarts than a long crash loop has time for.
            let is_long_crash =
                cause == Cause::Exits(1) && self.evidence.latest.restarts > Some(2 * LONGEST_RAMP);
            if (self.constraints.measured.is_some() || is_long_crash) && self.constraints.is_dated()
            {
                all.extend(self.after_kubelet_restart(cause, prior * priors::KUBELET_RESTART));
            }
        }
        all.extend(self.beside_a_recovered_container());
        if self.constraints.if_runs_vary().is_some() {
            let varying = |usual: Hypothesis| {
                let is_probe = usual.model.cause.is_probe();
                let odds = if is_probe { priors::KILLS_VARY } else { priors::RUNS_VARY };
                Hypothesis { runs_vary: true, prior: usual.prior * odds, ..usual }
            };
            all.extend(self.usual().into_iter().map(varying));
        }
        let back_offs = self.shorter_back_offs();
        let prior = priors::SHORTER_BACK_OFF * self.odds_of_exiting() / back_offs.len() as f64;
        for back_off in back_offs {
            all.extend(self.on_each_version(Cause::Exits(1), back_off, prior));
            if self.constraints.are_detailed() {
                all.extend(self.late(Cause::Exits(1), back_off, prior));
            }
        }
        all
    }

    /// From one row, a late crash stands in for every late loop.
    fn late_is_usual(&self, cause: Cause) -> bool {
        cause == Cause::Exits(1) || self.constraints.are_detailed() || self.is_probe_settled()
    }

    fn causes(&self) -> Vec<(Cause, f64)> {
        let Evidence { latest, container, runs, .. } = self.evidence;
        let probed = container.as_ref().filter(|_| self.odds_of_probe > 0.0);
        let period = probed.and_then(|container| probes::period(container, runs.last().copied()));
        let probe = Cause::Probe(period.filter(|&period| period <= LONGEST_PERIOD));
        let mut causes = vec![
            (Cause::Exits(1), priors::CRASH * self.odds_of_exiting()),
            (probe, priors::PROBE * self.odds_of_probe),
        ];
        if !latest.init {
            let unready = latest.unready.unwrap_or(1).clamp(1, MOST_LOOPING_CONTAINERS);
            let most = latest.containers.min(unready + 1).min(MOST_LOOPING_CONTAINERS);
            let prior = |count| {
                let odds =
                    if count <= unready { priors::SEVERAL_UNREADY } else { priors::SEVERAL_READY };
                odds * self.odds_of_exiting()
            };
            causes.extend((2..=most).map(|count| (Cause::Exits(count), prior(count))));
        }
        causes.retain(|&(_, prior)| prior > 0.0);
        causes
    }

    fn odds_of_exiting(&self) -> f64 {
        if self.is_probe_settled() { priors::CRASH_DESPITE_KILLING } else { 1.0 }
    }

    fn shorter_back_offs(&self) -> Vec<BackOff> {
        let caps = match self.constraints.delay {
            _ if self.kubelet_known || self.evidence.node_fault.is_some() => return Vec::new(),
            Some(delay) if delay < Curve::DEFAULT.cap => vec![Span::from_secs(delay.as_secs())],
            Some(_) => Vec::new(),
            None => CAPS.map(Span::from_secs).into(),
        };
        caps.into_iter().map(BackOff::Capped).chain([BackOff::Reduced]).collect()
    }

    fn on_each_version(
        &self,
        cause: Cause,
        back_off: BackOff,
        prior: f64,
    ) -> impl Iterator<Item = Hypothesis> {
        let restarts = self.evidence.latest.restarts.unwrap_or(LONGEST_RAMP);
        let models = self.versions.iter().map(move |&version| Model { cause, version, back_off });
        models.map(move |model| Hypothesis::plain(model, restarts, prior))
    }

    /// Without an age, a late loop cannot be told from any other.
    fn late(
        &self,
        cause: Cause,
        back_off: BackOff,
        prior: f64,
    ) -> impl Iterator<Item = Hypothesis> {
        self.on_each_version(cause, back_off, prior * priors::LATE)
            .map(|prompt| Hypothesis { onset: Onset::Late, ..prompt })
            .filter(|_| self.constraints.is_dated())
    }

    /// One container loops, and another restarted a few times while the pod came up.
    fn beside_a_recovered_container(&self) -> impl Iterator<Item = Hypothesis> {
        let latest = &self.evidence.latest;
        let count = latest.restarts.filter(|_| latest.containers > 1).unwrap_or(0);
        (1..count.min(MOST_RECOVERED_RESTARTS + 1)).flat_map(move |others| {
            let prior = priors::SEVERAL_READY * self.odds_of_exiting() / f64::from(others);
            self.on_each_version(Cause::Exits(1), BackOff::Given, prior).map(move |alone| {
                Hypothesis { earlier_restarts: others, restarts: count - others, ..alone }
            })
        })
    }

    /// Loops of only a few restarts: the count is not known, or has earlier restarts in it.
    fn young_loops(&self, cause: Cause, prior: f64) -> impl Iterator<Item = Hypothesis> {
        let count = self.evidence.latest.restarts;
        // The longest stands for all longer ones, or the longest two where restarts come in pairs.
        let longest = LONGEST_RAMP + u32::from(cause.is_probe());
        let (least, most) = match count {
            Some(count) => (1, count.saturating_sub(1).min(longest)),
            None => (self.evidence.least_restarts.clamp(1, LONGEST_RAMP), longest),
        };
        (least..=most).flat_map(move |restarts| {
            self.on_each_version(cause, BackOff::Given, prior).map(move |whole| Hypothesis {
                onset: if count.is_some() { Onset::Late } else { Onset::Creation },
                earlier_restarts: count.map_or(0, |count| count - restarts),
                restarts,
                ..whole
            })
        })
    }

    /// One loop all along, whose back-off the kubelet forgot.
    fn after_kubelet_restart(&self, cause: Cause, prior: f64) -> impl Iterator<Item = Hypothesis> {
        let seen = self.evidence.since_kubelet_restart.as_ref();
        self.young_loops(cause, prior).filter_map(move |young| {
            let is_longest = young.restarts >= LONGEST_RAMP;
            let own = (young.restarts + 1).checked_sub(cause.first_recorded_restart())?;
            let odds = match seen {
                _ if is_longest && seen.is_none() => f64::from(young.earlier_restarts),
                Some(seen) if own > *seen.end() => return None,
                Some(seen) if own < *seen.start() && !is_longest => return None,
                Some(seen) if own > *seen.start() => priors::EVENTS_BEHIND,
                _ => 1.0,
            };
            Some(Hypothesis { onset: Onset::KubeletRestart, prior: young.prior * odds, ..young })
        })
    }
}

/// How the exit, the events and the container's own probes bear on a probe kill.
pub(super) fn odds_of_probe(evidence: &Evidence, constraints: &Constraints) -> f64 {
    let Evidence { latest, exit, container, .. } = evidence;
    let could_kill = container.as_ref().map(|container| {
        let soonest = probes::kill_times(container).map(|kills| kills.low);
        soonest.is_some_and(|soonest| constraints.measured.is_none_or(|ran| ran.high >= soonest))
    });
    let by_exit = match (exit, could_kill) {
        (Some(Exit::OutOfMemory | Exit::StartError), _) | (_, Some(false)) => return 0.0,
        _ if evidence.node_fault == Some(NodeFault::Recurring) => return 0.0,
        _ if evidence.probe_killed => return 1.0,
        // SIGKILL and SIGTERM.
        (Some(Exit::Code(137 | 143)), Some(true)) => priors::SIGNAL_WITH_PROBE,
        (Some(Exit::Code(137 | 143)), None) | (Some(Exit::SUCCESS), Some(true)) => {
            priors::HINT_OF_PROBE
        }
        (Some(Exit::SUCCESS) | None, _) if !evidence.logged_a_crash => 1.0,
        _ => priors::OWN_ERROR,
    };
    let by_status = match (latest.init, latest.shown, latest.unready) {
        (true, ..) => priors::PROBE_ON_INIT,
        (_, ObservedState::Running, Some(0)) => priors::PROBE_BY_READINESS.0,
        (_, ObservedState::Running, Some(_)) => priors::PROBE_BY_READINESS.1,
        _ => 1.0,
    };
    by_exit * by_status * if evidence.probe_failed { priors::PROBE_FAILED } else { 1.0 }
}
