//! The search for the smallest change of strategy that is enough. Every candidate is simulated.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU32, Ordering};

use crashloop_kernel::{
    Gate, PodCount, RollingUpdate, Scenario, Setup, Span, Start, Strategy, Tool, Workload,
};

use super::change::StrategyChange;
use super::course::{Course, Plan};
use super::forecast::{RolloutForecast, SAFE_PERCENTILE};
use crate::bisect::lowest;
use crate::limit::finished;
use crate::{Error, Result, Sampling, parallel};

/// No longer `minReadySeconds` is tried.
pub(super) const LONGEST_MIN_READY: Span = Span::from_secs(86_400);

/// A rollout that was forecast, to be tried again with changes.
pub(super) struct Search<'a> {
    pub plan: Plan,
    pub scenario: &'a Scenario,
    pub forecast: &'a RolloutForecast,
    pub sampling: &'a Sampling,
}

/// What a change must achieve: by when, and in what share of trials.
struct Aim<'a> {
    until: Option<Span>,
    percent: f64,
    is_met: &'a (dyn Fn(&Course) -> bool + Sync),
}

/// A way to have more pods start at once.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lever {
    Surge,
    Unavailable,
    /// A StatefulSet starts its pods one by one, however many are unavailable, unless it is Parallel.
    Parallel,
}

/// How many pods the strategy means to keep serving.
pub(super) fn pods_kept(scenario: &Scenario) -> u32 {
    let replicas = scenario.workload.replicas();
    match scenario.workload.strategy() {
        Some(Strategy::Recreate) => 0,
        Some(Strategy::RollingUpdate(update)) => {
            let kept = replicas.saturating_sub(scenario.update_limits().unavailable);
            kept.max(update.partition.min(replicas))
        }
        Some(Strategy::OnDelete) | None => replicas,
    }
}

impl Search<'_> {
    /// The gentlest change with which every tool calls the rollout done inside the timeout.
    pub(super) fn strategy_that_fits(&self) -> Result<Option<StrategyChange>> {
        let Some(timeout) = self.plan.timeout.filter(|_| self.forecast.may_time_out()) else {
            return Ok(None);
        };
        let mut base = self.scenario.to_setup();
        let safe_deadline = self.forecast.safe_progress_deadline_seconds.map(Span::from_secs_f64);
        let safe_deadline = safe_deadline.filter(|_| self.forecast.failure_probability > 0.0);
        let fits = Aim {
            until: Some(timeout),
            percent: SAFE_PERCENTILE,
            is_met: &|course| Tool::ALL.iter().all(|&tool| course.is_done_within(tool, timeout)),
        };
        if let (Workload::Deployment(spec), Some(deadline)) = (&mut base.workload, safe_deadline) {
            spec.progress_deadline = deadline;
            if let Some(change) = self.smallest(0..=0, |_| base.clone(), &fits)? {
                return Ok(Some(change));
            }
        }
        for (lever, counts) in self.levers() {
            let pulled = |count| lever.pull(base.clone(), count);
            if let Some(change) = self.smallest(counts, pulled, &fits)? {
                return Ok(Some(change));
            }
        }
        Ok(None)
    }

    /// Whether a bad version leaves fewer pods serving than the strategy means to keep.
    pub(super) fn loses_pods(&self) -> bool {
        self.plan.start == Start::Update
            && self.forecast.outcomes.iter().any(|share| !share.outcome.is_sound())
            && self.forecast.fewest_ready.p5 < pods_kept(self.scenario).into()
    }

    /// The smallest `minReadySeconds` with which it does not.
    pub(super) fn min_ready_that_protects(&self) -> Result<Option<StrategyChange>> {
        if !self.loses_pods() {
            return Ok(None);
        }
        let kept = pods_kept(self.scenario);
        let now = self.scenario.workload.min_ready();
        let with_min_ready = |seconds: u32| {
            let min_ready = Span::from_secs(seconds.into());
            let mut setup = self.scenario.to_setup();
            setup.workload.set_min_ready(min_ready);
            // The API server wants the deadline to be the longer one.
            if let Workload::Deployment(spec) = &mut setup.workload
                && spec.progress_deadline <= min_ready
            {
                spec.progress_deadline = min_ready + (spec.progress_deadline - now);
            }
            setup
        };
        let seconds = now.as_secs() as u32 + 1..=LONGEST_MIN_READY.as_secs() as u32;
        let protects =
            Aim { until: None, percent: 100.0, is_met: &|course| course.fewest.ready >= kept };
        self.smallest(seconds, with_min_ready, &protects)
    }

    /// What to try, in order. Who has no surge may have no room for one, so that comes second.
    /// None takes the last serving pod away.
    fn levers(&self) -> Vec<(Lever, RangeInclusive<u32>)> {
        let scenario = self.scenario;
        let replicas = scenario.workload.replicas();
        let limits = scenario.update_limits();
        let surge = (Lever::Surge, limits.surge + 1..=replicas);
        let all_but_one = replicas.saturating_sub(1);
        let unavailable = (Lever::Unavailable, limits.unavailable + 1..=all_but_one);
        let has_gate = Gate::MaxUnavailableStatefulSet.since() <= scenario.version;
        match (&scenario.workload, self.plan.start) {
            (Workload::StatefulSet(_), Start::Install) => vec![(Lever::Parallel, 0..=0)],
            (_, Start::Install) => Vec::new(),
            (Workload::StatefulSet(_), _) if !has_gate => Vec::new(),
            (Workload::StatefulSet(_), _) => {
                vec![unavailable, (Lever::Parallel, limits.unavailable.max(2)..=all_but_one)]
            }
            (workload, _) if workload.strategy() == Some(Strategy::Recreate) => vec![surge],
            _ if limits.surge > 0 => vec![surge],
            _ => vec![unavailable, surge],
        }
    }

    /// The change with the lowest number that meets the aim.
    fn smallest(
        &self,
        numbers: RangeInclusive<u32>,
        changed: impl Fn(u32) -> Setup,
        aim: &Aim<'_>,
    ) -> Result<Option<StrategyChange>> {
        if numbers.is_empty() {
            return Ok(None);
        }
        let suffices = |number, trials| match changed(number).validate() {
            Ok(scenario) => self.meets(aim, &scenario, trials),
            Err(_) => true, // The search ends here, and the refusal is reported below.
        };
        let trials = self.forecast.trials;
        let most = *numbers.end();
        let rough = lowest(*numbers.start(), most, |number| suffices(number, trials.div_ceil(20)));
        let found = rough.and_then(|least| lowest(least, most, |number| suffices(number, trials)));
        let Some(number) = found else { return Ok(None) };
        let scenario =
            changed(number).validate().map_err(|error| Error::Usage(error.to_string()))?;
        let plan = Plan { until: None, ..self.plan };
        let forecast =
            RolloutForecast::of(&plan, &scenario, &self.sampling.first(trials.div_ceil(4)))?;
        Ok(Some(StrategyChange::between(self.scenario, &scenario, &forecast)))
    }

    /// It stops as soon as too many trials have missed, so a poor candidate costs little.
    fn meets(&self, aim: &Aim<'_>, scenario: &Scenario, trials: u32) -> bool {
        let plan = Plan { until: aim.until, ..self.plan };
        let allowed = (f64::from(trials) * (100.0 - aim.percent) / 100.0) as u32;
        let misses = AtomicU32::new(0);
        let try_one = |trial| {
            let (course, summary) = plan.follow(scenario, self.sampling.timing(trial as u64));
            let is_shown = finished(summary).is_ok() && (aim.is_met)(&course);
            if is_shown || misses.fetch_add(1, Ordering::Relaxed) < allowed {
                Ok(())
            } else {
                Err(())
            }
        };
        parallel::try_map_range(trials as usize, try_one).is_ok()
    }
}

impl Lever {
    /// With a count of zero, the limits stay as they are.
    fn pull(self, mut setup: Setup, count: u32) -> Setup {
        const NONE: PodCount = PodCount::Pods(0);
        let gate = Gate::MaxUnavailableStatefulSet;
        if let Workload::StatefulSet(set) = &mut setup.workload {
            set.is_parallel |= self == Self::Parallel;
            if count > 0 && !setup.kubelet.gates.is_on(gate, setup.version) {
                setup.kubelet.gates.set(gate, true);
            }
        }
        let is_daemon_set = matches!(setup.workload, Workload::DaemonSet(_));
        if let Some(strategy) = setup.workload.strategy_mut().filter(|_| count > 0) {
            let mut update = match *strategy {
                Strategy::RollingUpdate(update) => update,
                Strategy::Recreate | Strategy::OnDelete => RollingUpdate::new(NONE, NONE),
            };
            match self {
                Self::Surge => update.max_surge = PodCount::Pods(count),
                Self::Unavailable | Self::Parallel => {
                    update.max_unavailable = PodCount::Pods(count)
                }
            }
            if self == Self::Surge && is_daemon_set {
                update.max_unavailable = NONE; // It may have only one of the two.
            }
            *strategy = Strategy::RollingUpdate(update);
        }
        setup
    }
}
