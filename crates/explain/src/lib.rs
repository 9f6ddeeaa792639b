//! What pasted kubectl output means: why a pod fails, and what happens next.
//!
//! ```
//! use crashloop_explain::{Explain, Kind, Paste};
//! use crashloop_analysis::{Question, Sampling, Source};
//!
//! let row = "orders-7d9   0/1   CrashLoopBackOff   9 (86s ago)   24m";
//! let paste = Paste::read(&Source::new("the paste", row)?)?;
//! let report = Explain::new().ask(&paste, &Sampling::default())?;
//!
//! let pod = &report.answer().pods[0];
//! assert_eq!((pod.readings[0].kind, pod.readings[0].wait_seconds), (Kind::Crash, 300.0));
//! assert!(pod.next_restart_seconds.is_some_and(|next| next.low <= 220.0 && 220.0 <= next.high));
//! assert!(pod.sentences[0].starts_with("orders-7d9 is looping"));
//! assert!(report.answer().timeline().is_some());
//! # Ok::<(), crashloop_analysis::Error>(())
//! ```
//!
//! # From the paste to the answer
//!
//! `question.rs` calls these steps in turn.
//!
//! | Room | Takes | Gives | Start at |
//! |---|---|---|---|
//! | [`paste`] | Any text | Pods and Jobs, with their rows, statuses and events | `reader.rs` |
//! | `evidence` | A pod | Its times as intervals, and what its events and its peers add | `statuses.rs` |
//! | [`infer`] | Evidence | The loops that would look like this, from the kernel | `explainer.rs` |
//! | `findings` | A pod and its loops | Which container is worst, who ended it, which messages count | `inquiry.rs` |
//! | `words` | A finding | The types of `answer.rs`, the page and the CSV | `pod.rs` |
//!
//! `meanings` stands apart: it is the one table of what Kubernetes' messages mostly mean. To teach
//! `explain` a new message, add an entry there. `follow.rs` asks the same of a live watch.

mod answer;
mod evidence;
mod findings;
mod follow;
pub mod infer;
mod input;
mod meanings;
mod note;
pub mod paste;
mod question;
mod words;

pub use answer::{
    Cause, ContainerAnswer, EndedBy, ExplainAnswer, FailedRun, JobAnswer, PodAnswer, ReadingAnswer,
    Shared, SharedCause,
};
pub use follow::{Follower, Update};
pub use infer::{Kind, Range, Verdict};
pub use input::Paste;
pub use meanings::CauseKind;
pub use note::ExplainNote;
pub use paste::{Between, Timestamp, Unreadable};
pub use question::Explain;
