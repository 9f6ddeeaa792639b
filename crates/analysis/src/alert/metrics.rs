//! What kube-state-metrics 2 exposes for a pod's status (internal/store/pod.go).

use std::fmt;

use crashloop_kernel::{ContainerState, ContainerStatus, PodStatus, Role, Scenario};

use super::labels::{Label, Labels, Value};

const PHASES: [&str; 5] = ["Pending", "Running", "Succeeded", "Failed", "Unknown"];

/// The part of a container's status that a metric reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Restarts,
    Waiting,
    WaitingReason,
    Terminated,
    TerminatedReason,
    LastTerminatedReason,
    Running,
    Ready,
}

impl Field {
    const ALL: [(Self, &'static str); 8] = [
        (Self::Restarts, "restarts_total"),
        (Self::Waiting, "waiting"),
        (Self::WaitingReason, "waiting_reason"),
        (Self::Terminated, "terminated"),
        (Self::TerminatedReason, "terminated_reason"),
        (Self::LastTerminatedReason, "last_terminated_reason"),
        (Self::Running, "running"),
        (Self::Ready, "ready"),
    ];

    /// The sample's reason label and value. A reason has a series only while it applies.
    fn read(self, status: &ContainerStatus) -> Option<(Value, f64)> {
        let flag = |holds: bool| Some((Value::Absent, f64::from(holds)));
        let reason = |reason| Some((Value::Text(reason), 1.0));
        match (self, status.state) {
            (Self::Restarts, _) => Some((Value::Absent, status.restarts.into())),
            (Self::Waiting, state) => flag(matches!(state, ContainerState::Waiting(_))),
            (Self::Terminated, state) => flag(matches!(state, ContainerState::Terminated(_))),
            (Self::Running, state) => flag(matches!(state, ContainerState::Running(_))),
            (Self::Ready, _) => flag(status.ready),
            (Self::WaitingReason, ContainerState::Waiting(why)) => reason(why.name()),
            (Self::TerminatedReason, ContainerState::Terminated(run)) => reason(run.exit.reason()),
            (Self::LastTerminatedReason, _) => reason(status.last?.exit.reason()),
            (Self::WaitingReason | Self::TerminatedReason, _) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Metric {
    /// `init` metrics cover init containers and sidecars, and the others regular containers.
    Container {
        init: bool,
        field: Field,
    },
    Phase,
    Ready,
}

impl Metric {
    pub(super) const COUNT: usize = 2 * Field::ALL.len() + 2;

    pub(super) fn named(name: &str) -> Option<Self> {
        let (init, suffix) = match name.strip_prefix("kube_pod_")? {
            "status_phase" => return Some(Self::Phase),
            "status_ready" => return Some(Self::Ready),
            rest => rest.strip_prefix("init_").map_or((false, rest), |rest| (true, rest)),
        };
        let suffix = suffix.strip_prefix("container_status_")?;
        let &(field, _) = Field::ALL.iter().find(|(_, known)| *known == suffix)?;
        Some(Self::Container { init, field })
    }

    /// The metric that reports `field` for a container in this role.
    pub(super) fn of(role: Role, field: Field) -> Self {
        Self::Container { init: role != Role::App, field }
    }

    /// A different number below [`Self::COUNT`] for each metric.
    pub(super) fn index(self) -> usize {
        match self {
            Self::Phase => 0,
            Self::Ready => 1,
            Self::Container { init, field } => 2 + 2 * field as usize + usize::from(init),
        }
    }

    pub(super) fn field(self) -> Option<Field> {
        match self {
            Self::Container { field, .. } => Some(field),
            Self::Phase | Self::Ready => None,
        }
    }

    /// Whether it says anything about a container in this role.
    pub(super) fn covers(self, role: Role) -> bool {
        self.field().is_none_or(|field| self == Self::of(role, field))
    }

    /// Hands over each sample that a scrape finds for a pod with this status and these labels.
    pub(super) fn expose(
        self,
        status: &PodStatus,
        pod: Labels,
        scenario: &Scenario,
        mut sample: impl FnMut(Labels, f64),
    ) {
        match self {
            Self::Container { field, .. } => {
                let statuses = status.containers.iter().zip(&scenario.containers).enumerate();
                for (index, (status, _)) in statuses.filter(|(_, (_, c))| self.covers(c.role)) {
                    if let Some((reason, value)) = field.read(status) {
                        let labels = pod.with(Label::Container, Value::Container(index));
                        sample(labels.with(Label::Reason, reason), value);
                    }
                }
            }
            Self::Phase => {
                for phase in PHASES {
                    let labels = pod.with(Label::Phase, Value::Text(phase));
                    sample(labels, f64::from(phase == status.phase.name()));
                }
            }
            // The condition does not exist until the kubelet first reports.
            Self::Ready if status.containers.is_empty() => {}
            Self::Ready => {
                let all = [("true", status.ready), ("false", !status.ready), ("unknown", false)];
                for (condition, holds) in all {
                    sample(pod.with(Label::Condition, Value::Text(condition)), f64::from(holds));
                }
            }
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Container { init, field } => {
                let init = if init { "init_" } else { "" };
                write!(f, "kube_pod_{init}container_status_{}", Field::ALL[field as usize].1)
            }
            Self::Phase => f.write_str("kube_pod_status_phase"),
            Self::Ready => f.write_str("kube_pod_status_ready"),
        }
    }
}
