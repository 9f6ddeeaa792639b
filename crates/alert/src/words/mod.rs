//! The answers as sentences, tables and JSON: a file for each of the three questions, and what they
//! share.

mod figures;
pub(crate) mod findings;
pub(crate) mod remarks;
mod sentences;
pub(crate) mod survey;
pub(crate) mod sweep;

use crashloop_analysis::{Case, Sampling};

use crate::expect::Expectation;
use crate::monitoring::Monitoring;
use crate::rules::Rule;

/// What was asked of one case.
pub(crate) struct Asked<'a> {
    pub case: &'a Case,
    pub rules: &'a [Rule],
    pub monitoring: &'a Monitoring,
    pub expectation: Option<Expectation>,
    pub sampling: &'a Sampling,
}
