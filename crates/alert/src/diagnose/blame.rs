//! Follows an expression down to the part that gives nothing, and says why it does.

use std::collections::BTreeSet;

use crate::diagnose::inquiry::Inquiry;
use crate::diagnose::rhythm::whole;
use crate::metrics::labels::Grouping;
use crate::metrics::{Field, Metric};
use crate::monitoring::span;
use crate::promql::{Column, Comparison, Function, Kind, Node, Operator, SetOperator};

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

    pub(crate) fn blame(&self, node: &Node) -> String {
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
                    let (left, right, summary) = (&left.text, &right.text, self.background(node));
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
        if let Some(selector) = vector.selectors().find(|one| one.metric.object().is_some()) {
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
}

/// To three significant digits, or as many more as keep it from looking equal to `threshold`.
fn rounded(value: f64, threshold: f64) -> String {
    let shortened = (2..16).filter_map(|digits| format!("{value:.digits$e}").parse::<f64>().ok());
    let mut distinct = shortened.filter(|&short| short != threshold && value.fract() != 0.0);
    distinct.next().unwrap_or(value).to_string()
}
