//! Why something never happens.

use crashloop_kernel::{CreateFailure, NeverReason, RestartPolicy, Role, Span, Workload};

use super::Case;
use crate::render::words::counted;

impl Case {
    /// Why something never happens, as a clause.
    pub(crate) fn reason(&self, obstacle: NeverReason) -> String {
        let scenario = &self.scenario;
        let subject = |index: usize| match &scenario.containers[..] {
            [_] => "the container".to_owned(),
            all => all[index].name.clone(),
        };
        match obstacle {
            NeverReason::NeverCreated { container, obstruction: CreateFailure::Pull, .. } => {
                format!(
                    "the image of {} cannot be pulled, so it is never created, and the kubelet tries \
                 again for ever",
                    subject(container)
                )
            }
            NeverReason::NeverCreated { container, .. } => format!(
                "{} is never created, and the kubelet tries again at each sync with no back-off",
                subject(container)
            ),
            NeverReason::NotRestarted { container, .. } => {
                let spec = &scenario.containers[container];
                let policy = spec.policy(scenario.restart_policy);
                let after = match policy {
                    RestartPolicy::Never if spec.restart_rules.is_empty() => String::new(),
                    _ => format!(" after exit code {}", spec.exit.code()),
                };
                let replaced =
                    matches!(scenario.workload, Workload::Job(_)) && policy == RestartPolicy::Never;
                let job = if replaced {
                    "; the Job makes new pods instead (see `when failed`)"
                } else {
                    ""
                };
                format!(
                    "restartPolicy {policy} does not restart {}{after}{job}",
                    subject(container)
                )
            }
            NeverReason::StaysUp { restarts: 0, .. } => {
                "nothing exits, and no probe kills anything".to_owned()
            }
            NeverReason::StaysUp { restarts, .. } => {
                format!("the pod stays up after at most {}", counted(restarts.into(), "restart"))
            }
            NeverReason::JobLimit { restarts, .. } => {
                format!(
                    "the Job fails at {}, and deletes its pod",
                    counted(restarts.into(), "restart")
                )
            }
            NeverReason::ResetFirst { longest, .. } => format!(
                "with runs of over {}, the 10-minute reset comes before the delay has doubled to \
                 {}",
                Span::from_secs_f64(longest.as_secs_f64().round()),
                scenario.curve().cap
            ),
            NeverReason::NeverSound { container, .. } => {
                let what = if scenario.containers[container].role == Role::Init {
                    "succeeds"
                } else {
                    "stays up and healthy"
                };
                format!(
                    "{} never {what}; say when the cause goes away with --fixed-at",
                    subject(container)
                )
            }
            NeverReason::NothingGivesUp => {
                format!(
                    "the kubelet restarts the container without limit, and this {} has no deadline",
                    scenario.workload.kind()
                )
            }
            NeverReason::NothingFails => "no container fails".to_owned(),
            _ => "the scenario rules it out".to_owned(),
        }
    }
}
