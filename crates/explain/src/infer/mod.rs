//! The model run backwards: from what kubectl printed to the loop behind it, and what comes next.
//!
//! An [`Explainer`] simulates pods of every kind of loop with the kernel, keeps those that would
//! have looked the same, and reads the answer off them. It has no back-off formulas of its own.
//!
//! ```
//! use crashloop_explain::infer::{Evidence, Explainer, Interval, Kind, Options, ObservedState, Observation};
//! use crashloop_kernel::Span;
//!
//! // orders-7d9   0/1   CrashLoopBackOff   4 (67s ago)   2m44s
//! let printed = |secs| Some(Interval::new(Span::from_secs(secs), Span::from_secs(secs + 1)));
//! let mut row = Observation::new(ObservedState::BackingOff, Some(4));
//! (row.ago, row.age) = (printed(67), printed(164));
//!
//! let explanation = Explainer::new(&Options::default())?.explain(&Evidence::new(row), None);
//! let likeliest = &explanation.readings[0];
//! assert_eq!(likeliest.kind, Kind::Crash);
//! assert!(likeliest.run.contains(Span::from_secs(2)));
//! assert_eq!(likeliest.delay, Some(Span::from_secs(80)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod candidates;
mod constraints;
mod containers;
mod evidence;
mod explainer;
mod fit;
mod hypothesis;
mod job;
mod library;
mod likelihood;
mod limits;
mod model;
mod priors;
mod probes;
mod pull;
mod range;
mod reading;
mod resample;
mod row_constraint;
mod slow;
mod summary;
#[cfg(test)]
mod tests;
mod trajectory;
mod watch;

pub use evidence::{Evidence, Interval, NodeFault, Observation, ObservedState};
pub use explainer::{Explainer, Options};
pub(crate) use job::{JobEnd, JobEvidence, JobOutlook, MOST_FAILURES};
pub use range::Range;
pub(crate) use reading::is_sure;
pub use reading::{Explanation, Forecast, Kind, Misfit, Reading, Verdict};
