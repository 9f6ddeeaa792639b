//! `crashloop explain`, and `kubectl crashloop`, which fetches what it explains.

mod following;
mod input;
mod kubectl;
pub(crate) mod plugin;
mod question;
mod stream;
mod surroundings;

use crate::error::{Error, Result};
use input::InputFlags;
use question::QuestionFlags;

const EXAMPLES: &str = "\
Examples:
  kubectl get pods -A | crashloop explain
  kubectl describe pod orders-7d9 | crashloop explain --now now
  kubectl get pods -w | crashloop explain --follow
  crashloop explain incident.txt --to 20
  crashloop explain --restarts 9 --ago 86s --age 24m

With no paste at all: kubectl crashloop [POD]";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("follow", |arg| arg.conflicts_with("restarts")))]
pub(crate) struct Flags {
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten, next_help_heading = None)]
    question: QuestionFlags,
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        let asker = self.question.load()?;
        let now = self.question.now;
        if !self.question.follow {
            return asker.answer(self.input.read()?, now);
        }
        let (name, watch) = self.input.open()?;
        let mut following = asker.follow(now)?;
        following.read(&name, watch, &[])?;
        let problem = "no pod was found; --follow reads `kubectl get pods -w`";
        following.has_seen_a_pod().then_some(()).ok_or_else(|| Error::input(name, problem))
    }
}
