//! All that decides a nominal pod's future, with each time taken relative to now.
//!
//! Each struct is taken apart with no `..`, so that a new field must be judged here.

use super::Pod;
use super::container::{KubeletContainer, RuntimeState};
use super::prober::Prober;
use super::worker::{PodWorker, SyncResult, Work};
use crate::run::{Health, Run};
use crate::{ContainerStatus, Instant, Role, Scenario};

/// Two moments with equal fingerprints have equal futures, shifted in time.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Fingerprint(Vec<u64>);

impl Pod {
    pub(crate) fn fingerprint(&self, now: Instant, scenario: &Scenario) -> Fingerprint {
        let Self {
            containers,
            status,
            worker,
            timers,
            lifecycle,
            deadline,
            sandbox,
            // These follow from the rest, or only count.
            id: _,
            phase: _,
            restarts: _,
            unready_since: _,
            // A deleted pod has no cycle.
            stops_at: _,
            own_sampler: _,
        } = self;
        let mut words = Words {
            now,
            words: vec![*lifecycle as u64, status.initialized.into(), status.all_restarting.into()],
        };
        words.words.push(*sandbox as u64);
        words.upcoming(timers.0.into_iter().chain([*deadline]));
        words.worker(worker);
        for (index, (container, status)) in containers.iter().zip(&status.containers).enumerate() {
            let starting = [Work::Starting(index), Work::FailingPostStart(index)]
                .contains(&worker.work)
                || container.to_start;
            words.container(container, status, !starting && is_at_rest(container), scenario);
        }
        Fingerprint(words.words)
    }

    /// Whether RESTARTS leaves out a count that can grow, as it does behind a sidecar that is down.
    pub(crate) fn hides_restarts(&self, scenario: &Scenario) -> bool {
        let summary = self.status.summary(scenario);
        self.containers.iter().zip(&scenario.containers).enumerate().any(|(index, (c, spec))| {
            spec.role != Role::Init && c.restarts > 0 && !summary.includes(index, spec.role)
        })
    }
}

struct Words {
    now: Instant,
    words: Vec<u64>,
}

impl Words {
    fn flags(&mut self, flags: impl IntoIterator<Item = bool>) {
        self.words.extend(flags.into_iter().map(u64::from));
    }

    fn times(&mut self, times: impl IntoIterator<Item = Instant>) {
        let millis = |at: Instant| at.elapsed().as_millis();
        self.words.extend(times.into_iter().map(|at| match at {
            Instant::NEVER => 1 << 63,
            at => millis(at).wrapping_sub(millis(self.now)),
        }));
    }

    /// Times that no longer matter once they have passed.
    fn upcoming(&mut self, times: impl IntoIterator<Item = Instant>) {
        let now = self.now;
        self.times(times.into_iter().map(|at| at.max(now)));
    }

    fn worker(&mut self, worker: &PodWorker) {
        let PodWorker {
            work,
            update_at,
            // Nominally no sync waits for a relist.
            synced_at: _,
            pending,
            changed,
            result: SyncResult { acted, failed, created_sandbox, deadline, retry_at },
            may_restart_all_at,
            // Nominal timing leaves those syncs out.
            is_restless: _,
        } = *worker;
        self.words.push(match work {
            Work::Idle => 0,
            Work::Killing => 1,
            Work::PostStart => 3,
            Work::Terminating | Work::Terminated => 2,
            Work::KubeletStarting => 4,
            Work::CreatingSandbox => 5,
            Work::KillingPod => 6,
            Work::Starting(index) => 7 + 2 * index as u64,
            Work::FailingPostStart(index) => 8 + 2 * index as u64,
        });
        self.flags([pending, changed, acted, failed, created_sandbox]);
        self.upcoming([update_at, deadline, retry_at, may_restart_all_at]);
    }

    fn container(
        &mut self,
        c: &KubeletContainer,
        status: &ContainerStatus,
        at_rest: bool,
        scenario: &Scenario,
    ) {
        let &KubeletContainer {
            run,
            state,
            restartable,
            is_from_old_sandbox,
            previous,
            known_exit,
            restarts: _,
            runs,
            published,
            stale,
            reason,
            to_kill,
            to_start,
            crash,
            pull,
            ref probers,
            pre_stop_ends: _,
            kill: _,
        } = c;
        self.flags([
            run.is_some(),
            restartable,
            published,
            stale,
            reason.is_some(),
            is_from_old_sandbox,
        ]);
        self.flags([status.is_running(), status.has_succeeded(), status.started, status.ready]);
        self.flags([to_kill, to_start]);
        self.words.extend([state as u64, runs.min(scenario.lead_in() + 1).into()]);
        self.words.extend(pull.entry.map(|entry| entry.delay.as_millis()));
        self.upcoming([pull.deadline()]);
        self.words.extend(probers.iter().map(|prober| prober.result as u64));
        self.upcoming(probers.iter().map(|prober| prober.due));

        // The times of a container at rest only recede, and no longer matter.
        if at_rest {
            return;
        }
        if let Some(Run { started, ends, exit, health, killed_by: _, sound }) = run {
            let Health { from, until, recovers } = health;
            self.times([started, ends, from, until, recovers]);
            self.words.extend([u64::from(exit.code()), sound.into()]);
        }
        let previous = previous.filter(|run| !run.exit.is_made_up()).map(|run| run.finished);
        self.times([known_exit, previous].map(|at| at.unwrap_or(Instant::NEVER)));
        self.words.push(crash.entry.map_or(0, |entry| entry.delay.as_millis()));
        self.times(crash.entry.map(|entry| entry.last_update));
        probers.iter().for_each(|prober| self.prober(prober));
    }

    fn prober(&mut self, prober: &Prober) {
        let Prober {
            probe,
            origin,
            failures,
            successes,
            knows_run,
            on_hold,
            held_trigger,
            begins,
            due,
            // These never change, or are taken for a container at rest too.
            kind: _,
            failure_takes: _,
            counts_ahead: _,
            result: _,
        } = *prober;
        let phase = (self.now - origin).as_millis() % probe.period.as_millis();
        self.words.extend([phase, failures.into(), successes.into()]);
        self.flags([knows_run, on_hold, held_trigger.is_some()]);
        self.times([if due < Instant::NEVER { begins } else { due }]);
    }
}

/// Whether a container will neither exit nor start again by itself.
fn is_at_rest(container: &KubeletContainer) -> bool {
    container.run.is_some_and(|run| match container.state {
        RuntimeState::Running => {
            let harmless = |prober: &Prober| !prober.kills() || prober.due == Instant::NEVER;
            run.ends == Instant::NEVER
                && container.published
                && container.probers.failed().is_none()
                && container.probers.iter().all(harmless)
        }
        RuntimeState::ExitedUnseen => false,
        RuntimeState::Stopped => !container.restartable,
    })
}
