//! The STATUS cell.

use std::borrow::Cow;
use std::fmt;

use crashloop_kernel::Exit;

use super::printed::is_number;

/// The statuses that are known by name. Any other word in their place is [`Activity::Other`].
const KNOWN: [(&str, Activity); 26] = [
    ("Running", Activity::Running),
    ("CrashLoopBackOff", Activity::BackingOff),
    ("Error", Activity::Exited),
    ("Completed", Activity::Exited),
    ("OOMKilled", Activity::Exited),
    ("NotReady", Activity::Exited),
    ("StartError", Activity::Exited),
    ("ContainerCannotRun", Activity::Exited),
    ("RunContainerError", Activity::FailedToStart),
    ("PostStartHookError", Activity::FailedToStart),
    ("Succeeded", Activity::Finished),
    ("Failed", Activity::Finished),
    ("Evicted", Activity::Finished),
    ("DeadlineExceeded", Activity::Finished),
    ("ContainerStatusUnknown", Activity::Finished),
    ("Pending", Activity::Other),
    ("ContainerCreating", Activity::Other),
    ("PodInitializing", Activity::Other),
    ("Terminating", Activity::Other),
    ("Unknown", Activity::Other),
    ("ErrImagePull", Activity::Other),
    ("ImagePullBackOff", Activity::Other),
    ("ErrImageNeverPull", Activity::Other),
    ("InvalidImageName", Activity::Other),
    ("CreateContainerError", Activity::Other),
    ("CreateContainerConfigError", Activity::Other),
];

/// What a STATUS says about the container that it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// It is running.
    Running,
    /// It has exited. "Ago" still counts from the exit before.
    Exited,
    /// A restart was refused.
    BackingOff,
    /// The runtime could not start it, and will try again.
    FailedToStart,
    /// The pod has ended.
    Finished,
    /// It is not in a state that a crash loop passes through.
    Other,
}

/// A pod's STATUS, such as `CrashLoopBackOff` or `Init:2/4`.
///
/// ```
/// use crashloop_explain::paste::{Activity, Status};
///
/// let status = Status::new("Init:2/4");
/// assert_eq!((status.activity(), status.is_init()), (Activity::Running, true));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status(Cow<'static, str>);

impl Status {
    /// A status from its text. A known one gets its usual capitals, and its end if `…` replaced
    /// that.
    pub fn new(text: &str) -> Self {
        let init = text.get(..5).filter(|start| start.eq_ignore_ascii_case("Init:"));
        let reason = &text[init.map_or(0, str::len)..];
        let stump = reason.strip_suffix('…').or(reason.strip_suffix("...")).filter(|s| s.len() > 3);
        let mut names = KNOWN.iter().map(|&(name, _)| name);
        let known = names.find(|name| {
            name.eq_ignore_ascii_case(reason) || stump.is_some_and(|stump| name.starts_with(stump))
        });
        Self(match (init, known) {
            (None, Some(known)) => known.into(),
            _ => format!("{}{}", init.map_or("", |_| "Init:"), known.unwrap_or(reason)).into(),
        })
    }

    /// Whether the table had no STATUS.
    pub(crate) fn is_missing(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it is about an init container.
    pub fn is_init(&self) -> bool {
        self.0.starts_with("Init:")
    }

    /// Whether it is one that kubectl is known to print.
    pub fn is_known(&self) -> bool {
        self.known_activity().is_some()
    }

    /// Whether it says that an image cannot be pulled.
    pub(crate) fn is_failed_pull(&self) -> bool {
        matches!(self.reason(), "ErrImagePull" | "ImagePullBackOff")
    }

    /// What the container is doing.
    pub fn activity(&self) -> Activity {
        self.known_activity().unwrap_or(Activity::Other)
    }

    /// How the last run ended, where the status alone tells.
    pub(crate) fn exit(&self) -> Option<Exit> {
        match self.reason() {
            "Completed" | "Succeeded" => Some(Exit::SUCCESS),
            "OOMKilled" => Some(Exit::OutOfMemory),
            "StartError" | "ContainerCannotRun" | "RunContainerError" => Some(Exit::StartError),
            reason => reason.strip_prefix("ExitCode:")?.parse().ok().map(Exit::Code),
        }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it is the beginning of a known status, and no more.
    pub(super) fn is_cut(&self) -> bool {
        !self.is_known() && KNOWN.iter().any(|(name, _)| name.starts_with(self.reason()))
    }

    /// The status without `Init:`.
    pub(crate) fn reason(&self) -> &str {
        self.0.strip_prefix("Init:").unwrap_or(&self.0)
    }

    fn known_activity(&self) -> Option<Activity> {
        let reason = self.reason();
        match (reason.split_once('/'), reason.split_once(':')) {
            (Some((done, all)), _) if self.is_init() && is_number(done) && is_number(all) => {
                Some(Activity::Running)
            }
            (_, Some(("ExitCode" | "Signal", code))) if is_number(code) => Some(Activity::Exited),
            _ => KNOWN.iter().find(|(name, _)| *name == reason).map(|&(_, activity)| activity),
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
