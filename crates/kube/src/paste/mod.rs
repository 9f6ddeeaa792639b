//! What people paste from kubectl: tables, `describe`, JSON, YAML and events, however damaged.
//!
//! ```
//! let paste = crashloop_kube::paste::read("**shop  cart-0  0/1  Error  4 (56s ago)  24m**");
//! let pod = &paste.pods[0];
//! assert_eq!((pod.namespace.as_deref(), pod.name.as_deref()), (Some("shop"), Some("cart-0")));
//! assert_eq!(pod.rows[0].restarts, 4);
//! assert_eq!(pod.rows[0].age.map(|age| age.step.as_secs()), Some(60));
//! ```

mod blocks;
mod clean;
mod describe;
mod events;
mod object;
mod pod;
mod printed;
mod roster;
mod row;
mod status;
mod table;
mod timestamp;

pub use pod::{ContainerDetail, Pod, Run, State};
pub use printed::Printed;
pub use row::Row;
pub use status::{Activity, Status};
pub use timestamp::{Timestamp, TimestampError};

use crate::Warning;
use clean::Line;
use roster::Roster;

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

    let (mut tables, mut descriptions) = (table::Reader::default(), describe::Reader::default());
    for (index, line) in lines.iter().enumerate() {
        let (words, next) = (line.words(), lines.get(index + 1));
        if tables.read(line, &words, next, &mut roster) {
            continue;
        }
        match events::parse(&words) {
            Some(event) if !descriptions.takes(&event) => event.record(line.number, &mut roster),
            Some(_) => {}
            None => descriptions.read(line, next, &mut roster),
        }
    }
    descriptions.finish(&mut roster);
    roster.into_paste()
}
