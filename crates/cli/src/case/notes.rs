//! What will surprise about a scenario, and why something never happens.

use crashloop_analysis::{Rescue, Sampling, rescues, status_shares};
use crashloop_kernel::{
    Curve, Exit, Obstacle, Obstruction, RestartPolicy, Role, Rules, Scenario, Span, Version,
    Workload,
};
use serde_json::{Value, json};

use super::Case;
use crate::output::words::{counted, percent};
use crate::output::{Answer, Remarks};

/// A share of time needs few pods, and no more than the climb to the cap and some waits there.
const SURVEY_PODS: u32 = 24;
const LONGEST_SURVEY: Span = Span::from_secs(2 * 3600);

impl Case {
    /// Adds notes on what will surprise in the pod's first `until`.
    pub(crate) fn note_surprises(&self, until: Span, sampling: &Sampling, answer: &mut Answer) {
        let scenario = &self.scenario;
        if let Some(obstacle @ Obstacle::ResetFirst { .. }) = scenario.why_never_capped() {
            answer
                .remarks
                .note(format!("This loop never reaches the cap: {}.", self.reason(obstacle)));
        } else {
            note_long_runs(scenario, &mut answer.remarks);
        }
        note_exit_zero(scenario, &mut answer.remarks);
        note_hidden_back_off(scenario, until, sampling, &mut answer.remarks);
        self.note_rescues(sampling, answer);
    }

    pub(crate) fn note_rescues(&self, sampling: &Sampling, answer: &mut Answer) {
        let probes: Vec<Value> = rescues(&self.scenario, sampling)
            .into_iter()
            .map(|rescue| {
                let (name, yaml) = (&self.scenario.containers[rescue.container].name, self.startup_yaml(&rescue));
                let saves = if rescue.certain { "saves it" } else { "saves all of 1,000 simulated starts" };
                answer.remarks.note_with_block(
                    format!(
                        "The {} probe kills {name} before it has come up, in {} of pods. This is the smallest startup probe that {saves}; allow more for a slow day:",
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

    fn startup_yaml(&self, rescue: &Rescue) -> String {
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

    /// Why something never happens, as a clause.
    pub(crate) fn reason(&self, obstacle: Obstacle) -> String {
        let scenario = &self.scenario;
        let subject = |index: usize| match &scenario.containers[..] {
            [_] => "the container".to_owned(),
            all => all[index].name.clone(),
        };
        match obstacle {
            Obstacle::NeverCreated { container, obstruction: Obstruction::Pull, .. } => format!(
                "the image of {} cannot be pulled, so it is never created, and the kubelet tries again for ever",
                subject(container)
            ),
            Obstacle::NeverCreated { container, .. } => format!(
                "{} is never created, and the kubelet tries again at each sync with no back-off",
                subject(container)
            ),
            Obstacle::NotRestarted { container, .. } => {
                let spec = &scenario.containers[container];
                let policy = spec.policy(scenario.restart_policy);
                let after = match policy {
                    RestartPolicy::Never if spec.restart_rules.is_empty() => String::new(),
                    _ => format!(" after exit code {}", spec.exit.code()),
                };
                let replaced =
                    matches!(scenario.workload, Workload::Job(_)) && policy == RestartPolicy::Never;
                let job = if replaced {
                    "; the Job makes new pods instead (see `when failed`)"
                } else {
                    ""
                };
                format!(
                    "restartPolicy {policy} does not restart {}{after}{job}",
                    subject(container)
                )
            }
            Obstacle::StaysUp { restarts: 0, .. } => {
                "nothing exits, and no probe kills anything".to_owned()
            }
            Obstacle::StaysUp { restarts, .. } => {
                format!("the pod stays up after at most {}", counted(restarts.into(), "restart"))
            }
            Obstacle::JobLimit { restarts, .. } => {
                format!(
                    "the Job fails at {}, and deletes its pod",
                    counted(restarts.into(), "restart")
                )
            }
            Obstacle::ResetFirst { longest, .. } => format!(
                "with runs of over {}, the 10-minute reset comes before the delay has doubled to {}",
                Span::from_secs_f64(longest.as_secs_f64().round()),
                scenario.curve().cap
            ),
            Obstacle::NeverSound { container, .. } => {
                let what = if scenario.containers[container].role == Role::Init {
                    "succeeds"
                } else {
                    "stays up and healthy"
                };
                format!(
                    "{} never {what}; say when the cause goes away with --fixed-at",
                    subject(container)
                )
            }
            Obstacle::NothingGivesUp => {
                format!(
                    "the kubelet restarts the container without limit, and this {} has no deadline",
                    scenario.workload.kind()
                )
            }
            Obstacle::NothingFails => "no container fails".to_owned(),
            _ => "the scenario rules it out".to_owned(),
        }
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
    if cut_short && scenario.rules == Rules::Kubelet {
        remarks.note(format!(
            "This loop never stays at the cap: the 10-minute reset counts from the last start, so it cuts the {cap} wait short and the delays begin again."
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
            "STATUS will mostly read {status} ({} of this time), not CrashLoopBackOff ({}): since 1.35 that shows only late in a wait.",
            percent(*share),
            percent(back_off)
        ));
    }
}
