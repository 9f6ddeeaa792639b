//! Holds the pods of one model against the clues, and weighs each that could be the one seen.

use crashloop_kernel::Span;

use super::Kind;
use super::cause::{BackOff, Cause, LONG_RUN, Model};
use super::clues::{Clues, Glimpse, Look};
use super::library::{Cohort, Library};
use super::trajectory::Trajectory;
use super::watch;
use super::window::Window;

/// A late loop begins at least this long after the usual first start.
const LEAST_LATENESS: f64 = 5.0;
/// How well a wait agrees that is nothing like the one measured.
const ODD_WAIT: f64 = 0.02;
/// However many cohorts may match, about as many pods are tried as this many hold.
const COHORTS_WORTH: usize = 6;

/// One account of how a pod came to look as it does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hypothesis {
    pub model: Model,
    /// Whether the loop began later than the pod's creation.
    pub late: bool,
    /// How many of the restarts are not the loop's: they came before it if it is late, and are
    /// otherwise those of a container that has since stayed up.
    pub earlier_restarts: u32,
    /// How many are the loop's own.
    pub restarts: u32,
    /// Whether the latest runs are taken to be unlike the others.
    pub runs_vary: bool,
    pub prior: f64,
}

/// A simulated pod that could be the one seen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Match {
    pub weight: f64,
    pub run: f64,
    /// What "ago" may read.
    pub ago: Window,
    /// How much later than the simulated loop the real one began.
    pub lateness: Window,
    /// From the exit to the next restart, and to the one asked about.
    pub next: f64,
    pub target: f64,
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

impl Hypothesis {
    pub(super) fn kind(&self) -> Kind {
        match (self.model.cause, self.model.back_off) {
            (Cause::Probe, _) => Kind::ProbeKill,
            (Cause::Exits(2..), _) => Kind::SeveralContainers,
            (_, BackOff::Capped(_) | BackOff::Reduced) => Kind::ShorterBackOff,
            _ if self.late => Kind::StartedLate,
            _ if self.earlier_restarts > 0 => Kind::SeveralContainers,
            _ => Kind::Crash,
        }
    }

    /// `further` is how many restarts away the one asked about is.
    pub(super) fn fit(self, clues: &Clues, further: u32, library: &Library) -> Fit {
        let own = |look: &Look| {
            Some(Look { restarts: look.restarts.checked_sub(self.earlier_restarts)?, ..*look })
        };
        let look = Look { restarts: self.restarts, ..clues.latest };
        let looks = clues.earlier.iter().filter_map(own).chain([look]).collect();
        let fitter = Fitter { hypothesis: self, clues, look, looks, further };
        let mut fit = Fit { hypothesis: self, matches: Vec::new(), ended: 0.0 };
        let cohorts = library.cohorts(self.model);
        let cohorts: Vec<_> = cohorts.iter().filter(|c| fitter.may_match(c, library)).collect();
        // Where every band fits, the scouts are sample enough.
        let each = match fitter.is_pinned() || clues.runs.is_some() {
            true => (COHORTS_WORTH * library.cohort_size as usize).div_ceil(cohorts.len().max(1)),
            false => 0,
        };
        for cohort in cohorts {
            fitter.try_cohort(cohort, library.pods(cohort, each), &mut fit);
        }
        fit
    }
}

struct Fitter<'c> {
    hypothesis: Hypothesis,
    clues: &'c Clues,
    /// The latest look and all of them, counting only the loop's own restarts.
    look: Look,
    looks: Vec<Look>,
    further: u32,
}

impl Fitter<'_> {
    /// Whether the age leaves only some run times open.
    fn is_pinned(&self) -> bool {
        !self.hypothesis.late && self.clues.is_dated()
    }

    fn may_match(&self, cohort: &Cohort, library: &Library) -> bool {
        let has_the_run = match self.clues.runs {
            Some(runs) => runs.overlap(cohort.band.widen(self.run_slack())).is_some(),
            // A late loop of long runs would fit any pod at all.
            None => !self.hypothesis.late || cohort.band.low < LONG_RUN,
        };
        has_the_run
            && !self.outlasts_the_pod(cohort)
            && (!self.is_pinned() || self.is_near(library.scouts(cohort), cohort))
    }

    fn try_cohort<'p>(
        &self,
        cohort: &Cohort,
        pods: impl Iterator<Item = &'p Trajectory> + Clone,
        fit: &mut Fit,
    ) {
        let blur = self.blur(cohort);
        let (first, mut ended) = (fit.matches.len(), 0.0);
        for pod in pods.clone() {
            let agreement = self.agreement(pod);
            if agreement == 0.0 {
                continue;
            }
            for glimpse in self.look.glimpses(pod) {
                let glimpse = Glimpse { trust: glimpse.trust * agreement, ..glimpse };
                let placed = self.place(glimpse, blur);
                fit.matches.extend(placed.map(|placed| self.describe(pod, glimpse.exit, placed)));
                if self.clues.may_have_ended {
                    let ago = Window { high: Window::ANY.high, ..glimpse.ago };
                    ended += self.place(Glimpse { ago, ..glimpse }, blur).map_or(0.0, |p| p.weight);
                }
            }
        }
        if fit.matches.len() > first || ended > 0.0 {
            let share = self.hypothesis.prior * cohort.prior / pods.clone().count() as f64;
            let scale = share * watch::likelihood(&self.looks, pods);
            fit.matches[first..].iter_mut().for_each(|found| found.weight *= scale);
            fit.ended += ended * scale;
        }
    }

    /// Whether so many runs of this length would take longer than the pod has lived, with no waits.
    fn outlasts_the_pod(&self, cohort: &Cohort) -> bool {
        let is_alone = matches!(self.hypothesis.model.cause, Cause::Exits(1) | Cause::Probe);
        let run = cohort.band.low - cohort.band.width() - self.run_slack();
        is_alone && self.look.age.is_some_and(|age| run * f64::from(self.look.restarts) > age.high)
    }

    /// How far a pod's mean run can fall outside its band: probes tick only so often.
    fn run_slack(&self) -> f64 {
        if self.hypothesis.model.cause == Cause::Probe { 10.0 } else { 0.0 }
    }

    /// How far an exit may miss and still count. Each pod stands for its neighbours in the band,
    /// and for the jitter that it did not draw.
    fn blur(&self, cohort: &Cohort) -> f64 {
        let runs = f64::from(self.look.restarts) + 1.0;
        3.0 + 2.0 * runs.sqrt() + runs * cohort.band.width() / 4.0
    }

    /// Whether the scouts exit near enough to the right age for their cohort to be simulated.
    fn is_near(&self, scouts: &[Trajectory], cohort: &Cohort) -> bool {
        let misses = scouts.iter().flat_map(|pod| self.look.glimpses(pod)).filter_map(|seen| {
            let open = if self.clues.may_have_ended { Window::ANY } else { seen.ago };
            Some(self.clues.exit_age(self.look.ago.unwrap_or(open))? + -seen.exit)
        });
        let reach =
            3.0 * self.blur(cohort) + f64::from(self.look.restarts) * cohort.band.width() / 4.0;
        misses.reduce(Window::hull).is_some_and(|misses| misses.widen(reach).contains(0.0))
    }

    /// How well a pod agrees with the run, the delay and the wait, where they were measured.
    fn agreement(&self, pod: &Trajectory) -> f64 {
        let (clues, restarts) = (self.clues, self.look.restarts);
        if clues.runs.is_some_and(|runs| !runs.contains(pod.run))
            || clues.delay.is_some_and(|delay| pod.delay(restarts) != Some(delay))
        {
            return 0.0;
        }
        clues.waited.map_or(1.0, |waited| {
            let simulated = pod.waited(restarts);
            // The last resort allows for an odd wait too, as when the node was down.
            let least = if self.hypothesis.runs_vary { ODD_WAIT } else { 0.0 };
            (1.0 - (waited - simulated).abs() / (5.0 + 0.1 * simulated)).max(least)
        })
    }

    /// Lays a glimpse over the pod's age.
    fn place(&self, glimpse: Glimpse, blur: f64) -> Option<Placed> {
        let Glimpse { exit, mut ago, trust } = self.look.narrow(glimpse)?;
        let Some(exit_age) = self.clues.exit_age(ago) else {
            return Some(Placed { weight: trust * ago.width(), ago, lateness: Window::ANY });
        };
        let miss = exit_age + -exit;
        let (lateness, chance) = if self.hypothesis.late {
            // Each earlier restart took some time.
            let least = LEAST_LATENESS * (1.0 + f64::from(self.hypothesis.earlier_restarts));
            let lateness = miss.overlap(Window { low: least, ..Window::ANY })?;
            (lateness, chance_late(lateness))
        } else {
            let lateness = miss.overlap(Window::point(0.0).widen(blur))?;
            (lateness, chance_prompt(lateness, blur))
        };
        let weight = trust * ago.width() * chance / miss.width();
        if let (false, None, Some(age)) = (self.hypothesis.late, self.clues.exit_age, self.look.age)
        {
            ago = ago.overlap((age + -exit).widen(blur))?;
        }
        (weight > 0.0).then_some(Placed { weight, ago, lateness })
    }

    fn describe(&self, pod: &Trajectory, exit: f64, placed: Placed) -> Match {
        let restarts = self.look.restarts;
        Match {
            weight: placed.weight,
            run: pod.run,
            ago: placed.ago,
            lateness: placed.lateness,
            next: pod.reaches(restarts.saturating_add(1)) - exit,
            target: pod.reaches(restarts.saturating_add(self.further)) - exit,
            delay: pod.delay(restarts),
            period: pod.period,
            resets: pod.has_reset(restarts),
        }
    }
}

struct Placed {
    weight: f64,
    ago: Window,
    lateness: Window,
}

/// The chance of a miss in `window`, which lies within `blur` of zero, by a triangular kernel.
fn chance_prompt(window: Window, blur: f64) -> f64 {
    let below = |miss: f64| miss / blur * (1.0 - (miss / blur).abs() / 2.0);
    below(window.high) - below(window.low)
}

/// The chance that a late loop began in `window`. From half a minute to a year, every order of
/// magnitude is taken to be as likely as the next.
fn chance_late(window: Window) -> f64 {
    const KNEE: f64 = 30.0;
    const LOG_RANGE: f64 = 14.0;
    ((window.high + KNEE) / (window.low + KNEE)).ln() / LOG_RANGE
}
