//! A compiled expression.

use promql_parser::label::Matcher;

use super::aggregate::{Aggregation, Rank};
use super::function::{Map, Relabel};
use super::join::Group;
use super::operator::{Operator, SetOperator};
use super::window::Function;
use crate::metrics::{Grouping, Metric, Scraped, Series};
use crate::monitoring::Ticks;

/// A selector may have no more than this many objects times scrapes or evaluations.
const MOST_SAMPLES: usize = 2_000_000;

/// An expression whose value is an instant vector, or a scalar as one series without labels.
#[derive(Debug)]
pub(crate) struct Node {
    /// The expression, to quote in an explanation.
    pub text: String,
    pub is_scalar: bool,
    pub kind: Kind,
}

/// Times are in milliseconds.
#[derive(Debug)]
pub(crate) enum Kind {
    Instant(Selector),
    Window {
        function: Function,
        selector: Selector,
        range: i64,
    },
    Subquery {
        function: Function,
        vector: Box<Node>,
        range: i64,
        step: i64,
        offset: i64,
    },
    Number(f64),
    Time,
    /// `scalar()`
    Scalar(Box<Node>),
    Absent {
        vector: Box<Node>,
        labels: Vec<(String, String)>,
    },
    Map {
        map: Map,
        vector: Box<Node>,
    },
    Relabel {
        relabel: Relabel,
        vector: Box<Node>,
    },
    /// An operator between a vector and a constant.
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
        on: Grouping,
        group: Group,
    },
    Set {
        operator: SetOperator,
        left: Box<Node>,
        right: Box<Node>,
        on: Grouping,
    },
    Aggregate {
        aggregation: Aggregation,
        vector: Box<Node>,
        by: Grouping,
    },
    /// `topk` or `bottomk`
    Rank {
        rank: Rank,
        vector: Box<Node>,
        by: Grouping,
    },
}

#[derive(Debug)]
pub(crate) struct Selector {
    pub metric: Metric,
    pub matchers: Vec<Matcher>,
    pub offset: i64,
}

impl Selector {
    pub(crate) fn select<'a>(&'a self, scraped: &'a Scraped) -> impl Iterator<Item = &'a Series> {
        scraped.series(self.metric).iter().filter(|series| {
            self.matchers.iter().all(|matcher| matcher.is_match(series.labels.get(&matcher.name)))
        })
    }

    /// Whether its matchers on `label` all accept `value`.
    pub(crate) fn accepts(&self, label: &str, value: &str) -> bool {
        self.matchers.iter().all(|matcher| matcher.name != label || matcher.is_match(value))
    }
}

impl Node {
    /// The nodes right below it, from left to right.
    pub(crate) fn children(&self) -> impl DoubleEndedIterator<Item = &Self> {
        let children = match &self.kind {
            Kind::Instant(_) | Kind::Window { .. } | Kind::Number(_) | Kind::Time => [None, None],
            Kind::Scalar(vector)
            | Kind::Subquery { vector, .. }
            | Kind::Absent { vector, .. }
            | Kind::Map { vector, .. }
            | Kind::Relabel { vector, .. }
            | Kind::WithNumber { vector, .. }
            | Kind::Aggregate { vector, .. }
            | Kind::Rank { vector, .. } => [Some(&**vector), None],
            Kind::Join { left, right, .. } | Kind::Set { left, right, .. } => {
                [Some(&**left), Some(&**right)]
            }
        };
        children.into_iter().flatten()
    }

    /// This node and all below it, from left to right.
    pub(crate) fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            stack.extend(node.children().rev());
            Some(node)
        })
    }

    pub(crate) fn selectors(&self) -> impl Iterator<Item = &Selector> {
        self.walk().filter_map(|node| match &node.kind {
            Kind::Instant(selector) | Kind::Window { selector, .. } => Some(selector),
            _ => None,
        })
    }

    /// Whether it ever brings together series that differ in all of `labels`.
    pub(crate) fn mixes(&self, labels: &[&str]) -> bool {
        self.walk().any(|node| match &node.kind {
            Kind::Join { left, right, .. } if left.is_scalar || right.is_scalar => false,
            Kind::Join { right, .. } | Kind::Set { right, .. } if right.is_of_namespace() => false,
            Kind::Aggregate { by: kept, .. }
            | Kind::Rank { by: kept, .. }
            | Kind::Join { on: kept, .. }
            | Kind::Set { on: kept, .. } => !labels.iter().any(|label| kept.keeps(label)),
            Kind::Absent { .. } | Kind::Scalar(_) => true,
            _ => false,
        })
    }

    fn is_of_namespace(&self) -> bool {
        self.selectors().map(|one| one.metric.is_of_namespace()).min() == Some(true)
    }

    pub(crate) fn reads_clock(&self) -> bool {
        self.walk().any(|node| matches!(node.kind, Kind::Time))
    }

    /// Whether it counts how much or how often something changes.
    pub(crate) fn measures_change(&self) -> bool {
        self.walk().any(|node| match node.kind {
            Kind::Window { function, .. } | Kind::Subquery { function, .. } => {
                function.measures_change()
            }
            _ => false,
        })
    }

    /// How far back it looks, in milliseconds.
    pub(crate) fn reach(&self) -> i64 {
        let own = match self.kind {
            Kind::Instant(ref selector) => selector.offset,
            Kind::Window { ref selector, range, .. } => selector.offset.saturating_add(range),
            Kind::Subquery { range, offset, .. } => offset.saturating_add(range),
            _ => 0,
        };
        own.saturating_add(self.children().map(Self::reach).max().unwrap_or(0))
    }

    /// About how many objects one of its selectors finds.
    pub(crate) fn width(&self, scraped: &Scraped) -> usize {
        self.selectors().map(|one| scraped.width(one.metric)).max().unwrap_or(1)
    }

    /// About how many values one selector has at these ticks, unless they would be too many.
    pub(crate) fn size(&self, scraped: &Scraped, ticks: Ticks) -> Option<usize> {
        let size = self.width(scraped).saturating_mul(ticks.count.max(scraped.scrapes.count));
        (size <= MOST_SAMPLES).then_some(size)
    }

    /// About how many values one series costs, at evaluations `every` apart that span `length`.
    pub(crate) fn cost(&self, every: i64, length: i64) -> u64 {
        let (inner_every, inner_length) = match self.kind {
            Kind::Subquery { range, step, .. } => (step, length.saturating_add(range)),
            _ => (every, length),
        };
        let below = self.children().map(|child| child.cost(inner_every, inner_length));
        below.fold((length / every) as u64, u64::saturating_add)
    }
}
