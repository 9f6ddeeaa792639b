//! What a message is about.

use serde::Serialize;

use super::signs;

/// The step of a pod's life that went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CauseKind {
    /// Its node evicted, refused or stopped it.
    Eviction,
    /// A Secret, a ConfigMap or the security context keeps a container from being created.
    Config,
    /// The image cannot be pulled.
    Pull,
    /// A volume cannot be attached or mounted.
    Mount,
    /// The pod's sandbox, which holds its network, cannot be created.
    Network,
    /// No node can take it.
    Scheduling,
    /// The runtime cannot start the container's process.
    Start,
    /// Its `postStart` hook fails.
    Hook,
    /// It ran out of memory.
    Memory,
    /// The pod's sandbox was lost, which ends all its containers.
    Sandbox,
    /// A liveness or startup probe fails.
    Probe,
    /// The app's own words, from its log or its termination message.
    Log,
    /// An exit code with a known meaning.
    Exit,
    /// A readiness probe fails, which restarts nothing.
    Readiness,
}

/// The phrases that show what a message is about. A message may wrap another, so the order counts.
const OPENINGS: [(CauseKind, &[&str]); 11] = [
    (
        CauseKind::Probe,
        &[
            "liveness probe failed",
            "liveness probe errored",
            "startup probe failed",
            "startup probe errored",
        ],
    ),
    (CauseKind::Readiness, &["readiness probe failed", "readiness probe errored"]),
    (CauseKind::Hook, &["poststarthook", "poststart hook", "poststart handler"]),
    (
        CauseKind::Mount,
        &[
            "mountvolume.*failed",
            "attachvolume.*failed",
            "mapvolume.*failed",
            "multi-attach error",
            "unable to attach or mount volumes",
            "unable to mount volumes",
        ],
    ),
    (
        CauseKind::Network,
        &["failed to create pod sandbox", "failed create pod sandbox", "network is not ready"],
    ),
    (CauseKind::Sandbox, &["pod sandbox changed", "no ready sandbox for pod", "sandboxchanged"]),
    (
        CauseKind::Pull,
        &[
            "failed to pull image",
            "failed to pull and unpack image",
            "back-off pulling image",
            "errimagepull: ",
            "is not present with pull policy",
            "failed to apply default image tag",
        ],
    ),
    (CauseKind::Scheduling, &["0/* nodes are available", "failedscheduling"]),
    (
        CauseKind::Eviction,
        &[
            "the node was low on resource",
            "the node had condition",
            "ephemeral local storage usage",
            "exceeded its local ephemeral storage",
            "usage of emptydir volume",
            "imminent node shutdown",
            "pod was rejected",
            "pod was active on the node longer",
            "nodenotready*node is not ready",
        ],
    ),
    (
        CauseKind::Config,
        &[
            "couldn't find key * in ",
            "secret \"*\" not found",
            "secrets \"*\" not found",
            "configmap \"*\" not found",
            "configmaps \"*\" not found",
            "container has runasnonroot",
            "failed to sync * cache: timed out",
            "failed to prepare subpath",
            "with createcontainerconfigerror",
        ],
    ),
    (
        CauseKind::Start,
        &[
            "oci runtime create failed",
            "oci runtime error",
            "runc create failed",
            "failed to create containerd",
            "failed to start container",
            "failed to generate container",
            "container create failed",
            "with runcontainererror",
            "with createcontainererror",
            "executable file not found",
            "warning failed *error: ",
        ],
    ),
];

impl CauseKind {
    /// What a message of Kubernetes is about, and where in it the phrase that shows this begins.
    pub(crate) fn of_message(text: &str) -> Option<(Self, usize)> {
        let text = text.to_ascii_lowercase();
        OPENINGS.iter().find_map(|&(kind, phrases)| Some((kind, signs::find(&text, phrases)?)))
    }

    /// What a STATUS or a container's reason says by itself.
    pub(crate) fn of_reason(reason: &str) -> Option<Self> {
        Some(match reason {
            "ErrImagePull" | "ImagePullBackOff" | "InvalidImageName" | "ErrImageNeverPull" => {
                Self::Pull
            }
            "CreateContainerConfigError" => Self::Config,
            "CreateContainerError" | "RunContainerError" | "StartError" | "ContainerCannotRun" => {
                Self::Start
            }
            "PostStartHookError" => Self::Hook,
            "Evicted" => Self::Eviction,
            _ => return None,
        })
    }

    /// Whether it keeps a container from being created at all.
    pub(crate) fn blocks_creation(self) -> bool {
        matches!(self, Self::Scheduling | Self::Mount | Self::Network | Self::Pull | Self::Config)
    }
}
