//! The metrics of a pod (internal/store/pod.go).

use crashloop_kernel::{ContainerState, WaitReason};

use super::family::{Emit, Family, OWNER, PodView, condition, owner, unix};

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

const fn family(name: &'static str, labels: &'static [&'static str], read: Read) -> Family<Read> {
    Family { name, labels, read }
}

/// The phase comes first.
pub(super) const FAMILIES: &[Family<Read>] = &[
    family("kube_pod_status_phase", &["phase"], |pod, emit| {
        for phase in PHASES {
            emit(&[phase], f64::from(phase == pod.status.phase.name()));
        }
    }),
    family("kube_pod_status_ready", &["condition"], |pod, emit| {
        if is_reported(pod) {
            condition(pod.status.ready, |status, value| emit(&[status], value));
        }
    }),
    family("kube_pod_status_scheduled", &["condition"], |_, emit| {
        condition(true, |status, value| emit(&[status], value));
    }),
    // These two have series only for troubles that are not simulated, such as a full node.
    family("kube_pod_status_unschedulable", &[], |_, _| {}),
    family("kube_pod_status_reason", &["reason"], |_, _| {}),
    family("kube_pod_info", INFO, info),
    family("kube_pod_owner", OWNER, |pod, emit| {
        let (kind, name) = pod.subject.owner();
        owner(kind, &name, emit);
    }),
    family("kube_pod_labels", &[], |_, emit| emit(&[], 1.0)),
    family("kube_pod_annotations", &[], |_, emit| emit(&[], 1.0)),
    family("kube_pod_restart_policy", &["type"], |pod, emit| {
        emit(&[&pod.subject.scenario.restart_policy.to_string()], 1.0);
    }),
    family("kube_pod_created", &[], |pod, emit| emit(&[], unix(pod.epoch, pod.status.created))),
    family("kube_pod_start_time", &[], |pod, emit| {
        if is_reported(pod) {
            emit(&[], unix(pod.epoch, pod.status.created));
        }
    }),
    family("kube_pod_deletion_timestamp", &[], |pod, emit| {
        if let Some(at) = pod.deleted_at.filter(|_| pod.status.terminating) {
            emit(&[], unix(pod.epoch, at + pod.subject.scenario.grace));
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
    let (node, (kind, name)) = (format!("node-{}", pod.id.slot), pod.subject.owner());
    emit(&[&host_ip, &pod_ip, &node, kind, &name, "", "false"], 1.0);
}
