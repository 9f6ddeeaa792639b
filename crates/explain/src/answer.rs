//! The figures of an explanation. Their names are those of the JSON.

use std::cmp::Reverse;

use serde::{Serialize, Serializer};

use crate::infer::{Interval, Kind, Range, Verdict};
use crate::meanings::CauseKind;
use crate::note::ExplainNote;
use crate::paste::{Between, Status, Unreadable};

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
    pub unreadable: Vec<Unreadable>,
    /// The count that was asked about.
    #[serde(skip)]
    pub(crate) target: Option<u32>,
}

impl ExplainAnswer {
    /// The pods that are in trouble, worst first, or the only one that there is.
    pub fn worst_first(&self) -> Vec<&PodAnswer> {
        let is_shown = |pod: &&PodAnswer| {
            self.pods.len() == 1 || pod.verdict != Verdict::Quiet || pod.has_quote()
        };
        let mut shown: Vec<&PodAnswer> = self.pods.iter().filter(is_shown).collect();
        let is_slow = |pod: &PodAnswer| pod.readings.first().is_some_and(|first| first.is_slow);
        shown.sort_by_key(|pod| {
            (pod.verdict.urgency(), !pod.has_quote(), is_slow(pod), Reverse(pod.restarts))
        });
        shown
    }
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
    /// What the paste says of why, the most telling first.
    pub causes: Box<[Cause]>,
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
    pub sentences: Box<[String]>,
    /// What would settle a doubt, and what conflicts.
    pub notes: Box<[ExplainNote]>,
    /// The kubectl commands that would tell the most.
    pub commands: Box<[String]>,
    /// The accounts that fit, likeliest first.
    pub readings: Box<[ReadingAnswer]>,
    /// Each container that may be looping, if the paste shows them one by one.
    pub containers: Box<[ContainerAnswer]>,
    /// The run whose log would tell the most, if the paste names its container.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_run: Option<Box<FailedRun>>,
}

impl PodAnswer {
    /// The first reading, if it forecasts another restart or pull.
    pub(crate) fn outlook(&self) -> Option<&ReadingAnswer> {
        self.readings.first().filter(|first| first.next_restart_seconds.is_some())
    }

    /// The same, if the text gives that forecast too.
    pub(crate) fn shown_outlook(&self) -> Option<&ReadingAnswer> {
        self.outlook().filter(|first| first.shows_restart)
    }

    /// Whether a message in the paste says why it fails.
    pub(crate) fn has_quote(&self) -> bool {
        self.causes.iter().any(|cause| cause.is_quote)
    }
}

/// Something that the paste says of why a pod fails.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Cause {
    /// What it is about.
    pub kind: CauseKind,
    /// The container, if the paste names it.
    pub container: Option<String>,
    /// The paste's own words, cut to the part that matters. They may hold control characters.
    pub message: String,
    /// What they mostly mean, and where to look. An app's own error has none.
    pub hint: Option<String>,
    /// The same in a few words.
    #[serde(skip)]
    pub(crate) label: Option<&'static str>,
    /// Whether the words are a message, and not only a reason or an exit code.
    #[serde(skip)]
    pub(crate) is_quote: bool,
}

/// A container's newest run that failed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FailedRun {
    /// The container.
    pub container: String,
    /// Whether `kubectl logs` needs `--previous` to show it.
    pub is_previous: bool,
    /// The end of its log, if that was [added](crate::Paste::with_log).
    pub log: Vec<String>,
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
    /// How long each run lasts, unless the paste has no times.
    pub run_seconds: Option<Range>,
    /// The delay that it is in, or that follows this run; 0 for none.
    pub wait_seconds: f64,
    /// The share of the matching pods that have that delay.
    pub wait_share: f64,
    /// The longest delay on the node.
    pub cap_seconds: Range,
    /// The time to the next restart or pull, if one is expected.
    pub next_restart_seconds: Option<Range>,
    /// The rate once the waits have stopped growing, unless the paste has no times.
    pub restarts_per_hour: Option<Range>,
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
    /// Whether the paste settles the run, the wait and the restart well enough to print them.
    #[serde(skip)]
    pub(crate) shows_run: bool,
    #[serde(skip)]
    pub(crate) shows_wait: bool,
    #[serde(skip)]
    pub(crate) shows_restart: bool,
    /// Whether its runs last for hours or days.
    #[serde(skip)]
    pub(crate) is_slow: bool,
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
    /// The kubectl commands that would tell the most.
    pub commands: Vec<String>,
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

fn joined<S: Serializer>(sentences: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&sentences.join(" "))
}
