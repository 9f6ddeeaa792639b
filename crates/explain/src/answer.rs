//! The figures of an explanation. Their names are those of the JSON.

use crate::infer::{Interval, Kind, Verdict};
use crate::paste::{Status, Timestamp};
use serde::{Serialize, Serializer};

use crate::note::ExplainNote;

/// The figures for [`Explain`](crate::Explain).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ExplainAnswer {
    /// The groups of pods whose restarts have one cause.
    pub shared_causes: Vec<SharedCause>,
    /// Every pod, in the order of the paste.
    pub pods: Vec<PodAnswer>,
    /// The Jobs that the paste shows, or whose failed pods it lists.
    pub jobs: Vec<JobAnswer>,
    /// The lines that look like a pod, but cannot be read safely.
    pub unreadable: Vec<UnreadableLine>,
    /// The count that was asked about.
    #[serde(skip)]
    pub(crate) target: Option<u32>,
    /// The less likely readings in words, if only one pod is shown.
    #[serde(skip)]
    pub(crate) alternatives: Vec<String>,
}

/// From the least to the most that something can be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Range {
    /// The least.
    pub low: f64,
    /// The most.
    pub high: f64,
}

/// From the earliest to the latest that a moment can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Between {
    /// The earliest.
    #[serde(serialize_with = "displayed")]
    pub low: Timestamp,
    /// The latest.
    #[serde(serialize_with = "displayed")]
    pub high: Timestamp,
}

/// One pod. Its forecasts are those of its first reading, and count from the time of the paste.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PodAnswer {
    /// Its name, as pasted.
    pub name: Option<String>,
    /// Its namespace.
    pub namespace: Option<String>,
    /// The line on which it first appears.
    pub line: Option<usize>,
    /// READY, in its last row.
    pub ready: Option<String>,
    /// STATUS, as kubectl printed it or would.
    #[serde(serialize_with = "status")]
    pub status: Option<Status>,
    /// RESTARTS
    pub restarts: Option<u32>,
    /// The time in brackets in RESTARTS.
    pub ago_seconds: Option<u64>,
    /// AGE
    pub age_seconds: Option<u64>,
    /// Whether it is looping.
    #[serde(serialize_with = "verdict")]
    pub verdict: Verdict,
    /// Why no loop fits, if none does.
    pub reason: Option<String>,
    /// What ended its last run, where the paste shows that.
    pub ended_by: Option<EndedBy>,
    /// Whether timestamps or a watch gave a run's length.
    pub runs_measured: bool,
    /// The time to the next restart, or to the next pull if that must come first.
    pub next_restart_seconds: Option<Range>,
    /// The same on the wall clock.
    pub next_restart_at: Option<Between>,
    /// The time to the count that was asked about, if it is still ahead.
    pub to_seconds: Option<Range>,
    /// The same on the wall clock.
    pub to_at: Option<Between>,
    /// How much sooner the next start comes if the pod is deleted now.
    pub deleting_saves_seconds: Option<Range>,
    /// The time until its restarts use up its Job's `backoffLimit`.
    pub job_gives_up_seconds: Option<Range>,
    /// When the paste was taken.
    pub now: Option<Between>,
    /// The answer in words.
    #[serde(rename = "answer", serialize_with = "joined")]
    pub sentences: Vec<String>,
    /// What would settle a doubt, and what conflicts.
    pub notes: Vec<ExplainNote>,
    /// The kubectl commands that would tell the most.
    pub commands: Vec<String>,
    /// The accounts that fit, likeliest first.
    pub readings: Vec<ReadingAnswer>,
    /// Each container that may be looping, if the paste shows them one by one.
    pub containers: Vec<ContainerAnswer>,
}

/// One container of a pod.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ContainerAnswer {
    /// Its name.
    pub name: String,
    /// Its restart count.
    pub restarts: Option<u32>,
    /// How its last run ended.
    pub exit_code: Option<u8>,
    /// Whether it is looping.
    #[serde(serialize_with = "verdict")]
    pub verdict: Verdict,
    /// The accounts that fit, likeliest first.
    pub readings: Vec<ReadingAnswer>,
}

/// One account that fits the paste, and what follows if it is the true one.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ReadingAnswer {
    /// The cause.
    #[serde(serialize_with = "kind")]
    pub kind: Kind,
    /// Its share of the weight, from 0 to 1.
    pub weight: f64,
    /// How long each run lasts.
    pub run_seconds: Range,
    /// The delay that it is in, or that follows this run; 0 for none.
    pub wait_seconds: f64,
    /// The share of the matching pods that have that delay.
    pub wait_share: f64,
    /// The longest delay on the node.
    pub cap_seconds: Range,
    /// The time to the next restart or pull, if one is expected.
    pub next_restart_seconds: Option<Range>,
    /// The rate once the waits have stopped growing.
    pub restarts_per_hour: Range,
    /// The pod's age when a late loop began.
    pub began_seconds: Option<Range>,
    /// About how many of the restarts came before the back-off that is in force.
    pub earlier_restarts: u32,
    /// How many containers loop.
    pub containers: u32,
    /// Whether the runs are long enough to have reset the back-off.
    pub resets: bool,
    /// The flags that give this loop in the other commands.
    pub flags: String,
    /// The time between restarts, if it no longer grows.
    #[serde(skip)]
    pub(crate) steady_period: Option<Interval>,
}

/// What ended a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EndedBy {
    /// The app exited by itself.
    App,
    /// A liveness or startup probe had it killed.
    Probe,
    /// It ran out of memory.
    Memory,
    /// The node restarted, evicted the pod, or lost its sandbox.
    Node,
    /// The runtime could not start its process.
    Runtime,
    /// Its `postStart` hook failed.
    Hook,
    /// SIGKILL or SIGTERM, from a sender that the paste does not show.
    Signal,
}

/// Pods whose restarts have one cause.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SharedCause {
    /// What they share.
    pub cause: Shared,
    /// Their node, if the paste names it.
    pub node: Option<String>,
    /// Their names, each behind its namespace if that is known.
    pub pods: Vec<String>,
    /// The same in words.
    #[serde(rename = "answer", serialize_with = "joined")]
    pub sentences: Vec<String>,
}

/// What some pods have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Shared {
    /// Something on their node keeps ending them.
    Node,
    /// Their node restarted once.
    NodeRestart,
    /// They exited at the same moment.
    SameMoment,
    /// They are parts of the control plane, which need one another.
    ControlPlane,
    /// They are all the listed pods of one workload.
    Workload,
}

/// A Job that makes a new pod after each failure. Its times hold if every pod fails.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct JobAnswer {
    /// Its name.
    pub name: Option<String>,
    /// Its namespace.
    pub namespace: Option<String>,
    /// How many of its pods have failed.
    pub failed: u32,
    /// Its `backoffLimit`.
    pub backoff_limit: u32,
    /// Whether that is the default, because the paste does not show it.
    pub limit_assumed: bool,
    /// The delay before its next pod.
    pub wait_seconds: Option<Range>,
    /// The time to its next pod.
    pub next_pod_seconds: Option<Range>,
    /// The time until it gives up. Without `run_seconds`, the time that pods run comes on top.
    pub gives_up_seconds: Option<Range>,
    /// How long a pod runs.
    pub run_seconds: Option<Range>,
    /// The answer in words.
    #[serde(rename = "answer", serialize_with = "joined")]
    pub sentences: Vec<String>,
}

/// A line that looks like a pod, but cannot be read safely.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct UnreadableLine {
    /// Its number, counted from 1.
    pub line: usize,
    /// Its words, cut short if they are many.
    pub text: String,
    /// What is wrong with it.
    pub reason: String,
}

impl From<Interval> for Range {
    fn from(interval: Interval) -> Self {
        Self { low: interval.low.as_secs_f64(), high: interval.high.as_secs_f64() }
    }
}

fn verdict<S: Serializer>(verdict: &Verdict, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(verdict.name())
}

fn kind<S: Serializer>(kind: &Kind, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(kind.name())
}

fn status<S: Serializer>(status: &Option<Status>, serializer: S) -> Result<S::Ok, S::Error> {
    status.as_ref().map(Status::to_string).serialize(serializer)
}

fn displayed<S: Serializer>(time: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(time)
}

fn joined<S: Serializer>(sentences: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&sentences.join(" "))
}
