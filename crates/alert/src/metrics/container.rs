//! The metrics of a container (internal/store/pod.go).

use crashloop_kernel::{Container, ContainerState, ContainerStatus, Exit};

use super::family::{Emit, PodView};

/// The part of a container's status that a metric reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Restarts,
    Waiting,
    WaitingReason,
    Terminated,
    TerminatedReason,
    LastTerminatedReason,
    LastExitCode,
    LastTerminatedAt,
    Running,
    Ready,
    StartedAt,
    Info,
}

impl Field {
    /// Each with what follows `container_` in its metric's name.
    pub(super) const ALL: [(Self, &'static str); 12] = [
        (Self::Restarts, "status_restarts_total"),
        (Self::Waiting, "status_waiting"),
        (Self::WaitingReason, "status_waiting_reason"),
        (Self::Terminated, "status_terminated"),
        (Self::TerminatedReason, "status_terminated_reason"),
        (Self::LastTerminatedReason, "status_last_terminated_reason"),
        (Self::LastExitCode, "status_last_terminated_exitcode"),
        (Self::LastTerminatedAt, "status_last_terminated_timestamp"),
        (Self::Running, "status_running"),
        (Self::Ready, "status_ready"),
        (Self::StartedAt, "state_started"),
        (Self::Info, "info"),
    ];

    /// Whether it is about restarts, exits or the waits between them.
    pub(crate) fn tells_of_failure(self) -> bool {
        !matches!(self, Self::Running | Self::Ready | Self::StartedAt | Self::Info)
    }

    pub(super) fn labels(self, init: bool) -> &'static [&'static str] {
        const INFO: [&str; 6] =
            ["container", "image_spec", "image", "image_id", "container_id", "restart_policy"];
        match self {
            Self::WaitingReason | Self::TerminatedReason | Self::LastTerminatedReason => {
                &["container", "reason"]
            }
            Self::Info if init => &INFO,
            Self::Info => &INFO[..5],
            _ => &["container"],
        }
    }

    /// A reason has a series only while it applies.
    pub(super) fn read(
        self,
        pod: &PodView,
        container: &Container,
        status: &ContainerStatus,
        emit: Emit,
    ) {
        let name = container.name.as_str();
        let plain = |value: f64| (None, value);
        let flag = |holds: bool| plain(holds.into());
        let (reason, value) = match (self, status.state, status.last) {
            (Self::Restarts, ..) => plain(status.restarts.into()),
            (Self::Waiting, state, _) => flag(matches!(state, ContainerState::Waiting(_))),
            (Self::Terminated, state, _) => flag(matches!(state, ContainerState::Terminated(_))),
            (Self::Running, state, _) => flag(matches!(state, ContainerState::Running(_))),
            (Self::Ready, ..) => flag(status.ready),
            (Self::WaitingReason, ContainerState::Waiting(why), _) => (Some(why.name()), 1.0),
            (Self::TerminatedReason, ContainerState::Terminated(run), _)
            | (Self::LastTerminatedReason, _, Some(run)) => (Some(run.exit.reason()), 1.0),
            (Self::LastExitCode, _, Some(run)) => plain(run.exit.code().into()),
            (Self::LastTerminatedAt, _, Some(run)) => plain(pod.unix(run.finished)),
            (Self::StartedAt, ContainerState::Running(since), _) => plain(pod.unix(since)),
            (Self::StartedAt, ContainerState::Terminated(run), _) => {
                plain(if run.exit == Exit::StartError { 0.0 } else { pod.unix(run.started) })
            }
            (Self::Info, ..) => return info(pod, container, status, emit),
            _ => return,
        };
        emit(&[name, reason.unwrap_or_default()], value);
    }
}

/// Each run has another ID, and so another series.
fn info(pod: &PodView, container: &Container, status: &ContainerStatus, emit: Emit) {
    let has_run = !matches!(status.state, ContainerState::Waiting(_)) || status.last.is_some();
    let name = container.name.as_str();
    let image = container.image.as_str();
    let id = format!("containerd://{name}-{}-{}", pod.id.serial, status.restarts);
    let (image_id, id) = if has_run { (image, id.as_str()) } else { ("", "") };
    let is_sidecar = container.role == crashloop_kernel::Role::Sidecar;
    emit(&[name, image, image, image_id, id, if is_sidecar { "Always" } else { "" }], 1.0);
}
