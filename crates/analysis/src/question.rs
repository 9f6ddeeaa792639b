//! What all questions have in common.

use crate::Sampling;
use serde::Serialize;

use crate::error::Result;
use crate::output::{Comparison, Report};

/// Something to ask of a [`Case`](crate::Case), a paste or some manifests. The
/// [crate's documentation](crate) has an example.
pub trait Question {
    /// What it is asked of.
    type Input;
    /// The figures of its answer.
    type Answer: Serialize;

    /// Answers for one input.
    ///
    /// # Errors
    /// If the question does not suit the input, or is beyond a limit of the simulation.
    fn ask(&self, input: &Self::Input, sampling: &Sampling) -> Result<Report<Self::Answer>>;

    /// Answers for each input with the same sample, to be shown side by side. The base comes first.
    ///
    /// # Errors
    /// The first that [`Self::ask`] gives.
    fn compare(
        &self,
        inputs: &[Self::Input],
        sampling: &Sampling,
    ) -> Result<Comparison<Self::Answer>> {
        inputs.iter().map(|input| self.ask(input, sampling)).collect()
    }
}
