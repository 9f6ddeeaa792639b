//! What a rule does, in words.

use crashloop_analysis::Spread;
use crashloop_analysis::output::words::{about, counted, percent, some_of, time_range};
use crashloop_kernel::Span;

use crate::simulate::{Caveats, Finding, Firing, NotChecked, Purpose, Suggestion, Verdict};
use crate::words::figures::how_many;

/// More rules than this that share a fate get one line between them.
pub(crate) const FEW: usize = 3;

/// The verdict, then indented what explains it.
pub(crate) fn about_rule(name: &str, finding: &Finding, until: Span) -> Vec<String> {
    let Finding { firing, why, suggestion, caveats, meant_for, .. } = finding;
    let teller =
        Teller { firing, until, pods: if caveats.replicas > 1 { "trials" } else { "pods" } };
    let late = (firing.late_probability > 0.0).then(|| {
        let share = teller.share(firing.late_probability);
        format!("In {share} it starts firing only after the pod has recovered.")
    });
    let up_before = finding.first_seconds_if_up_before.map(|first| {
        format!(
            "That is for a new pod, which its offset does not find at first. For a pod that was up \
             before, it fires about {} after the first failure.",
            teller.time(&first)
        )
    });
    let purpose = (*meant_for == Some(Purpose::OtherFailure))
        .then(|| "It is not meant for this kind of failure, and needs no change.".to_owned());
    let advice = suggestion.as_ref().map(|suggestion| advice(name, suggestion));
    let details = [why.clone(), up_before, purpose, teller.notification(), late, teller.clearing()];
    let details = details.into_iter().chain([start_up(caveats), advice]).flatten();

    let verdict = format!("{name} {}{}.", teller.verdict(), also_when_healthy(caveats));
    [verdict].into_iter().chain(details.map(|detail| format!("  {detail}"))).collect()
}

pub(crate) fn also_when_healthy(caveats: &Caveats) -> &'static str {
    if caveats.fires_when_healthy() { ", but it fires for a healthy pod too" } else { "" }
}

fn start_up(caveats: &Caveats) -> Option<String> {
    (caveats.healthy_probability > 0.0 && !caveats.fires_when_healthy()).then(|| {
        let share = percent(caveats.healthy_probability);
        format!("In {share} of trials it also fires for a healthy pod that is still starting.")
    })
}

fn advice(name: &str, Suggestion { rule, change, firing, .. }: &Suggestion) -> String {
    let first = about(firing.first_seconds.map_or(0.0, |first| first.p50));
    let place = if rule.name == name { "below".into() } else { format!("{} below", rule.name) };
    format!("To catch this loop, {change} ({place}): that fires after about {first} and stays on.")
}

struct Teller<'f> {
    firing: &'f Firing,
    until: Span,
    /// What a share is a share of.
    pods: &'static str,
}

impl Teller<'_> {
    fn share(&self, share: f64) -> String {
        format!("{} of {}", percent(share), self.pods)
    }

    /// Nothing, if the share is all.
    fn in_some(&self, share: f64) -> String {
        if share == 1.0 { String::new() } else { format!(" in {}", self.share(share)) }
    }

    fn time(&self, seconds: &Spread) -> String {
        format!("{} (90% of {}: {})", about(seconds.p50), self.pods, time_range(seconds))
    }

    fn verdict(&self) -> String {
        let Self { firing, until, .. } = *self;
        let Some(first) = firing.first_seconds else {
            let trials = counted(firing.trials.into(), "trial");
            return format!("does not fire within {until} in any of {trials}");
        };
        let when = format!("after about {}", self.time(&first));
        let Firing { probability, flap_probability: flaps, lapse_probability: lapses, .. } =
            *firing;
        match firing.verdict {
            Verdict::Flaps => {
                let (share, count) = (self.in_some(flaps), how_many(firing));
                format!("flaps{share}: it fires {count} times in {until}, first {when}")
            }
            Verdict::Lapses => {
                let share = self.in_some(lapses);
                format!("fires {when}, but{share} clears while the pod is still failing")
            }
            Verdict::Sometimes if probability < 0.01 => {
                let fired = (probability * f64::from(firing.trials)).round();
                let trials = counted(firing.trials.into(), "trial");
                format!("almost never fires within {until}: it does in {fired} of {trials}")
            }
            Verdict::Sometimes => {
                let also = (flaps > 0.0).then(|| format!(", and flaps in {}", percent(flaps)));
                format!(
                    "fires in only {} within {until}, after about {} (90% of those: {}){}",
                    self.share(probability),
                    about(first.p50),
                    time_range(&first),
                    also.unwrap_or_default()
                )
            }
            _ if flaps > 0.0 => {
                format!(
                    "fires{}, {when}, and flaps{}",
                    self.in_some(probability),
                    self.in_some(flaps)
                )
            }
            _ => format!("fires once{}, {when}", self.in_some(probability)),
        }
    }

    fn notification(&self) -> Option<String> {
        let notification = self.firing.notification.as_ref()?;
        let sent = (notification.seconds).map(|seconds| {
            format!("Alertmanager notifies someone after about {}.", self.time(&seconds))
        });
        let unsent = (notification.unsent_probability > 0.0).then(|| {
            let share = self.share(notification.unsent_probability);
            format!("In {share} it fires, but clears before anyone is told.")
        });
        sent.into_iter().chain(unsent).reduce(|sent, unsent| format!("{sent} {unsent}"))
    }

    fn clearing(&self) -> Option<String> {
        let (clearing, until) = (self.firing.clearing?, self.until);
        let Some(after) = clearing.after_fix_seconds else {
            return Some(format!("The fix does not clear it: it is still firing at {until}."));
        };
        let rest = match 1.0 - clearing.probability {
            0.0 => String::new(),
            still => format!(", but {} are still firing at {until}", percent(still)),
        };
        let (median, range) = (about(after.p50), time_range(&after));
        Some(format!(
            "It clears about {median} after the fix (90% of {}: {range}){rest}.",
            self.pods
        ))
    }
}

/// A line for each rule with its reason, but one line for many that have the same.
pub(crate) fn not_checked(rules: &[(&str, &NotChecked)]) -> Vec<String> {
    let mut groups: Vec<(String, Vec<_>)> = Vec::new();
    let mut places = std::collections::HashMap::new();
    for &(name, reason) in rules {
        let shared = match reason {
            _ if reason.is_about_other_things() => String::new(),
            _ if reason.needs_manifest() => {
                "it is about a workload; give its manifest with -f".into()
            }
            _ => reason.to_string(),
        };
        let place = *places.entry(shared.clone()).or_insert(groups.len());
        groups.extend((place == groups.len()).then(|| (shared, Vec::new())));
        groups[place].1.push((name, reason));
    }
    // The rules about other things matter least.
    groups.sort_by_key(|(shared, _)| shared.is_empty());
    let lines = groups.into_iter().flat_map(|(shared, rules)| {
        let count = counted(rules.len() as u64, "rule");
        match (rules.len(), shared.as_str()) {
            (..=FEW, _) => {
                rules.iter().map(|(name, why)| format!("{name} was not checked: {why}.")).collect()
            }
            (_, "") => vec![format!(
                "{count} are about other things than failing pods, and were not checked."
            )],
            _ => {
                let names = some_of(rules.iter().map(|&(name, _)| name.to_owned()));
                vec![format!("{count} ({names}) were not checked. For each, {shared}.")]
            }
        }
    });
    lines.collect()
}
