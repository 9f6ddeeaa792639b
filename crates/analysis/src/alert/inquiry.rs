//! Follows an expression down to the part that gives nothing, and says why it does.

use std::collections::BTreeSet;

use crashloop_kernel::{Span, Version};

use super::labels::{Label, LabelSet};
use super::metrics::{Field, Metric};
use super::monitoring::{Ticks, span};
use super::promql::{Column, Comparison, Function, Kind, Node, Operator, Selector, SetOperator};
use super::rhythm::{Rhythm, whole};
use super::scrape::Scraped;

const BACK_OFF: &str = "CrashLoopBackOff";
/// A restart that comes this soon was not held back.
const NO_WAIT: Span = Span::from_secs(3);
/// A newer kubelet shows the exit, and not yet the back-off, for up to about this long.
const SHORT_WAIT: Span = Span::from_secs(95);

/// Asks why an expression gives nothing at some ticks: one, or all of a trial's.
pub(super) struct Inquiry<'a> {
    pub root: &'a Node,
    pub scraped: &'a Scraped<'a>,
    pub rhythm: &'a Rhythm<'a>,
    pub ticks: Ticks,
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

    pub(super) fn blame(&self, node: &Node) -> String {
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
            format!(
                "the two sides never match, as their labels differ in {differing}; use on() or \
                 ignoring()"
            )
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
            return format!("{shortfall} ({})", self.background(vector));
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
            (_, 1) => format!("later in the loop {pace}, so {shortfall}"),
            _ => format!("in a typical pod {shortfall}, and later in the loop {pace}"),
        }
    }

    /// What the pod does, as far as it bears on a part of a rule that counts no restarts.
    fn background(&self, vector: &Node) -> String {
        if !vector.walk().filter_map(Node::selector).all(|one| one.metric == Metric::Phase) {
            return self.rhythm.summary();
        }
        let mut phases = self.scraped.series(Metric::Phase).iter();
        let last =
            phases.rfind(|series| series.samples.last().is_some_and(|last| last.value == 1.0));
        last.map_or_else(
            || self.rhythm.summary(),
            |last| {
                format!(
                    "the pod ends up in phase {}",
                    last.labels.text(Label::Phase, self.scraped.scenario)
                )
            },
        )
    }

    /// If the waits are too short for this kubelet to show CrashLoopBackOff for long, says so.
    fn hidden_back_off(&self) -> Option<String> {
        let (wait, version) = (whole(self.rhythm.longest_wait()?), self.scraped.scenario.version);
        (wait <= SHORT_WAIT && version > Version::LAST_WITH_RETRY_TIMER).then(|| {
            format!(
                "waits last {wait} at most, and Kubernetes {version} shows the last exit through \
                 most of one that short"
            )
        })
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
        let hidden = self.hidden_back_off().filter(|_| subject == BACK_OFF);
        let summary = hidden.unwrap_or_else(|| self.rhythm.summary());
        let now = self.ticks.at(0) - selector.offset;
        match range {
            Some(range) if range < scrape * 2 && absence <= scrape && now < last => {
                self.too_narrow(range)
            }
            _ if self.ticks.count > 1 => format!("{subject} has no sample that far back"),
            _ if now > last && span(now - last) > absence => {
                format!("{summary}, and no scrape finds {subject} after {}", whole(span(last)))
            }
            Some(range) => format!(
                "{summary}, so scrapes that find {subject} are up to {absence} apart and the \
                 {range} window empties"
            ),
            None if reasons.is_empty() => {
                format!("scrapes are {scrape} apart, and a sample counts for only 5m")
            }
            None => {
                format!("one scrape without {subject} is enough to end the alert ({summary})")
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
            && matcher.is_match(BACK_OFF)
            && self.rhythm.culprit().is_some_and(|culprit| culprit.obstruction.is_none());
        let wait = self.rhythm.longest_wait().map(whole);
        match wait.filter(|&wait| wait > NO_WAIT.min(scenario.curve().cap - Span::SECOND)) {
            None if wants_back_off => format!("{summary}, so the kubelet never backs off"),
            Some(wait) if wants_back_off => {
                let cause = self.hidden_back_off().unwrap_or(format!("waits last {wait} at most"));
                format!("{cause}, so no scrape finds {BACK_OFF}")
            }
            _ if seen.is_empty() => format!("{summary}, and no scrape finds {metric}"),
            _ => {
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
