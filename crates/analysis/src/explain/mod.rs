//! The model run backwards: from what kubectl printed to the loop behind it, and what comes next.
//!
//! An [`Explainer`] simulates pods of every kind of loop with the kernel, keeps those that would
//! have looked the same, and reads the answer off them. It has no back-off formulas of its own.
//!
//! ```
//! use crashloop_analysis::explain::{Evidence, Explainer, Interval, Kind, Options, ObservedState, Observation};
//! use crashloop_kernel::Span;
//!
//! // orders-7d9   0/1   CrashLoopBackOff   4 (67s ago)   2m44s
//! let printed = |secs| Some(Interval::new(Span::from_secs(secs), Span::from_secs(secs + 1)));
//! let mut row = Observation::new(ObservedState::BackingOff, Some(4));
//! (row.ago, row.age) = (printed(67), printed(164));
//!
//! let explanation = Explainer::new(&Options::default())?.explain(&Evidence::new(row), None);
//! let likeliest = &explanation.readings[0];
//! assert_eq!(likeliest.kind, Kind::Crash);
//! assert!(likeliest.run.contains(Span::from_secs(2)));
//! assert_eq!(likeliest.delay, Some(Span::from_secs(80)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod cause;
mod constraints;
mod containers;
mod evidence;
mod fit;
mod library;
mod limits;
mod prior;
mod probes;
mod summary;

mod trajectory;
mod watch;
mod window;

use crashloop_kernel::{Exit, KubeletConfig, ScenarioError, Span, Version};

pub use answer::{Explanation, Forecast, Kind, Misfit, Reading, Verdict};
pub use evidence::{Evidence, Interval, Observation, ObservedState};
// The earlier names, which keep working.
#[doc(hidden)]
pub use evidence::{Observation as Sighting, ObservedState as Shown};

use cause::{Cause, LONG_RUN, LONGEST_RUN};
use constraints::Constraints;
use fit::{Fit, Hypothesis};
use library::Library;
use limits::Limits;
use prior::Prior;
use summary::Summariser;

/// A running pod is looping if that has this share of the weight against its having recovered. Down
/// to the second figure it is unclear, and down to the third its readings are still worth giving.
const LOOPING: (f64, f64, f64) = (0.75, 0.25, 0.01);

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
}

impl Explainer {
    /// An explainer for one cluster. The [module's documentation](self) has an example.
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
        Ok(Self { versions, kubelet_known, library, limits })
    }

    /// The versions that it allows for.
    pub fn versions(&self) -> &[Version] {
        &self.versions
    }

    /// Explains a pod or one container, and forecasts when its count reaches `target`.
    pub fn explain(&self, evidence: &Evidence, target: Option<u32>) -> Explanation {
        let latest = &evidence.latest;
        let constraints = Constraints::new(evidence);
        if let Some(verdict) = self.at_a_glance(evidence, &constraints) {
            return Explanation::bare(verdict);
        }
        let further = target.zip(latest.restarts).map_or(0, |(to, now)| to.saturating_sub(now));
        let fits = self.search(evidence, &constraints, further);
        let looping: f64 = fits.iter().flat_map(|fit| &fit.matches).map(|m| m.weight).sum();
        let ended = fits.iter().map(|fit| fit.ended * odds_of_ending(&fit.hypothesis)).sum::<f64>();
        let share = if looping > 0.0 { looping / (looping + ended) } else { 0.0 };
        let recent = latest.ago.or(latest.age).is_none_or(|ago| ago.low.as_secs_f64() < LONG_RUN);
        let verdict = if share >= LOOPING.0 {
            Verdict::Looping
        } else if share >= LOOPING.1
            || (recent && ended > 0.0 && latest.shown == ObservedState::Running)
        {
            Verdict::Unclear
        } else {
            return Explanation::bare(self.without_a_loop(evidence, ended > 0.0));
        };
        if share < LOOPING.2 {
            return Explanation::bare(verdict);
        }
        let kubelet = &self.library.kubelet;
        let summariser =
            Summariser { evidence, constraints: &constraints, kubelet, has_target: further > 0 };
        let readings = summariser.readings(&fits);
        Explanation { verdict, readings, runs_measured: constraints.measured.is_some() }
    }

    /// The verdicts that need no simulation, among them those of nearly all healthy pods.
    fn at_a_glance(&self, evidence: &Evidence, constraints: &Constraints) -> Option<Verdict> {
        let latest = &evidence.latest;
        let long_ago = latest.ago.is_some_and(|ago| ago.low > Span::from_secs_f64(LONGEST_RUN));
        if latest.shown == ObservedState::Other {
            Some(Verdict::NotRunning)
        } else if latest.shown == ObservedState::Finished {
            Some(self.without_a_loop(evidence, true))
        } else if let Some(misfit) = self.limits.contradiction(evidence) {
            Some(Verdict::NothingFits(misfit))
        } else if latest.restarts == Some(0)
            || (long_ago && latest.shown != ObservedState::BackingOff)
        {
            Some(self.without_a_loop(evidence, true))
        } else if latest.restarts.is_none() && constraints.delay.is_none() {
            Some(if constraints.may_have_ended { Verdict::Unclear } else { Verdict::Looping })
        } else {
            None
        }
    }

    fn search(&self, evidence: &Evidence, constraints: &Constraints, further: u32) -> Vec<Fit> {
        let (versions, kubelet_known) = (&self.versions[..], self.kubelet_known);
        let prior = Prior { evidence, constraints, versions, kubelet_known };
        let loose = constraints.if_runs_vary();
        let fit = |hypothesis: Hypothesis| {
            let constraints =
                loose.as_ref().filter(|_| hypothesis.runs_vary).unwrap_or(constraints);
            hypothesis.fit(constraints, further, &self.library)
        };
        let has_time = |hypothesis: &Hypothesis| self.limits.has_time_for(hypothesis, evidence);
        let mut fits: Vec<Fit> = prior.usual().into_iter().filter(has_time).map(fit).collect();
        let is_plain = |fit: &Fit| fit.hypothesis.model.cause == Cause::Exits(1);
        if !fits.iter().any(|fit| is_alive(fit) && (is_plain(fit) || evidence.probe_killed)) {
            fits.extend(prior.unusual().into_iter().filter(has_time).map(fit));
        }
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
            ObservedState::Running if has_a_past => Verdict::Quiet,
            ObservedState::Running => Verdict::Unclear,
            _ if evidence.exit == Some(Exit::SUCCESS) => Verdict::Quiet,
            _ if has_a_past || misfit() != Misfit::Unmatched => Verdict::Stopped,
            _ => Verdict::NothingFits(Misfit::Unmatched),
        }
    }
}

fn is_alive(fit: &Fit) -> bool {
    !fit.matches.is_empty() || fit.ended > 0.0
}

/// The judged odds that a loop's latest run is its last: the longer it has gone on, the lower.
fn odds_of_ending(hypothesis: &Hypothesis) -> f64 {
    4.0 / f64::from(hypothesis.restarts.max(1)).powi(2)
}
