//! How the kubelet drives a pod's probe workers and reacts to them (prober_manager.go).

use super::container::{KubeletContainer, RuntimeState};
use super::prober::{MOMENT, ProbeResult, Prober, Target, Update};
use super::timers::Timer;
use super::{Context, Lifecycle, Pod};
use crate::run::Run;
use crate::{
    ContainerStatus, Detail, EventKind, Gate, Instant, PodStatus, ProbeKind, RestartPolicy,
    Scenario, Span,
};

/// For so long into a run, periodic syncs are simulated even if their extra probes can only fail.
/// Those add to the count of Unhealthy events, and move the ticker.
const FAILING_PROBES_SYNCED_FOR: Span = Span::from_secs(6 * 3600);

impl Pod {
    /// Takes the tick of the first worker that is due.
    pub(super) fn probe(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        if self.containers.len() > 1 && !cx.sampler.is_nominal() {
            self.break_tie_of_kills(now, cx);
        }
        let due = self.containers.iter().enumerate().find_map(|(index, container)| {
            Some((index, container.probers.iter().find(|prober| prober.due <= now)?.kind))
        });
        if let Some((index, probe)) = due {
            self.do_probe(now, index, probe, cx);
        }
        self.set_probe_timer();
    }

    /// A pod's workers tick together, but report one by one, and the first report starts a sync. So
    /// that sync kills at most one container, and none if a worker that runs no probe reports too.
    #[inline(never)]
    fn break_tie_of_kills(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        let tied = self.probers_about_to_kill(now).count();
        let first = match tied {
            0 => return,
            _ if self.reports_without_probing(now) => None,
            1 => return,
            _ => Some(cx.sampler.pick(tied)),
        };
        for (place, prober) in self.probers_about_to_kill(now).enumerate() {
            if Some(place) != first {
                prober.due = now + MOMENT;
            }
        }
    }

    fn reports_without_probing(&self, now: Instant) -> bool {
        self.containers.iter().zip(&self.status.containers).any(|(container, status)| {
            let mut due = container.probers.iter().filter(|prober| prober.due == now);
            due.any(|prober| !prober.knows_run || !status.is_running())
        })
    }

    fn probers_about_to_kill(&mut self, now: Instant) -> impl Iterator<Item = &mut Prober> {
        let containers = self.containers.iter_mut().zip(&self.status.containers);
        containers.filter_map(move |(KubeletContainer { run, probers, published, .. }, status)| {
            let run = run.as_ref().filter(|_| *published && status.is_running())?;
            probers.iter_mut().find(|prober| prober.is_about_to_kill(now, run))
        })
    }

    fn do_probe(&mut self, now: Instant, index: usize, probe: ProbeKind, cx: &mut Context<'_, '_>) {
        let container = &mut self.containers[index];
        let status = &self.status.containers[index];
        let each_failure = wants_each_failure(container, status, cx);
        let is_over = is_over(container, &self.status, index, cx);
        let Some(prober) = container.probers.get_mut(probe) else { return };
        // Until a new run is published, probes are aimed at the old one, which is gone.
        let Some(run) =
            container.run.as_ref().filter(|_| container.published || !status.is_running())
        else {
            prober.due = Instant::NEVER;
            return;
        };
        let (update, failed) = prober
            .do_probe(now, &Target { is_over, ..target(run, &self.status, index, each_failure) });
        if is_over && is_made_again(index, probe, cx.scenario) {
            self.worker.is_restless = true;
        }
        if update == Update::Initial && !cx.sampler.is_nominal() {
            // A probe takes a moment, so the sync that the first result calls for does not see it.
            prober.due = prober.due.max(now + MOMENT);
        }
        let success = prober.result == ProbeResult::Success;
        if failed {
            cx.sink.emit(now, self.id, EventKind::ProbeFailed { container: index, probe });
        }
        if update == Update::None {
            return;
        }
        if status.is_running() {
            match probe {
                ProbeKind::Startup => self.set_container_startup(now, index, success, cx),
                ProbeKind::Readiness => self.set_container_readiness(now, index, success, cx),
                ProbeKind::Liveness => {}
            }
        }
        // The sync that a first result calls for only makes other things late.
        if update == Update::Changed || !cx.sampler.is_nominal() {
            self.request_sync(now);
        }
    }

    fn set_container_startup(
        &mut self,
        now: Instant,
        index: usize,
        started: bool,
        cx: &mut Context<'_, '_>,
    ) {
        if std::mem::replace(&mut self.status.containers[index].started, started) != started {
            self.containers[index].stale = true;
            self.worker.changed = true;
            self.schedule_probes(now, index, cx);
            cx.sink.emit(now, self.id, EventKind::Status(&self.status));
            if cx.sampler.is_nominal() {
                self.request_sync(now);
            }
        }
    }

    /// Readiness is published at once, even while a sync is blocked.
    fn set_container_readiness(
        &mut self,
        now: Instant,
        index: usize,
        ready: bool,
        cx: &mut Context<'_, '_>,
    ) {
        if std::mem::replace(&mut self.status.containers[index].ready, ready) != ready {
            self.update_ready_condition(now, cx);
            cx.sink.emit(now, self.id, EventKind::Status(&self.status));
        }
    }

    /// Workers read the published status, so they learn of a change only when it is published.
    #[inline(always)]
    pub(super) fn schedule_probes(&mut self, now: Instant, index: usize, cx: &mut Context<'_, '_>) {
        let each_failure =
            wants_each_failure(&self.containers[index], &self.status.containers[index], cx);
        let is_over = is_over(&self.containers[index], &self.status, index, cx);
        let KubeletContainer { run: Some(run), probers, .. } = &mut self.containers[index] else {
            return;
        };
        if self.lifecycle != Lifecycle::Syncing {
            return;
        }
        let target = Target { is_over, ..target(run, &self.status, index, each_failure) };
        for prober in probers.iter_mut() {
            // A probe that still hangs when its process is gone fails all the same.
            if (!target.running || prober.begins < run.started) && prober.is_under_way(now) {
                let failed = EventKind::ProbeFailed { container: index, probe: prober.kind };
                cx.sink.emit(now, self.id, failed);
                if !target.running && prober.begins < run.ends && prober.count_failure() {
                    continue;
                }
            }
            prober.schedule(now, &target);
        }
        self.set_probe_timer();
    }

    /// Each sync asks for an extra readiness probe of a container that is started but not ready.
    #[inline(never)]
    pub(super) fn trigger_readiness(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        let resets =
            cx.scenario.version_rules.manual_probe_resets_ticker && !cx.sampler.is_nominal();
        for (index, container) in self.containers.iter_mut().enumerate() {
            let KubeletContainer { run: Some(run), probers, .. } = container else { continue };
            let status = &self.status.containers[index];
            let unready = status.started && !status.ready;
            if let Some(prober) = probers.get_mut(ProbeKind::Readiness).filter(|_| unready) {
                // The ticks that follow from this one come just before or just after another probe's.
                let at = if resets { now + cx.sampler.below(MOMENT * 2) } else { now };
                prober.trigger(at, resets, &target(run, &self.status, index, true));
            }
        }
        self.set_probe_timer();
    }

    /// A worker that is asked for an extra probe ends, if it finds that the pod is over. With no
    /// worker, its container counts as ready for as long as it still runs.
    pub(super) fn end_unready_probers(&mut self) {
        for (container, status) in self.containers.iter_mut().zip(&self.status.containers) {
            let readiness = container.probers.get_mut(ProbeKind::Readiness);
            if let Some(prober) = readiness.filter(|_| status.started && !status.ready) {
                prober.result = ProbeResult::Success;
                prober.due = Instant::NEVER;
            }
        }
    }

    /// Whether a periodic sync's extra readiness probe matters.
    #[inline(never)]
    pub(super) fn awaits_readiness(&self, now: Instant, scenario: &Scenario) -> bool {
        let matters = |index: usize, run: &Run| {
            let (healthy, until) = run.health.at(now);
            let may_pass = scenario.containers[index].impassable_probe().is_none();
            let started = self.status.containers[index].started;
            (may_pass && (healthy || until < run.ends))
                || (started && now - run.started < FAILING_PROBES_SYNCED_FOR)
        };
        self.containers.iter().enumerate().any(|(index, container)| {
            container.state == RuntimeState::Running
                && !container.probers.pass(ProbeKind::Readiness)
                && container.run.as_ref().is_some_and(|run| matters(index, run))
        })
    }

    pub(super) fn set_probe_timer(&mut self) {
        let mut due = Instant::NEVER;
        for container in &self.containers {
            due = container.probers.iter().fold(due, |due, prober| due.min(prober.due));
        }
        self.timers[Timer::Probe] = due;
    }
}

#[inline]
fn wants_each_failure(
    container: &KubeletContainer,
    status: &ContainerStatus,
    cx: &Context<'_, '_>,
) -> bool {
    // A `started` that was carried over from the last run will be taken back, which ends a streak.
    let carried = status.started && !container.probers.pass(ProbeKind::Startup);
    carried || cx.sink.detail >= Detail::Everything
}

/// Whether a container's workers end when they next look at it.
#[inline]
fn is_over(
    container: &KubeletContainer,
    pod: &PodStatus,
    index: usize,
    cx: &Context<'_, '_>,
) -> bool {
    let scenario = cx.scenario;
    let ends_workers = || match scenario.kubelet.gates.is_on(Gate::RestartRules, scenario.version) {
        true => scenario.version_rules.probers_follow_restart_rules,
        false => scenario.restart_policy == RestartPolicy::Never,
    };
    !container.restartable
        && !pod.containers[index].is_running()
        && !pod.all_restarting
        && !cx.sampler.is_nominal()
        && ends_workers()
}

/// Whether each sync makes a worker again that has ended. The new one files a result, which calls
/// for another sync, and ends too. Up to 1.36 a sync stops at the first worker that is still there.
fn is_made_again(index: usize, kind: ProbeKind, scenario: &Scenario) -> bool {
    let regular = scenario.containers.iter().enumerate().skip(scenario.init_count());
    let mut workers = regular.flat_map(|(index, spec)| {
        let kinds = [ProbeKind::Startup, ProbeKind::Readiness, ProbeKind::Liveness].into_iter();
        kinds.filter(|&kind| spec.probe(kind).is_some()).map(move |kind| (index, kind))
    });
    scenario.version_rules.adds_every_missing_prober || workers.next() == Some((index, kind))
}

#[inline]
fn target<'r>(run: &'r Run, status: &'r PodStatus, index: usize, each_failure: bool) -> Target<'r> {
    let container = &status.containers[index];
    Target {
        run,
        running: container.is_running(),
        started: container.started,
        is_over: false,
        node: &status.node,
        each_failure,
    }
}
