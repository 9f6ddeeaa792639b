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
pub(super) mod rewrite;
pub(super) mod syntax;
mod tokens;
mod window;

pub(super) use column::{Column, Failure, merged};
pub(super) use compile::{compile, metric_name};
pub(super) use eval::LOOKBACK;
pub use locate::SyntaxError;
pub(super) use node::{Kind, Node, Selector};
pub(super) use operator::{Comparison, Operator, SetOperator};
pub(super) use window::Function;
