//! All that decides a nominal pod's future, with each time taken relative to now.

use super::Pod;
use super::container::{KubeletContainer, Life};
use super::prober::ProbeResult;
use super::sync::Worker;
use crate::{Container, Instant, ProbeKind, Role, Scenario};

/// Two moments with equal fingerprints have equal futures, shifted in time.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Fingerprint(Vec<u64>);

impl Pod {
    pub(crate) fn fingerprint(&self, now: Instant, scenario: &Scenario) -> Fingerprint {
        let millis = |at: Instant| at.elapsed().as_millis();
        let relative = |at: Instant| match at {
            Instant::NEVER => 1 << 63,
            at => millis(at).wrapping_sub(millis(now)),
        };
        let upcoming = |at: Instant| relative(at.max(now));

        let mut words = vec![match self.worker {
            Worker::Idle => 0,
            Worker::Killing => 1,
            Worker::Starting(index) => 2 + index as u64,
        }];
        words.extend([self.worker_done, self.relist, self.wanted, self.retry.useful].map(upcoming));

        for (index, member) in self.members.iter().enumerate() {
            let status = &self.status.containers[index];
            let flags =
                [member.published, member.to_kill, member.to_start, member.reason.is_some()];
            let shown = [status.is_running(), status.started, status.ready, status.has_succeeded()];
            words.extend(flags.into_iter().chain(shown).map(u64::from));
            words.extend([member.life as u64, member.runs.min(scenario.lead_in() + 1).into()]);
            words.extend(member.pull.record.map(|record| record.delay.as_millis()));
            words.push(upcoming(member.pull.deadline()));
            for prober in &member.probers {
                words.extend([prober.result as u64, upcoming(prober.due)]);
            }

            // The times of a container at rest only recede, and no longer matter.
            let container = &scenario.containers[index];
            let Some(run) = member.run.filter(|_| !at_rest(member, container, scenario)) else {
                continue;
            };
            let seen_exit = status.newest_exit().map_or(Instant::NEVER, |run| run.finished);
            let exit_before = member.previous.map_or(Instant::NEVER, |run| run.finished);
            let times = [run.started, run.ends, run.healthy_at, seen_exit, exit_before];
            words.extend(times.map(relative));
            words.push(run.exit.code().into());
            let record = member.crash.record;
            words.extend(record.map_or([0; 2], |r| [r.delay.as_millis(), relative(r.last_update)]));
            for prober in &member.probers {
                let phase = (now - prober.origin).as_millis() % prober.probe.period.as_millis();
                let pending = prober.pending.filter(|_| prober.due < Instant::NEVER);
                words.extend([phase, prober.failures.into(), prober.successes.into()]);
                words.push(relative(pending.unwrap_or(Instant::NEVER)));
            }
        }
        Fingerprint(words)
    }

    /// Whether RESTARTS leaves out a sidecar's count, as it does behind one that is down.
    pub(crate) fn hides_restarts(&self, scenario: &Scenario) -> bool {
        let summary = self.status.summary(scenario);
        self.members.iter().zip(&scenario.containers).enumerate().any(|(index, (member, c))| {
            c.role == Role::Sidecar && member.restarts > 0 && !summary.includes(index, c.role)
        })
    }
}

/// Whether a container will neither exit nor start again.
fn at_rest(member: &KubeletContainer, container: &Container, scenario: &Scenario) -> bool {
    member.run.is_some_and(|run| match member.life {
        Life::Running => {
            let harmless =
                |kind, result| kind == ProbeKind::Readiness || result == ProbeResult::Passed;
            run.ends == Instant::NEVER
                && member.published
                && member.probers.iter().all(|prober| harmless(prober.kind, prober.result))
        }
        Life::Unnoticed => false,
        Life::Exited => {
            !member.to_start && !container.restarts_after(run.exit, scenario.restart_policy)
        }
    })
}
