//! The part of PromQL that alerts about workloads use.
//!
//! Text is parsed ([`syntax`]) and compiled to a tree of [`Node`]s. A node is evaluated at all of a
//! trial's moments at once, so labels are handled once a series, and the inner loops see only
//! numbers.

mod aggregate;
mod column;
mod compile;
mod eval;
mod function;
mod go_regex;
mod join;
mod locate;
mod node;
mod operator;
pub(crate) mod rewrite;
pub(crate) mod syntax;
mod tokens;
mod window;

pub(crate) use column::{Column, EvalError, merged};
pub(crate) use compile::{compile, metric_name};
pub(crate) use eval::LOOKBACK;
pub use locate::SyntaxError;
pub(crate) use node::{Kind, Node, Selector};
pub(crate) use operator::{Comparison, Operator, SetOperator};
pub(crate) use window::Function;
