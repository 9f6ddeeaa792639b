//! The failures that rules are tried on when the user describes none.

use crashloop_analysis::{Case, CommandLine, Result, Settings};
use crashloop_kernel::{Container, KubeletConfig, Role, Span, Version};

use crate::metrics::Controller::{self, CronJob, DaemonSet, Deployment, Job, StatefulSet};
use crate::metrics::{Exporter, Subject};

pub(crate) const REPLICAS: u32 = 3;
/// A workload that breaks has been well for this long, so that an `offset` finds it.
const UPTIME: Span = Span::from_secs(3600);
const SERVICES: &[Controller] = &[Deployment, StatefulSet, DaemonSet];

/// How a failure begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Beginning {
    /// In a workload that has been well. A Job is always new.
    Breaks,
    Install,
    Rollout,
}

#[derive(Debug)]
pub(crate) struct Failure {
    /// What follows "a".
    pub name: &'static str,
    pub story: &'static str,
    /// The pod, in the command's flags.
    pub flags: &'static str,
    pub beginning: Beginning,
    /// What it can happen to, the usual kind first.
    pub controllers: &'static [Controller],
    /// The name, the expression and the minutes of `for` of a rule that catches it. A failure that
    /// has one is in the answer's table. The others are only for rules that fire for none of those.
    pub remedy: Option<(&'static str, &'static str, u64)>,
}

const KEEPS_RESTARTING: Option<(&str, &str, u64)> =
    Some(("PodKeepsRestarting", "increase(kube_pod_container_status_restarts_total[10m]) > 0", 15));

pub(crate) static FAILURES: [Failure; 12] = [
    Failure {
        name: "quick crash",
        story: "exits with an error after 5s",
        flags: "--run 5s --readiness default --healthy-after 10s",
        beginning: Beginning::Breaks,
        controllers: SERVICES,
        remedy: KEEPS_RESTARTING,
    },
    Failure {
        name: "slow leak",
        story: "out of memory every 30m",
        flags: "--run 30m --exit oom --readiness default --healthy-after 10s",
        beginning: Beginning::Breaks,
        controllers: SERVICES,
        remedy: Some((
            "ContainerOutOfMemory",
            "increase(kube_pod_container_status_restarts_total[1h]) > 0 and ignoring (reason) \
             kube_pod_container_status_last_terminated_reason{reason=\"OOMKilled\"} == 1",
            0,
        )),
    },
    Failure {
        name: "probe kill",
        story: "its liveness probe keeps failing",
        flags: "--liveness default --readiness default",
        beginning: Beginning::Breaks,
        controllers: SERVICES,
        remedy: KEEPS_RESTARTING,
    },
    Failure {
        name: "hang",
        story: "runs on, but is not Ready",
        flags: "--readiness default",
        beginning: Beginning::Breaks,
        controllers: SERVICES,
        remedy: Some((
            "ContainerNotReady",
            "kube_pod_container_status_running == 1 and kube_pod_container_status_ready == 0",
            15,
        )),
    },
    Failure {
        name: "failed pull",
        story: "a new workload's image is missing",
        flags: "--fails pull",
        beginning: Beginning::Install,
        controllers: SERVICES,
        remedy: Some((
            "ImageNotPulled",
            "sum by (namespace, pod, container) (kube_pod_container_status_waiting_reason{\
             reason=~\"ErrImagePull|ImagePullBackOff\"}) > 0",
            15,
        )),
    },
    Failure {
        name: "failed Job",
        story: "each of its 7 tries fails after 5s",
        flags: "--run 5s",
        beginning: Beginning::Breaks,
        controllers: &[Job, CronJob],
        remedy: Some(("JobFailed", "kube_job_failed{condition=\"true\"} == 1", 0)),
    },
    Failure {
        name: "stuck rollout",
        story: "the new pods are never Ready",
        flags: "--readiness default",
        beginning: Beginning::Rollout,
        controllers: SERVICES,
        remedy: Some((
            "RolloutStuck",
            "kube_deployment_status_condition{condition=\"Progressing\", status=\"false\"} == 1",
            0,
        )),
    },
    Failure {
        name: "stopped CronJob",
        story: "one run hangs, and blocks the rest",
        flags: "--run forever --run-when-fixed 30s --restart-policy Never",
        beginning: Beginning::Breaks,
        controllers: &[CronJob],
        remedy: Some(("CronJobOverdue", "time() - kube_cronjob_next_schedule_time > 900", 0)),
    },
    Failure {
        name: "quick OOM kill",
        story: "out of memory after 5s",
        flags: "--run 5s --exit oom --readiness default --healthy-after 10s",
        beginning: Beginning::Breaks,
        controllers: SERVICES,
        remedy: None,
    },
    Failure {
        name: "missing Secret",
        story: "the container cannot be created",
        flags: "--fails config",
        beginning: Beginning::Install,
        controllers: SERVICES,
        remedy: None,
    },
    Failure {
        name: "wrong command",
        story: "the container cannot be started",
        flags: "--exit start-error",
        beginning: Beginning::Install,
        controllers: SERVICES,
        remedy: None,
    },
    Failure {
        name: INIT_CRASH,
        story: "an init container exits with an error after 5s",
        flags: "--run 5s",
        beginning: Beginning::Install,
        controllers: SERVICES,
        remedy: None,
    },
];

/// No flag makes a container an init container.
const INIT_CRASH: &str = "crash of an init container";

/// Where the failures happen.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub version: Version,
    pub kubelet: KubeletConfig,
    pub exporter: Exporter,
}

impl Failure {
    pub(crate) fn is_common(&self) -> bool {
        self.remedy.is_some()
    }

    pub(crate) fn subject(&self, controller: Controller, site: &Site) -> Result<Subject> {
        let breaks = self.beginning == Beginning::Breaks && controller != Job;
        let onset = if breaks { UPTIME } else { Span::ZERO };
        let mut flags = CommandLine::split(self.flags)?.into_iter();
        let settings =
            flags.try_fold(Settings::new(), |all, (name, text)| all.with(&name, &text))?;
        let case = Case::from_settings(&settings)?;
        let pod = Subject::of(&case, &site.exporter)?.under(controller)?;
        let subject = pod.changed(|setup| {
            setup.version = site.version;
            setup.kubelet = site.kubelet.clone();
            setup.workload.set_replicas(REPLICAS);
            setup.broken_at = breaks.then(|| onset.into());
            if self.name == INIT_CRASH {
                setup.containers[0].role = Role::Init;
                setup.containers.push(Container::new("main"));
            }
        })?;
        Ok(Subject { onset, is_update: self.beginning == Beginning::Rollout, ..subject })
    }
}

impl PartialEq for Failure {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
