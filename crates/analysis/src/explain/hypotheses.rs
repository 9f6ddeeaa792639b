//! Which hypotheses are tried, and how likely each is taken to be before the times are looked at.
//!
//! The priors are a judgement. They order the readings that fit; they never make one fit.

use crashloop_kernel::{Curve, Exit, Span, Version};

use super::cause::{BackOff, Cause, Model};
use super::constraints::Constraints;
use super::fit::Hypothesis;
use super::{Evidence, ObservedState, probes};

const CRASH: f64 = 0.55;
const PROBE: f64 = 0.15;
const SHORTER_BACK_OFF: f64 = 0.01;
/// Several containers, when several are not ready, and when only one is.
const SEVERAL: (f64, f64) = (0.8, 0.03);
/// A late loop against one that began with the pod.
const LATE: f64 = 0.35;
/// A loop that follows earlier restarts against one that does not, for each length that it may have.
const AFTER_EARLIER_RESTARTS: f64 = 0.05;
/// That a loop whose runs are mostly otherwise had just the run that was measured: for a crash,
/// and for a probe, which keeps better time.
const RUNS_VARY: (f64, f64) = (0.02, 0.002);

const MOST_LOOPING_CONTAINERS: u32 = 6;
const MOST_RECOVERED_RESTARTS: u32 = 4;
/// By this many restarts, any loop has reached its cap.
const LONGEST_RAMP: u32 = 8;
/// The values of `maxContainerRestartPeriod` that are tried, in seconds.
const CAPS: [u64; 11] = [1, 2, 5, 10, 15, 20, 30, 45, 60, 120, 180];

pub(super) struct Prior<'a> {
    pub evidence: &'a Evidence,
    pub constraints: &'a Constraints,
    pub versions: &'a [Version],
    /// Whether the kubelet's settings were given, so that no others need be tried.
    pub kubelet_known: bool,
}

impl Prior<'_> {
    /// The loops that are always tried.
    pub(super) fn usual(&self) -> Vec<Hypothesis> {
        let causes = self.causes();
        if self.evidence.latest.restarts.is_none() {
            return causes.iter().flat_map(|&cause| self.young_loops(cause)).collect();
        }
        let mut all = Vec::new();
        for (cause, prior) in causes {
            all.extend(self.on_each_version(cause, BackOff::Given, prior));
            if self.late_is_usual(cause) {
                all.extend(self.late(cause, BackOff::Given, prior));
            }
        }
        all
    }

    /// The loops that are tried when no crash at the given back-off fits.
    pub(super) fn unusual(&self) -> Vec<Hypothesis> {
        let mut all = Vec::new();
        for (cause, prior) in self.causes() {
            if !self.late_is_usual(cause) {
                all.extend(self.late(cause, BackOff::Given, prior));
            }
            // One row cannot show that earlier restarts are beside the point: that would fit anything.
            if self.constraints.are_detailed() && self.evidence.latest.restarts.is_some() {
                all.extend(self.young_loops((cause, prior * LATE * AFTER_EARLIER_RESTARTS)));
            }
        }
        all.extend(self.beside_a_recovered_container());
        if self.constraints.if_runs_vary().is_some() {
            let varying = |usual: Hypothesis| {
                let odds =
                    if usual.model.cause == Cause::Probe { RUNS_VARY.1 } else { RUNS_VARY.0 };
                Hypothesis { runs_vary: true, prior: usual.prior * odds, ..usual }
            };
            all.extend(self.usual().into_iter().map(varying));
        }
        let back_offs = self.shorter_back_offs();
        let prior = SHORTER_BACK_OFF * self.odds_of_exiting() / back_offs.len() as f64;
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
        cause == Cause::Exits(1) || self.constraints.are_detailed()
    }

    fn causes(&self) -> Vec<(Cause, f64)> {
        let latest = &self.evidence.latest;
        let mut causes = vec![
            (Cause::Exits(1), CRASH * self.odds_of_exiting()),
            (Cause::Probe, PROBE * self.odds_of_probe()),
        ];
        if !latest.init {
            let unready = latest.unready.unwrap_or(1).clamp(1, MOST_LOOPING_CONTAINERS);
            let most = latest.containers.min(unready + 1).min(MOST_LOOPING_CONTAINERS);
            let prior = |count| if count <= unready { SEVERAL.0 } else { SEVERAL.1 };
            causes.extend((2..=most).map(|count| (Cause::Exits(count), prior(count))));
        }
        causes.retain(|&(_, prior)| prior > 0.0);
        causes
    }

    fn odds_of_exiting(&self) -> f64 {
        if self.evidence.probe_killed && self.odds_of_probe() > 0.0 { 0.001 } else { 1.0 }
    }

    fn odds_of_probe(&self) -> f64 {
        let Evidence { latest, exit, container, probe_killed, .. } = self.evidence;
        let probed = container.as_ref().map(|container| {
            let soonest = probes::kill_times(container).map(|kills| kills.low);
            soonest.is_some_and(|soonest| {
                self.constraints.measured.is_none_or(|ran| ran.high >= soonest)
            })
        });
        let by_exit = match (exit, probed) {
            (Some(Exit::OutOfMemory | Exit::StartError), _) | (_, Some(false)) => return 0.0,
            _ if *probe_killed => return 1.0,
            // SIGKILL and SIGTERM. A process that handles SIGTERM mostly exits with 0.
            (Some(Exit::Code(137 | 143)), Some(true)) => 50.0,
            (Some(Exit::Code(137 | 143)), None) | (Some(Exit::SUCCESS), Some(true)) => 5.0,
            (Some(Exit::SUCCESS) | None, _) => 1.0,
            _ => 0.1,
        };
        // Only a sidecar among init containers has probes; a pod that fails one is seldom ready.
        by_exit
            * match (latest.init, latest.shown, latest.unready) {
                (true, ..) => 0.05,
                (_, ObservedState::Running, Some(0)) => 0.5,
                (_, ObservedState::Running, Some(_)) => 2.0,
                _ => 1.0,
            }
    }

    fn shorter_back_offs(&self) -> Vec<BackOff> {
        let caps = match self.constraints.delay {
            _ if self.kubelet_known => return Vec::new(),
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
        self.versions.iter().map(move |&version| Hypothesis {
            model: Model { cause, version, back_off },
            late: false,
            earlier_restarts: 0,
            runs_vary: false,
            restarts: self.evidence.latest.restarts.unwrap_or(LONGEST_RAMP),
            prior,
        })
    }

    /// Without an age, a late loop cannot be told from any other.
    fn late(
        &self,
        cause: Cause,
        back_off: BackOff,
        prior: f64,
    ) -> impl Iterator<Item = Hypothesis> {
        self.on_each_version(cause, back_off, prior * LATE)
            .map(|prompt| Hypothesis { late: true, ..prompt })
            .filter(|_| self.constraints.is_dated())
    }

    /// One container loops, and another restarted a few times while the pod came up.
    fn beside_a_recovered_container(&self) -> impl Iterator<Item = Hypothesis> {
        let latest = &self.evidence.latest;
        let count = latest.restarts.filter(|_| latest.containers > 1).unwrap_or(0);
        (1..count.min(MOST_RECOVERED_RESTARTS + 1)).flat_map(move |others| {
            let prior = SEVERAL.1 * self.odds_of_exiting() / f64::from(others);
            self.on_each_version(Cause::Exits(1), BackOff::Given, prior).map(move |alone| {
                Hypothesis { earlier_restarts: others, restarts: count - others, ..alone }
            })
        })
    }

    /// Loops of only a few restarts: the count is not known, or has earlier restarts in it.
    fn young_loops(&self, (cause, prior): (Cause, f64)) -> impl Iterator<Item = Hypothesis> {
        let count = self.evidence.latest.restarts;
        let most = count.map_or(LONGEST_RAMP, |count| count.saturating_sub(1).min(LONGEST_RAMP));
        (1..=most).flat_map(move |restarts| {
            self.on_each_version(cause, BackOff::Given, prior).map(move |whole| Hypothesis {
                late: count.is_some(),
                earlier_restarts: count.map_or(0, |count| count - restarts),
                restarts,
                ..whole
            })
        })
    }
}
