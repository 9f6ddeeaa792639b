//! Follows an expression down to the part that gives nothing, and says why it does.

use std::collections::BTreeSet;

use crashloop_analysis::output::words::counted;
use crashloop_kernel::{ConcurrencyPolicy, Progressing, Span, Version, Workload};

use super::rhythm::{Rhythm, whole};
use crate::metrics::{Field, Grouping, Metric, Scraped};
use crate::monitoring::{Ticks, span};
use crate::promql::{
    Column, Comparison, Function, Kind, LOOKBACK, Node, Operator, Selector, SetOperator,
};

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
            Kind::Absent { vector, .. } => format!("`{}` is there, and not absent", vector.text),
            Kind::Set { operator: SetOperator::Or, left, right, .. } => {
                match (self.blame(left), self.blame(right)) {
                    (left, right) if left == right => left,
                    (left, right) => format!("{left}. On the other side of `or`, {right}"),
                }
            }
            Kind::Set { left, .. } | Kind::Join { left, .. } if is_empty(left) => self.blame(left),
            Kind::Set { operator: SetOperator::Unless, right, .. } => {
                format!("`{}` is true too, which cancels it", right.text)
            }
            Kind::Set { right, .. } | Kind::Join { right, .. } if is_empty(right) => {
                self.blame(right)
            }
            Kind::Set { left, right, on, .. } | Kind::Join { left, right, on, .. } => {
                self.unmatched(left, right, on).unwrap_or_else(|| {
                    let (left, right) = (&left.text, &right.text);
                    let summary = self.background(node);
                    format!("`{left}` and `{right}` do not meet the condition together; {summary}")
                })
            }
            _ => node
                .children()
                .next()
                .map_or_else(|| self.rhythm.summary(), |below| self.blame(below)),
        }
    }

    /// If no series on the left has a partner on the right, says which labels part them.
    fn unmatched(&self, left: &Node, right: &Node, on: &Grouping) -> Option<String> {
        let signatures = |node| self.columns(node).into_iter().map(|one| one.labels.grouped(on));
        let (left, right): (BTreeSet<_>, BTreeSet<_>) =
            (signatures(left).collect(), signatures(right).collect());
        let differing = left.first()?.differences(right.first()?).join(", ");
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

        let pace = self.rhythm.pace();
        let restarts = self.rhythm.restart_count();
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
        let now = span(self.ticks.first);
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
            // No restart has left the window yet, so only its extrapolation can have changed.
            (_, 1) if function.extrapolates() && now < range => format!(
                "at {}, while the pod is younger than the {range} window, {shortfall}: Prometheus \
                 stretches the count to fill the gaps at the window's edges, and by how much \
                 changes with each scrape",
                whole(now)
            ),
            (_, 1) => format!("later in the loop {pace}, so {shortfall}"),
            _ => format!("in a typical pod {shortfall}, and later in the loop {pace}"),
        }
    }

    /// What the pod does, as far as it bears on a part of a rule that counts no restarts.
    fn background(&self, vector: &Node) -> String {
        let metrics = || vector.selectors().map(|selector| selector.metric);
        if let Some(selector) = vector.selectors().find(|one| one.metric.kind().is_some()) {
            return self.summary(selector);
        }
        let mut phases = self.scraped.series(Metric::PHASE).iter();
        match phases.rfind(|series| series.samples.last().is_some_and(|last| last.value == 1.0)) {
            Some(last) if metrics().all(|metric| metric == Metric::PHASE) => {
                format!("the pod ends up in phase {}", last.labels.get("phase"))
            }
            _ => self.rhythm.summary(),
        }
    }

    /// What the pods do, or what their controller makes of that if the selector reads its status.
    fn summary(&self, selector: &Selector) -> String {
        let (status, is_removed) = self.scraped.last_status();
        let summary = self.rhythm.summary();
        let Some(kind) = selector.metric.kind() else { return summary };
        let subject = self.scraped.subject;
        if matches!(&subject.scenario.workload, Workload::CronJob(spec) if spec.is_suspended) {
            return "the CronJob is suspended and starts no Job".to_owned();
        }
        let replaces_jobs = matches!(
            &subject.scenario.workload,
            Workload::CronJob(spec) if spec.concurrency == ConcurrencyPolicy::Replace
        );
        let has_ended = status.failure.is_some() || status.completed_at.is_some();
        let has_rolled_out = status.progressing == Progressing::NewReplicaSetAvailable
            && selector.metric.has("status")
            && selector.accepts("condition", "Progressing");
        match (kind, status.failure, status.completed_at) {
            ("Job" | "CronJob", ..)
                if is_removed
                    && !has_ended
                    && replaces_jobs
                    && self.scraped.last_success().is_none() =>
            {
                "the CronJob replaces each Job before it can fail or succeed".to_owned()
            }
            ("CronJob", ..) => match self.scraped.last_success() {
                Some(at) => format!("the CronJob last succeeds at {}", whole(at.elapsed())),
                None => {
                    "the CronJob is new and never succeeds (for one that worked at first, give \
                         --broken-at)"
                        .to_owned()
                }
            },
            ("Job", ..) if is_removed && subject.is_cron_job() => {
                "the CronJob keeps only its last Jobs, and each has an alert of its own".to_owned()
            }
            ("Job", ..) if is_removed => "the Job is removed soon after it ends".to_owned(),
            ("Job", Some(failure), _) => format!("the Job fails with {}", failure.name()),
            ("Job", _, Some(at)) => format!("the Job completes at {}", whole(at.elapsed())),
            ("Job", ..) => format!("the Job has not ended: {summary}"),
            _ if subject.is_update && status.ready_old > 0 => {
                format!(
                    "the update stops with {} still up",
                    counted(status.ready_old.into(), "old pod")
                )
            }
            _ if has_rolled_out => format!(
                "the pods are ready while they run, so the rollout completes and later crashes do \
                 not undo that; {summary}"
            ),
            _ if self.rhythm.turns_ready() => {
                format!("the pods are ready while they run; {summary}")
            }
            _ => summary,
        }
    }

    /// If the waits are too short for this kubelet to show CrashLoopBackOff for long, says so.
    fn hidden_back_off(&self) -> Option<String> {
        let wait = whole(self.rhythm.longest_wait()?);
        let version = self.scraped.subject.scenario.version;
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
        let reasons = series.iter().map(|one| one.labels.get("reason"));
        let reasons: BTreeSet<_> = reasons.filter(|reason| !reason.is_empty()).collect();
        let subject = match reasons.first() {
            Some(reason) if reasons.len() == 1 => reason.to_string(),
            _ => selector.metric.to_string(),
        };

        let scrape = span(self.scraped.scrapes.every);
        let absence = seen.windows(2).map(|pair| span(pair[1] - pair[0])).max().unwrap_or_default();
        let is_unbroken = absence <= scrape && reasons.is_empty();
        let hidden = self.hidden_back_off().filter(|_| subject == BACK_OFF);
        let summary = hidden.unwrap_or_else(|| self.summary(selector));
        let now = self.ticks.at(0) - selector.offset;
        match range {
            Some(range) if range < scrape * 2 && absence <= scrape && now < last => {
                self.too_narrow(range)
            }
            _ if self.ticks.count > 1 => format!("{subject} has no sample that far back"),
            _ if now > last && (span(now - last) > absence || is_unbroken) => {
                format!("{summary}, and no scrape finds {subject} after {}", whole(span(last)))
            }
            Some(range) => format!(
                "{summary}, so scrapes that find {subject} are up to {absence} apart and the \
                 {range} window empties"
            ),
            None if scrape >= span(LOOKBACK) => {
                format!("scrapes are {scrape} apart, and a sample counts for only 5m")
            }
            None => {
                format!("one scrape without {subject} is enough to end the alert ({summary})")
            }
        }
    }

    /// Explains a selector that matches no series in the whole trial.
    fn unseen(&self, selector: &Selector) -> String {
        let metric = selector.metric;
        let scenario = &self.scraped.subject.scenario;
        if let Some(contradiction) = selector.contradiction(self.scraped.subject) {
            return format!("the matcher {contradiction}");
        }
        let summary = self.summary(selector);
        let all = self.scraped.series(metric);
        let values = |label| all.iter().map(move |one| one.labels.get(label));
        let mut matchers = selector.matchers.iter();
        let Some(matcher) =
            matchers.find(|one| !values(&one.name).any(|value| one.is_match(value)))
        else {
            return format!("{summary}, and no scrape finds a series of {metric} that matches");
        };
        let label = &matcher.name;
        let seen: BTreeSet<_> = values(label).collect();
        if !metric.has(label) && !self.scraped.subject.exporter.labels.contains_key(label) {
            return format!("{metric} has no {label} label, so {matcher} matches nothing");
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
                let seen =
                    seen.into_iter().map(|value| if value.is_empty() { "\"\"" } else { value });
                let seen = seen.collect::<Vec<_>>().join(", ");
                format!("no scrape finds {matcher}: {metric} shows only {seen}")
            }
        }
    }
}

/// To three significant digits, or as many more as keep it from looking equal to `threshold`.
fn rounded(value: f64, threshold: f64) -> String {
    let shortened = (2..16).filter_map(|digits| format!("{value:.digits$e}").parse::<f64>().ok());
    let mut distinct = shortened.filter(|&short| short != threshold && value.fract() != 0.0);
    distinct.next().unwrap_or(value).to_string()
}
