//! Running many trials, in parallel and repeatably.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crashloop_kernel::{Timing, TrialSummary};

use crate::limit::finished;
use crate::settings::values;
use crate::{Error, Limit, Spread, parallel};

const DEFAULT_TRIALS: u32 = 10_000;
const MOST_TRIALS: u32 = 10_000_000;
/// About a second of work, to which the default is cut. Steps, unlike a clock, give the same cut on
/// every machine.
const STEP_BUDGET: u64 = 40_000_000;
/// Up to twice the budget is spent to get this many trials.
const FEW_TRIALS: u64 = 60;
/// With fewer than this there is no range to speak of.
const FEWEST_TRIALS: u64 = 10;
/// The cost of a trial is judged from this many.
const PILOTS: u32 = 8;
/// A trial of a whole workload has dearer steps, and its many pods narrow the range of its figures.
const WORKLOAD_STEP_BUDGET: u64 = 1_000_000;
const WORKLOAD_TRIALS: u64 = 1000;

type OnProgress = dyn Fn(u64, u64) + Send + Sync;

/// How a sample is drawn and summarised.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Sampling {
    /// How many trials to run. Left unset it is 10,000, or fewer where each trial is long.
    pub trials: Option<u32>,
    /// Picks the sample.
    pub seed: u64,
    /// One more percentile for each [`Spread`], above 0 and up to 100.
    pub percentile: Option<f64>,
    /// What stands in for [`DEFAULT_TRIALS`].
    default_trials: Option<u32>,
    on_progress: Option<Arc<OnProgress>>,
}

impl Sampling {
    /// Sets [`Self::trials`].
    #[must_use]
    pub fn with_trials(self, trials: impl Into<Option<u32>>) -> Self {
        Self { trials: trials.into(), ..self }
    }

    /// Sets [`Self::seed`].
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets [`Self::percentile`].
    #[must_use]
    pub fn with_percentile(self, percentile: impl Into<Option<f64>>) -> Self {
        Self { percentile: percentile.into(), ..self }
    }

    /// Sets `trials`, `seed` or `percentile` as the flag of that name does.
    ///
    /// # Errors
    /// If there is no such setting, or the text is not one of its values.
    pub fn with(self, name: &str, text: &str) -> Result<Self, Error> {
        let text = text.trim();
        let changed = match name {
            "trials" => values::count(text, 1..=MOST_TRIALS).map(|count| self.with_trials(count)),
            "seed" => {
                text.parse().map(|seed| self.with_seed(seed)).or(Err("give a whole number".into()))
            }
            "percentile" => values::percentile(text).map(|one| self.with_percentile(one)),
            _ => Err("there is no such setting".to_owned()),
        };
        changed.map_err(|problem| Error::flag(name, problem))
    }

    /// Has `report(done, total)` called from time to time, from any thread.
    pub fn on_progress(&mut self, report: impl Fn(u64, u64) + Send + Sync + 'static) {
        self.on_progress = Some(Arc::new(report));
    }

    /// The timing of one trial of the sample.
    pub fn timing(&self, trial: u64) -> Timing {
        Timing::Sampled { seed: self.seed, trial }
    }

    /// The same sample, cut to its first `trials`.
    pub fn first(&self, trials: u32) -> Self {
        Self { trials: Some(trials), ..self.clone() }
    }

    /// The same sample, with no more than `most` trials unless a number was asked for.
    pub fn by_default_at_most(&self, most: u64) -> Self {
        Self { default_trials: Some(most.min(DEFAULT_TRIALS.into()) as u32), ..self.clone() }
    }

    /// Like [`Self::map`], for trials of a whole workload. The first decides how many there are.
    pub(crate) fn map_workload<T: Send>(
        &self,
        trial: impl Fn(Timing) -> (T, TrialSummary) + Sync,
    ) -> Result<Vec<T>, Limit> {
        if self.trials.is_some() {
            return self.map(trial);
        }
        let (first, summary) = trial(self.timing(0));
        let steps = finished(summary)?.steps;
        let within = |budget: u64| budget / steps.max(1);
        let few = within(5 * WORKLOAD_STEP_BUDGET).clamp(1, FEWEST_TRIALS);
        let affordable = within(WORKLOAD_STEP_BUDGET).clamp(few, WORKLOAD_TRIALS) as u32;
        match one_digit(affordable.min(self.full_size())) {
            1 => Ok(vec![first]),
            trials => self.first(trials).map(trial),
        }
    }

    /// The number of trials, where each is cheap.
    pub fn full_size(&self) -> u32 {
        self.trials.or(self.default_trials).unwrap_or(DEFAULT_TRIALS)
    }

    /// The spread of some values, with the percentile that was asked for.
    pub fn spread(&self, values: impl IntoIterator<Item = f64>) -> Option<Spread> {
        Spread::of(values, self.percentile)
    }

    /// A counter of `total` pieces of work that reports to [`Self::on_progress`].
    pub fn progress(&self, total: u64) -> Progress<'_> {
        Progress { report: self.on_progress.as_deref(), done: AtomicU64::new(0), total }
    }

    /// The default number of trials, given the `steps` that `pilots` of them took.
    fn affordable(&self, pilots: u32, steps: u64) -> Result<u32, Limit> {
        let within = |budget: u64| budget * u64::from(pilots) / steps.max(1);
        match within(STEP_BUDGET).max(within(2 * STEP_BUDGET).min(FEW_TRIALS)) {
            ..FEWEST_TRIALS if pilots > 0 => {
                Err(Limit::TooSlow(steps / u64::from(pilots) / 1_000_000))
            }
            trials => Ok(one_digit(trials.min(self.full_size().into()) as u32)),
        }
    }

    /// Runs every trial, and returns their results in order.
    pub fn map<T: Send>(
        &self,
        trial: impl Fn(Timing) -> (T, TrialSummary) + Sync,
    ) -> Result<Vec<T>, Limit> {
        self.map_numbered(|_, timing| trial(timing))
    }

    /// Like [`Self::map`], for work that also depends on the trial's number.
    pub fn map_numbered<T: Send>(
        &self,
        trial: impl Fn(u32, Timing) -> (T, TrialSummary) + Sync,
    ) -> Result<Vec<T>, Limit> {
        let run = |index: u32| {
            let (result, summary) = trial(index, self.timing(index.into()));
            finished(summary).map(|summary| (result, summary.steps))
        };
        let mut results = Vec::new();
        let mut steps = 0;
        while results.len() < self.full_size().min(PILOTS) as usize && steps < STEP_BUDGET / 5 {
            let (result, cost) = run(results.len() as u32)?;
            results.push(result);
            steps += cost;
        }
        let pilots = results.len() as u32;
        let trials = self.trials.map_or_else(|| self.affordable(pilots, steps), Ok)?;
        if trials == 0 {
            return Err(Limit::Zero("the number of trials"));
        }

        let progress = self.progress(trials.into());
        let batch = trials.div_ceil(100);
        let firsts: Vec<u32> = (pilots..trials).step_by(batch as usize).collect();
        let batches: Vec<Vec<T>> = parallel::try_map_range(firsts.len(), |index| {
            let trials = (firsts[index]..trials).take(batch as usize);
            let results: Result<_, Limit> = trials.map(|trial| Ok(run(trial)?.0)).collect();
            progress.advance(batch.into());
            results
        })?;
        results.reserve_exact((trials - pilots) as usize);
        results.extend(batches.into_iter().flatten());
        Ok(results)
    }
}

/// Rounds down to one significant digit, since the number is shown to people.
fn one_digit(count: u32) -> u32 {
    count - count % 10_u32.pow(count.max(1).ilog10())
}

impl fmt::Debug for Sampling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampling")
            .field("trials", &self.trials)
            .field("seed", &self.seed)
            .field("percentile", &self.percentile)
            .finish_non_exhaustive()
    }
}

/// A counter of work that is done.
pub struct Progress<'s> {
    report: Option<&'s OnProgress>,
    done: AtomicU64,
    total: u64,
}

impl Progress<'_> {
    /// Counts so many more pieces as done.
    pub fn advance(&self, by: u64) {
        if let Some(report) = self.report {
            let done = self.done.fetch_add(by, Ordering::Relaxed) + by;
            report(done.min(self.total), self.total);
        }
    }
}
