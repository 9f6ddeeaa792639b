//! The earliest and the latest that each attempt of a failing Job can come.

use std::collections::HashMap;

use crashloop_kernel::{RestartPolicy, Scenario, Span};

use super::attempts::{Attempt, attempts};
use super::lateness::Lateness;
use super::probes::Window;
use super::trials::{TRIALS, trials};

/// The API stores times in whole seconds, so a wait or a deadline can end this much too soon.
pub(super) const TRUNCATION: Span = Span::SECOND;
/// No more attempts than this are sampled.
const SAMPLED_ATTEMPTS: usize = 100;

/// When attempts came in a sample, by their pod and their restart. It is needed where lateness
/// does not just add up: a hook, a slow failure or a pod's deadline can also bring one forward.
#[derive(Default)]
pub(super) struct Seen {
    windows: HashMap<(u32, u32), Window>,
    /// How long each pod lasts at the least, if a deadline ends it. Nominal timing ends it neither
    /// soonest nor latest, and the controller's wait after it now and then falls away.
    pod_lifetime: Option<Span>,
    pub soonest_failure: Option<Span>,
}

impl Seen {
    pub(super) fn of(scenario: &Scenario, container: usize, fail_time: Span) -> Self {
        let is_slow = fail_time > Span::ZERO
            || scenario.containers.iter().any(|it| it.post_start.longest() > Span::ZERO);
        let pod_lifetime = scenario.active_deadline.filter(|&deadline| {
            scenario.restart_policy != RestartPolicy::Never || fail_time >= deadline
        });
        let mut seen = Self { pod_lifetime, ..Self::default() };
        for timing in trials(if is_slow || pod_lifetime.is_some() { TRIALS } else { 0 }) {
            let trial = attempts(scenario, container, timing, |count, _| count >= SAMPLED_ATTEMPTS);
            for Attempt { at, pod, restart, .. } in trial.all {
                let window = seen.windows.entry((pod, restart));
                let window = window.or_insert(Window { low: at, high: at });
                *window = Window { low: window.low.min(at), high: window.high.max(at) };
            }
            let failure = trial.failure.map(|(at, _)| at);
            seen.soonest_failure = seen.soonest_failure.into_iter().chain(failure).min();
        }
        seen
    }
}

/// The window of each nominal attempt that is sure to start by this age of its pod.
pub(super) fn windows(
    attempts: &[Attempt],
    lateness: &Lateness,
    seen: &Seen,
    last_start_in_pod: Span,
) -> Vec<Window> {
    let [mut early, mut late, mut late_in_pod] = [Span::ZERO; 3];
    let window = |attempt: &Attempt| {
        let Attempt { at, pod, pod_created, restart } = *attempt;
        early = early.max(if pod > 0 { TRUNCATION } else { Span::ZERO });
        if let Some(lifetime) = seen.pod_lifetime {
            early = early.max(pod_created - lifetime * pod.into());
        }
        late = late + lateness.of(attempt);
        late_in_pod = lateness.of(attempt) + if restart > 0 { late_in_pod } else { Span::ZERO };
        if let Some(&Window { low, high }) = seen.windows.get(&(pod, restart)) {
            // A larger sample would reach further.
            let margin = Span::from_millis((high - low).as_millis() / 2);
            if low + early < at {
                early = early.max(at + margin - low);
            }
            if high > at + late || (seen.pod_lifetime.is_some() && pod > 0 && restart == 0) {
                let more = high + margin - (at + late);
                late = late + more;
                late_in_pod = late_in_pod + if restart > 0 { more } else { Span::ZERO };
            }
        }
        let is_in_time = at - pod_created + late_in_pod <= last_start_in_pod;
        is_in_time.then_some(Window { low: at - early, high: at + late })
    };
    attempts.iter().filter_map(window).collect()
}

/// The soonest that the last attempt by `last_start` can come.
pub(super) fn soonest_last_attempt(attempts: &[Window], last_start: Span) -> Option<Span> {
    let in_time = &attempts[..attempts.iter().take_while(|it| it.low <= last_start).count()];
    // For the next attempt to come too late, this one must be within the longest wait of the end.
    let next_is_late = in_time.windows(2).filter(|pair| pair[1].high > last_start);
    let cut_short =
        next_is_late.map(|pair| pair[0].low.max(last_start - (pair[1].high - pair[0].high)));
    cut_short.chain(in_time.last().map(|last| last.low)).min()
}
