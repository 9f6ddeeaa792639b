//! An app's log, of which one line is kept: the likeliest to say why it stopped.

use super::clean::Line;
use super::command::Command;
use super::event::{Event, Origin};
use super::roster::Roster;
use crate::meanings::{CauseKind, Gravity};

/// What kubectl, Helm and the node print is no app's log.
const OTHERS: [&str; 7] = [
    "Error from server",
    "Defaulted container",
    "nable to retrieve container logs",
    "INSTALLATION FAILED",
    "UPGRADE FAILED",
    "kubelet",
    "containerd[",
];

#[derive(Debug, Default)]
pub(super) struct Reader {
    /// The `kubectl logs` whose output is being read.
    asked: Option<Asked>,
    /// The gravest line so far, and the last of those, with its number.
    gravest: Option<(Gravity, usize, String)>,
    /// The number of the line before, until a gap may have ended the log.
    unbroken_to: Option<usize>,
}

#[derive(Debug)]
struct Asked {
    namespace: Option<String>,
    pod: Option<String>,
    container: Option<String>,
}

impl Reader {
    /// Whether the lines are known to be a log.
    pub(super) fn is_open(&self) -> bool {
        self.asked.is_some()
    }

    /// Begins the output of a command.
    pub(super) fn begin(&mut self, line: usize, command: Command<'_>, roster: &mut Roster) {
        self.finish(roster);
        self.unbroken_to = command.is_logs.then_some(line);
        self.asked = command.is_logs.then(|| Asked {
            namespace: command.namespace.map(str::to_owned),
            pod: command.pod.map(str::to_owned),
            container: command.container.map(str::to_owned),
        });
    }

    /// Takes a line that no other reader knows. Unless it runs on from a command, it may be prose,
    /// and so must look like an error.
    pub(super) fn read(&mut self, line: &Line<'_>) {
        let is_foreign = OTHERS.iter().any(|other| line.text.contains(other));
        let is_end = line.text.contains("```") || line.text.contains("Error from server");
        self.unbroken_to = self
            .unbroken_to
            .filter(|before| before + 1 >= line.number && !is_end)
            .map(|_| line.number);
        let least = if self.unbroken_to.is_some() { Gravity::Worrying } else { Gravity::Error };
        let least = self.gravest.as_ref().map_or(least, |(gravity, ..)| least.max(*gravity));
        let gravity = Gravity::of(&line.text);
        if gravity >= least && !is_foreign {
            self.gravest = Some((gravity, line.number, line.text.to_string()));
        }
    }

    /// Hands over the line that was kept.
    pub(super) fn finish(&mut self, roster: &mut Roster) {
        let Self { asked, gravest, .. } = std::mem::take(self);
        let Some((_, line, text)) = gravest else { return };
        let origin = if asked.is_some() { Origin::Log } else { Origin::Loose };
        let mut event = Event::saying(CauseKind::Log, origin, &text);
        let Some(Asked { namespace, pod, container }) = asked else {
            return roster.add_log(line, None, None, event);
        };
        event.container = container;
        roster.add_log(line, namespace.as_deref(), pod.as_deref(), event);
    }
}
