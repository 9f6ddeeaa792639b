//! The metrics of a pod (internal/store/pod.go).

use crashloop_kernel::{ContainerState, WaitReason};

use super::family::{Emit, Family, OWNER, PodView, condition, labelled, owner, plain};

type Read = fn(&PodView, Emit);

const PHASES: [&str; 5] = ["Pending", "Running", "Succeeded", "Failed", "Unknown"];
const INFO: &[&str] = &[
    "host_ip",
    "pod_ip",
    "node",
    "created_by_kind",
    "created_by_name",
    "priority_class",
    "host_network",
];

/// The phase comes first.
pub(super) const FAMILIES: &[Family<Read>] = &[
    labelled("kube_pod_status_phase", &["phase"], |pod, emit| {
        for phase in PHASES {
            emit(&[phase], f64::from(phase == pod.status.phase.name()));
        }
    }),
    labelled("kube_pod_status_ready", &["condition"], |pod, emit| {
        if is_reported(pod) {
            condition(pod.status.ready, |status, value| emit(&[status], value));
        }
    }),
    labelled("kube_pod_status_scheduled", &["condition"], |_, emit| {
        condition(true, |status, value| emit(&[status], value));
    }),
    // Scheduling is not simulated.
    plain("kube_pod_status_unschedulable", |_, _| {}),
    // The one reason that is simulated, DeadlineExceeded, is not among those that keep their name.
    labelled("kube_pod_status_reason", &["reason"], |pod, emit| {
        if pod.status.reason.is_some() {
            emit(&["Other"], 1.0);
        }
    }),
    labelled("kube_pod_info", INFO, info),
    labelled("kube_pod_owner", OWNER, |pod, emit| {
        let (kind, name) = pod.subject.owner(pod.batch);
        owner(kind, &name, emit);
    }),
    plain("kube_pod_labels", |_, emit| emit(&[], 1.0)),
    plain("kube_pod_annotations", |_, emit| emit(&[], 1.0)),
    labelled("kube_pod_restart_policy", &["type"], |pod, emit| {
        emit(&[&pod.subject.scenario.restart_policy.to_string()], 1.0);
    }),
    plain("kube_pod_created", |pod, emit| emit(&[], pod.unix(pod.status.created))),
    plain("kube_pod_start_time", |pod, emit| {
        if is_reported(pod) {
            emit(&[], pod.unix(pod.status.created));
        }
    }),
    plain("kube_pod_deletion_timestamp", |pod, emit| {
        if let Some(at) = pod.deleted_at.filter(|_| pod.status.terminating) {
            emit(&[], pod.unix(at + pod.subject.scenario.grace));
        }
    }),
];

/// Whether the kubelet has written a status yet.
fn is_reported(pod: &PodView) -> bool {
    !pod.status.containers.is_empty()
}

/// Each replica has a node of its own. The addresses come later than the pod, as a new series.
fn info(pod: &PodView, emit: Emit) {
    let has_sandbox = pod.status.containers.iter().any(|status| {
        use WaitReason::{ContainerCreating, PodInitializing};
        !matches!(status.state, ContainerState::Waiting(ContainerCreating | PodInitializing))
    });
    let address = |is_known: bool, network: u8, number: u32| match is_known {
        true => format!("10.{network}.{}.{}", number / 250, number % 250 + 1),
        false => String::new(),
    };
    let host_ip = address(is_reported(pod), 0, pod.id.slot);
    let pod_ip = address(has_sandbox, 244, pod.id.serial);
    let node = format!("node-{}", pod.id.slot);
    let (kind, name) = pod.subject.owner(pod.batch);
    emit(&[&host_ip, &pod_ip, &node, kind, &name, "", "false"], 1.0);
}
