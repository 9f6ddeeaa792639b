//! What the messages of Kubernetes, of container runtimes and of Linux mostly mean.
//!
//! A message is first sorted by its [`CauseKind`], and then looked up in [one table](table). An
//! app's own errors have no entry: they are quoted, and never guessed at.

mod excerpt;
mod kind;
mod log_line;
mod signs;
mod table;

pub(crate) use excerpt::excerpt;
pub use kind::CauseKind;
pub(crate) use log_line::Gravity;
pub(crate) use table::Meaning;
