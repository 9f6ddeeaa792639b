//! The answer of `when` in words.

use crate::{Cause, Completion, Failure, Goal, Recovery, Spread, WhenAnswer};
use crashloop_kernel::{
    BackOffModel, ConcurrencyPolicy, JobFailure, RestartPolicy, Scenario, Span, Workload,
};

use crate::case::Case;
use crate::horizon::default_horizon;
use crate::output::words::{about, counted, number, percent, time_range};

/// Less than this share is only a rounding error.
const TRACE: f64 = 1e-9;

/// How to speak of a goal.
struct Wording {
    /// `RESTARTS reaches 5`
    happens: String,
    /// `RESTARTS never reaches 5`
    never: String,
    /// What is created at time zero, and what there are many of in a sample.
    thing: &'static str,
    /// `it is created`
    begins: &'static str,
}

impl Wording {
    fn of(goal: Goal, found: &WhenAnswer, scenario: &Scenario) -> Self {
        let (thing, begins) = match (&scenario.workload, goal) {
            (Workload::Job(_) | Workload::CronJob(_), Goal::Failed | Goal::Succeeded) => {
                ("Job", "it is created")
            }
            _ if goal.is_about_rollout(scenario) => ("rollout", "it begins"),
            (_, Goal::Failed | Goal::Succeeded | Goal::Ready) => ("pod", "it is created"),
            _ => ("pod", "the pod is created"),
        };
        let (subject, verb) = match goal {
            Goal::Restarts(count) => {
                ("RESTARTS".into(), format!("reaches {}", number(count.into())))
            }
            Goal::Capped => {
                let cap = found.cap.unwrap_or(scenario.curve().cap);
                ("The back-off wait".into(), format!("reaches its cap of {cap}"))
            }
            Goal::BackOff => {
                let shown = found.back_off.unwrap_or("CrashLoopBackOff or ImagePullBackOff");
                ("STATUS".into(), format!("shows {shown}"))
            }
            Goal::Failed => (format!("The {thing}"), "fails".into()),
            Goal::Succeeded => (format!("The {thing}"), "succeeds".into()),
            _ => ("The pod".into(), "stays Ready".into()),
        };
        let happens = match goal {
            Goal::BackOff => format!("{subject} first {verb}"),
            Goal::Ready => format!("{subject} becomes Ready and {verb}"),
            _ => format!("{subject} {verb}"),
        };
        Self { happens, never: format!("{subject} never {verb}"), thing, begins }
    }

    fn headline(&self, found: &WhenAnswer) -> String {
        let Self { happens, thing, begins, .. } = self;
        let sample = counted(found.trials.into(), "simulation");
        let Some(seconds) = found.seconds else {
            return format!("{happens} in none of {sample}.");
        };
        let likely = about(seconds.p50);
        let range = time_range(&seconds);
        if found.probability < 1.0 {
            let share = percent(found.probability);
            format!(
                "{happens} in {share} of {sample}, about {likely} after {begins} (90% of those: {range})."
            )
        } else {
            format!("{happens} about {likely} after {begins} (90% of {thing}s: {range}).")
        }
    }
}

pub(super) fn of(goal: Goal, found: &WhenAnswer, case: &Case) -> Vec<String> {
    let scenario = &case.scenario;
    let wording = Wording::of(goal, found, scenario);
    if let Some(reason) = found.never {
        return vec![format!("{}: {}.", wording.never, case.reason(reason))];
    }
    if goal == Goal::Restarts(0) {
        return vec!["RESTARTS is 0 from the moment that the pod is created.".to_owned()];
    }

    // Whoever asks for the docs' rule wants the figure that the rule itself gives.
    let by_the_docs = found.nominal.filter(|_| scenario.rules == BackOffModel::Docs);
    let mut lines = match by_the_docs {
        Some(nominal) => vec![
            format!(
                "{} exactly {nominal} after {}, by the rule in the docs.",
                wording.happens, wording.begins
            ),
            format!("With a node's usual delays added: {}", wording.headline(found)),
        ],
        None => vec![wording.headline(found)],
    };
    lines.extend(found.seconds.and_then(|seconds| extra_percentile(&seconds, found.trials)));
    if goal == Goal::Succeeded {
        lines.extend(found.failing.map(|failing| {
            let share = part(failing.probability);
            let after = about(failing.seconds.p50);
            if goal.is_about_rollout(scenario) && found.seconds.is_some() {
                format!(
                    "In {share}, `kubectl rollout status` reports a failure after about {after}, \
                     though the rollout goes on."
                )
            } else {
                format!("In {share}, it fails, after about {after}.")
            }
        }));
    }
    lines.extend(found.failure.map(|failure| failure_text(&failure, scenario)));
    lines.extend(failed_condition_text(found));
    lines.extend(found.recovery.iter().flat_map(recovery_text));
    if goal == Goal::Failed {
        lines.extend(found.completion.map(|completion| completion_text(&completion, scenario)));
    }
    lines.extend(found.replaced.as_ref().map(replaced_text));
    lines.extend(shortfall(goal, found, scenario));
    lines.extend(nominal_text(goal, found, scenario).filter(|_| by_the_docs.is_none()));
    lines
}

/// How much of the workload the answer is about, where a reader could think that it is more.
pub(super) fn scope(goal: Goal, scenario: &Scenario) -> Option<String> {
    let first = "This is for a first rollout, with no old pods";
    let update = "`crashloop rollout` follows an update.";
    match &scenario.workload {
        Workload::CronJob(_) if matches!(goal, Goal::Failed | Goal::Succeeded) => Some(
            "This is for one Job of the CronJob. `crashloop cron` follows its schedule.".to_owned(),
        ),
        _ if !goal.is_about_rollout(scenario) => None,
        Workload::DaemonSet(set) if set.nodes.is_none() => {
            Some(format!("{first}, on one node; --replicas gives more. {update}"))
        }
        _ => Some(format!("{first}. {update}")),
    }
}

/// For a goal that no trial gets to, what happens instead says more than the headline.
pub(super) fn gist(goal: Goal, found: &WhenAnswer, case: &Case) -> Option<String> {
    let Wording { thing, .. } = Wording::of(goal, found, &case.scenario);
    let (end, verb) = match (goal, found.completion, found.failing) {
        (Goal::Failed, Some(completion), _) => (completion, "succeeds"),
        (Goal::Succeeded, _, Some(failing)) => (failing, "fails"),
        _ => (found.replaced?, "is replaced"),
    };
    let share = percent(end.probability);
    let after = about(end.seconds.p50);
    let gist = format!("The {thing} {verb} in {share} of simulations, after about {after}.");
    found.seconds.is_none().then_some(gist)
}

fn extra_percentile(seconds: &Spread, trials: u32) -> Option<String> {
    let (percent, value) = seconds.extra?;
    let beyond = f64::from(trials) * (100.0 - percent) / 100.0;
    let caveat = if beyond < 5.0 && percent < 100.0 {
        " Few simulations took longer, so this figure is rough; raise --trials to improve it."
    } else {
        ""
    };
    Some(format!("In {percent}% it happens within {}.{caveat}", about(value)))
}

/// What became of the trials that no other sentence speaks of.
fn shortfall(goal: Goal, found: &WhenAnswer, scenario: &Scenario) -> Vec<String> {
    let share = |end: Option<Completion>| end.map_or(0.0, |end| end.probability);
    let told = found.probability.max(share(found.completion) + share(found.failing));
    let rest = 1.0 - told - share(found.replaced) - found.undecided;
    let horizon = about(found.horizon.as_secs_f64());
    if goal.is_about_rollout(scenario)
        && (found.undecided == 0.0 || found.horizon >= default_horizon(scenario, goal))
    {
        let hangs = rest.max(0.0) + found.undecided;
        return Vec::from_iter((hangs > TRACE).then(|| hang_text(hangs, &horizon, scenario)));
    }
    let always = scenario.restart_policy == RestartPolicy::Always;
    let end = match (&scenario.workload, goal) {
        (workload, Goal::Failed | Goal::Succeeded)
            if workload.job().is_some() && scenario.node_lost_at.is_some() =>
        {
            "the Job does not end while its pod on the lost node stays Terminating, which lasts until \
             the pod or the node is removed"
        }
        _ if scenario.node_lost_at.is_some() => "the node is lost before that",
        (Workload::Job(_) | Workload::CronJob(_), Goal::Failed | Goal::Succeeded) => {
            "the Job never ends"
        }
        (Workload::CronJob(cron_job), _) if cron_job.concurrency == ConcurrencyPolicy::Replace => {
            "the Job ends before that, or the next scheduled run replaces it"
        }
        (Workload::Job(_) | Workload::CronJob(_), _) => "the Job ends before that",
        (_, Goal::Ready) => "the pod ends, or stays not Ready",
        _ if scenario.active_deadline.is_some() => "the pod's deadline ends it before that",
        _ if always && scenario.fixed_at.is_some() => {
            "the fix comes before that, and the pod stays up"
        }
        (_, Goal::Restarts(1)) if always => "the pod stays up from its first start",
        _ if always => "the pod stops crashing before that, and stays up",
        _ => "the pod finishes before that, or stays up",
    };
    let lines = [
        (rest > TRACE).then(|| format!("In {}, {end}.", part(rest))),
        (found.undecided > 0.0).then(|| {
            let share = part(found.undecided);
            format!("In {share}, it has not happened after {horizon}; --horizon looks further.")
        }),
    ];
    lines.into_iter().flatten().collect()
}

fn hang_text(share: f64, horizon: &str, scenario: &Scenario) -> String {
    let why = match &scenario.workload {
        Workload::Deployment(deployment) if deployment.progress_deadline < Span::FOREVER => {
            "Its pods are never all available at once, but each brief Ready counts as progress, and \
             starts the deadline again"
                .to_owned()
        }
        workload => format!("This {} has no deadline, so it waits for its pods for ever", workload.kind()),
    };
    format!(
        "In {}, the rollout hangs: after {horizon} it has neither succeeded nor failed. {why}.",
        part(share)
    )
}

fn replaced_text(replaced: &Completion) -> String {
    format!(
        "In {}, the next scheduled run deletes the Job after about {}, since concurrencyPolicy is \
         Replace. A Job that is replaced neither succeeds nor fails.",
        part(replaced.probability),
        about(replaced.seconds.p50)
    )
}

fn nominal_text(goal: Goal, found: &WhenAnswer, scenario: &Scenario) -> Option<String> {
    let Some(nominal) = found.nominal else {
        let never_in_theory = found.seconds.is_some() && scenario.has_nominal() && !found.extended;
        return never_in_theory
            .then(|| "In theory, with exact timing, it would not happen.".to_owned());
    };
    let probed = (0..scenario.containers.len()).any(|index| scenario.probe_may_kill(index));
    let late = found.seconds.is_some_and(|seconds| seconds.p50 > nominal.as_secs_f64());
    Some(match goal {
        Goal::Restarts(1..) | Goal::Capped if late && !probed => {
            format!(
                "In theory it takes {nominal}, but a real kubelet is a little late at each restart."
            )
        }
        _ => format!("In theory, with exact timing, it takes {nominal}."),
    })
}

fn failure_text(failure: &Failure, scenario: &Scenario) -> String {
    let reason = failure.cause.name();
    let mostly = if failure.share < 1.0 {
        format!(" in {} of those", percent(failure.share))
    } else {
        String::new()
    };
    let runs = counted(failure.runs.into(), "run");
    let pods = counted(failure.pods.into(), "pod");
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
                "The reason is {reason}{mostly}, after {runs} in {pods}. The last run is stopped \
                 early, and the pod is deleted with its logs."
            )
        }
        (Cause::Job(_), _) => format!("The reason is {reason}{mostly}, after {runs} in {pods}."),
        _ => format!("Its phase becomes Failed after {runs}."),
    }
}

/// The Failed condition is worth a sentence only if it comes clearly after the decision.
fn failed_condition_text(found: &WhenAnswer) -> Option<String> {
    let decided = found.failing?.seconds;
    let condition = found.failed_condition?;
    (condition.p50 - decided.p50 > 3.0).then(|| {
        format!(
            "That is the FailureTarget condition. The Failed condition, which `kubectl wait` sees, \
             comes when the pods have stopped, at about {} (90%: {}).",
            about(condition.p50),
            time_range(&condition)
        )
    })
}

fn completion_text(completion: &Completion, scenario: &Scenario) -> String {
    let share = part(completion.probability);
    let at = about(completion.seconds.p50);
    match &scenario.workload {
        Workload::Deployment(deployment) => {
            let all = match deployment.replicas {
                1 => "its replica is".to_owned(),
                replicas => format!("all {replicas} replicas are"),
            };
            format!(
                "In {share}, the rollout completes, after about {at}: {all} available for a \
                 moment. After that Kubernetes no longer checks the deadline, even if pods crash."
            )
        }
        workload => format!(
            "In {share}, the {} succeeds, after about {at} (90% of those: {}).",
            if workload.job().is_some() { "Job" } else { "pod" },
            time_range(&completion.seconds)
        ),
    }
}

fn recovery_text(recovery: &Recovery) -> Vec<String> {
    let kept = &recovery.after_fix;
    if kept.p95 == 0.0 {
        return vec!["In most pods that is no later than the fix.".to_owned()];
    }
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
    if share > 1.0 - TRACE { "all of them".to_owned() } else { percent(share) }
}
