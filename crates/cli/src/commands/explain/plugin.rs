//! `kubectl crashloop [POD]`: asks kubectl for the pods, their events and their nodes.

use std::collections::HashSet;
use std::io::BufReader;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use crashloop_report::Source;
use crashloop_report::explain::Paste;
use serde_json::Value;

use super::kubectl::{self, Kubectl};
use super::question::{self, Asker, QuestionFlags};
use crate::error::{Error, Result};

const EXAMPLES: &str = "\
Examples:
  kubectl crashloop
  kubectl crashloop orders-7d9 -n shop
  kubectl crashloop -A
  kubectl crashloop -l app=cart --follow

It only reads: pods, their events, their nodes and their Jobs. crashloop's other commands work too,
as in `kubectl crashloop when 5 --run 5s`.";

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
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// Only pods with these labels, such as app=cart
    #[arg(short = 'l', long)]
    selector: Option<String>,
    /// Only pods with these fields, such as spec.nodeName=node-a
    #[arg(long, value_name = "SELECTOR")]
    field_selector: Option<String>,
    #[command(flatten)]
    question: QuestionFlags,
}

pub(crate) fn command() -> clap::Command {
    Flags::command().args(Kubectl::flags())
}

pub(crate) fn run(matches: &ArgMatches) -> Result<()> {
    let flags =
        Flags::from_arg_matches(matches).map_err(|error| Error::Usage(error.to_string()))?;
    let (kubectl, asker) = (Kubectl::new(matches), flags.question.load()?);
    if flags.question.follow {
        return flags.follow(&kubectl, asker);
    }
    let pods = kubectl.pods(&flags.selection())?;
    let fetched_at = question::clock();
    let paste = flags.with_surroundings(pods, &kubectl)?;
    // The cluster's clock may be ahead of this machine's.
    let now = flags.question.now.or(fetched_at.max(paste.newest_timestamp()));
    asker.answer(paste, now)
}

impl Flags {
    fn scope(&self) -> Vec<String> {
        match (&self.namespace, self.all_namespaces) {
            (_, true) => vec!["--all-namespaces".into()],
            (namespace, _) => namespace.iter().map(|name| format!("--namespace={name}")).collect(),
        }
    }

    fn selection(&self) -> Vec<String> {
        let mut arguments = self.scope();
        arguments.extend(self.selector.iter().map(|labels| format!("--selector={labels}")));
        arguments
            .extend(self.field_selector.iter().map(|fields| format!("--field-selector={fields}")));
        // After this, no name can be taken for a flag.
        arguments.extend((!self.pods.is_empty()).then(|| "--".to_owned()));
        arguments.extend(self.pods.iter().map(|pod| bare(pod).to_owned()));
        arguments
    }

    fn follow(&self, kubectl: &Kubectl, asker: Asker) -> Result<()> {
        let mut watch = kubectl.watch(&self.selection())?;
        let rows = watch.stdout.take().ok_or_else(kubectl::failed)?;
        let followed = asker.follow("kubectl", BufReader::new(rows), question::clock());
        // If kubectl is still running, nobody is reading the answers any more.
        let ended = watch.try_wait().ok().flatten();
        let was_stopped = ended.is_none() && followed.as_ref().is_ok_and(|&had_a_pod| had_a_pod);
        if was_stopped || followed.is_err() {
            let _ = watch.kill();
        }
        let succeeded = watch.wait().is_ok_and(|status| status.code().is_none_or(|code| code == 0));
        followed?;
        succeeded.then_some(()).ok_or_else(kubectl::failed)
    }

    /// The pods with whatever else kubectl may read about them.
    fn with_surroundings(&self, pods: Vec<Value>, kubectl: &Kubectl) -> Result<Paste> {
        if pods.is_empty() {
            let problem = "kubectl found no pods. Name a namespace with -n, or use -A for all";
            return Err(Error::Usage(problem.into()));
        }
        let mut warnings = Vec::new();
        let mut fetch = |kind: &str, arguments: &[String], loss: &str| {
            kubectl.optional(kind, arguments).unwrap_or_else(|said| {
                warnings
                    .push(format!("The {kind} could not be read, so {loss}. kubectl said: {said}"));
                Vec::new()
            })
        };

        let mut about_pods = "--field-selector=involvedObject.kind=Pod".to_owned();
        if let [only] = &pods[..] {
            about_pods += &format!(",involvedObject.name={}", text(&only["metadata"]["name"]));
        }
        let arguments = [self.scope(), vec![about_pods]].concat();
        let mut events = fetch("events", &arguments, "a kill by a probe is harder to tell");
        let listed: HashSet<_> = pods.iter().map(|pod| place(&pod["metadata"])).collect();
        events.retain(|event| listed.contains(&place(&event["involvedObject"])));

        let nodes = fetch("nodes", &[], "any kubelet version is allowed for");
        let owners = || {
            pods.iter()
                .map(|pod| (place(&pod["metadata"]).0, &pod["metadata"]["ownerReferences"][0]))
        };
        let owners: HashSet<_> = owners()
            .filter(|(_, owner)| owner["kind"] == "Job")
            .map(|(space, owner)| (space, text(&owner["name"])))
            .collect();
        let mut jobs = match owners.is_empty() {
            true => Vec::new(),
            false => fetch("jobs", &self.scope(), "the default backoffLimit is assumed"),
        };
        jobs.retain(|job| owners.contains(&place(&job["metadata"])));

        // The reader would take these two for the remains of a web page.
        let line = |object: &Value| {
            object.to_string().replace('&', "\\u0026").replace('<', "\\u003c") + "\n"
        };
        let lines: String =
            [&pods, &events, &nodes, &jobs].into_iter().flatten().map(line).collect();
        let paste = Paste::read(&Source::new("kubectl's answer", lines)?)?;
        Ok(warnings.iter().fold(paste, |paste, warning| paste.with_warning(warning)))
    }
}

/// `cart-0` for `pod/cart-0`, as `kubectl get -o name` prints it.
fn bare(pod: &str) -> &str {
    ["pod/", "pods/", "po/"].iter().find_map(|kind| pod.strip_prefix(kind)).unwrap_or(pod)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The namespace and the name in an object's metadata, or in a reference to it.
fn place(object: &Value) -> (&str, &str) {
    (text(&object["namespace"]), text(&object["name"]))
}
