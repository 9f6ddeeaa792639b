//! From weighted matches to readings with ranges.

use std::collections::BTreeMap;

use crashloop_kernel::{Distribution, KubeletConfig, Setup, Span};

use super::cause::Cause;
use super::constraints::Constraints;
use super::fit::{Fit, Hypothesis, Match};
use super::window::Window;
use super::{Evidence, Forecast, Interval, Kind, Reading, probes};

/// A reading's matches are thinned to this many of equal weight.
const SAMPLE: usize = 200;
/// How many of those a range leaves out at each end: 2%, and 1% for a forecast.
const TAIL: usize = 4;
const FORECAST_TAIL: usize = 2;
/// A few matches do not show the whole of the jitter. A forecast from just one is widened by this
/// many seconds, and from more by less in proportion.
const UNSEEN_JITTER: f64 = 12.0;
/// A reading with less of the weight is left out. A plain crash is kept down to the second figure,
/// because a reader will wonder about it.
const LEAST_WEIGHT: (f64, f64) = (0.02, 0.001);
/// An older kubelet is named in a setup only if it has this share of the weight.
const CLEARLY_OLDER: f64 = 0.75;

type Member<'f> = (&'f Hypothesis, &'f Match);

pub(super) struct Summariser<'a> {
    pub evidence: &'a Evidence,
    pub constraints: &'a Constraints,
    pub kubelet: &'a KubeletConfig,
    /// Whether a restart yet to come was asked about.
    pub has_target: bool,
}

impl Summariser<'_> {
    /// One reading for each kind that fits, likeliest first. Runs that are long enough to reset the
    /// back-off can give the same count as much shorter ones, so the two never share a range, and a
    /// crash may have a reading for each.
    pub(super) fn readings(&self, fits: &[Fit]) -> Vec<Reading> {
        let mut groups: BTreeMap<_, Vec<Member<'_>>> = BTreeMap::new();
        for Fit { hypothesis, matches, .. } in fits {
            for resets in [false, true] {
                let kind = (hypothesis.kind(), resets && hypothesis.kind() == Kind::Crash);
                let story = (resets, hypothesis.late, hypothesis.runs_vary, hypothesis.model.cause);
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
                share >= if kind == (Kind::Crash, false) { LEAST_WEIGHT.1 } else { LEAST_WEIGHT.0 }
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
        let margin = 1.0 + UNSEEN_JITTER / effective_size(group);
        let (hypothesis, typical) = self.typical(sample)?;
        let range = |of: fn(&Match) -> Window| central(sample, TAIL, of);
        let forecast = |of: fn(&Match) -> f64| {
            let from_exit = central(sample, FORECAST_TAIL, |found| Window::point(of(found)));
            let from_now =
                central(sample, FORECAST_TAIL, |found| Window::point(of(found)) - found.ago);
            let [from_now, from_exit] =
                [from_now, from_exit].map(|w| w.widen(margin).rounded_out());
            Forecast { from_now, from_exit }
        };
        let inferred = || range(|found| Window::point(found.run)).widen(0.25).rounded_out();
        let delays = || sample.iter().map(|(_, found)| found.delay);
        let delay = commonest(delays())?;
        let late = hypothesis.late && self.constraints.is_dated();
        Some(Reading {
            kind: hypothesis.kind(),
            weight,
            run: match self.constraints.measured {
                Some(measured) if hypothesis.runs_vary => measured.hull(inferred()),
                measured => measured.unwrap_or_else(inferred),
            },
            began: late.then(|| range(|found| found.lateness).rounded_out()),
            earlier_restarts: hypothesis.earlier_restarts,
            containers: match hypothesis.model.cause {
                Cause::Exits(count) => count,
                Cause::Probe => 1,
            },
            resets: typical.resets,
            delay,
            delay_share: delays().filter(|&other| other == delay).count() as f64
                / sample.len() as f64,
            cap: self.caps(sample)?,
            next_restart: forecast(|found| found.next),
            target: self.has_target.then(|| forecast(|found| found.target)),
            period: range(|found| Window::point(found.period)).rounded_out(),
            setup: self.setup(hypothesis, typical),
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
            Some(Interval::new(cap, cap))
        });
        caps.reduce(Interval::hull)
    }

    fn setup(&self, hypothesis: &Hypothesis, typical: &Match) -> Setup {
        let run = self.constraints.measured.filter(|_| !hypothesis.runs_vary).map_or(
            typical.run,
            |runs| {
                let last = self.evidence.runs.last().map(|run| run.as_secs_f64());
                last.unwrap_or(Window::from(runs).middle())
            },
        );
        let mut setup = hypothesis.model.setup(run.round(), 0.0, self.kubelet);
        if hypothesis.late && self.constraints.is_dated() {
            let lateness = typical.lateness.middle().max(0.0).round();
            setup.first_start = Distribution::Fixed(Span::from_secs_f64(lateness));
        }
        if hypothesis.model.cause == Cause::Probe {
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

fn weight(group: &[Member<'_>]) -> f64 {
    group.iter().map(|(_, found)| found.weight).sum()
}

/// How many matches of equal weight would say as much.
fn effective_size(group: &[Member<'_>]) -> f64 {
    let total = weight(group);
    group.iter().map(|(_, found)| (found.weight / total).powi(2)).sum::<f64>().recip()
}

/// Systematic resampling: the members at evenly spaced points along the running total of weight.
fn thin<'f>(group: &[Member<'f>]) -> Vec<Member<'f>> {
    let step = weight(group) / SAMPLE as f64;
    let (mut sample, mut passed) = (Vec::with_capacity(SAMPLE), 0.0);
    for &member in group {
        passed += member.1.weight;
        while sample.len() < SAMPLE && (sample.len() as f64 + 0.5) * step < passed {
            sample.push(member);
        }
    }
    sample
}

/// What the windows cover, leaving out the `tail` lowest and highest. `sample` is not empty.
fn central(sample: &[Member<'_>], tail: usize, of: impl Fn(&Match) -> Window) -> Window {
    let (mut lows, mut highs): (Vec<f64>, Vec<f64>) =
        sample.iter().map(|(_, found)| of(found)).map(|window| (window.low, window.high)).unzip();
    let tail = tail.min(sample.len() - 1);
    let low = *lows.select_nth_unstable_by(tail, f64::total_cmp).1;
    let high = *highs.select_nth_unstable_by(tail, |a, b| b.total_cmp(a)).1;
    Window::new(low, high)
}

fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(item, _)| item)
}
