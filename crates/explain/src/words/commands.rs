//! What to run next.

use crashloop_analysis::output::plain;
use crashloop_kernel::Exit;

use crate::findings::clues::Clue;
use crate::findings::finding::Finding;
use crate::infer::{Kind, NodeFault, Verdict};
use crate::meanings::CauseKind;

/// kubectl, asking where the paste came from.
#[derive(Clone, Copy)]
pub(crate) struct Kubectl<'a> {
    pub namespace: Option<&'a str>,
    pub context: Option<&'a str>,
    pub connection: &'a [String],
}

impl Kubectl<'_> {
    /// `flags` are quoted already, and each has a space before it.
    pub(crate) fn command(self, verb: &str, name: Option<&str>, flags: &str) -> String {
        let namespace = self.namespace.map(|space| format!(" -n {}", quoted(space)));
        let mut flags = namespace.unwrap_or_default() + flags;
        flags.extend(self.context.map(|context| format!(" --context {}", quoted(context))));
        for flag in self.connection {
            let (name, value) = flag.split_once('=').unwrap_or((flag, "true"));
            flags += &format!(" {name}={}", quoted(value));
        }
        match name {
            None => format!("kubectl {verb}{flags}"),
            // Quotes do not keep kubectl from taking such a name for a flag.
            Some(name) if name.starts_with('-') => {
                format!("kubectl {verb}{flags} -- {}", quoted(name))
            }
            Some(name) => format!("kubectl {verb} {}{flags}", quoted(name)),
        }
    }

    /// A command for all the pods of a Job.
    pub(crate) fn of_job(self, verb: &str, job: &str, flags: &str) -> String {
        self.command(verb, None, &format!(" -l job-name={}{flags}", quoted(job)))
    }
}

/// The one or two commands that would tell the most.
pub(crate) fn next_steps(
    finding: &Finding<'_>,
    clue: Option<&Clue<'_>>,
    connection: &[String],
) -> Vec<String> {
    let pod = finding.pod;
    let subject = &finding.worst;
    let verdict = finding.explanation().verdict;
    if verdict == Verdict::Quiet && clue.is_none() && !subject.has_failed_run() {
        return Vec::new();
    }
    let kubectl = Kubectl {
        namespace: pod.namespace.as_deref(),
        context: pod.context.as_deref(),
        connection,
    };
    let name = Some(pod.name.as_deref().unwrap_or("POD"));
    let latest = &subject.evidence.latest;
    let container = match subject.container().or(clue.and_then(|clue| clue.container)) {
        Some(name) if pod.containers.len() != 1 || latest.containers > 1 => {
            format!(" -c {}", quoted(name))
        }
        // Those that have not run yet have no log, which would end the command.
        None if latest.init || latest.containers > 1 => " --all-containers --ignore-errors".into(),
        _ => String::new(),
    };
    let kind = clue.map(|clue| clue.kind);
    let is_current = subject.has_just_exited()
        || latest.restarts == Some(0)
        || (kind == Some(CauseKind::Readiness) && !subject.may_loop());
    let logs =
        kubectl.command("logs", name, &(container + if is_current { "" } else { " --previous" }));
    let describe = kubectl.command("describe pod", name, "");
    let is_described = subject.detail.is_some_and(|container| container.probes_known);
    let is_probed = subject.is_a(Kind::ProbeKill) || kind == Some(CauseKind::Probe);
    let is_the_node = subject.evidence.node_fault == Some(NodeFault::Recurring)
        || matches!(kind, Some(CauseKind::Sandbox | CauseKind::Network));
    if is_the_node {
        let journal = "journalctl --unit kubelet   # on the pod's node".to_owned();
        return if subject.is_from_crictl() { vec![journal] } else { vec![journal, describe] };
    } else if subject.is_from_crictl() {
        // kubectl may not work.
        let name = quoted(subject.events.container);
        return vec![format!("crictl logs $(crictl ps --all --latest --quiet --name {name})")];
    }
    match clue.and_then(|clue| about_object(clue, kubectl)) {
        Some(command) => vec![command],
        None if verdict == Verdict::NotRunning || kind == Some(CauseKind::Eviction) => {
            vec![describe]
        }
        None if subject.evidence.exit == Some(Exit::StartError)
            || kind == Some(CauseKind::Start) =>
        {
            vec![describe]
        }
        None if is_described && is_probed && !subject.evidence.probe_killed => vec![logs, describe],
        None if is_described || verdict == Verdict::Quiet => vec![logs],
        None if is_probed => vec![describe, logs],
        None => vec![logs, describe],
    }
}

/// A look at the object that a message finds wanting. `describe` shows a Secret's keys, but no
/// value.
fn about_object(clue: &Clue<'_>, kubectl: Kubectl<'_>) -> Option<String> {
    let words: Vec<&str> = clue.words.split(' ').collect();
    match words[..] {
        [.., "in", kind @ ("Secret" | "ConfigMap"), path] if clue.kind == CauseKind::Config => {
            let (namespace, name) = path.split_once('/')?;
            let there = Kubectl { namespace: Some(namespace), ..kubectl };
            Some(there.command(&format!("describe {}", kind.to_lowercase()), Some(name), ""))
        }
        _ => Some(kubectl.command(clue.meaning?.look?, None, "")),
    }
}

/// A word that a shell leaves as it is.
fn quoted(word: &str) -> String {
    // `plain` has spelt out any NUL, which is all that cannot be quoted.
    shlex::try_quote(&plain(word)).map(String::from).unwrap_or_default()
}
