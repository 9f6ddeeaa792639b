//! PromQL's arithmetic.

use promql_parser::parser::token::{self, TokenId};
use promql_parser::parser::{BinaryExpr, Expr};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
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
    pub(crate) fn mirrored(self) -> Self {
        match self {
            Self::Equal | Self::Unequal => self,
            Self::Above => Self::Below,
            Self::AtLeast => Self::AtMost,
            Self::Below => Self::Above,
            Self::AtMost => Self::AtLeast,
        }
    }

    /// The words before the number in "the rule needs more than 3".
    pub(crate) fn words(self) -> &'static str {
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
pub(crate) enum Operator {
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
    pub(super) fn of(binary: &BinaryExpr) -> Option<Self> {
        let compare = if binary.return_bool() { Self::Bool } else { Self::Filter };
        Some(match binary.op.id() {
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
pub(crate) enum SetOperator {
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

/// The value of an expression that holds only numbers.
pub(super) fn constant(expr: &Expr) -> Option<f64> {
    match expr {
        Expr::NumberLiteral(number) => Some(number.val),
        Expr::Paren(inner) => constant(&inner.expr),
        Expr::Unary(negated) => Some(-constant(&negated.expr)?),
        Expr::Binary(binary) => {
            let (left, right) = (constant(&binary.lhs)?, constant(&binary.rhs)?);
            Operator::of(binary)?.apply(left, right, left)
        }
        _ => None,
    }
}

/// A sum with Neumaier's compensation for what rounding loses (util/kahansum).
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    sum: f64,
    lost: f64,
    count: u32,
}

impl Sum {
    #[inline]
    pub(super) fn of(values: impl Iterator<Item = f64>) -> Self {
        values.fold(Self::default(), Self::plus)
    }

    #[inline]
    fn plus(self, value: f64) -> Self {
        let sum = self.sum + value;
        let lost = match self.sum.abs() >= value.abs() {
            _ if sum.is_infinite() => 0.0,
            true => self.lost + ((self.sum - sum) + value),
            false => self.lost + ((value - sum) + self.sum),
        };
        Self { sum, lost, count: self.count + 1 }
    }

    pub(super) fn total(self) -> f64 {
        self.sum + self.lost
    }

    pub(super) fn mean(self) -> f64 {
        self.sum / f64::from(self.count) + self.lost / f64::from(self.count)
    }
}

/// A mean that is updated value by value, without and with compensation.
pub(super) fn running_mean(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let mean = values.zip(1_u32..).fold(Sum::default(), |mean, (value, count)| {
        // An infinite mean stays so, unless it meets its opposite or NaN.
        let stays = mean.sum.is_infinite() && (value.is_finite() || value == mean.sum);
        let count = f64::from(count);
        if stays { mean } else { mean.plus(value / count - mean.sum / count) }
    });
    (mean.sum, mean.total())
}
