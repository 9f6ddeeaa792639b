//! A deterministic discrete-event model of how Kubernetes restarts containers.
//!
//! Describe a pod in a [`Setup`], validate it into a [`Scenario`], and [simulate](Scenario::simulate)
//! it. The kernel does no I/O and keeps no log: it hands each [`Event`] to a closure.
//!
//! ```
//! use std::ops::ControlFlow;
//! use crashloop_kernel::{Container, Detail, EventKind, Instant, Setup, Timing};
//!
//! let app = Container::new("app").with_run("5s".parse()?);
//! let scenario = Setup::new(vec![app]).validate()?;
//!
//! let mut restarts = Vec::new();
//! let until = Instant::at("3m".parse()?);
//! scenario.simulate(Timing::Nominal, until, Detail::Runs, |event| {
//!     if let EventKind::Restarts(_) = event.kind {
//!         restarts.push(event.at.to_string());
//!     }
//!     ControlFlow::Continue(())
//! });
//! assert_eq!(restarts, ["5s", "20s", "45s", "1m30s", "2m55s"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backoff;
mod bounds;
mod context;
mod controller;
mod cycle;
mod distribution;
mod event;
mod fast_path;
mod gates;
mod kubelet;
mod pod;
mod pods;
mod process;
mod rollout;
mod run;
mod sampler;
mod scenario;
mod setup;
mod simulate;
mod status;
mod time;
mod tracker;
mod version;
mod workload_status;
mod world;

pub use bounds::NeverReason;
pub use controller::Start;
pub use cycle::Cycle;
pub use distribution::{Distribution, DistributionError};
pub use event::{Detail, End, Event, EventKind, PodId, Revision, TrialSummary};
pub use gates::{Gate, GateError, Gates};
pub use kubelet::{Curve, KubeletConfig, KubeletError};
pub use rollout::{Tool, Verdict, WaitEnd};
pub use run::{KillReason, Termination};
pub use sampler::Timing;
pub use scenario::Scenario;
pub use setup::{
    BackOffModel, Container, CreateFailure, Deployment, Exit, Job, Probe, ProbeKind, RestartPolicy,
    RestartRule, Role, ScenarioError, Setup, Workload,
};
pub use setup::{ConcurrencyPolicy, CronJob, DaemonSet, ReplicaSet, Schedule, StatefulSet};
pub use setup::{PodCount, PodCountError, RollingUpdate, Strategy, UpdateLimits};
pub use setup::{PodFailure, PodFailureAction, PodFailureRule, PodReplacementPolicy, SuccessRule};
pub use status::{
    Condition, ContainerState, ContainerStatus, Phase, PodStatus, PrintedState, Row, Summary,
    WaitReason,
};
pub use time::{Instant, Span, SpanError};
pub use tracker::{Tracker, Trial};
pub use version::{Version, VersionError};
pub use workload_status::{CronJobStatus, JobFailure, Progressing, WorkloadStatus};
