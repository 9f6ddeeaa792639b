//! What will surprise about a scenario.

use std::ops::ControlFlow;

use crashloop_analysis::{Sampling, status_shares, suggest_startup_probes};
use crashloop_kernel::{
    BackOffModel, Curve, Detail, EventKind, Exit, Instant, NeverReason, Scenario, Span, Timing,
    Version,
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
            Some(reason @ NeverReason::ResetFirst { .. }) => {
                Some(Note::NeverCapped { reason, because: self.reason(reason) })
            }
            _ => long_runs(scenario),
        };
        let hidden = hidden_back_off(scenario, until, sampling);
        let notes = [reset, exit_zero(scenario), disruption(scenario), hidden];
        notes.into_iter().flatten().chain(self.startup_probes(sampling)).collect()
    }

    /// A note for each container that a probe kills before it has started up.
    pub(crate) fn startup_probes(&self, sampling: &Sampling) -> Vec<Note> {
        let checks = || self.manifest.iter().flat_map(|manifest| &manifest.checks);
        let suggestions = suggest_startup_probes(&self.scenario, sampling).into_iter();
        let notes = suggestions.map(|suggestion| {
            let name = &self.scenario.containers[suggestion.container].name;
            let check =
                checks().find(|(container, _)| container == name).map(|(_, check)| &**check);
            Note::StartupProbe(StartupProbeAdvice::new(name, check, suggestion))
        });
        notes.collect()
    }
}

/// Loops whose run and capped wait together outlast the reset.
fn long_runs(scenario: &Scenario) -> Option<Note> {
    let cap = scenario.curve().cap;
    let cut_short = scenario.containers.iter().any(|container| {
        container.restarts_after(container.exit, scenario.restart_policy)
            && container.run.longest() < Span::FOREVER
            && container.run.shortest() + cap > Curve::RESET_AFTER
            && !container.may_be_probe_killed()
    });
    (cut_short && scenario.rules == BackOffModel::Kubelet).then_some(Note::ResetCutsWait { cap })
}

fn exit_zero(scenario: &Scenario) -> Option<Note> {
    let backs_off = scenario.containers.iter().any(|container| {
        container.exit == Exit::SUCCESS
            && container.run.shortest() < Curve::RESET_AFTER
            && container.restarts_after(Exit::SUCCESS, scenario.restart_policy)
    });
    backs_off.then_some(Note::ExitZeroBacksOff)
}

/// What a deletion or a lost node does to the pod that the answer follows.
fn disruption(scenario: &Scenario) -> Option<Note> {
    let latest = scenario.deleted_at.max(scenario.node_lost_at)?;
    let (mut removed, mut replaced) = (None, None);
    let until = Instant::at(latest + scenario.unreachable_toleration.min(DAY) + DAY);
    scenario.simulate(Timing::Nominal, until, Detail::Runs, |event| {
        match event.kind {
            _ if event.pod.slot != 0 => {}
            EventKind::Deleted { .. } => removed = removed.or(Some(event.at)),
            EventKind::Created => replaced = removed.map(|_| event.at),
            _ => {}
        }
        if replaced.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let frozen = scenario.node_lost_at.filter(|&lost| removed.is_none_or(|at| at.elapsed() > lost));
    let (deleted, replaced) = (removed.map(Instant::elapsed), replaced.map(Instant::elapsed));
    frozen.or(deleted).map(|_| Note::Disrupted { frozen, deleted, replaced })
}

/// From 1.35 the sync that would show CrashLoopBackOff comes late in a wait, or at its end.
fn hidden_back_off(scenario: &Scenario, until: Span, sampling: &Sampling) -> Option<Note> {
    if scenario.version <= Version::LAST_WITH_RETRY_TIMER
        || scenario.why_never_restarts(2).is_some()
    {
        return None;
    }
    let survey = sampling.clone().with_trials(SURVEY_PODS);
    let shares = status_shares(scenario, until.min(LONGEST_SURVEY), &survey).unwrap_or_default();
    let back_off: f64 =
        shares.iter().filter(|(status, _)| status.ends_with("CrashLoopBackOff")).map(|s| s.1).sum();
    let exited = |status: &str| {
        scenario.containers.iter().any(|c| status.trim_start_matches("Init:") == c.exit.reason())
    };
    let (status, share) = shares.first().cloned()?;
    (exited(&status) && share > back_off && back_off > 0.0).then_some(Note::BackOffHidden {
        status,
        share,
        back_off,
    })
}
