//! Why a rule misses a failure or lets go of it, and which rule would not.
//!
//! A typical trial is run again as a [`Replay`]. Its [`Purpose`] tells whether the rule is meant
//! for this failure at all. If it is, a [`Diagnosis`] follows the expression down to the part that
//! gives nothing, and [`first_reliable`] finds the least change that works.

mod inquiry;
mod purpose;
mod replay;
mod rhythm;
mod suggest;
mod why;

pub use purpose::Purpose;
pub(crate) use replay::Replay;
pub use suggest::Suggestion;
pub(crate) use suggest::{Candidate, candidates, first_reliable};
pub(crate) use why::Diagnosis;
