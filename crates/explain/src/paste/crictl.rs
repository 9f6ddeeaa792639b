//! `crictl ps -a`, which is all that there is to paste when the API server itself is looping.

use std::collections::HashMap;

use crashloop_kernel::{Role, Span};

use super::printed::is_number;
use super::roster::Roster;
use super::{ContainerDetail, Pod, Printed, Run, State, Status};

const UNITS: [(&str, u64); 7] = [
    ("second", 1),
    ("minute", 60),
    ("hour", 3600),
    ("day", 86_400),
    ("week", 7 * 86_400),
    ("month", 30 * 86_400),
    ("year", 365 * 86_400),
];
/// An exited container that is older than this, beside one that came later, has done its work.
const LEFT_ALONE: Span = Span::from_secs(1200);

#[derive(Debug, Default)]
pub(super) struct Reader {
    pods: Vec<Pod>,
    /// By name, or in old versions by POD ID.
    index: HashMap<String, usize>,
}

impl Reader {
    /// Reads `ID IMAGE 24 seconds ago Exited NAME ATTEMPT POD-ID [POD [NAMESPACE]]`.
    pub(super) fn read(&mut self, line: usize, words: &[&str]) -> bool {
        let Some(ago) = words.iter().position(|&word| word == "ago") else { return false };
        let [state, name, attempt, ref rest @ ..] = words[ago + 1..] else { return false };
        let state = match state {
            "Running" | "CONTAINER_RUNNING" => State::Running(None),
            "Exited" | "CONTAINER_EXITED" => {
                State::Terminated(Run { reason: Some(Status::new("Exited")), ..Run::default() })
            }
            _ => return false,
        };
        let (Some(age), Ok(attempt)) = (created(&words[..ago]), attempt.parse()) else {
            return false;
        };
        let mut container = ContainerDetail::new(name, Role::App);
        container.state = Some(state);
        container.restarts = Some(attempt);
        container.started_ago = Some(age);

        let cell = |index: usize| rest.get(index).filter(|&&cell| cell != "unknown");
        let key = cell(1).or(cell(0)).unwrap_or(&name);
        let index = *self.index.entry((*key).to_owned()).or_insert(self.pods.len());
        if index == self.pods.len() {
            let [name, namespace] = [1, 2].map(|index| cell(index).map(|&cell| cell.to_owned()));
            self.pods.push(Pod { name, namespace, line, ..Pod::default() });
        }
        let containers = &mut self.pods[index].containers;
        let is_full = containers.len() >= Pod::MOST_CONTAINERS;
        match containers.iter_mut().find(|known| known.spec.name == name) {
            Some(known) if known.restarts <= container.restarts => *known = container,
            None if !is_full => containers.push(container),
            _ => {}
        }
        true
    }

    pub(super) fn finish(self, roster: &mut Roster) {
        for mut pod in self.pods {
            let age = |container: &ContainerDetail| container.started_ago.map(|age| age.value);
            let youngest = pod.containers.iter().map(age).min().flatten();
            let any_runs = pod.containers.iter().any(ContainerDetail::is_running);
            // The list does not mark init containers.
            pod.containers.retain(|c| {
                let is_done = c.restarts == Some(0) || age(c) > Some(LEFT_ALONE);
                c.is_running() || !is_done || (age(c) == youngest && !any_runs)
            });
            roster.add(pod);
        }
    }
}

/// The time in the words before "ago": `24 seconds`, `About a minute`, `Less than a second`.
fn created(words: &[&str]) -> Option<Printed> {
    let [.., count, unit] = *words else { return None };
    let &(_, seconds) = UNITS.iter().find(|(name, _)| *name == unit.trim_end_matches('s'))?;
    let count: u32 = match count {
        "a" | "an" => u32::from(seconds > 1),
        count => count.parse().ok().filter(|_| is_number(count))?,
    };
    let value = Span::from_secs(seconds) * count.into();
    let step = Span::from_secs(seconds);
    // Hours are rounded to the nearest, and the other units down.
    let early = if unit == "hours" { Span::from_secs(seconds / 2) } else { Span::ZERO };
    (value <= Span::LONGEST).then_some(Printed { value: value - early, step })
}
