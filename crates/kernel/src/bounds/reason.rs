//! Why something never happens.

use crate::{Container, CreateFailure, Curve, RestartPolicy, Role, Scenario, Span};

/// Why something can never happen. `container` is an index into the scenario's containers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum NeverReason {
    /// The container is never created.
    #[non_exhaustive]
    NeverCreated { container: usize, obstruction: CreateFailure },
    /// Its restart policy does not restart it after the way in which it exits.
    #[non_exhaustive]
    NotRestarted { container: usize },
    /// The containers stay up, after at most `restarts` restarts.
    #[non_exhaustive]
    StaysUp { restarts: u32 },
    /// The Job fails, and deletes its pod, at `restarts` restarts.
    #[non_exhaustive]
    JobLimit { restarts: u32 },
    /// Runs of over `longest` are reset before the delay can double to the cap.
    #[non_exhaustive]
    ResetFirst { container: usize, longest: Span },
    /// The container never stays up, or never passes its probes.
    #[non_exhaustive]
    NeverSound { container: usize },
    /// The kubelet restarts whatever fails, and no controller has a limit.
    NothingGivesUp,
    /// No container fails.
    NothingFails,
    /// The container never stops for good with exit code 0.
    #[non_exhaustive]
    NeverSucceeds { container: usize },
}

impl NeverReason {
    /// The reason as a clause about `scenario`, the one for which it was given.
    pub fn in_words(self, scenario: &Scenario) -> String {
        let subject = |index: usize| match scenario.containers.get(index) {
            Some(container) if scenario.containers.len() > 1 => container.name.as_str(),
            _ => "the container",
        };
        let restarts = |count: u32| format!("{count} restart{}", if count == 1 { "" } else { "s" });
        match self {
            Self::NeverCreated { container, obstruction: CreateFailure::Pull } => format!(
                "the image of {} cannot be pulled, so it never starts, and the kubelet keeps trying",
                subject(container)
            ),
            Self::NeverCreated { container, obstruction: CreateFailure::Config } => format!(
                "{} cannot be created from its configuration, and the kubelet keeps trying with \
                 no back-off",
                subject(container)
            ),
            Self::NotRestarted { container } => {
                let spec = scenario.containers.get(container);
                let pod = scenario.restart_policy;
                let policy = spec.map_or(pod, |spec| spec.policy(pod));
                let after = spec
                    .filter(|spec| policy != RestartPolicy::Never || !spec.restart_rules.is_empty())
                    .map(|spec| format!(" after exit code {}", spec.exit.code()));
                let after = after.unwrap_or_default();
                format!("restartPolicy {policy} does not restart {}{after}", subject(container))
            }
            Self::StaysUp { restarts: 0 } => {
                "no container exits, and no probe kills one".to_owned()
            }
            Self::StaysUp { restarts: count } => {
                format!("the pod stays up after at most {}", restarts(count))
            }
            Self::JobLimit { restarts: count } => {
                format!("the Job fails at {}, and deletes its pod", restarts(count))
            }
            Self::ResetFirst { longest: Curve::RESET_AFTER, .. } => {
                "the kubelet resets the back-off 10 minutes after a start, and every run is longer than that".to_owned()
            }
            Self::ResetFirst { longest, .. } => format!(
                "the kubelet resets the back-off 10 minutes after a start, and with runs of over \
                 {} that comes before the wait has doubled to {}",
                Span::from_secs_f64(longest.as_secs_f64().round()),
                scenario.curve().cap
            ),
            Self::NeverSound { container } => {
                let spec = scenario.containers.get(container);
                let subject = subject(container);
                if let Some(kind) = spec.and_then(Container::impassable_probe) {
                    format!("the {kind} probe names a port that {subject} does not have, so it never passes")
                } else if spec.is_some_and(|spec| spec.post_start_fails) {
                    format!("{subject} is killed each time that its postStart hook fails")
                } else if spec.is_some_and(|spec| spec.role == Role::Init) {
                    format!("{subject} never succeeds")
                } else {
                    format!("{subject} never stays up and healthy")
                }
            }
            Self::NothingGivesUp => format!(
                "the kubelet restarts the container without limit, and this {} has no deadline",
                scenario.workload.kind()
            ),
            Self::NeverSucceeds { container } => {
                let always = scenario.containers.get(container).is_some_and(|spec| {
                    spec.role != Role::Init && spec.policy(scenario.restart_policy) == RestartPolicy::Always
                });
                let subject = subject(container);
                if always {
                    format!("restartPolicy Always restarts {subject} even after exit code 0")
                } else {
                    format!("{subject} never finishes with exit code 0")
                }
            }
            Self::NothingFails => "no container fails".to_owned(),
        }
    }
}
