//! Lines of events and of the kubelet's log. Their columns vary, so they are known by their words.

use crashloop_kernel::{JobFailure, ProbeKind, Span};

use super::printed::is_number;
use super::{Event, EventKind, Message, Moment, Origin, Printed};
use crate::meanings::CauseKind;

/// An event's times stand among this many words at the start of its line.
const LEADING_WORDS: usize = 6;

/// An event, and the pod or the Job that its line names.
#[derive(Debug)]
pub(super) struct EventLine<'w> {
    pub event: Event,
    pub namespace: Option<&'w str>,
    pub pod: Option<&'w str>,
    pub job: Option<&'w str>,
    /// Whether it is from a list about many pods, so that it says nothing about the lines near it.
    pub stands_alone: bool,
}

/// The event in a line, if it is one that matters. An app's log may use the same words, so there a
/// line must also have an event's type.
pub(super) fn parse<'w>(text: &str, words: &[&'w str], is_in_log: bool) -> Option<EventLine<'w>> {
    let words = Words(words);
    let is_typed = words.has(&["Warning"]) || words.has(&["Normal"]);
    let is_logged = words.is_logged();
    let origin = match () {
        () if is_typed => Origin::Event,
        () if is_logged => Origin::Kubelet,
        () => Origin::Loose,
    };
    // An app's log names its source files too, but not a pod as the kubelet does.
    let is_an_apps = !is_typed && (is_in_log || is_logged) && words.mentioned_pod().is_none();
    let message = if is_an_apps { None } else { message(text, origin) };
    let kind = match (words.kind(), message.as_ref().map(|message| message.kind)) {
        (Some(EventKind::JobFailed), Some(CauseKind::Eviction)) => EventKind::Other,
        (Some(kind), _) => kind,
        (None, Some(CauseKind::Sandbox)) => EventKind::SandboxChanged,
        (None, kind) => kind.map(|_| EventKind::Other)?,
    };
    let message = match kind {
        // The reason is all that a Job's event says.
        EventKind::JobFailed => {
            words.job_failure().map(|reason| Message::new(CauseKind::Exit, origin, reason.name()))
        }
        // These only say that something else has gone wrong.
        EventKind::PullFailed => message.filter(|message| message.kind == CauseKind::Pull),
        EventKind::BackOff(_) | EventKind::ProbeKill(_) => None,
        _ => message,
    };
    let (count, first, last) = words.times();
    let container = words.container().map(str::to_owned);
    let object = words.object();
    let mentioned = words.mentioned_pod();
    let made = words.after(&["Created", "pod:"]).and_then(|pod| Some(pod.rsplit_once('-')?.0));
    Some(EventLine {
        event: Event { kind, container, count, first, last, message },
        namespace: mentioned.and_then(|(namespace, _)| namespace).or(object.and_then(|o| o.0)),
        pod: object.or(mentioned).map(|(_, pod)| pod),
        job: words.job().or(made),
        stands_alone: object.is_some() || is_logged || words.job().is_some(),
    })
}

/// What a line says of why, without the columns before that.
fn message(text: &str, origin: Origin) -> Option<Message> {
    let text = text
        .split_whitespace()
        .filter(|word| !matches!(*word, "|" | "│"))
        .collect::<Vec<_>>()
        .join(" ");
    let text = text.replace("\\n", " ").replace('\\', "").replace("**", "");
    let (kind, opening) = CauseKind::of_message(&text).filter(|_| !text.contains("PreStop"))?;
    let words: Vec<&str> = text.split_whitespace().collect();
    let before = text[..opening].split_whitespace().count();
    // The phrase may be the event's reason, and then more columns follow it.
    let reason =
        words.iter().position(|word| matches!(*word, "Warning" | "Normal")).map(|at| at + 1);
    let columns = match reason {
        Some(reason) if before <= reason + 1 => {
            reason + 1 + words.iter().skip(reason + 1).take_while(|word| is_column(word)).count()
        }
        _ => before,
    };
    let last_column = |(at, word): (usize, &&str)| match *word {
        "Warning" | "Normal" | "kubelet," => Some(at + 1),
        _ => is_column(word).then_some(at),
    };
    let start = words.iter().enumerate().take(columns).filter_map(last_column).max();
    let rest = words.get(start.map_or(0, |at| at + 1)..).filter(|rest| !rest.is_empty());
    let text = rest.unwrap_or(&words).join(" ");
    let text = text.split(" pod=\"").next().unwrap_or_default();
    let text = text.split_once("err=").map_or(text, |(_, error)| error);
    let unquoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    Some(Message::new(kind, origin, unquoted.unwrap_or(text)))
}

/// Whether a word is an event's age, its source or its object, or ends the head of a log line.
fn is_column(word: &str) -> bool {
    matches!(
        word,
        "kubelet" | "kubelet," | "over" | "<unknown>" | "<invalid>" | "Message:" | "message:"
    ) || ["(x", "pod/", "Pod/", "spec."].iter().any(|start| word.starts_with(start))
        || ["-scheduler", "-controller"].iter().any(|end| word.ends_with(end))
        || (word.contains(".go:") && word.ends_with(']'))
        || Printed::from_cell(word.trim_end_matches(')')).is_some()
}

/// The delay in `back-off 5m0s restarting failed container`.
pub(super) fn delay(words: &[&str]) -> Option<Span> {
    let stated = words.windows(2).find(|pair| is_back_off(pair[0]) || pair[1] == "restarting")?;
    let time = if is_back_off(stated[0]) { stated[1] } else { stated[0] };
    time.parse().ok().filter(|&delay| delay > Span::ZERO && time.ends_with('s'))
}

/// The namespace and the name in `NAME_NAMESPACE(UID)`, as the kubelet writes a pod.
pub(super) fn full_name<'w>(words: &[&'w str]) -> Option<(&'w str, &'w str)> {
    words.iter().find_map(|word| {
        let (before, _uid) = word.split_once('(')?;
        let (pod, namespace) = before.rsplit(['=', '"']).next()?.split_once('_')?;
        (name(pod)? == pod && name(namespace)? == namespace).then_some((namespace, pod))
    })
}

fn is_back_off(word: &str) -> bool {
    word.ends_with("back-off") || word.ends_with("Back-off")
}

/// The name at the start of a word, without quotes. `None` if a pager has cut it.
pub(super) fn name(word: &str) -> Option<&str> {
    let word = word.trim_start_matches(['\\', '"', '\'']);
    let in_a_name = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-' | '.');
    let (name, rest) = word.split_at(word.find(|c| !in_a_name(c)).unwrap_or(word.len()));
    let is_whole = !rest.starts_with(|c: char| c.is_alphabetic() || matches!(c, '>' | '…'));
    Some(name.trim_end_matches('.')).filter(|name| is_whole && !name.is_empty())
}

#[derive(Clone, Copy)]
struct Words<'a, 'w>(&'a [&'w str]);

impl<'w> Words<'_, 'w> {
    /// The word after a phrase, which is empty at the end of the line.
    fn after(self, phrase: &[&str]) -> Option<&'w str> {
        let at = self.0.windows(phrase.len()).position(|window| window == phrase)?;
        Some(self.0.get(at + phrase.len()).copied().unwrap_or_default())
    }

    fn has(self, phrase: &[&str]) -> bool {
        self.after(phrase).is_some()
    }

    /// What follows `key` in a word such as `container=web`.
    fn value(self, key: &str) -> Option<&'w str> {
        self.0.iter().find_map(|word| word.strip_prefix(key))
    }

    fn kind(self) -> Option<EventKind> {
        let has = |phrase: &[&str]| self.has(phrase);
        let failed = |probe| self.after(&[probe, "probe"]).is_some_and(|w| w.starts_with("failed"));
        let is_pull_error = |word| matches!(word, "ErrImagePull" | "ImagePullBackOff");
        Some(if has(&["restarting", "failed"]) {
            EventKind::BackOff(delay(self.0))
        } else if let Some(probe) = self.killing_probe() {
            EventKind::ProbeKill(probe)
        } else if has(&["pulling", "image"]) && self.0.iter().any(|word| is_back_off(word))
            || has(&["Failed", "to", "pull", "image"])
            || self.after(&["Error:"]).is_some_and(is_pull_error)
        {
            EventKind::PullFailed
        } else if has(&["Warning", "BackOff"]) || has(&["with", "CrashLoopBackOff:"]) {
            EventKind::BackOff(delay(self.0))
        } else if failed("Liveness") {
            EventKind::ProbeFailed(ProbeKind::Liveness)
        } else if failed("Startup") {
            EventKind::ProbeFailed(ProbeKind::Startup)
        } else if has(&["SandboxChanged"]) || has(&["Pod", "sandbox", "changed,"]) {
            EventKind::SandboxChanged
        } else if has(&["FailedPostStartHook"]) {
            EventKind::PostStartFailed
        } else if has(&["Normal", "Scheduled"]) || has(&["Successfully", "assigned"]) {
            EventKind::Scheduled
        } else if has(&["Normal", "Started"])
            || has(&["Started", "container"])
            || has(&["Started", "container:"])
            || has(&["Container", "started"])
        {
            EventKind::Started
        } else if has(&["Normal", "Pulling"]) || has(&["Normal", "Pulled"]) {
            EventKind::Pulled
        } else if has(&["SuccessfulCreate"]) && (has(&["job-controller"]) || self.job().is_some()) {
            EventKind::PodCreated
        } else if self.job_failure().is_some() {
            EventKind::JobFailed
        } else {
            return None;
        })
    }

    fn job_failure(self) -> Option<JobFailure> {
        let is_named = |reason: JobFailure| {
            self.0.iter().any(|word| word.trim_end_matches(['"', ',', ':']) == reason.name())
        };
        if is_named(JobFailure::BackoffLimitExceeded)
            || self.has(&["reached", "the", "specified", "backoff"])
        {
            return Some(JobFailure::BackoffLimitExceeded);
        }
        let is_late = self.has(&["Warning", "DeadlineExceeded"])
            || self.has(&["Job", "was", "active", "longer"]);
        is_late.then_some(JobFailure::DeadlineExceeded)
    }

    fn killing_probe(self) -> Option<ProbeKind> {
        // The comma, or the reason, sets the event apart from prose.
        let killed_by = |probe| {
            let next = self.after(&["failed", probe]);
            next.is_some_and(|next| matches!(next, "probe," | "probe..") || self.has(&["Killing"]))
        };
        if killed_by("startup") {
            return Some(ProbeKind::Startup);
        }
        (killed_by("liveness") || self.has(&["is", "unhealthy,", "it"]))
            .then_some(ProbeKind::Liveness)
    }

    fn is_logged(self) -> bool {
        self.0.iter().any(|word| word.contains(".go:") || word.contains("StartContainer"))
    }

    fn container(self) -> Option<&'w str> {
        let in_braces = self.0.iter().find_map(|word| Some(word.split_once("ontainers{")?.1));
        let started = self.0.windows(3).find(|w| w[0].contains("StartContainer") && w[1] == "for");
        let places = [
            in_braces,
            started.map(|words| words[2]),
            self.value("container="),
            self.value("containerName="),
            self.after(&["restarting", "failed", "container"]),
            self.after(&["Started", "container"]),
            self.after(&["Started", "container:"]),
            self.after(&["Container"]).filter(|_| self.killing_probe().is_some()),
        ];
        let names = places.into_iter().flatten().filter_map(name);
        names.into_iter().find(|name| !matches!(*name, "failed" | "with"))
    }

    /// The pod in the OBJECT column of `kubectl get events`, and the namespace before it.
    fn object(self) -> Option<(Option<&'w str>, &'w str)> {
        // Old versions have the event's own name, which begins with the pod's, and then the kind.
        let old = self.0.windows(2).find(|pair| pair[1] == "Pod").filter(|_| self.is_old_list());
        let old = old.and_then(|pair| pair[0].split('.').next());
        let pod = self.value("pod/").or(self.value("Pod/")).or(old)?;
        let is_namespaced = self.0.get(1).is_some_and(|age| Printed::from_cell(age).is_some())
            && Printed::from_cell(self.0[0]).is_none();
        Some((name(self.0[0]).filter(|_| is_namespaced), pod))
    }

    /// The Job in the OBJECT column.
    fn job(self) -> Option<&'w str> {
        self.value("job/").or(self.value("Job/"))
    }

    fn is_old_list(self) -> bool {
        let position = |wanted: &[&str]| self.0.iter().position(|word| wanted.contains(word));
        position(&["Pod"]) < position(&["Normal", "Warning"])
    }

    /// The pod that the message itself names.
    fn mentioned_pod(self) -> Option<(Option<&'w str>, &'w str)> {
        if let Some((namespace, pod)) = full_name(self.0) {
            return Some((Some(namespace), pod));
        }
        let path = self.value("pod=\"").or(self.after(&["Successfully", "assigned"]))?;
        match path.split_once('/') {
            Some((namespace, pod)) => Some((name(namespace), name(pod)?)),
            None => Some((None, name(path)?)),
        }
    }

    /// The count, and when it first and last happened.
    fn times(self) -> (Option<u32>, Option<Moment>, Option<Moment>) {
        let end = self.0.iter().take(LEADING_WORDS).take_while(|word| !is_back_off(word)).count();
        // Versions that name the node after the kubelet may print one unit only.
        let is_old = self.has(&["kubelet,"]);
        let moment = |word: &str| match Printed::from_cell(word) {
            Some(age) => Some(Moment::Ago(if is_old { age.or_older(word) } else { age })),
            None => word.starts_with("20").then(|| word.parse().ok().map(Moment::At))?,
        };
        let mut leading = self.0[..end].iter().enumerate();
        let Some((at, last)) = leading.find_map(|(at, word)| Some((at, moment(word)?))) else {
            return (None, None, None);
        };
        match self.0[at + 1..] {
            [count, "over", first, ..] => {
                let count = count.strip_prefix("(x").and_then(|count| count.parse().ok());
                (count, moment(first.trim_end_matches(')')), Some(last))
            }
            [other, count, ..] if moment(other).is_some() => {
                let mut both = [moment(other), Some(last)];
                both.sort_by_key(|moment| {
                    moment.map(|m| (m.ago().map(|age| std::cmp::Reverse(age.value)), m.at()))
                });
                (count.parse().ok().filter(|_| is_number(count)), both[0], both[1])
            }
            // `describe` puts the age after the reason, and leaves out only a count of one.
            _ if self.0[..at].iter().any(|word| matches!(*word, "Normal" | "Warning")) => {
                (Some(1), Some(last), Some(last))
            }
            _ => (None, None, Some(last)),
        }
    }
}
