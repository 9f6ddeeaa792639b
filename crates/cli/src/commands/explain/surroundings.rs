//! What else kubectl may read about the pods: events, nodes, Jobs and logs. Without one of them,
//! the answer goes on with a warning.

use std::collections::{HashMap, HashSet};

use crashloop_report::Source;
use crashloop_report::explain::{ExplainAnswer, Paste};
use serde_json::Value;

use super::kubectl::{Kubectl, MIRROR};
use crate::error::Result;

/// The logs of no more pods than this are read.
const MOST_LOGS: usize = 5;
/// Of one log, no more than this many bytes are read.
const LONGEST_LOG: u32 = 1 << 20;

/// The pods with their events, their nodes and their Jobs. `scope` has the flags for the namespace.
pub(super) fn paste(pods: Vec<Value>, kubectl: &Kubectl, scope: &[String]) -> Result<Paste> {
    let mut warnings = Vec::new();
    let mut fetch = |kind: &str, arguments: &[String], loss: &str| {
        kubectl.objects(kind, arguments).unwrap_or_else(|said| {
            warnings.push(format!("The {kind} could not be read, so {loss}. kubectl said: {said}"));
            Vec::new()
        })
    };

    let mut about_pods = "--field-selector=involvedObject.kind=Pod".to_owned();
    if let [only] = &pods[..] {
        about_pods += &format!(",involvedObject.name={}", text(&only["metadata"]["name"]));
    }
    let mut events =
        fetch("events", &[scope, &[about_pods]].concat(), "the cause is harder to tell");
    let listed: HashMap<_, _> =
        pods.iter().map(|pod| (place(&pod["metadata"]), &pod["metadata"])).collect();
    events.retain(|event| {
        let about = &event["involvedObject"];
        listed.get(&place(about)).is_some_and(|pod| is_same_pod(about, pod))
    });

    let nodes = fetch("nodes", &[], "any kubelet version is allowed for");
    let owners = listed.values().map(|pod| (text(&pod["namespace"]), &pod["ownerReferences"][0]));
    let owners = owners.filter(|(_, owner)| owner["kind"] == "Job");
    let owners: HashSet<_> =
        owners.map(|(namespace, job)| (namespace, text(&job["name"]))).collect();
    let mut jobs = match owners.is_empty() {
        true => Vec::new(),
        false => fetch("jobs", scope, "the default backoffLimit is assumed"),
    };
    jobs.retain(|job| owners.contains(&place(&job["metadata"])));

    // The reader would take these two for the remains of a web page.
    let line =
        |object: &Value| object.to_string().replace('&', "\\u0026").replace('<', "\\u003c") + "\n";
    let lines: String = [&pods, &events, &nodes, &jobs].into_iter().flatten().map(line).collect();
    let paste = Paste::read(&Source::new("kubectl's answer", lines)?)?;
    Ok(warnings.iter().fold(paste, |paste, warning| paste.with_warning(warning)))
}

/// Adds the last `lines` of the failed run's log, for the worst pods in a first answer.
pub(super) fn with_logs(
    mut paste: Paste,
    answer: &ExplainAnswer,
    kubectl: &Kubectl,
    lines: u32,
) -> Paste {
    let worst = answer.worst_first().into_iter();
    let mut failed = worst.filter_map(|pod| {
        Some((pod.namespace.as_deref(), pod.name.as_deref()?, pod.failed_run.as_deref()?))
    });
    for (namespace, name, run) in failed.by_ref().take(MOST_LOGS) {
        let mut arguments =
            Vec::from_iter(namespace.map(|namespace| format!("--namespace={namespace}")));
        arguments.extend([
            format!("--container={}", run.container),
            format!("--previous={}", run.is_previous),
            format!("--tail={lines}"),
            format!("--limit-bytes={LONGEST_LOG}"),
            "--".into(),
            name.into(),
        ]);
        paste = match kubectl.text(&["logs"], &arguments) {
            Ok(log) if log.trim().is_empty() => {
                paste.with_warning(&format!("The log of {name} is empty."))
            }
            Ok(log) => paste.with_log(namespace, name, &run.container, &log),
            Err(said) => paste.with_warning(&format!(
                "The log of {name} could not be read. kubectl said: {said}"
            )),
        };
    }
    match failed.next() {
        Some(_) => paste.with_warning(&format!(
            "Only the logs of the first {MOST_LOGS} pods were read. Name a pod to see its own."
        )),
        None => paste,
    }
}

/// A StatefulSet's pod has the name of the one that it replaced, but not its UID.
fn is_same_pod(reference: &Value, metadata: &Value) -> bool {
    let uid = &reference["uid"];
    uid.is_null() || *uid == metadata["uid"] || *uid == metadata["annotations"][MIRROR]
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The namespace and the name in an object's metadata, or in a reference to it.
fn place(object: &Value) -> (&str, &str) {
    (text(&object["namespace"]), text(&object["name"]))
}
