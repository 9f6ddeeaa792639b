//! The part of PromQL that crash-loop alerts use.
//!
//! Text is parsed ([`syntax`]), aimed at the simulated pod ([`scope`]) and compiled to a tree of
//! [`Node`]s. A node is evaluated at all of a trial's moments at once, so labels are handled once
//! a series, and the inner loops see only numbers.

mod compile;
mod eval;
mod operator;
pub(super) mod scope;
pub(super) mod syntax;
mod window;

use promql_parser::label::Matcher;

pub(super) use compile::{compile, unsupported};
pub(super) use eval::Column;
pub(super) use operator::{Aggregation, Comparison, Operator, SetOperator};
pub(super) use window::Function;

use super::labels::{Label, LabelSet};
use super::metrics::Metric;
use super::scrape::{Scraped, Series};

/// An expression whose value is an instant vector.
#[derive(Debug)]
pub(super) struct Node {
    /// The expression, to quote in an explanation.
    pub text: String,
    pub kind: Kind,
}

#[derive(Debug)]
pub(super) enum Kind {
    Instant(Selector),
    /// A function of the last `range` milliseconds.
    Window {
        function: Function,
        selector: Selector,
        range: i64,
    },
    /// An operator between a vector and a number.
    WithNumber {
        operator: Operator,
        vector: Box<Node>,
        number: f64,
        number_first: bool,
    },
    /// An operator between two vectors, whose series pair up by the labels in `on`.
    Join {
        operator: Operator,
        left: Box<Node>,
        right: Box<Node>,
        on: LabelSet,
        group: Group,
    },
    Set {
        operator: SetOperator,
        left: Box<Node>,
        right: Box<Node>,
        on: LabelSet,
    },
    Aggregate {
        aggregation: Aggregation,
        vector: Box<Node>,
        by: LabelSet,
    },
}

/// Which side of a join may have many series to the other's one, and the labels that it takes over.
#[derive(Clone, Copy, Debug)]
pub(super) enum Group {
    Neither,
    Left(LabelSet),
    Right(LabelSet),
}

#[derive(Debug)]
pub(super) struct Selector {
    pub metric: Metric,
    pub matchers: Vec<(Label, Matcher)>,
    pub offset: i64,
}

impl Selector {
    pub(super) fn select<'a>(&'a self, scraped: &'a Scraped) -> impl Iterator<Item = &'a Series> {
        scraped.series(self.metric).iter().filter(|series| {
            let text = |label| series.labels.text(label, scraped.scenario);
            self.matchers.iter().all(|(label, matcher)| matcher.is_match(&text(*label)))
        })
    }
}

impl Node {
    /// This node and all below it, from left to right.
    pub(super) fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            match &node.kind {
                Kind::Instant(_) | Kind::Window { .. } => {}
                Kind::WithNumber { vector, .. } | Kind::Aggregate { vector, .. } => {
                    stack.push(vector);
                }
                Kind::Join { left, right, .. } | Kind::Set { left, right, .. } => {
                    stack.extend([&**right, left]);
                }
            }
            Some(node)
        })
    }

    pub(super) fn selector(&self) -> Option<&Selector> {
        match &self.kind {
            Kind::Instant(selector) | Kind::Window { selector, .. } => Some(selector),
            _ => None,
        }
    }

    /// Whether other pods in the cluster would count towards its value.
    pub(super) fn mixes_pods(&self) -> bool {
        self.walk().any(|node| match node.kind {
            Kind::Aggregate { by: kept, .. }
            | Kind::Join { on: kept, .. }
            | Kind::Set { on: kept, .. } => {
                !kept.contains(Label::Pod) && !kept.contains(Label::Uid)
            }
            _ => false,
        })
    }
}
