//! Runs rules against trials of a workload.
//!
//! A rule becomes a [`Plan`] for one workload, once its `scope` has settled which matchers apply.
//! [`sample`] runs plans against the same trials, and [`Firing`] sums up one rule's outcomes.
//! [`Readings`] does it all again for each thing that the input leaves open.

mod caveats;
mod firing;
mod kinds;
mod not_checked;
mod outcome;
mod plan;
mod readings;
mod scope;
mod states;
mod trials;

pub use caveats::Caveats;
pub(crate) use caveats::{Conduct, conduct};
pub use firing::{Clearing, Firing, Notification, Verdict};
pub(crate) use kinds::controllers;
pub use not_checked::{Checked, NotChecked};
pub(crate) use outcome::Outcome;
pub(crate) use plan::{POD_LABELS, Plan, Run, plans, sight};
pub(crate) use readings::{Alternative, Comparable, Readings, SEVERAL, by_workload};
pub(crate) use states::{State, states, stretches};
pub(crate) use trials::{firings, sample};
