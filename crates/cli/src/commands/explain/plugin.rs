//! `kubectl crashloop [POD]`: asks kubectl for the pods, their events and their nodes.

use std::io::BufReader;
use std::thread;
use std::time::{Duration, Instant};

use clap::{ArgAction, ArgMatches, CommandFactory, FromArgMatches, Parser};
use crashloop_report::Source;
use crashloop_report::explain::paste::bare_name;
use crashloop_report::explain::{Paste, Timestamp};

use super::following::End;
use super::kubectl::{self, Kubectl};
use super::question::{self, Asker, QuestionFlags};
use super::surroundings;
use crate::error::{Error, Result};

/// A watch that has worked is begun again this often if it fails, after waits that double.
const MOST_RETRIES: u32 = 4;
/// A watch that fails only after this long has worked.
const STEADY: Duration = Duration::from_secs(60);

const EXAMPLES: &str = "\
Examples:
  kubectl crashloop
  kubectl crashloop orders-7d9 -n shop
  kubectl crashloop -A --logs
  kubectl crashloop -l app=cart --follow

It only reads: pods, their events, their nodes, their Jobs and, with --logs, their logs. crashloop's
other commands work too, as in `kubectl crashloop when 5 --run 5s`.";

/// Says which pods are looping, why, and when each restarts next.
#[derive(Parser)]
#[command(name = "kubectl-crashloop", bin_name = "kubectl crashloop", version)]
#[command(after_help = EXAMPLES, args_override_self = true, max_term_width = 100)]
struct Flags {
    /// The pods to explain [default: all in the namespace]
    #[arg(value_name = "POD", conflicts_with_all = ["all_namespaces", "selector"])]
    pods: Vec<String>,
    /// The namespace [default: that of kubectl's context]
    #[arg(short, long)]
    namespace: Option<String>,
    /// Look in every namespace
    #[arg(short = 'A', long, action = ArgAction::Set, value_name = "BOOL", hide_possible_values = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true", default_value = "false", hide_default_value = true)]
    all_namespaces: bool,
    /// Only pods with these labels, such as app=cart
    #[arg(short = 'l', long)]
    selector: Option<String>,
    /// Only pods with these fields, such as spec.nodeName=node-a
    #[arg(long, value_name = "SELECTOR")]
    field_selector: Option<String>,
    /// Also show the end of the failed run's log, for the 5 worst pods. Logs can hold secrets
    #[arg(long, value_name = "LINES", conflicts_with = "follow", value_parser = clap::value_parser!(u32).range(1..=1000))]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "10")]
    logs: Option<u32>,
    #[command(flatten)]
    question: QuestionFlags,
}

pub(crate) fn command() -> clap::Command {
    Flags::command()
        .mut_arg("follow", |follow| follow.short('w').alias("watch"))
        .args(Kubectl::flags())
}

pub(crate) fn run(matches: &ArgMatches) -> Result<()> {
    let flags =
        Flags::from_arg_matches(matches).map_err(|error| Error::Usage(error.to_string()))?;
    let kubectl = Kubectl::new(matches);
    let asker = flags.question.load()?.connected(kubectl.connection());
    if flags.question.follow {
        return flags.follow(&kubectl, asker);
    }
    let selection = flags.selection(&Vec::from_iter(flags.names()));
    let pods = kubectl.pods(&selection)?;
    if pods.is_empty() {
        let problem = "kubectl found no pods. Name a namespace with -n, or use -A for all";
        return Err(Error::Usage(problem.into()));
    }
    let mut paste = surroundings::paste(pods, &kubectl, &flags.scope())?;
    let now = match flags.question.now {
        Some(given) => Some(given),
        None => time_of(&mut paste, &kubectl, &selection)?,
    };
    if let Some(lines) = flags.logs {
        let first = asker.ask(&paste, now)?;
        paste = surroundings::with_logs(paste, first.answer(), &kubectl, lines);
    }
    asker.answer(paste, now)
}

/// This machine's time, unless the ages that the server prints by its own clock rule that out.
fn time_of(
    paste: &mut Paste,
    kubectl: &Kubectl,
    selection: &[String],
) -> Result<Option<Timestamp>> {
    Ok(match (kubectl.text(&["get", "pods"], selection), question::clock()) {
        (Ok(table), Some(own)) => {
            Some(paste.server_time(&Source::new("kubectl's table", table)?, own))
        }
        (_, own) => own,
    })
}

impl Flags {
    fn scope(&self) -> Vec<String> {
        match (&self.namespace, self.all_namespaces) {
            (_, true) => vec!["--all-namespaces".into()],
            (namespace, _) => namespace.iter().map(|name| format!("--namespace={name}")).collect(),
        }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.pods.iter().map(|pod| bare_name(pod))
    }

    fn selection(&self, names: &[&str]) -> Vec<String> {
        let mut arguments = self.scope();
        arguments.extend(self.selector.iter().map(|labels| format!("--selector={labels}")));
        arguments
            .extend(self.field_selector.iter().map(|fields| format!("--field-selector={fields}")));
        // After this, no name can be taken for a flag.
        arguments.extend((!names.is_empty()).then(|| "--".to_owned()));
        arguments.extend(names.iter().map(|&name| name.to_owned()));
        arguments
    }

    /// Watches again whenever the server ends the watch, as it does after some time.
    fn follow(&self, kubectl: &Kubectl, asker: Asker) -> Result<()> {
        let mut following = asker.follow(question::clock())?;
        // kubectl watches one pod by name, or all.
        let names: Vec<&str> = self.names().collect();
        let selection = self.selection(if names.len() == 1 { &names } else { &[] });
        let mut has_worked = false;
        let mut failures = 0;
        loop {
            let began = Instant::now();
            let mut watch = kubectl.watch(&selection)?;
            let rows = watch.stdout.take().ok_or_else(kubectl::failed)?;
            let followed = following.read("kubectl", BufReader::new(rows), &names);
            let Ok(End::OfWatch) = followed else {
                // It may have ended by itself just now.
                let _ = watch.kill().and_then(|()| watch.wait());
                return followed.map(drop);
            };
            // With no code, a signal has stopped it.
            let Some(code) = watch.wait().map_err(|_| kubectl::failed())?.code() else {
                return Ok(());
            };
            let worked = code == 0 || (following.has_seen_a_pod() && began.elapsed() > STEADY);
            has_worked |= worked;
            failures = if worked { 0 } else { failures + 1 };
            if !has_worked || failures > MOST_RETRIES {
                return Err(kubectl::failed());
            }
            thread::sleep(Duration::from_secs(1 << failures));
        }
    }
}
