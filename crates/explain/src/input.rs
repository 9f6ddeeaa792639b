//! What is explained: pasted text, or one row from its numbers.

use crashloop_analysis::output::{plain, words};
use crashloop_analysis::{Error, Remarks, Result, Source};
use crashloop_kube::duration::human;

use crate::evidence::{clock, node_clocks};
use crate::meanings::{CauseKind, Gravity};
use crate::paste::{self, Event, Origin, Pod, Row, Timestamp, Unreadable};

/// Beyond this many, the unreadable lines are only counted in the warnings.
const MOST_WARNINGS: usize = 50;

/// A line of a log is shown up to this many characters.
const LONGEST_LOG_LINE: usize = 300;

const SAMPLE: &str = "\
Give it what kubectl printed, such as

    NAME         READY   STATUS             RESTARTS      AGE
    orders-7d9   0/1     CrashLoopBackOff   9 (86s ago)   24m

or the output of `kubectl describe pod` or `kubectl get pod -o json`";

/// What kubectl printed, read and ready to be explained.
#[derive(Clone, Debug)]
pub struct Paste {
    pub(crate) found: paste::Contents,
    pub(crate) remarks: Remarks,
    /// The ends of logs that were added, each with its pod's place.
    pub(crate) logs: Vec<(usize, Vec<String>)>,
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
            skipped.push(format!("{more} more lines cannot be read; the JSON has them all"));
        }
        if found.pods.is_empty() && found.jobs.is_empty() {
            let skipped: String = skipped.iter().map(|line| format!("{}\n", plain(line))).collect();
            let problem = format!("no pod was found.\n{skipped}{SAMPLE}");
            return Err(Error::input(plain(source.name()), problem));
        }
        let mut remarks = Remarks::default();
        skipped.into_iter().for_each(|warning| remarks.warn(warning));
        remarks.warn_about(source.name(), found.warnings.iter().take(MOST_WARNINGS));
        Ok(Self { found, remarks, logs: Vec::new() })
    }

    /// Adds something that may make the answer wrong, such as a part that could not be fetched.
    #[must_use]
    pub fn with_warning(mut self, warning: &str) -> Self {
        self.remarks.warn(warning);
        self
    }

    /// Adds the end of a container's log.
    #[must_use]
    pub fn with_log(
        mut self,
        namespace: Option<&str>,
        pod: &str,
        container: &str,
        log: &str,
    ) -> Self {
        let is_it =
            |one: &Pod| one.namespace.as_deref() == namespace && one.name.as_deref() == Some(pod);
        let Some(index) = self.found.pods.iter().position(is_it) else { return self };
        let graded = log.lines().map(|line| (Gravity::of(line), line));
        if let Some((_, line)) = graded
            .filter(|&(gravity, _)| gravity > Gravity::Plain)
            .max_by_key(|&(gravity, _)| gravity)
        {
            let event = Event::saying(CauseKind::Log, Origin::Log, line);
            self.found.pods[index]
                .events
                .push(Event { container: Some(container.to_owned()), ..event });
        }
        let cut = |line: &str| line.replace('\t', "    ").chars().take(LONGEST_LOG_LINE).collect();
        self.logs.push((index, log.lines().map(cut).collect()));
        self
    }

    /// The time by the API server's clock when it printed `table`, a `kubectl get pods` of the same
    /// pods. That is `own`, this machine's time, unless the table rules that out; a warning then
    /// says so.
    pub fn server_time(&mut self, table: &Source, own: Timestamp) -> Timestamp {
        let Some(server) = clock::of_table(&self.found.pods, &paste::read(table.text()).pods)
        else {
            return own;
        };
        let nearest = own.clamp(server.low, server.high);
        let (gap, how) = match own.since(nearest) {
            Some(gap) => (gap, "ahead of"),
            None => (nearest.since(own).unwrap_or_default(), "behind"),
        };
        if gap <= node_clocks::CLOSE {
            return own;
        }
        self.remarks.warn(format!(
            "This machine's clock is about {} {how} the API server's. The times here follow \
             the server's.",
            human(gap)
        ));
        nearest
    }

    /// The newest moment that it mentions. It was not taken before this.
    pub(crate) fn newest_timestamp(&self) -> Option<Timestamp> {
        self.found.pods.iter().filter_map(Pod::newest_timestamp).max()
    }

    /// One pod with no name, as when the numbers are typed from a screenshot.
    pub fn of_row(row: Row) -> Self {
        let mut pod = Pod::default();
        pod.rows.push(row);
        let mut found = paste::Contents::default();
        found.pods.push(pod);
        Self { found, remarks: Remarks::default(), logs: Vec::new() }
    }
}
