//! What a rule does, in words.

use std::collections::{HashMap, HashSet};

use crashloop_analysis::Spread;
use crashloop_analysis::output::Block;
use crashloop_analysis::output::words::{about, counted, percent, some_of, time_range};
use crashloop_kernel::Span;

use super::figures::how_many;
use crate::diagnose::{Purpose, Suggestion};
use crate::expect::FEW;
use crate::finding::Finding;
use crate::simulate::{Alternative, Caveats, Conduct, Firing, NotChecked, Verdict};
use crate::survey::RuleSurvey;

/// The verdict, then indented what explains it. `elsewhere` is what the rule does for other failures.
pub(super) fn about_rule(
    name: &str,
    finding: &Finding,
    elsewhere: Option<&RuleSurvey>,
    until: Span,
) -> Vec<String> {
    let Finding { firing, why, suggestion, caveats, meant_for, .. } = finding;
    let teller = Teller::new(firing, caveats, until);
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
    let purpose = (*meant_for == Some(Purpose::OtherFailure)).then(|| own_failure(elsewhere));
    let advice = suggestion.as_ref().map(|one| advice("To catch this loop", Some(name), one));
    let details = [why.clone(), up_before, purpose, teller.notification(), late, teller.clearing()];
    let details = details.into_iter().chain([in_good_health(caveats), advice]).flatten();

    let deed = |firing, caveats| {
        format!("{}{}", Teller::new(firing, caveats, until).verdict(), also_when_healthy(caveats))
    };
    let mut lines =
        in_each_reading(name, deed(firing, caveats), &finding.alternatives, |other: &Conduct| {
            deed(&other.firing, &other.caveats)
        });
    // What explains the likeliest answer comes before the other answers.
    let others = finding.alternatives.iter().filter(|other| other.differs).count();
    let at = lines.len() - others;
    lines.splice(at..at, details.map(|detail| format!("  {detail}")));
    lines
}

/// What a rule does in its likeliest reading, and then a line for each reading in which that differs.
pub(super) fn in_each_reading<'t, T>(
    name: &str,
    own: String,
    alternatives: &'t [Alternative<T>],
    deed: impl Fn(&'t T) -> String,
) -> Vec<String> {
    let mut lines = match alternatives.iter().find_map(|other| other.only_if.as_ref()) {
        Some(only_if) => {
            vec![format!("{name} fires only if {only_if}."), format!("  Then it {own}.")]
        }
        None => vec![format!("{name} {own}.")],
    };
    lines.extend(alternatives.iter().filter(|other| other.differs).map(|other| {
        let deed =
            other.found.as_ref().map_or_else(|why| format!("cannot be checked: {why}"), &deed);
        format!("  If {}, it {deed}.", other.condition)
    }));
    lines
}

pub(super) fn also_when_healthy(caveats: &Caveats) -> &'static str {
    if caveats.fires_when_healthy() { ", but it fires for a healthy pod too" } else { "" }
}

fn in_good_health(caveats: &Caveats) -> Option<String> {
    let share = percent(caveats.healthy_probability);
    if !caveats.fires_when_healthy() {
        return (caveats.healthy_probability > 0.0).then(|| {
            format!("In {share} of trials it also fires for a healthy pod that is still starting.")
        });
    }
    let cause = match caveats.contradictions.first() {
        Some(contradiction) => format!(" It may be for another workload: {contradiction}."),
        None if caveats.mixes_pods => " It may count on more pods than these.".to_owned(),
        None if caveats.healthy_probability < 1.0 => String::new(),
        None => {
            " An alert fires for every series that its expression returns, even one whose value \
                 is 0."
                .to_owned()
        }
    };
    Some(format!("In good health it fires in {share} of trials.{cause}"))
}

fn own_failure(survey: Option<&RuleSurvey>) -> String {
    let caught = survey.and_then(RuleSurvey::own_attempt).filter(|own| own.notices());
    let caught = caught.and_then(|own| Some((own.failure.name, own.conduct.firing.first_seconds?)));
    match (caught, survey.and_then(|survey| survey.miss.as_ref())) {
        (Some((failure, first)), _) => format!(
            "It is meant for another failure. For a {failure} it fires after about {}.",
            about(first.p50)
        ),
        (None, Some((failure, finding))) => format!(
            "It is meant for another failure, and does not fire for a {} either. {}",
            failure.name,
            finding.why.as_deref().unwrap_or_default()
        ),
        (None, None) => "It is meant for another failure, on which it was not checked.".to_owned(),
    }
}

/// `name` is that of the rule that the sentence stands under, if there is one.
pub(super) fn advice(goal: &str, name: Option<&str>, suggestion: &Suggestion) -> String {
    let Suggestion { rule, change, firing } = suggestion;
    let first = about(firing.first_seconds.map_or(0.0, |first| first.p50));
    let place =
        if name == Some(&rule.name) { "below".into() } else { format!("{} below", rule.name) };
    format!("{goal}, {change} ({place}): that fires after about {first} and stays on.")
}

/// The suggested rules, ready to paste.
pub(super) fn listing<'s>(suggestions: impl Iterator<Item = &'s Suggestion>) -> Option<String> {
    let mut suggestions = suggestions.peekable();
    let trials = counted(suggestions.peek()?.firing.trials.into(), "trial");
    let mut seen = HashSet::new();
    let rules = suggestions.map(|suggestion| suggestion.rule.to_string());
    let rules: String = rules.filter(|rule| seen.insert(rule.clone())).collect();
    Some(format!("# Checked against the same {trials}:\n{rules}"))
}

pub(super) fn assumed(assumed: Option<&str>) -> Block {
    Block::Sentences(assumed.iter().map(|assumed| format!("Assumed: {assumed}.")).collect())
}

struct Teller<'f> {
    firing: &'f Firing,
    until: Span,
    /// What a share is a share of.
    pods: &'static str,
}

impl<'f> Teller<'f> {
    fn new(firing: &'f Firing, caveats: &Caveats, until: Span) -> Self {
        Self { firing, until, pods: if caveats.replicas > 1 { "trials" } else { "pods" } }
    }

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
                let share = self.in_some(flaps);
                let count = how_many(firing);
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
        let tied = (notification.tie_probability > 0.0).then(|| {
            let share = self.share(notification.tie_probability);
            format!("In {share} that is a matter of luck, as the wait ends just when the rule is evaluated.")
        });
        sent.into_iter().chain(unsent).chain(tied).reduce(|sent, unsent| format!("{sent} {unsent}"))
    }

    fn clearing(&self) -> Option<String> {
        let clearing = self.firing.clearing?;
        let until = self.until;
        let Some(after) = clearing.after_fix_seconds else {
            return Some(format!("The fix does not clear it: it is still firing at {until}."));
        };
        let rest = match 1.0 - clearing.probability {
            0.0 => String::new(),
            still => format!(", but {} are still firing at {until}", percent(still)),
        };
        let median = about(after.p50);
        let range = time_range(&after);
        Some(format!(
            "It clears about {median} after the fix (90% of {}: {range}){rest}.",
            self.pods
        ))
    }
}

/// A line for each rule with its reason, but one line for many that have the same.
pub(super) fn not_checked(rules: &[(&str, &NotChecked)]) -> Vec<String> {
    let mut groups: Vec<(String, Vec<_>)> = Vec::new();
    let mut places = HashMap::new();
    for &(name, reason) in rules {
        let shared =
            if reason.is_about_other_things() { String::new() } else { reason.to_string() };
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
