//! What pasted kubectl output means, and what happens next.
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

mod answer;
mod evidence;
mod figures;
mod findings;
mod follow;
pub mod infer;
mod input;
mod note;
pub mod paste;
mod question;
mod words;

pub use crate::infer::{Kind, Verdict};
pub use crate::paste::Timestamp;
pub use answer::{
    Between, ContainerAnswer, EndedBy, ExplainAnswer, JobAnswer, PodAnswer, Range, ReadingAnswer,
    Shared, SharedCause, UnreadableLine,
};
pub use follow::{Follower, Update};
pub use input::Paste;
pub use note::ExplainNote;
pub use question::Explain;
