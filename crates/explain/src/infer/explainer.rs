//! From the evidence to a verdict: which loops are tried, and how their weights decide.

use std::sync::OnceLock;

use crashloop_kernel::{Container, Exit, KubeletConfig, ScenarioError, Setup, Span, Version};

use super::candidates::{Prior, odds_of_probe};
use super::constraints::Constraints;
use super::fit::Fit;
use super::hypothesis::{Hypothesis, Onset};
use super::library::Library;
use super::likelihood::{occasional, odds_of_ending};
use super::limits::Limits;
use super::model::{BackOff, Cause, LONG_RUN, SLOW_RUN};
use super::pull::Pulls;
use super::slow::SlowLoop;
use super::summary::Summariser;
use super::{
    Evidence, Explanation, Interval, Kind, Misfit, NodeFault, Observation, ObservedState, Reading,
    Verdict, priors,
};

/// A running pod is looping if that has this share of the weight against its having recovered. Down
/// to the second figure it is unclear, and down to the third its readings are still worth giving.
const LOOPING: (f64, f64, f64) = (0.75, 0.25, 0.01);

/// Beside a slow loop, a reading with less of the weight is left out.
const LEAST_WEIGHT: f64 = 0.02;

/// What is known about the cluster, and how large a sample to draw.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The cluster's version. Without one, kubelets before and from 1.35 are both allowed for.
    pub version: Option<Version>,
    /// The kubelet's settings. Without them, shorter back-offs are tried if the default fails.
    pub kubelet: Option<KubeletConfig>,
    /// Picks the sample.
    pub seed: u64,
    /// About how many pods stand for one kind of loop on one kubelet; from 800 to 100,000 are used.
    pub trials: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self { version: None, kubelet: None, seed: 0, trials: 4800 }
    }
}

/// Explains pods. It keeps what it has simulated, so use one for many pods, from any thread; each
/// answer is the same as if it had been the only one.
#[derive(Debug)]
pub struct Explainer {
    versions: Vec<Version>,
    kubelet_known: bool,
    library: Library,
    limits: Limits,
    pulls: OnceLock<Pulls>,
}

impl Explainer {
    /// An explainer for one cluster. The [module's documentation](super) has an example.
    ///
    /// # Errors
    /// If no kubelet of the version, or of either default version, would start with the settings.
    pub fn new(options: &Options) -> Result<Self, ScenarioError> {
        let kubelet = options.kubelet.clone().unwrap_or_default();
        let kubelet_known = options.kubelet.is_some();
        let mut versions = (options.version)
            .map_or(vec![Version::LAST_WITH_RETRY_TIMER, Version::NEWEST], |given| vec![given]);
        versions.retain(|&version| kubelet.curve(version).is_ok());
        let oldest = versions.first().copied().or(options.version).unwrap_or(Version::NEWEST);
        let limits = Limits::new(oldest, &kubelet, kubelet_known)?;
        let library = Library::new(kubelet, options.seed, (options.trials / 100).clamp(8, 1000));
        Ok(Self { versions, kubelet_known, library, limits, pulls: OnceLock::new() })
    }

    /// The versions that it allows for.
    pub fn versions(&self) -> &[Version] {
        &self.versions
    }

    pub(crate) fn newest_version(&self) -> Version {
        self.versions.last().copied().unwrap_or(Version::NEWEST)
    }

    /// Explains a pod or one container, and forecasts when its count reaches `target`.
    pub fn explain(&self, evidence: &Evidence, target: Option<u32>) -> Explanation {
        let latest = &evidence.latest;
        let further = target.zip(latest.restarts).map_or(0, |(to, now)| to.saturating_sub(now));
        match (latest.shown, evidence.node_fault) {
            (ObservedState::PullFailed | ObservedState::PullBackOff, _) => self.failed_pull(latest),
            (shown, Some(NodeFault::Recurring)) if shown.is_in_a_loop() => {
                // A static pod's count outlives its AGE, and a new sandbox may have reset the
                // waits.
                let latest = Observation { restarts: None, age: None, containers: 1, ..*latest };
                let uncounted =
                    Evidence { latest, earlier: Vec::new(), exit_age: None, ..evidence.clone() };
                self.weigh(&uncounted, further)
            }
            (_, Some(NodeFault::Restarted)) => self.after_node_restart(evidence),
            _ => self.weigh(evidence, further),
        }
    }

    /// Holds a slow loop, if one fits, against the simulated ones.
    fn weigh(&self, evidence: &Evidence, further: u32) -> Explanation {
        let constraints = Constraints::new(evidence);
        let slow = SlowLoop::find(evidence, &constraints, self.limits.wait_after_reset);
        let slow_weight = slow.map_or(Some(0.0), |slow| slow.weight(&constraints));
        let (fast, fast_weight) = match self.at_a_glance(evidence, &constraints) {
            Some(verdict) => (Explanation::bare(verdict), 0.0),
            None if slow_weight.is_none() => (Explanation::bare(Verdict::Quiet), 0.0),
            None => self.simulated(evidence, &constraints, further),
        };
        let has_fast_loop = !fast.readings.is_empty();
        let is_better = |slow: &SlowLoop| match slow.verdict {
            _ if matches!(fast.verdict, Verdict::NothingFits(Misfit::ExitBeforeCreation)) => false,
            Verdict::Quiet => fast.verdict == Verdict::Quiet,
            _ => !has_fast_loop || slow_weight > Some(0.0),
        };
        let Some(slow) = slow.filter(is_better) else { return fast };

        let slow_weight = slow_weight.unwrap_or_default() * self.versions.len() as f64;
        let share = if has_fast_loop { slow_weight / (slow_weight + fast_weight) } else { 1.0 };
        let mut readings = self.slow_readings(&slow, evidence, &constraints, further);
        readings.iter_mut().for_each(|reading| reading.weight *= share);
        let scaled =
            |reading: Reading| Reading { weight: reading.weight * (1.0 - share), ..reading };
        readings.extend(fast.readings.into_iter().map(scaled));
        readings.retain(|reading| reading.weight >= LEAST_WEIGHT);
        readings.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        match readings.first().is_some_and(|first| first.is_slow) {
            true => {
                Explanation { verdict: slow.verdict, readings, runs_measured: slow.is_measured }
            }
            false => Explanation { readings, ..fast },
        }
    }

    /// A slow loop as a crash and as a probe's kills, whose times cannot tell them apart.
    fn slow_readings(
        &self,
        slow: &SlowLoop,
        evidence: &Evidence,
        constraints: &Constraints,
        further: u32,
    ) -> Vec<Reading> {
        let lacks_liveness = evidence.container.as_ref().is_some_and(|one| one.liveness.is_none());
        let odds =
            if lacks_liveness { 0.0 } else { priors::PROBE * odds_of_probe(evidence, constraints) };
        let probe =
            if evidence.probe_killed && odds > 0.0 { 1.0 } else { odds / (odds + priors::CRASH) };
        let mut setup = Setup::new(Vec::new()).with_version(self.newest_version());
        setup.kubelet = self.library.kubelet.clone();
        let reading =
            |(kind, weight)| Reading { weight, ..slow.reading(kind, evidence, &setup, further) };
        [(Kind::Crash, 1.0 - probe), (Kind::ProbeKill, probe)].map(reading).into()
    }

    /// The simulated loops that fit, and their weight.
    fn simulated(
        &self,
        evidence: &Evidence,
        constraints: &Constraints,
        further: u32,
    ) -> (Explanation, f64) {
        let latest = &evidence.latest;
        let prior = Prior::new(evidence, constraints, &self.versions, self.kubelet_known);
        let fits = self.search(evidence, constraints, &prior, further);
        let looping: f64 = fits.iter().flat_map(|fit| &fit.matches).map(|m| m.weight).sum();
        let ended = fits.iter().map(|fit| fit.ended * odds_of_ending(evidence, &fit.hypothesis));
        let ended = ended.sum::<f64>() + occasional(constraints) * self.versions.len() as f64;
        let share = if looping > 0.0 { looping / (looping + ended) } else { 0.0 };
        let since = latest.ago.or(evidence.started_ago).or(latest.age);
        let recent = since.is_none_or(|ago| ago.low.as_secs_f64() < LONG_RUN);
        let keeps_being_killed =
            evidence.probe_killed && evidence.least_restarts > 2 && latest.ago.is_some() && recent;
        let verdict = if share >= LOOPING.0 || evidence.node_fault.is_some() || keeps_being_killed {
            Verdict::Looping
        } else if share >= LOOPING.1
            || (recent && ended > 0.0 && latest.shown == ObservedState::Running)
        {
            Verdict::Unclear
        } else {
            return (Explanation::bare(self.without_a_loop(evidence, ended > 0.0)), 0.0);
        };
        let settled = match evidence.node_fault {
            Some(_) => Some(Kind::NodeRestart),
            None => prior.is_probe_settled().then_some(Kind::ProbeKill),
        };
        if share < LOOPING.2 && settled.is_none() {
            return (Explanation::bare(verdict), 0.0);
        }
        let kubelet = &self.library.kubelet;
        let summariser = Summariser { evidence, constraints, kubelet, further, settled };
        let mut readings = summariser.readings(&fits);
        if !constraints.are_detailed()
            && settled.is_none()
            && evidence.exit.is_none()
            && !evidence.probe_failed
        {
            doubt_the_probe(&mut readings);
        }
        (Explanation { verdict, readings, runs_measured: constraints.measured.is_some() }, looping)
    }

    /// With `imagePullPolicy: Always` each restart pulls, so a failed pull can hide a loop.
    fn failed_pull(&self, latest: &Observation) -> Explanation {
        let simulate = || Pulls::simulate(self.newest_version(), self.library.seed);
        let readings = self.pulls.get_or_init(simulate).reading(latest).into_iter().collect();
        let just_exited = latest.ago.is_some_and(|ago| ago.low.as_secs_f64() < 2.0 * LONG_RUN);
        let is_looping = just_exited && latest.restarts > Some(1);
        let verdict = if is_looping { Verdict::Looping } else { Verdict::NotRunning };
        Explanation { verdict, readings, runs_measured: false }
    }

    fn after_node_restart(&self, evidence: &Evidence) -> Explanation {
        let latest = &evidence.latest;
        let measured = evidence.runs.last().copied();
        let unknown = Interval::new(Span::ZERO, latest.age.map_or(Span::ZERO, |age| age.high));
        let run = measured.map_or(unknown, Interval::exactly);
        let setup = Setup::new(vec![Container::new("app")]);
        let verdict = match latest.shown {
            ObservedState::Running => Verdict::Quiet,
            ObservedState::Finished => Verdict::Stopped,
            _ => Verdict::NotRunning,
        };
        let readings = vec![Reading::bare(Kind::NodeRestart, run, setup)];
        Explanation { verdict, readings, runs_measured: measured.is_some() }
    }

    /// The verdicts that need no simulation, among them those of nearly all healthy pods.
    fn at_a_glance(&self, evidence: &Evidence, constraints: &Constraints) -> Option<Verdict> {
        let latest = &evidence.latest;
        let is_over = |limit: f64| move |time: Span| time.as_secs_f64() > limit;
        let is_running = latest.shown == ObservedState::Running;
        let long_ago =
            latest.ago.or(evidence.started_ago).map(|ago| ago.low).is_some_and(is_over(SLOW_RUN));
        let was_left = !is_running
            && evidence.started_ago.map(|ago| ago.low).is_some_and(is_over(2.0 * LONG_RUN));
        let ran_long = is_running && evidence.runs.last().copied().is_some_and(is_over(SLOW_RUN));
        let has_only_events = latest.restarts.is_none()
            && !constraints.are_detailed()
            && !evidence.probe_killed
            && evidence.node_fault.is_none();
        if latest.shown == ObservedState::Other {
            Some(Verdict::NotRunning)
        } else if latest.shown == ObservedState::Unknown {
            Some(Verdict::Unclear)
        } else if latest.shown == ObservedState::Finished {
            Some(self.without_a_loop(evidence, true))
        } else if let Some(misfit) = self.limits.contradiction(evidence) {
            Some(Verdict::NothingFits(misfit))
        } else if latest.restarts == Some(0)
            || was_left
            || ran_long
            || (long_ago && latest.shown != ObservedState::BackingOff)
        {
            Some(self.without_a_loop(evidence, true))
        } else if has_only_events {
            Some(if constraints.may_have_ended { Verdict::Unclear } else { Verdict::Looping })
        } else {
            None
        }
    }

    fn search(
        &self,
        evidence: &Evidence,
        constraints: &Constraints,
        prior: &Prior<'_>,
        further: u32,
    ) -> Vec<Fit> {
        let loose = constraints.if_runs_vary();
        let fit = |hypothesis: Hypothesis| {
            let constraints =
                loose.as_ref().filter(|_| hypothesis.runs_vary).unwrap_or(constraints);
            let fit = |hypothesis| Fit::new(hypothesis, constraints, further, &self.library);
            match (fit(hypothesis), hypothesis.slip()) {
                (unslipped, Some(slipped)) if unslipped.matches.is_empty() => {
                    Some(fit(slipped)).filter(|fit| !fit.matches.is_empty()).unwrap_or(unslipped)
                }
                (unslipped, _) => unslipped,
            }
        };
        let has_time = |hypothesis: &Hypothesis| self.limits.has_time_for(hypothesis, evidence);
        let mut fits: Vec<Fit> = prior.usual().into_iter().filter(has_time).map(fit).collect();
        let is_expected = |cause: Cause| match prior.is_probe_settled() {
            true => cause.is_probe(),
            false => cause == Cause::Exits(1),
        };
        let alive =
            fits.iter().filter(|fit| fit.is_alive() && is_expected(fit.hypothesis.model.cause));
        let is_worth_trying: fn(&Hypothesis) -> bool =
            match alive.map(|fit| fit.hypothesis.onset == Onset::Late).min() {
                None => |_| true,
                // A measured run that needs a late start may instead be one of many lengths.
                Some(true) if constraints.measured.is_some() => {
                    |one| one.onset != Onset::Late && one.model.back_off == BackOff::Given
                }
                Some(_) => return fits,
            };
        fits.extend(prior.unusual().into_iter().filter(is_worth_trying).filter(has_time).map(fit));
        fits
    }

    /// `has_a_past` says that the restarts could have happened, though they have stopped.
    fn without_a_loop(&self, evidence: &Evidence, has_a_past: bool) -> Verdict {
        let misfit = || self.limits.misfit(evidence);
        match evidence.latest.shown {
            ObservedState::BackingOff => Verdict::NothingFits(misfit()),
            _ if !has_a_past && matches!(misfit(), Misfit::TooManyRestarts { .. }) => {
                Verdict::NothingFits(misfit())
            }
            ObservedState::Running if has_a_past && !is_undated_habit(evidence) => Verdict::Quiet,
            ObservedState::Running => Verdict::Unclear,
            _ if evidence.exit == Some(Exit::SUCCESS) => Verdict::Quiet,
            ObservedState::Down if evidence.exit == Some(Exit::StartError) => Verdict::NotRunning,
            _ if has_a_past || misfit() != Misfit::Unmatched => Verdict::Stopped,
            _ => Verdict::NothingFits(Misfit::Unmatched),
        }
    }
}

/// Whether a row has several restarts and no "ago", so that nothing shows them to have stopped.
fn is_undated_habit(evidence: &Evidence) -> bool {
    let Observation { restarts, ago, age, .. } = evidence.latest;
    let is_young =
        age.is_some_and(|age| age.low.as_secs_f64() < SLOW_RUN * f64::from(restarts.unwrap_or(0)));
    ago.or(evidence.started_ago).is_none() && restarts > Some(2) && is_young
}

/// Takes from a probe the weight that one row cannot give it, and hands that to the next reading.
fn doubt_the_probe(readings: &mut [Reading]) {
    if let [first @ Reading { kind: Kind::ProbeKill, .. }, others @ ..] = readings {
        let excess = (first.weight - priors::PROBE_FROM_A_ROW).max(0.0);
        first.weight -= excess;
        others.iter_mut().take(1).for_each(|next| next.weight += excess);
    }
}
