//! What a Job does about a failed pod (pod_failure_policy.go).

use crate::{ContainerState, Exit, Job, PodFailure, PodFailureAction, PodStatus, Scenario};

/// The action of the first rule that matches.
pub(super) fn action(job: &Job, status: &PodStatus, scenario: &Scenario) -> PodFailureAction {
    let rule = job.pod_failure_policy.iter().find(|rule| matches(&rule.on, status, scenario));
    rule.map_or(PodFailureAction::Count, |rule| rule.action)
}

fn matches(failure: &PodFailure, status: &PodStatus, scenario: &Scenario) -> bool {
    let (name, codes, listed) = match failure {
        PodFailure::ExitCodeIn { container, codes } => (container, codes, true),
        PodFailure::ExitCodeNotIn { container, codes } => (container, codes, false),
        PodFailure::Conditions(patterns) => {
            return status.conditions(scenario).iter().any(|condition| {
                patterns
                    .iter()
                    .any(|(kind, holds)| condition.kind == kind && condition.holds == *holds)
            });
        }
    };
    status.containers.iter().zip(&scenario.containers).any(|(status, spec)| {
        let ContainerState::Terminated(run) = status.state else { return false };
        name.as_ref().is_none_or(|name| *name == spec.name)
            && run.exit != Exit::SUCCESS
            && codes.contains(&run.exit.code().into()) == listed
    })
}
