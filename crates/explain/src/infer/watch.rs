//! What several rows of one pod say that one cannot.

use super::priors::ODD_ROW;
use super::range::Range;
use super::row_constraint::RowConstraint;
use super::trajectory::Trajectory;
use super::{Evidence, Interval, Observation, ObservedState};

/// A run is measured only from times that are printed at least this finely.
const FINE: f64 = 4.0;

/// The observations since the pod was last replaced or its count last fell, oldest first.
pub(super) fn same_life(evidence: &Evidence) -> Vec<&Observation> {
    let mut life = vec![&evidence.latest];
    let mut later = &evidence.latest;
    for earlier in evidence.earlier.iter().rev() {
        let older = earlier.age.zip(later.age).is_some_and(|(then, now)| then.low > now.high);
        if older || earlier.restarts > later.restarts || earlier.init != later.init {
            break;
        }
        life.push(earlier);
        later = earlier;
    }
    life.reverse();
    life
}

/// The runs whose start and end a watch both printed.
pub(super) fn runs(observations: &[&Observation]) -> Vec<Interval> {
    let state = |observation: &Observation| (observation.shown, observation.restarts);
    // A watch seldom repeats itself. Rows that do were polled, and so do not mark changes.
    let repeats = observations.windows(2).filter(|pair| {
        (state(pair[0]), pair[0].unready) == (state(pair[1]), pair[1].unready)
            && pair[0].age.zip(pair[1].age).is_some_and(|(then, now)| then != now)
    });
    if repeats.count() * 4 > observations.len() {
        return Vec::new();
    }
    let mut changes = observations.to_vec();
    changes.dedup_by_key(|observation| state(observation));
    let pairs = changes.windows(2).skip(1).filter(|pair| pair.iter().all(|row| row.watched));
    pairs.filter_map(|pair| run_between(pair[0], pair[1])).collect()
}

fn run_between(start: &Observation, end: &Observation) -> Option<Interval> {
    let (ago, age) = (
        |row: &Observation| row.ago.map(Range::from),
        |row: &Observation| row.age.map(Range::from),
    );
    let elapsed = || Some(age(end)? - age(start)?);
    let restarts = end.restarts?.checked_sub(start.restarts?)?;
    let run = match (start.shown, end.shown, restarts) {
        // Both rows count "ago" from the same exit, and more finely than AGE.
        (ObservedState::Running, ObservedState::Exited, 0) => {
            ago(end).zip(ago(start)).map(|(end, start)| end - start).or_else(elapsed)?
        }
        (ObservedState::Running, ObservedState::BackingOff, 0)
        | (ObservedState::Running, ObservedState::Running, 1) => elapsed()? - ago(end)?,
        _ => return None,
    };
    let middle = Range::point(run.middle().round()).rounded_out();
    (run.width() <= FINE && run.high > 0.0).then_some(middle)
}

/// How well pods like these account for a sequence of rows.
///
/// Each restart's jitter is drawn afresh, so each step from a row to the next is weighed on its
/// own, over all the pods. No one pod has to match the whole sequence.
pub(super) fn likelihood<'a>(
    rows: &[RowConstraint],
    pods: impl Iterator<Item = &'a Trajectory> + Clone,
) -> f64 {
    let count = pods.clone().count() as f64;
    let steps = rows.windows(2).map(|pair| {
        let matched: f64 = pods.clone().map(|pod| step(pair[0], pair[1], pod)).sum();
        ODD_ROW + matched / count
    });
    steps.product()
}

/// Whether `pod` shows both rows, the right time apart: 1 if so, falling to 0 as it misses.
fn step(before: RowConstraint, after: RowConstraint, pod: &Trajectory) -> f64 {
    let tolerance = 4.0 + 0.15 * pod.run;
    let ages = |row: RowConstraint| {
        let loose = row.ago.map_or(Range::ANY, |ago| ago.widen(tolerance));
        let windows = row.windows(pod);
        windows.filter_map(|seen| Some(seen.ago.overlap(loose)? + seen.exit)).reduce(Range::hull)
    };
    let Some((then, now)) = ages(before).zip(ages(after)) else { return 0.0 };
    let Some((age_then, age_now)) = before.age.zip(after.age) else { return 1.0 };
    let error = (now - then) - (age_now - age_then);
    let miss = error.low.max(-error.high).max(0.0);
    (1.0 - miss / tolerance).max(0.0)
}
