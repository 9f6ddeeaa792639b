//! Earlier names, which keep working.
//!
//! An enum is exported again instead of aliased, since `use Old::Variant` fails through an alias.

#[doc(no_inline)]
pub use crate::{
    BackOffModel as Rules, CreateFailure as Obstruction, Distribution as Spec,
    DistributionError as SpecError, NeverReason as Obstacle, PrintedState as Standing,
};

/// The earlier name of [`TrialSummary`](crate::TrialSummary).
#[deprecated(note = "use TrialSummary")]
pub type Report = crate::TrialSummary;
