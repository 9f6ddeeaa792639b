//! What will surprise about a scenario.

use std::ops::ControlFlow;

use crashloop_analysis::{Sampling, StartupProbeSuggestion, status_shares, suggest_startup_probes};
use crashloop_kernel::{
    BackOffModel, Curve, Detail, EventKind, Exit, Instant, NeverReason, Scenario, Span, Timing,
    Version,
};
use serde_json::{Value, json};

use super::Case;
use crate::output::words::percent;
use crate::output::{Answer, Remarks};

/// A share of time needs few pods, and no more than the climb to the cap and some waits there.
const SURVEY_PODS: u32 = 24;
const LONGEST_SURVEY: Span = Span::from_secs(2 * 3600);

const DAY: Span = Span::from_secs(86_400);

impl Case {
    /// Adds notes on what will surprise in the pod's first `until`.
    pub(crate) fn note_surprises(&self, until: Span, sampling: &Sampling, answer: &mut Answer) {
        let scenario = &self.scenario;
        if let Some(obstacle @ NeverReason::ResetFirst { .. }) = scenario.why_never_capped() {
            answer
                .remarks
                .note(format!("This loop never reaches the cap: {}.", self.reason(obstacle)));
        } else {
            note_long_runs(scenario, &mut answer.remarks);
        }
        note_exit_zero(scenario, &mut answer.remarks);
        note_incidents(scenario, &mut answer.remarks);
        note_hidden_back_off(scenario, until, sampling, &mut answer.remarks);
        self.note_rescues(sampling, answer);
    }

    pub(crate) fn note_rescues(&self, sampling: &Sampling, answer: &mut Answer) {
        let probes: Vec<Value> = suggest_startup_probes(&self.scenario, sampling)
            .into_iter()
            .map(|rescue| {
                let (name, yaml) =
                    (&self.scenario.containers[rescue.container].name, self.startup_yaml(&rescue));
                let saves =
                    if rescue.certain { "saves it" } else { "saves all of 1,000 simulated starts" };
                answer.remarks.note_with_block(
                    format!(
                        "The {} probe kills {name} before it has come up, in {} of pods. This is \
                         the smallest startup probe that {saves}; allow more for a slow day:",
                        rescue.killer,
                        percent(rescue.share)
                    ),
                    &yaml,
                );
                json!({
                    "container": name,
                    "period_seconds": rescue.startup.period.as_secs(),
                    "failure_threshold": rescue.startup.failure_threshold,
                    "yaml": yaml,
                })
            })
            .collect();
        if !probes.is_empty() {
            answer.json.insert("startup_probes".into(), probes.into());
        }
    }

    fn startup_yaml(&self, rescue: &StartupProbeSuggestion) -> String {
        let probe = &rescue.startup;
        let name = &self.scenario.containers[rescue.container].name;
        let check = self.checks.iter().find(|(container, _)| container == name);
        let check = check.map_or(
            "# the same httpGet, tcpSocket, grpc or exec as the probe that kills it",
            |(_, check)| check,
        );
        let mut lines = vec!["startupProbe:".to_owned(), format!("  {check}")];
        lines.push(format!("  periodSeconds: {}", probe.period.as_secs()));
        lines.extend(
            (probe.timeout > Span::SECOND)
                .then(|| format!("  timeoutSeconds: {}", probe.timeout.as_secs())),
        );
        lines.push(format!("  failureThreshold: {}", probe.failure_threshold));
        lines.join("\n")
    }
}

/// Loops whose run and capped wait together outlast the reset.
fn note_long_runs(scenario: &Scenario, remarks: &mut Remarks) {
    let cap = scenario.curve().cap;
    let cut_short = scenario.containers.iter().any(|container| {
        container.restarts_after(container.exit, scenario.restart_policy)
            && container.run.longest() < Span::FOREVER
            && container.run.shortest() + cap > Curve::RESET_AFTER
            && !container.may_be_probe_killed()
    });
    if cut_short && scenario.rules == BackOffModel::Kubelet {
        remarks.note(format!(
            "This loop never stays at the cap: the 10-minute reset counts from the last start, so \
             it cuts the {cap} wait short and the delays begin again."
        ));
    }
}

fn note_exit_zero(scenario: &Scenario, remarks: &mut Remarks) {
    let backs_off = scenario.containers.iter().any(|container| {
        container.exit == Exit::SUCCESS
            && container.run.shortest() < Curve::RESET_AFTER
            && container.restarts_after(Exit::SUCCESS, scenario.restart_policy)
    });
    if backs_off {
        remarks.note("Exit code 0 backs off like any other.".to_owned());
    }
}

/// What a deletion or a lost node does to the pod that the answer follows.
fn note_incidents(scenario: &Scenario, remarks: &mut Remarks) {
    let Some(latest) = scenario.deleted_at.max(scenario.node_lost_at) else { return };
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
    let mut sentences =
        Vec::from_iter(frozen.map(|lost| format!("From {lost} the pod's status is frozen.")));
    sentences.extend(match (removed, replaced) {
        (_, Some(at)) => Some(format!(
            "A new pod takes its place at about {at}, with RESTARTS at 0 and no back-off; times \
             still count from the first pod."
        )),
        (Some(at), None) => Some(format!("The pod is deleted at about {at}, and is not replaced.")),
        (None, None) => None,
    });
    if !sentences.is_empty() {
        remarks.note(sentences.join(" "));
    }
}

/// From 1.35 the sync that would show CrashLoopBackOff comes late in a wait, or at its end.
fn note_hidden_back_off(
    scenario: &Scenario,
    until: Span,
    sampling: &Sampling,
    remarks: &mut Remarks,
) {
    if scenario.version <= Version::LAST_WITH_RETRY_TIMER
        || scenario.why_never_restarts(2).is_some()
    {
        return;
    }
    let mut survey = sampling.clone();
    survey.trials = Some(SURVEY_PODS);
    let shares = status_shares(scenario, until.min(LONGEST_SURVEY), &survey).unwrap_or_default();
    let back_off: f64 =
        shares.iter().filter(|(status, _)| status.ends_with("CrashLoopBackOff")).map(|s| s.1).sum();
    let exited = |status: &str| {
        scenario.containers.iter().any(|c| status.trim_start_matches("Init:") == c.exit.reason())
    };
    if let Some((status, share)) = shares
        .first()
        .filter(|(status, share)| exited(status) && *share > back_off && back_off > 0.0)
    {
        remarks.note(format!(
            "STATUS will mostly read {status} ({} of this time), not CrashLoopBackOff ({}): since \
             1.35 that shows only late in a wait.",
            percent(*share),
            percent(back_off)
        ));
    }
}
