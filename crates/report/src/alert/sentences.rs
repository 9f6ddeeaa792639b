//! What a rule does, in words.

use crashloop_analysis::alert::{Finding, Firing, NotChecked, Suggestion, Verdict};
use crashloop_kernel::Span;

use super::figures::how_many;
use crate::render::words::{about, counted, percent, time_range};

/// The verdict, then indented what explains it.
pub(super) fn about_rule(name: &str, finding: &Finding, until: Span) -> Vec<String> {
    let Finding { firing, why, suggestion, .. } = finding;
    let late = (firing.late_probability > 0.0).then(|| {
        let share = percent(firing.late_probability);
        format!("In {share} of pods it starts firing only after the pod has recovered.")
    });
    let advice = suggestion.as_ref().map(|Suggestion { rule, change, firing, .. }| {
        let first = about(firing.first_seconds.map_or(0.0, |first| first.p50));
        let place = if rule.name == name { "below".into() } else { format!("{} below", rule.name) };
        format!(
            "To catch this loop, {change} ({place}): that fires after about {first} and stays on."
        )
    });
    let details = [why.clone(), late, clearing(firing, until), advice].into_iter().flatten();
    let verdict = format!("{name} {}.", verdict(firing, until));
    [verdict].into_iter().chain(details.map(|detail| format!("  {detail}"))).collect()
}

fn verdict(firing: &Firing, until: Span) -> String {
    let Some(first) = firing.first_seconds else {
        let trials = counted(firing.trials.into(), "trial");
        return format!("does not fire within {until} in any of {trials}");
    };
    let when = format!("after about {} (90% of pods: {})", about(first.p50), time_range(&first));
    let some = |share: f64| match share {
        1.0 => String::new(),
        _ => format!(" in {} of pods", percent(share)),
    };
    let Firing { probability, flap_probability: flaps, lapse_probability: lapses, .. } = *firing;
    match firing.verdict {
        Verdict::Flaps => {
            let (share, count) = (some(flaps), how_many(firing));
            format!("flaps{share}: it fires {count} times in {until}, first {when}")
        }
        Verdict::Lapses => {
            format!("fires {when}, but{} clears while the pod is still failing", some(lapses))
        }
        Verdict::Sometimes => {
            let also = if flaps > 0.0 {
                format!(", and flaps in {}", percent(flaps))
            } else {
                String::new()
            };
            let (share, median, range) =
                (percent(probability), about(first.p50), time_range(&first));
            format!(
                "fires in only {share} of pods within {until}, after about {median} (90% of \
                 those: {range}){also}"
            )
        }
        _ if flaps > 0.0 => format!("fires{}, {when}, and flaps{}", some(probability), some(flaps)),
        _ => format!("fires once{}, {when}", some(probability)),
    }
}

fn clearing(firing: &Firing, until: Span) -> Option<String> {
    let clearing = firing.clearing?;
    let Some(after) = clearing.after_fix_seconds else {
        return Some(format!("The fix does not clear it: it is still firing at {until}."));
    };
    let rest = match 1.0 - clearing.probability {
        0.0 => String::new(),
        still => format!(", but {} are still firing at {until}", percent(still)),
    };
    let (median, range) = (about(after.p50), time_range(&after));
    Some(format!("It clears about {median} after the fix (90% of pods: {range}){rest}."))
}

pub(super) fn not_checked(rules: &[(&str, &NotChecked)]) -> Vec<String> {
    rules.iter().map(|(name, reason)| format!("{name} was not checked: {reason}.")).collect()
}
