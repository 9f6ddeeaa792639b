//! The events that the kubelet records, in its words (pkg/kubelet: images, kuberuntime, prober).

use crashloop_kernel::{Container, CreateFailure, KillReason, ProbeKind, RestartPolicy, Role};

use super::correlator::{Notice, Severity};
use super::subject::Subject;

pub(super) const PULL_ERROR: &str = "<the registry's error>";
pub(super) const CONFIG_ERROR: &str = "<what is missing or wrong>";
pub(super) const START_ERROR: &str = "<the runtime's error>";
pub(super) const HOOK_ERROR: &str = "<the hook's error>";
pub(super) const REMOVED: &str = "The container is removed because RestartAllContainers in place";
pub(super) const PAST_DEADLINE: &str =
    "Pod was active on the node longer than the specified deadline";

/// Something that the kubelet does to a container.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Create { first: bool },
    Start,
    FailStart,
    RefuseStart,
    FailPull,
    RefusePull,
    FailConfig,
    FailProbe(ProbeKind),
    Kill(KillReason),
    FailPreStop,
}

type Wording = (Severity, &'static str, String);

/// The events of one step, in order.
pub(super) fn of(subject: &Subject, index: usize, step: Step) -> Vec<Notice> {
    let wordings = subject.scenario.containers.get(index).map(|it| wordings(subject, it, step));
    let notice = |(severity, reason, message): Wording| Notice {
        severity,
        reason,
        container: Some(index),
        message: message.into(),
    };
    wordings.into_iter().flatten().map(notice).collect()
}

pub(super) fn past_deadline() -> Notice {
    let message = PAST_DEADLINE.into();
    Notice { severity: Severity::Normal, reason: "DeadlineExceeded", container: None, message }
}

pub(super) fn sandbox_changed() -> Notice {
    let message = "Pod sandbox changed, it will be killed and re-created.".into();
    Notice { severity: Severity::Normal, reason: "SandboxChanged", container: None, message }
}

pub(super) fn pull_back_off(container: &Container) -> String {
    format!("Back-off pulling image {:?}", container.image)
}

fn wordings(subject: &Subject, container: &Container, step: Step) -> Vec<Wording> {
    let Container { name, image, .. } = container;
    let minor = subject.scenario.version.minor();
    let normal = |reason, message| (Severity::Normal, reason, message);
    let warning = |reason, message| (Severity::Warning, reason, message);
    let failed = |error| warning("Failed", format!("Error: {error}"));
    let pulling = || normal("Pulling", format!("Pulling image {image:?}"));
    // The gate KubeletEnsureSecretPulledImages is on from 1.35.
    let access = if minor >= 35 { " and can be accessed by the pod" } else { "" };
    let present = || {
        normal("Pulled", format!("Container image {image:?} already present on machine{access}"))
    };
    // kubernetes/kubernetes#134043
    let (created, started) = match minor {
        ..32 => (format!("Created container {name}"), format!("Started container {name}")),
        32..35 => (format!("Created container: {name}"), format!("Started container {name}")),
        _ => ("Container created".to_owned(), "Container started".to_owned()),
    };
    match step {
        Step::Create { first: true } if container.obstruction == Some(CreateFailure::Pull) => {
            let pulled = format!("Successfully pulled image {image:?} in <its time and size>");
            vec![pulling(), normal("Pulled", pulled), normal("Created", created)]
        }
        Step::Create { .. } => vec![present(), normal("Created", created)],
        Step::Start => vec![normal("Started", started)],
        Step::FailStart => vec![failed(START_ERROR)],
        Step::RefuseStart => {
            // kubernetes/kubernetes#113216
            let whose = (minor >= 26).then(|| format!(" {name} in pod {}", subject.reference()));
            let whose = whose.unwrap_or_default();
            vec![warning("BackOff", format!("Back-off restarting failed container{whose}"))]
        }
        Step::FailPull => {
            let cause = warning("Failed", format!("Failed to pull image {image:?}: {PULL_ERROR}"));
            vec![pulling(), cause, failed("ErrImagePull")]
        }
        Step::RefusePull => {
            vec![normal("BackOff", pull_back_off(container)), failed("ImagePullBackOff")]
        }
        Step::FailConfig => vec![present(), failed(CONFIG_ERROR)],
        Step::FailProbe(kind) if container.probe(kind).is_some_and(|probe| probe.lacks_port) => {
            // kubernetes/kubernetes#125901
            let result = if minor >= 33 { " and resulted in unknown state" } else { "" };
            vec![warning("Unhealthy", format!("{kind:?} probe errored{result}: <the port's name>"))]
        }
        Step::FailProbe(kind) => {
            vec![warning("Unhealthy", format!("{kind:?} probe failed: <the probe's output>"))]
        }
        Step::Kill(KillReason::FailedProbe(kind)) if container.role == Role::Sidecar => {
            vec![normal("Killing", format!("Init container {name} failed {kind} probe"))]
        }
        Step::Kill(KillReason::FailedProbe(kind)) => {
            let restarts =
                container.policy(subject.scenario.restart_policy) != RestartPolicy::Never;
            let next = if restarts { ", will be restarted" } else { "" };
            vec![normal("Killing", format!("Container {name} failed {kind} probe{next}"))]
        }
        Step::Kill(KillReason::FailedPostStartHook) => vec![
            warning("FailedPostStartHook", "PostStartHook failed".to_owned()),
            normal("Killing", "FailedPostStartHook".to_owned()),
        ],
        Step::Kill(KillReason::RestartAllContainers) => {
            vec![normal("Killing", "killing".to_owned())]
        }
        Step::Kill(_) => vec![normal("Killing", format!("Stopping container {name}"))],
        Step::FailPreStop => vec![warning("FailedPreStopHook", "PreStopHook failed".to_owned())],
    }
}
