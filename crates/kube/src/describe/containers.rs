//! Each container's state, last state and probes.

use crashloop_kernel::{
    Container, ContainerState, ContainerStatus, Exit, Instant, PodStatus, Probe, ProbeKind, Role,
    Termination, WaitReason,
};
use serde::Serialize;

use super::notices;
use super::seconds::Seconds;
use super::subject::Subject;
use crate::duration;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct ContainerView {
    pub name: String,
    pub image: String,
    pub sidecar: bool,
    /// There is none before the pod's first sync.
    pub state: Option<StateView>,
    pub last_state: Option<StateView>,
    pub ready: bool,
    pub restart_count: u32,
    pub liveness: Option<ProbeView>,
    pub readiness: Option<ProbeView>,
    pub startup: Option<ProbeView>,
}

/// One shape for all three states, so that a script finds the same fields in each.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(super) struct StateView {
    pub kind: &'static str,
    pub reason: Option<&'static str>,
    pub message: Option<String>,
    pub exit_code: Option<u8>,
    #[serde(rename = "started_seconds")]
    pub started: Option<Seconds>,
    #[serde(rename = "finished_seconds")]
    pub finished: Option<Seconds>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) struct ProbeView {
    pub initial_delay_seconds: u64,
    pub timeout_seconds: u64,
    pub period_seconds: u64,
    pub success_threshold: u32,
    pub failure_threshold: u32,
}

impl From<&Probe> for ProbeView {
    fn from(probe: &Probe) -> Self {
        Self {
            initial_delay_seconds: probe.initial_delay.as_secs(),
            timeout_seconds: probe.timeout.as_secs(),
            period_seconds: probe.period.as_secs(),
            success_threshold: probe.success_threshold,
            failure_threshold: probe.failure_threshold,
        }
    }
}

/// The init containers with the sidecars, and the regular containers, each in the spec's order.
pub(super) fn view(subject: &Subject, pod: &PodStatus) -> (Vec<ContainerView>, Vec<ContainerView>) {
    let mut init = Vec::new();
    let mut regular = Vec::new();
    for (index, container) in subject.scenario.containers.iter().enumerate() {
        let list = if container.role == Role::App { &mut regular } else { &mut init };
        list.push(one(subject, container, pod.containers.get(index), pod.created));
    }
    (init, regular)
}

fn one(
    subject: &Subject,
    container: &Container,
    status: Option<&ContainerStatus>,
    created: Instant,
) -> ContainerView {
    let state = status.map(|status| match status.state {
        ContainerState::Waiting(reason) => StateView {
            kind: "Waiting",
            reason: Some(reason.name()),
            message: waiting_message(subject, container, reason),
            ..StateView::default()
        },
        ContainerState::Running(since) => StateView {
            kind: "Running",
            started: Some(Seconds(since - created)),
            ..StateView::default()
        },
        ContainerState::Terminated(run) => terminated(run, created),
    });
    let probe = |kind| container.probe(kind).map(ProbeView::from);
    ContainerView {
        name: container.name.clone(),
        image: container.image.clone(),
        sidecar: container.role == Role::Sidecar,
        state,
        last_state: status.and_then(|status| status.last).map(|run| terminated(run, created)),
        ready: status.is_some_and(|status| status.ready),
        restart_count: status.map_or(0, |status| status.restarts),
        liveness: probe(ProbeKind::Liveness),
        readiness: probe(ProbeKind::Readiness),
        startup: probe(ProbeKind::Startup),
    }
}

fn terminated(run: Termination, created: Instant) -> StateView {
    let message = match run.exit {
        Exit::StartError => Some(notices::START_ERROR),
        Exit::RestartingAllContainers => Some(notices::REMOVED),
        Exit::StatusUnknown => {
            Some("The container could not be located when the pod was terminated")
        }
        _ => None,
    };
    StateView {
        kind: "Terminated",
        reason: Some(run.exit.reason()),
        message: message.map(str::to_owned),
        exit_code: Some(run.exit.code()),
        started: message.is_none().then_some(Seconds(run.started - created)),
        finished: (!run.exit.is_made_up()).then_some(Seconds(run.finished - created)),
    }
}

fn waiting_message(subject: &Subject, container: &Container, reason: WaitReason) -> Option<String> {
    match reason {
        WaitReason::CrashLoopBackOff(delay) => Some(format!(
            "back-off {} restarting failed container={} pod={}",
            duration::go(delay),
            container.name,
            subject.reference()
        )),
        WaitReason::ImagePullBackOff => Some(notices::pull_back_off(container)),
        WaitReason::ErrImagePull => Some(notices::PULL_ERROR.to_owned()),
        WaitReason::CreateContainerConfigError => Some(notices::CONFIG_ERROR.to_owned()),
        WaitReason::RunContainerError => Some(notices::START_ERROR.to_owned()),
        WaitReason::RestartingAllContainers => Some(notices::REMOVED.to_owned()),
        WaitReason::PostStartHookError => Some(notices::HOOK_ERROR.to_owned()),
        _ => None,
    }
}
