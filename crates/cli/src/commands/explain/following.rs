//! Answering a watch, a line at a time.

use std::io::{self, BufRead, Read, Write};
use std::time::Instant;

use crashloop_kernel::Span;
use crashloop_report::explain::{Follower, Timestamp};
use crashloop_report::{Format, Source};

use crate::error::{Result, cannot};
use crate::output;

/// No row of a watch is longer than this many bytes.
const LONGEST_LINE: u64 = 1 << 20;

/// What is known of the pods, which outlives any one watch.
pub(super) struct Following {
    follower: Follower,
    format: Format,
    start: Option<Timestamp>,
    began: Instant,
}

/// Why a watch is no longer read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    OfWatch,
    /// Nobody reads the answers any more.
    OfReader,
}

impl Following {
    pub(super) fn new(follower: Follower, format: Format, start: Option<Timestamp>) -> Self {
        Self { follower, format, start, began: Instant::now() }
    }

    pub(super) fn has_seen_a_pod(&self) -> bool {
        self.follower.has_seen_a_pod()
    }

    /// Answers each line as it comes: for the pods in `only`, or for all if that is empty.
    pub(super) fn read(
        &mut self,
        name: &str,
        mut watch: impl BufRead,
        only: &[&str],
    ) -> Result<End> {
        let mut line = Vec::new();
        loop {
            line.clear();
            let read = watch.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
            if read.map_err(|cause| cannot("read", name, &cause))? == 0 {
                return Ok(End::OfWatch);
            }
            let now = self
                .start
                .and_then(|start| start.after(Span::from_secs(self.began.elapsed().as_secs())));
            let had_a_pod = self.has_seen_a_pod();
            for update in self.follower.read(Source::new(name, &line)?.text().trim_end(), now)? {
                if !only.is_empty()
                    && !update.pod().name.as_deref().is_some_and(|pod| only.contains(&pod))
                {
                    continue;
                }
                match writeln!(io::stdout(), "{}", update.render(self.format)?) {
                    Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
                        return Ok(End::OfReader);
                    }
                    written => {
                        written.map_err(|cause| cannot("write", "standard output", &cause))?
                    }
                }
            }
            if self.has_seen_a_pod() && !had_a_pod {
                output::remark("note", "Following the watch. A healthy pod gets no line.");
            }
        }
    }
}
