//! The rules about a container's probes and hooks.

use crate::limits::{
    self as check, TIME_TO_STOP, Window, failure_detected, hang_detected, tolerated_start,
};
use crashloop_kernel::{Container, Probe, ProbeKind, RestartPolicy, Role, Span, Workload};
use crashloop_kube::manifest::ContainerSource;

use crate::review::ContainerTiming;
use crate::rules::Rule;
use crate::subject::{Fault, Place, Subject};
use crashloop_analysis::output::words;

/// When the commands that show a fault make something happen to a pod that is up.
const LATER: Span = Span::from_secs(60);

/// One container under review.
pub(crate) struct Reviewed<'s> {
    subject: &'s Subject<'s>,
    container: &'s Container,
    source: &'s ContainerSource,
    start_time: Option<Span>,
    pub timing: ContainerTiming,
}

impl<'s> Reviewed<'s> {
    pub(crate) fn new(subject: &'s Subject<'s>, index: usize) -> Self {
        let container = &subject.setup.containers[index];
        Self {
            subject,
            container,
            source: &subject.entry.manifest.containers[index],
            start_time: subject.declared.start_times[index],
            timing: ContainerTiming {
                name: container.name.clone(),
                tolerated_start: tolerated_start(container),
                hang_detected: container.liveness.as_ref().and_then(hang_detected),
                is_init: container.role == Role::Init,
            },
        }
    }

    pub(crate) fn faults(&self) -> impl Iterator<Item = Fault> {
        let faults = [
            self.slow_start(),
            self.long_pre_stop(),
            self.long_startup(),
            self.killed_before_first_look(),
            self.killed_before_unready(),
            self.long_timeout(),
        ];
        faults.into_iter().flatten()
    }

    fn slow_start(&self) -> Option<Fault> {
        let (start, tolerated) = (self.start_time?, self.timing.tolerated_start?);
        let (killer, _) = self.container.probes().next().filter(|_| start > tolerated)?;
        let outcome = match check::is_always_killed(self.container, start) {
            true => "Such a start is killed in nearly every pod.",
            false => "Such a start is killed in some pods, by the luck of the probe's timing.",
        };
        let message = format!(
            "It needs up to {start} to start, but the {killer} probe can kill it after {tolerated}. \
             {outcome}"
        );
        self.killed_start(Rule::SlowStartKilled, start, message)
    }

    fn killed_before_first_look(&self) -> Option<Fault> {
        let Container { startup: None, readiness: Some(readiness), .. } = self.container else {
            return None;
        };
        let (tolerated, delay) = (self.timing.tolerated_start?, readiness.initial_delay);
        // A probe that killed at its first failure would tolerate a start until its first look.
        let first_look = readiness.with_failure_threshold(1).with_success_threshold(1);
        let first_look = tolerated_start(&self.container.clone().with_liveness(first_look))?;
        if first_look <= tolerated {
            return None;
        }
        let message = format!(
            "The readiness probe waits {delay} for it to start, but the liveness probe can kill it \
             after {tolerated}."
        );
        let start = delay.max(self.start_time.unwrap_or_default());
        self.killed_start(Rule::KilledBeforeReady, start, message)
    }

    /// A fault that a startup probe cures, if that allows a start of this length.
    fn killed_start(&self, rule: Rule, start: Span, message: String) -> Option<Fault> {
        let (killer, probe) = self.container.probes().next()?;
        let source = self.source.probe(killer)?;
        let fix = check::startup_probe_for(self.container, start).map(|startup| {
            let mut yaml = probe_yaml(ProbeKind::Startup, &source.check, &startup);
            if let Some(deadline) = self.deadline_for(&self.container.clone().with_startup(startup))
            {
                let (kind, seconds) =
                    (&self.subject.entry.manifest.kind, deadline_seconds(deadline));
                yaml +=
                    &format!("# And in the {kind}'s spec: progressDeadlineSeconds: {seconds}\n");
            }
            (Place::Container, yaml)
        });
        let pulls = format!("1s..{}", Span::SECOND + probe.period);
        Some(Fault {
            rule,
            line: Some(source.line),
            message,
            fix,
            question: self.first_kill(),
            flags: self.scenario([("--healthy-after", start)], [("--first-start", pulls)]),
        })
    }

    fn killed_before_unready(&self) -> Option<Fault> {
        let (liveness, readiness) = (self.container.liveness?, self.container.readiness?);
        let source = self.source.probe(ProbeKind::Liveness)?;
        if !source.has_same_check(self.source.probe(ProbeKind::Readiness)?) {
            return None;
        }
        let threshold = check::liveness_threshold_for(&liveness, &readiness)?;
        let message = format!(
            "When its check begins to fail, the liveness probe kills it after {}. The readiness \
             probe has the same check, and needs {} to stop its traffic.",
            range(failure_detected(&liveness)?),
            range(failure_detected(&readiness)?),
        );
        let yaml = probe_yaml(
            ProbeKind::Liveness,
            &source.check,
            &liveness.with_failure_threshold(threshold),
        );
        Some(Fault {
            rule: Rule::KilledBeforeReady,
            line: Some(source.line),
            message,
            fix: Some((Place::Container, yaml)),
            question: "watch",
            flags: self.scenario([("--healthy-until", self.once_up())], []),
        })
    }

    fn long_timeout(&self) -> Option<Fault> {
        let (probe, found) = (self.container.liveness?, self.timing.hang_detected?);
        let suggested = probe.period * probe.failure_threshold.into();
        if found.low * 2 < suggested * 3 {
            return None;
        }
        let (source, cured) =
            (self.source.probe(ProbeKind::Liveness)?, probe.with_timeout(probe.period));
        let message = format!(
            "A hang is found after {}, not the {suggested} that period times threshold suggests, \
             because each try waits for its timeout of {}. With a timeout of {}, it takes {}.",
            range(found),
            probe.timeout,
            cured.timeout,
            range(hang_detected(&cured)?),
        );
        let hangs = ("--probe-hangs", String::new());
        Some(Fault {
            rule: Rule::ProbeTimeoutOverPeriod,
            line: Some(source.line),
            message,
            fix: Some((Place::Container, probe_yaml(ProbeKind::Liveness, &source.check, &cured))),
            question: self.first_kill(),
            flags: self.scenario([("--healthy-until", self.once_up())], [hangs]),
        })
    }

    fn long_startup(&self) -> Option<Fault> {
        let Workload::Deployment(deployment) = &self.subject.setup.workload else { return None };
        let (needed, tolerated) =
            (self.deadline_for(self.container)?, self.timing.tolerated_start?);
        let (killer, _) = self.container.probes().next()?;
        let message = format!(
            "The {killer} probe allows a start of {tolerated}, but the rollout fails with \
             ProgressDeadlineExceeded after {}.",
            deployment.progress_deadline
        );
        Some(Fault {
            rule: Rule::StartupOutlastsRollout,
            line: self.source.probe(killer).map(|source| source.line),
            message,
            fix: Some((
                Place::Workload,
                format!("progressDeadlineSeconds: {}\n", deadline_seconds(needed)),
            )),
            question: "when failed",
            flags: self.scenario([("--healthy-after", tolerated)], []),
        })
    }

    /// The progress deadline that the slowest start of `container` needs, if it is a longer one.
    fn deadline_for(&self, container: &Container) -> Option<Span> {
        let Workload::Deployment(deployment) = &self.subject.setup.workload else { return None };
        check::progress_deadline_for(container, tolerated_start(container)?, deployment)
    }

    fn long_pre_stop(&self) -> Option<Fault> {
        let (hook, grace) = (self.source.pre_stop?, self.subject.setup.grace);
        let takes = Some(self.container.pre_stop.shortest())
            .filter(|&it| it >= grace && it > Span::ZERO)?;
        let takes_text = match hook.is_timed {
            _ if takes >= Span::LONGEST => "never ends".to_owned(),
            true => format!("takes {takes}"),
            false => format!("takes at least {takes}"),
        };
        let outcome = match hook.is_sleep_action && takes > grace {
            true => "The API server refuses such a pod.",
            false => "When the pod stops, the app gets SIGTERM only 2s before it is killed.",
        };
        let fix = check::grace_for(self.container).map(|grace| {
            let remark = format!("the hook, and {TIME_TO_STOP} for the app to stop");
            (
                Place::Pod,
                format!("terminationGracePeriodSeconds: {}  # {remark}\n", grace.as_secs()),
            )
        });
        let times = [("--pre-stop", takes), ("--shutdown", TIME_TO_STOP)];
        Some(Fault {
            rule: Rule::PreStopOutlastsGrace,
            line: Some(hook.line),
            message: format!(
                "Its preStop hook {takes_text}, and the grace period is {grace}. {outcome}"
            ),
            fix,
            question: "watch",
            flags: self.scenario(times, [("--deleted-at", LATER.to_string())]),
        })
    }

    /// The question whose answer is the time of the first kill.
    fn first_kill(&self) -> &'static str {
        let is_final =
            self.container.policy(self.subject.setup.restart_policy) == RestartPolicy::Never;
        if is_final { "watch" } else { "when 1" }
    }

    /// A time into a run by which all its probes have begun.
    fn once_up(&self) -> Span {
        let begun = self.container.probes().map(|(_, probe)| probe.initial_delay + probe.period);
        LATER * (begun.max().unwrap_or_default().count(LATER) + 1)
    }

    /// The flags for this container staying up with these times of its own, and `others`.
    fn scenario(
        &self,
        own: impl IntoIterator<Item = (&'static str, Span)>,
        others: impl IntoIterator<Item = (&'static str, String)>,
    ) -> Vec<(&'static str, String)> {
        let name = &self.container.name;
        let is_alone = self.subject.setup.containers.len() == 1;
        let named = |(flag, time): (_, Span)| {
            (flag, if is_alone { time.to_string() } else { format!("{name}={time}") })
        };
        let own: Vec<_> = own.into_iter().collect();
        let is_implied = own.iter().any(|(flag, _)| flag.starts_with("--healthy"))
            && !self.subject.entry.manifest.scripted.contains(name);
        let stays_up = (!is_implied).then_some(("--run", Span::FOREVER));
        stays_up.into_iter().chain(own).map(named).chain(others).collect()
    }
}

pub(crate) fn range(window: Window) -> String {
    words::range(window.low.to_string(), window.high.to_string())
}

/// Kubernetes takes the largest number for no deadline.
fn deadline_seconds(deadline: Span) -> u64 {
    deadline.as_secs().min(i32::MAX.unsigned_abs().into())
}

/// A whole probe, which can replace the old one or be merged into it.
fn probe_yaml(kind: ProbeKind, check: &str, probe: &Probe) -> String {
    let fields = [
        ("initialDelaySeconds", Some(probe.initial_delay.as_secs()).filter(|&delay| delay > 0)),
        ("periodSeconds", Some(probe.period.as_secs())),
        ("timeoutSeconds", Some(probe.timeout.as_secs())),
        ("failureThreshold", Some(probe.failure_threshold.into())),
        ("terminationGracePeriodSeconds", probe.grace.map(Span::as_secs)),
    ];
    let lines = fields.iter().filter_map(|(key, value)| Some(format!("  {key}: {}\n", (*value)?)));
    format!("{kind}Probe:\n  {check}\n{}", lines.collect::<String>())
}
