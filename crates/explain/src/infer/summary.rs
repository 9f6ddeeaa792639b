//! From weighted matches to readings with ranges.

use std::collections::BTreeMap;

use crashloop_kernel::{Distribution, KubeletConfig, Setup, Span};

use super::constraints::Constraints;
use super::fit::{Fit, Match};
use super::hypothesis::{Hypothesis, Onset};
use super::model::Cause;
use super::range::Range;
use super::resample::{Member, central, commonest, effective_size, thin, weight};
use super::{Evidence, Forecast, Interval, Kind, ObservedState, Reading, probes};

/// How many of a sample's 200 matches a range leaves out at each end: 2%, and 0.5% for a forecast.
const TAIL: usize = 4;
const FORECAST_TAIL: usize = 1;
/// A few matches do not show the whole of the jitter. A forecast from just one is widened by this
/// many seconds, and from more by less in proportion.
const UNSEEN_JITTER: f64 = 12.0;
/// A late restart is rare, so a sample seldom has the latest. A forecast also ends later by this
/// many times the jitter that was seen, of at most so many seconds, over the root of the matches.
const UNSEEN_TAIL: (f64, f64) = (1.2, 30.0);
/// A reading with less of the weight is left out. A plain crash is kept down to the second figure,
/// because a reader will wonder about it, unless a run was measured.
const LEAST_WEIGHT: (f64, f64) = (0.02, 0.001);
/// An older kubelet is named in a setup only if it has this share of the weight.
const CLEARLY_OLDER: f64 = 0.75;

pub(super) struct Summariser<'a> {
    pub evidence: &'a Evidence,
    pub constraints: &'a Constraints,
    pub kubelet: &'a KubeletConfig,
    /// How many restarts away the one asked about is.
    pub further: u32,
    /// The kind that events have settled, so that the matches give only its times.
    pub settled: Option<Kind>,
}

impl Summariser<'_> {
    /// One reading for each kind that fits, likeliest first. Runs that are long enough to reset the
    /// back-off can give the same count as much shorter ones, so the two never share a range, and a
    /// crash may have a reading for each.
    pub(super) fn readings(&self, fits: &[Fit]) -> Vec<Reading> {
        let mut groups: BTreeMap<_, Vec<Member<'_>>> = BTreeMap::new();
        for Fit { hypothesis, matches, .. } in fits {
            for resets in [false, true] {
                let kind = self.settled.unwrap_or(hypothesis.kind());
                let kind = (kind, resets && kind == Kind::Crash);
                let story =
                    (resets, hypothesis.onset, hypothesis.runs_vary, hypothesis.model.cause);
                let members = matches.iter().filter(|found| found.resets == resets);
                let group = groups.entry((kind, story)).or_default();
                group.extend(members.map(|found| (hypothesis, found)));
            }
        }
        let total: f64 = groups.values().map(|group| weight(group)).sum();

        // Of the stories of one kind, the likeliest speaks for all.
        let mut kinds: BTreeMap<_, (f64, &[Member<'_>])> = BTreeMap::new();
        for ((kind, _), group) in &groups {
            let (share, best) = kinds.entry(*kind).or_default();
            *share += weight(group) / total;
            if weight(group) > weight(best) {
                *best = group;
            }
        }
        let mut readings: Vec<Reading> = (kinds.into_iter())
            .filter(|&(kind, (share, _))| {
                let is_open = kind == (Kind::Crash, false) && self.constraints.measured.is_none();
                share >= if is_open { LEAST_WEIGHT.1 } else { LEAST_WEIGHT.0 }
            })
            .filter_map(|(_, (share, group))| self.reading(group, share))
            .collect();
        readings.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        // With the run measured, a crash that fits leaves a late start only seconds to add.
        if self.constraints.measured.is_some()
            && readings.first().is_some_and(|r| r.kind == Kind::Crash)
        {
            let late = readings.extract_if(.., |reading| reading.kind == Kind::StartedLate);
            let late: f64 = late.map(|reading| reading.weight).sum();
            readings[0].weight += late;
        }
        readings
    }

    fn reading(&self, group: &[Member<'_>], weight: f64) -> Option<Reading> {
        let sample = &thin(group)[..];
        let size = effective_size(group);
        let margin = 1.0 + UNSEEN_JITTER / size;
        let (hypothesis, typical) = self.typical(sample)?;
        let range = |of: fn(&Match) -> Range| central::<{ TAIL + 1 }>(sample, of);
        let forecast = |of: fn(&Match) -> f64, restarts: u32| {
            let from_exit = central::<{ FORECAST_TAIL + 1 }>(sample, |m| m.varied(of(m), restarts));
            let from_now =
                central::<{ FORECAST_TAIL + 1 }>(sample, |m| m.counted_from_now(of(m), restarts));
            let later = UNSEEN_TAIL.0 * from_exit.width().min(UNSEEN_TAIL.1) / size.sqrt();
            let padded = |times: Range| Range { high: times.high + later, ..times }.widen(margin);
            let [from_now, from_exit] = [from_now, from_exit].map(|w| padded(w).rounded_out());
            Forecast { from_now, from_exit }
        };
        let inferred = || range(|found| Range::point(found.run)).widen(0.25).rounded_out();
        let delays = || sample.iter().map(|(_, found)| found.delay);
        let delay = commonest(delays())?;
        let late = hypothesis.onset == Onset::Late && self.constraints.is_dated();
        // Where the node is at fault the age is set aside, but "ago" still bounds the run.
        let is_bounded =
            self.settled == Some(Kind::NodeRestart) && self.constraints.latest.ago.is_some();
        let has_times =
            self.constraints.measured.is_some() || self.constraints.is_dated() || is_bounded;
        Some(Reading {
            kind: self.settled.unwrap_or(hypothesis.kind()),
            weight,
            run: match self.constraints.measured {
                Some(measured) if hypothesis.runs_vary => measured.hull(inferred()),
                measured => measured.unwrap_or_else(inferred),
            },
            began: late.then(|| range(|found| found.lateness).rounded_out()),
            earlier_restarts: hypothesis.earlier_restarts,
            containers: match hypothesis.model.cause {
                Cause::Exits(count) => count,
                Cause::Probe(_) => 1,
            },
            resets: typical.resets,
            delay,
            delay_share: delays().filter(|&other| other == delay).count() as f64
                / sample.len() as f64,
            cap: self.caps(sample)?,
            next_restart: forecast(|found| found.next, 1),
            target: (self.further > 0).then(|| forecast(|found| found.target, self.further)),
            period: range(|found| Range::point(found.period)).rounded_out(),
            setup: self.setup(hypothesis, typical),
            kubelet_restarted: hypothesis.onset == Onset::KubeletRestart,
            runs_vary: hypothesis.runs_vary,
            is_slow: false,
            has_times,
            is_guess: !has_times && self.evidence.latest.shown == ObservedState::Running,
        })
    }

    /// The match with the median run, on the commonest node.
    fn typical<'f>(&self, sample: &[Member<'f>]) -> Option<Member<'f>> {
        let story = |hypothesis: &Hypothesis| (hypothesis.model.back_off, hypothesis.restarts);
        let usual = commonest(sample.iter().map(|(hypothesis, _)| story(hypothesis)))?;
        let mut alike: Vec<_> = sample.iter().filter(|m| story(m.0) == usual).copied().collect();
        let newest = alike.iter().map(|(hypothesis, _)| hypothesis.model.version).max()?;
        let is_newest = |member: &Member<'_>| member.0.model.version == newest;
        let older = alike.iter().filter(|member| !is_newest(member)).count();
        let keep_newest = (older as f64) < CLEARLY_OLDER * alike.len() as f64;
        alike.retain(|member| is_newest(member) == keep_newest);
        alike.sort_by(|a, b| a.1.run.total_cmp(&b.1.run));
        alike.get(alike.len() / 2).copied()
    }

    fn caps(&self, sample: &[Member<'_>]) -> Option<Interval> {
        let mut models: Vec<_> = sample.iter().map(|(hypothesis, _)| hypothesis.model).collect();
        models.dedup();
        let caps = models.into_iter().filter_map(|model| {
            let setup = model.setup(0.0, 0.0, self.kubelet);
            let cap = setup.kubelet.curve(setup.version).ok()?.cap;
            Some(Interval::exactly(cap))
        });
        caps.reduce(Interval::hull)
    }

    fn setup(&self, hypothesis: &Hypothesis, typical: &Match) -> Setup {
        let run = self.constraints.measured.filter(|_| !hypothesis.runs_vary).map_or(
            typical.run,
            |runs| {
                let last = self.evidence.runs.last().map(|run| run.as_secs_f64());
                last.unwrap_or(Range::from(runs).middle())
            },
        );
        let mut setup = hypothesis.model.setup(run.round(), 0.0, self.kubelet);
        let lateness = || Span::from_secs_f64(typical.lateness.middle().max(0.0).round());
        match hypothesis.onset {
            Onset::Late if self.constraints.is_dated() => {
                setup.first_start = Distribution::Fixed(lateness());
            }
            Onset::KubeletRestart if self.constraints.is_dated() => {
                setup.kubelet_restarted_at = Some(lateness() + Span::from_secs_f64(run.round()));
            }
            _ => {}
        }
        if hypothesis.model.cause.is_probe() {
            let real = self.evidence.container.as_ref().and_then(|container| {
                probes::killed_after(container, Span::from_secs_f64(run.round()), setup.grace)
            });
            setup.containers = real.map_or(setup.containers, |container| vec![container]);
        } else if let Some(exit) = self.evidence.exit {
            setup.containers.iter_mut().for_each(|container| container.exit = exit);
        }
        setup
    }
}

impl Match {
    /// A time from the exit to a restart, allowing for each run that must end before it.
    fn varied(&self, time: f64, restarts: u32) -> Range {
        let runs = restarts.saturating_sub(self.will_wait.is_none().into());
        let doubt = self.variation * f64::from(runs).sqrt();
        let mut times = Range::point(time).widen(doubt);
        // No run is shorter than nothing.
        times.low = times.low.max(time - self.run * f64::from(runs));
        times
    }

    /// The same from now. Whenever the run under way ends, its wait is still to come.
    fn counted_from_now(&self, time: f64, restarts: u32) -> Range {
        let times = self.varied(time, restarts) - self.ago;
        let low = self.will_wait.map_or(times.low, |wait| times.low.max(wait));
        Range::new(low, times.high.max(low))
    }
}
