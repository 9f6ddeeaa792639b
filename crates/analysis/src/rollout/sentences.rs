//! A rollout's answer in words, first things first.

use crashloop_kernel::{Scenario, Span, Start, Tool, Workload};

use super::advice::{LONGEST_MIN_READY, pods_kept};
use super::answer::RolloutAnswer;
use super::change::StrategyChange;
use super::course::{Course, Low, Plan, RolloutOutcome, progress_deadline};
use super::forecast::{OutcomeShare, RolloutForecast, ToolForecast};
use crate::Spread;
use crate::output::words::{about, counted, number, percent, time_range};

/// Helm 3 looks this often, so a smaller difference between two tools is none.
const POLL_SECONDS: f64 = 2.0;

pub(super) struct Wording<'a> {
    pub plan: &'a Plan,
    pub scenario: &'a Scenario,
    pub forecast: &'a RolloutForecast,
}

impl Wording<'_> {
    /// `loses_pods` says that fewer serve than the strategy means to keep.
    pub(super) fn sentences(&self, answer: &RolloutAnswer, loses_pods: bool) -> Vec<String> {
        let mut lines = self.outcomes();
        lines.extend(self.timeout());
        lines.extend(self.fit(answer.strategy_that_fits.as_ref()));
        lines.extend(self.safe_limits());
        lines.extend(self.other_tool("Helm 3 (--wait)", Tool::Helm3));
        lines.extend(self.other_tool("Helm 4 (--wait) and Flux", Tool::Kstatus));
        lines.extend(self.serving());
        lines.extend(self.protection(answer.min_ready_that_protects.as_ref(), loses_pods));
        lines
    }

    /// A sentence or two for each way in which it ends.
    pub(super) fn outcomes(&self) -> Vec<String> {
        let outcomes = self.forecast.outcomes.iter();
        let line = |share: &OutcomeShare| match share.probability {
            1.0 => format!("The rollout {}", self.outcome(share)),
            some => {
                format!("In {} of simulations, the rollout {}", percent(some), self.outcome(share))
            }
        };
        outcomes.map(line).collect()
    }

    fn outcome(&self, share: &OutcomeShare) -> String {
        let course = &share.typical;
        let done = share.success_seconds.map(after).unwrap_or_default();
        let failed = share.failure_seconds.map(after).unwrap_or_default();
        let deadline = progress_deadline(self.scenario).unwrap_or_default();
        match share.outcome {
            RolloutOutcome::Succeeds => format!("is done {done}."),
            RolloutOutcome::SucceedsLate => format!(
                "is reported as failed {failed}, since it makes no progress for {deadline}. It \
                 goes on all the same, and is done {done}."
            ),
            RolloutOutcome::SucceedsThenBreaks => {
                let low = course.fewest_after_success.unwrap_or(course.fewest);
                let harm = match low.ready {
                    0 => "takes every replica down",
                    _ => "its new pods fail",
                };
                let late = course.failed(Tool::Kubectl).map_or("", |_| ", past its deadline");
                format!("reports success {done}{late}, and then {harm}. {}", self.low(low, course))
            }
            RolloutOutcome::Fails => format!(
                "fails {failed}, since it makes no progress for {deadline}. Kubernetes does not \
                 roll it back."
            ),
            RolloutOutcome::Hangs if course.last_status.ready_old < pods_kept(self.scenario) => {
                format!(
                    "replaces old pods with ones that keep failing, and hangs: in {} it neither succeeds \
                 nor fails. It reports success only if all the pods happen to be up at once.",
                    about(course.end.as_secs_f64())
                )
            }
            RolloutOutcome::Hangs => {
                format!(
                    "hangs for good: it neither succeeds nor fails. {}",
                    self.why_it_hangs(course)
                )
            }
            RolloutOutcome::Stalls => "stalls with healthy pods: the controller misses that its last \
                new pods have been Ready for minReadySeconds, and looks again only when a pod \
                changes or it resyncs. Without minReadySeconds, or with a maxSurge of 1, it does not."
                .to_owned(),
            RolloutOutcome::Unfinished => {
                format!("has neither succeeded nor failed after {}.", course.end)
            }
            RolloutOutcome::OnDelete if self.plan.start == Start::Install => {
                "cannot be followed by `kubectl rollout status`, which refuses OnDelete.".to_owned()
            }
            RolloutOutcome::OnDelete => "does not begin: under OnDelete, a pod is replaced only \
                when someone deletes it. `kubectl rollout status` refuses this strategy."
                .to_owned(),
        }
    }

    fn why_it_hangs(&self, course: &Course) -> String {
        let kind = self.scenario.workload.kind();
        match (&self.scenario.workload, progress_deadline(self.scenario)) {
            (_, Some(deadline)) => format!(
                "Each time that a new pod is Ready for a moment counts as progress, so the \
                 deadline of {deadline} never passes."
            ),
            (Workload::StatefulSet(set), _)
                if !set.is_parallel && course.first_new_ready.is_none() =>
            {
                format!(
                    "A {kind} has no progress deadline. It stays stuck even after you apply a good \
                 version, until you delete the broken pod."
                )
            }
            _ => format!("This {kind} has no progress deadline."),
        }
    }

    fn timeout(&self) -> Option<String> {
        let timeout = self.plan.timeout?;
        let forecast = self.forecast;
        let fails_first = forecast.failure_seconds.is_some_and(|at| at.p50 < timeout.as_secs_f64());
        Some(match (forecast.timeout_probability?, forecast.outcome) {
            (_, RolloutOutcome::OnDelete) => return None,
            (_, RolloutOutcome::Unfinished) if self.plan.until < Some(timeout) => return None,
            (1.0, RolloutOutcome::SucceedsThenBreaks) => return None,
            (1.0, _) => format!("That is inside the timeout of {timeout}."),
            (0.0, _) if fails_first => {
                format!("The deadline ends the wait before the timeout of {timeout} does.")
            }
            (0.0, RolloutOutcome::Fails) => {
                format!("The timeout of {timeout} ends the wait first.")
            }
            (0.0, RolloutOutcome::Hangs) => format!("Only the timeout of {timeout} ends the wait."),
            (0.0, _) => format!("That does not fit the timeout of {timeout}."),
            (chance, _) => format!(
                "It succeeds inside the timeout of {timeout} in {} of simulations.",
                percent(chance)
            ),
        })
    }

    fn fit(&self, change: Option<&StrategyChange>) -> Option<String> {
        let Some(change) = change else {
            let none = match self.plan.start {
                Start::Install => "No strategy makes a first install faster, so raise the timeout.",
                Start::Update if self.scenario.workload.min_ready() > Span::ZERO => {
                    "No maxSurge or maxUnavailable is enough, so raise the timeout or lower minReadySeconds."
                }
                Start::Update => {
                    "No change of strategy is enough and keeps a pod serving, so raise the timeout."
                }
            };
            return self.forecast.may_time_out().then(|| none.to_owned());
        };
        let changes = |name| change.fields.iter().any(|field| field.name() == name);
        let caveat = if changes("podManagementPolicy") {
            " That policy can be changed only by creating the StatefulSet again."
        } else if changes("type") {
            " Old and new pods then run side by side."
        } else {
            ""
        };
        let serving = match self.plan.start {
            Start::Install => String::new(),
            Start::Update => format!(", with at least {} serving", pods(change.fewest_ready.p5)),
        };
        Some(format!(
            "The smallest change that fits is {}. It is then done after about {}{serving}.{caveat}",
            with_flags(change),
            about(change.success_seconds?.p50),
        ))
    }

    fn safe_limits(&self) -> Option<String> {
        let forecast = self.forecast;
        let timeout = forecast.safe_timeout_seconds.filter(|_| forecast.outcome.is_sound())?;
        let deadline =
            match (forecast.safe_progress_deadline_seconds, progress_deadline(self.scenario)) {
                (Some(safe), Some(now)) if safe > now.as_secs_f64() => {
                    format!(
                        ", if you also raise progressDeadlineSeconds from {} to {safe}",
                        now.as_secs()
                    )
                }
                (Some(safe), _) => {
                    format!(", and so is a progress deadline of {} or more", about(safe))
                }
                (None, _) => String::new(),
            };
        let lead = if forecast.may_time_out() { "With the strategy as it is, a" } else { "A" };
        Some(format!("{lead} timeout of {} is safe{deadline}.", about(timeout)))
    }

    /// What a tool does, if that is not what kubectl does.
    fn other_tool(&self, name: &str, tool: Tool) -> Option<String> {
        let kubectl = &self.forecast.tools[Tool::Kubectl as usize];
        let own = &self.forecast.tools[tool as usize];
        let outcome = self.forecast.outcome;
        let outwaits_deadline = tool == Tool::Helm3 && outcome == RolloutOutcome::SucceedsLate;
        if !differ(own, kubectl) && !outwaits_deadline && outcome != RolloutOutcome::OnDelete {
            return None;
        }
        let Some(time) = own.success_seconds else {
            return Some(format!("With {name}, the wait ends only at the timeout."));
        };
        let is_sooner = kubectl.success_seconds.is_none_or(|theirs| time.p50 < theirs.p50)
            || own.success_probability > kubectl.success_probability;
        let why = match tool {
            _ if outcome == RolloutOutcome::OnDelete => "",
            Tool::Helm3 if time.p95 == 0.0 && is_sooner => {
                ": it waits for no pod, since maxUnavailable covers them all"
            }
            Tool::Helm3 if outwaits_deadline => ": it takes no notice of the progress deadline",
            Tool::Helm3 if is_sooner => ": it does not wait until every new pod is available",
            Tool::Helm3 | Tool::Kubectl | Tool::Kstatus => "",
        };
        let when = match time.p95 {
            0.0 => "at once".to_owned(),
            _ => format!("after about {}", about(time.p50)),
        };
        let how_often = match own.success_probability {
            1.0 => String::new(),
            some => format!(" in {} of simulations", percent(some)),
        };
        let in_time = match own.timeout_probability {
            same if same == kubectl.timeout_probability => String::new(),
            Some(1.0) => " That is inside the timeout.".to_owned(),
            Some(some) => {
                format!(" That is inside the timeout in {} of simulations.", percent(some))
            }
            None => String::new(),
        };
        Some(format!("With {name}, success is reported {when}{how_often}{why}.{in_time}"))
    }

    fn serving(&self) -> Option<String> {
        let forecast = self.forecast;
        let course = forecast.typical();
        if course.outcome == RolloutOutcome::SucceedsThenBreaks {
            return None;
        }
        if self.plan.start == Start::Install {
            return Some(course.first_new_ready.map_or("No pod is ever Ready.".to_owned(), |at| {
                format!("The first pod is Ready after about {}.", about(at.as_secs_f64()))
            }));
        }
        let low = course.fewest;
        let lasted = about(low.lasted.as_secs_f64());
        let line = match low.ready {
            _ if course.last_status.ready_old >= forecast.replicas => {
                "Every old pod keeps serving.".to_owned()
            }
            all if all >= forecast.replicas => {
                format!("The number of pods that serve never falls below {}.", number(all.into()))
            }
            _ if !course.outcome.is_sound() => self.low(low, course),
            0 => format!("No pod serves for about {lasted}."),
            few => format!("At the fewest, {}, for about {lasted} in all.", self.serve(few)),
        };
        Some(match forecast.fewest_ready.p5 {
            worst if worst < low.ready.into() => {
                format!("{line} In at least one simulation of twenty, it falls to {}.", pods(worst))
            }
            _ => line,
        })
    }

    /// What a bad version leaves serving, up to the end of the watch.
    fn low(&self, low: Low, course: &Course) -> String {
        let rest = (course.end - low.first_at).as_secs_f64();
        let lasted = low.lasted.as_secs_f64();
        let state = self.serve(low.ready);
        let first = about(low.first_at.as_secs_f64());
        let from = match low.first_at {
            Span::ZERO => "From the start".to_owned(),
            _ => format!("From about {first} on"),
        };
        if lasted >= rest {
            format!("{from}, {state}.")
        } else if lasted >= rest / 4.0 {
            format!("{from}, {state} for {} of the time.", percent(lasted / rest))
        } else {
            format!(
                "At the worst, {state}: first at about {first}, and for {} in all.",
                about(lasted)
            )
        }
    }

    fn serve(&self, ready: u32) -> String {
        let all = counted(self.forecast.replicas.into(), "pod");
        match ready {
            0 => "no pod serves".to_owned(),
            1 => format!("only 1 of the {all} serves"),
            _ => format!("only {} of the {all} serve", number(ready.into())),
        }
    }

    fn protection(&self, change: Option<&StrategyChange>, loses_pods: bool) -> Option<String> {
        let Some(change) = change else {
            let keeps_none = self.plan.start == Start::Update
                && self.forecast.outcome == RolloutOutcome::SucceedsThenBreaks
                && pods_kept(self.scenario) == 0;
            return match (keeps_none, loses_pods) {
                (true, _) => Some(
                    "No minReadySeconds keeps the old pods, since this strategy stops them all \
                     before it waits for a new one."
                        .to_owned(),
                ),
                (_, true) => {
                    Some(format!("No minReadySeconds up to {LONGEST_MIN_READY} prevents that."))
                }
                _ => None,
            };
        };
        let kept = if change.outcome == RolloutOutcome::Hangs { "old pod" } else { "pod" };
        let then = match (change.outcome, change.failure_seconds, change.success_seconds) {
            (RolloutOutcome::Hangs, ..) => "The rollout then hangs and does not fail".to_owned(),
            (RolloutOutcome::Fails, Some(at), _) => format!(
                "This rollout then fails after about {}. One whose pods are Ready more often may \
                 hang and not fail",
                about(at.p50)
            ),
            (.., Some(at)) => format!(
                "This rollout is then done after about {}. A worse one may hang and not fail",
                about(at.p50)
            ),
            _ => "The rollout may then hang and not fail".to_owned(),
        };
        Some(format!(
            "The smallest setting that keeps {} serving is {}; real runs vary, so add a margin. \
             {then}, so give the deploy tool a timeout.",
            counted(pods_kept(self.scenario).into(), kept),
            with_flags(change)
        ))
    }
}

fn differ(one: &ToolForecast, other: &ToolForecast) -> bool {
    let median = |tool: &ToolForecast| tool.success_seconds.map_or(f64::MAX, |time| time.p50);
    let is_instant = |tool: &ToolForecast| median(tool) == 0.0;
    let noticeable = POLL_SECONDS.max(median(one).min(median(other)) / 100.0);
    (one.success_probability - other.success_probability).abs() > 0.05
        || (one.success_probability > 0.05 && (median(one) - median(other)).abs() > noticeable)
        || is_instant(one) != is_instant(other)
}

/// `after about 2m35s (90%: 2m33s to 2m40s)`
fn after(time: Spread) -> String {
    match time_range(&time) {
        _ if time.p95 == 0.0 => "at once".to_owned(),
        range if range == about(time.p50) => format!("after about {range}"),
        range => format!("after about {} (90%: {range})", about(time.p50)),
    }
}

fn pods(count: f64) -> String {
    counted(count as u64, "pod")
}

fn with_flags(change: &StrategyChange) -> String {
    change.flags.as_ref().map_or(change.to_string(), |flags| format!("{change} ({flags})"))
}
