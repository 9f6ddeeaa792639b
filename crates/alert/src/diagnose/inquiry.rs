//! The question why an expression gives nothing, and its answer for a single selector.

use std::collections::BTreeSet;

use crashloop_kernel::{Progressing, Span, Version};

use crate::diagnose::rhythm::{Rhythm, whole};
use crate::metrics::Field;
use crate::metrics::scrape::Scraped;
use crate::monitoring::{Ticks, span};
use crate::promql::{LOOKBACK, Node, Selector};

const BACK_OFF: &str = "CrashLoopBackOff";
/// A restart that comes this soon was not held back.
const NO_WAIT: Span = Span::from_secs(3);
/// A newer kubelet shows the exit, and not yet the back-off, for up to about this long.
const SHORT_WAIT: Span = Span::from_secs(95);

/// Asks why an expression gives nothing at some ticks: one, or all of a trial's.
pub(crate) struct Inquiry<'a> {
    pub root: &'a Node,
    pub scraped: &'a Scraped<'a>,
    pub rhythm: &'a Rhythm<'a>,
    pub ticks: Ticks,
}

impl Inquiry<'_> {
    /// What the pods do, or what their controller makes of that if the selector reads its status.
    pub(crate) fn summary(&self, selector: &Selector) -> String {
        let ((status, is_removed), summary) = (self.scraped.last_status(), self.rhythm.summary());
        let Some((kind, _)) = selector.metric.object() else { return summary };
        let has_rolled_out = status.progressing == Progressing::NewReplicaSetAvailable
            && selector.metric.has("status")
            && selector.accepts("condition", "Progressing");
        match (kind, status.failure, status.completed_at) {
            ("Job", ..) if is_removed => "the Job is removed soon after it ends".to_owned(),
            ("Job", Some(failure), _) => format!("the Job fails with {}", failure.name()),
            ("Job", _, Some(at)) => format!("the Job completes at {}", whole(at.elapsed())),
            ("Job", ..) => format!("the Job has not ended: {summary}"),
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
        let (wait, version) =
            (whole(self.rhythm.longest_wait()?), self.scraped.subject.scenario.version);
        (wait <= SHORT_WAIT && version > Version::LAST_WITH_RETRY_TIMER).then(|| {
            format!(
                "waits last {wait} at most, and Kubernetes {version} shows the last exit through \
                 most of one that short"
            )
        })
    }

    pub(crate) fn too_narrow(&self, range: Span) -> String {
        let scrape = span(self.scraped.scrapes.every);
        format!("scrapes are {scrape} apart, so a {range} window can hold fewer than two samples")
    }

    /// Explains a selector that has no sample, or a window that has too few.
    pub(crate) fn missing(&self, selector: &Selector, range: Option<Span>) -> String {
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
        let (metric, scenario) = (selector.metric, self.scraped.subject.scenario);
        if let Some(contradiction) = selector.contradiction(self.scraped.subject) {
            return format!("the matcher {contradiction}");
        }
        let (summary, all) = (self.summary(selector), self.scraped.series(metric));
        let values = |label| all.iter().map(move |one| one.labels.get(label));
        let mut matchers = selector.matchers.iter();
        let Some(matcher) =
            matchers.find(|one| !values(&one.name).any(|value| one.is_match(value)))
        else {
            return format!("{summary}, and no scrape finds a series of {metric} that matches");
        };
        let (label, seen) = (&matcher.name, values(&matcher.name).collect::<BTreeSet<_>>());
        if !metric.has(label) {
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
