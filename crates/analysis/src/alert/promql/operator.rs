//! PromQL's operators, on single numbers.

use promql_parser::parser::token::{self, TokenId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::alert) enum Comparison {
    Equal,
    Unequal,
    Above,
    AtLeast,
    Below,
    AtMost,
}

impl Comparison {
    #[inline]
    fn holds(self, left: f64, right: f64) -> bool {
        match self {
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::Above => left > right,
            Self::AtLeast => left >= right,
            Self::Below => left < right,
            Self::AtMost => left <= right,
        }
    }

    /// The same comparison, seen from its right side.
    pub(in crate::alert) fn mirrored(self) -> Self {
        match self {
            Self::Equal | Self::Unequal => self,
            Self::Above => Self::Below,
            Self::AtLeast => Self::AtMost,
            Self::Below => Self::Above,
            Self::AtMost => Self::AtLeast,
        }
    }

    /// The words before the number in "the rule needs more than 3".
    pub(in crate::alert) fn words(self) -> &'static str {
        match self {
            Self::Equal => "exactly",
            Self::Unequal => "anything but",
            Self::Above => "more than",
            Self::AtLeast => "at least",
            Self::Below => "less than",
            Self::AtMost => "at most",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::alert) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Atan2,
    /// A comparison that drops the samples that fail it.
    Filter(Comparison),
    /// A comparison with `bool`, which gives 1 or 0.
    Bool(Comparison),
}

impl Operator {
    pub(super) fn of(token: TokenId, with_bool: bool) -> Option<Self> {
        let compare = if with_bool { Self::Bool } else { Self::Filter };
        Some(match token {
            token::T_ADD => Self::Add,
            token::T_SUB => Self::Subtract,
            token::T_MUL => Self::Multiply,
            token::T_DIV => Self::Divide,
            token::T_MOD => Self::Remainder,
            token::T_POW => Self::Power,
            token::T_ATAN2 => Self::Atan2,
            token::T_EQLC => compare(Comparison::Equal),
            token::T_NEQ => compare(Comparison::Unequal),
            token::T_GTR => compare(Comparison::Above),
            token::T_GTE => compare(Comparison::AtLeast),
            token::T_LSS => compare(Comparison::Below),
            token::T_LTE => compare(Comparison::AtMost),
            _ => return None,
        })
    }

    /// The result, if there is one. A filter that holds gives `kept`.
    #[inline]
    pub(super) fn apply(self, left: f64, right: f64, kept: f64) -> Option<f64> {
        Some(match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Remainder => left % right,
            Self::Power => left.powf(right),
            Self::Atan2 => left.atan2(right),
            Self::Filter(comparison) => return comparison.holds(left, right).then_some(kept),
            Self::Bool(comparison) => comparison.holds(left, right).into(),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::alert) enum SetOperator {
    And,
    Or,
    Unless,
}

impl SetOperator {
    pub(super) fn of(token: TokenId) -> Option<Self> {
        match token {
            token::T_LAND => Some(Self::And),
            token::T_LOR => Some(Self::Or),
            token::T_LUNLESS => Some(Self::Unless),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::alert) enum Aggregation {
    Sum,
    Max,
    Min,
    Count,
}

impl Aggregation {
    pub(super) fn of(token: TokenId) -> Option<Self> {
        match token {
            token::T_SUM => Some(Self::Sum),
            token::T_MAX => Some(Self::Max),
            token::T_MIN => Some(Self::Min),
            token::T_COUNT => Some(Self::Count),
            _ => None,
        }
    }

    /// The result so far, with one more value. As in Prometheus, any number beats NaN.
    #[inline]
    pub(super) fn fold(self, so_far: Option<f64>, value: f64) -> f64 {
        match (self, so_far) {
            (Self::Count, _) => so_far.unwrap_or(0.0) + 1.0,
            (_, None) => value,
            (Self::Sum, Some(sum)) => sum + value,
            (Self::Max, Some(max)) => max.max(value),
            (Self::Min, Some(min)) => min.min(value),
        }
    }
}
