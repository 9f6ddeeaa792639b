//! Once all is read, finds the pod for each piece that names none.

use crashloop_kernel::Exit;

use super::roster::{Asked, Roster};
use super::{Contents, Event, EventKind, Message, Pod, Run, State, dating, join, name};

/// With more nameless pieces than this, no pod is sought for them.
const MOST_PIECES: usize = 100;

impl Roster {
    /// Joins the pieces. `memory_limit` is the only one in the paste, wherever it stood.
    pub(super) fn into_contents(mut self, memory_limit: Option<String>) -> Contents {
        self.paste.pods.iter_mut().for_each(Pod::mark_sidecars);
        let pods = self.paste.pods.iter().enumerate();
        let is_piece = |pod: &Pod| pod.name.is_none() && pod.rows.is_empty();
        let pieces: Vec<usize> = pods.filter(|(_, pod)| is_piece(pod)).map(|(at, _)| at).collect();
        if pieces.len() <= MOST_PIECES {
            pieces.into_iter().for_each(|index| self.place(index));
        }
        let logs = std::mem::take(&mut self.logs);
        logs.into_iter().take(MOST_PIECES).for_each(|log| self.place_log(log));

        let mut pods = std::mem::take(&mut self.paste.pods);
        pods.retain(is_worth_an_answer);
        for pod in &mut pods {
            apply_events(pod);
            pod.context = self.asked_above(pod.line).and_then(|asked| asked.context.clone());
        }
        let containers = pods.iter_mut().flat_map(|pod| &mut pod.containers);
        let mut starved = containers
            .filter(|one| one.newest_exit().and_then(Run::exit) == Some(Exit::OutOfMemory));
        if let (Some(only), None) = (starved.next(), starved.next())
            && !only.probes_known
        {
            only.memory_limit = only.memory_limit.take().or(memory_limit);
        }
        pods.sort_by_key(|pod| pod.line);
        self.paste.unreadable.sort_by_key(|unreadable| unreadable.line);
        Contents { pods, ..self.paste }
    }

    /// Joins a piece with no name to its pod: that of the command above it, or the one that fits.
    fn place(&mut self, index: usize) {
        let line = self.pod(index).line;
        let Asked { namespace, pod: name, .. } =
            self.asked_above(line).cloned().unwrap_or_default();
        // In "kubectl describe pod shows this", the word is no name.
        let name = name.filter(|name| name.contains('-') || self.known(None, name).is_some());
        if name.is_some() {
            let piece = std::mem::take(self.pod(index));
            return self.add(Pod { name, namespace, ..piece });
        }
        if self.by_container.len() > 1 && self.by_container.values().any(|&logged| logged == index)
        {
            return;
        }
        let pods = &self.paste.pods;
        match join::owners(&pods[index], pods)[..] {
            [] => {}
            [owner] => {
                let piece = std::mem::take(self.pod(index));
                join::absorb(self.pod(owner), piece);
            }
            _ if is_shown(&pods[index]) => {}
            _ => {
                let piece = std::mem::take(self.pod(index));
                self.leave_out(&piece);
            }
        }
    }

    /// Joins a line of a log to the pod in its command, or else to the one that fits.
    fn place_log(&mut self, mut log: Pod) {
        let pods = &self.paste.pods;
        let named = log.name.as_ref().and_then(|name| self.known(log.namespace.as_deref(), name));
        let mut answered = (0..pods.len()).filter(|&index| is_worth_an_answer(&pods[index]));
        let only = answered.next().filter(|_| answered.next().is_none());
        // A replica that has since been replaced stands for the others.
        let is_elsewhere = |&index: &usize| {
            let names = log.name.as_deref().zip(pods[index].name.as_deref());
            names.is_some_and(|(logged, listed)| name::of(logged) != name::of(listed))
        };
        let fitting = || only.map_or_else(|| join::owners(&log, pods), |only| vec![only]);
        let mut owners = named.map_or_else(fitting, |named| vec![named]);
        owners.retain(|index| named.is_some() || !is_elsewhere(index));
        match owners[..] {
            [] if log.name.is_some() || !pods.iter().any(is_worth_an_answer) => {
                self.paste.pods.push(log)
            }
            [] => {}
            [owner] => {
                let pod = self.pod(owner);
                pod.events.append(&mut log.events);
                pod.name = pod.name.take().or(log.name);
                pod.namespace = pod.namespace.take().or(log.namespace);
            }
            _ => self.leave_out(&log),
        }
    }

    /// Warns of events that could belong to several pods.
    fn leave_out(&mut self, piece: &Pod) {
        let message = piece.events.iter().rev().find_map(|event| event.message.as_ref());
        let quote = message.map(Message::excerpt).map(|words| format!(". They say: {words}"));
        if quote.is_some() || piece.events.iter().any(Event::is_trouble) {
            let warning = "these lines name no pod, so they are left out; paste them under their \
                           pod's description";
            self.warn(piece.line, format!("{warning}{}", quote.unwrap_or_default()));
        }
    }
}

fn is_worth_an_answer(pod: &Pod) -> bool {
    is_shown(pod) || pod.events.iter().any(Event::is_trouble)
}

/// Whether a row or a status shows the pod, and not events alone.
fn is_shown(pod: &Pod) -> bool {
    !pod.rows.is_empty() || !pod.containers.is_empty() || pod.phase.is_some()
}

/// Notes on the pod and its containers what its events say.
fn apply_events(pod: &mut Pod) {
    let mut named = pod.events.iter().filter_map(|event| event.container.as_ref());
    if let ([only], Some(name)) = (&mut pod.containers[..], named.next())
        && only.spec.name.is_empty()
        && named.all(|other| other == name)
    {
        only.spec.name.clone_from(name);
    }
    // A StatefulSet's pod inherits the events of the one that it replaced.
    let created = pod.created;
    pod.events
        .retain(|event| event.last.and_then(|last| last.at()).is_none_or(|at| Some(at) >= created));
    for event in &pod.events {
        let mut named = pod.containers.iter_mut().filter(|c| event.may_be_about(&c.spec.name));
        match (event.kind, named.next().filter(|_| named.next().is_none())) {
            (EventKind::BackOff(delay), container) => {
                pod.backed_off = true;
                pod.delay = delay.or(pod.delay);
                if let Some(State::Waiting(_, stated @ None)) =
                    container.and_then(|c| c.state.as_mut())
                {
                    *stated = delay;
                }
            }
            (EventKind::ProbeKill(_), Some(container)) => container.probe_killed = true,
            (EventKind::ProbeKill(_), None) => pod.probe_killed = true,
            _ => {}
        }
    }
    pod.described = dating::described(pod);
}
