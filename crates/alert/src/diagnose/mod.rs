//! Why a rule misses a loop or lets go of it.
//!
//! One typical trial is replayed, and an [`Inquiry`] is made at the evaluation where the alert was
//! lost, or at all of them if the expression never held.

mod blame;
mod inquiry;
pub(crate) mod purpose;
pub(crate) mod rhythm;
pub(crate) mod suggest;

use crashloop_kernel::{Role, Span};

use crate::diagnose::inquiry::Inquiry;
use crate::diagnose::purpose::Purpose;
use crate::diagnose::rhythm::{Rhythm, whole};
use crate::metrics::Metric;
use crate::metrics::scrape::Scraped;
use crate::monitoring::Ticks;
use crate::promql::{Column, Node};
use crate::simulate::firing::{Firing, Outcome};
use crate::simulate::plan::{POD_LABELS, Plan, Run};
use crate::simulate::states::{State, stretches};

/// Explains a trial in which the rule stayed silent or cleared too soon.
pub(crate) fn diagnose(
    plan: &Plan,
    (firing, outcomes): (&Firing, &[Outcome]),
    meant_for: Option<Purpose>,
    scraped: &Scraped,
    rhythm: &Rhythm,
) -> Option<String> {
    let subject = scraped.subject;
    match meant_for {
        Some(Purpose::OtherKind(kind)) => {
            return Some(format!("It is about {kind}s, and this is a {}.", subject.kind()?));
        }
        Some(Purpose::OtherWorkload) => {
            let mut selectors = plan.node.selectors();
            return Some(format!(
                "The matcher {}.",
                selectors.find_map(|one| one.contradiction(subject))?
            ));
        }
        _ => {}
    }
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
    let lost = telling(&mut holds().map(|hold| hold.end));
    if longest.end == run.ticks.count && (lost.is_none() || holds().count() == 1) {
        let since = whole(run.ticks.instant(longest.start).elapsed());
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
    let first = letters.next().map(|first| first.to_ascii_uppercase());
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

/// If the expression still holds at `tick`, but for another series than the one lost, says so.
fn relabelled(run: &Run, tick: usize, rhythm: &Rhythm) -> Option<String> {
    let new = holding(run, tick)?;
    let ended = run.columns.iter().filter(|column| column.values[tick].is_none());
    let old = ended.max_by_key(|column| column.values[..tick].iter().rposition(Option::is_some))?;
    let differences = old.labels.differences(&new.labels);
    let differs_in = |labels: &[&str]| differences.iter().any(|label| labels.contains(label));
    Some(if differs_in(&POD_LABELS) && rhythm.is_replaced() {
        "the pod is replaced, and the new one's alert starts from nothing".to_owned()
    } else if differs_in(&POD_LABELS) || differs_in(&["container"]) {
        format!("each pod or container has an alert of its own, and {}", rhythm.summary())
    } else {
        format!("its {} label changes, and to Prometheus that is a new alert", differences.first()?)
    })
}
