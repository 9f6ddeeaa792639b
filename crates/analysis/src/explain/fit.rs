//! Holds the pods of one model against the constraints, and weighs each that could be the one seen.

use crashloop_kernel::Span;

use super::Kind;
use super::cause::{BackOff, Cause, LONG_RUN, Model};
use super::constraints::{Constraints, MatchWindow, RowConstraint};
use super::library::{Library, Stratum};
use super::trajectory::Trajectory;
use super::watch;
use super::window::Window;

/// A late loop begins at least this long after the usual first start.
const LEAST_LATENESS: f64 = 5.0;
/// How well a wait agrees that is nothing like the one measured.
const ODD_WAIT: f64 = 0.02;
/// However many strata may match, about as many pods are tried as this many hold.
const STRATA_WORTH: usize = 6;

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
    pub(super) fn fit(self, constraints: &Constraints, further: u32, library: &Library) -> Fit {
        let own = |row: &RowConstraint| {
            Some(RowConstraint {
                restarts: row.restarts.checked_sub(self.earlier_restarts)?,
                ..*row
            })
        };
        let row = RowConstraint { restarts: self.restarts, ..constraints.latest };
        let rows = constraints.earlier.iter().filter_map(own).chain([row]).collect();
        let fitter = Fitter { hypothesis: self, constraints, row, rows, further };
        let mut fit = Fit { hypothesis: self, matches: Vec::new(), ended: 0.0 };
        let strata = library.strata(self.model);
        let strata: Vec<_> = strata.iter().filter(|c| fitter.may_match(c, library)).collect();
        // Where every band fits, the pilot is sample enough.
        let each = match fitter.is_pinned() || constraints.runs.is_some() {
            true => (STRATA_WORTH * library.stratum_size as usize).div_ceil(strata.len().max(1)),
            false => 0,
        };
        for stratum in strata {
            fitter.try_stratum(stratum, library.pods(stratum, each), &mut fit);
        }
        fit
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
        !self.hypothesis.late && self.constraints.is_dated()
    }

    fn may_match(&self, stratum: &Stratum, library: &Library) -> bool {
        let has_the_run = match self.constraints.runs {
            Some(runs) => runs.overlap(stratum.band.widen(self.run_slack())).is_some(),
            // A late loop of long runs would fit any pod at all.
            None => !self.hypothesis.late || stratum.band.low < LONG_RUN,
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
        let (first, mut ended) = (fit.matches.len(), 0.0);
        for pod in pods.clone() {
            let agreement = self.agreement(pod);
            if agreement == 0.0 {
                continue;
            }
            for window in self.row.windows(pod) {
                let window = MatchWindow { trust: window.trust * agreement, ..window };
                let placed = self.place(window, blur);
                fit.matches.extend(placed.map(|placed| self.describe(pod, window.exit, placed)));
                if self.constraints.may_have_ended {
                    let ago = Window { high: Window::ANY.high, ..window.ago };
                    ended +=
                        self.place(MatchWindow { ago, ..window }, blur).map_or(0.0, |p| p.weight);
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
        let is_alone = matches!(self.hypothesis.model.cause, Cause::Exits(1) | Cause::Probe);
        let run = stratum.band.low - stratum.band.width() - self.run_slack();
        is_alone && self.row.age.is_some_and(|age| run * f64::from(self.row.restarts) > age.high)
    }

    /// How far a pod's mean run can fall outside its band: probes tick only so often.
    fn run_slack(&self) -> f64 {
        if self.hypothesis.model.cause == Cause::Probe { 10.0 } else { 0.0 }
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
            let open = if self.constraints.may_have_ended { Window::ANY } else { seen.ago };
            Some(self.constraints.exit_age(self.row.ago.unwrap_or(open))? + -seen.exit)
        });
        let reach =
            3.0 * self.blur(stratum) + f64::from(self.row.restarts) * stratum.band.width() / 4.0;
        misses.reduce(Window::hull).is_some_and(|misses| misses.widen(reach).contains(0.0))
    }

    /// How well a pod agrees with the run, the delay and the wait, where they were measured.
    fn agreement(&self, pod: &Trajectory) -> f64 {
        let (constraints, restarts) = (self.constraints, self.row.restarts);
        if constraints.runs.is_some_and(|runs| !runs.contains(pod.run))
            || constraints.delay.is_some_and(|delay| pod.delay(restarts) != Some(delay))
        {
            return 0.0;
        }
        constraints.waited.map_or(1.0, |waited| {
            let simulated = pod.waited(restarts);
            // The last resort allows for an odd wait too, as when the node was down.
            let least = if self.hypothesis.runs_vary { ODD_WAIT } else { 0.0 };
            (1.0 - (waited - simulated).abs() / (5.0 + 0.1 * simulated)).max(least)
        })
    }

    /// Lays a window over the pod's age.
    fn place(&self, window: MatchWindow, blur: f64) -> Option<Placed> {
        let MatchWindow { exit, mut ago, trust } = self.row.narrow(window)?;
        let Some(exit_age) = self.constraints.exit_age(ago) else {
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
        if let (false, None, Some(age)) =
            (self.hypothesis.late, self.constraints.exit_age, self.row.age)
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
