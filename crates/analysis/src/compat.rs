//! Earlier names, which keep working.

use crashloop_kernel::Scenario;

use crate::{PodSnapshot, Sampling, StartupProbeSuggestion, suggest_startup_probes};

/// The earlier name of [`PodSnapshot`].
#[deprecated(note = "use PodSnapshot")]
pub type Sight = PodSnapshot;

/// The earlier name of [`StartupProbeSuggestion`].
#[deprecated(note = "use StartupProbeSuggestion")]
pub type Rescue = StartupProbeSuggestion;

/// The earlier name of [`suggest_startup_probes`].
#[deprecated(note = "use suggest_startup_probes")]
pub fn rescues(scenario: &Scenario, sampling: &Sampling) -> Vec<StartupProbeSuggestion> {
    suggest_startup_probes(scenario, sampling)
}
