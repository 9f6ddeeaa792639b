//! The reason for a miss, in the numbers of one trial.
//!
//! An [`Inquiry`] is made at the evaluation where the alert was lost, or at all of them if the
//! expression never held.

use std::ops::Range;

use crashloop_kernel::{Instant, Role, Span};

use super::inquiry::Inquiry;
use super::purpose::Purpose;
use super::replay::Replay;
use super::rhythm::{Rhythm, whole};
use crate::metrics::Metric;
use crate::monitoring::Ticks;
use crate::promql::{Column, Node};
use crate::simulate::{Firing, Outcome, POD_LABELS, Run, State, Verdict, stretches};

#[derive(Default)]
pub(crate) struct Diagnosis {
    pub why: Option<String>,
    pub meant_for: Option<Purpose>,
}

impl Diagnosis {
    /// Explains a trial in which the rule stayed silent or cleared too soon.
    pub(crate) fn of(replay: &Replay, firing: &Firing, outcomes: &[Outcome]) -> Self {
        let plan = replay.plan;
        let slip = plan.scope.slips().first().filter(|_| firing.verdict == Verdict::Silent);
        let meant_for = Purpose::of(replay).filter(|_| firing.verdict == Verdict::Silent);
        let why = match (meant_for, slip) {
            (Some(Purpose::OtherKind(kind)), _) => {
                plan.subject.kind().map(|own| format!("It is about {kind}s, and this is a {own}."))
            }
            (Some(Purpose::OtherWorkload), _) => {
                let found = plan.node.selectors().find_map(|one| one.contradiction(plan.subject));
                found.map(|contradiction| format!("The matcher {contradiction}."))
            }
            (_, Some(matcher)) => Some(format!(
                "The matcher {matcher} matches nothing, since job is the name of the scrape. A Job's \
                 name is in job_name, and a CronJob's in cronjob."
            )),
            _ => miss(replay, firing, outcomes),
        };
        Self { why, meant_for }
    }
}

fn miss(replay: &Replay, firing: &Firing, outcomes: &[Outcome]) -> Option<String> {
    let Replay { plan, scraped, rhythm } = replay;
    let run = plan.run(scraped, plan.ticks(scraped)).ok()?;
    let inquiry = |ticks| Inquiry { root: &plan.node, scraped, rhythm, ticks };
    let lost_at = |tick: usize| {
        let inquiry = inquiry(Ticks { first: run.ticks.at(tick), count: 1, ..run.ticks });
        relabelled(&run, tick, rhythm).unwrap_or_else(|| inquiry.blame(&plan.node))
    };
    // The last loss while the pod fails, and if possible one where no other series holds.
    let telling = |ends: &mut dyn Iterator<Item = usize>| {
        ends.filter(|&end| {
            end < run.ticks.count && run.ticks.instant(end) < scraped.failing_until()
        })
        .max_by_key(|&end| (holding(&run, end).is_none(), end))
    };

    let firings = || stretches(&run.states, |&state| state == State::Firing).map(|span| span.end);
    if let Some(first) = firings().next() {
        return Some(sentence(&lost_at(telling(&mut firings()).unwrap_or(first))));
    }
    if let Some(overlooked) = overlooked(&plan.node, rhythm) {
        return Some(sentence(&overlooked));
    }
    let holds = || run.columns.iter().flat_map(|one| stretches(&one.values, Option::is_some));
    let Some(longest) = holds().max_by_key(|hold| hold.len()) else {
        return Some(sentence(&inquiry(run.ticks).blame(&plan.node)));
    };

    let hold = plan.rule.hold;
    // Each Job of a CronJob has short holds too, on its way to the one that matters.
    let is_telling =
        |hold: &Range<usize>| !plan.subject.is_cron_job() || hold.len() + 1 >= longest.len();
    let lost = telling(&mut holds().filter(is_telling).map(|hold| hold.end));
    if longest.end == run.ticks.count && (lost.is_none() || holds().count() == 1) {
        let since = whole(run.ticks.instant(longest.start) - Instant::at(plan.subject.onset));
        return Some(format!(
            "It is pending from {since}, and `for: {hold}` has not run out yet; watch for longer."
        ));
    }
    let is_removed = scraped.last_status().1 && longest.end < run.ticks.count;
    let lost = lost.or(is_removed.then_some(longest.end));
    let cause = lost.map_or_else(|| "the pod stops failing first".into(), lost_at);
    let silent = outcomes.iter().filter(|outcome| outcome.firings == 0);
    let held = match silent.filter_map(|outcome| outcome.longest_hold).max()? {
        Span::ZERO => "is never true at two evaluations in a row".to_owned(),
        longest => format!("stays true for at most {longest}"),
    };
    let start = if firing.probability > 0.0 { "In the others the" } else { "The" };
    Some(format!("{start} expression {held}, and `for` needs {hold}: {cause}."))
}

fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    let is_metric = clause.starts_with("kube_");
    let first =
        letters.next().map(|first| if is_metric { first } else { first.to_ascii_uppercase() });
    first.into_iter().chain(letters).chain(['.']).collect()
}

/// If the rule does not read the failing container at all, says so.
fn overlooked(root: &Node, rhythm: &Rhythm) -> Option<String> {
    let culprit = rhythm.culprit()?;
    let name = &culprit.name;
    let selectors = || root.selectors();
    let mut covering = selectors().filter(|one| one.metric.covers(culprit.role)).peekable();
    if covering.peek().is_none() {
        let twin = Metric::of(culprit.role, selectors().next()?.metric.field()?);
        let role = match culprit.role {
            Role::Init => "an init container",
            Role::Sidecar => "a sidecar",
            _ => "a regular container",
        };
        return Some(format!("the one that fails, {name}, is {role}, and those are in {twin}"));
    }
    let mut exclusions = covering.map(|selector| {
        let mut matchers = selector.matchers.iter().filter(|_| selector.metric.has("container"));
        matchers.find(|matcher| matcher.name == "container" && !matcher.is_match(name))
    });
    let matcher = exclusions.next()??;
    let leaves_out = format!("{matcher} leaves out {name}, the container that fails");
    exclusions.all(|exclusion| exclusion.is_some()).then_some(leaves_out)
}

fn holding(run: &Run, tick: usize) -> Option<&Column> {
    run.columns.iter().find(|column| column.values.get(tick).is_some_and(Option::is_some))
}

/// If the series that is lost at `tick` gives way to another, says so.
fn relabelled(run: &Run, tick: usize, rhythm: &Rhythm) -> Option<String> {
    let ended = run.columns.iter().filter(|column| column.values[tick].is_none());
    let old = ended.max_by_key(|column| column.values[..tick].iter().rposition(Option::is_some))?;
    // A new pod may take a while to fail in the same way.
    let holds_later = |column: &Column| column.values[tick..].iter().any(Option::is_some);
    let successor = || {
        let later = run.columns.iter().find(|column| holds_later(column));
        later.filter(|_| rhythm.is_replaced() && !holds_later(old))
    };
    let new = holding(run, tick).or_else(successor)?;
    let differences = old.labels.differences(&new.labels);
    let differs_in = |labels: &[&str]| differences.iter().any(|label| labels.contains(label));
    Some(if differs_in(&["job_name"]) {
        "each Job has an alert of its own, which ends when the Job ends or is removed".to_owned()
    } else if differs_in(&POD_LABELS) && rhythm.is_replaced() {
        "the pod is replaced, and the new one's alert starts from nothing".to_owned()
    } else if differs_in(&POD_LABELS) || differs_in(&["container"]) {
        format!("each pod or container has an alert of its own, and {}", rhythm.summary())
    } else {
        format!("its {} label changes, and to Prometheus that is a new alert", differences.first()?)
    })
}
