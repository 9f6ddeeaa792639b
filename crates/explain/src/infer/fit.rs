//! Holds the pods of one model against the constraints, and weighs each that could be the one seen.

use crashloop_kernel::Span;

use super::constraints::Constraints;
use super::hypothesis::{Hypothesis, Onset};
use super::library::{Library, PILOT, Stratum};
use super::likelihood::{chance_late, chance_of_run, chance_prompt};
use super::model::{Cause, LONG_RUN};
use super::range::Range;
use super::row_constraint::{MatchWindow, RowConstraint};
use super::trajectory::Trajectory;
use super::{ObservedState, priors, watch};

/// A late loop begins at least this long after the usual first start.
const LEAST_LATENESS: f64 = 5.0;
/// A band of run times with less of the prior than this is rare.
const RARE_BAND: f64 = 0.015;
/// However many strata may match, about as many pods are tried as this many hold.
const STRATA_WORTH: usize = 6;

/// A simulated pod that could be the one seen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Match {
    pub weight: f64,
    pub run: f64,
    /// What "ago" may read.
    pub ago: Range,
    /// How much later than the simulated loop the real one began.
    pub lateness: Range,
    /// From the exit to the next restart, and to the one asked about.
    pub next: f64,
    pub target: f64,
    /// How much longer or shorter a real run may be.
    pub variation: f64,
    /// The wait that follows the run under way. `None` between runs.
    pub will_wait: Option<f64>,
    pub delay: Option<Span>,
    pub period: f64,
    pub resets: bool,
}

/// The outcome of trying one hypothesis.
#[derive(Debug)]
pub(super) struct Fit {
    pub hypothesis: Hypothesis,
    pub matches: Vec<Match>,
    /// The weight of the same pods, had their latest run been their last.
    pub ended: f64,
}

impl Fit {
    /// `further` is how many restarts away the one asked about is.
    pub(super) fn new(
        hypothesis: Hypothesis,
        constraints: &Constraints,
        further: u32,
        library: &Library,
    ) -> Self {
        let own = |row: &RowConstraint| {
            Some(RowConstraint { restarts: row.restarts.checked_sub(hypothesis.offset())?, ..*row })
        };
        let row = RowConstraint { restarts: hypothesis.restarts, ..constraints.latest };
        let rows = constraints.earlier.iter().filter_map(own).chain([row]).collect();
        let fitter = Fitter { hypothesis, constraints, row, rows, further };
        let mut fit = Self { hypothesis, matches: Vec::new(), ended: 0.0 };
        let strata = library.strata(hypothesis.model);
        let strata: Vec<_> = strata.iter().filter(|one| fitter.may_match(one, library)).collect();
        for stratum in &strata {
            let count = fitter.sample_size(stratum, strata.len(), library);
            fitter.try_stratum(stratum, library.pods(stratum, count), &mut fit);
        }
        fit
    }

    pub(super) fn is_alive(&self) -> bool {
        !self.matches.is_empty() || self.ended > 0.0
    }
}

struct Fitter<'c> {
    hypothesis: Hypothesis,
    constraints: &'c Constraints,
    /// The latest row and all of them, counting only the loop's own restarts.
    row: RowConstraint,
    rows: Vec<RowConstraint>,
    further: u32,
}

impl Fitter<'_> {
    /// Whether the age leaves only some run times open.
    fn is_pinned(&self) -> bool {
        self.hypothesis.onset == Onset::Creation && self.constraints.is_dated()
    }

    /// How many pods to try of a stratum that is one of `strata` that may match.
    fn sample_size(&self, stratum: &Stratum, strata: usize, library: &Library) -> usize {
        let is_detailed = self.constraints.are_detailed();
        if self.is_pinned() || self.constraints.runs.is_some() {
            // From one row, a probe is mostly the second reading, which can be rougher.
            let is_rough = self.hypothesis.model.cause.is_probe() && !is_detailed;
            let worth = if is_rough { STRATA_WORTH / 2 } else { STRATA_WORTH };
            (worth * library.stratum_size as usize).div_ceil(strata).max(PILOT)
        } else if stratum.prior < RARE_BAND
            && self.row.shown == ObservedState::BackingOff
            && !is_detailed
        {
            // Between runs every band fits, so the rare ones need few pods.
            PILOT / 3
        } else {
            PILOT
        }
    }

    /// Long runs would fit any pod at all, unless its age or its "ago" calls for them.
    fn may_run_long(&self) -> bool {
        let has_run_long = self.row.ago.is_some_and(|ago| ago.low > LONG_RUN / 2.0);
        self.is_pinned() || (self.hypothesis.onset == Onset::Creation && has_run_long)
    }

    fn may_match(&self, stratum: &Stratum, library: &Library) -> bool {
        let has_the_run = match self.constraints.runs {
            Some(runs) => runs.overlap(stratum.band.widen(1.5 * self.tick())).is_some(),
            None => stratum.band.low < LONG_RUN || self.may_run_long(),
        };
        has_the_run
            && !self.outlasts_the_pod(stratum)
            && (!self.is_pinned() || self.is_near(library.pilot(stratum), stratum))
    }

    fn try_stratum<'p>(
        &self,
        stratum: &Stratum,
        pods: impl Iterator<Item = &'p Trajectory> + Clone,
        fit: &mut Fit,
    ) {
        let blur = self.blur(stratum);
        let first = fit.matches.len();
        let mut ended = 0.0;
        for pod in pods.clone() {
            let agreement = self.agreement(pod);
            if agreement == 0.0 {
                continue;
            }
            for window in self.row.windows(pod) {
                // The real wait is known, so the run under way is laid from the real start.
                let shift = self.wait_overrun(pod);
                let ago = window.ago + shift;
                let trust = window.trust * agreement;
                let window = MatchWindow { ago, trust, ..window };
                let mut take = |window: MatchWindow| {
                    let placed = self.place(pod, window, blur);
                    fit.matches
                        .extend(placed.map(|at| self.describe(pod, window.exit - shift, at)));
                };
                take(window);
                if self.row.shown == ObservedState::Running && self.variation() > 0.0 {
                    let ago = Range::new(ago.high, ago.high + self.variation() * pod.run);
                    take(MatchWindow { ago, trust: trust * priors::OVERRUN, ..window });
                }
                if self.constraints.may_have_ended {
                    let open =
                        MatchWindow { ago: Range { high: Range::ANY.high, ..ago }, ..window };
                    ended += self.place(pod, open, blur).map_or(0.0, |placed| placed.weight);
                }
            }
        }
        if fit.matches.len() > first || ended > 0.0 {
            let share = self.hypothesis.prior * stratum.prior / pods.clone().count() as f64;
            let scale = share * watch::likelihood(&self.rows, pods);
            fit.matches[first..].iter_mut().for_each(|found| found.weight *= scale);
            fit.ended += ended * scale;
        }
    }

    /// Whether so many runs of this length would take longer than the pod has lived, with no waits.
    fn outlasts_the_pod(&self, stratum: &Stratum) -> bool {
        let is_alone = !matches!(self.hypothesis.model.cause, Cause::Exits(2..));
        let run = stratum.band.low - stratum.band.width() - self.tick();
        is_alone && self.row.age.is_some_and(|age| run * f64::from(self.row.restarts) > age.high)
    }

    fn tick(&self) -> f64 {
        self.hypothesis.model.cause.tick()
    }

    /// How far a real run may be from the simulated one, as a share of it.
    fn variation(&self) -> f64 {
        let Hypothesis { model, onset, restarts, runs_vary, .. } = self.hypothesis;
        let least = if model.cause.is_probe() { 0.0 } else { priors::STEADY_VARIATION };
        if runs_vary {
            priors::WIDE_VARIATION
        } else if onset != Onset::Late && self.constraints.is_dated() {
            // The more runs the age bears out, the less doubt is left.
            least.max(priors::UNCONFIRMED_VARIATION / f64::from(restarts.max(1)).powi(2))
        } else if self.constraints.measured.is_some() && !model.cause.is_probe() {
            priors::UNCONFIRMED_VARIATION
        } else {
            0.0
        }
    }

    /// How much longer than the simulated wait the real one before the run under way was.
    fn wait_overrun(&self, pod: &Trajectory) -> f64 {
        let waited = self.constraints.waited.filter(|_| self.row.shown == ObservedState::Running);
        waited.map_or(0.0, |waited| waited - pod.waited(self.row.restarts))
    }

    /// How far an exit may miss and still count. Each pod stands for its neighbours in the band,
    /// and for the jitter that it did not draw.
    fn blur(&self, stratum: &Stratum) -> f64 {
        let runs = f64::from(self.row.restarts) + 1.0;
        3.0 + 2.0 * runs.sqrt() + runs * stratum.band.width() / 4.0
    }

    /// Whether the pilot exits near enough to the right age for its stratum to be simulated.
    fn is_near(&self, pilot: &[Trajectory], stratum: &Stratum) -> bool {
        let misses = pilot.iter().flat_map(|pod| self.row.windows(pod)).filter_map(|seen| {
            let open = if self.constraints.may_have_ended { Range::ANY } else { seen.ago };
            Some(self.constraints.exit_age(self.row.ago.unwrap_or(open))? + -seen.exit)
        });
        let reach =
            3.0 * self.blur(stratum) + f64::from(self.row.restarts) * stratum.band.width() / 4.0;
        misses.reduce(Range::hull).is_some_and(|misses| misses.widen(reach).contains(0.0))
    }

    /// How well a pod agrees with the run, the delay and the wait, where they were measured.
    fn agreement(&self, pod: &Trajectory) -> f64 {
        let constraints = self.constraints;
        let restarts = self.row.restarts;
        if constraints.runs.is_some_and(|runs| {
            !runs.widen(0.8 * self.tick().min(runs.high / 2.0)).contains(pod.run)
        }) || constraints.delay.is_some_and(|delay| pod.delay(restarts) != Some(delay))
        {
            return 0.0;
        }
        let by_wait = constraints.waited.map_or(1.0, |waited| {
            let simulated = pod.waited(restarts);
            // The last resort allows for an odd wait too.
            let least = if self.hypothesis.runs_vary { priors::ODD_WAIT } else { 0.0 };
            (1.0 - (waited - simulated).abs() / (5.0 + 0.1 * simulated)).max(least)
        });
        by_wait * if self.hypothesis.runs_vary { chance_of_run(constraints, pod.run) } else { 1.0 }
    }

    /// Lays a window over the pod's age.
    fn place(&self, pod: &Trajectory, window: MatchWindow, blur: f64) -> Option<Placed> {
        let MatchWindow { exit, mut ago, trust } = self.row.narrow(window)?;
        if let Some(started_ago) = self.constraints.started_ago {
            ago = ago.overlap(started_ago + (pod.reaches(self.row.restarts) - exit))?;
        }
        let Some(exit_age) = self.constraints.exit_age(ago) else {
            return Some(Placed { weight: trust * ago.width(), ago, lateness: Range::ANY });
        };
        let miss = exit_age + -exit;
        let earlier = self.hypothesis.earlier_restarts;
        let (lateness, chance) = match self.hypothesis.onset {
            Onset::Creation => {
                let lateness = miss.overlap(Range::point(0.0).widen(blur))?;
                (lateness, chance_prompt(lateness, blur))
            }
            Onset::Late => {
                // Each earlier restart took some time.
                let least = LEAST_LATENESS * (1.0 + f64::from(earlier));
                let lateness = miss.overlap(Range { low: least, ..Range::ANY })?;
                (lateness, chance_late(lateness))
            }
            // It cut short the wait after the earlier restarts, at any moment in the pod's life.
            Onset::KubeletRestart => {
                let first = self.hypothesis.model.cause.first_recorded_restart();
                let due = earlier.saturating_add(first);
                let cut = Range::new(pod.reaches(due - 1) + pod.run, pod.reaches(due));
                let lateness = miss.overlap((cut + -pod.reaches(first)).widen(blur))?;
                (lateness, lateness.width() / exit_age.high.max(1.0))
            }
        };
        let weight = trust * ago.width() * chance / miss.width();
        if let (true, None, Some(age)) = (self.is_pinned(), self.constraints.exit_age, self.row.age)
        {
            ago = ago.overlap((age + -exit).widen(blur))?;
        }
        (weight > 0.0).then_some(Placed { weight, ago, lateness })
    }

    fn describe(&self, pod: &Trajectory, exit: f64, placed: Placed) -> Match {
        let restarts = self.row.restarts;
        Match {
            weight: placed.weight,
            run: pod.run,
            ago: placed.ago,
            lateness: placed.lateness,
            next: pod.reaches(restarts.saturating_add(1)) - exit,
            target: match self.further {
                0 => 0.0,
                further => pod.reaches(restarts.saturating_add(further)) - exit,
            },
            variation: self.variation() * pod.run,
            will_wait: (self.row.shown == ObservedState::Running).then(|| pod.will_wait(restarts)),
            delay: pod.delay(restarts),
            period: pod.period,
            resets: pod.has_reset(restarts),
        }
    }
}

struct Placed {
    weight: f64,
    ago: Range,
    lateness: Range,
}
