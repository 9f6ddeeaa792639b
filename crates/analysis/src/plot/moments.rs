//! The moments that a chart marks: what happens to the pod, and when its back-off is at the cap.

use crashloop_kernel::{Distribution, Scenario, Span};

use crate::chart::{Chart, GREY, Moment, colour};
use crate::{Goal, Sampling, when};

/// The title of an axis on which these moments lie.
pub(super) const POD_AGE: &str = "Time since the pod was created";

/// The time of a mark needs few pods.
const PODS: u32 = 200;

impl Chart {
    /// Marks the outage, the fix, the deletion and the like in each scenario, and when its back-off
    /// reaches the cap. A mark has its scenario's colour, unless all the scenarios share it.
    pub fn mark_moments(&mut self, scenarios: &[&Scenario], until: Span, sampling: &Sampling) {
        let sampling = sampling.first(sampling.full_size().min(PODS));
        let of_scenario = |scenario: &&Scenario| {
            let answer = when(scenario, Goal::Capped, Some(until), &sampling).unwrap_or_default();
            let at = answer.seconds.filter(|_| answer.probability > 0.5);
            let capped =
                at.zip(answer.cap).map(|(at, cap)| capped(Span::from_secs_f64(at.p50), cap));
            scheduled(scenario, scenario.fixed_at.as_ref(), until).chain(capped).collect()
        };
        let each: Vec<Vec<Moment>> = scenarios.iter().map(of_scenario).collect();
        for (index, own) in each.iter().enumerate() {
            for moment in own {
                let is_shared = each.iter().all(|other| other.contains(moment));
                let colour = if is_shared { GREY } else { colour(index) };
                if index == 0 || !is_shared {
                    self.moments.push(Moment { colour, ..moment.clone() });
                }
            }
        }
        // An earlier name then goes above a later one, whose line does not cross it.
        self.moments.sort_by_key(|moment| moment.at);
    }
}

pub(super) fn capped(at: Span, cap: Span) -> Moment {
    Moment::new(at, format!("wait reaches the {cap} cap"))
}

/// What is due to happen to the pod by `until`. A random time is marked where its range begins.
pub(super) fn scheduled(
    scenario: &Scenario,
    fixed_at: Option<&Distribution>,
    until: Span,
) -> impl Iterator<Item = Moment> + use<> {
    let drawn = |what: &str, at: Option<&Distribution>| {
        let at = at?;
        let text = if at.is_random() { format!("{what} ({at})") } else { what.to_owned() };
        Some((at.shortest(), text))
    };
    let exact = |what: &str, at: Option<Span>| Some((at?, what.to_owned()));
    let all = [
        drawn("cause begins", scenario.broken_at.as_ref()),
        drawn("cause fixed", fixed_at),
        exact("pod deleted", scenario.deleted_at),
        exact("node lost", scenario.node_lost_at),
        exact("kubelet restarts", scenario.kubelet_restarted_at),
    ];
    all.into_iter()
        .flatten()
        .filter(move |(at, _)| *at <= until)
        .map(|(at, text)| Moment::new(at, text))
}
