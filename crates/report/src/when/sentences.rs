//! The answer of `when` in words.

use crashloop_analysis::{Cause, Completion, Failure, Goal, Recovery, Spread, When};
use crashloop_kernel::{Curve, Deployment, JobFailure, RestartPolicy, Scenario, Workload};

use crate::case::Case;
use crate::render::words::{about, counted, number, percent, time_range};

/// How to speak of a goal.
struct Wording {
    /// `RESTARTS reaches 5`
    happens: String,
    /// `RESTARTS never reaches 5`
    never: String,
    /// What is created at time zero, and what there are many of in a sample.
    thing: &'static str,
}

impl Wording {
    fn of(goal: Goal, scenario: &Scenario) -> Self {
        let thing = match (&scenario.workload, goal) {
            (Workload::Job(_), Goal::Failed) => "Job",
            (Workload::Deployment(_), Goal::Failed) => "rollout",
            _ => "pod",
        };
        let (happens, never) = match goal {
            Goal::Restarts(count) => {
                let count = number(count.into());
                (format!("RESTARTS reaches {count}"), format!("RESTARTS never reaches {count}"))
            }
            Goal::Capped => {
                let pulls =
                    scenario.containers.iter().any(|container| container.obstruction.is_some());
                let cap = if pulls { Curve::DEFAULT.cap } else { scenario.curve().cap };
                (
                    format!("The first wait at the {cap} cap begins"),
                    format!("No wait is ever at the {cap} cap"),
                )
            }
            Goal::Failed => (format!("The {thing} fails"), format!("The {thing} never fails")),
            _ => (
                "The pod is Ready for good".to_owned(),
                "The pod is never Ready for good".to_owned(),
            ),
        };
        Self { happens, never, thing }
    }
}

pub(super) fn of(goal: Goal, found: &When, case: &Case) -> Vec<String> {
    let scenario = &case.scenario;
    let Wording { happens, never, thing } = Wording::of(goal, scenario);
    if let Some(obstacle) = found.never {
        return vec![format!("{never}: {}.", case.reason(obstacle))];
    }

    if goal == Goal::Restarts(0) {
        return vec!["RESTARTS is 0 from the moment that the pod is created.".to_owned()];
    }

    let sample = counted(found.trials.into(), &format!("simulated {thing}"));
    let mut lines = Vec::new();
    match found.seconds {
        None => lines
            .push(format!("{happens} in none of {}.", counted(found.trials.into(), "simulation"))),
        Some(seconds) => {
            let begins = match (goal, thing) {
                (_, "rollout") => "it begins",
                (Goal::Failed | Goal::Ready, _) => "it is created",
                _ => "the pod is created",
            };
            let (likely, range) = (about(seconds.p50), time_range(&seconds));
            lines.push(match found.probability < 1.0 {
                true => format!(
                    "{happens} in {} of {sample}, about {likely} after {begins} (90% of those: \
                     {range}).",
                    percent(found.probability)
                ),
                false => {
                    format!("{happens} about {likely} after {begins} (90% of {thing}s: {range}).")
                }
            });
            lines.extend(extra_percentile(&seconds, found.trials));
        }
    }
    lines.extend(found.failure.map(|failure| failure_text(&failure, scenario)));
    lines.extend(found.recovery.iter().flat_map(recovery_text));
    lines.extend(found.completion.map(|completion| completion_text(&completion, scenario)));
    lines.extend(shortfall(found, scenario));
    lines.extend(nominal_text(goal, found, scenario));
    lines
}

fn extra_percentile(seconds: &Spread, trials: u32) -> Option<String> {
    let (percent, value) = seconds.extra?;
    let beyond = f64::from(trials) * (100.0 - percent) / 100.0;
    let caveat = if beyond < 5.0 && percent < 100.0 {
        " Few trials lie beyond that; raise --trials to firm it up."
    } else {
        ""
    };
    Some(format!("{percent}% get there within {}.{caveat}", about(value)))
}

/// What became of the trials that neither got there nor succeeded.
fn shortfall(found: &When, scenario: &Scenario) -> Vec<String> {
    let succeeded = found.completion.map_or(0.0, |completion| completion.probability);
    let ended = 1.0 - found.probability - found.undecided - succeeded;
    let end = match &scenario.workload {
        _ if scenario.node_lost_at.is_some() => {
            "the node is lost first, and the pod's status freezes"
        }
        Workload::Job(_) => "the Job ends first",
        _ if scenario.fixed_at.is_some() && scenario.restart_policy == RestartPolicy::Always => {
            "the fix comes first, and the pod stays up"
        }
        _ if scenario.restart_policy == RestartPolicy::Always => "the restarts stop first",
        _ => "the pod finishes or settles first",
    };
    let horizon = about(found.horizon.as_secs_f64());
    let lines = [
        (ended > 1e-9).then(|| format!("In {}, {end}.", part(ended))),
        (found.undecided > 0.0).then(|| {
            format!(
                "In {}, the horizon of {horizon} comes first; --horizon looks further.",
                part(found.undecided)
            )
        }),
    ];
    lines.into_iter().flatten().collect()
}

fn nominal_text(goal: Goal, found: &When, scenario: &Scenario) -> Option<String> {
    let Some(nominal) = found.nominal else {
        return match (found.seconds, scenario.has_nominal()) {
            (None, _) | (_, false) => None,
            _ if found.extended => Some(
                "There is no exact figure: the containers' loops take too long to line up."
                    .to_owned(),
            ),
            _ => Some("With nothing random and nothing late, it would not happen.".to_owned()),
        };
    };
    let probed = scenario.containers.iter().any(|container| container.may_be_probe_killed());
    let late = found.seconds.is_some_and(|seconds| seconds.p50 > nominal.as_secs_f64());
    Some(match goal {
        Goal::Restarts(1..) | Goal::Capped if late && !probed => {
            format!(
                "The back-off rule alone gives {nominal}; the kubelet restarts a little late each \
                 time."
            )
        }
        _ => format!("With nothing random and nothing late, the rules give {nominal}."),
    })
}

fn failure_text(failure: &Failure, scenario: &Scenario) -> String {
    let reason = failure.cause.name();
    let mostly = if failure.share < 1.0 {
        format!(" in {} of those", percent(failure.share))
    } else {
        String::new()
    };
    let (runs, pods) = (counted(failure.runs.into(), "run"), counted(failure.pods.into(), "pod"));
    match (failure.cause, &scenario.workload) {
        (Cause::Rollout, Workload::Deployment(deployment)) => format!(
            "The reason is {reason}: {} without progress. Nothing is rolled back, and the pods go \
             on as they were.",
            deployment.progress_deadline
        ),
        (Cause::Job(JobFailure::BackoffLimitExceeded), _)
            if scenario.restart_policy == RestartPolicy::OnFailure =>
        {
            format!(
                "The reason is {reason}{mostly}, after {runs} in {pods}. The last run is cut \
                 short, and the pod is deleted with its logs."
            )
        }
        (Cause::Job(_), _) => format!("The reason is {reason}{mostly}, after {runs} in {pods}."),
        _ => format!("Its phase turns Failed after {runs}."),
    }
}

fn completion_text(completion: &Completion, scenario: &Scenario) -> String {
    let share = part(completion.probability);
    let at = about(completion.seconds.p50);
    match &scenario.workload {
        Workload::Deployment(deployment) => {
            let replicas = deployment.replicas.clamp(1, Deployment::MOST_REPLICAS);
            let all = if replicas == 1 {
                "its replica is".to_owned()
            } else {
                format!("all {replicas} replicas are")
            };
            format!(
                "In {share}, the rollout completes, after about {at}: {all} available for a \
                 moment, and the deadline is not checked again, whatever crashes later."
            )
        }
        workload => format!(
            "In {share}, the {} succeeds, after about {at}.",
            workload.kind().replace("Pod", "pod")
        ),
    }
}

fn recovery_text(recovery: &Recovery) -> Vec<String> {
    let kept = &recovery.after_fix;
    let mut lines = vec![format!(
        "It stays down for about {} after the fix (90% of pods: {}).",
        about(kept.p50),
        time_range(kept)
    )];
    lines.extend(recovery.after_deletion.map(|deleted| match kept.mean - deleted.mean {
        saved @ 1.0.. => format!(
            "Deleting the pod at the fix cuts that to about {}, which saves {} on average.",
            about(deleted.p50),
            about(saved)
        ),
        _ => "Deleting the pod at the fix saves nothing.".to_owned(),
    }));
    lines
}

/// A share of the trials.
fn part(share: f64) -> String {
    if share > 1.0 - 1e-9 { "all of them".to_owned() } else { percent(share) }
}
