//! A pod whose containers are each known by themselves.

use super::range::Range;
use super::{Evidence, Explainer, Explanation, Forecast, Interval, Kind, Reading, Verdict};

impl Explainer {
    /// Explains each container of one pod. `target` is a sum over them all, as RESTARTS is.
    ///
    /// Where several loop, each is asked for an equal share of the restarts still to come. The sum
    /// gets there no sooner than the first of them does, and no later than the last.
    pub fn explain_containers(
        &self,
        containers: &[Evidence],
        target: Option<u32>,
    ) -> Vec<Explanation> {
        let mut explanations: Vec<_> = containers.iter().map(|c| self.explain(c, None)).collect();
        let any_loops = explanations.iter().any(|one| one.looping().is_some());
        let has_joined = |explanation: &Explanation, container: &Evidence| {
            // Beside one that loops, a container that has restarted twice has seldom recovered.
            let is_open =
                explanation.verdict == Verdict::Unclear && !explanation.readings.is_empty();
            any_loops && is_open && container.latest.restarts > Some(1)
        };
        let settle = |explanation: &mut Explanation, container: &Evidence| {
            if has_joined(explanation, container) {
                explanation.verdict = Verdict::Looping;
            }
        };
        explanations.iter_mut().zip(containers).for_each(|(one, container)| settle(one, container));
        let Some(target) = target else { return explanations };
        let count = |container: &Evidence| container.latest.restarts.unwrap_or(0);
        let to_come = containers.iter().map(count).fold(target, u32::saturating_sub);
        let looping = explanations.iter().filter(|e| e.looping().is_some()).count().max(1);
        for (explanation, container) in explanations.iter_mut().zip(containers) {
            if !explanation.readings.is_empty() {
                let own = count(container).saturating_add(to_come.div_ceil(looping as u32));
                *explanation = self.explain(container, Some(own));
                settle(explanation, container);
            }
        }
        explanations
    }
}

impl Explanation {
    /// The likeliest reading, if it is sure to be looping.
    fn looping(&self) -> Option<&Reading> {
        self.readings
            .first()
            .filter(|first| self.verdict == Verdict::Looping && first.kind != Kind::Pull)
    }

    /// The explanation of a pod in which two or more of these containers loop.
    ///
    /// Its forecasts have no one exit to count from, so use only their `from_now`.
    pub fn of_several(containers: &[Self]) -> Option<Self> {
        let readings: Vec<&Reading> = containers.iter().filter_map(Self::looping).collect();
        let [first, _, ..] = readings[..] else { return None };
        let mut sum = Reading { kind: Kind::SeveralContainers, weight: 1.0, ..first.clone() };
        if readings.iter().all(|reading| reading.kind == Kind::NodeRestart) {
            sum.kind = Kind::NodeRestart;
        }
        for reading in &readings[1..] {
            sum.containers += 1;
            sum.run = sum.run.hull(reading.run);
            sum.next_restart = sum.next_restart.combine(reading.next_restart, sooner);
            sum.target = sum.target.zip(reading.target).map(|(a, b)| a.combine(b, Interval::hull));
            sum.period = side_by_side(sum.period, reading.period);
            sum.setup.containers.extend(reading.setup.containers.iter().cloned());
        }
        for (container, number) in sum.setup.containers.iter_mut().zip(1..) {
            container.name = format!("app{number}");
        }
        let runs_measured = containers.iter().all(|c| c.runs_measured || c.looping().is_none());
        Some(Self { verdict: Verdict::Looping, readings: vec![sum], runs_measured })
    }
}

impl Forecast {
    fn combine(self, other: Self, by: fn(Interval, Interval) -> Interval) -> Self {
        Self {
            from_now: by(self.from_now, other.from_now),
            from_exit: by(self.from_exit, other.from_exit),
        }
    }
}

fn sooner(a: Interval, b: Interval) -> Interval {
    Interval::new(a.low.min(b.low), a.high.min(b.high))
}

/// The period of two loops taken together: their rates add.
fn side_by_side(a: Interval, b: Interval) -> Interval {
    let a = Range::from(a);
    let b = Range::from(b);
    let joint = |a: f64, b: f64| (a.recip() + b.recip()).recip();
    Range::new(joint(a.low, b.low), joint(a.high, b.high)).rounded_out()
}
