//! What will surprise about a scenario.

use std::ops::ControlFlow::{Break, Continue};

use crate::{
    Completion, Goal, Sampling, phase_effects, status_shares, suggest_startup_probes, when,
};
use crashloop_kernel::{
    Curve, Detail, Distribution, EventKind, Exit, Instant, NeverReason, Scenario, Span, Timing,
    Version, Workload,
};

use super::Case;
use crate::note::{Note, StartupProbeAdvice};

/// A share of time needs few pods, and no more than the climb to the cap and some waits there.
const SURVEY_PODS: u32 = 24;
const LONGEST_SURVEY: Span = Span::from_secs(2 * 3600);

const DAY: Span = Span::from_secs(86_400);

impl Case {
    /// Notes on what will surprise in the pod's first `until`.
    pub(crate) fn surprises(&self, until: Span, sampling: &Sampling) -> Vec<Note> {
        let scenario = &self.scenario;
        let reset = match scenario.why_never_capped() {
            // Before this, no reset can have come.
            _ if until < Curve::RESET_AFTER => None,
            Some(reason @ NeverReason::ResetFirst { .. }) => {
                Some(Note::NeverCapped { reason, because: self.reason(reason) })
            }
            _ => scenario
                .reset_cuts_wait()
                .then_some(Note::ResetCutsWait { cap: scenario.curve().cap }),
        };
        let notes = [reset, exit_zero(scenario), disruption(scenario, until)];
        notes.into_iter().flatten().chain(self.slow_starts(sampling)).collect()
    }

    /// A note if the pod that is followed does not stand for the others, which start only after it.
    pub(crate) fn later_replicas(&self) -> Option<Note> {
        let Workload::StatefulSet(set) = &self.scenario.workload else { return None };
        (set.replicas > 1 && !set.is_parallel).then(|| {
            Note::from(format!(
                "This is for the first of the {} pods. The StatefulSet creates each of the others \
                 only when those before it are available; `crashloop rollout --first` follows them all.",
                set.replicas
            ))
        })
    }

    /// Notes on each container that a probe may kill before it has started up.
    pub(crate) fn slow_starts(&self, sampling: &Sampling) -> Vec<Note> {
        let name = |index: usize| &self.scenario.containers[index].name;
        let checks = || self.manifest.iter().flat_map(|manifest| &manifest.checks);
        let probes = suggest_startup_probes(&self.scenario, sampling).into_iter().map(|probe| {
            let name = name(probe.container);
            let check = checks().find(|(of, _)| of == name).map(|(_, check)| check.as_str());
            Note::StartupProbe(StartupProbeAdvice::new(name, check, probe))
        });
        let phases = phase_effects(&self.scenario, sampling).into_iter().map(|effect| {
            Note::ProbePhaseDecides { container: name(effect.container).clone(), effect }
        });
        phases.chain(probes).collect()
    }

    /// The chance that the Job succeeds, and when, if it is a Job and some trial does.
    pub(crate) fn job_success(&self, sampling: &Sampling) -> Option<Completion> {
        self.scenario.workload.job()?;
        when(&self.scenario, Goal::Succeeded, None, sampling).ok()?.completion
    }

    /// For a comparison of recoveries: with the fix at one moment, luck can decide it.
    pub(crate) fn fix_at_one_moment(cases: &[Self]) -> Option<Note> {
        let [base, _, ..] = cases else { return None };
        let Some(Distribution::Fixed(fix)) = base.scenario.fixed_at else { return None };
        let loops = |case: &Self| {
            case.scenario.fixed_at == base.scenario.fixed_at
                && case.scenario.why_never_restarts(1).is_none()
        };
        // Several waits, so that the fix may fall anywhere in one.
        let width = cases.iter().map(|case| case.scenario.curve().cap).max()? * 4;
        cases
            .iter()
            .all(loops)
            .then(|| Note::FixAtOneMoment { instead: Distribution::Uniform(fix, fix + width) })
    }

    /// From 1.35 the sync that would show CrashLoopBackOff comes late in a wait, or at its end.
    pub(crate) fn hidden_back_off(&self, until: Span, sampling: &Sampling) -> Option<Note> {
        let scenario = &self.scenario;
        if scenario.version <= Version::LAST_WITH_RETRY_TIMER
            || scenario.why_never_restarts(2).is_some()
        {
            return None;
        }
        let survey = sampling.clone().with_trials(SURVEY_PODS);
        let shares = status_shares(scenario, until.min(LONGEST_SURVEY), &survey).ok()?;
        let back_offs = shares.iter().filter(|(status, _)| status.ends_with("CrashLoopBackOff"));
        let back_off: f64 = back_offs.map(|(_, share)| share).sum();
        let (status, share) = shares.first().cloned()?;
        let is_exit = |exit: Exit| status.trim_start_matches("Init:") == exit.reason();
        let has_exited = scenario.containers.iter().any(|container| is_exit(container.exit));
        (has_exited && share > back_off).then_some(Note::BackOffHidden { status, share, back_off })
    }
}

fn exit_zero(scenario: &Scenario) -> Option<Note> {
    let backs_off = scenario.containers.iter().any(|container| {
        container.exit == Exit::SUCCESS
            && container.run.shortest() < Curve::RESET_AFTER
            && container.restarts_after(Exit::SUCCESS, scenario.restart_policy)
    });
    backs_off.then_some(Note::ExitZeroBacksOff)
}

/// What a deletion or a lost node does to the pod, if one comes by `until`.
fn disruption(scenario: &Scenario, until: Span) -> Option<Note> {
    let due = [scenario.deleted_at, scenario.node_lost_at].into_iter().flatten();
    let latest = due.filter(|&at| at <= until).max()?;
    let mut deleted = None;
    let mut replaced = None;
    let end = Instant::at(latest + scenario.unreachable_toleration.min(DAY) + DAY);
    scenario.track(Timing::Nominal, end, Detail::Runs, |tracker, event| {
        match event.kind {
            _ if event.pod != tracker.pod() => {}
            EventKind::Deleted { .. } => deleted = deleted.or(Some(event.at.elapsed())),
            EventKind::Created => replaced = deleted.map(|_| event.at.elapsed()),
            _ => {}
        }
        if replaced.is_some() { Break(()) } else { Continue(()) }
    });
    let frozen = scenario.node_lost_at.filter(|&lost| deleted.is_none_or(|at| at > lost));
    frozen.or(deleted).map(|_| Note::Disrupted { frozen, deleted, replaced })
}
