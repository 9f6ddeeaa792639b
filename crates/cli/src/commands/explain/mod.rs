//! `crashloop explain`

mod input;

use std::time::{SystemTime, UNIX_EPOCH};

use crashloop_kube::paste::Timestamp;
use crashloop_report::Question;
use crashloop_report::explain::Explain;

use crate::error::{Error, Result};
use crate::flags::{ClusterFlags, SampleFlags};
use crate::output::{self, OutputFlags};
use input::InputFlags;

const EXAMPLES: &str = "\
Examples:
  kubectl get pods -A | crashloop explain
  kubectl describe pod orders-7d9 | crashloop explain --now now
  crashloop explain incident.txt --to 20
  crashloop explain --restarts 9 --ago 86s --age 24m";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("kubernetes", |arg| arg.help("The cluster's version [default: old and new kubelets are both allowed for]")))]
#[command(mut_arg("trials", |arg| arg.help("How many pods stand for each kind of loop, from 800 to 100000 [default: 4800]")))]
#[command(mut_arg("percentile", |arg| arg.hide(true)))]
pub(crate) struct Flags {
    /// Also say when RESTARTS will reach this
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    to: Option<u32>,
    /// When the paste was taken, such as 2024-03-04T10:08:00Z, or `now` for this machine's clock
    #[arg(long, value_name = "TIME", value_parser = parse_now)]
    now: Option<Timestamp>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    sample: SampleFlags,
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        if self.sample.percentile.is_some() {
            let problem = "explain gives ranges, not spreads; leave it out";
            return Err(Error::input("--percentile", problem));
        }
        let sampling = self.sample.start()?;
        let question = Explain::new()
            .with_cluster(self.cluster.load()?)
            .with_now(self.now)
            .with_target(self.to);
        output::print_report(question.ask(&self.input.read()?, &sampling)?, self.output.format)
    }
}

fn parse_now(text: &str) -> std::result::Result<Timestamp, String> {
    if !text.trim().eq_ignore_ascii_case("now") {
        return text.parse().map_err(|error| format!("{error}, or say `now`"));
    }
    let seconds = SystemTime::now().duration_since(UNIX_EPOCH).ok().map(|since| since.as_secs());
    let now = seconds.and_then(|seconds| Timestamp::from_unix(seconds.try_into().ok()?));
    now.ok_or_else(|| "this machine's clock is not set; give a date and time".into())
}
