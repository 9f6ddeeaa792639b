//! Workloads from manifests: what people write, render with Helm or dump with kubectl.

mod container;
mod contents;
mod custom;
mod depth;
mod doubt;
mod edit;
mod errors;
mod hook;
mod job;
mod kustomization;
mod layout;
mod model;
mod opaque;
mod pod;
mod probe;
mod read;
mod schedule;
mod script;
mod shell;
mod sigterm;
mod source;
mod strategy;
mod waiting;
mod warnings;
mod workload;

pub use contents::{Contents, Skipped};
pub use depth::Depth;
pub use doubt::{Behaviour, Doubt};
pub use edit::{Edit, Place, edit};
pub use kustomization::{Effect, Patch};
pub use model::Manifest;
pub use opaque::Opaque;
pub use read::{job_spec, read_all, restart_rules};
pub use schedule::{ScheduleError, schedule};
pub use source::{Annotation, ContainerSource, HookSource, ProbeSource};
pub use warnings::Setting;

use errors::{missing, required, within};
use layout::spec_of;

/// The built-in kinds of workload.
pub const KINDS: &[&str] = &[
    "Pod",
    "Deployment",
    "ReplicaSet",
    "ReplicationController",
    "StatefulSet",
    "DaemonSet",
    "Job",
    "CronJob",
];
