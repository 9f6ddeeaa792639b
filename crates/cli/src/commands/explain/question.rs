//! The flags that say what is asked, whether the pods come from a paste or from kubectl.

use std::time::{SystemTime, UNIX_EPOCH};

use crashloop_report::explain::{Explain, ExplainAnswer, Paste, Timestamp};
use crashloop_report::{Question, Report, Sampling};

use super::following::Following;
use crate::error::{Error, Result};
use crate::flags::{ClusterFlags, SampleFlags};
use crate::output::{self, OutputFlags};

#[derive(clap::Args)]
#[command(mut_arg("kubernetes", |arg| arg.help("The cluster's version [default: each node's own if it is known, or else any]")))]
#[command(mut_arg("trials", |arg| arg.help("How many pods stand for each kind of loop, from 800 to 100000 [default: 4800]")))]
#[command(mut_arg("percentile", |arg| arg.hide(true)))]
pub(super) struct QuestionFlags {
    /// Also say when RESTARTS will reach this
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    to: Option<u32>,
    /// When the paste was taken, such as 2024-03-04T10:08:00Z, or `now` for this machine's clock
    #[arg(long, value_name = "TIME", value_parser = parse_now)]
    pub now: Option<Timestamp>,
    /// Follow a live `kubectl get pods -w`, and print a line whenever a pod's forecast changes
    #[arg(long)]
    pub follow: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    sample: SampleFlags,
}

/// A question whose flags are good, so that input is worth waiting for.
pub(super) struct Asker {
    question: Explain,
    sampling: Sampling,
    output: OutputFlags,
}

impl QuestionFlags {
    pub(super) fn load(&self) -> Result<Asker> {
        if self.sample.percentile.is_some() {
            let problem = "explain gives ranges, not spreads; leave it out";
            return Err(Error::flag("percentile", problem));
        }
        let sampling = self.sample.start()?;
        let question = Explain::new().with_cluster(self.cluster.load()?).with_target(self.to);
        Ok(Asker { question, sampling, output: self.output })
    }
}

impl Asker {
    /// For pods that kubectl gets with these flags.
    pub(super) fn connected(self, flags: Vec<String>) -> Self {
        Self { question: self.question.with_connection(flags), ..self }
    }

    pub(super) fn ask(
        &self,
        paste: &Paste,
        now: Option<Timestamp>,
    ) -> Result<Report<ExplainAnswer>> {
        self.question.clone().with_now(now).ask(paste, &self.sampling)
    }

    pub(super) fn answer(self, paste: Paste, now: Option<Timestamp>) -> Result<()> {
        let report = self.ask(&paste, now)?;
        // A long table needs its memory.
        drop(paste);
        output::print_report(report, self.output.format)
    }

    /// For a watch that begins at `start`.
    pub(super) fn follow(self, start: Option<Timestamp>) -> Result<Following> {
        Ok(Following::new(self.question.follow(&self.sampling)?, self.output.format, start))
    }
}

/// The time by this machine's clock.
pub(super) fn clock() -> Option<Timestamp> {
    let seconds = SystemTime::now().duration_since(UNIX_EPOCH).ok()?.as_secs();
    Timestamp::from_unix(seconds.try_into().ok()?)
}

fn parse_now(text: &str) -> std::result::Result<Timestamp, String> {
    if text.trim().eq_ignore_ascii_case("now") {
        clock().ok_or_else(|| "this machine's clock is not set; give a date and time".into())
    } else {
        text.parse().map_err(|error| format!("{error}, or say `now`"))
    }
}
