//! Why a rule misses a loop or lets go of it.
//!
//! One typical trial is replayed. At the evaluation where the alert was lost, or over all of them
//! if the expression never held, the tree is followed down to the part that gave nothing.

use std::collections::BTreeSet;

use crashloop_kernel::{Instant, Role, Span, Version};

use super::Firing;
use super::firing::Outcome;
use super::labels::{Label, LabelSet};
use super::metrics::{Field, Metric};
use super::monitoring::{Ticks, span};
use super::plan::{Plan, Run};
use super::promql::{Column, Comparison, Function, Kind, Node, Operator, Selector, SetOperator};
use super::rhythm::{Rhythm, whole};
use super::scrape::Scraped;
use super::states::{State, stretches};

/// Explains a trial in which the rule stayed silent or cleared too soon.
pub(super) fn diagnose(
    plan: &Plan,
    firing: &Firing,
    outcomes: &[Outcome],
    scraped: &Scraped,
    rhythm: &Rhythm,
) -> Option<String> {
    let run = plan.run(scraped, plan.ticks(scraped)).ok()?;
    let inquiry = |ticks| Inquiry { root: &plan.node, scraped, rhythm, ticks };
    let lost_at = |tick: usize| {
        let inquiry = inquiry(Ticks { first: run.ticks.at(tick), count: 1, ..run.ticks });
        relabelled(&run, tick).unwrap_or_else(|| inquiry.blame(&plan.node))
    };
    let is_too_soon =
        |&end: &usize| end < run.ticks.count && run.ticks.instant(end) < scraped.failing_until;

    let firings = stretches(&run.states, |&state| state == State::Firing);
    let ends: Vec<usize> = firings.map(|firing| firing.end).collect();
    if let Some(&first) = ends.first() {
        let end = ends.iter().copied().rfind(is_too_soon).unwrap_or(first);
        return Some(sentence(&lost_at(end)));
    }
    if let Some(overlooked) = overlooked(&plan.node, rhythm) {
        return Some(sentence(&overlooked));
    }
    let holds = || run.columns.iter().flat_map(|one| stretches(&one.values, Option::is_some));
    let Some(longest) = holds().max_by_key(|hold| hold.len()) else {
        return Some(sentence(&inquiry(run.ticks).blame(&plan.node)));
    };

    let hold = plan.rule.hold;
    let lost = holds().map(|hold| hold.end).filter(is_too_soon).max();
    if longest.end == run.ticks.count && (lost.is_none() || holds().count() == 1) {
        let since = whole(run.ticks.instant(longest.start).elapsed());
        return Some(format!(
            "It is pending from {since}, and `for: {hold}` has not run out when watching ends."
        ));
    }
    let cause = lost.map_or_else(|| "the pod stops failing first".into(), lost_at);
    let silent = outcomes.iter().filter(|outcome| outcome.firings == 0);
    let held = match silent.filter_map(|outcome| outcome.longest_hold).max()? {
        Span::ZERO => "never holds at two evaluations in a row".to_owned(),
        longest => format!("holds for at most {longest} at a stretch"),
    };
    let subject = if firing.probability > 0.0 { "In the others the" } else { "The" };
    Some(format!("{subject} expression {held}, and `for` needs {hold}: {cause}."))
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
    let selectors = || root.walk().filter_map(Node::selector);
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
        let mut matchers = selector.matchers.iter();
        matchers.find(|(label, matcher)| *label == Label::Container && !matcher.is_match(name))
    });
    let (_, matcher) = exclusions.next()??;
    let leaves_out = format!("{matcher} leaves out {name}, the container that fails");
    exclusions.all(|exclusion| exclusion.is_some()).then_some(leaves_out)
}

/// If the expression still holds at `tick`, but for a series that is new, says so.
fn relabelled(run: &Run, tick: usize) -> Option<String> {
    let holds = |column: &Column, tick| column.values.get(tick).is_some_and(Option::is_some);
    let changes = |from, to| run.columns.iter().find(|one| holds(one, from) && !holds(one, to));
    let before = tick.checked_sub(1)?;
    let (old, new) = (changes(before, tick)?, changes(tick, before)?);
    let label = old.labels.differences(&new.labels).next()?.name();
    Some(format!("the alert's {label} label changes, which makes it a new alert"))
}

/// Asks why an expression gives nothing at some ticks: one, or all of a trial's.
struct Inquiry<'a> {
    root: &'a Node,
    scraped: &'a Scraped<'a>,
    rhythm: &'a Rhythm<'a>,
    ticks: Ticks,
}

impl Inquiry<'_> {
    /// The series that have any value.
    fn columns(&self, node: &Node) -> Vec<Column> {
        let mut columns = node.evaluate(self.scraped, self.ticks).unwrap_or_default();
        columns.retain(|column| column.values.iter().any(Option::is_some));
        columns
    }

    fn values(&self, node: &Node) -> Vec<f64> {
        self.columns(node).into_iter().flat_map(|column| column.values).flatten().collect()
    }

    fn blame(&self, node: &Node) -> String {
        let is_empty = |node: &Node| self.columns(node).is_empty();
        match &node.kind {
            Kind::Instant(selector) => self.missing(selector, None),
            Kind::Window { selector, range, .. } => self.missing(selector, Some(span(*range))),
            Kind::WithNumber { operator: Operator::Filter(test), vector, number, number_first }
                if !is_empty(vector) =>
            {
                let test = if *number_first { test.mirrored() } else { *test };
                let subject = match std::ptr::eq(node, self.root) {
                    true => "the value".to_owned(),
                    false => format!("`{}`", vector.text),
                };
                self.short_of(vector, &subject, test, *number)
            }
            Kind::WithNumber { vector, .. } | Kind::Aggregate { vector, .. } => self.blame(vector),
            Kind::Set { operator: SetOperator::Or, left, right, .. } => {
                match (self.blame(left), self.blame(right)) {
                    (left, right) if left == right => left,
                    (left, right) => format!("{left}. On the other side of `or`, {right}"),
                }
            }
            Kind::Set { left, .. } | Kind::Join { left, .. } if is_empty(left) => self.blame(left),
            Kind::Set { operator: SetOperator::Unless, right, .. } => {
                format!("`{}` holds too, which cancels it", right.text)
            }
            Kind::Set { right, .. } | Kind::Join { right, .. } if is_empty(right) => {
                self.blame(right)
            }
            Kind::Set { left, right, on, .. } | Kind::Join { left, right, on, .. } => {
                self.unmatched(left, right, *on).unwrap_or_else(|| {
                    let (left, right, summary) = (&left.text, &right.text, self.rhythm.summary());
                    format!("`{left}` and `{right}` do not meet the condition together; {summary}")
                })
            }
        }
    }

    /// If no series on the left has a partner on the right, says which labels part them.
    fn unmatched(&self, left: &Node, right: &Node, on: LabelSet) -> Option<String> {
        let signatures = |node| self.columns(node).into_iter().map(|one| one.labels.only(on));
        let (left, right): (BTreeSet<_>, BTreeSet<_>) =
            (signatures(left).collect(), signatures(right).collect());
        let differing: Vec<_> =
            left.first()?.differences(right.first()?).map(Label::name).collect();
        let differing = differing.join(", ");
        left.is_disjoint(&right).then(|| {
            format!("the two sides never match, as their labels differ in {differing}; use on() or ignoring()")
        })
    }

    /// Explains a comparison with a number that has values to compare, and passes none.
    fn short_of(&self, vector: &Node, subject: &str, test: Comparison, number: f64) -> String {
        let values = self.values(vector).into_iter();
        let reach = match (test, self.ticks.count) {
            (Comparison::Above | Comparison::AtLeast, 1) => {
                format!("falls to {}", rounded(values.fold(f64::NAN, f64::max), number))
            }
            (Comparison::Above | Comparison::AtLeast, _) => {
                format!("peaks at {}", rounded(values.fold(f64::NAN, f64::max), number))
            }
            (_, 1) => format!("turns {}", rounded(values.fold(f64::NAN, f64::min), number)),
            _ => {
                let (least, most) =
                    values.fold((f64::NAN, f64::NAN), |(a, b), v| (v.min(a), v.max(b)));
                match (rounded(least, number), rounded(most, number)) {
                    (least, most) if least == most => format!("stays at {least}"),
                    (least, most) => format!("stays between {least} and {most}"),
                }
            }
        };
        let shortfall = format!("{subject} {reach} where the rule needs {} {number}", test.words());

        let (pace, restarts) = (self.rhythm.pace(), self.rhythm.restart_count());
        let counting = vector.walk().find_map(|node| match node.kind {
            Kind::Window { function, ref selector, range }
                if function.measures_change()
                    && selector.metric.field() == Some(Field::Restarts) =>
            {
                Some((node, function, span(range)))
            }
            _ => None,
        });
        let Some((window, function, range)) = counting.filter(|_| restarts > 0) else {
            return format!("{}, and {shortfall}", self.rhythm.summary());
        };
        let is_flat = self.values(window).iter().all(|&value| value == 0.0);
        let scrape = span(self.scraped.scrapes.every);
        match (is_flat, self.ticks.count) {
            (true, _) if range < scrape * 2 => self.too_narrow(range),
            (true, 1) if function == Function::Irate => {
                format!("{pace}, and irate sees only the last two samples")
            }
            (true, 1) if self.rhythm.longest_gap().is_some_and(|gap| gap < range) => format!(
                "{pace}, so the {range} window empties: its outer samples can be just {} apart",
                scrape * range.count(scrape).saturating_sub(1)
            ),
            (true, 1) => format!("{pace}, so the {range} window empties"),
            (false, 1) => format!("by then {pace}, so {shortfall}"),
            _ => {
                let most = self.rhythm.most_within(range);
                format!(
                    "the busiest {range} holds {most} of {restarts} restarts, and later {pace}, so {shortfall}"
                )
            }
        }
    }

    fn too_narrow(&self, range: Span) -> String {
        let scrape = span(self.scraped.scrapes.every);
        format!("scrapes are {scrape} apart, so a {range} window can hold fewer than two samples")
    }

    /// Explains a selector that has no sample, or a window that has too few.
    fn missing(&self, selector: &Selector, range: Option<Span>) -> String {
        let series: Vec<_> = selector.select(self.scraped).collect();
        let mut seen: Vec<i64> = series.iter().flat_map(|one| &one.samples).map(|s| s.at).collect();
        seen.sort_unstable();
        let Some(&last) = seen.last() else { return self.unseen(selector) };
        let reasons =
            series.iter().map(|one| one.labels.text(Label::Reason, self.scraped.scenario));
        let reasons: BTreeSet<_> = reasons.filter(|reason| !reason.is_empty()).collect();
        let subject = match reasons.first() {
            Some(reason) if reasons.len() == 1 => reason.to_string(),
            _ => selector.metric.to_string(),
        };

        let scrape = span(self.scraped.scrapes.every);
        let absence = seen.windows(2).map(|pair| span(pair[1] - pair[0])).max().unwrap_or_default();
        let (summary, now) = (self.rhythm.summary(), self.ticks.at(0) - selector.offset);
        match range {
            Some(range) if range < scrape * 2 && absence <= scrape && now < last => {
                self.too_narrow(range)
            }
            _ if self.ticks.count > 1 => format!("{subject} has no sample that far back"),
            _ if now > last && span(now - last) > absence => {
                format!("{summary}, and no scrape finds {subject} after {}", whole(span(last)))
            }
            Some(range) => format!(
                "{summary}, so scrapes that find {subject} are up to {absence} apart \
                 and the {range} window empties"
            ),
            None if reasons.is_empty() => {
                format!("scrapes are {scrape} apart, and a sample counts for only 5m")
            }
            None => {
                format!("{summary}, and one scrape without {subject} is enough to end the alert")
            }
        }
    }

    /// Explains a selector that matches no series in the whole trial.
    fn unseen(&self, selector: &Selector) -> String {
        let (metric, scenario) = (selector.metric, self.scraped.scenario);
        let summary = self.rhythm.summary();
        let all = self.scraped.series(metric);
        let values = |label| all.iter().map(move |one| one.labels.text(label, scenario));
        let unmet = (selector.matchers.iter())
            .find(|(label, matcher)| !values(*label).any(|value| matcher.is_match(&value)));
        let Some((label, matcher)) = unmet else {
            return format!("{summary}, and no scrape finds a series of {metric} that matches");
        };
        let seen: BTreeSet<_> = values(*label).collect();
        if seen.first().is_some_and(|value| value.is_empty()) {
            return format!("{metric} has no {} label, so {matcher} matches nothing", label.name());
        }

        let wants_back_off = metric.field() == Some(Field::WaitingReason)
            && matcher.is_match("CrashLoopBackOff")
            && self.scraped.failing_until > Instant::ZERO;
        match self.rhythm.longest_wait().map(whole).filter(|_| wants_back_off) {
            Some(wait) if wait <= Span::from_secs(3) && scenario.curve().cap > wait => {
                format!("{summary}, so the kubelet never backs off")
            }
            Some(wait) if scenario.version > Version::LAST_WITH_RETRY_TIMER => format!(
                "waits last {wait} at most, and on Kubernetes {} one that short shows the last exit \
                 almost throughout, so no scrape finds CrashLoopBackOff",
                scenario.version
            ),
            Some(wait) => {
                format!("waits last {wait} at most, and no scrape finds CrashLoopBackOff")
            }
            None if seen.is_empty() => format!("{summary}, and no scrape finds {metric}"),
            None => {
                let seen = seen.into_iter().collect::<Vec<_>>().join(", ");
                format!("no scrape finds {matcher}: this pod's {metric} shows only {seen}")
            }
        }
    }
}

/// To three significant digits, or in full if that would make it look equal to `threshold`.
fn rounded(value: f64, threshold: f64) -> String {
    let short: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    if short == threshold || value.fract() == 0.0 { value } else { short }.to_string()
}
