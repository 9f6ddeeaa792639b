//! What is explained: pasted text, or one row from its numbers.

use crate::paste::{self, Pod, Row, Timestamp, Unreadable};

use crashloop_analysis::Remarks;
use crashloop_analysis::Source;
use crashloop_analysis::output::{plain, words};
use crashloop_analysis::{Error, Result};

/// Beyond this many, the unreadable lines are only counted in the warnings.
const MOST_WARNINGS: usize = 50;

const SAMPLE: &str = "\
Give it what kubectl printed, such as

    NAME         READY   STATUS             RESTARTS      AGE
    orders-7d9   0/1     CrashLoopBackOff   9 (86s ago)   24m

or the output of `kubectl describe pod` or `kubectl get pod -o json`, or type the numbers:

    crashloop explain --restarts 9 --ago 86s --age 24m";

/// What kubectl printed, read and ready to be explained.
#[derive(Clone, Debug)]
pub struct Paste {
    pub(crate) found: paste::Contents,
    pub(crate) remarks: Remarks,
}

impl Paste {
    /// Finds the pods in any text.
    ///
    /// # Errors
    /// If there is no pod and no Job, or there are more rows than a cluster can have.
    pub fn read(source: &Source) -> Result<Self> {
        let found = paste::read(source.text());
        if let Some(line) = found.stopped_at {
            let most = words::number(paste::MOST_ROWS as u64);
            let problem = format!("there are more than {most} rows; pass only the part you need");
            return Err(Error::input(plain(&source.place(Some(line))), problem));
        }
        let describe = |Unreadable { line, text, reason, .. }: &Unreadable| {
            format!("{}: not read, because {reason}: {text}", source.place(Some(*line)))
        };
        let mut skipped: Vec<_> =
            found.unreadable.iter().take(MOST_WARNINGS).map(describe).collect();
        if let more @ 1.. = found.unreadable.len() - skipped.len() {
            skipped.push(format!("{more} more lines cannot be read; -o json lists them all"));
        }
        if found.pods.is_empty() && found.jobs.is_empty() {
            let skipped: String = skipped.iter().map(|line| format!("{}\n", plain(line))).collect();
            let problem = format!("no pod was found.\n{skipped}{SAMPLE}");
            return Err(Error::input(plain(source.name()), problem));
        }
        let mut remarks = Remarks::default();
        skipped.into_iter().for_each(|warning| remarks.warn(warning));
        remarks.warn_about(source.name(), found.warnings.iter().take(MOST_WARNINGS));
        Ok(Self { found, remarks })
    }

    /// Adds something that may make the answer wrong, such as a part that could not be fetched.
    #[must_use]
    pub fn with_warning(mut self, warning: &str) -> Self {
        self.remarks.warn(warning);
        self
    }

    /// The newest moment that it mentions. It was not taken before this.
    pub fn newest_timestamp(&self) -> Option<Timestamp> {
        self.found.pods.iter().filter_map(Pod::newest_timestamp).max()
    }

    /// One pod with no name, as when the numbers are typed from a screenshot.
    pub fn of_row(row: Row) -> Self {
        let mut pod = Pod::default();
        pod.rows.push(row);
        let mut found = paste::Contents::default();
        found.pods.push(pod);
        Self { found, remarks: Remarks::default() }
    }
}
