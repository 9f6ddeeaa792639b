//! Events and kubelet log lines. Their counts are not restart counts, so little is taken from them.

use crashloop_kernel::Span;

use super::Printed;
use super::roster::Roster;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum News {
    /// A restart was refused, with this delay if the message states it.
    BackOff(Option<Span>),
    ProbeKill,
    /// The pod was bound to its node this long ago.
    Scheduled(Printed),
    /// A container started for this many times in all, the last this long ago.
    Started(u32, Printed),
}

#[derive(Debug)]
pub(super) struct Event<'w> {
    pub news: News,
    pub namespace: Option<&'w str>,
    pub pod: Option<&'w str>,
    pub container: Option<&'w str>,
}

/// The event in a line, if it is one that matters.
pub(super) fn parse<'w>(words: &[&'w str]) -> Option<Event<'w>> {
    let after = |phrase: &[&str]| {
        let at = words.windows(phrase.len()).position(|window| window == phrase)?;
        Some(words.get(at + phrase.len()).copied().unwrap_or_default())
    };
    let has = |phrase: &[&str]| after(phrase).is_some();
    let age = || words.iter().take(3).find_map(|word| Printed::from_cell(word));

    let (news, container) = if has(&["restarting", "failed"]) {
        let named = words.iter().find_map(|word| word.strip_prefix("container="));
        (News::BackOff(delay(words)), named.or(after(&["failed", "container"])))
    } else if ["liveness", "startup"].iter().any(|&kind| has(&["failed", kind, "probe,"]))
        || has(&["failed", "liveness", "probe.."])
        || has(&["is", "unhealthy,", "it"])
    {
        (News::ProbeKill, after(&["Container"]))
    } else if has(&["Normal", "Scheduled"]) {
        (News::Scheduled(age()?), None)
    } else if has(&["Normal", "Started"]) {
        let count = words.iter().find_map(|word| word.strip_prefix("(x")?.parse().ok());
        let container = after(&["Started", "container"]).or(after(&["Started", "container:"]));
        (News::Started(count.unwrap_or(1), age()?), container)
    } else {
        return None;
    };

    // The kubelet writes NAME_NAMESPACE(UID).
    let full =
        words.iter().rev().find_map(|word| word.strip_prefix("pod=").filter(|w| w.contains('_')));
    let full =
        full.or(after(&["in", "pod"])).and_then(|full| full.split('(').next()?.split_once('_'));
    let object =
        words.iter().find_map(|word| word.strip_prefix("pod/").or(word.strip_prefix("Pod/")));
    Some(Event {
        news,
        namespace: full.map(|(_, namespace)| namespace),
        pod: full.map(|(pod, _)| pod).or(object),
        container: container.filter(|name| !matches!(*name, "" | "failed")),
    })
}

/// The delay in `back-off 5m0s restarting failed container`.
pub(super) fn delay(words: &[&str]) -> Option<Span> {
    let stated = words.windows(2).find(|pair| pair[1] == "restarting")?;
    stated[0].parse().ok().filter(|&delay| delay > Span::ZERO)
}

impl Event<'_> {
    /// Notes an event that stands outside any description.
    pub(super) fn record(&self, line: usize, roster: &mut Roster) {
        match (self.news, self.pod) {
            (News::BackOff(delay), Some(_)) => {
                let index = roster.find(self.namespace, self.pod, line);
                let pod = roster.pod(index);
                (pod.backed_off, pod.delay) = (true, delay.or(pod.delay));
            }
            (News::BackOff(_), None) => roster.note_nameless_back_off(line),
            (News::ProbeKill, Some(name)) => roster.note_probe_kill(name),
            _ => {}
        }
    }
}
