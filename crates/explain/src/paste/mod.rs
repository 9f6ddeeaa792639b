//! What people paste from kubectl: tables, `describe`, JSON, YAML, events and logs, however damaged.
//!
//! ```
//! let paste = crashloop_explain::paste::read("**shop  cart-0  0/1  Error  4 (56s ago)  24m**");
//! let pod = &paste.pods[0];
//! assert_eq!((pod.namespace.as_deref(), pod.name.as_deref()), (Some("shop"), Some("cart-0")));
//! assert_eq!(pod.rows[0].restarts, 4);
//! assert_eq!(pod.rows[0].age.map(|age| age.step.as_secs()), Some(60));
//! ```

mod blocks;
mod clean;
mod command;
mod crictl;
mod dating;
mod describe;
mod event;
mod fragment;
mod job;
mod join;
mod messages;
mod object;
mod pod;
mod printed;
mod roster;
mod row;
mod status;
mod table;
mod timestamp;

pub use event::{Event, EventKind, Moment};
pub use job::JobDetail;
pub use pod::{ContainerDetail, Owner, Pod, Run, State};
pub use printed::Printed;
pub use row::Row;
pub use status::{Activity, Status};
pub use timestamp::{Timestamp, TimestampError};

use std::collections::BTreeMap;

use crashloop_kernel::Version;

use clean::Line;
use command::Command;
use crashloop_kube::Warning;
use roster::Roster;

/// Reading stops after this many rows and events: twice the pods of the largest supported cluster.
pub const MOST_ROWS: usize = 300_000;

/// All that was found in a paste.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Paste {
    /// The pods, in the order in which they first appear.
    pub pods: Vec<Pod>,
    /// What looks like a pod, but cannot be read safely.
    pub unreadable: Vec<Unreadable>,
    /// What was read, but may mislead.
    pub warnings: Vec<Warning>,
    /// The Jobs that are described or dumped.
    pub jobs: Vec<JobDetail>,
    /// The kubelet's version on each node that is dumped.
    pub kubelets: BTreeMap<String, Version>,
    /// The line at which reading stopped, if there are more than [`MOST_ROWS`].
    pub stopped_at: Option<usize>,
}

/// A line that looks like a pod, but cannot be read safely.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unreadable {
    /// Its number, counted from 1.
    pub line: usize,
    /// Its words, cut short if they are many. They may hold control characters.
    pub text: String,
    /// What is wrong with it.
    pub reason: String,
}

/// Finds the pods in any text. What is not about a pod is passed over, so this cannot fail.
pub fn read(text: &str) -> Paste {
    let mut roster = Roster::default();
    let mut lines: Vec<Line<'_>> = text.lines().zip(1..).map(Line::new).collect();
    for block in blocks::find(&lines) {
        if object::read(&lines[block.clone()], &mut roster) {
            lines[block].iter_mut().for_each(Line::clear);
        }
    }

    lines.retain(|line| !line.text.trim().is_empty());
    lines.dedup_by(|next, line| table::rejoin(line, next));

    let mut tables = table::Reader::default();
    let mut descriptions = describe::Reader::default();
    let mut containers = crictl::Reader::default();
    let mut rows = 0;
    for (index, line) in lines.iter().enumerate() {
        if rows.max(roster.paste.pods.len()) > MOST_ROWS {
            roster.paste.stopped_at = Some(line.number);
            return roster.paste;
        }
        let (words, next) = (line.words(), lines.get(index + 1));
        if tables.read(line, &words, next, &mut roster) || containers.read(line.number, &words) {
            rows += 1;
            descriptions.interrupt();
        } else if let Some(message) = messages::parse(&words) {
            rows += 1;
            descriptions.take(line, message, &mut roster);
        } else if let Some(command) = Command::parse(&words).filter(|_| descriptions.may_end()) {
            roster.note_command(line.number, command.namespace, command.pod);
            descriptions.interrupt();
        } else {
            descriptions.read(line, next, &mut roster);
        }
    }
    descriptions.finish(&mut roster);
    containers.finish(&mut roster);
    roster.into_paste()
}
