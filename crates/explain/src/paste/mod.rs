//! What people paste from kubectl: tables, `describe`, JSON, YAML, events and logs, however
//! damaged.
//!
//! ```
//! let paste = crashloop_explain::paste::read("**shop  cart-0  0/1  Error  4 (56s ago)  24m**");
//! let pod = &paste.pods[0];
//! assert_eq!(pod.name.as_deref(), Some("cart-0"));
//! assert_eq!(pod.rows[0].restarts, 4);
//! assert_eq!(pod.rows[0].age.map(|age| age.step.as_secs()), Some(60));
//! ```

mod blocks;
mod breaks;
mod clean;
mod command;
mod contents;
mod crictl;
mod dating;
mod describe;
mod event;
mod event_line;
mod fragment;
mod job;
mod join;
mod log;
pub(crate) mod name;
mod object;
mod placing;
mod pod;
mod printed;
mod reader;
mod roster;
mod row;
mod status;
mod table;
#[cfg(test)]
mod tests;
mod timestamp;

pub use contents::{Contents, Unreadable};
pub(crate) use event::{Event, EventKind, Message, Moment, Origin};
pub(crate) use job::{JobDetail, PodCounts};
pub use name::bare as bare_name;
pub use pod::Pod;
pub(crate) use pod::{ContainerDetail, Owner, Run, State};
pub use printed::Printed;
pub use reader::{MOST_ROWS, read};
pub use row::Row;
pub use status::{Activity, Status};
pub use timestamp::{Between, Timestamp, TimestampError};
